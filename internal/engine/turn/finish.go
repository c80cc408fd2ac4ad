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
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// finish ends a turn or a consultation with its answer or its failure.
func (r *run) finish(ctx context.Context, failure error) error {
	if errors.Is(failure, conversation.ErrFenced) {
		return failure
	}
	t := &r.Turn
	t.Status, t.Answer = conversation.Done, cmp.Or(t.Options.Canned, r.text())
	t.Outcome = conversation.Outcome{Given: sourcesOf(r.own()), Compacted: r.Compacted}
	if t.Options.Canned != "" {
		t.Outcome.Cited = t.Options.Inherited
	}
	t.Outcome.Notices = r.notices
	for _, e := range r.own() {
		if e.Kind == conversation.EndingEntry {
			t.Outcome.EndedBy = e.Message.Blocks[0].Name
		}
	}
	if failure != nil {
		r.fail(ctx, failure)
	}
	if r.root != r {
		return r.write(ctx, func(tx *db.Tx, _ conversation.Standing) error {
			if err := r.linkAnswer(ctx, tx, nil); err != nil {
				return err
			}
			r.audit(ctx, tx, audit.SpecialistConsult, "Consulted "+r.Conversation.Agent, map[string]any{
				"specialist": r.Conversation.Agent, "query": t.Input, "status": t.Status, "sources": t.Outcome.Given, "consultation": t.ID,
			})
			if err := r.saveProgress(ctx, tx, r.noteConsultation); err != nil {
				return err
			}
			return r.close(ctx, tx, failure)
		})
	}
	var used []lineage.Ref
	body, err := r.review(ctx)
	if err == nil {
		used, err = r.usedByAnswer(ctx)
	}
	if err != nil {
		// An answer that cannot be checked is withheld, so that the conversation can go on.
		failure = err
		t.Status, t.Answer = conversation.Failed, ""
		t.Outcome.Error, t.Outcome.Reason = r.e.Explain(err), conversation.ReasonModel
		body = outbox.Body{Text: t.Outcome.Error.Error()}
	}
	err = r.write(ctx, func(tx *db.Tx, now conversation.Standing) error {
		if err := r.linkAnswer(ctx, tx, used); err != nil {
			return err
		}
		if t.Withdrawn {
			body = outbox.Body{Text: t.Answer}
		}
		if err := r.close(ctx, tx, failure); err != nil {
			return err
		}
		r.audit(ctx, tx, audit.ChatTurn, cmp.Or(r.Caller.UserText, audit.TurnFor(t.Cause)), map[string]any{
			"agent": r.Conversation.Agent, "cause": t.Cause, "channel": t.Options.Channel, "person_id": t.PersonID, "status": t.Status,
			"error": t.Outcome.Error.Error(), "cost_usd": t.Outcome.CostUSD, "sources": t.Outcome.Given, "cited": t.Outcome.Cited,
		})
		if err := r.deliver(ctx, tx, body); err != nil {
			return err
		}
		c := r.Conversation
		c.ProposeOnly = c.ProposeOnly || now.ProposeOnly // it may have been set during the turn
		if err := r.e.runFinishers(ctx, tx, c, *t); err != nil {
			return err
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
	if r.root == r && !r.repairing() {
		t.Answer = storable(r.stream.shown())
	}
	switch {
	case errors.Is(failure, errStopped):
		t.Status = conversation.Stopped
		if paused, _ := r.e.conversations.Paused(ctx, r.e.db); paused && t.Unattended {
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
	if err := r.dropRefused(ctx, tx, failure); err != nil {
		return err
	}
	var entries []conversation.Entry
	messages, _ := r.Messages()
	_, pending := loop.Progress(messages)
	for _, block := range pending {
		const text = "The turn ended before this call gave a result."
		entries = append(entries, r.entry(conversation.ResultEntry, resultMessage(block, text, true), access.Label{}))
	}
	if failure != nil && r.begun {
		note := "<note>The turn above ended without an answer. " + cmp.Or(r.Turn.Outcome.Error.Error(), "Do not go on with it unless asked.") + "</note>"
		entries = append(entries, r.entry(conversation.NoteEntry, llm.UserText(note), access.Label{}))
	}
	if r.Turn.Options.Canned != "" && r.Turn.Input != "" {
		entries = append(entries, r.entry(conversation.NoteEntry, llm.UserText("<note>"+r.Turn.Input+"</note>"), r.Turn.Options.Label))
	}
	for i := range entries {
		if err := r.e.conversations.Append(ctx, tx, r.Conversation.ID, &entries[i], nil); err != nil {
			return err
		}
	}
	if failure != nil && r.root == r {
		if err := r.e.ledger.Abandon(ctx, tx, r.Conversation.ID, r.Turn.ID); err != nil {
			return err
		}
	}
	if r.root == r && slices.ContainsFunc(messages, func(m llm.Message) bool { return len(m.Calls()) > 0 }) {
		if err := r.e.conversations.StopConsultations(ctx, tx, r.Conversation.ID); err != nil {
			return err
		}
	}
	return r.e.conversations.FinishTurn(ctx, tx, &r.Turn)
}

// review checks the answer against the ledger and its sources, prices it, and words it for channels.
func (r *run) review(ctx context.Context) (outbox.Body, error) {
	t := &r.Turn
	effects, err := r.e.ledger.Since(ctx, r.Conversation.ID, cmp.Or(t.Options.Resumes, t.ID))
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
		d := r.final
		if d == nil && r.begun { // the turn was cut short
			d, err = r.check(ctx, t.Answer)
		}
		if err != nil {
			return outbox.Body{}, err
		}
		d = cmp.Or(d, &draft{})
		t.Answer = phrase.Paragraphs(t.Answer, ledgerNotes(*t, d.claim, effects))
		t.Options.Unread = append(t.Options.Unread, r.progress.gaps()...)
		answer = Answer{Turn: *t, Report: d.report, Sources: d.sources}
		t.Outcome.Cited = answer.Report.Cited
		if t.Outcome.Check, err = json.Marshal(answer.Report); err != nil {
			return outbox.Body{}, err
		}
	}
	cost, err := r.e.meter.TurnCost(ctx, t.ID)
	t.Outcome.CostUSD = cost.USD
	body := answer.Body()
	body.Approvals, body.Attachment = held, t.Options.Attachment
	return body, err
}

// deliver queues the answer for where it was asked. Held calls of unattended work reach their person in any case.
func (r *run) deliver(ctx context.Context, tx *db.Tx, body outbox.Body) error {
	m := outbox.Message{Destination: r.Turn.ReplyTo, ConversationID: r.Conversation.ID, TurnID: r.Turn.ID, Body: body, Label: r.Conversation.Label.Join(r.Turn.Label.Marks())}
	if m.Destination == "" && r.Turn.Unattended && len(body.Approvals) > 0 && r.Turn.PersonID != 0 {
		m.Destination = outbox.ToPerson(r.Turn.PersonID)
		m.Body = outbox.Body{Text: "Work that I am doing for you waits for your approval.", Approvals: body.Approvals}
	}
	if m.Destination == "" || m.Body.Text == "" && len(body.Approvals) == 0 {
		return nil
	}
	return r.e.outbox.Add(ctx, tx, m)
}

// passagesInstead is the answer when no model is connected: what was found, and how to get more.
func (r *run) passagesInstead(ctx context.Context, failure error) string {
	const most = 4
	notice := r.e.Explain(failure).Error() + " You can also connect one on Cabinet's first page, which `cabinet open` shows. Until then I cannot write an answer."
	sources, _ := r.e.sources.List(ctx, r.Caller.Clearance, r.Turn.Outcome.Given)
	sources = sources[:min(most, len(sources))]
	r.Turn.Outcome.Given, r.Turn.Outcome.Cited = ids(sources), ids(sources)
	return phrase.Paragraphs(notice, Passages(sources))
}

// Passages quotes the sources that stand in for an answer when no model is connected.
func Passages(sources []source.Source) string {
	const longest = 600
	if len(sources) == 0 {
		return ""
	}
	parts := []string{"These passages match your question best:"}
	for _, src := range sources {
		quote := strings.Join(strings.Fields(untrusted.Excerpt(src.Text, longest)), " ")
		parts = append(parts, fmt.Sprintf("%s [%s]\n> %s", Place(src), src.Ref(), quote))
	}
	return strings.Join(parts, "\n\n")
}
