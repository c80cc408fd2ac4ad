package brief

import (
	"context"
	"fmt"
	"slices"

	"github.com/cabinet/cabinet/internal/store/number"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// Numbers gathers what moved in the company's books, and says when they are more than a month old.
func Numbers(books *number.Store) Gatherer {
	return func(ctx context.Context, p people.Person, f *Facts) error {
		l, err := books.Books(ctx, p.Clearance())
		if err != nil {
			return err
		}
		if l.Stale(f.Now()) && number.MayKeep(p.Clearance()) == nil {
			f.Numbers = append(f.Numbers, staleBooks(l))
		}
		for _, m := range number.Moves(l) {
			item := Item{
				Kind:   "number",
				ID:     m.Number.ID,
				Text:   fmt.Sprintf("%s, %s: %s", m.Number.Name, m.Value.Month.Name(), m.Number.Rounded(m.Value)),
				Note:   phrase.Join("; ", m.Change, leftOut(m.Value)),
				URL:    "/app/numbers/" + m.Number.ID,
				Stage:  fmt.Sprint(m.Value.Month, m.Value.Amount),
				Label:  m.Value.Label,
				Source: &m.Source,
			}
			if refs := m.Value.Refs(); len(refs) > 0 {
				item.Ref = refs[len(refs)-1]
			}
			f.Numbers = append(f.Numbers, item)
		}
		return nil
	}
}

// leftOut says so if a value is not the whole company's. Its page and its source name what is missing.
func leftOut(v ledger.Value) string {
	if slices.ContainsFunc(v.Notes, func(note ledger.Note) bool { return note.Omits }) {
		return "leaves out another entity or currency"
	}
	return ""
}

func staleBooks(l *ledger.Ledger) Item {
	latest := l.LatestMonth()
	return Item{
		Kind:  "books",
		Text:  "The books are more than a month old",
		Note:  "they end with " + latest.Name(),
		URL:   "/app/numbers?month=" + (latest + 1).String(),
		Stage: latest.String(),
	}
}
