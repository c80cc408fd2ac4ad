package sync

import (
	"context"
	"database/sql"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// A record is what is known of one of a source's files.
type record struct {
	id, trace, path string
	stamp           string // of the content that was last read
	digest          string // of the content that was last stored
	document        int64  // 0 if it was never stored, or its document has been deleted
	version         int64
	name            string       // of the document
	label           access.Label // the source's, when the document last followed it
	gone            bool
	skipped         string // why the content at stamp could not be stored
	booked          string // the role and version that the books were last asked about
	entry           entry  // what came of that
}

func (s *Service) recordsOf(ctx context.Context, source string) (map[string]*record, error) {
	all, err := db.All(ctx, s.DB, func(row db.Row) (*record, error) {
		var r record
		err := row.Scan(&r.id, &r.trace, &r.path, &r.stamp, &r.digest, &r.document, &r.version, &r.name, &r.label,
			&r.gone, &r.skipped, &r.booked, &r.entry)
		return &r, err
	}, `
		SELECT file, trace, path, stamp, digest, COALESCE(document_id, 0), version, name, label,
			gone, skipped, booked, entry
		FROM sync_files WHERE source = $1`, source)
	records := make(map[string]*record, len(all))
	for _, r := range all {
		records[r.id] = r
	}
	return records, err
}

// save stores the record. A document has one, so any under an earlier id or source goes.
func (r *record) save(ctx context.Context, tx *db.Tx, source string) error {
	document := sql.NullInt64{Int64: r.document, Valid: r.document != 0}
	if _, err := tx.Exec(ctx, `DELETE FROM sync_files WHERE document_id = $1`, r.document); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `DELETE FROM sync_files WHERE source = $1 AND file = $2`, source, r.id); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `
		INSERT INTO sync_files (source, file, trace, path, stamp, digest, document_id, version, name, label,
			gone, skipped, booked, entry)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)`,
		source, r.id, r.trace, r.path, r.stamp, r.digest, document, r.version, r.name, r.label,
		r.gone, r.skipped, r.booked, string(r.entry))
	return err
}

// isKeptBySource reports whether a source that is still in the settings keeps the document current.
func (s *Service) isKeptBySource(ctx context.Context, document int64) (bool, error) {
	sources, err := db.All(ctx, s.DB, db.Column[string], `SELECT source FROM sync_files WHERE document_id = $1`, document)
	if err != nil || len(sources) == 0 {
		return false, err
	}
	_, exists := s.Config.Current().Sync[sources[0]]
	return exists, nil
}
