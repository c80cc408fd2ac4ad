package document

import (
	"cmp"
	"context"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/search"
)

// inheritedVisibility returns who sees a new version when nobody has chosen. That is whoever sees the
// document, unless a leader replaces a colleague's shared file: the colleague chose to share theirs, not this one.
func inheritedVisibility(ctx context.Context, q db.Querier, c access.Clearance, earlier Document) (access.Visibility, error) {
	if owns(c, earlier) || c.Level < access.LevelLeadership || earlier.Label.Visibility != access.Team {
		return earlier.Label.Visibility, nil
	}
	first, err := firstVersion(ctx, q, earlier.ID)
	if err != nil || owns(c, first) {
		return earlier.Label.Visibility, err
	}
	return access.Leadership, nil
}

func firstVersion(ctx context.Context, q db.Querier, id int64) (Document, error) {
	return scan(q.QueryRow(ctx, selectVersions+`d.id = $1 AND v.version = 1`, id))
}

// follow gives a new version what it takes over from the one before it. Its visibility is the chosen one, if any.
func follow(ctx context.Context, q db.Querier, c access.Clearance, next *Document, earlier Document, chosen access.Visibility) error {
	inherited, err := inheritedVisibility(ctx, q, c, earlier)
	if err != nil {
		return err
	}
	next.Label.Visibility = cmp.Or(chosen, inherited)
	next.Label.LocalOnly = next.Label.LocalOnly || earlier.Label.LocalOnly
	if chosen == "" && inherited != earlier.Label.Visibility {
		next.EarlierVisibility = earlier.Label.Visibility
	}
	newSheet := slices.ContainsFunc(next.HiddenSheets, func(name string) bool { return !slices.Contains(earlier.HiddenSheets, name) })
	next.HiddenShared = next.HiddenShared || earlier.HiddenShared && owns(c, earlier) && !newSheet
	return mayRelabel(c, earlier, next.Label.Visibility)
}

// Supersede is SupersedeTx in a transaction of its own.
func (s *Store) Supersede(ctx context.Context, c access.Clearance, newerID, olderID int64, visibility access.Visibility) (Document, error) {
	return db.Result(ctx, s.db, func(tx *db.Tx) (Document, error) {
		return s.SupersedeTx(ctx, tx, c, newerID, olderID, visibility)
	})
}

// SupersedeTx makes the newer document the next version of the older, under its own name. Without a
// visibility it keeps one that was chosen for it, and otherwise gets that of any new version.
func (s *Store) SupersedeTx(
	ctx context.Context, tx *db.Tx, c access.Clearance, newerID, olderID int64, visibility access.Visibility,
) (Document, error) {
	if newerID == olderID {
		return Document{}, fault.Invalid("A document cannot replace itself. Name the earlier one.")
	}
	visibility, err := parseVisibility(c, visibility)
	if err = cmp.Or(err, tx.Lock(ctx, "documents")); err != nil {
		return Document{}, err
	}
	older, olderErr := byID(ctx, tx, c, olderID)
	newer, err := byID(ctx, tx, c, newerID)
	if err = cmp.Or(olderErr, err); err != nil {
		return Document{}, err
	}
	if newer.audienceChosen {
		visibility = cmp.Or(visibility, newer.Label.Visibility)
	}
	if !newer.Attached || newer.Label.OwnerID != 0 { // a room's attachment is anybody's who is in the room
		if err := mayManage(c, newer); err != nil {
			return Document{}, err
		}
	}
	if err := findHidden(ctx, tx, &newer); err != nil {
		return Document{}, err
	}
	joined := newer
	joined.Label.OwnerID = cmp.Or(newer.Label.OwnerID, c.PersonID)
	if err := follow(ctx, tx, c, &joined, older, visibility); err != nil {
		return Document{}, err
	}
	if joined.Label.Visibility == access.Private && !owns(c, joined) {
		return Document{}, fault.Forbidden("Only whoever uploaded %s can make it private.", newer.Name)
	}
	joined.ID, joined.Version = older.ID, older.Version+newer.Version
	if newer.Domain == search.General {
		joined.Domain = older.Domain
	}
	return s.join(ctx, tx, newer, older, joined)
}

// join moves the newer document's versions, with their passages and all that was made from them, behind the older one's.
func (s *Store) join(ctx context.Context, tx *db.Tx, newer, older, joined Document) (Document, error) {
	for _, d := range []Document{newer, older} {
		if err := s.detach(ctx, tx, d); err != nil {
			return joined, err
		}
	}
	_, err := tx.Exec(ctx, `UPDATE document_versions SET document_id = $2, version = version + $3 WHERE document_id = $1`,
		newer.ID, older.ID, older.Version)
	if err != nil {
		return joined, err
	}
	for _, ref := range newer.refs() {
		if err := s.graph.Rename(ctx, tx, ref, older.Ref().At(older.Version+ref.Version)); err != nil {
			return joined, err
		}
	}
	if err := s.sources.Move(ctx, tx, newer.Origin(), older.Origin(), older.Version); err != nil {
		return joined, err
	}
	joined.Attached = false
	if err := s.makeCurrent(ctx, tx, joined); err != nil {
		return joined, err
	}
	if err := s.index.Move(ctx, tx, newer.Origin(), joined.Origin(), joined.Version, joined.Domain); err != nil {
		return joined, err
	}
	if err := s.remove(ctx, tx, newer); err != nil {
		return joined, err
	}
	if err := s.saveSharing(ctx, tx, &joined); err != nil {
		return joined, err
	}
	was := joined.Label
	was.LocalOnly = older.Label.LocalOnly && newer.Label.LocalOnly // the mark of either reaches the versions of both
	if err := s.relabelEarlier(ctx, tx, was, joined); err != nil {
		return joined, err
	}
	const openingPages = 20
	parts, err := partsOf(ctx, tx, joined, false, 1, openingPages, "TRUE")
	if err != nil {
		return joined, err
	}
	return joined, s.announce(ctx, tx, joined, extract.Document{Format: joined.Format, Parts: parts})
}
