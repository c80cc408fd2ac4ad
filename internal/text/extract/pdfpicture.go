package extract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"slices"
	"strings"
	"unicode"

	"github.com/klippa-app/go-pdfium/requests"

	"github.com/cabinet/cabinet/internal/platform/apart"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// picturePixels is the longer side of a page's picture.
const picturePixels = 1600

// A Wanted names what to find in a PDF.
type Wanted struct {
	// Place is a passage's, such as "page 5", or a cell's, such as "page 5, Table2!B4".
	Place string
	// Text is looked for if the place names no cell. Letter case, currency signs and brackets do not count.
	Text string
	// Near holds words from the same line, such as the row's label. They choose among several finds.
	Near string
}

// A PagePicture is a page of a PDF as it is shown, with the boxes of what was wanted, if that was found.
type PagePicture struct {
	Page          int
	PNG           []byte
	Width, Height int
	Boxes         []Box
}

var pictureJob = &apart.Job[pictureRequest, PagePicture]{Name: "page", AtOnce: 2, Work: drawPDFPage}

type pictureRequest struct {
	File   pdfRequest
	Page   int
	Wanted Wanted
}

// Picture draws the page of a PDF that a place names.
func (r *Reader) Picture(ctx context.Context, name string, data []byte, wanted Wanted) (PagePicture, error) {
	asked := pictureRequest{File: pdfRequest{Name: name, Data: data, Options: r.options}, Wanted: wanted}
	if _, err := fmt.Sscanf(wanted.Place, "page %d", &asked.Page); err != nil {
		return PagePicture{}, fault.Invalid("%q is not a page of %s.", wanted.Place, name)
	}
	limited, cancel := context.WithTimeout(ctx, loadTime+pageTime)
	defer cancel()
	picture, err := pictureJob.Run(limited, asked)
	if ctx.Err() == nil && (limited.Err() != nil || errors.Is(err, apart.ErrDied)) {
		return PagePicture{}, file{name: name}.tooComplex()
	}
	return picture, err
}

func drawPDFPage(ctx context.Context, asked pictureRequest, send func(PagePicture)) error {
	engine, err := startPDFEngine(asked.File.CacheDir)
	if err != nil {
		return err
	}
	defer engine.close()
	f := file{name: asked.File.Name, data: asked.File.Data}
	pdf, err := engine.open(ctx, f)
	if err != nil {
		return err
	}
	if asked.Page < 1 || asked.Page > pdf.pages {
		return fault.Invalid("%s has no page %d.", f.name, asked.Page)
	}
	drawn, err := pdf.RenderPageInPixels(&requests.RenderPageInPixels{
		Page: pdf.pageAt(asked.Page), Width: picturePixels, Height: picturePixels, RenderForm: true, Document: &pdf.doc,
	})
	if err != nil {
		return f.damaged()
	}
	var encoded bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	err = encoder.Encode(&encoded, drawn.Result.RenderedImage)
	drawn.Cleanup()
	picture := PagePicture{Page: asked.Page, PNG: encoded.Bytes()}
	picture.Width, picture.Height = drawn.Result.Width, drawn.Result.Height
	picture.Boxes = pdf.cellBoxes(asked.Page, asked.Wanted.Place)
	if picture.Boxes == nil {
		picture.Boxes = pdf.textBoxes(asked.Page, asked.Wanted)
	}
	send(picture)
	return err
}

func (p pdfFile) pageAt(number int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: p.doc, Index: number - 1}}
}

// cellBoxes finds the cell that a place names. Tables are numbered through the file, so it reads the pages before.
func (p pdfFile) cellBoxes(page int, place string) []Box {
	var number int
	var cell string
	if _, err := fmt.Sscanf(place, "page %d, Table%d!%s", new(int), &number, &cell); err != nil {
		return nil
	}
	var layout pdfLayout
	for n := 1; n <= page; n++ {
		_, _ = p.layOut(&layout, n, p.pageAt(n)) // a damaged page had no tables when the file was read, either
	}
	if number < 1 || number > len(layout.tables) {
		return nil
	}
	column, row := position(cell)
	at, box := layout.tables[number-1].sheet(number).Spot(row, column)
	if at != page || box == (Box{}) {
		return nil
	}
	return []Box{box}
}

// textBoxes finds a text as whole words. It returns each find on the lines that have the most of the words near it.
func (p pdfFile) textBoxes(page int, wanted Wanted) (boxes []Box) {
	words, err := p.words(p.pageAt(page))
	sought, near := bareWords(wanted.Text), bareWords(wanted.Near)
	if err != nil || len(sought) == 0 {
		return nil
	}
	upright, _, way := uprightWords(words)
	boxOf := p.boxer(p.pageAt(page), way)
	var texts []string
	var areas []area
	var nearness []int // of each word's line
	for _, line := range slices.Concat(readingOrder(linesOfWords(upright), 0)...) {
		onLine := bareWords(line.text())
		shared := count(near, func(w string) bool { return slices.Contains(onLine, w) })
		for _, phrase := range line.phrases {
			for _, w := range phrase.words {
				for _, text := range bareWords(w.text) {
					texts, areas, nearness = append(texts, text), append(areas, w.area()), append(nearness, shared)
				}
			}
		}
	}
	best := 0
	for i := 0; i+len(sought) <= len(texts); i++ {
		if nearness[i] < best || !slices.Equal(texts[i:i+len(sought)], sought) {
			continue
		}
		if nearness[i] > best {
			best, boxes = nearness[i], nil
		}
		var found area
		for _, a := range areas[i : i+len(sought)] {
			if found != (area{}) && a.top > found.bottom-(a.bottom-a.top)/2 { // it goes on in the next line
				boxes, found = append(boxes, boxOf(found)), area{}
			}
			found = found.with(a)
		}
		boxes = append(boxes, boxOf(found))
	}
	return boxes
}

// bareWords returns a text's words in lower case, without footnote marks and the signs around them.
func bareWords(text string) (words []string) {
	for w := range strings.FieldsSeq(strings.ToLower(text)) {
		w, _, _ = strings.Cut(w, "^")
		w = strings.TrimFunc(w, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if w != "" {
			words = append(words, w)
		}
	}
	return words
}
