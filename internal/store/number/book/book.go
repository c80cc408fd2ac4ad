// Package book holds what one file says about the company's money: its statements, bank
// transactions and billing. Package recognise fills these types, and package ledger puts many
// files together. Content is stored with gob, so a field may be added but never renamed.
package book

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// A Scenario says whether figures happened or were planned. It is also what a file is marked as.
type Scenario string

// The scenarios. The values are public.
const (
	Actual Scenario = "actual"
	Budget Scenario = "budget"
)

// A Kind is a kind of file. The values are stored and public.
type Kind string

// The kinds.
const (
	ProfitAndLoss   Kind = "profit_and_loss"
	BalanceSheet    Kind = "balance_sheet"
	Model           Kind = "model"
	Bank            Kind = "bank"
	Subscriptions   Kind = "subscriptions"
	Invoices        Kind = "invoices"
	CustomerRevenue Kind = "revenue_by_customer"
)

// Name words the kind for a person.
func (k Kind) Name() string {
	switch k {
	case Model:
		return "budget or model"
	case Bank:
		return "bank export"
	case Subscriptions:
		return "subscription export"
	case Invoices:
		return "invoice export"
	}
	return strings.ReplaceAll(string(k), "_", " ")
}

// The ids of the built-in numbers. They are public.
const (
	Revenue               = "revenue"
	CostOfSales           = "cost_of_sales"
	GrossProfit           = "gross_profit"
	GrossMargin           = "gross_margin"
	OperatingExpenses     = "operating_expenses"
	NetIncome             = "net_income"
	Cash                  = "cash"
	NetBurn               = "net_burn"
	MoneyRaised           = "money_raised"
	Runway                = "runway_months"
	Customers             = "customers"
	MRR                   = "mrr"
	ARR                   = "arr"
	MRRNew                = "mrr_new"
	MRRExpansion          = "mrr_expansion"
	MRRReactivation       = "mrr_reactivation"
	MRRContraction        = "mrr_contraction"
	MRRChurn              = "mrr_churn"
	NetRetention          = "net_retention"
	GrossRetention        = "gross_retention"
	MonthlyNetRetention   = "monthly_net_retention"
	MonthlyGrossRetention = "monthly_gross_retention"
)

// Content is all that was recognised in one file.
type Content struct {
	Statements []Statement
	Exports    []Export
	Billing    []Billing
	// Notes say what was passed over or assumed, and what to do about it.
	Notes []string
}

// A Statement is a table with a line for each account or measure, and a column for each month.
type Statement struct {
	Kind     Kind
	Entity   string
	Currency string // a code, a sign, or empty if the file does not say
	Lines    []Line
	// Numbers has the built-in numbers that it gives, by id. Costs are positive.
	Numbers map[string][]Figure
}

// A Class is the part of a statement that a line is in.
type Class string

// The classes. A line of any other part has none.
const (
	Income     Class = "income"
	DirectCost Class = "direct cost"
	Expense    Class = "expense"
	Financing  Class = "financing" // a balance of money raised or borrowed
)

// A Line is one row of a statement.
type Line struct {
	Path    []string // its sections, and then its label
	Class   Class
	Total   bool
	Unit    string // "%", "count", or empty for money
	Figures []Figure
}

// Label returns the line's own name.
func (l Line) Label() string { return l.Path[len(l.Path)-1] }

// A Figure is a line's amount in one month.
type Figure struct {
	Month Month
	// Scenario is "actual", "budget" or "forecast" where the file says so.
	Scenario string
	Amount   float64
	Through  Day      // the last day that it covers, if that is before the month's end
	Places   []string // the cells that it is read from
}

// A Table says where the rows of a list stand in their file.
type Table struct {
	// Prefix is what a place in its sheet starts with, such as "Sheet1!".
	Prefix string
	Column int // of the amounts
}

// Place names a column's cells from one row to another, both counted from 0.
func (t Table) Place(column int, top, bottom int32) string {
	cells := extract.Range{Top: int(top), Bottom: int(bottom), Left: column, Right: column}
	return t.Prefix + extract.Sheet{}.Place(cells)
}

// An Export is the transactions of one bank account in one file.
type Export struct {
	Table
	Entity   string
	Currency string
	Account  string // as the file's content names it
	Hint     string // what the file's name suggests of the account
	Layout   string // its headings, which tell one bank's exports from another's
	// From and To are the days that it says it covers, if it says so.
	From, To      Day
	BalanceColumn int
	// BalancePlace is the one cell from which all balances were worked out, if the rows have none.
	BalancePlace string
	Transactions []Transaction // oldest first
}

