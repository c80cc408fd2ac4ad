package channel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/channel/markup"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/outbox"
)

const (
	// mostSends is how often a part is tried. With the back-off that is about two hours.
	mostSends   = 30
	sendTimeout = time.Minute
	// lastWords is how long a part that is on its way may take once the server is stopping.
	lastWords  = 2 * time.Second
	troubleKey = "undelivered:"
)

func (h *Hub) undelivered(ctx context.Context) (tasks []queue.Task, err error) {
	heads, err := h.Outbox.Heads(ctx)
	for _, d := range heads {
		tasks = append(tasks, h.task(d.Destination, d.NextAt, func(ctx context.Context) error { return h.deliver(ctx, d) }))
	}
	return tasks, err
}

// deliver sends a message's next part. That it is on its way is stored first, so a crash never repeats it silently.
func (h *Hub) deliver(ctx context.Context, was outbox.Delivery) error {
	d := was
	var parts []Part
	to, bot, err := h.route(ctx, d)
	if err == nil && bot == nil {
		d.Status = outbox.Kept
		return h.save(ctx, was, d)
	}
	if err == nil {
		parts, err = h.compose(ctx, d, to, bot)
	}
	if err == nil && d.Status != outbox.Sending && d.PartsSent < len(parts) {
		err = h.fillFile(ctx, &parts[d.PartsSent])
	}
	if _, refused := errors.AsType[Refusal](err); refused {
		d.Status, d.Error = outbox.Failed, h.describe(err)
		return h.save(ctx, was, d)
	} else if err != nil {
		return err
	}
	var failure error
	if d.Status == outbox.Sending {
		failure = errors.New("the server stopped while sending it")
	} else if d.PartsSent < len(parts) {
		d.Status, d.SentTo, d.Place, d.NextAt = outbox.Sending, to.String(), to.place(), h.Clock.Now()
		var unsaved error
		failure = send(ctx, bot, parts[d.PartsSent], func() error {
			if unsaved = h.save(ctx, was, d); unsaved == nil {
				was = d
			}
			return unsaved
		})
		if unsaved != nil {
			return unsaved
		}
	}
	h.advance(&d, bot, failure)
	if d.Status == outbox.Pending && d.PartsSent >= len(parts) {
		d.Status = outbox.Sent
		if d.Doubt {
			d.Status = outbox.Unknown
		} else if _, notice := personOf(d.Destination); !notice && !heldBack(d) {
			d.Body = outbox.Body{Approvals: d.Body.Approvals, Released: d.Body.Released} // so that deleting its conversation leaves no copy
		}
	}
	return h.save(context.WithoutCancel(ctx), was, d)
}

// send calls depart before the part can have arrived, and gives up if that fails.
func send(ctx context.Context, bot Bot, p Part, depart func() error) error {
	sending, cancel := context.WithTimeout(context.WithoutCancel(ctx), sendTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastWords, cancel) })()
	if slow, ok := bot.(SlowSender); ok {
		return slow.SendAfter(sending, p, depart)
	}
	if err := depart(); err != nil {
		return err
	}
	if uploader, ok := bot.(Uploader); ok && p.File != nil {
		return uploader.Upload(sending, p)
	}
	return bot.Send(sending, p)
}

// advance records what came of sending a part. After one in doubt the rest still go out.
func (h *Hub) advance(d *outbox.Delivery, bot Bot, failure error) {
	d.Status = outbox.Pending
	if failure != nil {
		d.Error = h.describe(failure)
	} else if !d.Doubt {
		d.Error = fault.Notice{}
	}
	asked, retry := delayOf(failure)
	wait := max(asked, backoff(d.Attempts))
	if same, ok := bot.(Idempotent); ok && failure != nil && h.Clock.Since(d.NextAt)+2*wait < same.Remembers() {
		retry = true
	}
	switch _, refused := errors.AsType[Refusal](failure); {
	case refused, retry && d.Attempts+1 >= mostSends:
		d.Status = outbox.Failed
	case retry:
		d.Attempts, d.NextAt = d.Attempts+1, h.Clock.Now().Add(wait)
	default:
		d.Attempts, d.PartsSent, d.Doubt = 0, d.PartsSent+1, d.Doubt || failure != nil
	}
}

// route finds a message's bot, or none if it stays on the web, and checks that its readers may still see it.
func (h *Hub) route(ctx context.Context, d outbox.Delivery) (to Destination, bot Bot, err error) {
	to, ok := ParseDestination(d.Destination)
	if id, personal := personOf(d.Destination); personal && d.PartsSent == 0 && d.Status == outbox.Pending {
		if err := h.People.Sync(ctx); err != nil {
			return to, nil, err
		}
		person, err := h.People.Get(ctx, id)
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return to, nil, err
		}
		c, _ := h.Conversations.Load(ctx, h.DB, d.ConversationID) // without one, the default agent speaks
		if to, ok = h.Reach(person, "", c.Agent); !ok {
			return to, nil, nil
		}
	} else if personal {
		to, ok = ParseDestination(d.SentTo)
	} else if d.Destination == outbox.Web {
		return to, nil, nil
	}
	if !ok {
		return to, nil, Refuse("Its destination is not a channel.")
	}
	if bot, err = h.botOf(to); err != nil {
		return to, nil, err
	}
	return to, bot, h.mayRead(ctx, to, d)
}

