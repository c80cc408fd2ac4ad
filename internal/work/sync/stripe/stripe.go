// Package stripe reads a Stripe account's invoices with a restricted key, and makes one workbook of
// them: monthly recurring revenue by customer and month, with the choices behind it.
package stripe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/work/sync/feed"
)

// Stripe cannot list invoices by when they changed. So each pass reads the recent ones again, with
// the older ones that were voided or written off, and now and then one reads them all.
const (
	recent        = 35 * 24 * time.Hour
	fullPassEvery = 30 * 24 * time.Hour
	pageSize      = "100"
)

type source struct {
	feed.Setup
	api     api
	account *account
	// transactions counts the invoices of the last 30 days, on which Stripe's ration depends.
	transactions int
	rows         []row
}

// Open is the feed.Opener of Stripe accounts.
func Open(setup feed.Setup) (feed.Source, error) {
	key := strings.TrimSpace(setup.Stripe)
	if !strings.HasPrefix(key, "rk_") {
		return nil, fault.Invalid("That is not a restricted key, which starts with rk_. Cabinet takes no key that can " +
			"move money. Make one in Stripe with Read on Invoices, Subscriptions and Prices.")
	}
	return &source{Setup: setup, api: api{base: cmp.Or(setup.BaseURL, "https://api.stripe.com"), key: key}}, nil
}

// Check implements feed.Checker. It asks once for each thing that the key must be able to read.
func (s *source) Check(ctx context.Context) error {
	for _, path := range []string{"invoices", "subscriptions", "prices"} {
		if err := s.api.get(ctx, path, url.Values{"limit": {"1"}}, &struct{}{}); err != nil {
			return err
		}
	}
	return nil
}

func (s *source) List(ctx context.Context) (listing feed.Listing, err error) {
	s.account, err = loadAccount(ctx, s.Memo)
	if err != nil {
		return listing, err
	}
	for _, in := range s.account.invoices {
		if s.Clock.Since(time.Unix(in.Created, 0)) < rationPeriod {
			s.transactions++
		}
	}
	passErr := s.pass(ctx)
	if err := cmp.Or(s.account.save(ctx, s.Memo), passErr); err != nil {
		return listing, err
	}
	s.rows = s.account.revenue(s.account.progress.LastPass.In(s.Zone))
	if len(s.rows) == 0 {
		listing.Notes = []string{"No subscription was being paid for at the end of any month yet, so there is no MRR."}
		return listing, nil
	}
	name := "Stripe MRR.xlsx"
	if strings.HasPrefix(s.api.key, "rk_test_") {
		name = "Stripe MRR (test mode).xlsx"
	}
	stamp := feed.Digest(fmt.Append(nil, s.rows, s.choices()))
	// Customers type their own names.
	listing.Files = []feed.File{{ID: "mrr", Path: name, Stamp: stamp, Made: true, Outside: true}}
	listing.Notes = s.choices()
	return listing, nil
}

func (s *source) Read(context.Context, feed.File) ([]byte, error) {
	return workbookOf(s.rows, s.choices())
}

// get is api.get within the ration.
func (s *source) get(ctx context.Context, path string, query url.Values, into any) error {
	if wait := s.account.progress.Ration.take(s.Clock.Now(), s.transactions); wait > 0 {
		return feed.Busy{Service: "Cabinet's share of Stripe's ration of reads", Wait: wait}
	}
	return s.api.get(ctx, path, query, into)
}

// pass brings the account up to date, going on from where an earlier run stopped.
func (s *source) pass(ctx context.Context) error {
	p := &s.account.progress
	if p.Started.IsZero() {
		p.Started, p.Since, p.List, p.After = s.Clock.Now(), 0, 0, ""
		if !p.LastFullPass.IsZero() && s.Clock.Since(p.LastFullPass) < fullPassEvery {
			p.Since = p.LastPass.Add(-recent).Unix()
		}
	}
	lists := listsSince(p.Since)
	for p.List < len(lists) {
		if err := s.readPage(ctx, lists[p.List]); err != nil {
			return err
		}
		if err := s.account.save(ctx, s.Memo); err != nil {
			return err
		}
	}
	if err := s.readPrices(ctx); err != nil {
		return err
	}
	if p.Since == 0 {
		p.LastFullPass = p.Started
	}
	p.LastPass, p.Started = p.Started, time.Time{}
	return nil
}

