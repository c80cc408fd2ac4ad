package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/cabinet/cabinet/internal/cli/client"
	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/gateway/api"
)

// reconnects is how often a stream is taken up again after its server went away.
const reconnects = 10

// A question is one message to an agent.
type question struct {
	text, session, agent string
	files                []client.File
	localOnly            bool
}

// An answer is all that a turn's stream said. It is what ask --json prints.
type answer struct {
	Text      string `json:"answer"`
	SessionID string `json:"session_id"`
	MessageID int64  `json:"message_id,omitempty"`
	api.Evidence
	Actions   []string   `json:"actions,omitempty"`
	Approvals []heldCall `json:"approvals,omitempty"`
	CostUSD   float64    `json:"cost_usd"`
	Stopped   bool       `json:"stopped,omitempty"`
	Error     string     `json:"error,omitempty"`
}

// A listener builds an answer from events and, if live, shows its text as it comes.
type listener struct {
	*console
	answer
	live    bool
	midLine bool // the terminal's last line has answer text on it
	dropped bool // text that was shown no longer counts
}

// ask sends a question and follows its answer. Ctrl-C stops the turn, and a
// second one stops waiting for that.
func (c *console) ask(ctx context.Context, server *client.Client, q question, live bool) (answer, error) {
	// With the same id, sending again joins the turn instead of repeating it.
	id := rand.Text()
	path, body := "/chat", any(map[string]any{
		"message": q.text, "session_id": q.session, "agent": q.agent, "client_turn_id": id, "local_only": q.localOnly,
	})
	if len(q.files) > 0 {
		fields := map[string]string{
			"message": q.text, "session_id": q.session, "agent": q.agent, "client_turn_id": id, "local_only": strconv.FormatBool(q.localOnly),
		}
		path, body = "/chat/upload", client.Form{Fields: fields, Files: q.files}
	}
	return c.follow(ctx, server.Repeatable(), http.MethodPost, path, body, map[string]string{"client_turn_id": id}, live)
}

// follow reads a turn's stream to its end. stop is the body that stops the turn.
func (c *console) follow(ctx context.Context, server *client.Client, method, path string, body, stop any, live bool) (answer, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var interrupted atomic.Bool
	defer c.interrupts(func() {
		if interrupted.Swap(true) {
			cancel()
			return
		}
		go func() {
			if server.Post(ctx, "/chat/stop", stop, nil) != nil {
				cancel()
			}
		}()
	})()

	l := &listener{console: c, live: live}
	l.Evidence = api.Evidence{Sources: []api.Source{}, Figures: []figure.Figure{}, Unavailable: []string{}}
	l.progress("Thinking…")
	err := server.Stream(ctx, method, path, body, l.hear)
	for range reconnects {
		if !errors.Is(err, client.ErrCut) {
			break
		}
		l.Actions, l.Approvals = nil, nil
		l.restart()
		err = server.Stream(ctx, method, path, body, l.hear)
	}
	l.progress("")
	if interrupted.Load() && errors.Is(err, context.Canceled) {
		l.Stopped, err = true, nil
	}
	return l.answer, err
}

func (l *listener) hear(data []byte) (last bool, err error) {
	var event struct {
		Type, Content, Label, Summary, Message string
		SessionID                              string  `json:"session_id"`
		MessageID                              int64   `json:"message_id"`
		CostUSD                                float64 `json:"cost_usd"`
	}
	if err := json.Unmarshal(data, &event); err != nil {
		return false, fmt.Errorf("read the server's answer: %w", err)
	}
	l.SessionID = cmp.Or(event.SessionID, l.SessionID)
	switch event.Type {
	case "chunk":
		if l.live && event.Content != "" {
			if !l.midLine || l.dropped {
				l.progress("")
			}
			if l.dropped {
				l.note("[Disregard the text above: the answer starts again.]")
			}
			fmt.Fprint(l.out, printable(event.Content))
			l.midLine, l.dropped = !strings.HasSuffix(event.Content, "\n"), false
		}
		l.Text += event.Content
	case "restart":
		l.restart()
	case "activity":
		l.progress(strings.TrimRight(event.Label, ".…") + "…")
	case "action_taken":
		l.Actions = append(l.Actions, event.Summary)
	case "approval":
		var held heldCall
		err = json.Unmarshal(data, &held)
		l.Approvals = append(l.Approvals, held)
	case "sources":
		err = json.Unmarshal(data, &l.Evidence)
	case "stopped":
		l.Stopped = true
	case "error":
		l.Error = event.Message
	case "done":
		l.MessageID, l.CostUSD = event.MessageID, event.CostUSD
	}
	return event.Type == "done", err
}

func (l *listener) progress(text string) {
	if l.midLine {
		l.say("")
	}
	l.midLine = false
	l.status(text)
}

func (l *listener) restart() {
	l.Text, l.dropped = "", l.dropped || l.Text != ""
}
