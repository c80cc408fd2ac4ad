package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/publish"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
)

// A reportJob tells whoever asked for a run that it has ended or paused, or that one of a team's tasks has failed.
type reportJob struct {
	RunID  string  `json:"run"`
	Change int64   `json:"change"`
	Status Status  `json:"status"`
	Failed []int64 `json:"failed,omitempty"`
}

func (reportJob) Kind() string { return "workflow_report" }

func (j reportJob) key() string { return fmt.Sprintf("run:%s:%d", j.RunID, j.Change) }

func (j reportJob) worthSending(r *Run) bool {
	awaited := r.Origin.Scheduled == 0 && (r.Origin.ConversationID != "" || r.Origin.ReplyTo != "")
	return j.Status == Paused || j.Status != Stopped && awaited && (j.Status.Over() || len(j.Failed) > 0)
}

func (s *Service) report(ctx context.Context, job queue.Job[reportJob]) error {
	j := job.Args
	r, err := load(ctx, s.DB, `id = $1`, j.RunID)
	if err != nil {
		return fault.UnlessGone(err)
	}
	if j.Status == Paused {
		return s.tellOfPause(ctx, j, r)
	}
	if j.Status.Over() && r.changes != j.Change {
		return nil // it was retried, or given more tasks, and will end again
	}
	if r.Origin.ReaderID != 0 {
		if reader, err := s.People.Get(ctx, r.Origin.ReaderID); err != nil || !reader.Clearance().Sees(r.Label) {
			return err
		}
	}
	in := turn.Input{Key: j.key(), PersonID: r.Origin.PersonID, Cause: "notify", ReplyTo: r.Origin.ReplyTo, Unattended: true}
	if r.Team != "" {
		var basis Evidence
		in.Text, basis = r.wakeUp(j)
		in.Options = conversation.Options{NoPassages: true, Inherited: basis.Sources, Said: basis.Said, Label: basis.Label}
	} else if in.Text, in.Options, err = s.outcome(ctx, r, r.Origin.ReplyTo != ""); err != nil {
		return err
	}
	in.Options.Machine = true
	if in.From, err = s.copyOf(ctx, r); err != nil {
		return err
	}
	return s.deliver(ctx, r, in)
}

// longestInChannel is the most bytes of a document that a chat service or a mailbox gets as text.
// Of a longer one it gets the opening, and the file.
const longestInChannel = 1200

// outcome returns the note that the starter's agent reads, and the message that the starter does.
func (s *Service) outcome(ctx context.Context, r *Run, inChannel bool) (string, conversation.Options, error) {
	if r.Status != Done {
		text := fmt.Sprintf("%s did not finish. %s\n\nThe finished steps are kept. Retry the rest at %s", r.Title, r.Error.Words("its setting"), s.Link(r.ID))
		return "The workflow " + r.Workflow + " failed, and the user has been told why.", conversation.Options{Canned: text}, nil
	}
	doc, err := s.Publisher.Read(ctx, r.clearance(), r.ID, 0)
	if errors.Is(err, fault.ErrNotFound) {
		const gone = "Its document has been deleted."
		return "The workflow " + r.Workflow + " is done. " + gone, conversation.Options{Canned: r.Title + " is done. " + gone}, nil
	} else if err != nil {
		return "", conversation.Options{}, err
	}
	page := s.Publisher.PageURL(doc.Deliverable)
	told := conversation.Options{Canned: doc.Markdown(), Inherited: doc.Report.Used(), Label: doc.Basis.Label}
	if !inChannel { // the page and the terminal list its sources by themselves
		told.Canned = doc.Answer().Body().Text + "\n"
	} else if len(doc.Text) > longestInChannel {
		told.Canned = doc.Summary() + "\n"
		if told.Attachment, err = s.Publisher.Enclosure(ctx, doc); err != nil {
			return "", told, err
		}
	}
	if doc.AuthorNotes != "" {
		told.Canned += "\nIt has notes for you, which no reader gets."
	}
	told.Canned += "\nEdit, download or send it at " + page
	note := fmt.Sprintf("The workflow %s is done, and the user has been given its document, whose id is %s. They can revise it at %s",
		r.Workflow, r.ID, page)
	return note, told, nil
}

