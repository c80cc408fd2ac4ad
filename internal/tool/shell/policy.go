package shell

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/tool"
)

// The values of security.mode, besides "allowlist".
const (
	modeDeny = "deny"
	modeFull = "full"
)

// A stage is one checked command of a pipeline, and what it will be let do.
type stage struct {
	args    []string
	path    string
	writes  bool
	network bool
	ask     string
	grant   string
}

func (s *Shell) mode(agent string) string {
	security := s.settings().Security
	return cmp.Or(security.Agents[agent].Mode, security.Mode)
}

// check parses a command and decides on each of its stages.
func (s *Shell) check(agent, command string) ([]stage, error) {
	if s.mode(agent) == modeDeny {
		return nil, fault.Forbidden("Commands are switched off by the setting security.mode.")
	}
	parsed, err := parse(command)
	if err != nil {
		return nil, err
	}
	stages := make([]stage, len(parsed))
	for i, args := range parsed {
		if stages[i], err = s.judge(args, s.mode(agent) == modeFull); err != nil {
			return nil, err
		}
		if err := s.checkPaths(agent, stages[i]); err != nil {
			return nil, err
		}
	}
	return stages, nil
}

func (s *Shell) judge(args []string, full bool) (stage, error) {
	security, program := s.settings().Security, args[0]
	privileged := !full && slices.Contains(security.Tiers.Privileged, program)
	if strings.ContainsAny(program, `/\`) || !full && !privileged && !slices.Contains(security.Tiers.Safe, program) {
		return stage{}, fault.Forbidden("%q is not an allowed command. list_shell_commands shows those that are.", program)
	}
	sub, certain := subcommand(program, args[1:])
	allowed, limited := security.Subcommands[program]
	if limited && sub != "" && (!certain || !slices.Contains(allowed, sub)) {
		return stage{}, fault.Forbidden("%s must be followed directly by one of: %s.", program, strings.Join(allowed, ", "))
	}
	path, err := exec.LookPath(program)
	if err != nil || within(resolved(s.dir), resolved(path)) {
		return stage{}, fault.NotFound("%s is not installed on this machine.", program)
	}

	flag := riskyFlag(program, args[1:])
	st := stage{args: args, path: path, writes: flag != "" || !reader(program), grant: render(args)}
	switch {
	case networked(program, sub), privileged && !reader(program) && !local(program, sub):
		st.network, st.ask = true, program+" can use the network and change files in the working folder."
	case flag != "" && !full:
		st.ask = "With " + flag + ", " + program + " can run programs or write files."
	case privileged:
		st.ask = program + " is a privileged command."
		if st.writes {
			st.ask = program + " can change files in the working folder."
		}
		// "Always" covers other arguments only where they cannot name a program to run.
		if among(program, grantedWhole) {
			st.grant = program
		} else if program == "git" && sub != "" && args[1] == sub {
			st.grant = "git " + sub
		}
	}
	return st, nil
}

// checkPaths refuses an argument that plainly names something out of bounds. It
// spares people a question about a command that the sandbox would stop anyway.
func (s *Shell) checkPaths(agent string, st stage) error {
	protected := s.settings().Security.Paths.ProtectedRead
	if st.writes {
		protected = slices.Concat(protected, s.folder.ProtectedWrite(agent))
	}
	pattern := among(st.args[0], "grep jq") // their first operand is not a path
	for _, arg := range st.args[1:] {
		if strings.HasPrefix(arg, "-") {
			_, arg, _ = strings.Cut(arg, "=")
		} else if pattern || among(st.args[0], "echo printf df") {
			pattern = false
			continue
		}
		if s.outside(arg, st.writes) {
			return fault.Forbidden("An argument of %s leads outside the working folder, which commands cannot leave. Use a relative path inside it.", st.args[0])
		}
		if s.folder.Protected(arg, protected) {
			return fault.Forbidden("%s is protected by the setting security.paths. Only the owner can change that.", arg)
		}
	}
	return nil
}

func (s *Shell) outside(arg string, writes bool) bool {
	path := arg
	if !filepath.IsAbs(arg) {
		path = s.dir + string(filepath.Separator) + arg // Join would resolve .. before links
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil && writes {
		parent, _ := filepath.Split(path)
		target, err = filepath.EvalSymlinks(parent)
	}
	return err == nil && target != os.DevNull && !within(resolved(s.dir), target)
}

// describe sums up the stages. A write plants, as it does with the file tools.
func (s *Shell) describe(stages []stage) tool.Plan {
	var plan tool.Plan
	var commands, asks, grants []string
	for _, st := range stages {
		switch {
		case st.network:
			plan.Effect = tool.Send
		case st.writes:
			plan.Effect = max(plan.Effect, tool.Instruct)
		}
		if st.ask != "" {
			asks = append(asks, st.ask)
		}
		commands, grants = append(commands, render(st.args)), append(grants, st.grant)
	}
	plan.Summary = "Run the command " + strings.Join(commands, " | ")
	plan.Ask, plan.Grant = strings.Join(asks, " "), strings.Join(grants, " | ")
	if !s.confined() {
		plan.Ask, plan.Grant = strings.TrimSpace(plan.Ask+" This system cannot confine a command to the working folder, so every command asks."), ""
	}
	return plan
}

// grantedWhole are the programs whose arguments cannot name another to run.
const grantedWhole = "mv cp mkdir touch"

// Grants returns the scopes of the standing approvals that stand for a command
// or, given only a program, for all its uses. It has none where that is unsafe.
func Grants(args []string, subcommands map[string][]string) (scopes []string) {
	switch program := args[0]; {
	case among(program, grantedWhole):
		return []string{program}
	case program != "git" && len(args) > 1:
		return []string{render(args)}
	case program == "git":
		for _, sub := range subcommands[program] {
			if local(program, sub) && (len(args) == 1 || args[1] == sub) {
				scopes = append(scopes, "git "+sub)
			}
		}
		if len(args) > 1 && len(scopes) == 0 {
			return []string{render(args)}
		}
	}
	return scopes
}
