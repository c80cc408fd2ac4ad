package transfer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/tool/shell"
)

const (
	wrenSettings  = "openwren.json"
	wrenJobs      = "schedules/jobs.json"
	wrenApprovals = "exec-approvals.json"
	wrenAgent     = "atlas"
	ownerHandle   = "owner"
)

// A workspace is an import from Open Wren. A path says what a file is in any of its layouts, so they may be mixed.
type workspace struct {
	*importer
	firstUser    string // the owner there
	shared       bool   // it has other users
	defaultAgent string
	zone         string
	teams        map[string]string // the first that each agent manages
	users        map[string]people.Person
}

func (m *importer) wren() {
	w := &workspace{importer: m, firstUser: ownerHandle, defaultAgent: wrenAgent, teams: map[string]string{}, users: map[string]people.Person{}}
	w.configure()
	if m.Format == cabinetExport {
		m.exported()
	}
	w.approvals()
	w.jobs()
	w.workflows()
	m.skip("usage", "It has no prices, so it cannot count towards a budget.")
	m.skip("openwren.log", "It is the old product's log.")
	m.from.seen["openwren.pid"] = true
	for _, name := range m.files(".") {
		if !m.from.seen[name] {
			w.file(name)
		}
	}
	if agent := m.Settings().DefaultAgent; m.Format == openWren && agent != w.defaultAgent {
		m.note("Messages that name no agent now go to %s. To change that: cabinet config set defaultAgent %s", agent, w.defaultAgent)
	}
}

func (w *workspace) configure() {
	env, members := w.variables(), w.members(wrenSettings)
	replaced := slices.ContainsFunc(members, func(s config.Member) bool { return s.Key == "users" })
	for i, s := range members {
		text, _ := s.Value.(string)
		if name, ok := strings.CutPrefix(text, "${env:"); ok {
			text = env[strings.TrimSuffix(name, "}")]
		}
		switch steps := strings.Split(s.Key, "."); {
		case s.Key == "defaultAgent":
			w.defaultAgent = cmp.Or(text, wrenAgent)
		case s.Key == "timezone" && people.CheckZone(text) == nil:
			w.zone = text
		case len(steps) == 3 && steps[0] == "teams" && steps[2] == "manager":
			w.teams[text] = cmp.Or(w.teams[text], steps[1])
		case len(steps) > 1 && steps[0] == "users":
			if replaced {
				w.firstUser, replaced = steps[1], false
			}
			steps[1] = w.handle(steps[1])
			members[i].Key, w.shared = strings.Join(steps, "."), w.shared || steps[1] != ownerHandle
		}
	}
	w.settings(wrenSettings, members)
	security := w.members("security.json")
	for i := range security {
		security[i].Key = "security." + security[i].Key
	}
	w.settings("security.json", security)
	if w.err == nil {
		w.err = w.People.Sync(w.ctx)
	}
	w.findOwner()
}

// handle returns a user's key in Cabinet's settings, where the owner's is fixed.
func (w *workspace) handle(user string) string {
	switch user {
	case w.firstUser, "", "local", "system":
		return ownerHandle
	case ownerHandle:
		return w.firstUser
	}
	return user
}

// person returns who a user is here. One whom the settings no longer list is added as archived, so that what was theirs stays private.
func (w *workspace) person(user string) people.Person {
	handle := w.handle(user)
	if handle == ownerHandle {
		return w.owner
	}
	p, known := w.users[handle]
	if known {
		return p
	}
	p, err := w.People.ByHandle(w.ctx, handle)
	if errors.Is(err, fault.ErrNotFound) {
		id, _ := w.once("people", "the user "+user, digest("user", handle), func(tx *db.Tx) (int64, error) {
			p, err := w.People.Save(w.ctx, tx, people.Person{Name: handle, Archived: true})
			return p.ID, err
		})
		p, err = w.People.Get(w.ctx, id)
	}
	w.err, w.users[handle] = cmp.Or(w.err, err), p
	return p
}

