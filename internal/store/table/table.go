// Package table answers read-only SQL over the current versions of the
// spreadsheets that a clearance may see. It stores nothing: each query gets a
// private SQLite database that holds only the tables that it names, read from
// the documents' originals, so it cannot reach anything else.
package table

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
)

// A turn asks several things of one workbook, so its tables are kept for a short while.
const (
	keepFor   = time.Minute
	keepCells = 2_000_000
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

	mu     sync.Mutex
	recent map[version][]sheet
	cells  int
	expiry clockwork.Timer
}

type version struct{ document, number int64 }

// A sheet is the tables of one sheet that is not empty.
type sheet struct {
	name   string
	hidden bool
	tables []grid.Table
}

// NewStore returns the store of tables.
func NewStore(documents Documents, reader *extract.Reader, clock clockwork.Clock) *Store {
	return &Store{documents: documents, reader: reader, clock: clock, slots: make(chan struct{}, 2)}
}

// A file is a spreadsheet with the name that its tables' names start with.
type file struct {
	document.Document
	stem string
}

// A table is a grid's table under its name in SQL.
type table struct {
	grid.Table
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

// tables reads the files. A table whose name is the stem of another file gives way.
func (s *Store) tables(ctx context.Context, c access.Clearance, all, wanted []file) ([]table, error) {
	taken := map[string]bool{}
	for _, f := range all {
		taken[f.stem] = true
	}
	var tables []table
	for _, f := range wanted {
		sheets, err := s.sheets(ctx, c, f.Document)
		if err != nil {
			return nil, err
		}
		for _, sh := range sheets {
			full := f.stem + "_" + cmp.Or(grid.Name(sh.name), "sheet")
			for _, t := range sh.tables {
				named := table{Table: t, name: f.stem, alias: full + t.Suffix, hidden: sh.hidden, file: f}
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
	}
	return tables, nil
}

func (s *Store) sheets(ctx context.Context, c access.Clearance, d document.Document) ([]sheet, error) {
	key := version{d.ID, d.Version}
	s.mu.Lock()
	sheets, ok := s.recent[key]
	s.mu.Unlock()
	if ok {
		return sheets, nil
	}
	data, err := s.documents.Original(ctx, c, d)
	if err != nil {
		return nil, fmt.Errorf("load a spreadsheet: %w", err)
	}
	content, err := s.reader.Read(ctx, d.Name, data)
	if err != nil {
		return nil, err
	}
	cells := 0
	for _, raw := range content.Sheets {
		tables := grid.Tables(raw)
		if len(tables) > 0 {
			sheets = append(sheets, sheet{raw.Name, raw.Hidden, tables})
		}
		for _, t := range tables {
			cells += len(t.Rows) * len(t.Columns)
		}
	}
	s.keep(key, sheets, cells)
	return sheets, nil
}

func (s *Store) keep(key version, sheets []sheet, cells int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.recent == nil || s.cells+cells > keepCells {
		s.recent, s.cells = map[version][]sheet{}, 0
	}
	s.recent[key], s.cells = sheets, s.cells+cells
	if s.expiry != nil {
		s.expiry.Stop()
	}
	s.expiry = s.clock.AfterFunc(keepFor, s.forget)
}

func (s *Store) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recent = nil
}
