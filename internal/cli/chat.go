package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/cabinet/cabinet/internal/cli/client"
)

func chatCommand(c *console) *cobra.Command {
	var q question
	cmd := &cobra.Command{
		Use:   "chat [AGENT]",
		Short: "Talk in the terminal",
		Long: `Talk in the terminal. Ctrl-C stops an answer, and Ctrl-D or /exit leaves. /help
lists the other commands. When something needs approval, answer yes, no or always.`,
		Example: "  cabinet chat\n  cabinet chat cfo\n  cabinet chat --session board-prep",
		Args:    cobra.MaximumNArgs(1),
		RunE: c.withAPI(func(ctx context.Context, server *client.Client, args []string) error {
			q.agent = cmp.Or(q.agent, strings.Join(args, ""))
			return c.chat(ctx, server, q)
		}),
	}
	cmd.Flags().StringVarP(&q.agent, "agent", "a", "", "whom to talk to (default the Executive)")
	cmd.Flags().StringVarP(&q.session, "session", "s", "", "the conversation to go on with, or a name for a new one")
	cmd.Flags().BoolVar(&q.localOnly, "local-only", false, "keep the conversation, with its attachments, to local models")
	return cmd
}

func (c *console) chat(ctx context.Context, server *client.Client, q question) error {
	if c.interactive() {
		c.note("Ctrl-C stops an answer, Ctrl-D leaves, and /help lists the commands.")
	}
	read, live := c.editor(ctx), isTerminal(c.out)
	var failed error
	for {
		var err error
		if q.text, err = read(); errors.Is(err, io.EOF) || q.text == "/exit" || q.text == "/quit" {
			break
		} else if err != nil {
			return err
		} else if q.text == "" {
			continue
		}
		a, err := c.ask(ctx, server, q, live)
		if err == nil {
			q.session = cmp.Or(a.SessionID, q.session)
			q.localOnly = false // it is marked now, and /local off must be able to lift that
			c.report(a, live, true)
			err = c.settle(ctx, server, a.Approvals)
		}
		if err == nil && a.Error != "" {
			err = errors.New(a.Error)
		}
		// A wrong agent or token would refuse every later message too.
		if status := client.Status(err); ctx.Err() != nil || status == 401 || status == 404 {
			return err
		} else if err != nil {
			c.note("%v", err)
			failed = exitFailed
		}
		c.say("")
	}
	if !c.interactive() {
		return failed
	}
	if q.session != "" {
		c.note("To go on later: cabinet chat --session %s", q.session)
	}
	return nil
}

// editor returns a reader of messages. On a terminal it has history and the
// usual editing keys, and pasted lines make one message.
func (c *console) editor(ctx context.Context) func() (string, error) {
	if !c.interactive() {
		return func() (string, error) { return c.prompt(ctx, "> ") }
	}
	fd := int(c.in.(*os.File).Fd())
	line := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{c.in, c.err}, "> ")
	return func() (string, error) {
		before, err := term.MakeRaw(fd)
		if err != nil {
			return "", err
		}
		defer fmt.Fprint(c.err, "\r")
		defer term.Restore(fd, before) //nolint:errcheck // nothing more can be done for the terminal
		if width, height, err := term.GetSize(fd); err == nil && width > 0 {
			_ = line.SetSize(width, height)
		}
		line.SetBracketedPasteMode(true)
		defer line.SetBracketedPasteMode(false)
		for message := ""; ; {
			text, err := await(ctx, line.ReadLine)
			message += text + "\n"
			if !errors.Is(err, term.ErrPasteIndicator) {
				return strings.TrimSpace(message), err
			}
		}
	}
}
