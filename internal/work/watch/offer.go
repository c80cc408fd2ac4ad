package watch

import (
	"context"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/publish"
	"github.com/cabinet/cabinet/internal/work/publish/proof"
	"github.com/cabinet/cabinet/internal/work/watch/revise"
)

// An Offer is what can be done about a deliverable's old figures.
type Offer struct {
	// Figures are those of the latest version, each with its sentence, which may no longer be true.
	Figures []Passage
	// Rewrite are the sentences of a corrected version in which code replaced a figure, and that nobody has changed since.
	Rewrite []string
	// Sent are the old figures of the versions that were sent, and Recipients those who have them.
	Sent       []Passage
	Recipients []deliverable.Recipient
}

// A Passage is an old figure in its sentence.
type Passage struct {
	OldFigure
	Sentence string
}

// Replaceable reports whether code knows the new value of any figure of the latest version.
func (o Offer) Replaceable() bool {
	return slices.ContainsFunc(o.Figures, func(p Passage) bool { return p.Problem == "" })
}

func passagesOf(text string, figures []OldFigure) []Passage {
	passages := make([]Passage, len(figures))
	for i, f := range figures {
		passages[i] = Passage{f, proof.Readable(proof.Sentence(text, f.Start, f.End))}
	}
	return passages
}

// Offer returns what a reader may do about a deliverable's old figures. It is empty if there are none.
func (s *Service) Offer(ctx context.Context, c access.Clearance, id string) (Offer, error) {
	var offer Offer
	doc, err := s.Publisher.Read(ctx, c, id, 0)
	if err != nil {
		return offer, err
	}
	old, err := s.OldFigures(ctx, c, doc.Deliverable.Ref(), doc.Number)
	if err != nil {
		return offer, err
	}
	offer.Figures, offer.Rewrite = passagesOf(doc.Text, old), toRewrite(doc)
	sendings, err := s.Publisher.Store.Sendings(ctx, c, id)
	if err != nil {
		return offer, err
	}
	for _, sending := range sendings {
		old, err := s.OldFigures(ctx, c, doc.Deliverable.Ref(), sending.Edition.Version)
		if err != nil {
			return offer, err
		} else if len(old) == 0 {
			continue
		}
		sent, err := s.Publisher.Store.Version(ctx, s.DB, doc.Deliverable, sending.Edition.Version)
		if err != nil {
			return offer, err
		}
		offer.addSending(sending, passagesOf(sent.Text, old))
	}
	return offer, nil
}

func (o *Offer) addSending(sending deliverable.Sending, passages []Passage) {
	for _, passage := range passages {
		isListed := func(other Passage) bool { return other.Sentence == passage.Sentence && other.Text == passage.Text }
		if !slices.ContainsFunc(o.Sent, isListed) {
			o.Sent = append(o.Sent, passage)
		}
	}
	for _, to := range sending.Recipients {
		isListed := func(other deliverable.Recipient) bool { return other.PersonID == to.PersonID }
		if to.Status != outbox.Failed && !slices.ContainsFunc(o.Recipients, isListed) {
			o.Recipients = append(o.Recipients, to)
		}
	}
}

// rewriteHeading opens the sentences to reread among a corrected version's notes, which no recipient gets.
const rewriteHeading = "Figures were replaced in these sentences. Check that their words still hold:"

func toRewrite(doc publish.Document) (sentences []string) {
	_, list, _ := strings.Cut(doc.AuthorNotes, rewriteHeading)
	text := proof.WithoutCitations(doc.Text)
	for line := range strings.Lines(list) {
		sentence, isItem := strings.CutPrefix(strings.TrimSpace(line), "- ")
		if isItem && strings.Contains(text, sentence) {
			sentences = collect.Distinct(sentences, proof.Readable(sentence))
		}
	}
	return sentences
}

