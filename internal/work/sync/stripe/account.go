package stripe

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/work/sync/feed"
)

// An account is what has been read from Stripe. It is kept in the memo, so that a run asks only for what is recent.
type account struct {
	invoices map[string]invoice
	prices   map[string]price
	endings  map[string]int64 // when each cancelled subscription ended
	progress progress

	stored  map[string]string // the memo's records
	unsaved map[string]string
}

// An invoice is one that counts, with only its recurring lines.
type invoice struct {
	Created  int64  `json:"created"`
	Customer string `json:"customer"`
	Name     string `json:"name"`
	Currency string `json:"currency"`
	Lines    []line `json:"lines"`
}

// A line pays for one item of a subscription from Start until just before End.
type line struct {
	Subscription string `json:"subscription"`
	Item         string `json:"item"`
	Price        string `json:"price"`
	Quantity     int64  `json:"quantity"`
	Start        int64  `json:"start"`
	End          int64  `json:"end"`
	// Net is after discounts and without tax, in the currency's smallest unit.
	Net       int64 `json:"net"`
	Proration bool  `json:"proration,omitempty"`
}

// A progress says how far the reading has got. A pass goes through several lists, and can outlast a run.
type progress struct {
	// Started is zero between passes.
	Started time.Time `json:"started"`
	Since   int64     `json:"since"` // the pass reads the invoices made from then on; 0 means all
	List    int       `json:"list"`
	After   string    `json:"after"`

	// LastPass and LastFullPass are when those started.
	LastPass     time.Time `json:"last_pass"`
	LastFullPass time.Time `json:"last_full_pass"`
	Ration       ration    `json:"ration"`
}

func loadAccount(ctx context.Context, memo feed.Memo) (*account, error) {
	stored, err := memo.All(ctx)
	if err != nil {
		return nil, err
	}
	a := &account{
		invoices: map[string]invoice{},
		prices:   map[string]price{},
		endings:  map[string]int64{},
		stored:   stored,
		unsaved:  map[string]string{},
	}
	for key, text := range stored {
		kind, id, _ := strings.Cut(key, ":")
		switch kind {
		case "invoice":
			err = decodeInto(a.invoices, id, text)
		case "price":
			err = decodeInto(a.prices, id, text)
		case "ending":
			err = decodeInto(a.endings, id, text)
		case "progress":
			err = json.Unmarshal([]byte(text), &a.progress)
		}
		if err != nil {
			return nil, fmt.Errorf("read what was kept of Stripe's %s: %w", key, err)
		}
	}
	return a, nil
}

func decodeInto[T any](all map[string]T, id, text string) error {
	var value T
	err := json.Unmarshal([]byte(text), &value)
	all[id] = value
	return err
}

// note has the next save store a record, if it has changed.
func (a *account) note(key string, value any) {
	text, _ := json.Marshal(value) // these types always encode
	if a.stored[key] != string(text) {
		a.unsaved[key] = string(text)
	}
}

// save stores the progress together with all that it has brought.
func (a *account) save(ctx context.Context, memo feed.Memo) error {
	a.note("progress", a.progress)
	if err := memo.Save(ctx, a.unsaved); err != nil {
		return err
	}
	maps.Copy(a.stored, a.unsaved)
	clear(a.unsaved)
	return nil
}

// counts reports whether an invoice is revenue. A subscription whose first charge has not gone through is none yet.
func (in apiInvoice) counts() bool {
	awaitsFirstCharge := in.BillingReason == "subscription_create" && in.CollectionMethod == "charge_automatically"
	return in.Status == "paid" || in.Status == "open" && !awaitsFirstCharge
}

func (a *account) setInvoice(in apiInvoice) {
	kept := invoice{
		Created:  in.Created,
		Customer: cmp.Or(in.Customer, in.CustomerAccount),
		Name:     in.CustomerName,
		Currency: strings.ToUpper(in.Currency),
	}
	for _, l := range in.Lines.Data {
		if recurring, ok := recurringLine(l); ok {
			kept.Lines = append(kept.Lines, recurring)
		}
	}
	_, wasKept := a.invoices[in.ID]
	if in.counts() && len(kept.Lines) > 0 {
		a.invoices[in.ID] = kept
		a.note("invoice:"+in.ID, kept)
	} else if wasKept {
		delete(a.invoices, in.ID)
		a.unsaved["invoice:"+in.ID] = ""
	}
}

func recurringLine(l apiLine) (line, bool) {
	parent := l.Parent.SubscriptionItem
	if parent == nil && l.Parent.InvoiceItem != nil && l.Parent.InvoiceItem.Proration {
		parent = l.Parent.InvoiceItem
	}
	if parent == nil || l.Period.End <= l.Period.Start {
		return line{}, false
	}
	net := l.Amount
	for _, discount := range l.Discounts {
		net -= discount.Amount
	}
	for _, tax := range l.Taxes {
		if tax.Behavior == "inclusive" {
			net -= tax.Amount
		}
	}
	return line{
		Subscription: parent.Subscription,
		Item:         parent.Item,
		Price:        l.Pricing.Details.Price,
		Quantity:     l.Quantity,
		Start:        l.Period.Start,
		End:          l.Period.End,
		Net:          net,
		Proration:    parent.Proration,
	}, true
}
