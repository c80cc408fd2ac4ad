package pptx

import (
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/render/outline"
	"github.com/cabinet/cabinet/internal/text/render/typeset"
)

// continued ends the title of a slide that carries on from the one before.
const continued = " (continued)"

// A slide has one message as its title, and the text, table or chart that bears it out.
type slide struct {
	section string // the heading above the title, if the title is not the heading itself
	title   []outline.Span
	text    []outline.Block
	tables  []typeset.Part // a table, or the two parts of a wide one
	chart   *outline.Block
	shades  func(row, column int) chart.Colour // of a cohort grid's cells
	after   []outline.Block                    // text under the table or chart
	cites   []outline.Span                     // that lead to notes, and are not shown
}

func (s *slide) hasExhibit() bool { return len(s.tables) > 0 || s.chart != nil }

// A planner deals a document's blocks out to slides.
type planner struct {
	setter  *typeset.Setter
	slides  []*slide
	parent  string         // the first-level heading, while a lower one is current
	heading []outline.Span // the current one
	first   int            // the current heading's first slide
	pending []outline.Block
}

func plan(o *outline.Outline, setter *typeset.Setter) []*slide {
	p := &planner{setter: setter, heading: outline.Text(o.Title)}
	for i, b := range o.Blocks {
		switch b.Kind {
		case outline.Heading:
			p.endSection(i > 0, b.Level)
			if b.Level == 1 {
				p.parent = outline.Plain(b.Spans)
			}
			p.heading, p.first = b.Spans, len(p.slides)
		case outline.TableBlock:
			p.addTable(b.Table, nil)
		case outline.ChartBlock:
			p.addChart(b)
		case outline.Paragraph:
			p.pending = append(p.pending, b)
		}
	}
	for _, remark := range o.Remarks {
		p.pending = append(p.pending, outline.Block{Spans: []outline.Span{{Style: outline.Style{Muted: true},
			Text: remark}}})
	}
	p.endSection(len(o.Blocks) > 0, 1)
	return p.slides
}

// endSection sets the text that is left. A line or two after a table or a chart stays under it.
// A heading with nothing under it still gets a slide, unless it lives on above the titles of its subsections.
func (p *planner) endSection(begun bool, nextLevel int) {
	if last := len(p.slides) - 1; last >= p.first && p.slides[last].hasExhibit() {
		s, height := p.slides[last], p.textHeight(p.pending, asideSize)
		if height <= mostAside && (len(s.tables) == 0 || p.usedHeight(s)+height+gap <= bodyHeight) {
			s.after, p.pending = p.pending, nil
		}
	}
	p.addText(p.pending)
	p.pending = nil
	isParent := nextLevel > 1 && p.parent == outline.Plain(p.heading)
	if begun && len(p.slides) == p.first && !isParent {
		p.newSlide(nil, true)
	}
}

// newSlide starts a slide, and returns the text that its title has not taken. The title is the heading if that
// is a statement. Otherwise it is the text's first sentence, provided that something is left to bear it out.
func (p *planner) newSlide(text []outline.Block, hasExhibit bool) (*slide, []outline.Block) {
	heading := outline.Plain(p.heading)
	s := &slide{title: p.heading}
	if p.parent != heading {
		s.section = p.parent
	}
	isFirst := len(p.slides) == p.first
	p.slides = append(p.slides, s)
	if isFirst && len(strings.Fields(heading)) >= 6 {
		return s, text
	}
	if len(text) > 0 && text[0].Depth == 0 {
		sentence, rest := cutSentence(text[0])
		rest = append(rest, text[1:]...)
		words := outline.Plain(sentence)
		fits := len(p.setter.Wrap(sentence, typeset.Look{Size: titleSize, Bold: true}, textWidth)) <= 2
		isMessage := len(strings.Fields(words)) >= 4 && !strings.HasSuffix(words, ":") && !strings.Contains(words, "\n")
		if fits && isMessage && (hasExhibit || len(rest) > 0) {
			s.section, s.title = phrase.Join("  ›  ", s.section, heading), sentence
			s.cites = p.heading
			return s, rest
		}
	}
	if !isFirst {
		s.title = append(slices.Clone(p.heading), outline.Span{Text: continued})
	}
	return s, text
}

