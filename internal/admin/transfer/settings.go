package transfer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// variables takes the source's .env, without the variables that say where the old product ran.
func (m *importer) variables() map[string]string {
	env, err := config.ParseEnv(m.text(config.EnvName))
	if err != nil {
		m.settle("", config.EnvName, err)
	}
	local := []string{"PORT", "GATEWAY_PORT", "UI_BASE_URL", "DATABASE_URL", "OPENWREN_HOME", "VECTOR_STORE_PATH", "COMPANY_PROFILE_PATH",
		"EPISODIC_DB_PATH", "SCHEDULER_POLL_INTERVAL_SECONDS"}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		value, what := strings.TrimSpace(env[name]), config.EnvName+": "+name
		if value == "" {
			continue
		} else if slices.Contains(local, name) || strings.HasPrefix(name, "CABINET_") {
			m.leave(what, "It is about where the old product ran.")
			continue
		}
		m.onceOutside("variables", what, digest("variable", name), func() error {
			if own := m.live.Env(name); own == value {
				return errKnown
			} else if own != "" {
				return errKept
			}
			if err := m.Config.SetSecret(name, value); err != nil {
				return err
			}
			problem := m.Config.Problem()
			if problem != nil {
				if err := m.Config.SetSecret(name, ""); err != nil {
					return err
				}
			}
			return problem
		})
	}
	return env
}

// members reads a file in the settings' syntax.
func (m *importer) members(name string) []config.Member {
	members, err := config.Members(m.text(name))
	why, _ := fault.Message(err)
	if err != nil {
		m.leave(name, strings.ReplaceAll(why, config.FileName, name))
	}
	return members
}

// settings takes the keys that the workspace's own file does not set.
func (m *importer) settings(file string, members []config.Member) {
	own, err := m.Config.Written()
	if err != nil {
		m.settle("", file, err)
		return
	}
	for _, s := range members {
		what := file + ": " + s.Key
		if s.Object || s.Value == nil || s.Value == "" {
			continue
		} else if strings.HasPrefix(s.Key, "roles.") || strings.HasPrefix(s.Key, "agents.") && strings.HasSuffix(s.Key, ".role") {
			m.leave(what, "Open Wren retired it: a role follows from teams.")
			continue
		} else if strings.HasPrefix(s.Key, "database.") {
			m.leave(what, "It is about where the old product ran.")
			continue
		}
		m.onceOutside("settings", what, digest("setting", s.Key), func() error {
			text := fmt.Sprint(s.Value)
			switch value, set := own[s.Key]; {
			case set && fmt.Sprint(value) == text:
				return errKnown
			case set:
				return errKept
			case config.IsSecret(s.Key) && !strings.Contains(text, "${env:"):
				if m.live.Current().Given(s.Key) {
					return errKept
				}
				return m.Config.SetSecretKey(s.Key, text)
			}
			return m.Config.Set(s.Key, s.Value)
		})
	}
}
