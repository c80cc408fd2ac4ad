package publish

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/publish/proof"
)

// A Precedent is what the next period's document takes from the last.
type Precedent struct {
	ID     string
	Prompt string
	// Basis has the last one's sources, and the promises that it made in a person's own words.
	Basis deliverable.Basis
	From  []lineage.Input
}

const precedentRules = `This is what the reader got last time. Report the same numbers, under the same names and in the same order, ` +
	`for the new period, and take each from the books again: none of last time's is this period's. Say what became of each promise.`

// promising matches the heading of a section that says what will be done.
var promising = regexp.MustCompile(`(?i)^(?:#+|\*\*) ?.*\b(?:next|outlook|ahead|priorit|commit|action|goal|promis)`)

// PrecedentFor returns what a workflow's run with this title follows. Its ID is empty if it is the first.
func (s *Service) PrecedentFor(ctx context.Context, q db.Querier, c access.Clearance, workflow, title string) (Precedent, error) {
	last, err := s.Store.LastOf(ctx, q, c, workflow, title)
	if err != nil {
		return Precedent{}, fault.UnlessGone(err)
	}
	return s.precedent(ctx, q, last)
}

// lastRead returns the version that readers got or, if none was handed out, the latest.
func (s *Service) lastRead(ctx context.Context, q db.Querier, d deliverable.Deliverable) (deliverable.Version, error) {
	number, err := s.Store.LastHandedOut(ctx, q, d)
	if err != nil {
		return deliverable.Version{}, err
	}
	return s.Store.Version(ctx, q, d, number)
}

func (s *Service) precedent(ctx context.Context, q db.Querier, last deliverable.Deliverable) (Precedent, error) {
	const longest = 12_000
	v, err := s.lastRead(ctx, q, last)
	if err != nil {
		return Precedent{}, err
	}
	var found findings
	_ = json.Unmarshal([]byte(v.Check), &found) // one that was never checked vouches for nothing
	parts := []string{Wrap("last_edition", last.Title, untrusted.Excerpt(figure.Mark(v.Text, found.Report), longest)), precedentRules}
	if rows := reportedRows(v.Text); len(rows) > 0 {
		parts = append(parts, Wrap("last_edition", "its numbers, in order", strings.Join(rows, "\n")))
	}
	start, end := promisesIn(v.Text)
	if start < end {
		parts = append(parts, Wrap("last_edition", "what it promised", untrusted.Excerpt(v.Text[start:end], longest/4)))
	}
	basis := deliverable.Basis{Sources: found.Report.Used(), Label: v.Basis.Label.Join(last.Label.Marks())}
	for _, f := range found.Report.Figures {
		sentence := proof.SentenceAt(v.Text, f.Start, f.End)
		isAllTraced := !slices.ContainsFunc(found.Report.Figures, func(other figure.Figure) bool {
			return !other.Traced && strings.Contains(sentence, other.Text)
		})
		if f.Status == figure.Stated && start <= f.Start && f.End <= end && isAllTraced {
			basis = basis.With(nil, "We promised: "+sentence)
		}
	}
	return Precedent{ID: last.ID, Prompt: strings.Join(parts, "\n\n"), Basis: basis, From: lineage.Given(last.Ref())}, nil
}

// reportedRows returns the headings of the rows of a text's first table of numbers.
func reportedRows(text string) (rows []string) {
	inBody := false
	for line := range strings.Lines(proof.WithoutCitations(text)) {
		line = strings.TrimSpace(line)
		name, values, _ := strings.Cut(strings.TrimPrefix(line, "|"), "|")
		name = strings.Trim(name, "*_ ")
		switch {
		case !strings.HasPrefix(line, "|") && len(rows) > 0:
			return rows
		case !strings.HasPrefix(line, "|"):
			inBody = false
		case strings.Trim(line, "|-: ") == "":
			inBody = true
		case inBody && amountCell.MatchString(values) && name != "":
			rows = append(rows, name)
		}
	}
	return rows
}

// amountCell matches cells of which the first is an amount, and not a time on an agenda.
var amountCell = regexp.MustCompile(`^[^|\pL]*(?:[A-Z]{3} )?\d[\d,.]*\s*(?:[KMBkmx%)*]|months?)*\s*\|`)

// promisesIn returns the bounds of a text's last section that says what will be done.
func promisesIn(text string) (start, end int) {
	at, inside := 0, false
	for line := range strings.Lines(text) {
		if promising.MatchString(line) && at > 0 {
			start, inside = at, true
		} else if strings.HasPrefix(line, "#") {
			inside = false
		}
		at += len(line)
		if inside {
			end = at
		}
	}
	return start, end
}

// Next begins the deliverable that follows one, for a new period, and has the Executive write it.
func (s *Service) Next(ctx context.Context, by people.Person, id, period string) (Document, error) {
	period = untrusted.Line(period, 80)
	if period == "" {
		return Document{}, fault.Invalid("Name the new period, such as November 2026.")
	}
	last, err := s.Store.Get(ctx, by.Clearance(), id)
	if err != nil {
		return Document{}, err
	}
	p, err := s.precedent(ctx, s.DB, last)
	if err != nil {
		return Document{}, err
	}
	series, _, _ := strings.Cut(last.Title, ":")
	v := deliverable.Version{Text: fmt.Sprintf("# %s: %s", series, period), Note: "Begun by " + by.Name, Basis: p.Basis}
	next := deliverable.Deliverable{Follows: last.ID, Label: privateTo(by), Workflow: last.Workflow, Title: titleOf(v.Text)}
	doc, err := s.begin(ctx, by, next, v, p.From...)
	if err != nil {
		return Document{}, err
	}
	instruction := fmt.Sprintf("Write the edition for %s, in the form of the last one.", period)
	_, err = s.startRevision(ctx, by, doc.Deliverable.ID, instruction, p.Prompt)
	return doc, err
}
