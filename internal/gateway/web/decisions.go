package web

import (
	"cmp"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/watch"
)

const listedMemories = 25

// A memoryTab is the list of one kind of memory.
type memoryTab struct {
	kind         memory.Kind
	route, empty string
}

var memoryTabs = []memoryTab{
	{memory.Decision, "decisions", "Say in chat what you have decided and why. It is kept here, and later answers take it into account."},
	{memory.Initiative, "initiatives", "Tell the Executive what you are working on, and it asks when one goes quiet."},
	{memory.Commitment, "commitments", "Say who will do what by when, and it appears on Today as it falls due."},
	{memory.Advice, "advice", "Advice that you mark as a good answer is kept, so that later advice agrees with it or says why not."},
	{memory.Note, "notes", "Ask an agent to remember something, and it makes a note."},
}

func tabOf(kind memory.Kind) memoryTab {
	return memoryTabs[max(0, slices.IndexFunc(memoryTabs, func(t memoryTab) bool { return t.kind == kind }))]
}

func (t memoryTab) url() string {
	if t.kind == memory.Decision {
		return "/app/decisions"
	}
	return "/app/decisions/" + t.route
}

type memoryPage struct {
	*Visit
	memoryTab
	found      []memory.Memory
	related    []memory.Memory // what they supersede, or are superseded by
	notices    map[int64][]memory.Remark
	paging     ui.Paging
	conditions conditionList // of one decision
}

// Decisions adds the timeline of decisions, the lists of the other memories, and the page of each.
func Decisions(s *Site, store *memory.Store, watcher *watch.Service) {
	for _, tab := range memoryTabs {
		s.Page(tab.url(), access.LevelTeam, func(v *Visit) (view View, err error) {
			p := memoryPage{Visit: v, memoryTab: tab, paging: ui.PagingOf(v.Request.URL, listedMemories)}
			err = p.load(store, memory.Filter{Limit: listedMemories + 1, Offset: p.paging.Offset})
			p.paging.Total, p.paging.Open = p.paging.Offset+len(p.found), len(p.found) > listedMemories
			p.found = p.found[:min(len(p.found), listedMemories)]
			return View{Title: ui.Words(tab.route), Body: p.list(), Layout: Narrow}, err
		})
		s.Page("/app/decisions/"+tab.route+"/{id}", access.LevelTeam, func(v *Visit) (View, error) {
			p := memoryPage{Visit: v, memoryTab: tab}
			if err := p.load(store, memory.Filter{IDs: []int64{v.ID()}}); err != nil || len(p.found) == 0 {
				return View{}, cmp.Or(err, fault.NotFound("It has been deleted or replaced, or is not shared with you."))
			}
			var err error
			if tab.kind == memory.Decision {
				p.conditions, err = loadConditions(v, watcher, v.ID())
			}
			return View{Title: ui.Words(string(tab.kind)), Body: p.one(p.found[0]), Layout: Narrow}, err
		})
	}
}

func (p *memoryPage) load(store *memory.Store, f memory.Filter) (err error) {
	f.Kind, f.History = p.kind, true
	if p.found, err = store.List(p.Ctx, p.Clearance, f); err != nil {
		return err
	}
	if p.notices, err = noticesOf(p.Visit, store, p.found); err != nil {
		return err
	}
	var related []int64
	for _, m := range p.found {
		if m.Kind == memory.Decision && m.Supersedes+m.SupersededBy > 0 {
			related = append(related, m.Supersedes, m.SupersededBy)
		}
		if m.Proposes != 0 {
			related = append(related, m.Proposes)
		}
	}
	if len(related) > 0 {
		p.related, err = store.List(p.Ctx, p.Clearance, memory.Filter{IDs: related, History: true})
	}
	return err
}

// noticesOf returns each memory's notices, by its id.
func noticesOf(v *Visit, store *memory.Store, all []memory.Memory) (notices map[int64][]memory.Remark, err error) {
	notices = map[int64][]memory.Remark{}
	for _, m := range all {
		if notices[m.ID], err = store.Notices(v.Ctx, v.Clearance, m); err != nil {
			return nil, err
		}
	}
	return notices, nil
}

