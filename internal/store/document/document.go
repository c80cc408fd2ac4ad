// Package document keeps the company's files: every version with its original
// and its text. Search sees the current version, and names resolve among the
// documents that a clearance may see.
package document

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/search"
)

// A Document is one version of a file: the current one, unless it says otherwise.
type Document struct {
	ID        int64 // the same for every version
	Version   int64 // from 1
	VersionID int64 // stays the same when two documents are joined
	Current   bool
	Name      string
	Domain    string
	Format    string
	Size      int64
	Pages     int
	Paged     bool // the pages are the file's own
	Reviewed  bool // it has tracked changes or comments
	HasTables bool // it is a spreadsheet, or has tables that can be queried like one
	Passages  int
	Notices   []string
	Omissions []string // those of the notices that tell of something left out
	Label     access.Label
	Date      time.Time // of the upload

	// Attached says that it came with a message, and goes with its conversation.
	Attached bool
	// Gone says that its file is no longer in the source that it was synced from. It is kept, but not searched.
	Gone bool
	// HiddenSheets names a workbook's hidden sheets, and HiddenShared says that they have its audience; see HiddenLabel.
	HiddenSheets []string
	HiddenShared bool
	// EarlierVisibility is that of the version before, if this one got a narrower one without anybody choosing it.
	EarlierVisibility access.Visibility

	audienceChosen bool
	unrestricted   access.Label // an earlier version's audience before the document was restricted
	digest         string
}

// Origin names the document in the index and in sources.
func (d Document) Origin() string { return fmt.Sprint("document:", d.ID) }

// Ref names this version in the lineage graph.
func (d Document) Ref() lineage.Ref { return lineage.Document.Ref(d.ID).At(d.Version) }

// A ChangeKind says what happened to a document.
type ChangeKind int

// The kinds of change.
const (
	Stored     ChangeKind = iota // it is new, or has a new current version
	Relabelled                   // its label, domain or name changed, or its file has gone
	Removed                      // it was deleted, or became a version of another
)

// A Change is what a Listener is told.
type Change struct {
	Kind     ChangeKind
	Document Document
	Content  *extract.Document // for Stored: what all who see the document may read, and only its opening pages after Supersede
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
	graph     *lineage.Graph
	listeners []Listener
}