// deliver sends the input to the conversation in which the run was asked for, or else straight to its destination.
func (s *Service) deliver(ctx context.Context, r *Run, in turn.Input) error {
	if r.Origin.ConversationID == "" {
		m := outbox.Message{Key: in.Key, Destination: in.ReplyTo, Label: r.Label, From: in.From}
		m.Body = outbox.Body{Text: in.Options.Canned, Subject: r.Title, Attachment: in.Options.Attachment}
		return s.Outbox.Post(ctx, m)
	}
	c, err := s.Conversations.Load(ctx, s.DB, r.Origin.ConversationID)
	switch {
	case errors.Is(err, fault.ErrNotFound) && r.Origin.ReaderID != 0:
		c = conversation.Main(r.Origin.ReaderID, r.Origin.Agent)
	case errors.Is(err, fault.ErrNotFound), err == nil && c.PersonID == 0 && c.RoomLevel < r.Label.Level:
		return nil
	case err != nil:
		return err
	case c.Address != "" && !c.ArchivedAt.IsZero(): // the person has begun afresh since
		c = conversation.Conversation{Kind: c.Kind, Agent: c.Agent, Address: c.Address, PersonID: c.PersonID, RoomLevel: c.RoomLevel, Label: c.Label}
	}
	in.To = c
	_, err = s.Engine.Submit(ctx, in)
	return err
}

// wakeUp words what has become of a team's tasks, for its manager.
func (r *Run) wakeUp(j reportJob) (string, Evidence) {
	const longest = 6000
	head := fmt.Sprintf("[workflow:complete] Workflow %d (%s) has ended. Status: %s.", r.Number, r.Title, r.TeamStatus())
	if !j.Status.Over() {
		head = fmt.Sprintf("[workflow:task_failed] A task of workflow %d (%s) has failed. Its other tasks go on.", r.Number, r.Title)
	}
	parts, basis := []string{head}, r.Origin.Basis
	for _, step := range r.Steps {
		if j.Status.Over() || slices.Contains(j.Failed, step.ID) {
			text := phrase.Paragraphs(step.Error.Error(), untrusted.Excerpt(step.Output, longest))
			if step.Status == graph.Failed && j.Status.Over() {
				text = "[workflow:task_failed] " + text
			}
			parts = append(parts, publish.Wrap("task", fmt.Sprintf("%d %s, by %s: %s", step.ID, step.Title, step.Agent, step.Status), text))
			basis = basis.With(step.Evidence)
		}
	}
	ask := "Tell the person who asked what was done and what was not. The files are in " + r.Origin.Folder + "/."
	return phrase.Paragraphs(append(parts, ask)...), basis
}

// tellOfPause tells the owner, who may not be able to read the run, and its starter.
func (s *Service) tellOfPause(ctx context.Context, j reportJob, r *Run) error {
	owner, err := s.People.Owner(ctx)
	if err != nil || r.Status != Paused {
		return err
	}
	notice := r.Error.After("has paused, with its results kept.").Then("The owner can let it go on at " + s.Link(r.ID))
	notice.Terminal = "or with `cabinet workflow resume " + r.ID + "`."
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		if r.Origin.PersonID != owner.ID {
			if err := s.Outbox.Notify(ctx, tx, owner.ID, j.key()+":owner", notice.After("A colleague's workflow")); err != nil {
				return err
			}
		}
		m := outbox.Message{Key: j.key(), Destination: r.Origin.ReplyTo, Label: r.Label, From: lineage.Given(r.Ref())}
		m.Body = outbox.NoticeBody(notice.After(r.Title))
		m.Destination = cmp.Or(m.Destination, outbox.ToPerson(r.Origin.PersonID))
		return s.Outbox.Add(ctx, tx, m)
	})
}
