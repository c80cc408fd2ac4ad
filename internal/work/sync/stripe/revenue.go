package stripe

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

// A row is what one customer paid a month, in one currency, at the end of a month.
type row struct {
	month, customer, name, currency string
	amount                          float64
}

// A charge is a line with what it needs of its invoice.
type charge struct {
	line
	invoice            string
	created            int64
	customer, currency string
	monthly            float64 // in the currency's smallest unit
}

// choices says how the figures are counted.
func (s *source) choices() []string {
	return []string{
		"MRR is what Stripe's invoices charge a month for the subscriptions running at each month's end, in " +
			s.Zone.String() + " time. A month appears once it is over.",
		"A longer or shorter interval is spread evenly, so a yearly plan counts a twelfth each month.",
		"Every discount on an invoice is taken off, one-time coupons too. Tax is left out.",
		"Trials, metered usage and one-off charges are left out. Refunds and credit notes change nothing.",
		"Paid and open invoices count. Draft, void and uncollectible ones do not, nor does a first charge that has not gone through.",
		"A customer churns when the subscription ends, and not when cancelling is asked for.",
		"A change of plan counts from the day of its proration, once that is invoiced, which can restate the month before.",
	}
}

// revenue returns the rows of every month that was over at a time, by month and customer.
func (a *account) revenue(at time.Time) []row {
	// A renewal stays a draft for about an hour, so the last of a month come after its end.
	const renewalDelay = 3 * time.Hour
	until := at.Add(-renewalDelay)
	sums := map[row]float64{}
	for _, charges := range a.chargesByItem() {
		a.addItem(sums, charges, until)
	}
	names := a.customerNames()
	var rows []row
	for key, sum := range sums {
		key.name, key.amount = names[key.customer], inWholeUnits(sum, key.currency)
		rows = append(rows, key)
	}
	slices.SortFunc(rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.month, b.month), cmp.Compare(a.customer, b.customer), cmp.Compare(a.currency, b.currency))
	})
	return rows
}

// addItem adds what one item of a subscription brought at each month's end.
// The month after its last gets a zero, so that the file reaches that month even if everybody has left.
func (a *account) addItem(sums map[row]float64, charges []charge, until time.Time) {
	first := charges[0]
	ended := cmp.Or(a.endings[first.Subscription], math.MaxInt64)
	var lastEnd int64
	for _, c := range charges {
		lastEnd = max(lastEnd, c.End)
	}
	start := time.Unix(first.Start, 0).In(until.Location())
	begun, wasPaying := 0, false
	for i := 0; ; i++ {
		next := time.Date(start.Year(), start.Month()+time.Month(i+1), 1, 0, 0, 0, 0, start.Location())
		monthEnd := next.Add(-time.Second)
		moment := monthEnd.Unix()
		if next.After(until) || moment >= lastEnd && !wasPaying {
			return
		}
		for begun < len(charges) && charges[begun].Start <= moment {
			begun++
		}
		var monthly float64
		if moment < ended {
			monthly = inForce(charges[:begun], moment)
		}
		if monthly > 0 || wasPaying {
			sums[row{month: monthEnd.Format("2006-01"), customer: first.customer, currency: first.currency}] += monthly
		}
		wasPaying = monthly > 0
	}
}

// inForce returns an item's monthly amount at a moment, from the charges that have begun by then.
// The latest replaces the earlier ones: it is a renewal, a new plan, or the credit for an item that was removed.
// A tiered price has several lines for one period.
func inForce(begun []charge, moment int64) (monthly float64) {
	latest := begun[len(begun)-1]
	for _, c := range slices.Backward(begun) {
		if c.Start != latest.Start || c.invoice != latest.invoice {
			break
		}
		if moment < c.End && c.monthly > 0 {
			monthly += c.monthly
		}
	}
	return monthly
}

