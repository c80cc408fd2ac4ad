package channel

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

// showTyping has a bot type while a turn that answers on its channel is running.
func (h *Hub) showTyping(ctx context.Context) {
	turns := h.Bus.Subscribe(turn.Topic)
	defer turns.Close()
	var running sync.WaitGroup
	defer running.Wait()
	var stops sync.Map // by turn
	for {
		var n turn.Notice
		select {
		case <-ctx.Done():
			return
		case e := <-turns.Events():
			if json.Unmarshal(e.Data, &n) != nil {
				continue
			}
		}
		if stop, ok := stops.LoadAndDelete(n.TurnID); ok {
			stop.(context.CancelFunc)()
		}
		to, ok := ParseDestination(n.ReplyTo)
		if !ok || n.Status != conversation.Running || n.Cause != "chat" {
			continue
		}
		bot, _ := h.botOf(to)
		if typist, ok := bot.(Typist); ok {
			ctx, stop := context.WithCancel(ctx)
			stops.Store(n.TurnID, stop)
			running.Go(func() { h.typeDuring(ctx, stop, typist, to, n.TurnID) })
		}
	}
}

func (h *Hub) typeDuring(ctx context.Context, stop func(), typist Typist, to Destination, turnID int64) {
	var typing sync.WaitGroup
	defer typing.Wait()
	defer stop()
	started := false
	Repeat(ctx, 10*time.Second, func() { // the event of the turn's end may be lost
		if t, err := h.Conversations.LoadTurn(ctx, h.DB, turnID); err != nil || t.Finished() {
			stop()
		} else if !started {
			started = true
			typing.Go(func() { typist.Typing(ctx, to, answered(t, to)) })
		}
	})
}

// Repeat calls fn now and then at each interval of real time, until the context ends.
func Repeat(ctx context.Context, interval time.Duration, fn func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		fn()
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}

func keyOf(to Destination, messageID string) string {
	return to.Channel + ":" + to.Agent + ":" + messageID
}

// answered returns the id of the message that began a turn, if it came from the destination's bot.
func answered(t conversation.Turn, to Destination) string {
	if id, ok := strings.CutPrefix(t.Key, keyOf(to, "")); ok {
		return id
	}
	return ""
}
