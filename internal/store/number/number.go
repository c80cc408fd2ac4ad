// Package number keeps the company's books: which files are its actuals and its budget, what was
// recognised in each, and what people have added. Package ledger works the numbers out from
// those, and the result is kept in memory until any of them changes.
package number

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/text/extract"
)

// Deps are what a Store is made of.
type Deps struct {
	DB        *db.DB
	Clock     clockwork.Clock
	Log       *slog.Logger
	Documents *document.Store
	Tables    *table.Store
	Reader    *extract.Reader
	Company   *company.Store
	People    *people.Store
	// Scratch is a folder for the copies of files that saved queries read.
	Scratch string
}

// A Store keeps the books.
type Store struct {
	Deps
	listeners []func(context.Context)
	changed   chan struct{} // holds one signal while CatchUp has something to do

	reading sync.Mutex // held while files are read into the books, so that each is read once

	mu        sync.Mutex
	contents  map[int64]*book.Content  // by the id of a version
	corrected map[string]*book.Content // by the key of their corrections
	ledgers   []*ledger.Ledger         // the last used comes last
}

// NewStore returns the store of the books, which from now on follow their documents. Run must be running.
func NewStore(deps Deps) *Store {
	s := &Store{Deps: deps, changed: make(chan struct{}, 1), contents: map[int64]*book.Content{}, corrected: map[string]*book.Content{}}
	deps.Documents.OnChange(s.documentChanged)
	return s
}

// OnChange adds a listener, which is called in no transaction after any value may have changed. A crash can
// lose a call, so a listener that must miss nothing also compares Ledger.Version. Add it before the store is used.
func (s *Store) OnChange(listen func(context.Context)) { s.listeners = append(s.listeners, listen) }

func (s *Store) notify(ctx context.Context) {
	for _, listen := range s.listeners {
		listen(ctx)
	}
}

// isBooks is the condition that the row b of book_files is marked.
const isBooks = `b.role IN ('actual', 'budget')`

// Books returns the ledger as a clearance may see it. It writes nothing, and costs little while nothing has changed.
func (s *Store) Books(ctx context.Context, c access.Clearance) (*ledger.Ledger, error) {
	// Everybody's numbers are worked out from the same files, so that a colleague who
	// may not see a restatement gets no value, and not the old one.
	all := access.Clearance{Level: access.LevelLeadership, PersonID: c.PersonID}
	files, err := s.files(ctx, all)
	if err != nil {
		return nil, fmt.Errorf("list the books: %w", err)
	}
	entries, err := s.entries(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the books' entries: %w", err)
	}
	answers, err := s.answers(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the results of saved queries: %w", err)
	}
	corrections, err := s.Tables.Corrections(ctx, all)
	if err != nil {
		return nil, fmt.Errorf("list the corrected cells: %w", err)
	}
	profile, _ := s.Company.Profile(all) // Profile has logged a failure, and gives the last good one
	books := ledger.Books{
		Company:     profile.Name,
		Currency:    profile.CurrencyCode(),
		FiscalStart: profile.FirstFiscalMonth(),
	}
	digest := sha256.Sum256(fmt.Append(nil, books, files, entries, answers, corrections.Key()))
	books.Version = hex.EncodeToString(digest[:12])

	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.ledgers, func(l *ledger.Ledger) bool { return l.Version == books.Version }); i >= 0 {
		return s.ledgers[i].For(c), nil
	}
	if books.Files, err = s.withContents(ctx, files); err != nil {
		return nil, err
	}
	if err := s.withCorrections(ctx, books.Files, corrections); err != nil {
		return nil, err
	}
	books.Entries = entriesOf(entries, answers)
	const kept = 4 // those who have private books each have a ledger of their own
	whole := ledger.Build(books)
	s.ledgers = append(s.ledgers[max(0, len(s.ledgers)+1-kept):], whole)
	return whole.For(c), nil
}

// files returns the marked versions that a clearance may see, in the order of their arrival and without their content.
func (s *Store) files(ctx context.Context, c access.Clearance) ([]ledger.File, error) {
	marked, err := fileRows(ctx, s.DB, isBooks)
	if err != nil {
		return nil, err
	}
	heads, err := document.Heads(ctx, s.DB, slices.Collect(maps.Keys(marked))...)
	var files []ledger.File
	for _, h := range heads {
		if !c.Sees(h.Label) {
			continue
		}
		r := marked[h.VersionID]
		files = append(files, ledger.File{
			Key: h.VersionID, ID: h.ID, Version: h.Version, Name: h.Name, Label: h.Label, Arrived: h.Date,
			Role: r.Role, Entity: r.Entity, Currency: r.Currency, Summary: r.summary,
		})
	}
	return files, err
}

// withContents loads what is not in memory yet, and lets go of the files that are no longer books.
func (s *Store) withContents(ctx context.Context, files []ledger.File) ([]ledger.File, error) {
	for i, f := range files {
		if s.contents[f.Key] == nil {
			stored, err := db.All(ctx, s.DB, db.Column[[]byte],
				`SELECT content FROM book_files b WHERE version_id = $1 AND `+isBooks, f.Key)
			content := &book.Content{}
			if err == nil && len(stored) == 0 { // it has just been deleted
				files[i].Content = content
				continue
			}
			if err == nil {
				err = gob.NewDecoder(bytes.NewReader(stored[0])).Decode(content)
			}
			if err != nil {
				return nil, fmt.Errorf("load the books of document %d: %w", f.ID, err)
			}
			s.contents[f.Key] = content
		}
		files[i].Content = s.contents[f.Key]
	}
	maps.DeleteFunc(s.contents, func(key int64, _ *book.Content) bool {
		return !slices.ContainsFunc(files, func(f ledger.File) bool { return f.Key == key })
	})
	return files, nil
}

// forget drops what is in memory, so that nothing of a deleted file stays there.
func (s *Store) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ledgers = nil
	clear(s.contents)
	clear(s.corrected)
}

// Differences returns what does not tie out in a ledger, with where the company's profile differs from it.
func (s *Store) Differences(c access.Clearance, l *ledger.Ledger) []ledger.Difference {
	profile, _ := s.Company.Profile(c) // as in Books
	written := ledger.Written{}
	for id, value := range followed(&profile) {
		if *value != nil {
			written[id] = **value
		}
	}
	return l.Differences(written)
}

// followed returns the fields of a profile that follow the books, by the ids of their numbers.
func followed(p *company.Profile) map[string]**float64 {
	return map[string]**float64{
		book.ARR:     &p.ARR,
		book.NetBurn: &p.Financials.MonthlyBurn,
		book.Runway:  &p.Financials.RunwayMonths,
	}
}
