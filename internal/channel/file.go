package channel

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
)

// TakesFiles reports whether a file can be sent to a destination. Google Chat lets no app upload one.
func (h *Hub) TakesFiles(to Destination) bool {
	bot, err := h.botOf(to)
	_, uploads := bot.(Uploader)
	return err == nil && (uploads || to.Channel == people.Email)
}

// withFile adds a message's attachment to its parts: inside a mail, or as a last part of its own. The file has only its Ref.
func withFile(parts []Part, d outbox.Delivery, to Destination, bot Bot) []Part {
	file := &File{Ref: d.Body.Attachment}
	_, uploads := bot.(Uploader)
	switch {
	case file.Ref == "" || len(parts) == 0:
	case uploads:
		parts = append(parts, Part{To: to, Key: partKey(d, len(parts)), File: file})
	case to.Channel == people.Email:
		parts[len(parts)-1].File = file
	}
	return parts
}

// fillFile makes the file of a part that is about to be sent, if it has one.
func (h *Hub) fillFile(ctx context.Context, p *Part) error {
	if p.File == nil {
		return nil
	}
	file, err := h.Attachment(ctx, p.File.Ref)
	if why, isFault := fault.Message(err); err != nil && isFault {
		return Refuse("Its file could not be made. %s", why)
	}
	p.File = &file
	return err
}
