// Package channel is all that chat services and email have in common. A service
// implements Channel and Bot, which only translate. The Hub does the rest:
// identity, duplicates, rate limits, rooms, attachments, approvals and delivery.
package channel

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/engine/approval"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// A Channel is one service.
type Channel interface {
	// Name is also the key of its settings, and of people's ids on it.
	Name() string
	// Accounts returns the bots that the settings ask for.
	Accounts(*config.Settings) []Account
	// Open makes a bot without using the network. A fault says what is wrong with its settings.
	Open(Account, Inbox) (Bot, error)
}

// An Account is all that one bot is made from. When it changes, the bot is made again.
type Account struct {
	Agent    string
	Token    string
	Settings any // the channel's own, comparable with ==
}

// Accounts returns an account for each bot that the settings bind on a channel.
func Accounts(s *config.Settings, name string, settings any) (accounts []Account) {
	for agent, token := range s.Bots(name) {
		accounts = append(accounts, Account{agent, token, settings})
	}
	return accounts
}

// A Bot is one agent's presence on a service. It may also be a Webhook, a Fetcher, a Typist,
// a Reactor, an Uploader, Named or Idempotent.
type Bot interface {
	// Listen runs on one replica, and feeds the inbox until the context ends. After an error it
	// is called again, later and later; after a Refusal, only once its settings have changed.
	Listen(ctx context.Context) error
	// Split converts Markdown into parts that the service takes. The same text must give the same parts.
	Split(markdown string) []string
	// Send delivers one part. Any error but a Refusal, a Delay or a failure to connect means that the outcome is unknown.
	Send(ctx context.Context, p Part) error
}

// A Webhook is a bot that hears its service at /webhook/<channel>, or /webhook/<channel>/<agent>. It checks each request itself.
type Webhook interface{ http.Handler }

// A Fetcher downloads the files that came without their data. Its faults are shown to the sender.
type Fetcher interface {
	Fetch(ctx context.Context, f File) ([]byte, error)
}

// An Uploader sends a part that is only a File. Its errors mean what those of Send do.
type Uploader interface {
	Upload(ctx context.Context, p Part) error
}

// A Typist shows that the message with this id is being answered, until the context ends.
type Typist interface {
	Typing(ctx context.Context, to Destination, messageID string)
}

// A Reactor shows that an overheard message was read, and left unanswered.
type Reactor interface {
	Noticed(ctx context.Context, m Message) error
}

// A Named bot can say how people find it.
type Named interface {
	Contact(ctx context.Context) (Contact, error)
}

// A Contact is how people find a bot on its service.
type Contact struct {
	Name string `json:"name"`
	URL  string `json:"url,omitempty" doc:"It opens a chat with the bot."`
}

// An Idempotent bot's service drops a part whose Key it has seen within this time, so one in doubt is sent again.
type Idempotent interface{ Remembers() time.Duration }

// A SlowSender's sending takes several steps, of which only the last can leave a part in doubt. It calls
// depart just before that step, so a crash during the others merely delays the part.
type SlowSender interface {
	SendAfter(ctx context.Context, p Part, depart func() error) error
}

// A Message is something that a person sent to a bot.
type Message struct {
	ID      string // the same each time that the service delivers it
	Sender  string // their id on the service
	Name    string
	Chat    string // the room; for a one-to-one chat, whatever the bot needs besides Sender to answer
	Thread  string
	Room    *RoomInfo // nil for a one-to-one chat
	Subject string
	Text    string // without the mention of the bot
	Files   []File
	Press   string // the Data of a button, in place of Text

	// Album is the same for the parts that a service splits one message into. They are joined.
	Album string
	// Provisional means that a copy with the same ID may follow, which then replaces this one.
	// Enclosing marks a copy that has what a provisional one lacks, such as files.
	Provisional, Enclosing bool

	Overheard bool // said in a room's thread without addressing the bot
	// Apart gives a one-to-one Thread a conversation of its own, in place of the person's main one.
	Apart bool
	// Unverified means that Sender may be forged, which makes them a stranger.
	Unverified bool
	// KeepStranger hands a stranger's message to the listeners, and never answers it.
	KeepStranger bool
	// Mute hands the message to the listeners, and never answers it, whoever sent it.
	Mute    bool
	Options conversation.Options // such as Timeout, Label, Context and Unread
}

// RoomInfo is what a service says of a room.
type RoomInfo struct {
	Title     string
	Outsiders bool // it is public, or shared with another organisation
}

// A File is an attachment: its Data, or a Ref that the bot's Fetch understands.
type File struct {
	Name string
	Ref  string
	Type string // the media type of one that is sent
	Size int64
	Data []byte
}

// A Part is one message on a service.
type Part struct {
	To      Destination
	Key     string // the same when this part is sent again; at most 25 characters
	Text    string // as Split made it
	Subject string
	Answers string // the ID of the Message that it answers, if any
	Buttons []Button
	Sender  string // the person in whose name it goes, if any
	// File goes with Text in a mail, and by itself to an Uploader.
	File *File
}

// A Button decides held calls. A press comes back as a Message with Press set to Data.
type Button struct {
	Label    string
	Data     string // at most 64 bytes
	Decision approval.Decision
}

// An Inbox is where a bot hands over what it hears.
type Inbox interface {
	// Keep stores the bot's place in its stream of events, for the next process or replica.
	Keep(ctx context.Context, place any) error
	// Kept reads it back, unless there is none or the bot's token has changed.
	Kept(ctx context.Context, place any) error
	// Receive stores a message, or drops a duplicate. Acknowledge it to the service only after nil.
	Receive(ctx context.Context, m Message) error
	// Ready reports that the service has accepted the bot, which clears its problem in the status.
	Ready(ctx context.Context)
	// Warn shows a problem that does not stop the bot in the status, or with "" clears it.
	Warn(ctx context.Context, problem fault.Notice)
}

// AddForward adds a message that the sender passed on. Its words are outside content.
func (m *Message) AddForward(author, text string) {
	heading := "Forwarded, in the words of " + cmp.Or(author, "someone else") + ":\n"
	m.Text = strings.TrimSpace(m.Text + "\n\n" + heading + text)
	m.Options.Label = m.Options.Label.Join(access.Outside())
}

// AddReplied gives the model the message that this one replies to. It stays out of Text,
// where a bare "yes" or a command must be found. Unless it is trusted, it is outside content.
func (m *Message) AddReplied(author, text string, trusted bool) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if !trusted {
		text = untrusted.Wrap(untrusted.Chat, text)
		m.Options.Label = m.Options.Label.Join(access.Outside())
	}
	m.Options.Context = "The message below is a reply to this one, by " + cmp.Or(author, "someone else") + ":\n" + text
}
