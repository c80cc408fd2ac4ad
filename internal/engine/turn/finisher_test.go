package turn_test

import (
	"context"
	"sync"
	"testing"

	"github.com/cabinet/cabinet/internal/app"
	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

func TestAStepThatFailsAtTheEndHoldsUpNothingAndIsTriedAgain(t *testing.T) {
	failures := map[string]func(context.Context, *db.Tx) error{
		"bad SQL": func(ctx context.Context, tx *db.Tx) error {
			_, err := tx.Exec(ctx, `DELETE FROM no_such_table`)
			return err
		},
		"panic": func(context.Context, *db.Tx) error { panic("a bug") },
	}
	for name, fail := range failures {
		t.Run(name, func(t *testing.T) {
			// The step leaves a notice, and then fails once for each turn.
			type attempt struct {
				in     *app.App
				turnID int64
			}
			var tried sync.Map
			prepare := func(a *app.App) {
				finish := func(ctx context.Context, tx *db.Tx, _ conversation.Conversation, t conversation.Turn) error {
					if err := a.Outbox.Notify(ctx, tx, t.PersonID, "", fault.Say("Finished %s", t.Input)); err != nil {
						return err
					}
					if _, again := tried.LoadOrStore(attempt{a, t.ID}, true); again {
						return nil
					}
					return fail(ctx, tx)
				}
				a.Engine.Use(turn.Step{Name: "flaky", Finish: finish})
			}
			opts := apptest.Options{Script: echo, Background: apptest.NothingToKeep, Prepare: prepare}
			apptest.Each(t, opts, func(t *testing.T, c *apptest.Cabinet) {
				for _, question := range []string{"one", "two"} {
					if got := c.Ask("s", question).Text; got != "Re: "+question {
						t.Fatalf("the answer to %q is %q", question, got)
					}
				}
				c.Settle()
				if told := c.Told(); len(told) != 2 {
					t.Errorf("the step left %v, want one notice for each turn", told)
				}
			})
		})
	}
}

func echo(r llmtest.Request) llmtest.Reply { return llmtest.Text("Re: " + apptest.Question(r)) }

// strand leaves an active turn as the queue does when it gives the turn's job up.
func strand(c *apptest.Cabinet, session string) conversation.Turn {
	ctx, store := c.T.Context(), c.App.Conversations
	var stranded conversation.Turn
	err := c.App.DB.Write(ctx, func(tx *db.Tx) (err error) {
		waiting := conversation.Turn{ConversationID: session, PersonID: c.Owner.ID, Cause: "chat", Input: "stranded"}
		if stranded, err = store.AddTurn(ctx, tx, waiting); err != nil {
			return err
		}
		_, err = store.Activate(ctx, tx, session)
		return err
	})
	if err != nil {
		c.T.Fatal(err)
	}
	return stranded
}

func TestATurnWhoseJobWasGivenUpIsFreedByStopOrByTheNextMessage(t *testing.T) {
	apptest.Each(t, apptest.Options{Script: echo, Background: apptest.NothingToKeep}, func(t *testing.T, c *apptest.Cabinet) {
		ctx := t.Context()
		status := func(id int64) conversation.Status {
			c.Settle()
			found, err := c.App.Conversations.LoadTurn(ctx, c.App.DB, id)
			if err != nil {
				t.Fatal(err)
			}
			return found.Status
		}
		c.Ask("s", "first")

		stranded := strand(c, "s")
		err := c.App.DB.Write(ctx, func(tx *db.Tx) error {
			_, err := c.App.Engine.Stop(ctx, tx, "s", 0)
			return err
		})
		if got := status(stranded.ID); err != nil || got != conversation.Stopped {
			t.Errorf("after Stop the turn is %s (%v)", got, err)
		}

		stranded = strand(c, "s")
		if got := c.Ask("s", "next").Text; got != "Re: next" {
			t.Errorf("the next message got %q", got)
		}
		if got := status(stranded.ID); got != conversation.Done {
			t.Errorf("after the next message the turn is %s", got)
		}
	})
}

func TestTurnsThatWereInterruptedTwiceAreNotCountedAgainTogether(t *testing.T) {
	began, proceed := make(chan struct{}), make(chan struct{})
	script := func(r llmtest.Request) llmtest.Reply {
		if apptest.Question(r) == "stranded" {
			began <- struct{}{}
			<-proceed
		}
		return echo(r)
	}
	c := apptest.Start(t, apptest.Options{Script: script, Background: apptest.NothingToKeep})
	ctx := t.Context()
	sessions := []string{"a", "b", "c"}
	for _, session := range sessions {
		c.Ask(session, "first")
		stranded := strand(c, session)
		if _, err := c.App.DB.Exec(ctx, `UPDATE turns SET attempts = 2 WHERE id = $1`, stranded.ID); err != nil {
			t.Fatal(err)
		}
		c.Do("POST", "/chat/background", apptest.Object{"session_id": session, "message": "next"})
	}
	for range sessions {
		<-began
		var atRisk int
		err := c.App.DB.QueryRow(ctx, `SELECT COUNT(*) FROM turns WHERE attempts = 3 AND finished_at = 0`).Scan(&atRisk)
		if err != nil || atRisk != 1 {
			t.Errorf("a crash now would fail %d turns (%v), want 1", atRisk, err)
		}
		proceed <- struct{}{}
	}
}
