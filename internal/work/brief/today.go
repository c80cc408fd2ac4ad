// Package brief says what needs a person's attention. Code gathers the facts.
// The briefs and the heartbeat show them to a model, and only when one is new.
package brief

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

// An Item is one thing to know.
type Item struct {
	Kind string `json:"kind" doc:"commitment, decision, initiative, approval, alert, goal, schedule, document, channel or the like."`
	ID   string `json:"id,omitempty" doc:"Its id among those of its kind."`
	Text string `json:"text"`
	Note string `json:"note,omitempty" doc:"How it stands, such as: overdue since 2 March."`
	// Tainted says that the text holds outside content.
	Tainted bool `json:"-"`
	// Stage makes a known item news again when it changes. An item that is Minor is never news.
	Stage string `json:"-"`
	Minor bool   `json:"-"`

	source *source.Source
}

// Facts are what one person needs to know now.
type Facts struct {
	Date      string `json:"date"`
	Timezone  string `json:"timezone"`
	Due       []Item `json:"due" doc:"Open commitments that are overdue or due within a week."`
	Waiting   []Item `json:"waiting" doc:"What waits for approval."`
	Alerts    []Item `json:"alerts"`
	Decided   []Item `json:"decided" doc:"The decisions of the last week."`
	Review    []Item `json:"review" doc:"Decisions whose review date has come."`
	Quiet     []Item `json:"quiet" doc:"Active initiatives of which nothing has been said for two weeks."`
	Goals     []Item `json:"goals" doc:"Those at risk or off track."`
	Upcoming  []Item `json:"upcoming" doc:"Schedules that run within a day."`
	Unchecked []Item `json:"unchecked" doc:"What could not be checked."`

	now time.Time // in the person's zone
}

// A Section is one list of the facts, under its heading.
type Section struct {
	Title string
	Items []Item
}

const uncheckedTitle = "Could not be checked"

// Sections returns the lists that are not empty, the most pressing first.
func (f Facts) Sections() []Section {
	return slices.DeleteFunc([]Section{
		{"Due", f.Due}, {"Waiting for approval", f.Waiting}, {"Alerts", f.Alerts}, {"Newly decided", f.Decided}, {"Up for review", f.Review},
		{"Gone quiet", f.Quiet}, {"Goals in trouble", f.Goals}, {"Scheduled", f.Upcoming}, {uncheckedTitle, f.Unchecked},
	}, func(s Section) bool { return len(s.Items) == 0 })
}

// A Gatherer adds to the facts what a person may see.
type Gatherer func(ctx context.Context, p people.Person, f *Facts) error

type gatherer struct {
	what   string
	gather Gatherer
}

// Deps are what a Desk is made of.
type Deps struct {
	Engine    *turn.Engine
	Schedules *schedule.Scheduler
	Memory    *memory.Store
	Documents *document.Store
	// Literal returns Markdown that shows a text as it is.
	Literal func(string) string
}

// A Desk gathers the facts, and runs the briefs and the heartbeat.
type Desk struct {
	Deps
	gatherers []gatherer
}

// New returns a desk, and adds its jobs to the scheduler.
func New(deps Deps) *Desk {
	d := &Desk{Deps: deps}
	d.gatherers = []gatherer{
		{"commitments and decisions", d.memories}, {"approvals", d.approvals}, {"goals", d.goals}, {"schedules", d.schedules},
		{"documents", d.unreadPages}, {"the workspace", d.workspace},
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
func (d *Desk) Add(about string, gather Gatherer) {
	d.gatherers = append(d.gatherers, gatherer{about, gather})
}

// Facts gathers what a person needs to know. It calls no model.
func (d *Desk) Facts(ctx context.Context, p people.Person) Facts {
	zone := d.Engine.Company.Zone(ctx, p)
	f := Facts{Timezone: company.ZoneName(zone), now: d.Engine.Clock.Now().In(zone)}
	f.Date = f.now.Format(time.DateOnly)
	for _, list := range []*[]Item{&f.Due, &f.Waiting, &f.Alerts, &f.Decided, &f.Review, &f.Quiet, &f.Goals, &f.Upcoming, &f.Unchecked} {
		*list = []Item{}
	}
	for _, g := range d.gatherers {
		if err := g.gather(ctx, p, &f); err != nil {
			f.Unchecked = append(f.Unchecked, Item{Kind: "error", ID: g.what, Text: "Could not read " + g.what, Note: d.Engine.Explain(err)})
		}
	}
	return f
}

// A mark is the set of things that a job has seen. What is new counts as a change, and what has gone does not.
type mark map[string]bool

func readMark(texts ...string) mark {
	m := mark{}
	for _, text := range texts {
		for word := range strings.FieldsSeq(text) {
			m[word] = true
		}
	}
	return m
}

func digest(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return hex.EncodeToString(sum[:8])
}

func (i Item) key() string { return digest(i.Kind, i.ID, i.Stage) }

func (m mark) lacks(i Item) bool { return !i.Minor && !m[i.key()] }

// news reports whether the facts hold something that the mark does not.
func (m mark) news(f Facts) bool {
	return slices.ContainsFunc(f.Sections(), func(s Section) bool { return slices.ContainsFunc(s.Items, m.lacks) })
}

// markOf returns the stored form of a mark that holds the facts and some more words.
func markOf(f Facts, words ...string) string {
	for _, s := range f.Sections() {
		for _, i := range s.Items {
			if !i.Minor {
				words = append(words, i.key())
			}
		}
	}
	return strings.Join(words, " ")
}
