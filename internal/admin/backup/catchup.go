package backup

import (
	"context"
	"maps"
	"strconv"
	"strings"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/engine/approval"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A catchUp keeps a restored database from undoing what cannot be undone: access that
// was taken away after the backup, and actions that were carried out.
type catchUp struct {
	db       *db.DB
	restored *state
	later    *state // what the replaced database said; empty if there was none to read
	outcome  *Outcome
}

// catchUpWith amends the restored database. If later does not continue it, nothing
// vouches for its tokens and waiting approvals, so all of them are ended.
func catchUpWith(ctx context.Context, later *state, path, databaseURL string, outcome *Outcome) error {
	restored, err := readState(ctx, path, databaseURL)
	if err != nil {
		return err
	}
	outcome.Compared = later.continues(restored)
	c := catchUp{restored: restored, later: &state{}, outcome: outcome}
	if outcome.Compared {
		c.later = later
	}
	if databaseURL == "" {
		c.db, err = db.OpenSQLite(ctx, path)
	} else {
		c.db, err = db.OpenPostgres(ctx, databaseURL)
	}
	if err != nil {
		return err
	}
	defer c.db.Close()
	err = c.db.Write(ctx, func(tx *db.Tx) error {
		for _, amend := range []func(context.Context, *db.Tx) error{c.revoke, c.closeApprovals, c.closeDeliveries} {
			if err := amend(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || !outcome.Compared {
		return err
	}
	return c.narrowRoster(ctx)
}

// revoke ends whatever lets someone in, unless the later database shows that it still stands. No pairing code does.
func (c catchUp) revoke(ctx context.Context, tx *db.Tx) error {
	for _, kind := range append([]db.Revocable{channel.CodeRows}, revocables...) {
		inForce, err := db.Pairs[string, string](ctx, tx, kind.List)
		if err != nil {
			return err
		}
		maps.DeleteFunc(inForce, func(key, _ string) bool { return c.later.Rows[kind.List][key] != "" })
		for key := range inForce {
			if _, err := tx.Exec(ctx, kind.End, key); err != nil {
				return err
			}
		}
		if kind == people.TokenRows {
			c.outcome.Tokens = len(inForce)
		}
	}
	return nil
}

// closeApprovals ends each waiting call unless the later database shows that it still waits.
func (c catchUp) closeApprovals(ctx context.Context, tx *db.Tx) error {
	for callID, text := range c.restored.Rows[effect.StatusesSQL] {
		status, later := effect.Status(text), effect.Status(c.later.Rows[effect.StatusesSQL][callID])
		if status != effect.Held && status != effect.Approved || status == later {
			continue
		}
		var err error
		if later == effect.Rejected || later == effect.Expired {
			err = effect.MarkOverdue(ctx, tx, callID)
		} else {
			err = approval.MarkInterrupted(ctx, tx, callID)
		}
		if err != nil {
			return err
		}
		c.outcome.Approvals++
	}
	return nil
}

// closeDeliveries keeps a message that may have gone out from going out again unasked.
func (c catchUp) closeDeliveries(ctx context.Context, tx *db.Tx) error {
	for id, status := range c.restored.Rows[outbox.StatusesSQL] {
		later := outbox.Status(c.later.Rows[outbox.StatusesSQL][id])
		if outbox.Status(status) != outbox.Pending || later == outbox.Pending {
			continue
		}
		if later != outbox.Sent {
			later = outbox.Unknown
		}
		if err := outbox.SetStatus(ctx, tx, number(id), later); err != nil {
			return err
		}
	}
	return nil
}

// narrowRoster archives, demotes and unpairs the people who lost their access after the backup.
func (c catchUp) narrowRoster(ctx context.Context) error {
	roster := people.NewStore(c.db, clockwork.NewRealClock())
	for id, role := range c.restored.Rows[people.RolesSQL] {
		later, known := c.later.Rows[people.RolesSQL][id]
		if !known || role == archived {
			continue
		}
		var err error
		if later == archived {
			err = roster.Archive(ctx, number(id))
		} else if access.Role(later).Level() < access.Role(role).Level() {
			_, err = roster.Update(ctx, number(id), func(p *people.Person) error {
				p.Role = access.Role(later)
				return nil
			})
		}
		if err != nil {
			return err
		}
	}
	for identity, id := range c.restored.Rows[people.IdentitiesSQL] {
		if c.later.Rows[people.IdentitiesSQL][identity] == id || c.later.Rows[people.RolesSQL][id] == archived {
			continue
		}
		channel, address, _ := strings.Cut(identity, " ")
		if err := roster.Unlink(ctx, number(id), channel, address); err != nil {
			return err
		}
	}
	return nil
}

func number(id string) int64 {
	n, _ := strconv.ParseInt(id, 10, 64) // it was read from an integer column
	return n
}
