package watch

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/document"
)

// following names the timed loop.
const following = "corrections"

// quiet is how long a change waits for the next, so that files which arrive together make one notice.
const quiet = 500 * time.Millisecond

// longestWait bounds how long a reader waits for changes to be followed.
const longestWait = 15 * time.Second

// A pending change has yet to be followed.
type pending struct {
	id      int64
	version lineage.Ref // empty for the books as a whole
	label   access.Label
	due     time.Time
}

func (s *Service) followDocument(ctx context.Context, tx *db.Tx, change document.Change) error {
	d := change.Document
	if change.Kind != document.Stored {
		s.cells.Clear() // so that nothing of a deleted file stays in memory
	}
	if change.Kind == document.Relabelled {
		if err := s.relabelValues(ctx, tx, d.ID); err != nil {
			return err
		}
	}
	if change.Kind == document.Stored && d.Version == 1 && !d.HasTables {
		return nil // it can restate nothing
	}
	return s.note(ctx, tx, d.Ref().String(), d.Label)
}

func (s *Service) followBooks(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	if err := s.DB.Write(ctx, func(tx *db.Tx) error { return s.note(ctx, tx, "", access.Label{}) }); err != nil {
		s.Log.Error("a change to the books could not be noted, and is followed with the next one", "error", err)
	}
}

func (s *Service) note(ctx context.Context, tx *db.Tx, ref string, label access.Label) error {
	s.Queue.Wake(tx, following)
	_, err := tx.Exec(ctx, `INSERT INTO watch_events (ref, label, due_at) VALUES ($1, $2, $3)`,
		ref, label, s.Clock.Now().Add(quiet))
	return err
}

func (s *Service) pending(ctx context.Context) ([]pending, error) {
	return db.All(ctx, s.DB, func(row db.Row) (p pending, err error) {
		var ref string
		err = row.Scan(&p.id, &ref, &p.label, db.Time(&p.due))
		if version, ok := lineage.ParseRef(ref); ok {
			p.version = version
		}
		return p, err
	}, `SELECT id, ref, label, due_at FROM watch_events ORDER BY id`)
}

// tend follows the changes once they have stopped coming, or once the first has waited long enough.
func (s *Service) tend(ctx context.Context) (time.Time, error) {
	changes, err := s.pending(ctx)
	if err != nil || len(changes) == 0 {
		return time.Time{}, err
	}
	now := s.Clock.Now()
	due := changes[len(changes)-1].due
	if due.After(now) && now.Sub(changes[0].due) < longestWait {
		return due, nil
	}
	return time.Time{}, s.Follow(ctx)
}

// CatchUp follows any change that is waiting, so that whoever has just uploaded a file reads its consequences.
// If that fails or takes long, it is left to the timed loop.
func (s *Service) CatchUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	if err := s.Follow(ctx); err != nil && ctx.Err() == nil {
		s.Log.Warn("a change has not been followed yet", "error", err)
	}
}

// Follow finds the consequences of all waiting changes, and tells people once. Every step of it can be repeated.
func (s *Service) Follow(ctx context.Context) error {
	select {
	case s.working <- struct{}{}:
		defer func() { <-s.working }()
	case <-ctx.Done():
		return ctx.Err()
	}
	changes, err := s.pending(ctx)
	if err != nil || len(changes) == 0 {
		return err
	}
	// The books read a new version in by themselves, but it must be there before its consequences are looked for.
	var unread error
	if slices.ContainsFunc(changes, func(p pending) bool { return p.version.Kind != "" }) {
		unread = s.Numbers.CatchUp(ctx)
		if changes, err = s.pending(ctx); err != nil || len(changes) == 0 {
			return err
		}
	}
	// A pass that is cut short starts from the same change, and so goes on under the same id.
	correction := changes[0].id
	// One record that cannot be read must not keep the others from being reported.
	failure := errors.Join(unread, s.findAll(ctx, correction, changes), s.testConditions(ctx), s.tell(ctx, correction))
	if failure != nil {
		return failure
	}
	ids := make([]int64, len(changes))
	for i, change := range changes {
		ids[i] = change.id
	}
	return s.Lineage.Batches(ctx, len(ids), func(tx *db.Tx, i int) error {
		_, err := tx.Exec(ctx, `DELETE FROM watch_events WHERE id = $1`, ids[i])
		return err
	})
}
