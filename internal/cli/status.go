package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/process"
)

func statusCommand(c *console) *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:     "status",
		Short:   "Say whether the server is running, and how it is doing",
		Long:    "Say whether the server is running, and how it is doing. The exit status is 3 if\nit is not running, and 1 if it does not answer.",
		Example: "  cabinet status\n  cabinet status --json | jq .health",
		Args:    cobra.NoArgs,
		RunE: c.withHome(func(ctx context.Context, home string, _ []string) error {
			report := map[string]any{"running": true, "url": c.env("CABINET_URL")}
			headline := "Cabinet is running at " + c.env("CABINET_URL") + "."
			if running := process.Lasting(home); c.env("CABINET_URL") == "" && len(running) == 0 {
				return c.notRunning(home)
			} else if c.env("CABINET_URL") == "" {
				s := running[0]
				up := time.Since(s.Started).Round(time.Second)
				report = map[string]any{"running": true, "url": s.URL, "pid": s.PID, "uptime_seconds": up.Seconds(), "workspace": home}
				headline = fmt.Sprintf("Cabinet is running at %s (process %d, up %v), with its workspace in %s.", s.URL, s.PID, up, home)
				if s.Version != version() {
					c.note("The server is version %s and this program is %s. `cabinet restart` brings them level.", s.Version, version())
				}
			}
			health, err := c.health(ctx)
			if err != nil {
				return fmt.Errorf("the server does not answer: %w", err)
			}
			agents, channels := c.lineUp(ctx)
			report["health"], report["agents"], report["channels"] = health, agents, channels
			if c.json {
				return c.printJSON(report)
			}
			c.say("%s", headline)
			c.table(append([][]string{{"  agents", strings.Join(agents, ", ")}, {"  channels", strings.Join(channels, ", ")}}, describe("", health)...))
			return nil
		}),
	})
}

func (c *console) notRunning(home string) error {
	if !c.json {
		c.say("Cabinet is not running on %s. `cabinet start` starts it.", home)
	} else if err := c.printJSON(map[string]any{"running": false, "workspace": home}); err != nil {
		return err
	}
	return exitNotRunning
}

func (c *console) health(ctx context.Context) (health map[string]any, err error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	server, err := c.api()
	if err == nil {
		err = server.Get(ctx, "/health", &health)
	}
	if err == nil && len(health) <= 2 {
		c.note("The server gave no details. Set CABINET_TOKEN to the token that it was started with.")
	}
	return health, err
}

// lineUp returns the server's agents and the channels that are set up.
func (c *console) lineUp(ctx context.Context) (agents, channels []string) {
	var status struct {
		Agents   []struct{ ID string }
		Channels []struct {
			Name       string
			Configured bool
		}
	}
	if server, err := c.api(); err != nil || server.Get(ctx, "/api/status", &status) != nil {
		return nil, nil // health has said what is wrong with the token
	}
	for _, a := range status.Agents {
		agents = append(agents, a.ID)
	}
	for _, channel := range status.Channels {
		if channel.Configured {
			channels = append(channels, channel.Name)
		}
	}
	return agents, channels
}

// describe lays out what the server reports, whichever features added to it.
func describe(prefix string, fields map[string]any) (rows [][]string) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		label := prefix + strings.ReplaceAll(name, "_", " ")
		switch value := fields[name].(type) {
		case map[string]any:
			rows = append(rows, describe(label+" ", value)...)
		case []any:
			for _, item := range value {
				rows = append(rows, []string{"  " + label, compact(item)})
			}
		case nil:
		default:
			rows = append(rows, []string{"  " + label, strings.Trim(compact(value), `"`)})
		}
	}
	return rows
}
