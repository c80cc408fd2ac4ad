// Package figure checks what a text claims against what its model was given, with no model call.
// Each figure is bound to a fact, and what its sentence says of it (subject, period, scenario,
// entity, currency, unit and direction) is compared with that fact's labels. Equal digits alone
// support nothing. docs/figures.md describes the rules.
package figure

import (
	"math"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// ProfileTitle is the title of the source that holds the company's profile, which a person wrote.
const ProfileTitle = "Company profile"

// An Input is a text to check, with all that may support it.
type Input struct {
	Text    string
	Sources []source.Source // what the text's model was given
	// Said holds a person's own words, latest first. The first is the question that the text answers.
	Said []string
	// Confirmed holds the figures that a person has confirmed. Each counts as stated.
	Confirmed []source.Fact

	// Corrections are the values that people have given in place of those of a file, oldest first.
	Corrections []Correction

	// Files are the documents behind the sources, read whole, with the current version of each that
	// is superseded, and any others that may disagree with the text.
	Files []*File
	// Reruns has, by the id of a superseded query, what its SQL gives now.
	Reruns map[int64]source.Source
	// Books returns the value that a fact from the company's books has now, if they know the fact. It may be nil.
	Books func(source.Fact) (source.Fact, bool)
	// Recalled has, by the id of an earlier answer or a note, what stood behind it when it was written.
	Recalled map[int64]Recalled
	// Typed holds what the model wrote to files and commands. A number that comes back from those is its own.
	Typed   []string
	Company string // the name of the reader's own company
}

// Recalled is what stood behind stored words: what a person said, and the figures of the model's answer.
type Recalled struct {
	Said    []string
	Figures []Figure
}

// Check binds each figure of a text to a fact, and gives it a status.
func Check(in Input) Report {
	text := mention.Answer(in.Text)
	report := citationsOf(text, in.Sources)
	hasChart := slices.ContainsFunc(text.Citations, func(c mention.Citation) bool { return c.Chart })
	if len(text.Mentions) == 0 && !hasChart {
		return report
	}
	e := gather(in, report.Cited)
	claims := make([]*claim, len(text.Mentions))
	for i, m := range text.Mentions {
		m.Cites = e.resolve(m.Cites, report.Cited)
		claims[i] = e.claimOf(m, in.Text[m.Start:m.End])
	}
	e.claims = claims
	e.notePeriods(text.Periods)
	e.judgeAll(claims, equationsIn(text.Plain, in.Text, claims))
	claims = append(slices.Clip(claims), e.charts(text)...)
	slices.SortStableFunc(claims, func(a, b *claim) int { return a.Start - b.Start })
	end := 0
	for _, c := range claims {
		if !c.isDropped && c.Start >= end {
			report.add(e.figureOf(c), c.fact)
			report.Echoed = collect.Distinct(report.Echoed, e.echoedBy(c)...)
			end = c.End
		}
	}
	return report
}

// HasAny reports whether a text has a figure or a citation, and so anything to check.
func HasAny(text string) bool {
	read := mention.Answer(text)
	return len(read.Mentions)+len(read.Citations) > 0
}

// InputsOf returns the sources to which a calculation's inputs are bound.
func InputsOf(calculation source.Source, given []source.Source) []int64 {
	calculation.ID = math.MaxInt64 // it comes after all that it may use
	e := gather(Input{Sources: append(slices.Clip(given), calculation)}, nil)
	var ids []int64
	for _, result := range e.byID[calculation.ID].facts {
		for _, in := range result.inputs {
			if in.fact != nil && in.fact.body.ID != 0 && in.fact.body.ID != calculation.ID {
				ids = collect.Distinct(ids, in.fact.body.ID)
			}
		}
	}
	for _, step := range calculation.Working().Steps {
		for _, named := range step.Named {
			if id, ok := source.ParseRef(named.Source); ok {
				ids = collect.Distinct(ids, id)
			}
		}
	}
	return ids
}

func (e *evidence) echoedBy(c *claim) (ids []int64) {
	if c.fact != nil || c.Kind != mention.Amount || c.Digits < 3 || c.reason == tooMany {
		return nil
	}
	for _, f := range e.candidates(c) {
		if id := e.sourceOf(f, nil); id != 0 && c.isExactly(f) && c.unlikelyByChance(e.sizes[id]) {
			ids = collect.Distinct(ids, id)
		}
	}
	return ids
}

// Limits on one check, which keep it to a few seconds. Figures past them are marked.
const (
	mostFigures = 2000
	mostEffort  = 20_000_000 // facts looked at, where one that is compared in full counts as fitEffort
	fitEffort   = 10
)

// judgeAll gives every claim its verdict: from the sources first, then from the text's own arithmetic.
func (e *evidence) judgeAll(claims []*claim, equations []equation) {
	for i, c := range claims {
		if i == mostFigures || e.isSpent() {
			for _, rest := range claims[i:] {
				rest.verdict = verdict{status: Untraced, reason: tooMany}
			}
			claims = claims[:i]
			break
		}
		if !c.isOperand && !c.isDropped {
			c.verdict = e.judge(c)
		}
	}
	e.deriveAll(claims)
	for _, eq := range equations {
		if len(claims) > 0 && eq.left[0].start <= claims[len(claims)-1].End {
			e.redo(eq, claims)
		}
	}
	// An answer often opens with what it goes on to work out.
	const mostPasses = 3
	for range mostPasses {
		if !e.deriveAll(claims) {
			break
		}
	}
	for i, c := range claims {
		c.isDropped = c.isDropped || isPartOfLabel(c, claims)
		e.checkIsLatest(c, claims)
		e.checkBaseline(c, claims)
		e.checkDirection(c, claims)
		e.settle(c, claims[:i], claims[i+1:])
	}
}

const tooMany = "It was not checked, since the text has too many figures for its sources."

func (e *evidence) isSpent() bool { return e.effort > mostEffort }

func citationsOf(text mention.Text, given []source.Source) (r Report) {
	for _, c := range text.Citations {
		ref := source.Source{ID: c.ID}.Ref()
		isGiven := slices.ContainsFunc(given, func(s source.Source) bool { return s.ID == c.ID })
		switch {
		case isGiven && !slices.Contains(r.Cited, c.ID):
			r.Cited = append(r.Cited, c.ID)
		case !isGiven && !slices.Contains(r.Unknown, ref):
			r.Unknown = append(r.Unknown, ref)
		}
	}
	return r
}

// resolve keeps the citations of sources that were given. That of a chart stands for its query.
func (e *evidence) resolve(cites, given []int64) (ids []int64) {
	for _, id := range cites {
		if slices.Contains(given, id) {
			ids = append(ids, id)
		}
		if query := e.queryOfChart(id); query != 0 {
			ids = append(ids, query)
		}
	}
	return ids
}

func (e *evidence) figureOf(c *claim) Figure {
	f := Figure{Text: c.text, Start: c.Start, End: c.End, Fact: e.export(c.fact, c.Cites),
		Instead: e.export(c.instead, c.Cites)}
	f.SetStatus(c.status, c.reason)
	f.Repair = f.Repair && c.reason != tooMany
	f.Locate()
	return f
}

func (r *Report) add(f Figure, bound *fact) {
	if bound != nil && bound.computed != nil {
		for _, a := range bound.assumptions {
			r.Assumptions = collect.Distinct(r.Assumptions, a)
			f.RestsOn = append(f.RestsOn, slices.Index(r.Assumptions, a))
		}
	}
	r.Figures = append(r.Figures, f)
}
