package api

import (
	"context"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/sync"
)

// A SyncSource is the state of a source that syncs. Its counts are those of the last run.
type SyncSource struct {
	Name         string            `json:"name"`
	Kind         string            `json:"kind" doc:"folder, url, drive, stripe or calendar."`
	Folder       string            `json:"folder,omitempty"`
	Visibility   access.Visibility `json:"visibility" enum:"team,leadership,private"`
	Books        string            `json:"books,omitempty"`
	EveryMinutes int               `json:"every_minutes"`
	State        sync.Health       `json:"state" enum:"unread,ok,stale,failed"`
	Running      bool              `json:"running"`
	Error        string            `json:"error,omitempty" doc:"Why the last run failed, and what to do."`
	LastRun      string            `json:"last_run,omitempty"`
	LastSuccess  string            `json:"last_success,omitempty"`
	NextRun      string            `json:"next_run"`
	sync.Outcome
}

// SyncSources lists the sources that sync.
type SyncSources struct {
	Sources []SyncSource `json:"sources"`
}

type syncAddition struct {
	Body struct {
		Name string `json:"name"`
		sync.Edit
	}
}

type syncChange struct {
	Name string `path:"name"`
	Body sync.Edit
}

func syncSourceOf(status sync.Status) SyncSource {
	source := SyncSource{
		Name:         status.Name,
		Kind:         status.Kind,
		Folder:       status.Where,
		Visibility:   status.Label.Visibility,
		Books:        status.Books,
		EveryMinutes: int(status.Every / time.Minute),
		State:        status.Health,
		Running:      status.Running,
		Error:        status.Problem.Error(),
		LastRun:      zeroIfNil(timeOrNull(status.LastRun)),
		LastSuccess:  zeroIfNil(timeOrNull(status.LastSuccess)),
		NextRun:      Timestamp(status.NextRun),
		Outcome:      status.Outcome,
	}
	source.Skipped = append([]sync.Skipped{}, status.Skipped...)
	source.Offers = append([]sync.Offer{}, status.Offers...)
	source.Notes = append([]string{}, status.Notes...)
	return source
}

// Sync adds the routes of the sources that sync.
func Sync(s *Server, sources *sync.Service) {
	list := func(ctx context.Context, by people.Person, _ *struct{}) (SyncSources, error) {
		all, err := sources.List(ctx, by)
		return SyncSources{List(all, syncSourceOf)}, err
	}
	run := func(ctx context.Context, by people.Person, in *NamePath) (SyncSource, error) {
		status, err := sources.Run(ctx, by, in.Name)
		return syncSourceOf(status), err
	}
	add := func(ctx context.Context, by people.Person, in *syncAddition) (SyncSource, error) {
		status, err := sources.Add(ctx, by, in.Body.Name, in.Body.Edit)
		return syncSourceOf(status), err
	}
	change := func(ctx context.Context, by people.Person, in *syncChange) (SyncSource, error) {
		status, err := sources.Change(ctx, by, in.Name, in.Body)
		return syncSourceOf(status), err
	}
	remove := func(ctx context.Context, by people.Person, in *NamePath) error {
		return sources.Remove(ctx, by, in.Name)
	}
	Route(s, "POST /sync", "Test a new source, and save it if it can be read", add)
	Route(s, "PATCH /sync/{name}", "Change a source's settings", change)
	Action(s, "DELETE /sync/{name}", "Remove a source, and keep its documents", remove)
	Route(s, "GET /sync", "Show the state of each source that syncs", list)
	Route(s, "POST /sync/{name}", "Read a source now, and answer when that is done", run)
}
