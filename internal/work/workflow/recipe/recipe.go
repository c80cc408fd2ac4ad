// Package recipe reads workflow files: their inputs, a sample, and a graph of
// steps. The workspace's files add to the shipped ones, or replace them by name.
package recipe

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

// The ids of the two steps that Cabinet adds to a file's own.
const (
	ContextStep  = "context"
	AssembleStep = "assemble"
)

// Sections returns the gallery's sections, in order.
func Sections() []string {
	return []string{"Board", "Capital & Investors", "Growth & GTM", "Product", "People", "Risk, Legal & Crisis", "Operating Cadence"}
}

// RecordKinds returns what a step can list from Cabinet's own records, with no model.
func RecordKinds() []string {
	return []string{"goals", "commitments", "projects", "decisions", "revisit"}
}

// A Recipe is one workflow file.
type Recipe struct {
	Name        string
	Title       string
	Description string
	Section     string
	Minutes     int
	RunTitle    string // may hold {{input}} marks
	OwnerOnly   bool
	Series      bool // each run starts from the document of the period before
	Custom      bool // it comes from the workspace
	Inputs      []Input
	Steps       []Step
}

// A Kind says who or what does a step.
type Kind string

// The kinds of step.
const (
	Work     Kind = "work"     // an agent's turn
	Assemble Kind = "assemble" // an agent's turn that writes the document
	Context  Kind = "context"  // the inputs, set out for the other steps
	Records  Kind = "records"  // a list from Cabinet's records
	SignOff  Kind = "sign_off" // a person's approval
)

// A Step is one node of a recipe's graph.
type Step struct {
	ID          string
	Kind        Kind
	Title       string
	Description string
	Agent       string
	// AgentBy names an input whose words choose among Agents. Agent stands if none matches.
	AgentBy string
	Agents  map[string]string
	Tier    string
	Needs   []string
	When    string // the input without which it is skipped
	Prompt  string // the instructions, a sign-off's question, or the kind of records
	Search  string // what to fetch passages for
	Layout  string // a document that code puts together, with {{step}} marks
	Timeout time.Duration

	line int
}

// UsesModel reports whether steps of the kind cost money.
func (k Kind) UsesModel() bool { return k == Work || k == Assemble }

// AgentFor returns the agent that does the step with these inputs.
func (s Step) AgentFor(inputs map[string]string) string {
	for _, word := range strings.FieldsFunc(inputs[s.AgentBy], func(r rune) bool { return !unicode.IsLetter(r) }) {
		for _, key := range slices.Sorted(maps.Keys(s.Agents)) {
			if strings.EqualFold(key, word) {
				return s.Agents[key]
			}
		}
	}
	return s.Agent
}

// TitleFor returns the title of a run with these inputs.
func (r Recipe) TitleFor(inputs map[string]string) string {
	const longest = 70
	short := map[string]string{}
	for name, value := range inputs {
		line, _, _ := strings.Cut(value, "\n")
		if letters := []rune(line); len(letters) > longest {
			line = strings.TrimSpace(string(letters[:longest])) + "…"
		}
		short[name] = line
	}
	return cmp.Or(strings.Trim(Fill(r.RunTitle, short), " :,"), r.Title)
}

var mark = regexp.MustCompile(`\{\{\s*([^{}]*?)\s*\}\}`)

// Fill replaces each {{name}} in the text by its value. Marks inside a value stay text.
func Fill(text string, values map[string]string) string {
	return mark.ReplaceAllStringFunc(text, func(found string) string { return values[mark.FindStringSubmatch(found)[1]] })
}
