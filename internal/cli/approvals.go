package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
)

// A heldCall is a tool call that waits for approval.
type heldCall struct {
	ID      int64           `json:"id"`
	Tool    string          `json:"tool"`
	Input   json.RawMessage `json:"input"`
	Summary string          `json:"summary"`
	Reason  string          `json:"reason"`
	Always  string          `json:"always,omitempty"`
}

func (h heldCall) String() string {
	text := fmt.Sprintf("Approval %d: %s\n  Why it asks: %s\n  The call: %s %s", h.ID, h.Summary, h.Reason, h.Tool, compact(h.Input))
	if h.Always != "" {
		text += "\n  \"always\" would allow: " + h.Always
	}
	return text
}

func approvalsCommand(c *console) *cobra.Command {
	cmd := c.jsonFlag(&cobra.Command{
		Use:     "approvals",
		Short:   "List and decide what waits for approval",
		Example: "  cabinet approvals\n  cabinet approvals approve 12\n  cabinet approvals grants",
		Args:    cobra.NoArgs,
		RunE: c.withAPI(func(ctx context.Context, server *client.Client, _ []string) error {
			var list struct{ Approvals []heldCall }
			if done, err := c.fetch(ctx, server, "/approvals", &list); done {
				return err
			}
			for _, held := range list.Approvals {
				c.say("%s\n", held)
			}
			if len(list.Approvals) == 0 {
				c.say("Nothing waits for approval.")
			} else {
				c.note("Decide with `cabinet approvals approve|reject|always ID`.")
			}
			return nil
		}),
	})
	byID := func(name, short string, run func(context.Context, *client.Client, int64) error) {
		cmd.AddCommand(&cobra.Command{
			Use: name + " ID", Short: short, Example: "  cabinet approvals " + name + " 12", Args: cobra.ExactArgs(1),
			RunE: c.withAPI(func(ctx context.Context, server *client.Client, args []string) error {
				id, err := strconv.ParseInt(args[0], 10, 64)
				if err != nil {
					return misuse{errors.New("ID is the number that the list shows")}
				}
				return run(ctx, server, id)
			}),
		})
	}
	for decision, short := range map[string]string{
		"approve": "Run the call once", "reject": "Refuse the call", "always": "Run the call, and allow its like from now on",
	} {
		byID(decision, short, func(ctx context.Context, server *client.Client, id int64) error {
			more, err := c.decide(ctx, server, id, decision)
			for _, held := range more {
				c.note("%s", held)
			}
			return err
		})
	}
	byID("revoke", "Take back a standing approval", func(ctx context.Context, server *client.Client, id int64) error {
		err := server.Call(ctx, http.MethodDelete, fmt.Sprint("/grants/", id), nil, nil)
		if err == nil {
			c.say("Revoked.")
		}
		return err
	})
	cmd.AddCommand(c.jsonFlag(&cobra.Command{
		Use: "grants", Short: "List what \"always\" has allowed", Example: "  cabinet approvals grants", Args: cobra.NoArgs,
		RunE: c.withAPI(c.listGrants),
	}))
	return cmd
}

func (c *console) listGrants(ctx context.Context, server *client.Client, _ []string) error {
	var list struct {
		Grants []struct {
			ID                 int64
			Agent, Tool, Scope string
		}
	}
	if done, err := c.fetch(ctx, server, "/grants", &list); done {
		return err
	}
	rows := [][]string{{"ID", "AGENT", "TOOL", "ALLOWED"}}
	for _, g := range list.Grants {
		rows = append(rows, []string{fmt.Sprint(g.ID), g.Agent, g.Tool, g.Scope})
	}
	c.list(rows, "There is no standing approval.")
	return nil
}

// decide records a decision and shows what the agent makes of it, which may be further calls to approve.
func (c *console) decide(ctx context.Context, server *client.Client, id int64, decision string) ([]heldCall, error) {
	path := fmt.Sprint("/approvals/", id)
	var decided struct {
		SessionID string `json:"session_id"`
	}
	if err := server.Post(ctx, path, map[string]string{"decision": decision}, &decided); err != nil {
		return nil, err
	}
	c.note("%s", map[string]string{"approve": "Approved.", "always": "Approved, now and from now on.", "reject": "Rejected."}[decision])
	live := isTerminal(c.out)
	a, err := c.follow(ctx, server, http.MethodGet, path+"/stream", nil, decided, live)
	if err != nil {
		return nil, err
	}
	c.report(a, live, true)
	if a.Error != "" {
		err = errors.New(a.Error)
	}
	return a.Approvals, err
}

// settle asks about each held call in turn. One that is not decided keeps waiting.
func (c *console) settle(ctx context.Context, server *client.Client, waiting []heldCall) error {
	for i := 0; i < len(waiting); i++ {
		held := waiting[i]
		c.note("\n%s", held)
		decision, err := c.readDecision(ctx, held)
		if err != nil {
			return err
		}
		if decision == "" {
			c.note("It keeps waiting. `cabinet approvals` lists it.")
			continue
		}
		more, err := c.decide(ctx, server, held.ID, decision)
		if status := client.Status(err); status == http.StatusConflict || status == http.StatusForbidden {
			c.note("%v", err)
		} else if err != nil {
			return err
		}
		waiting = append(waiting, more...)
	}
	return nil
}

func (c *console) readDecision(ctx context.Context, held heldCall) (string, error) {
	choices := "yes, no or later"
	decisions := map[string]string{"y": "approve", "yes": "approve", "n": "reject", "no": "reject", "": "", "later": ""}
	if held.Always != "" {
		choices, decisions["a"], decisions["always"] = "yes, no, always or later", "always", "always"
	}
	for {
		typed, err := c.prompt(ctx, "Allow it? ("+choices+") ")
		if errors.Is(err, io.EOF) {
			return "", nil
		}
		if decision, ok := decisions[strings.ToLower(typed)]; ok || err != nil {
			return decision, err
		}
		c.note("Answer %s.", choices)
	}
}
