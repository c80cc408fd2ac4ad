package transfer

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/memory"
)

const (
	manifestName    = "cabinet-export.json"
	manifestVersion = 1
)

// A manifest holds what an export's files have no place for.
type manifest struct {
	Version       int    `json:"version"`
	Conversations []item `json:"conversations"`
	Notes         []item `json:"notes"`
	Documents     []item `json:"documents"` // a document's versions follow one another, the oldest first
}

type item struct {
	File       string            `json:"file"`
	Name       string            `json:"name"` // a title, a note's key or a file's name
	Visibility access.Visibility `json:"visibility"`
	CreatedAt  time.Time         `json:"created_at"`
	UpdatedAt  time.Time         `json:"updated_at,omitzero"`
	ArchivedAt time.Time         `json:"archived_at,omitzero"`
	ID         string            `json:"id,omitempty"`
	Agent      string            `json:"agent,omitempty"`
	Main       bool              `json:"main,omitempty"`
	Room       bool              `json:"room,omitempty"`
	RoomLevel  access.Level      `json:"room_level,omitempty"`
	Domain     string            `json:"domain,omitempty"`
	Replaces   string            `json:"replaces,omitempty"`
	Tainted    bool              `json:"tainted,omitempty"`
	LocalOnly  bool              `json:"local_only,omitempty"`
}

// A heading is the front matter of a memory's Markdown file, whose body is its summary.
type heading struct {
	ID         int64             `yaml:"id"`
	Title      string            `yaml:"title,omitempty"`
	Date       time.Time         `yaml:"date"`
	Updated    time.Time         `yaml:"updated"`
	Domain     string            `yaml:"domain,omitempty"`
	Department string            `yaml:"department,omitempty"`
	Status     string            `yaml:"status,omitempty"`
	Rationale  string            `yaml:"rationale,omitempty"`
	Outcome    string            `yaml:"outcome,omitempty"`
	Quote      string            `yaml:"quote,omitempty"`
	Tags       string            `yaml:"tags,omitempty"`
	Assignee   string            `yaml:"assignee,omitempty"`
	Due        string            `yaml:"due,omitempty"`
	Supersedes int64             `yaml:"supersedes,omitempty"`
	Visibility access.Visibility `yaml:"visibility"`
	Tainted    bool              `yaml:"tainted,omitempty"`
	LocalOnly  bool              `yaml:"local_only,omitempty"`
	Proposes   int64             `yaml:"proposes,omitempty"`
	Declined   bool              `yaml:"declined,omitempty"`
}

func ledgerKinds() []memory.Kind {
	return []memory.Kind{memory.Decision, memory.Initiative, memory.Advice, memory.Commitment}
}

func markdownOf(mem memory.Memory) ([]byte, error) {
	h := heading{
		ID: mem.ID, Title: mem.Title, Date: mem.CreatedAt, Updated: mem.UpdatedAt, Domain: mem.Domain, Department: mem.Department, Status: mem.Status,
		Rationale: mem.Rationale, Outcome: mem.Outcome, Quote: mem.Quote, Tags: mem.Tags, Assignee: mem.Assignee, Supersedes: mem.Supersedes,
		Visibility: mem.Label.Visibility, Tainted: mem.Label.Tainted, LocalOnly: mem.Label.LocalOnly,
		Proposes: mem.Proposes, Declined: mem.Declined,
	}
	if !mem.Due.IsZero() {
		h.Due = mem.Due.Format(time.DateOnly)
	}
	head, err := yaml.Marshal(h)
	return []byte("---\n" + string(head) + "---\n" + mem.Summary + "\n"), err
}

// label returns the owner's label with a visibility. One that is not known is private.
func (m *importer) label(v access.Visibility) access.Label {
	if v, ok := access.ParseVisibility(string(v)); ok {
		return access.Label{Visibility: v, OwnerID: m.owner.ID}
	}
	return access.PrivateTo(m.owner.ID)
}

