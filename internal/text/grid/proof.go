package grid

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

const (
	// reach is how many lines above a total it may sum, unless it closes a section or the block.
	reach = 500
	// resultReach is the same for a line that is not called a total.
	resultReach   = 40
	centTolerance = 0.011
)

// sums are those of some lines' amounts, by column. Spreadsheets can leave hidden rows out of a total.
type sums struct{ all, hidden []float64 }

func newSums(width int) sums { return sums{make([]float64, width), make([]float64, width)} }

func (s sums) add(amounts []float64, hidden bool) {
	addTo(s.all, amounts, 1)
	if hidden {
		addTo(s.hidden, amounts, 1)
	}
}

func (s sums) merge(other sums) {
	addTo(s.all, other.all, 1)
	addTo(s.hidden, other.hidden, 1)
}

func addTo(sum, amounts []float64, sign float64) {
	for i, n := range amounts {
		if !math.IsNaN(n) {
			sum[i] += sign * n
		}
	}
}

// terms are the amounts of the last lines that a total could sum. A total takes the place of its own.
type terms struct {
	width     int
	amounts   []float64
	forgotten int
}

func (t *terms) kept() int { return len(t.amounts) / t.width }

func (t *terms) count() int { return t.forgotten + t.kept() }

func (t *terms) push(amounts []float64) {
	if t.kept() >= 2*reach {
		t.amounts = slices.Delete(t.amounts, 0, reach*t.width)
		t.forgotten += reach
	}
	t.amounts = append(t.amounts, amounts...)
}

// back returns the n-th term from the end, counting from 1.
func (t *terms) back(n int) []float64 {
	return t.amounts[len(t.amounts)-n*t.width:][:t.width]
}

func (t *terms) dropFrom(first int) {
	t.forgotten = min(t.forgotten, first)
	t.amounts = t.amounts[:min(first-t.forgotten, t.kept())*t.width]
}

// A verdict is how a total compares with a sum of lines.
type verdict struct {
	agreed, failed int // columns
	lines          int // that were summed
	terms          int // how many of the last terms those are, if it was a run of them
	// expected says that the total should have agreed, so that a failure is a mismatch.
	expected bool
	// column is the first that failed, and sum what its lines add up to.
	column int
	sum    float64
}

func (v verdict) holds() bool { return v.agreed > 0 && v.agreed >= v.failed }

func (v verdict) betterThan(other verdict) bool { return v.holds() && v.agreed > other.agreed }

var balanceHeading = regexp.MustCompile(`(?i)balance|saldo|cumulative|running`)

// isAdditive reports whether a total should be the sum of a column's lines. A running balance's is not.
func (c *column) isAdditive(dated bool) bool {
	rate := rateWords.MatchString(c.text) || averageWords.MatchString(c.text)
	return c.kind == Number && c.use == forItself && !rate && !c.units.percent && c.scenario != quantity.Variance &&
		(!dated || !balanceHeading.MatchString(c.text))
}

var averageWords = regexp.MustCompile(`(?i)\b(average|mean|median|margin|per|min|max|life|term|growth)\b`)

// judge compares a total with the sums of some lines.
func (o *outline) judge(total, sums []float64, lines int) verdict {
	v := verdict{lines: lines}
	for i, want := range total {
		if !o.additive[i] || math.IsNaN(want) || want == 0 && sums[i] == 0 {
			continue
		}
		// Figures that were rounded for print may miss their total by half a digit each.
		step := math.Pow10(-o.columns[i].tally.decimals)
		rounding := min(step*float64(lines+1)/2, math.Abs(want)/50)
		if o.columns[i].tally.decimals == 2 && o.columns[i].scale == 0 {
			rounding = min(rounding, 3*step) // books in cents are exact
		}
		if math.Abs(sums[i]-want) <= max(centTolerance, rounding*1.001, math.Abs(want)*1e-12) {
			v.agreed++
			continue
		}
		if v.failed == 0 {
			v.column, v.sum = i, sums[i]
		}
		v.failed++
	}
	return v
}

// sumFrom adds up the lines of the open section at a level, with those of the sections inside it.
func (o *outline) sumFrom(level int) sums {
	total := newSums(len(o.columns))
	for _, s := range o.open[level:] {
		total.merge(s.sums)
	}
	return total
}

// prove compares a total with the lines of the section at a level, if there is one, and else with the lines above it.
func (o *outline) prove(e entry, level int, expected bool) verdict {
	var best verdict
	if level >= 0 || expected {
		at := max(level, 0)
		whole := o.sumFrom(at)
		best = o.judge(e.amounts, whole.all, o.open[at].lines)
		addTo(whole.all, whole.hidden, -1)
		if shown := o.judge(e.amounts, whole.all, best.lines); shown.betterThan(best) {
			best = shown
		}
	}
	if best.failed > 0 || best.agreed == 0 {
		if run := o.bestRun(e.amounts, reach, 1); run.betterThan(best) {
			best = run
		}
	}
	// A total that is right in most columns is meant to be right in all.
	best.expected = expected && best.lines > 0 || best.holds()
	return best
}

// follows compares a result with the lines above it.
func (o *outline) follows(e entry) verdict { return o.bestRun(e.amounts, o.resultTerms(), 2) }

// resultTerms is how many terms a result may be worked out from.
// Inside a section that has a total to come, only that section's count.
func (o *outline) resultTerms() int {
	for _, s := range slices.Backward(o.open) {
		if s.until > 0 {
			return min(resultReach, o.terms.count()-s.firstTerm)
		}
	}
	return resultReach
}

// bestRun compares a total with each run of the last terms: with their sum, and with
// the first less the others, since statements often print what is taken away without a minus.
func (o *outline) bestRun(total []float64, most, least int) verdict {
	var best verdict
	sum := make([]float64, len(total))
	difference := make([]float64, len(total))
	for n := 1; n <= min(most, o.terms.kept()); n++ {
		term := o.terms.back(n)
		clear(difference)
		addTo(difference, term, 1)
		addTo(difference, sum, -1)
		addTo(sum, term, 1)
		if n < least {
			continue
		}
		for _, candidate := range [][]float64{sum, difference} {
			v := o.judge(total, candidate, n)
			v.terms = n
			if v.betterThan(best) {
				best = v
			}
			if !o.statement && !o.oneLabel || n > o.resultTerms() {
				break
			}
		}
		if best.holds() && best.failed == 0 {
			break
		}
	}
	return best
}

// report counts a total as proven, or names it as a mismatch.
func (o *outline) report(e entry, v verdict) {
	switch {
	case v.failed == 0 && v.agreed > 0:
		o.proven++
	case v.failed > 0 && o.mayBeRates(v.column):
	case v.failed > 0 && v.expected && len(o.mismatches) < maxDoubts:
		cell := o.cellName(e.row, o.columns[v.column].index)
		mismatch := fmt.Sprintf("The rows above %.60q do not add up to it: %s is %s, and they sum to %s.",
			cmp.Or(e.label, "a total"), cell, rounded(e.amounts[v.column]), rounded(v.sum))
		o.mismatches = append(o.mismatches, mismatch)
	}
}

// mayBeRates reports whether a column has only small numbers in a table of percentages, which need not add up.
func (o *outline) mayBeRates(i int) bool {
	rates := slices.ContainsFunc(o.columns, func(c column) bool { return c.units.percent && c.tally.plain || c.percents })
	return rates && o.columns[i].census.largest < smallLimit
}

func rounded(n float64) string { return strconv.FormatFloat(math.Round(n*1e4)/1e4+0, 'f', -1, 64) }
