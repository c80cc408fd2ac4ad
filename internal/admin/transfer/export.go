package transfer

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/app"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

type exporter struct {
	*app.App
	Report
	ctx    context.Context
	root   *os.Root
	owner  people.Person
	sees   access.Clearance
	index  manifest
	agents map[string]bool
	names  map[string]bool // in lower case, since some disks know no other
}

// Export writes all that the owner may see into a new or empty folder, laid out as an Open Wren workspace.
func Export(ctx context.Context, a *app.App, dir string) (_ Report, err error) {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return Report{}, fault.Conflict("%s is not empty. Name a new folder.", dir)
	}
	x := &exporter{App: a, Report: newReport(cabinetExport, dir), ctx: ctx, agents: map[string]bool{}, names: map[string]bool{}}
	if err = os.MkdirAll(dir, 0o700); err == nil {
		x.root, err = os.OpenRoot(dir)
	}
	if err != nil {
		return Report{}, fault.Invalid("The folder cannot be made: %v.", err)
	}
	defer x.root.Close()
	if x.owner, err = a.People.Owner(ctx); err != nil {
		return Report{}, err
	}
	x.sees, x.index.Version = x.owner.Clearance(), manifestVersion
	for _, step := range []func() error{x.conversations, x.memories, x.documents, x.settings, x.withheld} {
		if err := step(); err != nil {
			return x.Report, err
		}
	}
	x.note("Schedules, workflow runs, alerts, people and settings are not part of an export. `cabinet backup` saves everything.")
	a.Audit.Record(ctx, audit.Event{Type: "export", Actor: x.owner.Name, Summary: "Exported the workspace", Details: map[string]any{"counts": x.Counts}})
	return x.Report, x.putJSON(manifestName, x.index)
}

// put writes a file under a name that is still free and fit for any disk, and returns it.
func (x *exporter) put(dir, name string, data []byte) (string, error) {
	name = strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`<>:"/\|?*`, r) {
			return '_'
		}
		return r
	}, name)
	ext := untrusted.Cut(path.Ext(name), 10)
	stem := strings.TrimSuffix(name, path.Ext(name))
	stem = strings.ToValidUTF8(stem[:min(len(stem), 200)], "")
	file := path.Join(dir, stem+ext)
	for n := 2; x.names[strings.ToLower(file)]; n++ {
		file = path.Join(dir, fmt.Sprintf("%s-%d%s", stem, n, ext))
	}
	x.names[strings.ToLower(file)] = true
	err := x.root.MkdirAll(dir, 0o700)
	if err == nil {
		err = x.root.WriteFile(file, data, 0o600)
	}
	if err != nil {
		return "", fault.Unavailable("The export is incomplete: %v.", err)
	}
	return file, nil
}

func (x *exporter) putJSON(name string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err == nil {
		_, err = x.put(".", name, append(data, '\n'))
	}
	return err
}

func (x *exporter) conversations() error {
	ids, err := x.Conversations.All(x.ctx, x.sees)
	for _, id := range ids {
		if err := x.conversation(id); err != nil {
			return err
		}
	}
	return err
}

func (x *exporter) conversation(id string) error {
	c, err := x.Conversations.Get(x.ctx, x.sees, id)
	if err != nil {
		return err
	}
	turns, err := x.Conversations.Turns(x.ctx, x.sees, id, 0, 1<<30)
	if err != nil {
		return err
	}
	entries, err := x.Conversations.Transcript(x.ctx, x.DB, conversation.Conversation{ID: id}) // from its very start
	if err != nil {
		return err
	}
	byTurn := map[int64][]conversation.Entry{}
	for _, entry := range entries {
		byTurn[entry.TurnID] = append(byTurn[entry.TurnID], entry)
	}
	var text bytes.Buffer
	for _, t := range turns {
		e := exchange{Turn: t, entries: byTurn[t.ID], isolated: len(byTurn[t.ID]) == 0 || t.Withdrawn}
		if t.Withdrawn { // its tool results may hold what has since been restricted
			e.entries = nil
		}
		for _, r := range e.records() {
			if err := json.NewEncoder(&text).Encode(r); err != nil {
				return err
			}
		}
	}
	it := item{
		ID: id, Name: c.Title, Agent: c.Agent, Visibility: c.Label.Visibility, CreatedAt: c.CreatedAt, ArchivedAt: c.ArchivedAt,
		Main: c.Address == conversation.Main(x.owner.ID, c.Agent).Address, Room: c.Kind == conversation.Room, RoomLevel: c.RoomLevel,
		LocalOnly: c.Label.LocalOnly,
	}
	dir, name := path.Join("sessions", ownerHandle, c.Agent), "session.jsonl"
	if !it.Main || !c.ArchivedAt.IsZero() {
		dir, name = path.Join(dir, "archives"), "session-"+cmp.Or(c.ArchivedAt, c.CreatedAt).UTC().Format(archiveTime)+".jsonl"
	}
	it.File, err = x.put(dir, name, text.Bytes())
	x.index.Conversations, x.agents[c.Agent] = append(x.index.Conversations, it), true
	x.count("conversations").Moved++
	return err
}

