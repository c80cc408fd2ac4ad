package search_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/text/search"
)

func titled(title, text string) search.Item {
	item := doc(title, text)
	item.Title = title
	return item
}

func TestRanksLabelsNamesAndBusinessTerms(t *testing.T) {
	d := dbtest.SQLite(t)
	x := search.New(d, clockwork.NewFakeClock())
	add(t, d, x,
		doc("prose", "Other deferred revenue items are small."), doc("row", "| Deferred revenue | 12 |\n| Rent | 3 |\n| Wages | 9 |"),
		titled("northwind_contract.pdf", "Either party may give notice."), titled("other.pdf", "Notice periods: notice is given in writing."),
		doc("accounts", "Cost of sales rose."), doc("lab", "Research and development slowed."), doc("letters", "Plan R, then plan D."))
	for query, want := range map[string]string{
		"What was the change in deferred revenue?": "row", "North Wind notice": "northwind_contract.pdf", "our COGS": "accounts", "R&D": "lab",
	} {
		if hits := find(t, x, owner, search.Query{Text: query}); len(hits) == 0 || hits[0].Origin != want {
			t.Errorf("%q found %v, want %s first", query, hits, want)
		}
	}
	var long strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&long, "w%d EBITDA capex P&L quick ratio ", i)
	}
	if hits := find(t, x, owner, search.Query{Text: long.String() + " wages"}); len(hits) == 0 {
		t.Error("the end of a long message was not searched for")
	}
}

func TestALargeIndexIsRankedAsOne(t *testing.T) {
	d := dbtest.SQLite(t)
	x := indexWith(d, &thesaurus{name: "one", topics: []string{"rare scarce", "common"}})
	items := make([]search.Item, 1500)
	for i := range items {
		items[i] = doc(fmt.Sprint(i/10), "common words")
	}
	items[3].Text, items[1499].Text = "rare words", "rare words"
	add(t, d, x, items...)
	hits := find(t, x, owner, search.Query{Text: "rare"})
	wantOrigins(t, hits, "0", "149")
	if hits[0].Score != hits[1].Score {
		t.Errorf("equal passages scored differently: %v", hits)
	}
	embedAll(t, x)
	for _, query := range []string{"scarce", "scarce words"} {
		wantOrigins(t, find(t, x, owner, search.Query{Text: query, K: 2}), "0", "149")
	}
}

// crowd returns seeded passages in threads of ten, too many to rank them all. Low-numbered words are common.
func crowd(kind search.Kind, seed uint64) []search.Item {
	random, items := rand.New(rand.NewPCG(seed, 0)), make([]search.Item, 1300)
	for i := range items {
		items[i] = doc(fmt.Sprint(i/10), "words")
		items[i].Kind = kind
		for range 5 + random.IntN(10) {
			items[i].Text += fmt.Sprint(" ", random.IntN(1+random.IntN(30)))
		}
	}
	return items
}

func TestHiddenPassagesChangeNoShortlist(t *testing.T) {
	for _, kind := range []search.Kind{search.Documents, search.Conversations} {
		d := dbtest.SQLite(t)
		x := search.New(d, clockwork.NewFakeClock())
		q := search.Query{Text: "words 0 1 2 17", K: 50, Openings: 3}
		add(t, d, x, crowd(kind, 1)...)
		before, secrets := find(t, x, staff, q), crowd(kind, 2)
		for i := range secrets {
			secrets[i].Label.Visibility, secrets[i].Title, secrets[i].Ref = access.Leadership, "17", "secret"
		}
		add(t, d, x, secrets...)
		if after := find(t, x, staff, q); len(before) < q.K || !slices.Equal(before, after) {
			t.Errorf("%s: got %v, then %v", kind, before, after)
		}
		if slices.Equal(before, find(t, x, owner, q)) {
			t.Errorf("%s: the secrets do not bear on the query", kind)
		}
	}
}

func TestACopyThatCaughtUpEqualsAFreshOne(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		ctx, e := t.Context(), &thesaurus{name: "one", topics: []string{"1", "2", "3"}}
		x, q := indexWith(d, e), search.Query{Text: "3 1 12", K: 50}
		add(t, d, x, crowd(search.Documents, 1)...)
		add(t, d, x, crowd(search.Conversations, 2)[:40]...)
		for step, change := range []func(*db.Tx) error{
			func(tx *db.Tx) error { return x.Remove(ctx, tx, "1") },
			func(tx *db.Tx) error { return x.Relabel(ctx, tx, "2", access.PrivateTo(1)) },
			func(tx *db.Tx) error { return x.Add(ctx, tx, crowd(search.Conversations, 3)[:40]) },
			func(tx *db.Tx) error { return x.Relabel(ctx, tx, "2", access.Label{Visibility: access.Team}) },
		} {
			write(t, d, change)
			if step == 2 {
				embedAll(t, x)
			}
			for _, q.Origin = range []string{"", "2"} {
				if kept, fresh := find(t, x, staff, q), find(t, indexWith(d, e), staff, q); !slices.Equal(kept, fresh) {
					t.Errorf("step %d in %q: got %v, want %v", step, q.Origin, kept, fresh)
				}
			}
		}
	})
}

func TestAMessageIsFoundByItsNeighboursAndOnlyOnce(t *testing.T) {
	d := dbtest.SQLite(t)
	x := search.New(d, clockwork.NewFakeClock())
	for i, text := range []string{"What will the pilot cost?", "Forty dollars a seat.", "Thanks.", "Bye.", strings.Repeat("The offsite is in Lisbon. ", 200)} {
		message := doc("chat", text)
		message.Ref, message.Location, message.Date = fmt.Sprint(i), []string{"Ana", "Executive"}[i%2], time.Date(2026, time.Month(i+1), 1, 0, 0, 0, 0, time.UTC)
		write(t, d, func(tx *db.Tx) error { return x.AddMessage(t.Context(), tx, message) })
	}
	for query, want := range map[string]string{"pilot cost": "012", "Lisbon": "432", "March": "2", "executive": "13"} {
		var got string
		for _, h := range find(t, x, owner, search.Query{Text: query, K: 50}) {
			got += h.Ref
		}
		if got != want {
			t.Errorf("%q found messages %s, want %s", query, got, want)
		}
	}
}

func TestOpeningsComeFromTheBestAndNewestDocuments(t *testing.T) {
	d := dbtest.SQLite(t)
	x := search.New(d, clockwork.NewFakeClock())
	add(t, d, x, doc("old", "Old opening"), doc("old", "hiring"))
	for i := range 8 {
		add(t, d, x, doc(fmt.Sprint(i), "Opening"), doc(fmt.Sprint(i), "more"))
	}
	wantOrigins(t, find(t, x, owner, search.Query{Text: "hiring", K: 1, Openings: 3}), "old", "old")
	wantOrigins(t, find(t, x, owner, search.Query{Text: "hiring", K: 5, Openings: 3}), "old", "old", "7", "6")
}
