package render

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"io/fs"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

func FuzzRender(f *testing.F) {
	f.Add("# A\n\n**b** [c](https://example.com?a&b) `<d>`\n\n> 1. e\n>    - f\n\n| g | h |\n|---|--:|\n| i | 1 |\n\n```\nj\n```\n![k](chart:S1)\n\n---")
	f.Fuzz(func(t *testing.T, markdown string) {
		d := Document{Title: markdown, Markdown: markdown}
		if _, err := PDF(d); err != nil {
			if _, meant := fault.Message(err); !meant {
				t.Fatalf("not a refusal: %v", err)
			}
		}
		data, err := DOCX(d)
		if err != nil {
			t.Fatal(err)
		}
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range archive.File {
			part, err := fs.ReadFile(archive, entry.Name)
			if err == nil {
				err = xml.Unmarshal(part, new(struct{}))
			}
			if err != nil {
				t.Fatalf("%s: %v", entry.Name, err)
			}
		}
	})
}
