package watch

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/work/watch/revise"
)

// A Change is one fact that has a new value, or whose new value cannot be found.
type Change struct {
	Subject  string `json:"subject"`
	Period   string `json:"period,omitempty"`
	Scenario string `json:"scenario,omitempty"`
	Old      string `json:"old"` // a decimal or a date, as in source.Fact
	New      string `json:"new,omitempty"`
	Currency string `json:"currency,omitempty"`
	Unit     string `json:"unit,omitempty"`
	Problem  string `json:"problem,omitempty"` // why there is no new value
	From     string `json:"from,omitempty"`    // the file or the person that gave the new one
	Cell     string `json:"cell,omitempty"`    // the document and the place of the old one, if it stands in one
}

// Name words what changed: "Revenue, October 2026".
func (c Change) Name() string {
	name := strings.TrimSuffix(c.Subject+", "+phrase.Period(c.Period), ", ")
	if c.Scenario != "" && c.Scenario != "actual" {
		name += " (" + c.Scenario + ")"
	}
	return name
}

// Written words one of the change's values.
func (c Change) Written(value string) string {
	return revise.Written(source.Fact{Currency: c.Currency, Unit: c.Unit}, value)
}

// String words the change: "Revenue, October 2026: from $146,350 to $134,350".
func (c Change) String() string {
	if c.Problem != "" {
		return fmt.Sprintf("%s: was %s, and cannot be recomputed, since %s", c.Name(), c.Written(c.Old), c.Problem)
	}
	return fmt.Sprintf("%s: from %s to %s", c.Name(), c.Written(c.Old), c.Written(c.New))
}

// sameAs reports whether two changes are one, whichever file gave the new value.
func (c Change) sameAs(other Change) bool {
	// The books have a name of their own for a cell, such as Revenue for "Total Income".
	if c.Cell != "" && c.Cell == other.Cell && c.Period == other.Period {
		return c.Old == other.Old && c.New == other.New
	}
	c.From = other.From
	return c == other
}

// An OldFigure is a figure of a text that is no longer right.
type OldFigure struct {
	Text string `json:"text"`
	// Start and End are its bytes in the text. They are equal for one that the text rests on without showing it.
	Start   int      `json:"start"`
	End     int      `json:"end"`
	Now     string   `json:"now,omitempty"`     // the new value, written as the old one was
	Problem string   `json:"problem,omitempty"` // why there is none
	Changes []Change `json:"changes"`           // of the facts that it rests on
	// Chart says that it is a chart, and Text its title.
	Chart bool `json:"chart,omitempty"`
	// News are the places, among Changes, of those that no earlier finding reported.
	News []int `json:"news,omitempty"`

	fact      source.Fact // as it is now
	wasMarked bool
}

// Reason says what has become of the figure, for someone who is reading it.
func (f OldFigure) Reason() string {
	if f.Problem != "" {
		return "It may be out of date, and cannot be recomputed: " + f.Problem + "."
	}
	return "This is an old value. It is now " + f.Now + "."
}

// String words the figure with its new value.
func (f OldFigure) String() string {
	if f.Chart {
		return "The chart “" + f.Text + "” must be drawn again"
	}
	if f.Problem != "" {
		return f.Text + " cannot be recomputed"
	}
	return f.Text + " is now " + f.Now
}

// A finding lists the old figures of one text. One that lists none says that the text is right again.
type finding struct {
	id         int64
	correction int64
	holder     lineage.Ref
	version    int64
	figures    []OldFigure
	files      []lineage.Ref
	label      access.Label
	madeAt     time.Time

	former []lineage.Ref // the versions that gave the old values; they are stored as edges only
}

func (f finding) ref() lineage.Ref { return findingKind.Ref(f.id) }

func (f *finding) add(old OldFigure, now outcome) {
	f.figures = append(f.figures, old)
	f.label = f.label.Join(now.label)
	f.files = collect.Distinct(f.files, now.files...)
	f.former = collect.Distinct(f.former, now.former...)
}

// news returns the figures that no earlier finding reported as they are now.
func (f finding) news() []OldFigure {
	return slices.DeleteFunc(slices.Clone(f.figures), func(old OldFigure) bool { return len(old.News) == 0 })
}

func findings(ctx context.Context, q db.Querier, condition string, args ...any) ([]finding, error) {
	return db.All(ctx, q, func(row db.Row) (f finding, err error) {
		err = row.Scan(&f.id, &f.correction, &f.holder, &f.version, db.JSON(&f.figures), db.JSON(&f.files), &f.label,
			db.Time(&f.madeAt))
		return f, err
	}, `SELECT id, correction, holder, version, figures, files, label, made_at FROM findings WHERE `+condition, args...)
}

// latestFinding returns the last finding about a text among those that meet a condition, or an empty one.
func latestFinding(ctx context.Context, q db.Querier, condition string, holder lineage.Ref, version int64) (finding, error) {
	found, err := findings(ctx, q, `holder = $1 AND version = $2 AND `+condition+` ORDER BY id DESC LIMIT 1`, holder, version)
	if err != nil || len(found) == 0 {
		return finding{}, err
	}
	return found[0], nil
}

