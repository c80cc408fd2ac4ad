package api

import (
	"context"
	"net/http"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/watch"
	"github.com/cabinet/cabinet/internal/work/watch/condition"
)

// MemoryFacts are what every kind of memory shows.
type MemoryFacts struct {
	ID         int64             `json:"id"`
	Department string            `json:"department"`
	SessionID  string            `json:"session_id"`
	Visibility access.Visibility `json:"visibility" enum:"team,leadership,private"`
	Timestamp  string            `json:"timestamp"`
	CreatedAt  string            `json:"created_at"`
	UpdatedAt  string            `json:"updated_at"`
}

// MemoryFields are what a PATCH may change. Each kind reads its own.
type MemoryFields struct {
	Domain        *string `json:"domain,omitempty" doc:"Of a decision or advice."`
	Summary       *string `json:"summary,omitempty" doc:"Of a decision, an initiative or a commitment."`
	Rationale     *string `json:"rationale,omitempty"`
	Outcome       *string `json:"outcome,omitempty"`
	Tags          *string `json:"tags,omitempty"`
	ReviewOn      *string `json:"review_on,omitempty" doc:"A decision's review date as YYYY-MM-DD, or empty."`
	Supersedes    *int64  `json:"supersedes,omitempty" doc:"The earlier decision that this one replaces, or 0."`
	Title         *string `json:"title,omitempty"`
	Status        *string `json:"status,omitempty" doc:"active, planned, paused or completed; for a commitment open, done or dropped."`
	QuerySummary  *string `json:"query_summary,omitempty"`
	AdviceSummary *string `json:"advice_summary,omitempty"`
	Owner         *string `json:"owner,omitempty" doc:"Who made a commitment."`
	DueDate       *string `json:"due_date,omitempty" doc:"As YYYY-MM-DD, or empty."`
	Key           *string `json:"key,omitempty"`
	Content       *string `json:"content,omitempty"`
}

// of points the fields of m's kind at m, and its date at due.
func (f *MemoryFields) of(m *memory.Memory, due *string) *MemoryFields {
	switch m.Kind {
	case memory.Decision:
		*f = MemoryFields{Domain: &m.Domain, Summary: &m.Summary, Rationale: &m.Rationale, Outcome: &m.Outcome, Tags: &m.Tags, ReviewOn: due, Supersedes: &m.Supersedes}
	case memory.Initiative:
		*f = MemoryFields{Title: &m.Title, Status: &m.Status, Summary: &m.Summary}
	case memory.Advice:
		*f = MemoryFields{Domain: &m.Domain, QuerySummary: &m.Title, AdviceSummary: &m.Summary}
	case memory.Commitment:
		*f = MemoryFields{Summary: &m.Summary, Status: &m.Status, Owner: &m.Assignee, DueDate: due}
	case memory.Note:
		*f = MemoryFields{Key: &m.Title, Content: &m.Summary}
	}
	return f
}

func (f *MemoryFields) texts() []*string {
	return []*string{f.Domain, f.Summary, f.Rationale, f.Outcome, f.Tags, f.ReviewOn, f.Title, f.Status, f.QuerySummary, f.AdviceSummary, f.Owner, f.DueDate, f.Key, f.Content}
}

func dueDate(m memory.Memory) string {
	if m.Due.IsZero() {
		return ""
	}
	return m.Due.Format(time.DateOnly)
}

type memoryObject struct {
	MemoryFacts
	MemoryFields
	SupersededBy  int64  `json:"superseded_by,omitempty"`
	OwnerID       int64  `json:"owner_person_id,omitempty"`
	Agent         string `json:"agent,omitempty" doc:"Whose note it is."`
	SourceDeleted bool   `json:"source_deleted,omitempty" doc:"Something that it drew on has been deleted."`
	MemorySharing
	Conditions []Condition `json:"conditions,omitzero" doc:"Of a decision: what must stay true."`
	Reopened   *bool       `json:"reopened,omitempty" doc:"Of a decision: a condition broke, or a figure that it used was corrected."`
}

