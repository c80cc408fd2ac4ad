package workflow

import (
	"fmt"
	"strings"

	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/work/publish"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
	"github.com/cabinet/cabinet/internal/work/workflow/recipe"
)

const partRules = `You write one part of a deliverable, and colleagues will build on it. Nobody can answer a question now. ` +
	`Build on the earlier parts without repeating them, and say where you disagree with one. ` + publish.FigureRules +
	` Answer with your part alone, in Markdown, beginning with its conclusion in one sentence.`

const documentRules = `Write the finished document from the parts above, in one voice, for the reader named. ` +
	`Reconcile them: where two disagree on a figure or a recommendation, settle it from the sources or show both, and cut what is repeated. ` +
	`Keep the tables, and the charts as ![title](chart:S12). ` + publish.FigureRules +
	` Consult nobody, and send or save nothing. Answer with the document alone, in Markdown, beginning with a "# " title. ` +
	`Do not mention the steps or their authors, and add no list of sources: Cabinet appends it. ` + publish.NotesRule

// setOut words a form's values for a model.
func setOut(r recipe.Recipe, values map[string]string) string {
	var parts []string
	for _, in := range r.Inputs {
		if values[in.Name] != "" {
			parts = append(parts, publish.Wrap("input", in.Name, values[in.Name]))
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
			parts, evidence = append(parts, publish.Wrap("earlier_step", need.Title, output)), evidence.With(basis)
		}
	}
	switch {
	case r.Team != "":
		parts = append(parts, fmt.Sprintf("You are doing task %d (%s) of workflow %d, delegated by %s. The team's folder is %s/. Your task:",
			step.ID, step.Title, r.Number, step.AssignedBy, r.Origin.Folder), step.Prompt)
	case step.Layout != "":
		parts = append(parts, publish.Wrap("task", step.Name, step.Prompt), publish.FigureRules)
	case step.Kind == recipe.Assemble:
		parts = append(parts, publish.Wrap("task", step.Name, phrase.Paragraphs(step.Prompt, documentRules)))
	default:
		parts = append(parts, publish.Wrap("task", step.Name, step.Prompt), partRules)
	}
	return phrase.Paragraphs(parts...), evidence
}

// Outcome returns a step's output followed by that of the tasks that it delegated, and what they rest on.
func (r *Run) Outcome(step *Step) (string, Evidence) {
	text, evidence := step.Output, step.Evidence
	for _, child := range r.Steps {
		if child.Parent == step.ID {
			output, basis := r.Outcome(child)
			text, evidence = phrase.Paragraphs(text, "### "+child.Title, output), evidence.With(basis)
		}
	}
	return text, evidence
}

// compose returns the document that the assembling step has written.
func (r *Run) compose(step *Step) string {
	if step.Layout == "" {
		return publish.Titled(step.Output, r.Title)
	}
	outputs := map[string]string{}
	for _, part := range r.Steps {
		outputs[part.Name], _ = r.Outcome(part)
	}
	return "# " + r.Title + "\n\n" + recipe.Fill(step.Layout, outputs)
}
