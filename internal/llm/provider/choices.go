package provider

import (
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// Choices returns the models that the settings use or describe, the default one first.
func (m *Models) Choices() (names []string) {
	for _, status := range m.Statuses() {
		names = append(names, status.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(m.settings().Models)) {
		if name = config.QualifyModel(name); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Allows returns a fault unless an agent may be given the model: one of Choices,
// or one of a connected provider. A mistyped name would pass for one of
// Anthropic's, so those must be known.
func (m *Models) Allows(name string) error {
	status := m.status(config.QualifyModel(name))
	if slices.Contains(m.Choices(), status.Name) || status.Connected && (!status.Guessed || !strings.HasPrefix(status.Name, "anthropic/")) {
		return nil
	}
	return fault.Invalid("That model is unknown, or its provider is not connected. Choose one of %s, or describe it in the setting models.", strings.Join(m.Choices(), ", "))
}
