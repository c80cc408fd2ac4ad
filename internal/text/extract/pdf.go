package extract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	doc      references.FPDF_DOCUMENT
	watchdog *time.Timer
	imaged   bool // it may have pictures; looking for them takes a third as long as reading the text
}

func (r *Reader) openPDF(ctx context.Context, f file) (pdfFile, error) {
	instance, err := r.pdf.instance(ctx)
	if err != nil {
		return pdfFile{}, err
	}
	pdf := pdfFile{Pdfium: instance, imaged: mayHaveImages(f.data), watchdog: time.AfterFunc(pageTime, func() { _ = instance.Kill() })}
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &f.data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		err = f.locked()
	}
	if err != nil {
		pdf.close()
		return pdfFile{}, err
	}
	pdf.doc = opened.Document
	return pdf, nil
}

func (p pdfFile) close() {
	if p.watchdog != nil && p.watchdog.Stop() {
		_ = p.Close()
	}
}

func (r *Reader) readPDF(ctx context.Context, f file) (Document, error) {
	pdf, err := r.openPDF(ctx, f)
	if err != nil {
		return Document{}, err
	}
	defer func() { pdf.close() }()
	count, err := pdf.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: pdf.doc})
	if err != nil {
		return Document{}, err
	}
	if count.PageCount > MaxPages {
		return Document{}, f.tooManyPages(count.PageCount)
	}
	doc := Document{Format: "pdf", Paged: true, Pages: count.PageCount, Parts: make([]Part, count.PageCount)}
	scans := r.ocr.batch(ctx)
	pictures := scans.figures()
	var broken []int
	for i := 0; i < doc.Pages && ctx.Err() == nil; i++ {
		part := &doc.Parts[i]
		*part = Part{Page: i + 1, Location: fmt.Sprint("page ", i+1)}
		var scanned bool
		if part.Text, scanned, err = pdf.page(i, pictures); err != nil {
			broken = append(broken, i+1)
		} else if scanned {
			scans.add(part, func() ([]byte, error) { return pdf.picture(i) })
		}
		if !pdf.watchdog.Stop() {
			scans.wait()
			return Document{}, f.tooComplex()
		}
		pdf.watchdog.Reset(pageTime)
		if pictures.handles > maxHandles {
			pdf.close()
			if pdf, err = r.openPDF(ctx, f); err != nil {
				scans.wait()
				return Document{}, err
			}
			pictures.handles = 0
		}
		if r.pdf.alive != nil {
			r.pdf.alive()
		}
	}
	pdf.watchdog.Reset(pageTime + ocrTime)
	doc.Notices = append(scans.wait(), pictures.notices(func(pages []int) string { return "on " + pageList(pages) })...)
	pictures.addTo(doc.Parts)
	doc.Unread = slices.Sorted(slices.Values(slices.Concat(scans.missing, scans.failed, broken)))
	if len(broken) > 0 {
		doc.Notices = append(doc.Notices, fmt.Sprintf("Not read: %s (damaged). Save a new copy of the file and upload it again.", pageList(broken)))
	}
	return doc, nil
}

// page returns a page's text, and whether what it shows is a picture. If not, it starts on the pictures beside the text.
func (p pdfFile) page(index int, pictures *figures) (text string, scanned bool, err error) {
	loaded, err := p.FPDF_LoadPage(&requests.FPDF_LoadPage{Document: p.doc, Index: index})
	if err != nil {
		return "", false, err
	}
	defer p.FPDF_ClosePage(&requests.FPDF_ClosePage{Page: loaded.Page}) //nolint:errcheck // the sandbox is discarded anyway
	page := requests.Page{ByReference: &loaded.Page}
	if text, err = p.text(page); err != nil {
		return "", false, err
	}
	if scanned = len(text) < stampBytes && p.pictured(page, text == ""); !scanned && p.imaged {
		p.readFigures(page, index+1, len(text), pictures)
	}
	return strings.TrimSpace(text + p.filledIn(page)), scanned, nil
}

func (p pdfFile) text(page requests.Page) (string, error) {
	loaded, err := p.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return "", err
	}
	defer p.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage}) //nolint:errcheck // as for the page
	count, err := p.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil || count.Count <= 0 {
		return "", err
	}
	got, err := p.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: loaded.TextPage, Count: count.Count})
	if err != nil {
		return "", err
	}
	// PDFium marks a hyphen that breaks a word at a line's end.
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r == '\uFFFE' || r < ' ' && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, plainLines(got.Text))), nil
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
	grey, err := p.draw(requests.Page{ByIndex: &requests.PageByIndex{Document: p.doc, Index: index}}, scanPixels)
	if err != nil {
		return nil, err
	}
	return pgm(grey), nil
}
