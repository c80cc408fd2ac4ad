package publish

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/publish/proof"
)

// A Document is one version of a deliverable, with its checked figures.
type Document struct {
	Deliverable deliverable.Deliverable
	deliverable.Version
	findings
	Sources []source.Source // those that the text uses and the reader may see
}

// findings are what a version's Check holds.
type findings struct {
	Report figure.Report `json:"report"`
	// Readings has the second reader's objection, or "", to each figure that it has read, by readingKey.
	Readings map[string]string `json:"readings,omitempty"`
	// Counts has how many rows each total covers, by countKey.
	Counts map[string]int `json:"counts,omitempty"`
}

// Read returns a version of a deliverable, or with 0 the latest. If its check has not been made yet, Read waits for it.
func (s *Service) Read(ctx context.Context, c access.Clearance, id string, number int64) (Document, error) {
	d, err := s.Store.Get(ctx, c, id)
	if err != nil {
		return Document{}, err
	}
	doc := Document{Deliverable: d}
	if doc.Version, err = s.checked(ctx, d, number); err != nil {
		return Document{}, err
	}
	if err := json.Unmarshal([]byte(doc.Check), &doc.findings); err != nil {
		return Document{}, fmt.Errorf("read the check of a deliverable: %w", err)
	}
	if s.Reassess != nil {
		if err := s.Reassess(ctx, c, id, doc.Number, &doc.Report); err != nil {
			return Document{}, err
		}
	}
	doc.Sources, err = s.Sources.List(ctx, c, doc.Report.Used())
	return doc, err
}

// Answer returns the document in the form in which pages and the API show a checked text.
func (d Document) Answer() turn.Answer {
	return turn.Answer{Turn: conversation.Turn{Answer: d.Text, Label: d.Deliverable.Label}, Report: d.Report, Sources: d.Sources}
}

// Markdown returns the document for a colleague: failed figures marked, and its sources listed by their ids.
func (d Document) Markdown() string {
	body := d.Answer().Body()
	if len(body.Sources) == 0 {
		return body.Text + "\n"
	}
	const longestWorking = 400
	oneLine := strings.NewReplacer("\n", "; ", "`", "'")
	for _, src := range d.Sources { // a calculation cannot be opened from a chat or a terminal, so it is written out
		at := slices.Index(body.Sources, turn.Line(src))
		if src.Kind == source.Calculation && at >= 0 {
			body.Sources[at] += ": `" + untrusted.Excerpt(oneLine.Replace(strings.TrimSpace(src.Text)), longestWorking) + "`"
		}
	}
	return body.Text + "\n\n## Sources\n\n- " + strings.Join(body.Sources, "\n- ") + "\n"
}

// Summary returns the document's opening, for a message that goes with the file. Failed figures are marked.
func (d Document) Summary() string {
	const longest = 1200
	marked := figure.Mark(d.Text, figure.Report{Figures: d.Report.Figures})
	marked = proof.WithoutCitations(marked[:markedLength(d.Text, d.Report)])
	var kept []string
	size := 0
	for paragraph := range strings.SplitSeq(marked, "\n\n") {
		paragraph = strings.TrimSpace(paragraph)
		isPicture := strings.HasPrefix(paragraph, "|") || strings.Contains(paragraph, "](chart:")
		hasText := slices.ContainsFunc(kept, func(p string) bool { return !isHeading(p) })
		if hasText && (isPicture || isHeading(paragraph) || size+len(paragraph) > longest) {
			break
		}
		if !isPicture {
			kept, size = append(kept, paragraph), size+len(paragraph)
		}
	}
	for len(kept) > 1 && isHeading(kept[len(kept)-1]) {
		kept = kept[:len(kept)-1]
	}
	return strings.Join(kept, "\n\n")
}

// markedLength returns how long a text is with its marks, and so where the notes that figure.Mark adds begin.
// Those quote the sources, and are not for a recipient.
func markedLength(text string, report figure.Report) int {
	length := len(text)
	for _, f := range report.Figures {
		if !f.Traced {
			length += len(" (" + string(f.Status) + ")")
		}
	}
	return length
}

func isHeading(paragraph string) bool {
	return strings.HasPrefix(paragraph, "#") && !strings.Contains(paragraph, "\n")
}

// Untraced returns the figures that are marked, each once.
func (d Document) Untraced() (untraced []string) {
	for _, f := range d.Report.Figures {
		if !f.Traced && !slices.Contains(untraced, f.Text) {
			untraced = append(untraced, f.Text)
		}
	}
	return untraced
}

const drewOnDeleted = "Something that this document drew on has been deleted, and it may still repeat that."

// Warning returns what to tell someone before they download the document, or nothing.
func (d Document) Warning() string {
	const named = 8
	var sentences []string
	if d.Deliverable.Marked {
		sentences = append(sentences, drewOnDeleted)
	}
	untraced := d.Untraced()
	if len(untraced) > named {
		untraced = append(untraced[:named], fmt.Sprintf("and %d more", len(untraced)-named))
	}
	if len(untraced) > 0 {
		what := "Some figures could not be traced to a source: "
		if !slices.ContainsFunc(d.Report.Figures, func(f figure.Figure) bool { return !f.Traced && f.Status != figure.Stale }) {
			what = "Some figures are out of date: "
		}
		sentences = append(sentences, what+strings.Join(untraced, "; ")+". They are marked in the file.")
	}
	if len(sentences) == 0 {
		return ""
	}
	return strings.Join(append(sentences, "Check it before you pass it on."), " ")
}

// AsChecked returns a version's text with the report that its check stored, which is empty until that has been made.
// Unlike Read it never starts the check, and so never calls a model.
func (s *Service) AsChecked(ctx context.Context, d deliverable.Deliverable, number int64) (string, figure.Report, error) {
	v, err := s.Store.Version(ctx, s.DB, d, number)
	var found findings
	if err == nil && v.Check != "" {
		err = json.Unmarshal([]byte(v.Check), &found)
	}
	return v.Text, found.Report, err
}
