package api

import (
	"context"
	"encoding/json"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/store/scenario"
	"github.com/cabinet/cabinet/internal/text/workbook"
)

// A ScenarioHead is a scenario as a list shows it.
type ScenarioHead struct {
	ID         int64             `json:"id"`
	Name       string            `json:"name"`
	Summary    string            `json:"summary" doc:"Its changes in words."`
	Document   string            `json:"document"`
	DocumentID int64             `json:"document_id"`
	Version    int64             `json:"version"`
	Current    bool              `json:"current" doc:"That version is the workbook's latest."`
	RerunOf    int64             `json:"rerun_of,omitempty"`
	Visibility access.Visibility `json:"visibility" enum:"team,leadership,private"`
	CreatedAt  string            `json:"created_at"`
}

// A Scenario is a set of changes to a workbook, with its results.
type Scenario struct {
	ScenarioHead
	Request     scenario.Request   `json:"request" doc:"What was asked, with every cell by its address."`
	Changes     []ScenarioChange   `json:"changes"`
	Outputs     []ScenarioOutput   `json:"outputs"`
	Notes       []string           `json:"notes" doc:"What a reader of the results must know."`
	Sensitivity []ScenarioTrial    `json:"sensitivity,omitempty"`
	Limit       *ScenarioCrossings `json:"limit,omitempty"`
}

// A ScenarioCell is a cell's value with what it means.
type ScenarioCell struct {
	Cell    string `json:"cell"`
	Name    string `json:"name,omitempty" doc:"Its row's."`
	Period  string `json:"period,omitempty"`
	Value   any    `json:"value" doc:"A number, a text or a truth value. A date is the spreadsheet's count of days. Null if empty, or if there is a problem."`
	Date    string `json:"date,omitempty" doc:"The value as YYYY-MM-DD, if the cell shows a date."`
	Problem string `json:"problem,omitempty" doc:"Why the cell cannot be trusted."`
}

// A ScenarioOutput is a cell with and without the changes.
type ScenarioOutput struct {
	ScenarioCell
	Baseline   any `json:"baseline"`
	Difference any `json:"difference"`
}

// A ScenarioChange is a cell or a range as it was changed.
type ScenarioChange struct {
	ScenarioCell
	Before  string `json:"before"`
	After   string `json:"after"`
	Assumed bool   `json:"assumed" doc:"A model chose it, and nobody gave it."`
	Found   bool   `json:"found,omitempty" doc:"The goal seek found it."`
}

// A ScenarioTrial is one result of a sensitivity table.
type ScenarioTrial struct {
	Inputs []ScenarioCell `json:"inputs"`
	Output ScenarioCell   `json:"output"`
}

// ScenarioCrossings are the first cells past a limit. Each is null if the line never is.
type ScenarioCrossings struct {
	Baseline *ScenarioCell `json:"baseline"`
	Scenario *ScenarioCell `json:"scenario"`
}

func scenarioHeadOf(sc scenario.Scenario) ScenarioHead {
	d := sc.Document
	return ScenarioHead{
		ID: sc.ID, Name: sc.Name, Summary: sc.Summary, RerunOf: sc.EarlierID,
		Document: d.Name, DocumentID: d.ID, Version: d.Version, Current: d.Current,
		Visibility: sc.Label.Visibility, CreatedAt: Timestamp(sc.Date),
	}
}

func jsonOf(v workbook.Value) any {
	switch v.Kind {
	case workbook.Number, workbook.Date:
		return v.Number
	case workbook.Bool:
		return v.Number != 0
	case workbook.Text:
		return v.Text
	}
	return nil
}

func scenarioCellOf(f workbook.Figure) ScenarioCell {
	c := ScenarioCell{
		Cell:    f.Cell,
		Name:    f.Label.Name,
		Period:  f.Label.Period,
		Value:   jsonOf(f.Value),
		Problem: f.Problem,
	}
	if f.Value.Kind == workbook.Date {
		c.Date = f.Value.Text
	}
	return c
}

