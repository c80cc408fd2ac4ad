// Package slack is the Slack channel. It hears through Socket Mode, or at the
// signed Events API when there is no app token, and answers in mrkdwn.
package slack

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/slack-go/slack"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/channel/markup"
	"github.com/cabinet/cabinet/internal/engine/approval"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// Channel is Slack.
type Channel struct{}

// Name implements channel.Channel.
func (Channel) Name() string { return "slack" }

// A setup is what one bot needs besides its token. Each bot is a Slack app of its own.
type setup struct{ apiURL, appToken, signingSecret string }

// Accounts implements channel.Channel.
func (c Channel) Accounts(s *config.Settings) []channel.Account {
	slack := s.Channels.Slack
	accounts := channel.Accounts(s, c.Name(), nil)
	for i, account := range accounts {
		own := slack.Apps[account.Agent]
		if own.AppToken+own.SigningSecret == "" && (len(accounts) == 1 || account.Agent == "executive" || account.Token == slack.BotToken) {
			own.AppToken, own.SigningSecret = slack.AppToken, slack.SigningSecret
		}
		accounts[i].Settings = setup{slack.APIURL, own.AppToken, own.SigningSecret}
	}
	return accounts
}

type bot struct {
	setup
	token string
	inbox channel.Inbox
	api   *sdk.Client
	http  *http.Client
	self  atomic.Pointer[sdk.AuthTestResponse]
}

// Open implements channel.Channel.
func (Channel) Open(account channel.Account, inbox channel.Inbox) (channel.Bot, error) {
	b := &bot{setup: account.Settings.(setup), token: account.Token, inbox: inbox, http: &http.Client{Timeout: 2 * time.Minute}}
	b.api = sdk.New(b.token, sdk.OptionAPIURL(b.apiURL+"/"), sdk.OptionAppLevelToken(b.appToken), sdk.OptionHTTPClient(b.http))
	return b, nil
}

// escape is what keeps a model's text from pinging anyone.
var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

// Dialect returns Slack's mrkdwn.
func Dialect() markup.Dialect {
	return markup.Dialect{
		Limit: 3000, // of a section, which a message with buttons needs
		Span: func(s markup.Span) string {
			text := escape(markup.Unfence(s.Text))
			if s.URL != "" {
				text = "<" + escape(s.URL) + "|" + text + ">"
			} else if s.Code && !strings.Contains(text, "`") {
				text = "`" + text + "`"
			} else if strings.Contains(text, "`") { // or it could make a fence with its neighbours'
				text = "\u200b" + text + "\u200b"
			}
			return s.Wrap(text, "*", "_", "~")
		},
		Code: func(_, text string) string { return "```\n" + escape(markup.Unfence(text)) + "\n```" },
	}
}

func (*bot) Split(markdown string) []string { return Dialect().Split(markdown) }

func (b *bot) Send(ctx context.Context, p channel.Part) error {
	options := []sdk.MsgOption{sdk.MsgOptionText(p.Text, false), sdk.MsgOptionDisableLinkUnfurl(), sdk.MsgOptionDisableMediaUnfurl()}
	if p.To.Thread != "" {
		options = append(options, sdk.MsgOptionTS(p.To.Thread))
	}
	var buttons []sdk.BlockElement
	for _, button := range p.Buttons {
		element := sdk.NewButtonBlockElement(string(button.Decision), button.Data, sdk.NewTextBlockObject(sdk.PlainTextType, button.Label, false, false))
		if button.Decision == approval.Approve {
			element.Style = sdk.StylePrimary
		}
		buttons = append(buttons, element)
	}
	if buttons != nil {
		text := sdk.NewTextBlockObject(sdk.MarkdownType, p.Text, false, true) // verbatim, or a plain @channel would ping
		options = append(options, sdk.MsgOptionBlocks(sdk.NewSectionBlock(text, nil, nil), sdk.NewActionBlock("approval", buttons...)))
	}
	_, _, err := b.api.PostMessageContext(ctx, cmp.Or(p.To.Chat, p.To.User), options...)
	return classify(err)
}

