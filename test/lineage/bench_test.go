package lineage_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
)

// BenchmarkDeleteAFileThatALongConversationSaw reports how long the deletion takes, and by how
// much it delays the slowest turn of another chat. Every tenth answer of the conversation cites the file.
func BenchmarkDeleteAFileThatALongConversationSaw(b *testing.B) {
	benchmarkTakingBack(b, func(c *apptest.Cabinet) { c.Do("DELETE", "/documents/code.md", nil).Want(200) })
}

// BenchmarkRestrictAFileThatALongConversationSaw is the same for a restriction, which hides every answer.
func BenchmarkRestrictAFileThatALongConversationSaw(b *testing.B) {
	benchmarkTakingBack(b, func(c *apptest.Cabinet) { share(c.Client, "/documents/code.md", access.Leadership) })
}

func benchmarkTakingBack(b *testing.B, takeBack func(*apptest.Cabinet)) {
	for _, turns := range []int{800, 8000} {
		b.Run(fmt.Sprint(turns, " turns"), func(b *testing.B) {
			var delay time.Duration
			for b.Loop() {
				b.StopTimer()
				c := apptest.Start(b, options())
				person, sam := c.Join("Sam", access.RoleTeam, people.Details{})
				c.Upload("code.md", "The door code is kept in the safe.", "visibility", "team").Want(200)
				answer(c, sam, "long", "Read the file.", "I have.", reading("code.md"))
				lengthen(c, person, turns)
				c.SetScript(nil)
				usual := typicalTurn(c)

				b.StartTimer()
				slowest := slowestTurnDuring(c, func() {
					takeBack(c)
					b.StopTimer()
				})
				delay = max(delay, slowest-usual)
				c.Stop()
				b.StartTimer()
			}
			b.ReportMetric(float64(delay.Milliseconds()), "ms-delay")
		})
	}
}

// lengthen adds turns to the conversation "long", as the engine would store them.
func lengthen(c *apptest.Cabinet, person people.Person, turns int) {
	ctx, store := c.T.Context(), c.App.Conversations
	long, err := store.Load(ctx, c.App.DB, "long")
	if err != nil {
		c.T.Fatal(err)
	}
	var passage int64
	if err := c.App.DB.QueryRow(ctx, `SELECT id FROM sources WHERE title = 'code.md'`).Scan(&passage); err != nil {
		c.T.Fatal(err)
	}
	earlier := lineage.Answer.Ref(1)
	err = c.App.Lineage.Batches(ctx, turns, func(tx *db.Tx, i int) error {
		text := fmt.Sprint(i, strings.Repeat(" We talked over the plan for the quarter and its costs.", 4))
		t, err := store.AddTurn(ctx, tx, conversation.Turn{ConversationID: long.ID, PersonID: person.ID, Input: text})
		if err != nil {
			return err
		}
		from := lineage.Given(earlier)
		if i%10 == 0 {
			from = append(from, lineage.Used(lineage.Source.Ref(passage))...)
		}
		t.Status, t.Answer, earlier = conversation.Done, text, t.Ref()
		reply := llm.Message{Role: llm.Assistant, Blocks: llm.UserText(text).Blocks}
		return errors.Join(
			store.Link(ctx, tx, &t, long.Label.At(access.LevelTeam), from...),
			store.Append(ctx, tx, long.ID, &conversation.Entry{TurnID: t.ID, Kind: conversation.InputEntry, Message: llm.UserText(text)}, nil),
			store.Append(ctx, tx, long.ID, &conversation.Entry{TurnID: t.ID, Kind: conversation.ReplyEntry, Message: reply}, nil),
			store.FinishTurn(ctx, tx, &t),
			c.App.Recall.Index(ctx, tx, long, t),
		)
	})
	if err != nil {
		c.T.Fatal(err)
	}
}

func timeTurn(c *apptest.Cabinet) time.Duration {
	began := time.Now()
	c.Ask("", "Hello.")
	return time.Since(began)
}

func typicalTurn(c *apptest.Cabinet) time.Duration {
	times := make([]time.Duration, 9)
	for i := range times {
		times[i] = timeTurn(c)
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// slowestTurnDuring chats without a pause until the work is done.
func slowestTurnDuring(c *apptest.Cabinet, work func()) (slowest time.Duration) {
	var done atomic.Bool
	var chatting sync.WaitGroup
	chatting.Go(func() {
		for !done.Load() {
			slowest = max(slowest, timeTurn(c))
		}
	})
	work()
	done.Store(true)
	chatting.Wait()
	return slowest
}
