package search

import (
	"cmp"
	"slices"
)

// fewOrigins is how many origins are so few that any of them may be what is meant.
const fewOrigins = 5

// An opening is the ids of an origin's first two passages. The second may be 0.
type opening [2]int64

func (v *view) opening(t *thread) (o opening) {
	slots := v.slotsOf(t)
	for i, at := range slots[:min(len(o), len(slots))] {
		o[i] = v.entries[at].id
	}
	return o
}

// newest returns the openings of the n origins that were last added to.
func (v *view) newest(n int) (found []opening) {
	var threads []*thread
	for at := len(v.entries) - 1; at >= 0 && len(found) < n; at-- {
		if v.visible.has(slot(at)) && !slices.Contains(threads, v.entries[at].thread) {
			threads, found = append(threads, v.entries[at].thread), append(found, v.opening(v.entries[at].thread))
		}
	}
	return found
}

// openings returns first passages, where a text says what it is and sums itself
// up: that of the best hit's origin, and with few origins or few hits, those of
// the newest. Room that is left goes to their second passages.
func openings(views []*view, best []scored, q Query) (added []scored) {
	if q.Openings == 0 {
		return nil
	}
	var wanted, newest []opening
	for _, v := range views {
		newest = append(newest, v.newest(max(fewOrigins+1, q.Openings))...)
		if len(best) == 0 {
			continue
		}
		if at, here := v.byID[best[0].id]; here {
			wanted = append(wanted, v.opening(v.entries[at].thread))
		}
	}
	depth := 1
	if len(newest) <= fewOrigins || len(best) < q.K {
		slices.SortFunc(newest, func(a, b opening) int { return cmp.Compare(b[0], a[0]) })
		depth, wanted = 2, append(wanted, newest[:min(len(newest), q.Openings)]...)
	}
	for i := range depth {
		for _, o := range wanted {
			same := func(s scored) bool { return s.id == o[i] }
			if o[i] != 0 && len(added) < q.Openings && !slices.ContainsFunc(best, same) && !slices.ContainsFunc(added, same) {
				added = append(added, scored{id: o[i]})
			}
		}
	}
	return added
}
