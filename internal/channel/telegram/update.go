package telegram

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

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
	m.Text, m.Files = textOf(said), files(said)
	if said.Voice != nil || said.Audio != nil || said.Video != nil || said.VideoNote != nil {
		m.Options.Unread = []string{"I cannot listen to audio or watch video. Please write it, or send a document or a picture."}
	}
	if m.Text == "" && len(m.Files)+len(m.Options.Unread) == 0 {
		return nil
	}
	if said.MediaGroupID != "" {
		m.Album = fmt.Sprintf("album/%d/%s", said.Chat.ID, said.MediaGroupID)
	}
	var selfID int64 // known only in a room
	if m.Room != nil {
		self, err := b.identity(ctx)
		if err != nil {
			return err
		}
		text, addressed := address(m.Text, said, self)
		if !addressed && m.Album == "" { // in an album, only one part has the caption
			return nil
		}
		m.Text, m.Overheard, selfID = text, !addressed, self.ID
	}
	if m.Text == "/start" { // what Telegram sends when a chat is opened
		m.Text = "/help"
	}
	if said.ForwardOrigin != nil {
		forwarded := m.Text
		m.Text = ""
		m.AddForward("", forwarded)
	}
	addReplied(&m, said, from.ID, selfID)
	return b.inbox.Receive(ctx, m)
}

// addReplied adds the message that this one replies to, with its files.
func addReplied(m *channel.Message, said *models.Message, senderID, selfID int64) {
	var author models.User
	var text string
	var trusted bool
	// Every message in a topic is formally a reply to the one that opened it.
	if to := said.ReplyToMessage; to != nil && to.ForumTopicCreated == nil {
		author, text = *cmp.Or(to.From, &author), textOf(to)
		// In a room the bot says only what that room's conversation holds already.
		trusted = to.ForwardOrigin == nil && author.ID != 0 && (author.ID == senderID || author.ID == selfID)
		for _, file := range files(to) {
			m.Files = append(m.Files, file)
			text += "\n(with the file " + file.Name + ")"
		}
	}
	if said.Quote != nil { // the part that the sender picked out
		text = said.Quote.Text
	}
	m.AddReplied(strings.TrimSpace(author.FirstName+" "+author.LastName), text, trusted)
}

// textOf returns a message's text or caption, with each link's address after its words.
func textOf(in *models.Message) string {
	text := utf16.Encode([]rune(cmp.Or(in.Text, in.Caption))) // the unit of Telegram's offsets
	for _, entity := range slices.Backward(slices.Concat(in.Entities, in.CaptionEntities)) {
		end := entity.Offset + entity.Length
		if entity.Type == models.MessageEntityTypeTextLink && end >= 0 && end <= len(text) {
			text = slices.Insert(text, end, utf16.Encode([]rune(" ("+entity.URL+")"))...)
		}
	}
	return string(utf16.Decode(text))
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
		found = append(found, channel.File{Name: photoName(in), Ref: sizes[len(sizes)-1].FileID})
	}
	return found
}

// photoName tells an album's photos apart.
func photoName(in *models.Message) string {
	if in.MediaGroupID == "" {
		return "photo.jpg"
	}
	return fmt.Sprintf("photo-%d.jpg", in.ID)
}
