package memory

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/access"
)

// Hides reports whether there is a memory that the clearance may not see.
func (s *Store) Hides(ctx context.Context, c access.Clearance) (hidden bool, err error) {
	err = s.db.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM memories x WHERE NOT `+c.SQL("x")+`)`).Scan(&hidden)
	return hidden, err
}
