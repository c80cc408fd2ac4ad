package turn_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

var readOn = regexp.MustCompile(`again with pages "([^"]+)"`)

// reviewing reads a document on as the tool tells it, for at most so many calls.
func reviewing(calls int) llmtest.Script {
	return func(r llmtest.Request) llmtest.Reply {
		pages := "1-"
		if results := r.Results(); len(results) > 0 {
			left := readOn.FindStringSubmatch(results[0].Text)
			if left == nil || strings.Count(r.Prompt(), "version 1: pages") >= calls {
				return llmtest.Text("Reviewed.")
			}
			pages = left[1]
		}
		return llmtest.Call("read_document", llmtest.Args{"name": "contract.md", "pages": pages})
	}
}

func TestALongReadingFinishesOrSaysWhatWentUnread(t *testing.T) {
	var contract strings.Builder
	for clause := range 150 {
		fmt.Fprintf(&contract, "## Clause %d\n\n%s\n\n", clause, strings.Repeat("The supplier shall deliver the goods. ", 40))
	}
	for calls, unread := range map[int]bool{100: false, 2: true} {
		c := apptest.Start(t, apptest.Options{
			Settings: map[string]any{"agent.maxIterations": 3}, Script: reviewing(calls), Background: apptest.NothingToKeep,
		})
		c.Upload("contract.md", contract.String()).Want(http.StatusOK)
		s := c.Ask("s", "Review it.")
		told := fmt.Sprint(s.Of("sources")[0]["unavailable"])
		if s.Text != "Reviewed." || strings.Contains(told, "Not read for this answer: pages") != unread || !unread && len(c.Turns()) <= 3 {
			t.Errorf("after %d calls the answer is %q, and the user is told %s", len(c.Turns()), s.Text, told)
		}
	}
}

func TestAConsultationThatGaveNoAnswerIsNamed(t *testing.T) {
	script := func(r llmtest.Request) llmtest.Reply {
		switch {
		case apptest.Question(r) == "Lawful?":
			return llmtest.Fail(http.StatusBadRequest, "no")
		case r.HasTool("consult_specialist") && len(r.Results()) == 0:
			return llmtest.Call("consult_specialist", llmtest.Args{"specialist": "gc", "query": "Lawful?"}).
				And("consult_specialist", llmtest.Args{"specialist": "cfo", "query": "Affordable?"})
		default:
			return llmtest.Text("Go ahead.")
		}
	}
	c := apptest.Start(t, apptest.Options{Script: script, Background: apptest.NothingToKeep})
	told := fmt.Sprint(c.Ask("s", "Should we?").Of("sources")[0]["unavailable"])
	apptest.Holds(t, told, "Not examined for this answer: legal", "!finance")
}
