// Package turn is the one path that all work takes. Submit stores an input with
// its job; the job runs the loop under the conversation's lease and journals each
// step; the last transaction stores the checked answer and queues its delivery.
// A turn belongs to no request and no process: any replica can watch or resume it.
package turn

import (
	"context"
	"log/slog"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
)

// Deps are what an Engine is made of.
type Deps struct {
	DB            *db.DB
	Queue         *queue.Queue
	Bus           *event.Bus
	Clock         clockwork.Clock
	Log           *slog.Logger
	Audit         *audit.Log
	Settings      func() *config.Settings
	Conversations *conversation.Store
	Lineage       *lineage.Graph
	Sources       *source.Store
	Documents     *document.Store
	Ledger        *effect.Ledger
	Outbox        *outbox.Store
	People        *people.Store
	Company       *company.Store
	Agents        *agent.Catalog
	Model         llm.Completer
	Meter         *budget.Meter
	// ModelsFor returns an agent's models, the preferred one first.
	ModelsFor func(agent.Agent) []string
	// Window returns how many tokens a prompt for some models may have.
	Window func(models []string) int
	// LocalModels returns the connected local models, given those that a turn would otherwise use.
	LocalModels func(ctx context.Context, preferred []string) []string
}

// An Engine runs turns. Features take part in them as the steps given to Use.
type Engine struct {
	db            *db.DB
	queue         *queue.Queue
	bus           *event.Bus
	clock         clockwork.Clock
	log           *slog.Logger
	audit         *audit.Log
	settings      func() *config.Settings
	conversations *conversation.Store
	lineage       *lineage.Graph
	sources       *source.Store
	documents     *document.Store
	ledger        *effect.Ledger
	outbox        *outbox.Store
	people        *people.Store
	company       *company.Store
	agents        *agent.Catalog
	model         llm.Completer
	meter         *budget.Meter
	modelsFor     func(agent.Agent) []string
	window        func(models []string) int
	localModels   func(context.Context, []string) []string

	steps    []Step
	commands map[string]Command
	// suspect is held by a turn that has been interrupted twice; see isolate.
	suspect chan struct{}
}

// New returns an engine, and registers its jobs with the queue.
func New(deps Deps) *Engine {
	e := &Engine{
		db:            deps.DB,
		queue:         deps.Queue,
		bus:           deps.Bus,
		clock:         deps.Clock,
		log:           deps.Log,
		audit:         deps.Audit,
		settings:      deps.Settings,
		conversations: deps.Conversations,
		lineage:       deps.Lineage,
		sources:       deps.Sources,
		documents:     deps.Documents,
		ledger:        deps.Ledger,
		outbox:        deps.Outbox,
		people:        deps.People,
		company:       deps.Company,
		agents:        deps.Agents,
		model:         deps.Model,
		meter:         deps.Meter,
		modelsFor:     deps.ModelsFor,
		window:        deps.Window,
		localModels:   deps.LocalModels,
		commands:      map[string]Command{},
		suspect:       make(chan struct{}, 1),
	}
	queue.Handle(e.queue, e.work)
	queue.Handle(e.queue, e.retryFinisher)
	e.addCommands()
	return e
}
