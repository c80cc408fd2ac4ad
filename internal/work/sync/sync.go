// Package sync keeps documents current with the sources that the settings name. It only reads from
// them, and never erases a document. Each kind of source is a package beside this one; see feed.
//
// Every file is stored in a transaction of its own, so a run that is cut short loses nothing and the
// next goes on from there. One replica does all the runs, and any can ask for one.
package sync

import (
	"cmp"
	"context"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/fetch"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/number"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/sync/feed"
)

// Deps are what a Service works with.
type Deps struct {
	DB        *db.DB
	Queue     *queue.Queue
	Bus       *event.Bus
	Clock     clockwork.Clock
	Log       *slog.Logger
	Config    *config.Store
	People    *people.Store
	Documents *document.Store
	Books     *number.Store
	// Kinds has the opener for each of the keys that config.Source.Kinds names.
	Kinds map[string]feed.Opener
	// Quietly returns a context under which stored documents are not triaged.
	Quietly func(context.Context) context.Context
	// EditFiles runs an edit of the settings, and audits it.
	EditFiles func(ctx context.Context, by people.Person, summary string, edit func() error, settings ...string) error
	// OnRequest leaves out the runs that nobody asked for.
	OnRequest bool
}

// A Service runs the sources.
type Service struct {
	Deps
	fetch *fetch.Client
}

// New returns the service, which starts with the queue.
func New(d Deps) *Service {
	s := &Service{Deps: d}
	s.fetch = fetch.New(func() []string { return d.Config.Current().Security.AllowHosts })
	d.Queue.Solo(Topic, func(ctx context.Context) { d.Queue.TendTasks(ctx, Topic, s.tasks) })
	return s
}

// A source is one entry of the settings.
type source struct {
	config.Source
	name string
	kind string // empty unless it has exactly one
}

func sourceOf(name string, settings config.Source) source {
	src := source{Source: settings, name: name}
	if kinds := settings.Kinds(); len(kinds) == 1 {
		src.kind = kinds[0]
	}
	return src
}

// place tells, without giving a secret away, whether the source has been pointed elsewhere.
func (src source) place() string {
	return feed.Digest([]byte(src.kind + src.Place(src.kind) + src.BaseURL))
}

// setup tells whether any of its settings has changed.
func (src source) setup() string {
	fields := []string{src.place(), src.Key, src.Person, src.Visibility, src.Books, src.Every}
	return feed.Digest([]byte(strings.Join(fields, "\n") + strconv.FormatBool(src.LocalOnly)))
}

func (src source) every() time.Duration {
	every := cmp.Or(src.Every, map[string]string{"folder": "5m", "stripe": "6h"}[src.kind], "30m")
	count, _ := strconv.Atoi(every[:len(every)-1]) // the settings have checked it
	unit := map[byte]time.Duration{'m': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour}[every[len(every)-1]]
	return time.Duration(min(count, 100_000)) * unit
}

// books returns what the source's statements and exports are marked as, or "".
func (src source) books() string {
	switch {
	case src.Books == "off":
		return ""
	case src.kind == "stripe":
		return cmp.Or(src.Books, "actual")
	}
	return src.Books
}

// keeper returns whose source it is.
func (s *Service) keeper(ctx context.Context, src source) (people.Person, error) {
	who := strings.TrimSpace(src.Person)
	if who == "" {
		return s.People.Owner(ctx)
	}
	find := s.People.ByHandle
	if strings.Contains(who, "@") {
		find = s.People.ByEmail
	}
	person, err := find(ctx, who)
	if _, isFault := fault.Message(err); isFault || err == nil && person.Clearance().Level < access.LevelTeam {
		return people.Person{}, fault.Notice{
			Code:    "bad_source",
			Cause:   "It belongs to " + who + ", who is not on the company's roster.",
			Remedy:  "Add them, or change {setting}.",
			Setting: "sync." + src.name + ".person",
		}.Fault(fault.ErrInvalid)
	}
	return person, err
}

func (src source) label(keeper people.Person) access.Label {
	return access.Label{Visibility: access.Visibility(src.Visibility), OwnerID: keeper.ID, LocalOnly: src.LocalOnly}
}

func (s *Service) opener(src source) (feed.Opener, error) {
	open := s.Kinds[src.kind]
	if open == nil {
		return nil, fault.Notice{
			Code:     "bad_source",
			Cause:    "A source needs exactly one of folder, url, drive, stripe and calendar.",
			Remedy:   "Set it up again.",
			Terminal: "Check sync." + src.name + " in " + config.FileName + ", and that any variable it names is set.",
		}.Fault(fault.ErrInvalid)
	}
	return open, nil
}

func (s *Service) setupOf(src source, memo feed.Memo) feed.Setup {
	return feed.Setup{
		Source: src.Source,
		Name:   src.name,
		Home:   s.Config.Home(),
		Zone:   s.Config.Current().Zone(),
		Clock:  s.Clock,
		Fetch:  s.fetch,
		Memo:   memo,
	}
}
