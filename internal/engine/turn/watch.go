package turn

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/store/effect"
)

// An Event is something that happened in a turn. Its type says which fields are set.
type Event struct {
	Type   EventType     `json:"type"`
	Text   string        `json:"text,omitempty"`
	Tool   string        `json:"tool,omitempty"`
	Agent  string        `json:"agent,omitempty"`
	Step   int           `json:"step,omitempty"`
	Effect effect.Effect `json:"-"`

	EffectID int64  `json:"effect,omitempty"`
	Draft    uint32 `json:"draft,omitempty"`
	Offset   int    `json:"offset,omitempty"`
}

// A Watch follows one turn, wherever it runs. Close it when done.
type Watch struct {
	TurnID         int64
	ConversationID string

	e         *Engine
	clearance access.Clearance
	events    *event.Subscription
	look      bool // the turn may have ended before the watch began
	emit      func(Event)
	draft     uint32
	text      []byte
	step      int
	told      map[int64]bool
	asked     time.Time
}

func (e *Engine) watch(c access.Clearance, conversationID string, turnID int64) *Watch {
	return &Watch{TurnID: turnID, ConversationID: conversationID, e: e, clearance: c, events: e.bus.Subscribe(streamTopic(turnID)), told: map[int64]bool{}}
}

// Ask submits an input and watches its turn from the first event on, with the given clearance.
func (e *Engine) Ask(ctx context.Context, c access.Clearance, in Input) (w *Watch, err error) {
	var receipt Receipt
	err = e.db.Write(ctx, func(tx *db.Tx) (err error) {
		if receipt, err = e.SubmitTx(ctx, tx, in); err == nil && !receipt.Duplicate {
			w = e.watch(c, receipt.Turn.ConversationID, receipt.Turn.ID)
			w.look = receipt.Turn.Finished()
		}
		return err
	})
	if err != nil && w != nil {
		w.Close()
	}
	if err != nil {
		return nil, err
	}
	if receipt.Duplicate {
		return e.Attach(ctx, c, receipt.Turn.ID)
	}
	return w, nil
}

// Attach watches a turn that may be waiting, running or over. The text so far comes first.
func (e *Engine) Attach(ctx context.Context, c access.Clearance, turnID int64) (*Watch, error) {
	t, err := e.conversations.GetTurn(ctx, c, turnID)
	if err != nil {
		return nil, err
	}
	w := e.watch(c, t.ConversationID, t.ID)
	w.look = true
	if !c.Sees(t.Label) {
		w.Close() // only its end, as far as the clearance may see it
	}
	w.askForReplay()
	return w, nil
}

// Close stops watching. The turn goes on.
func (w *Watch) Close() { w.events.Close() }

// Wait passes the turn's events to emit, which may be nil, and returns its answer.
// Whatever was lost on the way, the text events since the last restart add up to that answer.
func (w *Watch) Wait(ctx context.Context, emit func(Event)) (Answer, error) {
	w.emit = emit
	if emit == nil {
		w.emit = func(Event) {}
	}
	look := time.NewTicker(lookEvery)
	defer look.Stop()
	for {
		if w.look {
			if answer, over, err := w.readEnding(ctx); over || err != nil {
				return answer, err
			}
		}
		select {
		case <-ctx.Done():
			return Answer{}, context.Cause(ctx)
		case <-look.C:
			w.look = len(w.events.Events()) == 0
		case notice := <-w.events.Events():
			var e Event
			w.look = json.Unmarshal(notice.Data, &e) == nil && w.take(ctx, e)
		}
	}
}

// take passes on what is new in an event, and reports whether the turn is over.
func (w *Watch) take(ctx context.Context, e Event) (over bool) {
	switch e.Type {
	case finishedEvent:
		return true
	case RestartEvent:
		w.restart(e.Draft)
	case TextEvent:
		if e.Draft != w.draft && e.Offset == 0 {
			w.draft = e.Draft
			if len(w.text) > 0 {
				w.restart(e.Draft)
			}
		}
		if seen := len(w.text) - e.Offset; e.Draft != w.draft || seen < 0 {
			w.askForReplay()
		} else if seen < len(e.Text) {
			w.add(e.Text[seen:])
		}
	case ActivityEvent:
		if e.Step != w.step {
			w.step = e.Step
			w.emit(e)
		}
	case ActionEvent, ApprovalEvent:
		if eff, err := w.e.ledger.Get(ctx, w.clearance, e.EffectID); err == nil {
			w.tell(e.Type, eff)
		}
	default:
		w.emit(e)
	}
	return false
}

func (w *Watch) restart(draft uint32) {
	w.draft, w.text = draft, nil
	w.emit(Event{Type: RestartEvent})
}

func (w *Watch) add(text string) {
	w.text = append(w.text, text...)
	w.emit(Event{Type: TextEvent, Text: text})
}

func (w *Watch) tell(kind EventType, eff effect.Effect) {
	if !w.told[eff.ID] {
		w.told[eff.ID] = true
		w.emit(Event{Type: kind, Effect: eff, Step: w.step})
	}
}

func (w *Watch) askForReplay() {
	if time.Since(w.asked) > lookEvery/8 {
		w.asked = time.Now()
		w.e.bus.Publish(controlTopic(w.TurnID), access.Label{}, replayOrder)
	}
}

// readEnding reads the turn and, if it is over, makes up for whatever the events left out.
func (w *Watch) readEnding(ctx context.Context) (Answer, bool, error) {
	t, err := w.e.conversations.GetTurn(ctx, w.clearance, w.TurnID)
	if err != nil || !t.Finished() {
		return Answer{}, false, err
	}
	answers, err := w.e.Answers(ctx, w.clearance, t)
	if err != nil {
		return Answer{}, false, err
	}
	if !strings.HasPrefix(t.Answer, string(w.text)) {
		w.restart(0)
	}
	if rest := t.Answer[len(w.text):]; rest != "" {
		w.add(rest)
	}
	for _, eff := range answers[0].Effects {
		if eff.Status == effect.Held {
			w.tell(ApprovalEvent, eff)
		} else if eff.Status == effect.Done && eff.Reason == "" {
			w.tell(ActionEvent, eff)
		}
	}
	return answers[0], true, nil
}

// checking stands for the tool in the activity of a round of repair.
const checking = "check_figures"

// Label says in plain words what is being done while a tool runs.
func (e Event) Label() string {
	if e.Text != "" {
		return e.Text
	}
	switch e.Tool {
	case checking:
		return "Checking the figures"
	case consultName:
		return "Working through the analysis"
	case "search_knowledge", "read_document":
		return "Reading the documents"
	case "calculate", "query_table", "read_numbers", "read_model", "run_scenario", "convert_round":
		return "Working out the numbers"
	case "chart":
		return "Drawing a chart"
	case "search_web", "fetch_url":
		return "Looking on the web"
	case "memory_search":
		return "Recalling what we said"
	default:
		return "Working on it"
	}
}
