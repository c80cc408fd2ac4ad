package provider

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/llm/ollama"
)

// Local returns the connected models that may be given what is local only, or none. The preferred
// ones come first, then localModel, then any other that the settings name.
func (m *Models) Local(ctx context.Context, preferred []string) []string {
	settings := m.settings()
	candidates := append(slices.Clone(preferred), settings.LocalModel)
	for _, status := range m.Statuses() {
		candidates = append(candidates, status.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Models)) {
		if name != settings.Knowledge.Embedder {
			candidates = append(candidates, name)
		}
	}
	var local []string
	seen := map[string]bool{"": true}
	for _, name := range candidates {
		name = fullName(name)
		if !seen[name] && m.isLocal(ctx, name) {
			local = append(local, name)
		}
		seen[name] = true
	}
	return local
}

func (m *Models) isLocal(ctx context.Context, name string) bool {
	settings := m.settings()
	service, id, _ := strings.Cut(name, "/")
	if !settings.IsLocal(service) || m.Ready([]string{name}) != nil {
		return false
	}
	if !settings.IsOllama(service) {
		return true
	}
	itself, err := ollama.RunsItself(ctx, m.endpoint(serviceOf(service), settings.Providers[service]), id)
	return itself && err == nil
}
