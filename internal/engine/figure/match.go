package figure

import (
	"math"
	"slices"
)

// A fit is how well a fact supports a figure.
type fit int

const (
	none fit = iota
	rounded
	exact
)

// trace returns the fact that best supports a claim, or nil.
func (e *evidence) trace(c claim) *fact {
	var best *fact
	bestRank := 0
	for i := range e.facts {
		f := &e.facts[i]
		how := c.fit(f)
		if how == none || c.contradicts(f) {
			continue
		}
		cited := slices.Contains(c.cites, f.from.id)
		used := slices.ContainsFunc(f.feeds, func(id int64) bool { return slices.Contains(c.cites, id) })
		if f.from.passage && !cited && !used && !e.believable(c, f, how) {
			continue
		}
		rank := int(how)
		if cited {
			rank += 2
		}
		if !f.assumed {
			rank += 4
		}
		if rank > bestRank {
			best, bestRank = f, rank
		}
	}
	return best
}

// fit compares a figure with each reading of a fact.
func (c claim) fit(f *fact) fit {
	if c.currency != "" && (f.percent || f.multiple || (f.currency != "" && f.currency != c.currency)) {
		return none
	}
	if c.percent {
		switch {
		case f.percent:
			return c.near(f.value)
		case !f.bare():
			return none
		case f.from.computed:
			return max(c.near(f.value), c.near(f.value*100))
		case (f.from.percents || !f.from.passage) && equal(c.value, f.value), f.value < 1 && equal(c.value, f.value*100):
			return exact
		}
		return none
	}
	if (f.percent && (c.scale > 1 || !equal(c.value, f.value))) || (c.multiple && f.currency != "") {
		return none
	}
	best := c.near(f.value * f.scale)
	// A cell of a table "in millions" may be quoted as it stands, but 1,200 there is not "1.2 thousand".
	if len(f.scales) > 0 && f.from.passage && c.scale > 1 {
		best = none
	}
	for _, scale := range f.scales {
		best = max(best, c.near(f.value*scale))
	}
	return best
}

// near reports whether the figure is the value, or the value rounded to the digits that the figure shows.
func (c claim) near(value float64) fit {
	stated := c.value * c.scale
	if equal(stated, value) {
		return exact
	}
	if stated == 0 || math.Abs(stated-value) > stated/2 {
		return none
	}
	if math.Abs(stated-value) <= c.precision()*c.scale/2*(1+1e-9) {
		return rounded
	}
	return none
}

// precision returns the worth of the last digit that counts, before scale. Closing
// zeros may be rounding, but two digits always count unless the sentence hedges.
func (c claim) precision() float64 {
	step, least := c.step, 10.0
	if c.hedged {
		least = 1
	}
	for step >= 1 && math.Mod(c.value, step*10) == 0 && c.value >= least*step*10 {
		step *= 10
	}
	return step
}

func equal(a, b float64) bool { return math.Abs(a-b) <= 1e-13*min(a, b) }
