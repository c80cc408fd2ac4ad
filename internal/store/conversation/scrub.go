package conversation

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// A Span is the turns of one conversation from First to Last.
type Span struct {
	ConversationID string
	First, Last    int64
}

// Spans returns, for each conversation that has some of the turns, those whose prompts
// held what they held: from the first of them to the next /new, or else for ever.
func (s *Store) Spans(ctx context.Context, turnIDs []int64) ([]Span, error) {
	byID := map[string]Span{}
	for batch := range slices.Chunk(turnIDs, 500) {
		in, args := db.In(nil, batch)
		found, err := db.All(ctx, s.db, func(row db.Row) (span Span, err error) {
			var clearedAfter int64
			err = row.Scan(&span.ConversationID, &span.First, &span.Last, &clearedAfter)
			if span.Last > clearedAfter {
				clearedAfter = math.MaxInt64
			}
			span.Last = clearedAfter
			return span, err
		}, `SELECT conversation_id, MIN(turns.id), MAX(turns.id), MAX(cleared_after)
			FROM turns JOIN conversations ON conversations.id = conversation_id WHERE turns.id IN `+in+` GROUP BY conversation_id`, args...)
		if err != nil {
			return nil, err
		}
		for _, span := range found {
			if earlier, ok := byID[span.ConversationID]; ok {
				span.First, span.Last = min(span.First, earlier.First), max(span.Last, earlier.Last)
			}
			byID[span.ConversationID] = span
		}
	}
	return slices.Collect(maps.Values(byID)), nil
}

// A line is an entry with what scrubbing must know of its turn.
type line struct {
	Entry
	conversationID string
	wholly         bool // it is of an erased turn or a consultation, or is a draft that was repaired or the note on it
	machine        bool // code wrote its turn's input
	attached       []int64
}

const selectLines = `SELECT e.id, e.turn_id, e.kind, e.message, e.sources, e.conversation_id,
		t.withdrawn OR c.kind = 'consult' OR e.kind = 'repair' OR e.kind = 'reply' AND 'repair' = COALESCE((
			SELECT kind FROM entries later WHERE later.conversation_id = e.conversation_id AND later.id > e.id ORDER BY later.id LIMIT 1
		), ''), t.options
	FROM entries e JOIN turns t ON t.id = e.turn_id JOIN conversations c ON c.id = e.conversation_id
	WHERE t.finished_at <> 0 AND `

func scanLine(row db.Row) (l line, err error) {
	var options Options
	err = row.Scan(&l.ID, &l.TurnID, &l.Kind, db.JSON(&l.Message), db.JSON(&l.Sources), &l.conversationID, &l.wholly, db.JSON(&options))
	l.machine, l.attached = options.Machine, options.Sources
	return l, err
}

// Scrub takes deleted sources out of a span's journal and its consultations, with all that may repeat
// them: erased answers, drafts, summaries, thinking, and calls' arguments and bare results. Questions, the other
// answers and the other sources stay. A turn that is running keeps its journal, and is scrubbed when it ends.
func (s *Store) Scrub(ctx context.Context, span Span, gone map[int64]bool) error {
	consultations, err := db.All(ctx, s.db, scanTurn, `SELECT `+turnColumns+` FROM turns
		JOIN conversations ON conversations.id = conversation_id
		WHERE kind = 'consult' AND (conversations.id = $1 OR (parent_id = $1 AND parent_id <> ''))
		AND turns.id >= $2 AND finished_at <> 0 AND NOT withdrawn`, span.ConversationID, span.First)
	if err != nil {
		return err
	}
	stale, err := s.staleEntries(ctx, span, gone)
	if err != nil {
		return err
	}
	for _, t := range consultations {
		more, err := s.staleEntries(ctx, Span{ConversationID: t.ConversationID, First: t.ID, Last: t.ID}, gone)
		if err != nil {
			return err
		}
		stale = append(stale, more...)
	}
	err = s.graph.Batches(ctx, len(stale), func(tx *db.Tx, i int) error {
		return s.scrubEntry(ctx, tx, span.ConversationID, stale[i], gone)
	})
	if err != nil {
		return err
	}
	return s.graph.Batches(ctx, len(consultations), func(tx *db.Tx, i int) error { return s.Erase(ctx, tx, consultations[i]) })
}

