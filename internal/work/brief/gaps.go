package brief

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/sync"
)

// The kinds of gap that the last line of a brief names without exception.
const (
	SourceKind  = "source"  // a source that syncs
	ServiceKind = "service" // an MCP server
)

func sourceURL(name string) string { return "/app/documents/sources/named/" + url.PathEscape(name) }

// sourcesOf returns the sources that a person knows of. A local-only one is among them, since its state is no secret.
func sourcesOf(ctx context.Context, sources *sync.Service, p people.Person) ([]sync.Status, error) {
	p.ThroughModel = false
	return sources.List(ctx, p)
}

func isCalendarOf(s sync.Status, p people.Person) bool {
	return s.Kind == "calendar" && s.Label.OwnerID == p.ID
}

// healthOf is stricter with a calendar than its schedule is: one that was read over a day ago does not show today.
func healthOf(s sync.Status, now time.Time) sync.Health {
	if s.Kind == "calendar" && s.Health == sync.Current && now.Sub(s.LastSuccess) > 25*time.Hour {
		return sync.Stale
	}
	return s.Health
}

// SourceGaps returns a Gatherer of the sources that have failed, are stale, or have never been read.
func SourceGaps(sources *sync.Service) Gatherer {
	return func(ctx context.Context, p people.Person, f *Facts) error {
		all, err := sourcesOf(ctx, sources, p)
		for _, s := range all {
			health := healthOf(s, f.now)
			if health == sync.Current {
				continue
			}
			item := Item{Kind: SourceKind, ID: s.Name, Text: "The source " + s.Name, URL: sourceURL(s.Name), Stage: string(health)}
			if isCalendarOf(s, p) {
				// This is news each day, since no brief at all would pass for a free day.
				item.Text, item.Stage = "Your calendar "+s.Name, f.Date
			}
			since := "never read"
			if !s.LastSuccess.IsZero() {
				since = "last read " + s.LastSuccess.In(f.now.Location()).Format(dayFormat+" 15:04")
			}
			switch health {
			case sync.Failed:
				item = item.Because(s.Problem.After("Failed, " + since + "."))
			case sync.Stale:
				item.Note = "stale, " + since
			default:
				item.Note = "connected, but not read yet"
			}
			f.Unchecked = append(f.Unchecked, item)
		}
		return err
	}
}

// services names the MCP servers. They may well hold mail or a calendar, but have no
// common way of reading either, and the brief calls no tool.
func (d *Service) services(_ context.Context, p people.Person, f *Facts) error {
	settings := d.Settings().MCP
	if !settings.Enabled || p.Clearance().Level < access.LevelLeadership {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Servers)) {
		f.Unchecked = append(f.Unchecked, Item{
			Kind: ServiceKind, ID: name, Text: "The service " + name, Note: "connected, but not read for the brief",
		})
	}
	return nil
}
