// Package agent reads agents from folders. An agent is a soul.md: front matter
// that gives its model, domains and tools, and then its prompt. The workspace's
// folders add to the shipped ones, or override them file by file.
package agent

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// Executive is the id of the agent that consults the specialists.
const Executive = "executive"

// An Agent is a soul.md with the settings for it applied.
type Agent struct {
	ID          string `yaml:"-"`
	Name        string `yaml:"name,omitempty"`
	Description string `yaml:"description,omitempty"`
	Tier        string `yaml:"tier,omitempty"`   // "fast", "default" or "deep"
	Effort      string `yaml:"effort,omitempty"` // as in llm.Request
	Model       string `yaml:"model,omitempty"`  // outranks Tier
	Fallback    List   `yaml:"fallback,omitempty"`
	Specialist  bool   `yaml:"specialist,omitempty"` // the Executive may consult it
	Domains     List   `yaml:"domains,omitempty"`
	Tools       List   `yaml:"tools,omitempty"` // names or patterns such as "*"
	Disabled    List   `yaml:"disabledTools,omitempty"`
	// Instructions are added to the prompt, so that the shipped one can go on improving.
	Instructions string `yaml:"instructions,omitempty"`
	Soul         string `yaml:"-"`
	Shipped      bool   `yaml:"-"`
	Overridden   bool   `yaml:"-"` // the workspace has a soul.md for it
}

// A List is a YAML list, or one line of names with commas between them.
type List []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (l *List) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return node.Decode((*[]string)(l))
	}
	*l = strings.Fields(strings.ReplaceAll(node.Value, ",", " "))
	return nil
}

// Has reports whether the agent may use the tool.
func (a Agent) Has(tool string) bool { return matches(a.Tools, tool) && !a.Lacks(tool) }

// Lacks reports whether the tool is disabled for the agent.
func (a Agent) Lacks(tool string) bool { return matches(a.Disabled, tool) }

func matches(patterns []string, tool string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, tool)
		return ok
	})
}

// Prompt returns the agent's part of the system text.
func (a Agent) Prompt() string { return strings.TrimSpace(a.Soul + "\n\n" + a.Instructions) }

var frontMatter = regexp.MustCompile(`(?s)\A\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\z)`)

// with returns the agent as a soul.md changes it. What the file leaves out stays.
func (a Agent) with(file, text string) (Agent, error) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
	if head := frontMatter.FindStringSubmatch(text); head != nil {
		if err := yaml.Unmarshal([]byte("\n"+head[1]), &a); err != nil {
			return a, fault.Invalid("%s: the lines between the two --- marks are not valid (%v). Mend them, or remove them to keep the defaults.", file, err)
		}
		text = text[len(head[0]):]
	}
	a.Soul = cmp.Or(strings.TrimSpace(text), a.Soul)
	a.Tier, a.Effort = strings.ToLower(a.Tier), strings.ToLower(a.Effort)
	if !slices.Contains([]string{"fast", "default", "deep"}, a.Tier) {
		return a, fault.Invalid("%s: tier must be fast, default or deep.", file)
	}
	if !slices.Contains([]string{"", "low", "medium", "high"}, a.Effort) {
		return a, fault.Invalid("%s: effort must be low, medium or high.", file)
	}
	if a.Tools == nil {
		a.Tools = List{"*"}
		if a.Specialist {
			a.Tools = List{"search_knowledge", "read_document", "calculate", "query_table", "chart"}
		}
	}
	return a, nil
}
