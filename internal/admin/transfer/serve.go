package transfer

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"

	"github.com/cabinet/cabinet/internal/app"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// An Order asks the workspace's server to import or export. It reaches the
// server as a file in the workspace, so that a token alone can name no path.
type Order struct {
	Path   string `json:"path"`
	Export bool   `json:"export"`
	DryRun bool   `json:"dry_run"`
}

func orderFile(home, ticket string) string {
	return filepath.Join(home, "cache", "order-"+digest(ticket)+".json")
}

// Place leaves the order in a workspace. It returns the route to post to, and a function that takes the order away.
func (o Order) Place(home string) (route string, withdraw func(), err error) {
	ticket := rand.Text()
	data, err := json.Marshal(o)
	if err == nil {
		err = config.WriteFile(orderFile(home, ticket), data)
	}
	return "/transfers/" + ticket, func() { _ = os.Remove(orderFile(home, ticket)) }, err
}

// Serve makes a server carry out orders. Call it before Start.
func Serve(a *app.App) {
	a.API.Serve("POST /transfers/{ticket}", func(w http.ResponseWriter, r *http.Request) error {
		report, err := carryOut(a, r)
		if err == nil {
			api.WriteJSON(w, http.StatusOK, report)
		}
		return err
	})
}

func carryOut(a *app.App, r *http.Request) (Report, error) {
	if by, err := a.API.Identify(r); err != nil {
		return Report{}, err
	} else if by.Role != access.RoleOwner {
		return Report{}, fault.Forbidden("Only the owner may do this.")
	}
	var o Order
	data, err := os.ReadFile(orderFile(a.Config.Home(), r.PathValue("ticket")))
	if err != nil || json.Unmarshal(data, &o) != nil {
		return Report{}, fault.NotFound("Run this command on the server's machine, with its CABINET_HOME.")
	}
	if o.Export {
		return Export(r.Context(), a, o.Path)
	}
	return Import(r.Context(), a, o.Path, o.DryRun)
}
