package figure

import (
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// An agreement is how well one label of a claim and of a fact go together.
type agreement int

const (
	differs agreement = iota - 1
	unknown           // one of them does not say
	mayAgree
	agrees
)

// comparePeriod compares a period that a claim names with a fact's.
func comparePeriod(said, theirs mention.Period, fiscalLag int) agreement {
	isEarlyInYear := theirs.To.Month >= 1 && theirs.To.Month <= 3
	if fiscalLag > 0 && said.Fiscal && !said.Dated() && said.Year != 0 && theirs.Dated() && isEarlyInYear {
		said.Year += fiscalLag
		isEarlyInYear = false
	}
	if said.Describes(theirs) {
		return agrees
	}
	relation := said.Compare(theirs)
	sameYear := said.Year == 0 || theirs.Year == 0 || said.Year == theirs.Year
	isPart := said.Grain == quantity.Quarterly || said.Grain == quantity.HalfYearly
	switch {
	case said.Grain == quantity.Yearly && sameYear && !said.ToDate:
		return whether(theirs.Grain != quantity.Monthly &&
			(relation != quantity.Apart || theirs.Grain != quantity.Yearly))
	case said.Grain == quantity.Yearly && said.Fiscal && theirs.Year == said.Year+1:
		return whether(isEarlyInYear && theirs.Dated() && theirs.Grain != quantity.Monthly)
	case said.Grain == quantity.Daily && theirs.Grain == quantity.Yearly && !theirs.Dated(),
		said.Grain == quantity.Daily && theirs.Grain == quantity.Monthly:
		return whether(relation != quantity.Apart && sameYear)
	case isPart && theirs.Number == 0 && (said.Fiscal || said.Year == 0) &&
		(theirs.Grain == said.Grain || theirs.Grain == quantity.Daily):
		return compareFiscalPart(said, theirs)
	case said.Grain == quantity.Monthly && theirs.Grain == quantity.Yearly && theirs.Dated() && theirs.To.Month != 12:
		return whether(sameYear && said.To.Month == theirs.To.Month) // "June 2026" for the year to then
	case relation == quantity.Unknown && said.Grain == theirs.Grain,
		relation == quantity.Unknown && (said.ToDate || theirs.ToDate):
		return unknown
	}
	return differs
}

// compareFiscalPart compares a quarter or a half whose days are unknown with one that has only its days.
func compareFiscalPart(said, theirs mention.Period) agreement {
	endsThen := theirs.To.Month == said.Number*said.Months
	switch gap := said.Year - theirs.Year; {
	case said.Year == 0 || theirs.Year == 0:
		return mayAgree
	case gap == 0 && (endsThen || theirs.Grain == said.Grain):
		return agrees
	}
	return whether(max(said.Year-theirs.Year, theirs.Year-said.Year) <= 1)
}

func whether(may bool) agreement {
	if may {
		return mayAgree
	}
	return differs
}

// bestPeriod returns the best agreement between any of two lists of periods.
func bestPeriod(said, theirs []mention.Period, fiscalLag int) agreement {
	if len(said) == 0 || len(theirs) == 0 {
		return unknown
	}
	best := differs
	for _, s := range said {
		for _, t := range theirs {
			best = max(best, comparePeriod(s, t, fiscalLag))
		}
	}
	return best
}

// periodAgreement compares the periods that a claim names, or else those that it implies, with a fact's.
func (c *claim) periodAgreement(f *fact) agreement {
	said := c.periods
	if len(said) == 0 || c.Kind == mention.Date {
		return unknown
	}
	lag := f.body.fiscalLag
	if len(f.Periods)+len(f.RowPeriods) == 0 {
		return impliedAgreement(said, f)
	}
	if len(f.Periods) == 0 {
		return bestPeriod(said, slices.Concat(f.RowPeriods, mention.Joined(f.RowPeriods, f.Implied)), lag)
	}
	if len(said) > 1 && len(f.Periods) == 1 && spans(f.Periods[0], said) {
		return agrees
	}
	if slices.ContainsFunc(said, func(p mention.Period) bool { return closes(f, p) }) {
		return agrees
	}
	if f.computed != nil && slices.ContainsFunc(said, func(p mention.Period) bool { return isMadeOf(p, f.Periods) }) {
		return mayAgree
	}
	if len(f.RowPeriods) == 0 {
		return bestPeriod(said, f.Periods, lag)
	}
	// In "the 2025 notes were $5M in 2026", one period only names the row.
	rest := slices.Clone(said)
	for _, own := range f.RowPeriods {
		if i := slices.IndexFunc(rest, func(p mention.Period) bool {
			return own.Year != 0 && p.Describes(own)
		}); i >= 0 {
			rest = slices.Delete(rest, i, i+1)
		}
	}
	if len(rest) == 0 {
		return max(mayAgree, bestPeriod(said, f.Periods, lag))
	}
	theirs := f.Periods
	if f.RowPeriods[0].Year == 0 {
		theirs = slices.Concat(theirs, mention.Joined(f.RowPeriods, f.Periods))
	}
	return bestPeriod(rest, theirs, lag)
}

// spans reports whether one period is several months put together, as "September and October" are.
func spans(whole mention.Period, parts []mention.Period) bool {
	return whole.Months == len(parts) && !slices.ContainsFunc(parts, func(p mention.Period) bool {
		return p.Grain != quantity.Monthly || p.Compare(whole) != quantity.Within
	})
}

// closes reports whether a fact is what was held in the last month of a calendar quarter or year.
func closes(f *fact, whole mention.Period) bool {
	if len(f.Periods) != 1 || f.Periods[0].Grain != quantity.Monthly || whole.Fiscal || whole.ToDate {
		return false
	}
	month := f.Periods[0]
	isLast := whole.Grain == quantity.Yearly && month.To.Month == 12 ||
		whole.Grain == quantity.Quarterly && month.To.Month == 3*whole.Number
	return isLast && (whole.Year == 0 || whole.Year == month.Year) && f.isStock()
}

// isMadeOf reports whether some shorter periods may be all of a longer one, as three months may be a quarter.
func isMadeOf(whole mention.Period, parts []mention.Period) bool {
	var ends []quantity.Day
	months := 0
	for _, p := range parts {
		isOtherQuarter := whole.Grain == quantity.Quarterly && !whole.Fiscal && whole.Number != 0 &&
			p.Grain == quantity.Monthly && (p.To.Month+2)/3 != whole.Number
		if p.Months == 0 || p.Months == whole.Months || isOtherQuarter || p.Compare(whole) == quantity.Apart {
			return false
		}
		if !p.Dated() || !slices.Contains(ends, p.To) {
			ends, months = append(ends, p.To), months+p.Months
		}
	}
	return len(ends) > 1 && (months == whole.Months || whole.ToDate)
}

// impliedAgreement compares periods with a fact that has only those of its sentence or heading.
func impliedAgreement(said []mention.Period, f *fact) agreement {
	lag := f.body.fiscalLag
	if f.YearsBack+f.MonthsBack > 0 && len(f.Implied) > 0 {
		return bestPeriod(said, shifted(f.Implied, f.YearsBack, f.MonthsBack), lag)
	}
	implied := bestPeriod(said, f.Implied, lag)
	if f.Role == mention.Baseline {
		if implied == agrees && len(said) == 1 && len(f.Implied) == 1 && f.Scenario == "" {
			return differs // "rose in 2026 from $4M" is not about 2026
		}
		return unknown
	}
	return min(max(implied, unknown), mayAgree)
}

// shifted moves periods back. One that cannot be moved so is left out.
func shifted(periods []mention.Period, years, months int) (moved []mention.Period) {
	for _, p := range periods {
		switch {
		case months == 1 && p.Grain == quantity.Monthly && p.To.Month > 0:
			before := quantity.MonthPeriod(p.Year, p.To.Month-1)
			if p.To.Month == 1 {
				before = quantity.MonthPeriod(max(p.Year-1, 0), 12)
			}
			before.Label = before.String()
			moved = append(moved, before)
		case years > 0 && p.Year != 0 && p.Grain != quantity.Daily:
			p.Year -= years
			if p.Dated() {
				p.From.Year -= years
				p.To.Year -= years
			}
			p.Label = p.String()
			moved = append(moved, p)
		}
	}
	return moved
}

// order returns whether one fact's period is before (-1) or after (1) another's, or 0 if that is unknown.
func order(a, b *fact) int {
	p, known := a.period()
	q, alsoKnown := b.period()
	if !known || !alsoKnown {
		return 0
	}
	return orderPeriods(p, q)
}

func orderPeriods(p, q mention.Period) int {
	if p.Dated() && q.Dated() {
		return p.To.Compare(q.To)
	}
	if p.Year == 0 || q.Year == 0 {
		return 0
	}
	return slices.Compare([]int{p.Year, p.Number}, []int{q.Year, q.Number})
}

// scenarioAgreement compares the scenario that a claim names or implies with a fact's.
func (c *claim) scenarioAgreement(f *fact) agreement {
	if whatIf, decided := c.whatIfAgreement(f); decided {
		return whatIf
	}
	isPlan := func(scenario string) bool { return scenario == "budget" || scenario == "forecast" }
	isActual := f.Scenario == "actual" || f.Scenario == "" && f.carried != nil && len(f.Periods) > 0
	switch {
	case c.scenario == "" || c.Role == mention.Change && f.computed != nil:
		return unknown
	case c.scenario == f.Scenario:
		return agrees
	case c.scenario == "actual" && isActual:
		return mayAgree
	case isPlan(c.scenario) && isPlan(f.Scenario):
		return mayAgree
	case c.scenario == "actual" && f.Scenario != "" &&
		(len(f.Periods) > 0 || f.Scenario == "budget" && f.computed != nil):
		return differs
	case isPlan(c.scenario) && f.Scenario == "actual":
		return differs
	}
	return unknown
}