// A Transaction is one movement of money. Amounts are in cents, and money out is negative.
type Transaction struct {
	Day        Day
	Amount     int64
	Balance    int64 // after it
	HasBalance bool
	Text       string
	Row        int32
	Column     int16 // of its amount
}

// Billing is what customers pay, from one list.
type Billing struct {
	Table
	Kind   Kind
	Entity string
	// First and Last are the months that it covers.
	First, Last Month
	Through     Day // the last day that it covers, if that is before the end of Last
	// OnlyCurrent says that it lists no cancelled subscription, and so shows no churn.
	OnlyCurrent bool
	IsRevenue   bool // its amounts are called revenue or sales
	Top, Bottom int32
	LastColumn  int // of the amounts, where the months are across
	Customers   []string
	Currencies  []string
	Charges     []Charge
	Note        string // how it was read
	Method      string // how the file itself says that it was counted
}

// Cells names the cells that hold its amounts.
func (b Billing) Cells() string {
	cells := extract.Range{Top: int(b.Top), Bottom: int(b.Bottom), Left: b.Column, Right: max(b.Column, b.LastColumn)}
	return b.Prefix + extract.Sheet{}.Place(cells)
}

// A Charge is an amount a month that a customer pays from one month's end to another's.
type Charge struct {
	Customer int32 // an index of Billing.Customers
	Currency int16 // an index of Billing.Currencies
	From, To Month
	Monthly  float64
	// Invoice is the same for the rows of one invoice, in whichever file they are.
	Invoice uint64
}

// A Summary says in brief what a file holds.
type Summary struct {
	Kinds  []Kind `json:"kinds"`
	Entity string `json:"entity,omitempty"`
	First  Month  `json:"first,omitempty"`
	Last   Month  `json:"last,omitempty"`
	// Suggested is what the file looks like. It is empty if nothing was recognised.
	Suggested Scenario `json:"suggested,omitempty"`
	Notes     []string `json:"notes,omitempty"`
}

// Summary returns the content in brief.
func (c Content) Summary() Summary {
	s := Summary{Notes: c.Notes}
	add := func(kind Kind, entity string, first, last Month, scenario Scenario) {
		s.Kinds = collect.Distinct(s.Kinds, kind)
		s.Entity = cmp.Or(s.Entity, entity)
		if s.First == 0 || first < s.First {
			s.First = first
		}
		s.Last = max(s.Last, last)
		if s.Suggested != Budget {
			s.Suggested = scenario
		}
	}
	for _, st := range c.Statements {
		first, last := st.Months()
		scenario := Actual
		if st.Kind == Model {
			scenario = Budget
		}
		add(st.Kind, st.Entity, first, last, scenario)
	}
	for _, e := range c.Exports {
		add(Bank, e.Entity, e.First().Month(), e.Last().Month(), Actual)
	}
	for _, b := range c.Billing {
		add(b.Kind, b.Entity, b.First, b.Last, Actual)
	}
	return s
}

// String words the summary: "profit and loss of Acme Inc., Sep 2026 to Oct 2026".
func (s Summary) String() string {
	if len(s.Kinds) == 0 {
		return "a file of no known kind"
	}
	text := phrase.List(s.Kinds, ", ", Kind.Name)
	if s.Entity != "" {
		text += " of " + s.Entity
	}
	return fmt.Sprintf("%s, %s", text, Span(s.First, s.Last))
}

// Continues reports whether a file is of the same kind and entity as another.
func (s Summary) Continues(other Summary) bool {
	sameKind := len(s.Kinds)+len(other.Kinds) == 0 ||
		slices.ContainsFunc(s.Kinds, func(kind Kind) bool { return slices.Contains(other.Kinds, kind) })
	return sameKind && SameEntity(s.Entity, other.Entity)
}

// Months returns the first and the last month that the statement has a figure for.
func (s Statement) Months() (first, last Month) {
	for _, line := range s.Lines {
		for _, f := range line.Figures {
			if first == 0 || f.Month < first {
				first = f.Month
			}
			last = max(last, f.Month)
		}
	}
	return first, last
}

// First returns the day of the export's first transaction.
func (e Export) First() Day { return e.Transactions[0].Day }

// Last returns the day of the export's last transaction.
func (e Export) Last() Day { return e.Transactions[len(e.Transactions)-1].Day }

// Cents returns an amount in hundredths.
func Cents(amount float64) int64 { return int64(math.Round(amount * 100)) }
