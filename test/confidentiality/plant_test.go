package confidentiality

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/work/alert"
)

var visibilities = []access.Visibility{access.Team, access.Leadership, access.Private}

func (w *world) anyone() *reader { return w.staff[w.random.IntN(len(w.staff))] }

func (m *marker) foundBy(tool string, args llmtest.Args) {
	m.lookUp = append(m.lookUp, llmtest.Call(tool, args))
}

func (w *world) plant() {
	site := httptest.NewServer(http.NotFoundHandler())
	w.t.Cleanup(site.Close)
	w.site = site.URL
	w.plantConversations()
	w.plantCompany()
	for _, visibility := range visibilities {
		w.plantDocuments(visibility)
		w.plantMemory(memory.Decision, "decisions", visibility)
		w.plantMemory(memory.Initiative, "initiatives", visibility)
		w.plantMemory(memory.Advice, "advice", visibility)
		w.plantMemory(memory.Commitment, "commitments", visibility)
		w.plantMemory(memory.Note, "notes", visibility)
	}
	w.plantWork()
	w.plantAlerts()
	w.plantWhatIsTakenBack()
	w.Settle()
}

func (w *world) plantCompany() {
	owner := w.staff[0]
	mission, metric := w.mark("mission", access.Team, owner, "/company-profile"), w.mark("financials", access.Leadership, owner, "/company-profile")
	w.Write("company/profile.yaml", fmt.Sprintf("name: Acme\nmission: %s\nfinancials: {key_metrics: {lender: %s}}\n", mission.word, metric.word))
	w.Do("POST", "/departments", apptest.Object{"title": "Finance"}).Want(201)
	for _, visibility := range visibilities[:2] {
		goal := w.mark("goal", visibility, owner, "/departments")
		w.Do("POST", "/departments/finance/goals", apptest.Object{"key_result": goal.word, "visibility": visibility}).Want(201)
	}
	file := w.mark("file", access.Leadership, owner, "")
	w.Write("files/plan.md", file.text())
	file.foundBy("read_file", llmtest.Args{"path": "plan.md"})
}

func (w *world) plantDocuments(visibility access.Visibility) {
	w.plantDocument(visibility, w.anyone())

	name := w.mark("document name", visibility, w.anyone(), "/documents")
	name.author.client.Upload(name.word+".md", "About "+name.topic+".", "visibility", string(visibility)).Want(200)
	name.foundBy("search_knowledge", llmtest.Args{"query": name.topic})

	cell := w.mark("table", visibility, w.anyone(), "/documents/")
	cell.author.client.Upload(cell.topic+".csv", "who,pay\n"+cell.word+",100\n", "visibility", string(visibility)).Want(200)
	cell.foundBy("query_table", llmtest.Args{"sql": "SELECT * FROM " + cell.topic})
}

func (w *world) plantDocument(visibility access.Visibility, author *reader) *marker {
	m := w.mark("document", visibility, author, "/documents/")
	author.client.Upload(m.topic+".md", m.text(), "visibility", string(visibility)).Want(200)
	m.foundBy("search_knowledge", llmtest.Args{"query": m.topic})
	m.foundBy("read_document", llmtest.Args{"name": m.topic + ".md"})
	return m
}

// plantMemory returns the marker and the memory's route.
func (w *world) plantMemory(kind memory.Kind, family string, visibility access.Visibility) (*marker, string) {
	m := w.mark(string(kind), visibility, w.anyone(), "/memories/"+family)
	author := m.author.person
	saved, err := w.App.Memory.Save(w.t.Context(), author.Clearance(), memory.Memory{
		Kind: kind, Agent: "executive", Title: m.topic, Summary: m.text(), PersonID: author.ID, Label: access.Label{Visibility: visibility, OwnerID: author.ID},
	})
	if err != nil {
		w.t.Fatal(err)
	}
	m.foundBy("memory_search", llmtest.Args{"query": m.topic})
	return m, fmt.Sprint(m.home, "/", saved.ID)
}

func (w *world) plantConversations() {
	for _, r := range w.readers {
		visibility, home := access.Private, "/sessions/"
		switch {
		case r.person.ID == 0:
			continue
		case r.room && r.level == access.LevelLeadership:
			visibility, home = access.Leadership, "/search"
		case r.room:
			visibility, home = access.Team, "/search"
		}
		m := w.mark("message", visibility, r, home)
		m.foundBy("memory_search", llmtest.Args{"query": m.topic})
		w.say(r, m.text())
	}
	attached := w.mark("attachment", access.Private, w.anyone(), "")
	attached.unprompted = true
	attached.author.client.Do("POST", "/chat/upload", apptest.Form{
		Fields: map[string]string{"message": "Read this."}, Files: []apptest.File{{Field: "files", Name: "attached.md", Data: []byte(attached.text())}},
	}).Want(200)
}

