package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/store/scenario"
	"github.com/cabinet/cabinet/internal/text/workbook"
)

func scenarioPath(id string) string { return "/scenarios/" + url.PathEscape(id) }

func scenarioCommand(c *console) *cobra.Command {
	cmd := c.jsonFlag(&cobra.Command{
		Use:   "scenario",
		Short: "Run what-ifs on an uploaded workbook, and list them",
		Example: `  cabinet scenario
  cabinet scenario inspect Model.xlsx
  cabinet scenario run Model.xlsx --set "Monthly churn=3%" --output "Closing cash"
  cabinet scenario download 1`,
		Args: cobra.NoArgs,
		RunE: c.withAPI(c.listScenarios),
	})
	cmd.AddCommand(
		c.jsonFlag(&cobra.Command{
			Use: "list", Short: "List the scenarios", Example: "  cabinet scenario list",
			Args: cobra.NoArgs, RunE: c.withAPI(c.listScenarios),
		}),
		&cobra.Command{
			Use:     "inspect WORKBOOK [CELLS]",
			Short:   "Show a workbook's inputs, formulas and faults, or how one cell comes about",
			Example: "  cabinet scenario inspect Model.xlsx\n  cabinet scenario inspect Model.xlsx 'Plan!J26'",
			Args:    cobra.RangeArgs(1, 2),
			RunE:    c.withAPI(c.inspectWorkbook),
		},
		runScenarioCommand(c),
		c.jsonFlag(&cobra.Command{
			Use:     "show ID",
			Short:   "Show a scenario's changes and results",
			Example: "  cabinet scenario show 1",
			Args:    cobra.ExactArgs(1),
			RunE: c.withAPI(func(ctx context.Context, server *client.Client, args []string) error {
				return c.showScenario(ctx, server, http.MethodGet, scenarioPath(args[0]), nil)
			}),
		}),
		compareScenariosCommand(c),
		c.jsonFlag(&cobra.Command{
			Use:     "rerun ID",
			Short:   "Run a scenario on its workbook's latest version",
			Example: "  cabinet scenario rerun 1",
			Args:    cobra.ExactArgs(1),
			RunE: c.withAPI(func(ctx context.Context, server *client.Client, args []string) error {
				return c.showScenario(ctx, server, http.MethodPost, scenarioPath(args[0])+"/rerun", nil)
			}),
		}),
		&cobra.Command{
			Use:     "download ID [FILE]",
			Short:   "Save the workbook with a scenario's changes",
			Example: "  cabinet scenario download 1",
			Args:    cobra.RangeArgs(1, 2),
			RunE:    c.withAPI(c.downloadScenario),
		},
		&cobra.Command{
			Use:     "delete ID",
			Short:   "Delete a scenario",
			Example: "  cabinet scenario delete 1",
			Args:    cobra.ExactArgs(1),
			RunE: c.withAPI(func(ctx context.Context, server *client.Client, args []string) error {
				if err := server.Call(ctx, http.MethodDelete, scenarioPath(args[0]), nil, nil); err != nil {
					return err
				}
				c.say("Deleted scenario %s.", args[0])
				return nil
			}),
		},
	)
	return cmd
}

func (c *console) listScenarios(ctx context.Context, server *client.Client, _ []string) error {
	var list api.ScenarioList
	if done, err := c.fetch(ctx, server, "/scenarios", &list); done {
		return err
	}
	rows := [][]string{{"ID", "NAME", "WORKBOOK", "VERSION"}}
	for _, sc := range list.Scenarios {
		version := strconv.FormatInt(sc.Version, 10)
		if !sc.Current {
			version += " (not the latest)"
		}
		rows = append(rows, []string{strconv.FormatInt(sc.ID, 10), sc.Name, sc.Document, version})
	}
	c.list(rows, "There are no scenarios yet. Make one with `cabinet scenario run`.")
	return nil
}

func (c *console) inspectWorkbook(ctx context.Context, server *client.Client, args []string) error {
	var view api.WorkbookText
	query := url.Values{"cells": args[1:]}
	if err := server.Get(
		ctx,
		"/documents/"+url.PathEscape(filepath.Base(args[0]))+"/formulas?"+query.Encode(),
		&view,
	); err != nil {
		return err
	}
	c.say("%s", view.Text)
	return nil
}

// showScenario makes a request that answers with a scenario, and prints it.
func (c *console) showScenario(ctx context.Context, server *client.Client, method, path string, body any) error {
	var sc api.Scenario
	if err := server.Call(ctx, method, path, body, &sc); err != nil {
		return err
	}
	if c.json {
		return c.printJSON(sc)
	}
	var report api.WorkbookText
	if err := server.Get(ctx, fmt.Sprint("/scenarios/", sc.ID, "/report"), &report); err != nil {
		return err
	}
	c.printTables(report.Text)
	return nil
}

func (c *console) printTables(text string) {
	var rows [][]string
	for line := range strings.SplitSeq(text, "\n") {
		rows = append(rows, strings.Split(line, " | "))
	}
	c.table(rows)
}

func compareScenariosCommand(c *console) *cobra.Command {
	var line string
	cmd := c.jsonFlag(&cobra.Command{
		Use: "compare ID...", Short: "Show one line of the workbook in several scenarios",
		Example: `  cabinet scenario compare 1 2 --line "Closing cash"`, Args: cobra.MinimumNArgs(1),
		RunE: c.withAPI(func(ctx context.Context, server *client.Client, args []string) error {
			var compared map[string]any
			query := url.Values{"ids": {strings.Join(args, ",")}, "line": {line}}
			if err := server.Get(ctx, "/scenarios/compare?"+query.Encode(), &compared); err != nil {
				return err
			}
			if c.json {
				return c.printJSON(compared)
			}
			c.printTables(fmt.Sprint(compared["text"]))
			return nil
		}),
	})
	cmd.Flags().StringVar(&line, "line", "", "a row or its name, if not the first scenario's first output")
	return cmd
}

