package memory_test

import (
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

func TestADecisionIsSharedSupersededAndDeleted(t *testing.T) {
	later := apptest.DecisionItem("Charge $59 a seat", "make it $59")
	later["supersedes"], later["review_on"] = 1, "2026-04-01"
	opts := apptest.Extracting(map[string]llmtest.Args{
		"charge $49": {"decisions": []any{apptest.DecisionItem("Charge $49 a seat", "charge $49")}}, "make it": {"decisions": []any{later}},
	})
	apptest.Each(t, opts, func(t *testing.T, c *apptest.Cabinet) {
		_, teo := c.Join("Teo", access.RoleLeadership, people.Details{})
		_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
		c.Ask("mine", "We will charge $49.")
		c.Settle()
		apptest.MustHold(t, "a leader's prompt before sharing", apptest.PromptAfter(c, teo, "", "Prices?"), false, "$49")
		teo.Do("DELETE", "/memories/decisions/1", nil).Want(404)
		c.Ask("mine", "Share this with leadership")
		apptest.MustHold(t, "a leader's prompt", apptest.PromptAfter(c, teo, "", "Prices?"), true, "$49")
		apptest.MustHold(t, "a colleague's prompt", apptest.PromptAfter(c, sam, "", "Prices?"), false, "$49")

		c.Ask("mine", "No, make it $59.")
		c.Settle()
		mine := apptest.PromptAfter(c, c.Client, "", "What do we charge a seat?")
		apptest.MustHold(t, "the prompt", mine, true, "$59")
		apptest.MustHold(t, "the prompt", mine, false, "$49")
		apptest.MustHold(t, "the history", c.Get("/memories/decisions").Body, true, "$49", `"superseded_by":2`, `"review_on":"2026-04-01"`, `"outcome":""`)
		apptest.MustHold(t, "a leader's list", teo.Get("/memories/decisions").Body, false, "$59", "superseded_by")

		c.Do("PATCH", "/memories/decisions/2", apptest.Object{"review_on": "soon"}).Want(400)
		c.Do("PATCH", "/memories/advice/2", apptest.Object{}).Want(404)
		c.Do("PATCH", "/memories/decisions/2", apptest.Object{"visibility": "team", "outcome": "Churn held"}).Want(200)
		sam.Do("DELETE", "/memories/decisions/2", nil).Want(403)
		apptest.MustHold(t, "a colleague's prompt", apptest.PromptAfter(c, sam, "sams", "Prices?"), true, "$59", "Churn held")
		c.Do("DELETE", "/memories/decisions/2", nil).Want(204)
		after := apptest.PromptAfter(c, sam, "sams", "And now?")
		apptest.MustHold(t, "the prompt after deletion", after+sam.Get("/search?q=seat&in=memory").Body, false, "$59")
		apptest.MustHold(t, "the prompt after deletion", after, true, "Prices?", "Noted.")
	})
}
