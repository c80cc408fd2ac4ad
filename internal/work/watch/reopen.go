package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/alert"
)

// A reopening says why a decision waits to be reaffirmed or superseded.
type reopening struct {
	id, decisionID int64
	reason         string
	findingID      int64
	alertID        int64
	label          access.Label
	madeAt         time.Time
}

func (r reopening) ref() lineage.Ref { return reopeningKind.Ref(r.id) }

func reopenings(ctx context.Context, q db.Querier, condition string, args ...any) ([]reopening, error) {
	return db.All(ctx, q, func(row db.Row) (r reopening, err error) {
		err = row.Scan(&r.id, &r.decisionID, &r.reason, &r.alertID, &r.label, db.Time(&r.madeAt))
		return r, err
	}, `SELECT id, decision_id, reason, alert_id, label, made_at FROM reopenings WHERE `+condition+` ORDER BY id`, args...)
}

// reopenFor reopens a decision of whose figures a finding has news.
func (s *Service) reopenFor(ctx context.Context, tx *db.Tx, f finding) error {
	m, err := s.Memory.Load(ctx, tx, f.holder.Number())
	if err != nil || m.Kind != memory.Decision {
		return fault.UnlessGone(err)
	}
	reason := "A figure that it used has changed: " + listed(f.news()) + "."
	return s.reopen(ctx, tx, m, reopening{reason: reason, label: f.label, findingID: f.id}, f.files)
}

// listed words some old figures with their new values. It quotes no file, so it is safe in any prompt.
func listed(figures []OldFigure) string {
	var texts []string
	for _, f := range figures {
		texts = collect.Distinct(texts, f.String())
	}
	return strings.Join(texts, "; ")
}

// reopen marks a decision as open and raises one alert, unless all who may know the reason know it to be open already.
func (s *Service) reopen(ctx context.Context, tx *db.Tx, m memory.Memory, r reopening, from []lineage.Ref) error {
	if err := tx.Lock(ctx, "reopenings"); err != nil {
		return err
	}
	r.label = anyColleague.Join(r.label)
	r.label.Tainted = false
	readers := m.Label.Join(r.label)
	open, err := reopenings(ctx, tx, `decision_id = $1`, m.ID)
	if err != nil || slices.ContainsFunc(open, func(other reopening) bool { return other.label.Covers(readers) }) {
		return err
	}
	err = tx.QueryRow(ctx, `INSERT INTO reopenings (decision_id, reason, finding_id, alert_id, label, made_at)
		VALUES ($1, $2, $3, 0, $4, $5) RETURNING id`, m.ID, r.reason, r.findingID, r.label, s.Clock.Now()).Scan(&r.id)
	if err != nil {
		return fmt.Errorf("reopen decision %d: %w", m.ID, err)
	}
	if err := s.link(ctx, tx, "reopenings", lineage.Node{Ref: r.ref(), Label: r.label}, collect.Distinct(from, m.Ref())); err != nil {
		return err
	}
	receipt, err := s.Alerts.Raise(ctx, tx, alert.Alert{
		Event: alert.Event{
			Source: "decision", ExternalID: fmt.Sprint(m.ID, "/", r.id), Subject: m.Name(),
			Label: readers, MadeFrom: []lineage.Ref{r.ref()},
		},
		Severity: alert.High, Headline: "Reopened: " + untrusted.Line(m.Summary, longestTitle),
		Body: r.reason + " Reaffirm it, or decide again.",
	})
	if err != nil {
		return err
	}
	s.announce(tx, readers)
	_, err = tx.Exec(ctx, `UPDATE reopenings SET alert_id = $2 WHERE id = $1`, r.id, receipt.ID)
	return err
}

