package watch

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/work/watch/condition"
)

// memory binds a memory's figures. A decision may also have them from the exchange in which it was made, or from a file.
func (p *pass) memory(ctx context.Context, ref lineage.Ref) (holder, error) {
	label, err := p.Lineage.Label(ctx, p.DB, ref)
	if err != nil {
		return holder{}, err
	}
	var h holder
	if h.view, err = p.viewFor(ctx, label); err != nil {
		return h, err
	}
	m, err := p.Memory.Get(ctx, h.view.clearance, ref.Number())
	if err != nil || m.SupersededBy != 0 || m.Declined {
		return h, err
	}
	h.text = m.Text()
	if m.Kind != memory.Decision {
		h.figures, err = h.view.bind(ctx, ref, h.text, nil)
		return h, err
	}
	answers, err := p.answersBehind(ctx, m)
	if err != nil {
		return h, err
	}
	files, err := h.view.filesBehind(ctx, m)
	if err != nil {
		return h, err
	}
	h.figures = repeated(h.text, answers)
	for _, text := range []string{h.text, reasonAlone(h.text)} {
		bound, err := h.view.bind(ctx, ref, text, files)
		if err != nil {
			return h, err
		}
		h.figures = withBound(h.figures, bound)
	}
	h.figures = slices.DeleteFunc(h.figures, func(f figure.Figure) bool { return isLimit(h.text, f) })
	if len(h.figures) == 0 {
		h.figures = reliedOn(h.text, answers)
	}
	return h, nil
}

// answersBehind returns the figures of the answer that a person had just read when they decided, and of the reply.
func (p *pass) answersBehind(ctx context.Context, m memory.Memory) ([]figure.Figure, error) {
	if m.TurnID == 0 {
		return nil, nil
	}
	t, err := p.Conversations.LoadTurn(ctx, p.DB, m.TurnID)
	if err != nil {
		return nil, fault.UnlessGone(err)
	}
	before, _, err := p.Conversations.Neighbours(ctx, p.DB, t)
	if err != nil {
		return nil, err
	}
	var figures []figure.Figure
	for _, id := range []int64{before, t.ID} {
		answer, err := p.answer(ctx, id)
		if fault.UnlessGone(err) != nil {
			return nil, err
		}
		for _, f := range answer.figures {
			figures = append(figures, withBound(nil, []figure.Figure{f})...)
		}
	}
	return figures, nil
}

// filesBehind returns the versions that a decision may quote without citing them: those that
// have just been overruled, and those that it was found to quote before.
func (v *view) filesBehind(ctx context.Context, m memory.Memory) ([]document.Document, error) {
	var files []document.Document
	for _, d := range v.outdated {
		if v.clearance.Sees(d.Label) {
			files = append(files, d)
		}
	}
	earlier, err := latestFinding(ctx, v.DB, `TRUE`, m.Ref(), 0)
	if err != nil || earlier.id == 0 {
		return files, err
	}
	inputs, err := v.Lineage.Inputs(ctx, v.DB, earlier.ref())
	if err != nil {
		return nil, err
	}
	for _, in := range inputs {
		if in.Ref.Kind != lineage.Document {
			continue
		}
		d, err := v.Documents.Version(ctx, v.clearance, in.Ref.Number(), in.Ref.Version)
		if fault.UnlessGone(err) != nil {
			return nil, err
		} else if err == nil {
			files = append(files, d)
		}
	}
	return files, nil
}

// repeated binds the amounts of a text that repeat a figure of some answers, perhaps rounded.
func repeated(text string, answered []figure.Figure) (bound []figure.Figure) {
	if len(answered) == 0 {
		return nil
	}
	for _, m := range mention.Answer(text).Mentions {
		i := slices.IndexFunc(answered, func(f figure.Figure) bool {
			amounts := quantity.Amounts(f.Text)
			if m.Kind != mention.Amount || len(amounts) != 1 {
				return false
			}
			said := mention.NumberOf(amounts[0])
			isAlike := (said.Unit == "%") == (m.Unit == "%") && (said.Currency == "") == (m.Currency == "")
			return isAlike && m.Digits >= 2 && math.Abs(math.Abs(said.Value)-math.Abs(m.Value)) <= m.Step/2
		})
		if i >= 0 {
			f := answered[i]
			f.Text, f.Start, f.End = text[m.Start:m.End], m.Start, m.End
			bound = append(bound, f)
		}
	}
	return bound
}

// isLimit reports whether a figure is the limit of a condition, which only happens to be a value on file.
func isLimit(text string, f figure.Figure) bool {
	amounts := quantity.Amounts(f.Text)
	return len(amounts) == 1 && slices.ContainsFunc(condition.In(text), func(c condition.Condition) bool {
		return c.Value == amounts[0].Float()
	})
}

var (
	givesReason = regexp.MustCompile(`(?i)(?:\b(?:since|because|given|after|now that|thanks to)\b|\nWhy:)([^\n.]*)`)
	compares    = term.SetOf("beat beats beating missed miss ahead behind above below exceeded")
)

// reasonAlone blanks what a decision says before its reason, so that in "Hire in March, since October's
// revenue was $146,350" the figure is not taken for March's. Each figure keeps its place.
func reasonAlone(text string) string {
	at := givesReason.FindStringSubmatchIndex(text)
	if at == nil {
		return ""
	}
	return strings.Repeat(" ", at[2]) + text[at[2]:]
}

// reliedOn returns the figures of some answers that a decision gives as its reason without
// repeating them, as "because October beat the plan" does. They stand nowhere in its text.
func reliedOn(text string, answered []figure.Figure) (figures []figure.Figure) {
	var reasons strings.Builder
	for _, found := range givesReason.FindAllStringSubmatch(text, -1) {
		reasons.WriteString(found[1] + ". ")
	}
	terms := slices.DeleteFunc(term.Of(reasons.String()), func(t term.Term) bool { return t.Generic })
	periods := quantity.Periods(reasons.String())
	for i, f := range answered {
		subject := term.Of(strings.ReplaceAll(f.Fact.Name(), "_", " "))
		namesSubject := slices.ContainsFunc(subject, func(t term.Term) bool { return slices.ContainsFunc(terms, t.Matches) })
		period, _ := quantity.ParsePeriod(f.Fact.Period)
		namesPeriod := slices.ContainsFunc(periods, func(said quantity.Period) bool { return said.Describes(period) })
		if namesSubject || namesPeriod && compares.Any(term.Words(reasons.String())) {
			f.Start, f.End = -1-i, -1-i
			figures = append(figures, f)
		}
	}
	return figures
}
