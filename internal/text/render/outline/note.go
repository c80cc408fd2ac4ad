package outline

import (
	"strings"

	"github.com/cabinet/cabinet/internal/text/phrase"
)

// A Note has the evidence for one sentence, one row of a table or one chart.
type Note struct {
	Number   int
	Evidence []*Evidence
}

// Evidence is what stands behind one figure or citation, in sentences.
type Evidence struct {
	ID      int    // counted from 1
	Figure  string // as the text has it; empty for a citation
	Mark    string // such as " (untraced)", if the figure failed its check
	Warning string // what is wrong with it
	Says    string // the cell, the quotation or the calculation
	Inputs  []Input
	Rows    *Table

	Row, Column, Value string // of a cell
	Source             Source
}

// A Source is a place in a file.
type Source struct{ File, Place, Date, URL string }

// An Input is a line under a calculation.
type Input struct {
	Depth  int // from 1
	Says   string
	Source Source
}

// String names the file, the place in it and its date.
func (s Source) String() string { return phrase.Join(", ", s.File, s.Place, s.Date) }

// sheet returns the first part of a place that has several, such as "sheet Plan".
func (s Source) sheet() string {
	if sheet, _, found := strings.Cut(s.Place, ", "); found {
		return sheet
	}
	return ""
}

func (s Source) sameFile(other Source) bool { return s.File == other.File && s.Date == other.Date }

// A noteWriter sets out evidence. It names a file in full only if it has not just done so.
type noteWriter struct {
	blocks []Block
	last   Source
}

// add appends a paragraph of the spans that have text, and then their source.
func (w *noteWriter) add(b Block, source Source, parts ...Span) {
	name := source.String()
	if source.File != "" && source.sameFile(w.last) {
		name = phrase.Join(", ", "Same file", strings.TrimPrefix(source.Place, w.last.sheet()+", "))
	}
	if source.File != "" {
		w.last = source
	}
	for _, s := range append(parts, Span{Style: Style{Muted: true, URL: source.URL}, Text: name}) {
		if s.Text == "" {
			continue
		}
		if len(b.Spans) > 0 {
			b.Spans = append(b.Spans, Span{Text: " "})
		}
		b.Spans = append(b.Spans, s)
	}
	b.Spans = KeepNumbersWhole(b.Spans)
	w.blocks = append(w.blocks, b)
}

func lead(words string) Span {
	if words == "" {
		return Span{}
	}
	return Span{Style: Style{Bold: true}, Text: words + ":"}
}

func (w *noteWriter) evidence(e *Evidence) {
	says := e.Says
	if headings := phrase.Join(", ", e.Row, e.Column); e.Figure == e.Value && headings != "" {
		says = headings + "."
	}
	w.add(Block{}, e.Source, lead(e.Figure), Span{Text: e.Warning, Marked: true}, Span{Text: says})
	w.details(e)
}

func (w *noteWriter) details(e *Evidence) {
	for _, in := range e.Inputs {
		w.add(Block{Depth: in.Depth, Item: true}, in.Source, Span{Text: in.Says})
	}
	if e.Rows != nil {
		w.blocks = append(w.blocks, Block{Kind: TableBlock, Table: e.Rows})
	}
}

// alongRow sets out cells of one row in one paragraph, which names their row, sheet and file once.
func (w *noteWriter) alongRow(cells []*Evidence) {
	source := cells[0].Source
	source.Place = source.sheet()
	var values []string
	for _, e := range cells {
		value := phrase.Join(": ", e.Column, e.Value)
		if place := strings.TrimPrefix(e.Source.Place, source.Place+", "); place != "" {
			value += " (" + place + ")"
		}
		values = append(values, value)
	}
	w.add(Block{}, source, lead(cells[0].Row), Span{Text: strings.Join(values, "; ") + "."})
	w.last = cells[0].Source
}

// Details returns a calculation's inputs as a list, and an aggregate's rows as a table.
func (e *Evidence) Details() []Block {
	var w noteWriter
	w.details(e)
	return w.blocks
}

// Blocks sets the note out. It starts with a paragraph.
func (n Note) Blocks() []Block {
	var w noteWriter
	for rest := n.Evidence; len(rest) > 0; {
		count := 0
		for count < len(rest) && rest[count].inRowOf(rest[0]) {
			count++
		}
		if count > 1 {
			w.alongRow(rest[:count])
		} else {
			w.evidence(rest[0])
		}
		rest = rest[max(count, 1):]
	}
	return w.blocks
}

// inRowOf reports whether the evidence is a cell in another's row, with nothing wrong with its figure.
func (e *Evidence) inRowOf(other *Evidence) bool {
	sameSheet := e.Source.sameFile(other.Source) && e.Source.sheet() == other.Source.sheet()
	return e.Value != "" && e.Warning == "" && e.Row == other.Row && sameSheet
}

// Lines returns blocks as lines of plain text.
func Lines(blocks []Block) (lines []string) {
	for _, b := range blocks {
		if b.Kind != TableBlock {
			bullet := ""
			if b.Item {
				bullet = strings.Repeat("    ", b.Depth) + "• "
			}
			lines = append(lines, bullet+Plain(b.Spans))
			continue
		}
		for _, row := range b.Table.Rows {
			cells := phrase.List(row, " | ", Plain)
			lines = append(lines, "    "+cells)
		}
	}
	return lines
}
