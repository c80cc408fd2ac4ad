package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/work/onboard"
)

func demoCommand(c *console) *cobra.Command {
	var home string
	var loadOnly bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try Cabinet on an invented company",
		Long: `Load an invented company, with its people, its books, a financial model, a contract
and a board memo, into a workspace of its own, and run the server on it. That
workspace stands beside yours, with -demo after its name. It borrows your model
keys and nothing else. Delete the folder to start afresh.`,
		Example: "  cabinet demo\n  cabinet demo --load-only --home /tmp/fernway",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.demo(cmd.Context(), home, loadOnly) },
	}
	cmd.Flags().StringVar(&home, "home", "", "the folder for the demo's workspace")
	cmd.Flags().BoolVar(&loadOnly, "load-only", false, "load the company without running the server")
	return cmd
}

func (c *console) demo(ctx context.Context, home string, loadOnly bool) error {
	own, err := c.home()
	if err != nil {
		return err
	}
	home = cmp.Or(home, own+"-demo")
	c.environ = append(demoEnviron(own, c.environ), "CABINET_HOME="+home)
	url, err := c.locate(ctx)
	if err != nil {
		return err
	}
	if c.temporary == nil {
		c.say("A server is already running on %s, at %s.\nSign in with: CABINET_HOME=%[1]s cabinet open", home, url)
		return nil
	}
	if err := c.temporary.app.LoadDemo(ctx); err != nil {
		return err
	}
	if err := c.temporary.close(); err != nil {
		return err
	}
	c.say("%s, an invented company, is in %s.", onboard.DemoCompany, home)
	c.say("Ask it: CABINET_HOME=%s cabinet ask \"How long is our runway if Halden Foods leaves?\"", home)
	if loadOnly {
		return nil
	}
	return c.serve(ctx, false)
}

// demoEnviron keeps the demo away from the real database, channels and port, and lends it the model keys.
func demoEnviron(own string, environ []string) []string {
	var withheld []string
	for _, key := range config.Keys() {
		if strings.HasPrefix(key.Name, "channels.") || strings.HasPrefix(key.Name, "database.") || key.Name == "gateway.publicUrl" {
			withheld = append(withheld, key.Env...)
		}
	}
	demo := []string{"PORT=0"}
	for _, provider := range config.KnownProviders() {
		for _, name := range []string{provider.KeyEnv, provider.URLEnv} {
			if value := config.Variable(own, environ, name); value != "" {
				demo = append(demo, name+"="+value)
			}
		}
	}
	for _, pair := range environ {
		if name, _, _ := strings.Cut(pair, "="); !slices.Contains(withheld, name) {
			demo = append(demo, pair)
		}
	}
	return demo
}
