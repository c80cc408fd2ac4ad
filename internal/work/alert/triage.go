package alert

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/tool"
)

// budgetShare is the part of budget.dailyUsd that triage may spend, so that a flood of mail cannot silence the Executive.
const budgetShare = 0.25

type triageJob struct {
	ID int64 `json:"id"`
}

func (triageJob) Kind() string { return "triage" }

func (s *Service) triage(ctx context.Context, job queue.Job[triageJob]) error {
	const admitted = `id = $1 AND status = 'triaging'`
	found, err := where(ctx, s.DB, admitted, job.Args.ID)
	if err != nil || len(found) == 0 {
		return err
	}
	event := found[0]
	readers, err := s.readers(ctx, event.Label)
	if err != nil {
		return err
	}
	v, failure := s.judge(ctx, event, readers)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return s.write(ctx, func(tx *db.Tx) error {
		found, err := where(ctx, tx, admitted, event.ID)
		if err != nil || len(found) == 0 {
			return err
		}
		a := found[0]
		switch {
		case a.Label != event.Label: // the verdict was written for other readers
			a.Status = Waiting
			s.Queue.Wake(tx, admitting)
			return save(ctx, tx, a)
		case failure != nil:
			return s.keep(ctx, tx, a, failure)
		}
		a.level, a.Label = readers.Level, a.Label.At(readers.Level)
		return s.conclude(ctx, tx, v.applyTo(a))
	})
}

// readers returns a clearance that covers only what everyone who sees the label may see.
func (s *Service) readers(ctx context.Context, label access.Label) (access.Clearance, error) {
	if label.Visibility == access.Team {
		return access.Clearance{Level: access.LevelTeam}, nil
	}
	if label.Visibility == access.Leadership && label.OwnerID == 0 {
		return access.Clearance{Level: access.LevelLeadership}, nil
	}
	holder, err := s.People.Get(ctx, label.OwnerID)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return access.Clearance{}, err
	}
	if label.Visibility == access.Leadership {
		return access.Clearance{Level: max(holder.Clearance().Level, access.LevelTeam)}, nil
	}
	return holder.Clearance(), nil
}

var errOff = fault.Unavailable("Triage is switched off (alerts.enabled).")

func (s *Service) judge(ctx context.Context, a Alert, readers access.Clearance) (verdict, error) {
	settings := s.Settings()
	if !settings.Alerts.Enabled {
		return verdict{}, errOff
	}
	question, err := s.question(ctx, a, readers)
	if err != nil {
		return verdict{}, err
	}
	reply, err := s.Model.Complete(ctx, llm.Request{
		Models: s.with.FastModels(), System: []string{instructions, s.Company.Prompt(readers)}, Messages: []llm.Message{llm.UserText(question)},
		MaxTokens: 4096, Effort: "low", OneOff: true,
		Tools: []llm.ToolSpec{{Name: verdictTool, Description: "Say whether the event deserves an alert, and word it.", Schema: tool.SchemaOf[verdict]()}},
		Account: llm.Account{
			Agent: "triage", Cause: "triage", PersonID: readers.PersonID,
			Scope: "triage on " + s.Clock.Now().UTC().Format(time.DateOnly), ScopeUSD: budgetShare * settings.Budget.DailyUSD,
		},
	}, nil)
	if errors.Is(err, budget.ErrSpent) {
		return verdict{}, fault.Limited("The budget is spent. Triage may use a quarter of budget.dailyUsd.")
	} else if err != nil {
		return verdict{}, err
	}
	return parseVerdict(reply.Message)
}

// keep shows an event as it came. Nobody's phone rings for it; the owner hears once a day that triage fails.
func (s *Service) keep(ctx context.Context, tx *db.Tx, a Alert, failure error) error {
	a.Status, a.Untriaged, a.Reason = Unread, true, s.engine.Explain(failure)
	a.Headline, a.Body = a.Title(), turn.Excerpt(a.Text, 500)
	if err := save(ctx, tx, a); err != nil {
		return err
	}
	s.record(ctx, tx, a, "triage", "untriaged")
	if errors.Is(failure, errOff) || errors.Is(failure, llm.ErrNoModel) {
		return nil
	}
	owner, err := s.People.OwnerTx(ctx, tx)
	if err != nil {
		return err
	}
	return s.Outbox.Notify(ctx, tx, owner.ID, "untriaged:"+s.Clock.Now().UTC().Format(time.DateOnly),
		"An event could not be triaged, and is listed among the alerts as it came. "+s.with.Literal(a.Reason))
}

// conclude stores a judged event: as nothing to report, as a repeat of an open alert, or as a new one.
func (s *Service) conclude(ctx context.Context, tx *db.Tx, a Alert) error {
	if a.Status == Unread {
		if err := s.merge(ctx, tx, &a); err != nil {
			return err
		}
	}
	if err := save(ctx, tx, a); err != nil {
		return err
	}
	s.record(ctx, tx, a, "triage", string(a.Status))
	if a.Status == Unread {
		return s.hold(ctx, tx, a)
	}
	_, err := tx.Exec(ctx, `UPDATE alerts SET event_text = '' WHERE id = $1 AND passing`, a.ID)
	return err
}

// merge counts an event towards the open alert of the same matter and readers. One that is graver
// stays an alert of its own: no text is copied, so each alert still goes when its own source does.
func (s *Service) merge(ctx context.Context, tx *db.Tx, a *Alert) error {
	found, err := where(ctx, tx, isOpen+` AND dedup_key = $1 AND dedup_key <> '' AND visibility = $2 AND (owner_id = $3 OR visibility = 'team')
		AND `+gravestLast+` >= $4 ORDER BY id DESC LIMIT 1`, a.DedupKey, a.Label.Visibility, a.Label.OwnerID, a.Severity.rank())
	if err != nil || len(found) == 0 {
		return err
	}
	open := found[0]
	open.Occurrences, open.LastSeenAt = open.Occurrences+1, s.Clock.Now()
	a.Status, a.MergedInto = Merged, open.ID
	s.announce(tx, open.Label, Change{ID: open.ID})
	return save(ctx, tx, open)
}

// record audits and announces what became of an alert.
func (s *Service) record(ctx context.Context, tx *db.Tx, a Alert, actor, outcome string) {
	s.Audit.RecordTx(ctx, tx, audit.Event{
		Type: audit.Alert, ConversationID: a.ConversationID, Actor: actor, Label: a.Label,
		Summary: fmt.Sprintf("Alert %d from %s: %s", a.ID, a.Source, outcome),
		Details: map[string]any{"alert_id": a.ID, "source": a.Source, "severity": a.Severity, "outcome": outcome},
	})
	s.announce(tx, a.Label, Change{ID: a.ID})
}
