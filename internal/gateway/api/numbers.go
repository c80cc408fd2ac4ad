package api

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/number"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A Number is one measure of the company, by month.
type Number struct {
	ID         string        `json:"id"`
	Name       string        `json:"name"`
	Unit       ledger.Unit   `json:"unit"              enum:"currency,%,months,count,ratio" doc:"A percentage is in points: 12.5 is 12.5%."`
	Group      ledger.Group  `json:"group"             enum:"built_in,own,line"`
	Definition string        `json:"definition"`
	Missing    string        `json:"missing,omitempty"                                      doc:"What the files cannot show of it, and what would."`
	Shared     bool          `json:"shared,omitempty"                                       doc:"The team sees its values without their sources."`
	Values     []NumberValue `json:"values"                                                 doc:"At most one for each month and scenario, oldest first."`
	Parts      []NumberValue `json:"parts,omitempty"                                        doc:"Each entity's and currency's own values, where there are several."`
}

// A NumberValue is a number in one month.
type NumberValue struct {
	Period   string        `json:"period"            doc:"YYYY-MM"`
	Scenario book.Scenario `json:"scenario"                                                                       enum:"actual,budget"`
	Value    float64       `json:"value"`
	Currency string        `json:"currency"`
	Entity   string        `json:"entity"`
	Source   string        `json:"source"`
	Partial  bool          `json:"partial,omitempty" doc:"The files cover only some of the month."`
	Note     string        `json:"note,omitempty"    doc:"What it leaves out."`
	Formula  string        `json:"formula,omitempty" doc:"Given only for one number at a time, as are the cells."`
	Cells    []numberCell  `json:"cells,omitempty"`
}

type numberCell struct {
	Document string   `json:"document"`
	ID       int64    `json:"document_id"`
	Version  int64    `json:"version"`
	Place    string   `json:"place"`
	What     string   `json:"what"`
	Amount   *float64 `json:"amount,omitempty"`
	LeftOut  string   `json:"left_out,omitempty" doc:"Why it is not counted."`
}

// A Restatement is a change to a month that was complete.
type Restatement struct {
	Number    string        `json:"number"`
	Name      string        `json:"name"`
	Period    string        `json:"period"`
	Scenario  book.Scenario `json:"scenario"`
	Old       float64       `json:"old"`
	New       float64       `json:"new"`
	OldSource string        `json:"old_source"`
	NewSource string        `json:"new_source"`
	At        string        `json:"at"`
	Text      string        `json:"text"`
}

// A Difference is two sources that should agree, and do not.
type Difference struct {
	Number string      `json:"number"`
	Period string      `json:"period"`
	Text   string      `json:"text"`
	Books  NumberValue `json:"books"`
	Other  NumberValue `json:"other"`
}

// A NumberList is the whole ledger.
type NumberList struct {
	Numbers      []Number      `json:"numbers"`
	Currency     string        `json:"currency"`
	LatestMonth  string        `json:"latest_month,omitempty" doc:"The latest that is complete."`
	Stale        bool          `json:"stale"                  doc:"That month ended more than a month ago."`
	Restatements []Restatement `json:"restatements"`
	Differences  []Difference  `json:"differences"`
}

type cohortCell struct {
	Cohort    string  `json:"cohort"`
	Period    string  `json:"period"`
	Customers int     `json:"customers"`
	Amount    float64 `json:"amount"`
}

type cohortList struct {
	Cohorts  []cohortCell `json:"cohorts"`
	Currency string       `json:"currency"`
	Missing  string       `json:"missing,omitempty"`
}

type numberPath struct {
	ID string `path:"id" doc:"An id or a name."`
}

type numberSharing struct {
	ID   string `path:"id"`
	Body struct {
		Shared bool `json:"shared"`
	}
}

type bookEntry struct {
	ID   int64            `json:"id"`
	Kind number.EntryKind `json:"kind"`
	Text string           `json:"text"`
	By   string           `json:"by"`
	At   string           `json:"at"`
}

type bookEntries struct {
	Entries []bookEntry `json:"entries"`
}

