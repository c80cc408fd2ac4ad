package db

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"time"
)

const (
	// pagesPerWrite bounds how long a scrub holds the write lock at a time.
	pagesPerWrite = 64
	// logPatience is how long a scrub keeps trying to empty the log while others read from it.
	logPatience = 30 * time.Second
)

// Scrub removes what is left of deleted rows from SQLite's files. Call it after a
// deletion has committed, and not inside a transaction. Other work goes on meanwhile.
//
// SQLite overwrites a row when it is deleted, but two kinds of copy outlive that:
// those left in a page's unused middle when rows were moved between pages, and
// earlier states of pages in the write-ahead log.
//
// On PostgreSQL it drops the copies made before migrations, and leaves the files to Rewrite.
func (d *DB) Scrub(ctx context.Context) error {
	if d.Postgres() {
		return d.scrubPostgres(ctx)
	}
	if err := d.clearPages(ctx); err != nil {
		return fmt.Errorf("clear the database's unused space: %w", err)
	}
	if err := d.emptyLog(ctx); err != nil {
		return fmt.Errorf("empty the database's log: %w", err)
	}
	return nil
}

func (d *DB) clearPages(ctx context.Context) error {
	numbers, err := d.pagesToClear(ctx)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(numbers, pagesPerWrite) {
		err := d.Write(ctx, func(tx *Tx) error {
			for _, number := range batch {
				if err := clearPage(ctx, tx, number); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// pagesToClear reads the whole file without a lock. Page 1 holds only the schema.
func (d *DB) pagesToClear(ctx context.Context) ([]int64, error) {
	rows, err := d.Query(ctx, `SELECT pgno, data FROM sqlite_dbpage`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var numbers []int64
	for rows.Next() {
		var number int64
		var page sql.RawBytes
		if err := rows.Scan(&number, &page); err != nil {
			return nil, err
		}
		if number > 1 && slices.ContainsFunc(unusedPart(page), func(b byte) bool { return b != 0 }) {
			numbers = append(numbers, number)
		}
	}
	return numbers, rows.Err()
}

// clearPage reads the page again, since it may have changed since pagesToClear saw it.
func clearPage(ctx context.Context, tx *Tx, number int64) error {
	var page []byte
	if err := tx.QueryRow(ctx, `SELECT data FROM sqlite_dbpage WHERE pgno = $1`, number).Scan(&page); err != nil {
		return err
	}
	clear(unusedPart(page))
	_, err := tx.Exec(ctx, `UPDATE sqlite_dbpage SET data = $2 WHERE pgno = $1`, number, page)
	return err
}

// unusedPart returns the unallocated region of a b-tree page, between its cell pointers and its
// cells, and nothing for any other page. See https://sqlite.org/fileformat2.html#b_tree_pages.
//
// Other pages begin with a page number. Its first byte is below every b-tree type, because
// maxPages keeps the file smaller than that.
func unusedPart(page []byte) []byte {
	var header int
	switch page[0] {
	case 0x02, 0x05: // interior
		header = 12
	case 0x0a, 0x0d: // leaf
		header = 8
	default:
		return nil
	}
	start := header + 2*int(binary.BigEndian.Uint16(page[3:]))
	end := int(binary.BigEndian.Uint16(page[5:]))
	if start > end || end > len(page) {
		return nil
	}
	return page[start:end]
}

// maxPages is the most pages that a SQLite database may have, which is 128 GiB.
const maxPages = 1<<25 - 1

// emptyLog moves the write-ahead log into the database and truncates it. It has a connection
// of its own that hardly waits, because no other can write while it waits for readers.
func (d *DB) emptyLog(ctx context.Context) error {
	address := "file:" + (&url.URL{Path: filepath.ToSlash(d.path)}).EscapedPath() + "?_pragma=busy_timeout(20)"
	conns := pool(sqliteFile(address), 1)
	defer conns.Close()
	ctx, cancel := context.WithTimeout(ctx, logPatience)
	defer cancel()
	for {
		// A passive checkpoint does most of the copying, and holds up no writer.
		if _, err := checkpoint(ctx, conns, "PASSIVE"); err != nil {
			return err
		}
		busy, err := checkpoint(ctx, conns, "TRUNCATE")
		if err != nil || !busy {
			return err
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return errors.New("a long read kept it in use")
		}
	}
}

func checkpoint(ctx context.Context, conns *sql.DB, mode string) (busy bool, err error) {
	var frames, copied int64
	err = conns.QueryRowContext(ctx, `PRAGMA wal_checkpoint(`+mode+`)`).Scan(&busy, &frames, &copied)
	return busy, err
}
