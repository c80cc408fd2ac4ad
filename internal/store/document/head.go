package document

import (
	"context"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// A Head names a version, for a store that keeps rows of its own under the VersionID.
// Heads are returned whoever may see them, so that store must check the Label.
type Head struct {
	VersionID int64
	ID        int64
	Version   int64
	Name      string
	Label     access.Label
	Date      time.Time
}

// Heads returns those of the versions that still exist, in the order of their arrival.
func Heads(ctx context.Context, q db.Querier, versionIDs ...int64) ([]Head, error) {
	list, args := db.In(nil, versionIDs)
	return db.All(ctx, q, scanHead, selectHeads+`id IN `+list+` ORDER BY id`, args...)
}

// History returns all versions of the documents, each document's from the first to the last.
func History(ctx context.Context, q db.Querier, ids ...int64) ([]Head, error) {
	list, args := db.In(nil, ids)
	return db.All(ctx, q, scanHead, selectHeads+`document_id IN `+list+` ORDER BY document_id, version`, args...)
}

const selectHeads = `SELECT id, document_id, version, name, label, dated_at FROM document_versions WHERE `

func scanHead(row db.Row) (h Head, err error) {
	err = row.Scan(&h.VersionID, &h.ID, &h.Version, &h.Name, &h.Label, db.Time(&h.Date))
	return h, err
}
