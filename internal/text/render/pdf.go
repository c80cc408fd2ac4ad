package render

import (
	"bytes"
	"fmt"
	"strconv"

	"codeberg.org/go-pdf/fpdf"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

const (
	leading = 1.42
	bottom  = pageHeight - margin
)

type pdf struct {
	*typesetter
	y float64
}

// PDF returns the document as a PDF. Its font has Latin, Greek and Cyrillic letters: a few
// others are shown as boxes with a note, and a document written in them is refused.
func PDF(d Document) ([]byte, error) {
	t, err := newTypesetter()
	if err != nil {
		return nil, err
	}
	p := &pdf{typesetter: t}
	p.SetTitle(t.printable(d.Title), true)
	p.SetCreator("Cabinet", true)
	p.SetFooterFunc(func() {
		foot := look{size: 8, colour: mutedColour}
		p.draw(p.wrap([]span{{text: d.Title}}, foot, textWidth-40)[0], foot, margin, bottom+22)
		number := p.wrap([]span{{text: strconv.Itoa(p.PageNo())}}, foot, 40)[0]
		p.draw(number, foot, margin+textWidth-number.width, bottom+22)
	})
	if err := p.set(d); err != nil {
		return nil, err
	}
	if p.missing*20 > p.printed {
		return nil, fault.Invalid("The PDF's font lacks this document's script. Download it as DOCX, and save that as a PDF.")
	} else if p.missing > 0 {
		p.y += 12
		p.paragraph(block{spans: []span{{style{muted: true}, "Each □ is a character that this font lacks. The DOCX and Markdown files have them."}}}, block{})
	}
	var out bytes.Buffer
	if err := p.Output(&out); err != nil {
		return nil, fmt.Errorf("write a PDF: %w", err)
	}
	return out.Bytes(), nil
}

// set lays a document out, from a new page on.
func (p *pdf) set(d Document) error {
	p.turnPage()
	blocks := parse(d)
	for i, b := range blocks {
		switch {
		case b.table != nil:
			p.table(b.table)
		case b.chart != "":
			picture, err := d.Charts[b.chart].PNG()
			if err != nil {
				return err
			}
			p.picture(b.chart, picture)
		case b.rule:
			p.need(16)
			p.rule(p.y+6, ruleColour)
			p.y += 16
		default:
			p.paragraph(b, blocks[min(i+1, len(blocks)-1)])
		}
	}
	return p.Error()
}

func (p *pdf) turnPage() {
	p.AddPage()
	p.y = margin
}

// need turns the page unless so much of it is left, and reports whether it did.
func (p *pdf) need(height float64) bool {
	turn := p.y+height > bottom && p.y > margin
	if turn {
		p.turnPage()
	}
	return turn
}

func (p *pdf) rule(y float64, colour int) {
	p.SetDrawColor(rgb(colour))
	p.SetLineWidth(0.6)
	p.Line(margin, y, margin+textWidth, y)
}

func (p *pdf) paragraph(b, next block) {
	l, left, after := look{size: bodySize, colour: inkColour}, margin+indent*float64(b.depth), 7.0
	switch {
	case b.heading > 0:
		l, after = look{headingSize(b.heading), accentColour, true}, 4
		follows := 70.0 // a heading never ends a page
		if next.chart != "" {
			follows = chartHeight
		} else if next.heading > 0 {
			follows *= 2
		}
		if p.need(3*l.size + follows); p.y > margin {
			p.y += l.size * 0.7
		}
	case b.depth > 0 && next.depth > 0:
		after = 2.5
	}
	if b.quoted {
		left += indent
	}
	height := l.size * leading
	lines := p.wrap(b.spans, l, margin+textWidth-left)
	p.need(height * float64(min(len(lines), 2)))
	if b.heading > 0 {
		p.Bookmark(p.printable(plain(b.spans)), 0, p.y)
	}
	for i, line := range lines {
		if p.need(height); i == 0 && b.item {
			mark := "•"
			if b.list != 0 {
				mark = strconv.Itoa(b.number) + "."
			}
			marker := p.wrap([]span{{text: mark}}, l, textWidth)[0]
			p.draw(marker, l, left-marker.width-6, p.y)
		}
		if b.quoted {
			p.SetFillColor(rgb(ruleColour))
			p.Rect(left-12, p.y, 2, height, "F")
		}
		p.draw(line, l, left, p.y)
		p.y += height
	}
	if p.y += after; b.heading == 1 {
		p.rule(p.y, accentColour)
		p.y += 12
	}
}

func (p *pdf) picture(name string, png []byte) {
	options := fpdf.ImageOptions{ImageType: "PNG"}
	p.RegisterImageOptionsReader(name, options, bytes.NewReader(png))
	p.need(chartHeight)
	p.ImageOptions(name, margin, p.y, textWidth, chartHeight, false, options, 0, "")
	p.y += chartHeight + 10
}

// A setRow is a table's row with each cell broken into lines.
type setRow struct {
	look
	cells [][]line
	lines int
}

func (r setRow) height() float64 { return float64(r.lines)*r.size*leading + cellPadding*1.5 }

func (p *pdf) table(t *table) {
	const tallest = (bottom - margin) / 3 // a taller row goes on over the page
	rows := make([]setRow, len(t.rows))
	for i, cells := range t.rows {
		rows[i].look = look{t.size, inkColour, i == 0}
		for column, cell := range cells {
			lines := p.wrap(cell, rows[i].look, t.widths[column]-2*cellPadding)
			rows[i].cells, rows[i].lines = append(rows[i].cells, lines), max(rows[i].lines, len(lines))
		}
	}
	p.y += 2
	p.need(min(rows[0].height()+rows[min(1, len(rows)-1)].height(), tallest))
	for i, row := range rows {
		if p.need(min(row.height(), tallest)) && i > 0 && rows[0].height() < tallest {
			p.row(t, rows[0])
		}
		p.row(t, row)
	}
	p.y += 12
}

func (p *pdf) row(t *table, row setRow) {
	if row.bold {
		p.SetFillColor(rgb(shadeColour))
		p.Rect(margin, p.y, textWidth, min(row.height(), bottom-p.y), "F")
	}
	p.y += cellPadding * 0.75
	for i := range row.lines {
		p.need(row.size * leading)
		x := margin
		for column, lines := range row.cells {
			if i < len(lines) && t.right[column] {
				p.draw(lines[i], row.look, x+t.widths[column]-cellPadding-lines[i].width, p.y)
			} else if i < len(lines) {
				p.draw(lines[i], row.look, x+cellPadding, p.y)
			}
			x += t.widths[column]
		}
		p.y += row.size * leading
	}
	p.y += cellPadding * 0.75
	p.rule(p.y, ruleColour)
}
