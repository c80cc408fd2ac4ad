package watch

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/scenario"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// A Correction is all that was found to be out of date at one time, as one reader may see it.
type Correction struct {
	ID      int64
	Date    time.Time
	Changes []Change
	Holders []Holder
	// Label has the marks of the new values.
	Label access.Label
}

// The kinds of holder. The values are public.
const (
	Answer      = "answer"
	Deliverable = "deliverable"
	Decision    = "decision"
	Scenario    = "scenario"
	Message     = "message"
)

// A Holder is a record that holds old figures.
type Holder struct {
	Kind, ID string
	Title    string
	Link     string // the path of its page, if it has one
	// Recipients are those who received a message.
	Recipients []string
	Figures    []OldFigure

	finding lineage.Ref
}

// Holds reports whether the record has a figure that rests on a change.
func (h Holder) Holds(change Change) bool {
	return slices.ContainsFunc(h.Figures, func(f OldFigure) bool {
		return slices.ContainsFunc(f.News, func(i int) bool { return f.Changes[i].sameAs(change) })
	})
}

// Name words the record: "Message to Ada Lovelace" or "Decision: Hire two engineers".
func (h Holder) Name() string {
	name := strings.ToUpper(h.Kind[:1]) + h.Kind[1:]
	if len(h.Recipients) > 0 {
		name += " to " + strings.Join(h.Recipients, ", ")
	}
	return strings.TrimSuffix(name+": "+h.Title, ": ")
}

// Path returns the address of the correction's page.
func (c Correction) Path() string { return fmt.Sprint("/app/corrections/", c.ID) }

// Summary counts what holds old figures: "1 deliverable, 2 answers".
func (c Correction) Summary() string {
	var counts []string
	for _, kind := range []string{Deliverable, Message, Decision, Scenario, Answer} {
		n := len(slices.DeleteFunc(slices.Clone(c.Holders), func(h Holder) bool { return h.Kind != kind }))
		if n > 0 {
			counts = append(counts, phrase.Count(n, kind))
		}
	}
	return strings.Join(counts, ", ")
}

// Headline words the first change, and counts the others.
func (c Correction) Headline() string {
	if more := len(c.Changes) - 1; more > 0 {
		return fmt.Sprintf("%s (and %d more)", c.Changes[0], more)
	}
	return c.Changes[0].String()
}

// Corrections returns those since a time of which the clearance may know, the newest first.
func (s *Service) Corrections(ctx context.Context, c access.Clearance, since time.Time, limit int) ([]Correction, error) {
	ids, err := db.All(ctx, s.DB, db.Column[int64], `SELECT DISTINCT correction FROM findings
		WHERE made_at >= $1 AND `+c.SQL("findings")+` ORDER BY correction DESC`, since)
	if err != nil {
		return nil, err
	}
	var all []Correction
	for _, id := range ids {
		if len(all) == limit {
			break
		}
		found, err := s.Correction(ctx, c, id)
		if fault.UnlessGone(err) != nil {
			return nil, err
		} else if err == nil {
			all = append(all, found)
		}
	}
	return all, nil
}

// Correction returns one correction. It is not found by a reader who sees none of its holders.
func (s *Service) Correction(ctx context.Context, c access.Clearance, id int64) (Correction, error) {
	all, err := findings(ctx, s.DB, `correction = $1 AND `+c.SQL("findings")+` ORDER BY id`, id)
	if err != nil {
		return Correction{}, err
	}
	correction := Correction{ID: id}
	places := map[[2]string]int{}
	for _, f := range all {
		news := f.news()
		if len(news) == 0 {
			continue
		}
		holders, err := s.describe(ctx, c, f)
		if fault.UnlessGone(err) != nil {
			return Correction{}, err
		} else if err != nil || len(holders) == 0 {
			continue
		}
		correction.Date, correction.Label = f.madeAt, correction.Label.Join(f.label.Marks())
		correction.addChanges(news)
		for _, h := range holders {
			key := [2]string{h.Kind, h.ID}
			if _, isListed := places[key]; !isListed {
				h.finding, places[key] = f.ref(), len(correction.Holders)
				correction.Holders = append(correction.Holders, h)
			}
			correction.Holders[places[key]].addFigures(news)
		}
	}
	if len(correction.Holders) == 0 {
		return Correction{}, fault.NotFound("There is no such correction, or nothing that it touches is shared with you.")
	}
	order := []string{Deliverable, Message, Decision, Scenario, Answer}
	slices.SortStableFunc(correction.Holders, func(a, b Holder) int {
		return slices.Index(order, a.Kind) - slices.Index(order, b.Kind)
	})
	return correction, nil
}

