package search

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/access"
)

// manyPassages is how many passages make it worth embedding a Quick query, which takes some milliseconds.
const manyPassages = 60

func (x *Index) rank(ctx context.Context, c access.Clearance, q Query) (best []scored, err error) {
	if q.Mode == Quick { // a turn is beginning
		x.worker.with(func() { x.worker.lastTalk = x.clock.Now() })
	}
	e, model := x.worker.embedder(), ""
	if e != nil {
		model = e.Model()
	}
	mirrors, size := make([]*mirror, len(q.Kinds)), 0
	for i, kind := range q.Kinds {
		m, err := x.mirror(ctx, scope{kind, q.Origin, model})
		if err != nil {
			return nil, err
		}
		m.mu.RLock()
		mirrors[i], size = m, size+m.shelf.view(c, q.Domains).count
		m.mu.RUnlock()
	}
	var words *wordQuery
	if q.Mode != Meaning {
		words = parseQuery(q.Text)
	}
	var meaning vector
	if e != nil && q.Mode != Words && (q.Mode != Quick || size >= manyPassages) {
		meaning = x.embedQuery(ctx, e, q.Text, access.Label{LocalOnly: c.Reader == access.LocalModel}, q.Mode == Quick)
	}
	views := make([]*view, len(mirrors))
	var records []record
	for i, m := range mirrors {
		m.mu.RLock()
		defer m.mu.RUnlock()
		v := m.shelf.view(c, q.Domains)
		v.shortlist(words, meaning)
		v.gather()
		if v.lean && v.count > 0 {
			if err := m.fill(ctx, v.records); err != nil {
				return nil, err
			}
		}
		views[i], records = v, append(records, v.records...)
	}
	var scores []float32
	switch {
	case words != nil && meaning != nil:
		scores = fuse(wordScores(views, words), cosines(records, meaning))
	case words != nil:
		scores = wordScores(views, words)
	case meaning != nil:
		scores = cosines(records, meaning)
	}
	best = top(records, scores, q.K)
	return append(best, openings(views, best, q)...), nil
}

// embedQuery returns the query's vector, or nil if it cannot be had now.
func (x *Index) embedQuery(ctx context.Context, e Embedder, text string, label access.Label, hurry bool) vector {
	if allowed, _ := e.Allows(ctx, label); !allowed { // in doubt the search goes by words
		return nil
	}
	x.worker.with(func() {
		if !x.worker.asked {
			x.worker.asked = true
			x.worker.rouse()
		}
	})
	if values := e.Query(ctx, prose(text), hurry); values != nil {
		return quantise(values)
	}
	return nil
}
