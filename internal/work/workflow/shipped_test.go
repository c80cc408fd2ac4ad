package workflow_test

import (
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

var taskTag = regexp.MustCompile(`<task name="([^"]+)">`)

// stepOf returns the id of the step that a request is for, or nothing.
func stepOf(r llmtest.Request) string {
	if found := taskTag.FindStringSubmatch(r.Prompt()); found != nil {
		return found[1]
	}
	return ""
}

// writer answers each step with words that name it.
func writer(r llmtest.Request) llmtest.Reply {
	if stepOf(r) == "assemble" {
		return llmtest.Text("# The document\n\nAll is reconciled.")
	}
	return llmtest.Text("Findings of (" + stepOf(r) + ").")
}

func TestEveryShippedWorkflowRunsFromItsSample(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Script: writer})
	var gallery struct {
		Workflows []api.Workflow
		Problems  []string
	}
	c.Get("/workflows").Into(&gallery)
	if len(gallery.Workflows) != 19 || len(gallery.Problems) > 0 {
		t.Fatalf("%d workflows, and the problems %v", len(gallery.Workflows), gallery.Problems)
	}
	for _, w := range gallery.Workflows {
		before := len(c.Model.Requests())
		stream := c.Stream(http.MethodPost, "/workflows/"+w.Name+"/runs", c.Get("/workflows/" + w.Name + "/sample").Object()["inputs"]).Finish()
		if last := stream.Frames[len(stream.Frames)-1]; last["type"] != "done" || !strings.Contains(stream.Of("artifact")[0]["content"].(string), "All is reconciled.") {
			t.Fatalf("%s ended with %v", w.Name, last)
		}
		if len(stream.Of("step_start")) != len(w.Steps) || len(stream.Of("step_done")) != len(w.Steps) || *w.EstimatedCostUSD <= 0 {
			t.Errorf("%s, estimated at $%v, sent %v", w.Name, *w.EstimatedCostUSD, stream.Frames)
		}
		builds := w.Name == "weekly_review"
		for _, r := range c.Model.Requests()[before:] {
			at := slices.IndexFunc(w.Steps, func(s api.WorkflowStep) bool { return s.ID == stepOf(r) })
			if at < 0 || w.Name == "weekly_review" {
				continue
			}
			for _, need := range w.Steps[at].Needs {
				if need != "context" && !strings.Contains(r.Prompt(), "Findings of ("+need+").") {
					t.Errorf("%s: %s did not read %s", w.Name, stepOf(r), need)
				}
				builds = builds || need != "context" && stepOf(r) != "assemble"
			}
		}
		if !builds {
			t.Errorf("%s: no specialist builds on another", w.Name)
		}
	}
}

func TestTheManualsExampleRunsToItsSignOff(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/workflows.md")
	must(t, err)
	_, example, _ := strings.Cut(string(manual), "```yaml")
	example, _, _ = strings.Cut(example, "```")
	c := apptest.Start(t, with(example, writer))
	stream := c.Stream(http.MethodPost, "/workflows/job/runs", c.Get("/workflows/job/sample").Object()["inputs"]).Finish()
	if last := stream.Frames[len(stream.Frames)-1]; last["question"] != "Vendor review: Acme Hosting: Write this up for the board?" {
		t.Errorf("the stream ended with %v", last)
	}
}
