package document_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/errgroup"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/search"
)

var (
	owner     = access.Clearance{Level: access.LevelLeadership, PersonID: 1}
	leader    = access.Clearance{Level: access.LevelLeadership, PersonID: 2}
	member    = access.Clearance{Level: access.LevelTeam, PersonID: 3}
	colleague = access.Clearance{Level: access.LevelTeam, PersonID: 4}
	contact   = access.Clearance{PersonID: 5}
)

type fixture struct {
	*document.Store
	t       *testing.T
	ctx     context.Context
	db      *db.DB
	index   *search.Index
	sources *source.Store
}

func each(t *testing.T, test func(t *testing.T, f fixture)) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		clock := clockwork.NewFakeClock()
		graph := lineage.New(d, slog.Default())
		f := fixture{t: t, ctx: t.Context(), db: d, index: search.New(d, clock), sources: source.NewStore(d, graph)}
		f.Store = document.NewStore(d, clock, extract.New(extract.Options{}), f.index, f.sources, graph)
		test(t, f)
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func want[T comparable](t *testing.T, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("got %v, want %v", got, wanted)
	}
}

func wantFault(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got %v, want %v", err, kind)
	}
}

func (f fixture) put(c access.Clearance, name, text string, v access.Visibility) document.Receipt {
	return must(f.Put(f.ctx, c, document.Upload{Name: name, Data: []byte(text), Visibility: v}))
}

// found returns the texts that a search for "runway" gives.
func (f fixture) found(c access.Clearance) string {
	var texts []string
	for _, hit := range must(f.index.Search(f.ctx, c, search.Query{Text: "runway"})) {
		texts = append(texts, hit.Text)
	}
	return strings.Join(texts, "; ")
}

// cite records a passage of a document as an answer would, and returns the source's id.
func (f fixture) cite(d document.Document) int64 {
	cited := []source.Source{must(f.index.Search(f.ctx, owner, search.Query{Text: "runway", Origin: d.Origin()}))[0].Source()}
	must(0, f.db.Write(f.ctx, func(tx *db.Tx) error { return f.sources.Record(f.ctx, tx, cited) }))
	return cited[0].ID
}

func (f fixture) opens(c access.Clearance, id int64) bool {
	return len(must(f.sources.List(f.ctx, c, []int64{id}))) == 1
}

func TestSameNameMakesAVersion(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		first := must(f.Put(f.ctx, owner, document.Upload{Name: `C:\docs\Plan.md`, Data: []byte("runway 9"), Domain: " Finance"}))
		cited := f.cite(first.Document)
		want(t, f.put(owner, "Plan.md", "runway 9", "").Unchanged, true)
		want(t, must(f.sources.Get(f.ctx, owner, cited)).Superseded, false)
		second := f.put(leader, "plan.md", "runway 14", "")
		want(t, fmt.Sprintln(second.ID, second.Version, second.Domain, second.Label.Visibility), fmt.Sprintln(first.ID, 2, "finance", "leadership"))
		_, err := f.Put(f.ctx, owner, document.Upload{Name: "plan.md", Data: []byte("\xD0\xCF\x11\xE0")})
		wantFault(t, err, fault.ErrInvalid)
		want(t, f.found(owner), "runway 14")
		old := must(f.sources.Get(f.ctx, owner, cited))
		want(t, old.Superseded, true)
		want(t, string(must(f.Original(f.ctx, owner, must(f.Version(f.ctx, owner, first.ID, old.Version))))), "runway 9")
	})
}

func TestUploadsAtOnceBecomeVersions(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		var group errgroup.Group
		for i := range 6 {
			group.Go(func() error {
				_, err := f.Put(f.ctx, owner, document.Upload{Name: "plan.md", Data: fmt.Append(nil, "runway ", i)})
				return err
			})
		}
		must(0, group.Wait())
		all := must(f.List(f.ctx, owner))
		want(t, fmt.Sprint(len(all), all[0].Version), "1 6")
		want(t, f.found(owner), must(f.Text(f.ctx, owner, all[0])))
	})
}

func TestUploadNeitherOverwritesNorRevealsAHiddenDocument(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		secret := f.put(owner, "plan.md", "runway secret", "")
		f.put(owner, "plan v2.md", "other secret", "")
		theirs := f.put(member, "plan.md", "runway guess", "")
		want(t, fmt.Sprint(theirs.Version, len(theirs.Similar)), "1 0")
		want(t, f.found(member), "runway guess")
		want(t, f.found(colleague), "")
		want(t, must(f.Get(f.ctx, member, "plan.md")).ID, theirs.ID)
		want(t, must(f.Get(f.ctx, leader, "plan.md")).ID, secret.ID)
		want(t, must(f.Text(f.ctx, member, secret.Document)), "")
		_, err := f.Original(f.ctx, member, secret.Document)
		wantFault(t, err, fault.ErrNotFound)
		wantFault(t, f.Delete(f.ctx, member, secret.ID), fault.ErrNotFound)
		_, err = f.Put(f.ctx, member, document.Upload{Name: "x.md", Data: []byte("x"), Replaces: "plan v2.md"})
		wantFault(t, err, fault.ErrNotFound)
		_, err = f.Put(f.ctx, contact, document.Upload{Name: "x.md", Data: []byte("x")})
		wantFault(t, err, fault.ErrForbidden)
	})
}

