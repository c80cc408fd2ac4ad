// Package guide keeps the library: the guides that ship with Cabinet, those that
// the company adds, outside texts, and the review of them all. It also chooses
// the passages, from library and documents, that an agent is given.
//
// The whole team may read the library. A guide's passages are indexed with its
// corrections, and a rejected guide has none, so every search honours the review.
package guide

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/search"
)

// A Type is a shelf of the library. The values are public.
type Type string

// The types of guide.
const (
	Builtin  Type = "builtin"
	Failure  Type = "failure"  // an account of something that went wrong
	External Type = "external" // written outside the company
)

// Domains returns the domains that a guide can belong to.
func Domains() []string {
	return []string{"strategy", "finance", "hr", "legal", "operations", "marketing", "board", "product", "sales", search.General}
}

// A Key names a guide.
type Key struct {
	Type     Type
	Domain   string
	Filename string
}

// ID returns the key as the review queue writes it.
func (k Key) ID() string { return string(k.Type) + ":" + k.Domain + ":" + k.Filename }

// Check refuses a key that no guide can have.
func (k Key) Check() error {
	if !slices.Contains(Domains(), k.Domain) {
		return fault.Invalid("%q is not a domain; use one of %s", k.Domain, strings.Join(Domains(), ", "))
	}
	if ok, _ := regexp.MatchString(`^[A-Za-z0-9_-]{1,100}\.md$`, k.Filename); !ok {
		return fault.Invalid("%q cannot name a guide; use up to 100 letters, digits, hyphens and underscores, then .md", k.Filename)
	}
	return nil
}

// A Credit says where an outside text came from.
type Credit struct {
	Title     string `json:"title,omitempty"`
	Publisher string `json:"publisher,omitempty"`
	License   string `json:"license,omitempty"`
	URL       string `json:"url,omitempty"`
}

// A Guide is one text of the library, with its review.
type Guide struct {
	Key
	Content  string
	Credit   Credit
	Passages int // how many are searchable
	Status   Status
	Priority Priority
	Notes    string

	Reviewed, Registered, Modified time.Time

	shipped         string
	edited, deleted bool
	version         int64
}

// Trusted reports whether the guide is as it shipped, and approved for that reason alone.
func (g Guide) Trusted() bool { return g.shipped != "" && !g.edited && g.Reviewed.IsZero() }

// A Store is the library.
type Store struct {
	db      *db.DB
	index   *search.Index
	shipped fs.FS
	clock   clockwork.Clock

	seeding sync.Mutex
	seeded  bool
}

// New returns the library, whose shipped guides are knowledge/DOMAIN/NAME.md. It reads nothing yet.
func New(d *db.DB, index *search.Index, shipped fs.FS, clock clockwork.Clock) *Store {
	return &Store{db: d, index: index, shipped: shipped, clock: clock}
}

// A Filter narrows a list. Empty fields match everything.
type Filter struct {
	Type   Type
	Domain string
	Status Status
}

// List returns guides in the order of their ids.
func (s *Store) List(ctx context.Context, c access.Clearance, f Filter) ([]Guide, error) {
	if err := s.Seed(ctx); err != nil {
		return nil, err
	}
	all, err := db.All(ctx, s.db, scan, selectGuides+`WHERE NOT deleted
		AND $1 IN ('', content_type) AND $2 IN ('', domain) AND $3 IN ('', status) AND $4`, f.Type, f.Domain, f.Status, c.Sees(team()))
	slices.SortFunc(all, func(a, b Guide) int { return strings.Compare(a.ID(), b.ID()) })
	return all, err
}

// Get returns the guide with the id.
func (s *Store) Get(ctx context.Context, c access.Clearance, id string) (Guide, error) {
	if err := s.Seed(ctx); err != nil {
		return Guide{}, err
	}
	g, err := read(ctx, s.db, id)
	if err == nil && (g.deleted || !c.Sees(team())) {
		return Guide{}, missing(id)
	}
	return g, err
}

// Create adds a guide, which waits for review and is searchable meanwhile.
func (s *Store) Create(ctx context.Context, key Key, content string, credit Credit) (g Guide, err error) {
	if err := errors.Join(key.Check(), checkContent(content)); err != nil {
		return g, err
	}
	err = s.write(ctx, func(tx *db.Tx) error {
		old, err := read(ctx, tx, key.ID())
		if err == nil && !old.deleted {
			return fault.Conflict("the guide %s/%s exists; edit it, or choose another name", key.Domain, key.Filename)
		} else if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
		now := s.clock.Now()
		g = Guide{
			Key: key, Content: content, Credit: credit, Status: Pending, Priority: Normal, Registered: now, Modified: now,
			shipped: old.shipped, edited: true, version: old.version + 1,
		}
		return s.save(ctx, tx, &g)
	})
	return g, err
}

