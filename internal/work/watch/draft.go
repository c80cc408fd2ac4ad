package watch

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/work/publish"
)

// DraftCorrection writes a note of what has changed in the versions that were sent, as a deliverable of its own.
// It returns that with those who received the old figures, and sends nothing.
func (s *Service) DraftCorrection(ctx context.Context, by people.Person, id string) (publish.Document, []deliverable.Recipient, error) {
	c := by.Clearance()
	offer, err := s.Offer(ctx, c, id)
	if err != nil || len(offer.Recipients) == 0 {
		return publish.Document{}, nil, cmp.Or(err, fault.Conflict("No version with an old figure has been sent."))
	}
	d, err := s.Publisher.Store.Get(ctx, c, id)
	if err != nil {
		return publish.Document{}, nil, err
	}
	sendings, err := s.Publisher.Store.Sendings(ctx, c, id)
	if err != nil {
		return publish.Document{}, nil, err
	}
	draft := publish.Draft{From: lineage.Used(d.Ref())}
	var all []restatement
	for _, sending := range sendings {
		r, err := s.oldFiguresIn(ctx, by, d, sending.Edition.Version)
		if err != nil {
			return publish.Document{}, nil, err
		}
		for _, f := range r.figures {
			one := r.restatement(f)
			if !slices.ContainsFunc(all, func(other restatement) bool { return other.words == one.words }) {
				all = append(all, one)
			}
		}
	}
	var lines []string
	for _, one := range all {
		sources := []source.Source{one.source}
		if err := s.recordSources(ctx, sources); err != nil {
			return publish.Document{}, nil, err
		}
		draft.Sources = append(draft.Sources, sources[0].ID)
		lines = append(lines, one.words+" ["+sources[0].Ref()+"].")
	}
	if len(lines) == 0 {
		return publish.Document{}, nil, fault.Conflict("The new figures are not known, so write the correction yourself.")
	}
	draft.Text = "# Correction to " + d.Title + "\n\nSome figures that we sent you have since changed.\n\n- " +
		strings.Join(lines, "\n- ") + "\n\nPlease use these in place of the earlier ones."
	if slices.ContainsFunc(offer.Sent, func(p Passage) bool { return p.Problem != "" }) {
		draft.Text += "\n\n" + deliverable.NotesHeading + "\n\nSome figures that were sent cannot be recomputed. Check them by hand."
	}
	doc, err := s.Publisher.Create(ctx, by, draft)
	return doc, offer.Recipients, err
}

// A restatement words one new figure for someone who has the old one. Its source has both.
type restatement struct {
	words  string
	source source.Source
}

func (r redone) restatement(f OldFigure) restatement {
	at := slices.IndexFunc(r.report.Figures, func(sent figure.Figure) bool { return sent.Start == f.Start })
	now, was := f.fact, *r.report.Figures[at].Fact
	subject, name := nameOf(f, was)
	now.Subject, was.Subject, was.Column = subject, subject, source.BeforeRestatement
	words := fmt.Sprintf("%s: %s, restated from %s", phrase.Capital(name), f.Now, f.Text)
	both := source.Source{Kind: source.Calculation, Title: phrase.Capital(name), Text: words + ".", From: r.files, Label: r.label}
	return restatement{words, both.WithFacts(now, was)}
}

// nameOf says what a figure is to a reader who does not have its sentence, and returns the subject within those words.
func nameOf(f OldFigure, fact source.Fact) (subject []string, name string) {
	named := func(of source.Fact) string { return Change{Subject: subjectOf(of), Period: of.Period}.Name() }
	switch {
	case fact.Scenario == "variance":
		return fact.Subject, named(fact) + ", against budget"
	case len(fact.Subject) > 0 || fact.Column != "":
		return fact.Subject, named(fact)
	}
	if len(fact.Inputs) == 2 && strings.Contains(fact.Formula, "−") {
		later, earlier := fact.Inputs[0], fact.Inputs[1]
		switch {
		case earlier.Period == later.Period && earlier.Scenario == "budget":
			return later.Subject, named(later) + ", against budget"
		case earlier.Period != later.Period && areOfOneRow(later, earlier):
			return later.Subject, named(later) + ", change since " + phrase.Period(earlier.Period)
		}
	}
	return []string{f.Changes[0].Subject}, "A figure calculated from " + f.Changes[0].Name()
}

var columnLetters = regexp.MustCompile(`[A-Z]+(\d+)$`)

// areOfOneRow goes by the place too, since the books and their file have different names for one row.
func areOfOneRow(a, b source.Fact) bool {
	row := func(f source.Fact) string { return f.Origin + columnLetters.ReplaceAllString(f.Place, "$1") }
	return a.Name() == b.Name() || a.Place != "" && row(a) == row(b)
}
