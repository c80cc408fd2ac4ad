// Package discord is the Discord channel: direct messages, and mentions in servers.
package discord

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/channel/markup"
	"github.com/cabinet/cabinet/internal/engine/approval"
	"github.com/cabinet/cabinet/internal/platform/config"
)

// Channel is Discord.
type Channel struct{}

// Name implements channel.Channel.
func (Channel) Name() string { return "discord" }

// Accounts implements channel.Channel.
func (c Channel) Accounts(s *config.Settings) []channel.Account {
	return channel.Accounts(s, c.Name(), s.Channels.Discord.APIURL)
}

type bot struct {
	apiURL, token string
	inbox         channel.Inbox
	api           *discordgo.Session
	session       session // only Listen uses it
}

// Open implements channel.Channel.
func (Channel) Open(account channel.Account, inbox channel.Inbox) (channel.Bot, error) {
	api, err := discordgo.New("Bot " + account.Token)
	if err != nil {
		return nil, err
	}
	api.ShouldRetryOnRateLimit, api.MaxRestRetries, api.Client.Timeout = false, 0, 2*time.Minute // the outbox retries
	return &bot{apiURL: account.Settings.(string), token: account.Token, inbox: inbox, api: api}, nil
}

// special matches what Discord would take for formatting. An underscore inside a word is not.
var special = regexp.MustCompile("[\\\\*`]|~~|\\|\\||\\b_+|_+\\b|\\]\\(|^-?#|^>")

func escape(text string) string {
	return special.ReplaceAllStringFunc(text, func(found string) string {
		return `\` + strings.Join(strings.Split(found, ""), `\`)
	})
}

// Dialect returns Discord's Markdown.
func Dialect() markup.Dialect {
	return markup.Dialect{
		Limit: 2000,
		Span: func(s markup.Span) string {
			text := escape(s.Text)
			switch {
			case s.URL == s.Text:
				text = "<" + s.URL + ">"
			case s.URL != "" && (strings.ContainsAny(s.Text, "[]") || !strings.HasPrefix(s.URL, "http")):
				text = escape(s.Plain())
			case s.URL != "":
				text = "[" + text + "](<" + s.URL + ">)"
			case s.Code && !strings.Contains(s.Text, "`"):
				text = "`" + s.Text + "`"
			}
			return s.Wrap(text, "**", "*", "~~")
		},
		Code: func(language, text string) string { return "```" + language + "\n" + markup.Unfence(text) + "\n```" },
	}
}

func (*bot) Split(markdown string) []string { return Dialect().Split(markdown) }

func errToken() error {
	return channel.Misconfigured("channels.discord.botToken",
		"Discord refuses the bot's token.",
		"Reset it in the Developer Portal, and enter it as {setting}.")
}

// call makes a request, and reads its answer into result unless that is nil.
func (b *bot) call(ctx context.Context, method, path string, body, result any) error {
	answer, err := b.api.Request(method, b.apiURL+path, body, discordgo.WithContext(ctx))
	return read(answer, err, result)
}

// read classifies a request's error, or else reads its answer into result unless that is nil.
func read(answer []byte, err error, result any) error {
	if limited, ok := errors.AsType[*discordgo.RateLimitError](err); ok {
		return channel.Delay{Cause: errors.New("the bot has reached Discord's rate limit"), After: limited.RetryAfter}
	}
	switch failed, ok := errors.AsType[*discordgo.RESTError](err); {
	case err == nil && result != nil:
		return json.Unmarshal(answer, result)
	case err != nil && strings.HasPrefix(err.Error(), "Exceeded Max retries"): // the library's words for a 502
		return channel.Delay{Cause: errors.New("a server of Discord answered 502 Bad Gateway")}
	case !ok:
		return err
	case failed.Response.StatusCode >= 500:
		return channel.Delay{Cause: errors.New("a server of Discord answered " + failed.Response.Status)}
	case failed.Response.StatusCode == http.StatusUnauthorized:
		return errToken()
	case failed.Message != nil && failed.Message.Code == discordgo.ErrCodeCannotSendMessagesToThisUser:
		return channel.Refuse("Discord does not let the bot write to this person. They must share a server with it, and allow direct messages.")
	case failed.Message != nil:
		return channel.Refuse("Discord says: %s. Check that the bot may view that channel and send messages there.", failed.Message.Message)
	default:
		return channel.Misconfigured("channels.discord.apiUrl",
			"Discord answered "+failed.Response.Status+".",
			"Check {setting}.")
	}
}

// Remembers is within the few minutes for which Discord keeps a nonce.
func (*bot) Remembers() time.Duration { return 2 * time.Minute }

// chatOf returns a destination's channel, and opens the one with a person if that is not known.
func (b *bot) chatOf(ctx context.Context, to channel.Destination) (string, error) {
	chat := struct{ ID string }{to.Chat}
	if chat.ID != "" {
		return chat.ID, nil
	}
	err := b.call(ctx, http.MethodPost, "/users/@me/channels", map[string]string{"recipient_id": to.User}, &chat)
	return chat.ID, err
}

// Upload implements channel.Uploader.
func (b *bot) Upload(ctx context.Context, p channel.Part) error {
	chat, err := b.chatOf(ctx, p.To)
	if err != nil {
		return err
	}
	message := map[string]any{"nonce": p.Key, "enforce_nonce": true, "allowed_mentions": map[string][]string{"parse": {}}}
	file := &discordgo.File{Name: p.File.Name, ContentType: p.File.Type, Reader: bytes.NewReader(p.File.Data)}
	kind, body, err := discordgo.MultipartBodyWithJSON(message, []*discordgo.File{file})
	if err != nil {
		return err
	}
	address := b.apiURL + "/channels/" + chat + "/messages"
	bucket := b.api.Ratelimiter.LockBucket(address)
	answer, err := b.api.RequestWithLockedBucket(http.MethodPost, address, kind, body, bucket, 0, discordgo.WithContext(ctx))
	return read(answer, err, nil)
}

func (b *bot) Send(ctx context.Context, p channel.Part) error {
	chat, err := b.chatOf(ctx, p.To)
	if err != nil {
		return err
	}
	message := map[string]any{
		"content": p.Text, "nonce": p.Key, "enforce_nonce": true, "flags": discordgo.MessageFlagsSuppressEmbeds,
		"allowed_mentions": map[string][]string{"parse": {}},
	}
	var row discordgo.ActionsRow
	for _, button := range p.Buttons {
		style := discordgo.SecondaryButton
		if button.Decision == approval.Approve {
			style = discordgo.SuccessButton
		}
		row.Components = append(row.Components, discordgo.Button{Label: button.Label, CustomID: button.Data, Style: style})
	}
	if row.Components != nil {
		message["components"] = []discordgo.ActionsRow{row}
	}
	return b.call(ctx, http.MethodPost, "/channels/"+chat+"/messages", message, nil)
}

func (b *bot) Typing(ctx context.Context, to channel.Destination, _ string) {
	if to.Chat != "" {
		channel.Repeat(ctx, 8*time.Second, func() { _ = b.call(ctx, http.MethodPost, "/channels/"+to.Chat+"/typing", nil, nil) }) // only a courtesy
	}
}

func (b *bot) Fetch(ctx context.Context, f channel.File) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, f.Ref, nil) // the address is signed, and needs no token
	if err != nil {
		return nil, err
	}
	return channel.Download(b.api.Client, req, f.Name)
}
