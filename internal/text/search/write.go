package search

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// keptChanges is how far a process's copy may fall behind before it is read afresh.
const keptChanges = 20_000

// Add indexes the items as they are, skipping blank ones. Pass long text through Split first.
func (x *Index) Add(ctx context.Context, tx *db.Tx, items []Item) error {
	words := newAnalyzer()
	items = slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return strings.TrimSpace(item.Text) == "" })
	if len(items) > 0 && items[0].Kind != Library {
		x.worker.with(func() { x.worker.lastTalk = x.clock.Now() })
		if items[0].Kind == Documents {
			tx.AfterCommit(x.worker.rouse)
		}
	}
	var all []changed
	for len(items) > 0 {
		// Two sizes of statement, so that both stay prepared.
		size := 1
		if len(items) >= 16 {
			size = 16
		}
		var args []any
		rows := make([]string, size)
		for i, item := range items[:size] {
			rows[i], args = db.In(args, []any{
				item.Kind, item.Origin, item.Ref, item.Domain, item.Label, item.Version,
				item.Date, item.Boost, words.encode(item), item.Title, item.Location, item.Context, item.Text,
			})
		}
		added, err := db.All(ctx, tx, scanChanged, `
			INSERT INTO search_passages (kind, origin, ref, domain, label, version, dated_at, boost, terms, title, location, context, body)
			VALUES `+strings.Join(rows, ", ")+` RETURNING id, kind`, args...)
		if err != nil {
			return fmt.Errorf("index passages: %w", err)
		}
		all, items = append(all, added...), items[size:]
	}
	announce(ctx, tx, all)
	return nil
}

// Remove deletes an origin's passages: all of them, or those with the given refs.
func (x *Index) Remove(ctx context.Context, tx *db.Tx, origin string, refs ...string) error {
	if len(refs) == 0 {
		return change(ctx, tx, `DELETE FROM search_passages WHERE origin = $1`, origin)
	}
	for _, ref := range refs {
		if err := change(ctx, tx, `DELETE FROM search_passages WHERE origin = $1 AND ref = $2`, origin, ref); err != nil {
			return err
		}
	}
	return nil
}

// embedAgain makes a passage wait for a vector if its old label kept it from having one.
const embedAgain = `model = CASE WHEN vector IS NULL THEN '' ELSE model END`

// Relabel changes who may see an origin's passages.
func (x *Index) Relabel(ctx context.Context, tx *db.Tx, origin string, label access.Label) error {
	return change(ctx, tx, `UPDATE search_passages SET label = $2, `+embedAgain+` WHERE origin = $1`, origin, label)
}

// RelabelPart is Relabel for the passages with one ref.
func (x *Index) RelabelPart(ctx context.Context, tx *db.Tx, origin, ref string, label access.Label) error {
	return change(ctx, tx, `UPDATE search_passages SET label = $3, `+embedAgain+` WHERE origin = $1 AND ref = $2`, origin, ref, label)
}

// SetDomain moves an origin's passages to another domain.
func (x *Index) SetDomain(ctx context.Context, tx *db.Tx, origin, domain string) error {
	return change(ctx, tx, `UPDATE search_passages SET domain = $2 WHERE origin = $1`, origin, domain)
}

func change(ctx context.Context, tx *db.Tx, statement string, args ...any) error {
	all, err := db.All(ctx, tx, scanChanged, statement+` RETURNING id, kind`, args...)
	if err != nil {
		return fmt.Errorf("change passages: %w", err)
	}
	announce(ctx, tx, all)
	return nil
}

// A changed is a passage that a transaction touched.
type changed struct {
	id   int64
	kind Kind
}

func scanChanged(row db.Row) (c changed, err error) {
	err = row.Scan(&c.id, &c.kind)
	return c, err
}

// announce tells every process's copies which passages the transaction touched.
func announce(ctx context.Context, tx *db.Tx, all []changed) {
	byKind := map[Kind][]int64{}
	for _, c := range all {
		byKind[c.kind] = append(byKind[c.kind], c.id)
	}
	for kind, ids := range byKind {
		tx.BeforeCommit(func() error {
			// The lock makes revisions appear in order, so that a reader never skips one.
			if err := tx.Lock(ctx, "search changes"); err != nil {
				return err
			}
			var revision int64
			err := tx.QueryRow(ctx, `
				INSERT INTO search_changes (kind, revision, passages)
				VALUES ($1, (SELECT COALESCE(MAX(revision), 0) + 1 FROM search_changes WHERE kind = $1), $2) RETURNING revision`,
				kind, db.JSON(ids)).Scan(&revision)
			if err == nil && revision%100 == 0 {
				_, err = tx.Exec(ctx, `DELETE FROM search_changes WHERE kind = $1 AND revision <= $2`, kind, revision-keptChanges)
			}
			return err
		})
	}
}

// RelabelAt is Relabel for the passages whose location begins with the prefix.
func (x *Index) RelabelAt(ctx context.Context, tx *db.Tx, origin, prefix string, label access.Label) error {
	return change(ctx, tx, `UPDATE search_passages SET label = $3 WHERE origin = $1 AND SUBSTR(location, 1, LENGTH($2)) = $2`,
		origin, prefix, label)
}

// Move hands an origin's passages to a version of another.
func (x *Index) Move(ctx context.Context, tx *db.Tx, from, to string, version int64, domain string) error {
	// A copy in memory files a passage under its origin for good, so they are added anew.
	items, err := db.All(ctx, tx, func(row db.Row) (item Item, err error) {
		item = Item{Origin: to, Version: version, Domain: domain}
		err = row.Scan(&item.Kind, &item.Ref, &item.Title, &item.Location, &item.Context, &item.Text, &item.Label, db.Time(&item.Date))
		return item, err
	}, `SELECT kind, ref, title, location, context, body, label, dated_at FROM search_passages WHERE origin = $1 ORDER BY id`, from)
	if err != nil {
		return err
	}
	if err := x.Remove(ctx, tx, from); err != nil {
		return err
	}
	return x.Add(ctx, tx, items)
}
