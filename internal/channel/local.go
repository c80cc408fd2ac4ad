package channel

import (
	"context"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/outbox"
)

// heldBack reports whether a message is local only, and nobody has asked for it on a chat service or by mail.
func heldBack(d outbox.Delivery) bool { return d.Label.LocalOnly && !d.Body.Released }

// pointer returns what is sent in place of a message that is held back.
func pointer(d outbox.Delivery, t conversation.Turn) outbox.Body {
	text := "There is a message for you that draws on material that is local only, so it stays in Cabinet. Read it on the web"
	if len(d.Body.Approvals) > 0 {
		text = "Something waits for your approval. It draws on material that is local only, so it stays in Cabinet. " +
			"Read it on the web"
	}
	if t.ReplyTo == d.Destination {
		text += ", or send /show to have it sent through this service"
	}
	return outbox.Body{Text: text + "."}
}

// ShowCommand is a person's approval to send the conversation's last answer, though it is local only.
func (h *Hub) ShowCommand() turn.Command {
	return turn.Command{
		Name:  "show",
		Help:  "send the last local-only answer through this chat service",
		Level: access.LevelTeam,
		Run: func(ctx context.Context, tx *db.Tx, o turn.Order) (string, error) {
			found, err := h.Outbox.Release(ctx, tx, o.Conversation.ID)
			if !found {
				return "No answer is being held back here.", err
			}
			return "That answer has now left the company's machines.", err
		},
	}
}
