package render_test

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"html"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/text/render"
)

// file renders a document, and saves it where it can be looked at when the tests are run with -artifacts.
func file(t *testing.T, d render.Document, name, format string) (path string, data []byte) {
	t.Helper()
	f, err := render.Render(d, format)
	if err != nil {
		t.Fatalf("%s: %v", format, err)
	}
	path = filepath.Join(t.ArtifactDir(), name+"."+format)
	if err := os.WriteFile(path, f.Data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path, f.Data
}

func program(t *testing.T, name, debianPackage string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("%s is not installed: it is in the package %s", name, debianPackage)
	}
	return path
}

// pdfText returns a PDF's words in their places, with a form feed after each page.
func pdfText(t *testing.T, path string) string {
	t.Helper()
	text, err := exec.CommandContext(t.Context(), program(t, "pdftotext", "poppler-utils"), "-layout",
		path, "-").Output()
	if err != nil {
		t.Fatalf("read %s: %v", path, err)
	}
	return string(text)
}

// xmlParts returns the XML of an Office file by name. Each part must be well formed.
func xmlParts(t *testing.T, data []byte) map[string]string {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	parts := map[string]string{}
	for _, each := range archive.File {
		if !strings.HasSuffix(each.Name, ".xml") && !strings.HasSuffix(each.Name, ".rels") {
			parts[each.Name] = ""
			continue
		}
		reader, err := each.Open()
		if err != nil {
			t.Fatal(err)
		}
		content, err := io.ReadAll(reader)
		if err != nil {
			t.Fatal(err)
		}
		if err := xml.Unmarshal(content, new(struct{})); err != nil {
			t.Errorf("%s: %v", each.Name, err)
		}
		parts[each.Name] = string(content)
	}
	return parts
}

func workbook(t *testing.T, data []byte) *excelize.File {
	t.Helper()
	book, err := excelize.OpenReader(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = book.Close() })
	return book
}

var (
	blockEnd = regexp.MustCompile(`</(?:w:p|a:p|p|td|th|text|c:v)>`)
	tag      = regexp.MustCompile(`<[^>]*>`)
	picture  = regexp.MustCompile(`base64,[\w+/=]+`)
)

func withoutTags(markup string) string {
	return html.UnescapeString(tag.ReplaceAllString(blockEnd.ReplaceAllString(markup, "\n"), ""))
}

// textOf returns all the words of a file, with plain spaces and minus signs.
func textOf(t *testing.T, d render.Document, name, format string) string {
	t.Helper()
	path, data := file(t, d, name, format)
	var text string
	switch format {
	case "md":
		text = picture.ReplaceAllString(string(data), "")
	case "html":
		text = withoutTags(string(data))
	case "pdf":
		text = pdfText(t, path)
	case "xlsx":
		book := workbook(t, data)
		for _, sheet := range book.GetSheetList() {
			rows, err := book.GetRows(sheet)
			if err != nil {
				t.Fatal(err)
			}
			for _, row := range rows {
				text += strings.Join(row, " | ") + "\n"
			}
		}
	default:
		for _, part := range xmlParts(t, data) {
			text += withoutTags(part)
		}
	}
	return plainSigns.Replace(text)
}

var plainSigns = strings.NewReplacer("\u00a0", " ", "−", "-")

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing", part)
		}
	}
}

func wantNone(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is there", part)
		}
	}
}

func eachFormat(t *testing.T, test func(t *testing.T, format string)) {
	for _, format := range render.Formats {
		t.Run(format, func(t *testing.T) { test(t, format) })
	}
}
