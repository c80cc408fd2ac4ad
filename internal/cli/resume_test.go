package cli

import (
	"net/http"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

func TestTheOwnerResumesAColleaguesRunByItsShortID(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Files: map[string]string{
		"workflows/plan.yaml": "title: Plan\nsteps: [{id: draft, title: Draft it, prompt: Draft.}]",
	}})
	_, tam := c.Join("Tam", access.RoleTeam, people.Details{})
	started := tam.Stream(http.MethodPost, "/workflows/plan/runs?budget_usd=0.0001", apptest.Object{}).Finish()
	run := started.Frames[0]["run_id"].(string)

	u := newUser(t, nil)
	u.env = append(u.env, "CABINET_URL="+c.URL, "CABINET_TOKEN="+c.Token)
	u.run("workflow", "resume", shortRunID(run)).want(t, 0, "Resumed")
	apptest.Until(t, "the run", func() bool { return tam.Get("/workflows/runs/" + run).Object()["status"] == "done" })
}
