package sync

import (
	"context"
	"database/sql"
	"time"

	"github.com/cabinet/cabinet/internal/platform/config"
)

// Inspect returns a source's status from a database that no server need have open. It has no label and no offers.
func Inspect(ctx context.Context, database *sql.DB, name string, settings config.Source, now time.Time) (Status, error) {
	st, err := scanState(database.QueryRowContext(ctx, selectState, name))
	status := st.status(sourceOf(name, settings), now)
	status.Offers = nil
	return status, err
}
