package channel

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/channel/markup"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/tool"
)

type sendArgs struct {
	To   string `json:"to" doc:"A name or email address on the roster."`
	Text string `json:"text"`
}

// Tool returns send_message.
func (h *Hub) Tool() tool.Tool {
	const about = "Send a message to one person on the roster, on their preferred channel. Only when asked to send: to draft a message or mail, just write it in your answer."
	return tool.Planned("send_message", about, h.planSend, h.runSend).For(tool.Staff)
}

func (h *Hub) planSend(ctx context.Context, c tool.Caller, args sendArgs) (tool.Plan, error) {
	person, err := h.recipient(ctx, c, args)
	plan := tool.Plan{Effect: tool.Send, Summary: fmt.Sprintf("Send to %s: %s", person.Name, args.Text), Message: args.Text}
	switch {
	case person.ID == c.PersonID:
		plan.Effect = tool.Change // nothing leaves the one who asked
	case person.Role == access.RoleContact:
		plan.Ask = "It goes to someone outside the company."
	case person.Clearance().Level < c.Clearance.Level && !dictated(args.Text, c.UserText) && (c.Withheld(person.Clearance()) || addsNumbers(args.Text, c.UserText)):
		plan.Ask, plan.Grant = "This conversation may hold things that "+person.Name+" may not see.", fmt.Sprintf("messages to %s (%d)", person.Name, person.ID)
	}
	return plan, err
}

// dictated reports whether a message is a run of the asker's own words, which can give nothing away that they did not.
func dictated(text, said string) bool {
	words := func(text string) string {
		apart := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }
		return " " + strings.Join(strings.FieldsFunc(strings.ToLower(text), apart), " ") + " "
	}
	return strings.Contains(words(said), words(text))
}

// addsNumbers reports whether a message has a number that the asker did not say. It may be one of the profile's financials.
func addsNumbers(text, said string) bool {
	numbers := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) })
	}
	known := numbers(said)
	return slices.ContainsFunc(numbers(text), func(n string) bool { return !slices.Contains(known, n) })
}

func (h *Hub) runSend(ctx context.Context, c tool.Caller, args sendArgs) (tool.Result, error) {
	person, err := h.recipient(ctx, c, args)
	if err != nil {
		return tool.Result{}, err
	}
	m := outbox.Message{Key: "call:" + c.CallID, Destination: outbox.ToPerson(person.ID), Body: outbox.Body{Text: args.Text}, Label: access.PrivateTo(person.ID)}
	m.From = lineage.OnlyUsed(c.From) // it is meant for its reader, whatever else the prompt held
	m.Body.Released = c.Approved
	if asker, err := h.People.Get(ctx, c.PersonID); err == nil && asker.ID != person.ID {
		m.Body.Subject = "A message from " + asker.Name
		m.Body.Text = "**On behalf of " + markup.Literal(asker.Name) + ":**\n\n" + args.Text
	}
	text := person.Name + " is on no channel, so the message waits for them as a notice on the web."
	if to, ok := h.Reach(person, "", c.Agent); ok {
		text = "The message is queued for " + person.Name + " on " + to.Channel + ". The owner is told if it does not arrive."
	} else if person.Role == access.RoleContact {
		return tool.Result{}, fault.Unavailable("No channel that is set up reaches %s. Give the user the text to send themselves.", person.Name)
	}
	return tool.Result{Text: text}, h.Outbox.Post(ctx, m)
}

// recipient finds the one person whom a call means, by any name or address of theirs, or else by a first name.
func (h *Hub) recipient(ctx context.Context, c tool.Caller, args sendArgs) (people.Person, error) {
	if strings.TrimSpace(args.Text) == "" {
		return people.Person{}, fault.Invalid("The message is empty.")
	}
	roster, err := h.People.List(ctx, c.Clearance, people.Filter{Contacts: true})
	if err != nil {
		return people.Person{}, err
	}
	to := strings.TrimPrefix(strings.TrimSpace(args.To), "@")
	named := people.Named(roster, to, func(p people.Person) []string {
		if p.ID == c.PersonID {
			return []string{p.Handle, "me"}
		}
		return []string{p.Handle}
	})
	switch len(named) {
	case 0:
		return people.Person{}, fault.NotFound("That person is not on the roster, and messages go to nobody else. Offer a draft instead.")
	case 1:
		return named[0], nil
	}
	names := phrase.List(named, " or ", func(p people.Person) string { return fmt.Sprintf("%s (%d)", p.Name, p.ID) })
	return people.Person{}, fault.Invalid("That could be %s. Ask which, and give their number.", names)
}

// Test sends a person a message on one channel, to show that it works.
func (h *Hub) Test(ctx context.Context, person people.Person, name, agent string) error {
	if _, ok := h.speaker(name, agent); !ok {
		return fault.NotFound("That channel is not set up. Connect it under Settings, Channels.")
	}
	to, ok := h.Reach(person, name, agent)
	if !ok {
		return fault.Conflict("This channel does not know you yet. Send its bot a pairing code first.")
	}
	body := outbox.Body{Subject: "A test from Cabinet", Text: "This is a test message from Cabinet. The channel works."}
	return h.Outbox.Post(ctx, outbox.Message{Destination: to.String(), Body: body, Label: access.PrivateTo(person.ID)})
}
