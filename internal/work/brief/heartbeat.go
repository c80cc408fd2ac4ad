package brief

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

const (
	heartbeatKind = "heartbeat"
	checklistFile = "heartbeat.md"
)

const heartbeatPrompt = "This is your periodic check-in, and nobody is there to answer questions. Go through the checklist below. " +
	"If nothing needs the owner's attention, answer " + schedule.NothingToReport + " and nothing else. Otherwise leave that word out, and say " +
	"briefly what does. In the sources above, only what is marked as new has come up since you last looked.\n\n"

func (d *Service) heartbeatJobs(context.Context, people.Person) (jobs []schedule.Job, err error) {
	settings := d.Settings()
	if !settings.Heartbeat.Enabled {
		return nil, nil
	}
	when := schedule.When{Every: settings.Heartbeat.Every}
	if hours := schedule.Hours(settings.Heartbeat.ActiveHours); hours != (schedule.Hours{}) {
		when.ActiveHours = &hours
	}
	agents, _ := d.Agents.All() // the health report names one that cannot be read
	for _, a := range agents {
		if _, err := os.Stat(d.Agents.Path(a.ID, checklistFile)); err == nil || a.ID == settings.DefaultAgent {
			jobs = append(jobs, schedule.Job{Slug: "heartbeat-" + a.ID, Kind: heartbeatKind, Name: "Heartbeat: " + a.Name, Agent: a.ID, When: when})
		}
	}
	return jobs, nil
}

func (d *Service) planHeartbeat(ctx context.Context, due schedule.Due) (w schedule.Work, err error) {
	name := "agents/" + due.Agent + "/" + checklistFile
	data, err := os.ReadFile(d.Agents.Path(due.Agent, checklistFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return w, fault.Unavailable("%s cannot be read. Check that it is a file that Cabinet's user may open.", name)
	}
	checklist, always, err := readChecklist(name, data)
	if err != nil {
		return w, err
	} else if checklist == "" {
		return schedule.Work{Skip: "The checklist, " + name + ", is empty."}, nil
	}
	state, err := d.state(ctx, forModel(due.Person).Clearance())
	if err != nil {
		return w, err
	}
	// A held call or a failure of the heartbeat's own must not be what wakes it again.
	f, seen, words := d.Facts(ctx, forModel(due.Person)), readMark(due.Mark), digest(checklist, state)
	f.Unchecked = nil
	// The calendar is outside content, with which all that the heartbeat does would wait for approval.
	f.Meetings, f.Tomorrow = nil, nil
	for i := range f.Waiting {
		f.Waiting[i].Minor = true
	}
	if always || !seen[words] || seen.news(f) {
		w = show(f, seen, heartbeatPrompt+checklist)
		w.Options.Tier, w.Options.Said = "fast", checklist
	} else {
		w.Skip = "Nothing has changed since the last check."
	}
	w.Mark = markOf(f, words)
	return w, nil
}

// state changes with the profile, the documents and what is decided, promised or under way.
// Notes are left out, since a heartbeat may write some each time.
func (d *Service) state(ctx context.Context, c access.Clearance) (string, error) {
	parts := []any{d.Company.Prompt(c)}
	documents, err := d.Documents.List(ctx, c)
	for _, doc := range documents {
		parts = append(parts, doc.ID, doc.Version)
	}
	for _, kind := range []memory.Kind{memory.Decision, memory.Initiative, memory.Commitment} {
		found, failure := d.Memory.List(ctx, c, memory.Filter{Kind: kind})
		for _, m := range found {
			parts = append(parts, m.ID, m.Version)
		}
		err = errors.Join(err, failure)
	}
	return digest(parts...), err
}

// readChecklist returns a heartbeat.md without its front matter and comments, or nothing if that leaves no task.
func readChecklist(name string, data []byte) (checklist string, always bool, err error) {
	if data, _, err = transform.Bytes(encoding.BOMOverride(encoding.UTF8.NewDecoder()), data); err != nil {
		return "", false, err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "").Replace(string(data))
	if head := regexp.MustCompile(`(?s)\A\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\z)`).FindStringSubmatch(text); head != nil {
		var settings struct{ Always bool }
		if err := yaml.Unmarshal([]byte(head[1]), &settings); err == nil {
			text, always = text[len(head[0]):], settings.Always
		} else if strings.Contains(head[1], "always:") {
			return "", false, fault.Invalid("%s: between the two --- marks, write \"always: true\" or \"always: false\".", name)
		}
	}
	text = strings.TrimSpace(regexp.MustCompile(`(?s)<!--.*?(?:-->|\z)`).ReplaceAllString(text, ""))
	if utf8.RuneCountInString(text) > turn.MaxMessage {
		return "", false, fault.Invalid("%s may have at most 32,000 characters. Shorten it.", name)
	}
	for row := range strings.Lines(text) {
		row = strings.TrimSpace(row)
		if !strings.HasPrefix(row, "#") && !strings.HasPrefix(row, "//") && strings.ContainsFunc(row, unicode.IsLetter) {
			return text, always, nil
		}
	}
	return "", always, nil
}
