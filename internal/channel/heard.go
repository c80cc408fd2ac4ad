package channel

import (
	"context"
	"time"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// LastHeard returns when a channel last brought a message, or the zero time if none is on record.
func (h *Hub) LastHeard(ctx context.Context, name string) (at time.Time, err error) {
	err = h.DB.QueryRow(ctx, `SELECT MAX(created_at) FROM inbound WHERE place LIKE $1`, name+":%").Scan(db.Time(&at))
	return at, err
}
