package provider

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// Choices returns the models for a menu: those that the settings use or describe, the
// default one first, and then those that were in use before and are still connected.
func (m *Models) Choices() (names []string) {
	add := func(name string) {
		names = collect.Distinct(names, name)
	}
	for _, status := range m.Statuses() {
		add(status.Name)
		// If this fails, a later menu is only shorter.
		_, _ = m.db.Exec(context.Background(), `INSERT INTO offered_models (name, offered_at) VALUES ($1, $2)
			ON CONFLICT (name) DO UPDATE SET offered_at = $2`, status.Name, m.clock.Now())
	}
	for _, name := range slices.Sorted(maps.Keys(m.settings().Models)) {
		add(config.QualifyModel(name))
	}
	for _, name := range m.former() {
		if m.Ready([]string{name}) == nil {
			add(name)
		}
	}
	return names
}

// former lists the models that Cabinet ships with, has called, or has offered lately. A mistyped name is forgotten in time.
func (m *Models) former() []string {
	ctx, lately := context.Background(), m.clock.Now().AddDate(0, 0, -30)
	// If a query fails, the menu is only shorter.
	called, _ := m.Spend.ModelsCalled(ctx)
	offered, _ := db.All(ctx, m.db, db.Column[string], `SELECT name FROM offered_models WHERE offered_at > $1`, lately)
	shipped := config.Defaults()
	names := slices.Concat(called, offered, []string{shipped.DefaultModel, shipped.DeepModel, shipped.FastModel})
	slices.Sort(names)
	return names
}

// Allows returns a fault unless an agent may be given the model: one of Choices,
// or one of a connected provider. A mistyped name would pass for one of
// Anthropic's, so those must be known.
func (m *Models) Allows(name string) error {
	status, choices := m.status(config.QualifyModel(name)), m.Choices()
	plausible := !status.Guessed || !strings.HasPrefix(status.Name, "anthropic/")
	if slices.Contains(choices, status.Name) || status.Connected && plausible {
		return nil
	}
	return fault.Invalid("That model is unknown, or its provider is not connected. "+
		"Choose one of %s, or describe it in the setting models.", strings.Join(choices, ", "))
}
