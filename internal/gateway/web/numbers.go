package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/number"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
)

// A numbersPage is one month of the company's numbers.
type numbersPage struct {
	*Visit
	*ledger.Ledger
	month       book.Month
	offers      []number.Standing
	differences []ledger.Difference
}

// A numberPage is one number, and one of its values with the cells behind it.
type numberPage struct {
	*Visit
	*ledger.Number
	books  *ledger.Ledger
	chosen ledger.Value // it has no month if the number has no value
}

// A ledgerPage lists every number, the files of the books, and what people have added.
type ledgerPage struct {
	*Visit
	*ledger.Ledger
	entries []number.Entry
}

// Numbers adds the pages of the company's numbers.
func Numbers(s *Site, store *number.Store) {
	s.Page("/app/numbers", access.LevelTeam, func(v *Visit) (View, error) {
		l, err := store.Books(v.Ctx, v.Clearance)
		if err != nil {
			return View{}, err
		}
		asked, _ := book.ParseMonth(v.Query("month"))
		p := numbersPage{Visit: v, Ledger: l, month: cmp.Or(asked, l.LatestMonth(), book.MonthOf(v.Now)-1)}
		p.differences = slices.DeleteFunc(store.Differences(v.Clearance, l), func(d ledger.Difference) bool {
			return d.Month != p.month && (asked != 0 || d.Month < p.month)
		})
		p.offers, err = store.Offers(v.Ctx, v.Clearance)
		return View{Title: "Numbers", Body: p.render()}, err
	})
	s.Page("/app/numbers/cohorts", access.LevelTeam, func(v *Visit) (View, error) {
		l, err := store.Books(v.Ctx, v.Clearance)
		return View{Title: "Cohorts", Body: cohortsPage(l)}, err
	})
	s.Page("/app/numbers/list", access.LevelTeam, func(v *Visit) (View, error) {
		l, booksErr := store.Books(v.Ctx, v.Clearance)
		entries, err := store.Entries(v.Ctx, v.Clearance)
		return View{Title: "All numbers", Body: ledgerPage{v, l, entries}.render()}, errors.Join(booksErr, err)
	})
	s.Page("/app/numbers/{id}", access.LevelTeam, func(v *Visit) (View, error) {
		l, err := store.Books(v.Ctx, v.Clearance)
		if err != nil {
			return View{}, err
		}
		n, err := number.Named(l, v.Request.PathValue("id"))
		if err != nil {
			return View{}, err
		}
		p := numberPage{Visit: v, Number: n, books: l}
		p.choose()
		return View{Title: n.Name, Body: p.render()}, nil
	})
}

// choose takes the value that the address names, or else the latest.
func (p *numberPage) choose() {
	month, _ := book.ParseMonth(p.Query("month"))
	var found bool
	if p.chosen, found = p.At(month, cmp.Or(book.Scenario(p.Query("scenario")), book.Actual)); found {
		return
	}
	if p.chosen, found = p.Latest(); !found && len(p.Values) > 0 {
		p.chosen = p.Values[0]
	}
}

func valueURL(id string, v ledger.Value) string {
	return fmt.Sprintf("/app/numbers/%s?month=%s&scenario=%s#cells", url.PathEscape(id), v.Month, v.Scenario)
}

func cellURL(c ledger.Cell) string { return c.File.Link() + "&place=" + url.QueryEscape(c.Place) }

func monthURL(month book.Month) string { return "/app/numbers?month=" + month.String() }

// shown returns a number's value in the page's month or, failing that, its last before it.
func (p numbersPage) shown(n *ledger.Number) (ledger.Value, bool) {
	for _, v := range slices.Backward(n.Values) {
		if v.Scenario == book.Actual && v.Month <= p.month {
			_, hasCash := p.Get(book.Cash).At(p.month, book.Actual)
			return v, n.ID != book.Runway || v.Month == p.month || !hasCash
		}
	}
	return ledger.Value{}, false
}

