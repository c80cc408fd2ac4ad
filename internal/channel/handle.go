package channel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/extract"
)

// Heard is a message as listeners get it.
type Heard struct {
	Message
	Channel string
	Key     string            // unique among all channels
	Person  people.Person     // zero for a stranger
	Turn    conversation.Turn // zero if it is not answered; finished already if it was a command
	Label   access.Label      // its conversation's; leadership for a stranger's
}

// A Listener runs in the transaction that takes in a message. An error undoes it, and the message is tried again.
type Listener func(ctx context.Context, tx *db.Tx, m Heard) error

// OnMessage adds a listener to each message that starts a turn or is handed over unanswered.
func (h *Hub) OnMessage(l Listener) { h.listeners = append(h.listeners, l) }

// unlabelled marks a fixed text that holds nothing of the company's.
func unlabelled() access.Label { return access.PrivateTo(0) }

// handle decides what becomes of a message. No model is called and no file fetched before its sender is known.
func (h *Hub) handle(ctx context.Context, a arrival) error {
	var person people.Person
	if !a.Unverified {
		var err error
		if person, err = h.People.ByChannel(ctx, a.From.Channel, a.Sender); err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
	}
	code, pairing := pairingCode(a)
	switch {
	case a.Limited:
		return h.limit(ctx, a, person)
	case pairing:
		return h.pair(ctx, a, code)
	case a.Mute, person.ID == 0 && a.KeepStranger:
		label, outcome := access.Label{Visibility: access.Leadership}, "accepted_non_roster"
		if person.ID != 0 {
			label, outcome = access.PrivateTo(person.ID), "kept"
		}
		return h.markHandled(ctx, a, func(tx *db.Tx) error { return h.tell(ctx, tx, a, outcome, Heard{Person: person, Label: label}) })
	case a.Overheard && (person.ID == 0 || a.Album != ""): // no part of the album addressed the bot
		return h.markHandled(ctx, a, nil)
	case person.ID == 0:
		return h.turnAway(ctx, a, "Sorry, I only talk with people whom I know. If you have a pairing code, send it to me in a direct message.")
	case a.Verdict != nil:
		return h.decide(ctx, a, person)
	case a.Press != "":
		return h.reply(ctx, a, "That button no longer does anything.")
	}
	return h.submit(ctx, a, person)
}

// reply answers a message with a fixed text.
func (h *Hub) reply(ctx context.Context, a arrival, text string) error {
	return h.markHandled(ctx, a, func(tx *db.Tx) error { return h.say(ctx, tx, a, "", text) })
}

func (h *Hub) say(ctx context.Context, tx *db.Tx, a arrival, key, text string) error {
	return h.Outbox.Add(ctx, tx, outbox.Message{Key: key, Destination: a.From.String(), Body: outbox.Body{Text: text, Subject: a.Subject}, Label: unlabelled()})
}

// turnAway refuses or ignores a stranger, as set.
func (h *Hub) turnAway(ctx context.Context, a arrival, text string) error {
	return h.markHandled(ctx, a, func(tx *db.Tx) error {
		h.record(ctx, tx, a, "refused", Heard{Label: access.Label{Visibility: access.Leadership}})
		if h.Settings().Channels.UnauthorizedBehavior == "silent" || a.KeepStranger {
			return nil
		}
		return h.say(ctx, tx, a, "", text)
	})
}

// limit drops a message, and tells a known sender so once in each window.
func (h *Hub) limit(ctx context.Context, a arrival, person people.Person) error {
	if person.ID == 0 || a.Overheard || a.Mute {
		return h.markHandled(ctx, a, nil)
	}
	limit := h.Settings().Channels.RateLimit
	key := fmt.Sprintf("limited:%s:%d", a.From.place(), h.Clock.Now().Unix()/int64(limit.WindowSeconds))
	text := fmt.Sprintf("You have reached the rate limit of %d messages in %d seconds, so I did not read your latest. Wait a little, and send them again.",
		limit.MaxMessages, limit.WindowSeconds)
	return h.markHandled(ctx, a, func(tx *db.Tx) error { return h.say(ctx, tx, a, key, text) })
}

