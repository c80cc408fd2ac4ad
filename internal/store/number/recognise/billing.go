package recognise

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/text/grid"
)

// What billing systems call their columns, the best name first.
const (
	customerNames = "customer_id customer customer_number client_id account_id customer_name client client_name " +
		"contact_name customer_email company company_name account_name user_id subscriber subscriber_id kunde"
	intervalNames = "interval plan_interval billing_interval billing_period_unit billing_period billing_cycle " +
		"billing_frequency frequency billing period term"
	intervalCountNames = "interval_count plan_interval_count billing_period"
	statusNames        = "status subscription_status invoice_status state"
)

// A charges gathers the rows of a billing list.
type charges struct {
	book.Billing
	customers map[string]int32
}

func (l *list) newCharges(kind book.Kind, amounts int) *charges {
	return &charges{
		Billing: book.Billing{
			Table:  l.table(amounts),
			Kind:   kind,
			Entity: keep(l.Caption.Entity),
			Top:    int32(l.Top),
			Bottom: int32(l.Bottom),
		},
		customers: map[string]int32{},
	}
}

func (c *charges) add(customer, currency string, charge book.Charge) {
	// A name that was typed twice may differ in its case, its spaces, the form of its letters or a last full stop.
	customer = strings.TrimSuffix(strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(customer))), " "), ".")
	index, known := c.customers[customer]
	if !known {
		index = int32(len(c.Customers))
		c.customers[customer] = index
		c.Customers = append(c.Customers, keep(customer))
	}
	c.Currencies = collect.Distinct(c.Currencies, currency)
	charge.Customer, charge.Currency = index, int16(slices.Index(c.Currencies, currency))
	c.Charges = append(c.Charges, charge)
	if c.First == 0 || charge.From < c.First {
		c.First = charge.From
	}
}

// addBilling keeps a list that has any charge.
func (r *reader) addBilling(c *charges) bool {
	if len(c.Charges) == 0 || c.First > c.Last {
		return false
	}
	r.content.Billing = append(r.content.Billing, c.Billing)
	return true
}

// intervals gives the months in each interval of billing. Those that hold another's word come first.
var intervals = []struct {
	words  *regexp.Regexp
	months float64
}{
	{regexp.MustCompile(`(?i)semi.?annual|half.?year`), 6},
	{regexp.MustCompile(`(?i)quarter`), 3},
	{regexp.MustCompile(`(?i)year|annual|\byr\b`), 12},
	{regexp.MustCompile(`(?i)month|\bmo\b`), 1},
	{regexp.MustCompile(`(?i)week`), 12.0 / 52},
	{regexp.MustCompile(`(?i)\bday|daily`), 12.0 / 365},
}

var leadingCount = regexp.MustCompile(`(?i)^(?:every )?(\d{1,2})[ -]`)

// intervalMemo reads each wording of an interval once.
type intervalMemo map[string]float64

// months returns the length of an interval such as "year" or "3 months", or 0.
func (memo intervalMemo) months(text string) float64 {
	months, known := memo[text]
	if known {
		return months
	}
	for _, interval := range intervals {
		if interval.words.MatchString(text) {
			months = interval.months
			break
		}
	}
	if match := leadingCount.FindStringSubmatch(text); match != nil {
		count, _ := strconv.Atoi(match[1]) // the pattern allows only digits
		months *= float64(count)
	}
	memo[text] = months
	return months
}

// subscriptionColumns are those of a subscription export.
type subscriptionColumns struct {
	customer, currency, status                int
	monthly, yearly, price, quantity, off     int
	interval, intervalCount, plan             int
	start, trialEnd, ended, cancelled, period int
}

