// Package remember joins memory to turns. It reads each answered message for what
// is worth keeping, tells later turns what was decided, and gives agents their memory tools.
package remember

import (
	"context"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/search"
	"github.com/cabinet/cabinet/internal/tool"
)

// How many memories a turn is told of.
const (
	recentDecisions = 8
	initiatives     = 20
	commitments     = 8
	relevant        = 4
)

// A Keeper remembers for an engine.
type Keeper struct {
	People        *people.Store
	Engine        *turn.Engine
	DB            *db.DB
	Queue         *queue.Queue
	Audit         *audit.Log
	Settings      func() *config.Settings
	Conversations *conversation.Store
	Model         llm.Completer
	Store         *memory.Store
	Index         *search.Index
	// Models returns the models that pick out memories.
	Models func() []string
	// Decided learns of each new decision, in the transaction that stores it, with the message that it came from.
	Decided func(ctx context.Context, tx *db.Tx, decision memory.Memory, said string) error
}

// Register adds the job that picks out memories to the queue.
func (k Keeper) Register() { queue.Handle(k.Queue, k.work) }

// Brief is a turn's <past_decisions>.
func (k Keeper) Brief(ctx context.Context, s *turn.Situation) (b turn.Briefing, err error) {
	if s.Turn.Options.NoPassages || !tool.Staff(s.Caller) {
		return b, nil
	}
	found, err := k.bearingOn(ctx, s.Caller.Clearance, s.Query())
	if len(found) == 0 {
		return b, err
	}
	told := toldIn(s.Transcript)
	for _, m := range found {
		_, shown, _ := strings.Cut(m.Source().Prompt(), " kind=") // all but its id
		saidHere := m.Version == 1 && len(m.Remarks) == 0 && slices.ContainsFunc(s.Transcript, func(e conversation.Entry) bool {
			return e.TurnID == m.TurnID && e.Kind == conversation.InputEntry
		})
		if !saidHere && !strings.Contains(told, shown) {
			b.Sources = append(b.Sources, m.Source())
		}
	}
	return b, err
}

// bearingOn returns the latest decisions, the work under way, and older ones that match the text.
func (k Keeper) bearingOn(ctx context.Context, c access.Clearance, text string) ([]memory.Memory, error) {
	found, err := k.Store.Standing(ctx, c, recentDecisions, initiatives, commitments)
	if err != nil || len(found) < min(recentDecisions, commitments) {
		return found, err // nothing was left out
	}
	hits, err := k.Index.Search(ctx, c, search.Query{Text: text, Kinds: []search.Kind{search.Memory}, K: 5 * relevant, Mode: search.Quick})
	if err != nil {
		return found, err
	}
	more, err := k.memoriesOf(ctx, c, hits)
	more = slices.DeleteFunc(more, func(m memory.Memory) bool {
		return m.Label.Tainted || m.Kind == memory.Note || m.Kind == memory.Advice || slices.ContainsFunc(found, func(f memory.Memory) bool { return f.ID == m.ID })
	})
	return append(more[:min(relevant, len(more))], found...), err
}

// memoriesOf returns the memories among some hits that are not superseded, in the hits' order.
func (k Keeper) memoriesOf(ctx context.Context, c access.Clearance, hits []search.Hit) ([]memory.Memory, error) {
	var ids []int64
	for _, h := range hits {
		if id, ok := memory.ParseOrigin(h.Origin); ok {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	found, err := k.Store.List(ctx, c, memory.Filter{IDs: ids})
	slices.SortFunc(found, func(a, b memory.Memory) int { return slices.Index(ids, a.ID) - slices.Index(ids, b.ID) })
	return found, err
}

// toldIn returns the <past_decisions> that a transcript already has.
func toldIn(transcript []conversation.Entry) string {
	var told strings.Builder
	for _, e := range transcript {
		if e.Kind == conversation.InputEntry && len(e.Sources) > 0 {
			_, rest, _ := strings.Cut(e.Message.Blocks[0].Text, "<past_decisions>")
			section, _, _ := strings.Cut(rest, "</past_decisions>")
			told.WriteString(section)
		}
	}
	return told.String()
}
