// Package watch follows a changed number to its consequences. When a file or the books change, it works out
// again every figure that used them, records who holds the old ones, and tests the conditions that people
// have put on numbers. It calls no model, and sends or rewrites nothing but its own notices.
package watch

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/engine/shelf"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/number"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/store/scenario"
	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/work/alert"
	"github.com/cabinet/cabinet/internal/work/publish"
)

// Topic is the event published, without content, when corrections or conditions may have changed.
const Topic = "corrections"

// The kinds of this package's own records in the lineage graph.
const (
	findingKind   lineage.Kind = "finding"
	valueKind     lineage.Kind = "corrected_value"
	reopeningKind lineage.Kind = "reopening"
)

// Deps are what a Service is made of.
type Deps struct {
	DB            *db.DB
	Queue         *queue.Queue
	Bus           *event.Bus
	Clock         clockwork.Clock
	Log           *slog.Logger
	Audit         *audit.Log
	Lineage       *lineage.Graph
	Sources       *source.Store
	People        *people.Store
	Company       *company.Store
	Documents     *document.Store
	Tables        *table.Store
	Conversations *conversation.Store
	Memory        *memory.Store
	Scenarios     *scenario.Store
	Outbox        *outbox.Store
	Shelf         *shelf.Shelf
	Alerts        *alert.Service
	Publisher     *publish.Service
	Numbers       *number.Store
	// Recipient names whoever reads an outbox destination.
	Recipient func(ctx context.Context, destination string) string
	// Wrote reports whether a message was sent from a conversation that the clearance may see.
	Wrote func(ctx context.Context, c access.Clearance, m outbox.Message) bool
	// Literal returns Markdown that shows a text as it is.
	Literal func(string) string
	// URL returns the server's address.
	URL func() string
}

// A Service finds corrections and tests conditions.
type Service struct {
	Deps
	working chan struct{} // is full while this process follows changes
	cells   sync.Map      // what cellsIn has worked out, since every turn asks for it
}

// New returns the service, and has it follow every change to a document.
func New(deps Deps) *Service {
	s := &Service{Deps: deps, working: make(chan struct{}, 1)}
	s.Lineage.Handle(findingKind, lineage.Table("findings"))
	s.Lineage.Handle(valueKind, lineage.Table("corrected_values"))
	s.Lineage.Handle(reopeningKind, lineage.Table("reopenings"))
	s.Documents.OnChange(s.followDocument)
	s.Numbers.OnChange(s.followBooks)
	s.Memory.SetFooting(s.footing)
	s.Queue.Tend(following, s.tend)
	return s
}

// link records what a new row was made from, so that it is hidden and erased with that.
func (s *Service) link(ctx context.Context, tx *db.Tx, table string, node lineage.Node, from []lineage.Ref) error {
	label, err := s.Lineage.Add(ctx, tx, node, lineage.Used(from...)...)
	if err != nil || label == node.Label {
		return err
	}
	return lineage.Table(table).Relabel(ctx, tx, node.Ref, label)
}

// relabel gives a row a label of its own, within any restriction on what it was made from.
func (s *Service) relabel(ctx context.Context, tx *db.Tx, table string, ref lineage.Ref, label access.Label) error {
	label, err := s.Lineage.Relabel(ctx, tx, ref, label)
	if err != nil {
		return err
	}
	return lineage.Table(table).Relabel(ctx, tx, ref, label)
}

func (s *Service) announce(tx *db.Tx, label access.Label) {
	tx.AfterCommit(func() { s.Bus.Publish(Topic, label, nil) })
}

// anyColleague is the label of what tells nothing of its own. Whatever it is about still decides who sees it.
var anyColleague = access.Label{Visibility: access.Team}

var leadership = access.Clearance{Level: access.LevelLeadership}

// leaderAs returns a clearance that sees all that leadership does, and what is private to one person.
func leaderAs(personID int64) access.Clearance {
	return access.Clearance{Level: access.LevelLeadership, PersonID: personID}
}

// readerOf returns the widest clearance that a reader of something can have.
func (s *Service) readerOf(ctx context.Context, label access.Label) (access.Clearance, error) {
	if label.Visibility != access.Private {
		return leadership, nil
	}
	return s.clearanceOf(ctx, label.OwnerID)
}

// clearanceOf returns a person's clearance. One who has left the roster sees nothing.
func (s *Service) clearanceOf(ctx context.Context, personID int64) (access.Clearance, error) {
	person, err := s.People.Get(ctx, personID)
	if errors.Is(err, fault.ErrNotFound) {
		return access.Clearance{}, nil
	}
	return person.Clearance(), err
}
