package publish

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/tool"
)

// SendToolName is the name of the tool that sends a deliverable.
const SendToolName = "send_deliverable"

type makeArgs struct {
	Title string `json:"title"`
}

type sendArgs struct {
	ID     string   `json:"id,omitempty"`
	To     []string `json:"to,omitempty" doc:"Lists, such as Investors, or people on the roster."`
	Format string   `json:"format,omitempty" enum:"pdf,docx,pptx,xlsx,html,link"`
	Note   string   `json:"note,omitempty" doc:"A cover note, if the user gave one."`
}

// Tools returns the tools that make a deliverable of an answer, and send one.
func (s *Service) Tools() []tool.Tool {
	const aboutMake = "Make your last answer a document that the user can edit, download and send, when they ask for that."
	const aboutSend = "Mail a finished document (update, board pack) once the user approves. No id lists the documents and the lists."
	offered := func(c tool.Caller) bool {
		return c.Agent == agent.Executive && tool.Staff(c) && c.PersonID != 0 && c.Cause != Cause
	}
	planMake := func(_ context.Context, _ tool.Caller, args makeArgs) (tool.Plan, error) {
		return tool.Plan{Effect: tool.Instruct, Summary: "Make a document: " + untrusted.Line(args.Title, longestTitle)}, nil
	}
	makeTool := tool.Planned("make_deliverable", aboutMake, planMake, s.runMake).For(offered)
	return append(tool.KeepingLabel(makeTool), tool.Planned(SendToolName, aboutSend, s.planSend, s.runSend).For(offered))
}

func (s *Service) runMake(ctx context.Context, c tool.Caller, args makeArgs) (tool.Result, error) {
	const recent = 10
	by, err := s.People.Get(ctx, c.PersonID)
	if err != nil {
		return tool.Result{}, err
	}
	turns, err := s.Conversations.Between(ctx, s.DB, c.ConversationID, 0, c.TurnID-1)
	if err != nil {
		return tool.Result{}, err
	}
	for _, t := range slices.Backward(turns[max(0, len(turns)-recent):]) {
		if t.Status != conversation.Done || t.Answer == "" || t.Cause != "chat" {
			continue
		}
		doc, err := s.FromAnswer(ctx, by, c.ConversationID, t.ID, args.Title)
		text := fmt.Sprintf("Made, with the id %s. The user can edit, download and send it at %s", doc.Deliverable.ID, s.PageURL(doc.Deliverable))
		return tool.Result{Text: text}, err
	}
	return tool.Result{}, fault.Conflict("There is no earlier answer here. Write the text as your answer, and offer to make it a document.")
}

// PageURL returns the address of a deliverable's page.
func (s *Service) PageURL(d deliverable.Deliverable) string { return s.URL() + d.Path() }

// prepareCall returns the sending that a call stands for. It is fixed when the call is first planned,
// so an edit or a change to a list before the approval changes nothing.
func (s *Service) prepareCall(ctx context.Context, c tool.Caller, args sendArgs) (people.Person, deliverable.Sending, error) {
	by, err := s.People.Get(ctx, c.PersonID)
	if err != nil {
		return by, deliverable.Sending{}, err
	}
	// In a room, the request for approval would show the title and the addresses to all who are there.
	if _, err := s.Store.Get(ctx, c.Clearance, args.ID); err != nil {
		return by, deliverable.Sending{}, err
	}
	if c.Clearance.Level < by.Clearance().Level {
		return by, deliverable.Sending{}, fault.Forbidden("Not everyone here may see the contacts. Ask for this in a private conversation.")
	}
	order := Order{ID: args.ID, To: args.To, Format: args.Format, Note: args.Note, callID: c.CallID}
	sending, err := s.Prepare(ctx, by, order)
	return by, sending, err
}

// SendingOf returns the sending that a call of the sending tool prepared.
func (s *Service) SendingOf(ctx context.Context, c access.Clearance, callID string) (deliverable.Sending, error) {
	return s.Store.Sending(ctx, c, keyOf(callID))
}