// NewStore returns the store of documents.
func NewStore(
	d *db.DB, clock clockwork.Clock, reader *extract.Reader, index *search.Index, sources *source.Store, graph *lineage.Graph,
) *Store {
	s := &Store{db: d, clock: clock, reader: reader, index: index, sources: sources, graph: graph}
	graph.Handle(lineage.Document, lineage.Handler{Describe: s.describe, Relabel: s.relabel, Erase: s.erase})
	return s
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
			v.has_tables, v.notices, v.omissions, v.label, v.dated_at, v.id, v.digest,
			d.attached, d.gone, v.hidden_sheets, v.hidden_shared, v.earlier_visibility, v.audience_chosen, v.unrestricted
		FROM documents d JOIN document_versions v ON v.document_id = d.id WHERE `
	selectCurrent = selectVersions + `v.version = d.version AND `
)

func scan(row db.Row) (d Document, err error) {
	err = row.Scan(&d.ID, &d.Version, &d.Current, &d.Name, &d.Domain, &d.Format, &d.Size, &d.Pages, &d.Paged, &d.Reviewed, &d.Passages,
		&d.HasTables, db.JSON(&d.Notices), db.JSON(&d.Omissions), &d.Label, db.Time(&d.Date), &d.VersionID, &d.digest,
		&d.Attached, &d.Gone, db.JSON(&d.HiddenSheets), &d.HiddenShared, &d.EarlierVisibility, &d.audienceChosen, &d.unrestricted)
	return d, err
}

// List returns the documents that the clearance may see, by name.
func (s *Store) List(ctx context.Context, c access.Clearance) ([]Document, error) {
	all, err := db.All(ctx, s.db, scan, selectCurrent+c.SQL("v")+` ORDER BY d.id`)
	slices.SortStableFunc(all, func(a, b Document) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return all, err
}

// OfFormat returns the documents of one format that the clearance may see, by name.
func (s *Store) OfFormat(ctx context.Context, c access.Clearance, format string) ([]Document, error) {
	return db.All(ctx, s.db, scan, selectCurrent+`v.format = $1 AND `+c.SQL("v")+` ORDER BY d.name_key, d.id`, format)
}

// PartlyRead returns the documents that the clearance may see and of which some pages were not read.
func (s *Store) PartlyRead(ctx context.Context, c access.Clearance) ([]Document, error) {
	return db.All(ctx, s.db, scan, selectCurrent+c.SQL("v")+` AND v.omissions <> 'null' ORDER BY v.id`)
}

// Get returns the document of that name, in any letter case: the first of Named.
func (s *Store) Get(ctx context.Context, c access.Clearance, name string) (Document, error) {
	return named(ctx, s.db, c, name)
}

// Named returns the documents of a name: the reader's own first, then in the order in which they were stored, and attachments last.
func (s *Store) Named(ctx context.Context, c access.Clearance, name string) ([]Document, error) {
	return allNamed(ctx, s.db, c, name)
}

func allNamed(ctx context.Context, q db.Querier, c access.Clearance, name string) ([]Document, error) {
	all, err := db.All(ctx, q, scan, selectCurrent+`d.name_key = $1 AND `+c.SQL("v")+`
		ORDER BY d.attached, `+access.OwnerSQL("v")+` <> $2, d.id`, keyOf(name), c.PersonID)
	if err == nil && len(all) == 0 {
		err = fault.NotFound("There is no document named %q, or it is not shared with you.", name)
	}
	return all, err
}

func named(ctx context.Context, q db.Querier, c access.Clearance, name string) (Document, error) {
	all, err := allNamed(ctx, q, c, name)
	if err != nil {
		return Document{}, err
	}
	return all[0], nil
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
	return db.IfNoRows(err, fault.NotFound("There is no such document or version, or it is not shared with you."))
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

// ByVersionID returns the version with that VersionID.
func (s *Store) ByVersionID(ctx context.Context, c access.Clearance, versionID int64) (Document, error) {
	d, err := scan(s.db.QueryRow(ctx, selectVersions+`v.id = $1 AND `+c.SQL("v"), versionID))
	return d, orMissing(err)
}

// VersionNamed returns a version by its name and number, also to a reader who may not see the current one.
func (s *Store) VersionNamed(ctx context.Context, c access.Clearance, name string, version int64) (Document, error) {
	d, err := scan(s.db.QueryRow(ctx, selectVersions+`v.name = $1 AND v.version = $2 AND `+c.SQL("v")+` ORDER BY d.id LIMIT 1`, name, version))
	return d, orMissing(err)
}

// Original returns a version's file as it was uploaded, unless it has hidden sheets that the clearance may not see.
func (s *Store) Original(ctx context.Context, c access.Clearance, d Document) ([]byte, error) {
	if c.Sees(d.Label) && !c.Sees(d.HiddenLabel()) {
		return nil, fault.Forbidden("The original of %s holds more than is shared with you. Ask whoever uploaded it.", d.Name)
	}
	return s.WithHidden(ctx, c, d)
}

// WithHidden is Original for a caller that itself keeps hidden sheets from those whom HiddenLabel does not allow.
func (s *Store) WithHidden(ctx context.Context, c access.Clearance, d Document) (content []byte, err error) {
	err = s.db.QueryRow(ctx, `
		SELECT o.content FROM document_originals o JOIN document_versions v ON v.id = o.version_id
		WHERE v.id = $1 AND `+c.SQL("v"), d.VersionID).Scan(&content)
	return content, orMissing(err)
}

// Parts returns a version's text on the pages from first to last, or, with review, its tracked changes and comments.
func (s *Store) Parts(ctx context.Context, c access.Clearance, d Document, review bool, first, last int) ([]extract.Part, error) {
	parts, err := partsOf(ctx, s.db, d, review, first, last, c.SQL("v"))
	return d.partsFor(c, parts), err
}

// partsOf is Parts with hidden sheets, under a condition on the version v.
func partsOf(ctx context.Context, q db.Querier, d Document, review bool, first, last int, condition string) ([]extract.Part, error) {
	pages, err := db.All(ctx, q, scanParts, `
		SELECT p.parts FROM document_pages p JOIN document_versions v ON v.id = p.version_id
		WHERE v.id = $1 AND p.review = $2 AND p.page BETWEEN $3 AND $4 AND `+condition+` ORDER BY p.page`, d.VersionID, review, first, last)
	return slices.Concat(pages...), err
}

func scanParts(row db.Row) (parts []extract.Part, err error) {
	err = row.Scan(db.JSON(&parts))
	return parts, err
}

// Text returns a version's whole text.
func (s *Store) Text(ctx context.Context, c access.Clearance, d Document) (string, error) {
	parts, err := s.Parts(ctx, c, d, false, 1, d.Pages)
	return extract.Join(parts), err
}
