package channel

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/approval"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
)

// Deps are what a Hub is made of.
type Deps struct {
	Engine        *turn.Engine
	DB            *db.DB
	Queue         *queue.Queue
	Bus           *event.Bus
	Clock         clockwork.Clock
	Log           *slog.Logger
	Audit         *audit.Log
	Settings      func() *config.Settings
	Conversations *conversation.Store
	Ledger        *effect.Ledger
	Outbox        *outbox.Store
	People        *people.Store
	Agents        *agent.Catalog
	Model         llm.Completer
	Approvals     *approval.Service
	// Attachment makes the file that a message's Attachment stands for.
	Attachment func(ctx context.Context, attachment string) (File, error)
	// FastModels judge whether an overheard message wants an answer.
	FastModels func() []string
	// LookAtFile gets each attachment that has been read, outside any transaction, and returns a remark for its sender.
	LookAtFile func(ctx context.Context, channel string, sender people.Person, f File) (string, error)
}

// A Hub connects every channel to the engine. Add channels and listeners before Run.
type Hub struct {
	Deps
	channels  []Channel
	listeners []Listener

	mu       sync.Mutex
	settings *config.Settings // those that bots agrees with
	bots     []*presence
}

// NewHub returns a hub without channels.
func NewHub(deps Deps) *Hub { return &Hub{Deps: deps} }

// Add adds channels. A person without a preference is written to on the first that knows them.
func (h *Hub) Add(channels ...Channel) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.channels, h.settings = append(h.channels, channels...), nil
}

// A presence is a bot with its account. It is that bot's Inbox.
type presence struct {
	Account
	hub     *Hub
	channel string
	bot     Bot
	broken  error // why there is no bot
}

// current returns the bots that the settings ask for now. One whose account is unchanged is kept.
func (h *Hub) current() []*presence {
	h.mu.Lock()
	defer h.mu.Unlock()
	settings := h.Settings()
	if settings == h.settings {
		return h.bots
	}
	var bots []*presence
	for _, c := range h.channels {
		accounts := c.Accounts(settings)
		slices.SortFunc(accounts, func(a, b Account) int { return strings.Compare(a.Agent, b.Agent) })
		for n, account := range accounts {
			if first := slices.IndexFunc(accounts, func(a Account) bool { return a.Token == account.Token }); first < n {
				taken := Misconfigured("bindings."+c.Name(),
					"This bot's token is already bound to "+accounts[first].Agent+".", "Give each agent its own in {setting}.")
				bots = append(bots, &presence{Account: Account{Agent: account.Agent}, hub: h, channel: c.Name(), broken: taken})
				continue
			}
			if i := slices.IndexFunc(h.bots, func(p *presence) bool { return p.channel == c.Name() && p.Account == account }); i >= 0 {
				bots = append(bots, h.bots[i])
				continue
			}
			p := &presence{Account: account, hub: h, channel: c.Name()}
			if p.bot, p.broken = c.Open(account, p); p.broken != nil {
				p.bot = nil
			}
			bots = append(bots, p)
		}
	}
	h.settings, h.bots = settings, bots
	return bots
}

// botOf returns the bot of a destination, or a Refusal.
func (h *Hub) botOf(to Destination) (Bot, error) {
	for _, p := range h.current() {
		if p.channel == to.Channel && p.Agent == to.Agent {
			if p.broken != nil {
				return nil, Refusal{h.describe(p.broken)}
			}
			return p.bot, nil
		}
	}
	return nil, Refuse("The agent %s has no bot on %s. Connect one under Settings, Channels.", to.Agent, to.Channel)
}

// Webhook returns the handler of a channel's webhook. A path value named agent chooses among its bots.
func (h *Hub) Webhook(name string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		agent := r.PathValue("agent")
		if p, ok := h.speaker(name, agent); ok && (agent == "" || agent == p.Agent) {
			if hook, ok := p.bot.(Webhook); ok {
				r.Body = http.MaxBytesReader(w, r.Body, 2<<20)
				hook.ServeHTTP(w, r)
				return
			}
		}
		http.Error(w, "This channel is not set up.", http.StatusServiceUnavailable)
	})
}

// Run listens, handles what was heard and drains the outbox until the context ends. Only one replica may run it at a time.
func (h *Hub) Run(ctx context.Context) {
	var running sync.WaitGroup
	running.Go(func() { h.Queue.TendTasks(ctx, inboundTopic, h.waiting) })
	running.Go(func() { h.Queue.TendTasks(ctx, outbox.Topic, h.undelivered) })
	running.Go(func() { h.showTyping(ctx) })
	running.Go(func() { h.prune(ctx) })
	h.keepListening(ctx)
	running.Wait()
}

// keepListening starts and stops listeners as the settings change, which no event announces.
func (h *Hub) keepListening(ctx context.Context) {
	stops := map[*presence]func(){}
	look := time.NewTicker(time.Second)
	defer look.Stop()
	for {
		var wanted []*presence
		if ctx.Err() == nil {
			wanted = h.current()
		}
		for p, stop := range stops {
			if !slices.Contains(wanted, p) {
				stop()
				delete(stops, p)
			}
		}
		if ctx.Err() != nil && len(stops) == 0 {
			return
		}
		for _, p := range wanted {
			if stops[p] == nil && p.bot != nil {
				ctx, cancel := context.WithCancel(ctx)
				var listening sync.WaitGroup
				listening.Go(func() { p.listen(ctx) })
				stops[p] = func() { cancel(); listening.Wait() }
			}
		}
		select {
		case <-ctx.Done():
		case <-look.C:
		}
	}
}

// prune forgets, once a day, what can no longer be delivered twice or be asked about.
func (h *Hub) prune(ctx context.Context) {
	const day = 24 * time.Hour
	for wait := time.Hour; h.sleep(ctx, wait); wait = day {
		before := h.Clock.Now().Add(-90 * day)
		_, err := h.DB.Exec(ctx, `DELETE FROM inbound WHERE message = '' AND created_at < $1`, before)
		if err == nil {
			err = h.Outbox.Prune(ctx, before)
		}
		h.warn(ctx, "old messages were not pruned", err)
	}
}

// task returns work for one chat. Its errors are logged, so they lose their secrets.
func (h *Hub) task(chat string, due time.Time, run func(context.Context) error) queue.Task {
	return queue.Task{Key: chat, Due: due, Run: func(ctx context.Context) error {
		if err := run(ctx); err != nil {
			return h.describe(err)
		}
		return nil
	}}
}

// sleep reports whether the whole time passed.
func (h *Hub) sleep(ctx context.Context, d time.Duration) bool {
	timer := h.Clock.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.Chan():
		return true
	case <-ctx.Done():
		return false
	}
}

func (h *Hub) warn(ctx context.Context, what string, err error) {
	if err != nil && ctx.Err() == nil {
		h.Log.Warn(what, "error", h.describe(err))
	}
}
