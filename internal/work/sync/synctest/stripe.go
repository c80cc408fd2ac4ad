package synctest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// StripeKey is the key that the fake of Stripe takes.
const StripeKey = "rk_test_51FakeRestrictedKey0123456789"

// An Invoice is one of Stripe's. It is paid and in dollars unless it says otherwise.
type Invoice struct {
	ID, Customer, Name, Status, Currency string
	Created                              time.Time
	Lines                                []Line
}

// A Line is one of an invoice, in cents. One without a subscription is a one-off charge.
type Line struct {
	Subscription, Item             string
	Price                          string // "monthly", "quarterly", "yearly" or "metered"; any other has been deleted
	From, To                       time.Time
	Amount, Discount, InclusiveTax int64
	Proration                      bool
}

// A Stripe is Stripe's API. It wants its version, refuses unknown parameters, pages every list with
// the newest first, and gives only an invoice's first ten lines.
type Stripe struct {
	*Server
	// Denied is a resource that the key may not read.
	Denied string

	now      time.Time
	invoices map[string]Invoice
	endings  map[string]time.Time
}

// NewStripe starts the fake. The items of a Remote are customers who paid for the month before now.
func NewStripe(t testing.TB, now time.Time) *Stripe {
	s := &Stripe{now: now, invoices: map[string]Invoice{}, endings: map[string]time.Time{}}
	s.Server = Serve(t, s.handle, func(w http.ResponseWriter, _ *http.Request) {
		stripeError(w, http.StatusTooManyRequests, "rate_limit")
	})
	return s
}

func stripeError(w http.ResponseWriter, status int, code string) {
	writeJSON(w, status, object{"error": object{"code": code, "message": "Refused for " + StripeKey}})
}

func (s *Stripe) handle(w http.ResponseWriter, r *http.Request) {
	parts := strings.Split(strings.TrimPrefix(r.URL.Path, "/v1/"), "/")
	switch {
	case r.Method != http.MethodGet:
		s.refuse(w, r, "a source only reads")
	case r.Header.Get("Stripe-Version") != "2026-08-26.dahlia":
		s.refuse(w, r, "the fake has the shapes of another version")
	case r.Header.Get("Authorization") != "Bearer "+StripeKey || s.revoked:
		stripeError(w, http.StatusUnauthorized, "")
	case parts[0] == s.Denied:
		stripeError(w, http.StatusForbidden, "")
	case r.URL.Path == "/v1/invoices":
		s.page(w, r, s.invoicesFor(r.URL.Query()), "status", "created[gte]", "created[lt]")
	case parts[0] == "invoices" && len(parts) == 3 && parts[2] == "lines":
		s.page(w, r, s.invoices[parts[1]].lines())
	case r.URL.Path == "/v1/subscriptions":
		s.page(w, r, s.subscriptionsFor(r.URL.Query()), "status")
	case r.URL.Path == "/v1/prices":
		s.page(w, r, nil)
	case parts[0] == "prices" && recurrences[parts[1]] != nil:
		writeJSON(w, http.StatusOK, object{"id": parts[1], "unit_amount": nil, "recurring": recurrences[parts[1]]})
	default:
		stripeError(w, http.StatusNotFound, "resource_missing")
	}
}

var recurrences = map[string]object{
	"monthly":   {"interval": "month", "interval_count": 1, "usage_type": "licensed"},
	"quarterly": {"interval": "month", "interval_count": 3, "usage_type": "licensed"},
	"yearly":    {"interval": "year", "interval_count": 1, "usage_type": "licensed"},
	"metered":   {"interval": "month", "interval_count": 1, "usage_type": "metered"},
}

func (s *Stripe) page(w http.ResponseWriter, r *http.Request, all []object, filters ...string) {
	query := r.URL.Query()
	for name := range query {
		if name != "limit" && name != "starting_after" && !slices.Contains(filters, name) {
			s.refuse(w, r, "unknown parameter "+name)
			return
		}
	}
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), "10"))
	if err != nil || limit < 1 || limit > 100 {
		s.refuse(w, r, "the limit must be from 1 to 100")
		return
	}
	if after := query.Get("starting_after"); after != "" {
		i := slices.IndexFunc(all, func(o object) bool { return o["id"] == after })
		if i < 0 {
			stripeError(w, http.StatusBadRequest, "resource_missing")
			return
		}
		all = all[i+1:]
	}
	writeJSON(w, http.StatusOK, listOf(all, limit))
}

