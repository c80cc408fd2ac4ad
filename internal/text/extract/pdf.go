package extract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

const (
	// pageTime ends the reading of a file that is stuck on one page.
	pageTime = time.Minute
	// loadTime is how long compiling the engine may take on a slow machine.
	loadTime = 3 * time.Minute
	// stampBytes is the most text that a scanned page has of its own: a page number, a stamp, an envelope's id.
	stampBytes = 200
	// scanPixels is the longer side of a page as tesseract gets it, about 270 dpi.
	scanPixels = 3000
	// maxHandles is after how many page objects the sandbox is renewed, since the library keeps a handle on each until then.
	maxHandles = 300_000
)

// A pdfFile is a file that is open in a sandbox of its own.
type pdfFile struct {
	pdfium.Pdfium
	doc     references.FPDF_DOCUMENT
	pages   int
	handles *int // how many page objects the library holds
	imaged  bool // it may have pictures; looking for them takes a third as long as reading the text
}

func (e pdfEngine) open(ctx context.Context, f file) (pdfFile, error) {
	instance, err := e.GetInstanceWithContext(ctx)
	if err != nil {
		return pdfFile{}, err
	}
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &f.data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return pdfFile{}, f.locked()
	} else if err != nil {
		return pdfFile{}, f.damaged()
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return pdfFile{}, f.damaged()
	}
	if count.PageCount > MaxPages {
		return pdfFile{}, f.tooManyPages(count.PageCount)
	}
	return pdfFile{
		Pdfium: instance, doc: opened.Document, pages: count.PageCount,
		handles: new(int), imaged: mayHaveImages(f.data),
	}, nil
}

func readPDF(ctx context.Context, asked pdfRequest, send func(pdfContent)) error {
	engine, err := startPDFEngine(asked.CacheDir)
	if err != nil {
		return err
	}
	defer engine.close()
	f := file{name: asked.Name, data: asked.Data}
	pdf, err := engine.open(ctx, f)
	if err != nil {
		return err
	}
	doc := Document{Format: "pdf", Paged: true, Pages: pdf.pages, Parts: make([]Part, pdf.pages)}
	var layout pdfLayout
	scans := ocr{asked.Tesseract}.batch(ctx)
	pictures := scans.figures()
	var broken []int
	for i := 0; i < doc.Pages && ctx.Err() == nil; i++ {
		part := &doc.Parts[i]
		*part = Part{Page: i + 1, Location: fmt.Sprint("page ", i+1)}
		var scanned bool
		if asked.TablesOnly {
			_, err = pdf.layOut(&layout, i+1, pdf.pageAt(i+1))
		} else {
			part.Text, scanned, err = pdf.page(i, &layout, pictures)
		}
		if err != nil {
			broken = append(broken, i+1)
		} else if scanned {
			scans.add(part, func() ([]byte, error) { return pdf.picture(i) })
		}
		if *pdf.handles > maxHandles {
			_ = pdf.Close()
			pdf, err = engine.open(ctx, f)
			if err != nil {
				scans.wait()
				return err
			}
		}
		send(pdfContent{})
	}
	doc.tell(append(scans.wait(), pictures.notices(func(pages []int) string { return "on " + pageList(pages) })...)...)
	pictures.addTo(doc.Parts)
	doc.Unread = slices.Sorted(slices.Values(slices.Concat(scans.missing, scans.failed, broken)))
	if len(broken) > 0 {
		doc.tell(notRead("%s (damaged). Save a new copy of the file and upload it again.", pageList(broken)))
	}
	send(pdfContent{doc, layout.tables})
	return nil
}

// page returns a page's text, and whether what it shows is a picture. If not, it starts on the pictures beside the text.
func (p pdfFile) page(index int, layout *pdfLayout, pictures *figures) (text string, scanned bool, err error) {
	loaded, err := p.FPDF_LoadPage(&requests.FPDF_LoadPage{Document: p.doc, Index: index})
	if err != nil {
		return "", false, err
	}
	defer p.FPDF_ClosePage(&requests.FPDF_ClosePage{Page: loaded.Page}) //nolint:errcheck // the sandbox is discarded anyway
	page := requests.Page{ByReference: &loaded.Page}
	text, err = p.layOut(layout, index+1, page)
	if err != nil {
		return "", false, err
	}
	if scanned = len(text) < stampBytes && p.pictured(page, text == ""); !scanned && p.imaged {
		p.readFigures(page, index+1, len(text), pictures)
	}
	return strings.Trim(text+p.filledIn(page), "\n"), scanned, nil
}

func (p pdfFile) layOut(layout *pdfLayout, number int, page requests.Page) (string, error) {
	words, err := p.words(page)
	if err != nil {
		return "", err
	}
	upright, others, way := uprightWords(words)
	text := layout.add(pdfPage{
		number: number,
		words:  upright,
		boxOf:  p.boxer(page, way),
		rules:  sync.OnceValue(func() []area { return p.rules(page, way) }),
	})
	return strings.Trim(text+"\n"+drawnWords(others), "\n"), nil
}

// filledIn returns what was typed into the page's form fields and text boxes, which is no part of its text.
func (p pdfFile) filledIn(page requests.Page) string {
	count, err := p.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return ""
	}
	var lines strings.Builder
	for i := range count.Count {
		got, err := p.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})
		if err != nil {
			continue
		}
		value := func(key string) string {
			v, err := p.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: got.Annotation, Key: key})
			if err != nil {
				return ""
			}
			return oneLine(v.Value)
		}
		switch value("Subtype") {
		case "Widget":
			if v := value("V"); v != "" && v != "Off" {
				lines.WriteString("\n" + strings.TrimPrefix(value("T")+": ", ": ") + v)
			}
		case "FreeText":
			lines.WriteString("\n" + value("Contents"))
		}
		_, _ = p.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: got.Annotation})
	}
	return lines.String()
}

// pictured reports whether pictures cover much of a page, or, on one with no text, whether anything is drawn but a few rules.
func (p pdfFile) pictured(page requests.Page, textless bool) bool {
	count, err := p.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil {
		return false
	}
	size, err := p.GetPageSize(&requests.GetPageSize{Page: page})
	if err != nil || textless && count.Count > 20 {
		return textless
	}
	covered := 0.0
	for i := range min(count.Count, 500) {
		object, err := p.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err != nil {
			continue
		}
		kind, err := p.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err != nil || kind.Type != enums.FPDF_PAGEOBJ_IMAGE && (kind.Type != enums.FPDF_PAGEOBJ_FORM || !textless) {
			continue
		}
		if box, err := p.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject}); err == nil {
			covered += float64((box.Right - box.Left) * (box.Top - box.Bottom))
		}
	}
	return textless && covered > 0 || covered > 0.4*size.Width*size.Height
}

// picture draws a page as a grey PGM image.
func (p pdfFile) picture(index int) ([]byte, error) {
	grey, err := p.draw(p.pageAt(index+1), scanPixels)
	if err != nil {
		return nil, err
	}
	return pgm(grey), nil
}
