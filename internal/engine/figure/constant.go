package figure

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// unitConstants convert between units, and so assume nothing.
var unitConstants = strings.Fields("0 1 12 52 100 360 365 1000 1000000 1000000000")

func isUnitConstant(text string) bool { return slices.Contains(unitConstants, text) }

// isCountOf reports whether a small constant only counts: the terms of an average, the
// years between two inputs, the months of a quarter or the days of a week.
func isCountOf(text string, step source.Step, work *computed) bool {
	words := strings.ToLower(step.Name + " " + step.Formula)
	divides := strings.Contains(strings.ReplaceAll(step.Formula, " ", ""), "/"+text)
	var years []int
	for _, in := range work.inputs {
		if in.fact != nil {
			for _, p := range in.fact.Periods {
				years = append(years, p.Year)
			}
		}
	}
	switch {
	case divides && text == fmt.Sprint(strings.Count(step.Formula, "+")+1):
		return true
	case len(years) > 1 && text == fmt.Sprint(slices.Max(years)-slices.Min(years)):
		return true
	case text == "3" || text == "4":
		return strings.Contains(words, "quarter") || strings.Contains(words, "qtr")
	}
	return text == "7" && strings.Contains(words, "week")
}

// A typedConstant is a number or a date that a model typed into a formula or a query.
type typedConstant struct {
	text    string
	name    string // that a step gives to this very constant
	hint    string // the name of the step that it is a part of
	source  string
	isInSQL bool
	anchors []*fact // what the constants around it are bound to
}

// addConstant makes a typed constant an input: the fact that has its value and fits its name, or else an assumption.
func (e *evidence) addConstant(work *computed, typed typedConstant) {
	c := e.claimOfConstant(typed)
	var best, refused *match
	for _, f := range e.sameValued(c) {
		m := &match{fact: f, fit: c.fitOf(f, c.tiers[0]), cited: 1}
		if typed.name != "" && f.computed == nil && !f.body.isStated {
			m.rival = e.rivalOf(c, m, c.tiers[0])
		}
		isMisnamed := m.rival != nil && m.rival.computed == nil && isExactName(c, m.rival) || m.period == differs ||
			m.scenario == differs
		switch {
		case typed.name != "" && isMisnamed:
			refused = m
		case e.mayBeCopied(c, m, typed) && (best == nil || e.isLikelier(m, best, typed.anchors)):
			best = m
		}
	}
	switch {
	case best != nil:
		work.use(input{typed: typed.text, fact: best.fact})
	case refused != nil && c.Digits >= 2:
		meant := e.meant(c, refused)
		work.use(input{typed: typed.text, fact: refused.fact})
		work.fail(Conflict, fmt.Sprintf("It rests on %s = %s. %s",
			typed.name, typed.text, e.mistaken(c, refused.fact, meant)), meant)
	case typed.name != "" && isUnitConstant(typed.text) && sharesWord(c.Own, unitNames):
	default:
		work.use(input{typed: typed.text, name: typed.name})
		assumption := Assumption{Name: typed.name, Value: typed.text, Source: typed.source}
		work.assume(assumption)
		f := &fact{Mention: c.Mention, computed: &computed{}}
		f.assume(assumption)
		id, _ := source.ParseRef(typed.source)
		(&body{Source: source.Source{ID: id}}).add(f, &table{})
		e.assumed = append(e.assumed, f)
	}
}

var unitNames = term.Of("days weeks")

func isExactName(c *claim, f *fact) bool { return c.fitOf(f, c.tiers[0]).naming >= partly }

