package document

import (
	"cmp"
	"context"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/extract"
)

func parseVisibility(c access.Clearance, typed access.Visibility) (access.Visibility, error) {
	v, known := access.ParseVisibility(string(typed))
	switch {
	case v != "" && !known:
		return "", fault.Invalid("%q is not a visibility. Use team, leadership or private.", typed)
	case v == access.Private && c.PersonID == 0:
		return "", fault.Invalid("Only a person can keep a document private. Use team or leadership.")
	}
	return v, nil
}

func secrecy(v access.Visibility) int {
	return slices.Index([]access.Visibility{access.Team, access.Leadership, access.Private}, v)
}

func owns(c access.Clearance, d Document) bool {
	return c.PersonID != 0 && d.Label.OwnerID == c.PersonID
}

func mayManage(c access.Clearance, d Document) error {
	if !owns(c, d) && c.Level < access.LevelLeadership {
		return fault.Forbidden("Only leadership, or whoever uploaded %s, can change or delete it.", d.Name)
	}
	return nil
}

func mayRelabel(c access.Clearance, d Document, to access.Visibility) error {
	switch {
	case to == d.Label.Visibility:
		return nil
	case to == access.Private && !owns(c, d):
		return fault.Forbidden("Only whoever uploaded %s can make it private.", d.Name)
	}
	return mayManage(c, d)
}

// Update changes who may see a document, or its domain; an empty value stays as
// it is. Restricting it restricts its earlier versions too. Sharing it shares only the current one.
func (s *Store) Update(ctx context.Context, c access.Clearance, id int64, visibility access.Visibility, domain string) (d Document, err error) {
	if visibility, err = parseVisibility(c, visibility); err != nil {
		return d, err
	}
	if domain, err = parseDomain(domain); err != nil {
		return d, err
	}
	err = s.write(ctx, func(tx *db.Tx) error {
		if d, err = byID(ctx, tx, c, id); err != nil {
			return err
		}
		if err := cmp.Or(mayManage(c, d), mayRelabel(c, d, cmp.Or(visibility, d.Label.Visibility))); err != nil {
			return err
		}
		d, err = s.refile(ctx, tx, d, visibility, domain, c.PersonID)
		return err
	})
	return d, err
}

func (s *Store) refile(ctx context.Context, tx *db.Tx, d Document, visibility access.Visibility, domain string, by int64) (Document, error) {
	moved, relabelled := domain != "" && domain != d.Domain, visibility != "" && visibility != d.Label.Visibility
	if !moved && !relabelled {
		return d, nil
	}
	if moved {
		d.Domain = domain
		if _, err := tx.Exec(ctx, `UPDATE documents SET domain = $2 WHERE id = $1`, d.ID, domain); err != nil {
			return d, err
		}
		if err := s.index.SetDomain(ctx, tx, d.Origin(), domain); err != nil {
			return d, err
		}
	}
	if relabelled {
		// Whoever restricts a document becomes its keeper, so that a team member who uploaded it loses it like the rest.
		if secrecy(visibility) > secrecy(d.Label.Visibility) {
			d.Label.OwnerID = by
		}
		d.Label.Visibility = visibility
		if err := s.relabel(ctx, tx, d, d.Label); err != nil {
			return d, err
		}
		if err := s.restrictHistory(ctx, tx, d); err != nil {
			return d, err
		}
		if err := s.index.Relabel(ctx, tx, d.Origin(), d.Label); err != nil {
			return d, err
		}
	}
	return d, s.notify(ctx, tx, Change{Kind: Relabelled, Document: d})
}

func (s *Store) relabel(ctx context.Context, tx *db.Tx, version Document, label access.Label) error {
	_, err := tx.Exec(ctx, `UPDATE document_versions SET visibility = $2, owner_id = $3 WHERE id = $1`, version.versionID, label.Visibility, label.OwnerID)
	if err != nil {
		return err
	}
	return s.sources.RelabelVersion(ctx, tx, version.Origin(), version.Version, label)
}