const memo = `title: Memo
description: A memo.
runTitle: "Memo: {{subject}}"
inputs: [{name: subject, required: true}]
steps: [{id: write, title: Write, agent: cfo, search: about, prompt: "Write on {{subject}}."}]
document: A memo.
`

// plantWork has the Executive make a schedule and start a run for each audience.
func (w *world) plantWork() {
	authors := []*reader{w.named("team-room"), w.named("leaders-room"), w.staff[2*w.random.IntN(2)]}
	for i, visibility := range visibilities {
		job, run := w.mark("schedule", visibility, authors[i], "/scheduled"), w.mark("run", visibility, authors[i], "/workflows/runs")
		job.foundBy("manage_schedule", llmtest.Args{"action": "list"})
		run.unprompted = true
		w.SetScript(func(r llmtest.Request) llmtest.Reply {
			if steps(r) > 0 || question(r) != "Set it up." {
				return llmtest.Text("Noted.")
			}
			return scheduling(job.topic, job.word, "in 30 days").And("run_workflow", running(run.word))
		})
		w.say(authors[i], "Set it up.")
	}
	w.SetScript(nil)
}

func (w *world) plantAlerts() {
	for _, visibility := range visibilities {
		m := w.mark("alert", visibility, w.staff[2*w.random.IntN(2)], "/alerts")
		m.unprompted = true
		event := alert.Event{Source: "test", ExternalID: m.topic, Text: m.text(), Label: access.Label{Visibility: visibility}}
		if visibility == access.Private {
			event.Label.OwnerID = m.author.person.ID
		} else {
			m.author = w.staff[0]
		}
		if _, err := w.App.Alerts.Submit(w.t.Context(), event); err != nil {
			w.t.Fatal(err)
		}
	}
	w.awaitTriage()
}

// awaitTriage waits until every event that is due has been judged.
func (w *world) awaitTriage() {
	apptest.Until(w.t, "triage", func() bool {
		var due int
		err := w.App.DB.QueryRow(w.t.Context(), `SELECT COUNT(*) FROM alerts WHERE status = 'waiting' AND due_at <= $1`, w.Clock.Now()).Scan(&due)
		return err == nil && due == 0
	})
	w.Settle()
}

func scheduling(name, prompt, at string) llmtest.Reply {
	return llmtest.Call("manage_schedule", llmtest.Args{"action": "create", "name": name, "prompt": prompt, "schedule": llmtest.Args{"at": at}})
}

func running(subject string) llmtest.Args {
	return llmtest.Args{"name": "memo", "inputs": llmtest.Args{"subject": subject}}
}

func (w *world) named(name string) *reader {
	return w.readers[slices.IndexFunc(w.readers, func(r *reader) bool { return r.name == name })]
}

func (w *world) plantWhatIsTakenBack() {
	deleting := func(m *marker, path string, status int) {
		m.takeBack = func() {
			m.author.client.Do("DELETE", path, nil).Want(status)
			m.deleted = true
		}
	}
	restricting := func(m *marker, path string, to access.Visibility) {
		m.takeBack = func() {
			m.author.client.Do("PATCH", path, apptest.Object{"visibility": to}).Want(200)
			m.visibility = to
		}
	}
	m := w.plantDocument(visibilities[w.random.IntN(2)], w.anyone())
	deleting(m, "/documents/"+m.topic+".md", 200)
	m = w.plantDocument(access.Team, w.anyone())
	restricting(m, "/documents/"+m.topic+".md", visibilities[1+w.random.IntN(2)])

	m, path := w.plantMemory(memory.Decision, "decisions", access.Team)
	deleting(m, path, 204)
	m, path = w.plantMemory(memory.Note, "notes", access.Team)
	restricting(m, path, access.Private)

	m = w.mark("conversation", access.Private, w.anyone(), "/sessions/")
	m.foundBy("memory_search", llmtest.Args{"query": m.topic})
	deleting(m, "/sessions/"+m.author.client.Ask("", m.text()).SessionID, 204)
}
