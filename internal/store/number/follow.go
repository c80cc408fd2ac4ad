package number

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/document"
)

// This file has the books follow their documents: a new version is read in, and a deleted one is let go.

// documentChanged wakes Run if a document of the books has changed. Files cannot be read inside its transaction.
func (s *Store) documentChanged(ctx context.Context, tx *db.Tx, change document.Change) error {
	_, marked, err := lastMarked(ctx, tx, change.Document.ID, math.MaxInt64)
	if marked {
		tx.AfterCommit(func() {
			if change.Kind == document.Removed {
				s.forget()
			}
			select {
			case s.changed <- struct{}{}:
			default:
			}
		})
	}
	return err
}

// Run keeps the books up with their documents until the context ends. It begins with what a crash left undone.
func (s *Store) Run(ctx context.Context) {
	for isFirst := true; ; isFirst = false {
		if err := s.catchUp(ctx); err != nil && ctx.Err() == nil {
			s.Log.Error("a new version has not been read into the books, and will be tried again", "error", err)
		}
		if !isFirst {
			s.notify(ctx)
		}
		select {
		case <-ctx.Done():
			return
		case <-s.changed:
		}
	}
}

// CatchUp is for a caller that has stored a new version and needs it in the books before it goes on.
func (s *Store) CatchUp(ctx context.Context) error {
	err := s.catchUp(ctx)
	s.notify(ctx)
	return err
}

// catchUp reads in the later versions of the books' documents, and runs the saved queries on the files that lack them.
func (s *Store) catchUp(ctx context.Context) error {
	s.reading.Lock()
	defer s.reading.Unlock()
	versions, err := s.newVersions(ctx)
	if err != nil {
		return fmt.Errorf("list new versions of the books: %w", err)
	}
	for _, v := range versions {
		failure := s.continueBooks(ctx, readerOf(v.Label), v.ID, v.Version)
		if !errors.Is(failure, fault.ErrNotFound) { // it has been deleted meanwhile
			err = errors.Join(err, failure)
		}
	}
	return errors.Join(err, s.runQueries(ctx))
}

// newVersions returns the versions that came after one of the books, and have not been compared with it.
func (s *Store) newVersions(ctx context.Context) (versions []document.Head, err error) {
	settled, err := fileRows(ctx, s.DB, `role <> '' OR compared`)
	if err != nil {
		return nil, err
	}
	heads, err := document.Heads(ctx, s.DB, slices.Collect(maps.Keys(settled))...)
	if err != nil {
		return nil, err
	}
	var ids []int64
	for _, h := range heads {
		ids = append(ids, h.ID)
	}
	history, err := document.History(ctx, s.DB, ids...)
	wasBooks := map[int64]bool{} // by document, up to the version in hand
	for _, h := range history {
		r, known := settled[h.VersionID]
		if !known && wasBooks[h.ID] {
			versions = append(versions, h)
		}
		wasBooks[h.ID] = wasBooks[h.ID] || r.IsBooks()
	}
	return versions, err
}

// readerOf returns a clearance that sees what has a label.
func readerOf(label access.Label) access.Clearance {
	return access.Clearance{Level: access.LevelLeadership, PersonID: label.OwnerID}
}

func (s *Store) continueBooks(ctx context.Context, c access.Clearance, id, version int64) error {
	d, err := s.Documents.Version(ctx, c, id, version)
	if err != nil {
		return err
	}
	earlier, marked, err := lastMarked(ctx, s.DB, id, version)
	if err != nil || !marked {
		return err
	}
	return s.follow(ctx, d, earlier)
}

// follow gives a version the marking of another, if it is of the same kind and entity and leadership stored it.
// A file that merely has the same name, or that a colleague put in its place, is only offered.
func (s *Store) follow(ctx context.Context, d document.Document, other fileRow) error {
	content, err := s.read(ctx, readerOf(d.Label), d)
	if err != nil {
		return err
	}
	r := fileRow{summary: content.Summary(), compared: true}
	uploader, err := s.People.Get(ctx, d.Label.OwnerID)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	if MayKeep(uploader.Clearance()) != nil || !r.summary.Continues(other.summary) {
		return s.save(ctx, d, r, nil)
	}
	r.Marking = other.Marking
	return s.save(ctx, d, r, &content)
}
