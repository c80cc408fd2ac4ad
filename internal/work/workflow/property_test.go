package workflow_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
)

// A trial is a random graph, and a model that checks when it is called.
type trial struct {
	sync.Mutex
	t                  *testing.T
	file               string
	order              []string
	needs              map[string][]string
	failing            map[string]bool
	answered, finished map[string]bool // by the model; as the API has shown
}

func newTrial(t *testing.T, random *rand.Rand) *trial {
	tr := &trial{t: t, file: "steps:\n", needs: map[string][]string{}, failing: map[string]bool{}, answered: map[string]bool{}, finished: map[string]bool{}}
	for i := range 2 + random.IntN(7) {
		id := fmt.Sprint("s", i)
		for _, earlier := range tr.order {
			if random.IntN(3) == 0 {
				tr.needs[id] = append(tr.needs[id], earlier)
			}
		}
		tr.order, tr.failing[id] = append(tr.order, id), random.IntN(6) == 0
	}
	for _, i := range random.Perm(len(tr.order)) {
		tr.file += fmt.Sprintf("  - {id: %s, agent: cfo, prompt: Work., needs: [%s]}\n", tr.order[i], strings.Join(tr.needs[tr.order[i]], ", "))
	}
	tr.needs["assemble"], tr.order = slices.Clone(tr.order), append(tr.order, "assemble")
	return tr
}

func (tr *trial) model(r llmtest.Request) llmtest.Reply {
	tr.Lock()
	defer tr.Unlock()
	id := stepOf(r)
	for _, need := range tr.needs[id] {
		if !tr.answered[need] || !strings.Contains(r.Prompt(), "Findings of ("+need+")") {
			tr.t.Errorf("%s started before %s had finished, in\n%s", id, need, tr.file)
		}
	}
	if tr.finished[id] && r.Context.Err() == nil {
		tr.t.Errorf("%s was repeated, in\n%s", id, tr.file)
	}
	if tr.failing[id] {
		return llmtest.Fail(http.StatusBadRequest, "refused")
	}
	tr.answered[id] = true
	return writer(r)
}

func (tr *trial) observe(r api.RunDetail) {
	tr.Lock()
	defer tr.Unlock()
	for _, s := range r.Steps {
		tr.finished[s.ID] = tr.finished[s.ID] || s.Status == graph.Completed
	}
}

// check compares an ended run with what its graph and its failures imply.
func (tr *trial) check(r api.RunDetail) {
	expected := map[string]graph.Status{}
	for _, id := range tr.order {
		expected[id] = graph.Completed
		if slices.ContainsFunc(tr.needs[id], func(need string) bool { return expected[need] != graph.Completed }) {
			expected[id] = graph.Cancelled
		} else if tr.failing[id] {
			expected[id] = graph.Failed
		}
	}
	states := map[bool]string{true: "done:", false: "error:"}[expected["assemble"] == graph.Completed]
	for _, s := range r.Steps {
		states += " " + string(expected[s.ID])
	}
	want(tr.t, r, states)
	tr.observe(r)
}

func TestRandomGraphsEndInTheRightStateThroughFailuresAndRestarts(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		for seed := range uint64(12) {
			random := rand.New(rand.NewPCG(seed, 8))
			tr := newTrial(t, random)
			c.Write("workflows/job.yaml", tr.file)
			c.Model.Forget()
			c.SetScript(tr.model)
			run := begin(c.Client)
			for range random.IntN(3) {
				after := len(c.Model.Requests()) + random.IntN(3)
				apptest.Until(t, "the moment to restart", func() bool {
					var r api.RunDetail
					c.Get(run).Into(&r)
					tr.observe(r)
					return r.Status.Over() || len(c.Model.Requests()) >= after
				})
				c.Restart()
			}
			r := rest(c.Client, run)
			tr.check(r)
			if r.Artifact == nil {
				tr.Lock()
				clear(tr.failing)
				tr.Unlock()
				c.Do(http.MethodPost, run+"/retry", nil).Want(http.StatusOK)
				tr.check(rest(c.Client, run))
			}
		}
	})
}

// BenchmarkCriticalPath runs shipped workflows through HTTP against a model that takes a fixed time.
// The ratio is a run's time, up to its checked document, over that of its longest chain of model calls.
func BenchmarkCriticalPath(b *testing.B) {
	const delay = 500 * time.Millisecond
	for _, name := range []string{"risk_register", "gtm_launch", "board_prep"} {
		b.Run(name, func(b *testing.B) {
			c := apptest.Start(b, apptest.Options{Settings: map[string]any{"budget.dailyUsd": 1000}, Script: func(r llmtest.Request) llmtest.Reply {
				time.Sleep(delay)
				return writer(r)
			}})
			var w api.Workflow
			c.Get("/workflows/" + name).Into(&w)
			depth := map[string]time.Duration{}
			for _, s := range w.Steps[1:] { // the first only sets out the inputs
				for _, need := range s.Needs {
					depth[s.ID] = max(depth[s.ID], depth[need]+delay)
				}
			}
			inputs := c.Get("/workflows/" + name + "/sample").Object()["inputs"]
			for b.Loop() {
				if stream := c.Stream(http.MethodPost, "/workflows/"+name+"/runs", inputs).Finish(); len(stream.Of("done")) != 1 {
					b.Fatal(stream.Frames)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(depth["assemble"]), "x-critical-path")
		})
	}
}
