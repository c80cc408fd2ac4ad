package cli

import (
	"context"
	"os/exec"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
	"github.com/cabinet/cabinet/internal/cli/process"
)

func openCommand(c *console) *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use:     "open",
		Short:   "Sign in to the pages in a browser",
		Long:    "Print a link that signs you in once, and open it if there is a browser. If no\nserver is running, one is started in the background.",
		Example: "  cabinet open\n  ssh myserver cabinet open --print",
		Args:    cobra.NoArgs,
		RunE: c.withAPI(func(ctx context.Context, server *client.Client, _ []string) error {
			if home, _ := c.home(); c.env("CABINET_URL") == "" && len(process.Lasting(home)) == 0 {
				if _, err := process.Spawn(ctx, home, c.environ); err != nil {
					return err
				}
				c.note("Started the server in the background. `cabinet stop` stops it.")
			}
			var link struct{ URL string }
			if err := server.Post(ctx, "/auth/links", nil, &link); err != nil {
				return err
			}
			c.say("%s", link.URL)
			if !printOnly && isTerminal(c.out) && strings.HasPrefix(link.URL, "http") {
				c.browse(link.URL)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "only print the link")
	return cmd
}

// browse opens an address in the desktop's browser, if there is one.
func (c *console) browse(address string) {
	switch {
	case runtime.GOOS == "darwin":
		_ = exec.Command("open", address).Start()
	case runtime.GOOS == "windows":
		_ = exec.Command("rundll32", "url.dll,FileProtocolHandler", address).Start()
	case c.env("DISPLAY")+c.env("WAYLAND_DISPLAY") != "":
		_ = exec.Command("xdg-open", address).Start()
	}
}
