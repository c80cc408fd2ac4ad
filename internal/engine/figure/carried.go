package figure

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

func (b *body) addCarried(facts []source.Fact) {
	tables := map[string]*table{}
	labels := labelReader{terms: map[string][]term.Term{}, periods: map[string][]mention.Period{}}
	keys := keyColumns(facts)
	for i := range facts {
		sheet := sheetOf(facts[i].Place)
		labels.key = keys[sheet]
		f, ok := labels.factOf(&facts[i])
		if !ok {
			continue
		}
		if tables[sheet] == nil {
			tables[sheet] = &table{}
		}
		b.add(f, tables[sheet])
		b.notePeriods(f.Periods)
	}
}

func sheetOf(place string) string { return place[:max(0, strings.LastIndex(place, "!"))] }

// isCode reports whether a text is an id or a range, which nobody would name a row by.
func isCode(text string) bool {
	return !strings.Contains(text, " ") && strings.ContainsAny(text, "0123456789_@")
}

// keyColumns returns, for each sheet of records, which of a record's texts names it, counted from 1: the first that
// differs most from row to row. It is 0 where the last text does as well, as the label of a statement's line does.
func keyColumns(facts []source.Fact) map[string]int {
	const looked = 8
	type position struct {
		sheet string
		index int // 0 for the last
	}
	texts := map[position]map[string]bool{}
	note := func(at position, text string) {
		if texts[at] == nil {
			texts[at] = map[string]bool{}
		}
		if !isCode(text) {
			texts[at][text] = true
		}
	}
	for _, f := range facts {
		for i, text := range f.Subject[:min(len(f.Subject), looked)] {
			note(position{sheetOf(f.Place), i + 1}, text)
		}
		if len(f.Subject) > 0 {
			note(position{sheetOf(f.Place), 0}, f.Subject[len(f.Subject)-1])
		}
	}
	keys := map[string]int{}
	for at := range texts {
		for i := 1; i <= looked && at.index == 0; i++ {
			best := len(texts[position{at.sheet, keys[at.sheet]}])
			if 3*len(texts[position{at.sheet, i}]) > 4*best {
				keys[at.sheet] = i
			}
		}
	}
	return keys
}

// A labelReader reads each label once, since a sheet repeats them.
type labelReader struct {
	key     int // see keyColumns; 0 takes the last part of a subject
	terms   map[string][]term.Term
	periods map[string][]mention.Period
}

func (r labelReader) termsOf(label string) []term.Term {
	terms, known := r.terms[label]
	if !known {
		terms = mention.Label(label)
		if r.terms != nil {
			r.terms[label] = terms
		}
	}
	return terms
}

func (r labelReader) periodsOf(label string) []mention.Period {
	periods, known := r.periods[label]
	if !known {
		periods = mention.PeriodsOf(label)
		if r.periods != nil {
			r.periods[label] = periods
		}
	}
	return periods
}

func (r labelReader) factOf(from *source.Fact) (*fact, bool) {
	f := &fact{carried: from, place: from.Place, entity: from.Entity}
	if !f.setValue(from.Value) {
		return nil, false
	}
	f.Cell = &mention.Cell{Total: from.Total}
	f.Currency, f.Unit, f.Per, f.Scenario = quantity.Currency(from.Currency), from.Unit, from.Per, from.Scenario
	if from.Unit == "%" {
		f.Value /= 100
	} else if from.Scale > 0 {
		f.Value /= math.Pow10(from.Scale)
		f.Scales = []int{from.Scale}
	}
	if last := len(from.Subject) - 1; last >= 0 {
		if from.Column != "" && r.key > 0 {
			last = min(last, r.key-1)
		} else if last > 0 && !strings.ContainsFunc(from.Subject[last], unicode.IsLetter) {
			last--
		}
		f.Label = from.Subject[last]
		f.Section = strings.Join(slices.Delete(slices.Clone(from.Subject), last, last+1), " › ")
	}
	f.Column, f.Own, f.Periods = from.Column, r.termsOf(f.Label), r.periodsOf(from.Period)
	f.Near = slices.Concat(r.termsOf(f.Section), r.termsOf(from.Column))
	if strings.HasSuffix(strings.ToLower(from.Column), "balance") && len(f.Periods) > 0 &&
		f.Periods[0].Grain == quantity.Daily {
		f.Near, f.isBalance = append(f.Near, r.termsOf("cash")...), true
	}
	f.Sentence = r.termsOf(from.Entity + " " + sheetOf(from.Place))
	if from.Scenario == string(quantity.Variance) {
		f.Role, f.Scenario = mention.Change, ""
	}
	if from.Assumed || len(from.Inputs) > 0 {
		f.computed = r.workingOf(from)
	}
	return f, true
}

// workingOf reads how a tool says that it computed a fact.
func (r labelReader) workingOf(from *source.Fact) *computed {
	work := &computed{formula: from.Formula}
	if from.Assumed {
		work.assume(Assumption{Name: from.Name(), Value: from.Value})
	}
	for i := range from.Inputs {
		if in, ok := r.factOf(&from.Inputs[i]); ok {
			work.use(input{typed: from.Inputs[i].Typed, fact: in})
		}
	}
	return work
}