func (x *exporter) memories() error {
	all, err := x.Memory.List(x.ctx, x.sees, memory.Filter{History: true})
	if err != nil {
		return err
	}
	for _, mem := range slices.Backward(all) {
		x.count(plural(mem.Kind)).Moved++
		if mem.Kind == memory.Note {
			it := item{Name: mem.Title, Agent: mem.Agent, Visibility: mem.Label.Visibility, Tainted: mem.Label.Tainted, CreatedAt: mem.CreatedAt, UpdatedAt: mem.UpdatedAt}
			it.LocalOnly = mem.Label.LocalOnly
			it.File, err = x.put(path.Join("agents", mem.Agent, "memory"), mem.Title+".md", []byte(mem.Summary+"\n"))
			x.index.Notes, x.agents[mem.Agent] = append(x.index.Notes, it), true
		} else {
			var text []byte
			if text, err = markdownOf(mem); err == nil {
				words := strings.FieldsFunc(memory.Key(strings.ToLower(untrusted.Cut(cmp.Or(mem.Title, mem.Summary), 50))), func(r rune) bool { return r == '_' })
				_, err = x.put(plural(mem.Kind), mem.CreatedAt.Format(time.DateOnly)+"-"+strings.Join(words, "-")+".md", text)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (x *exporter) documents() error {
	all, err := x.Documents.List(x.ctx, x.sees)
	if err != nil {
		return err
	}
	for _, d := range all {
		versions, err := x.Documents.Versions(x.ctx, x.sees, d.ID)
		if err != nil {
			return err
		}
		earlier := ""
		for i, v := range slices.Backward(versions) {
			data, err := x.Documents.Original(x.ctx, x.sees, v)
			if err != nil {
				return err
			}
			dir := "documents"
			if i > 0 {
				dir = fmt.Sprint("documents/earlier/version-", len(versions)-i)
			}
			it := item{Name: v.Name, Domain: v.Domain, Visibility: v.Label.Visibility, Tainted: v.Label.Tainted, CreatedAt: v.Date, Replaces: earlier}
			it.LocalOnly = v.Label.LocalOnly
			if it.File, err = x.put(dir, v.Name, data); err != nil {
				return err
			}
			x.index.Documents, earlier = append(x.index.Documents, it), v.Name
			x.count("documents").Moved++
		}
	}
	return nil
}

// settings writes who the owner and the agents are, so that the conversations can go on. It writes no secret.
func (x *exporter) settings() error {
	settings := map[string]string{}
	if x.owner.Name != people.UnnamedOwner {
		settings["users.owner.displayName"] = x.owner.Name
	}
	for id := range x.agents {
		who, err := x.Agents.Get(id)
		if err != nil {
			continue // it has been deleted
		}
		if shipped, _ := x.Agents.Shipped(id); who.Name != shipped.Name {
			settings["agents."+id+".name"] = who.Name
		}
		if soul, err := os.ReadFile(x.Agents.Path(id, "soul.md")); err == nil {
			if _, err := x.put(path.Join("agents", id), "soul.md", soul); err != nil {
				return err
			}
		}
	}
	return x.putJSON(wrenSettings, settings)
}

// withheld says that there is more than the owner may see, without saying what.
func (x *exporter) withheld() error {
	for _, hides := range []func(context.Context, access.Clearance) (bool, error){x.Conversations.Hides, x.Memory.Hides, x.Documents.Hides} {
		more, err := hides(x.ctx, x.sees)
		if more {
			x.leave("other people's private conversations, memories and documents", "An export holds only what the owner may see.")
		}
		if more || err != nil {
			return err
		}
	}
	return nil
}
