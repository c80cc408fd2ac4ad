package pdf

import (
	"github.com/cabinet/cabinet/internal/text/render/outline"
	"github.com/cabinet/cabinet/internal/text/render/typeset"
)

// rowPadding is the space above and below a row's text.
const rowPadding = 3.5

// A row has each of its cells broken into lines.
type row struct {
	look
	cells [][]typeset.Line
	lines int
}

func (r row) fullHeight() float64 { return float64(r.lines)*r.height() + 2*rowPadding }

func (w *writer) fit(t *outline.Table, f frame) []typeset.Part {
	return w.setter.Fit(t, w.right-f.left, min(9, f.size-0.5), 8)
}

func (w *writer) wrapRow(part typeset.Part, number int) row {
	r := row{look: look{part.Look(number), outline.Ink}}
	if number == 0 {
		r.colour = w.doc.Accent
	}
	for column, cell := range part.Rows[number] {
		lines := w.setter.Wrap(cell, r.Look, part.Room(column))
		r.cells = append(r.cells, lines)
		r.lines = max(r.lines, len(lines))
	}
	return r
}

// tallestKept is the height up to which a table, or a row, is kept on one page.
func (w *writer) tallestKept() float64 { return (w.bottom - margin) * 0.4 }

// tableOpening returns the height of a short table, or of a long one's first rows.
func (w *writer) tableOpening(part typeset.Part) float64 {
	var height, firstRows float64
	for number := range part.Rows {
		height += w.wrapRow(part, number).fullHeight()
		if number < 4 {
			firstRows = min(height, w.tallestKept())
		}
		if height > w.tallestKept() {
			return firstRows
		}
	}
	return height + 2
}

func (w *writer) table(part typeset.Part, left float64) {
	w.need(w.tableOpening(part))
	w.y += 2
	header := w.wrapRow(part, 0)
	w.header(part, header, left)
	for number := 1; number < len(part.Rows); number++ {
		r := w.wrapRow(part, number)
		if w.need(min(r.fullHeight(), w.tallestKept())) && header.fullHeight() < w.tallestKept() {
			w.header(part, header, left)
		}
		if part.IsTotal(number) {
			w.rule(left, w.y, 0.7, outline.Muted)
		}
		w.row(part, r, left)
		w.rule(left, w.y, 0.4, outline.Hairline)
	}
	w.y += 12
}

func (w *writer) header(part typeset.Part, r row, left float64) {
	w.fill(left, w.y, w.right-left, min(r.fullHeight(), w.bottom-w.y), w.doc.Tint())
	w.row(part, r, left)
	w.rule(left, w.y, 0.9, w.doc.Accent)
}

func (w *writer) row(part typeset.Part, r row, left float64) {
	w.y += rowPadding
	for i := range r.lines {
		w.need(r.height())
		x := left
		for column, lines := range r.cells {
			right := x + part.Widths[column] - typeset.Padding
			switch {
			case i >= len(lines):
			case part.Right[column]:
				w.line(lines[i], r.look, right-lines[i].Width, w.y)
			default:
				w.aligned(lines[i], r.look, x+typeset.Padding+part.Inset(column), right)
			}
			x += part.Widths[column]
		}
		w.y += r.height()
	}
	w.y += rowPadding
}
