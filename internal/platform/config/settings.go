// Package config reads and edits a workspace's settings: cabinet.json5, .env and
// the process environment.
//
// A setting is a field of Settings, and its tags say the rest:
//
//	key      its name in the file
//	doc      its line in docs/settings.md
//	default  its value when nothing sets it; a list is separated by spaces
//	env      the variables that supply its default, first one first
//	enum     the allowed values, separated by spaces
//	min, max the range of a number
//	check    the form of a text, as checkText names it
//	secret   it is masked wherever it is shown
//	names    what a map's keys are called in the docs
//	dotted   a map's keys may hold dots
package config

import (
	"cmp"
	"time"
)

// Settings is one consistent reading of the settings. It is shared: do not change it.
type Settings struct {
	DefaultModel    string              `key:"defaultModel" env:"DEFAULT_MODEL" default:"anthropic/claude-sonnet-5-5" check:"model" doc:"The model of the Executive and most specialists, as provider/model. A name without a provider means anthropic/."`
	DeepModel       string              `key:"deepModel" env:"DEEP_REASONING_MODEL" default:"anthropic/claude-opus-5-5" check:"model" doc:"The model for strategy, finance, legal and board questions."`
	FastModel       string              `key:"fastModel" env:"ROUTING_MODEL" default:"anthropic/claude-haiku-5-5" check:"model" doc:"The model for titles, summaries, memory and triage."`
	LocalModel      string              `key:"localModel" check:"model" doc:"The model for what is local only, where an agent's own models are not local. By default, any local model that another setting names."`
	DefaultFallback []string            `key:"defaultFallback" check:"model" doc:"Models to try in order when an agent's model fails."`
	DefaultAgent    string              `key:"defaultAgent" default:"executive" doc:"Who answers when no agent is named."`
	Timezone        string              `key:"timezone" env:"USER_TIMEZONE" check:"zone" doc:"An IANA zone such as Europe/Berlin. Unset means the system's."`
	ProfilePath     string              `key:"profilePath" env:"COMPANY_PROFILE_PATH" default:"company/profile.yaml" restart:"true" doc:"The company profile's file, relative to the workspace. Backups leave out one that is elsewhere. A change needs a restart."`
	Providers       map[string]Provider `key:"providers" names:"provider"`
	Models          map[string]Model    `key:"models" names:"provider/model" dotted:"true"`
	Budget          Budget              `key:"budget"`
	Agent           Turns               `key:"agent"`
	Agents          map[string]Agent    `key:"agents" names:"agent"`
	Teams           map[string]Team     `key:"teams" names:"team"`
	Roles           map[string][]string `key:"roles" names:"role" doc:"Accepted from Open Wren and ignored: a role follows from teams."`
	Session         Session             `key:"session"`
	Memory          Memory              `key:"memory"`
	Knowledge       Knowledge           `key:"knowledge"`
	Gateway         Gateway             `key:"gateway"`
	Database        Database            `key:"database"`
	Log             Log                 `key:"log"`
	Security        Security            `key:"security"`
	Search          Search              `key:"search"`
	Skills          Skills              `key:"skills"`
	MCP             MCP                 `key:"mcp"`
	Users           map[string]User     `key:"users" names:"user"`
	Bindings        map[string]Bots     `key:"bindings" names:"channel,agent" secret:"true" doc:"The token of the bot through which an agent speaks on a channel."`
	Channels        Channels            `key:"channels"`
	Sync            map[string]Source   `key:"sync" names:"name"`
	Scheduler       Scheduler           `key:"scheduler"`
	Heartbeat       Heartbeat           `key:"heartbeat"`
	Briefs          Briefs              `key:"briefs"`
	Alerts          Alerts              `key:"alerts"`
	Workflows       Workflows           `key:"workflows"`

	env      map[string]string
	given    map[string]bool // the keys that the file or a variable set
	unknown  map[string]any
	zone     *time.Location
	warnings []string
	secrets  []string
}

// Defaults returns the settings of an empty workspace in an empty environment.
// The result is the caller's own to change.
func Defaults() *Settings {
	s, err := Parse(nil, nil)
	if err != nil {
		panic("a default setting is invalid: " + err.Error())
	}
	return s
}

// Env returns a variable of the process or, failing that, of .env.
func (s *Settings) Env(name string) string { return s.env[name] }

// Given reports whether the file or a variable set the key, as against its default.
func (s *Settings) Given(key string) bool { return s.given[key] }

// Zone returns the workspace's time zone.
func (s *Settings) Zone() *time.Location { return cmp.Or(s.zone, time.Local) }
