package quantity

import (
	"slices"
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

// closing reads the date after "ended" or "as of", where "June 28" is a day.
func (r *reader) closing() (Period, bool) {
	r.skip(spaces+":\n", 4)
	short := r.shortYears
	r.shortYears = false
	p, ok := r.calendar()
	r.shortYears = short
	if r.doubt == DayOrYear {
		r.doubt = 0
	}
	return p, ok
}

// instant reads "as of September 30, 2022".
func (r *reader) instant() (Period, bool) {
	if !r.phrase("as of", "as at", "as on") {
		return Period{}, false
	}
	p, ok := r.closing()
	p = DayPeriod(p.To)
	p.Instant = true
	return p, ok
}

// ended reads "three months ended March 31, 2026", "52 weeks ended 1 February 2020" and "year ended 2019".
func (r *reader) ended() (Period, bool) {
	count, spelled := r.belowHundred()
	if !spelled {
		count = whole(r.digits())
	}
	months, weeks := 0, 0
	fiscal := r.then("fiscal", "financial")
	switch {
	case r.then("months", "month"):
		months = max(count, 1)
	case count > 0 && r.then("weeks", "week"):
		weeks = count
		months = (count*12 + 26) / 52
	case count == 0 && r.then("years", "year"):
		months = 12
	case count == 0 && r.then("half year"):
		months = 6
	case count == 0 && r.then("quarters", "quarter"):
		months = 3
	default:
		return Period{}, false
	}
	r.then("period", "periods")
	r.accept("\n")
	if count > 120 || !r.then("ended", "ending") && (months == 12 && count == 0 || !r.then("to")) {
		return Period{}, false
	}
	r.then("on")
	end, ok := r.attempt((*reader).closing)
	if !ok {
		r.space()
		end, ok = r.year()
		end.Fiscal = true
		end.From, end.To = Day{}, Day{}
		end.setMonths(months)
		return end, ok
	}
	p := monthsEnding(end.To, months, weeks)
	p.Fiscal = fiscal
	return p, true
}

// monthsEnding returns some months, or some weeks if there are any, up to a day.
func monthsEnding(to Day, months, weeks int) Period {
	p := Period{To: to, Year: to.Year}
	p.setMonths(months)
	switch {
	case weeks > 0:
		p.From = DayOf(to.Time().AddDate(0, 0, 1-7*weeks))
	case to.EndsMonth():
		p.From = DayOf(Day{to.Year, to.Month - months + 1, 1}.Time())
	default:
		p.From = DayOf(to.Time().AddDate(0, -months, 1))
	}
	if to.Year == 0 {
		p.From.Year = 0
	}
	return p
}

// running reads "year to date", "YTD October 2026" and "trailing twelve months".
func (r *reader) running() (Period, bool) {
	p := Period{Grain: Spanning, ToDate: true}
	yearly := r.phrase("ytd", "year to date")
	switch {
	case yearly, r.phrase("qtd", "quarter to date", "mtd", "month to date"):
	case r.phrase("ttm", "ltm", "trailing twelve months"):
		p = Period{Grain: Spanning, Months: 12}
	default:
		return Period{}, false
	}
	next := *r
	next.then("to", "through", "as of", "as at")
	next.skip(spaces+"(", 2)
	end, ok := next.point()
	if !ok {
		return p, true
	}
	*r = next
	if p.Months == 12 && end.To.Month != 0 {
		return monthsEnding(end.To, 12, 0), true
	}
	return toDate(end), true
}

// toDate returns the year so far. Its first day is unknown, since the year may be fiscal.
func toDate(end Period) Period {
	p := Period{Grain: Spanning, ToDate: true, Year: end.Year, Fiscal: end.Fiscal}
	if end.Grain != Yearly {
		p.To = end.To
	}
	return p
}

// link passes over what joins the ends of a range. A "to" in a sentence may as well be that of a change,
// "from September to October", so it joins only days.
func (r *reader) link(days bool) bool {
	r.space()
	ok := r.accept(dashes) || r.phrase("through", "thru") || (days || r.heading) && r.phrase("to", "bis", "until")
	r.space()
	return ok
}

// dayRange reads "1-15 October 2026" and "Oct 1 - 15, 2026".
func (r *reader) dayRange() (Period, bool) {
	var name monthName
	if !r.atDigit() {
		name, _ = r.month()
		if name.number == 0 || !r.accept(spaces) {
			return Period{}, false
		}
	}
	first, _ := r.dayNumber()
	if first == 0 || !r.link(true) {
		return Period{}, false
	}
	var end Period
	var ok bool
	if name.number == 0 {
		end, ok = r.dayFirst()
	} else {
		last, _ := r.dayNumber()
		next := r.cursor
		next.space()
		if goesOn(r.cursor) || monthOf(next.word()).number > 0 {
			return Period{}, false
		}
		end, ok = dayIfReal(r.yearAfter(r.heading), name.number, last)
	}
	return Between(Day{end.Year, end.To.Month, first}, end.To), ok && first < end.To.Day
}

// stretch reads one period, or a range such as "Oct '21 - Sep 22" and "January through December 2020".
func (r *reader) stretch() (Period, bool) {
	start := *r
	first, ok := r.point()
	if !ok {
		return Period{}, false
	}
	if r.then("ytd", "year to date") {
		return toDate(first), true
	}
	next := *r
	if first.Grain < Monthly || !next.link(first.Grain == Daily) {
		return first, true
	}
	next.shortYears = first.Grain == Monthly && (first.Year != 0 || r.heading)
	last, ok := next.calendar()
	if !ok {
		return first, true
	}
	if first.Grain == Monthly && last.Grain == Daily && r.doubt == DayOrYear { // "Oct 15 - Nov 14, 2026"
		start.shortYears = false
		first, _ = start.point()
	}
	if next.doubt == DayOrYear {
		next.doubt = 0
	}
	next.shortYears = r.shortYears
	from, to := first.From, last.To
	if from.Year == 0 && to.Year != 0 {
		from.Year = to.Year
		if from.Compare(to) > 0 {
			from.Year--
		}
	}
	if (from.Year == 0) != (to.Year == 0) || from.Year != 0 && from.Compare(to) > 0 && next.doubt == 0 {
		return first, true
	}
	*r = next
	return Between(from, to), true
}

// year reads "2019", "FY27", "fiscal 2019" and "2018/19".
func (r *reader) year() (Period, bool) {
	p := Period{Grain: Yearly, Months: 12, style: style{named: true}}
	p.Fiscal = r.phrase("fy", "fiscal years", "fiscal year", "fiscal", "financial year")
	prefixed := p.Fiscal || r.phrase("cy", "calendar year")
	if prefixed {
		r.skip(spaces+"'’-", 2)
	} else if r.heading && r.accept("F") {
		p.Fiscal, prefixed = true, true
	}
	digits := r.digits()
	p.Year = shortYear(digits)
	if p.Year == 0 || len(digits) == 2 && !prefixed || goesOn(r.cursor) {
		return Period{}, false
	}
	next := r.cursor
	if next.accept("/-–") {
		second := next.digits()
		joined := len(second) == 2 || p.Fiscal || r.heading || r.text[r.at] == '/'
		if shortYear(second) == p.Year+1 && joined && !goesOn(next) {
			p.Year, p.Fiscal, r.cursor = p.Year+1, true, next
		}
	}
	if !p.Fiscal {
		p.fixDays(12)
	}
	return p, true
}

// part reads "Q3", "3Q", "H1", "third quarter" and "first half".
func (r *reader) part() (Period, bool) {
	var number int
	var kind string
	if r.atDigit() {
		number, _ = r.dayNumber()
	} else {
		next := r.cursor
		number = 1 + slices.Index([]string{"first", "second", "third", "fourth"}, strings.ToLower(next.word()))
		if number > 0 {
			r.cursor = next
		}
	}
	switch {
	case number == 0 && r.phrase("quarter"):
		r.space()
		kind, number = "Q", whole(r.digits())
	case number == 0 && r.accept("QqH"):
		kind = strings.ToUpper(r.text[r.at-1 : r.at])
		if r.atDigit() {
			number = int(r.text[r.at] - '0')
			r.at++
		}
	case number > 0 && r.then("quarter", "fiscal quarter", "qtr"):
		kind = "Q"
	case number > 0 && r.then("half"):
		kind = "H"
	case number > 0 && r.accept("QH"):
		kind = r.text[r.at-1 : r.at]
	}
	p := Period{Number: number}
	if kind == "Q" {
		p.setMonths(3)
	} else {
		p.setMonths(6)
	}
	return p, kind != "" && number >= 1 && number*p.Months <= 12
}

// partOfYear reads "Q3", "Q3'26", "3Q26", "Q1 FY27" and "third quarter of fiscal 2026".
func (r *reader) partOfYear() (Period, bool) {
	p, ok := r.part()
	if !ok {
		return Period{}, false
	}
	next := *r
	if next.then("ended", "ending") {
		if end, ok := next.closing(); ok {
			*r = next
			dated := monthsEnding(end.To, p.Months, 0)
			dated.Number = p.Number
			return dated, true
		}
	}
	next = *r
	next.then("of")
	next.skip(spaces+"-/,", 2)
	if year, ok := next.year(); ok {
		*r = next
		p.Fiscal = year.Fiscal
		return p.InYear(year.Year), true
	}
	return p.InYear(r.yearAfter(r.heading)), true
}

// yearAndPart reads a year, and the quarter or half that may follow it: "2026-Q3", "FY27 H1".
func (r *reader) yearAndPart() (Period, bool) {
	year, ok := r.year()
	if !ok {
		return Period{}, false
	}
	next := *r
	next.accept(spaces + "-/")
	p, ok := next.part()
	// In "Q1 2025 Q2 2026" the second quarter has a year of its own, but the first has been read by then.
	if !ok || next.atDigit() {
		return year, true
	}
	*r = next
	p.Fiscal = year.Fiscal
	return p.InYear(year.Year), true
}
