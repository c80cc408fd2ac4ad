package onboard

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/store/company"
)

// This file reads the form's answers that hold numbers. A number is taken only
// if it can be read in one way; otherwise the form asks again.

// A mention is a number with the words of its clause.
type mention struct {
	company.Amount
	before, after string
}

func (m mention) near(pattern string) bool { return re(pattern).MatchString(m.before + " " + m.after) }
func (m mention) followedBy(pattern string) bool {
	return re(`^[\s+-]*(` + pattern + `)`).MatchString(m.after)
}
func (m mention) bare() bool { return !m.Scaled && m.Currency == "" }
func (m mention) year() bool {
	return m.bare() && m.End-m.Start == 4 && m.Value >= 1800 && m.Value <= 2100
}

// months is the period that the amount is for, or 0.
func (m mention) months() float64 { return cmp.Or(company.Period(m.after), company.Period(m.before)) }

// maxMentions bounds the numbers in an answer that could still be about one figure.
const maxMentions = 20

// mentions returns the numbers in an answer, without percentages and names such as 3D.
func mentions(answer string) []mention {
	text := withCounts(answer)
	amounts := company.FindAmounts(text)
	amounts = amounts[:min(len(amounts), maxMentions)]
	clause, span := re(`[,;\n()]|\.\s|\s(and|with|but|und|[-–—])\s`), re(`^\s*([-–—]|to|or|bis)\s*$`)
	var found []mention
	for i, a := range amounts {
		before, after := text[:a.Start], text[a.End:]
		if i > 0 {
			before = text[amounts[i-1].End:a.Start]
		}
		if i+1 < len(amounts) {
			after = text[a.End:amounts[i+1].Start]
		}
		ranged := i > 0 && (span.MatchString(before) || trim(before) == "and" && strings.Contains(strings.ToLower(text), "between"))
		// In "40k - 18 months" and "2021 - 12 people" the dash only separates.
		if ranged && len(found) > 0 && !found[len(found)-1].year() && (found[len(found)-1].bare() || !re(`^\s*(mo|y)`).MatchString(after)) {
			a.Unclear, found[len(found)-1].Unclear = true, true
		}
		clauses := clause.Split(before, -1)
		m := mention{a, clauses[len(clauses)-1], clause.Split(after, 2)[0]}
		found = append(found, m)
	}
	return found
}

// withCounts puts in the numbers that phrases such as "a year of runway" leave unsaid.
func withCounts(text string) string {
	text = re(`\bhalf a year`).ReplaceAllString(text, "0.5 year")
	text = re(`\ba (year|month) (of )?runway|(runway (of|is|for)( about| around)?) a (year|month)`).
		ReplaceAllString(text, "$3 1 $1$6 ${2}runway")
	return re(`(\d) and a half\b`).ReplaceAllString(text, "$1.5")
}

func where(all []mention, keep func(mention) bool) []mention {
	return slices.DeleteFunc(slices.Clone(all), func(m mention) bool { return !keep(m) })
}

// prefer narrows the mentions to those that pass the test, if any does.
func prefer(all []mention, test func(mention) bool) []mention {
	if some := where(all, test); len(some) > 0 {
		return some
	}
	return all
}

func single(all []mention) bool { return len(all) == 1 && !all[0].Unclear }

func readSize(f *form, answer string) string {
	counted := func(m mention) bool {
		return m.followedBy(`people|persons?|employees?|staff|ftes?\b|full[- ]time|of us|strong|team members|mitarbeiter`) ||
			re(`(team of|team size|headcount|we are|we['’]re)\W*(is |about |around )?$`).MatchString(m.before)
	}
	var sizes []mention
	for _, m := range mentions(answer) {
		switch {
		case m.followedBy(`years? (ago|old)`):
			f.Fields["founding_year"] = f.year - int(m.Value)
		case m.year() && int(m.Value) <= f.year+1 && !counted(m):
			f.Fields["founding_year"] = int(m.Value)
		case m.Currency == "" && !m.followedBy(`months?`):
			sizes = append(sizes, m)
		}
	}
	switch sizes = prefer(sizes, counted); {
	case single(sizes) && sizes[0].Value == math.Trunc(sizes[0].Value) && sizes[0].Value < 1e7:
		f.Fields["headcount"] = int(sizes[0].Value)
	case len(sizes) == 0 && re(`\b((just|only) (me|myself)|solo|alone)\b`).MatchString(answer):
		f.Fields["headcount"] = 1
	case len(sizes) > 0 || f.Again == "":
		return `How many people work there in all? Give one whole number, such as 14, or say "skip".`
	}
	return ""
}

