package db

import (
	"context"
	"database/sql/driver"
	"errors"
	"strings"

	modernc "modernc.org/sqlite"
)

// maxPrepared bounds a connection's statements, since some queries embed a clearance or a list.
const maxPrepared = 512

// A sqliteFile opens connections that keep their statements prepared, River's too.
// Parsing costs SQLite more than running a small query; pgx has such a cache of its own.
type sqliteFile string

func (sqliteFile) Driver() driver.Driver { return new(modernc.Driver) }

func (f sqliteFile) Connect(context.Context) (driver.Conn, error) {
	conn, err := f.Driver().Open(string(f))
	if err != nil {
		return nil, err
	}
	return &preparingConn{conn.(sqliteConn), map[string]statement{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ExecerContext
	driver.QueryerContext
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

type preparingConn struct {
	sqliteConn
	statements map[string]statement
}

// prepared returns nil if the query should run directly, which also reports whatever is wrong with it.
func (c *preparingConn) prepared(query string) statement {
	if c.statements[query] == nil && len(c.statements) < maxPrepared {
		// The driver takes anything after the statement for a script, which it parses anew each time.
		if stmt, err := c.Prepare(strings.TrimSpace(query)); err == nil {
			c.statements[query] = stmt.(statement)
		}
	}
	return c.statements[query]
}

func (c *preparingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if stmt := c.prepared(query); stmt != nil {
		return stmt.ExecContext(ctx, args)
	}
	return c.sqliteConn.ExecContext(ctx, query, args)
}

func (c *preparingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if stmt := c.prepared(query); stmt != nil {
		return stmt.QueryContext(ctx, args)
	}
	return c.sqliteConn.QueryContext(ctx, query, args)
}

func (c *preparingConn) Close() (err error) {
	for _, stmt := range c.statements {
		err = errors.Join(err, stmt.Close())
	}
	return errors.Join(err, c.sqliteConn.Close())
}
