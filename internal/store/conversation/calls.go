package conversation

import (
	"context"
	"fmt"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// A Call is a tool call in a transcript.
type Call struct {
	llm.Block
	TurnID int64
	Key    string     // its CallID in the ledger
	Result *llm.Block // nil while it runs
}

// Calls returns the tool calls of a conversation's turns from first to last, in order, as far as the clearance may see them.
func (s *Store) Calls(ctx context.Context, c access.Clearance, conversationID string, first, last int64) ([]Call, error) {
	entries, err := db.All(ctx, s.db, scanEntry, `SELECT entries.id, turn_id, entries.kind, message, sources, entries.label
		FROM entries JOIN turns ON turns.id = turn_id
		WHERE entries.conversation_id = $1 AND turn_id BETWEEN $2 AND $3 AND entries.kind IN ('reply', 'result', 'ending')
		AND `+c.SQL("turns")+` ORDER BY entries.id`, conversationID, first, last)
	var calls []Call
	latest := map[string]int{}
	for _, e := range entries {
		for i, block := range e.Message.Calls() {
			latest[block.ID] = len(calls)
			calls = append(calls, Call{Block: block, TurnID: e.TurnID, Key: fmt.Sprintf("%d.%d", e.ID, i)})
		}
		for _, block := range e.Message.Blocks {
			if i, ok := latest[block.ID]; ok && block.Type == llm.ResultBlock {
				calls[i].Result = &block
			}
		}
	}
	return calls, err
}

// CountCalls returns how many of a conversation's tool calls have a result that the clearance may see.
func (s *Store) CountCalls(ctx context.Context, c access.Clearance, conversationID string) (n int, err error) {
	err = s.db.QueryRow(ctx, `SELECT COUNT(*) FROM entries JOIN turns ON turns.id = turn_id
		WHERE entries.conversation_id = $1 AND entries.kind IN ('result', 'ending') AND `+c.SQL("turns"),
		conversationID).Scan(&n)
	return n, err
}
