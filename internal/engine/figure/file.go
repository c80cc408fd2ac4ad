package figure

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A File is one version of a document, read whole. A passage shows only a part of its file,
// and the row that a sentence really describes may be in another. A File can serve many checks at once.
type File struct{ body *body }

// ReadFile reads a version of a document. The head gives its Title, Origin, Version and Date.
// A spreadsheet comes as its facts, and any other document as its parts.
func ReadFile(head source.Source, facts []source.Fact, parts []extract.Part) *File {
	b := &body{Source: head}
	b.Kind = source.Document
	b.addCarried(facts)
	b.Text = extract.Join(parts)
	// Parts are read together, since a heading or a statement of units holds for what follows it.
	first, start := len(b.facts), 0
	b.addText(b.Text, "")
	for i, part := range parts {
		start += strings.Index(b.Text[start:], part.Text)
		for ; first < len(b.facts) && (b.facts[first].Start < start+len(part.Text) || i == len(parts)-1); first++ {
			b.facts[first].place = part.Location
		}
		start += len(part.Text)
	}
	b.survey()
	b.sorted = slices.SortedStableFunc(slices.Values(b.facts), func(x, y *fact) int {
		return cmp.Compare(x.position(), y.position())
	})
	return &File{b}
}

// position returns a number to sort facts by: an amount as it is printed, or a date's day.
func (f *fact) position() float64 {
	if f.Kind == mention.Date {
		return float64(f.When.To.Time().Unix())
	}
	return f.Value
}

// near returns a whole file's facts of one kind whose values lie within a distance of a position.
func (b *body) near(kind mention.Kind, position, distance float64) (found []*fact) {
	first, _ := slices.BinarySearchFunc(b.sorted, position-distance, func(f *fact, least float64) int {
		return cmp.Compare(f.position(), least)
	})
	for _, f := range b.sorted[first:] {
		if f.position() > position+distance {
			break
		}
		if f.Kind == kind {
			found = append(found, f)
		}
	}
	return found
}

// Holds reports whether a fact is of this version of the document.
func (f *File) Holds(fact source.Fact) bool {
	return fact.Origin == f.body.Origin && fact.Version == f.body.Version
}

// SourceOf returns a source that shows one of the file's facts.
func (f *File) SourceOf(fact source.Fact) source.Source {
	src := f.body.Source
	src.Location = fact.Place
	labels := []string{fact.Name(), fact.Column, fact.Period, fact.Scenario, fact.Value + fact.Unit, fact.Currency}
	src.Text = strings.Join(slices.DeleteFunc(labels, func(label string) bool { return label == "" }), " | ")
	return src.WithFacts(fact)
}

// Len returns how many numbers and dates the file has.
func (f *File) Len() int { return len(f.body.facts) }

const companyName = `(\p{Lu}[\pL\d&.'-]*(?: \p{Lu}[\pL\d&.'-]*){0,3}?)`

// reporter finds a company's name where a report's title gives it.
var reporter = regexp.MustCompile(`(?m)^[# ]*` + companyName +
	`(?:,? (?i:inc|corp|corporation|ltd|plc)\.?(?i: and subsidiaries)? *$` +
	`| (?i:announces|reports) .*(?i:results|earnings|quarter))`)

// survey learns what holds for a whole body: whose report it is, and how it names its fiscal years.
func (b *body) survey() {
	const opening = 600
	if m := reporter.FindStringSubmatch(b.Text[:min(len(b.Text), opening)]); m != nil {
		b.about = m[1]
	}
	endsEarly := map[float64]int{} // by value, the years of the columns that end early in a year
	for _, f := range b.facts {
		if f.isCell() && f.Digits >= 4 && len(f.Periods) == 1 && f.Periods[0].To.Month >= 1 &&
			f.Periods[0].To.Month <= 3 {
			endsEarly[f.lead] = f.Periods[0].Year
		}
	}
	votes := 0
	for _, f := range b.facts {
		year, found := endsEarly[f.lead]
		if found && !f.isCell() && len(f.Periods) == 1 && f.Periods[0].Fiscal && f.Periods[0].Grain != quantity.Daily {
			votes += lagVote(year, f.Periods[0])
		}
	}
	if votes > 0 {
		b.fiscalLag = 1
	}
}

func lagVote(ends int, named mention.Period) int {
	switch ends - named.Year {
	case 1:
		return 1
	case 0:
		return -1
	}
	return 0
}
