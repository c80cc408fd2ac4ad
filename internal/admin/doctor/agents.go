package doctor

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/work/workflow/recipe"
	"github.com/cabinet/cabinet/library"
)

// agents checks the workspace's own agents, every one that a setting names, and the workflows that use them.
func (e exam) agents(context.Context) (found []Finding) {
	named := map[string]string{e.settings.DefaultAgent: "defaultAgent"}
	for name, team := range e.settings.Teams {
		for _, id := range append([]string{team.Manager}, team.Members...) {
			named[id] = "teams." + name
		}
	}
	for channel, bots := range e.settings.Bindings {
		for id := range bots {
			named[id] = "bindings." + channel
		}
	}
	catalog := agent.NewCatalog(e.Store.Home(), library.FS, e.Store.Current)
	folders, _ := os.ReadDir(e.Store.Path("agents"))
	for _, folder := range folders {
		if _, err := os.Stat(catalog.Path(folder.Name(), "soul.md")); err == nil {
			named[folder.Name()] = catalog.Path(folder.Name(), "soul.md")
		}
	}
	for _, id := range slices.Sorted(maps.Keys(named)) {
		if _, err := catalog.Get(id); err != nil {
			found = append(found, Finding{"agents", Fail, id + ": " + err.Error(), "Correct " + named[id] + "."})
		}
	}
	_, mistakes := recipe.NewCatalog(e.Store.Home(), library.FS, catalog.Knows).All()
	for _, mistake := range mistakes {
		found = append(found, Finding{"workflows", Warn, mistake, "Correct that file. The other workflows still run."})
	}
	return found
}

func (e exam) profile(context.Context) []Finding {
	path := e.Store.ProfilePath()
	// Reading the profile needs no database.
	if _, err := company.NewStore(nil, nil, nil, path).Profile(access.Clearance{}); err != nil {
		return []Finding{{"profile", Fail, err.Error(), "Correct " + path + "."}}
	}
	return nil
}
