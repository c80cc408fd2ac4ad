package quantity

import (
	"strings"
	"unicode/utf8"
)

// A style is how the parts of a period that have two readings are read.
type style struct {
	heading    bool // the text is a heading or a cell, and not a sentence
	shortYears bool // "Sep 22" is a month of 2022, and not a day
	dayLeads   bool // "01/02/2027" is the first of February
	codes      bool // "20-11-45" may be a date
	named      bool // it was a year, given by its number alone
}

// A reader reads one period, and notes what it was unsure of.
type reader struct {
	cursor
	style
	doubt    Doubt
	shows    DateOrder
	codeLike bool
}

// Periods returns the dates and periods of a running text, in order. "Sep 22" is a day there, with a Doubt.
func Periods(text string) []Period { return findPeriods(text, style{}) }

// HeadingPeriods is Periods for a heading, a title or a cell, where "Sep 22" is a month of 2022, with a Doubt.
func HeadingPeriods(text string) []Period {
	return findPeriods(text, style{heading: true, shortYears: true})
}

// ParsePeriod reads a heading or a cell that is one period and nothing else.
func ParsePeriod(text string) (Period, bool) {
	text = strings.TrimSpace(text)
	p, ok := readPeriod(cursor{text: text}, style{heading: true, shortYears: true})
	if !ok || strings.Trim(text[p.End:], ".,: ") != "" {
		return Period{}, false
	}
	return p, true
}

func findPeriods(text string, s style) []Period {
	var found []Period
	for c := (cursor{text: text}); !c.done(); {
		if p, ok := readPeriod(c, s); ok && !insideAmount(text, p) {
			found = append(found, p)
			c.at = p.End
			continue
		}
		switch {
		case c.atDigit():
			for c.digits() != "" && c.accept(".,") {
				continue // the rest of an amount starts no period
			}
		case c.word() != "":
			c.digits()
		default:
			_, size := utf8.DecodeRuneInString(c.rest())
			c.at += size
		}
	}
	return found
}

// insideAmount reports whether what looks like a year is money, as in "$2000" and "2000 euros".
func insideAmount(text string, p Period) bool {
	if YearOf(p.Label) == 0 {
		return false
	}
	a := Amount{Start: p.Start, End: p.End, Digits: p.Label}
	a.readBefore(text, 0)
	a.readAfter(cursor{text: text})
	return !a.Bare()
}

func readPeriod(c cursor, s style) (Period, bool) {
	if !mayStartPeriod(c) {
		return Period{}, false
	}
	r := reader{cursor: c, style: s}
	p, ok := r.period()
	if !ok {
		return Period{}, false
	}
	// In "01/10/2026 - 31/10/2026", one end settles how the other is read.
	if r.doubt == DayOrMonth && (r.shows == DayFirst || r.shows == MonthFirst) {
		s.dayLeads = r.shows == DayFirst
		r = reader{cursor: c, style: s}
		p, ok = r.period()
		r.doubt = 0
	}
	next := r.cursor
	letter := next.word()
	if scenario := ScenarioOfLetter(letter); scenario != "" && isDigit(r.text[r.at-1]) {
		p.Scenario, r.cursor = scenario, next
	} else if letter != "" && (letter != "T" || p.Grain != Daily) || r.atDigit() {
		return Period{}, false
	}
	s.named = p.style.named
	p.Start, p.End, p.Label = c.at, r.at, c.text[c.at:r.at]
	p.Doubt, p.Shows, p.style = r.doubt, r.shows, s
	return p, ok
}

const openingWords = " as year years quarter quarters month months period half fiscal financial calendar fy cy f q h " +
	"ytd qtd mtd ttm ltm trailing first second third fourth three six nine twelve thirteen twenty thirty fifty one "

// mayStartPeriod spares most words the grammar.
func mayStartPeriod(c cursor) bool {
	if c.atDigit() {
		return true
	}
	word := c.word()
	return among(word, openingWords) || monthOf(word).number > 0
}

// attempt keeps the reader's progress only if read succeeds.
func (r *reader) attempt(read func(*reader) (Period, bool)) (Period, bool) {
	next := *r
	p, ok := read(&next)
	if ok {
		*r = next
	}
	return p, ok
}

func (r *reader) period() (Period, bool) {
	for _, read := range []func(*reader) (Period, bool){
		(*reader).instant, (*reader).ended, (*reader).running, (*reader).dayRange, (*reader).stretch,
	} {
		if p, ok := r.attempt(read); ok {
			return p, true
		}
	}
	return Period{}, false
}

// point reads a period that is not a range.
func (r *reader) point() (Period, bool) {
	for _, read := range []func(*reader) (Period, bool){(*reader).partOfYear, (*reader).calendar, (*reader).yearAndPart} {
		if p, ok := r.attempt(read); ok {
			return p, true
		}
	}
	return Period{}, false
}
