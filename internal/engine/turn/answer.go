package turn

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// listedSources is how many sources an answer lists, unless it uses more.
const listedSources = 12

// An Answer is a turn with all that an interface shows beside its text.
type Answer struct {
	Turn    conversation.Turn
	Report  figure.Report
	Sources []source.Source // cited, then those that figures were traced to, then the others given
	Effects []effect.Effect
}

// Answers completes turns of one conversation, oldest first, with what the clearance may see of their sources and effects.
func (e *Engine) Answers(ctx context.Context, c access.Clearance, turns ...conversation.Turn) ([]Answer, error) {
	if len(turns) == 0 {
		return nil, nil
	}
	effects, err := e.ledger.OfTurns(ctx, c, turns[0].ConversationID, turns[0].ID, turns[len(turns)-1].ID)
	if err != nil {
		return nil, err
	}
	answers := make([]Answer, len(turns))
	for i, t := range turns {
		a := &answers[i]
		a.Turn = t
		if len(t.Outcome.Check) > 0 {
			if err := json.Unmarshal(t.Outcome.Check, &a.Report); err != nil {
				return nil, err
			}
		}
		if err := e.revise(ctx, c, a); err != nil {
			return nil, err
		}
		used := a.used()
		if a.Sources, err = e.sources.List(ctx, c, slices.Concat(used, t.Outcome.Given)); err != nil {
			return nil, err
		}
		rank := func(src source.Source) int {
			switch {
			case slices.Contains(used, src.ID):
				return 0
			case src.Kind == source.Knowledge:
				return 2
			}
			return 1
		}
		slices.SortStableFunc(a.Sources, func(x, y source.Source) int { return rank(x) - rank(y) })
		a.Sources = a.Sources[:min(len(a.Sources), max(listedSources, len(used)))]
		for _, eff := range effects {
			if eff.TurnID == t.ID {
				a.Effects = append(a.Effects, eff)
			}
		}
	}
	return answers, nil
}

// revise marks the figures that have been corrected since the answer was given.
func (e *Engine) revise(ctx context.Context, c access.Clearance, a *Answer) error {
	for _, step := range e.steps {
		if step.Revise == nil || len(a.Report.Figures)+len(a.Report.Cited)+len(a.Turn.Outcome.Cited) == 0 {
			continue
		}
		if err := step.Revise(ctx, c, a.Turn.Ref(), &a.Report); err != nil {
			return err
		}
	}
	return nil
}

// used returns the sources that the answer cites or takes a figure from.
func (a Answer) used() []int64 {
	used := slices.Clone(a.Report.Cited)
	if len(used) == 0 {
		used = slices.Clone(a.Turn.Outcome.Cited)
	}
	for _, f := range a.Report.Figures {
		refs := []string{f.Source}
		if f.Fact != nil {
			refs = []string{f.Fact.Source, f.Source} // a stale figure comes from one, and leads to the other
		}
		for _, ref := range refs {
			if id, ok := source.ParseRef(ref); ok && !slices.Contains(used, id) {
				used = append(used, id)
			}
		}
	}
	return used
}

// Body words the answer for a channel: untraced figures marked, and a line for each source that it uses.
func (a Answer) Body() outbox.Body {
	body := outbox.Body{Text: phrase.Paragraphs(figure.Mark(a.Turn.Answer, a.Report), a.Turn.Outcome.Error.Error(), strings.Join(a.Turn.Notices(), "\n"))}
	used := a.used()
	for _, src := range a.Sources {
		if slices.Contains(used, src.ID) {
			body.Sources = append(body.Sources, Line(src))
		}
	}
	return body
}

// Line lists a source under an answer, as "[S12] plan.pdf, page 3 (2027-03-01)".
func Line(src source.Source) string {
	line := "[" + src.Ref() + "] " + Place(src)
	if !src.Date.IsZero() {
		line += " (" + src.Date.Format(time.DateOnly) + ")"
	}
	if src.Superseded {
		line += " (since superseded)"
	}
	return strings.TrimSpace(line + " " + src.URL)
}

// Place names a source, such as "plan.pdf, page 3".
func Place(src source.Source) string {
	if src.Location == "" {
		return src.Title
	}
	return src.Title + ", " + src.Location
}

// Audited returns the turn or consultation that an audit event records, if it is still stored and the clearance may see it.
func (e *Engine) Audited(ctx context.Context, c access.Clearance, event audit.Event) (conversation.Turn, bool) {
	id, _ := strconv.ParseInt(event.TurnID, 10, 64)
	if consultation, ok := event.Details["consultation"].(float64); ok && event.Type == audit.SpecialistConsult {
		id = int64(consultation)
	} else if event.Type != audit.ChatTurn {
		return conversation.Turn{}, false
	}
	t, err := e.conversations.GetTurn(ctx, c, id)
	return t, err == nil
}

// Answer is Answers for the one turn with this id.
func (e *Engine) Answer(ctx context.Context, c access.Clearance, turnID int64) (Answer, error) {
	t, err := e.conversations.GetTurn(ctx, c, turnID)
	if err != nil {
		return Answer{}, err
	}
	answers, err := e.Answers(ctx, c, t)
	if err != nil {
		return Answer{}, err
	}
	return answers[0], nil
}
