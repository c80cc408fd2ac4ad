package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/admin/doctor"
	"github.com/cabinet/cabinet/internal/cli/process"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

func doctorCommand(c *console) *cobra.Command {
	var offline bool
	cmd := c.jsonFlag(&cobra.Command{
		Use:   "doctor",
		Short: "Find what is wrong, and say how to mend it",
		Long: `Check the settings, agents, database, keys, models, channels, sources, sandbox and OCR.
It spends nothing. The exit status is 1 if a check fails; a warning leaves it 0.`,
		Example: "  cabinet doctor\n  cabinet doctor --offline --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			store, err := c.editable()
			if err != nil {
				return err
			}
			options := doctor.Options{Store: store, Running: len(process.Lasting(store.Home())) > 0, Offline: offline, Now: time.Now()}
			var found []doctor.Finding
			if options.Running && store.Problem() == nil && c.env("CABINET_URL") == "" {
				c.store = store
				if options.Health, err = c.health(cmd.Context()); err != nil {
					found = append(found, doctor.Finding{Check: "server", Level: doctor.Fail, Detail: err.Error(), Remedy: "See `cabinet logs`, and try `cabinet restart`."})
				}
			}
			found = append(doctor.Examine(cmd.Context(), options), found...)
			failed := slices.ContainsFunc(found, func(f doctor.Finding) bool { return f.Level == doctor.Fail })
			if c.json {
				err = c.printJSON(map[string]any{"ok": !failed, "checks": found})
			} else {
				var rows [][]string
				for _, f := range found {
					rows = append(rows, []string{strings.ToUpper(string(f.Level)), f.Check, untrusted.Line(f.Detail, 400)})
					if f.Remedy != "" {
						rows = append(rows, []string{"", "", "→ " + f.Remedy})
					}
				}
				c.table(rows)
			}
			if failed {
				return exitFailed
			}
			return err
		},
	})
	cmd.Flags().BoolVar(&offline, "offline", false, "contact no model provider, chat service or remote source")
	return cmd
}
