package publish

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/owner"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/redline"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// FigureRules tell a model that writes a deliverable, or a part of one, how to treat figures.
const FigureRules = `Take the company's own numbers from its books (read_numbers), and other figures from the inputs, the profile ` +
	`and its documents: query_table for a spreadsheet, read_document for a whole file. ` +
	`Do all arithmetic with calculate. Cite a source as [S12] right after what it supports, and keep the citations of what you take over from others. ` +
	`Call an assumption an assumption. Where a figure is missing, say so and name who has it; never make one up.`

// NotesRule tells a model where to put what the reader must not get.
const NotesRule = `Put anything that is for the sender alone last, under "` + deliverable.NotesHeading + `": no reader gets that part.`

const revisionRules = `Revise the document as the task says, and leave everything else as it is, with its citations, tables and charts. ` +
	FigureRules + ` Send or save nothing. Answer with the whole revised document alone, in Markdown, beginning with its "# " title. ` +
	NotesRule + ` If you cannot do the task without asking, answer with your question alone, under no title.`

var ownTag = regexp.MustCompile(`(?i)<(\s*/?\s*(?:input|inputs|earlier_step|task|document|last_edition)\b)`)

// Wrap puts text in a tag of a writer's prompt, which the text cannot close.
func Wrap(tag, name, text string) string {
	return fmt.Sprintf("<%s name=\"%s\">\n%s\n</%s>", tag, html.EscapeString(name), ownTag.ReplaceAllString(text, "&lt;$1"), tag)
}

// A Revision is the Executive's latest attempt to rewrite a deliverable.
type Revision struct {
	TurnID      int64
	Instruction string
	Running     bool
	// Version is the one that it made. If it made none, Reply has the model's question, or Error says what went wrong.
	Version int64
	Reply   string
	Error   fault.Notice
}

// LastRevision returns a deliverable's latest revision. Its TurnID is 0 if there is none, or none since the last version.
func (s *Service) LastRevision(ctx context.Context, c access.Clearance, d deliverable.Deliverable) (Revision, error) {
	t, err := s.Conversations.GetTurn(ctx, c, d.RevisionTurn)
	if err != nil {
		return Revision{}, fault.UnlessGone(err)
	}
	r := Revision{TurnID: t.ID, Instruction: t.Options.Query, Running: !t.Finished()}
	versions, err := s.Store.Versions(ctx, d)
	if err != nil || r.Running {
		return r, err
	}
	made := slices.IndexFunc(versions, func(v deliverable.Version) bool { return v.TurnID == t.ID })
	switch {
	case made >= 0:
		r.Version = versions[made].Number
	case len(versions) > 0 && versions[0].Number > t.Owner.Number && versions[0].CreatedAt.After(t.FinishedAt):
		return Revision{}, nil
	case t.Status == conversation.Done && strings.TrimSpace(t.Answer) != "":
		r.Reply = t.Answer
	default:
		r.Error = cmp.Or(t.Outcome.Error, fault.Say("The revision was stopped, or the model gave no answer. Try again."))
	}
	return r, nil
}

// StartRevision has the Executive rewrite the latest version by an instruction, and returns the turn that does it.
func (s *Service) StartRevision(ctx context.Context, by people.Person, id, instruction string) (turnID int64, err error) {
	return s.startRevision(ctx, by, id, instruction, "")
}

func (s *Service) startRevision(ctx context.Context, by people.Person, id, instruction, background string) (turnID int64, err error) {
	instruction = strings.TrimSpace(instruction)
	if instruction == "" || len([]rune(instruction)) > turn.MaxMessage {
		return 0, fault.Invalid("Say what to change, such as \"shorten the risks\", in at most 32,000 characters.")
	}
	err = s.change(ctx, by, id, "Asked for a revision", func(tx *db.Tx, d *deliverable.Deliverable) error {
		last, err := s.Conversations.LoadTurn(ctx, tx, d.RevisionTurn)
		if err == nil && !last.Finished() {
			return fault.Conflict("A revision of this document is still running. Wait for it, or stop it.")
		}
		v, err := s.Store.Version(ctx, tx, *d, 0)
		if err != nil {
			return err
		}
		if last.Owner.Number == v.Number && last.Status == conversation.Done { // it made no version
			background += fmt.Sprintf("Just before, you were asked %q, and replied: %s", last.Options.Query, untrusted.Excerpt(last.Answer, 2000))
		}
		in := revisionInput(*d, v, instruction, background)
		in.PersonID = by.ID
		receipt, err := s.Engine.SubmitTx(ctx, tx, in)
		if err != nil {
			return err
		}
		turnID, d.RevisionTurn = receipt.Turn.ID, receipt.Turn.ID
		return s.Store.Save(ctx, tx, *d)
	})
	return turnID, err
}

func revisionInput(d deliverable.Deliverable, v deliverable.Version, instruction, background string) turn.Input {
	c := d.Clearance()
	// What a person has stated stays their word, or the model would be asked to mend it.
	said := []string{v.Basis.With(nil, instruction).Said}
	for _, statement := range v.Basis.Statements {
		said = append(said, statement.Sentence)
	}
	parts := []string{background, Wrap("document", d.Title, withNotes(v)), Wrap("task", "revise", instruction), revisionRules}
	return turn.Input{
		To: conversation.Conversation{
			ID: fmt.Sprintf("run~%s~revise~%s", d.ID, deliverable.NewID()), Kind: conversation.Work, Agent: agent.Executive,
			Title: "Revise " + d.Title, PersonID: c.PersonID, RoomLevel: c.Level, Label: d.Label, From: lineage.Used(d.Ref()),
		},
		Text:  strings.TrimSpace(strings.Join(parts, "\n\n")),
		Cause: Cause,
		Owner: owner.Owner{Kind: owner.Revision, RunID: d.ID, Number: v.Number},
		Options: conversation.Options{
			Machine: true, Said: strings.Join(said, "\n\n"), Inherited: v.Basis.Sources, Label: v.Basis.Label,
			Query: instruction, Scope: d.Scope,
		},
	}
}

