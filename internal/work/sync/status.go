package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A Health is a source's state in one word. The values are public.
type Health string

// The states.
const (
	Unread  Health = "unread" // it has not been read yet
	Current Health = "ok"
	Stale   Health = "stale" // it has missed two runs, and at least an hour
	Failed  Health = "failed"
)

// A Status is what there is to know of a source. It holds no secret.
type Status struct {
	Name, Kind string
	// Where is a folder's path, and empty for the other kinds.
	Where string
	// Label is that of what the source brings. Its OwnerID is the person whose source it is.
	Label   access.Label
	Books   string
	Every   time.Duration
	Health  Health
	Running bool
	Problem fault.Notice

	LastRun, LastSuccess, NextRun time.Time
	// Outcome is that of the last run.
	Outcome
}

// An Outcome is what one run did.
type Outcome struct {
	Files     int `json:"files" doc:"The documents that the source keeps current."`
	Read      int `json:"read" doc:"The files whose content the last run fetched."`
	Added     int `json:"added"`
	Changed   int `json:"changed"`
	Renamed   int `json:"renamed"`
	Gone      int `json:"gone"`
	InBooks   int `json:"in_books"`
	SkipCount int `json:"skipped_count"`

	Skipped []Skipped `json:"skipped" doc:"The first 200."`
	Offers  []Offer   `json:"offers" doc:"Files that a person may add to the books, such as a model as the budget."`
	Notes   []string  `json:"notes"`
}

// Summary words the counts.
func (o Outcome) Summary() string {
	var parts []string
	counts := []int{o.Added, o.Changed, o.Renamed, o.Gone}
	for i, word := range []string{"added", "changed", "renamed", "gone"} {
		if counts[i] > 0 {
			parts = append(parts, fmt.Sprint(counts[i], " ", word))
		}
	}
	summary := cmp.Or(strings.Join(parts, ", "), "nothing new") + "."
	if o.InBooks > 0 {
		summary += fmt.Sprintf(" In the books: %d.", o.InBooks)
	}
	return summary
}

// A Skipped is a file that was left out.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func (o *Outcome) skip(path, reason string) {
	const mostListed = 200
	o.SkipCount++
	if len(o.Skipped) < mostListed {
		o.Skipped = append(o.Skipped, Skipped{Path: path, Reason: reason})
	}
}

// List returns the sources that a person may see, by name. The owner, who has the settings, sees that each exists.
func (s *Service) List(ctx context.Context, by people.Person) ([]Status, error) {
	var all []Status
	for _, name := range slices.Sorted(maps.Keys(s.Config.Current().Sync)) {
		status, err := s.Status(ctx, by, name)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		all = append(all, status)
	}
	return all, nil
}

// Status returns one of the sources that List does.
func (s *Service) Status(ctx context.Context, by people.Person, name string) (Status, error) {
	missing := fault.NotFound("There is no source named %q, or it is not shared with you.", name)
	settings, exists := s.Config.Current().Sync[name]
	if !exists {
		return Status{}, missing
	}
	src := sourceOf(name, settings)
	keeper, err := s.keeper(ctx, src)
	if err != nil && !errors.Is(err, fault.ErrInvalid) {
		return Status{}, err
	}
	label := src.label(keeper)
	sees := by.Clearance().Sees(label)
	if !sees && by.Role != access.RoleOwner {
		return Status{}, missing
	}
	st, err := s.stateOf(ctx, name)
	if err != nil {
		return Status{}, err
	}
	status := st.status(src, s.Clock.Now())
	status.Label = label
	if !sees {
		status.Skipped, status.Notes = nil, nil
	}
	status.Offers, err = s.stillOffered(ctx, by.Clearance(), status.Offers)
	return status, err
}

func (st state) status(src source, now time.Time) Status {
	next := st.due(src)
	if next.Before(now) {
		next = now
	}
	return Status{
		Name:        src.name,
		Kind:        src.kind,
		Where:       src.Folder,
		Books:       src.books(),
		Every:       src.every(),
		Health:      st.health(src, now),
		Running:     st.running,
		Problem:     st.problem,
		LastRun:     st.ran,
		LastSuccess: st.succeeded,
		NextRun:     next,
		Outcome:     st.outcome,
	}
}

func (st state) health(src source, now time.Time) Health {
	switch {
	case !st.problem.IsZero():
		return Failed
	case st.succeeded.IsZero() || st.place != src.place():
		return Unread
	case now.Sub(st.succeeded) > src.every()+max(src.every(), time.Hour):
		return Stale
	}
	return Current
}
