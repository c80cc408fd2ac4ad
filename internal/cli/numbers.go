package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
)

func numbersCommand(c *console) *cobra.Command {
	var output string
	cmd := c.jsonFlag(&cobra.Command{
		Use:   "numbers [NAME]",
		Short: "Show the company's numbers from its books, without a model",
		Long: `Show the latest value of each number, or one number month by month with its
sources. A file enters the books with: cabinet upload FILE --books actual`,
		Example: "  cabinet numbers\n  cabinet numbers runway\n  cabinet numbers --output numbers.xlsx",
		Args:    cobra.MaximumNArgs(1),
		RunE: c.withAPI(func(ctx context.Context, server *client.Client, args []string) error {
			switch {
			case output != "":
				return c.downloadNumbers(ctx, server, output)
			case len(args) == 1:
				return c.showNumber(ctx, server, args[0])
			}
			return c.listNumbers(ctx, server)
		}),
	})
	cmd.Flags().StringVarP(&output, "output", "o", "", "save them all in this XLSX file")
	return cmd
}

func amountIn(n api.Number, period string, scenario book.Scenario) string {
	for _, v := range n.Values {
		if v.Period == period && v.Scenario == scenario {
			return ledger.Format(v.Value, n.Unit, v.Currency)
		}
	}
	return "-"
}

func (c *console) listNumbers(ctx context.Context, server *client.Client) error {
	var list api.NumberList
	if done, err := c.fetch(ctx, server, "/numbers", &list); done {
		return err
	}
	rows := [][]string{{"NUMBER", "MONTH", "ACTUAL", "BUDGET"}}
	var notes, said []string
	for _, n := range list.Numbers {
		for _, v := range slices.Backward(n.Values) {
			if n.Group == ledger.Line || v.Scenario != book.Actual || v.Partial {
				continue
			}
			rows = append(
				rows,
				[]string{n.Name, v.Period, amountIn(n, v.Period, book.Actual), amountIn(n, v.Period, book.Budget)},
			)
			if v.Note != "" && !slices.Contains(said, v.Note) {
				notes, said = append(notes, n.Name+": "+v.Note), append(said, v.Note)
			}
			break
		}
	}
	if len(rows) == 1 {
		c.say("The books have no complete month yet. Add one with: cabinet upload FILE --books actual")
		return nil
	}
	c.table(rows)
	if list.Stale {
		notes = append(notes, "The books end with "+list.LatestMonth+", more than a month ago.")
	}
	for _, d := range list.Differences {
		if d.Period >= list.LatestMonth {
			notes = append(notes, "Does not tie out. "+d.Text)
		}
	}
	for i, note := range notes {
		if i == 0 {
			c.say("")
		}
		c.say("%s", note)
	}
	return nil
}

func (c *console) showNumber(ctx context.Context, server *client.Client, name string) error {
	var n api.Number
	if done, err := c.fetch(ctx, server, "/numbers/"+url.PathEscape(name), &n); done {
		return err
	}
	c.say("%s: %s\n", n.Name, n.Definition)
	rows := [][]string{{"MONTH", "ACTUAL", "BUDGET", "SOURCE"}}
	for _, v := range n.Values {
		if rows[len(rows)-1][0] == v.Period {
			continue
		}
		source := v.Source
		if v.Note != "" {
			source += ". " + v.Note
		}
		rows = append(
			rows,
			[]string{v.Period, amountIn(n, v.Period, book.Actual), amountIn(n, v.Period, book.Budget), source},
		)
	}
	if len(rows) > 1 {
		c.table(rows)
	}
	if n.Missing != "" {
		c.say("%s", n.Missing)
	}
	return nil
}

func (c *console) downloadNumbers(ctx context.Context, server *client.Client, path string) error {
	data, _, err := server.Download(ctx, "/numbers/download")
	if err != nil {
		return err
	}
	return c.saveNew(path, data)
}

// saveNew writes a download to a file that must not be there yet.
func (c *console) saveNew(name string, data []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return fmt.Errorf("%s is there already; give another name", name)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	c.say("Saved %s.", name)
	return nil
}

// showStanding says what an upload is to the books, and how to take up an offer.
func (c *console) showStanding(st api.BookStanding) {
	switch {
	case st.Recognised != "" && (st.Books == book.Actual || st.Books == book.Budget):
		c.say("  In the books as %s: %s.", st.Books, st.Recognised)
	case st.Offer != "":
		c.note(
			"  It looks like books: %s. If they are the company's own, upload it with --books %s.",
			st.Recognised,
			st.Offer,
		)
	}
}
