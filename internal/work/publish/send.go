package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

const (
	// largestAttachment is what mail servers and chat services all take, in bytes.
	largestAttachment = 10 << 20
	longestNote       = 4000
)

// An Order asks for a deliverable to be sent.
type Order struct {
	ID      string
	Version int64 // 0 for the latest
	// To has names of lists, and names, addresses or ids of people on the roster.
	To     []string
	Format string // of the file, by default "pdf", or deliverable.Linked
	Note   string // opens the message, in place of the document's own opening

	// callID is that of the agent's call that asks for it. Asking again then gives the first sending.
	callID string
}

// Prepare works out exactly what would go to whom, and stores that for approval. It sends nothing.
func (s *Service) Prepare(ctx context.Context, by people.Person, order Order) (deliverable.Sending, error) {
	sending := deliverable.Sending{ID: deliverable.NewID(), Format: cmp.Or(order.Format, "pdf"), Held: order.callID != ""}
	if sending.Held {
		sending.ID = keyOf(order.callID)
		if earlier, err := s.Store.Sending(ctx, by.Clearance(), sending.ID); !errors.Is(err, fault.ErrNotFound) {
			return earlier, err
		}
	}
	sending.Note = strings.TrimSpace(strings.ReplaceAll(order.Note, "\x00", ""))
	if len([]rune(sending.Note)) > longestNote {
		return sending, fault.TooLarge("The note may have at most 4,000 characters. Shorten it.")
	}
	if _, err := s.changeable(ctx, by, order.ID); err != nil {
		return sending, err
	}
	doc, err := s.Read(ctx, by.Clearance(), order.ID, order.Version)
	if err != nil {
		return sending, err
	}
	if err := s.address(ctx, by.Clearance(), &sending, order.To); err != nil {
		return sending, err
	}
	if err := s.checkSendable(ctx, by.Clearance(), doc, sending); err != nil {
		return sending, err
	}
	if sending.Edition, err = s.freeze(ctx, by.ID, doc); err != nil {
		return sending, err
	}
	err = s.DB.Write(ctx, func(tx *db.Tx) error {
		if err := s.Store.AddEdition(ctx, tx, &sending.Edition); err != nil {
			return err
		}
		return s.Store.AddSending(ctx, tx, sending)
	})
	return sending, err
}

// checkSendable refuses now what would otherwise fail after the approval.
func (s *Service) checkSendable(ctx context.Context, c access.Clearance, doc Document, sending deliverable.Sending) error {
	hasLinks := slices.ContainsFunc(sending.Recipients, func(r deliverable.Recipient) bool { return r.Linked })
	if unreachable := s.NoPublicAddress(); hasLinks && !unreachable.IsZero() {
		return unreachable.Fault(fault.ErrConflict)
	}
	if sending.Format == deliverable.Linked {
		return nil
	}
	file, err := s.Export(ctx, c, doc, sending.Format)
	if err == nil && len(file.Data) > largestAttachment {
		return fault.TooLarge("The file has more than 10 MiB, which many mailboxes refuse. Send a link to it.")
	}
	return err
}

// Send approves a sending that the person prepared. Approving it again sends nothing more.
func (s *Service) Send(ctx context.Context, by people.Person, sendingID string) (deliverable.Sending, error) {
	sending, err := s.Store.Sending(ctx, by.Clearance(), sendingID)
	switch {
	case err != nil:
		return sending, err
	case by.ThroughModel || sending.Edition.PersonID != by.ID:
		return sending, fault.Forbidden("Only the person who prepared this can approve it.")
	case sending.Held:
		return sending, fault.Conflict("This was asked for in a conversation. Approve it there, or on Today.")
	}
	return s.send(ctx, by, sending)
}

