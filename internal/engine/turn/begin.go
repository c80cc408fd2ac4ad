package turn

import (
	"context"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// begin writes the turn's first entry: its input, with all that the model should know beside it.
func (r *run) begin(ctx context.Context) error {
	if err := r.prepare(ctx); err != nil {
		return err
	}
	var err error
	if r.prefix, err = r.e.Prefix(ctx, &r.Situation); err != nil {
		return err
	}
	options := r.Turn.Options
	brief := Briefing{Text: phrase.Paragraphs(r.e.setting(&r.Situation), r.leftOutNote()), Label: options.Label}
	sender := r.Caller.Clearance
	if sender.Level == access.LevelNone && sender.PersonID == 0 { // a room with outsiders, where an attachment is its sender's
		sender.PersonID = r.Turn.PersonID
	}
	if brief.Sources, err = r.e.sources.List(ctx, sender, options.Sources); err != nil {
		return err
	}
	inherited, err := r.e.sources.List(ctx, r.Caller.Clearance, options.Inherited)
	if err != nil {
		return err
	}
	profile, err := r.e.company.LinesInPrompt(ctx, r.Caller.Clearance)
	if err != nil {
		return err
	}
	for _, step := range r.e.stepsOf(r.Turn) {
		if step.Brief == nil {
			continue
		}
		more, err := step.Brief(ctx, &r.Situation)
		if err != nil {
			r.e.log.Warn("a turn goes on without some of its context", "step", step.Name, "turn", r.Turn.ID, "error", err)
		}
		brief = Briefing{phrase.Paragraphs(brief.Text, more.Text), append(brief.Sources, more.Sources...), brief.Label.Join(more.Label)}
	}
	var entry conversation.Entry
	err = r.write(ctx, func(tx *db.Tx, _ conversation.Standing) error {
		if err := r.e.record(ctx, tx, r.Derived(), r.root.Conversation.ID, r.Turn.ID, brief.Sources); err != nil {
			return err
		}
		sources := distinct(brief.Sources)
		passages := present(slices.DeleteFunc(slices.Clone(sources), r.shown))
		blocks := []llm.Block{{Type: llm.TextBlock, Text: phrase.Paragraphs(brief.Text, passages, attachmentNote(options), options.Context) + "\n\n"}}
		blocks = append(append(blocks, options.Images...), llm.Block{Type: llm.TextBlock, Text: r.Turn.Input})
		entry = r.entry(conversation.InputEntry, llm.Message{Role: llm.User, Blocks: blocks}, brief.Label)
		if err := r.e.conversations.Append(ctx, tx, r.Conversation.ID, &entry, distinct(append(sources, inherited...))); err != nil {
			return err
		}
		given := lineage.Given(slices.Concat(conversation.Tail(r.Transcript), lineage.Source.Refs(entry.Sources), profile)...)
		if sender != r.Caller.Clearance { // the check sees no source there, so it cannot tell what the answer uses
			given = append(given, lineage.Used(lineage.Source.Refs(options.Sources)...)...)
		}
		if err := r.e.conversations.Link(ctx, tx, &r.Turn, r.promptLabel().Join(entry.Label.Marks()), given...); err != nil {
			return err
		}
		return r.e.conversations.Begin(ctx, tx, &r.Conversation, &r.Turn, r.prefix, entry.ID)
	})
	if err == nil {
		r.first, r.begun, r.Transcript = len(r.Transcript), true, append(r.Transcript, entry)
	}
	return err
}

// prepare settles where the prompt starts, and reads the transcript from there.
func (r *run) prepare(ctx context.Context) (err error) {
	if r.root != r {
		return r.routeQuestion(ctx)
	}
	if after := r.Conversation.FreshAfter; after != 0 && r.Turn.ID > after {
		if err := r.forget(ctx); err != nil {
			return err
		}
	}
	if r.Transcript, err = r.e.conversations.Transcript(ctx, r.e.db, r.Conversation); err != nil {
		return err
	}
	if err := r.routeQuestion(ctx); err != nil {
		return err
	}
	if _, err := r.makeRoom(ctx); err != nil {
		return err
	}
	// Whatever the preparers did, nothing written for a higher clearance may reach the model.
	if slices.ContainsFunc(r.Transcript, func(e conversation.Entry) bool { return !r.MayHold(e.Label) }) {
		return r.forget(ctx)
	}
	return nil
}

// makeRoom runs the preparers, and reads the transcript again if they moved its start.
func (r *run) makeRoom(ctx context.Context) (moved bool, err error) {
	for _, step := range r.e.stepsOf(r.Turn) {
		if step.Prepare == nil {
			continue
		}
		start, summary := r.Conversation.StartID, r.Conversation.SummaryID
		if err := step.Prepare(ctx, &r.Situation); err != nil {
			return false, err
		}
		if start == r.Conversation.StartID && summary == r.Conversation.SummaryID {
			continue
		}
		moved = true
		own := len(r.own())
		if r.Transcript, err = r.e.conversations.Transcript(ctx, r.e.db, r.Conversation); err != nil {
			return false, err
		}
		r.first = len(r.Transcript) - own
	}
	return moved, nil
}

// forget starts the prompt afresh.
func (r *run) forget(ctx context.Context) error {
	r.Transcript = nil
	return r.write(ctx, func(tx *db.Tx, _ conversation.Standing) error {
		return r.e.conversations.MoveStart(ctx, tx, &r.Conversation, 0, 0)
	})
}

// shown reports whether the prompt already holds the source's text.
func (r *run) shown(src source.Source) bool {
	tag := `<source id="` + src.Ref() + `"`
	return slices.ContainsFunc(r.Transcript, func(e conversation.Entry) bool {
		return slices.Contains(e.Sources, src.ID) && slices.ContainsFunc(e.Message.Blocks, func(b llm.Block) bool { return strings.Contains(b.Text, tag) })
	})
}

// present renders the sources that come with an input.
func present(sources []source.Source) string {
	section := func(tag string, memories bool) string {
		text := render(slices.DeleteFunc(slices.Clone(sources), func(src source.Source) bool { return (src.Kind == source.Memory) != memories }))
		if text == "" {
			return ""
		}
		return "<" + tag + ">\n" + text + "\n</" + tag + ">"
	}
	return phrase.Paragraphs(section("past_decisions", true), section("retrieved_context", false))
}

func render(sources []source.Source) string {
	return phrase.List(sources, "\n", source.Source.Prompt)
}

// distinct drops repeated and deleted sources.
func distinct(sources []source.Source) []source.Source {
	seen := map[int64]bool{}
	return slices.DeleteFunc(slices.Clone(sources), func(src source.Source) bool {
		repeated := seen[src.ID]
		seen[src.ID] = true
		return repeated || src.Deleted
	})
}
