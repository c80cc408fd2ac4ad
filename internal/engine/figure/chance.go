package figure

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"sync"
)

// Ten passages hold hundreds of numbers, and one of them is often close to any figure of two or
// three digits. So a match that the sentence does not cite is weighed against the other account:
// that the figure is a slip for a number which the sentence describes better.

// How likely each kind of slip is beside a true copy. They are set high, since a
// figure marked in vain costs less than a wrong one passed.
const (
	scaleSlip = 0.15
	swapSlip  = 0.2
	nearSlip  = 0.2  // within an eighth
	farSlip   = 0.02 // within a half
)

var supposing = sync.OnceValue(func() []stem {
	return keywords("would could might perhaps maybe probably likely typical usually assume assuming suppose guess")
})

// guesses reports whether the claim is a supposition of one or two digits whose words have nothing to do with the fact.
func (c *claim) guesses(f *fact) bool {
	return c.supposed && c.value < 200*c.margin && !overlap(keywords(c.clause), f.subject().around)
}

func overlap(a, b []stem) bool {
	return slices.ContainsFunc(a, func(word stem) bool { return slices.Contains(b, word) })
}

// likeliest returns the best of a claim's uncited matches, or nil if a slip is likelier than all of them.
func (e *evidence) likeliest(c claim, matches []*fact) *fact {
	about := e.topicOf(c)
	var best *fact
	var most, copied float64
	for _, f := range matches {
		weight := about.weigh(f)
		if c.fit(f) == exact {
			weight *= math.Exp(notRounded)
		}
		if copied += weight; weight > most {
			best, most = f, weight
		}
	}
	// Reading a rival's headings takes time, so each counts at its most until that would matter.
	rivals, unread := e.rivals(c), 0.0
	for i, r := range rivals {
		rivals[i].atMost = r.odds * about.atMost(r.from)
		unread += rivals[i].atMost
	}
	slices.SortFunc(rivals, func(a, b rival) int { return cmp.Compare(b.atMost, a.atMost) })
	for _, r := range rivals {
		if copied >= unread {
			break
		}
		if copied, unread = copied-r.odds*about.weigh(r.fact), unread-r.atMost; copied < 0 {
			return nil
		}
	}
	return best
}

// A rival is a fact that the answer states nowhere, and for which a claim may be a slip.
type rival struct {
	*fact
	odds, atMost float64
}

func (e *evidence) rivals(c claim) []rival {
	var found []rival
	slips := slipsOf(c)
	for i := range e.facts {
		r := rival{fact: &e.facts[i]}
		if r.stated || r.assumed || !r.from.passage && !r.from.computed {
			continue
		}
		for k := range slips {
			if slips[k].of.mayFit(r.fact) && slips[k].of.fit(r.fact) != none {
				r.odds += slips[k].odds
			}
		}
		if r.odds > 0 {
			found = append(found, r)
		}
	}
	return found
}

// A slip is a figure that a writer may have meant, and the odds of writing the claim for it.
type slip struct {
	of   claim
	odds float64
}

func slipsOf(c claim) []slip {
	slips := make([]slip, 0, 10)
	add := func(value, margin, odds float64) {
		meant := c
		meant.value = value
		meant.allow(margin)
		slips = append(slips, slip{meant, odds})
	}
	add(c.value, c.value/8, nearSlip*min(1, 10*c.margin/c.value))
	add(c.value, c.value/2, farSlip*min(1, 2*c.margin/c.value))
	factors := []float64{1e-3, 0.01, 0.1, 10, 100} // a point in the wrong place
	if c.scale > 1 {
		factors = []float64{1e-6, 1e-3, 1e3, 1e6} // the wrong word
	}
	for _, by := range factors {
		add(c.value*by, c.margin*by, scaleSlip)
	}
	digits := []byte(strconv.FormatFloat(math.Round(c.value/c.step), 'f', 0, 64))
	for i := 1; i < len(digits) && len(digits) < 16; i++ {
		if swapped := slices.Clone(digits); digits[i] != digits[i-1] {
			swapped[i], swapped[i-1] = digits[i-1], digits[i]
			value, _ := strconv.ParseFloat(string(swapped), 64) // still digits
			add(value*c.step, c.step/2, swapSlip/float64(len(digits)-1))
		}
	}
	return slips
}