// restrictHistory leaves no earlier version more widely shared than the current one.
func (s *Store) restrictHistory(ctx context.Context, tx *db.Tx, d Document) error {
	earlier, err := db.All(ctx, tx, scan, selectVersions+`d.id = $1 AND v.version < $2`, d.ID, d.Version)
	for _, version := range earlier {
		if err == nil && secrecy(version.Label.Visibility) < secrecy(d.Label.Visibility) {
			err = s.relabel(ctx, tx, version, d.Label)
		}
	}
	return err
}

// Delete removes a document with all its versions, and blanks the copies that answers cite.
func (s *Store) Delete(ctx context.Context, c access.Clearance, id int64) error {
	return s.write(ctx, func(tx *db.Tx) error {
		d, err := byID(ctx, tx, c, id)
		if err != nil {
			return err
		}
		if err := mayManage(c, d); err != nil {
			return err
		}
		// Uploading a version of a shared file does not give the right to erase its past.
		first, err := scan(tx.QueryRow(ctx, selectVersions+`d.id = $1 AND v.version = 1`, id))
		if err != nil {
			return err
		}
		if err := mayManage(c, first); err != nil {
			return fault.Forbidden("Only leadership can delete %s, since someone else uploaded it first.", d.Name)
		}
		if err := s.sources.Delete(ctx, tx, d.Origin()); err != nil {
			return err
		}
		return s.remove(ctx, tx, d)
	})
}

func (s *Store) remove(ctx context.Context, tx *db.Tx, d Document) error {
	if err := s.index.Remove(ctx, tx, d.Origin()); err != nil {
		return err
	}
	if err := s.notify(ctx, tx, Change{Kind: Deleted, Document: d}); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `DELETE FROM documents WHERE id = $1`, d.ID)
	return err
}

// Supersede takes up a Receipt's offer: the newer document becomes the next version of the older, under its own name.
func (s *Store) Supersede(ctx context.Context, c access.Clearance, newerID, olderID int64) (d Document, err error) {
	if newerID == olderID {
		return d, fault.Invalid("A document cannot replace itself. Name the earlier one.")
	}
	read, err := s.ByID(ctx, c, newerID)
	if err != nil {
		return d, err
	}
	original, err := s.Original(ctx, c, read)
	if err != nil {
		return d, err
	}
	err = s.reader.Use(ctx, read.Name, original, func(content *extract.Document) (err error) {
		content.Sheets = nil
		d, err = s.supersede(ctx, c, read, olderID, content)
		return err
	})
	return d, err
}

func (s *Store) supersede(ctx context.Context, c access.Clearance, read Document, olderID int64, content *extract.Document) (d Document, err error) {
	newerID := read.ID
	passages, _ := passagesOf(content, read.Passages) // the version has the notice already
	err = s.write(ctx, func(tx *db.Tx) error {
		older, err := byID(ctx, tx, c, olderID)
		if err != nil {
			return err
		}
		if d, err = byID(ctx, tx, c, newerID); err != nil {
			return err
		}
		if d.versionID != read.versionID {
			return fault.Conflict("%s has just changed. Try again.", d.Name)
		}
		if err := cmp.Or(mayManage(c, d), mayRelabel(c, older, d.Label.Visibility)); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `UPDATE document_versions SET document_id = $2, version = version + $3 WHERE document_id = $1`, d.ID, older.ID, older.Version)
		if err != nil {
			return err
		}
		if err := s.sources.Move(ctx, tx, d.Origin(), older.Origin(), older.Version); err != nil {
			return err
		}
		if err := s.remove(ctx, tx, d); err != nil {
			return err
		}
		d.ID, d.Version = older.ID, d.Version+older.Version
		return s.publish(ctx, tx, d, content, passages)
	})
	return d, err
}
