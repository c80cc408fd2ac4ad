package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/llm/provider"
)

// retirement returns the day on which a model's provider stopped or will stop serving it,
// as far as this release knows. The catalogue drops models that are long gone.
func retirement(model provider.Status) (day string, known bool) {
	if model.Retires != "" {
		return model.Retires, true
	}
	gone := []string{"2", "3", "instant", "haiku-3", "sonnet-4-5", "sonnet-4-0", "sonnet-4-2025", "opus-4-1", "opus-4-0", "opus-4-2025"}
	return "", slices.ContainsFunc(gone, func(id string) bool { return strings.HasPrefix(model.Name, "anthropic/claude-"+id) })
}

func (e exam) models(ctx context.Context) (found []Finding) {
	models := provider.New(provider.Options{Settings: e.Store.Current, Clock: clockwork.NewFakeClockAt(e.Now), Log: slog.New(slog.DiscardHandler)})
	defer models.Close()
	all := models.Statuses()
	if !slices.ContainsFunc(all, func(s provider.Status) bool { return s.Connected }) && !e.settings.Given("defaultModel") {
		return []Finding{{"models", Fail, "No model is connected, so a question gets only passages.",
			"Run: cabinet config set providers.anthropic.apiKey, or choose a local model on the page that `cabinet open` shows."}}
	}
	for _, model := range all {
		f := e.model(ctx, models, model)
		f.Check, f.Detail = "models", fmt.Sprintf("%s (%s) %s", model.Name, strings.Join(model.UsedFor, ", "), f.Detail)
		found = append(found, f)
	}
	for _, key := range []string{"deepModel", "fastModel"} {
		name, _ := e.settings.Get(key).(string)
		if err := models.Ready([]string{name}); err != nil && e.settings.Given(key) {
			found = append(found, Finding{"models", Warn, name + " (" + key + ") is not connected, so the default model stands in.", err.Error()})
		}
	}
	return found
}

const chooseModel = "Name a current model, for example: cabinet config set defaultModel anthropic/claude-sonnet-5-5"

func (e exam) model(ctx context.Context, models *provider.Models, model provider.Status) Finding {
	day, retires := retirement(model)
	if retires && day <= e.Now.Format(time.DateOnly) {
		return Finding{Level: Fail, Detail: "is retired.", Remedy: chooseModel}
	}
	if !model.Connected {
		return Finding{Level: Fail, Detail: "is not connected.", Remedy: model.Problem}
	}
	f := Finding{Level: OK, Detail: "is set up; it was not tried."}
	if !e.Offline {
		f = e.askProvider(ctx, models, model.Name)
	}
	switch {
	case f.Level != OK:
	case retires:
		return Finding{Level: Warn, Detail: "retires on " + day + ".", Remedy: chooseModel}
	case model.Guessed:
		return Finding{Level: Warn, Detail: "has no known price, so its spend is estimated.", Remedy: "Set models." + model.Name + ".inputUsd and .outputUsd."}
	}
	return f
}

// askProvider tries the key on the provider's list of models, which is free.
func (e exam) askProvider(ctx context.Context, models *provider.Models, model string) Finding {
	name, id, _ := strings.Cut(model, "/")
	account, key := e.settings.Providers[name], "providers."+name
	if name == "ollama" || name == "llamacpp" {
		server, up := models.Look(ctx, name, "")
		if !up {
			return Finding{Level: Fail, Detail: "cannot be reached.", Remedy: "Start its server, or correct " + key + ".baseUrl."}
		} else if name == "ollama" && !slices.Contains(server.Models, id) && !slices.Contains(server.Models, id+":latest") {
			return Finding{Level: Fail, Detail: "is not installed.", Remedy: "Run: ollama pull " + id}
		}
		return Finding{Level: OK, Detail: "is served."}
	}
	address, header := account.BaseURL+"/models", http.Header{"Authorization": {"Bearer " + account.APIKey}}
	anthropic := cmp.Or(account.API, name) == "anthropic"
	if anthropic {
		address = strings.TrimSuffix(account.BaseURL, "/v1") + "/v1/models/" + url.PathEscape(id)
		header = http.Header{"X-Api-Key": {account.APIKey}, "Anthropic-Version": {"2023-06-01"}}
		if account.WorkspaceID != "" {
			header.Set("Anthropic-Workspace-Id", account.WorkspaceID)
		}
	}
	var about struct {
		Lifecycle string
		RetiresAt string `json:"retires_at"`
		Error     struct{ Type, Message string }
	}
	switch status, err := e.get(ctx, address, header, &about); {
	case err != nil:
		return Finding{Level: Fail, Detail: "cannot be reached: " + err.Error(), Remedy: "Check the network and " + key + ".baseUrl."}
	case strings.Contains(about.Error.Message, "anthropic-workspace-id"):
		return Finding{Level: Fail, Detail: "needs the ID of the key's workspace.", Remedy: "Run: cabinet config set " + key + ".workspaceId wrkspc_…"}
	case status == http.StatusUnauthorized, status == http.StatusBadRequest && name == "google":
		return Finding{Level: Fail, Detail: "refuses the key.", Remedy: "Run: cabinet config set " + key + ".apiKey"}
	case about.Lifecycle == "retired":
		return Finding{Level: Fail, Detail: "is retired.", Remedy: chooseModel}
	case about.Lifecycle == "deprecated":
		day, _, _ := strings.Cut(about.RetiresAt, "T")
		return Finding{Level: Warn, Detail: "is deprecated, and retires " + cmp.Or(day, "soon") + ".", Remedy: chooseModel}
	case anthropic && about.Error.Type == "not_found_error":
		return Finding{Level: Warn, Detail: "is not among the provider's models.", Remedy: chooseModel}
	case status != http.StatusOK:
		return Finding{Level: Warn, Detail: fmt.Sprintf("could not be checked: its list of models answers %d.", status), Remedy: `Try it with: cabinet ask "Hello"`}
	}
	return Finding{Level: OK, Detail: "answers, and the key was not refused."}
}

// get reads whatever JSON an address gives. Its error leaves the address out,
// since that may hold a token.
func (e exam) get(ctx context.Context, address string, header http.Header, out any) (int, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, errors.New("the address or the token has a character that it cannot have")
	}
	req.Header = header
	resp, err := e.http.Do(req)
	if err != nil {
		return 0, errors.Unwrap(err)
	}
	defer resp.Body.Close()
	_ = json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(out) // the status is the verdict
	return resp.StatusCode, nil
}
