// Package brief says what needs a person's attention. Code gathers the facts.
// The briefs and the heartbeat show them to a model, and only when one is new.
package brief

import (
	"context"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

// A Gatherer adds to the facts what a person may see.
type Gatherer func(ctx context.Context, p people.Person, f *Facts) error

type gatherer struct {
	what   string
	gather Gatherer
}

// Deps are what a Service is made of.
type Deps struct {
	Engine        *turn.Engine
	DB            *db.DB
	Clock         clockwork.Clock
	Settings      func() *config.Settings
	Conversations *conversation.Store
	Ledger        *effect.Ledger
	Outbox        *outbox.Store
	Company       *company.Store
	Agents        *agent.Catalog
	Schedules     *schedule.Scheduler
	Memory        *memory.Store
	Documents     *document.Store
	// Literal returns Markdown that shows a text as it is.
	Literal func(string) string
}

// A Service gathers the facts, and runs the briefs and the heartbeat.
type Service struct {
	Deps
	// CatchUp, if set, brings a person's sources up to date before a brief is written.
	CatchUp func(context.Context, people.Person)

	gatherers []gatherer
}

// New returns the service, and adds its jobs to the scheduler.
func New(deps Deps) *Service {
	d := &Service{Deps: deps}
	d.gatherers = []gatherer{
		{"commitments and decisions", d.memories}, {"approvals", d.approvals}, {"goals", d.goals}, {"schedules", d.schedules},
		{"documents", d.unreadPages}, {"connected services", d.services}, {"the workspace", d.workspace},
	}
	for _, e := range editions() {
		d.Schedules.AddKind(e.kind, schedule.Kind{Plan: func(ctx context.Context, due schedule.Due) (schedule.Work, error) { return d.plan(ctx, due, e) }})
	}
	d.Schedules.AddKind(heartbeatKind, schedule.Kind{Plan: d.planHeartbeat})
	d.Schedules.AddStanding(d.briefJobs)
	d.Schedules.AddStanding(d.heartbeatJobs)
	return d
}

// Add adds a source of facts before the server starts. If it fails, the facts say that what it is about could not be read.
func (d *Service) Add(about string, gather Gatherer) {
	d.gatherers = append(d.gatherers, gatherer{about, gather})
}

// Facts gathers what a person needs to know. It calls no model.
func (d *Service) Facts(ctx context.Context, p people.Person) Facts {
	zone := d.Company.Zone(ctx, p)
	f := Facts{Timezone: company.ZoneName(zone), now: d.Clock.Now().In(zone)}
	f.Date = f.now.Format(time.DateOnly)
	f.Calendar = NoCalendar
	for _, l := range f.lists() {
		*l.items = []Item{}
	}
	for _, g := range d.gatherers {
		if err := g.gather(ctx, p, &f); err != nil {
			f.Unchecked = append(f.Unchecked, Item{Kind: "error", ID: g.what, Text: "Could not read " + g.what}.Because(d.Engine.Explain(err)))
		}
	}
	return f
}
