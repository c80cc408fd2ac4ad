// Package search is the one index of documents, guides, memory and
// conversations. A store adds and removes passages inside its own transaction,
// and a search sees them from the commit on, in every replica.
//
// Ranking is done here and not by the database, because PostgreSQL has no BM25
// and both databases must give the same answers. The database holds each
// passage's words and vector; a copy of them is kept in memory while searches
// keep coming. A search shortlists from the copy, and ranks the shortlist in full.
package search

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// A Kind is a part of the index. The values are public.
type Kind string

// The kinds of passage.
const (
	Documents     Kind = "documents"
	Library       Kind = "library"
	Memory        Kind = "memory"
	Conversations Kind = "conversations"
)

// Kinds returns every kind.
func Kinds() []Kind { return []Kind{Documents, Library, Memory, Conversations} }

// General is the domain that every search reaches.
const General = "general"

// MaxResults is the most hits that a search returns.
const MaxResults = 100

// An Item is one passage. Items of one origin are neighbours in the order in
// which they were added, and each helps those around it to be found.
type Item struct {
	Kind     Kind
	Origin   string // the stored thing, such as "document:12" or "conversation:abc"
	Ref      string // optional: which part of the origin, such as a message's id
	Version  int64
	Title    string
	Location string
	Text     string
	Context  string // optional: matched, but not returned
	Domain   string // empty or General reaches every search
	Label    access.Label
	Date     time.Time
	Boost    float64 // the share, from -1 to 1, by which its scores are raised

	caption string // the title that the text gives itself, found by Split
}

// A Mode says how passages are matched. The values are public, but for Quick.
type Mode string

// The modes. Without an embedder, all but Meaning match by words.
const (
	Fused   Mode = "fused" // the default
	Words   Mode = "text"
	Meaning Mode = "vector"
	// Quick is Fused when the embedder is at hand and there is much to choose from, and otherwise Words.
	Quick Mode = "quick"
)

// A Query says what to look for, and where.
type Query struct {
	Text    string
	Kinds   []Kind   // empty for all
	Domains []string // empty, or with General, for all
	K       int      // 10 if zero, and at most MaxResults
	Mode    Mode
	// Openings is how many first passages of origins may follow the K hits.
	Openings int
	// Origin, if set, is the only one that is searched, and the only one that is read into memory.
	Origin string
}

// A Hit is a passage that was found. Scores compare only within one search.
type Hit struct {
	Item
	ID    int64
	Score float64
}

// Source returns the hit as something to give to a model.
func (h Hit) Source() source.Source {
	kind := source.Document
	switch h.Kind {
	case Library:
		kind = source.Knowledge
	case Memory:
		kind = source.Memory
	case Conversations:
		kind = source.Conversation
	}
	return source.Source{
		Kind: kind, Origin: h.Origin, Version: h.Version, Title: h.Title, Location: h.Location,
		Text: h.Text, Date: h.Date, Label: h.Label,
	}
}

// An Index holds passages and finds them.
type Index struct {
	db     *db.DB
	clock  clockwork.Clock
	worker *worker

	mu      sync.Mutex
	mirrors map[scope]*mirror
}

// New returns the index. It reads nothing until the first search.
func New(d *db.DB, clock clockwork.Clock) *Index {
	return &Index{
		db: d, clock: clock, mirrors: map[scope]*mirror{},
		worker: &worker{embedder: func() Embedder { return nil }, wake: make(chan struct{}, 1)},
	}
}

// Search returns the best passages that the clearance may see, best first.
// Hidden passages have no effect on the results, not even on their scores.
func (x *Index) Search(ctx context.Context, c access.Clearance, q Query) ([]Hit, error) {
	if q.K <= 0 {
		q.K = 10
	}
	q.K = min(q.K, MaxResults)
	q.Kinds = slices.DeleteFunc(Kinds(), func(k Kind) bool { return len(q.Kinds) > 0 && !slices.Contains(q.Kinds, k) })
	if strings.TrimSpace(q.Text) == "" {
		return []Hit{}, nil
	}
	best, err := x.rank(ctx, c, q)
	if err != nil {
		return nil, fmt.Errorf("search: %w", err)
	}
	hits, err := x.hits(ctx, c, best)
	// A long message is several passages, and one result.
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(hits, func(h Hit) bool {
		again := seen[[2]string{h.Origin, h.Ref}]
		seen[[2]string{h.Origin, h.Ref}] = h.Kind == Conversations && h.Ref != ""
		return again
	}), err
}

// Count returns how many passages of a kind the clearance may see.
func (x *Index) Count(ctx context.Context, c access.Clearance, kind Kind) (n int, err error) {
	err = x.db.QueryRow(ctx, `SELECT COUNT(*) FROM search_passages p WHERE kind = $1 AND `+c.SQL("p"), kind).Scan(&n)
	return n, err
}

// hits reads the ranked passages. The database has the last word on who sees them.
func (x *Index) hits(ctx context.Context, c access.Clearance, best []scored) ([]Hit, error) {
	hits := make([]Hit, 0, len(best))
	if len(best) == 0 {
		return hits, nil
	}
	ids := make([]int64, len(best))
	for i, s := range best {
		ids[i] = s.id
	}
	found, err := db.All(ctx, x.db, scanHit, selectHits+idIn(x.db.Postgres())+` AND `+c.SQL("p"), db.JSON(ids))
	if err != nil {
		return nil, fmt.Errorf("read passages: %w", err)
	}
	for _, s := range best {
		if i := slices.IndexFunc(found, func(h Hit) bool { return h.ID == s.id }); i >= 0 {
			found[i].Score = float64(s.score)
			hits = append(hits, found[i])
		}
	}
	return hits, nil
}

const selectHits = `
	SELECT id, kind, origin, ref, version, title, location, body, domain, label, dated_at
	FROM search_passages p WHERE `

func scanHit(row db.Row) (h Hit, err error) {
	err = row.Scan(&h.ID, &h.Kind, &h.Origin, &h.Ref, &h.Version, &h.Title, &h.Location, &h.Text, &h.Domain,
		&h.Label, db.Time(&h.Date))
	return h, err
}

// idIn matches the ids of a JSON array in $1, so that one prepared statement serves any number.
func idIn(postgres bool) string {
	if postgres {
		return `id = ANY (CAST(translate($1, '[]', '{}') AS BIGINT[]))`
	}
	return `id IN (SELECT value FROM json_each($1))`
}
