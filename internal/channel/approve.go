package channel

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/channel/markup"
	"github.com/cabinet/cabinet/internal/engine/approval"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// A verdict is a decision on some held calls.
type verdict struct {
	Decision approval.Decision
	Calls    []int64
}

var verdictLine = regexp.MustCompile(`(?i)^\s*(yes|y|approve|no|n|reject|always)(?:\s*#(\d{1,18}))?[.!]?\s*$`)

// DecisionOf returns the decision that a word stands for, or "".
func DecisionOf(word string) approval.Decision {
	return map[string]approval.Decision{
		"yes": approval.Approve, "y": approval.Approve, "approve": approval.Approve,
		"no": approval.Reject, "n": approval.Reject, "reject": approval.Reject, "always": approval.Always,
	}[strings.ToLower(word)]
}

// verdictOf returns what a message decides, if anything. A bare yes or no counts only while the request is
// the last thing that the bot said there, since otherwise it may be the answer to a later question.
func (h *Hub) verdictOf(ctx context.Context, m Message, from Destination) (*verdict, error) {
	words := verdictLine.FindStringSubmatch(m.Press + m.Text)
	if words == nil || len(m.Files) > 0 {
		return nil, nil
	}
	v := &verdict{Decision: DecisionOf(words[1])}
	number, _ := strconv.ParseInt(words[2], 10, 64)
	var card outbox.Delivery
	var err error
	switch {
	case m.Press != "": // a button names its card, where a person names a call
		card, err = h.Outbox.Load(ctx, number)
		v.Calls = card.Body.Approvals
	case number != 0:
		v.Calls = []int64{number}
	default:
		card, err = h.Outbox.LastAt(ctx, from.place())
		if card.Label.LocalOnly && !card.Body.Released {
			return nil, nil // the request was not shown here, so a yes cannot mean it
		}
		v.Calls = slices.DeleteFunc(card.Body.Approvals, func(id int64) bool {
			eff, err := h.Ledger.Load(ctx, h.DB, id)
			return err != nil || eff.Status != effect.Held
		})
	}
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return nil, err
	} else if len(v.Calls) == 0 {
		return nil, nil
	}
	return v, nil
}

// decide carries out a verdict. Package approval checks the person's right to give it.
func (h *Hub) decide(ctx context.Context, a arrival, person people.Person) error {
	var lines []string
	for _, id := range a.Verdict.Calls {
		eff, err := h.Approvals.Decide(ctx, person, id, a.Verdict.Decision)
		line, forUser := fault.Message(err)
		if err == nil {
			if t, err := h.Conversations.LoadTurn(ctx, h.DB, eff.TurnID); err == nil && t.ReplyTo == a.From.String() {
				continue // what came of it will be said here
			}
			line = fmt.Sprintf("Request #%d is %s.", id, eff.Status)
		} else if !forUser {
			return err
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 {
		return h.markHandled(ctx, a, nil)
	}
	return h.reply(ctx, a, strings.Join(slices.Compact(lines), "\n"))
}

// exactCall shows a held call as it is stored, since a summary leaves out such things as a note's text.
func exactCall(eff effect.Effect) string {
	const longest = 1500
	call := eff.Tool + " " + string(eff.Input)
	if cut := untrusted.Excerpt(call, longest); cut != call {
		return markup.Fence(cut) + "\n\nThat is only the start of the call. Read all of it on the web, or with `cabinet approvals`, before you decide."
	}
	return markup.Fence(call)
}

// card words a message's held calls from the ledger, and returns the buttons that decide them all.
func (h *Hub) card(ctx context.Context, d outbox.Delivery) (text string, buttons []Button, err error) {
	var lines []string
	always := false
	for _, id := range d.Body.Approvals {
		eff, err := h.Ledger.Load(ctx, h.DB, id)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		} else if err != nil {
			return "", nil, err
		}
		lines = append(lines, fmt.Sprintf("**Approval needed (#%d).** %s", id, markup.Literal(eff.Reason)), markup.Fence(eff.Summary), exactCall(eff))
		if eff.Grant != "" {
			always, lines = true, append(lines, "Always would allow from now on: "+markup.Literal(eff.Grant))
		}
	}
	if len(lines) == 0 {
		return "", nil, nil
	}
	button := func(label string, decision approval.Decision) Button {
		return Button{label, fmt.Sprintf("%s#%d", decision, d.ID), decision}
	}
	words, buttons := "yes or no", []Button{button("Approve", approval.Approve), button("Reject", approval.Reject)}
	if always {
		words, buttons = "yes, no or always", append(buttons, button("Always", approval.Always))
	}
	lines = append(lines, fmt.Sprintf("Reply %s. To decide one by itself, or later, add its number: yes #%d.", words, d.Body.Approvals[0]))
	return strings.Join(lines, "\n\n"), buttons, nil
}
