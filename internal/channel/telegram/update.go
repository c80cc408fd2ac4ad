package telegram

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	tg "github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/cabinet/cabinet/internal/channel"
)

func (b *bot) receive(ctx context.Context, u *models.Update) error {
	if press := u.CallbackQuery; press != nil && press.Message.Message != nil {
		m := envelope(u.ID, press.Message.Message, &press.From)
		m.Press = cmp.Or(press.Data, "?")
		err := b.inbox.Receive(ctx, m)
		_, _ = b.api.AnswerCallbackQuery(ctx, &tg.AnswerCallbackQueryParams{CallbackQueryID: press.ID}) // it only ends the button's spinner
		return err
	}
	said := u.Message
	if said == nil || said.SenderChat != nil { // sent in a group's or a channel's name, by nobody in particular
		return nil
	}
	from := said.From
	if from == nil && said.Chat.ID > 0 { // a private chat has its person's id
		from = &models.User{ID: said.Chat.ID}
	}
	if from == nil || from.IsBot {
		return nil
	}
	m := envelope(u.ID, said, from)
	m.Text, m.Files = cmp.Or(said.Text, said.Caption), files(said)
	if said.Voice != nil || said.Audio != nil || said.Video != nil || said.VideoNote != nil {
		m.Options.Unread = []string{"I cannot listen to audio or watch video. Please write it, or send a document or a picture."}
	}
	if m.Text == "" && len(m.Files)+len(m.Options.Unread) == 0 {
		return nil
	}
	if m.Room != nil {
		self, err := b.identity(ctx)
		if err != nil {
			return err
		}
		var addressed bool
		if m.Text, addressed = address(m.Text, said, self); !addressed {
			return nil
		}
	}
	if m.Text == "/start" { // what Telegram sends when a chat is opened
		m.Text = "/help"
	}
	if said.ForwardOrigin != nil {
		m.Text, m.Options.Tainted = "Forwarded, in someone else's words:\n"+m.Text, true
	}
	return b.inbox.Receive(ctx, m)
}

func envelope(updateID int64, in *models.Message, from *models.User) channel.Message {
	m := channel.Message{
		// Update ids may begin again after a quiet week, so they are not enough by themselves.
		ID: fmt.Sprintf("%d/%d/%d", updateID, in.Chat.ID, in.ID), Sender: strconv.FormatInt(from.ID, 10),
		Name: strings.TrimSpace(from.FirstName + " " + from.LastName), Chat: strconv.FormatInt(in.Chat.ID, 10),
	}
	if in.IsTopicMessage {
		m.Thread = strconv.Itoa(in.MessageThreadID)
	}
	if in.Chat.ID < 0 || in.Chat.Type == models.ChatTypeGroup || in.Chat.Type == models.ChatTypeSupergroup {
		m.Room = &channel.RoomInfo{Title: in.Chat.Title, Outsiders: in.Chat.Username != ""} // only public groups have one
	}
	return m
}

var mention = regexp.MustCompile(`(^/\w+|^|\W)@(\w+)`)

// address reports whether a group's message mentions the bot, replies to it or is a command for it, and removes the mention.
func address(text string, in *models.Message, self *models.User) (string, bool) {
	reply := in.ReplyToMessage
	command, _, _ := strings.Cut(text, " ")
	addressed := reply != nil && reply.From != nil && reply.From.ID == self.ID && reply.ForumTopicCreated == nil ||
		strings.HasPrefix(command, "/") && !strings.Contains(command, "@")
	text = mention.ReplaceAllStringFunc(text, func(found string) string {
		at := strings.LastIndex(found, "@")
		if !strings.EqualFold(found[at+1:], self.Username) {
			return found
		}
		addressed = true
		return found[:at]
	})
	return strings.TrimSpace(text), addressed
}

func files(in *models.Message) (found []channel.File) {
	if d := in.Document; d != nil {
		found = append(found, channel.File{Name: cmp.Or(d.FileName, "file"), Ref: d.FileID, Size: d.FileSize})
	}
	if sizes := in.Photo; len(sizes) > 0 {
		found = append(found, channel.File{Name: "photo.jpg", Ref: sizes[len(sizes)-1].FileID})
	}
	return found
}
