package api

import (
	"context"
	"maps"
	"slices"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/store/people"
)

type modelsView struct {
	Connected    bool              `json:"connected" doc:"Whether the default agent has a model to call."`
	DefaultModel string            `json:"default_model"`
	Models       []provider.Status `json:"models"`
	Providers    []providerView    `json:"providers"`
}

type providerView struct {
	ID     string `json:"id"`
	Local  bool   `json:"local"`
	KeyEnv string `json:"key_env,omitempty" doc:"The variable for its key, if it needs one."`
	HasKey bool   `json:"has_key"`
}

type modelConnection struct {
	Provider    string `json:"provider" maxLength:"40"`
	APIKey      string `json:"api_key,omitempty" maxLength:"4096" doc:"Saved in .env, and never shown again."`
	BaseURL     string `json:"base_url,omitempty" maxLength:"2048" doc:"The server's address, if it is not the provider's usual one."`
	Model       string `json:"model,omitempty" maxLength:"512" doc:"By default the provider's model in use, or a local server's first."`
	WorkspaceID string `json:"workspace_id,omitempty" maxLength:"200" doc:"For an Anthropic key that is not scoped to one workspace."`
	Fallback    bool   `json:"fallback,omitempty" doc:"Add it to defaultFallback, and leave defaultModel alone."`
}

type modelPrice struct {
	Model     string  `json:"model" maxLength:"560" doc:"As provider/model."`
	InputUSD  float64 `json:"input_usd_per_million" minimum:"0"`
	OutputUSD float64 `json:"output_usd_per_million" minimum:"0"`
}

type modelConnected struct {
	Model string `json:"model"`
	modelsView
}

type localServers struct {
	Servers []provider.Found `json:"servers"`
}

type modelRoutes struct {
	s      *Server
	models *provider.Models
	editor provider.Editor
}

// Models adds the routes that show and connect models.
func Models(s *Server, models *provider.Models, editor provider.Editor) {
	h := modelRoutes{s, models, editor}
	Route(s, "GET /models", "List the models in use and their health", func(context.Context, people.Person, *None) (modelsView, error) {
		return h.view(), nil
	}, ForLeadership)
	Route(s, "POST /models/detect", "Look for a local Ollama or llama.cpp", func(ctx context.Context, _ people.Person, _ *None) (localServers, error) {
		return localServers{models.Detect(ctx)}, nil
	}, ForOwner)
	Route(s, "POST /models/connect", "Test a model, and save it if it works", h.connect, ForOwner)
	Route(s, "POST /models/price", "State what a model charges", h.price, ForOwner)
}

func (h modelRoutes) view() modelsView {
	s := h.s.Settings()
	view := modelsView{Connected: h.models.Connected(), DefaultModel: s.DefaultModel, Models: h.models.Statuses()}
	others := maps.Clone(s.Providers)
	for _, known := range config.KnownProviders() {
		view.Providers = append(view.Providers, providerView{known.Name, known.Local, known.KeyEnv, others[known.Name].APIKey != ""})
		delete(others, known.Name)
	}
	for _, id := range slices.Sorted(maps.Keys(others)) {
		view.Providers = append(view.Providers, providerView{ID: id, HasKey: others[id].APIKey != ""})
	}
	return view
}

func (h modelRoutes) connect(ctx context.Context, by people.Person, in *struct{ Body modelConnection }) (modelConnected, error) {
	name, err := h.models.Connect(ctx, h.editor, provider.Connection(in.Body), llm.Account{PersonID: by.ID, Cause: "setup"})
	if err != nil {
		return modelConnected{}, err
	}
	h.s.record(ctx, "workspace_settings_changed", by.Name, "Connected the model "+name+".")
	return modelConnected{name, h.view()}, nil
}

func (h modelRoutes) price(ctx context.Context, by people.Person, in *struct{ Body modelPrice }) (modelsView, error) {
	if err := provider.SetPrice(h.editor, in.Body.Model, in.Body.InputUSD, in.Body.OutputUSD); err != nil {
		return modelsView{}, err
	}
	summary := "Stated the price of " + in.Body.Model + "."
	h.s.record(ctx, "workspace_settings_changed", by.Name, summary)
	return h.view(), nil
}
