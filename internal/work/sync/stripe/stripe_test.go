package stripe

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/work/sync/feed"
	"github.com/cabinet/cabinet/internal/work/sync/synctest"
)

func day(month time.Month, day int) time.Time {
	return time.Date(2026, month, day, 0, 0, 0, 0, time.UTC)
}

type rig struct {
	*synctest.Stripe
	clock *clockwork.FakeClock
	setup feed.Setup
}

func newRig(t *testing.T) rig {
	clock := clockwork.NewFakeClockAt(day(5, 10))
	fake := synctest.NewStripe(t, clock.Now())
	settings := config.Source{Stripe: synctest.StripeKey, BaseURL: fake.URL}
	return rig{fake, clock, feed.Setup{Source: settings, Zone: time.UTC, Clock: clock, Memo: feed.MemoInMemory{}}}
}

// read does one run, and returns the rows as "01=100 02=120".
func (r rig) read(t *testing.T) (string, error) {
	opened, err := Open(r.setup)
	if err != nil {
		t.Fatal(err)
	}
	_, err = opened.List(t.Context())
	var rows []string
	for _, row := range opened.(*source).rows {
		rows = append(rows, fmt.Sprint(row.month[5:], "=", row.amount))
	}
	return strings.Join(rows, " "), err
}

func charged(price string, from, to time.Time, cents int64) synctest.Line {
	return synctest.Line{Subscription: "sub", Price: price, From: from, To: to, Amount: cents}
}

func prorated(price string, from, to time.Time, cents int64) synctest.Line {
	l := charged(price, from, to, cents)
	l.Proration = true
	return l
}

func bill(created time.Time, lines ...synctest.Line) synctest.Invoice {
	return synctest.Invoice{ID: "in_" + created.Format("0102"), Customer: "cus", Created: created, Lines: lines}
}

func TestMRRAtEachMonthsEnd(t *testing.T) {
	january := charged("monthly", day(1, 15), day(2, 15), 10_000)
	february := charged("monthly", day(2, 15), day(3, 15), 10_000)
	year := charged("yearly", day(1, 15), day(13, 15), 120_000)
	reduced := january
	reduced.Discount, reduced.InclusiveTax = 2000, 500
	withStatus := func(status string, in synctest.Invoice) synctest.Invoice {
		in.Status = status
		return in
	}
	inYen := bill(day(1, 15), january)
	inYen.Currency = "jpy"
	var seats []synctest.Line
	for i := range 125 {
		seat := january
		seat.Item = fmt.Sprint("si_", i)
		seats = append(seats, seat)
	}
	type invoices = []synctest.Invoice
	tests := map[string]struct {
		invoices invoices
		ended    time.Time
		want     string
	}{
		"monthly":           {invoices: invoices{bill(day(1, 15), january), bill(day(2, 15), february)}, want: "01=100 02=100 03=0"},
		"yearly, until now": {invoices: invoices{bill(day(1, 15), year)}, want: "01=100 02=100 03=100 04=100"},
		"quarterly":         {invoices: invoices{bill(day(1, 1), charged("quarterly", day(1, 1), day(4, 1), 30_000))}, want: "01=100 02=100 03=100 04=0"},
		"ended early":       {invoices: invoices{bill(day(1, 15), year)}, ended: day(3, 10), want: "01=100 02=100 03=0"},
		"discount and tax":  {invoices: invoices{bill(day(1, 15), reduced)}, want: "01=75 02=0"},
		"yen":               {invoices: invoices{inYen}, want: "01=10000 02=0"},
		"a deleted price":   {invoices: invoices{bill(day(1, 15), charged("old", year.From, year.To, 120_000))}, want: "01=100 02=100 03=100 04=100"},
		"many lines":        {invoices: invoices{bill(day(1, 15), seats...)}, want: "01=12500 02=0"},
		"a trial":           {invoices: invoices{bill(day(1, 15), charged("monthly", january.From, january.To, 0)), bill(day(2, 15), february)}, want: "02=100 03=0"},
		"usage and a one-off": {
			invoices: invoices{bill(day(1, 15), charged("metered", january.From, january.To, 900), synctest.Line{From: january.From, To: january.To, Amount: 500})},
		},
		"open counts and uncollectible does not": {
			invoices: invoices{withStatus("open", bill(day(1, 15), january)), withStatus("uncollectible", bill(day(2, 15), february))},
			want:     "01=100 02=0",
		},
		"an upgrade with prorations": {
			invoices: invoices{bill(day(1, 15), january), bill(day(2, 15),
				prorated("monthly", day(1, 25), day(2, 15), -6774),
				prorated("monthly", day(1, 25), day(2, 15), 20_323),
				charged("monthly", day(2, 15), day(3, 15), 30_000),
			)},
			want: "01=300 02=300 03=0",
		},
		"from monthly to yearly": {
			invoices: invoices{bill(day(1, 15), january), bill(day(1, 25),
				prorated("monthly", day(1, 25), day(2, 15), -6774),
				charged("yearly", day(1, 25), day(13, 25), 96_000),
			)},
			want: "01=80 02=80 03=80 04=80",
		},
		"an item that is removed": {
			invoices: invoices{bill(day(1, 15), year), bill(day(3, 1), prorated("yearly", day(3, 1), year.To, -105_205))},
			want:     "01=100 02=100 03=0",
		},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Set(tt.invoices...)
			if !tt.ended.IsZero() {
				r.End("sub", tt.ended)
			}
			if got, err := r.read(t); got != tt.want || err != nil {
				t.Errorf("MRR = %q, %v, want %q", got, err, tt.want)
			}
		})
	}
}

func TestALaterRunAsksLittleAndStillSeesAnOldInvoiceVoided(t *testing.T) {
	r := newRig(t)
	var in synctest.Invoice
	for i := range 450 {
		in = bill(day(1, 15), charged("monthly", day(1, 15), day(2, 15), 100))
		in.ID, in.Lines[0].Subscription = fmt.Sprint("in_", i), fmt.Sprint("sub_", i)
		r.Set(in)
	}
	if _, err := r.read(t); err != nil {
		t.Fatal(err)
	}
	in.Status = "void"
	r.Set(in)
	before := r.Requests()
	got, err := r.read(t)
	if made := r.Requests() - before; got != "01=449 02=0" || err != nil || made != 4 {
		t.Errorf("MRR = %q, %v after %d requests", got, err, made)
	}
}

func TestEvenARunEveryFewMinutesUsesAtMostHalfOfTheRation(t *testing.T) {
	r := newRig(t)
	refused := 0
	for range 30 * 24 * 3 {
		_, err := r.read(t)
		if _, isBusy := errors.AsType[feed.Busy](err); isBusy {
			refused++
		}
		r.clock.Advance(20 * time.Minute)
	}
	if made := r.Requests(); made > leastRation/2 || made < leastRation/3 || refused == 0 {
		t.Errorf("%d requests in 30 days, and %d runs put off", made, refused)
	}
}
