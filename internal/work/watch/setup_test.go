package watch_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/work/alert"
)

type object = apptest.Object

// statement returns a profit and loss for September and October, with October's subscriptions as given.
func statement(subscriptions int) string {
	return fmt.Sprintf(`Acme Inc.
Profit and Loss
Account,Sep 2026,Oct 2026
Subscriptions,119200,%d
Services,11800,12350
Total revenue,131000,%d
Rent,9150,9275
Hosting,21400,23960
Total expenses,30550,33235
Net income,100450,%d
`, subscriptions, subscriptions+12350, subscriptions+12350-33235)
}

var (
	original = statement(134000) // revenue of 146,350
	restated = statement(122000) // and of 134,350
)

var december = apptest.Options{
	Now:   time.Date(2026, 12, 7, 9, 0, 0, 0, time.UTC),
	Files: map[string]string{"company/profile.yaml": "name: Acme Inc.\n"},
}

func upload(as apptest.Client, name, content string, fields ...string) {
	as.T.Helper()
	as.Upload(name, content, fields...).Want(http.StatusOK)
}

// answer has the model make some calls and then say a text, whose figures must be traced. It returns the answer's id.
func answer(c *apptest.Cabinet, as apptest.Client, session, question, text string, calls ...llmtest.Reply) int64 {
	c.T.Helper()
	c.SetScript(llmtest.Sequence(append(calls, llmtest.Text(text))...))
	stream := as.Ask(session, question)
	figures, _ := stream.Of("sources")[0]["figures"].([]any)
	for _, f := range figures {
		if f := f.(object); f["traced"] != true {
			c.T.Fatalf("in %q, %s is %s: %s", text, f["text"], f["status"], f["reason"])
		}
	}
	return int64(stream.Of("done")[0]["message_id"].(float64))
}

func calculate(expression string) llmtest.Reply {
	return llmtest.Call("calculate", llmtest.Args{"expression": expression})
}

func query(sql string) llmtest.Reply { return llmtest.Call("query_table", llmtest.Args{"sql": sql}) }

func decide(as apptest.Client, summary string, conditions ...object) string {
	as.T.Helper()
	body := object{"summary": summary, "visibility": "team", "conditions": append([]object{}, conditions...)}
	made := as.Do("POST", "/memories/decisions", body).Want(http.StatusCreated).Object()
	return fmt.Sprint(made["id"])
}

func isReopened(as apptest.Client, id string) bool {
	return as.Get("/memories/decisions/" + id).Want(http.StatusOK).Object()["reopened"] == true
}

func corrections(as apptest.Client) []api.Correction {
	as.T.Helper()
	var list struct{ Corrections []api.Correction }
	as.Get("/corrections").Want(http.StatusOK).Into(&list)
	return list.Corrections
}

// affected lists every holder once, as "answer 3: $146,350 → $134,350".
func affected(all []api.Correction) []string {
	var lines []string
	for _, correction := range all {
		for _, a := range correction.Affected {
			var figures []string
			for _, f := range a.Figures {
				figures = append(figures, f.Text+" → "+cmp.Or(f.Now, "?"))
			}
			lines = append(lines, fmt.Sprintf("%s %v: %s", a.Kind, a.ID, strings.Join(figures, ", ")))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func wantAffected(t *testing.T, all []api.Correction, want ...string) {
	t.Helper()
	slices.Sort(want)
	if got := affected(all); !slices.Equal(got, want) {
		t.Errorf("the holders are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func alertsFrom(c *apptest.Cabinet, source string) []alert.Alert {
	all, err := c.App.Alerts.List(c.T.Context(), c.Owner, alert.Filter{Limit: 100})
	if err != nil {
		c.T.Fatal(err)
	}
	return slices.DeleteFunc(all, func(a alert.Alert) bool { return a.Source != source })
}

func notices(c *apptest.Cabinet) []outbox.Body {
	return slices.DeleteFunc(c.Told(), func(body outbox.Body) bool { return body.Subject != "Figures have changed" })
}
