// Package mention reads the numbers and dates of a text, each with what the text says about it:
// its subject, period, scenario, unit and direction. Answers and their sources are read alike,
// so that what an answer claims can be compared with what a source states.
package mention

import (
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A Kind is a sort of mention.
type Kind int

// The kinds.
const (
	Amount   Kind = iota
	Date          // a day, or a month in which something happens
	Multiple      // a word such as "doubled"
)

// A Role is the part that an amount plays in its sentence.
type Role int

// The roles.
const (
	Level    Role = iota // "was $5M", "rose to $5M"
	Change               // "rose by $1M", "$1M above budget"
	Baseline             // "from $4M", "compared with $4M"
)

// A Mood says whether a sentence states, expects or only proposes.
type Mood int

// The moods, from the most factual to the least.
const (
	Past Mood = iota
	Present
	Future
	Supposed // a what-if, a proposal, an instruction or a rule of thumb
)

// A Mention is one number or date in a text.
type Mention struct {
	Start, End int // in bytes
	Kind       Kind
	Number
	When Period // the value of a Date

	Label    string        // the row's label, or the words around the number
	Passage  string        // its whole sentence, or its row's label, and the heading above that
	Own      []term.Term   // the terms of the label
	Whole    []term.Term   // of which a percentage is a share: "of revenue"
	Section  string        // of a table's row
	Column   string        // of a table's cell
	Near     []term.Term   // the terms of the section and the column
	Sentence []term.Term   // the terms of the whole sentence
	Heading  []term.Term   // the terms of the nearest heading or lead-in
	Above    [][]term.Term // those of the sentence before, the lead-in and the headings, nearest first
	Follows  bool          // the first of Above is the sentence before

	Periods    []Period // that its clause or its column names
	RowPeriods []Period // that its row's label names
	Implied    []Period // that the rest of the sentence, or what stands above it, names
	YearsBack  int      // 1 for "a year earlier"
	MonthsBack int      // 1 for "the month before"
	Compared   []Period // with which it is compared: "up on September"
	Scenario   string   // that its clause or its column names
	Setting    string   // the scenario that what stands above it names
	Scales     []int    // the powers of ten that a heading such as "in thousands" may give it

	Cues
	Cites []int64 // the sources that its sentence or paragraph cites

	Group int   // the same for the mentions of one sentence or one row
	Block int   // the same for those of one paragraph, list or table
	Cell  *Cell // nil outside tables
}

// A Cell is a place in a table.
type Cell struct {
	Row, Column int
	Total       bool // the row adds up others
}

// Cues are what the words around a number say of it, beside its subject and period.
type Cues struct {
	Role      Role
	Mood      Mood
	Direction int    // 1 for "rose" or "above", -1 for "fell" or "below"
	Against   string // the scenario that Direction compares with: "above budget"
	Sign      int    // 1 for "a profit of", -1 for "a loss of"
	Bound     int    // 1 for "more than", -1 for "less than"
	Hedged    bool   // "about"
	Totalled  bool   // "in total"
	Counts    string // the word after a bare number: "customers"
	Former    bool   // "restated from", "previously": the sentence knows the value to be old
	Event     bool   // of a Date: something is said to happen then
	Asked     bool   // it stands in a question, and is not that question's premise
}

// A Text is what Read found.
type Text struct {
	Mentions  []Mention
	Citations []Citation
	// Plain is the text with spaces in place of markup, links and code, so that positions are the same in both.
	Plain   string
	Periods []Period // all that it names
}

// Answer reads a text whose figures are to be checked. It leaves out the numbers that
// state nothing, such as "three options" or the date of a proposed step.
func Answer(text string) Text {
	r := newReader(text, true)
	r.read()
	r.attachCitations()
	return r.Text
}

// Source reads a passage or a person's words. It keeps every number, and takes
// short lines to be wrapped, as they are in text that comes from a printed page.
func Source(text string) Text {
	r := newReader(text, false)
	r.read()
	return r.Text
}

// Question returns what a question is about: its terms, its periods, and the scenario if it names only one.
func Question(text string) (terms []term.Term, periods []Period, scenario string) {
	all := newReader(text, false).pieces(span{0, len(text)})
	for i := range all {
		if all.word(i-1) == "since" {
			all[i].period = nil // it is only where the time that is asked about begins
		}
	}
	return all.terms(), all.periods(), scenarioIn(all)
}

// Label returns the terms of a row's or a column's label, without its periods or an account's number.
func Label(text string) []term.Term {
	all := (&reader{Text: Text{Plain: text}, stems: map[string]term.Term{}}).pieces(span{0, len(text)})
	return all.withNumbers(text).terms()
}

// PeriodsOf returns the periods of a label, which may be a name in a formula, such as "oct_2026".
func PeriodsOf(label string) []Period {
	label = strings.ReplaceAll(label, "_", " ")
	if from, to, isRange := strings.Cut(label, ".."); isRange {
		first, _ := quantity.ParsePeriod(from)
		last, _ := quantity.ParsePeriod(to)
		whole := quantity.Between(first.From, last.To)
		whole.Label = label
		return []Period{whole}
	}
	if p, ok := quantity.ParsePeriod(label); ok {
		return []Period{p}
	}
	return joined(quantity.HeadingPeriods(strings.ToUpper(label)))
}
