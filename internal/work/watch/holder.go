package watch

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/scenario"
	"github.com/cabinet/cabinet/internal/work/watch/revise"
)

// A holder is one text of a record, with its figures bound to the facts that they were.
type holder struct {
	ref     lineage.Ref
	version int64
	text    string
	figures []figure.Figure
	view    *view // that of its best-informed reader
}

// holders returns a record's texts. A record of a kind that holds no figures has none.
func (p *pass) holders(ctx context.Context, ref lineage.Ref) ([]holder, error) {
	var h holder
	var err error
	switch ref.Kind {
	case deliverable.Kind:
		return p.versionsOfDeliverable(ctx, ref)
	case lineage.Answer:
		h, err = p.answer(ctx, ref.Number())
	case lineage.Message:
		h, err = p.message(ctx, ref)
	case lineage.Memory:
		h, err = p.memory(ctx, ref)
	case scenario.Kind:
		h, err = p.scenario(ctx, ref)
	}
	h.ref = ref
	return []holder{h}, err
}

func (p *pass) answer(ctx context.Context, turnID int64) (holder, error) {
	if t, isRead := p.turns[turnID]; isRead {
		return p.answerOf(ctx, t)
	}
	t, err := p.Conversations.LoadTurn(ctx, p.DB, turnID)
	if err != nil {
		return holder{}, err
	}
	return p.answerOf(ctx, t)
}

func (p *pass) answerOf(ctx context.Context, t conversation.Turn) (h holder, err error) {
	var report figure.Report
	_ = json.Unmarshal(t.Outcome.Check, &report) // an answer that was not checked has no report
	h = holder{text: t.Answer, figures: report.Figures}
	if h.view, err = p.viewFor(ctx, t.Label); err != nil {
		return h, err
	}
	lacksFact := func(f figure.Figure) bool { return f.Fact == nil && f.Traced && f.Source != "" }
	isCopy := t.Options.Canned != "" && len(t.Outcome.Cited) > 0 // of a document, whose report stays with that
	if isCopy || slices.ContainsFunc(h.figures, lacksFact) {
		h.figures, err = h.view.bind(ctx, t.Ref(), h.text, nil)
	}
	return h, err
}

func (p *pass) message(ctx context.Context, ref lineage.Ref) (holder, error) {
	m, err := p.Outbox.Load(ctx, ref.Number())
	switch {
	case err != nil || m.Body.Notice || m.Status == outbox.Failed:
		return holder{}, err
	case m.TurnID != 0 && m.Status == outbox.Kept:
		return holder{}, nil // the answer went no further than the web
	case m.TurnID != 0:
		return p.answer(ctx, m.TurnID)
	}
	// Its label names the recipient, who may know less than whoever wrote it.
	h := holder{text: m.Body.Text}
	if h.view, err = p.viewOf(ctx, leadership); err != nil {
		return h, err
	}
	h.figures, err = h.view.bind(ctx, ref, h.text, nil)
	return h, err
}

func (p *pass) scenario(ctx context.Context, ref lineage.Ref) (holder, error) {
	label, err := p.Lineage.Label(ctx, p.DB, ref)
	if err != nil {
		return holder{}, err
	}
	var h holder
	if h.view, err = p.viewFor(ctx, label); err != nil {
		return h, err
	}
	sc, err := p.Scenarios.Get(ctx, h.view.clearance, ref.Number())
	if err != nil {
		return h, err
	}
	for i, fact := range sc.Results() {
		fact.Source = sc.Ref().String()
		// A result stands in no text, so its place in the list tells it from the others.
		f := figure.Figure{Text: revise.Written(fact, fact.Value), Start: i, End: i, Status: figure.Calculated, Fact: &fact}
		h.figures = append(h.figures, f)
	}
	return h, nil
}

// bind ties the figures of a text that has no report to the sources that its record used, or else to some files.
func (v *view) bind(ctx context.Context, ref lineage.Ref, text string, files []document.Document) ([]figure.Figure, error) {
	if !figure.HasAny(text) {
		return nil, nil
	}
	given, err := v.asGiven(ctx, ref)
	if err != nil {
		return nil, err
	}
	inputs := []figure.Input{given}
	for _, d := range files {
		file, err := v.Shelf.File(ctx, v.clearance, d)
		if err != nil {
			return nil, err
		}
		if file != nil {
			inputs = append(inputs, figure.Input{Files: []*figure.File{file}})
		}
	}
	var bound []figure.Figure
	for _, in := range inputs {
		if len(in.Sources)+len(in.Files) > 0 {
			in.Text = text
			bound = withBound(bound, figure.Check(in).Figures)
		}
	}
	return bound, nil
}

// withBound adds the figures that a fact bears out, and that are not bound yet.
func withBound(bound, more []figure.Figure) []figure.Figure {
	for _, f := range more {
		isKnown := slices.ContainsFunc(bound, func(other figure.Figure) bool { return other.Start == f.Start })
		if !isKnown && f.Fact != nil && f.Status != figure.Stated && (f.Traced || f.Assumed) {
			bound = append(bound, f)
		}
	}
	return bound
}

// asGiven returns the sources that a record used, and those that they were computed from, as they stood at the time.
func (v *view) asGiven(ctx context.Context, ref lineage.Ref) (figure.Input, error) {
	const mostSources = 100
	var in figure.Input
	refs := []lineage.Ref{ref}
	var versions []lineage.Ref
	for i := 0; i < min(len(refs), mostSources); i++ {
		inputs, err := v.Lineage.Inputs(ctx, v.DB, refs[i])
		if err != nil {
			return in, err
		}
		for _, input := range lineage.OnlyUsed(inputs) {
			switch input.Ref.Kind {
			case lineage.Source:
				refs = collect.Distinct(refs, input.Ref)
			case lineage.Document:
				versions = collect.Distinct(versions, input.Ref)
			}
		}
	}
	var err error
	if in.Sources, err = v.Sources.List(ctx, v.clearance, lineage.Source.Numbers(refs[1:])); err != nil {
		return in, err
	}
	for i := range in.Sources {
		in.Sources[i].Superseded = false
	}
	for _, version := range versions {
		d, err := v.Documents.Version(ctx, v.clearance, version.Number(), version.Version)
		var file *figure.File
		if err == nil {
			file, err = v.Shelf.File(ctx, v.clearance, d)
		}
		if fault.UnlessGone(err) != nil {
			return in, err
		}
		if file != nil {
			in.Files = append(in.Files, file)
		}
	}
	return in, nil
}
