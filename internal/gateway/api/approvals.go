package api

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/cabinet/cabinet/internal/engine/approval"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/people"
)

// An Approval is a call that needed leave.
type Approval struct {
	ID        int64           `json:"id"`
	Tool      string          `json:"tool"`
	Input     json.RawMessage `json:"input"`
	Status    effect.Status   `json:"status" enum:"held,approved,rejected,expired,running,done,failed,unknown"`
	Summary   string          `json:"summary" doc:"What will happen."`
	Reason    string          `json:"reason" doc:"Why it asks."`
	Always    string          `json:"always,omitempty" doc:"What the decision 'always' would allow from now on."`
	Agent     string          `json:"agent"`
	SessionID string          `json:"session_id"`
	MessageID int64           `json:"message_id"`
	CreatedAt string          `json:"created_at"`
	ExpiresAt string          `json:"expires_at,omitempty"`
}

// ApprovalOf returns the public form of a held or decided call.
func ApprovalOf(eff effect.Effect) Approval {
	a := Approval{
		ID: eff.ID, Tool: eff.Tool, Input: eff.Input, Status: eff.Status, Summary: eff.Summary, Reason: eff.Reason, Always: eff.Grant,
		Agent: eff.Agent, SessionID: eff.ConversationID, MessageID: eff.TurnID, CreatedAt: Timestamp(eff.CreatedAt),
	}
	if !eff.ExpiresAt.IsZero() {
		a.ExpiresAt = Timestamp(eff.ExpiresAt)
	}
	return a
}

type approvalList struct {
	Approvals []Approval `json:"approvals"`
}

type approvalsQuery struct {
	Status string `query:"status" default:"held" enum:"held,all"`
}

type decisionInput struct {
	IDPath
	Body struct {
		Decision approval.Decision `json:"decision" enum:"approve,reject,always"`
	}
}

type standingApproval struct {
	ID        int64  `json:"id"`
	Agent     string `json:"agent"`
	Tool      string `json:"tool"`
	Scope     string `json:"scope"`
	CreatedAt string `json:"created_at"`
}

type standingApprovals struct {
	Grants []standingApproval `json:"grants"`
}

type pauseState struct {
	Paused bool `json:"paused"`
}

// ApprovalDeps are what the approval routes work with.
type ApprovalDeps struct {
	Engine        *turn.Engine
	Approvals     *approval.Service
	DB            *db.DB
	Conversations *conversation.Store
	Ledger        *effect.Ledger
}

// Approvals adds the routes of held calls, standing approvals and the pause.
func Approvals(s *Server, d ApprovalDeps) {
	Route(s, "GET /approvals", "List the calls that wait for approval", func(ctx context.Context, by people.Person, in *approvalsQuery) (approvalList, error) {
		found, err := d.Ledger.Approvals(ctx, by.Clearance(), in.Status == "held")
		return approvalList{List(found, ApprovalOf)}, err
	})
	Route(s, "GET /approvals/{id}", "Show a call and what came of it", func(ctx context.Context, by people.Person, in *IDPath) (Approval, error) {
		eff, err := d.Ledger.Get(ctx, by.Clearance(), in.ID)
		return ApprovalOf(eff), err
	})
	Route(s, "POST /approvals/{id}", "Approve or reject a call", func(ctx context.Context, by people.Person, in *decisionInput) (Approval, error) {
		eff, err := d.Approvals.Decide(ctx, by, in.ID, in.Body.Decision)
		return ApprovalOf(eff), err
	})
	Stream(s, "GET /approvals/{id}/stream", "Follow the answer to a decided call", func(ctx context.Context, by people.Person, in *IDPath) (Feed, error) {
		w, err := d.awaitResult(ctx, s.Bus, by, in.ID)
		return s.TurnFeed(w), err
	})
	Route(s, "GET /grants", "List the caller's standing approvals", func(ctx context.Context, by people.Person, _ *None) (standingApprovals, error) {
		grants, err := d.Ledger.Grants(ctx, by.ID)
		return standingApprovals{List(grants, func(g effect.Grant) standingApproval {
			return standingApproval{g.ID, g.Agent, g.Tool, g.Scope, Timestamp(g.CreatedAt)}
		})}, err
	})
	Action(s, "DELETE /grants/{id}", "Revoke a standing approval", func(ctx context.Context, by people.Person, in *IDPath) error {
		return d.Ledger.Revoke(ctx, by.ID, in.ID)
	})
	Route(s, "GET /pause", "Say whether unattended work is paused", func(ctx context.Context, _ people.Person, _ *None) (pauseState, error) {
		paused, err := d.Conversations.Paused(ctx, d.DB)
		return pauseState{paused}, err
	})
	Route(s, "PUT /pause", "Pause unattended work, or let it go on", func(ctx context.Context, by people.Person, in *struct{ Body pauseState }) (pauseState, error) {
		return in.Body, d.DB.Write(ctx, func(tx *db.Tx) error { return d.Engine.SetPaused(ctx, tx, by.ID, in.Body.Paused) })
	}, ForLeadership)
}

// awaitResult waits until a decided call has run, and watches the turn that reports on it.
func (d ApprovalDeps) awaitResult(ctx context.Context, bus *event.Bus, by people.Person, id int64) (*turn.Watch, error) {
	changes := bus.Subscribe(turn.ApprovalTopic)
	defer changes.Close()
	for {
		eff, err := d.Ledger.Get(ctx, by.Clearance(), id)
		if err != nil {
			return nil, err
		}
		if eff.Status == effect.Held || eff.Reason == "" {
			return nil, fault.Conflict("This call has not been decided.")
		}
		if t, err := d.Conversations.TurnByKey(ctx, d.DB, approval.ResultKey(id)); err == nil {
			return d.Engine.Attach(ctx, by.Clearance(), t.ID)
		} else if !errors.Is(err, fault.ErrNotFound) {
			return nil, err
		}
		select {
		case <-changes.Events():
		case <-time.After(2 * time.Second):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
