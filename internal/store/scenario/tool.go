package scenario

import (
	"context"
	"fmt"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/tool"
)

// mostShown is how many outputs a model is given at once.
const mostShown = 500

// Tools returns read_model and run_scenario.
func (s *Store) Tools() []tool.Tool {
	const read = "Show the financial model's inputs, formulas, faults and saved scenarios. " +
		"With cells, a sheet or range; for one cell, what feeds it and what it feeds."
	const run = "Recalculate the real workbook with changes, and save that as a scenario. Call read_model first. " +
		"A change has a cell or range (Sheet!C9) and one of: value (or =formula); add, an amount added to it; " +
		`row, a new row of the list there, as {"heading or column": value}.`
	// Keeping a scenario is no act of the company's, and doing it twice keeps one.
	return []tool.Tool{
		tool.New("read_model", read, tool.Read, s.readModel).For(tool.Staff),
		tool.New("run_scenario", run, tool.Read, s.runScenario).For(tool.Staff),
	}
}

type readArgs struct {
	Document string `json:"document,omitempty"`
	Cells    string `json:"cells,omitempty"`
}

func (s *Store) workbookNamed(ctx context.Context, c tool.Caller, name string) (document.Document, error) {
	if strings.TrimSpace(name) == "" {
		return s.Model(ctx, c.Clearance)
	}
	all, err := s.Workbooks(ctx, c.Clearance)
	if err != nil {
		return document.Document{}, err
	}
	for _, d := range all {
		if strings.EqualFold(d.Name, name+".xlsx") {
			return d, nil
		}
	}
	return s.Documents.Get(ctx, c.Clearance, name)
}

func (s *Store) readModel(ctx context.Context, c tool.Caller, args readArgs) (tool.Result, error) {
	d, err := s.workbookNamed(ctx, c, args.Document)
	if err != nil {
		return tool.Result{}, err
	}
	view, err := s.Look(ctx, c.Clearance, d, args.Cells)
	if err != nil {
		return tool.Result{}, err
	}
	var facts []source.Fact
	for _, f := range view.Figures {
		scenario := ""
		if f.Label.Period != "" {
			scenario = Baseline
		}
		facts = append(facts, factOf(d, f, scenario))
	}
	shown := source.Source{
		Kind: source.Document, Origin: d.Origin(), Version: d.Version, Title: d.Name, Location: view.Place,
		Text: view.Text, Date: d.Date, Label: d.HiddenLabel(),
	}
	if len(d.HiddenSheets) > 0 {
		shown.Location = "" // what feeds a cell may be on a hidden sheet, so this is no passage of a visible one
	}
	result := tool.Result{Sources: []source.Source{shown.WithFacts(withValues(facts)...)}}
	if args.Cells != "" {
		return result, nil
	}
	return result, s.addNeighbours(ctx, c, d, &result)
}

// addNeighbours names the workbook's scenarios, and the other workbooks in case it is the wrong one.
func (s *Store) addNeighbours(ctx context.Context, c tool.Caller, d document.Document, result *tool.Result) error {
	const most = 12
	saved, err := s.List(ctx, c.Clearance, d.ID)
	if err != nil {
		return err
	}
	for _, sc := range saved[:min(len(saved), most)] {
		text := fmt.Sprintf(
			"Saved scenario %d, “%s”, on version %d. %s",
			sc.ID,
			sc.Name,
			sc.Document.Version,
			sc.Summary,
		)
		result.Sources = append(result.Sources, source.Source{
			Kind:    source.Calculation,
			Title:   "Scenario: " + sc.Name,
			URL:     sc.Path(),
			Text:    text,
			Label:   sc.Label,
			From:    []lineage.Ref{sc.Document.Ref()},
			Origin:  sc.Document.Origin(),
			Version: sc.Document.Version,
		})
	}
	all, err := s.Workbooks(ctx, c.Clearance)
	var names []string
	for _, other := range all[:min(len(all), most)] {
		if other.ID != d.ID {
			names = append(names, other.Name)
		}
	}
	if len(names) > 0 {
		result.Text = "Other workbooks: " + strings.Join(names, "; ") + "."
	}
	return err
}

