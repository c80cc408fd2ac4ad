// Package charts makes charts of the books, for the Numbers page and for answers.
package charts

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/text/chart"
)

// A Link is called for each value that is drawn, with its number's id. It returns the path that the value opens, if any.
type Link func(id string, v ledger.Value) string

func unitOf(n *ledger.Number, v ledger.Value) string {
	if n.Unit == ledger.Percent || n.Unit == ledger.Months {
		return string(n.Unit)
	}
	return v.Currency
}

// Trend draws a number's actuals and its budget over some months.
func Trend(n *ledger.Number, first, last book.Month, link Link) chart.Chart {
	isOutside := func(v ledger.Value) bool { return v.Month < first || v.Month > last }
	within := slices.DeleteFunc(slices.Clone(n.Values), isOutside)
	if len(within) == 0 {
		return chart.Chart{}
	}
	first, last = within[0].Month, within[len(within)-1].Month
	c := chart.Chart{Kind: chart.Line, Title: n.Name + " by month", Unit: unitOf(n, within[0])}
	for month := first; month <= last; month++ {
		c.Labels = append(c.Labels, month.Short())
	}
	for _, scenario := range []book.Scenario{book.Actual, book.Budget} {
		s := chart.Series{Name: "Actual", Values: make([]*float64, len(c.Labels)), Links: make([]string, len(c.Labels))}
		if scenario == book.Budget {
			s.Name, s.Forecast = "Budget", true
		}
		for _, v := range within {
			if v.Scenario == scenario && v.Currency == within[0].Currency {
				s.Values[v.Month-first], s.Links[v.Month-first] = &v.Amount, link(n.ID, v)
			}
		}
		if slices.ContainsFunc(s.Values, func(value *float64) bool { return value != nil }) {
			c.Series = append(c.Series, s)
		}
	}
	return c
}

// Bridge draws how MRR moved in a month. What a change of rate did, or a person's value, is a step of its own.
func Bridge(l *ledger.Ledger, month book.Month, link Link) chart.Chart {
	total := l.Get(book.MRR)
	closing, _ := total.At(month, book.Actual)
	opening, _ := total.At(month-1, book.Actual)
	c := chart.Chart{Kind: chart.Waterfall, Title: "MRR in " + month.Name(), Unit: closing.Currency}
	steps := chart.Series{Name: "MRR"}
	add := func(label string, amount float64, path string) {
		c.Labels = append(c.Labels, label)
		steps.Values = append(steps.Values, &amount)
		steps.Links = append(steps.Links, path)
	}
	opening.Month, opening.Scenario = month-1, book.Actual
	add("Opening", opening.Amount, link(book.MRR, opening))
	rest := closing.Amount - opening.Amount
	for _, id := range ledger.Movements {
		if v, ok := l.Get(id).At(month, book.Actual); ok {
			add(strings.TrimSuffix(l.Get(id).Name, " MRR"), v.Amount, link(id, v))
			rest -= v.Amount
		}
	}
	if len(c.Labels) == 1 {
		return chart.Chart{}
	}
	if math.Abs(rest) >= 1 && len(closing.Inputs) > 0 {
		add("Currency", rest, "")
	} else if math.Abs(rest) >= 1 {
		add("Other", rest, "")
	}
	add("Closing", closing.Amount, link(book.MRR, closing))
	c.Series = []chart.Series{steps}
	return c
}

// Cohorts draws how much of its first MRR each of the last cohorts has kept, up to a month. Each cell links to its month.
func Cohorts(cohorts ledger.Cohorts, last book.Month, link Link) chart.Chart {
	const months = 12
	c := chart.Chart{Kind: chart.Cohort, Title: "MRR kept, by first month and months since", Unit: "%"}
	for _, row := range cohorts.Rows {
		if row.Month <= last-months || row.Month > last {
			continue
		}
		for k := len(c.Labels); k <= int(last-row.Month); k++ {
			c.Labels = append(c.Labels, fmt.Sprint(k))
		}
		s := chart.Series{Name: row.Month.Short(), Values: make([]*float64, len(c.Labels)), Links: make([]string, len(c.Labels))}
		for k := range min(int(last-row.Month)+1, len(row.Amounts)) {
			s.Values[k] = new(math.Round(100 * row.Amounts[k] / row.Amounts[0]))
			s.Links[k] = link(book.MRR, ledger.Value{Month: row.Month + book.Month(k), Scenario: book.Actual})
		}
		c.Series = append(c.Series, s)
	}
	return c
}
