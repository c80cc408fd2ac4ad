package turn

import (
	"context"
	"fmt"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

// A finishJob tries again a step's Finish that failed when its turn ended.
type finishJob struct {
	Step   string `json:"step"`
	TurnID int64  `json:"turn"`
}

func (finishJob) Kind() string { return "turn_finish" }

// runFinishers calls each step's Finish. One that fails is undone and left to
// a job of its own, so that it holds up neither the answer nor the conversation.
func (e *Engine) runFinishers(ctx context.Context, tx *db.Tx, c conversation.Conversation, t conversation.Turn) error {
	for _, step := range e.stepsOf(t) {
		if step.Finish == nil {
			continue
		}
		failure := tx.Try(ctx, func() error { return step.finish(ctx, tx, c, t) })
		if failure == nil {
			continue
		}
		e.log.Error("a step at the end of a turn will be tried again", "step", step.Name, "turn", t.ID, "error", failure)
		if err := e.queue.Enqueue(ctx, tx, queue.Work, finishJob{Step: step.Name, TurnID: t.ID}); err != nil {
			return err
		}
	}
	return nil
}

func (s Step) finish(ctx context.Context, tx *db.Tx, c conversation.Conversation, t conversation.Turn) (err error) {
	defer recoverAs(&err, "the step "+s.Name)
	return s.Finish(ctx, tx, c, t)
}

func (e *Engine) retryFinisher(ctx context.Context, j queue.Job[finishJob]) error {
	i := slices.IndexFunc(e.steps, func(step Step) bool { return step.Name == j.Args.Step })
	if i < 0 {
		return fmt.Errorf("there is no step named %q", j.Args.Step)
	}
	return e.db.Write(ctx, func(tx *db.Tx) error {
		t, err := e.conversations.LoadTurn(ctx, tx, j.Args.TurnID)
		if err != nil {
			return fault.UnlessGone(err) // its conversation has been deleted
		}
		c, err := e.conversations.Lock(ctx, tx, t.ConversationID)
		if err != nil {
			return err
		}
		return e.steps[i].finish(ctx, tx, c, t)
	})
}

// recoverAs, when deferred, turns a panic into the function's error.
func recoverAs(err *error, where string) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("panic in %s: %v", where, p)
	}
}