// MemorySharing says whose a memory is, and for whom it stands.
type MemorySharing struct {
	Author     string   `json:"author,omitempty"`
	AuthorID   int64    `json:"author_person_id,omitempty"`
	Quote      string   `json:"quote,omitempty" doc:"The words that it was taken from. Others get them only with share_quote."`
	ShareQuote bool     `json:"share_quote,omitempty"`
	Proposes   int64    `json:"proposes,omitempty" doc:"The memory that this one would supersede if it were accepted."`
	Proposal   string   `json:"proposal,omitempty" enum:"open,declined"`
	LocalOnly  bool     `json:"local_only,omitempty"`
	Notices    []string `json:"notices,omitempty"`
}

func sharingOf(m memory.Memory) MemorySharing {
	view := MemorySharing{
		Author: m.Author, AuthorID: m.PersonID, Quote: m.Quote, ShareQuote: m.QuoteShared, Proposes: m.Proposes, LocalOnly: m.Label.LocalOnly,
	}
	if m.Declined {
		view.Proposal = "declined"
	} else if m.Pending() {
		view.Proposal = "open"
	}
	return view
}

type memories struct {
	store *memory.Store
	watch *watch.Service
}

// noticed returns the public form of a memory with its notices, unless there was an error.
func (h memories) noticed(ctx context.Context, by people.Person, m memory.Memory, err error) (memoryObject, error) {
	if err != nil {
		return memoryObject{}, err
	}
	view := memoryOf(m)
	notices, err := h.store.Notices(ctx, by.Clearance(), m)
	view.Notices = List(notices, memory.Remark.String)
	if err != nil || m.Kind != memory.Decision {
		return view, err
	}
	conditions, err := h.watch.ConditionsOf(ctx, by.Clearance(), m.ID)
	view.Conditions, view.Reopened = List(conditions, conditionOf), &m.Reopened
	return view, err
}

// save stores a memory by calling write, and then the conditions that came with it. If one is wrong, nothing is stored.
func (h memories) save(
	ctx context.Context, by people.Person, kind memory.Kind, edit memoryEdit, write func() (memory.Memory, error),
) (memoryObject, error) {
	if edit.Conditions != nil && kind != memory.Decision {
		return memoryObject{}, fault.Invalid("Only a decision can have conditions.")
	}
	h.watch.CatchUp(ctx)
	prepared, err := h.watch.PrepareAll(ctx, by.Clearance(), edit.Conditions)
	if err != nil {
		return memoryObject{}, err
	}
	m, err := write()
	if err == nil && edit.Conditions != nil {
		err = h.watch.SetConditions(ctx, by.Clearance(), m.ID, prepared)
	}
	// Whoever restricts a memory may no longer see it, and still gets what they wrote.
	if again, unseen := h.store.Get(ctx, by.Clearance(), m.ID); unseen == nil {
		m = again
	}
	return h.noticed(ctx, by, m, err)
}

func memoryOf(m memory.Memory) memoryObject {
	return memoryObject{
		MemoryFacts{m.ID, m.Department, m.ConversationID, m.Label.Visibility, Timestamp(m.CreatedAt), Timestamp(m.CreatedAt), Timestamp(m.UpdatedAt)},
		*new(MemoryFields).of(&m, new(dueDate(m))), m.SupersededBy, m.AssigneeID, m.Agent, m.Marked, sharingOf(m), nil, nil,
	}
}

type memoryDeletion struct {
	IDPath
	Ticks
}

type memoryEdit struct {
	MemoryFields
	Visibility *string `json:"visibility,omitempty" doc:"team, leadership or private."`
	ShareQuote *bool   `json:"share_quote,omitempty" doc:"Whether others also get the words that it was taken from."`

	Conditions []condition.Condition `json:"conditions,omitempty" doc:"Of a decision: all that must stay true. An empty list removes them."`
}

func (e memoryEdit) apply(m *memory.Memory) (err error) {
	due, owner := dueDate(*m), m.Assignee
	target := new(MemoryFields).of(m, &due)
	given := e.texts()
	for i, field := range target.texts() {
		if field != nil && given[i] != nil {
			*field = *given[i]
		}
	}
	if target.Supersedes != nil && e.Supersedes != nil {
		m.Supersedes = *e.Supersedes
	}
	if e.ShareQuote != nil {
		m.QuoteShared = *e.ShareQuote
	}
	if m.Assignee != owner {
		m.AssigneeID = 0
	}
	if m.Due, err = time.Parse(time.DateOnly, due); err != nil && due != "" {
		return fault.Invalid("Write the date as YYYY-MM-DD, or leave it empty.")
	}
	if e.Visibility != nil {
		var ok bool
		if m.Label.Visibility, ok = access.ParseVisibility(*e.Visibility); !ok {
			return fault.Invalid("visibility must be team, leadership or private.")
		}
	}
	return nil
}

