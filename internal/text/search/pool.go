package search

import (
	"cmp"
	"slices"
	"sync"

	"github.com/cabinet/cabinet/internal/platform/access"
)

// A pool is the entries that one search may consider, thread by thread.
type pool struct {
	entries []*entry
	runs    []run
}

// A run is the part of a pool that one thread fills.
type run struct {
	start, end int
	kind       Kind
}

// A part is whole runs of a pool, which one processor scans.
type part struct {
	start, end int
	runs       []run
}

func (p pool) parts() (parts []part) {
	const size = 4096
	first := 0
	for i, r := range p.runs {
		if start := p.runs[first].start; r.end-start >= size || i == len(p.runs)-1 {
			parts, first = append(parts, part{start, r.end, p.runs[first : i+1]}), i+1
		}
	}
	return parts
}

// together calls fn for every part, on as many processors as there are.
func together(parts []part, fn func(i int, of part)) {
	var group sync.WaitGroup
	for i := 1; i < len(parts); i++ {
		group.Go(func() { fn(i, parts[i]) })
	}
	if len(parts) > 0 {
		fn(0, parts[0])
	}
	group.Wait()
}

func gather(shelves []*shelf, c access.Clearance, q Query) pool {
	size := 0
	for _, s := range shelves {
		size += len(s.byID)
	}
	p := pool{entries: make([]*entry, 0, size)}
	everywhere := len(q.Domains) == 0 || slices.Contains(q.Domains, General)
	for i, s := range shelves {
		for _, t := range s.threads {
			if q.Origins != nil && !q.Origins(t.origin) {
				continue
			}
			start := len(p.entries)
			for _, e := range t.entries {
				if c.Sees(e.label) && (everywhere || e.domain == "" || e.domain == General || slices.Contains(q.Domains, e.domain)) {
					p.entries = append(p.entries, e)
				}
			}
			if len(p.entries) > start {
				p.runs = append(p.runs, run{start, len(p.entries), q.Kinds[i]})
			}
		}
	}
	return p
}

type scored struct {
	id    int64
	at    int // in the pool
	score float32
}

// top returns the k entries with the highest positive scores. The older wins a tie.
func top(p pool, scores []float32, k int) []scored {
	best := make([]scored, 0, k+1)
	for i, score := range scores {
		// Most entries lose whatever their boost, and reading it is slow.
		if len(best) == k && 2*score < best[k-1].score {
			continue
		}
		score *= 1 + p.entries[i].boost
		if score <= 0 || len(best) == k && score < best[k-1].score {
			continue
		}
		s := scored{p.entries[i].id, i, score}
		at, _ := slices.BinarySearchFunc(best, s, func(a, b scored) int {
			return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.id, b.id))
		})
		best = slices.Insert(best, at, s)
		best = best[:min(k, len(best))]
	}
	return best
}

// fewOrigins is how many origins are so few that any of them may be what is meant.
const fewOrigins = 5

// openings returns first passages, where a text says what it is and sums itself
// up: that of the best hit's origin, and with few origins or few hits, those of
// the newest. Room that is left goes to their second passages.
func openings(p pool, best []scored, q Query) []scored {
	if q.Openings == 0 {
		return nil
	}
	var runs []run
	if len(best) > 0 {
		runs = append(runs, p.runs[slices.IndexFunc(p.runs, func(r run) bool { return best[0].at < r.end })])
	}
	depth := 1
	if len(p.runs) <= fewOrigins || len(best) < q.K {
		depth = 2
		newest := slices.SortedFunc(slices.Values(p.runs), func(a, b run) int { return cmp.Compare(p.entries[b.start].id, p.entries[a.start].id) })
		for _, r := range newest[:min(len(newest), q.Openings)] {
			if !slices.Contains(runs, r) {
				runs = append(runs, r)
			}
		}
	}
	var added []scored
	for i := range depth {
		for _, r := range runs {
			at := r.start + i
			if at < r.end && len(added) < q.Openings && !slices.ContainsFunc(best, func(s scored) bool { return s.at == at }) {
				added = append(added, scored{id: p.entries[at].id, at: at})
			}
		}
	}
	return added
}