func TestLeadersVersionIsNotSharedByAnothersChoice(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.put(member, "plan.md", "runway guess", access.Team)
		want(t, f.put(colleague, "plan.md", "runway better guess", "").Label.Visibility, access.Team)
		want(t, f.put(leader, "plan.md", "runway mine", access.Private).Version, 1)
		want(t, f.found(member), "runway better guess")
		want(t, f.put(owner, "plan.md", "runway secret", "").Version, 3)
		want(t, f.found(member)+f.found(colleague), "")
	})
}

func TestSharingKeepsHistoryBackAndRestrictingReachesIt(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		private := f.cite(f.put(owner, "plan.md", "runway draft", access.Private).Document)
		shared := f.cite(f.put(owner, "plan.md", "runway 9", access.Team).Document)
		d := f.put(owner, "plan.md", "runway 14", "")
		current := f.cite(d.Document)
		want(t, fmt.Sprint(f.opens(member, private), f.opens(member, shared), len(must(f.Versions(f.ctx, member, d.ID)))), "false true 2")
		_, err := f.Update(f.ctx, member, d.ID, document.Edit{Visibility: access.Leadership})
		wantFault(t, err, fault.ErrForbidden)
		_, err = f.Update(f.ctx, leader, d.ID, document.Edit{Visibility: access.Private})
		wantFault(t, err, fault.ErrForbidden)
		must(f.Update(f.ctx, leader, d.ID, document.Edit{Visibility: access.Leadership}))
		want(t, f.found(member), "")
		want(t, fmt.Sprint(f.opens(member, shared), f.opens(member, current), f.opens(leader, shared), f.opens(leader, private)), "false false true false")
		must(f.Update(f.ctx, leader, d.ID, document.Edit{Visibility: access.Team}))
		want(t, fmt.Sprint(f.opens(member, shared), f.opens(member, current), f.opens(member, private)), "true true false")
	})
}

func TestDeleteLeavesNoText(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		d := f.put(owner, "plan.md", "runway 9", access.Team)
		cited := f.cite(d.Document)
		f.put(member, "plan.md", "runway 14", "")
		wantFault(t, f.Delete(f.ctx, member, d.ID), fault.ErrForbidden)
		must(0, f.Delete(f.ctx, owner, d.ID))
		want(t, f.found(owner)+must(f.sources.Get(f.ctx, owner, cited)).Text, "")
		for _, table := range []string{"document_versions", "document_originals", "document_pages"} {
			want(t, must(db.Column[int](f.db.QueryRow(f.ctx, "SELECT COUNT(*) FROM "+table))), 0)
		}
	})
}

func TestSimilarNameOffersAVersion(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		for _, c := range []struct {
			first, second string
			offered       bool
		}{
			{"Budget_v1.2.md", "budget FINAL (2).txt", true},
			{"deck 2026-03-01.md", "Copy of deck 2026-04-01.md", true},
			{"Invoice 1001.md", "Invoice 1002.md", false},
			{"Q1 report.md", "Q2 report.md", false},
		} {
			f.put(owner, c.first, "a", "")
			want(t, len(f.put(owner, c.second, "b", "").Similar) == 1, c.offered)
		}
		v7 := f.put(owner, "Model v7.md", "runway 9", "")
		v8 := f.put(owner, "Model v8.md", "runway 14", "")
		old, recent := f.cite(v7.Document), f.cite(v8.Document)
		merged := must(f.Supersede(f.ctx, owner, v8.ID, v8.Similar[0].ID, ""))
		want(t, fmt.Sprint(merged.ID, merged.Version), fmt.Sprint(v7.ID, 2))
		want(t, f.found(owner), "runway 14")
		want(t, fmt.Sprint(must(f.sources.Get(f.ctx, owner, old)).Superseded, must(f.sources.Get(f.ctx, owner, recent)).Superseded), "true false")
		v9 := must(f.Put(f.ctx, owner, document.Upload{Name: "Model v9.md", Data: []byte("runway 20"), Replaces: "model v8.md"}))
		want(t, fmt.Sprint(v9.Version, must(f.sources.Get(f.ctx, owner, recent)).Superseded), "3 true")
		want(t, must(f.Versions(f.ctx, owner, v7.ID))[2].Name, "Model v7.md")
	})
}

func TestListenersShareTheTransaction(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		var heard []document.ChangeKind
		refusal := errors.New("no")
		f.OnChange(func(_ context.Context, _ *db.Tx, c document.Change) error {
			if c.Kind == document.Stored && strings.HasPrefix(c.Content.Text(), "bad") {
				return refusal
			}
			heard = append(heard, c.Kind)
			return nil
		})
		d := f.put(owner, "costs.csv", "runway,9", "")
		_, err := f.Put(f.ctx, owner, document.Upload{Name: "costs.csv", Data: []byte("bad,runway")})
		wantFault(t, err, refusal)
		want(t, f.found(owner), "runway | 9")
		must(f.Update(f.ctx, owner, d.ID, document.Edit{Visibility: access.Team}))
		must(0, f.Delete(f.ctx, owner, d.ID))
		want(t, fmt.Sprint(heard), fmt.Sprint([]document.ChangeKind{document.Stored, document.Relabelled, document.Removed}))
	})
}
