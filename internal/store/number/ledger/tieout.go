package ledger

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/number/book"
)

// A Difference is two sources that should agree, and do not.
type Difference struct {
	Number string // the id of the number that is in doubt
	About  string // its name
	Month  book.Month
	Unit   Unit
	// Books is the side that the ledger uses, and Other the one that differs from it.
	Books, Other Side
	// Hint says what usually explains such a difference.
	Hint string
}

// A Side is what one source says.
type Side struct {
	Name string // such as "the bank"
	Value
}

// Label returns who may know of the difference.
func (d Difference) Label() access.Label { return d.Books.Label.Join(d.Other.Label) }

// String words the difference, with both amounts.
func (d Difference) String() string {
	return fmt.Sprintf(
		"%s, %s: %s in %s, but %s in %s.",
		d.About,
		d.Month.Name(),
		Format(
			d.Books.Amount,
			d.Unit,
			d.Books.Currency,
		),
		d.Books.Name,
		Format(d.Other.Amount, d.Unit, d.Other.Currency),
		d.Other.Name,
	)
}

// tieOutCash compares a balance sheet's cash with the bank's.
func (b *builder) tieOutCash(stated, banked Value) {
	if math.Abs(stated.Amount-banked.Amount) >= 1 {
		b.differences = append(b.differences, Difference{
			Number: book.Cash, About: "Cash", Month: stated.Month, Unit: Money,
			Books: Side{"the balance sheet", stated}, Other: Side{"the bank", banked},
			Hint: "An account may have no export, or a payment may not have cleared.",
		})
	}
}

var recurringLine = regexp.MustCompile(`subscription|recurring|saas|licen[sc]e|membership`)

// tieOutBilling compares recurring revenue with MRR. A month earns something between its opening and its closing MRR.
func (b *builder) tieOutBilling() {
	const tolerance = 0.02
	for _, closing := range b.Get(book.MRR).In(book.Actual) {
		earned, found := b.recurringRevenue(closing.Month)
		isBilling := slices.Contains(billingKinds, closing.kind)
		if !found || !isBilling || earned.Partial || closing.Partial || earned.Currency != closing.Currency {
			continue
		}
		opening, opens := b.Get(book.MRR).At(closing.Month-1, book.Actual)
		if !opens {
			opening = closing
		}
		least, most := min(opening.Amount, closing.Amount), max(opening.Amount, closing.Amount)
		if earned.Amount < least*(1-tolerance) || earned.Amount > most*(1+tolerance) {
			b.differences = append(b.differences, Difference{
				Number: book.MRR, About: "Recurring revenue", Month: closing.Month, Unit: Money,
				Books: Side{"billing", closing}, Other: Side{"the profit and loss", earned},
				Hint: "One of them may hold other currencies, one-off sales, discounts or credit notes.",
			})
		}
	}
}

// recurringRevenue adds up the lines of income that are named as recurring, or else returns all revenue.
func (b *builder) recurringRevenue(month book.Month) (Value, bool) {
	revenue, found := b.Get(book.Revenue).At(month, book.Actual)
	sum := revenue.holder().value(month, book.Actual, revenue.kind)
	for _, n := range b.Numbers {
		v, has := n.At(month, book.Actual)
		if has && n.class == book.Income && !n.total && v.holder() == sum.holder() && recurringLine.MatchString(n.ID) {
			sum.Amount += v.Amount
			sum.Cells = append(sum.Cells, v.Cells...)
			sum.restsOn(v.Files...)
			sum.Partial = v.Partial
		}
	}
	if len(sum.Cells) == 0 || len(revenue.Inputs) > 0 {
		sum = revenue
	}
	return sum, found && revenue.kind == book.ProfitAndLoss
}

// Written is what the company's profile says, by the ids of the numbers.
type Written map[string]float64

// Differences returns all that does not tie out, the latest month first, and then where the profile differs.
func (l *Ledger) Differences(profile Written) []Difference {
	const tolerance = 0.03 // a profile's figures are round
	all := slices.Clone(l.differences)
	slices.SortStableFunc(all, func(a, b Difference) int { return int(b.Month - a.Month) })
	for _, id := range []string{book.ARR, book.NetBurn, book.Runway} {
		v, known := l.Headline(id)
		written, isWritten := profile[id]
		if !known || !isWritten || math.Abs(written-v.Amount) <= max(0.5, tolerance*math.Abs(v.Amount)) {
			continue
		}
		n := l.Get(id)
		all = append(all, Difference{
			Number: id,
			About:  n.Name,
			Month:  v.Month,
			Unit:   n.Unit,
			Books:  Side{"the books", v},
			Other: Side{
				"the company profile",
				Value{Amount: written, Currency: v.Currency, Formula: "company/profile.yaml"},
			},
			Hint: "Cabinet uses the books.",
		})
	}
	return all
}

// Headline returns a number's latest complete actual value, if it is in the workspace's currency.
// Runway has none once burn has stopped, whatever it was before.
func (l *Ledger) Headline(id string) (Value, bool) {
	v, known := l.Get(id).Latest()
	if burn, _ := l.Get(book.NetBurn).Latest(); id == book.Runway && burn.Month > v.Month {
		if _, hasCash := l.Get(book.Cash).At(burn.Month, book.Actual); hasCash {
			return Value{}, false
		}
	}
	return v, known && (v.Currency == "" || v.Currency == l.Currency)
}
