package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
)

// checkDirection turns a traced figure into a conflict if its sentence has it move the wrong way.
func (e *evidence) checkDirection(c *claim, claims []*claim) {
	if !c.status.Traced() || c.Kind != mention.Amount || c.isOperand || c.fact == nil || c.Role == mention.Baseline {
		return
	}
	reason := ""
	if c.Direction == 0 && c.says(improving) && c.Sign >= 0 && c.fact.Value > 0 && sharesWord(c.Own, earnings) {
		c.Direction = 1
	}
	if c.Role == mention.Change || c.Cell != nil && strings.HasSuffix(e.Text[:c.Start], "+") {
		reason = e.wrongChange(c)
	} else if before := baselineAfter(c, claims); before != nil {
		reason = wrongMove(c, before)
	} else if c.Direction != 0 {
		reason = e.wrongTrend(c)
	}
	if reason != "" {
		c.status, c.reason = Conflict, reason
	}
}

// baselineAfter returns the figure in a claim's sentence that it is compared with.
func baselineAfter(c *claim, claims []*claim) *claim {
	at := slices.Index(claims, c)
	for _, step := range []int{-1, 1} {
		for i := at + step; i >= 0 && i < len(claims) && claims[i].Group == c.Group; i += step {
			other := claims[i]
			if other.Role == mention.Baseline && other.Kind == mention.Amount && other.Unit == c.Unit &&
				(step > 0 || c.isTo() && !other.followsLevel(claims)) && !isOtherRow(c, other) {
				return other
			}
			if other.Role != mention.Change && other.Kind == mention.Amount {
				break
			}
		}
	}
	return nil
}

// isOtherRow reports whether two claims are traced to cells of different rows, which their words name.
func isOtherRow(a, b *claim) bool {
	if a.status != Sourced || b.status != Sourced || !a.fact.isCell() || !b.fact.isCell() {
		return false
	}
	return a.fact.Label != b.fact.Label && !sharesWord(a.fact.Own, b.fact.Own) && !sharesWord(a.Own, b.Own)
}

func (c *claim) isTo() bool {
	return strings.HasPrefix(c.Label, "to ") || strings.HasPrefix(c.Label, "→")
}

// followsLevel reports whether a baseline belongs to the figure before it, as in "rose to $5 from $4".
func (c *claim) followsLevel(claims []*claim) bool {
	at := slices.Index(claims, c)
	return at > 0 && claims[at-1].Group == c.Group && claims[at-1].Role == mention.Level &&
		claims[at-1].Unit == c.Unit && strings.HasPrefix(c.Label, "from")
}

// contradicts reports whether going from one value to another is against a direction.
// A loss that "rose" may have grown or shrunk, so two negative values contradict nothing.
func contradicts(direction int, now, before float64) bool {
	return direction != 0 && (now > 0 || before > 0) && cmp.Compare(now, before) == -direction
}

func signed(c *claim) float64 {
	if c.Sign < 0 || c.fact != nil && c.fact.Value < 0 {
		return -math.Abs(c.Value)
	}
	return c.Value
}

var moved = map[bool]string{true: "higher", false: "lower"}

func wrongMove(c, before *claim) string {
	direction := cmp.Or(before.Direction, c.Direction)
	if c.Against != "" && before.Scenario == "" {
		direction = before.Direction
	}
	now, then := signed(c), signed(before)
	if c.Scale != before.Scale && (c.Scale == 0 || before.Scale == 0) && max(now/then, then/now) > 100 {
		return "" // one of them leaves its scale unsaid
	}
	if contradicts(direction, now, then) && c.Sign >= 0 {
		return fmt.Sprintf("The direction is wrong: %s is %s than %s.", c.text, moved[now > then], before.text)
	}
	isFrom := slices.Contains(term.Words(before.Label), "from") && direction != 0
	if isFrom && before.status.Traced() && before.fact != nil && isSameLine(c.fact, before.fact) &&
		order(c.fact, before.fact) < 0 && c.fact.computed == nil {
		return fmt.Sprintf("These are the wrong way round: %s is the figure for %s, and %s for %s.",
			c.text, c.fact.when(), before.text, before.fact.when())
	}
	return ""
}

