package wren

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// A view words one turn as frames.
type view struct {
	*socket
	by    people.Person
	turn  conversation.Turn
	agent object // agentId and agentName

	draft, sent string
	shown       map[string]bool   // the calls that have had their tool_use; true once they need no more
	held        map[string]string // the ids of held calls, by their keys in the ledger
	asked       []*request
	calling     bool // calls may have begun or ended since the last look
}

func (s *socket) view(by people.Person, agentID string, t conversation.Turn) *view {
	return &view{
		socket: s, by: by, turn: t, agent: object{"agentId": agentID, "agentName": s.agentName(agentID)},
		shown: map[string]bool{}, held: map[string]string{},
	}
}

// wasCommand reports whether code answered the turn as soon as it was stored.
func wasCommand(t conversation.Turn) bool {
	return t.Status == conversation.Done && t.Attempts == 0 && strings.HasPrefix(strings.TrimSpace(t.Input), "/")
}

func channelOf(t conversation.Turn) string {
	if t.Unattended {
		return "scheduler"
	}
	return cmp.Or(t.Options.Channel, channelName)
}

func userID(p people.Person) string {
	if p.Handle == "" && p.Role == access.RoleOwner {
		return "owner"
	}
	return cmp.Or(p.Handle, strconv.FormatInt(p.ID, 10))
}

func arguments(input json.RawMessage) any {
	if !json.Valid(input) {
		return object{}
	}
	return input
}

// tell sends a frame that names the agent.
func (v *view) tell(ctx context.Context, kind string, payload object) {
	maps.Copy(payload, v.agent)
	v.send(ctx, kind, v.stamped(payload))
}

// announce sends a frame that also says where the turn was asked, and by whom.
func (v *view) announce(ctx context.Context, kind string, payload object) {
	payload["channel"], payload["userId"] = channelOf(v.turn), userID(v.by)
	v.tell(ctx, kind, payload)
}

func (v *view) begin(ctx context.Context) {
	if !v.turn.Options.Machine {
		v.announce(ctx, "message_in", object{"text": v.turn.Input})
	}
	v.announce(ctx, "agent_typing", object{})
}

// end sends the answer, after whatever was held back from an earlier turn.
func (v *view) end(ctx context.Context, a turn.Answer, earlier string) {
	if a.Turn.Status == conversation.Failed {
		v.announce(ctx, "agent_error", object{"error": a.Turn.Outcome.Error.Error()})
		return
	}
	v.announce(ctx, "message_out", object{
		"text": strings.TrimSpace(earlier + "\n\n" + wording(a)), "compacted": a.Turn.Outcome.Compacted, "nearThreshold": v.nearThreshold(ctx),
	})
	if a.Turn.Outcome.Compacted {
		v.send(ctx, "session_compacted", v.stamped(object{"userId": userID(v.by), "agentId": v.agent["agentId"]}))
	}
}

// wording returns an answer as any channel shows it.
func wording(a turn.Answer) string {
	body := a.Body()
	if len(body.Sources) == 0 {
		return body.Text
	}
	return body.Text + "\n\nSources:\n- " + strings.Join(body.Sources, "\n- ")
}

// nearThreshold reports whether the conversation is within five points of being compacted.
func (v *view) nearThreshold(ctx context.Context) bool {
	c, err := v.Conversations.Get(ctx, v.by.Clearance(), v.turn.ConversationID)
	who, _ := v.Agents.Get(c.Agent)
	rule := v.api.Settings().Agent.Compaction
	return err == nil && rule.Enabled && c.PromptTokens*100 >= v.Window(v.ModelsFor(who))*(rule.ThresholdPercent-5)
}

// event passes on what only the sender sees.
func (v *view) event(ctx context.Context, e turn.Event) {
	if v.calling || e.Type != turn.TextEvent {
		v.showCalls(ctx)
	}
	v.calling = e.Type != turn.TextEvent
	switch e.Type {
	case turn.RestartEvent:
		v.draft = ""
	case turn.TextEvent:
		// No frame takes text back. If a new draft departs from what was sent, message_out puts it right.
		v.draft += e.Text
		if rest, ok := strings.CutPrefix(v.draft, v.sent); ok && rest != "" && len(v.asked) == 0 {
			v.sent = v.draft
			v.send(ctx, "token", object{"text": rest, "agentId": v.agent["agentId"]})
		}
	case turn.ApprovalEvent:
		v.asked = append(v.asked, v.requestApproval(ctx, e.Effect))
	default:
	}
}

// showCalls sends the calls and results that the journal has gained.
func (v *view) showCalls(ctx context.Context) {
	calls, err := v.Conversations.Calls(ctx, v.by.Clearance(), v.turn.ConversationID, v.turn.ID, v.turn.ID)
	v.fail(ctx, err)
	for _, call := range calls {
		done, begun := v.shown[call.Key]
		if !begun {
			v.tell(ctx, "tool_use", object{"toolCallId": call.ID, "toolName": call.Name, "args": arguments(call.Input)})
		}
		v.shown[call.Key] = call.Result != nil
		if done || call.Result == nil {
			continue
		}
		if eff, err := v.Ledger.ByCall(ctx, v.DB, call.Key); err == nil && eff.Reason != "" {
			v.held[call.Key] = call.ID
		} else {
			v.tell(ctx, "tool_result", object{"toolCallId": call.ID, "toolName": call.Name, "result": untrusted.Cut(call.Result.Text, 500)})
		}
	}
}

// follow streams a turn once those before it in its conversation are over. It may report on a request.
func (s *socket) follow(ctx context.Context, v *view, w *turn.Watch, resumed *request) {
	over := make(chan struct{})
	s.mu.Lock()
	before := s.latest[w.ConversationID]
	s.latest[w.ConversationID] = over
	s.mu.Unlock()
	s.tasks.Go(func() {
		defer close(over)
		defer w.Close()
		if before != nil {
			<-before
		}
		var earlier string
		if resumed != nil {
			earlier = resumed.heldBack
			v.tell(ctx, "tool_result", object{"toolCallId": resumed.callID, "toolName": resumed.effect.Tool, "result": untrusted.Cut(v.outcome(ctx), 500)})
		}
		answer, err := w.Wait(ctx, func(e turn.Event) { v.event(ctx, e) })
		if _, ok := s.listener(); !ok || ctx.Err() != nil {
			return
		} else if err != nil {
			v.announce(ctx, "agent_error", object{"error": s.Engine.Explain(err).Error()})
			return
		}
		v.showCalls(ctx)
		if answer.Turn.Status == conversation.Done && len(v.asked) == 1 && v.asked[0].answeredSoon(ctx, s.api.Clock) {
			v.asked[0].heldBack = earlier + "\n\n" + wording(answer)
			return
		}
		v.end(ctx, answer, earlier)
	})
}
