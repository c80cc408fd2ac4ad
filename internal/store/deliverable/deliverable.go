// Package deliverable stores the documents that are meant to be passed on: their versions,
// the editions that were handed out, the links to those, and what was sent to whom.
// Checking, revising and exporting them is the job of work/publish.
package deliverable

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
)

const (
	// Kind is a deliverable's kind in the lineage graph.
	Kind lineage.Kind = "deliverable"
	// Topic is the event published, with a deliverable's id, whenever it changes.
	Topic = "deliverables"
)

// A Deliverable is a document that is meant to be passed on.
type Deliverable struct {
	ID       string // that of its run, if a workflow wrote it
	Title    string
	Workflow string // the workflow that wrote it, if any
	Follows  string // the id of the deliverable of the period before, if any
	AuthorID int64
	Label    access.Label
	// Scope is what its model calls are charged to, as in llm.Account.
	Scope string
	// RevisionTurn is the turn of its latest revision, or 0.
	RevisionTurn int64
	Disclosure   Disclosure
	// Accepted has the keys of the obstacles to sending that a person has confirmed.
	Accepted  []string
	CreatedAt time.Time
	UpdatedAt time.Time

	Latest int64 // the number of its latest version
	// Marked says that something that it drew on has been deleted.
	Marked bool
}

// A Disclosure is the sender's choice of the evidence that recipients get. Its lists hold the keys of pieces of evidence.
type Disclosure struct {
	WithholdAll bool     `json:"withhold_all,omitempty"`
	Withheld    []string `json:"withheld,omitempty"`
	WithRows    []string `json:"with_rows,omitempty" doc:"The totals whose rows are included."`
}

// Ref names a deliverable in the lineage graph.
func Ref(id string) lineage.Ref { return lineage.Ref{Kind: Kind, ID: id} }

// Ref names the deliverable in the lineage graph.
func (d Deliverable) Ref() lineage.Ref { return Ref(d.ID) }

// Path returns the address of the deliverable's page, without the server's.
func (d Deliverable) Path() string { return "/app/deliverables/" + d.ID }

// Clearance returns what everyone who can read the deliverable may see. Its check and its revisions read with that.
func (d Deliverable) Clearance() access.Clearance {
	c := access.Clearance{Level: max(d.Label.Level, access.LevelTeam)}
	switch d.Label.Visibility {
	case access.Leadership:
		c.Level = access.LevelLeadership
	case access.Private:
		c.PersonID = d.Label.OwnerID
	}
	return c
}

// MayChange reports whether a reader of the deliverable may also change it, delete it and hand it out.
func (d Deliverable) MayChange(c access.Clearance) bool {
	return c.PersonID == d.AuthorID || c.Level >= access.LevelLeadership
}

// A Store keeps deliverables.
type Store struct {
	db    *db.DB
	clock clockwork.Clock
	bus   *event.Bus
	graph *lineage.Graph
}

// NewStore returns the store. Give its Handler to the graph.
func NewStore(d *db.DB, clock clockwork.Clock, bus *event.Bus, graph *lineage.Graph) *Store {
	return &Store{db: d, clock: clock, bus: bus, graph: graph}
}

// NewID returns an id that nothing has yet, and that cannot be guessed.
func NewID() string { return strings.ToLower(rand.Text()) }

var selectDeliverables = `SELECT id, title, workflow, follows_id, author_id, label, spend_scope, revision_turn,
	disclosure, accepted, created_at, updated_at,
	(SELECT COALESCE(MAX(version), 0) FROM deliverable_versions WHERE deliverable_id = deliverables.id),
	` + lineage.MarkedSQL(Kind, "deliverables.id") + ` FROM deliverables WHERE `

func scan(row db.Row) (d Deliverable, err error) {
	err = row.Scan(&d.ID, &d.Title, &d.Workflow, &d.Follows, &d.AuthorID, &d.Label, &d.Scope, &d.RevisionTurn,
		db.JSON(&d.Disclosure), db.JSON(&d.Accepted), db.Time(&d.CreatedAt), db.Time(&d.UpdatedAt), &d.Latest, &d.Marked)
	return d, db.IfNoRows(err, fault.NotFound("There is no such deliverable."))
}

