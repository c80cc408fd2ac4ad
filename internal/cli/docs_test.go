package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/commands.md")

func TestDocsListEveryCommand(t *testing.T) {
	const page, marker = "../../docs/commands.md", "<!-- The rest is generated: go test ./internal/cli -run Docs -update -->\n"
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	head, _, _ := strings.Cut(string(text), marker)
	var want strings.Builder
	want.WriteString(head + marker)
	var list func(cmd *cobra.Command)
	list = func(cmd *cobra.Command) {
		if cmd.Short == "" || !strings.Contains(cmd.Example, "cabinet ") {
			t.Errorf("the help of %q lacks a summary or an example", cmd.CommandPath())
		}
		var flags []string
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { flags = append(flags, "`--"+f.Name+"`") })
		usage := strings.ReplaceAll(strings.TrimSuffix(cmd.UseLine(), " [flags]"), "|", `\|`)
		fmt.Fprintf(&want, "| `%s` | %s. | %s |\n", usage, cmd.Short, strings.Join(flags, " "))
		for _, sub := range cmd.Commands() {
			list(sub)
		}
	}
	for _, g := range commands(&console{}) {
		fmt.Fprintf(&want, "\n## %s\n\n| command | what it does | flags |\n|---|---|---|\n", g.title)
		for _, cmd := range g.commands {
			list(cmd)
		}
	}
	if *update {
		if err := os.WriteFile(page, []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(text) != want.String() {
		t.Error("docs/commands.md is out of date; run: go test ./internal/cli -run Docs -update")
	}
}
