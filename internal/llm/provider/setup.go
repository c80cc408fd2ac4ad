package provider

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A Connection is a way to reach a model, as a user gives it. An empty key or
// address means the one in the settings.
type Connection struct {
	Provider string
	APIKey   string
	BaseURL  string
	Model    string // without the provider
	// WorkspaceID goes with an Anthropic key that is not scoped to one workspace.
	WorkspaceID string
	Fallback    bool // connect it as a fallback, not as the default model
}

// Check tries a connection with one small call, and returns a fault that says what to mend.
func (m *Models) Check(ctx context.Context, c Connection, account llm.Account) error {
	service, stored := serviceOf(c.Provider), m.settings().Providers[c.Provider]
	if err := checkAddress(c.BaseURL); err != nil {
		return err
	}
	if strings.ContainsFunc(c.APIKey+c.WorkspaceID, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		return fault.Invalid("The API key or workspace ID has a space or another character that they never have. Copy it again.")
	}
	given := stored
	given.APIKey, given.BaseURL = cmp.Or(c.APIKey, stored.APIKey), cmp.Or(c.BaseURL, stored.BaseURL)
	given.WorkspaceID = cmp.Or(c.WorkspaceID, stored.WorkspaceID)
	if c.APIKey != "" { // the saved workspace belongs to the old key
		given.WorkspaceID = cmp.Or(c.WorkspaceID, m.settings().Env(config.WorkspaceEnv))
	}
	if service.address(given) != service.address(stored) && c.APIKey == "" && stored.APIKey != "" {
		return fault.Invalid("A saved key is not sent to a new address. Give the key again with the address.")
	}
	model, err := m.build(service, c.Model, given)
	if err != nil && service.KeyEnv != "" {
		return fault.Invalid("The provider %s needs an API key.", c.Provider)
	} else if err != nil {
		return fault.Invalid("The provider %q needs the address of its server.", c.Provider)
	}
	model.Idle = min(model.Idle, 2*time.Minute) // a person is waiting
	return m.Probe(ctx, model, account)
}

func checkAddress(address string) error {
	if address == "" {
		return nil
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "" {
		return fault.Invalid("The address must look like http://localhost:11434, with no key or password in it.")
	}
	return nil
}

// A Found is a running local server and its models.
type Found struct {
	Provider string   `json:"provider"`
	BaseURL  string   `json:"base_url"`
	Models   []string `json:"models"`
	Window   int      `json:"context_window_tokens,omitempty"` // if the server fixes it
}

// Detect looks for Ollama and llama.cpp at their addresses in the settings, or at
// their usual ones. Call it only when a user asks.
func (m *Models) Detect(ctx context.Context) []Found {
	all := []Found{}
	for _, id := range []string{"ollama", "llamacpp"} {
		if found, ok := m.Look(ctx, id, ""); ok {
			all = append(all, found)
		}
	}
	return all
}

// Look asks one local server for its models. An empty address means the one in the settings.
func (m *Models) Look(ctx context.Context, provider, address string) (Found, bool) {
	service, account := serviceOf(provider), m.settings().Providers[provider]
	if address != "" {
		account.BaseURL, account.APIKey = address, ""
	}
	e := m.endpoint(service, account)
	if !service.Local || e.URL == "" || checkAddress(address) != nil {
		return Found{}, false
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	found := Found{Provider: provider, BaseURL: e.URL, Models: []string{}}
	var list struct {
		Models []struct{ Name string }
		Data   []struct {
			ID     string
			Window int `json:"max_model_len"`
		}
	}
	if provider == "ollama" {
		err := e.Get(ctx, "/api/tags", &list)
		for _, model := range list.Models {
			found.Models = append(found.Models, model.Name)
		}
		return found, err == nil && list.Models != nil
	}
	if e.Get(ctx, "/models", &list) != nil || list.Data == nil {
		return Found{}, false
	}
	for _, model := range list.Data {
		found.Models, found.Window = append(found.Models, model.ID), model.Window
	}
	var props struct {
		Settings struct {
			Window int `json:"n_ctx"`
		} `json:"default_generation_settings"`
	}
	e.URL = strings.TrimSuffix(e.URL, "/v1")
	if provider == "llamacpp" && e.Get(ctx, "/props", &props) == nil {
		found.Window = props.Settings.Window
	}
	return found, true
}
