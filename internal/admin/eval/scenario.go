// Package eval judges the Executive's advice. Each scenario runs in a workspace
// that is thrown away; code checks routing and figures from the record, and a
// judge model scores the five dimensions.
package eval

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A Scenario is one question to one invented company, or one run of a workflow.
type Scenario struct {
	ID       string         `yaml:"id"`
	Type     string         `yaml:"type"` // empty or "workflow"
	Domain   string         `yaml:"domain"`
	Query    string         `yaml:"query"`
	Company  map[string]any `yaml:"company_context"`
	Mode     string         `yaml:"workspace_mode"`
	Topics   []string       `yaml:"expected_topics"`
	Routing  []string       `yaml:"required_routing"`
	Criteria map[string]any `yaml:"quality_criteria"`

	Workflow string         `yaml:"workflow"`
	Inputs   map[string]any `yaml:"workflow_inputs"`
	Sections []string       `yaml:"expected_artifact_sections"`
}

// Load reads the scenarios in a folder, and keeps those whose id begins with one of only, if any are given.
func Load(folder fs.FS, only []string) ([]Scenario, error) {
	var scenarios []Scenario
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		ext := strings.ToLower(path.Ext(name))
		if err != nil || entry.IsDir() || ext != ".yaml" && ext != ".yml" || strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		text, err := fs.ReadFile(folder, name)
		if err != nil {
			return err
		}
		s := Scenario{ID: strings.TrimSuffix(entry.Name(), path.Ext(name))}
		if err := yaml.NewDecoder(bytes.NewReader(text)).Decode(&s); err != nil {
			return fault.Invalid("%s is not a scenario: %v", name, err)
		}
		switch {
		case s.Type == "workflow" && s.Workflow == "":
			return fault.Invalid("%s: a scenario of type workflow must name its workflow.", name)
		case s.Type != "workflow" && s.Query == "":
			return fault.Invalid("%s has no query. Only chat and workflow scenarios can be run.", name)
		case slices.ContainsFunc(scenarios, func(other Scenario) bool { return other.ID == s.ID }):
			return fault.Invalid("%s: another scenario has the id %s. Give each its own.", name, s.ID)
		}
		if len(only) == 0 || slices.ContainsFunc(only, func(prefix string) bool { return strings.HasPrefix(s.ID, prefix) }) {
			scenarios = append(scenarios, s)
		}
		return nil
	})
	if err == nil && len(scenarios) == 0 {
		err = fault.NotFound("No scenario matches. Give the start of an id, such as finance, or nothing for all.")
	}
	return scenarios, err
}