// Get returns a deliverable that the clearance may see.
func (s *Store) Get(ctx context.Context, c access.Clearance, id string) (Deliverable, error) {
	return scan(s.db.QueryRow(ctx, selectDeliverables+`id = $1 AND `+c.SQL("deliverables"), id))
}

// Load returns a deliverable whoever may see it.
func (s *Store) Load(ctx context.Context, q db.Querier, id string) (Deliverable, error) {
	return scan(q.QueryRow(ctx, selectDeliverables+`id = $1`, id))
}

// Lock is Load for a change: nobody else changes the deliverable until the transaction ends.
func (s *Store) Lock(ctx context.Context, tx *db.Tx, id string) (Deliverable, error) {
	if err := tx.Lock(ctx, Ref(id).String()); err != nil {
		return Deliverable{}, err
	}
	return s.Load(ctx, tx, id)
}

// List returns the deliverables that the clearance may see, the last changed first.
func (s *Store) List(ctx context.Context, c access.Clearance, limit, offset int) ([]Deliverable, error) {
	return db.All(ctx, s.db, scan, selectDeliverables+c.SQL("deliverables")+`
		ORDER BY updated_at DESC, id LIMIT $1 OFFSET $2`, limit, offset)
}

// LastOf returns a workflow's latest deliverable that has another title, and so is for another period.
// Among those of one title, it takes one that was handed out.
func (s *Store) LastOf(ctx context.Context, q db.Querier, c access.Clearance, workflow, title string) (Deliverable, error) {
	candidates := `workflow = $1 AND title <> $2 AND ` + c.SQL("deliverables")
	return scan(q.QueryRow(ctx, selectDeliverables+candidates+`
		AND title = (SELECT title FROM deliverables WHERE `+candidates+` ORDER BY created_at DESC, id LIMIT 1)
		ORDER BY EXISTS (SELECT 1 FROM `+handedOut+` AND e.deliverable_id = deliverables.id) DESC, created_at DESC LIMIT 1`,
		workflow, title))
}

// Create stores a deliverable, which then needs its first version. It fills in the ID and the Scope if they are empty.
func (s *Store) Create(ctx context.Context, tx *db.Tx, d *Deliverable, from ...lineage.Input) (err error) {
	d.ID = cmp.Or(d.ID, NewID())
	d.Scope = cmp.Or(d.Scope, "this deliverable ("+d.ID+")")
	d.CreatedAt = cmp.Or(d.CreatedAt, s.clock.Now())
	if err := s.graph.Retire(ctx, tx, d.Ref()); err != nil { // a run that is imported again has the same id
		return err
	}
	d.Label, err = s.graph.Add(ctx, tx, lineage.Node{Ref: d.Ref(), Label: d.Label, Keep: true}, from...)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `INSERT INTO deliverables (id, title, workflow, follows_id, author_id, spend_scope,
			revision_turn, disclosure, accepted, label, created_at, updated_at)
		VALUES ($1, $2, $3, $4, $5, $6, 0, '{}', '[]', $7, $8, $8)`,
		d.ID, d.Title, d.Workflow, d.Follows, d.AuthorID, d.Scope, d.Label, d.CreatedAt)
	return err
}

// Save stores a locked deliverable's title, revision, disclosure and accepted obstacles.
func (s *Store) Save(ctx context.Context, tx *db.Tx, d Deliverable) error {
	s.announce(tx, d)
	_, err := tx.Exec(ctx, `UPDATE deliverables SET title = $2, revision_turn = $3, disclosure = $4, accepted = $5
		WHERE id = $1`, d.ID, d.Title, d.RevisionTurn, db.JSON(d.Disclosure), db.JSON(d.Accepted))
	return err
}

func (s *Store) announce(tx *db.Tx, d Deliverable) {
	tx.AfterCommit(func() { s.bus.Publish(Topic, d.Label, map[string]string{"id": d.ID}) })
}