func scenarioOf(sc scenario.Scenario, err error) (Scenario, error) {
	if err != nil {
		return Scenario{}, err
	}
	out := Scenario{
		ScenarioHead: scenarioHeadOf(sc),
		Request:      scenario.RequestOf(sc.Plan),
		Notes:        append([]string{}, sc.Notes...),
	}
	out.Changes = List(sc.Changes, func(a workbook.Applied) ScenarioChange {
		return ScenarioChange{scenarioCellOf(a.Figure), a.Before, a.After, a.Assumed, a.Change < 0}
	})
	out.Outputs = List(sc.Outputs, func(o workbook.Output) ScenarioOutput {
		return ScenarioOutput{scenarioCellOf(o.Figure), jsonOf(o.Baseline), jsonOf(o.Difference().Value)}
	})
	out.Sensitivity = List(sc.Trials, func(t workbook.Trial) ScenarioTrial {
		return ScenarioTrial{List(t.Inputs, scenarioCellOf), scenarioCellOf(t.Output)}
	})
	crossing := func(c workbook.Crossing) *ScenarioCell {
		if !c.Crosses && c.Problem == "" {
			return nil
		}
		return new(scenarioCellOf(c.Figure))
	}
	if len(sc.Crossings) == 2 {
		out.Limit = &ScenarioCrossings{crossing(sc.Crossings[0]), crossing(sc.Crossings[1])}
	}
	return out, nil
}

// A ScenarioEdit is the body that gives a scenario its name and its plan.
type ScenarioEdit struct {
	Name string `json:"name,omitempty" maxLength:"500" doc:"By default its changes in words."`
	scenario.Request
}

// A NewScenario is the body that makes one.
type NewScenario struct {
	FromBooks bool            `json:"from_books,omitempty" doc:"Start the model from the books' latest cash and MRR."`
	Document  json.RawMessage `json:"document" doc:"The workbook's name, or its id as a number."`
	Version   int64           `json:"version,omitempty" doc:"By default the current one."`
	ScenarioEdit
}

// A ScenarioList is the scenarios that the caller may see, the newest first.
type ScenarioList struct {
	Scenarios []ScenarioHead `json:"scenarios"`
}

// A WorkbookText is a report or a view in words. The cells of its tables are set apart by " | ".
type WorkbookText struct {
	Text string `json:"text"`
}

type comparedRow struct {
	Period string `json:"period"`
	Values []any  `json:"values" doc:"One for each of the columns."`
}

type comparedScenarios struct {
	Line    string        `json:"line"`
	Columns []string      `json:"columns" doc:"The first scenario's baseline, and then each scenario."`
	Rows    []comparedRow `json:"rows"`
	WorkbookText
}

type scenarios struct {
	documents
	kept *scenario.Store
}

// Scenarios adds the routes of what-ifs on the company's workbooks.
func Scenarios(s *Server, store *scenario.Store) {
	h := scenarios{documents{s: s, store: store.Documents}, store}
	Route(s, "POST /scenarios", "Recalculate a workbook with changes, and keep that as a scenario", h.create)
	Route(s, "GET /scenarios", "List the scenarios", h.list)
	Route(s, "GET /scenarios/compare", "Show one line of the workbook in several scenarios", h.compare)
	Route(
		s,
		"GET /scenarios/{id}",
		"Show a scenario with its results",
		func(ctx context.Context, by people.Person, in *IDPath) (Scenario, error) {
			return scenarioOf(store.Get(ctx, by.Clearance(), in.ID))
		},
	)
	Route(
		s,
		"GET /scenarios/{id}/report",
		"Show a scenario in words",
		func(ctx context.Context, by people.Person, in *IDPath) (WorkbookText, error) {
			sc, err := store.Get(ctx, by.Clearance(), in.ID)
			return WorkbookText{sc.Report()}, err
		},
	)
	Route(s, "PUT /scenarios/{id}", "Give a scenario other changes", h.change)
	Route(
		s,
		"POST /scenarios/{id}/rerun",
		"Run a scenario on its workbook's latest version",
		func(ctx context.Context, by people.Person, in *IDPath) (Scenario, error) {
			return scenarioOf(store.Rerun(ctx, by.Clearance(), in.ID))
		},
	)
	Raw(s, "GET /scenarios/{id}/download", "Download the workbook with a scenario's changes", h.download)
	Action(
		s,
		"DELETE /scenarios/{id}",
		"Delete a scenario",
		func(ctx context.Context, by people.Person, in *IDPath) error {
			return store.Delete(ctx, by.Clearance(), in.ID)
		},
	)
	Route(
		s,
		"GET /documents/{filename}/formulas",
		"Show a workbook's inputs and formulas, or how one cell comes about",
		h.formulas,
	)
}

