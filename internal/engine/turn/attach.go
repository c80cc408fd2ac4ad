package turn

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/picture"
)

// AddFile stores a file as a document of the input's conversation, which has the given clearance,
// and reads it into the input. A picture also goes to the model.
func (e *Engine) AddFile(ctx context.Context, in *Input, c access.Clearance, name string, data []byte) error {
	file, err := e.attachment(ctx, *in)
	if err != nil {
		return err
	}
	file.Name, file.Data = name, data
	var block llm.Block
	var unseen error
	if picture.Is(data) {
		block, unseen = picture.ForModel(ctx, name, data)
		file.IsShown = unseen == nil
	}
	attached, err := e.documents.Attach(ctx, c, file)
	switch {
	case err != nil:
		return err
	case unseen != nil:
		attached.Notices = append(attached.Notices, unseen.Error())
	case file.IsShown:
		in.Options.Images = append(in.Options.Images, block)
		in.Options.Label.LocalOnly = in.Options.Label.LocalOnly || attached.Document.Label.LocalOnly
	}
	in.Attachments = append(in.Attachments, attached.Sources...)
	in.Options.Files = append(in.Options.Files, name)
	in.Options.Unread = append(in.Options.Unread, attached.Notices...)
	in.documents = append(in.documents, attached.Document.ID)
	if attached.Offer != nil {
		in.Options.Offers = append(in.Options.Offers, *attached.Offer)
	}
	return nil
}

// attachment returns what a file takes from its message, its sender and its conversation, which may not exist yet.
func (e *Engine) attachment(ctx context.Context, in Input) (document.Attachment, error) {
	sender, err := e.people.Get(ctx, in.PersonID)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return document.Attachment{}, err
	}
	found, err := e.conversations.Find(ctx, e.db, in.To)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return document.Attachment{}, err
	}
	marks := in.Options.Label.Marks()
	marks.LocalOnly = marks.LocalOnly || in.LocalOnly || found.Label.LocalOnly
	return document.Attachment{Marks: marks, ConversationID: found.ID, Sender: sender.Clearance()}, nil
}

// replace is the command by which a sender takes up the offer to make an attachment a document's next version.
func (e *Engine) replace(ctx context.Context, tx *db.Tx, o Order) (string, error) {
	sender, err := e.people.Get(ctx, o.PersonID)
	if err != nil {
		return "", err
	}
	readers, err := e.ClearanceOf(ctx, o.Conversation)
	if err != nil {
		return "", err
	}
	return e.documents.Replace(ctx, tx, readers, sender.Clearance(), o.Conversation.ID, o.Args)
}

// Offers returns the offers for a conversation's attachments that a person could take up now.
func (e *Engine) Offers(ctx context.Context, c access.Clearance, conversationID string) ([]document.Offer, error) {
	return e.documents.Offers(ctx, e.db, c, c, conversationID)
}

func attachmentNote(o conversation.Options) string {
	if len(o.Files)+len(o.Unread) == 0 {
		return ""
	}
	return "<attachments>" + strings.ReplaceAll(strings.Join(slices.Concat(o.Files, o.Unread), "\n"), "<", "&lt;") + "</attachments>"
}
