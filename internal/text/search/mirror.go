package search

import (
	"cmp"
	"context"
	"database/sql"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// idleAfter is how long the copy in memory outlives the last search.
const idleAfter = 5 * time.Minute

// An entry is what ranking needs of a passage.
type entry struct {
	id     int64
	domain string
	label  access.Label
	boost  float32
	terms  terms
	vector vector // nil until embedded
}

// A thread is the entries of one origin, in order.
type thread struct {
	origin  string
	entries []*entry
}

// A shelf is the threads of one kind.
type shelf struct {
	threads  []*thread
	byOrigin map[string]*thread
	byID     map[int64]*thread
}

// A mirror is this process's copy of the passages, loaded kind by kind.
type mirror struct {
	db    *db.DB
	clock clockwork.Clock

	mu       sync.RWMutex
	model    string // vectors of any other are left out
	shelves  map[Kind]*shelf
	revision int64
	idle     clockwork.Timer
}

// read brings the copy up to date and calls fn, which must not keep the shelves.
func (m *mirror) read(ctx context.Context, model string, kinds []Kind, fn func([]*shelf)) error {
	m.mu.Lock()
	if m.model != model {
		m.model, m.shelves = model, nil
	}
	// A caller that leaves must not waste a long load that the next one needs.
	shelves, err := m.refresh(context.WithoutCancel(ctx), kinds)
	if err != nil {
		m.shelves = nil
	}
	m.mu.Unlock()
	if err != nil {
		return err
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	fn(shelves)
	return nil
}

func (m *mirror) refresh(ctx context.Context, kinds []Kind) ([]*shelf, error) {
	if m.idle == nil {
		m.idle = m.clock.AfterFunc(idleAfter, m.release)
	}
	m.idle.Reset(idleAfter)
	var latest int64
	if err := m.db.QueryRow(ctx, `SELECT COALESCE(MAX(revision), 0) FROM search_changes`).Scan(&latest); err != nil {
		return nil, err
	}
	switch {
	case m.shelves == nil || latest < m.revision || latest-m.revision > keptChanges/2:
		m.shelves = map[Kind]*shelf{}
	case latest > m.revision:
		if err := m.catchUp(ctx, latest); err != nil {
			return nil, err
		}
	}
	m.revision = latest
	shelves := make([]*shelf, len(kinds))
	for i, kind := range kinds {
		if m.shelves[kind] == nil {
			m.shelves[kind] = &shelf{byOrigin: map[string]*thread{}, byID: map[int64]*thread{}}
			if err := m.load(ctx, `kind = $1 ORDER BY id`, kind); err != nil {
				return nil, err
			}
		}
		shelves[i] = m.shelves[kind]
	}
	return shelves, nil
}

// catchUp drops the passages that changed and reads those of them that remain.
func (m *mirror) catchUp(ctx context.Context, latest int64) error {
	changes, err := db.All(ctx, m.db, func(row db.Row) (ids []int64, err error) {
		err = row.Scan(db.JSON(&ids))
		return ids, err
	},
		`SELECT passages FROM search_changes WHERE revision > $1 AND revision <= $2`, m.revision, latest)
	if err != nil {
		return err
	}
	ids := slices.Concat(changes...)
	slices.Sort(ids)
	ids = slices.Compact(ids)
	for _, s := range m.shelves {
		s.drop(ids)
	}
	return m.load(ctx, idIn(m.db.Postgres())+` ORDER BY id`, db.JSON(ids))
}

func (m *mirror) load(ctx context.Context, where string, arg any) error {
	rows, err := m.db.Query(ctx, `SELECT id, kind, origin, domain, visibility, owner_id, boost, terms, model, vector FROM search_passages WHERE `+where, arg)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var e entry
		var kind, origin, visibility, model string
		var words sql.RawBytes
		if err := rows.Scan(&e.id, &kind, &origin, &e.domain, &visibility, &e.label.OwnerID, &e.boost, &words, &model, (*[]byte)(&e.vector)); err != nil {
			return err
		}
		if model != m.model {
			e.vector = nil
		}
		if s := m.shelves[Kind(kind)]; s != nil {
			e.label.Visibility, e.terms = access.Visibility(visibility), decodeTerms(words)
			s.put(origin, &e)
		}
	}
	return rows.Err()
}

func (m *mirror) release() {
	m.mu.Lock()
	m.shelves = nil
	m.mu.Unlock()
	debug.FreeOSMemory()
}

func (s *shelf) put(origin string, e *entry) {
	t := s.byOrigin[origin]
	if t == nil {
		t = &thread{origin: origin}
		s.byOrigin[origin] = t
		s.threads = append(s.threads, t)
	}
	at, _ := slices.BinarySearchFunc(t.entries, e.id, func(e *entry, id int64) int { return cmp.Compare(e.id, id) })
	t.entries = slices.Insert(t.entries, at, e)
	s.byID[e.id] = t
}

func (s *shelf) drop(ids []int64) {
	touched := map[*thread]bool{}
	for _, id := range ids {
		if t := s.byID[id]; t != nil {
			touched[t] = true
			delete(s.byID, id)
		}
	}
	for t := range touched {
		t.entries = slices.DeleteFunc(t.entries, func(e *entry) bool { return s.byID[e.id] == nil })
		if len(t.entries) == 0 {
			delete(s.byOrigin, t.origin)
		}
	}
	if len(s.byOrigin) < len(s.threads) {
		s.threads = slices.DeleteFunc(s.threads, func(t *thread) bool { return len(t.entries) == 0 })
	}
}
