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
	"github.com/cabinet/cabinet/internal/platform/recent"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
)

// Documents is where spreadsheets are kept.
type Documents interface {
	List(ctx context.Context, c access.Clearance) ([]document.Document, error)
	FormerNames(ctx context.Context, c access.Clearance) ([]document.FormerName, error)
	WithHidden(ctx context.Context, c access.Clearance, d document.Document) ([]byte, error)
}

// A Store runs queries.
type Store struct {
	// Corrections returns the cells that a clearance reads otherwise than their files have them. Set it before the store is used.
	Corrections func(context.Context, access.Clearance) (Corrections, error)

	documents Documents
	reader    *extract.Reader
	clock     clockwork.Clock
	slots     chan struct{} // bounds the queries, and so the memory, at any moment
	cache     cache
	facts     recent.Cache[version, keptFacts]
}

// NewStore returns the store of tables, which keeps its copies in a folder of its own.
func NewStore(documents Documents, reader *extract.Reader, clock clockwork.Clock, folder string) *Store {
	return &Store{
		Corrections: func(context.Context, access.Clearance) (Corrections, error) { return nil, nil },

		documents: documents, reader: reader, clock: clock, slots: make(chan struct{}, 2),
		cache: cache{folder: folder, clock: clock},
		facts: recent.Cache[version, keptFacts]{Clock: clock, KeepFor: keepFor},
	}
}

// Clear removes every copy, and those that a process which was killed left behind.
func (s *Store) Clear() error {
	s.cache.drop(func(*fileCopy) bool { return true })
	s.facts.Drop(func(version) bool { return true })
	return os.RemoveAll(s.cache.folder)
}

// Forget is the listener that removes a document's copies when it changes.
func (s *Store) Forget(_ context.Context, tx *db.Tx, change document.Change) error {
	tx.AfterCommit(func() {
		s.cache.drop(func(f *fileCopy) bool { return f.document == change.Document.ID })
		s.facts.Drop(func(v version) bool { return v.document == change.Document.ID })
	})
	return nil
}

// A file is a spreadsheet with the name that its tables' names start with.
type file struct {
	document.Document
	stem string
	// former marks a name from an earlier version, which is not listed but still works.
	former      bool
	corrections Corrections // Label is joined with theirs
}

// A table is a grid's table under its name in SQL.
type table struct {
	stored
	path   string // of its file's copy
	name   string
	alias  string // the name that it would have if the file gained a sheet, or lost its others
	hidden bool
	file   file
}

// files names the documents that have tables. Of two with the same name,
// a spreadsheet keeps it, then the one that ranks first.
func (s *Store) files(ctx context.Context, c access.Clearance) ([]file, error) {
	documents, err := s.documents.List(ctx, c)
	if err != nil {
		return nil, fmt.Errorf("list spreadsheets: %w", err)
	}
	documents = document.Ranked(c, documents)
	isSpreadsheet := func(d document.Document) bool { return extract.IsSpreadsheet(d.Format) }
	others := slices.DeleteFunc(slices.Clone(documents), isSpreadsheet)
	documents = slices.DeleteFunc(documents, func(d document.Document) bool { return !isSpreadsheet(d) })
	var files []file
	taken := map[string]bool{}
	for _, d := range append(documents, others...) {
		if d.HasTables && !d.Gone {
			files = append(files, file{Document: d, stem: claim(taken, stemOf(d.Name), d.Format)})
		}
	}
	former, err := s.documents.FormerNames(ctx, c)
	if err != nil {
		return nil, fmt.Errorf("list spreadsheets' former names: %w", err)
	}
	for _, was := range former {
		i := slices.IndexFunc(files, func(f file) bool { return f.ID == was.ID })
		if stem := stemOf(was.Name); i >= 0 && !taken[stem] {
			taken[stem] = true
			files = append(files, file{Document: files[i].Document, stem: stem, former: true})
		}
	}
	return files, nil
}

func stemOf(name string) string {
	name = path.Base(name)
	return cmp.Or(grid.Name(strings.TrimSuffix(name, path.Ext(name))), "sheet")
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
	all, err := s.Corrections(ctx, c)
	if err != nil {
		return err
	}
	f.corrections = all.In(f.Ref())
	f.Label = f.Label.Join(f.corrections.Label())
	key := version{document: f.ID, number: f.Version, corrections: f.corrections.Key()}
	path, sheets, release, err := s.cache.open(ctx, key, func(path string) (sheets []sheet, outline int, err error) {
		data, err := s.documents.WithHidden(ctx, c, f.Document)
		if err != nil {
			return nil, 0, fmt.Errorf("load a spreadsheet: %w", err)
		}
		err = s.reader.UseSheets(ctx, f.Name, data, func(grids []extract.Sheet) error {
			f.corrections.Apply(grids)
			sheets, outline, err = writeCopy(ctx, path, f.Name, grids)
			return err
		})
		return sheets, outline, err
	})
	defer release()
	if err != nil {
		return err
	}
	return use(f.nameTables(c, sheets, path, taken))
}

// nameTables names the tables that a clearance may see. Those of a file's only sheet go by the file's name, and
// others by the sheet's too. Either form works for the largest sheet, so adding or dropping a sheet breaks no query.
func (f file) nameTables(c access.Clearance, sheets []sheet, path string, taken map[string]bool) []table {
	largest := ""
	if len(sheets) > 0 && extract.IsSpreadsheet(f.Format) {
		largest = slices.MaxFunc(sheets, func(a, b sheet) int { return a.size() - b.size() }).name
	}
	var tables []table
	for _, sh := range sheets {
		f := f
		if sh.hidden {
			f.Label = f.HiddenLabel()
		}
		if !c.Sees(f.Label) {
			continue
		}
		for _, t := range sh.tables {
			short := f.stem + t.Suffix
			full := f.stem + "_" + cmp.Or(grid.Name(sh.name), "sheet") + t.Suffix
			named := table{stored: t, path: path, hidden: sh.hidden, file: f}
			switch {
			case len(sheets) > 1:
				named.name = claim(taken, full, f.Format)
				if sh.name == largest {
					named.alias = short
				}
			case t.Suffix == "":
				named.name, named.alias = short, full
			default:
				named.name, named.alias = claim(taken, short, f.Format), full
			}
			tables = append(tables, named)
		}
	}
	for i, t := range tables {
		if taken[t.alias] && t.alias != f.stem {
			tables[i].alias = ""
		}
	}
	return tables
}