// downloadScenario never writes over a file, which could be the workbook itself.
func (c *console) downloadScenario(ctx context.Context, server *client.Client, args []string) error {
	data, name, err := server.Download(ctx, scenarioPath(args[0])+"/download")
	if err != nil {
		return err
	}
	if len(args) > 1 {
		name = args[1]
	}
	return c.saveNew(name, data)
}

type scenarioFlags struct {
	name, seek, goal, below, above string
	set, add, rows, outputs, vary  []string
}

func runScenarioCommand(c *console) *cobra.Command {
	var flags scenarioFlags
	cmd := c.jsonFlag(&cobra.Command{
		Use:   "run WORKBOOK",
		Short: "Recalculate a workbook with changes, and keep that as a scenario",
		Example: `  cabinet scenario run Model.xlsx --add 'Plan!G7=-18500' --below "Closing cash=500000"
  cabinet scenario run Model.xlsx --row "Headcount: Role=Engineer; Start=2027-03-01; Salary=170000"
  cabinet scenario run Model.xlsx --seek "Monthly growth" --goal 'Plan!P23=0'
  cabinet scenario run Model.xlsx --vary "Monthly churn=1%;2%;3%" --output 'Plan!P26'`,
		Args: cobra.ExactArgs(1),
		RunE: c.withAPI(func(ctx context.Context, server *client.Client, args []string) error {
			plan, err := flags.plan()
			if err != nil {
				return misuse{err}
			}
			name, _ := json.Marshal(filepath.Base(args[0])) // a text always encodes
			body := api.NewScenario{
				Document:     name,
				ScenarioEdit: api.ScenarioEdit{Name: flags.name, Request: scenario.RequestOf(plan)},
			}
			return c.showScenario(ctx, server, http.MethodPost, "/scenarios", body)
		}),
	})
	f := cmd.Flags()
	f.StringVar(&flags.name, "name", "", "its name, if not its changes in words")
	f.StringArrayVar(&flags.set, "set", nil, "CELL=VALUE, or CELL==FORMULA; a cell may be a range or a row's name")
	f.StringArrayVar(&flags.add, "add", nil, "CELL=AMOUNT, added to its number or formula")
	f.StringArrayVar(&flags.rows, "row", nil, `a new row of a list, as "SHEET: HEADING=VALUE; HEADING=VALUE"`)
	f.StringArrayVar(&flags.outputs, "output", nil, "a cell, a range or a row's name to show, if not the main lines")
	f.StringVar(&flags.seek, "seek", "", "the input whose value is to be found, with --goal")
	f.StringVar(&flags.goal, "goal", "", "CELL=AMOUNT, which --seek is to reach")
	f.StringArrayVar(&flags.vary, "vary", nil, "CELL=VALUE;VALUE, once or twice, for a table of the first --output")
	f.StringVar(&flags.below, "below", "", "ROW=AMOUNT, to find the first period below it")
	f.StringVar(&flags.above, "above", "", "ROW=AMOUNT, to find the first period above it")
	return cmd
}

func (f scenarioFlags) plan() (plan workbook.Plan, err error) {
	pair := func(flag, text string) (string, string) {
		left, right, found := strings.Cut(text, "=")
		if !found && err == nil {
			err = fmt.Errorf("--%s needs an = in %q", flag, text)
		}
		return strings.TrimSpace(left), strings.TrimSpace(right)
	}
	plan.Outputs = f.outputs
	for _, text := range f.set {
		cell, value := pair("set", text)
		plan.Changes = append(plan.Changes, workbook.Change{Cell: cell, Value: value})
	}
	for _, text := range f.add {
		cell, amount := pair("add", text)
		plan.Changes = append(plan.Changes, workbook.Change{Cell: cell, Add: amount})
	}
	for _, text := range f.rows {
		list, values, found := strings.Cut(text, ": ")
		if !found {
			return plan, errors.New(`--row starts with its list, as in "Headcount: Role=Engineer; Salary=170000"`)
		}
		change := workbook.Change{Cell: list, Row: map[string]string{}}
		for item := range strings.SplitSeq(values, ";") {
			heading, value := pair("row", item)
			change.Row[heading] = value
		}
		plan.Changes = append(plan.Changes, change)
	}
	switch {
	case (f.seek == "") != (f.goal == ""):
		return plan, errors.New("--seek and --goal go together")
	case len(f.vary) > 0 && len(f.outputs) == 0:
		return plan, errors.New("--vary needs the --output to tabulate")
	case f.below != "" && f.above != "":
		return plan, errors.New("give --below or --above, and not both")
	}
	if f.seek != "" {
		output, target := pair("goal", f.goal)
		plan.Seek = &workbook.Seek{Input: f.seek, Output: output, Target: target}
	}
	if len(f.vary) > 0 {
		plan.Sensitivity = &workbook.Sensitivity{Output: f.outputs[0]}
	}
	for _, text := range f.vary {
		cell, values := pair("vary", text)
		plan.Sensitivity.Inputs = append(
			plan.Sensitivity.Inputs,
			workbook.Varied{Cell: cell, Values: strings.Split(values, ";")},
		)
	}
	if f.below != "" {
		line, amount := pair("below", f.below)
		plan.Limit = &workbook.Limit{Line: line, Below: amount}
	}
	if f.above != "" {
		line, amount := pair("above", f.above)
		plan.Limit = &workbook.Limit{Line: line, Above: amount}
	}
	return plan, err
}
