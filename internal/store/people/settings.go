package people

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// Follow makes the "users" settings feed the roster, and logs the users that it
// cannot take. Call it before the store is used. From then on the look-ups whose
// names begin with By may write, so they must not be called inside a transaction.
func (s *Store) Follow(settings func() *config.Settings, log *slog.Logger) {
	s.settings, s.log = settings, log
}

// A listing is what the settings say of one user. The zero value is an unlisted one.
type listing struct {
	Listed   bool              `json:"listed"`
	Name     string            `json:"name"`
	Channels map[string]string `json:"channels"`
}

// Sync applies what has changed in the "users" settings since they were last
// applied, so that edits made on the roster itself are kept. A new user joins
// the team and a removed one is archived. Look-ups that let someone in call it.
func (s *Store) Sync(ctx context.Context) error {
	if s.settings == nil {
		return nil
	}
	settings := s.settings()
	if s.synced.Load() == settings {
		return nil
	}
	applied := map[string]listing{}
	if _, err := db.All(ctx, s.db, func(row db.Row) (handle string, err error) {
		var l listing
		err = row.Scan(&handle, db.JSON(&l))
		applied[handle] = l
		return handle, err
	}, `SELECT handle, synced FROM people WHERE synced <> ''`); err != nil {
		return err
	}
	pending := map[string]listing{}
	for handle := range applied {
		pending[handle] = listing{}
	}
	for handle, user := range settings.Users {
		pending[handle] = listing{true, user.DisplayName, user.ChannelIDs}
	}
	maps.DeleteFunc(pending, func(handle string, l listing) bool {
		old := applied[handle]
		return l.Listed == old.Listed && l.Name == old.Name && maps.Equal(l.Channels, old.Channels)
	})
	// Twice, because an id may be moving from a later user to an earlier one.
	for pass := range 2 {
		for _, handle := range slices.Sorted(maps.Keys(pending)) {
			_, err := s.write(ctx, func(tx *db.Tx) (Person, error) { return s.apply(ctx, tx, handle, applied[handle], pending[handle]) })
			switch _, mendable := fault.Message(err); {
			case err == nil:
				delete(pending, handle)
			case !mendable:
				return err
			case pass == 1:
				s.log.WarnContext(ctx, "a user in the settings was not put on the roster", "key", "users."+handle, "cause", err)
			}
		}
	}
	s.synced.Store(settings)
	return nil
}

func (s *Store) apply(ctx context.Context, tx *db.Tx, handle string, before, now listing) (Person, error) {
	p, err := s.listed(ctx, tx, handle, now)
	if err != nil {
		return p, err
	}
	if now.Name != before.Name && now.Name != "User" { // Open Wren's name for someone who gave none
		p.Name = cmp.Or(now.Name, p.Name)
	}
	if now.Listed != before.Listed && p.Role != access.RoleOwner {
		p.Archived = !now.Listed
	}
	for channel, id := range before.Channels {
		if now.Channels[channel] != id {
			p.unlink(newIdentity(channel, id))
		}
	}
	for channel, id := range now.Channels {
		if before.Channels[channel] == id {
			continue
		}
		if err := s.claim(ctx, tx, &p, newIdentity(channel, id)); err != nil {
			return p, err
		}
	}
	if p, err = s.Save(ctx, tx, p); err != nil {
		return p, err
	}
	_, err = tx.Exec(ctx, `UPDATE people SET synced = $2 WHERE id = $1`, p.ID, db.JSON(now))
	return p, err
}

// listed finds the person behind a key of the settings: by that key, or else as
// the colleague who already has one of its ids. Otherwise it returns a new one.
func (s *Store) listed(ctx context.Context, tx *db.Tx, handle string, l listing) (Person, error) {
	if handle == ownerHandle {
		return s.OwnerTx(ctx, tx)
	}
	p, err := scan(tx.QueryRow(ctx, selectPeople+`WHERE p.handle = $1`, handle))
	if !errors.Is(err, fault.ErrNotFound) {
		return p, err
	}
	for _, channel := range slices.Sorted(maps.Keys(l.Channels)) {
		p, err := holder(ctx, tx, newIdentity(channel, l.Channels[channel]))
		if errors.Is(err, fault.ErrNotFound) {
			continue
		}
		if err != nil || p.Handle == "" && p.Role != access.RoleContact {
			p.Handle = handle
			return p, err
		}
	}
	return Person{Name: handle, Handle: handle}, nil
}
