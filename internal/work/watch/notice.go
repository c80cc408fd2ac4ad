package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/brief"
)

// mostInNotice is how many changes, and how many holders, a notice spells out.
const mostInNotice = 10

// tell gives each colleague one notice of what they may see of a correction.
func (s *Service) tell(ctx context.Context, id int64) error {
	found, err := findings(ctx, s.DB, `correction = $1 LIMIT 1`, id)
	if err != nil || len(found) == 0 {
		return err
	}
	var staff []people.Person
	err = s.DB.Write(ctx, func(tx *db.Tx) (err error) {
		staff, err = s.People.Staff(ctx, tx)
		return err
	})
	if err != nil {
		return err
	}
	for _, person := range staff {
		correction, err := s.Correction(ctx, person.Clearance(), id)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		} else if err != nil {
			return err
		}
		err = s.DB.Write(ctx, func(tx *db.Tx) error {
			s.announce(tx, access.PrivateTo(person.ID))
			return s.Outbox.Add(ctx, tx, s.notice(person, correction))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) notice(to people.Person, c Correction) outbox.Message {
	m := outbox.Message{
		Key:         fmt.Sprintf("correction:%d:%d", c.ID, to.ID),
		Destination: outbox.ToPerson(to.ID),
		Label:       access.PrivateTo(to.ID).At(to.Clearance().Level).Join(c.Label),
	}
	lines := []string{"**Figures have changed**", ""}
	changes := c.Changes[:min(len(c.Changes), mostInNotice)]
	for _, change := range changes {
		lines = append(lines, "- "+s.Literal(strings.TrimSuffix(change.String()+" ("+change.From+")", " ()")))
	}
	lines = append(andMore(lines, len(c.Changes)), "", "**These hold the old ones**", "")
	for _, h := range c.Holders[:min(len(c.Holders), mostInNotice)] {
		lines = append(lines, "- "+s.Literal(h.Name()))
		m.From = append(m.From, lineage.Used(h.finding)...)
	}
	for _, change := range changes {
		i := slices.IndexFunc(c.Holders, func(h Holder) bool { return h.Holds(change) })
		m.From = append(m.From, lineage.Used(c.Holders[i].finding)...)
	}
	lines = append(andMore(lines, len(c.Holders)), "", "Nothing has been sent or rewritten. See "+s.URL()+c.Path())
	m.Body = outbox.Body{Subject: "Figures have changed", Text: strings.Join(lines, "\n"), Notice: true}
	return m
}

func andMore(lines []string, total int) []string {
	if total <= mostInNotice {
		return lines
	}
	return append(lines, fmt.Sprintf("- and %d more", total-mostInNotice))
}

// Gather adds to the day's facts the corrections of the last week, the reopened decisions, and the conditions in trouble.
func (s *Service) Gather(ctx context.Context, p people.Person, f *brief.Facts) error {
	const week, most = 7 * 24 * time.Hour, 5
	c := p.Clearance()
	corrections, err := s.Corrections(ctx, c, s.Clock.Now().Add(-week), most)
	for _, correction := range corrections {
		first := slices.IndexFunc(correction.Holders, func(h Holder) bool { return h.Holds(correction.Changes[0]) })
		f.Corrected = append(f.Corrected, brief.Item{
			Kind: "correction", ID: fmt.Sprint(correction.ID), URL: correction.Path(),
			Text: correction.Headline(), Note: "the old figures are in " + correction.Summary(),
			Ref: correction.Holders[first].finding, Label: correction.Label,
		})
	}
	return errors.Join(err, s.gatherReopened(ctx, c, f), s.gatherConditions(ctx, c, f))
}

func (s *Service) gatherReopened(ctx context.Context, c access.Clearance, f *brief.Facts) error {
	open, err := reopenings(ctx, s.DB, c.SQL("reopenings"))
	if err != nil {
		return err
	}
	listed := map[int64]bool{}
	for _, r := range open {
		m, err := s.Memory.Get(ctx, c, r.decisionID)
		if fault.UnlessGone(err) != nil {
			return err
		} else if err != nil || !m.Reopened || listed[m.ID] {
			continue
		}
		listed[m.ID] = true
		f.Reopened = append(f.Reopened, brief.Item{
			Kind: string(memory.Decision), ID: fmt.Sprint(m.ID), Stage: r.ref().String(),
			Text: untrusted.Line(m.Summary, longestTitle), Note: r.reason,
			Ref: r.ref(), Label: m.Label.Join(r.label),
		})
	}
	return nil
}

func (s *Service) gatherConditions(ctx context.Context, c access.Clearance, f *brief.Facts) error {
	all, err := s.Conditions(ctx, c)
	for _, cond := range all {
		item := brief.Item{Kind: "condition", ID: fmt.Sprint(cond.ID), URL: cond.Path(), Text: cond.Words, Label: cond.label.Marks()}
		switch {
		case !cond.Confirmed:
			item.Note, item.Stage = "a condition that waits for you to confirm it", "unconfirmed"
			f.Review = append(f.Review, item)
		case cond.State == Untested:
			item.Note, item.Stage = cond.Standing, string(Untested)
			f.Unchecked = append(f.Unchecked, item)
		case cond.State == Broken && cond.DecisionID == 0 && cond.GoalID == 0:
			item.Note, item.Stage = cond.Standing, fmt.Sprint(cond.breaches)
			f.Corrected = append(f.Corrected, item)
		}
	}
	return err
}
