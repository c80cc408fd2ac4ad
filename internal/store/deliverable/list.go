package deliverable

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A List is some people on the roster who get the same documents, such as "Investors".
type List struct {
	ID      int64
	Name    string
	Members []int64 // people's ids
}

// Called reports whether the words name the list, in any letter case and with or without "the".
func (l List) Called(words string) bool { return fold(l.Name) == fold(words) }

func fold(name string) string {
	folded := strings.Join(strings.Fields(strings.ToLower(name)), " ")
	return strings.TrimPrefix(strings.TrimPrefix(folded, "the "), "our ")
}

// Lists returns the lists, by name. They name contacts, so show them to leadership only.
func (s *Store) Lists(ctx context.Context) ([]List, error) {
	return db.All(ctx, s.db, func(row db.Row) (l List, err error) {
		err = row.Scan(&l.ID, &l.Name, db.JSON(&l.Members))
		return l, err
	}, `SELECT id, name, members FROM contact_lists ORDER BY folded`)
}

// PutList stores a list, in place of any that has its name.
func (s *Store) PutList(ctx context.Context, l List) (List, error) {
	const longestName = 80
	l.Name = strings.Join(strings.Fields(l.Name), " ")
	l.Members = slices.Compact(slices.Sorted(slices.Values(l.Members)))
	switch {
	case l.Name == "" || utf8.RuneCountInString(l.Name) > longestName:
		return l, fault.Invalid("Give the list a name of at most %d characters, such as Investors.", longestName)
	case len(l.Members) == 0:
		return l, fault.Invalid("Choose at least one person for the list.")
	}
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		return tx.QueryRow(ctx, `INSERT INTO contact_lists (folded, name, members) VALUES ($1, $2, $3)
			ON CONFLICT (folded) DO UPDATE SET name = excluded.name, members = excluded.members RETURNING id`,
			fold(l.Name), l.Name, db.JSON(l.Members)).Scan(&l.ID)
	})
	return l, err
}

// DeleteList removes a list. Its members stay on the roster.
func (s *Store) DeleteList(ctx context.Context, id int64) error {
	changed, err := s.db.Exec(ctx, `DELETE FROM contact_lists WHERE id = $1`, id)
	return db.IfUnchanged(changed, err, fault.NotFound("There is no such list."))
}
