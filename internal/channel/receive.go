package channel

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

const inboundTopic = "inbound"

// An arrival is a stored message that has yet to be handled.
type arrival struct {
	Message
	From    Destination // and where its answer goes
	Verdict *verdict    // what it decides, as of when it arrived
	Limited bool        // it came past the sender's rate limit

	id       int64
	attempts int
}

// Receive implements Inbox. It does nothing slow, since a service is waiting for its acknowledgement.
func (p *presence) Receive(ctx context.Context, m Message) (err error) {
	h := p.hub
	if m.ID == "" {
		return errors.New("a message has no id")
	}
	a := arrival{Message: m, From: Destination{Channel: p.channel, Agent: p.Agent, Chat: m.Chat, Thread: m.Thread}}
	if m.Room == nil {
		a.From.User = m.Sender
	}
	if a.Verdict, err = h.verdictOf(ctx, m, a.From); err != nil {
		return err
	}
	sender := p.channel + ":" + m.Sender
	if m.Overheard || m.Unverified || m.Mute { // these must not use up what the person may say to the bot
		sender += ":aside"
	}
	limit, now := h.Settings().Channels.RateLimit, h.Clock.Now()
	return h.DB.Write(ctx, func(tx *db.Tx) error {
		if err := tx.Lock(ctx, "sender:"+sender); err != nil {
			return err
		}
		var recent int
		since := now.Add(-time.Duration(limit.WindowSeconds) * time.Second)
		if err := tx.QueryRow(ctx, `SELECT COUNT(*) FROM inbound WHERE sender = $1 AND created_at > $2`, sender, since).Scan(&recent); err != nil {
			return err
		}
		if a.Limited = recent >= limit.MaxMessages; a.Limited {
			a.Text, a.Files, sender = "", nil, ""
		}
		tx.AfterCommit(func() { h.Bus.Publish(inboundTopic, access.Label{}, nil) })
		_, err := tx.Exec(ctx, `INSERT INTO inbound (dedupe_key, place, sender, message, next_at, created_at) VALUES ($1, $2, $3, $4, $5, $5)
			ON CONFLICT DO NOTHING`, keyOf(a.From, m.ID), a.From.place(), sender, db.JSON(a), now)
		return err
	})
}

// Keep implements Inbox.
func (p *presence) Keep(ctx context.Context, place any) error {
	return p.hub.DB.WriteUnsynced(ctx, func(tx *db.Tx) error {
		_, err := tx.Exec(ctx, `INSERT INTO channel_places (channel, agent, account, place) VALUES ($1, $2, $3, $4)
			ON CONFLICT (channel, agent) DO UPDATE SET account = $3, place = $4`, p.channel, p.Agent, digest(p.Token), db.JSON(place))
		return err
	})
}

// Kept implements Inbox.
func (p *presence) Kept(ctx context.Context, place any) error {
	err := p.hub.DB.QueryRow(ctx, `SELECT place FROM channel_places WHERE channel = $1 AND agent = $2 AND account = $3`,
		p.channel, p.Agent, digest(p.Token)).Scan(db.JSON(place))
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

// waiting lists the oldest unhandled message of each place.
func (h *Hub) waiting(ctx context.Context) ([]task, error) {
	return db.All(ctx, h.DB, func(row db.Row) (t task, err error) {
		var id int64
		t.run = func(ctx context.Context) error { return h.take(ctx, id) }
		err = row.Scan(&id, &t.lane, db.Time(&t.due))
		return t, err
	}, `SELECT id, place, next_at FROM inbound WHERE id IN (SELECT MIN(id) FROM inbound WHERE message <> '' GROUP BY place) ORDER BY id`)
}

// take handles a stored message. Each try is counted first, so that one which kills the process cannot do so for ever.
func (h *Hub) take(ctx context.Context, id int64) error {
	const mostTries = 5
	a := arrival{id: id}
	err := h.DB.WriteUnsynced(ctx, func(tx *db.Tx) error {
		return tx.QueryRow(ctx, `UPDATE inbound SET attempts = attempts + 1 WHERE id = $1 RETURNING message, attempts`, id).Scan(db.JSON(&a), &a.attempts)
	})
	if err != nil || a.ID == "" {
		return err
	}
	if a.attempts > mostTries {
		if a.Overheard || a.KeepStranger || a.Mute {
			return h.conclude(ctx, a, nil)
		}
		return h.reply(ctx, a, "Your message could not be handled. The server's log has the details. Please send it again.")
	}
	if err = h.handle(ctx, a); err == nil || ctx.Err() != nil {
		return err
	}
	h.warn(ctx, "a message will be handled again", err)
	_, err = h.DB.Exec(ctx, `UPDATE inbound SET next_at = $2 WHERE id = $1`, id, h.Clock.Now().Add(backoff(a.attempts)))
	return err
}

// conclude marks a message as handled, in one transaction with what came of it.
func (h *Hub) conclude(ctx context.Context, a arrival, outcome func(*db.Tx) error) error {
	return h.DB.Write(ctx, func(tx *db.Tx) error {
		mine, err := tx.Exec(ctx, `UPDATE inbound SET message = '' WHERE id = $1 AND message <> ''`, a.id)
		if err != nil || mine == 0 || outcome == nil {
			return err
		}
		return outcome(tx)
	})
}