// oldFiguresIn works a version's figures out afresh, as a person sees them, with a source for each new value that has yet to be recorded.
func (s *Service) oldFiguresIn(ctx context.Context, by people.Person, d deliverable.Deliverable, number int64) (redone, error) {
	var r redone
	var err error
	if r.text, r.report, err = s.Publisher.AsChecked(ctx, d, number); err != nil {
		return r, err
	}
	p, err := s.newPass(ctx)
	if err != nil {
		return r, err
	}
	v, err := p.viewOf(ctx, by.Clearance())
	if err != nil {
		return r, err
	}
	if r.finding, err = v.reassess(ctx, holder{text: r.text, figures: r.report.Figures}); err != nil {
		return r, err
	}
	r.figures = slices.DeleteFunc(r.figures, func(f OldFigure) bool { return f.Problem != "" })
	for _, f := range r.figures {
		src := source.Source{Kind: source.Calculation, Title: "Corrected figure", From: r.files, Label: r.label}
		src.Text = f.Text + " is now " + revise.Written(f.fact, f.fact.Value) + "."
		if f.fact.Origin != "" && f.fact.Formula == "" {
			src.Kind, src.Title, src.Location = source.Document, f.fact.Document, f.fact.Place
			src.Origin, src.Version = f.fact.Origin, f.fact.Version
			src.Text = subjectOf(f.fact) + " | " + f.fact.Period + " | " + revise.Written(f.fact, f.fact.Value)
		}
		r.sources = append(r.sources, src.WithFacts(f.fact))
	}
	return r, nil
}

// recordSources gives the sources their ids.
func (s *Service) recordSources(ctx context.Context, sources []source.Source) error {
	return s.DB.Write(ctx, func(tx *db.Tx) error { return s.Sources.Record(ctx, tx, sources) })
}

// A redone text has the old figures whose new values are known, and a source for each.
type redone struct {
	text   string
	report figure.Report
	finding
	sources []source.Source
}

func (r redone) sourceIDs() []int64 {
	ids := make([]int64, len(r.sources))
	for i, src := range r.sources {
		ids[i] = src.ID
	}
	return ids
}

// corrected returns the text with the new figures, each of which cites its own source, and the sentences that they are in.
func (r redone) corrected() (text string, sentences []string) {
	var b strings.Builder
	var ends []int
	done := 0
	for i, f := range r.figures {
		if f.Start < done {
			continue
		}
		before := r.text[done:f.Start]
		if strings.HasPrefix(f.fact.Value, "-") {
			before = strings.TrimSuffix(before, "+") // which is no part of the figure
		}
		b.WriteString(before + f.Now)
		ends = append(ends, b.Len())
		// A citation goes after the words that belong to the figure, such as a closing bracket or its bold mark.
		tail := len(r.text[f.End:]) - len(strings.TrimLeft(r.text[f.End:], "*_)"))
		b.WriteString(r.text[f.End:f.End+tail] + " [" + r.sources[i].Ref() + "]")
		done = f.End + tail
	}
	text = b.String() + r.text[done:]
	for _, end := range ends {
		sentences = collect.Distinct(sentences, proof.Sentence(text, end, end))
	}
	for _, ref := range r.spentCitations() {
		text = strings.NewReplacer(" ["+ref+"]", "", "["+ref+"]", "").Replace(text)
	}
	return text, sentences
}

// spentCitations returns the sources that gave only figures which have been replaced.
func (r redone) spentCitations() (refs []string) {
	var kept []string
	for _, f := range r.report.Figures {
		if slices.ContainsFunc(r.figures, func(old OldFigure) bool { return old.Start == f.Start }) {
			refs = collect.Distinct(refs, f.Source)
		} else {
			kept = append(kept, f.Source)
		}
	}
	return slices.DeleteFunc(refs, func(ref string) bool { return ref == "" || slices.Contains(kept, ref) })
}

// MakeCorrectedVersion adds a version in which code has replaced the old figures. Its notes list the sentences to reread.
func (s *Service) MakeCorrectedVersion(ctx context.Context, by people.Person, id string) (publish.Document, error) {
	doc, err := s.Publisher.Read(ctx, by.Clearance(), id, 0)
	if err != nil {
		return doc, err
	}
	r, err := s.oldFiguresIn(ctx, by, doc.Deliverable, doc.Number)
	switch {
	case err != nil:
		return doc, err
	case len(r.figures) == 0:
		return doc, fault.Conflict("The latest version has no old figure whose new value is known. Edit it, or ask for changes.")
	case !r.label.Covers(doc.Deliverable.Label):
		return doc, fault.Conflict("The new figures are from a file that not all of this document's readers may see. " +
			"Share the file with them, or the document with fewer people.")
	}
	if err := s.recordSources(ctx, r.sources); err != nil {
		return doc, err
	}
	text, sentences := r.corrected()
	notes := strings.TrimSpace(doc.AuthorNotes + "\n\n" + rewriteHeading + "\n\n- " + strings.Join(sentences, "\n- "))
	return s.Publisher.Amend(ctx, by, id, publish.Amendment{
		Base: doc.Number, Text: text, AuthorNotes: &notes, Sources: r.sourceIDs(),
		Note: "Corrected for " + by.Name + ": " + untrusted.Line(listed(r.figures), 3*longestTitle),
	})
}
