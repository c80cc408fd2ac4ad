package quantity

import (
	"slices"
	"strings"
)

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