// Edit replaces a guide's text, which no later release will overwrite. Unless
// it was rejected, the guide waits for review again.
func (s *Store) Edit(ctx context.Context, key Key, content string) (Guide, error) {
	if err := errors.Join(key.Check(), checkContent(content)); err != nil {
		return Guide{}, err
	}
	return s.change(ctx, key.ID(), func(_ *db.Tx, g *Guide) error {
		if g.Content == content {
			return nil
		}
		g.Content, g.Modified, g.edited, g.version = content, s.clock.Now(), true, g.version+1
		if g.Status != Rejected {
			g.Status = Pending
		}
		return nil
	})
}

// Delete removes a guide and its corrections. A shipped one stays away.
func (s *Store) Delete(ctx context.Context, key Key) error {
	if err := key.Check(); err != nil {
		return err
	}
	_, err := s.change(ctx, key.ID(), func(tx *db.Tx, g *Guide) error {
		g.edited = true
		return erase(ctx, tx, g)
	})
	return err
}

func erase(ctx context.Context, tx *db.Tx, g *Guide) error {
	g.deleted, g.Content, g.Notes, g.Credit = true, "", "", Credit{}
	_, err := tx.Exec(ctx, `DELETE FROM guide_corrections WHERE guide_id = $1`, g.ID())
	return err
}

// write runs fn as the only writer of the seeded library.
func (s *Store) write(ctx context.Context, fn func(*db.Tx) error) error {
	if err := s.Seed(ctx); err != nil {
		return err
	}
	return s.db.WriteLocked(ctx, lockName, fn)
}

// change lets fn alter a guide, then stores and indexes the result.
func (s *Store) change(ctx context.Context, id string, fn func(*db.Tx, *Guide) error) (g Guide, err error) {
	err = s.write(ctx, func(tx *db.Tx) error {
		if g, err = read(ctx, tx, id); err != nil {
			return err
		}
		if g.deleted {
			return missing(id)
		}
		if err := fn(tx, &g); err != nil {
			return err
		}
		return s.save(ctx, tx, &g)
	})
	return g, err
}

func (s *Store) save(ctx context.Context, tx *db.Tx, g *Guide) error {
	if err := s.reindex(ctx, tx, g); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `DELETE FROM guides WHERE id = $1`, g.ID()); err != nil {
		return err
	}
	row, args := db.In(nil, []any{
		g.ID(), g.Type, g.Domain, g.Filename, g.shipped, g.edited, g.deleted, g.version, g.Status, g.Priority, g.Notes,
		db.JSON(g.Credit), g.Passages, g.Reviewed, g.Registered, g.Modified, g.Content,
	})
	if _, err := tx.Exec(ctx, `INSERT INTO guides (id, `+columns+`) VALUES `+row, args...); err != nil {
		return fmt.Errorf("save a guide: %w", err)
	}
	return nil
}

const (
	lockName = "guides"
	columns  = `content_type, domain, filename, shipped, edited, deleted, version, status, priority, notes,
		credit, passages, reviewed_at, registered_at, modified_at, content`
	selectGuides = `SELECT ` + columns + ` FROM guides `
)

// read returns a guide's row, even a deleted one.
func read(ctx context.Context, q db.Querier, id string) (Guide, error) {
	g, err := scan(q.QueryRow(ctx, selectGuides+`WHERE id = $1`, id))
	return g, db.IfNoRows(err, missing(id))
}

func scan(row db.Row) (g Guide, err error) {
	err = row.Scan(&g.Type, &g.Domain, &g.Filename, &g.shipped, &g.edited, &g.deleted, &g.version, &g.Status, &g.Priority, &g.Notes,
		db.JSON(&g.Credit), &g.Passages, db.Time(&g.Reviewed), db.Time(&g.Registered), db.Time(&g.Modified), &g.Content)
	return g, err
}

func missing(id string) error { return fault.NotFound("the library has no guide %q", id) }

func checkContent(content string) error {
	if strings.TrimSpace(content) == "" {
		return fault.Invalid("the guide is empty; give its text as content")
	}
	return nil
}

func team() access.Label { return access.Label{Visibility: access.Team} }
