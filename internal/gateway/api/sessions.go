package api

import (
	"context"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A Session is a conversation.
type Session struct {
	SessionID    string `json:"session_id"`
	Title        string `json:"title"`
	CreatedAt    string `json:"created_at"`
	UpdatedAt    string `json:"updated_at"`
	MessageCount int    `json:"message_count"`
	Agent        string `json:"agent"`
	Main         bool   `json:"main" doc:"It is the one that the person's chat channels share."`
	Running      bool   `json:"running"`
	ProposeOnly  bool   `json:"propose_only"`
	LocalOnly    bool   `json:"local_only" doc:"It reaches only local models."`
	FoundIn      int64  `json:"message_id,omitempty" doc:"In a search, the exchange that holds the words."`
	Excerpt      string `json:"excerpt,omitempty" doc:"In a search, the text round the words."`
}

// SessionOf returns the public form of a conversation.
func SessionOf(c conversation.Conversation) Session {
	return Session{
		SessionID: c.ID, Title: c.Title, CreatedAt: Timestamp(c.CreatedAt), UpdatedAt: Timestamp(c.UpdatedAt), MessageCount: c.MessageCount,
		Agent: c.Agent, Main: strings.HasPrefix(c.Address, "main:") && c.ArchivedAt.IsZero(), Running: c.ActiveTurn != 0, ProposeOnly: c.ProposeOnly,
		LocalOnly: c.Label.LocalOnly,
	}
}

// A Message is a question or a final answer.
type Message struct {
	Role      string     `json:"role" enum:"user,assistant"`
	Content   string     `json:"content"`
	CreatedAt string     `json:"created_at"`
	Files     []string   `json:"files,omitempty"`
	SentBy    string     `json:"sent_by,omitempty" doc:"The owner, if they sent the question as this person."`
	ID        int64      `json:"id,omitempty"`
	Feedback  string     `json:"feedback,omitempty"`
	Actions   []Frame    `json:"actions,omitempty"`
	Approvals []Approval `json:"approvals,omitempty"`
	Stopped   bool       `json:"stopped,omitempty"`
	Error     string     `json:"error,omitempty" doc:"Why there is no whole answer. A question that got none carries it itself."`
	Sources   *Evidence  `json:"sources,omitempty"`
	CostUSD   float64    `json:"cost_usd,omitempty"`
}

func messagesOf(a turn.Answer) (messages []Message) {
	t := a.Turn
	if !t.Options.Machine && t.Input != "" {
		messages = append(messages, Message{
			Role: "user", Content: t.Input, CreatedAt: Timestamp(t.CreatedAt), Files: t.Options.Files, SentBy: t.Options.SentBy,
		})
	}
	if t.Answer == "" && len(messages) > 0 {
		messages[0].Error = t.Outcome.Error.Error()
	}
	if t.Answer == "" && (len(messages) > 0 || t.Outcome.Error.IsZero()) {
		return messages
	}
	m := Message{
		Role: "assistant", Content: t.Answer, CreatedAt: Timestamp(t.FinishedAt), ID: t.ID, Feedback: t.Feedback,
		Stopped: t.Status == conversation.Stopped, Error: t.Outcome.Error.Error(), CostUSD: t.Outcome.CostUSD,
	}
	if evidence := EvidenceOf(a); len(evidence.Sources)+len(evidence.Figures)+len(evidence.Unavailable) > 0 {
		m.Sources = &evidence
	}
	for _, eff := range a.Effects {
		if eff.Reason != "" {
			m.Approvals = append(m.Approvals, ApprovalOf(eff))
		}
		if eff.Status == effect.Done {
			m.Actions = append(m.Actions, actionFrame(eff, 1))
		}
	}
	return append(messages, m)
}

type sessionsQuery struct {
	Q      string `query:"q" maxLength:"500" doc:"Only conversations that hold these words."`
	Limit  int    `query:"limit" default:"1000" minimum:"1" maximum:"10000"`
	Offset int    `query:"offset" minimum:"0" maximum:"1000000000"`
}

type messagesQuery struct {
	KeyPath
	Limit  int   `query:"limit" default:"10000" minimum:"1" maximum:"10000" doc:"Only the latest so many questions with their answers."`
	Before int64 `query:"before" minimum:"0" doc:"Only those before this message id."`
}

type feedbackInput struct {
	KeyPath
	MessageID int64 `path:"message_id"`
	Body      struct {
		Feedback *string `json:"feedback" pattern:"^(up|down)$" nullable:"true"`
		Note     string  `json:"note,omitempty" maxLength:"500"`
	}
}

type renameInput struct {
	KeyPath
	Body struct {
		Title     *string `json:"title,omitempty" minLength:"1" maxLength:"200"`
		LocalOnly *bool   `json:"local_only,omitempty"`
	}
}

type attachQuery struct {
	KeyPath
	MessageID int64 `query:"message_id" minimum:"0" doc:"The turn to follow. By default the running one, or else the last."`
}

type followUp struct {
	Suggestion *string `json:"suggestion"`
}

// A SessionFinder returns a person's conversations that hold some words, best first.
type SessionFinder func(ctx context.Context, by people.Person, words string) ([]conversation.Match, error)

type sessions struct {
	s       *Server
	e       *turn.Engine
	store   *conversation.Store
	sources *source.Store
	find    SessionFinder
}

// Sessions adds the routes of conversations and of the sources that their answers cite.
func Sessions(s *Server, e *turn.Engine, store *conversation.Store, sources *source.Store, find SessionFinder) {
	h := sessions{s, e, store, sources, find}
	Route(s, "GET /sessions", "List the caller's conversations", h.list, ForAnyone)
	Route(s, "GET /sessions/{id}", "Show a conversation", h.get, ForAnyone)
	Route(s, "PATCH /sessions/{id}", "Rename a conversation, or mark it local only", h.rename, ForAnyone)
	Route(s, "GET /sessions/{id}/deletion", "List what deleting a conversation would erase and keep", h.deletion, ForAnyone)
	Action(s, "DELETE /sessions/{id}", "Delete a conversation", h.delete, ForAnyone)
	Route(s, "GET /sessions/{id}/messages", "List a conversation's questions and answers", h.messages, ForAnyone)
	Action(s, "POST /sessions/{id}/messages/{message_id}/feedback", "Rate an answer", h.feedback, ForAnyone)
	Route(s, "GET /sessions/{id}/followup", "Suggest what to ask next", h.followUp, ForAnyone)
	Stream(s, "GET /sessions/{id}/stream", "Follow an answer from its start", h.attach, ForAnyone)
	Route(s, "GET /sources/{id}", "Show a source that an answer cites", h.source, ForAnyone)
	h.confirmationRoutes()
}

func (h sessions) list(ctx context.Context, by people.Person, in *sessionsQuery) ([]Session, error) {
	if strings.TrimSpace(in.Q) != "" {
		found, err := h.find(ctx, by, in.Q)
		return List(found, func(m conversation.Match) Session {
			session := SessionOf(m.Conversation)
			session.FoundIn, session.Excerpt = m.TurnID, m.Excerpt
			return session
		}), err
	}
	found, err := h.store.List(ctx, by.Clearance(), in.Limit, in.Offset)
	return List(found, SessionOf), err
}

func (h sessions) get(ctx context.Context, by people.Person, in *KeyPath) (Session, error) {
	c, err := h.store.Get(ctx, by.Clearance(), in.ID)
	return SessionOf(c), err
}

func (h sessions) rename(ctx context.Context, by people.Person, in *renameInput) (Session, error) {
	if in.Body.Title == nil && in.Body.LocalOnly == nil {
		return Session{}, as422(fault.Invalid("Give title or local_only."))
	}
	if in.Body.LocalOnly != nil {
		if err := h.store.MarkLocalOnly(ctx, by.Clearance(), in.ID, *in.Body.LocalOnly); err != nil {
			return Session{}, err
		}
	}
	if in.Body.Title != nil {
		if err := h.store.Rename(ctx, by.Clearance(), in.ID, strings.TrimSpace(*in.Body.Title)); err != nil {
			return Session{}, err
		}
	}
	return h.get(ctx, by, &in.KeyPath)
}

func (h sessions) answers(ctx context.Context, by people.Person, id string, before int64, limit int) ([]turn.Answer, error) {
	if _, err := h.store.Get(ctx, by.Clearance(), id); err != nil {
		return nil, err
	}
	turns, err := h.store.Turns(ctx, by.Clearance(), id, before, limit)
	if err != nil {
		return nil, err
	}
	return h.e.Answers(ctx, by.Clearance(), turns...)
}

func (h sessions) messages(ctx context.Context, by people.Person, in *messagesQuery) ([]Message, error) {
	answers, err := h.answers(ctx, by, in.ID, in.Before, in.Limit)
	messages := []Message{}
	for _, a := range answers {
		messages = append(messages, messagesOf(a)...)
	}
	return messages, err
}

func (h sessions) feedback(ctx context.Context, by people.Person, in *feedbackInput) error {
	return h.store.SetFeedback(ctx, by.Clearance(), in.ID, in.MessageID, zeroIfNil(in.Body.Feedback), in.Body.Note)
}

// followUp needs no model: the thing to ask about is a figure that could not be traced.
func (h sessions) followUp(ctx context.Context, by people.Person, in *KeyPath) (followUp, error) {
	answers, err := h.answers(ctx, by, in.ID, 0, 1)
	for _, a := range answers {
		for _, f := range a.Report.Figures {
			if !f.Traced {
				return followUp{new("Where does " + f.Text + " come from?")}, nil
			}
		}
	}
	return followUp{}, err
}

func (h sessions) attach(ctx context.Context, by people.Person, in *attachQuery) (Feed, error) {
	c, err := h.store.Get(ctx, by.Clearance(), in.ID)
	if err != nil {
		return nil, err
	}
	var before int64
	if in.MessageID != 0 {
		before = in.MessageID + 1
	} else if c.ActiveTurn != 0 {
		before = c.ActiveTurn + 1
	}
	turns, err := h.store.Turns(ctx, by.Clearance(), c.ID, before, 1)
	if err == nil && (len(turns) == 0 || before != 0 && turns[0].ID != before-1) {
		err = fault.NotFound("There is no such message.")
	}
	if err != nil {
		return nil, err
	}
	w, err := h.e.Attach(ctx, by.Clearance(), turns[0].ID)
	return h.s.TurnFeed(w), err
}

func (h sessions) source(ctx context.Context, by people.Person, in *struct {
	ID string `path:"id" doc:"Such as S12."`
},
) (Source, error) {
	id, _ := source.ParseRef(in.ID)
	src, err := h.sources.Get(ctx, by.Clearance(), id)
	view := SourceOf(src)
	view.Quote, view.Data = src.Text, src.Data
	return view, err
}

type sessionDeletion struct {
	KeyPath
	Ticks
}

func (h sessions) deletion(ctx context.Context, by people.Person, in *sessionDeletion) (Deletion, error) {
	return deletionOf(h.store.Deletion(ctx, by.Clearance(), in.ID, in.Also...))
}

func (h sessions) delete(ctx context.Context, by people.Person, in *sessionDeletion) error {
	return h.store.Delete(ctx, by.Clearance(), in.ID, in.Also...)
}
