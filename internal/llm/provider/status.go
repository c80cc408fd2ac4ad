package provider

import (
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A Status describes a model that the settings name.
type Status struct {
	Name      string   `json:"name"`
	UsedFor   []string `json:"used_for"` // tiers, "fallback" and agents' ids
	Connected bool     `json:"connected"`
	Window    int      `json:"context_window_tokens,omitempty"`
	InputUSD  float64  `json:"input_usd_per_million"`
	OutputUSD float64  `json:"output_usd_per_million"`
	Guessed   bool     `json:"price_guessed"`
	Retires   string   `json:"retires_on,omitempty"` // the day that its provider has announced
	llm.Health
}

// Statuses describes each model in use, the default one first. It makes no call.
func (m *Models) Statuses() []Status {
	var all []Status
	add := func(name, use string) {
		i := slices.IndexFunc(all, func(s Status) bool { return s.Name == name })
		if i < 0 {
			i, all = len(all), append(all, m.status(name))
		}
		all[i].UsedFor = collect.Distinct(all[i].UsedFor, use)
	}
	chain := func(names []string, use string) {
		for _, name := range names {
			add(name, use)
			use = "fallback"
		}
	}
	for _, tier := range []string{"default", "deep", "fast"} {
		chain(m.For("", Wish{Tier: tier}), tier)
	}
	agents := m.settings().Agents
	for _, id := range slices.Sorted(maps.Keys(agents)) {
		if agents[id].Model != "" {
			chain(m.For(id, Wish{}), id)
		}
	}
	return all
}

func (m *Models) status(name string) Status {
	provider, id, _ := strings.Cut(fullName(name), "/")
	price := m.known(serviceOf(provider), id, m.settings().Providers[provider]).Price
	listing, _ := lookUp(provider, id)
	status := Status{
		Name: name, InputUSD: price.Input, OutputUSD: price.Output, Guessed: price.Guessed, Retires: listing.Retires,
	}
	model, err := m.resolve(name)
	if err != nil {
		status.Notice = fault.NoticeOf(err)
		status.Problem = status.Notice.Error()
		return status
	}
	status.Connected, status.Window, status.Health = true, model.Window, m.Health(model)
	return status
}

// SetPrice saves what a model charges, in dollars for a million tokens.
func SetPrice(editor Editor, name string, input, output float64) error {
	name = fullName(name)
	if name == "" {
		return fault.Invalid("Name the model as provider/model.")
	}
	return editor.Edit(map[string]any{"models." + name + ".inputUsd": input, "models." + name + ".outputUsd": output}, nil)
}
