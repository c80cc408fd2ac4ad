package document

import (
	"context"
	"fmt"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/extract"
)

// attachedBytes bounds how much of one attachment goes into a message.
const attachedBytes = 40_000

// An Attachment is a file sent with a message.
type Attachment struct {
	Name           string
	Data           []byte
	Marks          access.Label     // of the message and its conversation
	ConversationID string           // empty for one that does not exist yet
	Sender         access.Clearance // decides what it may be offered as a version of
	IsShown        bool             // a picture that the model will see, which need have no text
}

// Attached is what became of an Attachment.
type Attached struct {
	Document Document
	Sources  []source.Source // its opening pages
	Notices  []string        // for both the user and the model
	Offer    *Offer
}

// Attach reads a file sent into a conversation with the given clearance, and stores it as a document
// for those who can read that conversation alone. Call Tie once the conversation exists.
// Where outsiders read along, the document is its sender's alone, and an outsider's own is outside content.
func (s *Store) Attach(ctx context.Context, c access.Clearance, a Attachment) (attached Attached, err error) {
	if a.Name, err = CleanName(a.Name); err != nil {
		return attached, err
	}
	if c.Level < access.LevelTeam {
		c.PersonID = a.Sender.PersonID
		a.Marks.Tainted = a.Marks.Tainted || a.Sender.Level < access.LevelTeam
	}
	isRead := false
	err = s.reader.Use(ctx, a.Name, a.Data, func(content *extract.Document) (err error) {
		isRead = true
		attached, err = s.attach(ctx, c.ForPerson(), a, content)
		return err
	})
	if !isRead && a.IsShown {
		// The model is given this part beside the picture, so that deleting the document takes both out of the conversation.
		parts := []extract.Part{{Page: 1, Location: "image", Text: "[A picture, in which no text was read.]"}}
		return s.attach(ctx, c.ForPerson(), a, &extract.Document{Format: "image", Parts: parts, Pages: 1})
	}
	return attached, err
}

func (s *Store) attach(ctx context.Context, c access.Clearance, a Attachment, content *extract.Document) (out Attached, err error) {
	d, err := s.keep(ctx, c, a, content)
	if err != nil {
		return out, err
	}
	if out.Offer, err = s.offerFor(ctx, s.db, c, a.Sender, d); err != nil {
		return out, err
	}
	notices := d.NoticesFor(c)
	if !c.Sees(d.HiddenLabel()) {
		notices = append(notices, "It has hidden sheets, which I leave out here.")
	}
	shown, whole := opening(d.partsFor(c, content.Parts))
	out.Document, out.Sources = d, sourcesOf(d, shown)
	for _, notice := range notices {
		out.Notices = append(out.Notices, a.Name+": "+notice)
	}
	if notice := reach(d, shown, whole, c.Level >= access.LevelTeam); notice != "" {
		out.Notices = append(out.Notices, notice)
	}
	if out.Offer != nil {
		out.Notices = append(out.Notices, out.Offer.notice())
	}
	return out, nil
}

// reach says how to get at what of a file the message does not show, if there is any. Among outsiders no tool reads on.
func reach(d Document, shown []extract.Part, whole, amongColleagues bool) string {
	kept := fmt.Sprintf("the %s document %q", d.Label.Visibility, d.Name)
	switch {
	case !whole:
		cut := fmt.Sprintf("%s: only pages 1-%d of %d fit in the message.", d.Name, shown[len(shown)-1].Page, d.Pages)
		if !amongColleagues {
			return cut + " Send the rest as separate files."
		}
		return cut + " It is kept as " + kept + ", where every page can be read."
	case !amongColleagues:
		return ""
	case d.Reviewed:
		return d.Name + " has tracked changes or comments. It is kept as " + kept + ", where they can be read."
	case extract.IsSpreadsheet(d.Format):
		return d.Name + " is kept as " + kept + ", so that its rows can be queried."
	}
	return ""
}

// opening returns the whole pages that fit in a message, or what fits of an outsize first one.
func opening(parts []extract.Part) (shown []extract.Part, whole bool) {
	used := 0
	for _, page := range byPage(parts) {
		if used += weight(page); used > attachedBytes {
			if len(shown) == 0 {
				shown = extract.Cut(page[0], attachedBytes)[:1]
			}
			return shown, false
		}
		shown = append(shown, page...)
	}
	return shown, true
}

