// Package alert decides which inbound events deserve someone's attention, and
// tells them. An event is stored before anything else happens to it: one over
// the rate limit waits, and one that triage cannot judge is shown as untriaged.
package alert

import (
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
)

// Topic is the event published, with a Change, when an alert appears or changes.
const Topic = "alert"

// A Change says which alert to read again. With an ID of 0, several have changed.
type Change struct {
	ID int64 `json:"id"`
	// Notify asks a page to draw attention to it. Such an event is private to one person, and follows their preferences.
	Notify bool `json:"notify,omitempty"`
}

// A Severity says how soon an alert needs attention.
type Severity string

// The severities.
const (
	Low    Severity = "low"
	Medium Severity = "medium"
	High   Severity = "high"
	Urgent Severity = "urgent"
)

// Severities returns them all, the lowest first.
func Severities() []Severity { return []Severity{Low, Medium, High, Urgent} }

// rank is -1 for anything but a severity.
func (s Severity) rank() int { return slices.Index(Severities(), s) }

// A Status is where an event or its alert stands. The values are public.
type Status string

// The statuses of an event that is no alert, then those of an open alert, then those of a closed one.
const (
	Waiting    Status = "waiting"
	Triaging   Status = "triaging"
	Suppressed Status = "suppressed" // triage saw no need for an alert
	Merged     Status = "merged"     // it repeats an open alert

	Unread Status = "unread"
	Read   Status = "read"

	Acknowledged Status = "ack"
	Dismissed    Status = "dismissed"
	Resolved     Status = "resolved"
	Expired      Status = "expired"

	deleted Status = "deleted" // only its key is left, against duplicates
)

// Open reports whether the alert still wants attention.
func (s Status) Open() bool { return s == Unread || s == Read }

// Closed reports whether the alert has been dealt with.
func (s Status) Closed() bool {
	return slices.Contains([]Status{Acknowledged, Dismissed, Resolved, Expired}, s)
}

// An Event is something that happened and may deserve an alert.
type Event struct {
	Source     string // such as "email", "slack" or "document"
	ExternalID string
	// Namespace keeps apart the ids of senders who must not be able to shadow each other's events.
	Namespace           string
	From, Subject, Text string
	Label               access.Label // leadership, if empty
	// Passing marks what is stored elsewhere, as a document or an answered message is. It yields
	// to other events, and is not looked at while triage is off.
	Passing  bool
	AuthorID int64 // who wrote it, and so needs no message about it
	// MadeFrom is what it reports on, such as a document. It is for Submit, and is not read back.
	MadeFrom       []lineage.Ref
	ConversationID string // whose deletion takes the alert along
}

// An Alert is an event with what triage and people have made of it. Its text derives from outside content.
type Alert struct {
	ID int64
	Event
	Status          Status
	Untriaged       bool
	Reason          fault.Notice // why it is untriaged or suppressed
	Severity        Severity
	Headline, Body  string
	SuggestedAction string
	Topics          []string
	DedupKey        string
	MergedInto      int64
	Occurrences     int
	SnoozedUntil    time.Time
	Feedback        string // Useful, NotUseful or empty
	FeedbackNote    string
	// Attempted are the channels that it was handed to, and Delivered those that took it.
	Attempted, Delivered  []string
	CreatedAt, LastSeenAt time.Time
}

// Deps are what a Service is made of.
type Deps struct {
	Lineage       *lineage.Graph
	Engine        *turn.Engine
	DB            *db.DB
	Queue         *queue.Queue
	Bus           *event.Bus
	Clock         clockwork.Clock
	Audit         *audit.Log
	Settings      func() *config.Settings
	Conversations *conversation.Store
	Outbox        *outbox.Store
	People        *people.Store
	Company       *company.Store
	Model         llm.Completer
	Memory        *memory.Store
	FastModels    func() []string
	// Reach returns a person's outbox destination on a channel, or on their preferred one for "", and that channel's name.
	Reach func(p people.Person, channel string) (destination, name string, ok bool)
	// Literal returns Markdown that shows the text as it is.
	Literal func(text string) string
	// URL returns the server's address.
	URL func() string
}

// A Service takes in events and keeps alerts.
type Service struct{ Deps }

// The names of the timed loops.
const (
	admitting  = "alert-events"
	delivering = "alert-holds"
)

// New returns the service, and registers its job with the queue.
func New(deps Deps) *Service {
	s := &Service{deps}
	queue.Handle(s.Queue, s.triage)
	s.Lineage.Handle(lineage.Alert, lineage.Handler{Describe: s.describe, Relabel: s.relabel, Erase: s.erase})
	return s
}

// Tend makes this process triage events and deliver alerts. Without it they are only stored.
func (s *Service) Tend() {
	s.Queue.Tend(admitting, s.admit)
	s.Queue.Tend(delivering, s.deliver)
}

func (s *Service) announce(tx *db.Tx, label access.Label, change Change) {
	tx.AfterCommit(func() { s.Bus.Publish(Topic, label, change) })
}