// keep stores a finding unless the last one says the same, and reopens a decision that it is about.
func (s *Service) keep(ctx context.Context, tx *db.Tx, f finding) error {
	if err := tx.Lock(ctx, "findings"); err != nil {
		return err
	}
	earlier, err := latestFinding(ctx, tx, `TRUE`, f.holder, f.version)
	if err != nil {
		return err
	}
	if isSame := f.markNews(earlier); isSame {
		return s.followLabel(ctx, tx, earlier, f.label)
	}
	err = tx.QueryRow(ctx, `INSERT INTO findings (correction, holder, version, figures, files, label, made_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id`,
		f.correction, f.holder, f.version, db.JSON(f.figures), db.JSON(f.files), f.label, s.Clock.Now()).Scan(&f.id)
	if err != nil {
		return fmt.Errorf("store the old figures of %s: %w", f.holder, err)
	}
	from := slices.Concat(f.files, f.former, []lineage.Ref{f.holder})
	if err := s.link(ctx, tx, "findings", lineage.Node{Ref: f.ref(), Label: f.label}, from); err != nil {
		return err
	}
	if f.holder.Kind != lineage.Memory || len(f.news()) == 0 {
		return nil
	}
	return s.reopenFor(ctx, tx, f)
}

// markNews sets each figure's News, and reports whether the finding only repeats the earlier one.
func (f *finding) markNews(earlier finding) (isSame bool) {
	isSame = len(f.figures) == len(earlier.figures)
	for i := range f.figures {
		now := &f.figures[i]
		var was OldFigure
		for _, old := range earlier.figures {
			if old.Start == now.Start && old.Text == now.Text {
				was = old
			}
		}
		if was.Text != "" && was.Now == now.Now && (was.Problem == "") == (now.Problem == "") {
			continue
		}
		isSame = false
		if !now.wasMarked {
			now.News = unreported(now.Changes, was.Changes)
		}
	}
	return isSame
}

// unreported returns the places of the changes that are not among the reported ones. If all are, one
// that was reported has been undone, and the figure is news through those that remain.
func unreported(changes, reported []Change) (places []int) {
	for i, change := range changes {
		if !slices.ContainsFunc(reported, change.sameAs) {
			places = append(places, i)
		}
	}
	if len(places) == 0 && len(reported) > 0 {
		return unreported(changes, nil)
	}
	return places
}

// followLabel shows a finding, and the reopening that it led to, to those with whom its files have since been shared.
func (s *Service) followLabel(ctx context.Context, tx *db.Tx, f finding, label access.Label) error {
	if len(f.figures) == 0 || f.label.Covers(label) {
		return nil
	}
	open, err := reopenings(ctx, tx, `finding_id = $1`, f.id)
	if err != nil {
		return err
	}
	for _, r := range open {
		untainted := label
		untainted.Tainted = false
		if err := s.relabel(ctx, tx, "reopenings", r.ref(), untainted); err != nil {
			return err
		}
	}
	return s.relabel(ctx, tx, "findings", f.ref(), label)
}

// OldFigures returns those of a record's text that the clearance may know to be out of date.
// The caller must have made sure that it may see the record.
func (s *Service) OldFigures(ctx context.Context, c access.Clearance, ref lineage.Ref, version int64) ([]OldFigure, error) {
	f, err := latestFinding(ctx, s.DB, c.SQL("findings"), ref, version)
	return f.figures, err
}

// ReviseAnswer is Revise for an answer.
func (s *Service) ReviseAnswer(ctx context.Context, c access.Clearance, ref lineage.Ref, report *figure.Report) error {
	return s.Revise(ctx, c, ref, 0, report)
}

// Revise marks a report's old figures as stale, each with its new value as the reason.
func (s *Service) Revise(ctx context.Context, c access.Clearance, ref lineage.Ref, version int64, report *figure.Report) error {
	old, err := s.OldFigures(ctx, c, ref, version)
	for _, o := range old {
		// A report has a chart only if that was marked, and the copy of a document in a chat has no report.
		i, isListed := slices.BinarySearchFunc(report.Figures, o.Start, func(f figure.Figure, start int) int {
			return f.Start - start
		})
		overlaps := i > 0 && report.Figures[i-1].End > o.Start || i < len(report.Figures) && report.Figures[i].Start < o.End
		if !isListed && !overlaps {
			report.Figures = slices.Insert(report.Figures, i, figure.Figure{Text: o.Text, Start: o.Start, End: o.End})
		}
	}
	for i := range report.Figures {
		f := &report.Figures[i]
		j := slices.IndexFunc(old, func(o OldFigure) bool { return o.Start == f.Start && o.Text == f.Text })
		if j >= 0 {
			f.SetStatus(figure.Stale, old[j].Reason())
			f.Now = old[j].Now
		}
	}
	return err
}
