package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/gateway/web/prose"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/scenario"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/workbook"
)

const (
	inputsShown  = 80
	outputsShown = 1000
)

// A scenarioPage shows a scenario, or a workbook of which one is to be made, with a form for its inputs.
type scenarioPage struct {
	*Visit
	sc       scenario.Scenario // without an ID if it is to be made
	outline  workbook.Outline
	inputs   []workbook.Figure // those that the form offers
	more     bool              // the workbook has others
	outdated bool              // what it took from the books or from a correction has changed
	trouble  string            // why there is no form
}

// Scenarios adds the list of what-ifs, their comparison, and the page on which one is read and edited.
func Scenarios(s *Site, store *scenario.Store) {
	s.Page("/app/scenarios", access.LevelTeam, func(v *Visit) (View, error) {
		all, err := store.List(v.Ctx, v.Clearance, 0)
		if err != nil {
			return View{}, err
		}
		workbooks, err := store.Workbooks(v.Ctx, v.Clearance)
		likeliest, _ := store.Model(v.Ctx, v.Clearance) // without one, the menu starts at the newest
		paging := ui.PagingOf(v.Request.URL, listedRows)
		page := ui.Cut(&paging, all)
		return View{Title: "Scenarios", Body: scenariosPage(v, page, paging, workbookMenu(workbooks, likeliest))}, err
	})
	s.Page("/app/scenarios/new", access.LevelTeam, func(v *Visit) (View, error) {
		number, _ := strconv.ParseInt(v.Query("document"), 10, 64)
		d, err := store.Documents.ByID(v.Ctx, v.Clearance, number)
		if err != nil {
			return View{}, err
		}
		p := scenarioPage{Visit: v, sc: scenario.Scenario{Document: d}}
		err = p.loadInputs(store)
		return View{Title: "New scenario", Body: p.render()}, err
	})
	s.Page("/app/scenarios/compare", access.LevelTeam, func(v *Visit) (View, error) {
		var ids []int64
		for _, text := range v.Request.URL.Query()["id"] {
			number, _ := strconv.ParseInt(text, 10, 64)
			ids = append(ids, number)
		}
		comparison, err := store.Compare(v.Ctx, v.Clearance, ids, v.Query("line"))
		return View{Title: "Scenarios compared", Body: comparisonPage(v, comparison)}, err
	})
	s.Page("/app/scenarios/{id}", access.LevelTeam, func(v *Visit) (View, error) {
		sc, err := store.Get(v.Ctx, v.Clearance, v.ID())
		if err != nil {
			return View{}, err
		}
		p := scenarioPage{Visit: v, sc: sc}
		if p.outdated, err = store.Outdated(v.Ctx, v.Clearance, sc); err != nil {
			return View{}, err
		}
		err = p.loadInputs(store)
		return View{Title: sc.Name, Body: p.render()}, err
	})
}

func workbookMenu(workbooks []document.Document, chosen document.Document) ui.Input {
	menu := ui.Input{Name: "document", Label: "Workbook", Value: id(chosen.ID), Bare: true}
	for _, d := range workbooks {
		menu.Options = append(menu.Options, ui.Option{Value: id(d.ID), Label: d.Name})
	}
	return menu
}

// loadInputs offers the inputs that match the page's search, with the values that the scenario gives them.
func (p *scenarioPage) loadInputs(store *scenario.Store) (err error) {
	p.outline, err = store.Outline(p.Ctx, p.Clearance, p.sc.Document)
	if message, meant := fault.Message(err); meant {
		p.trouble = message
		return nil
	}
	wanted := strings.ToLower(p.Query("q"))
	for _, input := range p.outline.Inputs {
		if strings.Contains(strings.ToLower(input.Cell+" "+input.Label.Section+" "+input.Label.String()), wanted) {
			p.inputs = append(p.inputs, input)
		}
	}
	p.more = len(p.inputs) > inputsShown || p.outline.MoreInputs
	p.inputs = p.inputs[:min(len(p.inputs), inputsShown)]
	return err
}

// inputFields are named by their place in the form's list of cells.
func (p scenarioPage) inputFields() []ui.Input {
	fields := make([]ui.Input, len(p.inputs))
	for i, input := range p.inputs {
		fields[i] = ui.Input{
			Name:  "input" + strconv.Itoa(i),
			Label: cmp.Or(input.Label.String(), input.Cell),
			Value: input.Typed(),
			Hint:  input.Cell,
		}
		for _, change := range p.sc.Plan.Changes {
			if change.Cell == input.Cell && change.Row == nil && change.Add == "" {
				fields[i].Value = change.Value
				fields[i].Hint += ", " + input.Typed() + " in the workbook"
			}
		}
	}
	return fields
}

func (p scenarioPage) route(more string) string { return "/scenarios/" + id(p.sc.ID) + more }

// save returns the call that gives the scenario a plan. Someone who may not change it gets a scenario of their own.
func (p scenarioPage) save(plan workbook.Plan) ui.Call {
	r := scenario.RequestOf(plan)
	body := ui.Values{
		"name":    p.sc.Name,
		"changes": append([]scenario.RequestedChange{}, r.Changes...),
		"outputs": append([]string{}, r.Outputs...),
	}
	if r.Seek != nil {
		body["seek"] = r.Seek
	}
	if r.Sensitivity != nil {
		body["sensitivity"] = r.Sensitivity
	}
	if r.Limit != nil {
		body["limit"] = r.Limit
	}
	if p.sc.ID != 0 && p.sc.MayChange(p.Clearance) {
		return ui.Call{API: "PUT " + p.route(""), Body: body, Done: "Recalculated"}
	}
	body["document"], body["version"] = p.sc.Document.ID, p.sc.Document.Version
	return ui.Call{API: "POST /scenarios", Body: body, Then: "/app/scenarios/{id}"}
}

func (p scenarioPage) editCall() ui.Call {
	call := p.save(p.sc.Plan)
	var cells [][2]string // each with the value that the workbook has
	for _, input := range p.inputs {
		cells = append(cells, [2]string{input.Cell, input.Typed()})
	}
	call.Body["inputs"], call.Shape = cells, "scenario"
	return call
}

func (p scenarioPage) undo(step scenario.Step) ui.Call {
	plan := p.sc.Plan
	if step.Change < 0 {
		plan.Seek = nil
	} else {
		plan.Changes = slices.Delete(slices.Clone(plan.Changes), step.Change, step.Change+1)
	}
	return p.save(plan)
}

func (p scenarioPage) lines() []scenario.Line {
	return scenario.Lines(p.sc.Outputs[:min(len(p.sc.Outputs), outputsShown)])
}

func (p scenarioPage) plot() string {
	comparison, drawable := p.sc.Alone()
	if !drawable {
		return ""
	}
	return plotOf(comparison)
}

func plotOf(c scenario.Comparison) string {
	drawn, err := c.Chart()
	if err != nil {
		return "" // the table stands without it
	}
	return prose.Plot(drawn)
}

// shownFigure writes a large amount without its cents.
func shownFigure(f workbook.Figure) string {
	if f.Value.Kind != workbook.Number || f.Format.Percent {
		return f.String()
	}
	if f.Value.Number >= 1000 || f.Value.Number <= -1000 {
		return phrase.Grouped(strconv.FormatFloat(f.Value.Number, 'f', 0, 64))
	}
	return f.String()
}

// numberColumns marks all columns but the first as those of numbers.
func numberColumns(first string, others ...string) []string {
	columns := []string{" " + first} // the space keeps a name from being read as a mark
	for _, name := range others {
		columns = append(columns, ">"+name)
	}
	return columns
}
