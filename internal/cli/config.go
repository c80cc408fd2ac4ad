package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/jsonvalue"
)

func configCommand(c *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "config",
		Short:   "Show and change settings",
		Long:    "Show and change the settings in cabinet.json5. A running server follows a change at once.",
		Example: "  cabinet config get budget\n  cabinet config set budget.dailyUsd 50",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(configGetCommand(c), configSetCommand(c), configUnsetCommand(c), configKeysCommand(c))
	return cmd
}

func completeKeys(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	for _, key := range config.Keys() {
		if len(args) == 0 && !strings.Contains(key.Name, "<") {
			names = append(names, key.Name+"\t"+key.Doc)
		} else if len(args) == 1 && args[0] == key.Name {
			names = key.Enum
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func configGetCommand(c *console) *cobra.Command {
	var reveal bool
	cmd := c.jsonFlag(&cobra.Command{
		Use:               "get [KEY]",
		Short:             "Print the value in force for a setting, a group or all of them",
		Example:           "  cabinet config get defaultModel\n  cabinet config get budget --json\n  cabinet config get gateway.token --reveal",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeKeys,
		RunE: func(_ *cobra.Command, args []string) error {
			store, err := c.workspace()
			if err != nil {
				return err
			}
			key := strings.Join(args, "")
			if err := config.CheckKey(key); err != nil && key != "" {
				return err
			}
			value := store.Current().Masked(key)
			if reveal {
				value = store.Current().Get(key)
			}
			if c.json {
				return c.printJSON(value)
			}
			if text, ok := value.(string); ok || value == nil {
				c.say("%s", text)
			} else if group, ok := value.(map[string]any); ok {
				c.printSettings(key, group)
			} else {
				c.say("%s", compact(value))
			}
			return nil
		},
	})
	cmd.Flags().BoolVar(&reveal, "reveal", false, "print secrets unmasked")
	return cmd
}

func (c *console) printSettings(prefix string, group map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(group)) {
		key := strings.TrimPrefix(prefix+"."+name, ".")
		if inner, ok := group[name].(map[string]any); ok {
			c.printSettings(key, inner)
		} else if group[name] != nil && group[name] != "" {
			c.say("%s = %s", key, compact(group[name]))
		}
	}
}

func compact(value any) string {
	text, _ := jsonvalue.Encode(value) // it was decoded from JSON
	return text
}

func configSetCommand(c *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set KEY [VALUE]",
		Short: "Change one setting",
		Long: `Change one setting, leaving the rest of the file and its comments as they are.
A secret goes to .env. Without a value it is read from standard input, which
keeps a key out of the shell's history.`,
		Example: `  cabinet config set budget.dailyUsd 50
  cabinet config set defaultFallback "openai/gpt-5.5, ollama/qwen3"
  cabinet config set providers.anthropic.apiKey`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: completeKeys,
		RunE: func(cmd *cobra.Command, args []string) error {
			key := args[0]
			if name, value, ok := strings.Cut(key, "="); ok && len(args) == 1 {
				key, args = name, []string{name, value}
			}
			store, err := c.editable()
			if err = cmp.Or(err, config.CheckKey(key)); err != nil {
				return err
			}
			if len(args) == 1 {
				typed, err := c.readValue(cmd.Context(), key)
				if err != nil || typed == "" {
					return misuse{errors.New("no value was given")}
				}
				args = append(args, typed)
			}
			if config.IsSecret(key) {
				err = store.SetSecretKey(key, args[1])
			} else {
				err = store.Set(key, config.ParseValue(key, args[1]))
			}
			if err == nil {
				c.reportSetting(store, key)
			}
			return err
		},
	}
	cmd.Flags().SetInterspersed(false) // a value may start with a minus
	return cmd
}

// editable opens the workspace even if a value in it is bad, since an edit may mend that.
func (c *console) editable() (*config.Store, error) {
	home, err := c.home()
	if err != nil {
		return nil, err
	}
	return config.OpenToEdit(home, c.environ)
}

func (c *console) readValue(ctx context.Context, key string) (string, error) {
	f, ok := c.in.(*os.File)
	if !ok || !isTerminal(f) || !config.IsSecret(key) {
		return c.prompt(ctx, key+": ")
	}
	fmt.Fprintf(c.err, "%s (not shown): ", key)
	defer fmt.Fprintln(c.err)
	if state, err := term.GetState(int(f.Fd())); err == nil {
		defer term.Restore(int(f.Fd()), state) //nolint:errcheck // Ctrl-C would leave the echo off
	}
	typed, err := await(ctx, func() ([]byte, error) { return term.ReadPassword(int(f.Fd())) })
	return strings.TrimSpace(string(typed)), err
}

func (c *console) reportSetting(store *config.Store, key string) {
	c.say("%s = %s", key, compact(store.Current().Masked(key)))
	for _, warning := range store.Warnings() {
		c.note("Warning: %s", warning)
	}
	if slices.ContainsFunc(config.Keys(), func(k config.Key) bool { return k.Name == key && k.Restart }) {
		c.note("A running server takes this up after `cabinet restart`.")
	}
}

func configUnsetCommand(c *console) *cobra.Command {
	return &cobra.Command{
		Use:               "unset KEY",
		Short:             "Return a setting or a group to its default",
		Example:           "  cabinet config unset agents.cfo.model",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeKeys,
		RunE: func(_ *cobra.Command, args []string) error {
			store, err := c.editable()
			if err != nil {
				return err
			}
			before, _ := store.Text()
			if err := store.Unset(args[0]); err != nil {
				return err
			}
			if after, _ := store.Text(); after == before {
				if err := config.CheckKey(args[0]); err != nil {
					return err
				}
				c.note("%s does not set %s. Its value is the default, or comes from a variable in the environment or %s.", config.FileName, args[0], config.EnvName)
			}
			c.reportSetting(store, args[0])
			return nil
		},
	}
}

func configKeysCommand(c *console) *cobra.Command {
	return &cobra.Command{
		Use:     "keys [WORD]",
		Short:   "List the settings and what they do",
		Example: "  cabinet config keys slack",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			for _, key := range config.Keys() {
				if strings.Contains(strings.ToLower(key.Name+key.Doc), strings.ToLower(strings.Join(args, ""))) {
					c.say("%s (%s)\n    %s", key.Name, cmp.Or(strings.Join(key.Enum, ", "), key.Type), key.Doc)
				}
			}
			return nil
		},
	}
}
