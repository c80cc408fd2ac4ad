package turn_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

const hosting = "Line,Sep 2026,Oct 2026\nHosting,19400,23960\nRent,8150,8275\n"

// withCosts starts the product with a cost report, and a model that gives the replies in order.
func withCosts(t *testing.T, reader llmtest.Script, replies ...llmtest.Reply) *apptest.Cabinet {
	c := apptest.Start(t, apptest.Options{Script: llmtest.Sequence(replies...), Background: reading(reader), Repairs: true})
	c.Upload("costs.csv", hosting).Want(http.StatusOK)
	return c
}

// reading answers the second reader's requests with a script, and other background requests with nothing.
func reading(reader llmtest.Script) llmtest.Script {
	return func(r llmtest.Request) llmtest.Reply {
		if reader != nil && r.HasTool("report_reading") {
			return reader(r)
		}
		return apptest.NothingToKeep(r)
	}
}

func statuses(s *apptest.Stream) string {
	var all []string
	for _, f := range s.Of("sources")[0]["figures"].([]any) {
		if text := f.(apptest.Object)["text"].(string); strings.Contains(text, "$") {
			all = append(all, text+" "+f.(apptest.Object)["status"].(string))
		}
	}
	return strings.Join(all, ", ")
}

func TestRepair(t *testing.T) {
	const (
		right    = "Hosting was $23,960 in October 2026."
		wrong    = "Hosting was $61,777 in October 2026."
		twoWrong = wrong + " Rent was $44,333 in October 2026."
	)
	say := llmtest.Text
	tests := map[string]struct {
		replies []llmtest.Reply
		calls   int
		answer  string
		figures string
	}{
		"a right answer costs no call": {
			[]llmtest.Reply{say(right)}, 1, right, "$23,960 sourced",
		},
		"a wrong figure costs one": {
			[]llmtest.Reply{say(wrong), say(right)}, 2, right, "$23,960 sourced",
		},
		"no round follows one that mends nothing": {
			[]llmtest.Reply{say(wrong), say(wrong), say(right)}, 2, wrong, "$61,777 ",
		},
		"there are two rounds at most": {
			[]llmtest.Reply{say(twoWrong + " Payroll was $99,111."), say(twoWrong), say(wrong), say(right)}, 3, wrong, "$61,777 ",
		},
		"a round that fails leaves the draft, marked": {
			[]llmtest.Reply{say(wrong), llmtest.Fail(http.StatusBadRequest, "no")}, 2, wrong, "$61,777 ",
		},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			c := withCosts(t, nil, tt.replies...)
			s := c.Ask("s", "What was hosting in October?")
			if s.Text != tt.answer || len(c.Turns()) != tt.calls || len(s.Of("error")) > 0 {
				t.Errorf("%d calls gave %q and the errors %v", len(c.Turns()), s.Text, s.Of("error"))
			}
			got := statuses(s)
			if !strings.HasPrefix(got, tt.figures) || tt.answer == wrong && strings.HasSuffix(got, "sourced") {
				t.Errorf("the figures are %s", got)
			}
			if repaired := tt.calls > 1; repaired != (len(s.Of("restart")) > 0) {
				t.Errorf("%d restarts", len(s.Of("restart")))
			}
		})
	}
}

func TestWhileRepairingTheModelMayComputeButNotActOrConsult(t *testing.T) {
	c := withCosts(t, nil,
		llmtest.Text("Hosting was $61,777 in October 2026."),
		llmtest.Call("write_file", llmtest.Args{"path": "a.txt", "content": "x"}).
			And("consult_specialist", llmtest.Args{"specialist": "cfo", "query": "Hosting?"}).
			And("calculate", llmtest.Args{"expression": "23960 - 19400"}),
		llmtest.Text("Hosting was $23,960 in October 2026."),
	)
	s := c.Ask("s", "What was hosting in October?")
	apptest.Holds(t, c.Turns()[1].UserText(), "$61,777", "Write the whole answer again")
	results := apptest.LastRequest(c).Results()
	if len(results) != 3 || !results[0].IsError || !results[1].IsError || results[2].IsError || len(s.Of("action_taken")) > 0 {
		t.Errorf("the calls gave %v", results)
	}
	if label := s.Of("activity")[0]["label"]; label != "Checking the figures" {
		t.Errorf("meanwhile the client is told %q", label)
	}
	apptest.Holds(t, c.Get("/sessions/s/messages").Body, "$23,960", "!$61,777")
}

func TestARepairGoesOnAfterARestartWithoutPayingTwice(t *testing.T) {
	var rounds atomic.Int32
	began := make(chan struct{})
	script := func(r llmtest.Request) llmtest.Reply {
		switch {
		case !strings.Contains(r.UserText(), "Write the whole answer again"):
			return llmtest.Text("Hosting was $61,777 in October 2026.")
		case rounds.Add(1) == 1:
			close(began)
			return llmtest.Reply{Text: "never finished", Wait: make(chan struct{})}
		default:
			return llmtest.Text("Hosting was $23,960 in October 2026.")
		}
	}
	c := apptest.Start(t, apptest.Options{Script: script, Background: apptest.NothingToKeep, Repairs: true})
	c.Upload("costs.csv", hosting)
	c.Do(http.MethodPost, "/chat/background", apptest.Object{"session_id": "s", "message": "What was hosting in October?"})
	<-began
	c.Restart()
	c.Settle()
	apptest.Holds(t, c.Get("/sessions/s/messages").Body, "$23,960", "!$61,777")
	if calls := len(c.Turns()); calls != 3 {
		t.Errorf("%d calls, want the draft, the interrupted round and its repeat", calls)
	}
}

func TestAStreamThatCannotRestartNeverHoldsTheWithdrawnDraft(t *testing.T) {
	c := withCosts(t, nil, llmtest.Text("Hosting was $61,777 in October 2026."), llmtest.Text("Hosting was $23,960 in October 2026."))
	request := apptest.Object{
		"model": "executive", "stream": true, "messages": []apptest.Object{{"role": "user", "content": "What was hosting in October?"}},
	}
	apptest.Holds(t, c.Do(http.MethodPost, "/v1/chat/completions", request).Body, "$23,960", "!61,777")
}

func TestAMessageWithAFailedFigureGoesBackToTheModelAndThenToAPerson(t *testing.T) {
	send := llmtest.Call("send_message", llmtest.Args{"to": "me", "text": "Hosting was $61,777 in October 2026."})
	c := withCosts(t, nil, send, send, llmtest.Text("That waits for you."))
	s := c.Ask("s", "Send me October's hosting.")
	apptest.Holds(t, c.Turns()[1].Results()[0].Text, "Not sent", "$61,777")
	if held := s.Of("approval"); len(held) != 1 || !strings.Contains(held[0]["reason"].(string), "$61,777") || len(c.Told()) > 0 {
		t.Errorf("held %v, and sent %v", held, c.Told())
	}
}

func TestADoubtfulClaimToHaveActedIsSettledByTheSecondReader(t *testing.T) {
	for claims, want := range map[bool]string{true: "I could not do that.", false: "All taken care of."} {
		reader := llmtest.Sequence(llmtest.Call("report_reading", llmtest.Args{"objections": []int{}, "claims_an_act_not_done": claims}))
		c := withCosts(t, reader, llmtest.Text("All taken care of."), llmtest.Text("I could not do that."))
		if got := c.Ask("s", "Please post the note to the CRM.").Text; got != want {
			t.Errorf("when the reader says %t the answer is %q", claims, got)
		}
	}
}
