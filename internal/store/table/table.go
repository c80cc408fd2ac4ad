// Package table answers read-only SQL over the current versions of the
// spreadsheets that a clearance may see. The first query of a file reads its
// original into a copy on disk, which is kept for a while. Each query gets a private
// SQLite database that holds only the tables that it names, so it cannot reach anything else.
package table

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
)

// Documents is where spreadsheets are kept.
type Documents interface {
	List(ctx context.Context, c access.Clearance) ([]document.Document, error)
	Original(ctx context.Context, c access.Clearance, d document.Document) ([]byte, error)
}

// A Store runs queries.
type Store struct {
	documents Documents
	reader    *extract.Reader
	clock     clockwork.Clock
	slots     chan struct{} // bounds the queries, and so the memory, at any moment
	cache     cache
	helper    string // a program that calls RunHelper, if this one is not Cabinet
}

// NewStore returns the store of tables, which keeps its copies in a folder of its own.
func NewStore(documents Documents, reader *extract.Reader, clock clockwork.Clock, folder string) *Store {
	return &Store{documents: documents, reader: reader, clock: clock, slots: make(chan struct{}, 2), cache: cache{folder: folder, clock: clock}}
}

// Clear removes every copy, and those that a process which was killed left behind.
func (s *Store) Clear() error {
	s.cache.drop(func(*fileCopy) bool { return true })
	return os.RemoveAll(s.cache.folder)
}

// Forget is the listener that removes a document's copies when it changes.
func (s *Store) Forget(_ context.Context, tx *db.Tx, change document.Change) error {
	tx.AfterCommit(func() {
		s.cache.drop(func(f *fileCopy) bool { return f.document == change.Document.ID })
	})
	return nil
}

// A file is a spreadsheet with the name that its tables' names start with.
type file struct {
	document.Document
	stem string
}

// A table is a grid's table under its name in SQL.
type table struct {
	stored
	path   string // of its file's copy
	name   string
	alias  string // its name with the sheet's, when the file has only one
	hidden bool
	file   file
}

// files names the spreadsheets. Of two with the same name, the reader's own or else the older keeps it.
func (s *Store) files(ctx context.Context, c access.Clearance) ([]file, error) {
	documents, err := s.documents.List(ctx, c)
	if err != nil {
		return nil, fmt.Errorf("list spreadsheets: %w", err)
	}
	rank := func(d document.Document) int64 {
		if d.Label.OwnerID == c.PersonID {
			return d.ID - 1<<62
		}
		return d.ID
	}
	slices.SortFunc(documents, func(a, b document.Document) int { return cmp.Compare(rank(a), rank(b)) })
	var files []file
	taken := map[string]bool{}
	for _, d := range documents {
		if d.Format == "csv" || d.Format == "tsv" || d.Format == "xlsx" {
			name := path.Base(d.Name)
			files = append(files, file{d, claim(taken, cmp.Or(grid.Name(strings.TrimSuffix(name, path.Ext(name))), "sheet"), d.Format)})
		}
	}
	return files, nil
}

// claim takes a name or, if that is taken, the name with an ending.
func claim(taken map[string]bool, name, ending string) string {
	free := name
	for n := 1; taken[free]; n++ {
		free = name + "_" + ending
		if n > 1 {
			free += fmt.Sprint(n)
		}
	}
	taken[free] = true
	return free
}

// stems returns the names that are taken before any table has one. A table whose name is the stem of another file gives way.
func stems(all []file) map[string]bool {
	taken := map[string]bool{}
	for _, f := range all {
		taken[f.stem] = true
	}
	return taken
}

// withTables calls use with a file's tables, under names that were not taken. Their rows can be copied until it returns.
func (s *Store) withTables(ctx context.Context, c access.Clearance, f file, taken map[string]bool, use func([]table) error) error {
	path, sheets, release, err := s.cache.open(ctx, version{f.ID, f.Version}, func(path string) (sheets []sheet, outline int, err error) {
		data, err := s.documents.Original(ctx, c, f.Document)
		if err != nil {
			return nil, 0, fmt.Errorf("load a spreadsheet: %w", err)
		}
		err = s.reader.UseSheets(ctx, f.Name, data, func(grids []extract.Sheet) error {
			sheets, outline, err = writeCopy(ctx, path, f.Name, grids)
			return err
		})
		return sheets, outline, err
	})
	defer release()
	if err != nil {
		return err
	}
	var tables []table
	for _, sh := range sheets {
		full := f.stem + "_" + cmp.Or(grid.Name(sh.name), "sheet")
		for _, t := range sh.tables {
			named := table{stored: t, path: path, name: f.stem, alias: full + t.Suffix, hidden: sh.hidden, file: f}
			if len(sheets) > 1 {
				named.name = claim(taken, full+t.Suffix, f.Format)
			} else if t.Suffix != "" {
				named.name = claim(taken, f.stem+t.Suffix, f.Format)
			}
			if len(sheets) > 1 || taken[named.alias] {
				named.alias = ""
			}
			tables = append(tables, named)
		}
	}
	return use(tables)
}
