package budget

import (
	"context"
	"time"

	"github.com/cabinet/cabinet/internal/llm"
)

// TurnTokens sums the tokens of all the calls of a turn that began at the given time.
func (m *Meter) TurnTokens(ctx context.Context, turnID int64, began time.Time) (u llm.Usage, err error) {
	err = m.db.QueryRow(ctx, `
		SELECT CAST(COALESCE(SUM(input), 0) AS BIGINT), CAST(COALESCE(SUM(cache_read), 0) AS BIGINT),
			CAST(COALESCE(SUM(cache_write), 0) AS BIGINT), CAST(COALESCE(SUM(output), 0) AS BIGINT)
		FROM spend WHERE at >= $2 AND turn_id = $1`, turnID, began).Scan(&u.Input, &u.CacheRead, &u.CacheWrite, &u.Output)
	return u, err
}
