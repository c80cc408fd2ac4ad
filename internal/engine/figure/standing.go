package figure

import (
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
)

// standing returns the status of a claim that a fact supports, which depends on how that fact itself stands.
func (e *evidence) standing(c *claim, m *match) verdict {
	f := m.fact
	v := verdict{status: Sourced, fact: f}
	switch {
	case f.computed != nil && f.flaw != "":
		v.status, v.reason, v.instead = f.flaw, f.flawReason, f.instead
	case f.computed != nil && !f.isCopy:
		v.status = Calculated
	case f.body.isStated && f.computed == nil, f.computed != nil && isAllStated(f):
		v.status = Stated
	}
	if v.status != Stale && v.status != Conflict && !c.Former && !c.quotesProfile() {
		if stale, ok := e.staleness(f); ok {
			return stale
		}
		if g := e.contradiction(c, f); g != nil {
			return verdict{status: Conflict, reason: e.disagreement(c, f, g), fact: f, instead: g}
		}
	}
	if v.reason == "" {
		v.reason = e.grounds(v.status, f)
	}
	return v
}

func isAllStated(f *fact) bool {
	roots := f.roots()
	return len(roots) > 0 && !slices.ContainsFunc(roots, func(root *fact) bool {
		return root.body == nil || !root.body.isStated
	})
}

// contradiction returns the fact of a current file that a claim describes, where the claim
// rests on something else: a computation, the profile or a person's words.
func (e *evidence) contradiction(c *claim, f *fact) *fact {
	isFromFile := f.computed == nil && !f.body.isStated
	isLevel := c.Kind == mention.Amount && c.Role != mention.Change && f.Role != mention.Change
	if isFromFile || !isLevel || c.isOperand || e.isHypothetical(c) {
		return nil
	}
	g, fit := e.described(c)
	switch {
	case g == nil || c.equals(g) || !c.coveredBy(g, fit) || unitObjection(c, g) != "":
		return nil
	case (c.Unit != g.Unit || c.Totalled && f.body.Kind == "") && slices.Contains(f.roots(), g):
		return nil // months that are worked out from the burn are not the burn, and a total is not its part
	case f.computed != nil && !isAllStated(f) && fit.period < agrees:
		return nil
	}
	return g
}

// isHypothetical reports whether a claim is about what may be, which no file can contradict.
func (e *evidence) isHypothetical(c *claim) bool {
	answersWhatIf := e.asksWhatIf && c.Mood != mention.Past && c.Scenario == ""
	return c.Mood >= mention.Future && !c.supposesFact() || answersWhatIf
}

// supposesFact reports whether a claim assumes what has already happened, as in "Assume that May's rent was $5".
func (c *claim) supposesFact() bool {
	return c.namesPeriod && c.says(pastCopulas) && !c.says(whatIfs)
}

var (
	pastCopulas = term.SetOf("was were")
	whatIfs     = term.SetOf("if would suppose imagine")
	// asides are words that a claim may have beside those of its row.
	asides = term.Of("assume assuming assumption accounts books")
)

// unsupported returns the verdict on a claim that no fact supports. The objected match, if any, is the nearest miss.
func (e *evidence) unsupported(c *claim, objected *match) verdict {
	isProposal := c.Mood == mention.Supposed && !c.supposesFact()
	isMiss := objected != nil && objected.isTelling(c)
	missed := func() verdict {
		return verdict{status: Conflict, reason: objected.objection, fact: objected.fact, instead: e.meant(c, objected)}
	}
	switch {
	case isMiss && c.isExactly(objected.fact) && (!isProposal || c.Digits >= 3):
		return missed()
	case isProposal:
		return verdict{status: Assumed, reason: "It is proposed or supposed, and no source gives it."}
	case c.Role != mention.Change && !e.isHypothetical(c):
		g, fit := e.described(c)
		isPinpointed := fit.naming == exactly && fit.period == agrees && c.namesPeriod
		if g != nil && !c.equals(g) && unitObjection(c, g) == "" && (isPinpointed || c.coveredBy(g, fit)) {
			return verdict{status: Conflict, reason: e.disagreement(c, nil, g), instead: g}
		}
	}
	if f := e.assumptionOf(c); f != nil {
		return verdict{status: Assumed, reason: "It was typed into a calculation, and no source gives it.", fact: f}
	}
	switch {
	case isMiss:
		return missed()
	case c.Mood == mention.Supposed:
		return verdict{status: Assumed, reason: "It is supposed, and no source gives it."}
	}
	return verdict{status: Untraced, reason: "No source or calculation gives this figure for what is described."}
}

// assumptionOf returns the constant, assumed in a calculation or a query, that a claim repeats.
func (e *evidence) assumptionOf(c *claim) *fact {
	for _, f := range e.assumed {
		if c.equals(f) && c.isExactly(f) && (c.Mood != mention.Past || sharesWord(c.Own, f.Own)) {
			return f
		}
	}
	return nil
}

// isTelling reports whether a fact that does not support a claim is likely to be where its number came from.
func (m *match) isTelling(c *claim) bool {
	return m.cited != 0 || m.naming >= named || c.Digits >= 3 && (m.rival != nil || m.specific != 0)
}

// meant returns the fact that a claim describes, given one that it was mistaken for.
func (e *evidence) meant(c *claim, m *match) *fact {
	if m.rival != nil {
		return m.rival
	}
	return e.otherPeriod(c, m)
}

// settle deals with a figure that only repeats what was asked, as "No, it was below $180,000" does.
func (e *evidence) settle(c *claim, before, after []*claim) {
	if c.status.Traced() || c.Bound == 0 && c.Role != mention.Baseline && !e.isDenied(c) || !e.wasAsked(c) {
		return
	}
	if g := c.instead; g != nil && c.Bound != 0 && !e.isDenied(c) {
		if (g.amount()-c.Value)*float64(c.Bound) >= 0 {
			c.verdict = verdict{status: Sourced, reason: e.grounds(Sourced, g), fact: g}
		}
		return
	}
	c.isDropped = slices.ContainsFunc(slices.Concat(before, after), func(other *claim) bool {
		return other.status.Traced()
	})
}

var denials = term.SetOf("not never didn't wasn't isn't")

// isDenied reports whether a word such as "not" stands before a claim, with no punctuation between.
func (e *evidence) isDenied(c *claim) bool {
	before := e.Text[max(0, c.Start-len(c.Label)):c.Start]
	return denials.Any(term.Words(before[strings.LastIndexAny(before, ".,:;\n")+1:]))
}

func (e *evidence) wasAsked(c *claim) bool {
	for _, b := range e.bodies {
		if b.isStated && slices.ContainsFunc(b.facts, func(f *fact) bool {
			return f.Asked && f.Kind == c.Kind && equal(f.Value, c.Value)
		}) {
			return true
		}
	}
	return false
}
