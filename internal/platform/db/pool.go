package db

import (
	"context"
	"database/sql"
	"fmt"
	"sync"
	"time"
)

// maxPrepared bounds the statement cache, since some queries embed a clearance.
const maxPrepared = 512

// A pool is a connection pool that remembers prepared statements. Parsing costs
// SQLite more than running a small query; pgx keeps a cache of its own.
type pool struct {
	*sql.DB
	mu    sync.RWMutex
	stmts map[string]*sql.Stmt // nil when the driver caches
}

func newPool(conns *sql.DB, size int) *pool {
	conns.SetMaxOpenConns(size)
	conns.SetMaxIdleConns(size)
	if size > 1 {
		conns.SetConnMaxIdleTime(time.Minute)
	}
	return &pool{DB: conns}
}

func sqlitePool(dsn string, size int) (*pool, error) {
	conns, err := sql.Open("sqlite", dsn)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	p := newPool(conns, size)
	p.stmts = map[string]*sql.Stmt{}
	return p, nil
}

// cached returns the statement if it is prepared, or else whether it could be.
func (p *pool) cached(query string) (stmt *sql.Stmt, room bool) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.stmts[query], p.stmts != nil && len(p.stmts) < maxPrepared
}

// prepared returns the cached statement, preparing it if there is room. It needs
// a free connection. Nil means that the caller should run the query directly,
// which also reports whatever is wrong with it.
func (p *pool) prepared(ctx context.Context, query string) *sql.Stmt {
	stmt, room := p.cached(query)
	if stmt != nil || !room {
		return stmt
	}
	stmt, err := p.PrepareContext(ctx, query)
	if err != nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if first := p.stmts[query]; first != nil {
		_ = stmt.Close() // another goroutine won the race
		return first
	}
	p.stmts[query] = stmt
	return stmt
}
