// Package compact decides where a conversation's prompt starts. It summarises old
// turns when the window fills, and rebuilds the prompt from what is still allowed
// when a clearance has fallen or an answer was hidden, shown again or erased. It deletes nothing.
package compact

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

const (
	keptTurns     = 4  // at most so many recent turns stay whole
	keptSources   = 60 // a summary's figures can still be traced to so many of the latest sources
	bytesPerToken = 4  // for what no model has counted yet
	imageTokens   = 1500
)

// A Compactor prepares the engine's turns.
type Compactor struct {
	DB            *db.DB
	Log           *slog.Logger
	Settings      func() *config.Settings
	Conversations *conversation.Store
	Model         llm.Completer
	// Models returns the models that write summaries.
	Models func() []string
	// Window returns how many tokens a prompt for some models may have.
	Window func(models []string) int
}

// Prepare summarises the start of a conversation that has grown too long, or that has lost a source.
func (k Compactor) Prepare(ctx context.Context, s *turn.Situation) error {
	above := func(e conversation.Entry) bool { return !s.MayHold(e.Label) }
	if !s.Overflow && (s.Conversation.Revocations > 0 || slices.ContainsFunc(s.Transcript, above)) {
		return k.rebuild(ctx, s)
	}
	settings := k.Settings().Agent.Compaction
	if !settings.Enabled || len(s.Transcript) == 0 {
		return nil
	}
	window, used := k.Window(s.Models), s.Conversation.PromptTokens
	if used == 0 {
		used = tokens(s.Transcript)
	}
	if !s.Overflow && (used+len(s.Turn.Input)/bytesPerToken)*100 < window*settings.ThresholdPercent {
		return nil
	}
	room := window / 4
	if s.Overflow {
		room = min(room, tokens(s.Transcript)/4)
	}
	return k.compact(ctx, s, split(s.Transcript, s.Turn.ID, room), window)
}

func tokens(entries []conversation.Entry) (n int) {
	for _, e := range entries {
		for _, block := range e.Message.Blocks {
			n += (len(block.Text) + len(block.Input)) / bytesPerToken
			if block.Type == llm.ImageBlock {
				n += imageTokens
			}
		}
	}
	return n
}

// split returns where the entries that stay begin: the active turn's, and up to half of the others that fit the room.
func split(entries []conversation.Entry, active int64, room int) int {
	var starts []int
	end := len(entries)
	for i, e := range entries {
		if e.Kind == conversation.InputEntry && e.TurnID == active {
			end = i
		} else if e.Kind == conversation.InputEntry {
			starts = append(starts, i)
		}
	}
	for kept := min(keptTurns, (len(starts)+1)/2); kept > 0; kept-- {
		if at := starts[len(starts)-kept]; tokens(entries[at:end]) <= room {
			return at
		}
	}
	return end
}

// compact replaces the entries before the cut by a summary. If none can be had, nothing changes.
func (k Compactor) compact(ctx context.Context, s *turn.Situation, cut, window int) error {
	old := s.Transcript[:cut]
	if !slices.ContainsFunc(old, func(e conversation.Entry) bool { return e.Kind != conversation.SummaryEntry }) {
		return nil
	}
	text, err := k.summarise(ctx, s, lines(old), window)
	if err != nil {
		k.Log.Warn("a conversation could not be summarised, and stays as it is", "conversation", s.Conversation.ID, "error", err)
		return context.Cause(ctx)
	}
	turns, err := k.allowed(ctx, s, old[len(old)-1].TurnID)
	if err != nil {
		return err
	}
	summary := conversation.Entry{Message: message(text, instructions(turns, window))}
	for _, e := range slices.Backward(old) {
		summary.Label = summary.Label.Join(e.Label.Marks())
		for _, id := range e.Sources {
			if len(summary.Sources) < keptSources && !slices.Contains(summary.Sources, id) {
				summary.Sources = append(summary.Sources, id)
			}
		}
	}
	var start int64
	if cut < len(s.Transcript) {
		start = s.Transcript[cut].ID
	}
	s.Compacted = true
	return k.move(ctx, s, start, summary, conversation.Tail(old), false)
}

