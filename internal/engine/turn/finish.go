package turn

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/loop"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/outbox"
)

// finish ends a turn or a consultation with its answer or its failure.
func (r *run) finish(ctx context.Context, failure error) error {
	if errors.Is(failure, conversation.ErrFenced) {
		return failure
	}
	t := &r.Turn
	t.Status, t.Answer = conversation.Done, cmp.Or(t.Options.Canned, r.text())
	t.Outcome = conversation.Outcome{Given: sourcesOf(r.own()), Tainted: r.tainted(), Compacted: r.Compacted}
	for _, e := range r.own() {
		if e.Kind == conversation.EndingEntry {
			t.Outcome.EndedBy = e.Message.Blocks[0].Name
		}
	}
	if failure != nil {
		r.fail(ctx, failure)
	}
	if r.root != r {
		return r.write(ctx, true, func(tx *db.Tx, _ conversation.Standing) error {
			r.audit(ctx, tx, audit.SpecialistConsult, "Consulted "+r.Conversation.Agent, map[string]any{
				"specialist": r.Conversation.Agent, "query": t.Input, "status": t.Status, "sources": t.Outcome.Given, "consultation": t.ID,
			})
			return r.close(ctx, tx, failure)
		})
	}
	body, err := r.review(ctx)
	if err != nil {
		return err
	}
	err = r.write(ctx, true, func(tx *db.Tx, now conversation.Standing) error {
		if err := r.close(ctx, tx, failure); err != nil {
			return err
		}
		r.audit(ctx, tx, audit.ChatTurn, cmp.Or(r.Caller.UserText, "A turn for "+t.Cause), map[string]any{
			"agent": r.Conversation.Agent, "cause": t.Cause, "channel": t.Options.Channel, "person_id": t.PersonID, "status": t.Status,
			"error": t.Outcome.Error, "cost_usd": t.Outcome.CostUSD, "sources": t.Outcome.Given, "cited": t.Outcome.Cited,
		})
		if err := r.deliver(ctx, tx, body); err != nil {
			return err
		}
		c := r.Conversation
		c.ProposeOnly = c.ProposeOnly || now.ProposeOnly // it may have been set during the turn
		for _, fn := range r.e.finishers {
			if err := fn(ctx, tx, c, *t); err != nil {
				return err
			}
		}
		return r.e.advance(ctx, tx, r.Conversation.ID)
	})
	if err == nil {
		r.stream.publish(Event{Type: finishedEvent})
		r.e.announce(r.Conversation, *t)
	}
	return err
}

// fail records why the turn has no whole answer. What was said so far is kept.
func (r *run) fail(ctx context.Context, failure error) {
	t := &r.Turn
	if r.root == r {
		t.Answer = storable(r.stream.shown())
	}
	switch {
	case errors.Is(failure, errStopped):
		t.Status = conversation.Stopped
		if paused, _ := r.e.Conversations.Paused(ctx, r.e.DB); paused && t.Unattended {
			t.Outcome.Reason = conversation.ReasonPaused
		}
	case errors.Is(failure, llm.ErrNoModel) && r.root == r && !t.Options.Machine && t.Answer == "":
		t.Answer, t.Outcome.Reason = r.passagesInstead(ctx, failure), conversation.ReasonNoModel
	default:
		t.Status, t.Outcome.Error, t.Outcome.Reason = conversation.Failed, r.e.Explain(failure), reasonFor(failure)
	}
}

func reasonFor(failure error) string {
	switch {
	case errors.Is(failure, llm.ErrNoModel):
		return conversation.ReasonNoModel
	case errors.Is(failure, errTimeout):
		return conversation.ReasonTimeout
	case errors.Is(failure, budget.ErrSpent):
		return conversation.ReasonBudget
	case errors.Is(failure, llm.ErrAccount), errors.Is(failure, fault.ErrNotFound), errors.Is(failure, fault.ErrForbidden):
		return conversation.ReasonSetup
	default:
		return conversation.ReasonModel
	}
}