// A request names one of the lists that a pass reads.
type request struct {
	path  string
	query url.Values
}

func listsSince(since int64) []request {
	ended := request{"subscriptions", url.Values{"status": {"canceled"}}}
	if since == 0 {
		return []request{{"invoices", url.Values{}}, ended}
	}
	from := strconv.FormatInt(since, 10)
	return []request{
		{"invoices", url.Values{"created[gte]": {from}}},
		{"invoices", url.Values{"created[lt]": {from}, "status": {"void"}}},
		{"invoices", url.Values{"created[lt]": {from}, "status": {"uncollectible"}}},
		ended,
	}
}

// readPage reads the next page of a list, and moves the progress past it.
func (s *source) readPage(ctx context.Context, r request) error {
	p := &s.account.progress
	r.query.Set("limit", pageSize)
	if p.After != "" {
		r.query.Set("starting_after", p.After)
	}
	read := s.readInvoices
	if r.path == "subscriptions" {
		read = s.readEndings
	}
	last, hasMore, err := read(ctx, r.query)
	if err != nil {
		if errors.Is(err, errAbsent) {
			p.After = "" // it may name a draft that has been deleted since
		}
		return err
	}
	p.After = last
	if !hasMore || last == "" {
		p.List, p.After = p.List+1, ""
	}
	return nil
}

func (s *source) readInvoices(ctx context.Context, query url.Values) (last string, hasMore bool, err error) {
	var page list[apiInvoice]
	if err := s.get(ctx, "invoices", query, &page); err != nil {
		return "", false, err
	}
	for _, in := range page.Data {
		if err := s.readLines(ctx, &in); err != nil {
			return "", false, err
		}
		s.account.setInvoice(in)
		last = in.ID
		s.account.progress.After = last
	}
	return last, page.HasMore, nil
}

// readLines completes an invoice, which comes with only its first few lines.
func (s *source) readLines(ctx context.Context, in *apiInvoice) error {
	for in.counts() && in.Lines.HasMore && len(in.Lines.Data) > 0 {
		var more list[apiLine]
		after := url.Values{"limit": {pageSize}, "starting_after": {in.Lines.Data[len(in.Lines.Data)-1].ID}}
		if err := s.get(ctx, "invoices/"+url.PathEscape(in.ID)+"/lines", after, &more); err != nil {
			return err
		}
		in.Lines.Data = append(in.Lines.Data, more.Data...)
		in.Lines.HasMore = more.HasMore && len(more.Data) > 0
	}
	return nil
}

func (s *source) readEndings(ctx context.Context, query url.Values) (last string, hasMore bool, err error) {
	var page list[apiSubscription]
	if err := s.get(ctx, "subscriptions", query, &page); err != nil {
		return "", false, err
	}
	for _, subscription := range page.Data {
		last = subscription.ID
		if subscription.EndedAt != 0 {
			s.account.endings[subscription.ID] = subscription.EndedAt
			s.account.note("ending:"+subscription.ID, subscription.EndedAt)
		}
	}
	return last, page.HasMore, nil
}

// readPrices asks for each price that is not known yet. A price's interval and amount never change.
func (s *source) readPrices(ctx context.Context) error {
	for _, in := range s.account.invoices {
		for _, l := range in.Lines {
			if _, isKnown := s.account.prices[l.Price]; isKnown || l.Price == "" {
				continue
			}
			var p price
			err := s.get(ctx, "prices/"+url.PathEscape(l.Price), nil, &p)
			if err != nil && !errors.Is(err, errAbsent) {
				return err
			}
			s.account.prices[l.Price] = p
			s.account.note("price:"+l.Price, p)
		}
	}
	return nil
}