// staleEntries returns the ids of the entries that scrubbing would change. It blocks no writer.
func (s *Store) staleEntries(ctx context.Context, span Span, gone map[int64]bool) (ids []int64, err error) {
	rows, err := s.db.Query(ctx, selectLines+`e.conversation_id = $1 AND e.turn_id BETWEEN $2 AND $3`,
		span.ConversationID, span.First, span.Last)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		l, err := scanLine(rows)
		if err != nil {
			return nil, err
		}
		if l.scrub(gone) {
			ids = append(ids, l.ID)
		}
	}
	return ids, rows.Err()
}

// scrubEntry reads the entry again, since another deletion may have changed it.
func (s *Store) scrubEntry(ctx context.Context, tx *db.Tx, conversationID string, id int64, gone map[int64]bool) error {
	if err := tx.Lock(ctx, Origin(conversationID)); err != nil {
		return err
	}
	l, err := scanLine(tx.QueryRow(ctx, selectLines+`e.id = $1`, id))
	if errors.Is(err, sql.ErrNoRows) || err == nil && !l.scrub(gone) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE entries SET message = $2, sources = $3 WHERE id = $1`, id, db.JSON(l.Message), db.JSON(l.Sources))
	if err != nil {
		return err
	}
	// Thinking is bound to the text before it, and an unknown prefix makes the next turn drop it all.
	// A prompt that begins with this summary has to be rebuilt.
	_, err = tx.Exec(ctx, `UPDATE conversations SET prefix = '',
		revocations = revocations + CASE WHEN summary_id = $2 THEN 1 ELSE 0 END WHERE id = $1`, l.conversationID, id)
	return err
}

// scrub rewrites the line, and reports whether that changed it.
func (l *line) scrub(gone map[int64]bool) (changed bool) {
	isGone := func(id int64) bool { return gone[id] }
	held := slices.ContainsFunc(l.Sources, isGone)
	l.Sources = slices.DeleteFunc(l.Sources, isGone)
	var blocks []llm.Block
	for i, block := range l.Message.Blocks {
		last := i == len(l.Message.Blocks)-1
		after := block
		switch {
		case block.Type == llm.ThinkingBlock, block.Type == llm.ImageBlock && slices.ContainsFunc(l.attached, isGone):
			changed = true
			continue
		case block.Type == llm.CallBlock:
			after.Input = json.RawMessage(`{}`)
		case block.Type == llm.ImageBlock, l.Kind == InputEntry && last && !l.machine: // a person's own message
		case l.wholly, l.Kind == SummaryEntry:
			after.Text = otherSources(block.Text, gone)
		case block.Type == llm.ResultBlock && (held || block.Name == ConsultTool || len(l.Sources) == 0): // that may echo its call
			after.Text = otherSources(block.Text, gone)
		case held:
			after.Text = withoutSources(block.Text, gone)
		}
		changed = changed || after.Text != block.Text || !bytes.Equal(after.Input, block.Input)
		blocks = append(blocks, after)
	}
	l.Message.Blocks = blocks
	return changed || held
}

// ConsultTool names the tool whose results are what specialists wrote.
const ConsultTool = "consult_specialist"

// otherSources keeps nothing of a text but the sources in it that are not gone.
func otherSources(text string, gone map[int64]bool) string {
	kept := []string{lineage.Erased}
	for _, shown := range source.ShownIn(text) {
		if !gone[shown.ID] {
			kept = append(kept, shown.Wrapped)
		}
	}
	return strings.Join(kept, "\n")
}

// withoutSources cuts the sources that are gone out of a text.
func withoutSources(text string, gone map[int64]bool) string {
	for _, shown := range source.ShownIn(text) {
		if gone[shown.ID] {
			text = strings.ReplaceAll(text, shown.Wrapped, "")
		}
	}
	return text
}