func (h scenarios) workbookOf(ctx context.Context, by people.Person, in NewScenario) (document.Document, error) {
	path := DocumentVersionPath{Version: in.Version}
	if json.Unmarshal(in.Document, &path.Filename) != nil && json.Unmarshal(in.Document, &path.ID) != nil {
		return document.Document{}, fault.Invalid("document must be a workbook's name, or its id.")
	}
	return h.findVersion(ctx, by, &path)
}

func (h scenarios) create(ctx context.Context, by people.Person, in *struct{ Body NewScenario }) (Scenario, error) {
	d, err := h.workbookOf(ctx, by, in.Body)
	if err != nil {
		return Scenario{}, err
	}
	plan, err := in.Body.Plan()
	if err != nil {
		return Scenario{}, err
	}
	if in.Body.FromBooks {
		return scenarioOf(h.kept.RunFromBooks(ctx, by.Clearance(), d, in.Body.Name, plan))
	}
	return scenarioOf(h.kept.Run(ctx, by.Clearance(), d, in.Body.Name, plan))
}

type scenarioUpdate struct {
	ID   int64 `path:"id"`
	Body ScenarioEdit
}

func (h scenarios) change(ctx context.Context, by people.Person, in *scenarioUpdate) (Scenario, error) {
	plan, err := in.Body.Plan()
	if err != nil {
		return Scenario{}, err
	}
	return scenarioOf(h.kept.Change(ctx, by.Clearance(), in.ID, in.Body.Name, plan))
}

type scenarioFilter struct {
	DocumentID int64 `query:"document_id" doc:"Only those of one workbook."`
}

func (h scenarios) list(ctx context.Context, by people.Person, in *scenarioFilter) (ScenarioList, error) {
	all, err := h.kept.List(ctx, by.Clearance(), in.DocumentID)
	return ScenarioList{List(all, scenarioHeadOf)}, err
}

type scenarioChoice struct {
	IDs  []int64 `query:"ids" required:"true" doc:"Up to five, separated by commas."`
	Line string  `query:"line" doc:"A row or its name. By default the first scenario's first output."`
}

func (h scenarios) compare(ctx context.Context, by people.Person, in *scenarioChoice) (comparedScenarios, error) {
	c, err := h.kept.Compare(ctx, by.Clearance(), in.IDs, in.Line)
	if err != nil {
		return comparedScenarios{}, err
	}
	columns, headings, figures := c.Table()
	out := comparedScenarios{Line: c.Title(), Columns: columns, WorkbookText: WorkbookText{c.Report()}}
	for i, heading := range headings {
		out.Rows = append(
			out.Rows,
			comparedRow{heading, List(figures[i], func(f workbook.Figure) any { return jsonOf(f.Value) })},
		)
	}
	return out, nil
}

func (h scenarios) download(ctx context.Context, by people.Person, in *IDPath) (*documentFile, error) {
	const kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	name, data, err := h.kept.Download(ctx, by.Clearance(), in.ID)
	return &documentFile{kind, asAttachment(name), data}, err
}

type workbookCells struct {
	DocumentVersionPath
	Cells string `query:"cells" doc:"A sheet, a range or one cell. By default the whole workbook."`
}

func (h scenarios) formulas(ctx context.Context, by people.Person, in *workbookCells) (WorkbookText, error) {
	d, err := h.findVersion(ctx, by, &in.DocumentVersionPath)
	if err != nil {
		return WorkbookText{}, err
	}
	view, err := h.kept.Look(ctx, by.Clearance(), d, in.Cells)
	return WorkbookText{view.Text}, err
}
