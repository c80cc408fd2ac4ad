// Package telegram is the Telegram channel. It hears by long polling, or at a
// webhook when a secret is set, and answers in Telegram's HTML.
package telegram

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"html"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	tg "github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/channel/markup"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// Channel is Telegram.
type Channel struct{}

// Name implements channel.Channel.
func (Channel) Name() string { return "telegram" }

// Accounts implements channel.Channel.
func (c Channel) Accounts(s *config.Settings) []channel.Account {
	return channel.Accounts(s, c.Name(), s.Channels.Telegram)
}

type bot struct {
	config.Telegram
	inbox channel.Inbox
	api   *tg.Bot
	http  *http.Client
	self  atomic.Pointer[models.User]
}

// Open implements channel.Channel.
func (Channel) Open(account channel.Account, inbox channel.Inbox) (channel.Bot, error) {
	b := &bot{Telegram: account.Settings.(config.Telegram), inbox: inbox, http: &http.Client{Timeout: 2 * time.Minute}}
	var err error
	b.api, err = tg.New(account.Token, tg.WithSkipGetMe(), tg.WithServerURL(b.APIURL), tg.WithHTTPClient(time.Minute, b.http))
	return b, err
}

var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

// Dialect returns Telegram's HTML.
func Dialect() markup.Dialect {
	return markup.Dialect{
		Limit: 4096,
		Span: func(s markup.Span) string {
			text := escape(s.Text)
			tag := func(on bool, name, attributes string) {
				if on {
					text = "<" + name + attributes + ">" + text + "</" + name + ">"
				}
			}
			if s.Code && s.URL == "" { // code may hold no other style, and lie in none
				return "<code>" + text + "</code>"
			}
			tag(s.URL != "", "a", ` href="`+escape(s.URL)+`"`)
			tag(s.Strike, "s", "")
			tag(s.Italic, "i", "")
			tag(s.Bold, "b", "")
			return text
		},
		Code: func(language, text string) string {
			if language == "" {
				return "<pre>" + escape(text) + "</pre>"
			}
			return `<pre><code class="language-` + language + `">` + escape(text) + "</code></pre>"
		},
		Quote: func(text string) string { return "<blockquote>" + text + "</blockquote>" },
	}
}

func (*bot) Split(markdown string) []string { return Dialect().Split(markdown) }

// target returns the chat and topic of a destination. A person's id is also that of the chat with them.
func target(to channel.Destination) (chat string, topic int) {
	topic, _ = strconv.Atoi(to.Thread)
	if to.Chat == "" {
		return to.User, topic
	}
	return to.Chat, topic
}

func (b *bot) Send(ctx context.Context, p channel.Part) error {
	chat, topic := target(p.To)
	params := &tg.SendMessageParams{
		ChatID: chat, MessageThreadID: topic, Text: p.Text, ParseMode: models.ParseModeHTML,
		LinkPreviewOptions: &models.LinkPreviewOptions{IsDisabled: tg.True()}, // a preview would fetch whatever address a model wrote
	}
	var row []models.InlineKeyboardButton
	for _, button := range p.Buttons {
		row = append(row, models.InlineKeyboardButton{Text: button.Label, CallbackData: button.Data})
	}
	if row != nil {
		params.ReplyMarkup = models.InlineKeyboardMarkup{InlineKeyboard: [][]models.InlineKeyboardButton{row}}
	}
	_, err := b.api.SendMessage(ctx, params)
	if moved, ok := errors.AsType[*tg.MigrateError](err); ok {
		params.ChatID = moved.MigrateToChatID
		_, err = b.api.SendMessage(ctx, params)
	}
	if errors.Is(err, tg.ErrorBadRequest) && strings.Contains(err.Error(), "can't parse entities") {
		params.Text, params.ParseMode = plain(p.Text), ""
		_, err = b.api.SendMessage(ctx, params)
	}
	return classify(err)
}

// Upload implements channel.Uploader.
func (b *bot) Upload(ctx context.Context, p channel.Part) error {
	chat, topic := target(p.To)
	file := &models.InputFileUpload{Filename: p.File.Name, Data: bytes.NewReader(p.File.Data)}
	_, err := b.api.SendDocument(ctx, &tg.SendDocumentParams{ChatID: chat, MessageThreadID: topic, Document: file})
	return classify(err)
}

// plain removes the tags of a part, in which every other angle bracket is escaped.
func plain(part string) string {
	pieces := strings.Split(part, "<")
	for i := 1; i < len(pieces); i++ {
		_, pieces[i], _ = strings.Cut(pieces[i], ">")
	}
	return html.UnescapeString(strings.Join(pieces, ""))
}

func errToken() error {
	return channel.Misconfigured("channels.telegram.botToken",
		"Telegram refuses the bot's token.",
		"Get one from @BotFather, and enter it as {setting}.")
}

// classify words the library's errors, which quote whatever body they got.
func classify(err error) error {
	limited, isLimited := errors.AsType[*tg.TooManyRequestsError](err)
	_, lost := errors.AsType[*url.Error](err)
	switch {
	case err == nil, lost:
		return err
	case strings.HasPrefix(err.Error(), "error read response"), strings.HasPrefix(err.Error(), "error decode response result"):
		return errors.New("the answer from Telegram was cut short or could not be read")
	case isLimited:
		cause := errors.New("the bot has reached Telegram's rate limit")
		return channel.Delay{Cause: cause, After: time.Duration(limited.RetryAfter) * time.Second}
	case errors.Is(err, tg.ErrorUnauthorized), errors.Is(err, tg.ErrorNotFound):
		return errToken()
	case errors.Is(err, tg.ErrorForbidden):
		return channel.Refuse("Telegram says: %s. The person must start or unblock the bot, or add it to the group again.", reason(err))
	case errors.Is(err, tg.ErrorBadRequest):
		return channel.Refuse("Telegram says: %s.", reason(err))
	}
	return channel.Delay{Cause: errUnwell}
}

var errUnwell = errors.New("there was no proper answer from Telegram, or from a proxy on the way; Cabinet keeps trying")

// reason returns Telegram's own words out of "forbidden, Forbidden: bot was blocked by the user".
func reason(err error) string {
	_, words, _ := strings.Cut(err.Error(), ": ")
	return cmp.Or(words, err.Error())
}

// Contact implements channel.Named.
func (b *bot) Contact(ctx context.Context) (channel.Contact, error) {
	self, err := b.identity(ctx)
	if err != nil {
		return channel.Contact{}, err
	}
	return channel.Contact{Name: "@" + self.Username, URL: "https://t.me/" + url.PathEscape(self.Username)}, nil
}

func (b *bot) Typing(ctx context.Context, to channel.Destination, _ string) {
	chat, topic := target(to)
	channel.Repeat(ctx, 4*time.Second, func() {
		_, _ = b.api.SendChatAction(ctx, &tg.SendChatActionParams{ChatID: chat, MessageThreadID: topic, Action: models.ChatActionTyping}) // only a courtesy
	})
}

func (b *bot) Fetch(ctx context.Context, f channel.File) ([]byte, error) {
	file, err := b.api.GetFile(ctx, &tg.GetFileParams{FileID: f.Ref})
	if errors.Is(err, tg.ErrorBadRequest) {
		return nil, fault.TooLarge("Telegram did not hand over %s: it gives bots files of up to 20 MB. Upload it on the web instead.", f.Name)
	} else if err != nil {
		return nil, classify(err)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, b.api.FileDownloadLink(file), nil)
	if err != nil {
		return nil, err
	}
	return channel.Download(b.http, req, f.Name)
}
