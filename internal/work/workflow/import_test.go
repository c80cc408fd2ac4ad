package workflow_test

import (
	"net/http"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/work/workflow"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
)

func TestAnImportedRunIsStoredOnceAndCanBeTakenUp(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		for _, first := range []bool{true, false} {
			run := &workflow.Run{
				ID: "old", Workflow: "launch", Title: "Launch", Team: "alpha", Status: workflow.Running,
				Label: access.PrivateTo(c.Owner.ID).At(access.LevelLeadership), Origin: workflow.Origin{PersonID: c.Owner.ID, ReaderID: c.Owner.ID},
				Steps: []*workflow.Step{
					{Agent: "cfo", Node: graph.Node{ID: 70, Status: graph.Completed}, Result: workflow.Result{Output: "Cheap."}},
					{Agent: "cmo", Node: graph.Node{ID: 71, Status: graph.Running, Needs: []int64{70}}},
				},
			}
			must(t, c.App.DB.Write(t.Context(), func(tx *db.Tx) error {
				added, err := c.App.Workflows.Import(t.Context(), tx, run, "")
				if added != first {
					t.Errorf("added = %v, want %v", added, first)
				}
				return err
			}))
		}
		const run = "/workflows/runs/old"
		want(t, rest(c.Client, run), "stopped: completed cancelled")
		c.Do(http.MethodPost, run+"/retry", nil).Want(http.StatusOK)
		want(t, rest(c.Client, run), "done: completed completed")
		if len(c.Model.Requests()) != 1 {
			t.Errorf("%d model calls, want 1", len(c.Model.Requests()))
		}
	})
}
