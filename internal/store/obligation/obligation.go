// Package obligation keeps the dates that contracts bind the company to. Each has
// the clauses that it rests on, checked against their documents, and terms from
// which code works out its dates. Nothing here calls a model.
package obligation

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/text/deadline"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// Kind is that of obligations in the lineage graph.
const Kind lineage.Kind = "obligation"

// A Clause is a quotation from one version of a document.
type Clause struct {
	DocumentID int64  `json:"document_id"`
	Version    int64  `json:"version"`
	Document   string `json:"document"`
	Quote      string `json:"quote"`
}

func (c Clause) ref() lineage.Ref { return lineage.Document.Ref(c.DocumentID).At(c.Version) }

// An Obligation is a deadline, with the dates of the term that is running.
type Obligation struct {
	ID       int64
	Title    string
	Kind     string // "notice", "payment", "price" or "other"
	Terms    deadline.Terms
	Clauses  []Clause // the contract's first, then its amendments'
	Amount   string   // a decimal; empty if unknown
	Currency string
	PersonID int64 // who sees to it
	Person   string
	AuthorID int64 // who confirmed it
	Outdated bool  // a document that it quotes has a newer version
	DoneAt   time.Time
	Label    access.Label

	deadline.Dates
	DaysLeft int // until SendBy
	plan     deadline.Plan
}

// Ref names the obligation in the lineage graph.
func (o Obligation) Ref() lineage.Ref { return Kind.Ref(o.ID) }

// Done reports whether someone has said that nothing more is to be done.
func (o Obligation) Done() bool { return !o.DoneAt.IsZero() }

// Working says how the dates follow from the terms.
func (o Obligation) Working() string { return o.plan.Explain(o.Dates) }

// Doubts names what a person should check before relying on the dates.
func (o Obligation) Doubts() []string {
	var quoted []deadline.Length
	for _, clause := range o.Clauses {
		quoted = append(quoted, deadline.LengthsIn(clause.Quote)...)
	}
	var doubts []string
	for _, length := range []deadline.Length{o.plan.Notice, o.plan.Delivery} {
		if length.Count > 0 && !slices.Contains(quoted, length) {
			doubts = append(doubts, fmt.Sprintf("None of the quoted clauses says %s.", length))
		}
	}
	if o.Outdated {
		doubts = append(doubts, "The contract has a newer version. Check that the clause still stands.")
	}
	return doubts
}

// warnings are the days ahead at which an obligation comes up again.
var warnings = []int{0, 7, 30, 60}

// Warning returns the nearest of those days that has been reached, and whether it is time to bring the obligation up.
// One that was missed stays until it is done, or for a week if it comes round again.
func (o Obligation) Warning() (days int, reached bool) {
	const week = 7
	if o.Done() || o.plan.Renews.Count > 0 && o.DaysLeft < -week {
		return 0, false
	}
	for _, days := range warnings {
		if o.DaysLeft <= days {
			return days, true
		}
	}
	return 0, false
}

// Standing says how near the day to act is.
func (o Obligation) Standing() string {
	switch {
	case o.Done():
		return "done"
	case o.DaysLeft < 0:
		return "overdue since " + phrase.Day(o.SendBy)
	case o.DaysLeft == 0:
		return "due today"
	case o.DaysLeft == 1:
		return "due tomorrow"
	default:
		return fmt.Sprintf("due in %d days, on %s", o.DaysLeft, phrase.Day(o.SendBy))
	}
}

// mayChange reports whether a reader who sees the obligation may amend, finish or delete it.
func (o Obligation) mayChange(c access.Clearance) bool {
	return c.Level >= access.LevelLeadership || c.PersonID == o.PersonID || c.PersonID == o.AuthorID
}

// date works out the dates as they stand on a day, or on the day on which it was done.
func (o *Obligation) date(today time.Time) (err error) {
	if o.plan, err = o.Terms.Read(); err != nil {
		return err
	}
	o.Dates = o.plan.On(deadline.DayOf(cmp.Or(o.DoneAt, today)))
	o.DaysLeft = int(o.SendBy.Sub(deadline.DayOf(today)).Hours() / 24)
	return nil
}
