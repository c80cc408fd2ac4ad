package deliverable

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// A Look is how the company's files appear. Every part is optional.
type Look struct {
	Colour string // such as "#1d3557"
	Paper  string // "A4" or "Letter"
	Logo   []byte // PNG or JPEG
}

// Look returns the company's look.
func (s *Store) Look(ctx context.Context) (look Look, err error) {
	err = s.db.QueryRow(ctx, `SELECT colour, paper, logo FROM deliverable_look`).Scan(&look.Colour, &look.Paper, &look.Logo)
	return look, db.IfNoRows(err, nil)
}

// SetLook replaces the company's look.
func (s *Store) SetLook(ctx context.Context, look Look) error {
	_, err := s.db.Exec(ctx, `INSERT INTO deliverable_look (id, colour, paper, logo) VALUES (1, $1, $2, $3)
		ON CONFLICT (id) DO UPDATE SET colour = excluded.colour, paper = excluded.paper, logo = excluded.logo`,
		look.Colour, look.Paper, look.Logo)
	return err
}
