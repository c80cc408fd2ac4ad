package number

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/number/book"
)

// A fileRow is a row of book_files: what is known of one version of a document.
type fileRow struct {
	Marking
	versionID int64
	summary   book.Summary
	compared  bool
}

// fileRows returns the rows b that meet a condition, by the ids of their versions.
func fileRows(ctx context.Context, q db.Querier, condition string, args ...any) (map[int64]fileRow, error) {
	found, err := db.All(ctx, q, func(row db.Row) (r fileRow, err error) {
		err = row.Scan(&r.versionID, &r.Role, &r.Entity, &r.Currency, db.JSON(&r.summary), &r.compared)
		return r, err
	}, `SELECT version_id, role, entity, currency, summary, compared FROM book_files b WHERE `+condition, args...)
	rows := make(map[int64]fileRow, len(found))
	for _, r := range found {
		rows[r.versionID] = r
	}
	return rows, err
}

// lookedAt says of each version that has been read whether it looks like books, and nobody has said that it is or is not.
func lookedAt(ctx context.Context, q db.Querier) (map[int64]bool, error) {
	offered := map[int64]bool{}
	_, err := db.All(ctx, q, func(row db.Row) (versionID int64, err error) {
		var isOffered bool
		err = row.Scan(&versionID, &isOffered)
		offered[versionID] = isOffered
		return versionID, err
	}, `SELECT version_id, role = '' AND summary LIKE '%"suggested":%' FROM book_files`)
	return offered, err
}

func (s *Store) row(ctx context.Context, d document.Document) (fileRow, bool, error) {
	rows, err := fileRows(ctx, s.DB, `version_id = $1`, d.VersionID)
	r, known := rows[d.VersionID]
	return r, known, err
}

// lastMarked returns the row of a document's latest version before the given one that is books.
func lastMarked(ctx context.Context, q db.Querier, id, before int64) (last fileRow, found bool, err error) {
	history, err := document.History(ctx, q, id)
	if err != nil {
		return fileRow{}, false, err
	}
	var earlier []int64
	for _, h := range history {
		if h.Version < before {
			earlier = append(earlier, h.VersionID)
		}
	}
	list, args := db.In(nil, earlier)
	marked, err := fileRows(ctx, q, isBooks+` AND version_id IN `+list, args...)
	for _, versionID := range earlier {
		if r, ok := marked[versionID]; ok {
			last, found = r, true
		}
	}
	return last, found, err
}

// save stores a version's row, unless the version has been deleted. A mere look never replaces a marking.
func (s *Store) save(ctx context.Context, d document.Document, r fileRow, content *book.Content) error {
	var stored bytes.Buffer
	if content != nil {
		if err := gob.NewEncoder(&stored).Encode(content); err != nil {
			return fmt.Errorf("encode a file's books: %w", err)
		}
	}
	err := s.DB.Write(ctx, func(tx *db.Tx) error {
		there, err := document.Heads(ctx, tx, d.VersionID)
		if len(there) == 0 {
			return err
		}
		_, err = tx.Exec(ctx, `
			INSERT INTO book_files (version_id, role, entity, currency, summary, compared, content)
			VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (version_id) DO UPDATE SET role = excluded.role, entity = excluded.entity,
				currency = excluded.currency, summary = excluded.summary, compared = excluded.compared,
				content = excluded.content
			WHERE excluded.role <> '' OR book_files.role = ''`,
			d.VersionID, r.Role, r.Entity, r.Currency, db.JSON(r.summary), r.compared, stored.Bytes())
		return err
	})
	if err != nil {
		return fmt.Errorf("store a file's books: %w", err)
	}
	return nil
}
