package audit

import (
	"context"
	"fmt"
	"maps"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// ActedAs is the type of the event that says that the owner's token was used as another person.
// Its label is private to that person.
const ActedAs = "acted_as"

type actingKey struct{}

type acting struct{ actor, as string }

// Acting returns a context in which whatever is recorded as done by the person named as is
// put down to the actor.
func Acting(ctx context.Context, actor, as string) context.Context {
	return context.WithValue(ctx, actingKey{}, acting{actor, as})
}

// attributed returns the event under the name of whoever really acted.
func attributed(ctx context.Context, e Event) Event {
	who, ok := ctx.Value(actingKey{}).(acting)
	if !ok {
		return e
	}
	details := map[string]any{"acted_by": who.actor, "acted_as": who.as}
	maps.Copy(details, e.Details)
	e.Details = details
	if e.Actor == who.as {
		e.Actor = who.actor
	}
	return e
}

// ActedAs returns the times that someone acted as the person, newest first. A person may
// read these whatever their role.
func (l *Log) ActedAs(ctx context.Context, personID int64, limit, offset int) ([]Event, error) {
	events, err := db.All(ctx, l.db, scan, `
		SELECT `+eventColumns+`, summary, details FROM audit_log JOIN audit_texts ON event_id = id
		WHERE event_type = $1 AND `+access.OwnerSQL("audit_texts")+` = $2 ORDER BY id DESC LIMIT $3 OFFSET $4`,
		ActedAs, personID, limit, offset)
	if err != nil {
		return nil, fmt.Errorf("read the audit log: %w", err)
	}
	return events, nil
}
