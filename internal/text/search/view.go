package search

import (
	"cmp"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
)

// A view is the part of a shelf that one search may consider. Nothing outside it affects the search.
type view struct {
	*shelf
	visible      bitset
	count, words int // of the visible entries, and in their bodies

	chosen          bitset
	holders, titled []bitset // by word of the query, if the shortlist needed them

	// The chosen entries, in runs of neighbours.
	records []record
	runs    []run
}

// A run is a span of a view's records.
type run struct{ start, end int }

func (s *shelf) view(c access.Clearance, domains []string) *view {
	v := &view{shelf: s, visible: newBitset(len(s.entries))}
	everywhere := len(domains) == 0 || slices.Contains(domains, General)
	for r, g := range s.groups {
		if c.Sees(r.label) && (everywhere || r.domain == "" || r.domain == General || slices.Contains(domains, r.domain)) {
			for i, word := range g.members {
				v.visible[i] |= word
			}
			v.count, v.words = v.count+g.count, v.words+g.words
		}
	}
	return v
}

// gather lists the chosen entries, with their neighbours where those count.
func (v *view) gather() {
	reach := profileOf(v.kind).reach
	v.records = make([]record, 0, min(v.count, byWords+byMeaning))
	if reach == 0 {
		for at := range v.chosen.all() {
			v.records = append(v.records, v.entries[at].record)
		}
		v.runs = []run{{0, len(v.records)}}
		return
	}
	likely, done := slices.Clone(v.chosen), map[*thread]bool{}
	for at := range likely.all() {
		t := v.entries[at].thread
		if done[t] {
			continue
		}
		done[t] = true
		slots, open := v.slotsOf(t), false
		for i, at := range slots {
			wanted := slices.ContainsFunc(slots[max(i-reach, 0):min(i+reach+1, len(slots))], likely.has)
			if wanted && !open {
				v.runs = append(v.runs, run{start: len(v.records)})
			}
			open = wanted
			if wanted {
				v.chosen.add(at)
				v.records = append(v.records, v.entries[at].record)
				v.runs[len(v.runs)-1].end = len(v.records)
			}
		}
	}
}

// slotsOf returns the visible entries of a thread.
func (v *view) slotsOf(t *thread) []slot {
	return slices.DeleteFunc(slices.Clone(t.slots), func(at slot) bool { return !v.visible.has(at) })
}

type scored struct {
	id    int64
	score float32
}

// top returns the k records with the highest positive scores. The older wins a tie.
func top(records []record, scores []float32, k int) []scored {
	best := make([]scored, 0, k+1)
	for i, score := range scores {
		score *= 1 + records[i].boost
		if score <= 0 || len(best) == k && score < best[k-1].score {
			continue
		}
		s := scored{records[i].id, score}
		at, _ := slices.BinarySearchFunc(best, s, func(a, b scored) int {
			return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.id, b.id))
		})
		best = slices.Insert(best, at, s)
		best = best[:min(k, len(best))]
	}
	return best
}
