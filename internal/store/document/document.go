// Package document keeps the company's files: every version with its original
// and its text. Search sees the current version, and names resolve among the
// documents that a clearance may see.
package document

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/search"
)

// A Document is one version of a file: the current one, unless it says otherwise.
type Document struct {
	ID       int64 // the same for every version
	Version  int64 // from 1
	Current  bool
	Name     string
	Domain   string
	Format   string
	Size     int64
	Pages    int
	Paged    bool // the pages are the file's own
	Reviewed bool // it has tracked changes or comments
	Passages int
	Notices  []string
	Tainted  bool // outside content
	Label    access.Label
	Date     time.Time // of the upload

	versionID int64
	digest    string
}

// Origin names the document in the index and in sources.
func (d Document) Origin() string { return fmt.Sprint("document:", d.ID) }

// A ChangeKind says what happened to a document.
type ChangeKind int

// The kinds of change.
const (
	Stored     ChangeKind = iota // it is new, or has a new current version
	Relabelled                   // its label or domain changed
	Deleted
)

// A Change is what a Listener is told.
type Change struct {
	Kind     ChangeKind
	Document Document
	Content  *extract.Document // for Stored
}

// A Listener learns of a change inside its transaction. An error undoes the change.
type Listener func(ctx context.Context, tx *db.Tx, change Change) error

// A Store keeps documents.
type Store struct {
	db        *db.DB
	clock     clockwork.Clock
	reader    *extract.Reader
	index     *search.Index
	sources   *source.Store
	listeners []Listener
}

// NewStore returns the store of documents.
func NewStore(d *db.DB, clock clockwork.Clock, reader *extract.Reader, index *search.Index, sources *source.Store) *Store {
	return &Store{db: d, clock: clock, reader: reader, index: index, sources: sources}
}

// OnChange adds a listener. Call it before the store is used.
func (s *Store) OnChange(l Listener) { s.listeners = append(s.listeners, l) }

func (s *Store) notify(ctx context.Context, tx *db.Tx, change Change) error {
	for _, listen := range s.listeners {
		if err := listen(ctx, tx, change); err != nil {
			return err
		}
	}
	return nil
}

const (
	selectVersions = `
		SELECT d.id, v.version, v.version = d.version, v.name, d.domain, v.format, v.size, v.pages, v.paged, v.reviewed, v.passages,
			v.notices, v.tainted, v.visibility, v.owner_id, v.dated_at, v.id, v.digest
		FROM documents d JOIN document_versions v ON v.document_id = d.id WHERE `
	selectCurrent = selectVersions + `v.version = d.version AND `
)

func scan(row db.Row) (d Document, err error) {
	err = row.Scan(&d.ID, &d.Version, &d.Current, &d.Name, &d.Domain, &d.Format, &d.Size, &d.Pages, &d.Paged, &d.Reviewed, &d.Passages,
		db.JSON(&d.Notices), &d.Tainted, &d.Label.Visibility, &d.Label.OwnerID, db.Time(&d.Date), &d.versionID, &d.digest)
	return d, err
}

// List returns the documents that the clearance may see, by name.
func (s *Store) List(ctx context.Context, c access.Clearance) ([]Document, error) {
	all, err := db.All(ctx, s.db, scan, selectCurrent+c.SQL("v")+` ORDER BY d.id`)
	slices.SortStableFunc(all, func(a, b Document) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return all, err
}

// PartlyRead returns the documents that the clearance may see and of which some pages were not read.
func (s *Store) PartlyRead(ctx context.Context, c access.Clearance) ([]Document, error) {
	return db.All(ctx, s.db, scan, selectCurrent+c.SQL("v")+` AND v.notices LIKE '%Not read%' ORDER BY v.id`)
}

// Get returns the document of that name, in any letter case. Of several, it is the reader's own, or else the first stored.
func (s *Store) Get(ctx context.Context, c access.Clearance, name string) (Document, error) {
	return named(ctx, s.db, c, name)
}

func named(ctx context.Context, q db.Querier, c access.Clearance, name string) (Document, error) {
	d, err := scan(q.QueryRow(ctx, selectCurrent+`d.name_key = $1 AND `+c.SQL("v")+` ORDER BY v.owner_id <> $2, d.id LIMIT 1`, keyOf(name), c.PersonID))
	if errors.Is(err, sql.ErrNoRows) {
		err = fault.NotFound("There is no document named %q, or it is not shared with you.", name)
	}
	return d, err
}

// ByID returns the document with that id.
func (s *Store) ByID(ctx context.Context, c access.Clearance, id int64) (Document, error) {
	return byID(ctx, s.db, c, id)
}

func byID(ctx context.Context, q db.Querier, c access.Clearance, id int64) (Document, error) {
	d, err := scan(q.QueryRow(ctx, selectCurrent+`d.id = $1 AND `+c.SQL("v"), id))
	return d, orMissing(err)
}

func orMissing(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return fault.NotFound("There is no such document or version, or it is not shared with you.")
	}
	return err
}

// Versions returns the versions of a document that the clearance may see, newest first.
func (s *Store) Versions(ctx context.Context, c access.Clearance, id int64) ([]Document, error) {
	return db.All(ctx, s.db, scan, selectVersions+`d.id = $1 AND `+c.SQL("v")+` ORDER BY v.version DESC`, id)
}

// Version returns one version of a document, such as the one that an old answer cites.
func (s *Store) Version(ctx context.Context, c access.Clearance, id, version int64) (Document, error) {
	d, err := scan(s.db.QueryRow(ctx, selectVersions+`d.id = $1 AND v.version = $2 AND `+c.SQL("v"), id, version))
	return d, orMissing(err)
}

// Original returns a version's file as it was uploaded.
func (s *Store) Original(ctx context.Context, c access.Clearance, d Document) (content []byte, err error) {
	err = s.db.QueryRow(ctx, `
		SELECT o.content FROM document_originals o JOIN document_versions v ON v.id = o.version_id
		WHERE v.id = $1 AND `+c.SQL("v"), d.versionID).Scan(&content)
	return content, orMissing(err)
}

// Parts returns a version's text on the pages from first to last, or, with review, its tracked changes and comments.
func (s *Store) Parts(ctx context.Context, c access.Clearance, d Document, review bool, first, last int) ([]extract.Part, error) {
	pages, err := db.All(ctx, s.db, func(row db.Row) (parts []extract.Part, err error) {
		err = row.Scan(db.JSON(&parts))
		return parts, err
	}, `
		SELECT p.parts FROM document_pages p JOIN document_versions v ON v.id = p.version_id
		WHERE v.id = $1 AND p.review = $2 AND p.page BETWEEN $3 AND $4 AND `+c.SQL("v")+` ORDER BY p.page`, d.versionID, review, first, last)
	return slices.Concat(pages...), err
}

// Text returns a version's whole text.
func (s *Store) Text(ctx context.Context, c access.Clearance, d Document) (string, error) {
	parts, err := s.Parts(ctx, c, d, false, 1, d.Pages)
	return extract.Join(parts), err
}
