// Package shell runs commands for agents without a shell. The settings decide
// what may start and what must ask first; the kernel then holds each command to
// what its plan said: the working folder, read-only and offline unless stated.
package shell

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/tool/files"
)

const maxShown = 40_000

// A Shell runs commands in the workspace's files/ folder.
type Shell struct {
	dir      string
	folder   *files.Folder
	settings func() *config.Settings
	clock    clockwork.Clock
	confined func() bool
}

// New returns the shell of the workspace at home, an absolute path.
func New(home string, settings func() *config.Settings, clock clockwork.Clock) *Shell {
	return &Shell{
		dir: filepath.Join(home, "files"), folder: files.New(home, settings),
		settings: settings, clock: clock, confined: sync.OnceValue(canConfine),
	}
}

// Confined reports whether this system can sandbox commands. If not, every command asks.
func Confined() bool { return canConfine() }

type execArgs struct {
	Command string `json:"command"`
	Reason  string `json:"reason,omitempty" doc:"Why, for the person who approves."`
}

// Tools returns shell_exec and list_shell_commands.
func (s *Shell) Tools() []tool.Tool {
	const about = "Run an allowed command, or a pipeline with |, in the working folder. There is no shell: no wildcards, variables, redirection or &&."
	offered := func(c tool.Caller) bool { return tool.Leadership(c) && s.mode(c.Agent) != modeDeny }
	return []tool.Tool{
		tool.Planned("shell_exec", about, s.plan, s.exec).For(offered),
		tool.New("list_shell_commands", "List the commands that shell_exec allows, and which need approval.", tool.Read, s.list).For(offered),
	}
}

func (s *Shell) plan(_ context.Context, c tool.Caller, args execArgs) (tool.Plan, error) {
	stages, err := s.prepare(c, args)
	return s.describe(stages), err
}

func (s *Shell) prepare(c tool.Caller, args execArgs) ([]stage, error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, fmt.Errorf("make working folder: %w", err)
	}
	return s.check(c.Agent, args.Command)
}

func (s *Shell) exec(ctx context.Context, c tool.Caller, args execArgs) (tool.Result, error) {
	stages, err := s.prepare(c, args)
	if err != nil {
		return tool.Result{}, err
	}
	plan := s.describe(stages)
	if plan.Ask != "" && !c.Approved { // the settings changed since the plan was made
		return tool.Result{}, fault.Forbidden("The command now needs approval. Call it again to ask.")
	}
	online, timeout := plan.Effect == tool.Send, localTimeout
	if online {
		timeout = networkTimeout
	}
	ran, err := s.run(ctx, stages, timeout)
	if err != nil {
		return tool.Result{}, err
	}

	result := tool.Result{Text: fmt.Sprintf("Exit status %d.", ran.status), Tainted: online}
	if errors.Is(ran.stopped, errTimeout) {
		result.Text = fmt.Sprintf("The command was stopped at the time limit of %s.", timeout)
	} else if ran.stopped != nil {
		result.Text = fmt.Sprintf("The command was stopped at the output limit of %d KiB.", maxOutput>>10)
	}
	output := strings.ToValidUTF8(strings.ReplaceAll(ran.output, "\x00", "\n"), "\uFFFD")
	shown := untrusted.Cut(output, maxShown)
	if len(shown) < len(output) {
		result.Text += fmt.Sprintf(" The output is cut at %d characters; narrow it with grep, head or tail.", maxShown)
	}
	if shown == "" {
		result.Text += " There was no output."
		return result, nil
	}
	if online {
		shown = untrusted.Wrap(untrusted.Tool, shown)
	}
	result.Sources = []source.Source{{Kind: source.External, Title: "Output of " + stages[0].args[0], Text: shown, Label: access.Label{Tainted: online}}}
	return result, nil
}

func (s *Shell) list(_ context.Context, c tool.Caller, _ struct{}) (tool.Result, error) {
	security := s.settings().Security
	lines := []string{"Mode: " + s.mode(c.Agent) + "."}
	if s.mode(c.Agent) == modeFull {
		lines = append(lines, "Any installed program runs without approval, and without the network. Programs such as curl get it with approval.")
	} else {
		lines = append(lines,
			"Safe, run without approval unless a flag runs or writes something: "+strings.Join(security.Tiers.Safe, ", "),
			"Privileged, need approval now or by an earlier \"always\": "+strings.Join(security.Tiers.Privileged, ", "))
	}
	for _, program := range slices.Sorted(maps.Keys(security.Subcommands)) {
		lines = append(lines, program+" only with: "+strings.Join(security.Subcommands[program], ", "))
	}
	if !s.confined() {
		lines = append(lines, "This system has no sandbox, so every command needs approval.")
	}
	return tool.Result{Text: strings.Join(lines, "\n")}, nil
}