func (h *Hub) mayRead(ctx context.Context, to Destination, d outbox.Delivery) error {
	audience, err := h.Audience(ctx, to.String())
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	allowed := d.Label == unlabelled() || d.Label.Visibility == "" || audience.Sees(d.Label)
	if t, err := h.Conversations.LoadTurn(ctx, h.DB, d.TurnID); err == nil {
		// A turn knows the clearance that it was written with, which is all that matters for the room that asked.
		asked := to.User == "" && t.ReplyTo == d.Destination && (audience.Level == access.LevelNone || audience.Sees(t.Label))
		allowed = t.Label.Level <= audience.Level && (allowed || asked)
	} else if to.User == "" && d.Label.Visibility == access.Private && d.Label.Level < access.LevelLeadership {
		allowed = allowed || audience.Level > access.LevelNone // its owner chose to send it there
	}
	if !allowed {
		return Refuse("Those who read there may not see it. Check the roster, or the room's clearance.")
	}
	return nil
}

// compose words a message for a bot: its text, its sources, a room's note and the request for approval.
func (h *Hub) compose(ctx context.Context, d outbox.Delivery, to Destination, bot Bot) ([]Part, error) {
	t, err := h.Conversations.LoadTurn(ctx, h.DB, d.TurnID)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return nil, err
	}
	if heldBack(d) {
		d.Body = pointer(d, t)
	}
	card, buttons, err := h.card(ctx, d)
	if err != nil {
		return nil, err
	}
	sections := []string{markup.Close(d.Body.Text)}
	if len(d.Body.Sources) > 0 {
		sections = append(sections, "**Sources**\n"+markup.Literal(strings.Join(d.Body.Sources, "\n")))
	}
	if to.User == "" && t.Cause == "chat" && t.Status == conversation.Done && len(t.Outcome.Check) > 0 {
		sections = append(sections, roomNote(t.Label.Level))
	}
	texts := bot.Split(strings.Join(append(sections, card), "\n\n"))
	parts := make([]Part, len(texts))
	for i, text := range texts {
		parts[i] = Part{To: to, Key: partKey(d, i), Text: text, Subject: d.Body.Subject, Sender: d.Body.Sender, Answers: answered(t, to)}
		if i == len(texts)-1 {
			parts[i].Buttons = buttons
		}
	}
	return withFile(parts, d, to, bot), nil
}

func partKey(d outbox.Delivery, number int) string {
	return strconv.FormatInt(d.CreatedAt.UnixMilli(), 36) + "-" + strconv.FormatInt(d.ID, 36) + "-" + strconv.Itoa(number)
}

// save stores a delivery's progress, and tells the owner of one that has gone wrong.
func (h *Hub) save(ctx context.Context, was, d outbox.Delivery) error {
	var notice outbox.Message
	if (d.Status == outbox.Failed || d.Status == outbox.Unknown) && !strings.HasPrefix(d.Key, troubleKey) {
		owner, err := h.People.Owner(ctx)
		if err != nil {
			return err
		}
		to, _ := ParseDestination(cmp.Or(d.SentTo, d.Destination))
		whom, what := "a room", "could not be delivered"
		if person, err := h.People.ByChannel(ctx, to.Channel, to.User); err == nil {
			whom = person.Name
		} else if to.User != "" {
			whom = "someone who is not on the roster"
		}
		if d.Status == outbox.Unknown {
			what = "may not have arrived, and was not sent again"
		}
		about := d.Error.After(fmt.Sprintf("A message to %s on %s %s:", whom, cmp.Or(to.Channel, "a channel"), what))
		about.Terminal = strings.TrimSpace(fmt.Sprintf("%s Its number is %d.", about.Terminal, d.ID))
		notice = outbox.Message{
			Key: fmt.Sprint(troubleKey, d.ID), Destination: outbox.ToPerson(owner.ID), Label: access.PrivateTo(owner.ID),
			Body: outbox.Body{Text: markup.Literal(about.Error()), Notice: true, About: about},
		}
		// The way that just failed is not tried again, and a stranger cannot make the owner's phone ring.
		if way, _ := h.Reach(owner, "", to.Agent); way.Channel == to.Channel && way.User == to.User || d.Label == unlabelled() {
			notice.Destination = outbox.Web
		}
	}
	return h.DB.Write(ctx, func(tx *db.Tx) error {
		if err := h.Outbox.Save(ctx, tx, was, d); err != nil || notice.Key == "" {
			return err
		}
		return h.Outbox.Add(ctx, tx, notice)
	})
}
