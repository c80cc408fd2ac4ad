package people

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// UnnamedOwner is the owner's name until they give one.
const UnnamedOwner = "Owner"

// A Store is the roster. A look-up that finds nobody gives fault.ErrNotFound.
type Store struct {
	db       *db.DB
	clock    clockwork.Clock
	settings func() *config.Settings
	log      *slog.Logger
	synced   atomic.Pointer[config.Settings] // those that the roster agrees with
}

// NewStore returns the roster kept in d.
func NewStore(d *db.DB, clock clockwork.Clock) *Store { return &Store{db: d, clock: clock} }

const selectPeople = `SELECT p.id, p.name, p.role, p.handle, p.details, p.archived, p.created_at, p.updated_at FROM people p `

func scan(row db.Row) (Person, error) {
	var p Person
	err := row.Scan(&p.ID, &p.Name, &p.Role, &p.Handle, db.JSON(&p.Details), &p.Archived, db.Time(&p.CreatedAt), db.Time(&p.UpdatedAt))
	return p, db.IfNoRows(err, fault.NotFound("There is no such person on the roster."))
}

func get(ctx context.Context, q db.Querier, id int64) (Person, error) {
	return scan(q.QueryRow(ctx, selectPeople+`WHERE p.id = $1`, id))
}

func holder(ctx context.Context, q db.Querier, i identity) (Person, error) {
	return scan(q.QueryRow(ctx, selectPeople+`JOIN identities i ON i.person_id = p.id WHERE i.channel = $1 AND i.external_id = $2`, i.channel, i.id))
}

// Get returns a person, also an archived one.
func (s *Store) Get(ctx context.Context, id int64) (Person, error) { return get(ctx, s.db, id) }

// ByEmail returns the person with this address or alias, in any letter case.
func (s *Store) ByEmail(ctx context.Context, email string) (Person, error) {
	return s.ByChannel(ctx, Email, email)
}

// ByChannel returns the person whom a channel knows by this id. It never finds an archived one.
func (s *Store) ByChannel(ctx context.Context, channel, externalID string) (Person, error) {
	if err := s.Sync(ctx); err != nil {
		return Person{}, err
	}
	return holder(ctx, s.db, newIdentity(channel, externalID))
}

// ByHandle returns the person listed under this key of the "users" settings.
func (s *Store) ByHandle(ctx context.Context, handle string) (Person, error) {
	if err := s.Sync(ctx); err != nil {
		return Person{}, err
	}
	if handle == ownerHandle {
		return s.Owner(ctx)
	}
	return scan(s.db.QueryRow(ctx, selectPeople+`WHERE p.handle = $1 AND p.handle <> ''`, handle))
}

const ownerHandle = "owner"

// Owner returns the workspace's one owner, who is created on first need.
func (s *Store) Owner(ctx context.Context) (Person, error) {
	p, err := scan(s.db.QueryRow(ctx, selectPeople+`WHERE p.role = 'owner'`))
	if !errors.Is(err, fault.ErrNotFound) {
		return p, err
	}
	return s.write(ctx, func(tx *db.Tx) (Person, error) { return s.OwnerTx(ctx, tx) })
}

// OwnerTx is Owner inside a transaction.
func (s *Store) OwnerTx(ctx context.Context, tx *db.Tx) (Person, error) {
	if err := tx.Lock(ctx, "people"); err != nil {
		return Person{}, err
	}
	p, err := scan(tx.QueryRow(ctx, selectPeople+`WHERE p.role = 'owner'`))
	if !errors.Is(err, fault.ErrNotFound) {
		return p, err
	}
	return s.store(ctx, tx, Person{Name: UnnamedOwner, Role: access.RoleOwner, Handle: ownerHandle})
}

// A Filter widens a list beyond the present staff.
type Filter struct{ Archived, Contacts bool }

// List returns the people whom the clearance may see, oldest entry first.
func (s *Store) List(ctx context.Context, c access.Clearance, f Filter) ([]Person, error) {
	all, err := db.All(ctx, s.db, scan, selectPeople+`WHERE (NOT p.archived OR $1) AND (p.role <> 'contact' OR $2) ORDER BY p.id`, f.Archived, f.Contacts)
	return slices.DeleteFunc(all, func(p Person) bool { return !p.VisibleTo(c) }), err
}

// Staff is Colleagues without the archived.
func (s *Store) Staff(ctx context.Context, tx *db.Tx) ([]Person, error) {
	all, err := s.Colleagues(ctx, tx)
	return slices.DeleteFunc(all, func(p Person) bool { return p.Archived }), err
}

// Colleagues returns everyone who is not a contact, the archived too, inside a transaction that will change the roster.
func (s *Store) Colleagues(ctx context.Context, tx *db.Tx) ([]Person, error) {
	if _, err := s.OwnerTx(ctx, tx); err != nil {
		return nil, err
	}
	return db.All(ctx, tx, scan, selectPeople+`WHERE p.role <> 'contact' ORDER BY p.id`)
}

// LeaveDepartment takes everybody out of a department, the archived too.
func (s *Store) LeaveDepartment(ctx context.Context, tx *db.Tx, slug string) error {
	if err := tx.Lock(ctx, "people"); err != nil {
		return err
	}
	everyone, err := db.All(ctx, tx, scan, selectPeople)
	if err != nil {
		return err
	}
	for _, p := range everyone {
		if !slices.Contains(p.Departments, slug) {
			continue
		}
		p.Departments = slices.DeleteFunc(p.Departments, func(other string) bool { return other == slug })
		if _, err := s.store(ctx, tx, p); err != nil {
			return err
		}
	}
	return nil
}