// leading returns the numbers of the cards. A reader who may not see the files gets those that are shared.
func (p numbersPage) leading() (numbers []*ledger.Number) {
	for _, n := range p.Numbers {
		isLeading := slices.Contains(number.Leading, n.ID)
		if isLeading && p.Leads() || len(n.Values) > 0 && (isLeading || n.Shared && !p.Leads()) {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

func (p numbersPage) why(n *ledger.Number) string {
	if burn, ok := p.Get(book.NetBurn).At(p.month, book.Actual); n.ID == book.Runway && ok && burn.Amount <= 0 {
		return "Cash is not falling, so there is no runway to state."
	}
	return cmp.Or(n.Missing, "It has no value by "+p.month.Name()+".")
}

// billingMonth is the month whose bridge is drawn: the page's, or else the latest complete one.
func (p numbersPage) billingMonth() book.Month {
	if _, ok := p.Get(book.MRR).At(p.month, book.Actual); ok {
		return p.month
	}
	latest, _ := p.Get(book.MRR).Latest()
	return latest.Month
}

func (p numbersPage) bridgeNotes() (notes []string) {
	closing, _ := p.Get(book.MRR).At(p.billingMonth(), book.Actual)
	notes = append(notes, closing.Note())
	for _, id := range ledger.Movements {
		if _, has := p.Get(id).At(closing.Month, book.Actual); !has {
			notes = append(notes, p.Get(id).Missing)
		}
	}
	return slices.DeleteFunc(slices.Compact(notes), func(note string) bool { return note == "" })
}

// restated returns the latest changes to the built-in numbers and to the company's own.
func (p numbersPage) restated() []ledger.Restatement {
	all := slices.DeleteFunc(slices.Clone(p.Restatements), func(r ledger.Restatement) bool {
		n := p.Get(r.ID)
		return n == nil || n.Group == ledger.Line || r.New.Scenario != book.Actual || r.New.Month < p.month-2 ||
			r.New.Month > p.month
	})
	slices.Reverse(all)
	return firstFew(all)
}

func varianceText(v ledger.Variance) string {
	text := v.Number.Rounded(ledger.Value{Amount: v.Amount(), Currency: v.Actual.Currency})
	if v.Number.Unit == ledger.Percent {
		text = strings.TrimSuffix(text, "%") + " points"
	}
	if v.Amount() > 0 {
		return "+" + text
	}
	return text
}

func varianceShare(v ledger.Variance) string {
	if share, ok := v.Share(); ok && share != 0 {
		return fmt.Sprintf("%+.1f%%", share)
	}
	return ""
}

func standingCall(st number.Standing, role book.Scenario) ui.Call {
	route := "/documents/" + url.PathEscape(st.Document.Name) + "/books?id=" + id(st.Document.ID)
	return ui.Call{API: "PUT " + route, Body: ui.Values{"books": role}}
}

func roleName(role book.Scenario) string {
	if role == book.Budget {
		return "budget"
	}
	return "actuals"
}

func offerText(st number.Standing) string {
	text := "Recognised: " + st.Summary.String() + "."
	switch {
	case st.Continues != "":
		return text + " It continues " + st.Continues + "."
	case st.Foreign:
		return text + " That is not the name in your profile."
	}
	return text
}

// profileFix returns the call that writes the books' value into the profile, if the difference is the profile's.
func profileFix(d ledger.Difference) (ui.Call, bool) {
	body := map[string]ui.Values{
		book.ARR:     {"annual_revenue_arr": d.Books.Amount},
		book.NetBurn: {"financials": ui.Values{"burn_rate_monthly": d.Books.Amount}},
		book.Runway:  {"financials": ui.Values{"runway_months": d.Books.Amount}},
	}[d.Number]
	return ui.Call{API: "PATCH /company-profile", Body: body, Done: "Saved"}, body != nil
}

func entryCall(kind number.EntryKind, fixed ui.Values) ui.Call {
	if fixed == nil {
		fixed = ui.Values{}
	}
	fixed["kind"] = kind
	return ui.Call{API: "POST /numbers/entries", Body: fixed, Done: "Added to the books"}
}

var unitInput = ui.Input{
	Name:  "unit",
	Label: "Unit",
	Options: ui.Options(
		"currency",
		"Money",
		"percent",
		"Percent",
		"count",
		"A count",
		"months",
		"Months",
		"ratio",
		"A ratio",
	),
}

func valueInputs(month book.Month) []ui.Input {
	return []ui.Input{
		{Name: "period", Label: "Month", Value: month.String(), Required: true},
		{Name: "scenario", Label: "It is", Options: ui.Options("actual", "Actual", "budget", "Budget")},
		{Name: "amount", Label: "Value", Type: "number", Required: true},
		{Name: "note", Label: "Reason", Optional: true, Hint: "It stands until a later file covers the month."},
	}
}

// months returns those in which the number has a value, the latest first, and of the budget only a year ahead.
func (p numberPage) months() (months []book.Month) {
	actuals := p.In(book.Actual)
	for _, v := range slices.Backward(p.Values) {
		if len(actuals) == 0 || v.Month <= max(actuals[len(actuals)-1].Month+12, p.chosen.Month) {
			months = append(months, v.Month)
		}
	}
	return slices.Compact(months)
}

func (p numberPage) history() []ledger.Restatement {
	return slices.DeleteFunc(
		slices.Clone(p.books.Restatements),
		func(r ledger.Restatement) bool { return r.ID != p.Number.ID },
	)
}

func (p numberPage) parts() []ledger.Value {
	return slices.DeleteFunc(slices.Clone(p.Parts), func(v ledger.Value) bool {
		return v.Month != p.chosen.Month || v.Scenario != p.chosen.Scenario
	})
}

// mostCells bounds the cells that a page lists.
const mostCells = 300

// cellsOf lists what is left out of a value first, since that is what a reader comes to check.
func cellsOf(v ledger.Value) []ledger.Cell {
	cells := slices.Clone(v.Cells)
	slices.SortStableFunc(cells, func(a, b ledger.Cell) int { return len(b.LeftOut) - len(a.LeftOut) })
	return cells[:min(len(cells), mostCells)]
}

func (p ledgerPage) group(g ledger.Group) []*ledger.Number {
	return slices.DeleteFunc(slices.Clone(p.Numbers), func(n *ledger.Number) bool {
		return n.Group != g || len(n.Values) == 0 && !p.Leads()
	})
}
