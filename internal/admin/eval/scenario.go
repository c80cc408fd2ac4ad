// Package eval measures the Executive with a real model. Each scenario runs in a
// workspace that is thrown away. One that has a known figure is graded by code
// alone. For any other, a judge model scores the advice.
package eval

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/document"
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

	// Books are files to upload, in order, by their paths from the scenario's own folder.
	Books []string `yaml:"books,omitempty"`
	// Expected is the right answer to the query, such as "$17,690", "7.38%" or "16 January 2028".
	Expected string `yaml:"expected_figure,omitempty"`

	files []document.Upload
}

// readBooks reads the books of the scenario that is stored under a name.
func (s *Scenario) readBooks(folder fs.FS, name string) error {
	for _, book := range s.Books {
		data, err := fs.ReadFile(folder, path.Join(path.Dir(name), book))
		if err != nil {
			return fault.Invalid("%s: %s cannot be read. Give the path of a file inside the folder of scenarios.", name, book)
		}
		s.files = append(s.files, document.Upload{Name: path.Base(book), Data: data})
	}
	return nil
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
		case s.Expected != "" && (s.Type == "workflow" || len(figuresIn(s.Expected)) != 1):
			return fault.Invalid("%s: expected_figure must be one amount, percentage or day that answers a query.", name)
		case slices.ContainsFunc(scenarios, func(other Scenario) bool { return other.ID == s.ID }):
			return fault.Invalid("%s: another scenario has the id %s. Give each its own.", name, s.ID)
		}
		if err := s.readBooks(folder, name); err != nil {
			return err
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
