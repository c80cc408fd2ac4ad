package lineage

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
)

const thing Kind = "thing"

// A shelf is a store of things that only have a label.
type shelf struct {
	*Graph
	t      *testing.T
	labels map[string]access.Label
	broken bool // its handler fails
}

func newShelf(t *testing.T, d *db.DB) *shelf {
	s := &shelf{Graph: New(d, slog.New(slog.DiscardHandler)), t: t, labels: map[string]access.Label{}}
	s.Handle(thing, Handler{
		Relabel: func(_ context.Context, _ *db.Tx, ref Ref, label access.Label) error {
			if s.broken {
				return errors.New("broken")
			}
			s.labels[ref.ID] = label
			return nil
		},
		Erase: func(_ context.Context, _ *db.Tx, ref Ref) error {
			delete(s.labels, ref.ID)
			return nil
		},
	})
	return s
}

func named(name string) Ref { return Ref{Kind: thing, ID: name} }

func (s *shelf) write(fn func(context.Context, *db.Tx) error) {
	s.t.Helper()
	if err := s.db.Write(s.t.Context(), func(tx *db.Tx) error { return fn(s.t.Context(), tx) }); err != nil {
		s.t.Fatal(err)
	}
}

func (s *shelf) add(name string, from ...Input) {
	s.write(func(ctx context.Context, tx *db.Tx) (err error) {
		s.labels[name], err = s.Add(ctx, tx, Node{Ref: named(name), Label: team}, from...)
		return err
	})
}

func (s *shelf) relabel(name string, label access.Label) {
	s.write(func(ctx context.Context, tx *db.Tx) (err error) {
		s.labels[name], err = s.Relabel(ctx, tx, named(name), label)
		return err
	})
}

func (s *shelf) want(name string, label access.Label) {
	s.t.Helper()
	if got := s.labels[name]; !got.Covers(label) || !label.Covers(got) || got.Marks() != label.Marks() {
		s.t.Errorf("%s has %+v, want %+v", name, got, label)
	}
}

var (
	team       = access.Label{Visibility: access.Team}
	leadership = access.Label{Visibility: access.Leadership}
	local      = access.Label{Visibility: access.Team, LocalOnly: true}
)

func TestEachRestrictionIsLiftedByItself(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		s := newShelf(t, d)
		s.add("a")
		s.add("b")
		s.add("both", Given(named("a"), named("b"))...)
		s.relabel("a", leadership)
		s.relabel("b", local)
		s.add("later", Given(named("both"))...)
		s.want("later", leadership.Join(local))

		s.relabel("a", team)
		s.want("later", local)
		s.relabel("b", team)
		s.want("later", team)
		s.want("both", team)
	})
}

func TestATombstoneKeepsWhatItHidHiddenAndErasesWhatStillUsesIt(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		s := newShelf(t, d)
		s.add("file")
		s.add("given", Given(named("file"))...)
		s.relabel("file", leadership.Join(local))
		s.write(func(ctx context.Context, tx *db.Tx) error { return s.Delete(ctx, tx, named("file")) })
		s.add("late", Used(named("file"))...)
		s.add("next", Given(named("given"))...)

		s.want("next", leadership.Join(local))
		if _, kept := s.labels["late"]; kept {
			t.Error("what was made from a deleted record was kept")
		}
	})
}

func TestAWalkThatFailedIsResumed(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		s := newShelf(t, d)
		s.add("file")
		s.add("answer", Given(named("file"))...)
		s.broken = true
		s.relabel("file", leadership)
		s.want("answer", team)

		s.broken = false
		if _, err := s.Resume(t.Context()); err != nil {
			t.Fatal(err)
		}
		s.want("answer", leadership)
	})
}

// BenchmarkUsers finds all that used a file, through 100,000 edges.
func BenchmarkUsers(b *testing.B) {
	ctx := b.Context()
	d, err := db.OpenSQLite(ctx, filepath.Join(b.TempDir(), "cabinet.db"))
	if err != nil {
		b.Fatal(err)
	}
	defer d.Close()
	const edges = 100_000
	_, err = d.Exec(ctx, `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < $1)
		INSERT INTO lineage_edges (input, output, used) SELECT 'thing:' || (i / 4), 'thing:' || i, TRUE FROM n`, edges)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if users, err := New(d, slog.Default()).Users(ctx, thing.Ref(0)); err != nil || len(users) != edges {
			b.Fatal(len(users), err)
		}
	}
}
