package turn

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
)

// ConfirmationTopic is the event published, with the turn's id, when a confirmation is given or taken back.
const ConfirmationTopic = "confirmations"

// Vouch returns a person's confirmation of one figure or assumption of a checked text, and stores nothing.
// The text is checked again with it, since a file that disagrees may have arrived meanwhile.
// Given and said are as for Check. Pass the result to Report.SetConfirmation.
func (e *Engine) Vouch(
	ctx context.Context, by people.Person, a Answer, target figure.Target, given []int64, said []string,
) (*figure.Confirmation, error) {
	if by.ThroughModel {
		return nil, fault.Forbidden("Only a person can confirm a figure.")
	}
	question := ""
	if len(said) > 0 {
		question = said[0]
	}
	stated, err := a.Report.Statement(target, a.Turn.Answer, question)
	if err != nil {
		return nil, err
	}
	stated.ConfirmedBy = nameOf(by)
	text, start := a.Turn.Answer, 0
	if target.IsAssumption {
		text = stated.Name() + " is " + stated.Value + "."
		start = strings.LastIndex(text, stated.Value)
	} else {
		start = a.Report.Figures[target.Number].Start
	}
	if stated.Name() != "" || !target.IsAssumption { // a constant without a name describes nothing in a file
		now, err := e.Check(ctx, by.Clearance(), text, slices.Concat(given, a.Report.Used()), said, stated)
		if err != nil {
			return nil, err
		}
		for _, f := range now.Report.Figures {
			if f.Start == start && (f.Status == figure.Conflict || f.Status == figure.Stale) {
				return nil, figure.Overruled(a.Report.Label(target), f.Reason)
			}
		}
	}
	at := e.clock.Now().In(e.company.Zone(ctx, by))
	return &figure.Confirmation{By: stated.ConfirmedBy, PersonID: by.ID, At: at, Stated: stated}, nil
}

// nameOf never puts a person's name alone to what the owner did in their place.
func nameOf(by people.Person) string {
	if by.ActedBy != "" {
		return by.ActedBy + ", acting as " + by.Name
	}
	return by.Name
}

// Confirm records a person's word for a figure or an assumption of an answer. One that is confirmed already stays as it is.
func (e *Engine) Confirm(ctx context.Context, by people.Person, a Answer, target figure.Target) error {
	earlier, err := a.Report.ConfirmationOf(target)
	if err != nil || earlier != nil {
		return err
	}
	said, err := e.conversations.Said(ctx, a.Turn.ConversationID, a.Turn.ID)
	if err != nil {
		return err
	}
	confirmation, err := e.Vouch(ctx, by, a, target, a.Turn.Outcome.Given, said)
	if err != nil {
		return err
	}
	return e.setConfirmation(ctx, by, a.Turn, target, confirmation)
}

// Unconfirm takes a confirmation back. Only leadership may take back somebody else's.
func (e *Engine) Unconfirm(ctx context.Context, by people.Person, a Answer, target figure.Target) error {
	return e.setConfirmation(ctx, by, a.Turn, target, nil)
}

func (e *Engine) setConfirmation(
	ctx context.Context, by people.Person, t conversation.Turn, target figure.Target, confirmation *figure.Confirmation,
) error {
	err := e.db.Write(ctx, func(tx *db.Tx) error {
		return e.conversations.EditCheck(ctx, tx, t, func(stored json.RawMessage) (json.RawMessage, error) {
			var report figure.Report
			if err := json.Unmarshal(stored, &report); err != nil {
				return nil, err
			}
			earlier, err := report.ConfirmationOf(target)
			if err != nil || (earlier == nil) == (confirmation == nil) {
				return stored, err
			}
			verb := " confirmed "
			if earlier != nil {
				verb = " took back the confirmation of "
				if earlier.PersonID != by.ID && by.Clearance().Level < access.LevelLeadership {
					return nil, fault.Forbidden("Only %s or leadership can take this confirmation back.", earlier.By)
				}
			}
			if err := report.SetConfirmation(target, confirmation); err != nil {
				return nil, err
			}
			e.audit.RecordTx(ctx, tx, audit.Event{
				Type: audit.Confirmation, ConversationID: t.ConversationID, TurnID: strconv.FormatInt(t.ID, 10),
				Actor: by.Name, Summary: nameOf(by) + verb + report.Label(target), Label: t.Label,
			})
			return json.Marshal(report)
		})
	})
	if err == nil {
		e.bus.Publish(ConfirmationTopic, t.Label, map[string]int64{"turn": t.ID})
	}
	return err
}

// confirmedIn returns what people have confirmed in those of a conversation's answers that the clearance may see.
func (e *Engine) confirmedIn(ctx context.Context, c access.Clearance, conversationID string) (facts []source.Fact, err error) {
	checks, err := e.conversations.ConfirmedChecks(ctx, c, conversationID)
	if err != nil {
		return nil, err
	}
	for _, stored := range checks {
		var report figure.Report
		if err := json.Unmarshal(stored, &report); err != nil {
			return nil, err
		}
		_, confirmations := report.Confirmations()
		for _, confirmation := range confirmations {
			facts = append(facts, confirmation.Stated)
		}
	}
	return facts, nil
}
