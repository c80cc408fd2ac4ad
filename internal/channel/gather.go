package channel

import (
	"context"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// gatherTime is how long a message waits for the rest of it, which a service sends as further events.
const gatherTime = 2 * time.Second

// gather joins an arrival to the stored message that it belongs to, and reports whether it did.
// Otherwise the arrival is still to be stored, perhaps under a new ID.
func (h *Hub) gather(ctx context.Context, tx *db.Tx, a *arrival) (joined bool, err error) {
	if a.Album != "" {
		return h.joinAlbum(ctx, tx, a)
	}
	if a.Provisional {
		return false, nil
	}
	return h.replaceProvisional(ctx, tx, a)
}

// joinAlbum stores the first part of an album under the album's id, and adds the later ones to it.
// A part that comes after the album has been taken up is a message of its own.
func (h *Hub) joinAlbum(ctx context.Context, tx *db.Tx, a *arrival) (bool, error) {
	if fresh, err := h.remember(ctx, tx, keyOf(a.From, a.ID)+"/part"); err != nil || !fresh {
		return true, err
	}
	first, err := h.remember(ctx, tx, keyOf(a.From, a.Album)+"/begun")
	if err != nil || first {
		a.ID = a.Album
		return false, err
	}
	album, found, err := untouched(ctx, tx, keyOf(a.From, a.Album))
	if err != nil || !found {
		return false, err
	}
	album.Text = strings.TrimSpace(album.Text + "\n\n" + a.Text)
	album.Files = append(album.Files, a.Files...)
	album.Overheard = album.Overheard && a.Overheard
	album.Options.Label = album.Options.Label.Join(a.Options.Label)
	album.Options.Unread = append(album.Options.Unread, a.Options.Unread...)
	return rewrite(ctx, tx, album, h.Clock.Now().Add(gatherTime))
}

// replaceProvisional puts a message in the place of its provisional copy. If that
// has been taken up already, and lacked something, the message follows it.
func (h *Hub) replaceProvisional(ctx context.Context, tx *db.Tx, a *arrival) (bool, error) {
	key := keyOf(a.From, a.ID)
	awaited, err := tx.Exec(ctx, `DELETE FROM inbound WHERE dedupe_key = $1`, key+provisionalMark)
	if err != nil || awaited == 0 {
		return false, err
	}
	provisional, found, err := untouched(ctx, tx, key)
	if err != nil || provisional.Limited {
		return true, err
	}
	if found {
		if replaced, err := rewrite(ctx, tx, *a, h.Clock.Now()); err != nil || replaced {
			return true, err
		}
	}
	a.ID += "/whole"
	return !a.Enclosing, nil
}

// provisionalMark ends the key that records that only a provisional copy of a message has come.
const provisionalMark = "/provisional"

// remember stores a key without a message, and reports whether it is new.
func (h *Hub) remember(ctx context.Context, tx *db.Tx, key string) (bool, error) {
	added, err := tx.Exec(ctx, `INSERT INTO inbound (dedupe_key, place, sender, message, next_at, created_at)
		VALUES ($1, '', '', '', $2, $2) ON CONFLICT DO NOTHING`, key, h.Clock.Now())
	return added > 0, err
}

// untouched returns a stored message unless its handling has begun.
func untouched(ctx context.Context, tx *db.Tx, key string) (a arrival, found bool, err error) {
	err = tx.QueryRow(ctx, `SELECT message FROM inbound WHERE dedupe_key = $1 AND attempts = 0`, key).Scan(db.JSON(&a))
	return a, err == nil, db.IfNoRows(err, nil)
}

// rewrite stores a message anew, and reports false if its handling has begun meanwhile.
func rewrite(ctx context.Context, tx *db.Tx, a arrival, due time.Time) (bool, error) {
	changed, err := tx.Exec(ctx, `UPDATE inbound SET message = $2, next_at = $3 WHERE dedupe_key = $1 AND attempts = 0`,
		keyOf(a.From, a.ID), db.JSON(a), due)
	return changed > 0, err
}
