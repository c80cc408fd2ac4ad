package guide_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/store/guide"
	"github.com/cabinet/cabinet/internal/text/search"
	"github.com/cabinet/cabinet/library"
)

var staff = access.Clearance{Level: access.LevelTeam}

func key(name string) guide.Key {
	return guide.Key{Type: guide.Builtin, Domain: "finance", Filename: name + ".md"}
}

// release starts a version of the product that ships the named guides.
func release(d *db.DB, version string, names ...string) (*guide.Store, *search.Index) {
	files, clock := fstest.MapFS{}, clockwork.NewFakeClock()
	for _, name := range names {
		files["knowledge/finance/"+name+".md"] = &fstest.MapFile{Data: []byte("advice " + name + " " + version)}
	}
	index := search.New(d, clock)
	return guide.New(d, index, files, clock), index
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestANewReleaseKeepsWhatPeopleDid(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		ctx := t.Context()
		old, _ := release(d, "one", "kept", "edited", "deleted", "rejected", "withdrawn")
		must(old.Edit(ctx, key("edited"), "advice of our own"))
		must(old.Create(ctx, key("added"), "advice added here", guide.Credit{}))
		must(old.Review(ctx, key("rejected").ID(), guide.Review{Status: guide.Rejected}))
		must(0, old.Delete(ctx, key("deleted")))

		found := func() (texts []string, ids []int64) {
			s, index := release(d, "two", "kept", "edited", "deleted", "rejected", "added", "new")
			must(0, s.Seed(ctx))
			for _, h := range must(index.Search(ctx, staff, search.Query{Text: "advice"})) {
				texts, ids = append(texts, h.Text), append(ids, h.ID)
			}
			return slices.Sorted(slices.Values(texts)), ids
		}
		texts, ids := found()
		if want := []string{"advice added here", "advice kept two", "advice new two", "advice of our own"}; !slices.Equal(texts, want) {
			t.Errorf("found %q, want %q", texts, want)
		}
		if _, again := found(); !slices.Equal(ids, again) {
			t.Errorf("a restart indexed %v again as %v", ids, again)
		}
	})
}

func TestPriorityOrdersPassagesAndOutsideTextIsTaintedUntilApproved(t *testing.T) {
	ctx := t.Context()
	s, _ := release(dbtest.SQLite(t), "one", "first", "second")
	must(s.Review(ctx, key("second").ID(), guide.Review{Priority: guide.High}))
	if got := must(s.Passages(ctx, staff, "advice", nil)); got[0].Title != "second.md" {
		t.Errorf("got %v", got)
	}
	g := must(s.Create(ctx, guide.Key{Type: guide.External, Domain: "general", Filename: "essay.md"}, "On zeppelins", guide.Credit{}))
	for _, tainted := range []bool{true, false} {
		if got := must(s.Passages(ctx, staff, "zeppelin", []string{"hr"})); len(got) != 1 || got[0].Label.Tainted != tainted {
			t.Errorf("got %v, want tainted %v", got, tainted)
		}
		must(s.Review(ctx, g.ID(), guide.Review{Status: guide.Approved}))
	}
	if got := must(s.Passages(ctx, access.Clearance{}, "advice", nil)); len(got)+len(must(s.List(ctx, access.Clearance{}, guide.Filter{}))) != 0 {
		t.Error("an outsider can read the library")
	}
}

func BenchmarkPassages(b *testing.B) {
	d, clock := dbtest.SQLite(b), clockwork.NewFakeClock()
	s := guide.New(d, search.New(d, clock), library.FS, clock)
	must(s.Passages(b.Context(), staff, "runway", nil))
	for b.Loop() {
		must(s.Passages(b.Context(), staff, "How did the quarter go, and should we hire?", nil))
	}
}