// cutSentence returns a paragraph's first sentence, and the rest of it if there is any.
func cutSentence(b outline.Block) (sentence []outline.Span, rest []outline.Block) {
	end := slices.IndexFunc(b.Spans, func(s outline.Span) bool { return s.Ends }) + 1
	if end == 0 || end == len(b.Spans) {
		return b.Spans, nil
	}
	sentence = b.Spans[:end]
	b.Spans, b.Item = slices.Clone(b.Spans[end:]), false
	b.Spans[0].Text = strings.TrimLeft(b.Spans[0].Text, " \n")
	return sentence, []outline.Block{b}
}

// addText sets text on as many slides as it takes. A paragraph of several sentences has a message
// of its own, so it starts a new slide.
func (p *planner) addText(text []outline.Block) {
	text = p.breakUp(text)
	for len(text) > 0 {
		var s *slide
		s, text = p.newSlide(text, false)
		used := 0.0
		for len(text) > 0 {
			points := asPoints(text[0])
			height := p.textHeight(points, bodySize)
			if used > 0 && (len(points) > 1 || used+height > bodyHeight) {
				break
			}
			s.text = append(s.text, points...)
			text = text[1:]
			used += height
		}
	}
}

// asPoints makes a list of a paragraph's sentences, if it has several.
func asPoints(b outline.Block) (points []outline.Block) {
	if _, more := cutSentence(b); b.Depth > 0 || b.Quoted || len(more) == 0 {
		return []outline.Block{b}
	}
	var sentence []outline.Span
	for i, s := range b.Spans {
		if len(sentence) == 0 {
			s.Text = strings.TrimLeft(s.Text, " \n")
		}
		sentence = append(sentence, s)
		if s.Ends || i == len(b.Spans)-1 {
			points = append(points, outline.Block{Spans: sentence, Depth: 1, Item: true})
			sentence = nil
		}
	}
	return points
}

// breakUp cuts each paragraph that is taller than a slide into parts.
func (p *planner) breakUp(text []outline.Block) (parts []outline.Block) {
	tooTall := func(b outline.Block) bool { return p.textHeight(asPoints(b), bodySize) > bodyHeight }
	for _, b := range text {
		if !tooTall(b) {
			parts = append(parts, b)
			continue
		}
		for _, half := range halve(b) {
			parts = append(parts, p.breakUp([]outline.Block{half})...)
		}
	}
	return parts
}

// halve cuts a paragraph near its middle: after a sentence if it can, else between spans, else between words.
func halve(b outline.Block) []outline.Block {
	first, second := b, b
	second.Item = false
	if len(b.Spans) == 1 {
		letters := []rune(b.Spans[0].Text)
		middle := len(letters) / 2
		if space := slices.Index(letters[middle:len(letters)-1], ' '); space >= 0 {
			middle += space + 1
		}
		first.Spans, second.Spans = slices.Clone(b.Spans), slices.Clone(b.Spans)
		first.Spans[0].Text, second.Spans[0].Text = string(letters[:middle]), string(letters[middle:])
		return []outline.Block{first, second}
	}
	middle := len(b.Spans) / 2
	ends := slices.IndexFunc(b.Spans[middle-1:len(b.Spans)-1], func(s outline.Span) bool { return s.Ends })
	middle += max(ends, 0)
	first.Spans, second.Spans = b.Spans[:middle], b.Spans[middle:]
	return []outline.Block{first, second}
}

func (p *planner) textHeight(text []outline.Block, size float64) float64 {
	return textHeight(p.setter, text, size)
}
