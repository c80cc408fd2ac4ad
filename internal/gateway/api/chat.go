package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/danielgtaylor/huma/v2"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
)

const (
	maxAttachments   = 5
	maxAttachmentMiB = 20
)

type chatBody struct {
	Message      string `json:"message" minLength:"1" maxLength:"32000"`
	SessionID    string `json:"session_id,omitempty" doc:"The conversation to go on with. Without one, a new one starts."`
	ClientTurnID string `json:"client_turn_id,omitempty" pattern:"^[A-Za-z0-9-]{8,64}$" doc:"Names the turn, to stop it or to send it again safely."`
	Agent        string `json:"agent,omitempty" doc:"Whom a new conversation is with."`
	Main         bool   `json:"main,omitempty" doc:"Without a session_id, use the main conversation, which chat channels share."`
	LocalOnly    bool   `json:"local_only,omitempty" doc:"Marks the conversation, so that it reaches only local models."`
}

type chatForm struct {
	Message      string          `form:"message" required:"true" minLength:"1" maxLength:"32000"`
	Files        []huma.FormFile `form:"files" required:"true"`
	SessionID    string          `form:"session_id" required:"false"`
	ClientTurnID string          `form:"client_turn_id" required:"false" pattern:"^[A-Za-z0-9-]{8,64}$"`
	Agent        string          `form:"agent" required:"false"`
	LocalOnly    string          `form:"local_only" required:"false"`
}

type stopBody struct {
	ClientTurnID string `json:"client_turn_id,omitempty" pattern:"^[A-Za-z0-9-]{8,64}$"`
	SessionID    string `json:"session_id,omitempty" maxLength:"256" doc:"Stops all of a conversation's turns instead."`
}

type chatStopping struct {
	Status string `json:"status"`
	TurnID string `json:"turn_id"`
}

type chatAccepted struct {
	SessionID string `json:"session_id"`
	MessageID int64  `json:"message_id"`
}

// ChatDeps are what the chat routes work with.
type ChatDeps struct {
	Engine        *turn.Engine
	DB            *db.DB
	Conversations *conversation.Store
	Agents        *agent.Catalog
}

type chat struct {
	ChatDeps
	s *Server
}

// Chat adds the routes that ask and stop.
func Chat(s *Server, deps ChatDeps) {
	c := chat{deps, s}
	Stream(s, "POST /chat", "Ask, and stream the answer", c.ask, ForAnyone)
	Stream(s, "POST /chat/upload", "Ask with attachments, and stream the answer", c.upload, ForAnyone, Upload(maxAttachments*maxAttachmentMiB))
	Route(s, "POST /chat/background", "Ask without waiting for the answer", c.background, ForAnyone)
	Route(s, "POST /sessions/{id}/messages/{message_id}/again", "Ask a question that failed again", c.again, ForAnyone)
	Route(s, "POST /chat/stop", "Stop an answer", c.stop, ForAnyone)
}

var sessionID = regexp.MustCompile(`^[A-Za-z0-9_:@\-.+/=]+$`)

func validSession(id string) bool { return len(id) <= 256 && sessionID.MatchString(id) }

func turnKey(by people.Person, clientTurnID string) string {
	if clientTurnID == "" {
		return ""
	}
	return fmt.Sprintf("web:%d:%s", by.ID, clientTurnID)
}

// input addresses a message. A session id that is malformed or someone else's starts a new conversation.
func (c chat) input(ctx context.Context, by people.Person, body chatBody) (turn.Input, error) {
	in := turn.Input{Text: body.Message, PersonID: by.ID, Key: turnKey(by, body.ClientTurnID), Options: conversation.Options{Channel: "web"}}
	in.LocalOnly = body.LocalOnly
	in.Options.SentBy, in.Options.HostedAsker = by.ActedBy, by.ThroughModel
	in.To = conversation.Conversation{Kind: conversation.Chat, Agent: cmp.Or(body.Agent, c.s.Settings().DefaultAgent), PersonID: by.ID}
	if validSession(body.SessionID) {
		switch found, err := c.Conversations.Load(ctx, c.DB, body.SessionID); {
		case err == nil && found.Kind == conversation.Chat && found.PersonID == by.ID:
			in.To = found
			return in, nil
		case errors.Is(err, fault.ErrNotFound):
			in.To.ID = body.SessionID
		case err != nil:
			return in, err
		}
	} else if body.Main {
		in.To = conversation.Main(by.ID, in.To.Agent)
	}
	if _, err := c.Agents.Get(in.To.Agent); errors.Is(err, fault.ErrNotFound) {
		return in, err
	}
	return in, nil
}