// chargesByItem returns the charges of each item of a subscription, in the order of their starts.
func (a *account) chargesByItem() [][]charge {
	var all []charge
	// A proration may name only its subscription and its price.
	items := map[[2]string]string{}
	for _, id := range slices.Sorted(maps.Keys(a.invoices)) {
		in := a.invoices[id]
		for _, l := range in.Lines {
			if a.prices[l.Price].Recurring.UsageType == "metered" {
				continue
			}
			all = append(all, charge{line: l, invoice: id, created: in.Created, customer: in.Customer, currency: in.Currency})
			if l.Item != "" {
				items[[2]string{l.Subscription, l.Price}] = l.Item
			}
		}
	}
	byItem := map[string][]charge{}
	for _, c := range all {
		key := c.Subscription + " " + cmp.Or(c.Item, items[[2]string{c.Subscription, c.Price}], c.Price)
		byItem[key] = append(byItem[key], c)
	}
	var groups [][]charge
	for _, key := range slices.Sorted(maps.Keys(byItem)) {
		charges := byItem[key]
		slices.SortStableFunc(charges, func(a, b charge) int {
			return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.created, b.created))
		})
		for i := range charges {
			charges[i].monthly = a.monthly(charges[i], charges)
		}
		groups = append(groups, charges)
	}
	return groups
}

const secondsInMonth = 365.25 / 12 * 24 * 3600

// monthly returns what a charge comes to in a month.
func (a *account) monthly(c charge, ofItem []charge) float64 {
	p := a.prices[c.Price]
	perInterval := map[string]float64{"day": 12.0 / 365, "week": 12.0 / 52, "month": 1, "year": 12}
	months := perInterval[p.Recurring.Interval] * float64(p.Recurring.Count)
	if !c.Proration {
		return float64(c.Net) / cmp.Or(months, monthsIn(c.End-c.Start))
	}
	cycle := cycleOf(c, ofItem, p)
	scale := float64(cycle) / float64(c.End-c.Start)
	whole := float64(c.Net) * scale
	// The proration was rounded to a cent, and scaling multiplies that. An exact amount within the error is the one meant.
	exact := []int64{p.UnitAmount * c.Quantity}
	for _, other := range ofItem {
		if !other.Proration && other.Price == c.Price {
			exact = append(exact, other.Net)
		}
	}
	isMeant := func(amount int64) bool { return math.Abs(float64(amount)-whole) <= scale }
	if i := slices.IndexFunc(exact, isMeant); i >= 0 && c.Net > 0 {
		whole = float64(exact[i])
	}
	return whole / cmp.Or(months, monthsIn(cycle))
}

// monthsIn stands in for the interval of a price that has been deleted.
func monthsIn(seconds int64) float64 {
	months := float64(seconds) / secondsInMonth
	if months > 0.9 {
		return math.Round(months)
	}
	return months
}

// cycleOf returns the length in seconds of the billing period of which a proration is the rest.
func cycleOf(c charge, ofItem []charge, p price) int64 {
	end, count := time.Unix(c.End, 0).UTC(), p.Recurring.Count
	start := map[string]time.Time{
		"day":   end.AddDate(0, 0, -count),
		"week":  end.AddDate(0, 0, -7*count),
		"month": end.AddDate(0, -count, 0),
		"year":  end.AddDate(-count, 0, 0),
	}[p.Recurring.Interval]
	for _, other := range ofItem {
		// The invoiced period is exact, also where the months differ in length.
		if !other.Proration && other.End == c.End && other.Start <= c.Start {
			return other.End - other.Start
		}
	}
	if start.IsZero() {
		return max(c.End-c.Start, int64(secondsInMonth))
	}
	return c.End - start.Unix()
}

// customerNames returns the name on each customer's latest invoice that has one.
func (a *account) customerNames() map[string]string {
	byAge := func(a, b invoice) int { return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.Name, b.Name)) }
	names := map[string]string{}
	for _, in := range slices.SortedFunc(maps.Values(a.invoices), byAge) {
		names[in.Customer] = cmp.Or(in.Name, names[in.Customer])
	}
	return names
}

// inWholeUnits goes by Stripe's own list, which differs from ISO 4217: ISK and UGX are sent in hundredths.
func inWholeUnits(smallest float64, currency string) float64 {
	const undivided = "BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF"
	const inThousandths = "BHD JOD KWD OMR TND"
	rounded := math.Round(smallest)
	switch {
	case slices.Contains(strings.Fields(undivided), currency):
		return rounded
	case slices.Contains(strings.Fields(inThousandths), currency):
		return rounded / 1000
	default:
		return rounded / 100
	}
}
