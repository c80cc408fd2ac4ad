package memory_test

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

// deciding returns options under which "charge $49" is decision 1, and "make it $59" replaces it.
func deciding() apptest.Options {
	later := apptest.DecisionItem("Charge $59 a seat", "make it $59")
	later["supersedes"] = 1
	return apptest.Extracting(map[string]llmtest.Args{
		"charge $49": {"decisions": []any{apptest.DecisionItem("Charge $49 a seat", "Dana is leaving, so we charge $49")}},
		"make it":    {"decisions": []any{later}},
	})
}

func decide(c *apptest.Cabinet, as apptest.Client, message string) {
	as.Ask("", message)
	c.Settle()
}

func TestTheQuoteStaysPrivateUnlessChosen(t *testing.T) {
	apptest.Each(t, deciding(), func(t *testing.T, c *apptest.Cabinet) {
		const route, page = "/memories/decisions/1", "/app/decisions/decisions/1"
		_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
		_, teo := c.Join("Teo", access.RoleLeadership, people.Details{})
		decide(c, c.Client, "Dana is leaving, so we charge $49.")
		c.Do("PATCH", route, apptest.Object{"visibility": "team", "rationale": "Costs rose"}).Want(200)
		apptest.Holds(t, sam.Get(page).Body+sam.Get(route).Body, "Costs rose", `"author":"Owner"`, "!Dana", "!Margins")

		teo.Do("PATCH", route, apptest.Object{"share_quote": true}).Want(403)
		edited := teo.Do("PATCH", route, apptest.Object{"outcome": "It held"}).Want(200)
		apptest.Holds(t, edited.Body+teo.Get(page).Body, "!Dana")
		apptest.Holds(t, c.Get(page).Body, "Dana is leaving")

		c.Do("PATCH", route, apptest.Object{"share_quote": true}).Want(200)
		apptest.Holds(t, sam.Get(page).Body, "Dana is leaving")
		c.Do("PATCH", route, apptest.Object{"share_quote": false}).Want(200)
		apptest.Holds(t, sam.Get(page).Body, "!Dana")
	})
}

func TestAColleaguesDecisionOnlyProposesToReplaceTheFounders(t *testing.T) {
	for _, verdict := range []string{"accept", "decline"} {
		apptest.Each(t, deciding(), func(t *testing.T, c *apptest.Cabinet) {
			_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
			decide(c, c.Client, "Dana is leaving, so we charge $49. Share this with the team.")
			decide(c, sam, "No, make it $59. Share this with the team.")

			apptest.Holds(t, c.Get("/memories/decisions/1").Body, "!superseded_by")
			apptest.Holds(t, c.Get("/memories/decisions/2").Body, `"proposes":1`, `"proposal":"open"`, `"author":"Sam"`)
			apptest.Holds(t, c.Get("/notices").Body, "Sam proposes")
			apptest.Holds(t, apptest.PromptAfter(c, c.Client, "", "Prices?"), "Charge $49", "only a proposal")
			apptest.Holds(t, c.Get("/app/decisions/decisions/2").Body, "Accept", "Decline")
			apptest.Holds(t, sam.Get("/app/decisions/decisions/2").Body, "!/accept")

			sam.Do("POST", "/memories/decisions/2/"+verdict, nil).Want(403)
			sam.Do("PATCH", "/memories/decisions/2", apptest.Object{"supersedes": 1}).Want(200)
			apptest.Holds(t, c.Get("/memories/decisions/1").Body, "!superseded_by")

			c.Do("POST", "/memories/decisions/2/"+verdict, nil).Want(200)
			c.Do("POST", "/memories/decisions/2/"+verdict, nil).Want(409)
			prompt := apptest.PromptAfter(c, c.Client, "", "Prices?")
			accepted := verdict == "accept"
			if strings.Contains(prompt, "Charge $59") != accepted || strings.Contains(prompt, "Charge $49") == accepted {
				t.Errorf("after %s the prompt is %s", verdict, prompt)
			}
			apptest.Holds(t, sam.Get("/notices").Body, "your proposal")
		})
	}
}

func TestDeletingAPrivateStepDoesNotGetAroundAProposal(t *testing.T) {
	opts := deciding()
	third := apptest.DecisionItem("Charge $69 a seat", "rather $69")
	third["supersedes"] = 2
	first := opts.Background
	opts.Background = func(r llmtest.Request) llmtest.Reply {
		if strings.Contains(r.UserText(), "<user>\nOr rather") {
			return llmtest.Call("store_memories", llmtest.Args{"decisions": []any{third}})
		}
		return first(r)
	}
	c := apptest.Start(t, opts)
	_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
	decide(c, c.Client, "Dana is leaving, so we charge $49. Share this with the team.")
	decide(c, sam, "No, make it $59.")
	decide(c, sam, "Or rather $69. Share this with the team.")
	sam.Do("DELETE", "/memories/decisions/2", nil).Want(204)
	apptest.Holds(t, c.Get("/memories/decisions").Body, `"proposes":1`, "!superseded_by")
}

func TestNoticesSayWhichDecisionStandsForWhom(t *testing.T) {
	apptest.Each(t, deciding(), func(t *testing.T, c *apptest.Cabinet) {
		_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
		decide(c, c.Client, "Dana is leaving, so we charge $49. Share this with the team.")
		c.Ask("mine", "No, make it $59.")
		c.Settle()
		const stillSeen = "Everyone else still sees Decision 1 as current"
		apptest.Holds(t, c.Get("/memories/decisions/2").Body, stillSeen)
		apptest.Holds(t, c.Get("/app/chat/mine").Body, stillSeen)
		apptest.Holds(t, sam.Get("/memories/decisions").Body, "!still sees")

		c.Do("PATCH", "/memories/decisions/2", apptest.Object{"visibility": "team"}).Want(200)
		apptest.Holds(t, c.Get("/app/decisions/decisions/2").Body, "!still sees")
		apptest.Holds(t, c.Get("/app/delete/memory/2").Body, "Decision 1 becomes current again")

		c.SetScript(llmtest.Sequence(llmtest.Call("forget_memory", llmtest.Args{"memory": "Decision 2"}), llmtest.Text("Done.")))
		apptest.Holds(t, apptest.PromptAfter(c, c.Client, "", "Forget the new price."), "Decision 1 becomes current again")
		apptest.Holds(t, sam.Get("/memories/decisions/1").Body, "is current again")
	})
}
