// Package googlechat is the Google Chat channel. It hears at a webhook, as a
// classic Chat app or a Workspace add-on, and answers through the Chat API.
package googlechat

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/channel/markup"
	"github.com/cabinet/cabinet/internal/platform/config"
)

// Path is the webhook's.
const Path = "/webhook/google-chat"

// Channel is Google Chat.
type Channel struct {
	// URL returns the address at which Google reaches Cabinet.
	URL func() string
	// Ambient finds the machine's own credentials. By default they are Google's application default credentials.
	Ambient func(ctx context.Context, scopes ...string) (oauth2.TokenSource, error)
	// Slow is how long a turn runs before a note says so. By default it is ten seconds.
	Slow time.Duration
}

// Name implements channel.Channel.
func (Channel) Name() string { return "googlechat" }

// Accounts implements channel.Channel.
func (c Channel) Accounts(s *config.Settings) []channel.Account {
	accounts := channel.Accounts(s, c.Name(), nil) // so that the status says why these do not work
	if settings := s.Channels.GoogleChat; settings.ProjectNumber+settings.ServiceAccountFile+settings.ServiceAccountEmail != "" {
		accounts = slices.DeleteFunc(accounts, func(a channel.Account) bool { return a.Agent == "executive" })
		accounts = append(accounts, channel.Account{Agent: "executive", Settings: settings})
	}
	return accounts
}

type bot struct {
	Channel
	config.GoogleChat
	inbox channel.Inbox
	http  *http.Client
	keys  *keys

	misaddressed atomic.Bool // the status tells of a request for another audience

	mu     sync.Mutex
	tokens oauth2.TokenSource
}

// Open implements channel.Channel.
func (c Channel) Open(account channel.Account, inbox channel.Inbox) (channel.Bot, error) {
	settings, ok := account.Settings.(config.GoogleChat)
	if !ok {
		return nil, channel.Misconfigured("bindings.googlechat",
			"Only the Executive has a Chat app.", "Remove {setting}, and give the project's number.")
	}
	b := c.open(settings)
	b.inbox = inbox
	return b, Validate(settings)
}

func (c Channel) open(settings config.GoogleChat) *bot {
	b := &bot{Channel: c, GoogleChat: settings, http: &http.Client{Timeout: 2 * time.Minute}}
	b.keys = newKeys(b.host("www"))
	return b
}

// Validate says what is wrong with the settings themselves.
func Validate(s config.GoogleChat) error {
	if s.ProjectNumber == "" || strings.Trim(s.ProjectNumber, "0123456789") != "" {
		return channel.Misconfigured("channels.googlechat.projectNumber",
			"{setting} is all digits.",
			"Give the project's number, and not its id.")
	}
	return nil
}

// Check signs in to the Chat API. It sends no message.
func (c Channel) Check(ctx context.Context, settings config.GoogleChat) error {
	return c.open(settings).check(ctx)
}

func (b *bot) check(ctx context.Context) error {
	return b.call(ctx, http.MethodGet, "spaces?pageSize=1", nil, &struct{}{})
}

// host returns the address of another of Google's APIs. A stand-in for the Chat API stands in for them too.
func (b *bot) host(name string) string {
	return strings.Replace(b.APIURL, "https://chat.googleapis.com", "https://"+name+".googleapis.com", 1)
}

// Listen only tries the credentials, since messages come to the webhook.
func (b *bot) Listen(ctx context.Context) error {
	if err := b.check(ctx); err != nil {
		return channel.Delay{Cause: err} // even a refusal: a key file or a role can be mended without a change of settings
	}
	b.inbox.Ready(ctx)
	return nil
}

// unping keeps text from becoming a mention or a link's markup. Chat has no escapes, so it gets a space of no width.
func unping(text string) string {
	pieces := strings.Split(text, "<")
	for i := 1; i < len(pieces); i++ {
		if next := strings.ToLower(pieces[i]); strings.HasPrefix("users/", next) || strings.HasPrefix(next, "users/") || strings.HasPrefix(next, "chat-") {
			pieces[i] = "\u200b" + pieces[i]
		}
	}
	return strings.Join(pieces, "<")
}

