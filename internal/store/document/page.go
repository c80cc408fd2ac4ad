package document

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// Latest returns one page of the documents, the last uploaded first, and how many there are in all.
func (s *Store) Latest(ctx context.Context, c access.Clearance, limit, offset int) (page []Document, total int, err error) {
	visible := ` FROM documents d JOIN document_versions v ON v.document_id = d.id AND v.version = d.version WHERE ` + c.SQL("v")
	if err := s.db.QueryRow(ctx, `SELECT COUNT(*)`+visible).Scan(&total); err != nil {
		return nil, 0, err
	}
	page, err = db.All(ctx, s.db, scan, selectCurrent+c.SQL("v")+` ORDER BY v.id DESC LIMIT $1 OFFSET $2`, limit, offset)
	return page, total, err
}