// send puts every recipient's message into the outbox in one transaction, so that a crash sends to all or to none.
func (s *Service) send(ctx context.Context, by people.Person, sending deliverable.Sending) (deliverable.Sending, error) {
	doc, err := s.Read(ctx, by.Clearance(), sending.Edition.DeliverableID, sending.Edition.Version)
	if err != nil {
		return sending, err
	}
	subject, err := s.Subject(ctx, doc)
	if err != nil {
		return sending, err
	}
	sender, err := s.Signature(ctx, by)
	if err != nil {
		return sending, err
	}
	did := fmt.Sprintf("Sent version %d of a deliverable to %s", doc.Number, phrase.Count(len(sending.Recipients), "person"))
	err = s.change(ctx, by, doc.Deliverable.ID, did, func(tx *db.Tx, d *deliverable.Deliverable) error {
		isFirst, err := s.Store.MarkSent(ctx, tx, *d, sending.ID)
		if err != nil || !isFirst {
			return err
		}
		for _, r := range sending.Recipients {
			body := outbox.Body{Subject: subject, Text: Letter(doc, sending, sender), Sender: sender, Released: true}
			if err := s.enclose(ctx, tx, *d, sending, r, &body); err != nil {
				return err
			}
			err := s.Outbox.Add(ctx, tx, outbox.Message{
				Key: sending.Key(r), Destination: r.Destination, Body: body,
				Label: access.PrivateTo(r.PersonID), From: lineage.Used(d.Ref()),
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return sending, err
	}
	return s.Store.Sending(ctx, by.Clearance(), sending.ID)
}

// enclose gives a recipient's message the file, or a link that is theirs alone.
func (s *Service) enclose(
	ctx context.Context, tx *db.Tx, d deliverable.Deliverable, sending deliverable.Sending, to deliverable.Recipient, body *outbox.Body,
) error {
	if !to.Linked {
		body.Attachment = attachmentOf(sending.Edition, sending.Format)
		return nil
	}
	link := deliverable.Link{Edition: sending.Edition, Name: to.Name, ExpiresAt: s.inDays(UsualLinkDays)}
	secret, err := s.Store.AddLink(ctx, tx, d, &link)
	body.Text += fmt.Sprintf("\n\nRead it, with the source of each figure, until %s:\n%s",
		link.ExpiresAt.Format("2 January 2006"), s.URL()+LinkPath+secret)
	return err
}

// Subject returns the subject of the mail that carries a document.
func (s *Service) Subject(ctx context.Context, doc Document) (string, error) {
	brand, err := s.Brand(ctx)
	subject := titleOf(doc.Summary()) // which has the mark of any figure in it
	subject = cmp.Or(subject, doc.Deliverable.Title)
	firstWord, _, _ := strings.Cut(brand.Company, " ")
	if !strings.Contains(subject, firstWord) {
		subject = brand.Company + ": " + subject
	}
	return subject, err
}

// Signature returns the name under which a person sends. An owner who has not given theirs sends as the company,
// and without a name if that is not known either.
func (s *Service) Signature(ctx context.Context, sender people.Person) (string, error) {
	if sender.Name != people.UnnamedOwner {
		return sender.Name, nil
	}
	brand, err := s.Brand(ctx)
	return brand.Company, err
}

// Letter returns the text of the message that carries a document.
func Letter(doc Document, sending deliverable.Sending, sender string) string {
	opening := strings.TrimSpace(titleLine.ReplaceAllString(doc.Summary(), ""))
	return phrase.Paragraphs(cmp.Or(sending.Note, opening, doc.Deliverable.Title), sender)
}

func attachmentOf(e deliverable.Edition, format string) string { return e.ID + "." + format }

// Enclosure returns the value of outbox.Body.Attachment that stands for a document as a PDF, for its own readers.
func (s *Service) Enclosure(ctx context.Context, doc Document) (string, error) {
	e, err := s.freeze(ctx, doc.Deliverable.AuthorID, doc)
	if err != nil {
		return "", err
	}
	err = s.DB.Write(ctx, func(tx *db.Tx) error { return s.Store.AddEdition(ctx, tx, &e) })
	return attachmentOf(e, "pdf"), err
}

// Attachment returns the file that a message's Attachment stands for.
func (s *Service) Attachment(ctx context.Context, attachment string) (File, error) {
	editionID, format, _ := strings.Cut(attachment, ".")
	e, err := s.Store.Edition(ctx, editionID)
	if err != nil {
		return File{}, err
	}
	return s.ExportEdition(ctx, e, format)
}
