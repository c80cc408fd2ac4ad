package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/cabinet/cabinet/internal/admin/backup"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// A console is what one run of the program has: its environment, its three
// streams and, once asked for, the workspace. Results go to standard output,
// and progress, notices and questions to standard error.
type console struct {
	environ  []string
	in       io.Reader
	out, err io.Writer
	json     bool // --json was given

	store       *config.Store
	lines       *bufio.Reader
	onInterrupt atomic.Pointer[func()]

	mu        sync.Mutex
	temporary *server
}

// env returns a variable of the process.
func (c *console) env(name string) string {
	for _, pair := range slices.Backward(c.environ) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// home returns the workspace's folder, after finishing a restore that was killed there.
func (c *console) home() (string, error) {
	home, err := config.Home(c.environ)
	if err != nil {
		return "", err
	}
	return home, backup.FinishRestore(home)
}

// workspace opens the workspace, creating whatever it lacks.
func (c *console) workspace() (*config.Store, error) {
	if c.store != nil {
		return c.store, nil
	}
	home, err := c.home()
	if err == nil {
		c.store, err = config.Open(home, c.environ)
	}
	return c.store, err
}

// jsonFlag gives a command --json.
func (c *console) jsonFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&c.json, "json", false, "print JSON")
	return cmd
}

// say prints a line of the result.
func (c *console) say(format string, args ...any) {
	fmt.Fprintln(c.out, printable(fmt.Sprintf(format, args...)))
}

// note prints a line that is not part of the result.
func (c *console) note(format string, args ...any) {
	fmt.Fprintln(c.err, printable(fmt.Sprintf(format, args...)))
}

// status shows what is going on, on a line that the next status replaces. The
// empty text clears it. Nothing is shown unless a person is watching.
func (c *console) status(text string) {
	if isTerminal(c.err) {
		fmt.Fprint(c.err, "\r\x1b[K"+untrusted.Line(printable(text), 76))
	}
}

func (c *console) printJSON(value any) error {
	encoder := json.NewEncoder(c.out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// table prints rows in aligned columns.
func (c *console) table(rows [][]string) {
	w := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(w, printable(strings.Join(row, "\t")))
	}
	_ = w.Flush()
}

// list prints a table whose first row is its head, or the sentence if it has no other.
func (c *console) list(rows [][]string, ifEmpty string) {
	if len(rows) == 1 {
		rows = [][]string{{ifEmpty}}
	}
	c.table(rows)
}

// interactive reports whether someone is there to answer a question.
func (c *console) interactive() bool { return isTerminal(c.in) && isTerminal(c.err) }

// prompt shows a question and returns the next line of input, or io.EOF.
func (c *console) prompt(ctx context.Context, question string) (string, error) {
	if c.lines == nil {
		c.lines = bufio.NewReader(c.in)
	}
	if isTerminal(c.in) {
		fmt.Fprint(c.err, printable(question))
	}
	line, err := await(ctx, func() (string, error) { return c.lines.ReadString('\n') })
	if line != "" {
		err = nil
	}
	return strings.TrimSpace(line), err
}

// await runs a read that cannot be cancelled, and abandons it when the context ends.
func await[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// printable drops the characters with which a document or a model could drive the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// dollars shows small sums with the digits that they need.
func dollars(usd float64) string {
	if usd > 0 && usd < 0.1 {
		return fmt.Sprintf("$%.4f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}
