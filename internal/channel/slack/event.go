package slack

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/slack-go/slack"

	"github.com/cabinet/cabinet/internal/channel"
)

// A payload is what is read of an event or a button's press, by either way of hearing.
type payload struct {
	Type           string
	Challenge      string
	TeamID         string `json:"team_id"`
	Shared         bool   `json:"is_ext_shared_channel"`
	Event          event
	Authorizations []struct {
		TeamID string `json:"team_id"`
		UserID string `json:"user_id"`
	}

	Team, User, Channel struct{ ID string }
	Message             event
	Actions             []struct {
		Value string
		TS    string `json:"action_ts"`
	}
}

type event struct {
	Type, Subtype, User, Channel, Text, TS string

	BotID       string `json:"bot_id"`
	ChannelType string `json:"channel_type"`
	ThreadTS    string `json:"thread_ts"`
	Files       []file
	Blocks      []block
	Attachments []attachment
}

// isFor reports whether the payload is meant for this installation. In a channel that is
// shared by Slack Connect, team_id may be another organisation's.
func (p payload) isFor(self *sdk.AuthTestResponse) bool {
	for _, authorized := range p.Authorizations {
		if authorized.TeamID == self.TeamID || authorized.UserID == self.UserID {
			return true
		}
	}
	return cmp.Or(p.TeamID, p.Team.ID) == self.TeamID
}

func (b *bot) receive(ctx context.Context, p payload) error {
	self, err := b.identity(ctx)
	if err != nil || !p.isFor(self) {
		return err
	}
	e := p.Event
	if p.Type == "block_actions" && len(p.Actions) > 0 {
		e = event{User: p.User.ID, Channel: p.Channel.ID, TS: p.User.ID + p.Actions[0].TS, ThreadTS: p.Message.ThreadTS}
		m := envelope(e, p.Shared)
		m.Press = cmp.Or(p.Actions[0].Value, "?")
		return b.inbox.Receive(ctx, m)
	}
	if e.Type != "message" && e.Type != "app_mention" || e.BotID != "" || e.User == "" || e.User == self.UserID ||
		!slices.Contains([]string{"", "file_share", "thread_broadcast"}, e.Subtype) {
		return nil
	}
	m := envelope(e, p.Shared)
	var mentioned bool
	m.Text, mentioned = readText(e.Text, self.UserID)
	if m.Room != nil {
		m.Thread, m.Overheard = cmp.Or(e.ThreadTS, e.TS), !mentioned && e.Type != "app_mention"
	}
	if m.Overheard && e.ThreadTS == "" {
		return nil
	}
	m.Enclosing = enclose(&m, e)
	// A mention comes as two events, and app_mention may lack the files and attachments.
	m.Provisional = e.Type == "app_mention" && len(e.Files) == 0
	return b.inbox.Receive(ctx, m)
}

// envelope names a message by its channel and ts, which a repeated event and a mention's two events all share.
func envelope(e event, shared bool) channel.Message {
	m := channel.Message{ID: e.Channel + "/" + e.TS, Sender: e.User, Chat: e.Channel, Thread: e.ThreadTS}
	if direct := e.ChannelType == "im" || e.ChannelType == "" && strings.HasPrefix(e.Channel, "D"); !direct {
		m.Room = &channel.RoomInfo{Title: e.Channel, Outsiders: shared}
	}
	return m
}

var (
	reference = regexp.MustCompile(`<[^<>]*>`)
	unescape  = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">").Replace
)

// readText undoes Slack's markup, and removes the mention of the bot.
func readText(text, self string) (plain string, mentioned bool) {
	text = reference.ReplaceAllStringFunc(text, func(found string) string {
		target, label, _ := strings.Cut(found[1:len(found)-1], "|")
		switch {
		case target == "@"+self:
			mentioned = true
			return ""
		case strings.HasPrefix(target, "http") && label != "" && !strings.HasSuffix(target, label):
			return label + " (" + target + ")"
		case strings.HasPrefix(target, "http"):
			return target
		}
		return cmp.Or(label, target)
	})
	return strings.TrimSpace(unescape(text)), mentioned
}
