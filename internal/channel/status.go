package channel

import (
	"context"
	"errors"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// Topic is the event published, without content, when a bot's problem changes or someone pairs with it.
const Topic = "channels"

// A Status says how one bot is doing.
type Status struct {
	Name    string       `json:"name"`
	Agent   string       `json:"agent"`
	Problem string       `json:"problem,omitempty" doc:"The cause and the remedy, if something is wrong."`
	Notice  fault.Notice `json:"-"` // Problem as data
	// A mailbox that mail has stopped reaching gives no error.
	LastHeard time.Time `json:"last_heard,omitzero" required:"false" doc:"For email, when mail last came in."`
}

// Statuses returns the status of each bot that is set up, the same on every replica.
func (h *Hub) Statuses(ctx context.Context) ([]Status, error) {
	all := []Status{}
	for _, p := range h.current() {
		s := Status{Name: p.channel, Agent: p.Agent}
		if _, err := h.Agents.Get(p.Agent); err != nil {
			s.Notice = Misconfigured("bindings."+p.channel, "There is no agent called "+p.Agent+".", "Correct {setting}.").Notice
		} else if p.broken != nil {
			s.Notice = h.describe(p.broken)
		} else if s.Notice, err = p.problem(ctx); err != nil {
			return nil, err
		}
		s.Problem = s.Notice.Error()
		if s.Name == people.Email {
			at, err := h.LastHeard(ctx, s.Name)
			s.LastHeard = at.UTC()
			if err != nil {
				return nil, err
			}
		}
		all = append(all, s)
	}
	return all, nil
}

func (p *presence) problem(ctx context.Context) (notice fault.Notice, err error) {
	err = p.hub.DB.QueryRow(ctx, `SELECT problem FROM channel_problems WHERE channel = $1 AND agent = $2`, p.channel, p.Agent).Scan(&notice)
	return notice, db.IfNoRows(err, nil)
}

// Warn implements Inbox.
func (p *presence) Warn(ctx context.Context, problem fault.Notice) {
	if known, err := p.problem(ctx); err == nil && known == problem {
		return
	}
	if !problem.IsZero() {
		p.hub.Log.Warn("a channel has a problem", "channel", p.channel, "agent", p.Agent, "problem", problem)
	}
	_, err := p.hub.DB.Exec(ctx, `INSERT INTO channel_problems (channel, agent, problem) VALUES ($1, $2, $3)
		ON CONFLICT (channel, agent) DO UPDATE SET problem = $3`, p.channel, p.Agent, problem)
	p.hub.warn(ctx, "a channel's status was not stored", err)
	p.hub.Bus.Publish(Topic, access.Label{Visibility: access.Team}, nil)
}

// Ready implements Inbox.
func (p *presence) Ready(ctx context.Context) { p.Warn(ctx, fault.Notice{}) }

// listen keeps a bot listening. Only a connection that lasted resets the back-off, so that one
// which is accepted and then dropped cannot use up the service's allowance of sign-ins.
func (p *presence) listen(ctx context.Context) {
	const steady = 2 * time.Minute
	h := p.hub
	for failures := 0; ; failures++ {
		began := h.Clock.Now()
		err := p.bot.Listen(ctx)
		if err == nil || ctx.Err() != nil {
			return
		}
		p.Warn(ctx, h.describe(err))
		if h.Clock.Since(began) > steady {
			failures = 0
		}
		asked, _ := delayOf(err)
		if _, refused := errors.AsType[Refusal](err); refused || !h.sleep(ctx, max(asked, backoff(failures))) {
			return
		}
	}
}

// LastHeard returns when a channel last brought a message, or the zero time if none is on record.
func (h *Hub) LastHeard(ctx context.Context, name string) (at time.Time, err error) {
	err = h.DB.QueryRow(ctx, `SELECT MAX(created_at) FROM inbound WHERE place LIKE $1`, name+":%").Scan(db.Time(&at))
	return at, err
}