func (s *Service) planSend(ctx context.Context, c tool.Caller, args sendArgs) (tool.Plan, error) {
	if args.ID == "" {
		return tool.Plan{Effect: tool.Read}, nil
	}
	by, sending, err := s.prepareCall(ctx, c, args)
	if err != nil {
		return tool.Plan{}, err
	}
	doc, err := s.Read(ctx, by.Clearance(), args.ID, sending.Edition.Version)
	if err != nil {
		return tool.Plan{}, err
	}
	obstacles, err := s.Obstacles(ctx, c.Clearance, doc)
	if err != nil {
		return tool.Plan{}, err
	}
	what := doc.FileName(sending.Format)
	if sending.Format == deliverable.Linked {
		what = fmt.Sprintf("a link to version %d of %s", doc.Number, doc.Deliverable.Title)
	}
	lines := []string{fmt.Sprintf("Send %s to %s:", what, phrase.Count(len(sending.Recipients), "person"))}
	for _, r := range sending.Recipients {
		lines = append(lines, fmt.Sprintf("%s <%s>", r.Name, r.Address))
	}
	lines = append(lines, "See exactly what they get: "+s.URL()+sending.Path())
	ask := "What is sent cannot be taken back."
	if len(obstacles) > 0 {
		ask += " It is not ready to send: " + obstacleTitles(obstacles) + "."
	}
	return tool.Plan{Effect: tool.Send, Summary: strings.Join(lines, "\n"), Ask: ask, Message: args.Note}, nil
}

func obstacleTitles(obstacles []Obstacle) string {
	const named = 5
	var titles []string
	for _, o := range obstacles[:min(len(obstacles), named)] {
		titles = append(titles, o.Title)
	}
	if len(obstacles) > named {
		titles = append(titles, fmt.Sprintf("and %d more", len(obstacles)-named))
	}
	return strings.Join(titles, "; ")
}

func (s *Service) runSend(ctx context.Context, c tool.Caller, args sendArgs) (tool.Result, error) {
	if args.ID == "" {
		return s.choices(ctx, c)
	}
	by, sending, err := s.prepareCall(ctx, c, args)
	if err != nil {
		return tool.Result{}, err
	}
	if _, err := s.send(ctx, by, sending); err != nil {
		return tool.Result{}, err
	}
	text := fmt.Sprintf("It is on its way to %s. Each delivery is recorded at %s", phrase.Count(len(sending.Recipients), "person"), s.URL()+sending.Path())
	return tool.Result{Text: text}, nil
}

// choices lists what could be sent, and to whom.
func (s *Service) choices(ctx context.Context, c tool.Caller) (tool.Result, error) {
	const listed = 15
	all, err := s.Store.List(ctx, c.Clearance, listed, 0)
	if err != nil {
		return tool.Result{}, err
	}
	roster, err := s.Roster(ctx, c.Clearance)
	if err != nil {
		return tool.Result{}, err
	}
	var result tool.Result
	lines := []string{"Documents, the latest first:"}
	if len(all) == 0 {
		lines = []string{"There are no documents yet. A workflow or make_deliverable makes one."}
	}
	for _, d := range all {
		sent, err := s.Store.Sendings(ctx, c.Clearance, d.ID)
		if err != nil {
			return tool.Result{}, err
		}
		lines = append(lines, fmt.Sprintf("%s: %s, version %d of %s", d.ID, d.Title, d.Latest, d.UpdatedAt.Format(time.DateOnly)))
		if len(sent) > 0 {
			lines = append(lines, fmt.Sprintf("  Version %d was sent to %s on %s.",
				sent[0].Edition.Version, sent[0].Audience(), sent[0].SentAt.Format(time.DateOnly)))
		}
		latest, err := s.Store.Version(ctx, s.DB, d, 0)
		if err != nil {
			return tool.Result{}, err
		}
		result.Tainted = result.Tainted || latest.Basis.Label.Tainted // outside content may have shaped its title
		result.From = append(result.From, d.Ref())
	}
	result.Text = strings.Join(append(lines, roster.listNames()), "\n")
	return result, nil
}
