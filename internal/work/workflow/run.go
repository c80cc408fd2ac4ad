package workflow

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
	"github.com/cabinet/cabinet/internal/work/workflow/recipe"
)

// A Status is where a run stands.
type Status string

// The statuses. The last four are final, until the run is retried.
const (
	Running  Status = "running"
	Awaiting Status = "awaiting_human" // a sign-off or a held call
	Paused   Status = "paused"         // at a ceiling on spend
	Done     Status = "done"
	Failed   Status = "error"
	TimedOut Status = "timed_out" // nobody answered a request for approval
	Stopped  Status = "stopped"
)

// Over reports whether the run has ended.
func (s Status) Over() bool { return s != Running && s != Awaiting && s != Paused }

// A Run is one graph at work.
type Run struct {
	ID        string
	Number    int64  // what a manager's tools call it
	Workflow  string // the recipe's name, or the name that a manager gave
	Team      string // empty unless a manager builds it
	Title     string
	Inputs    map[string]string
	Origin    Origin
	Status    Status
	Error     fault.Notice
	BudgetUSD float64      // 0 for no ceiling of its own
	CostUSD   float64      // filled in by Get
	Label     access.Label // its Level is the clearance that the steps have
	CreatedAt time.Time
	UpdatedAt time.Time
	Steps     []*Step // filled in by Get

	// Marked says that something that it drew on has been deleted.
	Marked bool

	from     []lineage.Input // what a new run was made from
	openTurn int64
	changes  int64
}

// An Origin is who started a run, and where its outcome goes.
type Origin struct {
	PersonID int64 `json:"person_id"`
	// ReaderID is the person whose clearance the steps have, or 0 for a room's.
	ReaderID       int64    `json:"reader_id,omitempty"`
	Agent          string   `json:"agent,omitempty"`
	ConversationID string   `json:"conversation_id,omitempty"`
	ReplyTo        string   `json:"reply_to,omitempty"`
	Scheduled      int64    `json:"scheduled,omitempty"` // the scheduler's run that waits for its first end
	Folder         string   `json:"folder,omitempty"`    // a team's, under files/
	Brief          string   `json:"brief,omitempty"`     // the inputs, as every step reads them
	Follows        string   `json:"follows,omitempty"`   // the deliverable of the period before
	Basis          Evidence `json:"basis"`
}

// Evidence is what a text's figures may be traced to.
type Evidence struct {
	Sources []int64      `json:"sources,omitempty"`
	Said    string       `json:"said,omitempty"` // a person's own words
	Label   access.Label `json:"label,omitzero"` // its marks only
}

// With returns the evidence of both.
func (e Evidence) With(other Evidence) Evidence {
	sources := slices.Concat(e.Sources, other.Sources)
	slices.Sort(sources)
	if !strings.Contains(e.Said, other.Said) {
		e.Said = phrase.Paragraphs(e.Said, other.Said)
	}
	return Evidence{slices.Compact(sources), e.Said, e.Label.Join(other.Label)}
}

// A Step is one node of a run: a workflow's step, or a team's task.
type Step struct {
	graph.Node
	Plan
	Result
	Agent          string
	Attempts       int
	ConversationID string
	CreatedAt      time.Time
	StartedAt      time.Time
	FinishedAt     time.Time
	Log            []LogEntry      // filled in by Get
	Approvals      []effect.Effect // those that it waits for; filled in by Get

	answered bool // its own turn is done, whatever becomes of its children
	stored   graph.Status
	dirty    bool
}

// A Plan is what a step is to do.
type Plan struct {
	Name        string        `json:"name"` // its id in the file, or a task's name
	Kind        recipe.Kind   `json:"kind"`
	Title       string        `json:"title"`
	Description string        `json:"description,omitempty"`
	Prompt      string        `json:"prompt,omitempty"`
	Search      string        `json:"search,omitempty"`
	Layout      string        `json:"layout,omitempty"`
	Tier        string        `json:"tier,omitempty"`
	Timeout     time.Duration `json:"timeout,omitempty"`
	Skip        bool          `json:"skip,omitempty"`
	AssignedBy  string        `json:"assigned_by,omitempty"`
	Given       Evidence      `json:"given"` // what whoever wrote the prompt had read
}

// A Result is what came of a step.
type Result struct {
	Output   string   `json:"output,omitempty"`
	Evidence Evidence `json:"evidence"`
	Expired  bool     `json:"expired,omitempty"`
	Ceiling  Ceiling  `json:"ceiling,omitzero"` // at which it last paused
}

// A LogEntry is a worker's note of progress.
type LogEntry struct {
	At    time.Time
	Text  string
	Label access.Label // its marks only
}

// Summary returns one line on what came of the step.
func (s *Step) Summary() string {
	const longest = 139
	if s.Status == graph.Skipped {
		return "Skipped: its optional input is empty."
	}
	line, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(s.Error.Error(), s.Output)), "\n")
	return untrusted.Excerpt(strings.Trim(line, "#* "), longest)
}

// Step returns the step with the id, or nil.
func (r *Run) Step(id int64) *Step {
	if at := slices.IndexFunc(r.Steps, func(s *Step) bool { return s.ID == id }); at >= 0 {
		return r.Steps[at]
	}
	return nil
}

func (r *Run) graph() graph.Graph {
	nodes := make(graph.Graph, len(r.Steps))
	for i, s := range r.Steps {
		nodes[i] = &s.Node
	}
	return nodes
}

// scope names the run's share of spend.
func (r *Run) scope() string { return "this run (" + r.ID + ")" }

// standing works out the run's status from its steps.
func (r *Run) standing() (Status, fault.Notice) {
	first := func(status graph.Status) *Step {
		return r.Steps[slices.IndexFunc(r.Steps, func(s *Step) bool { return s.Status == status })]
	}
	switch g := r.graph(); {
	case r.Status == Stopped:
		return Stopped, fault.Notice{}
	case g.Any(graph.Running):
		return Running, fault.Notice{}
	case g.Any(graph.Paused):
		return Paused, first(graph.Paused).Error
	case g.Any(graph.Queued):
		return Running, fault.Notice{}
	case g.Any(graph.Held):
		return Awaiting, fault.Notice{}
	case r.openTurn != 0:
		return Running, fault.Notice{}
	case len(g) == 0:
		return Stopped, fault.Say("No task was delegated.")
	case !g.Any(graph.Failed):
		return Done, fault.Notice{}
	}
	// A parent fails because of a child, so the cause is a step whose own work failed.
	cause := first(graph.Failed)
	if at := slices.IndexFunc(r.Steps, func(s *Step) bool { return s.Status == graph.Failed && !s.answered }); at >= 0 {
		cause = r.Steps[at]
	}
	if cause.Expired {
		return TimedOut, cause.Error.After(cause.Title + ":")
	}
	return Failed, cause.Error.After(cause.Title + ":")
}
