package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/cabinet/cabinet/internal/channel"
)

type server struct {
	ID, Name string
	Features []string
	Channels []struct{ ID, Name string }
}

type user struct {
	ID, Username string
	Bot          bool
}

type content struct {
	Content     string
	Embeds      []struct{ Title, Description string }
	Attachments []struct {
		Filename, URL string
		Size          int64
	}
}

// text includes the embeds, which are all that another bot's message may have.
func (c content) text() string {
	lines := []string{c.Content}
	for _, embed := range c.Embeds {
		lines = append(lines, embed.Title, embed.Description)
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func (c content) files() (files []channel.File) {
	for _, a := range c.Attachments {
		files = append(files, channel.File{Name: a.Filename, Ref: a.URL, Size: a.Size})
	}
	return files
}

// An event is what is read of a message or of a button's press.
type event struct {
	ID     string
	Type   int
	Chat   string `json:"channel_id"`
	Server string `json:"guild_id"`
	Author user
	content
	Mentions []user
	// A forward has no content of its own.
	Snapshots []struct{ Message content } `json:"message_snapshots"`
	RepliesTo *struct {
		Author user
		content
	} `json:"referenced_message"`

	Token  string
	User   user
	Member struct{ User user }
	Data   struct {
		CustomID string `json:"custom_id"`
	}
}

// dispatch handles an event. One that cannot be read is passed over, or resuming would bring it back for ever.
func (b *bot) dispatch(ctx context.Context, f frame) error {
	var e event
	switch f.Type {
	case "READY":
		var ready struct {
			ID        string `json:"session_id"`
			ResumeURL string `json:"resume_gateway_url"`
			User      user
		}
		if err := json.Unmarshal(f.Data, &ready); err != nil {
			return err
		}
		b.session = session{ID: ready.ID, ResumeURL: ready.ResumeURL, Self: ready.User.ID, Servers: map[string]server{}}
		b.inbox.Ready(ctx)
	case "RESUMED":
		b.inbox.Ready(ctx)
	case "GUILD_CREATE", "GUILD_UPDATE":
		var s server
		if json.Unmarshal(f.Data, &s) == nil && b.session.Servers != nil {
			if s.Channels == nil { // an update has none
				s.Channels = b.session.Servers[s.ID].Channels
			}
			b.session.Servers[s.ID] = s
		}
	case "MESSAGE_CREATE":
		if json.Unmarshal(f.Data, &e) == nil {
			return b.message(ctx, e)
		}
	case "INTERACTION_CREATE":
		if json.Unmarshal(f.Data, &e) == nil && e.Data.CustomID != "" {
			return b.press(ctx, e)
		}
	}
	return nil
}

func (b *bot) message(ctx context.Context, e event) error {
	self, kind := b.session.Self, discordgo.MessageType(e.Type)
	text := strings.NewReplacer("<@"+self+">", "", "<@!"+self+">", "").Replace(e.Content)
	mentioned := text != e.Content || slices.ContainsFunc(e.Mentions, func(u user) bool { return u.ID == self })
	if e.Author.Bot || e.Author.ID == self || e.Server != "" && !mentioned || kind != discordgo.MessageTypeDefault && kind != discordgo.MessageTypeReply {
		return nil
	}
	m := b.envelope(e, e.Author)
	m.Text, m.Files = strings.TrimSpace(text), e.files()
	for _, forward := range e.Snapshots {
		m.AddForward("", forward.Message.text())
		m.Files = append(m.Files, forward.Message.files()...)
	}
	if to := e.RepliesTo; to != nil {
		// In a room the bot says only what that room's conversation holds already.
		m.AddReplied(to.Author.Username, to.text(), to.Author.ID == e.Author.ID || to.Author.ID == self && m.Room != nil)
	}
	return b.inbox.Receive(ctx, m)
}

func (b *bot) press(ctx context.Context, e event) error {
	m := b.envelope(e, cmp.Or(e.Member.User, e.User))
	m.Press = e.Data.CustomID
	if err := b.inbox.Receive(ctx, m); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	answer := map[string]any{"type": discordgo.InteractionResponseDeferredMessageUpdate}
	_ = b.call(ctx, http.MethodPost, "/interactions/"+e.ID+"/"+e.Token+"/callback", answer, nil) // it only ends the button's spinner
	return nil
}

func (b *bot) envelope(e event, from user) channel.Message {
	m := channel.Message{ID: e.ID, Sender: from.ID, Name: from.Username, Chat: e.Chat}
	if e.Server == "" {
		return m
	}
	s := b.session.Servers[e.Server]
	m.Room = &channel.RoomInfo{Title: s.Name, Outsiders: slices.Contains(s.Features, "COMMUNITY") || slices.Contains(s.Features, "DISCOVERABLE")}
	for _, c := range s.Channels {
		if c.ID == e.Chat {
			m.Room.Title += " #" + c.Name
		}
	}
	return m
}
