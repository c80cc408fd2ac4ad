package turn

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

// Topic is the event published, with a Notice, when any turn starts and when it ends.
const Topic = "turns"

// A Notice says where a turn stands.
type Notice struct {
	ConversationID string              `json:"conversation"`
	TurnID         int64               `json:"turn"`
	Agent          string              `json:"agent"`
	PersonID       int64               `json:"person,omitempty"`
	Status         conversation.Status `json:"status"`
	Cause          string              `json:"cause"`
	ReplyTo        string              `json:"reply_to,omitempty"`
}

func (e *Engine) announce(c conversation.Conversation, t conversation.Turn) {
	e.bus.Publish(Topic, c.Label, Notice{c.ID, t.ID, c.Agent, t.PersonID, t.Status, t.Cause, t.ReplyTo})
}

// An EventType says what a watcher is being told.
type EventType string

// The events of a turn.
const (
	TextEvent      EventType = "text"      // Text continues the answer
	RestartEvent   EventType = "restart"   // discard the text so far
	ActivityEvent  EventType = "activity"  // a round of calls began, the first to Tool
	ConsultEvent   EventType = "consult"   // Agent was asked
	ConsultedEvent EventType = "consulted" // Agent has answered
	ActionEvent    EventType = "action"    // Effect was done
	ApprovalEvent  EventType = "approval"  // Effect is held
	finishedEvent  EventType = "finished"
)

func streamTopic(turnID int64) string  { return "turn:" + strconv.FormatInt(turnID, 10) }
func controlTopic(turnID int64) string { return "control:" + strconv.FormatInt(turnID, 10) }

// What a running turn can be told.
const (
	stopOrder   = "stop"
	replayOrder = "replay"
)

const (
	// pieceSize keeps an event within a PostgreSQL notification, however its text must be escaped.
	pieceSize = 1200
	// lookEvery is how soon the database makes up for a lost event. It is real time, whatever the clock.
	lookEvery = 2 * time.Second
)

// A stream publishes a turn's text with offsets, so that a watcher can tell
// when it has missed some. A new draft withdraws all the text before it.
type stream struct {
	bus   *event.Bus
	topic string
	label access.Label

	mu     sync.Mutex
	draft  uint32
	text   []byte
	latest Event // activity
}

func newStream(bus *event.Bus, c conversation.Conversation, t conversation.Turn) *stream {
	return &stream{bus: bus, topic: streamTopic(t.ID), label: c.Label, draft: rand.Uint32()}
}

func (s *stream) publish(e Event) { s.bus.Publish(s.topic, s.label, e) }

func (s *stream) shown() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.text)
}

func (s *stream) add(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	from := len(s.text)
	s.text = append(s.text, storable(text)...)
	s.send(from)
}

// restart withdraws everything but the text that is kept.
func (s *stream) restart(kept string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.draft, s.text = s.draft+1, []byte(kept)
	s.publish(Event{Type: RestartEvent, Draft: s.draft})
	s.send(0)
}

// set makes text the whole answer so far.
func (s *stream) set(text string) {
	shown := s.shown()
	if rest, ok := strings.CutPrefix(text, shown); ok {
		s.add(rest)
	} else {
		s.restart(text)
	}
}

func (s *stream) activity(tool string, step int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latest = Event{Type: ActivityEvent, Tool: tool, Step: step}
	s.publish(s.latest)
}

func (s *stream) replay() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.send(0)
	if s.latest.Type != "" {
		s.publish(s.latest)
	}
}

func (s *stream) send(from int) {
	for from < len(s.text) {
		to := min(from+pieceSize, len(s.text))
		for to < len(s.text) && !utf8.RuneStart(s.text[to]) {
			to--
		}
		s.publish(Event{Type: TextEvent, Text: string(s.text[from:to]), Draft: s.draft, Offset: from})
		from = to
	}
}

// attend obeys orders while a turn runs, and ends it once it is stopped or has lost its lease.
func (e *Engine) attend(ctx context.Context, cancel context.CancelCauseFunc, lease conversation.Lease, s *stream, control *event.Subscription) {
	look := time.NewTicker(lookEvery)
	defer look.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case notice := <-control.Events():
			var order string
			if json.Unmarshal(notice.Data, &order) == nil && order == replayOrder {
				s.replay()
				continue
			}
		case <-look.C:
		}
		now, err := e.conversations.Check(ctx, e.db, lease)
		if errors.Is(err, conversation.ErrFenced) {
			cancel(err)
		} else if now.StopRequested {
			cancel(errStopped)
		}
	}
}
