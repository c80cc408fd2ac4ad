package lineage_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/admin/backup"
	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/access"
)

// released starts the product on a backup that the first release made of a small workspace. The owner
// has queried costs.csv, which then got a second version, and has a decision, a reminder and an attachment.
// Sam has an answer, a note and a run that draw on pay.md. A conversation with an attachment was deleted.
func released(t *testing.T, database string) (c *apptest.Cabinet, sam apptest.Client) {
	archive, err := backup.Open(filepath.Join("testdata", database+".zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	opts := options()
	opts.Postgres, opts.Now = database == "postgres", archive.Created.Add(time.Hour)
	opts.Before = func(home string, environ []string) {
		restore := backup.RestoreOptions{Home: home, Environ: environ, Moving: true, Now: opts.Now}
		if _, err := archive.Restore(t.Context(), restore); err != nil {
			t.Fatal(err)
		}
	}
	c = apptest.Start(t, opts)
	token, err := c.App.People.IssueToken(t.Context(), 2, "test", 0)
	if err != nil {
		t.Fatal(err)
	}
	return c, apptest.Client{T: t, URL: c.URL, Token: token.Secret}
}

func TestAReleasedWorkspaceOpensWholeWithItsLineage(t *testing.T) {
	for _, database := range []string{"sqlite", "postgres"} {
		t.Run(database, func(t *testing.T) {
			c, sam := released(t, database)
			for route, want := range map[string]string{
				"/sessions/money/messages":       "Costs are $2,000",
				"/documents/costs.csv?version=1": "1200",
				"/documents/costs.csv":           "1300",
				"/memories/decisions":            "Hold the next hire",
				"/api/schedules":                 "Renew the lease",
				"/search?q=caterer&in=documents": "party.md",
				"/sources/S7":                    "2000",
				"/audit/logs":                    "What do we spend?",
			} {
				apptest.Holds(t, c.Get(route).Body, want)
			}
			apptest.Holds(t, sam.Get("/documents").Body+sam.Get("/memories/decisions").Body, "pay.md", "!costs.csv", "!next hire")
			apptest.Holds(t, apptest.PromptAfter(c, c.Client, "money", "Go on."), "Costs are $2,000", "two engineers")
			apptest.Holds(t, apptest.StoredText(c), "walruses", "!narwhal")

			var list struct {
				Runs []struct {
					ID string `json:"run_id"`
				}
			}
			sam.Get("/workflows/runs").Into(&list)
			routes := []string{"/sessions/sams/messages", "/memories/notes", "/workflows/runs/" + list.Runs[0].ID + "/document"}
			for _, with := range []access.Visibility{access.Team, access.Leadership, access.Team} {
				share(c.Client, "/documents/pay.md", with)
				for _, route := range routes {
					apptest.MustHold(t, route, sam.Do("GET", route, nil).Body, with == access.Team, "187,500")
				}
			}
			if plan := deletion(c.Client, "/documents/pay.md"); plan.Erased.Unseen != 1 || plan.Kept.Unseen != 3 {
				t.Errorf("Sam's answer should be erased, and his note, run and deliverable kept: %+v", plan)
			}

			c.Do("DELETE", "/documents/party.md", nil).Want(200)
			wantListed(t, "erased", deletion(c.Client, "/documents/costs.csv").Erased, "answer: What do we spend?", "query: Query of costs.csv")
			c.Do("DELETE", "/documents/costs.csv", nil).Want(200)
			c.Do("DELETE", "/sessions/files", nil).Want(204)
			apptest.Holds(t, apptest.StoredText(c), "two engineers by the end of June", "!$2,000", "!caterer", "!walruses")
		})
	}
}