// Upload implements channel.Uploader. Slack shares a file to a conversation, and never to a person's id.
func (b *bot) Upload(ctx context.Context, p channel.Part) error {
	chat := p.To.Chat
	if chat == "" {
		direct, _, _, err := b.api.OpenConversationContext(ctx, &sdk.OpenConversationParameters{Users: []string{p.To.User}})
		if err != nil {
			return classify(err)
		}
		chat = direct.ID
	}
	_, err := b.api.UploadFileContext(ctx, sdk.UploadFileParameters{
		Channel: chat, ThreadTimestamp: p.To.Thread,
		Filename: p.File.Name, Title: p.File.Name, FileSize: len(p.File.Data), Reader: bytes.NewReader(p.File.Data),
	})
	return classify(err)
}

func classify(err error) error {
	if limited, ok := errors.AsType[*sdk.RateLimitedError](err); ok {
		return channel.Delay{Cause: err, After: limited.RetryAfter}
	}
	if _, ok := errors.AsType[sdk.StatusCodeError](err); ok {
		return channel.Delay{Cause: err}
	}
	answer, ok := errors.AsType[sdk.SlackErrorResponse](err)
	switch {
	case !ok, answer.Err == "internal_error", answer.Err == "fatal_error": // Slack says that these may have partly succeeded
		return err
	case slices.Contains([]string{"ratelimited", "rate_limited", "service_unavailable", "request_timeout"}, answer.Err):
		return channel.Delay{Cause: err}
	case slices.Contains([]string{"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive", "not_allowed_token_type"}, answer.Err):
		return channel.Misconfigured("channels.slack.botToken",
			"Slack refuses a token ("+strings.ReplaceAll(answer.Err, "_", " ")+").",
			"Check {setting} (xoxb-) and the app-level token (xapp-).")
	}
	return channel.Refuse("Slack says %s. Check that the app is in the conversation, and has the scopes of the manifest under Settings, Channels.", answer.Err)
}

// Typing puts an hourglass on a message whose answer takes a while, since Slack lets no bot type.
func (b *bot) Typing(ctx context.Context, _ channel.Destination, messageID string) {
	const patience, mark = 2 * time.Second, "hourglass_flowing_sand"
	chat, ts, ok := strings.Cut(messageID, "/")
	select {
	case <-ctx.Done():
		return
	case <-time.After(patience):
	}
	react := func(change func(context.Context, string, sdk.ItemRef) error) error {
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		return change(brief, mark, sdk.NewRefToMessage(chat, ts))
	}
	if ok {
		_ = react(b.api.AddReactionContext) // only a courtesy; after a restart it is there already
		<-ctx.Done()
		_ = react(b.api.RemoveReactionContext)
	}
}

func (b *bot) Noticed(ctx context.Context, m channel.Message) error {
	chat, ts, _ := strings.Cut(m.ID, "/")
	return b.api.AddReactionContext(ctx, "eyes", sdk.NewRefToMessage(chat, ts))
}

// Fetch sends the token only to Slack, since a remote file's address is whatever its creator chose.
func (b *bot) Fetch(ctx context.Context, f channel.File) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, f.Ref, nil)
	if err != nil || !b.slacks(req.URL) {
		return nil, fault.Invalid("%s is kept outside Slack, so it was not read. Upload the file itself.", f.Name)
	}
	req.Header.Set("Authorization", "Bearer "+b.token)
	client := *b.http
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse } // it would lead to a sign-in page
	return channel.Download(&client, req, f.Name)
}

func (b *bot) slacks(u *url.URL) bool {
	api, err := url.Parse(b.apiURL)
	return u.Scheme == "https" && strings.HasSuffix(u.Host, ".slack.com") || err == nil && u.Scheme == api.Scheme && u.Host == api.Host
}

// Manifest describes the app that Slack is to create, with the scopes and events that the channel needs.
//
//go:embed manifest.yaml
var Manifest string
