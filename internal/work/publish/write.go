package publish

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/redline"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/publish/proof"
)

// MaxText is the most bytes that a deliverable's text, or its notes, may have.
const MaxText = 400_000

const (
	untitled     = "Untitled document"
	longestTitle = 140
)

var (
	titleLine = regexp.MustCompile(`(?m)^# (\S.*)`)
	fenced    = regexp.MustCompile("(?s)\\A```(?:markdown|md)?\n(.*)\n```\\z")
)

// fromTitle drops the few words that a model says before a document's title. It reports whether there is a title.
func fromTitle(text string) (string, bool) {
	const preamble = 600
	text = fenced.ReplaceAllString(strings.TrimSpace(text), "$1")
	if at := titleLine.FindStringIndex(text); at != nil && at[0] < preamble && !strings.Contains(text[:at[0]], "#") {
		return text[at[0]:], true
	}
	return text, false
}

// Titled returns a model's answer as a document that begins with its own title, or else with the given one.
func Titled(answer, title string) string {
	text, hasTitle := fromTitle(answer)
	if hasTitle {
		return text
	}
	return "# " + title + "\n\n" + text
}

func titleOf(text string) string {
	if found := titleLine.FindStringSubmatch(text); found != nil {
		return untrusted.Line(strings.Trim(proof.WithoutCitations(found[1]), "*_ "), longestTitle)
	}
	return ""
}

// Adopt stores a new deliverable with its first version, inside the caller's transaction. The check follows the commit.
func (s *Service) Adopt(ctx context.Context, tx *db.Tx, d *deliverable.Deliverable, v deliverable.Version, from ...lineage.Input) error {
	d.Title, d.CreatedAt = cmp.Or(d.Title, untitled), v.CreatedAt
	if err := s.Store.Create(ctx, tx, d, from...); err != nil {
		return err
	}
	return s.addVersion(ctx, tx, d, &v)
}

// addVersion stores the next version of a locked deliverable, with any notes for the author taken out of its text.
func (s *Service) addVersion(ctx context.Context, tx *db.Tx, d *deliverable.Deliverable, v *deliverable.Version) error {
	v.Text, v.AuthorNotes = deliverable.SplitNotes(v.Text, v.AuthorNotes)
	v.Check = ""
	if d.Workflow == "" {
		d.Title = cmp.Or(titleOf(v.Text), d.Title)
	}
	if err := s.Store.AddVersion(ctx, tx, d, v); err != nil {
		return err
	}
	return s.Queue.Enqueue(ctx, tx, queue.Work, checkJob{d.ID, v.Number})
}

// A Draft is what a new deliverable is made of. Its zero value is a blank page.
type Draft struct {
	Title string // for a text that has none
	Text  string
	// Typed says that the person wrote the text, so that its figures are their word.
	Typed   bool
	Sources []int64 // that its figures may be traced to
	From    []lineage.Input
}

// Create makes a deliverable that only the person can see.
func (s *Service) Create(ctx context.Context, by people.Person, draft Draft) (Document, error) {
	text, err := cleaned(draft.Text)
	if err != nil {
		return Document{}, err
	}
	if titleOf(text) == "" {
		text = strings.TrimSpace("# " + cmp.Or(untrusted.Line(draft.Title, longestTitle), untitled) + "\n\n" + text)
	}
	v := deliverable.Version{Text: text, Note: "Begun by " + by.Name, Basis: deliverable.Basis{Sources: draft.Sources}}
	if draft.Typed {
		v.Basis.Statements = typedIn(text, deliverable.Version{}, nameOf(by))
	}
	return s.begin(ctx, by, deliverable.Deliverable{Label: privateTo(by)}, v, draft.From...)
}

func privateTo(by people.Person) access.Label {
	return access.PrivateTo(by.ID).At(by.Clearance().Level)
}

func (s *Service) begin(
	ctx context.Context, by people.Person, d deliverable.Deliverable, v deliverable.Version, from ...lineage.Input,
) (Document, error) {
	d.AuthorID = by.ID
	err := s.DB.Write(ctx, func(tx *db.Tx) error {
		if err := s.Adopt(ctx, tx, &d, v, from...); err != nil {
			return err
		}
		s.audit(ctx, tx, d, by, "Began a deliverable")
		return nil
	})
	if err != nil {
		return Document{}, err
	}
	return s.Read(ctx, by.Clearance(), d.ID, 0)
}

