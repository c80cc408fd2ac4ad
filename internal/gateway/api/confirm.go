package api

import (
	"context"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A TargetPath names a figure or an assumption in a route that ends with /confirmations/{kind}/{number}.
type TargetPath struct {
	Kind   string `path:"kind" enum:"figure,assumption"`
	Number int    `path:"number" minimum:"0" doc:"Its place in the list of figures or of assumptions, from 0."`
}

// In returns the target in a report.
func (p TargetPath) In(r figure.Report) figure.Target {
	if p.Kind == "assumption" {
		return figure.Target{IsAssumption: true, Number: p.Number}
	}
	return r.TargetOf(p.Number)
}

type confirmationPath struct {
	KeyPath
	MessageID int64 `path:"message_id"`
	TargetPath
}

func (h sessions) confirmationRoutes() {
	const path = " /sessions/{id}/messages/{message_id}/confirmations/{kind}/{number}"
	Route(h.s, "POST"+path, "Confirm a figure or an assumption of an answer", h.confirming(h.e.Confirm))
	Route(h.s, "DELETE"+path, "Take a confirmation back", h.confirming(h.e.Unconfirm))
}

// confirming returns a handler that changes a confirmation, and gives the answer's figures as they then stand.
func (h sessions) confirming(
	change func(context.Context, people.Person, turn.Answer, figure.Target) error,
) func(context.Context, people.Person, *confirmationPath) (Evidence, error) {
	return func(ctx context.Context, by people.Person, in *confirmationPath) (Evidence, error) {
		a, err := h.answerAt(ctx, by, in.ID, in.MessageID)
		if err != nil {
			return Evidence{}, err
		}
		if err := change(ctx, by, a, in.In(a.Report)); err != nil {
			return Evidence{}, err
		}
		a, err = h.answerAt(ctx, by, in.ID, in.MessageID)
		return EvidenceOf(a), err
	}
}

func (h sessions) answerAt(ctx context.Context, by people.Person, sessionID string, messageID int64) (turn.Answer, error) {
	a, err := h.e.Answer(ctx, by.Clearance(), messageID)
	if err == nil && (a.Turn.ConversationID != sessionID || a.Turn.Withdrawn) {
		return turn.Answer{}, fault.NotFound("There is no such message.")
	}
	return a, err
}
