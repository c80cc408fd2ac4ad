package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// Servers share no names for tools or fields, so mail is recognised by the words in them.
const (
	mailWords      = "mail email gmail outlook smtp"
	sendWords      = "send reply forward"
	notifyWords    = "draft invite invitation event meeting filter rule forwarding"
	recipientWords = "to cc bcc recipient recipients attendee attendees invitees guests"
	proseWords     = "body subject text html content description comment message summary title query"
	senderWords    = "from sender user account id references"
)

func mentions(name, vocabulary string) bool {
	known := strings.Fields(vocabulary)
	return slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(known, word) })
}

// An envelope is what a call's arguments say about where it goes.
type envelope struct {
	addresses []string
	addressed bool // a recipient field holds an address
	opaque    bool // some recipient cannot be seen
}

func readEnvelope(args arguments) (e envelope) {
	walk(nil, map[string]any(args), func(keys []string, value any) {
		field := strings.Join(words(keys[len(keys)-1]), " ")
		text, _ := value.(string)
		if field == "reply all" && value != false && value != nil || mentions(field, "raw mime") && text != "" {
			e.opaque = true
		}
		recipient := slices.ContainsFunc(keys, func(key string) bool { return mentions(key, recipientWords) })
		header := mentions(field, "subject") && strings.ContainsAny(text, "\r\n") // a second line could be a Bcc
		if field == "in reply to" || !recipient && !header && (mentions(field, proseWords) || mentions(field, senderWords)) {
			return
		}
		found := addressesIn(text)
		e.addresses = append(e.addresses, found...)
		e.addressed = e.addressed || recipient && len(found) > 0
		e.opaque = e.opaque || slices.Contains([]string{"to", "cc", "bcc"}, field) && text != "" && len(found) == 0
	})
	slices.Sort(e.addresses)
	e.addresses = slices.Compact(e.addresses)
	return e
}

// addressesIn takes any word with an @ for an address, so that an odd spelling is refused and not missed.
func addressesIn(text string) []string {
	tokens := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;<>"()[]`, r) })
	return slices.DeleteFunc(tokens, func(token string) bool { return !strings.Contains(token, "@") })
}

// recipients returns those whom the call writes to or shares with, and refuses it unless all are on the roster.
func (c *Client) recipients(ctx context.Context, args callArgs, readOnly bool) ([]string, error) {
	e, sends := readEnvelope(args.Arguments), mentions(args.Tool, sendWords)
	sharing := !readOnly && shares(args)
	if !sends && !sharing && (readOnly || !e.addressed && !mentions(args.Tool, notifyWords)) {
		return nil, nil
	}
	if sharing {
		addresses, open := grantees(args)
		if open {
			return nil, fault.Forbidden("The call would give access to people whom it does not name, " +
				"so nothing was shared. Share with the email addresses of people on the roster.")
		}
		e.addresses = slices.Compact(slices.Sorted(slices.Values(append(e.addresses, addresses...))))
	}
	for _, address := range e.addresses {
		known, err := c.roster(ctx, address)
		if err != nil {
			return nil, fmt.Errorf("check roster: %w", err)
		}
		if !known {
			return nil, fault.Forbidden("%s is not on the roster, so nothing was sent or shared. "+
				"Ask the owner to add them.", address)
		}
	}
	if sends && mentions(args.Server+" "+args.Tool, mailWords) && (e.opaque || len(e.addresses) == 0 || mentions(args.Tool, "all")) {
		return nil, fault.Forbidden("The call does not show every recipient, so they cannot be checked against the roster. Use a tool that takes their email addresses.")
	}
	return e.addresses, nil
}
