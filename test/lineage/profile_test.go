package lineage_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

const plan = "We will buy Quillon for $187,500. Our headcount is 47."

// withProfile starts with a profile that a person wrote.
func withProfile() apptest.Options {
	opts := options()
	opts.Files["company/profile.yaml"] = "name: Acme # ours\npriorities: [Ship v2]\nfinancials_visibility: team\n"
	return opts
}

// fillProfile has a model write into the profile from a file that everyone sees.
func fillProfile(c *apptest.Cabinet, changes llmtest.Args) {
	c.Upload("plan.md", plan, "visibility", "team").Want(200)
	answer(c, c.Client, "s", "Bring the profile up to date.", "Done.",
		reading("plan.md"), llmtest.Call("update_company_profile", llmtest.Args{"changes": changes}))
	c.SetScript(nil)
}

func fromPlan() llmtest.Args {
	return llmtest.Args{
		"priorities":  []string{"Ship v2", "Buy Quillon"},
		"key_metrics": llmtest.Args{"Price of Quillon": "$187,500"},
		"headcount":   47,
	}
}

func TestTickingALineOfTheProfileTakesItOutUnlessAPersonChangedIt(t *testing.T) {
	apptest.Each(t, withProfile(), func(t *testing.T, c *apptest.Cabinet) {
		fillProfile(c, fromPlan())
		c.Do("PATCH", "/company-profile", apptest.Object{"headcount": 48}).Want(200)
		wantListed(t, "kept", deletion(c.Client, "/documents/plan.md").Kept,
			"profile: Priorities this year: Buy Quillon", "profile: Price of Quillon: $187,500")

		c.Do("DELETE", "/documents/plan.md?also=kept", nil).Want(200)
		file, err := os.ReadFile(filepath.Join(c.Home, "company", "profile.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		apptest.Holds(t, string(file), "# ours", "Ship v2", "headcount: 48", "!Quillon", "!187,500")
		apptest.MustHold(t, "the database", onDisk(c), false, "Quillon", "187,500")
	})
}

func TestALineOfTheProfileIsListedHoweverItCameFromTheFile(t *testing.T) {
	c := apptest.Start(t, withProfile())
	fillProfile(c, llmtest.Args{"headcount": 47})
	wantListed(t, "kept", deletion(c.Client, "/documents/plan.md").Kept, "profile: Headcount: 47")
	fillProfile(c, llmtest.Args{"mission": "Grow by takeover"})
	wantListed(t, "given", deletion(c.Client, "/documents/plan.md").Given,
		"answer: Bring the profile up to date.", "answer: Bring the profile up to date.", "profile: Mission: Grow by takeover")

	c.Do("DELETE", "/documents/plan.md", nil).Want(200)
	apptest.Holds(t, c.Get("/company-profile").Body, "47", "takeover")
}

func TestALineOfTheProfileIsRestrictedWithItsFile(t *testing.T) {
	c := apptest.Start(t, withProfile())
	_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
	_, lee := c.Join("Lee", access.RoleLeadership, people.Details{})
	fillProfile(c, fromPlan())
	answer(c, sam, "his", "What will it cost?", "The price of Quillon is $187,500.")
	c.SetScript(nil)

	share(c.Client, "/documents/plan.md", access.Private)
	apptest.Holds(t, c.Get("/company-profile").Body, "Buy Quillon")
	apptest.Holds(t, sam.Get("/company-profile").Body+sam.Get("/sessions/his/messages").Body, "Ship v2", "!Quillon")
	apptest.Holds(t, apptest.PromptAfter(c, sam, "his", "Go on."), "Ship v2", "!Quillon")
	edit := apptest.Object{"strategic_priorities": apptest.Object{"current_year": []string{"Ship v3"}}, "financials": apptest.Object{}}
	apptest.Holds(t, lee.Do("PATCH", "/company-profile", edit).Want(200).Body, "Ship v3", "!Quillon")

	share(c.Client, "/documents/plan.md", access.Team)
	apptest.Holds(t, sam.Get("/company-profile").Body, "Ship v3", "Buy Quillon", "187,500")
	apptest.Holds(t, sam.Get("/sessions/his/messages").Body, "187,500")
}

func TestAnAnswerThatRewordsALineOfTheProfileIsRestrictedWithItsFile(t *testing.T) {
	c := apptest.Start(t, withProfile())
	_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
	answer(c, sam, "before", "What is next?", "The second version comes first.")
	c.Upload("plan.md", plan, "visibility", "leadership").Want(200)
	answer(c, c.Client, "s", "Bring the profile up to date.", "Done.",
		reading("plan.md"), llmtest.Call("update_company_profile", llmtest.Args{"changes": fromPlan()}))
	c.SetScript(nil)
	apptest.Holds(t, apptest.PromptAfter(c, sam, "probe", "Hello."), "Buy Quillon", "!We will buy") // the line, and not the file
	answer(c, sam, "after", "Hello.", "We mean to take Quillon over.")
	c.SetScript(nil)

	share(c.Client, "/documents/plan.md", access.Private)
	apptest.Holds(t, sam.Get("/sessions/before/messages").Body, "The second version")
	apptest.Holds(t, sam.Get("/sessions/after/messages").Body, "Hello.", "!Quillon")
	apptest.Holds(t, apptest.PromptAfter(c, sam, "after", "Go on."), "!Quillon")

	share(c.Client, "/documents/plan.md", access.Leadership)
	apptest.Holds(t, sam.Get("/sessions/after/messages").Body, "take Quillon over")
}

func TestALineOfTheProfileIsLocalOnlyWithItsFile(t *testing.T) {
	c := apptest.Start(t, withProfile())
	fillProfile(c, fromPlan())
	c.Do("PATCH", "/documents/plan.md", apptest.Object{"local_only": true}).Want(200)
	apptest.Holds(t, c.Get("/company-profile").Body, "Buy Quillon")
	apptest.Holds(t, apptest.PromptAfter(c, c.Client, "", "Hello."), "Ship v2", "!Quillon")
	apptest.Holds(t, c.App.Company.Prompt(access.Clearance{Level: access.LevelLeadership}), "!Quillon") // as triage gets it
}
