package test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

func TestAKilledTurnGoesOnWithoutAskingTheFinishedSpecialistAgain(t *testing.T) {
	var slow, quick, executive atomic.Int32
	p := install(t, func(r llmtest.Request) llmtest.Reply {
		switch {
		case apptest.Fast(r):
			return llmtest.Text("Nothing.")
		case !r.HasTool("consult_specialist") && strings.Contains(r.UserText(), "Slow question"):
			return llmtest.Reply{Text: "Cash is fine.", Stall: slow.Add(1) == 1}
		case !r.HasTool("consult_specialist"):
			quick.Add(1)
			return llmtest.Text("Hire an engineer.")
		case executive.Add(1) == 1:
			return llmtest.Call("consult_specialist", llmtest.Args{"specialist": "cfo", "query": "Slow question"}).
				And("consult_specialist", llmtest.Args{"specialist": "chro", "query": "Quick question"})
		}
		return llmtest.Text(r.Results()[0].Text + " " + r.Results()[1].Text)
	}, nil).serve()
	p.Do(http.MethodPost, "/chat/background", apptest.Object{"message": "Should we hire?", "session_id": "s"}).Want(http.StatusOK)
	apptest.Until(t, "one specialist to finish", func() bool {
		return slow.Load() == 1 && p.Get("/audit/logs?event_type=specialist_consult").Object()["total"] == 1.0
	})
	killed := time.Now()
	p.crash()
	answer := p.Stream(http.MethodGet, "/sessions/s/stream", nil).Finish()
	t.Logf("answered %v after the kill", time.Since(killed))
	if answer.Text != "Cash is fine. Hire an engineer." || quick.Load() != 1 || slow.Load() != 2 || executive.Load() != 2 {
		t.Errorf("answer %q after %d, %d and %d calls, want 1, 2 and 2", answer.Text, quick.Load(), slow.Load(), executive.Load())
	}
}

func TestThreeCrashesFailATurnVisibly(t *testing.T) {
	p := install(t, func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Stall: true} }, nil).serve()
	p.Do(http.MethodPost, "/chat/background", apptest.Object{"message": "Poison", "session_id": "s"}).Want(http.StatusOK)
	for calls := 1; calls <= 3; calls++ {
		p.model.Await(t.Context(), calls)
		p.crash()
	}
	failures := p.Stream(http.MethodGet, "/sessions/s/stream", nil).Finish().Of("error")
	if len(failures) != 1 || !strings.Contains(failures[0]["message"].(string), "three times") {
		t.Errorf("errors = %v, want one about the interruptions", failures)
	}
}
