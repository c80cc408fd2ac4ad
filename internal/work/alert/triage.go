package alert

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/untrusted"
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
	question, given, err := s.question(ctx, event, readers.For(event.Label))
	if err != nil {
		return err
	}
	v, failure := s.judge(ctx, event, question, readers)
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
		node, err := s.Lineage.Node(ctx, tx, a.Ref())
		if err != nil {
			return err
		}
		node.Label = node.Label.At(readers.Level)
		if a.Label, err = s.Lineage.Add(ctx, tx, node, lineage.Given(given...)...); err != nil {
			return err
		}
		return s.storeVerdict(ctx, tx, v.applyTo(a))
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

var errOff = fault.Notice{
	Code: "alerts_off", Cause: "The screening of events is switched off ({setting}).", Setting: "alerts.enabled",
}.Fault(fault.ErrUnavailable)

func (s *Service) judge(ctx context.Context, a Alert, question string, readers access.Clearance) (verdict, error) {
	settings := s.Settings()
	if !settings.Alerts.Enabled {
		return verdict{}, errOff
	}
	reply, err := s.Model.Complete(ctx, llm.Request{
		Models: s.FastModels(), System: []string{instructions, s.Company.Prompt(readers)}, Messages: []llm.Message{llm.UserText(question)},
		MaxTokens: 4096, Effort: "low", OneOff: true, Label: a.Label,
		Tools: []llm.ToolSpec{{Name: verdictTool, Description: "Say whether the event deserves an alert, and word it.", Schema: tool.SchemaOf[verdict]()}},
		Account: llm.Account{
			Agent: "triage", Cause: "triage", PersonID: readers.PersonID,
			Scope: "triage on " + s.Clock.Now().UTC().Format(time.DateOnly), ScopeUSD: budgetShare * settings.Budget.DailyUSD,
		},
	}, nil)
	if errors.Is(err, budget.ErrSpent) {
		return verdict{}, fault.Notice{
			Code: "budget_spent", Cause: "The budget is spent. Screening events may use a quarter of {setting}.", Setting: "budget.dailyUsd",
		}.Fault(fault.ErrLimited)
	} else if err != nil {
		return verdict{}, err
	}
	v, err := parseVerdict(reply.Message)
	given := []source.Source{
		{ID: 1, Kind: source.External, Title: a.Title(), Text: a.Subject + "\n" + a.Text},
		{ID: 2, Kind: source.Company, Title: "Company profile", Text: s.Company.Prompt(readers)},
	}
	for _, text := range []*string{&v.Headline, &v.Body, &v.SuggestedAction} {
		*text = markFailed(*text, given)
	}
	return v, err
}

// markFailed marks, in what triage wrote, the figures that its sources do not bear out.
func markFailed(text string, given []source.Source) string {
	report := figure.Check(figure.Input{Text: text, Sources: given})
	return figure.Mark(text, figure.Report{Figures: report.Repairs()})
}

// keep shows an event as it came, and after an outage has it judged again later.
// Nobody's phone rings for it; the owner hears once a day that triage fails.
func (s *Service) keep(ctx context.Context, tx *db.Tx, a Alert, failure error) error {
	a.Status, a.Untriaged, a.Reason = Unread, true, s.Engine.Explain(failure)
	a.Headline, a.Body = a.Title(), untrusted.Excerpt(a.Text, 500)
	if err := save(ctx, tx, a); err != nil {
		return err
	}
	s.record(ctx, tx, a, "triage", "untriaged")
	if errors.Is(failure, errOff) || errors.Is(failure, llm.ErrNoModel) {
		return nil
	}
	if age := s.Clock.Since(a.CreatedAt); llm.IsOutage(failure) && age < llm.UnattendedPatience {
		again := s.Clock.Now().Add(min(max(age, time.Minute), 30*time.Minute))
		if _, err := tx.Exec(ctx, `UPDATE alerts SET due_at = $2 WHERE id = $1`, a.ID, again); err != nil {
			return err
		}
		s.Queue.Wake(tx, admitting)
	}
	owner, err := s.People.OwnerTx(ctx, tx)
	if err != nil {
		return err
	}
	return s.Outbox.Notify(ctx, tx, owner.ID, "untriaged:"+s.Clock.Now().UTC().Format(time.DateOnly),
		a.Reason.After("An event could not be judged, and is listed among the alerts as it came."))
}

// storeVerdict stores a judged event: as nothing to report, as a repeat of an open alert, or as a new one.
func (s *Service) storeVerdict(ctx context.Context, tx *db.Tx, a Alert) error {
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
	found, err := where(ctx, tx, isOpen+` AND dedup_key = $1 AND dedup_key <> '' AND `+gravestLast+` >= $2 ORDER BY id DESC`,
		a.DedupKey, a.Severity.rank())
	found = slices.DeleteFunc(found, func(open Alert) bool { return !open.Label.Covers(a.Label) || !a.Label.Covers(open.Label) })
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
