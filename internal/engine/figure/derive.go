package figure

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
)

// useClaim makes a figure of the text an input, and takes on its flaw.
func (c *computed) useClaim(in *claim) {
	if in.status.Traced() || in.status == Assumed && in.fact != nil {
		c.use(input{typed: in.text, fact: in.fact})
		return
	}
	c.use(input{typed: in.text})
	status := in.status
	if status == Conflict || status == "" {
		status = Untraced
	}
	c.fail(status, fmt.Sprintf("It rests on %s, which is %s.", in.text, map[Status]string{
		Assumed: "assumed", Stale: "an old value", Untraced: "not traced",
	}[status]), nil)
}

// resultOf returns the fact of a value that code worked out for a claim.
func resultOf(c *claim, value float64, work *computed) *fact {
	f := &fact{computed: new(*work)}
	f.Value, f.Unit, f.Role = value, c.Unit, c.Role
	f.takeLabels()
	if c.Unit != "" && f.Currency != mixedCurrency {
		f.Currency = ""
	}
	for _, in := range f.inputs {
		typed, ok := numberIn(in.typed)
		if ok && in.fact != nil && typed.Scale == 0 && c.Scale == 0 && c.Unit == "" && len(f.Scales) == 0 {
			f.Scales = scalesOf(in)
			f.keepsScale = c.Digits > 3 || !strings.Contains(f.formula, "/")
		}
	}
	(&body{}).add(f, &table{})
	return f
}

// computedVerdict returns the verdict on a claim whose value code has worked out.
func (e *evidence) computedVerdict(c *claim, value float64, work *computed) verdict {
	f := resultOf(c, value, work)
	m := &match{fact: f, fit: c.fitOf(f, c.tiers[0])}
	if c.Unit != "" && f.Currency != mixedCurrency {
		f.Currency = ""
	}
	if objection := e.objection(c, m); objection != "" && f.flaw == "" {
		return verdict{status: Conflict, reason: objection, fact: f}
	}
	return e.standing(c, m)
}

// deriveAll looks for the arithmetic behind each figure that no source supports.
// It reports whether it found any.
func (e *evidence) deriveAll(claims []*claim) (found bool) {
	for _, c := range claims {
		if e.isSpent() || c.status.Traced() || c.status == Stale || c.isOperand || c.isDropped || c.Kind == mention.Date {
			continue
		}
		if c.isRefuted() {
			continue
		}
		if v, ok := e.derive(c, claims); ok && (v.status.Traced() || c.status != Conflict && c.fact == nil) {
			c.verdict, found = v, found || v.status.Traced()
		}
	}
	return found
}

// isRefuted reports whether a file has the very thing that a claim names, with another value, sign or unit.
// Arithmetic that happens to give the claim's digits is then no support.
func (c *claim) isRefuted() bool {
	if c.status != Conflict || c.Role == mention.Change || c.Totalled || c.Kind != mention.Amount ||
		!term.Specific(c.Own) {
		return false
	}
	g := cmp.Or(c.instead, c.fact)
	if g == nil || g.computed != nil || !g.isCell() || g.Unit != c.Unit || c.Per != "" {
		return false
	}
	fit := c.fitOf(g, c.subject())
	isOneTime := fit.period == agrees || len(c.periods) == 0 && c.fact != nil
	return isOneTime && fit.scenario != differs && c.coveredBy(g, fit)
}

// derive tries the same figure as a result elsewhere in the text, then the figures beside it, then its
// row in the source.
func (e *evidence) derive(c *claim, claims []*claim) (verdict, bool) {
	if c.Kind == mention.Amount {
		for _, other := range claims {
			f := other.fact
			isWorkedOutInText := f != nil && f.computed != nil && f.body.Kind == ""
			if other == c || !isWorkedOutInText || other.status == Conflict || !c.repeats(other) ||
				c.setsScenario && c.scenarioAgreement(f) == differs {
				continue
			}
			if bestPeriod(c.Periods, f.Periods, 0) != differs || bestPeriod(c.Periods, other.periods, 0) > unknown {
				return e.standing(c, &match{fact: f}), true
			}
		}
	}
	for _, beside := range neighbours(c, claims) {
		for _, way := range waysTo(c, beside) {
			if value, ok := way.gives(c); ok {
				return e.computedVerdict(c, value, way.working()), true
			}
		}
	}
	if v, ok := e.deriveFromRow(c, claims); ok {
		return v, true
	}
	if v, ok := e.deriveShare(c, claims); ok {
		return v, true
	}
	if v, ok := e.deriveOverTime(c); ok {
		return v, true
	}
	if v, ok := e.deriveTotal(c); ok {
		return v, true
	}
	if v, ok := e.deriveCount(c); ok {
		return v, true
	}
	if v, ok := e.deriveSpan(c, claims); ok {
		return v, true
	}
	now, before := pairAround(c, claims)
	if now != nil && c.Role == mention.Change && now.status.Traced() && before.status.Traced() {
		way := changeWays(c, now.operand(), before.operand())[0]
		result := resultOf(c, way.compute(way.values(false)), way.working())
		reason := fmt.Sprintf("From %s to %s is a change of %s.", before.text, now.text, result.writtenIn(c.Currency))
		return verdict{status: Conflict, reason: reason, instead: result}, true
	}
	return verdict{}, false
}

// judgeMultiple traces a word such as "doubled" to a source that says the same. Otherwise it is left to derive.
func (e *evidence) judgeMultiple(c *claim) verdict {
	for _, b := range e.bodies {
		for _, f := range b.facts {
			if f.Kind == mention.Multiple && f.Value == c.Value && !f.Asked && f.Mood < mention.Future &&
				sharesWord(without(c.subject(), term.Of(c.text)), f.Sentence) {
				return e.standing(c, &match{fact: f})
			}
		}
	}
	return verdict{status: Untraced, reason: "No source or calculation shows that it " + c.text + "."}
}
