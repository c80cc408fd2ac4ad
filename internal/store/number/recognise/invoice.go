package recognise

import (
	"cmp"
	"hash/fnv"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/text/grid"
)

// invoiceColumns are those of an invoice export.
type invoiceColumns struct {
	id, customer, currency, status, kind, date int
	amount, tax, discount                      int
	start, end, interval, text, subscription   int
}

func (l *list) findInvoiceColumns() (c invoiceColumns, ok bool) {
	c = invoiceColumns{
		id:       l.find("invoice_id invoice_number invoice_no invoice id number num"),
		customer: l.find(customerNames),
		currency: l.find(currencyNames),
		status:   l.findOf(grid.Text, statusNames),
		date: l.find("invoice_date date issue_date issued issued_at finalized_at created created_at created_date " +
			"payment_date paid_at"),
		kind: l.findOf(grid.Text, "transaction_type type"),
		amount: l.findOf(
			grid.Number,
			"total_excluding_tax total_excl_tax amount_excluding_tax net_amount line_amount",
		),
		tax:      absent,
		discount: absent,
		start: l.find("line_item_period_start line_period_start service_start service_start_date " +
			"service_period_start period_start billing_period_start date_from start_date"),
		end: l.find("line_item_period_end line_period_end service_end service_end_date service_period_end " +
			"period_end billing_period_end date_to end_date"),
		interval:     l.findOf(grid.Text, intervalNames),
		text:         l.findOf(grid.Text, "description line_item_description item product plan memo"),
		subscription: l.find("subscription subscription_id"),
	}
	if c.amount == absent {
		c.amount = l.findOf(grid.Number, "subtotal sub_total")
		c.discount = l.findOf(grid.Number, "total_discount_amount discount_amount discount")
	}
	if c.amount == absent {
		c.amount = l.findOf(grid.Number, "amount total invoice_total amount_due amount_paid amount_cents revenue")
		c.discount = absent
		if c.amount != absent && l.names[c.amount] != "amount" {
			c.tax = l.findOf(grid.Number, "tax tax_total total_tax tax_amount vat")
		}
	}
	if c.customer == absent && l.isOfInvoices() {
		c.customer = l.findOf(grid.Text, "name")
	}
	isReport := ledgerReport.MatchString(l.Caption.Report)
	return c, c.customer != absent && c.amount != absent && max(c.date, c.start) != absent && !isReport
}

func (l *list) isOfInvoices() bool { return strings.Contains(strings.ToLower(l.Titles), "invoice") }

// An invoice is one row of an export.
type invoice struct {
	id, customer, currency, subscription string
	date, start, end                     book.Day
	amount                               float64 // 0 if it is not recurring revenue
	months                               float64 // as its interval or its description gives them
}

var (
	notOwed = regexp.MustCompile(`(?i)void|draft|uncollect|delet|fail|cancel|refunded`)
	// A list of sales has other transactions among its invoices.
	notSale = regexp.MustCompile(`(?i)^(payment|estimate|quote|bill|expense|deposit|refund|credit (memo|note))$`)
	oneOff  = regexp.MustCompile(`(?i)one.?(off|time)|set.?up|onboarding|implementation|training|consulting|` +
		`professional services|overage|usage|metered|prorat|(unused|remaining) time`)
)

// readInvoices spreads each recurring invoice evenly over the months that it pays for.
func (l *list) readInvoices() bool {
	c, ok := l.findInvoiceColumns()
	if !ok {
		return false
	}
	all := l.invoicesIn(c)
	if len(all) == 0 {
		return false
	}
	found := l.newCharges(book.Invoices, c.amount)
	switch {
	case c.start == absent || c.end == absent:
		found.Note = "The invoices have no service periods, so each counts in its month unless it names a longer term."
	case looksBack(all):
		lookForward(all)
	}
	fromSubscriptions := slices.ContainsFunc(all, func(in invoice) bool { return in.subscription != "" })
	days := make([]book.Day, len(all))
	for i, in := range all {
		days[i] = in.date
		if fromSubscriptions && in.subscription == "" {
			in.amount = 0
		}
		found.add(in.customer, in.currency, in.charge())
	}
	found.Last, found.Through = l.endOf(days)
	l.passOnWarnings(c.amount)
	return l.addBilling(found)
}

