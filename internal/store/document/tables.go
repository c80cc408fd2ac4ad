package document

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
)

// totalNotices names the first few of a file's own totals that differ from the sum of their rows.
// A hidden sheet's are left to the queries of those who may see it.
func totalNotices(sheets []extract.Sheet) []string {
	const most = 3
	var notices []string
	for _, sheet := range sheets {
		if sheet.Hidden || len(notices) >= most {
			continue
		}
		for _, mismatch := range grid.Mismatches(sheet) {
			notices = append(notices, mismatch+" Check the file before relying on either figure.")
		}
	}
	return notices[:min(len(notices), most)]
}

// WithTables returns the documents with tables that the clearance may see, but no attachments, the last uploaded first.
func (s *Store) WithTables(ctx context.Context, c access.Clearance) ([]Document, error) {
	return db.All(ctx, s.db, scan, selectCurrent+`v.has_tables AND NOT d.attached AND `+c.SQL("v")+` ORDER BY v.id DESC`)
}

// A FormerName is what a document was called in an earlier version.
type FormerName struct {
	ID   int64
	Name string
}

// FormerNames returns the other names that documents had in the versions that the clearance may see, the latest first.
func (s *Store) FormerNames(ctx context.Context, c access.Clearance) ([]FormerName, error) {
	return db.All(ctx, s.db, func(row db.Row) (name FormerName, err error) {
		err = row.Scan(&name.ID, &name.Name)
		return name, err
	}, `
		SELECT document_id, name FROM (
			SELECT v.id, v.document_id, v.name FROM documents d
			JOIN document_versions latest ON latest.document_id = d.id AND latest.version = d.version
			JOIN document_versions v ON v.document_id = d.id AND v.name <> latest.name
			WHERE d.version > 1 AND `+c.SQL("v")+`
			UNION ALL
			SELECT v.id, v.document_id, v.first_name FROM document_versions v
			WHERE v.first_name NOT IN ('', v.name) AND `+c.SQL("v")+`
		) former ORDER BY id DESC`)
}
