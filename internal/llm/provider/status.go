package provider

import (
	"maps"
	"slices"

	"github.com/cabinet/cabinet/internal/llm"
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
		if !slices.Contains(all[i].UsedFor, use) {
			all[i].UsedFor = append(all[i].UsedFor, use)
		}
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
	status := Status{Name: name}
	model, err := m.resolve(name)
	if err != nil {
		status.Problem, _ = fault.Message(err)
		return status
	}
	status.Connected, status.Window, status.Health = true, model.Window, m.Health(model)
	status.InputUSD, status.OutputUSD, status.Guessed = model.Price.Input, model.Price.Output, model.Price.Guessed
	return status
}
