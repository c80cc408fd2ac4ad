package wren

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/owner"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

// relay passes on the listener's own turns that were asked elsewhere. Nobody hears of another person's.
func (s *socket) relay(ctx context.Context, events *event.Subscription) {
	followed := map[int64]bool{}
	for {
		select {
		case <-ctx.Done():
			return
		case e := <-events.Events():
			var n turn.Notice
			by, ok := s.listener()
			if !ok || !by.Clearance().Sees(e.Label) {
				continue
			} else if e.Topic == schedule.Topic {
				s.tellRun(ctx, e.Data)
				continue
			} else if json.Unmarshal(e.Data, &n) != nil || n.PersonID != by.ID {
				continue
			}
			if err := s.pass(ctx, by, n, followed); !errors.Is(err, fault.ErrNotFound) {
				s.fail(ctx, err)
			}
		}
	}
}

// tellRun passes on how a job's run ended.
func (s *socket) tellRun(ctx context.Context, data []byte) {
	var run schedule.Event
	if json.Unmarshal(data, &run) != nil {
		return
	}
	payload := s.stamped(object{"jobId": run.Job, "agentId": run.Agent, "agentName": s.agentName(run.Agent)})
	switch run.Status {
	case schedule.OK:
		payload["status"], payload["suppressed"] = "ok", run.Suppressed
		s.send(ctx, "schedule_run", payload)
	case schedule.Failed:
		payload["error"], payload["errorType"] = run.Note, "transient"
		if run.Permanent {
			payload["errorType"] = "permanent"
		}
		s.send(ctx, "schedule_error", payload)
	default:
	}
}

// pass handles the notice that a turn has begun or ended. It notes in followed those that it streams.
func (s *socket) pass(ctx context.Context, by people.Person, n turn.Notice, followed map[int64]bool) error {
	t, err := s.Conversations.GetTurn(ctx, by.Clearance(), n.TurnID)
	if err != nil || followed[t.ID] || strings.HasPrefix(t.Key, s.key) {
		return err
	}
	v := s.view(by, n.Agent, t)
	if r := s.resumed(t.Key); r != nil {
		w, err := s.Engine.Attach(ctx, by.Clearance(), t.ID)
		if err == nil {
			followed[t.ID] = true
			s.follow(ctx, v, w, r)
		}
		return err
	}
	c, err := s.Conversations.Get(ctx, by.Clearance(), t.ConversationID)
	if err != nil || c.Kind != conversation.Chat && t.Owner.Kind != owner.Schedule {
		return err
	}
	if n.Status == conversation.Running || n.Status == conversation.Queued {
		v.begin(ctx)
		return nil
	}
	answers, err := s.Engine.Answers(ctx, by.Clearance(), t)
	if err == nil {
		v.end(ctx, answers[0], "")
	}
	return err
}
