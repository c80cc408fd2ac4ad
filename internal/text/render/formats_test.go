package render_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/render"
)

func TestALongPDFHasACoverAndContentsThatAreRight(t *testing.T) {
	saved, data := file(t, sample(t, "pack"), "pack", "pdf")
	pages := strings.Split(pdfText(t, saved), "\f")
	wantAll(t, oneLine(pages[0]), "Tessel Inc.", "Board pack", "For the board of directors")
	wantNone(t, pages[0], "Page 1")
	entries := regexp.MustCompile(`(?m)^ *(\S.*?) {3,}(\d+)$`).FindAllStringSubmatch(pages[1], -1)
	if len(entries) < 10 {
		t.Fatalf("the contents are\n%s", pages[1])
	}
	for _, entry := range entries {
		at := slices.IndexFunc(pages, func(page string) bool { return strings.Contains(page, "Page "+entry[2]+" of") })
		if at < 0 || !strings.Contains(pages[at], entry[1]) {
			t.Errorf("%q is not on page %s", entry[1], entry[2])
		}
	}
	wantAll(t, strings.Join(pages, ""), "Costs by kind", "$2.02M", "Forecast") // the charts' words are text
	wantAll(t, string(data), "/MediaBox [0 0 595.30 841.90]", "/Subtype /Image", "/Dest [")

	saved, data = file(t, sample(t, "update"), "update", "pdf")
	wantNone(t, pdfText(t, saved), "Contents")
	wantAll(t, string(data), "/MediaBox [0 0 612.00 792.00]")
}

func TestThePDFPrintsSignsAndOtherScripts(t *testing.T) {
	text := textOf(t, sample(t, "pack"), "pack", "pdf")
	wantAll(t, text, "✓", "→", "▲", "₹", "十月の売上", "收入增长", "매출이", "राजस्व", "รายได้")
	wantNone(t, text, "□")

	wantAll(t, oneLine(textOf(t, document(strings.Repeat("Sales in Addis Ababa rose. ", 4)+"ገቢ"), "few", "pdf")),
		"□□", "Each □ is")
	_, err := render.Render(document("ገቢ ጨምሯል"), "pdf")
	if message, _ := fault.Message(err); !strings.Contains(message, "DOCX") {
		t.Errorf("a script without a font gave %v", err)
	}
}

func TestALongTableRepeatsItsHeaderOnEachPageAndSlide(t *testing.T) {
	text := "| Account | Renews |\n|---|---|\n"
	for i := range 70 {
		text += fmt.Sprintf("| Customer %d. | yes |\n", i)
	}
	for _, format := range []string{"pdf", "pptx"} {
		got := textOf(t, document(text), "long", format)
		if rows, headers := strings.Count(got, "Customer "), strings.Count(got, "Renews"); rows != 70 || headers < 2 {
			t.Errorf("the %s has %d rows and %d headers", format, rows, headers)
		}
	}
}

func TestOfficeFilesHaveEveryPartThatTheyName(t *testing.T) {
	target := regexp.MustCompile(`Target="([^"]+)"/>`)
	for _, format := range []string{"docx", "pptx"} {
		_, data := file(t, sample(t, "pack"), "pack", format)
		parts := xmlParts(t, data)
		for name, content := range parts {
			for _, found := range target.FindAllStringSubmatch(content, -1) {
				if _, there := parts[path.Join(path.Dir(name), "..", found[1])]; !there {
					t.Errorf("%s names %s, which is missing", name, found[1])
				}
			}
		}
	}
}