// Dialect returns Chat's markup. Its limit leaves room for buttons within the 32,000 bytes of a message.
func Dialect() markup.Dialect {
	return markup.Dialect{
		Limit: 28_000, Bytes: true,
		Span: func(s markup.Span) string {
			text := unping(s.Text)
			switch {
			case s.URL != "" && strings.ContainsAny(text, "<>|"):
				text = unping(s.Plain())
			case s.URL != "":
				text = "<" + s.URL + "|" + text + ">"
			case s.Code && !strings.Contains(text, "`"):
				return "`" + text + "`"
			}
			return s.Wrap(markup.Unfence(text), "*", "_", "~")
		},
		Code: func(_, text string) string { return "```\n" + markup.Unfence(unping(text)) + "\n```" },
	}
}

func (*bot) Split(markdown string) []string { return Dialect().Split(markdown) }

// Remembers implements channel.Idempotent. Google does not say for how long it knows a request's id, so this is cautious.
func (*bot) Remembers() time.Duration { return 10 * time.Minute }

type object = map[string]any

func (b *bot) Send(ctx context.Context, p channel.Part) error {
	body := object{"text": p.Text}
	var buttons []object
	for _, button := range p.Buttons {
		// An add-on's function must be its address, and a classic app's may be anything.
		action := object{"function": b.URL() + Path, "parameters": []object{{"key": pressKey, "value": button.Data}}}
		buttons = append(buttons, object{"text": button.Label, "onClick": object{"action": action}})
	}
	if buttons != nil {
		body["accessoryWidgets"] = []object{{"buttonList": object{"buttons": buttons}}}
	}
	_, err := b.post(ctx, p.To, p.Key, body)
	return err
}

// post creates a message, once for each key, and returns its name.
func (b *bot) post(ctx context.Context, to channel.Destination, key string, body object) (string, error) {
	var found struct{ Name string }
	found.Name = to.Chat
	if to.Chat == "" {
		query := url.Values{"name": {"users/" + strings.TrimPrefix(to.User, "users/")}}
		if err := b.call(ctx, http.MethodGet, "spaces:findDirectMessage?"+query.Encode(), nil, &found); err != nil {
			return "", err
		}
	}
	id, _ := strings.CutPrefix(found.Name, "spaces/")
	query := url.Values{"requestId": {key}}
	if to.Thread != "" {
		body["thread"] = object{"name": to.Thread}
		query.Set("messageReplyOption", "REPLY_MESSAGE_FALLBACK_TO_NEW_THREAD")
	}
	err := b.call(ctx, http.MethodPost, "spaces/"+url.PathEscape(id)+"/messages?"+query.Encode(), body, &found)
	return found.Name, err
}

// Typing posts a note during a long turn, and removes it afterwards. Chat has no sign of typing for apps.
func (b *bot) Typing(ctx context.Context, to channel.Destination, _ string) {
	select {
	case <-ctx.Done():
		return
	case <-time.After(cmp.Or(b.Slow, 10*time.Second)):
	}
	const patience = 10 * time.Second
	posting, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	note, err := b.post(posting, to, rand.Text(), object{"text": "_Working on it…_"})
	if err != nil {
		return
	}
	<-ctx.Done()
	removing, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	_ = b.call(removing, http.MethodDelete, note, nil, &struct{}{}) // only a courtesy
}

func (b *bot) Fetch(ctx context.Context, f channel.File) ([]byte, error) {
	req, err := b.request(ctx, http.MethodGet, "media/"+(&url.URL{Path: f.Ref}).EscapedPath()+"?alt=media", nil)
	if err != nil {
		return nil, err
	}
	return channel.Download(b.http, req, f.Name)
}
