package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/admin/service"
	"github.com/cabinet/cabinet/internal/cli/process"
)

func serviceCommand(c *console) *cobra.Command {
	spec := service.Spec{OS: runtime.GOOS, Path: c.env("PATH"), UID: os.Getuid()}
	action := func(name, short, example string, run func(context.Context, service.Spec, service.Unit) error) *cobra.Command {
		return &cobra.Command{Use: name, Short: short, Example: example, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
			var errs [3]error
			spec.Program, errs[0] = os.Executable()
			spec.UserHome, errs[1] = os.UserHomeDir()
			spec.Home, errs[2] = c.home()
			unit, err := service.Describe(spec)
			if err = errors.Join(append(errs[:], err)...); err != nil {
				return err
			}
			return run(cmd.Context(), spec, unit)
		}}
	}
	cmd := &cobra.Command{
		Use:   "service",
		Short: "Start the server at login or boot, through systemd or launchd",
		Long: `Start the server at login or boot, through systemd or launchd. A service does
not see your shell's variables, so keep keys in the workspace's .env.`,
		Example: "  cabinet service install\n  sudo CABINET_HOME=/var/lib/cabinet cabinet service install --account cabinet",
	}
	cmd.PersistentFlags().StringVar(&spec.Account, "account", "", "make it a system service that starts at boot as this `user`")
	cmd.AddCommand(
		action("print", "Print the service's file", "  cabinet service print > cabinet.service", func(_ context.Context, _ service.Spec, unit service.Unit) error {
			c.say("%s", strings.TrimSpace(unit.Text))
			return nil
		}),
		action("install", "Write the service's file and start it", "  cabinet service install", c.installService),
		action("uninstall", "Stop the service and remove its file", "  cabinet service uninstall", c.uninstallService),
	)
	return cmd
}

func (c *console) installService(ctx context.Context, spec service.Spec, unit service.Unit) error {
	if strings.Contains(spec.Program, "go-build") {
		return errors.New("this program is a temporary one made by `go run`. Run `go install ./cmd/cabinet` and use that")
	}
	if len(process.Lasting(spec.Home)) > 0 {
		return errors.New("a server is running on this workspace. Run `cabinet stop` first")
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(unit.File), 0o755), os.WriteFile(unit.File, []byte(unit.Text), 0o644)); err != nil {
		return err
	}
	c.say("Wrote %s.", unit.File)
	if err := c.runAll(ctx, unit.Enable); err != nil {
		return err
	}
	c.say("The service is switched on. `cabinet status` shows whether the server is up.")
	if spec.OS == "linux" && spec.Account == "" {
		c.say("To keep it running while you are logged out: loginctl enable-linger")
	}
	return nil
}

func (c *console) uninstallService(ctx context.Context, _ service.Spec, unit service.Unit) error {
	if _, err := os.Stat(unit.File); err != nil {
		c.say("No service is installed at %s.", unit.File)
		return nil
	}
	if err := c.runAll(ctx, unit.Disable); err != nil {
		c.note("Warning: %v", err)
	}
	if err := os.Remove(unit.File); err != nil {
		return err
	}
	c.say("Removed %s.", unit.File)
	return nil
}

func (c *console) runAll(ctx context.Context, commands [][]string) error {
	for _, args := range commands {
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		cmd.Env, cmd.Stdout, cmd.Stderr = c.environ, c.err, c.err
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("`%s` failed: %w", strings.Join(args, " "), err)
		}
	}
	return nil
}