// FromAnswer makes a deliverable of an answer, with the audience that the answer has.
func (s *Service) FromAnswer(ctx context.Context, by people.Person, conversationID string, turnID int64, title string) (Document, error) {
	talk, err := s.Conversations.Get(ctx, by.Clearance(), conversationID)
	if err != nil {
		return Document{}, err
	}
	t, err := s.Conversations.GetTurn(ctx, by.Clearance(), turnID)
	if err != nil {
		return Document{}, err
	}
	gone, err := s.Lineage.Deleted(ctx, s.DB, t.Ref())
	switch {
	case err != nil:
		return Document{}, err
	case t.ConversationID != talk.ID || !by.Clearance().Sees(t.Label) || len(gone) > 0:
		return Document{}, fault.NotFound("This conversation has no such answer.")
	case !t.Finished() || strings.TrimSpace(t.Answer) == "":
		return Document{}, fault.Conflict("That message has no answer to make a document of. Wait for it, or ask again.")
	}
	basis, used, err := s.basisOf(ctx, by, t)
	if err != nil {
		return Document{}, err
	}
	text := t.Answer
	if !strings.HasPrefix(text, "# ") {
		text = "# " + cmp.Or(untrusted.Line(cmp.Or(title, talk.Title), longestTitle), untitled) + "\n\n" + text
	}
	own, err := s.Lineage.Node(ctx, s.DB, t.Ref()) // without its holds, which the deliverable inherits and can lose again
	if err != nil {
		return Document{}, err
	}
	label := cmp.Or(own.Label, t.Label)
	label.Tainted = false // each version has its own taint, in its basis
	v := deliverable.Version{Text: text, Note: "Made from an answer by " + by.Name, Basis: basis}
	return s.begin(ctx, by, deliverable.Deliverable{Label: label}, v, append(used, lineage.Used(t.Ref())...)...)
}

// basisOf returns what an answer's figures were traced to, and the edges from the sources that it used.
func (s *Service) basisOf(ctx context.Context, by people.Person, t conversation.Turn) (deliverable.Basis, []lineage.Input, error) {
	const recentWords = 20
	answers, err := s.Engine.Answers(ctx, by.Clearance(), t)
	if err != nil {
		return deliverable.Basis{}, nil, err
	}
	said, err := s.Conversations.Said(ctx, t.ConversationID, t.ID)
	if err != nil {
		return deliverable.Basis{}, nil, err
	}
	used, err := s.UsedSources(ctx, s.DB, t.Ref())
	basis := deliverable.Basis{Label: t.Label.Marks()}
	report := answers[0].Report
	_, confirmations := report.Confirmations()
	for _, confirmation := range confirmations {
		basis.Confirmed = append(basis.Confirmed, confirmation.Stated)
	}
	for _, f := range report.Figures {
		if f.Fact != nil && f.Fact.ConfirmedBy != "" { // in an earlier answer
			basis.Confirmed = append(basis.Confirmed, *f.Fact)
		}
		if f.Confirmed != nil {
			statement := statementOf(t.Answer, f, f.Confirmed.By)
			statement.ConfirmedAt = f.Confirmed.At
			basis.Statements = append(basis.Statements, statement)
		}
	}
	sources := slices.Concat(report.Used(), t.Outcome.Cited, t.Outcome.Given)
	return basis.With(sources, strings.Join(said[:min(len(said), recentWords)], "\n\n")), used, err
}

// UsedSources returns the edges into a record from the sources that it used.
func (s *Service) UsedSources(ctx context.Context, q db.Querier, ref lineage.Ref) ([]lineage.Input, error) {
	inputs, err := s.Lineage.Inputs(ctx, q, ref)
	return slices.DeleteFunc(inputs, func(in lineage.Input) bool { return !in.Used || in.Ref.Kind != lineage.Source }), err
}

// cleaned returns a person's text as it is stored.
func cleaned(text string) (string, error) {
	if len(text) > MaxText {
		return "", fault.TooLarge("A document may have at most 400,000 bytes. Shorten it.")
	}
	return strings.TrimSpace(strings.NewReplacer("\uFEFF", "", "\r\n", "\n", "\x00", "").Replace(text)), nil
}

// An Amendment is a deliverable's next text.
type Amendment struct {
	// Base is the version that it was made from. If that is no longer the latest, it is refused. With 0 it never is.
	Base int64
	Text string
	// AuthorNotes replace the notes, unless they are nil.
	AuthorNotes *string
	Note        string
	Sources     []int64 // more that its figures may be traced to
	// Typed says that the person wrote the changes, so that their new figures are their word.
	Typed bool
}