func (h *Hub) submit(ctx context.Context, a arrival, person people.Person) error {
	in := turn.Input{
		To: conversation.Main(person.ID, a.From.Agent), Text: a.Text, PersonID: person.ID,
		Key: keyOf(a.From, a.ID), ReplyTo: a.From.String(), Options: a.Options,
	}
	in.Options.Channel = a.From.Channel
	clearance := person.Clearance()
	if a.Apart {
		in.To.Address, in.To.Title = fmt.Sprintf("thread:%d:%s", person.ID, a.From.place()), a.Subject
	}
	if a.Room != nil {
		room, err := h.enter(ctx, a, person)
		if err != nil {
			return err
		}
		in.To, clearance = room.conversation(a.From), room.Clearance()
		if a.Overheard {
			if wanted, err := h.gate(ctx, a, person, in.To); err != nil || !wanted {
				return err
			}
		}
	}
	if err := h.attach(ctx, a, person, &in, clearance); err != nil {
		return err
	}
	if strings.TrimSpace(in.Text) == "" && len(in.Options.Files) == 0 && len(in.Options.Unread) > 0 {
		return h.reply(ctx, a, strings.Join(in.Options.Unread, "\n"))
	}
	err := h.markHandled(ctx, a, func(tx *db.Tx) error {
		receipt, err := h.Engine.SubmitTx(ctx, tx, in)
		if err != nil || receipt.Duplicate {
			return err
		}
		c, err := h.Conversations.Load(ctx, tx, receipt.Turn.ConversationID)
		if err != nil {
			return err
		}
		return h.tell(ctx, tx, a, "accepted", Heard{Person: person, Turn: receipt.Turn, Label: c.Label})
	})
	if text, forUser := fault.Message(err); forUser {
		return h.reply(ctx, a, text)
	}
	return err
}

// attach reads a message's files into the input. One that cannot be read is named to the sender and the model.
func (h *Hub) attach(ctx context.Context, a arrival, sender people.Person, in *turn.Input, c access.Clearance) error {
	const mostFiles, mostTries = 10, 3
	for i, f := range a.Files {
		var err error
		if i >= mostFiles {
			err = fault.TooLarge("%s was not read: a message may have %d files. Send it by itself.", f.Name, mostFiles)
		} else if f.Data, err = h.fetch(ctx, a.From, f); err == nil {
			err = h.Engine.AddFile(ctx, in, c, f.Name, f.Data)
		}
		text, forUser := fault.Message(err)
		switch {
		case err == nil:
			h.remarkOn(ctx, a, sender, f, in)
			continue
		case ctx.Err() != nil, !forUser && a.attempts < mostTries:
			return err
		case !forUser:
			h.warn(ctx, "an attachment was not read", err)
			text = f.Name + " could not be downloaded. Please send it again."
		}
		in.Options.Unread = append(in.Options.Unread, text)
	}
	return nil
}

// remarkOn adds what there is to say of a file that has been read. The message is answered even if that fails.
func (h *Hub) remarkOn(ctx context.Context, a arrival, sender people.Person, f File, in *turn.Input) {
	if h.LookAtFile == nil {
		return
	}
	remark, err := h.LookAtFile(ctx, a.From.Channel, sender, f)
	if err != nil {
		h.warn(ctx, "an attachment could not be looked at", err)
	} else if remark != "" {
		in.Options.Unread = append(in.Options.Unread, remark)
	}
}

func (h *Hub) fetch(ctx context.Context, from Destination, f File) ([]byte, error) {
	if err := extract.CheckSize(f.Name, f.Size); err != nil {
		return nil, err
	}
	bot, err := h.botOf(from)
	fetcher, ok := bot.(Fetcher)
	if !ok || f.Ref == "" {
		return f.Data, err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	return fetcher.Fetch(ctx, f)
}

// tell records a message, and passes it to the listeners.
func (h *Hub) tell(ctx context.Context, tx *db.Tx, a arrival, outcome string, heard Heard) error {
	heard.Message, heard.Channel, heard.Key = a.Message, a.From.Channel, keyOf(a.From, a.ID)
	h.record(ctx, tx, a, outcome, heard)
	for _, listen := range h.listeners {
		if err := listen(ctx, tx, heard); err != nil {
			return err
		}
	}
	return nil
}

func (h *Hub) record(ctx context.Context, tx *db.Tx, a arrival, outcome string, heard Heard) {
	who := cmp.Or(heard.Person.Name, a.Name, a.Sender)
	h.Audit.RecordTx(ctx, tx, audit.Event{
		Type: audit.IntegrationInbound, ConversationID: heard.Turn.ConversationID, Actor: a.From.Channel, Label: heard.Label,
		Summary: fmt.Sprintf("A message from %s on %s: %s", who, a.From.Channel, outcome),
		Details: map[string]any{"channel": a.From.Channel, "sender": a.Sender, "person_id": heard.Person.ID, "outcome": outcome},
	})
}
