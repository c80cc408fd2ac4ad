package wren

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/google/uuid"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

const (
	closeUnauthorized websocket.StatusCode = 4001
	writeTimeout                           = 30 * time.Second
)

// A socket is one client's connection.
type socket struct {
	*gateway
	conn    *websocket.Conn
	request *http.Request
	key     string // begins the keys of the turns that it submits
	tasks   sync.WaitGroup
	recent  []time.Time // when its latest messages came

	mu       sync.Mutex
	requests map[int64]*request       // held calls that it was asked about, until their result is in
	latest   map[string]chan struct{} // by conversation: closed when the last turn that it follows there is over
}

func (g *gateway) serveSocket(w http.ResponseWriter, r *http.Request) {
	g.sockets.Add(1)
	defer g.sockets.Done()
	if token := r.URL.Query().Get("token"); token != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+token)
	}
	// Subscribed before the client can know that it is connected, so that it misses nothing.
	events := g.Bus.Subscribe(turn.Topic, schedule.Topic)
	defer events.Close()
	// The server has checked the origin already, against more than the library knows of.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer conn.CloseNow() //nolint:errcheck // it has usually been closed already
	conn.SetReadLimit(api.MaxJSON)
	s := &socket{gateway: g, conn: conn, request: r, key: "ws:" + uuid.NewString() + ":", requests: map[int64]*request{}, latest: map[string]chan struct{}{}}
	if _, ok := s.listener(); !ok {
		return
	}
	// A read whose context ends drops the connection without a close frame.
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
	defer context.AfterFunc(r.Context(), func() { _ = conn.Close(websocket.StatusGoingAway, "Server shutting down") })()
	s.tasks.Go(func() { s.relay(ctx, events) })
	for {
		_, data, err := conn.Read(ctx)
		if err != nil {
			break
		}
		if by, ok := s.listener(); ok {
			s.fail(ctx, s.take(ctx, by, data))
		}
	}
	cancel()
	s.tasks.Wait()
	if r.Context().Err() == nil {
		s.rejectUnanswered(r.Context())
	}
}

// listener returns who is connected as of now. If their token has stopped working, it closes the socket.
func (s *socket) listener() (people.Person, bool) {
	by, err := s.api.Identify(s.request)
	if err != nil && s.request.Context().Err() == nil {
		code, reason := closeUnauthorized, "Unauthorized"
		if s.api.Problem(err).Status == http.StatusInternalServerError {
			code, reason = websocket.StatusInternalError, "Try again"
		}
		_ = s.conn.Close(code, reason) // the reader sees that it is closed
	}
	return by, err == nil
}

// send writes a frame. A client that does not take it in time loses its connection.
func (s *socket) send(ctx context.Context, kind string, payload object) {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	if err := wsjson.Write(ctx, s.conn, object{"type": kind, "payload": payload}); err != nil {
		s.api.Log.Debug("a frame was not sent", "type", kind, "error", err)
	}
}

// stamped adds the time to a payload.
func (s *socket) stamped(payload object) object {
	payload["timestamp"] = s.api.Clock.Now().UnixMilli()
	return payload
}

func (s *socket) fail(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		s.send(ctx, "error", object{"error": s.Engine.Explain(err).Error()})
	}
}

// take acts on a client's frame. Types that it does not know are ignored.
func (s *socket) take(ctx context.Context, by people.Person, data []byte) error {
	var frame object
	if json.Unmarshal(data, &frame) != nil || frame == nil {
		return fault.Invalid("Invalid JSON")
	}
	field := func(name string) string {
		text, _ := frame[name].(string)
		return text
	}
	switch field("type") {
	case "message":
		if id := frame["agentId"]; id != nil && id != field("agentId") {
			return fault.Invalid("Unknown agent: %v", id)
		}
		return s.ask(ctx, by, cmp.Or(field("agentId"), s.api.Settings().DefaultAgent), strings.TrimSpace(field("text")))
	case "confirm_response":
		return s.confirm(ctx, by, field("nonce"), field("answer"))
	case "status":
		return s.tellStatus(ctx, by)
	}
	return nil
}

// allowed counts a message against the connection's sliding window.
func (s *socket) allowed() bool {
	limit, now := s.api.Settings().Channels.RateLimit, s.api.Clock.Now()
	s.recent = slices.DeleteFunc(s.recent, func(at time.Time) bool { return now.Sub(at) >= time.Duration(limit.WindowSeconds)*time.Second })
	if len(s.recent) >= limit.MaxMessages {
		return false
	}
	s.recent = append(s.recent, now)
	return true
}

func (s *socket) ask(ctx context.Context, by people.Person, agentID, text string) error {
	if text == "" {
		return fault.Invalid("Empty message")
	} else if !s.allowed() {
		return fault.Limited("Rate limited")
	} else if _, err := s.Agents.Get(agentID); errors.Is(err, fault.ErrNotFound) {
		return fault.Invalid("Unknown agent: %s", agentID)
	}
	w, err := s.Engine.Ask(ctx, by.Clearance(), turn.Input{
		To: conversation.Main(by.ID, agentID), Text: text, PersonID: by.ID, Key: s.key + uuid.NewString(),
		Options: conversation.Options{Channel: channelName, SentBy: by.ActedBy},
	})
	if err != nil {
		return err
	}
	t, err := s.Conversations.GetTurn(ctx, by.Clearance(), w.TurnID)
	if err != nil || wasCommand(t) {
		w.Close()
		if err == nil {
			s.send(ctx, "message", object{"agentId": agentID, "text": t.Answer})
		}
		return err
	}
	v := s.view(by, agentID, t)
	v.begin(ctx)
	s.follow(ctx, v, w, nil)
	return nil
}

func (s *socket) tellStatus(ctx context.Context, by people.Person) error {
	if by.Clearance().Level < access.LevelTeam {
		return errOutsider
	}
	channels, err := s.channels(ctx)
	if err != nil {
		return err
	}
	jobs, err := s.Schedules.Summary(ctx, by.Clearance())
	if err != nil {
		return err
	}
	scheduler := object{
		"enabled": s.api.Settings().Scheduler.Enabled, "jobs": object{"total": jobs.Total, "enabled": jobs.Enabled},
		"nextRun": nil, "queuePending": 0, "queueProcessing": jobs.Running > 0, // runs do not wait for one another
	}
	if jobs.Next.Slug != "" {
		scheduler["nextRun"] = object{"jobId": jobs.Next.Slug, "time": jobs.Next.Next().UTC()}
	}
	agents := api.List(s.agents(), func(a agent.Agent) object { return object{"id": a.ID, "name": a.Name} })
	s.send(ctx, "status", s.stamped(object{"agents": agents, "channels": channels, "uptime": s.uptime(), "scheduler": scheduler}))
	return nil
}
