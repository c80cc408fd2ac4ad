package turn

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/jsonvalue"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/platform/verbatim"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

// record stores the sources that have no id yet. Those without an audience get that of the given label,
// and are local only if it is; only their own content can taint them. Those that are a copy of nothing
// belong to the conversation, and may repeat whatever the turn was given. Either id may be empty.
func (e *Engine) record(
	ctx context.Context, tx *db.Tx, label access.Label, conversationID string, turnID int64, sources []source.Source,
) error {
	label.Tainted = false
	for i := range sources {
		src := &sources[i]
		if src.ID != 0 {
			continue
		}
		src.Text = storable(src.Text)
		if src.Label.Visibility == "" {
			src.Label = label.Join(src.Label)
		}
		var given []lineage.Input
		if src.Origin == "" && turnID != 0 {
			given = lineage.Given(lineage.Answer.Ref(turnID))
		}
		if src.Origin == "" && conversationID != "" {
			src.Origin = conversation.Origin(conversationID)
		}
		if err := e.sources.Record(ctx, tx, sources[i:i+1], given...); err != nil {
			return err
		}
	}
	return nil
}

// linkResult records that the turn was given a tool's result.
func (r *run) linkResult(ctx context.Context, tx *db.Tx, entry *conversation.Entry, quoted []lineage.Ref) error {
	given := lineage.Given(slices.Concat(lineage.Source.Refs(entry.Sources), quoted)...)
	if len(given) == 0 {
		return nil
	}
	// Calls run side by side, so r.Turn itself is brought up to date before the next request.
	t := conversation.Turn{ID: r.Turn.ID}
	return r.e.conversations.Link(ctx, tx, &t, entry.Label.Marks(), given...)
}

// refreshLabel takes in what has become of the prompt's contents, and ends a turn whose readers have lost some.
func (r *run) refreshLabel(ctx context.Context) error {
	label, err := r.e.lineage.Label(ctx, r.e.db, r.Turn.Ref())
	if err != nil {
		return err
	}
	if label.LocalOnly && !r.Local() && !r.root.Turn.Options.HostedAsker { // a specialist brought some, or a file has just been marked
		r.e.keepLocal(ctx, &r.Situation)
	}
	if !r.MayHold(label) {
		return errRestricted
	}
	r.Turn.Label = r.Turn.Label.Join(label.Marks())
	return nil
}

// Uses returns those of the sources that a text cites, takes a figure from or copies. Call it outside any transaction.
func (e *Engine) Uses(ctx context.Context, c access.Clearance, text string, sourceIDs []int64) ([]lineage.Ref, error) {
	sources, err := e.sources.List(ctx, c, sourceIDs)
	if err != nil {
		return nil, err
	}
	sources = distinct(sources)
	return lineage.Source.Refs(slices.Concat(bound(text, sources), copied(text, sources))), nil
}

// bound returns the sources that the figure check ties a text to.
func bound(text string, sources []source.Source) []int64 {
	if len(sources) == 0 {
		return nil
	}
	return figure.Check(figure.Input{Text: text, Sources: sources}).Used()
}

// copied returns the sources whose words a text repeats.
func copied(text string, sources []source.Source) (ids []int64) {
	prepared := verbatim.New(text)
	for _, src := range sources {
		if prepared.Copies(src.Text) {
			ids = append(ids, src.ID)
		}
	}
	return ids
}

// uses is Uses for the sources in the prompt.
func (r *run) uses(ctx context.Context, text string) ([]lineage.Ref, error) {
	r.mu.Lock()
	held := sourcesOf(r.Transcript)
	r.mu.Unlock()
	return r.e.Uses(ctx, r.Caller.Clearance, text, held)
}

// inputsOf returns what a call's arguments were made from.
func (r *run) inputsOf(ctx context.Context, arguments json.RawMessage) ([]lineage.Input, error) {
	value := decoded(arguments)
	used, err := r.uses(ctx, strings.Join(slices.Concat(jsonvalue.Strings(value), namedNumbers(value)), "\n\n"))
	return slices.Concat(lineage.Given(r.Turn.Ref()), lineage.Used(used...)), err
}

// namedNumbers returns the numbers in a JSON object, each with its field's name, which says what it is a figure of.
func namedNumbers(value any) (texts []string) {
	fields, _ := value.(map[string]any)
	for name, field := range fields {
		if number, ok := field.(float64); ok {
			texts = append(texts, strings.ReplaceAll(name, "_", " ")+": "+strconv.FormatFloat(number, 'f', -1, 64))
		}
		texts = append(texts, namedNumbers(field)...)
	}
	slices.Sort(texts)
	return texts
}

// traceCalculations fills in the From of new calculations: the sources of the inputs that the model named or retyped.
func (r *run) traceCalculations(ctx context.Context, results []source.Source) error {
	for i := range results {
		src := &results[i]
		if src.ID != 0 || src.Kind != source.Calculation || len(src.From) > 0 {
			continue
		}
		given, err := r.e.sources.List(ctx, r.Caller.Clearance, sourcesOf(r.transcript()))
		if err != nil {
			return err
		}
		src.From = lineage.Source.Refs(figure.InputsOf(*src, distinct(given)))
	}
	return nil
}

// usedByAnswer returns the sources that the turn's answer cites, takes a figure from or copies.
func (r *run) usedByAnswer(ctx context.Context) ([]lineage.Ref, error) {
	t := r.Turn
	var report figure.Report
	_ = json.Unmarshal(t.Outcome.Check, &report) // an answer that was not checked has no report
	sources, err := r.e.sources.List(ctx, r.Caller.Clearance, sourcesOf(r.Transcript))
	if err != nil {
		return nil, err
	}
	// The check saw nothing of a source that was deleted meanwhile, but the model did.
	var gone []source.Source
	for _, src := range sources {
		if src.Deleted {
			gone = append(gone, source.Source{ID: src.ID, Kind: source.Document, Text: r.shownText(src.ID)})
		}
	}
	used := slices.Concat(t.Outcome.Cited, report.Used(), bound(t.Answer, gone), copied(t.Answer, slices.Concat(sources, gone)))
	return lineage.Source.Refs(used), nil
}

// shownText returns a source's text as the prompt holds it.
func (r *run) shownText(id int64) string {
	for _, e := range r.Transcript {
		if !slices.Contains(e.Sources, id) {
			continue
		}
		for _, shown := range source.ShownIn(e.Message.Blocks[0].Text) {
			if shown.ID == id {
				return shown.Text
			}
		}
	}
	return ""
}

// linkAnswer records what a turn that is ending used, and applies to it what was taken back while it ran.
func (r *run) linkAnswer(ctx context.Context, tx *db.Tx, used []lineage.Ref) error {
	t := &r.Turn
	own := r.Caller.Label.Audience().Join(r.promptLabel().Marks())
	if err := r.e.conversations.Link(ctx, tx, t, own, lineage.Used(used...)...); err != nil {
		return err
	}
	if !r.MayHold(t.Label) {
		if err := r.e.conversations.Revoke(ctx, tx, r.Conversation.ID); err != nil {
			return err
		}
	}
	held := lineage.Source.Refs(sourcesOf(r.Transcript))
	gone, err := r.e.lineage.Deleted(ctx, tx, slices.Concat(held, used, []lineage.Ref{t.Ref()})...)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(gone, func(ref lineage.Ref) bool { return ref == t.Ref() || slices.Contains(used, ref) }) {
		*t = t.Erased()
	}
	// Deleting them again reaches this turn's journal, which was left alone while it ran.
	return r.e.lineage.Delete(ctx, tx, gone...)
}
