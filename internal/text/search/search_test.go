package search_test

import (
	"errors"
	"fmt"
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

var (
	owner = access.Clearance{Level: access.LevelLeadership, PersonID: 1}
	staff = access.Clearance{Level: access.LevelTeam, PersonID: 2}
)

func doc(origin, text string) search.Item {
	return search.Item{Kind: search.Documents, Origin: origin, Text: text, Label: access.Label{Visibility: access.Team}}
}

func write(t testing.TB, d *db.DB, fn func(*db.Tx) error) {
	t.Helper()
	if err := d.Write(t.Context(), fn); err != nil {
		t.Fatal(err)
	}
}

func add(t testing.TB, d *db.DB, x *search.Index, items ...search.Item) {
	t.Helper()
	write(t, d, func(tx *db.Tx) error { return x.Add(t.Context(), tx, items) })
}

func find(t testing.TB, x *search.Index, c access.Clearance, q search.Query) []search.Hit {
	t.Helper()
	hits, err := x.Search(t.Context(), c, q)
	if err != nil {
		t.Fatal(err)
	}
	return hits
}

func wantOrigins(t *testing.T, hits []search.Hit, want ...string) {
	t.Helper()
	var got []string
	for _, h := range hits {
		got = append(got, h.Origin)
	}
	if !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}

func TestFindsWordsAsPeopleTypeThem(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		x := search.New(d, clockwork.NewFakeClock())
		add(t, d, x, doc("hire", "We are hiring two engineers."), doc("cafe", "Le café de Zürich"), doc("sum", "Sales were $1,452.4 in FY2022"),
			doc("ja", "当社の売上高は前年より増加しました"), doc("ja2", "高い上着を売る"), doc("zh", "公司明年计划招聘工程师"),
			doc("th", "บริษัทมีรายได้เพิ่มขึ้น"), doc("ko", "매출액이 증가했습니다"), doc("it", "The IT budget"), doc("nul", "bro\x00ken ﬁnance"))
		for query, want := range map[string]string{
			"Should we hire an ENGINEER?": "hire", "cafe zurich": "cafe", "1452.4": "sum", "2022": "sum", "売上高": "ja", "招聘": "zh",
			"รายได้": "th", "매출": "ko", "IT": "it", `finance" OR NEAR(* -- \`: "nul",
		} {
			if hits := find(t, x, owner, search.Query{Text: query}); len(hits) == 0 || hits[0].Origin != want {
				t.Errorf("%q found %v, want %s first", query, hits, want)
			}
		}
		for _, query := range []string{"", "?!", "what is the", "zeppelin"} {
			wantOrigins(t, find(t, x, owner, search.Query{Text: query}))
		}
	})
}

func TestAnotherReplicaSeesEveryChange(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		clock, ctx, q := clockwork.NewFakeClock(), t.Context(), search.Query{Text: "payroll"}
		writer, reader := search.New(d, clock), search.New(d, clock)
		wantOrigins(t, find(t, reader, staff, q))
		second := doc("b", "payroll taxes")
		second.Ref = "2"
		add(t, d, writer, doc("a", "payroll"), second)
		wantOrigins(t, find(t, reader, staff, q), "a", "b")
		_ = d.Write(ctx, func(tx *db.Tx) error { return errors.Join(writer.Remove(ctx, tx, "a"), errors.New("roll back")) })
		write(t, d, func(tx *db.Tx) error { return writer.Remove(ctx, tx, "b", "1") })
		wantOrigins(t, find(t, reader, staff, q), "a", "b")
		write(t, d, func(tx *db.Tx) error { return writer.Relabel(ctx, tx, "a", access.PrivateTo(1)) })
		wantOrigins(t, find(t, reader, staff, q), "b")
		write(t, d, func(tx *db.Tx) error { return writer.Remove(ctx, tx, "b", "2") })
		wantOrigins(t, find(t, reader, owner, q), "a")
		clock.Advance(time.Hour)
		wantOrigins(t, find(t, reader, owner, q), "a")
		wantOrigins(t, find(t, reader, access.Clearance{}, q))
	})
}

func TestHiddenPassagesChangeNoScore(t *testing.T) {
	d := dbtest.SQLite(t)
	x, q := search.New(d, clockwork.NewFakeClock()), search.Query{Text: "layoffs plan"}
	add(t, d, x, doc("a", "the plan has no layoffs"))
	before := find(t, x, staff, q)
	secret := doc("a", "layoffs layoffs in March")
	secret.Label.Visibility = access.Leadership
	add(t, d, x, secret)
	if after := find(t, x, staff, q); !slices.Equal(before, after) {
		t.Errorf("got %v, then %v", before, after)
	}
}

func TestKindsDomainsAndContext(t *testing.T) {
	d := dbtest.SQLite(t)
	x := search.New(d, clockwork.NewFakeClock())
	legal, general, note := doc("legal", "terms"), doc("general", "terms"), doc("note", "terms")
	legal.Domain, general.Domain, note.Kind, note.Context = "legal", "general", search.Memory, "supplier"
	add(t, d, x, legal, general, note)
	wantOrigins(t, find(t, x, owner, search.Query{Text: "terms", Domains: []string{"finance"}}), "general", "note")
	wantOrigins(t, find(t, x, owner, search.Query{Text: "terms", Kinds: []search.Kind{search.Documents}}), "legal", "general")
	wantOrigins(t, find(t, x, owner, search.Query{Text: "terms", Origin: "note"}), "note")
	if hits := find(t, x, owner, search.Query{Text: "supplier"}); len(hits) != 1 || hits[0].Text != "terms" || hits[0].Context != "" {
		t.Errorf("found %v", hits)
	}
}

func TestSplitKeepsHeadersPlacesAndEveryWord(t *testing.T) {
	const header = "| Name | Salary |\n|---|---|\n"
	var text strings.Builder
	text.WriteString("# Staff\n\n## Pay\n" + header)
	for i := range 300 {
		fmt.Fprintf(&text, "| person%d | %d |\n", i, 1000+i)
	}
	text.WriteString("\n## Notes\n" + strings.Repeat("Pay is reviewed yearly. ", 200) + "\n\n" + strings.Repeat("給与", 2000) + "\n\n" + strings.Repeat("x", 9000))
	var all string
	for _, p := range search.Split(doc("a", text.String())) {
		all += p.Text + "\n"
		if strings.Contains(p.Text, "| person") && (!strings.Contains(p.Text, header) || p.Location != "Pay") {
			t.Errorf("rows at %q without their header: %q", p.Location, p.Text)
		}
		if len(p.Text) > 2700 {
			t.Errorf("a passage of %d bytes", len(p.Text))
		}
	}
	for part, want := range map[string]int{"| person": 300, "Pay is reviewed yearly.": 200, "給": 2000, "x": 9000} {
		if got := strings.Count(all, part); got != want {
			t.Errorf("%q appears %d times, want %d", part, got, want)
		}
	}
}