// Create adds a person, as team unless a role is given.
func (s *Store) Create(ctx context.Context, p Person) (Person, error) {
	p.ID = 0
	return s.write(ctx, func(tx *db.Tx) (Person, error) { return s.Save(ctx, tx, p) })
}

// Update changes a person by calling edit on the stored record.
func (s *Store) Update(ctx context.Context, id int64, edit func(*Person) error) (Person, error) {
	return s.change(ctx, id, func(_ *db.Tx, p *Person) error { return edit(p) })
}

func (s *Store) change(ctx context.Context, id int64, edit func(*db.Tx, *Person) error) (Person, error) {
	return s.write(ctx, func(tx *db.Tx) (Person, error) {
		p, err := get(ctx, tx, id)
		if err == nil {
			err = edit(tx, &p)
		}
		if err != nil {
			return p, err
		}
		return s.Save(ctx, tx, p)
	})
}

// Archive ends a person's access: their tokens are revoked and no channel knows them.
func (s *Store) Archive(ctx context.Context, id int64) error {
	_, err := s.Update(ctx, id, func(p *Person) error { p.Archived = true; return nil })
	return err
}

// Link records that a channel knows the person by this id. The id is taken
// from a contact who holds it, but never from a colleague.
func (s *Store) Link(ctx context.Context, personID int64, channel, externalID string) error {
	_, err := s.change(ctx, personID, func(tx *db.Tx, p *Person) error {
		return s.claim(ctx, tx, p, newIdentity(channel, externalID))
	})
	return err
}

// claim links p to the identity, which a contact gives up.
func (s *Store) claim(ctx context.Context, tx *db.Tx, p *Person, i identity) error {
	p.link(i)
	other, err := holder(ctx, tx, i)
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	if err == nil && other.ID != p.ID && other.Role == access.RoleContact {
		other.unlink(i)
		_, err = s.store(ctx, tx, other)
	}
	return err
}

// Save adds the person, or replaces the one with their ID, inside a transaction.
// Nobody becomes or stops being the owner this way.
func (s *Store) Save(ctx context.Context, tx *db.Tx, p Person) (Person, error) {
	owner, err := s.OwnerTx(ctx, tx)
	switch {
	case err != nil:
		return p, err
	case p.ID == owner.ID && (p.Role != access.RoleOwner || p.Archived):
		return p, fault.Conflict("The owner cannot be archived or given a lower role.")
	case p.ID != owner.ID && p.Role == access.RoleOwner:
		return p, fault.Conflict("The workspace already has its one owner. Add this person as leadership.")
	}
	if p.ReportsTo != 0 {
		if _, err = get(ctx, tx, p.ReportsTo); p.ReportsTo == p.ID || errors.Is(err, fault.ErrNotFound) {
			err = fault.Invalid("A person must report to somebody else who is on the roster.")
		}
		if err != nil {
			return p, err
		}
	}
	return s.store(ctx, tx, p)
}

func (s *Store) store(ctx context.Context, tx *db.Tx, p Person) (Person, error) {
	err := p.tidy()
	if err != nil {
		return p, err
	}
	p.UpdatedAt = s.clock.Now().UTC()
	if p.ID == 0 {
		p.CreatedAt = cmp.Or(p.CreatedAt, p.UpdatedAt)
		err = tx.QueryRow(ctx, `INSERT INTO people (name, role, handle, details, archived, created_at, updated_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id`,
			p.Name, string(p.Role), p.Handle, db.JSON(p.Details), p.Archived, p.CreatedAt, p.UpdatedAt).Scan(&p.ID)
	} else {
		_, err = tx.Exec(ctx, `UPDATE people SET name = $2, role = $3, handle = $4, details = $5, archived = $6, updated_at = $7 WHERE id = $1`,
			p.ID, p.Name, string(p.Role), p.Handle, db.JSON(p.Details), p.Archived, p.UpdatedAt)
	}
	if err != nil {
		return p, err
	}
	return p, index(ctx, tx, p)
}

// index brings the ways of finding a person into line with their record.
func index(ctx context.Context, tx *db.Tx, p Person) error {
	if _, err := tx.Exec(ctx, `DELETE FROM identities WHERE person_id = $1`, p.ID); err != nil {
		return err
	}
	if p.Archived {
		_, err := tx.Exec(ctx, `DELETE FROM tokens WHERE person_id = $1`, p.ID)
		return err
	}
	for _, i := range p.identities() {
		added, err := tx.Exec(ctx, `INSERT INTO identities (channel, external_id, person_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, i.channel, i.id, p.ID)
		if err != nil {
			return err
		}
		if added == 0 {
			return fault.Conflict("Somebody else on the roster already has that %s address. Remove it from them first.", i.channel)
		}
	}
	return nil
}

func (s *Store) write(ctx context.Context, fn func(*db.Tx) (Person, error)) (Person, error) {
	return db.Result(ctx, s.db, func(tx *db.Tx) (Person, error) {
		if err := tx.Lock(ctx, "people"); err != nil {
			return Person{}, err
		}
		return fn(tx)
	})
}

// GetTx is Get inside a transaction.
func (s *Store) GetTx(ctx context.Context, tx *db.Tx, id int64) (Person, error) {
	return get(ctx, tx, id)
}

// NameSQL returns an expression for the name of the person whose id the given expression has.
func NameSQL(id string) string {
	return `COALESCE((SELECT name FROM people WHERE people.id = ` + id + `), '')`
}

// Unlink makes a channel forget that an id is the person's.
func (s *Store) Unlink(ctx context.Context, personID int64, channel, externalID string) error {
	_, err := s.Update(ctx, personID, func(p *Person) error {
		p.unlink(newIdentity(channel, externalID))
		return nil
	})
	return err
}