// file deals with one file by its place.
func (w *workspace) file(name string) {
	is := func(patterns ...string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { ok, _ := path.Match(pattern, name); return ok })
	}
	switch steps := strings.Split(name, "/"); {
	case is("sessions/*/jobs/*.jsonl", "agents/*/sessions/jobs/*.jsonl", "schedules/runs/*"):
		w.leave(name, "It is the history of a job that was not imported.")
	case is("agents/*/sessions/tasks/*.jsonl"):
		w.leave(name, "It is a task's transcript. The task's prompt, progress and result are taken.")
	case is("sessions/*/sessions.json"):
		w.extraChats(name, steps[1])
	case is("sessions/*/main.jsonl", "sessions/*/archives/*.jsonl"):
		w.chat(name, steps[1], w.defaultAgent)
	case is("sessions/*/*.jsonl"):
		w.extraChats(path.Join(path.Dir(name), "sessions.json"), steps[1])
		if !w.from.seen[name] {
			w.chat(name, steps[1], w.defaultAgent)
		}
	case is("sessions/*/*/*.jsonl", "sessions/*/*/archives/*.jsonl"):
		w.chat(name, steps[1], steps[2])
	case is("agents/*/sessions/users/*/*.jsonl"):
		w.chat(name, steps[4], steps[1])
	case is("memory/*.md"):
		w.keepNote(name, w.defaultAgent)
	case is("agents/*/memory/*.md"):
		w.keepNote(name, steps[1])
	case is("agents/*/soul.md", "agents/*/heartbeat.md", "agents/*/workflow.md"):
		w.copyFile("agent files", name, name)
	case steps[0] == "skills" && len(steps) > 2, steps[0] == "agents" && len(steps) > 4 && steps[2] == "skills":
		w.copyFile("skill files", name, name)
	case strings.HasPrefix(name, "."):
		w.skip(steps[0], "It is hidden, and may hold secrets.")
	case slices.Contains([]string{"sessions", "schedules"}, steps[0]), is("openwren.*", "security.json*", "exec-approvals.*"):
		w.leave(name, "Cabinet does not know what it is, and it may hold secrets.")
	default: // what the agents wrote, at the path by which they know it
		w.copyFile("working files", name, path.Join("files", name))
	}
}

// chat takes a session file. One with a time in its name is an archive.
func (w *workspace) chat(name, user, agent string) {
	records, person := w.session(name), w.person(user)
	want, base := conversation.Main(person.ID, agent), strings.TrimSuffix(path.Base(name), ".jsonl")
	if len(records) > 0 && !slices.Contains([]string{"active", "main", "session"}, base) {
		at, _ := time.Parse(archiveTime, base[max(len(base)-len(archiveTime), 0):])
		want.ArchivedAt = cmp.Or(at, w.Clock.Now())
	}
	w.conversation(name, want, person, records)
}

const archiveTime = "2006-01-02_15-04-05"

func (w *workspace) extraChats(index, user string) {
	var listed struct {
		Sessions map[string]struct {
			AgentID, Label string
			CreatedAt      int64
		}
	}
	if w.from.seen[index] || !w.decode(index, &listed) {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(listed.Sessions)) {
		s, name := listed.Sessions[id], path.Join(path.Dir(index), path.Base(id)+".jsonl")
		want := conversation.Conversation{ID: path.Base(id), Agent: cmp.Or(s.AgentID, w.defaultAgent), Title: s.Label, CreatedAt: time.UnixMilli(s.CreatedAt)}
		w.conversation(name, want, w.person(user), w.session(name))
	}
}

// keepNote takes a note for those who could read it: the owner, or every user.
func (w *workspace) keepNote(name, agent string) {
	note := memory.Memory{
		Kind: memory.Note, Agent: agent, Title: strings.TrimSuffix(path.Base(name), ".md"), Summary: string(w.text(name)),
		PersonID: w.owner.ID, Label: access.PrivateTo(w.owner.ID),
	}
	if w.shared {
		note.Label.Visibility = access.Team
	}
	if info, err := w.from.root.Stat(name); err == nil {
		note.CreatedAt = info.ModTime()
		w.memory(name, note)
	}
}

// approvals takes the commands that were allowed for good, as far as "always" reaches here.
func (w *workspace) approvals() {
	var raw json.RawMessage
	if !w.decode(wrenApprovals, &raw) {
		return
	}
	var oldest []string
	byAgent := map[string][]string{}
	if json.Unmarshal(raw, &oldest) == nil {
		byAgent[wrenAgent] = oldest
	} else if json.Unmarshal(raw, &byAgent) != nil {
		w.leave(wrenApprovals, "It does not have the expected form.")
	}
	for _, agent := range slices.Sorted(maps.Keys(byAgent)) {
		for _, command := range byAgent[agent] {
			words := strings.Fields(command)
			if len(words) == 0 {
				continue
			}
			w.once("approvals", fmt.Sprintf("%s: %s for %s", wrenApprovals, words[0], agent), digest("approval", agent, command), func(tx *db.Tx) (int64, error) {
				scopes := shell.Grants(words, w.Settings().Security.Subcommands)
				if len(scopes) == 0 {
					return 0, fault.Forbidden("Cabinet allows this program for good only with fixed arguments, so it will ask again.")
				}
				for _, scope := range scopes {
					if err := w.Ledger.Allow(w.ctx, tx, effect.Grant{PersonID: w.owner.ID, Agent: agent, Tool: "shell_exec", Scope: scope}); err != nil {
						return 0, err
					}
				}
				return 0, nil
			})
		}
	}
}
