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
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/tool"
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
	Sources       *source.Store
	Ledger        *effect.Ledger
	Outbox        *outbox.Store
	People        *people.Store
	Company       *company.Store
	Agents        *agent.Catalog
	Model         llm.Completer
	Meter         *budget.Meter
	// ModelsFor returns an agent's models, the preferred one first.
	ModelsFor func(agent.Agent) []string
}

// An Engine runs turns. Features extend it, before it starts, through its Add and On methods.
type Engine struct {
	Deps
	tools     []func() []tool.Tool
	systems   []func(*Situation) string
	briefings []func(context.Context, *Situation) (Briefing, error)
	preparers []func(context.Context, *Situation) error
	finishers []Finisher
	lapses    []func(context.Context, conversation.Conversation) bool
	commands  map[string]Command
}

// New returns an engine, and registers its job with the queue.
func New(deps Deps) *Engine {
	e := &Engine{Deps: deps, commands: map[string]Command{}}
	queue.Handle(e.Queue, e.work)
	e.AddToolSource(e.consultTool)
	e.AddTools(e.restrictTool())
	e.addCommands()
	return e
}

// A Briefing is what a feature adds to a turn's input.
type Briefing struct {
	Text    string          // with its own tags
	Sources []source.Source // those that the prompt already holds are left out; memories go in <past_decisions>
	Tainted bool
}

// A Finisher runs inside the transaction that ends a turn, whatever its status.
// It is not called for consultations or commands.
type Finisher func(ctx context.Context, tx *db.Tx, c conversation.Conversation, t conversation.Turn) error

// AddTools offers tools to the agents that name them.
func (e *Engine) AddTools(tools ...tool.Tool) { e.AddToolSource(func() []tool.Tool { return tools }) }

// AddToolSource adds tools that can change at run time. It is called for every turn.
func (e *Engine) AddToolSource(tools func() []tool.Tool) { e.tools = append(e.tools, tools) }

// AddSystem adds to the system text. What it returns must rarely change, or the prompt cache is lost.
func (e *Engine) AddSystem(part func(*Situation) string) { e.systems = append(e.systems, part) }

// AddBriefing adds to the input of each turn and consultation. An error is logged, and the turn goes on without.
func (e *Engine) AddBriefing(brief func(context.Context, *Situation) (Briefing, error)) {
	e.briefings = append(e.briefings, brief)
}

// OnPrepare runs fn when the conversation's start may move: before a turn begins,
// and once more if its prompt overflows. An error fails the turn.
func (e *Engine) OnPrepare(fn func(context.Context, *Situation) error) {
	e.preparers = append(e.preparers, fn)
}

// OnFinish adds a Finisher.
func (e *Engine) OnFinish(fn Finisher) { e.finishers = append(e.finishers, fn) }

// ResetWhen adds a rule by which a person's message to an idle conversation's address opens a new one.
func (e *Engine) ResetWhen(lapsed func(context.Context, conversation.Conversation) bool) {
	e.lapses = append(e.lapses, lapsed)
}
