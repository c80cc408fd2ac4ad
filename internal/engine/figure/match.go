package figure

import (
	"cmp"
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

// matches returns the facts that a claim may be a copy of.
func (e *evidence) matches(c *claim) []*fact {
	var found []*fact
	for i := range e.facts {
		if f := &e.facts[i]; c.mayFit(f) && c.fit(f) != none && !c.contradicts(f) {
			f.stated, found = true, append(found, f)
		}
	}
	return found
}

// trace returns the match that best supports a claim, or nil.
func (e *evidence) trace(c claim, matches []*fact) *fact {
	var best *fact
	var doubtful []*fact
	bestRank := 0
	for _, f := range matches {
		how, cited := c.fit(f), slices.Contains(c.cites, f.from.id)
		used := slices.ContainsFunc(f.feeds, func(id int64) bool { return len(c.cites) == 0 || slices.Contains(c.cites, id) })
		if f.from.passage && !cited && !used {
			// "$4M" for 4.4 million needs an "about" or a citation.
			if (how == exact || c.hedged || c.value >= 10*c.step) && !c.guesses(f) {
				doubtful = append(doubtful, f)
			}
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
	if len(doubtful) > 0 && (best == nil || best.assumed) {
		return cmp.Or(e.likeliest(c, doubtful), best)
	}
	return best
}

// allow sets how far from a claim's value, before scale, a fact may be.
func (c *claim) allow(margin float64) {
	c.margin, c.lead, c.spread = margin, leadOf(c.value), 1e-9-math.Log10(1-min(0.5, margin/c.value))
}

// leadOf returns where a value's leading digits lie between 0 and 1, whatever its scale.
func leadOf(value float64) float64 {
	log := math.Log10(value)
	return log - math.Floor(log)
}

// mayFit quickly rules out the facts whose leading digits differ from a claim's. It passes zeros.
func (c *claim) mayFit(f *fact) bool {
	apart := math.Abs(c.lead - f.lead)
	return apart <= c.spread || 1-apart <= c.spread || math.IsNaN(apart)
}

// fit compares a figure with each reading of a fact.
func (c *claim) fit(f *fact) fit {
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
		case f.from.percents && f.step < 1:
			return c.near(f.value)
		}
		return none
	}
	if (f.percent && (c.scale > 1 || !equal(c.value, f.value))) || (c.multiple && f.currency != "") {
		return none
	}
	best := c.near(f.value * f.scale)
	if f.year && best == rounded {
		return none
	}
	// A cell of a table "in millions" may be quoted as it stands, but 1,200 there is not "1.2 thousand".
	if f.scaled && c.scale > 1 && !c.counts {
		best = none
	}
	for _, scale := range f.scales {
		if how := c.near(f.value * scale); !f.year || how == exact {
			best = max(best, how)
		}
	}
	return best
}

// near reports whether the figure is the value, or the value rounded to the digits that the figure shows.
func (c *claim) near(value float64) fit {
	stated := c.value * c.scale
	switch off := math.Abs(stated - value); {
	case off > stated/2 || off > c.margin*c.scale*(1+1e-9) && !equal(stated, value):
		return none
	case equal(stated, value):
		return exact
	}
	return rounded
}

// precision returns the worth of the last digit that counts, before scale. Closing
// zeros may be rounding, but two digits always count unless the sentence hedges.
func (c *claim) precision() float64 {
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