// exported takes what Export wrote. Whatever it passes over is then read as Open Wren's.
func (m *importer) exported() {
	var all manifest
	m.decode(manifestName, &all)
	if all.Version > manifestVersion {
		m.note("A newer Cabinet wrote this export. What this one does not understand is ignored.")
	}
	for _, it := range all.Conversations {
		want := conversation.Conversation{ID: it.ID, Agent: it.Agent, Title: it.Name, CreatedAt: it.CreatedAt, ArchivedAt: it.ArchivedAt, Label: m.label(it.Visibility)}
		want.Label.LocalOnly = it.LocalOnly
		if it.Room {
			want.Kind, want.RoomLevel, want.Label.OwnerID = conversation.Room, it.RoomLevel, 0
		} else if it.Main {
			want.Address = conversation.Main(m.owner.ID, it.Agent).Address
		}
		if m.listed(it) {
			m.conversation(it.File, want, m.owner, m.session(it.File))
		}
	}
	for _, it := range all.Notes {
		if m.listed(it) {
			m.memory(it.File, memory.Memory{
				Kind: memory.Note, Agent: it.Agent, Title: it.Name, Summary: string(m.text(it.File)), PersonID: m.owner.ID,
				Label: m.label(it.Visibility).Join(access.Label{Tainted: it.Tainted, LocalOnly: it.LocalOnly}), CreatedAt: it.CreatedAt, UpdatedAt: it.UpdatedAt,
			})
		}
	}
	for _, it := range all.Documents {
		m.document(it.File, document.Upload{
			Name: it.Name, Domain: it.Domain, Visibility: m.label(it.Visibility).Visibility, Replaces: it.Replaces, Tainted: it.Tainted, Date: it.CreatedAt,
			LocalOnly: &it.LocalOnly,
		})
	}
	for _, name := range m.files("documents") {
		m.document(name, document.Upload{Name: path.Base(name), Visibility: access.Private})
	}
	for _, kind := range ledgerKinds() {
		m.ledger(kind)
	}
}

func (m *importer) listed(it item) bool {
	if !m.from.has(it.File) {
		m.leave(it.File, "It is listed in "+manifestName+", but is not there.")
		return false
	}
	return true
}

// ledger takes the Markdown files of one kind of memory, each after the one that it supersedes.
func (m *importer) ledger(kind memory.Kind) {
	type page struct {
		heading
		name, body string
	}
	var pages []page
	for _, name := range m.files(plural(kind)) {
		p, text := page{name: name}, m.text(name)
		if bytes.HasPrefix(text, []byte("---\r\n")) {
			text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
		}
		head, body, found := strings.Cut(strings.TrimSpace(string(text))+"\n", "\n---\n")
		p.body = body
		if !found || yaml.Unmarshal([]byte(head+"\n"), &p.heading) != nil {
			m.leave(name, "It must begin with valid YAML between two lines of ---.")
			continue
		}
		pages = append(pages, p)
	}
	slices.SortStableFunc(pages, func(a, b page) int { return cmp.Compare(a.ID, b.ID) })
	ids, here := map[int64]int64{}, map[string]int64{}
	all, err := m.Memory.List(m.ctx, m.owner.Clearance(), memory.Filter{Kind: kind, History: true})
	m.err = cmp.Or(m.err, err)
	for _, mem := range all {
		here[memoryKey(mem)] = mem.ID
	}
	for _, p := range pages {
		mem := memory.Memory{
			Kind: kind, Title: p.Title, Summary: p.body, Domain: p.Domain, Department: p.Department, Status: p.Status, Rationale: p.Rationale,
			Outcome: p.Outcome, Quote: p.Quote, Tags: p.Tags, Assignee: p.Assignee, Due: row{"due": p.Due}.time("due"), Supersedes: ids[p.Supersedes],
			PersonID: m.owner.ID, Label: m.label(p.Visibility).Join(access.Label{Tainted: p.Tainted, LocalOnly: p.LocalOnly}),
			CreatedAt: p.Date, UpdatedAt: p.Updated, Proposes: ids[p.Proposes], Declined: p.Declined,
		}
		id, known := here[memoryKey(mem)]
		if known {
			m.settle(plural(kind), p.name, errKnown)
		} else {
			id = m.memory(p.name, mem)
		}
		if p.ID != 0 {
			ids[p.ID] = id
		}
	}
}
