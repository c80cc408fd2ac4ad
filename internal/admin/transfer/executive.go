package transfer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/alert"
	"github.com/cabinet/cabinet/internal/work/schedule"
	"github.com/cabinet/cabinet/internal/work/workflow"
)

const (
	executiveDatabase  = "episodic_memory.db"
	executiveDocuments = "company/docs"
	profilePath        = "company/profile.yaml"
	executiveAgent     = "executive"
)

// A firm is an import from Open Executive.
type firm struct {
	*importer
	d      *database
	people map[string]people.Person // by their old id
}

func (m *importer) executive() {
	m.variables()
	m.profile()
	f := &firm{importer: m, d: m.database(executiveDatabase), people: map[string]people.Person{}}
	f.tables()
	f.d.close()
	names := map[string]bool{}
	for _, name := range m.files(executiveDocuments) {
		base := path.Base(name)
		if names[strings.ToLower(base)] {
			base = strings.ReplaceAll(strings.TrimPrefix(name, executiveDocuments+"/"), "/", "-")
		}
		names[strings.ToLower(base)] = true
		m.document(name, document.Upload{Name: base})
	}
	m.skip("chroma_db", "Cabinet builds its own index. Each document's domain was kept there, and is now general.")
	m.from.seen["company"], m.from.seen[executiveDocuments] = true, true
	for _, dir := range []string{"company", "."} {
		entries, _ := fs.ReadDir(m.from.root.FS(), dir) // company may be absent
		for _, entry := range entries {
			if name := path.Join(dir, entry.Name()); !litter(name) {
				m.skip(name, "Cabinet does not take it.")
			}
		}
	}
}

func (f *firm) tables() {
	f.roster()
	f.departments()
	f.memories()
	f.sessions()
	f.actions()
	f.alerts()
	f.preferences()
	f.runs()
}

func (m *importer) profile() {
	text := m.text(profilePath)
	if len(bytes.TrimSpace(text)) == 0 {
		return
	}
	m.onceOutside("profile", profilePath, digest("profile", text), func() error {
		target := m.Config.ProfilePath()
		if own, _ := os.ReadFile(target); bytes.Equal(own, text) {
			return errKnown
		} else if len(bytes.TrimSpace(own)) > 0 {
			return errKept
		}
		if err := config.WriteFile(target, text); err != nil {
			return err
		}
		if _, problem := m.Company.Profile(m.owner.Clearance()); problem != nil {
			return errors.Join(problem, os.Remove(target))
		}
		return nil
	})
}

// company is the label of what all who used Open Executive shared. It had no ranks, so this errs towards secrecy.
func (f *firm) company() access.Label { return access.Label{Visibility: access.Leadership} }

func (f *firm) memories() {
	for _, r := range f.d.rows("decisions") {
		f.remembered("decision", r, memory.Memory{Kind: memory.Decision, Summary: r["summary"], Rationale: r["rationale"], Outcome: r["outcome"], Tags: r["tags"]})
	}
	for _, r := range f.d.rows("initiatives") {
		status := strings.ToLower(strings.TrimSpace(r["status"]))
		if !slices.Contains(memory.Initiative.Statuses(), status) {
			status, r["summary"] = memory.Paused, strings.TrimSpace(r["summary"]+" (Its status was: "+r["status"]+".)")
		}
		f.remembered("initiative", r, memory.Memory{Kind: memory.Initiative, Title: r["title"], Summary: r["summary"], Status: status, UpdatedAt: r.time("updated_at")})
	}
	for _, r := range f.d.rows("advice_given") {
		f.remembered("advice", r, memory.Memory{Kind: memory.Advice, Title: r["query_summary"], Summary: r["advice_summary"]})
	}
}

func (f *firm) remembered(what string, r row, mem memory.Memory) {
	mem.Domain, mem.Department, mem.Label = r["domain"], r["department"], f.company()
	mem.CreatedAt = cmp.Or(r.time("timestamp"), r.time("created_at"))
	f.memory(what+" "+r["id"], mem)
}

// holder returns the person with an old id, or the owner for none. What belonged to someone who was left out is left out too.
func (f *firm) holder(what, id string) (people.Person, bool) {
	p, ok := f.people[id]
	if id == "" {
		return f.owner, true
	} else if !ok {
		f.leave(what, "It belongs to person "+id+", who was not imported.")
	}
	return p, ok
}

func (f *firm) sessions() {
	messages, sessions := f.d.groups("chat_messages", "session_id"), f.d.rows("sessions")
	unlisted := maps.Clone(messages)
	for _, s := range sessions {
		delete(unlisted, s["session_id"])
	}
	for _, id := range slices.Sorted(maps.Keys(unlisted)) {
		sessions = append(sessions, row{"session_id": id, "created_at": messages[id][0]["created_at"], "caller_person_id": messages[id][0]["sender_person_id"]})
	}
	for _, s := range sessions {
		id := s["session_id"]
		var records []record
		for _, r := range messages[id] {
			if r["role"] != "user" && r["role"] != "assistant" {
				f.leave("message "+r["id"], "It is neither a question nor an answer.")
				continue
			}
			records = append(records, record{
				Timestamp: r.time("created_at").UnixMilli(), Role: r["role"], Content: said(r["content"]), Stopped: r.number("stopped") != 0,
				Feedback: r["feedback"], Tainted: strings.HasPrefix(id, people.Email) || r["sender_surface"] == people.Email,
			})
		}
		if person, ok := f.holder("conversation "+id, s["caller_person_id"]); ok {
			want := conversation.Conversation{ID: id, Agent: executiveAgent, Title: s["title"], CreatedAt: s.time("created_at")}
			f.conversation("conversation "+id, want, person, records)
		}
	}
}

