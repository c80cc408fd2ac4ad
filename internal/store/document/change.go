package document

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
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

// An Edit changes how a document is filed and shared. What it leaves empty stays as it is.
type Edit struct {
	Visibility  access.Visibility
	Domain      string
	LocalOnly   *bool
	ShareHidden *bool // whether hidden sheets have the document's audience
}

// Update applies an edit. Restricting a document restricts its earlier versions too, and sharing
// it again gives them back the audience that they had. Local only is for all versions.
func (s *Store) Update(ctx context.Context, c access.Clearance, id int64, edit Edit) (d Document, err error) {
	if edit.Visibility, err = parseVisibility(c, edit.Visibility); err != nil {
		return d, err
	}
	if edit.Domain, err = parseDomain(edit.Domain); err != nil {
		return d, err
	}
	err = s.write(ctx, func(tx *db.Tx) error {
		if d, err = byID(ctx, tx, c, id); err != nil {
			return err
		}
		if err := cmp.Or(mayManage(c, d), mayRelabel(c, d, cmp.Or(edit.Visibility, d.Label.Visibility))); err != nil {
			return err
		}
		d, err = s.refile(ctx, tx, d, edit, c.PersonID)
		return err
	})
	return d, err
}

func (s *Store) refile(ctx context.Context, tx *db.Tx, d Document, edit Edit, by int64) (Document, error) {
	if err := findHidden(ctx, tx, &d); err != nil {
		return d, err
	}
	was := d
	d.Domain = cmp.Or(edit.Domain, d.Domain)
	if edit.Visibility != "" {
		// Whoever restricts a document becomes its keeper, so that a team member who uploaded it loses it like the rest.
		if secrecy(edit.Visibility) > secrecy(d.Label.Visibility) {
			d.Label.OwnerID = by
		}
		d.Label.Visibility, d.EarlierVisibility = edit.Visibility, ""
		// A form sends the visibility with any edit, so the same one again is no choice.
		d.audienceChosen = d.audienceChosen || edit.Visibility != was.Label.Visibility
	}
	if edit.LocalOnly != nil {
		d.Label.LocalOnly = *edit.LocalOnly
	}
	if edit.ShareHidden != nil {
		d.HiddenShared = *edit.ShareHidden
	}
	if d.Domain != was.Domain {
		if err := s.setDomain(ctx, tx, d); err != nil {
			return d, err
		}
	}
	if secrecy(d.Label.Visibility) < secrecy(was.Label.Visibility) {
		if err := s.detach(ctx, tx, d); err != nil {
			return d, err
		}
		d.Attached = false
	}
	if d.HiddenLabel() == was.HiddenLabel() && d.Label == was.Label {
		if err := saveVersion(ctx, tx, d); err != nil || d.Domain == was.Domain {
			return d, err
		}
	} else if err := s.reshare(ctx, tx, was, &d); err != nil {
		return d, err
	}
	return d, s.notify(ctx, tx, Change{Kind: Relabelled, Document: d})
}

func (s *Store) setDomain(ctx context.Context, tx *db.Tx, d Document) error {
	if _, err := tx.Exec(ctx, `UPDATE documents SET domain = $2 WHERE id = $1`, d.ID, d.Domain); err != nil {
		return err
	}
	return s.index.SetDomain(ctx, tx, d.Origin(), d.Domain)
}

// reshare stores a change to who may have the current version, and carries it to the earlier ones.
func (s *Store) reshare(ctx context.Context, tx *db.Tx, was Document, d *Document) error {
	if err := s.saveSharing(ctx, tx, d); err != nil {
		return err
	}
	if was.HiddenShared && !d.HiddenShared {
		if err := s.takeBackHidden(ctx, tx, *d); err != nil {
			return err
		}
	}
	return s.relabelEarlier(ctx, tx, was.Label, *d)
}

// relabelEarlier carries a change of the document's label, which was as given, to its earlier versions.
func (s *Store) relabelEarlier(ctx context.Context, tx *db.Tx, was access.Label, d Document) error {
	earlier, err := db.All(ctx, tx, scan, selectVersions+`d.id = $1 AND v.version < $2`, d.ID, d.Version)
	if err != nil {
		return err
	}
	for _, version := range earlier {
		before := version.Label
		if d.Label.Visibility != was.Visibility {
			version.limitTo(d.Label, secrecy(d.Label.Visibility) > secrecy(was.Visibility))
		}
		if d.Label.LocalOnly != was.LocalOnly {
			version.Label.LocalOnly = d.Label.LocalOnly
		}
		if version.Label == before {
			continue
		}
		if err := s.saveSharing(ctx, tx, &version); err != nil {
			return err
		}
	}
	return nil
}

// limitTo gives an earlier version its own audience, as far as the document's allows. One that no
// restriction has narrowed is left alone when the document is shared more widely.
func (d *Document) limitTo(limit access.Label, restricted bool) {
	if !restricted && d.unrestricted.Visibility == "" {
		return
	}
	audience := cmp.Or(d.unrestricted, d.Label.Audience())
	d.unrestricted = access.Label{}
	if secrecy(audience.Visibility) < secrecy(limit.Visibility) {
		d.unrestricted, audience = audience, limit.Audience()
	}
	d.Label = audience.Join(d.Label.Marks())
}

// saveSharing stores who may have a version, and has all that was made from it follow.
func (s *Store) saveSharing(ctx context.Context, tx *db.Tx, d *Document) (err error) {
	if d.Label, err = s.graph.Relabel(ctx, tx, d.Ref(), d.Label); err != nil {
		return err
	}
	return s.storeLabel(ctx, tx, *d)
}

func (s *Store) storeLabel(ctx context.Context, tx *db.Tx, d Document) error {
	if err := saveVersion(ctx, tx, d); err != nil || !d.Current {
		return err
	}
	if err := s.index.Relabel(ctx, tx, d.Origin(), d.Label); err != nil {
		return err
	}
	for _, sheet := range d.HiddenSheets {
		if err := s.index.RelabelAt(ctx, tx, d.Origin(), placePrefix(sheet), d.HiddenLabel()); err != nil {
			return err
		}
	}
	return nil
}

func saveVersion(ctx context.Context, tx *db.Tx, d Document) error {
	_, err := tx.Exec(ctx, `
		UPDATE document_versions SET label = $2, unrestricted = $3, audience_chosen = $4, earlier_visibility = $5,
			hidden_sheets = $6, hidden_shared = $7 WHERE id = $1`,
		d.VersionID, d.Label, d.unrestricted, d.audienceChosen, d.EarlierVisibility, db.JSON(d.HiddenSheets), d.HiddenShared)
	return err
}

// relabel is the graph's handler, for an attachment whose conversation was marked local only.
func (s *Store) relabel(ctx context.Context, tx *db.Tx, ref lineage.Ref, label access.Label) error {
	if err := tx.Lock(ctx, "documents"); err != nil {
		return err
	}
	d, err := scan(tx.QueryRow(ctx, selectVersions+`d.id = $1 AND v.version = $2`, ref.Number(), ref.Version))
	if errors.Is(orMissing(err), fault.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	d.Label = label
	return s.storeLabel(ctx, tx, d)
}
