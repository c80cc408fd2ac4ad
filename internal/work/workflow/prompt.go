package workflow

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"sync"

	"github.com/cabinet/cabinet/internal/work/workflow/graph"
	"github.com/cabinet/cabinet/internal/work/workflow/recipe"
)

const figureRules = `Take figures from the inputs, the profile and the company's documents: query_table for a spreadsheet, read_document for a whole file. ` +
	`Do all arithmetic with calculate. Cite a source as [S12] right after what it supports, and keep the citations of what you take over from others. ` +
	`Call an assumption an assumption. Where a figure is missing, say so and name who has it; never make one up.`

const partRules = `You write one part of a deliverable, and colleagues will build on it. Nobody can answer a question now. ` +
	`Build on the earlier parts without repeating them, and say where you disagree with one. ` + figureRules +
	` Answer with your part alone, in Markdown, beginning with its conclusion in one sentence.`

const documentRules = `Write the finished document from the parts above, in one voice, for the reader named. ` +
	`Reconcile them: where two disagree on a figure or a recommendation, settle it from the sources or show both, and cut what is repeated. ` +
	`Keep the tables, and the charts as ![title](chart:S12). ` + figureRules +
	` Consult nobody, and send or save nothing. Answer with the document alone, in Markdown, beginning with a "# " title. ` +
	`Do not mention the steps or their authors, and add no list of sources: Cabinet appends it.`

var ownTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)<(\s*/?\s*(?:input|inputs|earlier_step|task|document)\b)`)
})

// wrap puts text in a tag that the text cannot close.
func wrap(tag, name, text string) string {
	return fmt.Sprintf("<%s name=\"%s\">\n%s\n</%s>", tag, html.EscapeString(name), ownTag().ReplaceAllString(text, "&lt;$1"), tag)
}

// setOut words a form's values for a model.
func setOut(r recipe.Recipe, values map[string]string) string {
	var parts []string
	for _, in := range r.Inputs {
		if values[in.Name] != "" {
			parts = append(parts, wrap("input", in.Name, values[in.Name]))
		}
	}
	return strings.Join(parts, "\n")
}

// brief returns a step's prompt, with the results of the steps that it needs, and what they all rest on.
func (r *Run) brief(step *Step) (string, Evidence) {
	parts, evidence := []string{"This is for: " + r.Title, r.Origin.Brief}, r.Origin.Basis.With(step.Given)
	for _, id := range step.Needs {
		if need := r.Step(id); need.Status == graph.Completed && need.Kind != recipe.Context {
			output, basis := r.Outcome(need)
			parts, evidence = append(parts, wrap("earlier_step", need.Title, output)), evidence.With(basis)
		}
	}
	switch {
	case r.Team != "":
		parts = append(parts, fmt.Sprintf("You are doing task %d (%s) of workflow %d, delegated by %s. The team's folder is %s/. Your task:",
			step.ID, step.Title, r.Number, step.AssignedBy, r.Origin.Folder), step.Prompt)
	case step.Layout != "":
		parts = append(parts, wrap("task", step.Name, step.Prompt), figureRules)
	case step.Kind == recipe.Assemble:
		parts = append(parts, wrap("task", step.Name, paragraphs(step.Prompt, documentRules)))
	default:
		parts = append(parts, wrap("task", step.Name, step.Prompt), partRules)
	}
	return paragraphs(parts...), evidence
}

// Outcome returns a step's output followed by that of the tasks that it delegated, and what they rest on.
func (r *Run) Outcome(step *Step) (string, Evidence) {
	text, evidence := step.Output, step.Evidence
	for _, child := range r.Steps {
		if child.Parent == step.ID {
			output, basis := r.Outcome(child)
			text, evidence = paragraphs(text, "### "+child.Title, output), evidence.With(basis)
		}
	}
	return text, evidence
}

// compose returns the document that the assembling step has written.
func (r *Run) compose(step *Step) string {
	if step.Layout == "" {
		return titled(step.Output, r.Title)
	}
	outputs := map[string]string{}
	for _, part := range r.Steps {
		outputs[part.Name], _ = r.Outcome(part)
	}
	return "# " + r.Title + "\n\n" + recipe.Fill(step.Layout, outputs)
}

var (
	titleLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^# \S`) })
	fenced    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?s)\\A```(?:markdown|md)?\n(.*)\n```\\z") })
)

// titled drops the few words that a model says before a document's title, or adds the title that it left out.
func titled(text, title string) string {
	const preamble = 600
	text = fenced().ReplaceAllString(strings.TrimSpace(text), "$1")
	if at := titleLine().FindStringIndex(text); at != nil && at[0] < preamble && !strings.Contains(text[:at[0]], "#") {
		return text[at[0]:]
	}
	return "# " + title + "\n\n" + text
}
