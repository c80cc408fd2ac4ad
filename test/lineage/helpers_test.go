// These tests restrict, share and delete things through the whole product,
// and check what becomes of all that was made from them.
package lineage_test

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/admin/backup"
	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

const memo = `title: Memo
description: A memo.
runTitle: "Memo: {{subject}}"
inputs: [{name: subject, required: true}]
steps: [{id: write, title: Write, agent: cfo, search: "{{subject}}", prompt: "Write on {{subject}}."}]
document: A memo.
`

// options has the workflow "memo", and no budget that a test could reach.
func options() apptest.Options {
	return apptest.Options{
		Files:    map[string]string{"workflows/memo.yaml": memo},
		Settings: map[string]any{"budget.turnUsd": 1e6, "budget.dailyUsd": 1e6, "budget.monthlyUsd": 1e6},
	}
}

// citing plays a model that makes the calls, and then says the text and cites each source that holds the evidence.
func citing(text, evidence string, calls ...llmtest.Reply) llmtest.Script {
	return func(r llmtest.Request) llmtest.Reply {
		if step := stepsIn(r); step < len(calls) {
			return calls[step]
		}
		return llmtest.Text(text + apptest.Citations(r, evidence))
	}
}

// stepsIn counts the rounds of tool calls since the last question.
func stepsIn(r llmtest.Request) (n int) {
	for _, m := range r.Messages {
		if len(m.Calls()) > 0 {
			n++
		} else if m.Role == "user" && m.Text() != "" {
			n = 0
		}
	}
	return n
}

func reading(name string) llmtest.Reply {
	return llmtest.Call("read_document", llmtest.Args{"name": name})
}

func noting(key, content string) llmtest.Reply {
	return llmtest.Call("save_memory", llmtest.Args{"key": key, "content": content})
}

// answer has the model say a text in a conversation, and cite nothing.
func answer(c *apptest.Cabinet, as apptest.Client, session, question, text string, calls ...llmtest.Reply) {
	c.SetScript(citing(text, "\x00", calls...))
	as.Ask(session, question)
}

// runMemo runs the workflow to its end, and returns the run's route.
func runMemo(as apptest.Client, subject string) string {
	frames := as.Stream("POST", "/workflows/memo/runs", apptest.Object{"subject": subject}).Finish().Frames
	return fmt.Sprint("/workflows/runs/", frames[len(frames)-1]["run_id"])
}

func share(as apptest.Client, route string, with access.Visibility) {
	as.Do("PATCH", route, apptest.Object{"visibility": with}).Want(200)
}

// deletion returns what deleting the thing at a route would do, with the given ticks.
func deletion(as apptest.Client, route string, also ...string) (plan api.Deletion) {
	as.Get(route + "/deletion" + ticking(also)).Into(&plan)
	return plan
}

func ticking(also []string) string {
	if len(also) == 0 {
		return ""
	}
	return "?also=" + strings.Join(also, ",")
}

// wantListed fails the test unless a group has exactly these records, each as its kind and title.
func wantListed(t *testing.T, name string, g api.DerivedGroup, want ...string) {
	t.Helper()
	var got []string
	for _, record := range g.Records {
		got = append(got, record.Kind+": "+record.Title)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s: %q, want %q", name, got, want)
	}
}

// backedUp makes a backup, and returns all that it holds.
func backedUp(c *apptest.Cabinet) string {
	c.T.Helper()
	target := filepath.Join(c.T.TempDir(), "backup.zip")
	from := backup.Workspace{Home: c.Home, DatabaseURL: c.App.DB.URL()}
	if _, err := backup.Create(c.T.Context(), from, target, "test", c.Clock.Now()); err != nil {
		c.T.Fatal(err)
	}
	archive, err := zip.OpenReader(target)
	if err != nil {
		c.T.Fatal(err)
	}
	defer archive.Close()
	var all strings.Builder
	for _, entry := range archive.File {
		content, err := entry.Open()
		if err == nil {
			_, err = io.Copy(&all, content)
		}
		if err != nil {
			c.T.Fatal(err)
		}
	}
	return all.String()
}

// onDisk returns the bytes of a SQLite database with its log or, on PostgreSQL, the text of all its tables.
func onDisk(c *apptest.Cabinet) string {
	c.T.Helper()
	var all strings.Builder
	ctx := c.T.Context()
	tables := []string{}
	var err error
	if c.App.DB.Postgres() {
		tables, err = db.All(ctx, c.App.DB, db.Column[string], `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`)
	}
	for _, table := range tables {
		rows, failure := db.All(ctx, c.App.DB, db.Column[string], `SELECT CAST(t AS TEXT) FROM `+table+` t`)
		err = errors.Join(err, failure)
		all.WriteString(strings.Join(rows, "\n"))
	}
	files, _ := filepath.Glob(filepath.Join(c.Home, "cabinet.db*"))
	for _, name := range files {
		data, failure := os.ReadFile(name)
		err = errors.Join(err, failure)
		all.Write(data)
	}
	if err != nil {
		c.T.Fatal(err)
	}
	return all.String()
}
