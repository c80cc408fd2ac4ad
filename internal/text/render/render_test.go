package render

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/chart"
)

func pack(t *testing.T) Document {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "pack.md"))
	cash, chartErr := chart.New(chart.Line, "Cash against plan", []string{"month", "Actual", "Plan"},
		[][]string{{"Jun", "6500000", "6500000"}, {"Jul", "6210000", "6230000"}, {"Aug", "5910000", "5950000"}, {"Sep", "5600000", "5660000"}})
	if err := errors.Join(err, chartErr); err != nil {
		t.Fatal(err)
	}
	return Document{Title: "Board pack: Q3 <2026>", Markdown: string(text), Charts: map[string]chart.Chart{"S7": cash}}
}

// keep saves a file for looking at, when the tests are run with -artifacts.
func keep(t *testing.T, name string, data []byte, err error) {
	t.Helper()
	if err = errors.Join(err, os.WriteFile(filepath.Join(t.ArtifactDir(), name), data, 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestDOCXIsWellFormedAndKeepsTextAsText(t *testing.T) {
	d := pack(t)
	d.Markdown += "\nA bell \a and </w:t><b>tags</b>, [a script](javascript:run) and ![a tracker](https://example.com/x.png).\n"
	data, err := DOCX(d)
	keep(t, "pack.docx", data, err)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	var all string
	for _, file := range archive.File {
		part, _ := file.Open()
		content, _ := io.ReadAll(part)
		if all += file.Name; !strings.HasSuffix(file.Name, ".png") {
			all += string(content)
			if err := xml.Unmarshal(content, new(struct{})); err != nil {
				t.Errorf("%s: %v", file.Name, err)
			}
		}
	}
	for text, wanted := range map[string]bool{
		"word/media/S7.png": true, "<w:tblHeader/>": true, `"Heading1"`: true, "&lt;b&gt;tags": true, "Nguyễn": true, `<w:jc w:val="right"/>`: true,
		"javascript": false, "x.png": false, "**": false,
	} {
		if strings.Contains(all, text) != wanted {
			t.Errorf("%q is there: %v", text, !wanted)
		}
	}
}

func TestPDFBreaksALongTableOverPages(t *testing.T) {
	d := pack(t)
	d.Markdown += "\n| Account | Note |\n|---|---|\n"
	for i := range 60 {
		d.Markdown += fmt.Sprintf("| Account %d | Renews |\n", i)
	}
	d.Markdown += "| " + strings.Repeat("x", 300) + " | " + strings.Repeat("A row that is taller than a page. ", 200) + "|\n\nDone ✅ 🚀\n"
	data, err := PDF(d)
	keep(t, "pack.pdf", data, err)
	if pages := bytes.Count(data, []byte("/Type /Page\n")); pages < 5 || pages > 8 || !bytes.Contains(data, []byte("/Subtype /Image")) {
		t.Errorf("%d pages, or no chart", pages)
	}
}

func TestPDFRefusesAScriptThatItCannotShow(t *testing.T) {
	for _, text := range []string{"# 取締役会資料\n\n売上は増加した。", "ההכנסות עלו", "ارتفعت الإيرادات"} {
		if _, err := PDF(Document{Markdown: text}); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "DOCX") {
			t.Errorf("PDF(%q) error = %v", text, err)
		}
	}
}

func TestAChartInAnotherScriptIsNeverDrawnWithBoxes(t *testing.T) {
	for label, drawn := range map[string]bool{"Hà Nội, Αθήνα, Київ €": true, "東京": false, "חיפה": false} {
		c, err := chart.New(chart.Bar, "Sales", []string{"city", "sales"}, [][]string{{label, "1250"}, {"Oslo", ""}})
		d := Document{Markdown: "![Sales](chart:S1)", Charts: map[string]chart.Chart{"S1": c}}
		text, textErr := Markdown(d)
		if err := errors.Join(err, textErr); err != nil || bytes.Contains(text, []byte("image/png")) != drawn || bytes.Contains(text, []byte("image/svg")) == drawn {
			t.Errorf("%s as Markdown: %.80s, %v", label, text, err)
		}
		blocks := parse(d)
		if drawn != (blocks[0].chart == "S1") {
			t.Fatalf("%s: %+v", label, blocks)
		}
		if !drawn && (plain(slices.Concat(blocks[1].table.rows[1]...)) != label+"1250" || !strings.Contains(plain(blocks[2].spans), "web page")) {
			t.Errorf("%s: want its figures and the remedy, got %+v", label, blocks)
		}
		data, err := PDF(d)
		keep(t, fmt.Sprintf("chart-%d.pdf", len(label)), data, err)
	}
}

func TestOddMarkdownStillRenders(t *testing.T) {
	for _, text := range []string{"", "#", "-\n-", "| a |\n|---|", "|a|b|\n|-|-|\n|1|\n|1|2|3|", strings.Repeat("> - ", 40) + "deep", "- ![x](chart:S7)", "\xff", "a  \n   "} {
		for _, format := range []func(Document) ([]byte, error){DOCX, PDF} {
			if data, err := format(Document{Markdown: "Some words come first, to fill a line.\n\n" + text}); err != nil || len(data) == 0 {
				t.Errorf("%q: %v", text, err)
			}
		}
	}
}
