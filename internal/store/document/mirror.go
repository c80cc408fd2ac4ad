package document

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/search"
)

// A Mirrored is a file that is kept elsewhere. Its keeper says which document it is, whatever its name.
type Mirrored struct {
	ID   int64 // 0 for a new document
	Name string
	Data []byte
	// Label is that of a new document. A new version keeps its document's, and adds these marks.
	Label access.Label
	// Stored runs in the transaction that stores the file, so that a crash cannot part the two.
	Stored func(*db.Tx, Document) error
}

// Mirror stores a file that is kept elsewhere. Other content makes a new version.
// The same content makes none: it renames the document, and brings one that had gone back into search.
func (s *Store) Mirror(ctx context.Context, m Mirrored) error {
	name, err := CleanName(m.Name)
	if err != nil {
		return err
	}
	return s.reader.Use(ctx, name, m.Data, func(content *extract.Document) error {
		next, passages, err := s.prepare(ctx, Upload{Name: name, Data: m.Data}, m.Label, content)
		if err != nil {
			return err
		}
		return s.write(ctx, func(tx *db.Tx) error {
			earlier, _, err := currentOf(ctx, tx, m.ID)
			if err != nil {
				return err
			}
			if earlier.digest == next.digest {
				restored, err := s.restore(ctx, tx, earlier, name, passages)
				if err != nil {
					return err
				}
				return m.Stored(tx, restored)
			}
			next = next.after(earlier)
			if err := s.store(ctx, tx, &next, m.Data, content, passages); err != nil {
				return err
			}
			if err := s.announce(ctx, tx, next, *content); err != nil {
				return err
			}
			return m.Stored(tx, next)
		})
	})
}

// currentOf returns a document whoever may see it, if it exists.
func currentOf(ctx context.Context, q db.Querier, id int64) (d Document, found bool, err error) {
	all, err := db.All(ctx, q, scan, selectCurrent+`d.id = $1`, id)
	if err != nil || len(all) == 0 {
		return Document{}, false, err
	}
	return all[0], true, nil
}

// after returns the document as the next version of an earlier one, if there is one.
func (d Document) after(earlier Document) Document {
	if earlier.ID == 0 {
		return d
	}
	d.ID, d.Version, d.Domain = earlier.ID, earlier.Version+1, earlier.Domain
	d.Label = earlier.Label.Join(d.Label.Marks())
	return d
}

// restore gives the current version a name, and puts it into search under that name.
func (s *Store) restore(ctx context.Context, tx *db.Tx, d Document, name string, passages []search.Item) (Document, error) {
	if d.Name == name && !d.Gone {
		return d, nil
	}
	_, err := tx.Exec(ctx, `
		UPDATE document_versions SET name = $2, first_name = CASE WHEN first_name = '' THEN name ELSE first_name END
		WHERE id = $1`, d.VersionID, name)
	if err != nil {
		return d, err
	}
	_, err = tx.Exec(ctx, `UPDATE documents SET name_key = $2, family = $3, gone = FALSE WHERE id = $1`,
		d.ID, keyOf(name), familyOf(name))
	if err != nil {
		return d, err
	}
	d.Name, d.Gone = name, false
	if err := s.index.Remove(ctx, tx, d.Origin()); err != nil {
		return d, err
	}
	if err := s.addPassages(ctx, tx, d, passages); err != nil {
		return d, err
	}
	return d, s.notify(ctx, tx, Change{Kind: Relabelled, Document: d})
}

// MarkGone takes a mirrored document out of search because its file has gone. Every version stays.
// A document that has since got a later version in another way is left alone.
func (s *Store) MarkGone(ctx context.Context, tx *db.Tx, id, version int64) error {
	if err := tx.Lock(ctx, "documents"); err != nil {
		return err
	}
	d, found, err := currentOf(ctx, tx, id)
	if err != nil || !found || d.Version != version {
		return err
	}
	if _, err := tx.Exec(ctx, `UPDATE documents SET gone = TRUE WHERE id = $1`, id); err != nil {
		return err
	}
	if err := s.index.Remove(ctx, tx, d.Origin()); err != nil {
		return err
	}
	d.Gone = true
	return s.notify(ctx, tx, Change{Kind: Relabelled, Document: d})
}

// FollowLabel carries a change in the label of its source to a mirrored document.
// One that a person has restricted further stays so.
func (s *Store) FollowLabel(ctx context.Context, tx *db.Tx, id int64, was, now access.Label) error {
	if err := tx.Lock(ctx, "documents"); err != nil {
		return err
	}
	d, found, err := currentOf(ctx, tx, id)
	if err != nil || !found {
		return err
	}
	var edit Edit
	narrowed := secrecy(now.Visibility) > max(secrecy(was.Visibility), secrecy(d.Label.Visibility))
	if narrowed || d.Label.Visibility == was.Visibility {
		edit.Visibility = now.Visibility
	}
	if now.LocalOnly != was.LocalOnly {
		edit.LocalOnly = &now.LocalOnly
	}
	_, err = s.refile(ctx, tx, d, edit, now.OwnerID)
	return err
}
