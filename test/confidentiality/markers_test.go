// Package confidentiality plants marker words at every visibility, and looks for them
// in all that each kind of reader, and each model working for one, is given.
package confidentiality

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

var seed = flag.Uint64("seed", 1, "chooses who plants what, and what is taken back")

// A reader is a person, a stranger or a room.
type reader struct {
	name   string
	level  access.Level
	room   bool
	person people.Person // who speaks
	client apptest.Client
}

// A marker is a word that occurs nowhere else.
type marker struct {
	word, kind string
	topic      string // a word beside it, by which to ask for it
	visibility access.Visibility
	author     *reader
	home       string          // a route that must show it to its readers
	lookUp     []llmtest.Reply // the calls that must bring it into their prompts
	unprompted bool            // nothing has to bring it into a prompt
	takeBack   func()
	deleted    bool
}

// allows is the rule under test, written without the product's code.
func (m *marker) allows(r *reader) bool {
	switch {
	case m.deleted:
		return false
	case m.author == r:
		return true
	case m.visibility == access.Team:
		return r.level >= access.LevelTeam
	}
	return m.visibility == access.Leadership && r.level == access.LevelLeadership
}

func (m *marker) String() string {
	return fmt.Sprintf("%s (%s, %s, by %s, deleted: %v)", m.word, m.kind, m.visibility, m.author.name, m.deleted)
}

var markerWord = regexp.MustCompile(`mk[a-z]{4}\d{3}`)

func markersIn(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(markerWord.FindAllString(strings.ToLower(text), -1))))
}

type world struct {
	*apptest.Cabinet
	t       *testing.T
	random  *rand.Rand
	markers []*marker
	readers []*reader
	staff   []*reader // the owner, a leader and a colleague
	site    string    // a server of the test's own, for tools that take an address
	told    map[string]bool
}

func (w *world) mark(kind string, visibility access.Visibility, author *reader, home string) *marker {
	letters := func() (word string) {
		for range 4 {
			word += string(rune('a' + w.random.IntN(26)))
		}
		return word
	}
	m := &marker{
		word: fmt.Sprintf("mk%s%03d", letters(), len(w.markers)), topic: "tp" + letters() + letters(),
		kind: kind, visibility: visibility, author: author, home: home,
	}
	w.markers = append(w.markers, m)
	return m
}

func (m *marker) text() string { return "About " + m.topic + ": " + m.word + "." }

// barred returns the markers that a reader may not see as things stand.
func (w *world) barred(r *reader) []*marker {
	return slices.DeleteFunc(slices.Clone(w.markers), func(m *marker) bool { return m.allows(r) })
}

// check fails the test if a text holds a barred marker that the request for it did not.
func (w *world) check(r *reader, barred []*marker, where, text string) {
	w.t.Helper()
	found := markersIn(text)
	for _, m := range barred {
		once := r.name + strings.Map(withoutDigits, where)
		if slices.Contains(found, m.word) && !strings.Contains(where, m.word) && !w.told[once] {
			w.told[once] = true
			at := strings.Index(strings.ToLower(text), m.word)
			w.t.Errorf("%s got %s in %s: …%s", r.name, m, where, text[max(0, at-200):at+len(m.word)])
		}
	}
}

func withoutDigits(r rune) rune {
	if r >= '0' && r <= '9' {
		return -1
	}
	return r
}

func TestMarkersReachTheirReadersAndNobodyElse(t *testing.T) {
	opts := apptest.Options{Background: background, Files: map[string]string{"workflows/memo.yaml": memo}, Settings: map[string]any{
		"memory.extract": true, "alerts.enabled": true, "agent.compaction.contextWindowTokens": 4000,
		"budget.turnUsd": 1000, "budget.dailyUsd": 1000, "budget.monthlyUsd": 1000,
	}}
	run := *seed
	apptest.Each(t, opts, func(t *testing.T, c *apptest.Cabinet) {
		w := &world{Cabinet: c, t: t, random: rand.New(rand.NewPCG(run, 0)), told: map[string]bool{}}
		run += 1 << 32
		w.gather()
		w.plant()
		w.SetScript(w.inquiring())
		w.talk()
		w.spreadTo("/workflows/runs", "/approvals", "/memories/advice", "/memories/notes", "/audit/logs?event_type=specialist_consult")
		s := w.discover()

		w.Do("PATCH", fmt.Sprint("/people/", w.staff[1].person.ID), apptest.Object{"leadership": false}).Want(200)
		w.staff[1].level = access.LevelTeam
		for _, m := range w.markers {
			if m.takeBack != nil {
				m.takeBack()
			}
		}
		w.Clock.Advance(8 * 24 * time.Hour) // schedules run, documents are triaged, and held calls expire
		if _, err := w.App.Schedules.Tick(t.Context()); err != nil {
			t.Fatal(err)
		}
		apptest.Until(t, "the held calls to expire", func() bool {
			held, err := w.App.Ledger.Expiring(t.Context(), 1)
			return err == nil && len(held) == 0
		})
		w.awaitTriage()
		w.spreadTo("/scheduled?status=done", "/notices")
		w.talk()
		s.again()
		s.closeStreams()
	})
}

// spreadTo fails the test unless the model has carried markers to these routes, whose silence would otherwise prove nothing.
func (w *world) spreadTo(paths ...string) {
	for _, path := range paths {
		if body := w.Get(path).Body; len(markersIn(body)) < len(w.markers)/6 {
			w.t.Errorf("the model's findings never reached %s: %s", path, body)
		}
	}
}

func (w *world) gather() {
	join := func(name string, role access.Role) *reader {
		person, client := w.Join(name, role, people.Details{})
		return &reader{name: name, level: role.Level(), person: person, client: client}
	}
	w.staff = []*reader{
		{name: "owner", level: access.LevelLeadership, person: w.Owner, client: w.Client}, join("leader", access.RoleLeadership), join("colleague", access.RoleTeam),
	}
	w.readers = append(slices.Clone(w.staff), join("contact", access.RoleContact), &reader{name: "stranger", client: apptest.Client{T: w.t, URL: w.URL}})
	for level, name := range []string{"open-room", "team-room", "leaders-room"} {
		w.readers = append(w.readers, &reader{name: name, level: access.Level(level), room: true, person: w.Owner})
	}
}
