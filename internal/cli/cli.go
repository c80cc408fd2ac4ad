// Package cli is the cabinet command. Each command is one file with a function
// that builds it, listed in commands. A command that needs the product calls
// console.api, which finds the running server or starts a temporary one.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/platform/disk"
)

// An exitCode ends the program after the command has said what went wrong.
type exitCode int

func (e exitCode) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// A misuse is a wrong flag or argument.
type misuse struct{ error }

const (
	exitFailed      exitCode = 1
	exitMisuse      exitCode = 2
	exitNotRunning  exitCode = 3
	exitInterrupted exitCode = 130
)

// commands lists every command under its heading in the help.
func commands(c *console) []group {
	return []group{
		{"Work with the Executive", []*cobra.Command{
			askCommand(c),
			chatCommand(c),
			uploadCommand(c),
			syncCommand(c),
			deleteCommand(c),
			searchCommand(c),
			readCommand(c),
			workflowCommand(c),
			approvalsCommand(c),
			todayCommand(c),
			numbersCommand(c),
			scheduleCommand(c),
			scenarioCommand(c),
			openCommand(c),
			mcpCommand(c),
			pairCommand(c),
		}},
		{"Run the server", []*cobra.Command{
			serveCommand(c),
			startCommand(c),
			stopCommand(c),
			restartCommand(c),
			statusCommand(c),
			logsCommand(c),
			serviceCommand(c),
		}},
		{"Look after the workspace", []*cobra.Command{
			initCommand(c),
			onboardCommand(c),
			demoCommand(c),
			configCommand(c),
			doctorCommand(c),
			usageCommand(c),
			evalCommand(c),
			importCommand(c),
			exportCommand(c),
			backupCommand(c),
			restoreCommand(c),
			copyCommand(c),
			versionCommand(c),
		}},
	}
}

type group struct {
	title    string
	commands []*cobra.Command
}

func rootCommand(c *console) *cobra.Command {
	root := &cobra.Command{
		Use:   "cabinet",
		Short: "A company's executive team in one program",
		Long: `Cabinet is a company's executive team in one program. Without a command it runs
the server and prints a sign-in link. The other commands work whether or not a
server is running. The workspace is CABINET_HOME, or ~/.cabinet.`,
		Example: `  cabinet
  cabinet upload q3-report.pdf
  cabinet ask "How did the quarter go, and should we hire?"`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          func(cmd *cobra.Command, _ []string) error { return c.serve(cmd.Context(), false) },
	}
	root.SetVersionTemplate("cabinet {{.Version}}\n")
	for _, g := range commands(c) {
		root.AddGroup(&cobra.Group{ID: g.title, Title: g.title + ":"})
		for _, cmd := range g.commands {
			cmd.GroupID = g.title
			root.AddCommand(cmd)
		}
	}
	root.SetIn(c.in)
	root.SetOut(c.out)
	root.SetErr(c.err)
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  source <(cabinet completion bash)\n  cabinet completion fish > ~/.config/fish/completions/cabinet.fish"
	}
	return root
}

// Run carries out one command line and returns the exit status.
func Run(ctx context.Context, args, environ []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c := &console{environ: environ, in: stdin, out: stdout, err: stderr}
	defer c.handleSignals(cancel)()
	defer c.close(ctx)

	root, parsed := rootCommand(c), false
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }
	root.SetArgs(append([]string{}, args...))
	cmd, err := root.ExecuteContextC(ctx)
	code, silent := errors.AsType[exitCode](err)
	_, misused := errors.AsType[misuse](err)
	switch {
	case err == nil || silent:
		return int(code)
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		return int(exitInterrupted)
	case !parsed || misused:
		c.note("cabinet: %s\nUsage: %s\nSee `%s --help`.", strings.TrimSpace(err.Error()), cmd.UseLine(), cmd.CommandPath())
		return int(exitMisuse)
	}
	if disk.Full(err) {
		c.note("cabinet: the disk is full (%v). Free some space and try again.", err)
		return int(exitFailed)
	}
	c.note("cabinet: %v", err)
	return int(exitFailed)
}

// handleSignals ends the command at the first signal and the program at the
// second. A command may take Ctrl-C for itself with console.interrupts.
func (c *console) handleSignals(cancel func()) (stop func()) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		for s := range signals {
			if own := c.onInterrupt.Load(); own != nil && s == os.Interrupt {
				(*own)()
				continue
			}
			signal.Stop(signals)
			cancel()
		}
	}()
	return func() { signal.Stop(signals); close(signals) }
}

// interrupts has Ctrl-C call fn, until the returned function is called.
func (c *console) interrupts(fn func()) (restore func()) {
	before := c.onInterrupt.Swap(&fn)
	return func() { c.onInterrupt.Store(before) }
}
