package web

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/prose"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/work/workflow"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
	"github.com/cabinet/cabinet/internal/work/workflow/recipe"
)

type runPage struct {
	*Visit
	run      *workflow.Run
	document deliverablePage // if its doc has a Number
	toSign   []stepOutput
	obstacle fault.Notice // to resuming it
}

type stepOutput struct {
	title string
	text  prose.Text
}

// Workflows adds the gallery, each workflow's form, and the runs with their documents.
func Workflows(s *Site, runs *workflow.Service) {
	watch := []string{workflow.Topic, turn.ApprovalTopic, deliverable.Topic}
	s.Page("/app/workflows", access.LevelTeam, func(v *Visit) (View, error) {
		recipes, problems := runs.Recipes.All()
		return View{Title: "Workflows", Body: gallery(v, recipes, problems)}, nil
	})
	s.Page("/app/workflows/start/{name}", access.LevelTeam, func(v *Visit) (View, error) {
		def, err := runs.Recipes.Get(v.Request.PathValue("name"))
		if err != nil {
			return View{}, err
		}
		cost := ""
		if usd, err := runs.Estimate(def, nil); err != nil {
			cost = plain.Notice(s.api.Problem(err).Said())
		} else {
			cost = fmt.Sprintf("It takes about %s and costs about %s. At %s it pauses and asks.",
				phrase.Count(max(def.Minutes, 1), "minute"), ui.Dollars(usd), ui.Dollars(s.api.Settings().Budget.RunUSD))
		}
		return View{Title: def.Title, Body: workflowForm(def, v.Query("sample") != "", cost), Layout: Narrow}, nil
	})
	for path, tab := range map[string]string{"runs": "Past runs", "teams": "Team tasks"} {
		s.Page("/app/workflows/"+path, access.LevelTeam, func(v *Visit) (View, error) {
			paging := ui.PagingOf(v.Request.URL, listedRows)
			found, err := runs.List(v.Ctx, v.Clearance, workflow.Filter{Teams: path == "teams", Limit: paging.Offset + listedRows + 1})
			page := ui.Cut(&paging, found)
			paging.Open = paging.Total > paging.Offset+listedRows
			return View{Title: tab, Body: runList(v, tab, page, paging), Watch: watch}, err
		})
	}
	page := func(path string, render func(runPage) (View, error)) {
		s.Page("/app/workflows/runs/{run}"+path, access.LevelTeam, func(v *Visit) (View, error) {
			p := runPage{Visit: v}
			if err := p.load(runs); err != nil {
				return p.unreadable(runs, err)
			}
			return render(p)
		})
	}
	page("", func(p runPage) (View, error) {
		var obstacleErr error
		if p.run.Status == workflow.Paused {
			p.obstacle, obstacleErr = runs.Obstacle(p.Ctx, p.run)
		}
		var documentErr error
		p.document, documentErr = loadDeliverable(p.Visit, runs.Publisher, p.run.ID)
		if errors.Is(documentErr, fault.ErrNotFound) && p.Query("version") == "" { // it has not been written yet
			documentErr = nil
		}
		err := errors.Join(obstacleErr, documentErr, p.loadToSign(s))
		return View{Title: p.run.Title, Body: p.render(), Watch: watch}, err
	})
	page("/steps/{id}", func(p runPage) (View, error) {
		step := p.run.Step(p.ID())
		if step == nil {
			return View{}, fault.NotFound("This run has no such step.")
		}
		sources, err := s.Sources.List(p.Ctx, p.Clearance, prose.Mentioned(step.Output))
		def, _ := runs.Recipes.Get(p.run.Workflow) // it may have been removed since
		return View{Title: stepTitle(step), Body: p.step(step, def, prose.Text{Markdown: step.Output, Sources: sources}), Layout: Narrow, Watch: watch}, err
	})
}

func (p *runPage) load(runs *workflow.Service) (err error) {
	p.run, err = runs.Get(p.Ctx, p.Clearance, p.Request.PathValue("run"))
	return err
}

