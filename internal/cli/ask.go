package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
	"github.com/cabinet/cabinet/internal/text/extract"
)

const (
	longestMessage = 32_000
	// inputWait is how long a silent pipe is given. A script often leaves one open by accident.
	inputWait = 3 * time.Second
)

func askCommand(c *console) *cobra.Command {
	var q question
	var files []string
	var bare bool
	cmd := c.jsonFlag(&cobra.Command{
		Use:   "ask [QUESTION]",
		Short: "Ask one question",
		Long: `Ask one question, and print the answer with its sources. A figure that leads to
no source or calculation is marked. Progress and the cost go to standard error.
Text piped in is added to the question; "-" waits for it however long it takes.`,
		Example: `  cabinet ask "How did the quarter go, and should we hire?"
  cabinet ask -f offer.pdf "What should we push back on?"
  git log --since=1.week | cabinet ask "Draft the weekly update" > update.md
  cabinet ask --json "What is our runway?" | jq .figures`,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if err := c.compose(ctx, &q, args, files); err != nil {
				return err
			}
			server, err := c.api()
			if err != nil {
				return err
			}
			live := isTerminal(c.out) && !c.json
			a, err := c.ask(ctx, server, q, live)
			if err != nil {
				return err
			}
			if c.json {
				return cmp.Or(c.printJSON(a), a.failure())
			}
			c.report(a, live, !bare)
			if err := c.takeOffers(ctx, server, a, live); err != nil {
				return err
			}
			if c.interactive() && live {
				return cmp.Or(a.failure(), c.settle(ctx, server, a.Approvals))
			}
			for _, held := range a.Approvals {
				c.note("Waiting for approval: %s\nDecide with `cabinet approvals approve %d` or `cabinet approvals reject %[2]d`.", held.Summary, held.ID)
			}
			return a.failure()
		},
	})
	cmd.Flags().StringVarP(&q.agent, "agent", "a", "", "whom to ask, such as cfo (default the Executive)")
	cmd.Flags().StringVarP(&q.session, "session", "s", "", "the conversation to go on with, or a name for a new one")
	cmd.Flags().BoolVar(&q.localOnly, "local-only", false, "keep the conversation, with its attachments, to local models")
	cmd.Flags().StringArrayVarP(&files, "file", "f", nil, "attach a file; may be repeated")
	cmd.Flags().BoolVar(&bare, "no-sources", false, "leave out the list of sources")
	return cmd
}

func (a answer) failure() error {
	switch {
	case a.Error != "":
		return errors.New(a.Error)
	case a.Stopped:
		return exitInterrupted
	}
	return nil
}

// compose makes the question from the arguments, standard input and the files.
func (c *console) compose(ctx context.Context, q *question, args, files []string) error {
	var words []string
	patient := len(args) == 0
	for _, arg := range args {
		if arg == "-" {
			patient = true
		} else {
			words = append(words, arg)
		}
	}
	piped, err := c.piped(ctx, patient)
	if err != nil {
		return err
	}
	typed := strings.TrimSpace(strings.Join(words, " "))
	q.text = strings.TrimSpace(typed + "\n\n" + string(piped))
	switch {
	case q.text == "":
		return misuse{errors.New("give a question, as an argument or on standard input")}
	case !utf8.Valid(piped) || strings.ContainsRune(q.text, 0):
		return errors.New("standard input is not UTF-8 text. Attach the file with --file")
	case utf8.RuneCountInString(q.text) <= longestMessage:
	case typed == "" || len(piped) == 0:
		return errors.New("a message may have at most 32,000 characters. Attach the text with --file, and ask about it")
	default:
		q.text, q.files = typed, []client.File{{Field: "files", Name: time.Now().Format("input-20060102-150405.txt"), Data: piped}}
	}
	for _, path := range files {
		data, err := loadFile(path)
		if err != nil {
			return err
		}
		q.files = append(q.files, client.File{Field: "files", Name: filepath.Base(path), Data: data})
	}
	return nil
}

// piped returns standard input, unless that is a terminal.
func (c *console) piped(ctx context.Context, patient bool) ([]byte, error) {
	if isTerminal(c.in) {
		return nil, nil
	}
	in := bufio.NewReader(c.in)
	if !patient {
		brief, cancel := context.WithTimeout(ctx, inputWait)
		defer cancel()
		if _, err := await(brief, func() ([]byte, error) { return in.Peek(1) }); err != nil {
			if os.IsTimeout(err) {
				c.note("Nothing came on standard input within %v, so it is left out. Add - to wait for it.", inputWait)
			}
			return nil, ctx.Err()
		}
	}
	return await(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(in, extract.MaxBytes+1)) })
}
