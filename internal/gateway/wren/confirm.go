package wren

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/engine/approval"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/people"
)

// answerGrace is how long an answer that only awaits approval is held back. In Open Wren a turn waits for
// the decision and ends once, so a program that decides at once and then stops reading must get the outcome.
const answerGrace = 3 * time.Second

// A request is a held call that a socket was asked about.
type request struct {
	nonce    string
	callID   string
	effect   effect.Effect
	decided  chan struct{}
	heldBack string // the answer of the turn that made the call, if it has not been sent
}

func (v *view) requestApproval(ctx context.Context, eff effect.Effect) *request {
	r := &request{nonce: uuid.NewString(), callID: cmp.Or(v.held[eff.CallID], eff.CallID), effect: eff, decided: make(chan struct{})}
	v.mu.Lock()
	v.requests[eff.ID] = r
	v.mu.Unlock()
	v.tell(ctx, "confirm_request", object{"nonce": r.nonce, "command": command(eff), "reason": reason(eff)})
	return r
}

// command says what a held call would do.
func command(eff effect.Effect) string {
	var input struct{ Command, Path string }
	_ = json.Unmarshal(eff.Input, &input) // other tools have other inputs
	switch eff.Tool {
	case "shell_exec":
		return input.Command
	case "write_file":
		return "write_file: " + input.Path
	}
	return eff.Summary
}

// reason says why a call asks, after the model's own reason for a command.
func reason(eff effect.Effect) string {
	var input struct{ Reason string }
	if json.Unmarshal(eff.Input, &input) != nil || eff.Tool != "shell_exec" || input.Reason == "" {
		return eff.Reason
	}
	return input.Reason + " (" + eff.Reason + ")"
}

// outcome returns what came of the call on which the turn reports. A command's output is among the turn's sources.
func (v *view) outcome(ctx context.Context) string {
	text := v.turn.Input
	if _, result, ran := strings.Cut(text, approval.ResultHeading); ran {
		text = result
	}
	sources, err := v.Sources.List(ctx, v.by.Clearance(), v.turn.Options.Sources)
	v.fail(ctx, err)
	for _, src := range sources {
		text += "\n\n" + src.Text
	}
	return text
}

func (r *request) answeredSoon(ctx context.Context, clock clockwork.Clock) bool {
	timer := clock.NewTimer(answerGrace)
	defer timer.Stop()
	select {
	case <-r.decided:
		return true
	case <-timer.Chan():
	case <-ctx.Done():
	}
	return false
}

// confirm decides a request. Any answer but yes or always is a no.
func (s *socket) confirm(ctx context.Context, by people.Person, nonce, answer string) error {
	var found *request
	s.mu.Lock()
	for _, r := range s.requests {
		if r.nonce == nonce {
			found = r
		}
	}
	s.mu.Unlock()
	if found == nil {
		return fault.NotFound("No request with that nonce is waiting.")
	}
	decision := map[string]approval.Decision{"yes": approval.Approve, "always": approval.Always}[answer]
	_, err := s.Approvals.Decide(ctx, by, found.effect.ID, cmp.Or(decision, approval.Reject))
	if err == nil {
		close(found.decided) // a call is decided only once
	}
	return err
}

// resumed takes the request on which the turn with this key reports, if the socket has it.
func (s *socket) resumed(key string) *request {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, r := range s.requests {
		if approval.ResultKey(id) == key {
			delete(s.requests, id)
			return r
		}
	}
	return nil
}

// rejectUnanswered takes a client's leaving as a no.
func (s *socket) rejectUnanswered(ctx context.Context) {
	for id := range s.requests {
		by, err := s.api.Identify(s.request)
		if err != nil {
			return
		}
		if _, err := s.Approvals.Decide(ctx, by, id, approval.Reject); err != nil && !errors.Is(err, fault.ErrConflict) {
			s.api.Log.Warn("a request was not rejected when its client left", "error", err)
		}
	}
}