// unreadable leads the owner from the link to a colleague's private run, if that has paused, to where they can resume it.
func (p runPage) unreadable(runs *workflow.Service, err error) (View, error) {
	if !errors.Is(err, fault.ErrNotFound) {
		return View{}, err
	}
	stalled, listErr := runs.Stalled(p.Ctx, p.By)
	if slices.ContainsFunc(stalled, func(r workflow.Stalled) bool { return !r.Readable && r.ID == p.Request.PathValue("run") }) {
		return View{Redirect: "/app"}, nil
	}
	return View{}, cmp.Or(listErr, err)
}

// loadToSign loads what the steps wrote on which a waiting sign-off follows.
func (p *runPage) loadToSign(s *Site) error {
	for _, step := range p.run.Steps {
		if step.Output == "" || step.Kind == recipe.Context || !slices.ContainsFunc(p.run.Steps, func(gate *workflow.Step) bool {
			return gate.Kind == recipe.SignOff && gate.Status == graph.Held && slices.Contains(gate.Needs, step.ID)
		}) {
			continue
		}
		sources, err := s.Sources.List(p.Ctx, p.Clearance, prose.Mentioned(step.Output))
		if err != nil {
			return err
		}
		p.toSign = append(p.toSign, stepOutput{stepTitle(step), prose.Text{Markdown: step.Output, Sources: sources}})
	}
	return nil
}

func runURL(r *workflow.Run) string { return "/app/workflows/runs/" + url.PathEscape(r.ID) }

func (p runPage) route() string { return "/workflows/runs/" + url.PathEscape(p.run.ID) }

func (p runPage) stepURL(s *workflow.Step) string { return runURL(p.run) + "/steps/" + id(s.ID) }

// stepTitle is for a reader even where a manager has named a task as a programmer would.
func stepTitle(s *workflow.Step) string { return plain.Sentence(plain.Names(s.Title)) }

// worker names who does a step.
func (p runPage) worker(s *workflow.Step) string {
	switch {
	case s.Kind.UsesModel():
		return p.Actor(s.Agent)
	case s.Kind == recipe.SignOff:
		return "Your sign-off"
	}
	return "Cabinet"
}

func workflowInputs(def recipe.Recipe, sample bool) (inputs []ui.Input) {
	for _, in := range def.Inputs {
		field := ui.Input{Name: in.Name, Label: in.Label, Hint: in.Help, Required: in.Required, Wide: in.Type == "text"}
		switch in.Type {
		case "text":
			field.Type = "area"
		case "date":
			field.Type = "date"
		case "choice":
			field.Options = append(ui.Options("", "Choose…"), ui.Named(in.Choices...)...)
		}
		if !in.Required {
			field.Label += " (optional)"
		}
		if sample {
			field.Value = in.Sample
		}
		inputs = append(inputs, field)
	}
	return inputs
}

// inputFacts lists a run's inputs as its form did, and then any that the form no longer has.
func inputFacts(def recipe.Recipe, r *workflow.Run) (facts []ui.Fact) {
	rest := maps.Clone(r.Inputs)
	for _, in := range def.Inputs {
		if in.Type == "choice" && rest[in.Name] != "" {
			rest[in.Name] = ui.Words(rest[in.Name])
		}
		facts = append(facts, ui.Fact{Name: in.Label, Value: rest[in.Name]})
		delete(rest, in.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(rest)) {
		facts = append(facts, ui.Fact{Name: ui.Words(name), Value: rest[name]})
	}
	return facts
}

func runState(s workflow.Status) (ui.Tone, string) {
	switch s {
	case workflow.Running:
		return ui.Info, "Running"
	case workflow.Awaiting:
		return ui.Warn, "Waiting for approval"
	case workflow.Paused:
		return ui.Warn, "Paused at its budget"
	case workflow.Done:
		return ui.Good, "Done"
	case workflow.Failed:
		return ui.Bad, "Failed"
	}
	return ui.Plain, ui.Words(string(s))
}

func stepState(s graph.Status) (ui.Tone, string) {
	tone := map[graph.Status]ui.Tone{
		graph.Running: ui.Info, graph.Delegating: ui.Info, graph.Held: ui.Warn, graph.Paused: ui.Warn, graph.Completed: ui.Good, graph.Failed: ui.Bad,
	}[s]
	name := map[graph.Status]string{graph.Blocked: "Not started", graph.Running: "Working", graph.Held: "Needs approval", graph.Completed: "Done"}[s]
	return cmp.Or(tone, ui.Plain), cmp.Or(name, ui.Words(string(s)))
}
