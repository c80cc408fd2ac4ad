package original

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"strconv"

	"github.com/a-h/templ"
	"github.com/shopspring/decimal"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A picture is a PDF's page, with the boxes of a number on it.
type picture struct {
	extract.PagePicture
	address string // of the PNG
	name    string // of the file
}

func (f *Finder) page(ctx context.Context, c access.Clearance, d document.Document, fact source.Fact) (templ.Component, error) {
	var page int
	if _, err := fmt.Sscanf(fact.Place, "page %d", &page); err != nil {
		return nil, nil
	}
	parts, err := f.Documents.Parts(ctx, c, d, false, page, page)
	if err != nil {
		return nil, err
	}
	data, err := f.Documents.Original(ctx, c, d)
	if err != nil {
		return nil, err
	}
	wanted := extract.Wanted{Place: fact.Place, Text: asPrinted(fact, extract.Join(parts)), Near: fact.Name()}
	drawn, err := f.Reader.Picture(ctx, d.Name, data, wanted)
	if err != nil {
		return nil, err
	}
	const mostKept = 4
	f.drawn.Put(pageKey{sha256.Sum256(data), page}, drawn.PNG, 1, mostKept)
	query := url.Values{"version": {strconv.FormatInt(d.Version, 10)}}
	address := fmt.Sprintf("/app/documents/%d/pages/%d?%s", d.ID, page, query.Encode())
	return picture{PagePicture: drawn, address: address, name: d.Name}.render(), nil
}

// PNG draws a page of a PDF.
func (f *Finder) PNG(ctx context.Context, c access.Clearance, d document.Document, page int) ([]byte, error) {
	data, err := f.Documents.Original(ctx, c, d)
	if err != nil {
		return nil, err
	}
	key := pageKey{sha256.Sum256(data), page}
	if png, ok := f.drawn.Get(key); ok {
		f.drawn.Drop(func(other pageKey) bool { return other == key })
		return png, nil
	}
	drawn, err := f.Reader.Picture(ctx, d.Name, data, extract.Wanted{Place: fmt.Sprint("page ", page)})
	return drawn.PNG, err
}

// asPrinted returns a fact's value as a page's text writes it: 4200000 may be "$4.2 million", or "4,200" in thousands.
func asPrinted(fact source.Fact, text string) string {
	amounts, periods := quantity.Scan(text)
	value, err := decimal.NewFromString(fact.Value)
	if err != nil {
		for _, p := range periods {
			if p.String() == fact.Value {
				return text[p.Start:p.End]
			}
		}
		return ""
	}
	shifts := []int{0, -fact.Scale}
	if fact.Unit == "%" {
		shifts = []int{-2, 0}
	}
	for _, shift := range shifts {
		for _, a := range amounts {
			if a.Value().Abs().Equal(value.Abs().Shift(int32(shift))) {
				return text[a.Start:a.End]
			}
		}
	}
	return ""
}

// A rectangle is in the picture's pixels.
type rectangle struct{ x, y, width, height int }

func (r rectangle) String() string { return fmt.Sprint(r.x, r.y, r.width, r.height) }

func (p picture) whole() rectangle { return rectangle{width: p.Width, height: p.Height} }

// lit returns a box with a small margin.
func (p picture) lit(b extract.Box) rectangle {
	const margin = 5
	width, height := float32(p.Width), float32(p.Height)
	return rectangle{
		x: int(b.Left*width) - margin, width: int((b.Right-b.Left)*width) + 2*margin,
		y: int(b.Top*height) - margin, height: int((b.Bottom-b.Top)*height) + 2*margin,
	}
}

// closeUp returns the surroundings of the first box, which are large enough to read in a narrow panel.
func (p picture) closeUp() rectangle {
	box := p.lit(p.Boxes[0])
	r := rectangle{width: min(p.Width, max(520, box.width)), height: min(p.Height, 190)}
	r.x = max(0, min(box.x+box.width/2-r.width/2, p.Width-r.width))
	r.y = max(0, min(box.y+box.height/2-r.height/2, p.Height-r.height))
	return r
}

type pageKey struct {
	file [sha256.Size]byte
	page int
}
