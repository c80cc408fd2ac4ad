// Package publish takes a deliverable from its first text to its readers. It checks each version,
// revises it, says what stands in the way of sending it, and hands it out as a file, a link or a message.
package publish

import (
	"context"

	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/singleflight"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/store/table"
)

// Deps are what a Service is made of.
type Deps struct {
	Store         *deliverable.Store
	Engine        *turn.Engine
	DB            *db.DB
	Queue         *queue.Queue
	Clock         clockwork.Clock
	Audit         *audit.Log
	Settings      func() *config.Settings
	Lineage       *lineage.Graph
	Sources       *source.Store
	Documents     *document.Store
	Tables        *table.Store
	Conversations *conversation.Store
	People        *people.Store
	Company       *company.Store
	Outbox        *outbox.Store
	Meter         *budget.Meter
	// URL returns the base of links to Cabinet.
	URL func() string
	// Reach returns how a file gets to a person: by mail if it can, or else on a chat service.
	Reach func(people.Person) (deliverable.Recipient, bool)
	// Differences returns where the company's books do not tie out.
	Differences func(context.Context, access.Clearance) ([]Difference, error)
}

// A Service writes, checks and hands out deliverables.
type Service struct {
	Deps
	// Reassess, if set, may lower a version's figures each time that it is read, as when a source has been corrected since.
	Reassess func(ctx context.Context, c access.Clearance, id string, version int64, report *figure.Report) error

	checking singleflight.Group // by version, so that two readers pay for one second reading
}

// New returns the service, and registers its job and its kind of record.
func New(deps Deps) *Service {
	s := &Service{Deps: deps}
	queue.Handle(s.Queue, s.checkLater)
	handler := s.Store.Handler()
	handler.Tidy = s.forgetFacts
	s.Lineage.Handle(deliverable.Kind, handler)
	return s
}

// changeable returns a deliverable that the person may change.
func (s *Service) changeable(ctx context.Context, by people.Person, id string) (deliverable.Deliverable, error) {
	d, err := s.Store.Get(ctx, by.Clearance(), id)
	if err == nil && !d.MayChange(by.Clearance()) {
		err = fault.Forbidden("Only its author, or someone in leadership, may change this deliverable or pass it on.")
	}
	return d, err
}

// change lets edit change a locked deliverable on a person's behalf, and records that they did.
func (s *Service) change(
	ctx context.Context, by people.Person, id, did string, edit func(*db.Tx, *deliverable.Deliverable) error,
) error {
	if _, err := s.changeable(ctx, by, id); err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		d, err := s.Store.Lock(ctx, tx, id)
		if err != nil {
			return err
		}
		if err := edit(tx, &d); err != nil {
			return err
		}
		s.audit(ctx, tx, d, by, did)
		return nil
	})
}

// audit names no title, since the entry outlives the deliverable.
func (s *Service) audit(ctx context.Context, tx *db.Tx, d deliverable.Deliverable, by people.Person, did string) {
	s.Audit.RecordTx(ctx, tx, audit.Event{
		Type: "deliverable", Actor: "user", Summary: did, Label: d.Label,
		Details: map[string]any{"deliverable_id": d.ID, "person_id": by.ID, "version": d.Latest},
	})
}

// Deletion says what Delete would erase and keep, with the same arguments.
func (s *Service) Deletion(ctx context.Context, by people.Person, id string, also ...string) (lineage.Plan, error) {
	d, err := s.changeable(ctx, by, id)
	if err != nil {
		return lineage.Plan{}, err
	}
	return s.Lineage.Plan(ctx, by.Clearance(), []lineage.Ref{d.Ref()}, also)
}

// Delete erases a deliverable with its versions and links, and the records that are ticked as in lineage.Graph.Plan.
func (s *Service) Delete(ctx context.Context, by people.Person, id string, also ...string) error {
	if _, err := s.changeable(ctx, by, id); err != nil {
		return err
	}
	ticked, err := s.Lineage.Ticked(ctx, by.Clearance(), []lineage.Ref{deliverable.Ref(id)}, also)
	if err != nil {
		return err
	}
	return s.change(ctx, by, id, "Deleted a deliverable", func(tx *db.Tx, d *deliverable.Deliverable) error {
		if _, err := s.Store.Remove(ctx, tx, id); err != nil {
			return err
		}
		return s.Lineage.Delete(ctx, tx, append(ticked, d.Ref())...)
	})
}
