package search

import (
	"context"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// LocalOnly returns the titles of what is local only and bears on the text or, without a text, of a few
// such things. It matches by words, so the text goes to no embedder.
func (x *Index) LocalOnly(ctx context.Context, c access.Clearance, kind Kind, text string) ([]string, error) {
	const considered = 8
	m, err := x.mirror(ctx, scope{kind, "", x.modelName()})
	if err != nil || !m.holdsLocal(c) {
		return nil, err
	}
	if text == "" {
		return db.All(ctx, x.db, db.Column[string], `
			SELECT DISTINCT title FROM search_passages p
			WHERE kind = $1 AND `+access.LocalOnlySQL("p")+` AND `+c.SQL("p")+` ORDER BY title LIMIT $2`, kind, considered)
	}
	hits, err := x.Search(ctx, c, Query{Text: text, Kinds: []Kind{kind}, K: considered, Mode: Words})
	var titles []string
	for _, h := range hits {
		// A passage that matches far worse than the best is not needed for the answer.
		if h.Label.LocalOnly && h.Score >= hits[0].Score/2 && !slices.Contains(titles, h.Title) {
			titles = append(titles, h.Title)
		}
	}
	return titles, err
}

func (x *Index) modelName() string {
	if e := x.worker.embedder(); e != nil {
		return e.Model()
	}
	return ""
}

func (m *mirror) holdsLocal(c access.Clearance) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for audience, g := range m.shelf.groups {
		if g.count > 0 && audience.label.LocalOnly && c.Sees(audience.label) {
			return true
		}
	}
	return false
}

// embedAllowed returns a vector for each passage, but nil for those that the embedder may not be given.
func embedAllowed(ctx context.Context, e Embedder, batch []waiting) ([][]float32, error) {
	var texts []string
	var places []int
	allowed := map[access.Label]bool{}
	for i, p := range batch {
		marks := p.label.Marks()
		if _, asked := allowed[marks]; !asked {
			var err error
			if allowed[marks], err = e.Allows(ctx, marks); err != nil {
				return nil, err
			}
		}
		if allowed[marks] {
			texts = append(texts, p.text)
			places = append(places, i)
		}
	}
	vectors := make([][]float32, len(batch))
	if len(texts) == 0 {
		return vectors, nil
	}
	embedded, err := e.Embed(ctx, texts)
	for i, vector := range embedded {
		vectors[places[i]] = vector
	}
	return vectors, err
}