// rebuild starts the prompt after all that was said, with the questions and answers that its readers may still see.
func (k Compactor) rebuild(ctx context.Context, s *turn.Situation) error {
	turns, err := k.allowed(ctx, s, s.Turn.ID-1)
	if err != nil {
		return err
	}
	var summary conversation.Entry
	var said []string
	var held []lineage.Ref
	for _, t := range turns {
		if t.Answer != "" || t.Options.Machine && t.Input != "" {
			held = append(held, t.Ref())
			summary.Label = summary.Label.Join(t.Label.Marks())
			summary.Sources = append(summary.Sources, t.Outcome.Cited...)
		}
		if t.Input != "" {
			said = append(said, "User ("+t.CreatedAt.In(s.Caller.Zone).Format(time.DateOnly)+"): "+t.Input)
			summary.Label = summary.Label.Join(t.Options.Label.Marks())
		}
		if t.Answer != "" {
			said = append(said, "Assistant: "+t.Answer)
		}
	}
	summary.Sources = summary.Sources[max(0, len(summary.Sources)-keptSources):]
	if len(said) > 0 {
		window := k.Window(s.Models)
		text, whole := latest(said, window*bytesPerToken/4)
		if !whole {
			if short, err := k.summarise(ctx, s, said, window); err == nil {
				text, _ = latest(said, window*bytesPerToken/10)
				text = short + "\n\nThe latest messages:\n" + text
			} else if ctx.Err() != nil {
				return context.Cause(ctx)
			}
		}
		summary.Message = message(text+"\n\nSome answers are left out, because what they drew on is no longer available.", instructions(turns, window))
	}
	return k.move(ctx, s, 0, summary, held, true)
}

// allowed returns the conversation's turns up to the last one, without the inputs and answers that its prompt may not hold.
func (k Compactor) allowed(ctx context.Context, s *turn.Situation, last int64) ([]conversation.Turn, error) {
	turns, err := k.Conversations.Between(ctx, k.DB, s.Conversation.ID, s.Conversation.ClearedAfter+1, last)
	for i := range turns {
		t := &turns[i]
		above, own := !s.MayHold(t.Label), t.PersonID != 0 && t.PersonID == s.Conversation.PersonID
		command := t.Prefix == "" && len(t.Input) > 0 && t.Input[0] == '/'
		if command || t.Options.Machine && (above || t.Withdrawn) || above && !own {
			t.Input = ""
		}
		if command || above || t.Withdrawn || t.Status != conversation.Done {
			t.Answer = ""
		}
	}
	return turns, err
}

// move makes prompts begin with the summary, if it has a message, and go on from the entry start.
// The summary stands for the held turns.
func (k Compactor) move(ctx context.Context, s *turn.Situation, start int64, summary conversation.Entry, held []lineage.Ref, rebuilt bool) error {
	store := k.Conversations
	summary.TurnID, summary.Kind = s.Turn.ID, conversation.SummaryEntry
	summary.Label = s.Turn.Label.Audience().Join(summary.Label)
	ctx = context.WithoutCancel(ctx)
	return k.DB.Write(ctx, func(tx *db.Tx) error {
		_, err := store.Hold(ctx, tx, s.Lease)
		if err == nil && len(summary.Message.Blocks) > 0 {
			err = store.Append(ctx, tx, s.Conversation.ID, &summary, nil)
		}
		if err == nil {
			err = store.Link(ctx, tx, &s.Turn, s.Turn.Label, lineage.Given(held...)...)
		}
		if err == nil && rebuilt {
			err = store.Rebuilt(ctx, tx, &s.Conversation)
		}
		if err != nil {
			return err
		}
		return store.MoveStart(ctx, tx, &s.Conversation, start, summary.ID)
	})
}