// Amend stores a new text as the next version, and returns that, checked. An unchanged text makes no version.
func (s *Service) Amend(ctx context.Context, by people.Person, id string, a Amendment) (Document, error) {
	text, err := cleaned(a.Text)
	if err != nil {
		return Document{}, err
	} else if text == "" {
		return Document{}, fault.Invalid("The document is empty. To be rid of it, delete it.")
	}
	return s.follow(ctx, by, id, a.Base, func(v *deliverable.Version) (changed bool, err error) {
		earlier := *v
		if a.AuthorNotes != nil {
			v.AuthorNotes, err = cleaned(*a.AuthorNotes)
		}
		v.Text, v.Note, v.Basis = text, cmp.Or(a.Note, "Edited by "+by.Name), v.Basis.With(a.Sources, "")
		v.Basis.Statements = standing(text, v.Basis.Statements)
		if a.Typed {
			v.Basis.Statements = append(v.Basis.Statements, typedIn(text, earlier, nameOf(by))...)
		}
		return text != earlier.Text || v.AuthorNotes != earlier.AuthorNotes, err
	})
}

// Merge is Amend for a text whose base may no longer be the latest version. What has changed since is kept,
// except in the passages that the amendment changes too.
func (s *Service) Merge(ctx context.Context, by people.Person, id string, a Amendment) (Document, error) {
	d, err := s.changeable(ctx, by, id)
	if err != nil {
		return Document{}, err
	}
	base, baseErr := s.Store.Version(ctx, s.DB, d, a.Base)
	latest, latestErr := s.Store.Version(ctx, s.DB, d, 0)
	text, textErr := cleaned(a.Text)
	notes, notesErr := cleaned(*cmp.Or(a.AuthorNotes, &base.AuthorNotes))
	if err := cmp.Or(baseErr, latestErr, textErr, notesErr); err != nil {
		return Document{}, err
	}
	a.Base = latest.Number
	a.Text, _ = redline.Merge(base.Text, text, latest.Text)
	notes, _ = redline.Merge(base.AuthorNotes, notes, latest.AuthorNotes)
	a.AuthorNotes = &notes
	return s.Amend(ctx, by, id, a)
}

// follow adds the version that edit makes of the latest, unless it reports no change, and returns the latest, checked.
func (s *Service) follow(
	ctx context.Context, by people.Person, id string, base int64, edit func(*deliverable.Version) (changed bool, err error),
) (Document, error) {
	d, err := s.changeable(ctx, by, id)
	if err != nil {
		return Document{}, err
	}
	v, err := s.Store.Version(ctx, s.DB, d, 0)
	if err != nil {
		return Document{}, err
	}
	changed, err := edit(&v)
	if err != nil {
		return Document{}, err
	}
	if changed {
		base, v.TurnID, v.CreatedAt = cmp.Or(base, v.Number), 0, s.Clock.Now()
		err = s.change(ctx, by, id, "Changed a deliverable", func(tx *db.Tx, d *deliverable.Deliverable) error {
			if d.Latest != base {
				return fault.Conflict("The document has changed since version %d. Open version %d and make your change there.",
					base, d.Latest)
			}
			return s.addVersion(ctx, tx, d, &v)
		})
	}
	if err != nil {
		return Document{}, err
	}
	return s.Read(ctx, by.Clearance(), id, v.Number)
}

// Restore makes an earlier version the latest again. Its figures are checked afresh, and no version is lost.
func (s *Service) Restore(ctx context.Context, by people.Person, id string, number int64) (Document, error) {
	d, err := s.changeable(ctx, by, id)
	if err != nil {
		return Document{}, err
	}
	earlier, err := s.Store.Version(ctx, s.DB, d, number)
	if err != nil {
		return Document{}, err
	}
	return s.follow(ctx, by, id, 0, func(v *deliverable.Version) (bool, error) {
		changed := v.Number != earlier.Number
		v.Text, v.AuthorNotes, v.Basis = earlier.Text, earlier.AuthorNotes, earlier.Basis
		v.Note = fmt.Sprintf("Version %d, restored by %s", earlier.Number, by.Name)
		return changed, nil
	})
}

// Recheck checks the latest text against the sources as they are now. The result is a new version, since links show old ones.
func (s *Service) Recheck(ctx context.Context, by people.Person, id string) (Document, error) {
	return s.follow(ctx, by, id, 0, func(v *deliverable.Version) (bool, error) {
		v.Note = "Checked again for " + by.Name
		return true, nil
	})
}

// Compare returns what changed between two versions, in the text and then in the notes for the author.
func (s *Service) Compare(ctx context.Context, c access.Clearance, id string, from, to int64) ([]redline.Piece, error) {
	d, err := s.Store.Get(ctx, c, id)
	if err != nil {
		return nil, err
	}
	older, err := s.Store.Version(ctx, s.DB, d, from)
	if err != nil {
		return nil, err
	}
	newer, err := s.Store.Version(ctx, s.DB, d, to)
	return redline.Compare(withNotes(older), withNotes(newer)), err
}

// withNotes returns a version as one text, as a model writes it.
func withNotes(v deliverable.Version) string {
	if v.AuthorNotes == "" {
		return v.Text
	}
	return v.Text + "\n\n" + deliverable.NotesHeading + "\n\n" + v.AuthorNotes
}