func (e *evidence) claimOfConstant(typed typedConstant) *claim {
	var m mention.Mention
	probe := &fact{}
	probe.setValue(typed.text)
	m.Kind, m.When = probe.Kind, probe.When
	m.Number, _ = numberIn(typed.text)
	if m.Kind == mention.Date {
		m.Digits = 3
	}
	name := strings.ReplaceAll(typed.name, "_", " ")
	m.Label, m.Mood = name, mention.Future // which implies no scenario
	m.Own = mention.Label(strings.ReplaceAll(typed.hint, "_", " "))
	if typed.name != "" {
		m.Periods = mention.PeriodsOf(name)
		_, _, m.Scenario = mention.Question(name)
	}
	c := &claim{Mention: m, text: typed.text, lead: leadingDigits(m.Value), tiers: [][]term.Term{m.Own}}
	c.periods, c.scenario = m.Periods, m.Scenario
	if m.Digits >= 3 {
		c.tolerance = m.Step / 2 * (1 + slack) // a model may copy a long number in part, but a short one only whole
	}
	c.tolerance += slack * math.Abs(m.Value)
	return c
}

// sameValued returns the facts that a model could have copied as a constant.
func (e *evidence) sameValued(c *claim) (found []*fact) {
	for _, b := range e.bodies {
		for _, f := range b.facts {
			if f.Kind == c.Kind && !f.Asked && len(found) < 10*mostMatches && c.copies(f) {
				found = append(found, f)
			}
		}
	}
	return found
}

// copies reports whether a constant is a fact's value, perhaps in another scale, or as a factor: 1.07 for 7%.
func (c *claim) copies(f *fact) bool {
	if c.Kind == mention.Date {
		return c.When.Describes(f.When) && f.When.Grain == quantity.Daily
	}
	isRate := f.isPercent() || f.carried != nil && f.Value > 0 && f.Value < 1
	if isRate && (c.rounds(1+f.Value) || c.rounds(1-f.Value) || c.rounds(100*f.Value)) {
		return true
	}
	if !c.mayEqual(f) {
		return false
	}
	if c.rounds(f.Value) || c.rounds(f.amount()) || f.Scale > 0 && c.rounds(f.Value/math.Pow10(f.Scale)) {
		return true
	}
	return c.Digits >= 2 && (c.rounds(f.amount()/1e3) || c.rounds(f.amount()/1e6))
}

// mayBeCopied reports whether more than chance ties a constant to a fact with its value.
func (e *evidence) mayBeCopied(c *claim, m *match, typed typedConstant) bool {
	f := m.fact
	isAnchored := slices.ContainsFunc(typed.anchors, func(anchor *fact) bool { return anchor.table == f.table })
	isParameter := len(f.Periods) == 0 || c.Digits >= 4
	switch {
	case f.computed != nil && f.flaw == Assumed && len(f.roots()) == 0:
		return false // typing a constant twice does not source it
	case m.specific != 0, sharesWord(c.Own, f.Sentence) && !f.isCell():
		return true
	case !e.wasShown(f):
		return c.unlikelyByChance(len(f.body.facts))
	case f.body.isStated && f.body.Kind == "", c.Kind == mention.Date:
		return true
	case typed.isInSQL && !isParameter, f.computed != nil && c.Digits < 3:
		return false
	case typed.name != "" && clashes(c.Own, slices.Concat(f.Own, f.Near, f.Sentence)) && c.Digits < 4:
		return false
	}
	const smallTable = 150
	isTelling := c.Digits > 1 || c.Value >= 100 || c.Value < 1 || monthsIn[f.Unit] > 0
	return c.unlikelyByChance(len(f.table.facts)) || len(f.table.facts) <= smallTable && (isAnchored || isTelling)
}

func (e *evidence) isLikelier(m, than *match, anchors []*fact) bool {
	merits := func(m *match) []int {
		f := m.fact
		_, isStale := e.staleness(f)
		near := func(same func(anchor *fact) bool) int { return count(slices.ContainsFunc(anchors, same)) }
		return []int{
			count(!isStale), count(f.computed == nil || f.flaw == ""), count(m.specific != 0), int(m.period),
			int(m.scenario),
			near(func(a *fact) bool { return a.table == f.table }),
			near(func(a *fact) bool { return a.table == f.table && (a.Label == f.Label || a.when() == f.when()) }),
			count(e.wasShown(f)), int(m.naming), count(f.isCell()),
		}
	}
	return slices.Compare(merits(m), merits(than)) > 0
}