type bookProposal struct {
	Body struct {
		Kind     number.EntryKind `json:"kind" enum:"value,rate,definition,mapping,rule"`
		Name     string           `json:"name,omitempty" doc:"The number, the budget line, or the entity of a rate."`
		Period   string           `json:"period,omitempty" doc:"A value's month, or the first of a rate."`
		Scenario string           `json:"scenario,omitempty"`
		Amount   *float64         `json:"amount,omitempty"`
		Currency string           `json:"currency,omitempty"`
		Unit     string           `json:"unit,omitempty" doc:"For a new number: currency, percent, months, count or ratio."`
		Note     string           `json:"note,omitempty" doc:"A definition's meaning, a rate's source or a value's reason."`
		Formula  string           `json:"formula,omitempty"`
		Query    string           `json:"query,omitempty"`
		Accounts []string         `json:"accounts,omitempty"`
		Text     string           `json:"text,omitempty" doc:"What the descriptions of a rule's transactions hold."`
		Class    string           `json:"class,omitempty" doc:"operating, financing or transfer."`
	}
}

type numbers struct {
	s     *Server
	store *number.Store
}

// Numbers adds the routes of the company's numbers.
func Numbers(s *Server, store *number.Store) {
	h := numbers{s, store}
	Route(s, "GET /numbers", "List the company's numbers by month", h.list)
	Route(s, "GET /numbers/cohorts", "List customers and MRR by first month", h.cohorts)
	Raw(s, "GET /numbers/download", "Download the numbers as XLSX", h.download)
	Route(s, "GET /numbers/entries", "List what people have added to the books", h.entries, ForLeadership)
	Route(s, "POST /numbers/entries", "Add a value, a rate, a definition, a mapping or a rule", h.add, ForLeadership)
	Action(s, "DELETE /numbers/entries/{id}", "Remove an entry from the books", h.remove, ForLeadership)
	Route(s, "GET /numbers/{id}", "Show one number, with the cells behind each value", h.one)
	Action(s, "PATCH /numbers/{id}", "Share a number with the team, without its sources", h.share, ForOwner)
}

func valueOf(v ledger.Value) NumberValue {
	return NumberValue{
		Period: v.Month.String(), Scenario: v.Scenario, Value: v.Amount, Currency: v.Currency, Entity: v.Entity,
		Source: v.Source(), Partial: v.Partial, Note: v.Note(),
	}
}

func valueWithCells(v ledger.Value) NumberValue {
	view := valueOf(v)
	view.Formula = v.Formula
	view.Cells = List(v.AllCells(), func(c ledger.Cell) numberCell {
		return numberCell{c.File.Name, c.File.ID, c.File.Version, c.Place, c.What, c.Amount, c.LeftOut}
	})
	return view
}

func numberOf(n *ledger.Number, value func(ledger.Value) NumberValue) Number {
	return Number{
		ID: n.ID, Name: n.Name, Unit: n.Unit, Group: n.Group, Definition: n.Definition, Missing: n.Missing,
		Shared: n.Shared, Values: List(n.Values, value), Parts: List(n.Parts, value),
	}
}

type numberFilter struct {
	Name   string `query:"name"   doc:"Only the number with this id or name."`
	Period string `query:"period" doc:"Only these months, such as 2026-10, Q3 2026 or 2026-01..2026-06; or latest."`
	Lines  bool   `query:"lines"  doc:"false leaves out the lines of the statements."                               default:"true"`
}

// apply narrows a ledger's numbers to those that are asked for.
func (f numberFilter) apply(l *ledger.Ledger) (all []*ledger.Number, err error) {
	first, last, isPeriod := l.MonthsIn(f.Period)
	if !isPeriod && f.Period != "" && f.Period != "latest" {
		return nil, fault.Invalid(
			"%q is not a period. Give one such as 2026-10, Q3 2026 or 2026-01..2026-06.",
			f.Period,
		)
	}
	var named *ledger.Number
	if f.Name != "" {
		if named, err = number.Named(l, f.Name); err != nil {
			return nil, err
		}
	}
	for _, n := range l.Numbers {
		if named != nil && n != named || named == nil && n.Group == ledger.Line && !f.Lines {
			continue
		}
		latest, _ := n.Latest()
		if f.Period == "latest" {
			first, last = latest.Month, latest.Month
		}
		outside := func(v ledger.Value) bool { return f.Period != "" && (v.Month < first || v.Month > last) }
		narrowed := *n
		narrowed.Values = slices.DeleteFunc(slices.Clone(n.Values), outside)
		narrowed.Parts = slices.DeleteFunc(slices.Clone(n.Parts), outside)
		all = append(all, &narrowed)
	}
	return all, nil
}