// wrongTrend compares a level that "rose" or is "above budget" with the figure that the source has to compare it with.
func (e *evidence) wrongTrend(c *claim) string {
	now := c.fact
	if now.computed != nil && now.isCopy && len(now.roots()) == 1 {
		now = now.roots()[0]
	}
	if !now.isCell() {
		if now.computed == nil && now.Role == mention.Level && directionInProse(now) == -c.Direction &&
			c.Against == now.Against {
			return "The direction is wrong: the source has it move the other way."
		}
		return ""
	}
	before := e.baselineOf(c, now)
	if before == nil || c.Sign < 0 || !contradicts(c.Direction, now.amount(), before.amount()) {
		return ""
	}
	other := before.when()
	if c.Against != "" {
		other = "the " + before.Scenario
	}
	return fmt.Sprintf("The direction is wrong: it is %s than %s's %s.",
		moved[now.amount() > before.amount()], other, before.writtenIn(c.Currency))
}

// directionInProse returns which way a source's sentence has a figure move, by its words or by what it rose from.
func directionInProse(f *fact) int {
	for _, g := range f.table.facts {
		if f.Direction == 0 && g.Direction != 0 && g.Scenario == "" && levelBefore(g) == f {
			return g.Direction
		}
	}
	return f.Direction
}

// wrongChange compares the direction of a change with that of its fact.
func (e *evidence) wrongChange(c *claim) string {
	f := c.fact
	direction := c.Direction
	if c.Value < 0 && c.Cell == nil {
		direction = -1
	} else if c.Cell != nil && !c.Bracketed && signIsLiteral(f) {
		direction = count(strings.HasSuffix(e.Text[:c.Start], "+") || c.text[0] == '+') - count(c.Value < 0)
	}
	actual, known := directionOf(c, f)
	if !known || direction != -actual || actual == 0 {
		return ""
	}
	if actual > 0 {
		return "The direction is wrong: it is an increase."
	}
	return "The direction is wrong: it is a decrease."
}

var (
	// earnings are the things of which more is better.
	earnings = term.Of(`revenue, gross profit, operating income, net income, gross margin, operating margin, net margin,
		cash, mrr, arr`)
	improving = term.SetOf("improved recovered")
)

// signIsLiteral reports whether a plus before a change can only mean more.
// Before a cost's variance from its budget it may mean better, and so less.
func signIsLiteral(change *fact) bool {
	roots := change.roots()
	return change.computed != nil && len(roots) > 0 &&
		(!slices.ContainsFunc(roots, isPlanned) || sharesWord(roots[0].Own, earnings))
}

// varianceOf returns which way the actual figure lies from the plan, in the row of a variance.
func varianceOf(f *fact) (direction int, known bool) {
	for _, plan := range f.table.facts {
		if !isPlanned(plan) || plan.Label != f.Label {
			continue
		}
		for _, actual := range f.table.facts {
			isPair := actual.Label == f.Label && actual.Scenario == "actual" && actual.Value > 0 && plan.Value > 0
			if isPair && equal(math.Abs(actual.Value-plan.Value), math.Abs(f.Value)) {
				return cmp.Compare(actual.Value, plan.Value), true
			}
		}
	}
	return 0, false
}

// directionOf returns which way a change goes, if its inputs or its source say.
func directionOf(c *claim, f *fact) (direction int, known bool) {
	if f.computed == nil {
		if f.isCell() && f.Role == mention.Change && c.Direction != 0 {
			if direction, known = varianceOf(f); known {
				return direction, true
			}
		}
		if f.Value < 0 && c.Against == "" && (f.isPercent() || !f.isCell()) {
			return -1, true
		}
		return f.Direction, !f.isCell() && f.Role == mention.Change
	}
	roots := slices.DeleteFunc(f.roots(), func(root *fact) bool { return root.Kind != mention.Amount })
	if len(roots) > 2 && len(f.inputs) == 2 && f.inputs[0].fact != nil && f.inputs[1].fact != nil &&
		f.body.Kind == "" && f.inputs[0].fact.Role != mention.Change && f.inputs[1].fact.Role != mention.Change {
		roots = []*fact{f.inputs[0].fact, f.inputs[1].fact} // two totals, or two ratios
	}
	if len(roots) == 2 && (roots[0].Value > 0 || roots[1].Value > 0) && c.Sign >= 0 {
		a, b := roots[0], roots[1]
		later := order(a, b)
		if isPlanned(a) != isPlanned(b) {
			later = count(isPlanned(b)) - count(isPlanned(a))
		}
		if b.table != nil && levelBefore(b) == a {
			later = 1
		}
		if later != 0 && (sharesWord(a.Own, b.Own) || slices.Equal(a.Own, b.Own)) {
			return later * cmp.Compare(a.amount(), b.amount()), true
		}
	}
	return -1, f.body.Kind != "" && f.Value < 0 && c.Unit == "%" && c.Against == "" && c.Sign >= 0
}

func isPlanned(f *fact) bool { return f.Scenario == "budget" || f.Scenario == "forecast" }
