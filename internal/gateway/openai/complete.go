package openai

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/people"
)

func (g gateway) complete(w http.ResponseWriter, r *http.Request, by people.Person) error {
	var req request
	if err := decode(w, r, &req); err != nil {
		return err
	}
	in, err := g.input(r.Context(), by, req)
	if err != nil {
		return err
	}
	watch, err := g.Engine.Ask(r.Context(), by.Clearance(), in)
	if err != nil {
		return err
	}
	defer watch.Close()
	created := g.s.Clock.Now().Unix()
	frame := func(kind string, choices ...object) object {
		return object{"id": fmt.Sprint("chatcmpl-", watch.TurnID), "object": kind, "created": created, "model": in.To.Agent, "choices": append([]object{}, choices...)}
	}
	if req.Stream {
		g.s.Feed(w, r, func(ctx context.Context, send func(any)) { g.stream(ctx, watch, req, frame, send) })
		_, _ = w.Write([]byte("data: [DONE]\n\n")) // the client may have gone
		return nil
	}
	answer, err := wait(r.Context(), watch)
	if err != nil {
		return err
	}
	body := frame("chat.completion", object{"index": 0, "finish_reason": "stop", "message": object{"role": "assistant", "content": whole(answer)}})
	body["usage"], body["cabinet"] = g.usage(r.Context(), answer), extras(answer)
	api.WriteJSON(w, http.StatusOK, body)
	return nil
}

func (g gateway) stream(ctx context.Context, watch *turn.Watch, req request, frame func(string, ...object) object, send func(any)) {
	const chunk = "chat.completion.chunk"
	say := func(delta object) { send(frame(chunk, object{"index": 0, "delta": delta, "finish_reason": nil})) }
	say(object{"role": "assistant", "content": ""})
	// This protocol cannot take text back, and a draft may be withdrawn, so only the checked answer is sent.
	answer, err := wait(ctx, watch)
	if err != nil {
		_, body := g.failure(err)
		send(body)
		return
	}
	say(object{"content": whole(answer)})
	end := frame(chunk, object{"index": 0, "delta": object{}, "finish_reason": "stop"})
	end["cabinet"] = extras(answer)
	send(end)
	if req.StreamOptions.IncludeUsage {
		usage := frame(chunk)
		usage["usage"] = g.usage(ctx, answer)
		send(usage)
	}
}

// wait returns the answer, or a failed turn's reason as an error.
func wait(ctx context.Context, watch *turn.Watch) (turn.Answer, error) {
	answer, err := watch.Wait(ctx, nil)
	switch outcome := answer.Turn.Outcome; {
	case err != nil || answer.Turn.Status != conversation.Failed:
		return answer, err
	case outcome.Reason == conversation.ReasonBudget:
		return answer, fault.Limited("%s", outcome.Error)
	default:
		return answer, fault.Unavailable("%s", outcome.Error)
	}
}

// whole returns an answer with its failed figures marked in place, and its sources.
func whole(a turn.Answer) string {
	body := a.Body()
	text := body.Text
	if a.Turn.Outcome.Held > 0 {
		text += "\n\nNeeds your approval, on Cabinet's Today page or with `cabinet approvals`."
	}
	if len(body.Sources) > 0 {
		text += "\n\nSources:\n- " + strings.Join(body.Sources, "\n- ")
	}
	return text
}

// extras are what Cabinet adds to the protocol, for programs that know of it.
func extras(a turn.Answer) object {
	held := slices.DeleteFunc(slices.Clone(a.Effects), func(eff effect.Effect) bool { return eff.Status != effect.Held })
	evidence := api.EvidenceOf(a)
	return object{
		"session_id": a.Turn.ConversationID, "cost_usd": a.Turn.Outcome.CostUSD, "sources": evidence.Sources, "figures": evidence.Figures,
		"approvals": api.List(held, api.ApprovalOf),
	}
}

// usage counts the tokens of every call of the turn, the specialists' too.
func (g gateway) usage(ctx context.Context, a turn.Answer) object {
	used, err := g.Meter.TurnTokens(ctx, a.Turn.ID, a.Turn.CreatedAt)
	if err != nil {
		g.s.Log.Warn("a turn's tokens could not be counted", "error", err)
	}
	return object{
		"prompt_tokens": used.Prompt(), "completion_tokens": used.Output, "total_tokens": used.Prompt() + used.Output,
		"prompt_tokens_details": object{"cached_tokens": used.CacheRead},
	}
}
