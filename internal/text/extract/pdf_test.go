package extract_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os/exec"
	"strings"
	"testing"

	"codeberg.org/go-pdf/fpdf"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/extract"
)

// scan returns a picture of a page, blank or, with a size, of the words "TOTAL FEE" in strokes of that width.
func scan(stroke int) []byte {
	page := image.NewGray(image.Rect(0, 0, 900, 300))
	for i := range page.Pix {
		page.Pix[i] = 255
	}
	strokes := map[rune][][4]int{ // on a grid 40 wide and 60 high
		'T': {{0, 0, 40, 0}, {20, 0, 20, 60}},
		'O': {{10, 0, 30, 0}, {30, 0, 40, 15}, {40, 15, 40, 45}, {40, 45, 30, 60}, {30, 60, 10, 60}, {10, 60, 0, 45}, {0, 45, 0, 15}, {0, 15, 10, 0}},
		'A': {{0, 60, 20, 0}, {20, 0, 40, 60}, {7, 40, 33, 40}},
		'L': {{0, 0, 0, 60}, {0, 60, 36, 60}},
		'F': {{0, 0, 0, 60}, {0, 0, 36, 0}, {0, 30, 30, 30}},
		'E': {{0, 0, 0, 60}, {0, 0, 36, 0}, {0, 30, 30, 30}, {0, 60, 36, 60}},
	}
	for i, letter := range "TOTAL FEE" {
		for _, s := range strokes[letter] {
			for step := range 61 {
				x, y := 150+i*58+s[0]+(s[2]-s[0])*step/60, 120+s[1]+(s[3]-s[1])*step/60
				for row := range stroke {
					clear(page.Pix[(y+row)*page.Stride+x:][:stroke])
				}
			}
		}
	}
	var out bytes.Buffer
	check(png.Encode(&out, page))
	return out.Bytes()
}

func pdf(pages int, draw func(doc *fpdf.Fpdf, page int)) []byte {
	doc := fpdf.New("P", "mm", "A4", "")
	doc.SetFont("Helvetica", "", 11)
	doc.RegisterImageOptionsReader("scan", fpdf.ImageOptions{ImageType: "PNG"}, bytes.NewReader(scan(7)))
	for page := 1; page <= pages; page++ {
		doc.AddPage()
		draw(doc, page)
	}
	var out bytes.Buffer
	check(doc.Output(&out))
	return out.Bytes()
}

func drawScan(doc *fpdf.Fpdf, height float64) {
	doc.ImageOptions("scan", 0, 20, 210, height, false, fpdf.ImageOptions{}, 0, "")
}

func TestPDFSaysWhichPagesWereNotRead(t *testing.T) {
	contract := pdf(25, func(doc *fpdf.Fpdf, page int) {
		switch {
		case page >= 5 && page <= 9:
			drawScan(doc, 70)
		case page == 12: // left blank
		case page == 14:
			drawScan(doc, 250)
			doc.Text(20, 290, "Envelope 4417")
		case page == 25:
			doc.Text(20, 20, "The price is now $91,500.")
		default:
			doc.Text(20, 20, fmt.Sprint("Clause ", page))
		}
	})
	doc := read(t, "contract.pdf", contract)
	want := extract.Part{Page: 25, Location: "page 25", Text: "The price is now $91,500."}
	if last := doc.Parts[len(doc.Parts)-1]; last != want || doc.Pages != 25 {
		t.Errorf("last of %d pages: %+v", doc.Pages, last)
	}
	wantIn(t, strings.Join(doc.Notices, "\n"), "Not read: pages 5-9, 14 (", "Install tesseract")
}

func TestPDFRefusals(t *testing.T) {
	for cause, data := range map[string][]byte{
		"password":    pdf(1, func(doc *fpdf.Fpdf, _ int) { doc.SetProtection(0, "open", "own") }),
		"3,000 pages": pdf(extract.MaxPages+1, func(*fpdf.Fpdf, int) {}),
		"no text":     pdf(1, func(doc *fpdf.Fpdf, _ int) { drawScan(doc, 70) }),
	} {
		_, err := extract.New(options()).Read(t.Context(), "a.pdf", data)
		if text, _ := fault.Message(err); !strings.Contains(text, cause) || errors.Is(err, fault.ErrTooLarge) != (cause == "3,000 pages") {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestPDFThatOnlyForbidsCopyingIsRead(t *testing.T) {
	wantText(t, read(t, "a.pdf", pdf(1, func(doc *fpdf.Fpdf, _ int) {
		doc.SetProtection(fpdf.CnProtectPrint, "", "own")
		doc.Text(20, 20, "Bank statement")
	})).Text(), "Bank statement")
}

func TestPDFFormFieldsAreRead(t *testing.T) {
	wantText(t, read(t, "order.pdf", `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Annots[4 0 R]>> endobj
4 0 obj <</Type/Annot/Subtype/Widget/FT/Tx/T(Annual fee)/V(48,000)/Rect[10 10 100 30]>> endobj
trailer <</Root 1 0 R>>`).Text(), "Annual fee: 48,000")
}

func TestScansGoThroughTesseract(t *testing.T) {
	if _, err := exec.LookPath("tesseract"); err != nil {
		t.Skip("tesseract is not installed")
	}
	o := options()
	o.Tesseract = ""
	for name, data := range map[string][]byte{
		"photo.png": scan(7),
		"scan.pdf":  pdf(1, func(doc *fpdf.Fpdf, _ int) { drawScan(doc, 70) }),
		"scan.docx": word(`<w:p><w:r><a:blip r:embed="scan.png"/></w:r></w:p>`, "image", "scan.png", string(scan(7))),
	} {
		doc := must(extract.New(o).Read(t.Context(), name, data))
		wantText(t, doc.Text(), "TOTAL FEE")
		wantIn(t, strings.Join(doc.Notices, "\n"), "Read by OCR: page 1")
	}
}