func listOf(all []object, limit int) object {
	return object{"object": "list", "data": all[:min(len(all), limit)], "has_more": len(all) > limit}
}

func (s *Stripe) invoicesFor(query url.Values) (all []object) {
	from, _ := strconv.ParseInt(query.Get("created[gte]"), 10, 64)
	before, _ := strconv.ParseInt(query.Get("created[lt]"), 10, 64)
	newestFirst := func(a, b Invoice) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(b.ID, a.ID)) }
	for _, in := range slices.SortedFunc(maps.Values(s.invoices), newestFirst) {
		status, created := cmp.Or(in.Status, "paid"), in.Created.Unix()
		if created < from || before != 0 && created >= before || cmp.Or(query.Get("status"), status) != status {
			continue
		}
		all = append(all, object{
			"id": in.ID, "created": created, "status": status, "currency": cmp.Or(in.Currency, "usd"),
			"customer": in.Customer, "customer_name": in.Name, "billing_reason": "subscription_cycle",
			"collection_method": "charge_automatically", "lines": listOf(in.lines(), 10),
		})
	}
	return all
}

func (in Invoice) lines() (all []object) {
	for i, l := range in.Lines {
		details := object{"subscription": l.Subscription, "subscription_item": cmp.Or(l.Item, "si_"+l.Subscription), "proration": l.Proration}
		parent := object{"type": "subscription_item_details", "subscription_item_details": details, "invoice_item_details": nil}
		if l.Subscription == "" {
			parent = object{"type": "invoice_item_details", "invoice_item_details": object{"proration": false, "subscription": nil}}
		}
		all = append(all, object{
			"id": fmt.Sprint("il_", in.ID, i), "amount": l.Amount, "quantity": 1, "parent": parent,
			"period":           object{"start": l.From.Unix(), "end": l.To.Unix()},
			"pricing":          object{"price_details": object{"price": l.Price}},
			"discount_amounts": []object{{"amount": l.Discount, "discount": "di_1"}},
			"taxes":            []object{{"amount": l.InclusiveTax, "tax_behavior": "inclusive"}, {"amount": 7, "tax_behavior": "exclusive"}},
		})
	}
	return all
}

func (s *Stripe) subscriptionsFor(query url.Values) (all []object) {
	if !slices.Contains([]string{"all", "canceled", "ended"}, query.Get("status")) {
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(s.endings)) {
		all = append(all, object{"id": id, "status": "canceled", "canceled_at": 1, "ended_at": s.endings[id].Unix()})
	}
	return all
}

// Set stores invoices.
func (s *Stripe) Set(invoices ...Invoice) {
	s.Lock()
	defer s.Unlock()
	for _, in := range invoices {
		s.invoices[in.ID] = in
	}
}

// End cancels a subscription.
func (s *Stripe) End(subscription string, at time.Time) {
	s.Lock()
	defer s.Unlock()
	s.endings[subscription] = at
}

// Settings implements Remote.
func (s *Stripe) Settings(name string) map[string]any {
	return map[string]any{"sync." + name + ".stripe": StripeKey, "sync." + name + ".baseUrl": s.URL}
}

// Secrets implements Remote.
func (*Stripe) Secrets() []string { return []string{StripeKey} }

// Put implements Remote.
func (s *Stripe) Put(item int, word string) {
	id := strconv.Itoa(item)
	year := Line{Subscription: "sub_" + id, Price: "yearly", From: s.now.AddDate(0, 0, -34), To: s.now.AddDate(0, 11, 0), Amount: 120_000}
	s.Set(Invoice{ID: "in_" + id, Customer: "cus_" + id, Name: word, Created: year.From, Lines: []Line{year}})
}

// Remove implements Remote.
func (s *Stripe) Remove(item int) {
	s.Lock()
	defer s.Unlock()
	in := s.invoices["in_"+strconv.Itoa(item)]
	in.Status = "void"
	s.invoices[in.ID] = in
}
