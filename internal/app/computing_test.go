package app_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

func TestASpecialistsQueryIsASourceAndItsWordIsNot(t *testing.T) {
	script := func(r llmtest.Request) llmtest.Reply {
		switch executive, first := r.HasTool("consult_specialist"), len(r.Results()) == 0; {
		case executive && first:
			return llmtest.Call("consult_specialist", llmtest.Args{"specialist": "cfo", "query": "What do we spend?"})
		case first:
			return llmtest.Call("query_table", llmtest.Args{"sql": "SELECT sum(amount), 7777 FROM costs"}).
				And("calculate", llmtest.Args{"expression": "5200.5 * 12"})
		}
		return llmtest.Text("We spend €5,200.50, or €62,406 a year. Tax is €7,777 and rivals spend €91,300.")
	}
	apptest.Each(t, apptest.Options{Script: script}, func(t *testing.T, c *apptest.Cabinet) {
		c.Upload("Costs.csv", "Costs in March\n\nItem;Amount\nRent;1.200,50 €\nAds;4.000 €\nTotal;5.200,50 €\n").Want(http.StatusOK)
		events := c.Ask("", "What do we spend?").Of("sources")
		if len(events) != 1 {
			t.Fatalf("sources events = %v", events)
		}
		var traced []string
		for _, f := range events[0]["figures"].([]any) {
			if f := f.(apptest.Object); f["traced"] == true {
				traced = append(traced, f["text"].(string))
			}
		}
		if got := strings.Join(traced, " "); got != "€5,200.50 €62,406" {
			event, _ := json.Marshal(events[0])
			t.Errorf("traced %s in %s", got, event)
		}
	})
}