func (h numbers) list(ctx context.Context, by people.Person, in *numberFilter) (NumberList, error) {
	l, err := h.store.Books(ctx, by.Clearance())
	if err != nil {
		return NumberList{}, err
	}
	wanted, err := in.apply(l)
	if err != nil {
		return NumberList{}, err
	}
	list := NumberList{Currency: l.Currency, Stale: l.Stale(h.store.Clock.Now())}
	if latest := l.LatestMonth(); latest != 0 {
		list.LatestMonth = latest.String()
	}
	list.Numbers = List(wanted, func(n *ledger.Number) Number { return numberOf(n, valueOf) })
	list.Restatements = List(l.Restatements, func(r ledger.Restatement) Restatement {
		return Restatement{
			Number:    r.ID,
			Name:      r.Name,
			Period:    r.New.Month.String(),
			Scenario:  r.New.Scenario,
			Old:       r.Old.Amount,
			New:       r.New.Amount,
			OldSource: r.Old.Source(),
			NewSource: r.New.Source(),
			At:        Timestamp(r.At),
			Text:      r.String(),
		}
	})
	list.Differences = List(h.store.Differences(by.Clearance(), l), func(d ledger.Difference) Difference {
		d.Other.Month, d.Other.Scenario = d.Month, book.Actual
		return Difference{d.Number, d.Month.String(), d.String(), valueOf(d.Books.Value), valueOf(d.Other.Value)}
	})
	return list, nil
}

func (h numbers) one(ctx context.Context, by people.Person, in *numberPath) (Number, error) {
	l, err := h.store.Books(ctx, by.Clearance())
	if err != nil {
		return Number{}, err
	}
	n, err := number.Named(l, in.ID)
	if err != nil {
		return Number{}, err
	}
	return numberOf(n, valueWithCells), nil
}

func (h numbers) download(ctx context.Context, by people.Person, _ *None) (*documentFile, error) {
	const xlsx = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	l, err := h.store.Books(ctx, by.Clearance())
	if err != nil {
		return nil, err
	}
	file, err := number.Workbook(l)
	return &documentFile{xlsx, `attachment; filename="numbers.xlsx"`, file}, err
}

func (h numbers) cohorts(ctx context.Context, by people.Person, _ *None) (cohortList, error) {
	l, err := h.store.Books(ctx, by.Clearance())
	if err != nil {
		return cohortList{}, err
	}
	list := cohortList{Cohorts: []cohortCell{}, Currency: l.Cohorts.Currency, Missing: l.Cohorts.Missing}
	for _, row := range l.Cohorts.Rows {
		for k, amount := range row.Amounts {
			month := row.Month + book.Month(k)
			list.Cohorts = append(
				list.Cohorts,
				cohortCell{row.Month.String(), month.String(), row.Customers[k], math.Round(amount*100) / 100},
			)
		}
	}
	return list, nil
}

func entryOf(e number.Entry) bookEntry {
	return bookEntry{e.Entry, e.Kind, e.Words(), e.By, Timestamp(e.At)}
}

func (h numbers) entries(ctx context.Context, by people.Person, _ *None) (bookEntries, error) {
	all, err := h.store.Entries(ctx, by.Clearance())
	slices.Reverse(all)
	return bookEntries{List(all, entryOf)}, err
}

func (h numbers) add(ctx context.Context, by people.Person, in *bookProposal) (bookEntry, error) {
	e, err := h.store.Prepare(ctx, by.Clearance(), number.Proposal(in.Body))
	if err == nil {
		e, err = h.store.Add(ctx, e, by.Name, access.Label{})
	}
	if err != nil {
		return bookEntry{}, err
	}
	h.s.record(ctx, "books", by.Name, fmt.Sprintf("Added entry %d (%s) to the books", e.Entry, e.Kind))
	return entryOf(e), nil
}

func (h numbers) remove(ctx context.Context, by people.Person, in *IDPath) error {
	err := h.store.Remove(ctx, by.Clearance(), in.ID)
	if err == nil {
		h.s.record(ctx, "books", by.Name, fmt.Sprintf("Removed entry %d from the books", in.ID))
	}
	return err
}

func (h numbers) share(ctx context.Context, by people.Person, in *numberSharing) error {
	err := h.store.Share(ctx, by.Clearance(), in.ID, by.Name, in.Body.Shared)
	if err == nil {
		h.s.record(ctx, "books", by.Name, fmt.Sprintf("Set whether the team sees %s to %t", in.ID, in.Body.Shared))
	}
	return err
}
