package render

import (
	"encoding/xml"
	"testing"
)

// FuzzRender stops short of packing the files, and sets many documents in one PDF:
// compressing and loading fonts take a hundred times as long as our own code.
func FuzzRender(f *testing.F) {
	f.Add("# A\n\n**b** [c](https://example.com?a&b) `<d>`\n\n> 1. e\n>    - f\n\n| g | h |\n|---|--:|\n| i | 1 |\n\n```\nj\n```\n![k](chart:S1)\n\n---")
	var p *pdf
	f.Fuzz(func(t *testing.T, markdown string) {
		d := Document{Title: markdown, Markdown: markdown}
		if p == nil || p.Err() || p.PageNo() > 1000 {
			setter, err := newTypesetter()
			if err != nil {
				t.Fatal(err)
			}
			p = &pdf{typesetter: setter}
		}
		if err := p.set(d); err != nil {
			t.Fatal(err)
		}
		w, err := docxOf(d)
		if err != nil {
			t.Fatal(err)
		}
		for name, part := range w.parts {
			if name == "word/styles.xml" { // it is long, and always the same
				continue
			}
			if err := xml.Unmarshal([]byte(part), new(struct{})); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
		}
	})
}
