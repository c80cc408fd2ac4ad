package test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

// A stepCounter counts each step's calls to the model.
type stepCounter struct {
	sync.Mutex
	calls map[string]int
}

func (c *stepCounter) add(key string, n int) int {
	c.Lock()
	defer c.Unlock()
	c.calls[key] += n
	return c.calls[key]
}

var stepTag = regexp.MustCompile(`<task name="(\w+)">`)

// Each step calls a tool and then answers. The server is killed while the model
// writes that answer, and again as soon as the step is seen to have finished.
func TestARunKilledInEveryStepAndAtEveryBoundaryRepeatsNothing(t *testing.T) {
	counter := &stepCounter{calls: map[string]int{}}
	steps, gates := []string{"metrics_page", "narrative", "qa_prep", "data_room", "assemble"}, map[string]chan struct{}{}
	for _, step := range steps {
		gates[step] = make(chan struct{})
	}
	p := install(t, func(r llmtest.Request) llmtest.Reply {
		step := stepTag.FindStringSubmatch(r.Prompt())[1]
		if len(r.Results()) > 0 {
			return llmtest.Reply{Text: "Part " + step + ".", Stall: counter.add(step+" answer", 1) == 1}
		}
		select {
		case <-gates[step]:
			counter.add(step+" tool", 1)
		case <-r.Context.Done():
		}
		return llmtest.Call("calculate", llmtest.Args{"expression": "6 * 7"})
	}, nil).serve()
	inputs := p.Get("/workflows/fundraising_prep/sample").Object()["inputs"]
	run := fmt.Sprint("/workflows/runs/", p.Do(http.MethodPost, "/workflows/fundraising_prep/runs?stream=false", inputs).Object()["run_id"])
	p.crash()
	for _, step := range steps {
		close(gates[step])
		apptest.Until(t, step+" to be half done", func() bool { return counter.add(step+" answer", 0) == 1 })
		p.crash()
		events := p.Stream(http.MethodGet, run+"/events", nil)
		for done := events.Next("step_done"); done["step_id"] != step; done = events.Next("step_done") {
			if done == nil {
				t.Fatalf("%s did not finish: %v", step, events.Frames)
			}
		}
		p.crash()
		events.Close()
	}
	var detail api.RunDetail
	p.Get(run).Into(&detail)
	if detail.Status != "done" || !strings.Contains(*detail.Artifact, "Part assemble.") {
		t.Fatalf("run = %+v", detail)
	}
	for _, step := range steps {
		if tool, answer := counter.add(step+" tool", 0), counter.add(step+" answer", 0); tool != 1 || answer != 2 {
			t.Errorf("%s made its first call %d times and its interrupted one %d times, want 1 and 2", step, tool, answer)
		}
	}
}

func TestAWorkflowRunsFromTheTerminalToAFileThatReadsBack(t *testing.T) {
	p := install(t, func(r llmtest.Request) llmtest.Reply {
		if strings.Contains(r.Prompt(), `<task name="revise">`) {
			return llmtest.Text("# Update\n\nShorter.")
		}
		return llmtest.Text("# Update\n\n| Measure | Now |\n|---|---|\n| MRR | $350K |\n| Pipeline | $987,654 |")
	}, nil)
	out, err := p.Command("workflow", "run", "investor_update", "--sample", "month_label=May 2027", "--output", "update.docx").CombinedOutput()
	for _, want := range []string{"Likely cost: $", "Investor update: May 2027", "done     The metrics", "could not be traced to a source: $987,654", "Saved update.docx"} {
		if err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("%v, and no %q in\n%s", err, want, out)
		}
	}
	if text := p.run("read", "update.docx"); !strings.Contains(text, "$350K") || !strings.Contains(text, "$987,654 (untraced)") {
		t.Errorf("the file reads as %s", text)
	}
	id := strings.Fields(strings.Split(p.run("workflow", "runs"), "\n")[1])[0]
	if revised, first := p.run("workflow", "revise", id, "shorten it"), p.run("workflow", "download", id, "--version", "1"); !strings.Contains(revised, "Shorter.") ||
		!strings.Contains(first, "$350K") {
		t.Errorf("the versions are %q and %q", first, revised)
	}
	if out, err := p.Command("workflow", "run", "mbr", "month=May").CombinedOutput(); err == nil || !strings.Contains(string(out), "month_label") {
		t.Errorf("a misspelt input gave %v: %s", err, out)
	}
}
