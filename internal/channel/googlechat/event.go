package googlechat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/channel"
)

const (
	pressKey = "press"
	greeting = "Hello. Ask me anything here, or mention me in a space. If I do not know you yet, send me a pairing code in a direct message."
)

type user struct{ Name, DisplayName, Type string }

type space struct {
	Name, DisplayName, SpaceThreadingState string
	SingleUserBotDm, ExternalUserAllowed   bool
}

type message struct {
	Name, Text, ArgumentText string
	Sender                   user
	Thread                   struct{ Name string }
	SlashCommand             *struct{}
	Attachment               []struct {
		ContentName       string
		AttachmentDataRef struct{ ResourceName string }
	}
}

type payload struct {
	Message message
	Space   space
}

// An event has the fields of both shapes. Those of an add-on's are under Chat.
type event struct {
	payload
	Type, EventTime           string
	User                      user
	Common, CommonEventObject struct{ Parameters map[string]string }
	Action                    struct{ Parameters []struct{ Key, Value string } }
	Chat                      *struct {
		EventTime                                                                    string
		User                                                                         user
		MessagePayload, AppCommandPayload, ButtonClickedPayload, AddedToSpacePayload *payload
	}
}

// classic restates an add-on's event in the classic shape.
func (e event) classic() event {
	if e.Chat == nil {
		return e
	}
	e.EventTime, e.User, e.Common = e.Chat.EventTime, e.Chat.User, e.CommonEventObject
	for kind, p := range map[string]*payload{
		"MESSAGE": cmp.Or(e.Chat.MessagePayload, e.Chat.AppCommandPayload), "CARD_CLICKED": e.Chat.ButtonClickedPayload, "ADDED_TO_SPACE": e.Chat.AddedToSpacePayload,
	} {
		if p != nil {
			e.Type, e.payload = kind, *p
		}
	}
	return e
}

// ServeHTTP is the webhook. A turn may outlast the 30 seconds that Google waits, so its answer goes through the API.
func (b *bot) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	if err := b.verify(ctx, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")); err != nil {
		if refusal, ok := errors.AsType[channel.Refusal](err); ok {
			b.misaddressed.Store(true)
			b.inbox.Warn(ctx, refusal.Notice)
		}
		http.Error(w, "The token is not valid.", http.StatusUnauthorized)
		return
	} else if b.misaddressed.Swap(false) {
		b.inbox.Ready(ctx)
	}
	var e event
	if json.NewDecoder(r.Body).Decode(&e) != nil {
		http.Error(w, "The event is not valid JSON.", http.StatusBadRequest)
		return
	}
	e, answer := e.classic(), object{}
	if m, ok := b.translate(ctx, e); ok {
		if b.inbox.Receive(ctx, m) != nil {
			http.Error(w, "The event was not stored.", http.StatusServiceUnavailable)
			return
		}
	} else if e.Type == "ADDED_TO_SPACE" {
		answer = object{"text": greeting}
		if e.Chat != nil {
			answer = object{"hostAppDataAction": object{"chatDataAction": object{"createMessageAction": object{"message": answer}}}}
		}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer) // it is stored, so a repeat does no harm
}

func (b *bot) translate(ctx context.Context, e event) (channel.Message, bool) {
	from := cmp.Or(e.User, e.Message.Sender) // a pressed message's sender is the app
	m := channel.Message{ID: e.Message.Name, Sender: from.Name, Name: from.DisplayName, Chat: e.Space.Name}
	switch e.Type {
	case "MESSAGE", "ADDED_TO_SPACE": // a mention can add the app
		if m.Text = e.Message.ArgumentText; e.Message.SlashCommand != nil || m.Text == "" && e.Space.SingleUserBotDm {
			m.Text = e.Message.Text
		}
		m.Text = strings.TrimSpace(m.Text)
		for _, a := range e.Message.Attachment {
			if ref := a.AttachmentDataRef.ResourceName; ref != "" {
				m.Files = append(m.Files, channel.File{Name: a.ContentName, Ref: ref})
			} else {
				m.Options.Unread = append(m.Options.Unread, a.ContentName+" is in Google Drive, which I cannot open. Download it, and attach the file itself.")
			}
		}
	case "CARD_CLICKED":
		m.Press = e.Common.Parameters[pressKey]
		for _, p := range e.Action.Parameters {
			if p.Key == pressKey {
				m.Press = p.Value
			}
		}
		m.ID += ":" + from.Name + ":" + m.Press + ":" + e.EventTime
	default:
		return m, false
	}
	if e.Message.Name == "" || m.Sender == "" || m.Chat == "" || from.Type == "BOT" {
		return m, false
	}
	// Two people's direct messages can call an app too, and are a room.
	if !e.Space.SingleUserBotDm {
		room := b.describe(ctx, e.Space)
		m.Room = &channel.RoomInfo{Title: room.DisplayName, Outsiders: room.ExternalUserAllowed}
		if room.SpaceThreadingState != "UNTHREADED_MESSAGES" {
			m.Thread = e.Message.Thread.Name
		}
	}
	return m, true
}

// describe asks whether a space admits outsiders, which an event need not say. If Google does not answer, it may.
func (b *bot) describe(ctx context.Context, s space) space {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if b.call(ctx, http.MethodGet, "spaces/"+url.PathEscape(strings.TrimPrefix(s.Name, "spaces/")), nil, &s) != nil {
		s.ExternalUserAllowed = true
	}
	return s
}