func (c *Correction) addChanges(figures []OldFigure) {
	for _, f := range figures {
		for _, i := range f.News {
			if !slices.ContainsFunc(c.Changes, f.Changes[i].sameAs) {
				c.Changes = append(c.Changes, f.Changes[i])
			}
		}
	}
}

// addFigures lists each figure once, however many times or versions repeat it.
func (h *Holder) addFigures(figures []OldFigure) {
	for _, f := range figures {
		isListed := func(other OldFigure) bool {
			return other.String() == f.String() && slices.Equal(other.Changes, f.Changes)
		}
		if !slices.ContainsFunc(h.Figures, isListed) {
			h.Figures = append(h.Figures, f)
		}
	}
}

const longestTitle = 120

// describe returns the records that a finding is about, as far as the clearance may see them.
func (s *Service) describe(ctx context.Context, c access.Clearance, f finding) ([]Holder, error) {
	id := f.holder.Number()
	switch f.holder.Kind {
	case deliverable.Kind:
		return s.describeDeliverable(ctx, c, f)
	case lineage.Answer:
		return s.describeAnswer(ctx, c, id)
	case lineage.Message:
		return s.describeMessage(ctx, c, id)
	case scenario.Kind:
		sc, err := s.Scenarios.Get(ctx, c, id)
		return []Holder{{Kind: Scenario, ID: f.holder.ID, Title: sc.Name, Link: sc.Path()}}, err
	}
	m, err := s.Memory.Get(ctx, c, id)
	if err != nil || m.Kind != memory.Decision {
		return nil, err // a note shows its new values, and nobody need act on it
	}
	return []Holder{{Kind: Decision, ID: f.holder.ID, Title: untrusted.Line(m.Summary, longestTitle), Link: decisionPath(id)}}, nil
}

func decisionPath(id int64) string { return fmt.Sprint("/app/decisions/decisions/", id) }

func (s *Service) describeAnswer(ctx context.Context, c access.Clearance, id int64) ([]Holder, error) {
	t, err := s.Conversations.GetTurn(ctx, c, id)
	if err != nil || t.Withdrawn || t.Owner.RunID != "" { // a workflow's step is the working of its deliverable
		return nil, err
	}
	talk, err := s.Conversations.Get(ctx, c, t.ConversationID)
	if err != nil || talk.ParentID != "" { // and a consultation that of an answer
		return nil, err
	}
	title := t.Input
	if t.Options.Machine {
		title = talk.Title
	}
	link := "/app/chat/" + url.PathEscape(talk.ID)
	return []Holder{{Kind: Answer, ID: fmt.Sprint(id), Title: untrusted.Line(title, longestTitle), Link: link}}, nil
}

func (s *Service) describeMessage(ctx context.Context, c access.Clearance, id int64) ([]Holder, error) {
	m, err := s.Outbox.Load(ctx, id)
	if err != nil || !c.Sees(m.Label) && !s.Wrote(ctx, c, m.Message) {
		return nil, err
	}
	title := untrusted.Line(cmp.Or(m.Body.Subject, m.Body.Text), longestTitle)
	recipient := s.Recipient(ctx, cmp.Or(m.SentTo, m.Destination))
	return []Holder{{Kind: Message, ID: fmt.Sprint(id), Title: title, Recipients: []string{recipient}}}, nil
}
