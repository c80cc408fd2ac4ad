package obligation

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/people"
)

// Deps are what a Store is made of.
type Deps struct {
	DB        *db.DB
	Clock     clockwork.Clock
	Lineage   *lineage.Graph
	Documents *document.Store
	People    *people.Store
	Company   *company.Store
}

// A Store keeps obligations.
type Store struct{ Deps }

// NewStore returns the store, which from now on follows documents and the lineage graph.
func NewStore(deps Deps) *Store {
	s := &Store{deps}
	s.Documents.OnChange(s.noticeContract)
	s.Lineage.Handle(Kind, lineage.Handler{Describe: s.describe, Relabel: rows.Relabel, Erase: rows.Erase, Correct: markOutdated})
	return s
}

// today returns the time in the company's zone, in which a contract's days are counted.
func (s *Store) today(ctx context.Context) time.Time {
	return s.Clock.Now().In(s.Company.Zone(ctx, people.Person{}))
}

func (s *Store) where(ctx context.Context, condition string, args ...any) ([]Obligation, error) {
	today := s.today(ctx)
	return db.All(ctx, s.DB, func(row db.Row) (o Obligation, err error) {
		err = row.Scan(&o.ID, &o.Title, &o.Kind, db.JSON(&o.Terms), db.JSON(&o.Clauses), &o.Amount, &o.Currency,
			&o.PersonID, &o.AuthorID, &o.Outdated, db.Time(&o.DoneAt), &o.Label, &o.Person)
		if err == nil {
			err = o.date(today)
		}
		return o, err
	}, `SELECT id, title, kind, terms, clauses, amount, currency, person_id, author_id, outdated, done_at, label,
		`+people.NameSQL("o.person_id")+` FROM obligations o WHERE `+condition+` ORDER BY id`, args...)
}

func one(found []Obligation, err error) (Obligation, error) {
	if err != nil {
		return Obligation{}, err
	}
	if len(found) == 0 {
		return Obligation{}, fault.NotFound("There is no such obligation.")
	}
	return found[0], nil
}

// List returns the obligations that the clearance may see: the open ones by date, and then those that are done.
func (s *Store) List(ctx context.Context, c access.Clearance) ([]Obligation, error) {
	all, err := s.where(ctx, c.SQL("o"))
	slices.SortStableFunc(all, func(a, b Obligation) int {
		return cmp.Or(a.DoneAt.Compare(b.DoneAt), a.SendBy.Compare(b.SendBy))
	})
	return all, err
}

// Get returns an obligation that the clearance may see.
func (s *Store) Get(ctx context.Context, c access.Clearance, id int64) (Obligation, error) {
	return one(s.where(ctx, `id = $1 AND `+c.SQL("o"), id))
}

func (s *Store) changeable(ctx context.Context, c access.Clearance, id int64) (Obligation, error) {
	o, err := s.Get(ctx, c, id)
	if err == nil && !o.mayChange(c) {
		err = fault.Forbidden("Only %s, or someone in leadership, may change this obligation.", o.Person)
	}
	return o, err
}

// save stores a new or amended obligation, with an edge from each document that it quotes.
func (s *Store) save(ctx context.Context, tx *db.Tx, o *Obligation) (err error) {
	if o.ID == 0 {
		err := tx.QueryRow(ctx, `INSERT INTO obligations
			(title, kind, terms, clauses, amount, currency, person_id, author_id, outdated, done_at, label)
			VALUES ('', '', '', '', '', '', 0, 0, FALSE, 0, $1) RETURNING id`, o.Label).Scan(&o.ID)
		if err != nil {
			return err
		}
	}
	var quoted []lineage.Ref
	for _, clause := range o.Clauses {
		quoted = append(quoted, clause.ref())
		if _, err := tx.Exec(ctx, `DELETE FROM unread_contracts WHERE document_id = $1`, clause.DocumentID); err != nil {
			return err
		}
	}
	if o.Label, err = s.Lineage.Add(ctx, tx, lineage.Node{Ref: o.Ref(), Label: o.Label}, lineage.Used(quoted...)...); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE obligations SET title = $2, kind = $3, terms = $4, clauses = $5, amount = $6, currency = $7,
		person_id = $8, author_id = $9, outdated = FALSE, label = $10 WHERE id = $1`,
		o.ID, o.Title, o.Kind, db.JSON(o.Terms), db.JSON(o.Clauses), o.Amount, o.Currency, o.PersonID, o.AuthorID, o.Label)
	return err
}

// A Change is what can be set without a clause. A nil field stays as it is.
type Change struct {
	Done    *bool   `json:"done,omitempty" doc:"True stops its reminders and its renewals; false takes it up again."`
	Owner   *string `json:"owner,omitempty" doc:"Who sees to it: a name, address or id on the roster."`
	Checked *bool   `json:"checked,omitempty" doc:"True says that the clause still stands in the contract's newer version."`
}

// Update applies a change.
func (s *Store) Update(ctx context.Context, c access.Clearance, id int64, change Change) (Obligation, error) {
	o, err := s.changeable(ctx, c, id)
	if err == nil && change.Owner != nil {
		err = s.assign(ctx, c, &o, *change.Owner)
	}
	if err != nil {
		return o, err
	}
	if change.Done != nil && *change.Done != o.Done() {
		o.DoneAt = time.Time{}
		if *change.Done {
			o.DoneAt = s.Clock.Now()
		}
	}
	outdated := o.Outdated && (change.Checked == nil || !*change.Checked)
	_, err = s.DB.Exec(ctx, `UPDATE obligations SET person_id = $2, done_at = $3, outdated = $4 WHERE id = $1`,
		id, o.PersonID, o.DoneAt, outdated)
	if err != nil {
		return o, err
	}
	return s.Get(ctx, c, id)
}

// Delete removes an obligation that was entered by mistake.
func (s *Store) Delete(ctx context.Context, c access.Clearance, id int64) error {
	o, err := s.changeable(ctx, c, id)
	if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *db.Tx) error { return rows.Erase(ctx, tx, o.Ref()) })
}

func (s *Store) describe(ctx context.Context, c access.Clearance, ref lineage.Ref) (lineage.Record, error) {
	o, err := one(s.where(ctx, `id = $1`, ref.Number()))
	return lineage.Record{Name: "obligation", Title: o.Title, Label: o.Label, MayErase: o.mayChange(c)}, err
}

func markOutdated(ctx context.Context, tx *db.Tx, ref lineage.Ref, _ []lineage.Ref) error {
	_, err := tx.Exec(ctx, `UPDATE obligations SET outdated = TRUE WHERE id = $1`, ref.Number())
	return err
}

var rows = lineage.Table("obligations")
