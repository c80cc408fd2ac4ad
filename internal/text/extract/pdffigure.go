package extract

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"image"
	"math"
	"slices"
	"sync"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

const (
	maxPageObjects = 20_000
	maxFormDepth   = 5
)

// mayHaveImages looks for the name that marks an image. A stream's own dictionary is never compressed or encrypted.
func mayHaveImages(data []byte) bool {
	for found := true; found; {
		if _, data, found = bytes.Cut(data, []byte("/Image")); len(data) > 0 && (data[0] < 'A' || data[0] > 'Z') { // and not /ImageB
			return true
		}
	}
	return false
}

// A box is a rectangle in a page's points, which count upwards.
type box struct{ left, bottom, right, top float64 }

func (b box) area() float64 { return (b.right - b.left) * (b.top - b.bottom) }

func (b box) under(m structs.FPDF_FS_MATRIX) box {
	x := func(x, y float64) float64 { return float64(m.A)*x + float64(m.C)*y + float64(m.E) }
	y := func(x, y float64) float64 { return float64(m.B)*x + float64(m.D)*y + float64(m.F) }
	x0, x1, y0, y1 := x(b.left, b.bottom), x(b.right, b.top), y(b.left, b.bottom), y(b.right, b.top)
	return box{min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)}
}

// A placed picture is one image or, as some programs write it, several strips.
type placed struct {
	box
	strips []references.FPDF_PAGEOBJECT
}

// An objectSearch walks the objects of one page.
type objectSearch struct {
	pdfFile
	wantsPaths bool
	visited    int
	found      []placed
	paths      []box
}

func (s *objectSearch) walk(page requests.Page) {
	count, err := s.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	for i := 0; err == nil && i < count.Count && s.visited < maxPageObjects; i++ {
		if object, err := s.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i}); err == nil {
			s.visit(object.PageObject, nil)
		}
	}
	*s.handles += s.visited
}

// visit takes the matrices of the forms around an object, the innermost first.
func (s *objectSearch) visit(object references.FPDF_PAGEOBJECT, forms []structs.FPDF_FS_MATRIX) {
	s.visited++
	switch kind, err := s.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object}); {
	case err != nil:
	case kind.Type == enums.FPDF_PAGEOBJ_IMAGE || kind.Type == enums.FPDF_PAGEOBJ_PATH && s.wantsPaths:
		if bounds, err := s.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object}); err == nil {
			at := box{float64(bounds.Left), float64(bounds.Bottom), float64(bounds.Right), float64(bounds.Top)}
			for _, m := range forms {
				at = at.under(m)
			}
			if kind.Type == enums.FPDF_PAGEOBJ_PATH {
				s.paths = append(s.paths, at)
			} else {
				s.add(at, object)
			}
		}
	case kind.Type == enums.FPDF_PAGEOBJ_FORM && len(forms) < maxFormDepth:
		count, err := s.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: object})
		matrix, matrixErr := s.FPDFPageObj_GetMatrix(&requests.FPDFPageObj_GetMatrix{PageObject: object})
		if err != nil || matrixErr != nil {
			return
		}
		forms = append([]structs.FPDF_FS_MATRIX{matrix.Matrix}, forms...)
		for i := 0; i < count.Count && s.visited < maxPageObjects; i++ {
			if inner, err := s.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: object, Index: uint64(i)}); err == nil {
				s.visit(inner.PageObject, forms)
			}
		}
	}
}

func (s *objectSearch) add(at box, object references.FPDF_PAGEOBJECT) {
	near := func(a, b float64) bool { return math.Abs(a-b) < 1 }
	if n := len(s.found); n > 0 {
		if last := &s.found[n-1]; near(last.left, at.left) && near(last.right, at.right) && (near(last.bottom, at.top) || near(last.top, at.bottom)) {
			last.bottom, last.top, last.strips = min(last.bottom, at.bottom), max(last.top, at.top), append(last.strips, object)
			return
		}
	}
	s.found = append(s.found, placed{at, []references.FPDF_PAGEOBJECT{object}})
}

// readFigures reads the large pictures of a page that has text.
func (p pdfFile) readFigures(page requests.Page, number, textBytes int, into *figures) {
	size, err := p.GetPageSize(&requests.GetPageSize{Page: page})
	if err != nil {
		return
	}
	s := objectSearch{pdfFile: p}
	s.walk(page)
	glance := sync.OnceValues(func() (*image.Gray, error) { return p.draw(page, glancePixels) })
	full := sync.OnceValues(func() (*image.Gray, error) { return p.draw(page, scanPixels) })
	for _, picture := range s.found {
		// Text over a picture makes it a background, or a scan that has been through OCR already.
		if picture.area() < leastShare*size.Width*size.Height || !into.first(p.identity(picture)) || p.textIn(page, picture.box) >= min(stampBytes, textBytes/2+1) {
			continue
		}
		into.read(number, p.crop(page, picture.box, glance), p.crop(page, picture.box, full))
	}
}

func (p pdfFile) identity(picture placed) string {
	digest := sha256.New()
	for _, strip := range picture.strips {
		if raw, err := p.FPDFImageObj_GetImageDataRaw(&requests.FPDFImageObj_GetImageDataRaw{ImageObject: strip}); err == nil {
			digest.Write(raw.Data)
		}
	}
	return string(digest.Sum(nil))
}

// textIn returns the length of the text inside a box.
func (p pdfFile) textIn(page requests.Page, b box) int {
	loaded, err := p.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return 0
	}
	defer p.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage}) //nolint:errcheck // the sandbox is discarded anyway
	got, err := p.FPDFText_GetBoundedText(&requests.FPDFText_GetBoundedText{TextPage: loaded.TextPage, Left: b.left, Top: b.top, Right: b.right, Bottom: b.bottom})
	if err != nil {
		return 0
	}
	return len(got.Text)
}

// crop cuts a box from the drawn page, which has any turn, mask and clipping applied.
func (p pdfFile) crop(page requests.Page, b box, drawn func() (*image.Gray, error)) func() (*image.Gray, error) {
	return func() (*image.Gray, error) {
		whole, err := drawn()
		if err != nil {
			return nil, err
		}
		corner := func(x, y float64) (at image.Point) {
			got, failure := p.FPDF_PageToDevice(&requests.FPDF_PageToDevice{Page: page, SizeX: whole.Rect.Dx(), SizeY: whole.Rect.Dy(), PageX: x, PageY: y})
			err = errors.Join(err, failure)
			if failure == nil {
				at = image.Pt(got.DeviceX, got.DeviceY)
			}
			return at
		}
		inside := image.Rectangle{corner(b.left, b.top), corner(b.right, b.bottom)}.Canon()
		part, _ := whole.SubImage(inside).(*image.Gray)
		return part, err
	}
}

// draw returns a page in grey, with so many pixels along its longer side.
func (p pdfFile) draw(page requests.Page, pixels int) (*image.Gray, error) {
	drawn, err := p.RenderPageInPixels(&requests.RenderPageInPixels{Page: page, Width: pixels, Height: pixels, ImageFormat: requests.RenderImageFormatGrayscale})
	if err != nil {
		return nil, err
	}
	defer drawn.Cleanup()
	grey, ok := drawn.Result.RenderedImage.(*image.Gray)
	if !ok {
		return nil, errors.New("the page was not drawn in grey")
	}
	return &image.Gray{Pix: slices.Clone(grey.Pix), Stride: grey.Stride, Rect: grey.Rect}, nil // out of the sandbox's memory
}