func (l *list) invoicesIn(c invoiceColumns) (all []invoice) {
	memo, excluded := intervalMemo{}, map[[2]string]bool{}
	for row := range l.Rows {
		in := invoice{
			id:           textIn(row, c.id),
			customer:     textIn(row, c.customer),
			currency:     l.currencyIn(row, c.currency, c.amount),
			subscription: textIn(row, c.subscription),
			start:        l.dayIn(row, c.start),
			end:          l.dayIn(row, c.end),
		}
		in.date = cmp.Or(l.dayIn(row, c.date), in.start)
		amount, ok := l.amountIn(row, c.amount)
		if !ok || in.date == 0 || in.customer == "" || notSale.MatchString(textIn(row, c.kind)) {
			continue
		}
		tax, _ := l.amountIn(row, c.tax)
		discount, _ := l.amountIn(row, c.discount)
		interval, text := textIn(row, c.interval), textIn(row, c.text)
		words := [2]string{textIn(row, c.status), cmp.Or(interval, text)}
		isExcluded, known := excluded[words]
		if !known {
			isExcluded = notOwed.MatchString(words[0]) || oneOff.MatchString(words[1])
			excluded[words] = isExcluded
		}
		if !isExcluded {
			in.amount = amount - tax - math.Abs(discount)
		}
		in.months = cmp.Or(memo.months(interval), math.Floor(memo.months(text)))
		all = append(all, in)
	}
	return all
}

// looksBack reports whether the periods end on the invoices' dates. Stripe's do: an invoice's own
// period is the one just past, while its subscription is charged for the one to come.
func looksBack(all []invoice) bool {
	ending, empty := 0, 0
	for _, in := range all {
		if in.end != 0 && in.end >= in.date-1 && in.end <= in.date {
			ending++
		}
		if in.start != 0 && in.start == in.end {
			empty++
		}
	}
	fromStripe := slices.ContainsFunc(all, func(in invoice) bool { return stripeID.MatchString(in.id) })
	return ending*10 >= len(all)*9 && (empty > 0 || fromStripe)
}

var stripeID = regexp.MustCompile(`^in_\w+$`)

// lookForward moves each period on by its own length. A first invoice has none, and takes that of the next.
func lookForward(all []invoice) {
	type payer struct{ customer, subscription string }
	lengths := map[payer]book.Day{}
	for _, in := range all {
		key := payer{in.customer, in.subscription}
		lengths[key] = max(lengths[key], in.end-in.start)
	}
	for i, in := range all {
		all[i].start, all[i].end = in.date, 0
		if length := cmp.Or(in.end-in.start, lengths[payer{in.customer, in.subscription}]); length > 0 {
			all[i].end = in.date + length
		}
	}
}

// charge returns the invoice as an amount a month. One that counts for nothing
// is kept all the same, since it may void the same invoice of an earlier file.
func (in invoice) charge() book.Charge {
	const daysInMonth, shortest, longest = 365.25 / 12, 26, 120
	key := fnv.New64a()
	_, _ = key.Write([]byte(cmp.Or(in.id, in.customer+in.date.String()))) // a hash never fails to write
	charge := book.Charge{Invoice: key.Sum64(), From: cmp.Or(in.start, in.date).Month()}
	months := max(in.months, 1) // weekly invoices add up within their month
	days := float64(in.end - in.start)
	if in.start != 0 && in.end != 0 {
		months = max(math.Round(days/daysInMonth), 1)
		if days < shortest && (in.months == 0 || in.months >= 1) { // a proration, or a charge for one day
			in.amount = 0
		}
	}
	months = min(months, longest)
	charge.To, charge.Monthly = charge.From+book.Month(months)-1, in.amount/months
	return charge
}