func readRevenue(f *form, answer string) string {
	const revenueWords = `\b(arr|mrr|revenues?|turnover|sales|umsatz|run[- ]rate)\b`
	const nothingYet = `\b(pre[- ]?revenue|no revenue|not (yet )?(charging|selling))\b`
	if f.Again == "" {
		f.Fields["business_model"] = withoutFigures(answer, revenueWords+`.*\d|\d.*`+revenueWords+`|`+nothingYet)
	}
	if re(`(^|[\s:])([-−]|minus )[$€£]?[\d.,]+([^%\d.,]|$)`).MatchString(answer) {
		return `Revenue cannot be negative. What is it in a year? Give one amount, such as "$1.2M", or say "pre-revenue".`
	}
	amounts := prefer(where(mentions(answer), func(m mention) bool {
		other := m.near(`\b(per|a|each) (seat|user|customer|client|unit|order|licen[cs]e)|/ ?(seat|user)|\b(raised?|valuation|target|goal|aim\w*|plan\w* (to|for)|acv|gmv|burn\w*|charge|price\w*|(plans?|starts?|starting) (from|at))\b`)
		count := m.Currency == "" && m.followedBy(`customers|clients|users|seats|subscribers|people|months|years|stores|orders`)
		return !m.year() && !other && !count && (m.Value >= 1000 || m.Value == 0 || m.Unclear || m.near(revenueWords))
	}), func(m mention) bool { return m.near(revenueWords) })
	amounts = prefer(amounts, func(m mention) bool { return m.near(`\barr\b`) })
	// "Monthly subscriptions making $1.2M" does not say what the amount is for.
	doubtful := single(amounts) && company.Period(amounts[0].after) == 0 && company.Period(amounts[0].before) == 1 && !amounts[0].near(revenueWords)
	switch {
	case single(amounts) && !doubtful && (!amounts[0].bare() || amounts[0].Value >= 1000 || amounts[0].Value == 0):
		f.Fields["annual_revenue_arr"] = amounts[0].Value * 12 / cmp.Or(amounts[0].months(), 12)
		f.Fields["currency"] = amounts[0].Currency
	case len(amounts) == 0 && re(nothingYet).MatchString(answer):
		f.Fields["annual_revenue_arr"] = 0
	case len(amounts) > 0 || f.Again == "" || len(mentions(answer)) > 0:
		return `What is the revenue in a year? Give one amount, such as "$1.2M" or "40k a month", or say "pre-revenue" or "skip".`
	}
	return ""
}

// withoutFigures drops the clauses that hold money, because every colleague can read the business model.
func withoutFigures(answer, pattern string) string {
	clauses := re(`[,;.]\s+|\n|\s(with|at|from|[-–—])\s|[()]`).Split(answer, -1)
	telling := re(pattern)
	kept := slices.DeleteFunc(clauses, func(clause string) bool {
		amounts := company.FindAmounts(clause)
		if len(amounts) > 0 {
			clause += " 0" // so that the pattern finds a digit for a number in words too
		}
		return trim(clause) == "" || telling.MatchString(clause) ||
			slices.ContainsFunc(amounts, func(a company.Amount) bool { return a.Scaled || a.Value >= 1000 })
	})
	return trim(strings.Join(kept, ", "))
}

func readBurn(f *form, answer string) string {
	var burns, runways []mention
	for _, m := range mentions(answer) {
		timed := m.bare() && m.followedBy(`(months?|mos?|mths?|monate?n?|years?|yrs?|jahren?|weeks?|quarters?|days)\b`)
		labelled := m.Currency == "" && !m.year() && (m.bare() && m.Value < 1000 && (m.near(`runway`) || len(burns) > 0 && !m.Unclear) ||
			m.Scaled && m.Value >= 1e6 && m.Value <= 6e7 && m.followedBy(`(of )?runway`))
		switch {
		case timed || labelled:
			runways = append(runways, m)
		case m.near(`\b(cash|bank|balance|reserves?)\b`) && !m.near(`burn`) && m.months() == 0:
			if !m.Unclear {
				f.Fields["key_metrics"] = map[string]any{"cash": m.Value}
			}
		case (!m.year() || m.months() != 0) && !m.near(`\b(raised?|revenue|arr|mrr|profit)\b`):
			burns = append(burns, m)
		}
	}
	burns = prefer(burns, func(m mention) bool { return m.near(`\bnet\b`) })
	if single(runways) {
		m := runways[0]
		m.End = 0
		f.Fields["runway_months"] = company.Months(m.Amount, m.after)
	}
	currency, _ := f.Fields["currency"].(string)
	switch {
	case len(burns) == 0 && re(`\b(profitable|break[- ]?even|cash[- ]?flow positive|no burn)\b`).MatchString(answer) && !re(`\b(not|until|by|to)\b`).MatchString(answer):
		f.Fields["burn_rate_monthly"] = 0
	case len(burns) == 0 && (len(runways) > 0 || f.Again != ""):
	case !single(burns) || burns[0].bare() && burns[0].Value > 0 && burns[0].Value < 1000:
		return `How much cash does the company lose in a month? Give one amount, such as "40k", or say "profitable" or "skip".`
	case burns[0].Currency != "" && currency != "" && burns[0].Currency != currency:
		return "The revenue was in " + currency + ". What is the monthly burn in that currency?"
	default:
		f.Fields["burn_rate_monthly"] = burns[0].Value / cmp.Or(burns[0].months(), 1)
		f.Fields["currency"] = cmp.Or(currency, burns[0].Currency)
	}
	if len(runways) > 0 && !single(runways) {
		return `How long is the runway? Give one figure, such as "18 months", or say "skip".`
	}
	return ""
}
