package workflow

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
)

// MaxDocument is the most bytes that an edited document may have.
const MaxDocument = 400_000

// A Version is one state of a run's document.
type Version struct {
	Number    int64
	Note      string // who or what made it
	CreatedAt time.Time
}

// A Document is a version with its checked figures.
type Document struct {
	Version
	Title string
	// Answer has the text in Turn.Answer, the figure check, and the sources that the text uses.
	Answer turn.Answer

	basis Evidence
}

// Text returns the document as it was written, for editing.
func (d Document) Text() string { return d.Answer.Turn.Answer }

// Markdown returns the document for a reader: untraced figures marked, and its sources listed.
func (d Document) Markdown() string {
	body := d.Answer.Body()
	if len(body.Sources) == 0 {
		return body.Text + "\n"
	}
	for _, src := range d.Answer.Sources { // a reader of the file cannot open a calculation, so it is written out
		at := slices.IndexFunc(body.Sources, func(line string) bool { return strings.HasPrefix(line, "["+src.Ref()+"]") })
		if src.Kind == source.Calculation && at >= 0 {
			body.Sources[at] += ": `" + turn.Excerpt(strings.NewReplacer("\n", "; ", "`", "'").Replace(strings.TrimSpace(src.Text)), 400) + "`"
		}
	}
	return body.Text + "\n\n## Sources\n\n- " + strings.Join(body.Sources, "\n- ") + "\n"
}

// Untraced returns the figures that lead to no source, each once.
func (d Document) Untraced() (untraced []string) {
	seen := map[string]bool{}
	for _, f := range d.Answer.Report.Figures {
		if !f.Traced && !seen[f.Text] {
			untraced, seen[f.Text] = append(untraced, f.Text), true
		}
	}
	return untraced
}

// Warning returns what to tell someone before they download the document, or nothing.
func (d Document) Warning() string {
	const named = 8
	untraced := d.Untraced()
	if len(untraced) > named {
		untraced = append(untraced[:named], fmt.Sprintf("and %d more", len(untraced)-named))
	}
	if len(untraced) == 0 {
		return ""
	}
	return "Some figures could not be traced to a source: " + strings.Join(untraced, "; ") + ". They are marked in the file. Check them before you pass it on."
}

func (s *Service) addVersion(ctx context.Context, tx *db.Tx, r *Run, text, note string, basis Evidence) (number int64, err error) {
	err = tx.QueryRow(ctx, `INSERT INTO workflow_documents (run_id, version, body, note, basis, report, created_at)
		VALUES ($1, (SELECT COALESCE(MAX(version), 0) + 1 FROM workflow_documents WHERE run_id = $1), $2, $3, $4, '', $5) RETURNING version`,
		r.ID, text, note, db.JSON(basis), s.e.Clock.Now()).Scan(&number)
	return number, err
}

// version reads a version as it is stored. 0 is the latest.
func version(ctx context.Context, q db.Querier, runID string, number int64) (d Document, report string, err error) {
	err = q.QueryRow(ctx, `SELECT version, note, created_at, body, basis, report FROM workflow_documents
		WHERE run_id = $1 AND CAST($2 AS BIGINT) IN (0, version) ORDER BY version DESC LIMIT 1`, runID, number).
		Scan(&d.Number, &d.Note, db.Time(&d.CreatedAt), &d.Answer.Turn.Answer, db.JSON(&d.basis), &report)
	if errors.Is(err, sql.ErrNoRows) {
		err = fault.NotFound("This run has no such document. One is written once all of its parts have finished.")
	}
	return d, report, err
}

func (s *Service) head(ctx context.Context, c access.Clearance, id string) (*Run, error) {
	return scanRun(s.e.DB.QueryRow(ctx, selectRuns+`id = $1 AND level <= $2 AND `+c.SQL("workflow_runs"), id, c.Level))
}

// Document returns a version of a run's document, or with 0 the latest. Its
// figures are checked at the first reading, and that result is kept.
func (s *Service) Document(ctx context.Context, c access.Clearance, id string, number int64) (Document, error) {
	r, err := s.head(ctx, c, id)
	if err != nil {
		return Document{}, err
	}
	d, report, err := version(ctx, s.e.DB, id, number)
	if d.Title = r.Title; err != nil {
		return Document{}, err
	}
	if report == "" {
		if d.Answer, err = s.e.Check(ctx, r.clearance(), d.Text(), d.basis.Sources, []string{d.basis.Said}); err != nil {
			return Document{}, err
		}
		_, err = s.e.DB.Exec(ctx, `UPDATE workflow_documents SET report = $3 WHERE run_id = $1 AND version = $2`, id, d.Number, db.JSON(d.Answer.Report))
	} else {
		err = json.Unmarshal([]byte(report), &d.Answer.Report)
	}
	if err == nil {
		d.Answer.Sources, err = s.e.Sources.List(ctx, c, used(d.Answer.Report))
	}
	return d, err
}