type memoryChanges struct {
	IDPath
	Body memoryEdit
}

// Memories adds the routes under /memories.
func Memories(s *Server, store *memory.Store, watcher *watch.Service) {
	h := memories{store, watcher}
	for _, family := range []struct {
		name string
		kind memory.Kind
	}{{"decisions", memory.Decision}, {"initiatives", memory.Initiative}, {"advice", memory.Advice}, {"commitments", memory.Commitment}, {"notes", memory.Note}} {
		at, kind := " /memories/"+family.name, family.kind
		get := func(ctx context.Context, by people.Person, in *IDPath) (memoryObject, error) {
			watcher.CatchUp(ctx)
			m, err := store.Get(ctx, by.Clearance(), in.ID)
			if err == nil && m.Kind != kind {
				err = fault.NotFound("There is no such memory, or it is not shared with you.")
			}
			return h.noticed(ctx, by, m, err)
		}
		Route(s, http.MethodGet+at, "List "+family.name+", the newest first", func(ctx context.Context, by people.Person, _ *None) ([]memoryObject, error) {
			watcher.CatchUp(ctx)
			found, err := store.List(ctx, by.Clearance(), memory.Filter{Kind: kind, History: true})
			views := make([]memoryObject, len(found))
			for i, m := range found {
				views[i], err = h.noticed(ctx, by, m, err)
			}
			return views, err
		})
		if kind != memory.Note { // a note belongs to the agent that wrote it
			Route(s, http.MethodPost+at, "Add to the "+family.name, func(ctx context.Context, by people.Person, in *struct{ Body memoryEdit }) (memoryObject, error) {
				m := memory.Memory{Kind: kind, PersonID: by.ID, Author: by.Name, Label: access.Label{Visibility: access.Leadership, OwnerID: by.ID}}
				if err := in.Body.apply(&m); err != nil {
					return memoryObject{}, as422(err)
				}
				view, err := h.save(ctx, by, kind, in.Body, func() (memory.Memory, error) { return store.Save(ctx, by.Clearance(), m) })
				return view, as422(err)
			}, ForLeadership, Status(http.StatusCreated))
		}
		Route(s, http.MethodGet+at+"/{id}", "Get one of the "+family.name, get)
		Route(s, http.MethodPatch+at+"/{id}", "Edit or share one of the "+family.name, func(ctx context.Context, by people.Person, in *memoryChanges) (memoryObject, error) {
			if _, err := get(ctx, by, &in.IDPath); err != nil {
				return memoryObject{}, err
			}
			return h.save(ctx, by, kind, in.Body, func() (memory.Memory, error) {
				return store.Update(ctx, by.Clearance(), in.ID, in.Body.apply)
			})
		})
		for _, verdict := range []string{"accept", "decline"} {
			summary := "Answer a proposal among the " + family.name + ": " + verdict
			Route(s, http.MethodPost+at+"/{id}/"+verdict, summary, func(ctx context.Context, by people.Person, in *IDPath) (memoryObject, error) {
				if _, err := get(ctx, by, in); err != nil {
					return memoryObject{}, err
				}
				m, err := store.Answer(ctx, by.Clearance(), in.ID, verdict == "accept")
				return h.noticed(ctx, by, m, err)
			})
		}
		Route(s, http.MethodGet+at+"/{id}/deletion", "List what deleting one of the "+family.name+" would erase and keep",
			func(ctx context.Context, by people.Person, in *memoryDeletion) (Deletion, error) {
				if _, err := get(ctx, by, &in.IDPath); err != nil {
					return Deletion{}, err
				}
				return deletionOf(store.Deletion(ctx, by.Clearance(), in.ID, in.Also...))
			})
		Action(s, http.MethodDelete+at+"/{id}", "Delete one of the "+family.name, func(ctx context.Context, by people.Person, in *memoryDeletion) error {
			if _, err := get(ctx, by, &in.IDPath); err != nil {
				return err
			}
			return store.Delete(ctx, by.Clearance(), in.ID, in.Also...)
		})
	}
}