// keep stores an attachment as a document of its own, unless it is stored already or
// the conversation has an earlier attachment of that name.
func (s *Store) keep(ctx context.Context, c access.Clearance, a Attachment, content *extract.Document) (Document, error) {
	label := access.Label{Visibility: access.Team, OwnerID: c.PersonID}.Join(a.Marks)
	if c.PersonID != 0 || c.Level < access.LevelTeam {
		label.Visibility = access.Private
	} else if c.Level == access.LevelLeadership {
		label.Visibility = access.Leadership
	}
	next, passages, err := s.prepare(ctx, Upload{Name: a.Name, Data: a.Data}, label, content)
	if err != nil {
		return next, err
	}
	next.Attached = true
	err = s.write(ctx, func(tx *db.Tx) error {
		related, err := relatives(ctx, tx, c, next)
		if err != nil {
			return err
		}
		for _, other := range related {
			// It may well be a newer version of that, and must not reach a hosted model before anyone has said so.
			next.Label.LocalOnly = next.Label.LocalOnly || other.Label.LocalOnly && !other.Attached
		}
		for _, other := range related {
			if other.digest == next.digest && other.Name == next.Name && other.Label.Marks() == next.Label.Marks() {
				next = other
				return nil
			}
		}
		earlier, err := db.All(ctx, tx, scan, selectCurrent+`d.name_key = $1 AND `+c.SQL("v")+` AND
			(SELECT COUNT(*) = 1 AND MAX(conversation_id) = $2 FROM document_attachments WHERE document_id = d.id)`,
			keyOf(a.Name), a.ConversationID)
		if err != nil {
			return err
		}
		if len(earlier) > 0 {
			next.ID, next.Version = earlier[0].ID, earlier[0].Version+1
		}
		if err := s.store(ctx, tx, &next, a.Data, content, passages); err != nil || c.Level < access.LevelTeam {
			return err // listeners work with the company's material, which is not for outsiders
		}
		return s.announce(ctx, tx, next, *content)
	})
	return next, err
}

// Tie makes attachments go with their conversation, when that is deleted or marked local only.
func (s *Store) Tie(ctx context.Context, tx *db.Tx, conversationID string, documentIDs []int64) error {
	for _, id := range documentIDs {
		_, err := tx.Exec(ctx, `
			INSERT INTO document_attachments (document_id, conversation_id)
			SELECT id, CAST($2 AS TEXT) FROM documents WHERE id = $1 AND attached ON CONFLICT DO NOTHING`, id, conversationID)
		if err != nil {
			return err
		}
		if err := s.relink(ctx, tx, id); err != nil {
			return err
		}
	}
	return nil
}

// Untie takes a conversation that is being deleted from the attachments that others hold too.
func (s *Store) Untie(ctx context.Context, tx *db.Tx, conversationID string) error {
	shared, err := db.All(ctx, tx, db.Column[int64], `
		DELETE FROM document_attachments WHERE conversation_id = $1
		AND document_id IN (SELECT document_id FROM document_attachments WHERE conversation_id <> $1) RETURNING document_id`,
		conversationID)
	if err != nil {
		return err
	}
	for _, id := range shared {
		if err := s.relink(ctx, tx, id); err != nil {
			return err
		}
	}
	return nil
}

// relink gives an attachment its edges. Deletion follows only one that is used, so that is for the last conversation that holds it.
func (s *Store) relink(ctx context.Context, tx *db.Tx, id int64) error {
	holders, err := db.All(ctx, tx, db.Column[string], `SELECT conversation_id FROM document_attachments WHERE document_id = $1`, id)
	if err != nil || len(holders) == 0 {
		return err
	}
	d, err := scan(tx.QueryRow(ctx, selectCurrent+`d.id = $1`, id))
	if err != nil {
		return err
	}
	if err := s.unlink(ctx, tx, d); err != nil {
		return err
	}
	var edges []lineage.Input
	for _, holder := range holders {
		edges = append(edges, lineage.Input{Ref: lineage.Ref{Kind: lineage.Conversation, ID: holder}, Used: len(holders) == 1})
	}
	_, err = s.graph.Link(ctx, tx, d.Ref(), access.Label{}, edges...)
	return err
}

func (s *Store) unlink(ctx context.Context, tx *db.Tx, d Document) error {
	for _, ref := range d.refs() {
		if err := s.graph.Unlink(ctx, tx, ref, lineage.Conversation); err != nil {
			return err
		}
	}
	return nil
}

// detach makes an attachment an ordinary document, which outlives its conversation.
func (s *Store) detach(ctx context.Context, tx *db.Tx, d Document) error {
	if !d.Attached {
		return nil
	}
	if _, err := tx.Exec(ctx, `UPDATE documents SET attached = FALSE WHERE id = $1`, d.ID); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `DELETE FROM document_attachments WHERE document_id = $1`, d.ID); err != nil {
		return err
	}
	return s.unlink(ctx, tx, d)
}
