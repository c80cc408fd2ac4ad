package workflow_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

func TestTheLikelyCostThatTheUserIsToldIsTraced(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Script: func(r llmtest.Request) llmtest.Reply {
		if results := r.Results(); len(results) > 0 {
			return llmtest.Text("The investor update will cost about " + regexp.MustCompile(`\$\d+\.\d\d`).FindString(results[0].Text) + ".")
		}
		return llmtest.Call("run_workflow", llmtest.Args{"name": "investor_update"})
	}})
	answer := c.Ask("s", "Write the investor update.")
	apptest.Holds(t, fmt.Sprint(answer.Of("sources")[0]["figures"]), "traced:true", "!traced:false")
}