func (c chat) ask(ctx context.Context, by people.Person, req *struct{ Body chatBody }) (Feed, error) {
	in, err := c.input(ctx, by, req.Body)
	if err != nil {
		return nil, err
	}
	w, err := c.Engine.Ask(ctx, by.Clearance(), in)
	return c.s.TurnFeed(w), as422(err)
}

func (c chat) upload(ctx context.Context, by people.Person, req *struct {
	RawBody huma.MultipartFormFiles[chatForm]
},
) (Feed, error) {
	form := req.RawBody.Data()
	if len(form.Files) > maxAttachments {
		return nil, fault.Invalid("A message may have at most %d attachments. Upload the rest as documents.", maxAttachments)
	}
	in, err := c.input(ctx, by, chatBody{Message: form.Message, SessionID: form.SessionID, ClientTurnID: form.ClientTurnID, Agent: form.Agent})
	if err != nil {
		return nil, err
	}
	localOnly, err := formFlag("local_only", form.LocalOnly)
	if err != nil {
		return nil, err
	}
	in.LocalOnly = localOnly != nil && *localOnly
	for _, file := range form.Files {
		if file.Size > maxAttachmentMiB<<20 {
			return nil, fault.TooLarge("An attachment may have at most %d MiB. Upload a larger file as a document.", maxAttachmentMiB)
		}
		data, err := io.ReadAll(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
		if err := c.Engine.AddFile(ctx, &in, by.Clearance(), file.Filename, data); err != nil {
			return nil, err
		}
	}
	w, err := c.Engine.Ask(ctx, by.Clearance(), in)
	return c.s.TurnFeed(w), err
}

func (c chat) background(ctx context.Context, by people.Person, req *struct{ Body chatBody }) (chatAccepted, error) {
	in, err := c.input(ctx, by, req.Body)
	if err != nil {
		return chatAccepted{}, err
	}
	receipt, err := c.Engine.Submit(ctx, in)
	return chatAccepted{receipt.Turn.ConversationID, receipt.Turn.ID}, as422(err)
}

func (c chat) stop(ctx context.Context, by people.Person, req *struct{ Body stopBody }) (chatStopping, error) {
	none := fault.NotFound("No such answer is in progress.")
	t := conversation.Turn{ConversationID: req.Body.SessionID}
	var err error
	switch {
	case req.Body.ClientTurnID != "":
		t, err = c.Conversations.TurnByKey(ctx, c.DB, turnKey(by, req.Body.ClientTurnID))
	case validSession(t.ConversationID):
		_, err = c.Conversations.Get(ctx, by.Clearance(), t.ConversationID)
	default:
		err = as422(fault.Invalid("Give client_turn_id or session_id."))
	}
	if errors.Is(err, fault.ErrNotFound) {
		err = none
	}
	if err != nil {
		return chatStopping{}, err
	}
	return chatStopping{"stopping", fmt.Sprint(t.ID)}, c.DB.Write(ctx, func(tx *db.Tx) error {
		stopped, err := c.Engine.Stop(ctx, tx, t.ConversationID, t.ID)
		if err == nil && stopped == 0 {
			err = none
		}
		return err
	})
}

type messagePath struct {
	KeyPath
	MessageID int64 `path:"message_id"`
}

// again asks one of the caller's questions anew, with its attachments. Sent twice, it asks once.
func (c chat) again(ctx context.Context, by people.Person, req *messagePath) (chatAccepted, error) {
	t, err := c.Conversations.GetTurn(ctx, by.Clearance(), req.MessageID)
	if err != nil {
		return chatAccepted{}, err
	}
	in, err := c.input(ctx, by, chatBody{Message: t.Input, SessionID: t.ConversationID})
	switch {
	case err != nil:
		return chatAccepted{}, err
	case t.ConversationID != req.ID || in.To.ID != req.ID || t.PersonID != by.ID || t.Options.Machine:
		return chatAccepted{}, fault.NotFound("You have asked no such question in this conversation.")
	case t.Status != conversation.Failed && t.Status != conversation.Stopped:
		return chatAccepted{}, fault.Conflict("Only a question that failed or was stopped can be asked again.")
	}
	in.Key = fmt.Sprint("again:", t.ID)
	asked := t.Options
	in.Options.Files, in.Options.Sources, in.Options.Unread = asked.Files, asked.Sources, asked.Unread
	in.Options.Context, in.Options.Label = asked.Context, asked.Label
	receipt, err := c.Engine.Submit(ctx, in)
	return chatAccepted{receipt.Turn.ConversationID, receipt.Turn.ID}, err
}