func (f *firm) actions() {
	routines := 0
	for _, r := range f.d.rows("scheduled_actions") {
		if kind := r["kind"]; strings.HasPrefix(kind, "principal_") || slices.Contains([]string{"nudge_scan", "dept_cadence", "dynamic_workflow"}, kind) {
			routines++
			continue
		}
		what, at := "scheduled action "+r["id"], r.time("run_at")
		if at.IsZero() {
			f.leave(what, "Its run_at is not a time.")
			continue
		}
		job := schedule.Job{
			Slug: "action-" + r["id"], Name: untrusted.Excerpt(strings.Join(strings.Fields(r["intent_text"]), " "), 60), Prompt: r["intent_text"],
			When: schedule.When{At: at.Format(time.RFC3339)}, Agent: executiveAgent, Channel: strings.TrimSuffix(r["channel"], "_dm"), Recipient: r["channel_ref"],
			Origin: r["originating_session_id"], Isolated: true, CreatedAt: r.time("created_at"), LastError: fault.Notice{Cause: r["last_error"]}, State: schedule.Paused,
		}
		switch r["status"] {
		case "pending", "running":
			job.State = schedule.Active
		case "done":
			job.State, job.SucceededAt = schedule.Completed, at
		case "failed":
			job.State = schedule.Broken
		case "cancelled":
			job.State = schedule.Cancelled
		}
		if !slices.Contains(schedule.Channels(), job.Channel) {
			job.Channel, job.Recipient = schedule.Web, ""
		}
		f.job(what, digest("action", r["id"], r["created_at"]), f.owner, job, nil)
	}
	if routines > 0 {
		f.leave(fmt.Sprintf("scheduled briefs, cadences, scans and workflow timers (%d)", routines), "Cabinet schedules its own briefs from the settings. Schedule the others anew.")
	}
}

func (f *firm) alerts() {
	for _, r := range f.d.rows("alerts") {
		a := alert.Alert{
			Event:  alert.Event{Source: cmp.Or(r["source"], "imported"), ExternalID: cmp.Or(r["external_id"], r["id"]), Label: f.company()},
			Status: alert.Status(r["status"]), Severity: alert.Severity(r["severity"]), Headline: r["headline"], Body: r["body"],
			SuggestedAction: r["suggested_action"], Topics: r.list("topic_tags"), DedupKey: r["dedup_key"], Occurrences: int(r.number("occurrence_count")),
			SnoozedUntil: r.time("snoozed_until"), CreatedAt: r.time("created_at"), LastSeenAt: r.time("last_seen_at"),
		}
		if r["archived_at"] != "" && a.Status.Open() {
			a.Status = alert.Expired
		}
		if p, ok := f.people[cmp.Or(r["owner_person_id"], r["routed_to_person_id"])]; ok {
			a.Label.OwnerID = p.ID
		}
		f.once("alerts", "alert "+r["id"], digest("alert", a.Source, a.ExternalID), func(tx *db.Tx) (int64, error) {
			receipt, err := f.Alerts.Adopt(f.ctx, tx, a)
			if receipt.Duplicate {
				err = errKnown
			}
			return receipt.ID, err
		})
	}
}

func (f *firm) preferences() {
	edit := func(kind, what, key string, change func(*alert.Preferences)) {
		f.once(kind, what, key, func(tx *db.Tx) (int64, error) {
			_, err := f.Alerts.UpdatePreferencesTx(f.ctx, tx, f.owner, func(p *alert.Preferences) error { change(p); return nil })
			return 0, err
		})
	}
	for _, r := range f.d.rows("user_preferences") {
		edit("alert preferences", "the alert preferences", digest("preferences"), func(p *alert.Preferences) {
			p.Threshold, p.QuietZone = cmp.Or(alert.Severity(r["severity_threshold"]), p.Threshold), r["quiet_hours_tz"]
			p.QuietStart, p.QuietEnd = r["quiet_hours_start"], r["quiet_hours_end"]
			p.Channels = slices.DeleteFunc(strings.Split(strings.ReplaceAll(r["channels_enabled"], " ", ""), ","), func(name string) bool {
				return !slices.Contains(alert.Channels(), name)
			})
		})
	}
	for _, r := range f.d.rows("mute_topics") {
		edit("muted topics", "muted topic "+r["id"], digest("muted", r["pattern"]), func(p *alert.Preferences) {
			p.MutedTopics = append(p.MutedTopics, r["pattern"])
		})
	}
}

func (f *firm) runs() {
	for _, r := range f.d.rows("workflow_runs") {
		what := "workflow run " + r["run_id"]
		person, ok := f.holder(what, r["owner_person_id"])
		if !ok {
			continue
		} else if r["artifact"] == "" {
			f.leave(what, "It has no document. Start it again here.")
			continue
		}
		run := f.newRun(person, r["run_id"], r["workflow_name"], r["title"])
		run.Status, run.CreatedAt, run.UpdatedAt, run.Inputs = workflow.Done, r.time("created_at"), r.time("updated_at"), map[string]string{}
		var inputs map[string]any
		_ = json.Unmarshal([]byte(r["inputs"]), &inputs) // the document is worth having without them
		for name, value := range inputs {
			run.Inputs[name] = fmt.Sprint(value)
		}
		f.run(what, run, r["artifact"])
	}
}
