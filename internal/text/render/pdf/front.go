package pdf

import (
	"fmt"
	"strconv"

	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/render/outline"
)

// An entry is a line of the contents. Its page is written once the text has been set.
type entry struct {
	link, page int
	listedOn   int // the page of the contents
	y          float64
}

// open sets what comes before the text: a cover and contents, or else a masthead.
func (w *writer) open() {
	w.turnPage()
	if !w.doc.Long() {
		w.masthead()
		return
	}
	w.cover()
	w.turnPage()
	if positions := w.doc.Contents(); len(positions) > 0 {
		w.contents(positions)
		w.turnPage()
	}
}

func (w *writer) words(text string, l look) {
	if text != "" {
		w.lines(w.setter.Balance(outline.Text(text), l.Look, w.right-margin), l, margin)
	}
}

func (w *writer) masthead() {
	o := w.doc
	w.fill(0, 0, o.Page.Width, 9, o.Colour)
	if o.Logo != nil || o.Company != "" {
		const height = 28
		w.y -= 14
		x := margin + w.logo(margin, w.y, 130, height)
		if o.Logo != nil {
			x += 10
		}
		l := bold(11, outline.Ink)
		w.label(o.Company, l, x, w.y+(height-l.height())/2, w.right-x, 0)
		w.y += height + 16
	}
	w.words(o.Title, bold(23, o.Accent))
	w.y += 3
	w.words(phrase.Join("  ·  ", o.Subtitle, o.Date), regular(bodySize, outline.Muted))
	w.rule(margin, w.y+8, 0.8, outline.Hairline)
	w.y += 20
}

func (w *writer) cover() {
	o := w.doc
	w.fill(0, 0, 18, o.Page.Height, o.Colour)
	w.logo(margin, margin+10, 200, 52)
	w.y = o.Page.Height * 0.34
	w.words(o.Company, bold(15, outline.Ink))
	w.y += 10
	w.words(o.Title, bold(32, o.Accent))
	w.fill(margin, w.y+16, 64, 3, o.Colour)
	w.y += 36
	w.words(o.Subtitle, regular(14, outline.Ink))
	w.y += 4
	w.words(o.Date, regular(12, outline.Muted))
}

func (w *writer) contents(positions []int) {
	w.words("Contents", bold(headingSizes[1], w.doc.Accent))
	w.y += 8
	list := func(position int, b outline.Block) {
		l, left := regular(bodySize, outline.Ink), margin+indent*float64(b.Level-1)
		lines := w.setter.Wrap(outline.Text(outline.Plain(b.Spans)), l.Look, w.right-left-40)
		height := float64(len(lines))*l.height() + 8
		w.need(height)
		e := &entry{link: w.AddLink(), listedOn: w.PageNo(), y: w.y + 4}
		w.entries[position] = e
		w.Link(left, w.y, w.right-left, height, e.link)
		for i, line := range lines {
			w.line(line, l, left, e.y+float64(i)*l.height())
		}
		w.y += height
		w.rule(margin, w.y, 0.4, outline.Hairline)
	}
	for _, position := range positions {
		list(position, w.doc.Blocks[position])
	}
	if len(w.doc.Notes) > 0 {
		list(len(w.doc.Blocks), outline.Block{Level: 1, Spans: outline.Text(outline.AppendixTitle)})
	}
}

// numberPages goes back to fill in the contents and the foot of each page.
func (w *writer) numberPages() {
	pages := w.PageCount()
	for _, e := range w.entries {
		w.SetPage(e.listedOn)
		w.label(strconv.Itoa(e.page), regular(bodySize, outline.Ink), w.right, e.y, margin, 1)
	}
	first := 1
	if w.doc.Long() {
		first = 2
	}
	l, y := regular(8, outline.Muted), w.doc.Page.Height-margin+20
	for page := first; page <= pages; page++ {
		w.SetPage(page)
		w.label(w.doc.Footer(), l, margin, y, w.right-margin-90, 0)
		w.label(fmt.Sprintf("Page %d of %d", page, pages), l, w.right, y, 90, 1)
	}
	w.SetPage(pages)
}