type runArgs struct {
	Document string `json:"document,omitempty" doc:"Needed, unless rerun."`
	Name     string `json:"name,omitempty"`
	Request
	FromBooks bool    `json:"from_books,omitempty" doc:"Start from the books' latest cash and MRR."`
	Compare   []int64 `json:"compare,omitempty" doc:"Saved scenarios to chart beside it."`
	Rerun     int64   `json:"rerun,omitempty" doc:"A saved scenario to run on the latest files."`
}

func (s *Store) runScenario(ctx context.Context, c tool.Caller, args runArgs) (tool.Result, error) {
	sc, err := s.scenarioFor(ctx, c, args)
	if err != nil {
		return tool.Result{}, err
	}
	if len(sc.Outputs) > mostShown {
		sc.Outputs = sc.Outputs[:mostShown]
		sc.Notes = append(
			sc.Notes,
			fmt.Sprintf("Only the first %d outputs are shown. Ask for the others apart.", mostShown),
		)
	}
	report := sourceOf(sc, source.Calculation, "Scenario: "+sc.Name, sc.Report()).WithFacts(sc.Facts()...)
	result := tool.Result{
		Text:    "The user can open, edit and download this scenario from its citation, or on the Scenarios page.",
		Sources: []source.Source{report},
	}
	comparison, drawable := sc.Alone()
	if len(args.Compare) > 0 {
		comparison, err = s.Compare(ctx, c.Clearance, append([]int64{sc.ID}, args.Compare...), "")
		if err != nil {
			return tool.Result{}, err
		}
		table := comparison.source(source.Calculation, "Scenarios compared: "+comparison.Title(), comparison.Report())
		result.Sources, drawable = append(result.Sources, table.WithFacts(comparison.facts()...)), true
	}
	if !drawable {
		return result, nil
	}
	if drawn, err := comparison.Chart(); err == nil { // the results stand without a chart
		picture := comparison.source(source.Chart, drawn.Title, drawn.Summary())
		picture.Data = drawn.Encode()
		result.Sources = append(result.Sources, picture)
		result.Text += " Show its chart as ![title](chart:S12), with the chart's id."
	}
	return result, nil
}

func (s *Store) scenarioFor(ctx context.Context, c tool.Caller, args runArgs) (Scenario, error) {
	if args.Rerun != 0 && len(args.Changes) > 0 {
		return Scenario{}, fault.Invalid(
			"A rerun takes no changes. Give all the changes of the new scenario, without rerun.",
		)
	}
	if args.Rerun != 0 {
		return s.Rerun(ctx, c.Clearance, args.Rerun)
	}
	if strings.TrimSpace(args.Document) == "" {
		return Scenario{}, fault.Invalid("Name the document, as read_model gave it.")
	}
	d, err := s.workbookNamed(ctx, c, args.Document)
	if err != nil {
		return Scenario{}, err
	}
	plan, err := args.Plan()
	if err != nil {
		return Scenario{}, err
	}
	if args.FromBooks {
		if err := s.startFromBooks(ctx, c.Clearance, d, &plan); err != nil {
			return Scenario{}, err
		}
	}
	// A model's changes and name may repeat anything that its prompt holds.
	sc := Scenario{Name: args.Name, Document: d, ownLabel: c.Label}
	if err := s.work(ctx, c.Clearance, &sc, plan); err != nil {
		return Scenario{}, err
	}
	said, err := s.Conversations.Said(ctx, c.ConversationID, c.TurnID)
	if err != nil {
		return Scenario{}, err
	}
	markAssumptions(&sc.Result, quantity.SaidIn(said...))
	return s.keep(ctx, c.Clearance, sc, lineage.Given(lineage.Answer.Ref(c.TurnID))...)
}

func sourceOf(sc Scenario, kind source.Kind, title, text string) source.Source {
	d := sc.Document
	return source.Source{
		Kind: kind, Origin: d.Origin(), Version: d.Version, From: []lineage.Ref{d.Ref()},
		Title: title, Location: d.Name, URL: sc.Path(), Text: text, Label: sc.Label,
	}
}

func (c Comparison) source(kind source.Kind, title, text string) source.Source {
	src := sourceOf(c.Scenarios[0], kind, title, text)
	for _, sc := range c.Scenarios[1:] {
		src.Label, src.From = src.Label.Join(sc.Label), append(src.From, sc.Document.Ref())
	}
	return src
}
