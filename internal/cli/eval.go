package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/admin/eval"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/library"
)

type evalFlags struct {
	eval.Runner
	folder, baseline, save string
}

func evalCommand(c *console) *cobra.Command {
	var f evalFlags
	cmd := c.jsonFlag(&cobra.Command{
		Use:   "eval [ID...]",
		Short: "Measure the Executive's figures and advice with a real model",
		Long: `Run scenarios with your models, agents and skills, each in a workspace that is
thrown away. Code grades those whose ids begin with "figures" against known
figures, and a judge model scores the advice in the others. This needs a real
model and costs money, which is not counted in your workspace's spend. It exits
with 1 if a wrong figure is not marked, if advice scores under 3.5, or if results
fall by over 10% from the baseline.`,
		Example: "  cabinet eval figures\n  cabinet eval finance --save before.json\n  cabinet eval finance --baseline before.json",
		RunE:    func(cmd *cobra.Command, only []string) error { return c.eval(cmd.Context(), f, only) },
	})
	cmd.Flags().StringVar(&f.folder, "scenarios", "", "a folder of scenarios, instead of the shipped ones")
	cmd.Flags().StringVar(&f.baseline, "baseline", "", "an earlier report to compare with")
	cmd.Flags().StringVar(&f.save, "save", "", "write the report to this file")
	cmd.Flags().StringVar(&f.Judge, "judge", "", "the judge, as provider/model (default: the deep model)")
	cmd.Flags().Float64Var(&f.MaxUSD, "max-usd", 0, "stop after spending this much (default: budget.dailyUsd)")
	return cmd
}

func (c *console) eval(ctx context.Context, f evalFlags, only []string) error {
	folder, err := fs.Sub(library.FS, "evals")
	if f.folder != "" {
		_, err = os.Stat(f.folder)
		folder = os.DirFS(f.folder)
	}
	if err != nil {
		return err
	}
	scenarios, err := eval.Load(folder, only)
	if err != nil {
		return err
	}
	var baseline eval.Report
	if f.baseline != "" {
		if text, err := os.ReadFile(f.baseline); err != nil || json.Unmarshal(text, &baseline) != nil || len(baseline.Results) == 0 {
			return fmt.Errorf("%s is not a saved report. Make one with `cabinet eval --save %[1]s`", f.baseline)
		}
	}
	if f.From, err = c.workspace(); err != nil {
		return err
	}
	f.MaxUSD = cmp.Or(f.MaxUSD, f.From.Current().Budget.DailyUSD)
	report, err := f.Run(ctx, scenarios, func(r eval.Result) {
		c.note("%-36s %s  %s  %s", r.ID, outcomeOf(r), phrase.Count(r.Calls, "call"), dollars(r.CostUSD))
	})
	text, _ := json.MarshalIndent(report, "", "  ")
	if f.save != "" && len(report.Results) > 0 {
		err = cmp.Or(os.WriteFile(f.save, text, 0o600), err) // what was paid for is kept, also after an error
	}
	if err != nil {
		return err
	}
	failures := report.Failures(baseline)
	if c.json {
		err = c.printJSON(struct {
			eval.Report
			Failures []string `json:"failures"`
		}{report, append([]string{}, failures...)})
	} else {
		if tally := report.Tally(); tally != "" {
			c.say("%s", tally)
		}
		c.say("%s, %s, %s. %s", phrase.Count(len(report.Results), "scenario"), phrase.Count(report.Calls, "call"),
			dollars(report.CostUSD), cmp.Or(strings.Join(failures, "\n"), "All passed."))
	}
	if err == nil && len(failures) > 0 {
		return exitFailed
	}
	return err
}

// outcomeOf words how one scenario went.
func outcomeOf(r eval.Result) string {
	switch {
	case r.Error != "":
		return "failed"
	case r.Grade == eval.Right && r.Marked:
		return "right, but marked"
	case r.Grade == eval.Right, r.Grade == eval.NoFigure:
		return r.Grade.Words()
	case r.Grade != "":
		return fmt.Sprintf("%s: %s for %s", r.Grade.Words(), r.Given, r.Expected)
	}
	return fmt.Sprintf("%.1f  consulted: %s  untraced: %d of %d figures",
		r.Overall, cmp.Or(strings.Join(r.Consulted, " "), "nobody"), len(r.Untraced), r.Figures)
}
