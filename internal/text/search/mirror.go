package search

import (
	"context"
	"database/sql"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// idleAfter is how long a copy in memory outlives the last search of it.
const idleAfter = 5 * time.Minute

// A scope names the passages of one kind, or only those of one origin, with the vectors of one model.
type scope struct {
	kind          Kind
	origin, model string
}

// A mirror is this process's copy of a scope. Each is loaded, brought up to date
// and released on its own, so that a large or busy one does not hold up another.
type mirror struct {
	scope
	db   *db.DB
	idle clockwork.Timer

	mu       sync.RWMutex
	shelf    *shelf // nil until loaded
	revision int64
}

// mirror returns an up-to-date copy of the scope.
func (x *Index) mirror(ctx context.Context, of scope) (*mirror, error) {
	x.mu.Lock()
	m := x.mirrors[of]
	if m == nil {
		m = &mirror{scope: of, db: x.db, idle: x.clock.AfterFunc(idleAfter, func() { x.release(of) })}
		x.mirrors[of] = m
	}
	m.idle.Reset(idleAfter)
	x.mu.Unlock()

	latest, err := m.latest(ctx)
	if err != nil {
		return nil, err
	}
	m.mu.RLock()
	current := m.shelf != nil && m.revision == latest
	m.mu.RUnlock()
	if current {
		return m, nil
	}
	// A caller that leaves must not waste a long load that the next one needs.
	return m, m.refresh(context.WithoutCancel(ctx))
}

func (x *Index) release(of scope) {
	x.mu.Lock()
	delete(x.mirrors, of)
	worthwhile := of.origin == "" || len(x.mirrors) == 0
	x.mu.Unlock()
	if worthwhile {
		debug.FreeOSMemory()
	}
}

func (m *mirror) latest(ctx context.Context) (revision int64, err error) {
	err = m.db.QueryRow(ctx, `SELECT COALESCE(MAX(revision), 0) FROM search_changes WHERE kind = $1`, m.kind).Scan(&revision)
	return revision, err
}

func (m *mirror) refresh(ctx context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	latest, err := m.latest(ctx)
	switch behind := int(latest - m.revision); {
	case err != nil:
	case m.shelf == nil || behind < 0 || behind > keptChanges/2:
		err = m.load(ctx)
	case behind > 100+len(m.shelf.byID), len(m.shelf.entries) > 100+2*len(m.shelf.byID):
		err = m.load(ctx) // it is less work than catching up, or most slots are empty
	case behind > 0:
		err = m.catchUp(ctx, latest)
	}
	if err == nil {
		m.revision = latest
	}
	return err
}

// load reads the whole scope on one processor while another shelves it.
func (m *mirror) load(ctx context.Context) error {
	const size = 256
	s, batches := newShelf(m.scope), make(chan []row, 16)
	var shelving sync.WaitGroup
	shelving.Go(func() {
		for batch := range batches {
			for _, r := range batch {
				s.put(r)
			}
		}
	})
	where, value := `kind = $1`, string(m.kind)
	if m.origin != "" {
		where, value = `origin = $1`, m.origin
	}
	var batch []row
	err := m.read(ctx, where, value, func(r row) {
		if batch = append(batch, r); len(batch) == size {
			batches <- batch
			batch = make([]row, 0, size)
		}
	})
	batches <- batch
	close(batches)
	shelving.Wait()
	if err == nil {
		m.shelf = s
	}
	return err
}

// catchUp reads the passages that changed, and drops those that are gone.
func (m *mirror) catchUp(ctx context.Context, latest int64) error {
	changes, err := db.All(ctx, m.db, func(row db.Row) (ids []int64, err error) {
		err = row.Scan(db.JSON(&ids))
		return ids, err
	}, `SELECT passages FROM search_changes WHERE kind = $1 AND revision > $2 AND revision <= $3`, m.kind, m.revision, latest)
	if err != nil {
		return err
	}
	ids, remain := slices.Concat(changes...), map[int64]bool{}
	err = m.read(ctx, idIn(m.db.Postgres()), db.JSON(ids), func(r row) {
		remain[r.id] = true
		m.shelf.put(r)
	})
	if err == nil {
		m.shelf.drop(slices.DeleteFunc(ids, func(id int64) bool { return remain[id] }))
	}
	return err
}

// fill gives the records of a lean shelf their terms and vectors.
func (m *mirror) fill(ctx context.Context, records []record) error {
	ids, places := make([]int64, len(records)), make(map[int64]int, len(records))
	for i, r := range records {
		ids[i], places[r.id] = r.id, i
	}
	return m.read(ctx, idIn(m.db.Postgres()), db.JSON(ids), func(r row) { records[places[r.id]] = r.record })
}

// read calls fn, in order, for the rows of the scope that meet a condition on $1.
func (m *mirror) read(ctx context.Context, where string, value any, fn func(row)) error {
	// Written thus, the scope cannot lead the database to a worse index than the condition's.
	rows, err := m.db.Query(ctx, `
		SELECT id, origin, domain, label, boost, terms, CASE WHEN model = $2 THEN vector END
		FROM search_passages WHERE `+where+` AND kind || '' = $3 AND $4 IN ('', origin) ORDER BY id`, value, m.model, m.kind, m.origin)
	if err != nil {
		return err
	}
	defer rows.Close()
	var r row
	var boost float64
	var words sql.RawBytes
	for rows.Next() {
		if err := rows.Scan(&r.id, &r.origin, &r.audience.domain, &r.audience.label, &boost, &words, (*[]byte)(&r.vector)); err != nil {
			return err
		}
		r.boost, r.terms = float32(boost), decodeTerms(words)
		fn(r)
	}
	return rows.Err()
}