// Revise is StartRevision, and waits for the new version. If the caller leaves, the revision is still made.
func (s *Service) Revise(ctx context.Context, by people.Person, id, instruction string) (Document, error) {
	turnID, err := s.StartRevision(ctx, by, id, instruction)
	if err != nil {
		return Document{}, err
	}
	watch, err := s.Engine.Attach(ctx, by.Clearance(), turnID)
	if err != nil {
		return Document{}, err
	}
	defer watch.Close()
	answer, err := watch.Wait(ctx, nil)
	if err != nil {
		return Document{}, err
	}
	d, err := s.Store.Get(ctx, by.Clearance(), id)
	if err != nil {
		return Document{}, err
	}
	d.RevisionTurn = turnID
	r, err := s.LastRevision(ctx, by.Clearance(), d)
	switch {
	case err != nil:
		return Document{}, err
	case r.Version != 0:
		return s.Read(ctx, by.Clearance(), id, r.Version)
	case r.Reply != "":
		return Document{}, fault.Conflict("The document is unchanged. The Executive replied: %s", untrusted.Excerpt(r.Reply, 2000))
	case answer.Turn.Outcome.Reason == conversation.ReasonBudget:
		return Document{}, r.Error.Fault(fault.ErrLimited)
	}
	return Document{}, r.Error.Fault(fault.ErrUnavailable)
}

// StopRevision ends a deliverable's running revision, if it has one.
func (s *Service) StopRevision(ctx context.Context, by people.Person, id string) error {
	d, err := s.changeable(ctx, by, id)
	if err != nil {
		return err
	}
	t, err := s.Conversations.GetTurn(ctx, by.Clearance(), d.RevisionTurn)
	if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		_, err := s.Engine.Stop(ctx, tx, t.ConversationID, t.ID)
		return err
	})
}

// Admit keeps a revision from calling a model once its reader may no longer see the deliverable.
func (s *Service) Admit(ctx context.Context, at *turn.Situation) error {
	d, err := s.Store.Load(ctx, s.DB, at.Turn.Owner.RunID)
	if err == nil && !at.Caller.Clearance.Sees(d.Label) {
		return fault.Forbidden("Whoever asked for this revision may no longer see what the document is based on.")
	}
	return err
}

// Revised stores a revision's answer as the next version, inside the transaction that ends its turn.
// Whatever a person has changed since it began is kept.
func (s *Service) Revised(ctx context.Context, tx *db.Tx, _ conversation.Conversation, t conversation.Turn) error {
	d, err := s.Store.Lock(ctx, tx, t.Owner.RunID)
	if err != nil {
		return fault.UnlessGone(err)
	}
	base, err := s.Store.Version(ctx, tx, d, t.Owner.Number)
	if err != nil {
		return err
	}
	written, isDocument := documentIn(t.Answer, base.Text, d.Title)
	if t.Status != conversation.Done || t.Options.Resumes != 0 || !isDocument {
		return s.Store.Save(ctx, tx, d) // which tells its page that the revision has ended
	}
	v, err := s.Store.Version(ctx, tx, d, 0)
	if err != nil {
		return err
	}
	text, notes := deliverable.SplitNotes(written, "")
	var dropped int
	v.Text, dropped = redline.Merge(base.Text, v.Text, text)
	v.AuthorNotes, _ = redline.Merge(base.AuthorNotes, v.AuthorNotes, cmp.Or(notes, base.AuthorNotes))
	v.Note = revisionNote(t, v.Number, dropped)
	v.TurnID, v.CreatedAt = t.ID, s.Clock.Now()
	v.Basis = v.Basis.With(t.Outcome.Given, t.Options.Query)
	v.Basis.Label = v.Basis.Label.Join(t.Label.Marks())
	used, err := s.UsedSources(ctx, tx, t.Ref())
	if err != nil {
		return err
	}
	if err := s.Store.Link(ctx, tx, &d, access.Label{}, append(used, lineage.Given(t.Ref())...)...); err != nil {
		return err
	}
	return s.addVersion(ctx, tx, &d, &v)
}

func revisionNote(t conversation.Turn, latest int64, dropped int) string {
	note := fmt.Sprintf("Revised from version %d: %s", t.Owner.Number, untrusted.Excerpt(t.Options.Query, 200))
	switch {
	case dropped > 0:
		return note + " (Passages that were edited by hand meanwhile are left as they were edited.)"
	case latest != t.Owner.Number:
		return note + " (The edits made meanwhile are kept.)"
	}
	return note
}

// documentIn returns the document in a revision's answer. It reports false for a question or a refusal.
func documentIn(answer, base, title string) (string, bool) {
	text, hasTitle := fromTitle(answer)
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
	if len(lines) == 0 {
		return "", false
	}
	kept := 0
	for _, line := range lines {
		if !strings.HasPrefix(line, "#") && strings.Contains(base, line) {
			kept += len(line)
		}
	}
	if !hasTitle {
		return "# " + cmp.Or(titleOf(base), title) + "\n\n" + text, 2*kept > len(base)
	}
	asks := slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "?") && !strings.Contains(base, line) })
	const longestQuestion = 600
	return text, !asks || kept > 0 || len(text) > longestQuestion
}
