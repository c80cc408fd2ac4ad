package quantity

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
