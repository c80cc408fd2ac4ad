//go:build optin

package stripe

import (
	"bufio"
	"net/url"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/work/sync/feed"
)

// startMock runs Stripe's own mock on loopback. It checks each request against Stripe's OpenAPI file.
func startMock(t *testing.T) string {
	program, err := exec.LookPath("stripe-mock")
	if err != nil {
		t.Skip("run: go install github.com/stripe/stripe-mock@v0.203.0")
	}
	cmd := exec.CommandContext(t.Context(), program, "-strict-version-check", "-http-addr", "127.0.0.1:0", "-https-addr", "127.0.0.1:0")
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("stripe-mock did not start")
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	listening := regexp.MustCompile(`HTTP .*(127\.0\.0\.1:\d+)`)
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if found := listening.FindStringSubmatch(lines.Text()); found != nil {
			return "http://" + found[1]
		}
	}
	t.Fatal("stripe-mock gave no address")
	return ""
}

func TestEveryRequestPassesStripesOwnMock(t *testing.T) {
	ctx := t.Context()
	opened, err := Open(feed.Setup{
		Source: config.Source{Stripe: "rk_test_123", BaseURL: startMock(t)},
		Zone:   time.UTC,
		Clock:  clockwork.NewRealClock(),
		Memo:   feed.MemoInMemory{},
	})
	if err != nil {
		t.Fatal(err)
	}
	s := opened.(*source)
	must := func(what string, err error) {
		t.Helper()
		if err != nil {
			t.Errorf("%s: %v", what, err)
		}
	}
	must("the check", s.Check(ctx))
	for _, pass := range []string{"a full pass", "a later pass"} {
		_, err := s.List(ctx)
		must(pass, err)
	}

	// The mock has one draft invoice and no second page, so the requests that follow from others are prompted here.
	for _, list := range append(listsSince(0), listsSince(1)...) {
		s.account.progress.After = "id_1"
		must("a second page of "+list.path, s.readPage(ctx, list))
	}
	unfinished := apiInvoice{ID: "in_1", Status: "paid", Lines: list[apiLine]{Data: []apiLine{{ID: "il_1"}}, HasMore: true}}
	must("more lines", s.readLines(ctx, &unfinished))
	s.account.invoices["in_1"] = invoice{Lines: []line{{Price: "price_1"}}}
	must("a price", s.readPrices(ctx))
	if len(unfinished.Lines.Data) != 2 || unfinished.Lines.Data[1].Amount == 0 || s.account.prices["price_1"].Recurring.Interval == "" {
		t.Errorf("the answers were not understood: %+v, %+v", unfinished.Lines.Data, s.account.prices)
	}
	if s.api.get(ctx, "invoices", url.Values{"nonsense": {"1"}}, &struct{}{}) == nil {
		t.Error("the mock takes anything")
	}
}
