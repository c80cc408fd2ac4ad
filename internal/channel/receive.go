package channel

import (
	"context"
	"errors"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/queue"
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
	return h.DB.WriteLocked(ctx, "sender:"+p.channel+":"+m.Sender, func(tx *db.Tx) error {
		tx.AfterCommit(func() { h.Bus.Publish(inboundTopic, access.Label{}, nil) })
		if joined, err := h.gather(ctx, tx, &a); err != nil || joined {
			return err
		}
		return h.store(ctx, tx, a, sender)
	})
}

// store keeps a new message, counting it towards the sender's rate limit.
func (h *Hub) store(ctx context.Context, tx *db.Tx, a arrival, sender string) error {
	limit, now := h.Settings().Channels.RateLimit, h.Clock.Now()
	since := now.Add(-time.Duration(limit.WindowSeconds) * time.Second)
	var recent int
	err := tx.QueryRow(ctx, `SELECT COUNT(*) FROM inbound WHERE sender = $1 AND created_at > $2`, sender, since).Scan(&recent)
	if err != nil {
		return err
	}
	a.Limited = recent >= limit.MaxMessages
	if a.Limited {
		a.Text, a.Files, sender = "", nil, ""
	}
	key, due := keyOf(a.From, a.ID), now
	if !a.Limited && (a.Provisional || a.Album != "") {
		due = now.Add(gatherTime)
	}
	added, err := tx.Exec(ctx, `INSERT INTO inbound (dedupe_key, place, sender, message, next_at, created_at)
		VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`, key, a.From.place(), sender, db.JSON(a), due, now)
	if err == nil && added > 0 && a.Provisional {
		_, err = h.remember(ctx, tx, key+provisionalMark)
	}
	return err
}

// Keep implements Inbox.
func (p *presence) Keep(ctx context.Context, place any) error {
	_, err := p.hub.DB.Exec(ctx, `INSERT INTO channel_places (channel, agent, account, place) VALUES ($1, $2, $3, $4)
			ON CONFLICT (channel, agent) DO UPDATE SET account = $3, place = $4`, p.channel, p.Agent, digest(p.Token), db.JSON(place))
	return err
}

// Kept implements Inbox.
func (p *presence) Kept(ctx context.Context, place any) error {
	err := p.hub.DB.QueryRow(ctx, `SELECT place FROM channel_places WHERE channel = $1 AND agent = $2 AND account = $3`,
		p.channel, p.Agent, digest(p.Token)).Scan(db.JSON(place))
	return db.IfNoRows(err, nil)
}

// waiting lists the oldest unhandled message of each place.
func (h *Hub) waiting(ctx context.Context) ([]queue.Task, error) {
	return db.All(ctx, h.DB, func(row db.Row) (queue.Task, error) {
		var id int64
		var place string
		var due time.Time
		err := row.Scan(&id, &place, db.Time(&due))
		return h.task(place, due, func(ctx context.Context) error { return h.take(ctx, id) }), err
	}, `SELECT id, place, next_at FROM inbound WHERE id IN (SELECT MIN(id) FROM inbound WHERE message <> '' GROUP BY place) ORDER BY id`)
}

// take handles a stored message. Each try is counted first, so that one which kills the process cannot do so for ever.
func (h *Hub) take(ctx context.Context, id int64) error {
	const mostTries = 5
	a := arrival{id: id}
	err := h.DB.Write(ctx, func(tx *db.Tx) error {
		return tx.QueryRow(ctx, `UPDATE inbound SET attempts = attempts + 1 WHERE id = $1 RETURNING message, attempts`, id).Scan(db.JSON(&a), &a.attempts)
	})
	if err != nil || a.ID == "" {
		return err
	}
	if a.attempts > mostTries {
		if a.Overheard || a.KeepStranger || a.Mute {
			return h.markHandled(ctx, a, nil)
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

// markHandled marks a message as handled, in one transaction with what came of it.
func (h *Hub) markHandled(ctx context.Context, a arrival, outcome func(*db.Tx) error) error {
	return h.DB.Write(ctx, func(tx *db.Tx) error {
		mine, err := tx.Exec(ctx, `UPDATE inbound SET message = '' WHERE id = $1 AND message <> ''`, a.id)
		if err != nil || mine == 0 || outcome == nil {
			return err
		}
		return outcome(tx)
	})
}