func used(report figure.Report) []int64 {
	ids := slices.Clone(report.Cited)
	for _, f := range report.Figures {
		if id, ok := source.ParseRef(f.Source); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// Versions lists a document's versions, the latest first.
func (s *Service) Versions(ctx context.Context, c access.Clearance, id string) ([]Version, error) {
	if _, err := s.head(ctx, c, id); err != nil {
		return nil, err
	}
	return db.All(ctx, s.e.DB, func(row db.Row) (v Version, err error) {
		return v, row.Scan(&v.Number, &v.Note, db.Time(&v.CreatedAt))
	}, `SELECT version, note, created_at FROM workflow_documents WHERE run_id = $1 ORDER BY version DESC`, id)
}

// Edit stores a person's text as a new version. Base is the version that they
// began from, or 0 to skip that check. A figure does not become traced by being typed here.
func (s *Service) Edit(ctx context.Context, by people.Person, id, text string, base int64) (Document, error) {
	switch text = strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")); {
	case text == "":
		return Document{}, fault.Invalid("The document is empty. To be rid of it, delete the run.")
	case len(text) > MaxDocument:
		return Document{}, fault.TooLarge("A document may have at most 400,000 bytes. Shorten it.")
	}
	var number int64
	err := s.act(ctx, by, id, "Edited", func(tx *db.Tx, r *Run) error {
		latest, _, err := version(ctx, tx, id, 0)
		switch number = latest.Number; {
		case err != nil || latest.Text() == text:
			return err
		case base != 0 && base != latest.Number:
			return fault.Conflict("The document has changed since version %d. Open version %d and make your change there.", base, latest.Number)
		}
		number, err = s.addVersion(ctx, tx, r, text, "Edited by "+by.Name, latest.basis)
		return err
	})
	if err != nil {
		return Document{}, err
	}
	return s.Document(ctx, by.Clearance(), id, number)
}

const revisionRules = `Revise the document as the task says, and leave everything else as it is, with its citations, tables and charts. ` +
	figureRules + ` Send or save nothing. Answer with the whole revised document alone, in Markdown, beginning with its "# " title.`

// Revise has the Executive rewrite the latest version by an instruction, and waits
// for the new one. If the caller leaves, the revision is still made.
func (s *Service) Revise(ctx context.Context, by people.Person, id, instruction string) (Document, error) {
	if instruction = strings.TrimSpace(instruction); instruction == "" || len([]rune(instruction)) > turn.MaxMessage {
		return Document{}, fault.Invalid("Say what to change, such as \"shorten the risks\", in at most 32,000 characters.")
	}
	r, err := s.head(ctx, by.Clearance(), id)
	if err != nil {
		return Document{}, err
	}
	latest, _, err := version(ctx, s.e.DB, id, 0)
	if err = errors.Join(err, mayChange(by, r)); err != nil {
		return Document{}, err
	}
	prompt := paragraphs(wrap("document", r.Title, latest.Text()), wrap("task", "revise", instruction), revisionRules)
	in := r.input(fmt.Sprintf("run~%s~revise~%s", id, unique()), agent.Executive, "Revise "+r.Title, prompt, latest.basis.With(Evidence{Said: instruction}))
	in.PersonID, in.Ref, in.Options.Query = by.ID, fmt.Sprintf("revision:%d", latest.Number), instruction
	if _, err := s.ask(ctx, by.Clearance(), in); err != nil {
		return Document{}, err
	}
	return s.Document(ctx, by.Clearance(), id, 0)
}

// revised stores a revision's answer as the next version.
func (s *Service) revised(ctx context.Context, tx *db.Tx, r *Run, base int64, t conversation.Turn) error {
	if t.Status != conversation.Done || strings.TrimSpace(t.Answer) == "" || t.Options.Resumes != 0 {
		return nil
	}
	from, _, err := version(ctx, tx, r.ID, base)
	if err != nil {
		return err
	}
	basis := from.basis.With(Evidence{t.Outcome.Given, t.Options.Query, t.Outcome.Tainted})
	_, err = s.addVersion(ctx, tx, r, titled(t.Answer, r.Title), fmt.Sprintf("Revised from version %d: %s", base, turn.Excerpt(t.Options.Query, 200)), basis)
	return err
}
