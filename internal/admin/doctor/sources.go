package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/app"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/fetch"
	"github.com/cabinet/cabinet/internal/work/sync"
	"github.com/cabinet/cabinet/internal/work/sync/feed"
)

// sources tests each source that syncs, and says how its runs have gone.
func (e exam) sources(ctx context.Context) (found []Finding) {
	for _, name := range slices.Sorted(maps.Keys(e.settings.Sync)) {
		check, settings := "source "+name, e.settings.Sync[name]
		if len(settings.Kinds()) != 1 {
			const detail = "It needs exactly one of folder, url, drive, stripe and calendar."
			found = append(found, Finding{check, Fail, detail, "Correct sync." + name + ", and set any variable that it names."})
			continue
		}
		if err := e.trySource(ctx, name, settings); err != nil {
			detail, _ := fault.Message(err)
			found = append(found, Finding{check, Fail, detail, "Once that is mended, run: cabinet sync " + name})
			continue
		}
		found = append(found, e.judgeSource(check, e.sourceStatus(ctx, name, settings)))
	}
	return found
}

func (e exam) trySource(ctx context.Context, name string, settings config.Source) error {
	kind := settings.Kinds()[0]
	open := app.SourceKinds()[kind]
	if open == nil || e.Offline && kind != "folder" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, feed.Patience)
	defer cancel()
	return feed.Try(ctx, open, feed.Setup{
		Source: settings,
		Name:   name,
		Home:   e.Store.Home(),
		Zone:   e.settings.Zone(),
		Clock:  clockwork.NewRealClock(),
		Fetch:  fetch.New(func() []string { return e.settings.Security.AllowHosts }),
	})
}

// sourceStatus takes a database that is absent, old or damaged to mean that nothing was read. Another check reports on it.
func (e exam) sourceStatus(ctx context.Context, name string, settings config.Source) sync.Status {
	unread := sync.Status{Name: name, Health: sync.Unread}
	database, err := db.Attach(e.Store.Path("cabinet.db"), e.settings.Database.URL)
	if err != nil {
		return unread
	}
	defer database.Close()
	status, err := sync.Inspect(ctx, database, name, settings, e.Now)
	if err != nil {
		return unread
	}
	return status
}

func (e exam) judgeSource(check string, status sync.Status) Finding {
	when := func(t time.Time) string {
		if t.IsZero() {
			return "never"
		}
		return t.In(e.settings.Zone()).Format("2006-01-02 15:04")
	}
	next := "when the server starts"
	if e.Running {
		next = when(cmp.Or(status.NextRun, e.Now))
	}
	detail := fmt.Sprintf("Last success: %s. Next run: %s.", when(status.LastSuccess), next)
	if status.SkipCount > 0 {
		first := status.Skipped[0]
		detail += fmt.Sprintf(" Skipped %d, such as %s: %s", status.SkipCount, first.Path, first.Reason)
	}
	remedy := "Run: cabinet sync " + status.Name
	switch status.Health {
	case sync.Failed:
		return Finding{check, Fail, "Its last run failed. " + status.Problem.Error() + " " + detail, remedy}
	case sync.Unread:
		return Finding{check, Warn, "It has not been read yet. Next run: " + next + ".", remedy}
	case sync.Stale:
		return Finding{check, Warn, "It is overdue. " + detail, remedy}
	}
	return ok(check, "%s", detail)
}