func (l *list) findSubscriptionColumns() (c subscriptionColumns, ok bool) {
	c = subscriptionColumns{
		customer: l.find(customerNames),
		currency: l.find(currencyNames + " plan_currency"),
		status:   l.findOf(grid.Text, statusNames),
		monthly:  l.findOf(grid.Number, "mrr monthly_amount monthly_recurring_revenue monthly_fee monthly_price"),
		yearly:   l.findOf(grid.Number, "arr annual_value acv"),
		price: l.findOf(grid.Number,
			"amount unit_amount plan_amount plan_unit_price unit_price price amount_cents unit_amount_cents"),
		quantity:      l.findOf(grid.Number, "quantity plan_quantity qty seats"),
		off:           l.findOf(grid.Number, "percent_off coupon_percent_off discount_percent discount_pct"),
		interval:      l.findOf(grid.Text, intervalNames),
		intervalCount: l.findOf(grid.Number, intervalCountNames),
		plan:          l.findOf(grid.Text, "plan plan_name plan_id price_id product"),
		start: l.find("start_date started_at start started subscription_start subscription_start_date " +
			"activated_at contract_start contract_start_date created created_at created_date"),
		trialEnd: l.find("trial_end trial_end_date trial_ends_at"),
		ended: l.find("ended_at ended end_date end subscription_end subscription_end_date churn_date churned_at " +
			"contract_end contract_end_date"),
		cancelled: l.find("canceled_at cancelled_at canceled cancelled cancel_date cancellation_date " +
			"canceled_date cancelled_date"),
		period: l.find("current_period_start current_term_start"),
	}
	recurs := c.monthly != absent || c.yearly != absent || c.price != absent && c.interval != absent
	lasts := max(c.status, c.ended, c.cancelled) != absent
	isInvoices := l.find("invoice_id invoice_number period_start amount_due amount_paid") != absent
	return c, c.customer != absent && c.start != absent && recurs && lasts && !isInvoices
}

var (
	neverPaid = regexp.MustCompile(`(?i)trial|incomplete|future|pending|scheduled|not.?started|draft`)
	stopped   = regexp.MustCompile(`(?i)cancel|churn|ended|expired|unpaid|paused|inactive|terminated|lost`)
)

// open is the last month of a subscription that has not ended.
const open = book.Month(math.MaxInt32)

// readSubscriptions reads a snapshot. A subscription counts at each month's end from its start until it stops.
func (l *list) readSubscriptions() bool {
	c, ok := l.findSubscriptionColumns()
	if !ok {
		return false
	}
	amounts := cmp.Or(c.monthly+1, c.price+1, c.yearly+1) - 1
	found := l.newCharges(book.Subscriptions, amounts)
	memo, states := intervalMemo{}, map[string][2]bool{}
	var events []book.Day
	var undated []int // the charges that have stopped, on a day that is not given
	unread := 0
	found.OnlyCurrent = true
	for row := range l.Rows {
		status := textIn(row, c.status)
		state, known := states[status]
		if !known {
			state = [2]bool{neverPaid.MatchString(status), stopped.MatchString(status)}
			states[status] = state
		}
		isTrial, hasStopped := state[0], state[1]
		start, customer := l.dayIn(row, c.start), textIn(row, c.customer)
		monthly, priced := l.monthlyPrice(row, c, memo)
		if isTrial {
			continue
		}
		if start == 0 || customer == "" || !priced {
			unread++
			continue
		}
		events = append(events, start, max(start, l.dayIn(row, c.period)))
		charge := book.Charge{From: max(start, l.dayIn(row, c.trialEnd)).Month(), To: open, Monthly: monthly}
		// A subscription that is set to end with its period has a date of cancelling, and is still paid for.
		end := cmp.Or(l.dayIn(row, c.ended), l.dayIn(row, c.cancelled))
		if end != 0 && c.ended != absent && strings.HasPrefix(l.names[c.ended], "contract") {
			end++ // a contract still runs on its last day
		}
		if hasStopped {
			end = cmp.Or(end, l.dayIn(row, c.period))
		}
		switch {
		case end != 0 && (hasStopped || c.status == absent):
			charge.To, found.OnlyCurrent = end.Month()-1, false
			if hasStopped || c.cancelled != absent {
				events = append(events, end)
			}
		case hasStopped:
			undated = append(undated, len(found.Charges))
		}
		found.add(customer, l.currencyIn(row, c.currency, amounts), charge)
	}
	if len(events) == 0 {
		return false
	}
	found.Last, found.Through = l.endOf(events)
	for _, i := range undated {
		found.Charges[i].To = found.Last - 1
	}
	if len(undated) > 0 {
		l.note("%d stopped subscriptions have no end date, and count as lost in %s.", len(undated), found.Last.Name())
	}
	if unread > 0 {
		l.note("%d subscriptions lack a customer, a start, a price or an interval, and are left out.", unread)
	}
	return l.addBilling(found)
}

