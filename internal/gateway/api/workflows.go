package api

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/workflow"
	"github.com/cabinet/cabinet/internal/work/workflow/recipe"
)

// A Workflow is a deliverable that can be run.
type Workflow struct {
	Name             string         `json:"name"`
	Title            string         `json:"title"`
	Description      string         `json:"description"`
	Section          string         `json:"section"`
	EstimatedMinutes int            `json:"estimated_minutes"`
	EstimatedCostUSD *float64       `json:"estimated_cost_usd" doc:"Null while no model is connected."`
	BudgetUSD        float64        `json:"budget_usd" doc:"The cost at which a run pauses."`
	InputSchema      map[string]any `json:"input_schema"`
	InputOrder       []string       `json:"input_order"`
	Steps            []WorkflowStep `json:"steps"`
	IsCustom         bool           `json:"is_custom"`
	Background       bool           `json:"background" doc:"It is the owner's own, and usually runs on a schedule."`
	Playbooks        []string       `json:"playbooks"`
}

// A WorkflowStep is one step as its workflow describes it.
type WorkflowStep struct {
	ID          string   `json:"id"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Agent       string   `json:"agent,omitempty"`
	Needs       []string `json:"needs"`
}

type workflowRoutes struct {
	*Server
	runs *workflow.Service
}

func (w workflowRoutes) view(def recipe.Recipe) Workflow {
	view := Workflow{
		Name: def.Name, Title: def.Title, Description: def.Description, Section: def.Section, EstimatedMinutes: def.Minutes,
		BudgetUSD: w.Settings().Budget.RunUSD, InputSchema: inputSchema(def), IsCustom: def.Custom, Background: def.OwnerOnly, Playbooks: []string{},
		InputOrder: List(def.Inputs, func(in recipe.Input) string { return in.Name }),
		Steps: List(def.Steps, func(s recipe.Step) WorkflowStep {
			if !s.Kind.UsesModel() {
				s.Agent = ""
			}
			return WorkflowStep{s.ID, s.Title, s.Description, s.Agent, append([]string{}, s.Needs...)}
		}),
	}
	if usd, err := w.runs.Estimate(def, nil); err == nil {
		view.EstimatedCostUSD = new(math.Ceil(usd*100) / 100)
	}
	return view
}

func inputSchema(def recipe.Recipe) map[string]any {
	properties, required := map[string]any{}, []string{}
	for _, in := range def.Inputs {
		property := map[string]any{"type": "string", "title": in.Label, "description": in.Help, "maxLength": recipe.MaxInput, "x-type": in.Type}
		properties[in.Name] = property
		if in.Required {
			required, property["minLength"] = append(required, in.Name), max(in.MinLength, 1)
		} else {
			property["default"] = ""
		}
		if len(in.Choices) > 0 {
			property["enum"] = in.Choices
		}
	}
	return map[string]any{"type": "object", "title": def.Title, "properties": properties, "required": required}
}

type workflowForm struct {
	Name      string  `path:"name"`
	BudgetUSD float64 `query:"budget_usd" minimum:"0" doc:"The cost at which the run pauses, if not budget.runUsd."`
	Stream    bool    `query:"stream" default:"true" doc:"With false, the answer is the run as JSON, at once."`
	RawBody   []byte
}

func (f *workflowForm) values() (map[string]string, error) {
	var form map[string]json.RawMessage
	if len(f.RawBody) > 0 && json.Unmarshal(f.RawBody, &form) != nil {
		return nil, fault.Invalid("The body must be a JSON object of the workflow's inputs.")
	}
	return workflow.Values(form), nil
}

// inputProblems answers a refused form with 422, and names each field.
func inputProblems(err error) error {
	problems, ok := errors.AsType[recipe.Problems](err)
	if !ok {
		return as422(err)
	}
	return &Problem{Status: http.StatusUnprocessableEntity, Detail: List(problems, func(p recipe.Problem) Violation {
		return Violation{[]string{"body", p.Input}, p.Text, "value_error"}
	})}
}

// Workflows adds the routes of workflows, their runs and their documents.
func Workflows(s *Server, runs *workflow.Service) {
	w := workflowRoutes{s, runs}
	type gallery struct {
		Workflows []Workflow `json:"workflows"`
		Problems  []string   `json:"problems" doc:"The mistakes, with file and line, in workflow files that cannot be used."`
	}
	Route(s, "GET /workflows", "List the workflows", func(context.Context, people.Person, *None) (gallery, error) {
		recipes, problems := runs.Recipes.All()
		return gallery{List(recipes, w.view), append([]string{}, problems...)}, nil
	})
	Route(s, "GET /workflows/{name}", "Describe a workflow", func(_ context.Context, _ people.Person, in *NamePath) (Workflow, error) {
		def, err := runs.Recipes.Get(in.Name)
		return w.view(def), as422(err)
	})
	type filled struct {
		Workflow string            `json:"workflow"`
		Inputs   map[string]string `json:"inputs"`
		Evidence *Evidence         `json:"evidence,omitempty"`
	}
	// The router would find /workflows/{name}/sample ambiguous beside /workflows/runs/{run_id}.
	Route(s, "GET /workflows/{name}/{sample}", "Get sample inputs", func(_ context.Context, _ people.Person, in *struct {
		Name   string `path:"name"`
		Sample string `path:"sample" doc:"The word sample."`
	},
	) (filled, error) {
		if in.Sample != "sample" {
			return filled{}, fault.NotFound("Not Found")
		}
		def, err := runs.Recipes.Get(in.Name)
		return filled{Workflow: def.Name, Inputs: def.Sample()}, as422(err)
	})
	Route(s, "POST /workflows/{name}/draft", "Draft the empty inputs from what Cabinet knows", func(ctx context.Context, by people.Person, in *workflowForm) (filled, error) {
		given, err := in.values()
		if err != nil {
			return filled{}, err
		}
		inputs, answer, err := runs.Draft(ctx, by, in.Name, given)
		return filled{in.Name, inputs, new(EvidenceOf(answer))}, as422(err)
	})
	w.addStart()
	w.addRuns()
	w.addDocuments()
}