// close leaves a transcript that any model accepts, and stores the turn's result.
func (r *run) close(ctx context.Context, tx *db.Tx, failure error) error {
	var entries []conversation.Entry
	messages, _ := r.Messages()
	_, pending := loop.Progress(messages)
	for _, block := range pending {
		const text = "The turn ended before this call gave a result."
		entries = append(entries, r.entry(conversation.ResultEntry, resultMessage(block, text, true), false))
	}
	if failure != nil && r.begun {
		note := "<note>The turn above ended without an answer. " + cmp.Or(r.Turn.Outcome.Error, "Do not go on with it unless asked.") + "</note>"
		entries = append(entries, r.entry(conversation.NoteEntry, llm.UserText(note), false))
	}
	if r.Turn.Options.Canned != "" && r.Turn.Input != "" {
		entries = append(entries, r.entry(conversation.NoteEntry, llm.UserText("<note>"+r.Turn.Input+"</note>"), r.Turn.Options.Tainted))
	}
	for i := range entries {
		if err := r.e.Conversations.Append(ctx, tx, r.Conversation.ID, &entries[i], nil); err != nil {
			return err
		}
	}
	if failure != nil && r.root == r {
		if err := r.e.Ledger.Abandon(ctx, tx, r.Conversation.ID, r.Turn.ID); err != nil {
			return err
		}
	}
	if r.root == r && slices.ContainsFunc(messages, func(m llm.Message) bool { return len(m.Calls()) > 0 }) {
		if err := r.e.Conversations.StopConsultations(ctx, tx, r.Conversation.ID); err != nil {
			return err
		}
	}
	return r.e.Conversations.FinishTurn(ctx, tx, &r.Turn)
}

// review checks the answer against the ledger and its sources, prices it, and words it for channels.
func (r *run) review(ctx context.Context) (outbox.Body, error) {
	t := &r.Turn
	effects, err := r.e.Ledger.Since(ctx, r.Conversation.ID, cmp.Or(t.Options.Resumes, t.ID))
	if err != nil {
		return outbox.Body{}, err
	}
	var held []int64
	for _, eff := range effects {
		if eff.Status == effect.Held && eff.TurnID == t.ID {
			held = append(held, eff.ID)
		}
	}
	t.Outcome.Held = len(held)
	answer := Answer{Turn: *t}
	if t.Options.Canned == "" && t.Outcome.Reason != conversation.ReasonNoModel {
		t.Answer = paragraphs(t.Answer, correction(*t, effects))
		if answer, err = r.check(ctx); err != nil {
			return outbox.Body{}, err
		}
		t.Outcome.Cited = answer.Report.Cited
		if t.Outcome.Check, err = json.Marshal(answer.Report); err != nil {
			return outbox.Body{}, err
		}
	}
	cost, err := r.e.Meter.TurnCost(ctx, t.ID)
	t.Outcome.CostUSD = cost.USD
	body := answer.Body()
	body.Approvals = held
	return body, err
}

// deliver queues the answer for where it was asked. Held calls of unattended work reach their person in any case.
func (r *run) deliver(ctx context.Context, tx *db.Tx, body outbox.Body) error {
	m := outbox.Message{Destination: r.Turn.ReplyTo, ConversationID: r.Conversation.ID, TurnID: r.Turn.ID, Body: body, Label: r.Conversation.Label}
	if m.Destination == "" && r.Turn.Unattended && len(body.Approvals) > 0 && r.Turn.PersonID != 0 {
		m.Destination = outbox.ToPerson(r.Turn.PersonID)
		m.Body = outbox.Body{Text: "Work that I am doing for you waits for your approval.", Approvals: body.Approvals}
	}
	if m.Destination == "" || m.Body.Text == "" && len(body.Approvals) == 0 {
		return nil
	}
	return r.e.Outbox.Add(ctx, tx, m)
}

// passagesInstead is the answer when no model is connected: what was found, and how to get more.
func (r *run) passagesInstead(ctx context.Context, failure error) string {
	const most, longest = 4, 600
	notice := r.e.Explain(failure) + " You can also connect one on Cabinet's first page, which `cabinet open` shows. Until then I cannot write an answer."
	sources, _ := r.e.Sources.List(ctx, r.Caller.Clearance, r.Turn.Outcome.Given)
	sources = sources[:min(most, len(sources))]
	r.Turn.Outcome.Given, r.Turn.Outcome.Cited = ids(sources), ids(sources)
	if len(sources) == 0 {
		return notice
	}
	parts := []string{notice, "These passages match your question best:"}
	for _, src := range sources {
		quote := strings.Join(strings.Fields(Excerpt(src.Text, longest)), " ")
		parts = append(parts, fmt.Sprintf("%s [%s]\n> %s", Place(src), src.Ref(), quote))
	}
	return strings.Join(parts, "\n\n")
}
