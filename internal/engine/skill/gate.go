package skill

import (
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/platform/config"
)

const programCache = 5 * time.Minute

// A Situation is what the gates are checked against.
type Situation struct {
	Agent     string
	Tools     []string // the names of those offered
	Delegated bool     // inside a team's task
	Outsider  bool     // the reader may see nothing of the company's, so only bundled skills count
}

type lookup struct {
	found bool
	at    time.Time
}

// Enabled reports whether the skill is switched on for the agent. Its own file
// outranks the agent's setting, which outranks the general ones.
func (c *Catalog) Enabled(s Skill, agent string) bool { return enabled(c.settings(), s, agent) }

func enabled(settings *config.Settings, s Skill, agent string) bool {
	allowed := settings.Skills.AllowBundled
	if s.Disabled || s.Source == Bundled && allowed != nil && !slices.Contains(allowed, s.Name) {
		return false
	}
	for _, enabled := range []*bool{settings.Agents[agent].Skills[s.Name].Enabled, settings.Skills.Entries[s.Name].Enabled} {
		if enabled != nil {
			return *enabled
		}
	}
	return true
}

// blocked says which of the skill's gates is shut, or nothing if all are open.
func (c *Catalog) blocked(settings *config.Settings, s Skill, in Situation) string {
	needs := s.Requires
	for _, gate := range []struct {
		names []string
		open  func(string) bool
		what  string
	}{
		{needs.Tools, func(name string) bool { return slices.Contains(in.Tools, name) }, "the tool "},
		{needs.Env, func(name string) bool { return settings.Env(name) != "" }, "the environment variable "},
		{needs.Config, func(path string) bool { return truthy(settings.Get(path)) }, "the setting "},
		{needs.Bins, c.installed, "the program "},
	} {
		for _, name := range gate.names {
			if !gate.open(name) {
				return "It needs " + gate.what + name + "."
			}
		}
	}
	switch {
	case len(needs.OS) > 0 && !slices.ContainsFunc(needs.OS, thisSystem):
		return "It is for another operating system."
	case len(needs.Role) > 0 && !slices.Contains(needs.Role, role(settings, in.Agent)):
		return "It is for agents with another role in a team."
	case needs.Delegated != nil && *needs.Delegated && !in.Delegated:
		return "It is only for delegated tasks."
	case needs.Delegated != nil && !*needs.Delegated && in.Delegated:
		return "It is not for delegated tasks."
	}
	return ""
}

func thisSystem(name string) bool {
	return name == runtime.GOOS || name == map[string]string{"windows": "win32", "darwin": "macos"}[runtime.GOOS]
}

func role(settings *config.Settings, agent string) (role string) {
	for _, team := range settings.Teams {
		if team.Manager == agent {
			return "manager"
		}
		if slices.Contains(team.Members, agent) {
			role = "worker"
		}
	}
	return role
}

func truthy(value any) bool {
	switch value {
	case nil, false, "", 0, 0.0:
		return false
	default:
		return true
	}
}

func (c *Catalog) installed(program string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if last, ok := c.programs[program]; !ok || c.clock.Since(last.at) >= programCache {
		_, err := exec.LookPath(program)
		c.programs[program] = lookup{err == nil, c.clock.Now()}
	}
	return c.programs[program].found
}
