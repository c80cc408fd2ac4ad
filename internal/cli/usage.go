package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

type usageReport struct {
	Totals   api.UsageRow
	ByDay    []api.UsageRow `json:"by_day"`
	ByModel  []api.UsageRow `json:"by_model"`
	ByAgent  []api.UsageRow `json:"by_agent"`
	ByPerson []api.UsageRow `json:"by_person"`
	ByCause  []api.UsageRow `json:"by_cause"`
	Budget   budget.Status
}

func usageCommand(c *console) *cobra.Command {
	var since, until, by string
	var days int
	cmd := c.jsonFlag(&cobra.Command{
		Use:     "usage",
		Short:   "Show what the models have cost",
		Example: "  cabinet usage\n  cabinet usage --days 7 --by day\n  cabinet usage --since 2027-01-01 --until 2027-03-31 --json",
		Args:    cobra.NoArgs,
		RunE: c.withAPI(func(ctx context.Context, server *client.Client, _ []string) error {
			if days < 1 || !slices.Contains([]string{"day", "model", "agent", "person", "cause"}, by) {
				return misuse{errors.New("--days is at least 1, and --by is day, model, agent, person or cause")}
			}
			if since == "" && until == "" {
				since = time.Now().AddDate(0, 0, 1-days).Format(time.DateOnly)
			}
			var r usageReport
			if done, err := c.fetch(ctx, server, "/usage?"+url.Values{"since": {since}, "until": {until}}.Encode(), &r); done {
				return err
			}
			c.say("Today       %s of %s", spend(r.Budget.Day.SpentUSD, r.Budget.Day.Estimated), dollars(r.Budget.Day.LimitUSD))
			c.say("This month  %s of %s", spend(r.Budget.Month.SpentUSD, r.Budget.Month.Estimated), dollars(r.Budget.Month.LimitUSD))
			c.say("\nFrom %s to %s: %s", cmp.Or(since, "the start"), cmp.Or(until, "today"), phrase.Count(r.Totals.Calls, "model call"))
			if r.Totals.Calls > 0 {
				c.table(r.rows(by))
			}
			return nil
		}),
	})
	cmd.Flags().IntVar(&days, "days", 30, "how many days to cover, up to today")
	cmd.Flags().StringVar(&since, "since", "", "the first day, as YYYY-MM-DD")
	cmd.Flags().StringVar(&until, "until", "", "the last day, as YYYY-MM-DD")
	cmd.Flags().StringVar(&by, "by", "agent", "day, model, agent, person or cause")
	return cmd
}

func (r usageReport) rows(by string) [][]string {
	rows := [][]string{{strings.ToUpper(by), "CALLS", "TOKENS IN", "CACHED", "TOKENS OUT", "COST"}}
	groups := map[string][]api.UsageRow{"day": r.ByDay, "model": r.ByModel, "agent": r.ByAgent, "person": r.ByPerson, "cause": r.ByCause}
	r.Totals.Day = "total"
	for _, g := range append(groups[by], r.Totals) {
		rows = append(rows, []string{
			cmp.Or(g.Day, g.Model, g.Agent, g.Person, g.Cause, "(none)"), fmt.Sprint(g.Calls), fmt.Sprint(g.Input + g.CacheRead + g.CacheWrite),
			fmt.Sprintf("%.0f%%", 100*g.CacheRate), fmt.Sprint(g.Output), spend(g.CostUSD, g.Estimated),
		})
	}
	return rows
}

func spend(usd float64, estimated bool) string {
	if estimated {
		return dollars(usd) + " (estimated)"
	}
	return dollars(usd)
}
