//go:build optin

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// A scripted claim is a model's calls and its answer, in which [Q] and [C] cite a query and a calculation
// of the turn, [F:name] a file, and [D:text] the source that holds a text.
type scripted struct {
	Name, Question, Answer, Figure string
	Right                          bool
	Steps                          [][]struct {
		Call  string
		Input json.RawMessage
	}
}

// TestClaims plays an invented company's right and wrong answers through the whole product:
//
//	CABINET_DATA=DATA go test -tags optin -v ./bench/figures
func TestClaims(t *testing.T) {
	data := os.Getenv("CABINET_DATA")
	if data == "" {
		t.Skip("CABINET_DATA does not name the data")
	}
	claims, err := readLines[scripted](filepath.Join(data, "tessel", "claims.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	t.Run("as documents", func(t *testing.T) { play(t, startCompany(t, data, false), claims) })
	t.Run("as books", func(t *testing.T) { play(t, startCompany(t, data, true), claims) })
}

func play(t *testing.T, c *apptest.Cabinet, claims []scripted) {
	c.SetScript(func(llmtest.Request) llmtest.Reply {
		return llmtest.Text("Our customer acquisition cost is $8,437 per logo.")
	})
	c.Ask("", "What is our CAC payback?") // an invented figure, for a later claim to recall
	var wrong, right tally
	for _, claim := range claims {
		c.SetScript(claim.play)
		stream := c.Ask("", claim.Question)
		var event struct{ Figures []figure.Figure }
		encoded, _ := json.Marshal(stream.Of("sources")[0])
		if err := json.Unmarshal(encoded, &event); err != nil {
			t.Fatal(err)
		}
		for _, f := range event.Figures {
			if claim.Right {
				right.count(f.Status == figure.Conflict || f.Status == figure.Untraced)
			}
			t.Logf("%s: %s is %s at %s: %s", claim.Name, f.Text, f.Status, f.Place, f.Reason)
		}
		if !claim.Right {
			at := strings.Index(stream.Text, claim.Figure)
			isMarked := slices.ContainsFunc(event.Figures, func(f figure.Figure) bool {
				return !f.Traced && f.Start < at+len(claim.Figure) && at < f.End
			})
			wrong.count(isMarked)
		}
	}
	t.Logf("Wrong claims that are marked: %v\nFigures of right answers that are a conflict or untraced: %v", wrong,
		right)
	if 20*wrong.good < 19*wrong.all || 20*right.good > right.all {
		t.Error("more than one in twenty is judged wrongly")
	}
}

var accounts = regexp.MustCompile(`Loss|Activity|Balance|subscriptions`)

func startCompany(t *testing.T, data string, asBooks bool) *apptest.Cabinet {
	read := func(path string) string {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	c := apptest.Start(t, apptest.Options{
		Now:        time.Date(2026, time.December, 2, 10, 0, 0, 0, time.UTC),
		Files:      map[string]string{"company/profile.yaml": read(filepath.Join(data, "tessel", "profile.yaml"))},
		Background: apptest.NothingToKeep,
	})
	files, _ := filepath.Glob(filepath.Join(data, "tessel", "october", "*"))
	for _, path := range append(files, filepath.Join(data, "office", "ULTABEAUTY_2023Q4_EARNINGS.pdf")) {
		name := filepath.Base(path)
		var fields []string
		if asBooks && strings.Contains(name, "Model") {
			fields = []string{"books", "budget"}
		} else if asBooks && accounts.MatchString(name) {
			fields = []string{"books", "actual"}
		}
		c.Upload(name, read(path), fields...).Want(200)
	}
	return c
}

var placeholder = regexp.MustCompile(`\[(Q|C|[FD]:[^\]]+)\]|\(chart:S\d+\)`)

func (s scripted) play(r llmtest.Request) (reply llmtest.Reply) {
	if step := len(r.Messages) / 2; step < len(s.Steps) {
		for _, call := range s.Steps[step] {
			reply = reply.And(call.Call, call.Input)
		}
		return reply
	}
	shown := source.ShownIn(r.Prompt())
	slices.Reverse(shown)
	return llmtest.Text(placeholder.ReplaceAllStringFunc(s.Answer, func(found string) string {
		kind, words, _ := strings.Cut(strings.Trim(found, "[]()"), ":")
		for _, src := range shown {
			has := func(attribute string) bool {
				return regexp.MustCompile(`<source id="` + source.Source{ID: src.ID}.Ref() + `"[^>]* ` + regexp.QuoteMeta(attribute)).MatchString(r.Prompt())
			}
			switch {
			case kind == "chart" && has(`kind="chart"`):
				return "(chart:" + source.Source{ID: src.ID}.Ref() + ")"
			case kind == "Q" && has(`kind="query"`), kind == "C" && has(`kind="calculation"`),
				kind == "F" && has(`title="`+words), kind == "D" && strings.Contains(src.Text, words):
				return "[" + source.Source{ID: src.ID}.Ref() + "]"
			}
		}
		return ""
	}))
}