// mayAnswer reports whether the memory is a proposal that the viewer may accept or decline.
func (p memoryPage) mayAnswer(m memory.Memory) bool {
	return m.Pending() && slices.ContainsFunc(p.related, func(old memory.Memory) bool {
		return old.ID == m.Proposes && old.MayAnswer(p.Clearance)
	})
}

// alsoShared names what others get of a memory besides the fields of its form.
func alsoShared(m memory.Memory) string {
	return ui.Join(m.Author, m.CreatedAt.Format("2 Jan 2006"), ui.Words(m.Domain), m.Department, m.Tags)
}

func (p memoryPage) tabs() (pages []string) {
	for _, t := range memoryTabs {
		pages = append(pages, ui.Words(t.route), t.url())
	}
	return pages
}

// details is the line under a memory.
func (p memoryPage) details(m memory.Memory) string {
	due := ""
	day := m.Due.Format("2 Jan 2006")
	if !m.Due.IsZero() && m.Kind == memory.Commitment {
		due = "Due " + day
	} else if !m.Due.IsZero() && m.Outcome == "" && m.SupersededBy == 0 {
		due = "Review on " + day
	}
	author, local := "", ""
	if m.Kind == memory.Decision && m.Author != "" {
		author = "By " + m.Author
	}
	if m.Label.LocalOnly {
		local = "Local only"
	}
	return ui.Join(author, p.Day(m.CreatedAt), ui.Words(m.Domain), m.Assignee, due, Audience(m.Label.Visibility), local)
}

func memoryURL(m memory.Memory) string {
	return "/app/decisions/" + tabOf(m.Kind).route + "/" + id(m.ID)
}

func memoryRoute(m memory.Memory) string { return "/memories/" + tabOf(m.Kind).route + "/" + id(m.ID) }

func headline(m memory.Memory) string {
	if m.Kind == memory.Note {
		return ui.Words(m.Title)
	}
	return untrusted.Excerpt(cmp.Or(m.Title, m.Summary), 300)
}

func memoryTone(status string) ui.Tone {
	return cmp.Or(map[string]ui.Tone{memory.Active: ui.Info, memory.Open: ui.Info, memory.Completed: ui.Good, memory.Done: ui.Good}[status], ui.Plain)
}

func memoryInputs(m memory.Memory) []ui.Input {
	text := func(name, label, value string, rows int, required bool) ui.Input {
		return ui.Input{Name: name, Label: label, Value: value, Type: "area", Rows: rows, Wide: true, Required: required}
	}
	date := func(name, label string) ui.Input {
		in := ui.Input{Name: name, Label: label, Type: "date"}
		if !m.Due.IsZero() {
			in.Value = m.Due.Format(time.DateOnly)
		}
		return in
	}
	status := ui.Input{Name: "status", Label: "State", Value: m.Status, Options: ui.Named(m.Kind.Statuses()...)}
	switch m.Kind {
	case memory.Decision:
		return []ui.Input{text("summary", "What was decided", m.Summary, 2, true), text("rationale", "Why", m.Rationale, 3, false), text("outcome", "How it turned out", m.Outcome, 3, false), date("review_on", "Review on")}
	case memory.Initiative:
		return []ui.Input{{Name: "title", Label: "Title", Value: m.Title, Required: true, Wide: true}, text("summary", "Where it stands", m.Summary, 4, false), status}
	case memory.Commitment:
		return []ui.Input{text("summary", "What was promised", m.Summary, 2, true), {Name: "owner", Label: "By whom", Value: m.Assignee}, date("due_date", "Due"), status}
	case memory.Advice:
		return []ui.Input{text("query_summary", "The question", m.Title, 2, false), text("advice_summary", "The advice", m.Summary, 8, true)}
	}
	return []ui.Input{text("content", "The note", m.Summary, 12, true)}
}
