// Package outline is a document as every format receives it: blocks of styled text, with the figures marked,
// the notes numbered and the evidence put into sentences. It holds nothing that a recipient may not see.
package outline

import (
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// The colours that do not depend on the company.
const (
	Ink       = chart.Foreground
	Muted     = chart.Colour(0x5d6675)
	Hairline  = chart.Colour(0xd0d5dd)
	Warning   = chart.Colour(0x8a4b00)
	Highlight = chart.Colour(0xfff1c2) // behind a marked figure
)

// AppendixTitle heads the notes.
const AppendixTitle = "Sources and calculations"

// An Outline is a whole document.
type Outline struct {
	Title, Subtitle, Date, Company string
	Logo                           *Logo
	Colour                         chart.Colour // the company's, for bands and rules
	Accent                         chart.Colour // the same, made dark enough for text
	Page                           Page
	Blocks                         []Block
	Notes                          []Note
	Evidence                       []*Evidence // all of it, each once
	Remarks                        []string    // sentences that close the text
}

// A Logo is a PNG and its size in pixels.
type Logo struct {
	PNG           []byte
	Width, Height float64
}

// Fit returns the logo's largest size within a box.
func (l *Logo) Fit(width, height float64) (w, h float64) {
	scale := min(width/l.Width, height/l.Height)
	return l.Width * scale, l.Height * scale
}

// A Page is a size of paper in points.
type Page struct{ Width, Height float64 }

// The sizes of paper.
var (
	A4     = Page{595.3, 841.9}
	Letter = Page{612, 792}
)

// Margin is the white space around the text of a page, in points.
const Margin = 60.0

// TextWidth returns the width between the margins.
func (p Page) TextWidth() float64 { return p.Width - 2*Margin }

// Tint is the company's colour as a pale background.
func (o *Outline) Tint() chart.Colour { return o.Accent.Over(chart.White, 0.08) }

// Footer returns the words at the foot of each page.
func (o *Outline) Footer() string {
	if strings.Contains(o.Title, o.Company) {
		return o.Title
	}
	return phrase.Join("  ·  ", o.Company, o.Title)
}

// Long reports whether the text runs to about four pages or more, and so gets a cover and contents.
func (o *Outline) Long() bool {
	const linesToAPage, bytesToALine, linesToAChart = 46, 95, 15
	lines := 0
	for _, b := range o.Blocks {
		switch b.Kind {
		case TableBlock:
			lines += 2 + len(b.Table.Rows)*(1+len(b.Table.Right)/9)*4/3
		case ChartBlock:
			lines += linesToAChart
		default:
			lines += 2 + len(Plain(b.Spans))/bytesToALine
		}
	}
	return lines > 4*linesToAPage
}

// Contents returns the positions in Blocks of the headings that the contents list, or nothing if they are too few.
func (o *Outline) Contents() []int {
	const fewest, most = 3, 28
	var top, both []int
	for i, b := range o.Blocks {
		if b.Kind == Heading && b.Level == 1 {
			top = append(top, i)
		}
		if b.Kind == Heading && b.Level <= 2 {
			both = append(both, i)
		}
	}
	switch {
	case len(both) < fewest || !o.Long():
		return nil
	case len(both) > most && len(top) >= fewest:
		return top
	}
	return both
}

// A Kind is a kind of block.
type Kind int

// The kinds of block.
const (
	Paragraph Kind = iota
	Heading
	TableBlock
	ChartBlock // its Spans are the line under it
	Rule
)

// Deepest is the most lists that a block can be inside. More would leave no room for the text.
const Deepest = 6

// A Block is one thing down the page.
type Block struct {
	Kind   Kind
	Spans  []Span
	Level  int  // of a heading, from 1 to 3
	Depth  int  // how many lists it is inside
	Item   bool // it opens an item of a list
	List   int  // tells numbered lists apart; 0 for bullets
	Number int  // of an item in a numbered list
	Quoted bool
	Table  *Table
	Chart  *chart.Chart
}

// A Table has its header as its first row. Every row has a cell for each column.
type Table struct {
	Rows  [][][]Span
	Right []bool // the columns that are aligned right
	// BoldLabels says that every row's label is bold, so that this does not single out a sum.
	BoldLabels bool
}

// IsTotal reports whether a row is set as a sum: its label says so, or is bold while others are not.
func (t *Table) IsTotal(row int) bool {
	label := t.Rows[row][0]
	if row == 0 || len(label) == 0 || !slices.Contains(t.Right, true) {
		return false
	}
	return label[0].Bold && !t.BoldLabels || strings.HasPrefix(strings.ToLower(Plain(label))+" ", "total ")
}

// A Role says what a span is.
type Role int

// The roles.
const (
	Words     Role = iota
	Mark           // follows a figure that failed its check, as " (untraced)"
	Reference      // the number of a note
)

// A Style is how a span looks.
type Style struct {
	Bold, Italic, Strike, Muted bool
	URL                         string
}

// A Span is text of one style.
type Span struct {
	Style
	Text     string
	Role     Role
	Whole    bool      // it is a number, and must stay on one line
	Marked   bool      // it is a figure that failed its check, or the mark after one
	Evidence *Evidence // of a figure
	Note     int       // the note that it leads to, counted from 1
	Ends     bool      // it ends a sentence
}

// Text returns a string as spans.
func Text(text string) []Span { return []Span{{Text: text}} }

// Plain returns the words and marks, without the numbers of notes.
func Plain(spans []Span) string {
	var b strings.Builder
	for _, s := range spans {
		if s.Role != Reference {
			b.WriteString(s.Text)
		}
	}
	return b.String()
}
