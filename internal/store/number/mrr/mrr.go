// Package mrr works out the bridge, retention and cohorts of monthly recurring revenue.
// It sums for each customer, and not for each subscription, at each month's end.
package mrr

import (
	"slices"

	"github.com/cabinet/cabinet/internal/store/number/book"
)

// A Span is an amount a month that a customer pays from one month to another, both included.
type Span struct {
	Customer int32 // counted from 0
	From, To book.Month
	Monthly  float64
}

// A Bridge leads from one month's recurring revenue to the next's. Contraction and Churn are negative.
type Bridge struct {
	Month                                            book.Month
	Opening, Closing                                 float64
	New, Expansion, Reactivation, Contraction, Churn float64
	Customers                                        int
	// SinceLastMonth and SinceLastYear follow the customers who paid one and twelve months before.
	SinceLastMonth, SinceLastYear Retention
}

// A Retention is what became of the customers who paid at some start.
type Retention struct {
	Start float64 // what they paid then
	Now   float64 // what they pay now; over Start, it is net retention
	Kept  float64 // the sum of each one's smaller amount; over Start, it is gross retention
}

// A Cohort is the customers who first paid in one month. Those who leave and return stay in it.
type Cohort struct {
	Month book.Month
	// Customers and Amounts have an item for that month and for each one since.
	Customers []int
	Amounts   []float64
}

// A History has a bridge for each month, and a cohort for each in which someone began to pay.
type History struct {
	Bridges []Bridge
	Cohorts []Cohort
}

// noise is less than any real difference, and more than what adding fractions leaves.
const noise = 1e-6

// Of returns the history of the months from first to last. Everyone is new in the first.
func Of(spans []Span, first, last book.Month) History {
	months := int(last-first) + 1
	h := History{Bridges: make([]Bridge, months), Cohorts: make([]Cohort, months)}
	for i := range months {
		month := first + book.Month(i)
		h.Bridges[i].Month = month
		h.Cohorts[i] = Cohort{Month: month, Customers: make([]int, months-i), Amounts: make([]float64, months-i)}
	}
	paid := make([]float64, months)
	for _, own := range byCustomer(spans) {
		clear(paid)
		for _, s := range own {
			for month := max(s.From, first); month <= min(s.To, last); month++ {
				paid[month-first] += s.Monthly
			}
		}
		h.add(paid)
	}
	h.Cohorts = slices.DeleteFunc(h.Cohorts, func(c Cohort) bool { return c.Customers[0] == 0 })
	return h
}

// byCustomer groups the spans, in time that grows only with their number.
func byCustomer(spans []Span) [][]Span {
	var counts []int
	for _, s := range spans {
		counts = append(counts, make([]int, max(0, int(s.Customer)+1-len(counts)))...)
		counts[s.Customer]++
	}
	groups, room := make([][]Span, len(counts)), make([]Span, len(spans))
	for customer, count := range counts {
		groups[customer], room = room[:0:count], room[count:]
	}
	for _, s := range spans {
		groups[s.Customer] = append(groups[s.Customer], s)
	}
	return slices.DeleteFunc(groups, func(own []Span) bool { return len(own) == 0 })
}

// add counts one customer, who paid so much in each month.
func (h *History) add(paid []float64) {
	start := slices.IndexFunc(paid, func(amount float64) bool { return amount > noise })
	if start < 0 {
		return
	}
	cohort, before := &h.Cohorts[start], 0.0
	for i := start; i < len(paid); i++ {
		b := &h.Bridges[i]
		if paid[i] <= noise { // a refund is no negative subscription
			paid[i] = 0
		} else {
			b.Customers++
			cohort.Customers[i-start]++
			cohort.Amounts[i-start] += paid[i]
		}
		b.move(before, paid[i], i == start)
		b.SinceLastMonth.add(before, paid[i])
		if i-12 >= start {
			b.SinceLastYear.add(paid[i-12], paid[i])
		}
		before = paid[i]
	}
}

func (b *Bridge) move(before, now float64, isFirst bool) {
	b.Opening += before
	b.Closing += now
	switch {
	case isFirst:
		b.New += now
	case before == 0:
		b.Reactivation += now
	case now == 0:
		b.Churn -= before
	case now > before+noise:
		b.Expansion += now - before
	case now < before-noise:
		b.Contraction += now - before
	}
}

func (r *Retention) add(start, now float64) {
	if start > 0 {
		r.Start += start
		r.Now += now
		r.Kept += min(start, now)
	}
}
