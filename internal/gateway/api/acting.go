package api

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// repeatedReadWindow is how long the same read as the same person counts as one. A front end polls.
const repeatedReadWindow = 10 * time.Minute

// actAs returns the person whom the owner names in x-caller-email, and records the request where
// that person can see it. A request that cannot be recorded is refused.
func (s *Server) actAs(r *http.Request, owner people.Person, email string) (people.Person, error) {
	person, err := s.People.ByEmail(r.Context(), email)
	if err != nil || person.ID == owner.ID {
		return person, err
	}
	person.ActedBy = owner.Name
	now := s.Clock.Now()
	read := fmt.Sprint(person.ID, r.URL.Path)
	if r.Method == http.MethodGet && s.recordedReads.has(read, now) {
		return person, nil
	}
	if s.Audit.Record(r.Context(), actedAsEvent(r, owner, person)) == 0 {
		return people.Person{}, fault.Unavailable("Acting as another person must be recorded, and the audit log cannot be written.")
	}
	if r.Method == http.MethodGet {
		s.recordedReads.add(read, now)
	}
	if s.OnActedAs != nil {
		err = s.OnActedAs(r.Context(), person)
	}
	return person, err
}

// actedAsEvent names the route and not the address, which may hold a file's name. It belongs to no
// conversation, so deleting one does not erase who read it.
func actedAsEvent(r *http.Request, owner, person people.Person) audit.Event {
	route := r.Method + " " + strings.TrimPrefix(r.Pattern, r.Method+" ")
	details := map[string]any{"person_id": person.ID, "route": route}
	if id := r.PathValue("id"); id != "" {
		details["id"] = id
	}
	return audit.Event{
		Type:    audit.ActedAs,
		Actor:   owner.Name,
		Summary: fmt.Sprintf("%s acted as %s: %s", owner.Name, person.Name, route),
		Details: details,
		Label:   access.PrivateTo(person.ID),
	}
}

// recentReads remembers which reads have been recorded in the current window.
type recentReads struct {
	mu    sync.Mutex
	since time.Time
	seen  map[string]bool
}

func (r *recentReads) has(read string, now time.Time) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return now.Sub(r.since) < repeatedReadWindow && r.seen[read]
}

func (r *recentReads) add(read string, now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now.Sub(r.since) >= repeatedReadWindow {
		r.since = now
		r.seen = map[string]bool{}
	}
	r.seen[read] = true
}

type actedAsQuery struct {
	Limit  int `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Offset int `query:"offset" minimum:"0" maximum:"1000000000"`
}

type actedAsList struct {
	Items []AuditEvent `json:"items"`
}

func (s *Server) actedAs(ctx context.Context, by people.Person, in *actedAsQuery) (actedAsList, error) {
	events, err := s.Audit.ActedAs(ctx, by.ID, in.Limit, in.Offset)
	return actedAsList{List(events, auditEventOf)}, err
}
