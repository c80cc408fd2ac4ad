package effect

import (
	"context"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// Ref names the effect in the lineage graph.
func (e Effect) Ref() lineage.Ref { return lineage.Approval.Ref(e.ID) }

var rows = lineage.Table("effects")

func (l *Ledger) link(ctx context.Context, tx *db.Tx, e *Effect) error {
	from := slices.Concat(e.From, lineage.Given(lineage.Answer.Ref(e.TurnID)))
	label, err := l.graph.Add(ctx, tx, lineage.Node{Ref: e.Ref(), Label: e.Label}, from...)
	if err != nil || label == e.Label {
		return err
	}
	e.Label = label
	return rows.Relabel(ctx, tx, e.Ref(), label)
}

// Inputs returns what a stored call's input was made from.
func (l *Ledger) Inputs(ctx context.Context, e Effect) ([]lineage.Input, error) {
	return l.graph.Inputs(ctx, l.db, e.Ref())
}

// describe lists only the calls that needed approval. The others are a part of their answer's working.
func (l *Ledger) describe(ctx context.Context, _ access.Clearance, ref lineage.Ref) (lineage.Record, error) {
	const longestTitle = 140
	e, err := scan(l.db.QueryRow(ctx, selectEffects+`id = $1 AND reason <> ''`, ref.Number()))
	return lineage.Record{
		Name: "request for approval", Title: untrusted.Line(e.Summary, longestTitle), Link: "/app/approvals",
		Label: e.Label, MayErase: true,
	}, err
}

// erase blanks a call. One that is still held expires at once, so that whatever waits for it goes on.
func erase(ctx context.Context, tx *db.Tx, ref lineage.Ref) error {
	_, err := tx.Exec(ctx, `UPDATE effects SET input = '{}', summary = $2, grant_scope = '',
		expires_at = CASE WHEN status = 'held' THEN created_at ELSE expires_at END WHERE id = $1`, ref.Number(), lineage.Erased)
	return err
}

// ForgetInputs blanks the input of the calls that have ended in a conversation's turns from first to last.
func (l *Ledger) ForgetInputs(ctx context.Context, tx *db.Tx, conversationID string, first, last int64) error {
	_, err := tx.Exec(ctx, `UPDATE effects SET input = '{}' WHERE conversation_id = $1 AND turn_id BETWEEN $2 AND $3
		AND status NOT IN ('held', 'approved') AND input <> '{}'`, conversationID, first, last)
	return err
}