func TestTheDeckHasMessagesNativeExhibitsAndSourcesInItsNotes(t *testing.T) {
	_, data := file(t, sample(t, "pack"), "pack", "pptx")
	parts := xmlParts(t, data)
	var titles []string
	charts := 0
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if !strings.HasPrefix(name, "ppt/slides/slide") {
			continue
		}
		title, _, _ := strings.Cut(withoutTags(parts[name]), "\n\n")
		titles = append(titles, oneLine(title))
		charts += strings.Count(parts[name], "<c:chart ")
		if strings.Count(parts[name], "<c:chart ") > 1 || strings.Contains(parts[name], "<p:pic>") {
			t.Errorf("%s has two charts, or a picture", name)
		}
	}
	wantAll(t, strings.Join(titles, "\n"), "We are growing to plan and spending ahead of it Letter from the CEO",
		"Expenses grew four times as much as revenue did October's results", "Cash lasts through next year")
	if charts != 5 {
		t.Errorf("the deck has %d charts, want 5 and a cohort table", charts)
	}
	wantAll(t, withoutTags(parts["ppt/notesSlides/notesSlide2.xml"]), "$146,350: Total Income, October 2026", books)
}

func TestDOCXAndPPTXOpenInLibreOffice(t *testing.T) {
	soffice, profile := program(t, "soffice", "libreoffice-writer-nogui and libreoffice-impress-nogui"), t.TempDir()
	d := withoutEvidence(sample(t, "pack"))
	text, _ := file(t, d, "text", "docx")
	deck, _ := file(t, d, "deck", "pptx")
	out, err := exec.CommandContext(t.Context(), soffice, "-env:UserInstallation=file://"+filepath.ToSlash(profile),
		"--headless", "--convert-to", "pdf", "--outdir", t.ArtifactDir(), text, deck).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, name := range []string{"text.pdf", "deck.pdf"} {
		converted := filepath.Join(t.ArtifactDir(), name)
		if _, err := os.Stat(converted); err != nil {
			t.Fatalf("LibreOffice did not make %s. Are Writer and Impress installed?\n%s", name, out)
		}
		got := plainSigns.Replace(pdfText(t, converted))
		wantWholeFigures(t, got)
		wantAll(t, got, "Tessel Inc.", "That the minutes of the last meeting be approved")
		wantAll(t, got, "$119,020", "$118,780", "-$116,341") // in bold, in narrow columns beside prose
	}
}

func TestTheWorkbookHasNumbersAsNumbersAndNoFormulas(t *testing.T) {
	want := map[string]string{
		"$120,000": "120000", "($1,250.50)": "-1250.5", "-8.7%": "-0.087", "$4.2M": "4200000", "€40k": "40000",
		"17 months": "17", "3.5x": "3.5", "+2 pts": "2", "2026": "2026", "{$9,000|untraced}": "9000",
		"00123": "", "Oct 2026": "", "=1+1": "", "@SUM(A1)": "", "+A1": "", "12345678901234567890": "", "5 to 10": "",
	}
	cells := slices.Sorted(maps.Keys(want))
	text := "## =Costs: a/b\n\n| Name | Value |\n|---|---|\n| x | " + strings.Join(cells, " |\n| x | ") + " |\n\n" +
		"| Name | Wert |\n|---|---|\n| x | 1.234,50 € |\n| y | 40.000 € |"
	_, data := file(t, document(text), "numbers", "xlsx")
	for name, part := range xmlParts(t, data) {
		if strings.Contains(part, "<f>") {
			t.Errorf("%s has a formula", name)
		}
	}
	book, raw := workbook(t, data), excelize.Options{RawCellValue: true}
	sheets := book.GetSheetList()
	for i, written := range cells {
		name := fmt.Sprint("B", i+5)
		value, _ := book.GetCellValue(sheets[0], name, raw)
		shown, _ := book.GetCellValue(sheets[0], name)
		kind, _ := book.GetCellType(sheets[0], name)
		isText := kind == excelize.CellTypeSharedString
		if isText != (want[written] == "") || !isText && value != want[written] {
			t.Errorf("%s is stored as %q (as text: %v)", written, value, isText)
		}
		if strings.Contains(written, "untraced") && shown != "$9,000 (untraced)" {
			t.Errorf("a marked figure is shown as %q", shown)
		}
	}
	if value, _ := book.GetCellValue(sheets[1], "B6", raw); value != "40000" {
		t.Errorf("40.000 € beside 1.234,50 € is stored as %q", value)
	}
}
