package table

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
)

// Limits on the tables of one file. They can be far larger than its cells, since they
// fill out short rows and repeat merged labels and sections.
const (
	maxValues  = 100_000_000
	maxStored  = 500 << 20 // bytes of text
	maxOutline = 32 << 20  // bytes of names, labels and warnings, which stay in memory
)

const valuesAtATime = 200

// A stored table has its rows in its file's copy on disk, and only its outline in memory.
//
// Tables of one width share a table there, since SQLite slows with the number of tables.
// A row's key is its table's number, followed by its own in the sheet.
type stored struct {
	grid.Table
	number  int64
	samples []string // of each column's labels
}

const rowBits = 32

// A sheet is the tables of one sheet that is not empty.
type sheet struct {
	name   string
	hidden bool
	tables []stored
}

// size counts the cells of the sheet's main table, unless the sheet is hidden.
func (s sheet) size() int {
	if s.hidden {
		return -1
	}
	return s.tables[0].Len * len(s.tables[0].Columns)
}

// A copier writes one file's tables to disk.
type copier struct {
	conn *sql.Conn
	name string // of the spreadsheet

	tables                int64
	values, text, outline int
}

// address returns a path as SQLite takes it.
func address(path, options string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}).String()
}

// connect opens a database that nothing else uses and that need not outlive a crash.
func connect(ctx context.Context, path string) (conn *sql.Conn, release func(), err error) {
	database, err := sql.Open("sqlite", address(path, "_pragma=journal_mode(off)&_pragma=synchronous(off)&_pragma=temp_store(file)"))
	if err != nil {
		return nil, nil, err
	}
	if conn, err = database.Conn(ctx); err != nil {
		database.Close()
		return nil, nil, err
	}
	return conn, func() {
		conn.Close()
		database.Close()
	}, nil
}

// writeCopy writes a spreadsheet's tables to a new file. It returns their outlines, and the memory that those take.
func writeCopy(ctx context.Context, path, name string, grids []extract.Sheet) (sheets []sheet, outline int, err error) {
	conn, release, err := connect(ctx, path)
	if err != nil {
		return nil, 0, err
	}
	defer release()
	if _, err := conn.ExecContext(ctx, "BEGIN"); err != nil {
		return nil, 0, err
	}
	c := copier{conn: conn, name: name}
	var book grid.Book
	for i, raw := range grids {
		grids[i] = extract.Sheet{} // its memory is free for the next
		sh := sheet{name: raw.Name, hidden: raw.Hidden}
		for _, t := range book.Tables(raw) {
			written, err := c.write(ctx, t)
			if err != nil {
				return nil, 0, err
			}
			sh.tables = append(sh.tables, written)
		}
		if len(sh.tables) > 0 {
			sheets = append(sheets, sh)
		}
	}
	_, err = conn.ExecContext(ctx, "COMMIT")
	return sheets, c.outline, err
}

func (c *copier) write(ctx context.Context, t grid.Table) (stored, error) {
	c.values += t.Len * len(t.Columns)
	if c.values > maxValues {
		return stored{}, fault.TooLarge("%s is too large to query: its rows times its columns are more than the limit of 100 million. Delete the columns that are mostly empty.", c.name)
	}
	c.tables++
	out := stored{Table: t, number: c.tables}
	out.Rows, out.Facts, out.Caption = nil, nil, grid.Caption{} // which would keep the sheet
	out.Titles = strings.Clone(t.Titles)
	for i := range out.Columns {
		out.Columns[i].Heading = strings.Clone(out.Columns[i].Heading)
	}
	labels := make([]labels, len(t.Columns))
	if err := c.insert(ctx, out, t, labels); err != nil {
		return out, err
	}
	c.outline += 300 + len(t.Titles) + len(t.About) + len(t.Warning) + len(t.Place)
	for i, column := range t.Columns {
		out.samples = append(out.samples, strings.Clone(labels[i].sample(column)))
		c.outline += 120 + len(column.Name) + len(column.Heading) + len(column.Warning) + len(out.samples[i])
	}
	if c.outline > maxOutline {
		return out, fault.TooLarge("%s has too many tables and columns to query: their names and labels are more than the limit of 32 MiB. Save the sheets that you need as a file of their own.", c.name)
	}
	return out, nil
}

// insert writes the rows, and shows each column's texts to its labels.
func (c *copier) insert(ctx context.Context, into stored, t grid.Table, labels []labels) error {
	width := len(t.Columns) + 1
	definitions := []string{"key INTEGER PRIMARY KEY"}
	for i := range t.Columns {
		definitions = append(definitions, fmt.Sprint("c", i))
	}
	if _, err := c.conn.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS "+into.holder()+" ("+strings.Join(definitions, ", ")+")"); err != nil {
		return err
	}
	statement := func(rows int) string {
		return "INSERT INTO " + into.holder() + " VALUES " + strings.Repeat(",(?"+strings.Repeat(",?", width-1)+")", rows)[1:]
	}
	batch := max(1, min(t.Len, valuesAtATime/width))
	insert, err := c.conn.PrepareContext(ctx, statement(batch))
	if err != nil {
		return err
	}
	defer insert.Close()
	var args []any
	var place int64
	for row := range t.Rows {
		place++
		if !into.long() {
			place = int64(row.Index + 1)
		}
		args = append(append(args, into.number<<rowBits|place), row.Values...)
		for i, v := range row.Values {
			if text, ok := v.(string); ok {
				c.text += len(text)
				labels[i].add(text)
			}
		}
		if c.text > maxStored {
			return fault.TooLarge("%s is too large to query: with its merged cells filled in it has more than the limit of 500 MiB of text. Shorten those cells, or split it.", c.name)
		}
		if len(args) < batch*width {
			continue
		}
		// Given a context that can end, the driver starts a goroutine for each statement.
		if _, err := insert.ExecContext(context.WithoutCancel(ctx), args...); err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		args = args[:0]
	}
	if len(args) > 0 {
		_, err = c.conn.ExecContext(ctx, statement(len(args)/width), args...)
	}
	return err
}

// holder names the table on disk that has the rows.
func (t stored) holder() string { return fmt.Sprint("width", len(t.Columns)) }

func (t stored) long() bool { return strings.HasSuffix(t.Suffix, "_long") }