// Reaffirm records that a reopened decision stands, and closes its alert.
func (s *Service) Reaffirm(ctx context.Context, by people.Person, decisionID int64) error {
	c := by.Clearance()
	m, err := s.Memory.Get(ctx, c, decisionID)
	switch {
	case err != nil:
		return err
	case !m.MayChange(c):
		return fault.Forbidden("Only the person whose decision this is, or leadership, may reaffirm it.")
	case !m.Reopened:
		return fault.Conflict("This decision has not been reopened, so there is nothing to reaffirm.")
	}
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		open, err := reopenings(ctx, tx, `decision_id = $1 AND `+c.SQL("reopenings"), m.ID)
		if err != nil {
			return err
		}
		for _, r := range open {
			if err := s.Alerts.Resolve(ctx, tx, r.alertID, by.Name); err != nil {
				return err
			}
			if err := lineage.Table("reopenings").Erase(ctx, tx, r.ref()); err != nil {
				return err
			}
		}
		s.record(ctx, tx, by, m.Label, "Reaffirmed "+m.Name(), map[string]any{"memory_id": m.ID})
		return nil
	})
}

// footing is the memory store's FootingFunc.
func (s *Service) footing(ctx context.Context, c access.Clearance, memories []memory.Memory) error {
	const batchSize = 200
	for batch := range slices.Chunk(memories, batchSize) {
		ids, refs := make([]int64, len(batch)), make([]lineage.Ref, len(batch))
		for i, m := range batch {
			ids[i], refs[i] = m.ID, m.Ref()
		}
		inIDs, idArgs := db.In(nil, ids)
		inRefs, refArgs := db.In(nil, refs)
		open, openErr := reopenings(ctx, s.DB, `decision_id IN `+inIDs+` AND `+c.SQL("reopenings"), idArgs...)
		limits, limitsErr := conditions(ctx, s.DB, `decision_id IN `+inIDs, idArgs...)
		found, err := findings(ctx, s.DB, `holder IN `+inRefs+` AND `+c.SQL("findings")+` ORDER BY id DESC`, refArgs...)
		if err := errors.Join(openErr, limitsErr, err); err != nil {
			return err
		}
		for i := range batch {
			m := &batch[i]
			remarkOnReopenings(m, open)
			remarkOnFigures(m, found)
			remarkOnConditions(m, c, limits)
		}
	}
	return nil
}

func remarkOnReopenings(m *memory.Memory, open []reopening) {
	for _, r := range open {
		if r.decisionID != m.ID || m.SupersededBy != 0 {
			continue
		}
		m.Reopened = true
		text := fmt.Sprintf("Reopened on %s. %s It is not settled until someone reaffirms or supersedes it.",
			r.madeAt.UTC().Format("2 January 2006"), r.reason)
		remark := memory.Remark{About: memory.AboutReopening, Text: text, Label: r.label, From: []lineage.Ref{r.ref()}}
		m.Remarks = append(m.Remarks, remark)
	}
}

// remarkOnFigures gives the new values that no reopening has given. The findings come newest first.
func remarkOnFigures(m *memory.Memory, found []finding) {
	i := slices.IndexFunc(found, func(f finding) bool { return f.holder == m.Ref() })
	if i < 0 {
		return
	}
	f, text := found[i], m.Text()
	figures := slices.DeleteFunc(slices.Clone(f.figures), func(old OldFigure) bool {
		isSaid := slices.ContainsFunc(m.Remarks, func(r memory.Remark) bool { return strings.Contains(r.Text, old.String()) })
		return isSaid || !strings.Contains(text, old.Text)
	})
	if len(figures) > 0 {
		f.label.Tainted = false
		remark := memory.Remark{Text: "Since corrected: " + listed(figures) + ".", Label: f.label, From: []lineage.Ref{f.ref()}}
		m.Remarks = append(m.Remarks, remark)
	}
}

func remarkOnConditions(m *memory.Memory, c access.Clearance, limits []Condition) {
	for _, cond := range limits {
		if cond.DecisionID != m.ID || m.SupersededBy != 0 || !cond.Confirmed && !m.MayChange(c) {
			continue
		}
		lead := "Condition: "
		if !cond.Confirmed {
			m.Unconfirmed = true
			lead = "Condition, watched once you confirm it: "
		}
		m.Remarks = append(m.Remarks, memory.Remark{About: memory.AboutCondition, Text: lead + cond.Words + "."})
	}
}
