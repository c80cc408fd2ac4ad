package effect

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// StatusesSQL selects the call id and the status of each call that needed approval, in the schema of any release.
const StatusesSQL = `SELECT call_id, status FROM effects WHERE reason <> ''`

const grantKey = `CAST(person_id AS TEXT) || ' ' || agent || ' ' || tool || ' ' || scope`

// GrantRows are the standing approvals.
var GrantRows = db.Revocable{
	List: `SELECT ` + grantKey + `, person_id FROM grants`,
	End:  `DELETE FROM grants WHERE ` + grantKey + ` = $1`,
}

// MarkOverdue has a held call of a restored database expire as soon as a server runs.
func MarkOverdue(ctx context.Context, tx *db.Tx, callID string) error {
	_, err := tx.Exec(ctx, `UPDATE effects SET expires_at = 1 WHERE call_id = $1`, callID)
	return err
}

// MarkStarted leaves a call as a crash in the middle of it would, and returns its id.
func MarkStarted(ctx context.Context, tx *db.Tx, callID string) (int64, error) {
	return db.Column[int64](tx.QueryRow(ctx, `UPDATE effects SET status = $2 WHERE call_id = $1 RETURNING id`, callID, Running))
}