// monthlyPrice returns what a subscription brings in a month.
func (l *list) monthlyPrice(row grid.Row, c subscriptionColumns, memo intervalMemo) (float64, bool) {
	if monthly, _ := l.amountIn(row, c.monthly); monthly != 0 { // some systems show 0 once it is cancelled
		return monthly, true
	}
	price, priced := l.amountIn(row, c.price)
	months := cmp.Or(memo.months(textIn(row, c.interval)), memo.months(textIn(row, c.plan)))
	if !priced || months == 0 {
		yearly, ok := l.amountIn(row, c.yearly)
		_, isFree := l.amountIn(row, c.monthly)
		return yearly / 12, ok || isFree
	}
	if count, _ := numberIn(row, c.intervalCount); count > 0 {
		months *= count
	}
	if quantity, ok := numberIn(row, c.quantity); ok {
		price *= quantity
	}
	if off, _ := numberIn(row, c.off); off > 0 {
		if !strings.Contains(l.written(row, c.off), "%") {
			off /= 100
		}
		price *= max(0, 1-off)
	}
	return price / months, true
}

var revenueWords = regexp.MustCompile(`(?i)revenue|sales|income|umsatz`)

// readCustomerMonths reads a list with a row for each customer and month.
func (l *list) readCustomerMonths() bool {
	customer := l.find(customerNames + " account name")
	month := l.find("month period year_month date_month billing_month revenue_month month_start month_end monat")
	amounts := l.findOf(grid.Number, "mrr monthly_recurring_revenue amount revenue recurring_revenue sales "+
		"net_revenue value total billed umsatz")
	if month == absent && l.find("mrr") != absent {
		month = l.find("date")
	}
	if min(customer, month, amounts) == absent || l.find("invoice_id invoice_number") != absent {
		return false
	}
	aboutCustomers := l.find(customerNames) != absent || l.names[amounts] == "mrr" || l.names[amounts] == "revenue"
	if !aboutCustomers {
		return false
	}
	found := l.newCharges(book.CustomerRevenue, amounts)
	found.Method = l.method()
	found.IsRevenue = revenueWords.MatchString(l.names[amounts]) && !strings.Contains(l.names[amounts], "recurring")
	currency, year := l.find(currencyNames), l.findOf(grid.Number, "year jahr")
	unread := 0
	for row := range l.Rows {
		amount, ok := l.amountIn(row, amounts)
		day, name := l.dayIn(row, month), textIn(row, customer)
		if day == 0 && year != absent {
			day = parseDay(fmt.Sprintf("%s-%02s", textIn(row, year), textIn(row, month)))
		}
		switch {
		case amount != 0 && (day == 0 || name == ""):
			unread++
		case ok && day != 0 && name != "":
			m := day.Month()
			found.add(name, l.currencyIn(row, currency, amounts), book.Charge{From: m, To: m, Monthly: amount})
			found.Last = max(found.Last, m)
		}
	}
	if unread > 0 && len(found.Charges) > 0 {
		l.note("%d rows have an amount but lack a customer or a month, and are left out.", unread)
	}
	l.passOnWarnings(amounts)
	return l.addBilling(found)
}
