package apptest

import (
	"context"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

// Extracting returns options under which the fast model finds the given things in a message that holds their key.
func Extracting(finds map[string]llmtest.Args) Options {
	return Options{Settings: map[string]any{"memory.extract": true}, Background: func(r llmtest.Request) llmtest.Reply {
		_, message, _ := strings.Cut(r.UserText(), "<user>")
		for key, found := range finds {
			if strings.Contains(message, key) {
				return llmtest.Call("store_memories", found)
			}
		}
		return llmtest.Text("Nothing.")
	}}
}

// DecisionItem is a decision as the fast model reports it.
func DecisionItem(summary, quote string) llmtest.Args {
	return llmtest.Args{"domain": "finance", "summary": summary, "rationale": "Margins are thin", "user_commitment_quote": quote}
}

// SubmitAndWait returns the turn of an input once it has ended.
func SubmitAndWait(c *Cabinet, in turn.Input) (t conversation.Turn) {
	c.T.Helper()
	ctx := context.Background()
	receipt, err := c.App.Engine.Submit(ctx, in)
	if err != nil {
		c.T.Fatal(err)
	}
	Until(c.T, "the answer", func() bool {
		t, err = c.App.Conversations.LoadTurn(ctx, c.App.DB, receipt.Turn.ID)
		return err == nil && t.Finished()
	})
	return t
}
