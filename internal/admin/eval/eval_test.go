package eval_test

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/admin/eval"
	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/library"
)

func shipped(t *testing.T, only ...string) []eval.Scenario {
	t.Helper()
	folder, _ := fs.Sub(library.FS, "evals")
	scenarios, err := eval.Load(folder, only)
	if err != nil {
		t.Fatal(err)
	}
	return scenarios
}

func runner(t *testing.T, env ...string) eval.Runner {
	t.Helper()
	store, err := config.Open(t.TempDir(), env)
	if err != nil {
		t.Fatal(err)
	}
	return eval.Runner{From: store, MaxUSD: 20}
}

func TestEverySpecialistHasAPromptGuidesAndTwoScenarios(t *testing.T) {
	scenarios := shipped(t)
	specialists := agent.NewCatalog(t.TempDir(), library.FS, config.Defaults).Specialists()
	if len(specialists) < 9 || len(scenarios) < 29 {
		t.Fatalf("%d specialists and %d scenarios, want at least 9 and 29", len(specialists), len(scenarios))
	}
	for _, s := range specialists {
		guides, _ := fs.Glob(library.FS, "knowledge/"+s.Domains[0]+"/*.md")
		own := slices.DeleteFunc(slices.Clone(scenarios), func(e eval.Scenario) bool { return !slices.Contains(e.Routing, s.ID) })
		if len(s.Soul) < 1000 || len(guides) < 2 || len(own) < 2 {
			t.Errorf("%s has a prompt of %d characters, %d guides and %d scenarios", s.ID, len(s.Soul), len(guides), len(own))
		}
	}
}

func TestRoutingAndFiguresComeFromTheRecordNotFromTheJudge(t *testing.T) {
	model := llmtest.Start(t, func(r llmtest.Request) llmtest.Reply {
		switch {
		case strings.Contains(r.SystemText(), "You grade"):
			return llmtest.Text("```json\n" + `{"reason":"Fine.","persona_coherence":4,"domain_accuracy":4,"company_context":4,"routing_quality":5,"actionability":4}` + "\n```")
		case !r.HasTool("consult_specialist") || len(r.Results()) > 0:
			return llmtest.Text("ARR is $14M, and you would save $77,123.")
		}
		return llmtest.Call("consult_specialist", llmtest.Args{"specialist": "cfo", "query": "Worth it?"})
	})
	report, err := runner(t, "ANTHROPIC_BASE_URL="+model.URL, "ANTHROPIC_API_KEY="+llmtest.Key).Run(t.Context(), shipped(t, "operations-vendor"), func(eval.Result) {})
	if err != nil {
		t.Fatal(err)
	}
	got := report.Results[0]
	if !slices.Equal(got.Missed, []string{"coo"}) || !slices.Equal(got.Untraced, []string{"$77,123"}) || got.Overall != 3.4 || got.CostUSD == 0 {
		t.Errorf("result = %+v", got)
	}
	if failures := report.Failures(eval.Report{}); len(failures) != 1 {
		t.Errorf("failures = %q, want one for the score under 3.5", failures)
	}
}

func TestKnownFiguresAreGradedWithoutAJudge(t *testing.T) {
	if n := len(shipped(t, "figures")); n < 30 {
		t.Errorf("%d scenarios have a known figure, want at least 30", n)
	}
	model := llmtest.Start(t, func(r llmtest.Request) llmtest.Reply {
		switch {
		case strings.Contains(r.SystemText(), "You grade"):
			t.Error("the judge was asked")
		case strings.Contains(r.Prompt(), "What did hosting cost"):
			return llmtest.Text("Hosting cost $17,690 in October 2026.")
		case strings.Contains(r.Prompt(), "What were subscriptions in September"):
			return llmtest.Text("Subscriptions were $104,660 in September 2026.") // as the first version had it
		}
		return llmtest.Text("Subscriptions were $112,380 in October 2026.") // true, but revenue was asked for
	})
	scenarios := shipped(t, "figures-cell-month", "figures-cell-total", "figures-stale-restated")
	report, err := runner(t, "ANTHROPIC_BASE_URL="+model.URL, "ANTHROPIC_API_KEY="+llmtest.Key).Run(t.Context(), scenarios, func(eval.Result) {})
	if err != nil {
		t.Fatal(err)
	}
	const want = "Figures: 1 right (0 of them marked), 1 wrong and marked, 1 wrong and passed, 0 not given."
	if report.Tally() != want || report.Results[0].Calls != 1 || report.Results[2].Calls != 2 || report.CostUSD == 0 {
		t.Errorf("report = %+v", report)
	}
	if failures := report.Failures(eval.Report{}); len(failures) != 1 || !strings.Contains(failures[0], "$112,380 for $117,530") {
		t.Errorf("failures = %q, want the figure that passed", failures)
	}
	baseline := eval.Report{Results: []eval.Result{{ID: "figures-stale-restated", Grade: eval.Right}}}
	if failures := report.Failures(baseline); len(failures) != 2 {
		t.Errorf("failures = %q, want one more for the figure that was right before", failures)
	}
}

func TestItNeedsAModelAndSaysSo(t *testing.T) {
	if _, err := runner(t).Run(t.Context(), shipped(t, "hr-first"), func(eval.Result) {}); !errors.Is(err, fault.ErrUnavailable) {
		t.Errorf("error = %v, want one that asks for a model", err)
	}
}

func TestADropOfOverATenthFails(t *testing.T) {
	with := func(score float64) eval.Report {
		return eval.Report{Results: []eval.Result{{ID: "a", Overall: 4.5, Scores: map[string]float64{"actionability": score}}}}
	}
	for score, want := range map[float64]int{5: 0, 4.5: 0, 4.4: 1} {
		if got := with(score).Failures(with(5)); len(got) != want {
			t.Errorf("from 5 to %v: failures %q, want %d", score, got, want)
		}
	}
}
