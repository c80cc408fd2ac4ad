package api

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/store/obligation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/deadline"
)

// An Obligation is a contract's deadline, with the dates of the term that is running.
type Obligation struct {
	ID       int64               `json:"id"`
	Title    string              `json:"title"`
	Kind     string              `json:"kind"`
	Document string              `json:"document"`
	Quote    string              `json:"quote"`
	Clauses  []obligation.Clause `json:"clauses" doc:"All that it rests on, amendments too."`
	Terms    deadline.Terms      `json:"terms"`
	Ends     string              `json:"ends"`
	Due      string              `json:"due" doc:"The last day on which the notice or the payment may arrive."`
	SendBy   string              `json:"send_by" doc:"That day, less the time that delivery takes."`
	Working  string              `json:"working"`
	Doubts   []string            `json:"doubts"`
	Amount   *float64            `json:"amount" doc:"The money at stake."`
	Currency string              `json:"currency,omitempty"`
	Owner    string              `json:"owner"`
	OwnerID  int64               `json:"owner_id"`
	Done     bool                `json:"done"`
}

func obligationOf(o obligation.Obligation) Obligation {
	view := Obligation{
		ID: o.ID, Title: o.Title, Kind: o.Kind, Document: o.Clauses[0].Document, Quote: o.Clauses[0].Quote, Clauses: o.Clauses,
		Terms: o.Terms, Ends: o.Ends.Format(time.DateOnly), Due: o.Due.Format(time.DateOnly), SendBy: o.SendBy.Format(time.DateOnly),
		Working: o.Working(), Doubts: append([]string{}, o.Doubts()...),
		Currency: o.Currency, Owner: o.Person, OwnerID: o.PersonID, Done: o.Done(),
	}
	if amount, err := strconv.ParseFloat(o.Amount, 64); err == nil {
		view.Amount = &amount
	}
	return view
}

type obligationInput struct {
	Document any    `json:"document" doc:"The contract's file name or id."`
	Quote    string `json:"quote" doc:"The clause, word for word."`
	deadline.Terms
	Clauses []obligation.Quotation `json:"clauses,omitempty" doc:"Further clauses that set its terms, such as an amendment's."`
	Title   string                 `json:"title,omitempty"`
	Kind    string                 `json:"kind,omitempty" enum:"notice,payment,price,other"`
	Amount  any                    `json:"amount,omitempty" doc:"The money at stake: a number, or text such as $222,000."`
	Owner   any                    `json:"owner,omitempty" doc:"Who sees to it: a name, address or id. By default the caller."`
	Amends  int64                  `json:"amends,omitempty" doc:"The obligation whose terms these replace."`
}

func (in obligationInput) draft() obligation.Draft {
	text := func(value any) string {
		switch value := value.(type) {
		case string:
			return value
		case float64:
			return strconv.FormatFloat(value, 'f', -1, 64)
		}
		return ""
	}
	return obligation.Draft{
		Title: in.Title, Kind: in.Kind, Terms: in.Terms, Amount: text(in.Amount), Owner: text(in.Owner), Amends: in.Amends,
		Clauses: append([]obligation.Quotation{{Document: text(in.Document), Quote: in.Quote}}, in.Clauses...),
	}
}

type obligationList struct {
	Obligations []Obligation `json:"obligations"`
}

type obligationChange struct {
	IDPath
	Body obligation.Change
}

type calendarAddress struct {
	URL string `json:"url" doc:"It needs no token, so keep it secret."`
}

type obligationRoutes struct {
	s     *Server
	store *obligation.Store
}

// Obligations adds the routes of contracts' deadlines, and of the calendar feed that carries them.
func Obligations(s *Server, store *obligation.Store) {
	h := obligationRoutes{s, store}
	Route(s, "GET /obligations", "List contracts' deadlines by date", h.list)
	Route(s, "POST /obligations", "Track a deadline, or amend one", h.add)
	Route(s, "GET /obligations/{id}", "Show a deadline", h.get)
	Route(s, "PATCH /obligations/{id}", "Mark a deadline as done, or hand it over", h.update)
	Action(s, "DELETE /obligations/{id}", "Delete a deadline", func(ctx context.Context, by people.Person, in *IDPath) error {
		return store.Delete(ctx, by.Clearance(), in.ID)
	})
	Action(s, "DELETE /obligations/offers/{id}", "Stop offering to read a document", func(ctx context.Context, by people.Person, in *IDPath) error {
		return store.Dismiss(ctx, by.Clearance(), in.ID)
	})
	Route(s, "POST /calendar", "Make the caller a new calendar address", h.newFeed)
	Action(s, "DELETE /calendar", "End the caller's calendar address", func(ctx context.Context, by people.Person, _ *None) error {
		return store.EndFeed(ctx, by.ID)
	})
	s.Serve("GET /calendar/{file}", h.feed)
}

func (h obligationRoutes) list(ctx context.Context, by people.Person, _ *None) (obligationList, error) {
	all, err := h.store.List(ctx, by.Clearance())
	return obligationList{List(all, obligationOf)}, err
}

func (h obligationRoutes) add(ctx context.Context, by people.Person, in *struct{ Body obligationInput }) (Obligation, error) {
	added, err := h.store.Confirm(ctx, by.Clearance(), in.Body.draft())
	if err != nil {
		return Obligation{}, err
	}
	return obligationOf(added[0]), nil
}

func (h obligationRoutes) get(ctx context.Context, by people.Person, in *IDPath) (Obligation, error) {
	o, err := h.store.Get(ctx, by.Clearance(), in.ID)
	if err != nil {
		return Obligation{}, err
	}
	return obligationOf(o), nil
}

func (h obligationRoutes) update(ctx context.Context, by people.Person, in *obligationChange) (Obligation, error) {
	o, err := h.store.Update(ctx, by.Clearance(), in.ID, in.Body)
	if err != nil {
		return Obligation{}, err
	}
	return obligationOf(o), nil
}

func (h obligationRoutes) newFeed(ctx context.Context, by people.Person, _ *None) (calendarAddress, error) {
	secret, err := h.store.NewFeed(ctx, by.ID)
	return calendarAddress{h.s.URL() + "/calendar/" + secret + ".ics"}, err
}

// feed needs no token: the address is the secret.
func (h obligationRoutes) feed(w http.ResponseWriter, r *http.Request) error {
	data, err := h.store.Feed(r.Context(), strings.TrimSuffix(r.PathValue("file"), ".ics"), h.s.URL()+"/app/obligations")
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/calendar; charset=utf-8")
	_, _ = w.Write(data) // the client may have gone
	return nil
}
