package doctor

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// live passes on what only a running server knows, such as a mailbox that refuses its password.
func (e exam) live(context.Context) []Finding {
	found := problems("server", e.Health)
	if embedder, _ := e.Health["embedder"].(map[string]any); embedder["state"] == "unavailable" {
		detail, _ := embedder["detail"].(string)
		found = append(found, Finding{"search", Warn, "Passages are found by their words only.", detail})
	}
	return found
}

// problems finds each object of the health report that has a "problem".
func problems(name string, report any) (found []Finding) {
	switch report := report.(type) {
	case []any:
		for _, item := range report {
			found = append(found, problems(name, item)...)
		}
	case map[string]any:
		if problem, _ := report["problem"].(string); problem != "" {
			own, _ := report["name"].(string)
			return []Finding{{cmp.Or(own, name), Fail, problem, "`cabinet logs` has more."}}
		}
		for _, key := range slices.Sorted(maps.Keys(report)) {
			found = append(found, problems(key, report[key])...)
		}
	}
	return found
}
