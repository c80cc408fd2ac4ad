package watch

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/work/alert"
	"github.com/cabinet/cabinet/internal/work/watch/condition"
)

// A reading is a number's value in its latest complete actual month.
type reading struct {
	isKnown bool
	month   book.Month
	amount  float64
	written string // "19.2 months"
	words   string // "Runway was 19.2 months in October 2026."
	key     string // changes whenever the month or the amount does
	refs    []lineage.Ref
	label   access.Label
}

func readingOf(books *ledger.Ledger, id string) reading {
	n := books.Get(id)
	v, isKnown := n.Latest()
	// The books give no runway for a month in which cash is not falling, and an earlier month's would be wrong.
	cash, _ := books.Get(book.Cash).Latest()
	burn, hasBurn := books.Get(book.NetBurn).At(cash.Month, book.Actual)
	isEndless := id == book.Runway && hasBurn && !burn.Partial && cash.Month > v.Month && cash.Currency == burn.Currency
	r := reading{isKnown: true, month: v.Month, amount: v.Amount, refs: v.Refs(), label: v.Label}
	switch {
	case isEndless:
		r.month, r.amount, r.written = cash.Month, math.Inf(1), "unlimited"
		r.refs, r.label = collect.Distinct(cash.Refs(), burn.Refs()...), cash.Label.Join(burn.Label)
	case !isKnown:
		return reading{words: "It cannot be tested: the books that are shared with you have no complete month of this number."}
	default:
		r.written = n.Format(v)
	}
	r.words = fmt.Sprintf("%s was %s in %s.", n.Name, r.written, r.month.Name())
	r.key = fmt.Sprint(r.month, " ", r.amount)
	return r
}

func (r reading) state(rule condition.Condition) State {
	switch {
	case !r.isKnown:
		return Untested
	case rule.Holds(r.amount):
		return Holding
	}
	return Broken
}

// testConditions tests every confirmed condition on the latest value of its number.
func (s *Service) testConditions(ctx context.Context) error {
	all, err := conditions(ctx, s.DB, `confirmed`)
	for _, cond := range all {
		if cond.GoalID != 0 {
			err = errors.Join(err, s.grade(ctx, cond))
		} else {
			err = errors.Join(err, fault.UnlessGone(s.test(ctx, cond)))
		}
	}
	return err
}

// test reports a condition that a new value breaks. It is then not reported again until it has held once more.
func (s *Service) test(ctx context.Context, cond Condition) error {
	c, err := s.clearanceOf(ctx, cond.PersonID)
	if err != nil {
		return err
	}
	var decision memory.Memory
	if cond.DecisionID != 0 {
		if decision, c, err = s.standing(ctx, cond.DecisionID); err != nil {
			return err
		}
	}
	books, err := s.Numbers.Books(ctx, c)
	if err != nil {
		return err
	}
	now := readingOf(books, cond.Number)
	if !now.isKnown || now.key == cond.tested {
		return nil
	}
	isBroken := now.state(cond.Condition) == Broken
	isNews := isBroken && !cond.reported
	if isNews {
		cond.breaches++
	}
	return s.writeConditions(ctx, func(tx *db.Tx) error {
		changed, err := tx.Exec(ctx, `UPDATE conditions SET tested = $3, reported = $4, breaches = $5 WHERE id = $1 AND tested = $2`,
			cond.ID, cond.tested, now.key, isBroken, cond.breaches)
		if err != nil || changed == 0 || !isNews { // another replica was first
			return err
		}
		reason := fmt.Sprintf("Its condition (%s) no longer holds. %s", cond.Words, now.words)
		if cond.DecisionID != 0 {
			return s.reopen(ctx, tx, decision, reopening{reason: reason, label: now.label}, now.refs)
		}
		_, err = s.Alerts.Raise(ctx, tx, alert.Alert{
			Event: alert.Event{
				Source: "condition", ExternalID: fmt.Sprint(cond.ID, "/", cond.breaches), Subject: cond.Words,
				Label: access.PrivateTo(cond.PersonID).Join(now.label), MadeFrom: now.refs,
			},
			Severity: alert.High, Headline: strings.TrimSuffix(now.words, "."),
			Body: "You asked to be told unless this holds: " + cond.Words + ".",
		})
		return err
	})
}

// standing returns a decision that has not been superseded, with the clearance of its best-informed reader.
func (s *Service) standing(ctx context.Context, id int64) (memory.Memory, access.Clearance, error) {
	m, err := s.Memory.Load(ctx, s.DB, id)
	if err != nil {
		return m, access.Clearance{}, err
	}
	c, err := s.readerOf(ctx, m.Label)
	if err != nil {
		return m, c, err
	}
	if m, err = s.Memory.Get(ctx, c, id); err == nil && (m.SupersededBy != 0 || m.Declined) {
		err = fault.ErrNotFound
	}
	return m, c, err
}
