package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/work/workflow/recipe"
)

type runArgs struct {
	Name   string                     `json:"name,omitempty"`
	Inputs map[string]json.RawMessage `json:"inputs,omitempty"`
}

// Values turns a JSON form into text: a number stays as written, and a list becomes lines.
func Values(form map[string]json.RawMessage) map[string]string {
	values := map[string]string{}
	for name, raw := range form {
		var text string
		var lines []string
		if json.Unmarshal(raw, &lines) == nil {
			text = strings.Join(lines, "\n")
		} else if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		values[name] = text
	}
	return values
}

func (s *Service) runTool() tool.Tool {
	const about = "Have specialists write a long deliverable (board pack, plan, review) in the background, when the user asks for one. " +
		"No name lists the workflows. A name alone gives its inputs and cost. Name and inputs start it."
	plan := func(_ context.Context, c tool.Caller, args runArgs) (tool.Plan, error) {
		if args.Inputs == nil {
			return tool.Plan{Effect: tool.Read}, nil
		}
		_, r, err := s.prepare(c, Request{Workflow: args.Name, Inputs: Values(args.Inputs)})
		if err != nil {
			return tool.Plan{}, err
		}
		return tool.Plan{Effect: tool.Instruct, Summary: "Start the workflow: " + r.Title}, nil
	}
	return tool.Planned("run_workflow", about, plan, func(ctx context.Context, c tool.Caller, args runArgs) (tool.Result, error) {
		if args.Inputs == nil {
			return s.explain(c, args.Name)
		}
		read, err := s.Read(ctx, c)
		if err != nil {
			return tool.Result{}, err
		}
		r, err := s.Start(ctx, c, Request{Workflow: args.Name, Inputs: Values(args.Inputs), Key: "call:" + c.CallID, Drafted: &read})
		if err != nil {
			return tool.Result{}, err
		}
		return tool.Result{Text: "Started. The document will arrive here when it is done. Progress: " + s.Link(r.ID)}, nil
	}).For(func(c tool.Caller) bool { return c.Agent == agent.Executive && tool.Staff(c) && c.Cause != Cause })
}

func (s *Service) explain(c tool.Caller, name string) (tool.Result, error) {
	var lines []string
	if name == "" {
		recipes, problems := s.Recipes.All()
		for _, def := range recipes {
			lines = append(lines, def.Name+": "+def.Description)
		}
		return tool.Result{Text: strings.Join(append(lines, problems...), "\n")}, nil
	}
	def, err := s.recipeFor(c, name)
	if err != nil {
		return tool.Result{}, err
	}
	for _, in := range def.Inputs {
		lines = append(lines, describe(in))
	}
	usd, err := s.Estimate(def, nil)
	// The estimate is a source, so that its figures are traced when they are passed on.
	estimate := source.Source{
		Kind: source.External, Title: "The likely cost of " + def.Title,
		Text: fmt.Sprintf("%s takes about %d minutes and will likely cost $%.2f.", def.Title, def.Minutes, usd),
	}
	const advice = "Tell the user its time and cost, citing them. Fill in from the records what you can, and ask for the rest.\n"
	return tool.Result{Text: advice + strings.Join(lines, "\n"), Sources: []source.Source{estimate}}, err
}

// describe words an input for a model.
func describe(in recipe.Input) string {
	need := "optional"
	if in.Required {
		need = "required"
	}
	return fmt.Sprintf("%s (%s, %s): %s", in.Name, cmp.Or(strings.Join(in.Choices, "|"), in.Type), need, cmp.Or(in.Help, in.Label))
}

// Read returns what a caller's model has been given in its conversation, so
// that the figures in what it hands on can be traced. Its own words are not among them.
func (s *Service) Read(ctx context.Context, c tool.Caller) (Evidence, error) {
	const recent = 100
	talk, err := s.Conversations.Load(ctx, s.DB, c.ConversationID)
	if err != nil {
		return Evidence{}, err
	}
	entries, err := s.Conversations.Transcript(ctx, s.DB, talk)
	if err != nil {
		return Evidence{}, err
	}
	var sources []int64
	for _, entry := range entries {
		sources = append(sources, entry.Sources...)
	}
	said, err := s.Conversations.Said(ctx, c.ConversationID, c.TurnID)
	said = slices.Compact(said[:min(len(said), 20)])
	return Evidence{sources[max(0, len(sources)-recent):], strings.Join(said, "\n"), c.Label.Marks()}, err
}
