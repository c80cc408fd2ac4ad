package ledger

import (
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// A stream is a file that comes every month, such as one account's bank export.
type stream struct {
	kind            book.Kind
	entity, account string
	first           book.Month
	months          map[book.Month]Expected
	label           access.Label
}

// An Expected is one line of a month's checklist.
type Expected struct {
	Name    string
	File    *File // nil while it is missing
	Partial bool
}

// cover records that a file gives a month of a stream.
func (b *builder) cover(kind book.Kind, entity, account string, month book.Month, f *File, partial bool) {
	i := slices.IndexFunc(
		b.streams,
		func(s *stream) bool { return s.kind == kind && s.entity == entity && s.account == account },
	)
	if i < 0 {
		i = len(b.streams)
		b.streams = append(
			b.streams,
			&stream{kind: kind, entity: entity, account: account, first: month, months: map[book.Month]Expected{}},
		)
	}
	s := b.streams[i]
	s.first, s.label = min(s.first, month), s.label.Join(f.Label)
	s.months[month] = Expected{File: f, Partial: partial}
}

// Checklist returns the files that a month has, and those that it still lacks.
func (l *Ledger) Checklist(month book.Month) (list []Expected) {
	for _, kinds := range [][]book.Kind{{book.ProfitAndLoss, book.Model}, {book.BalanceSheet}, {book.Bank}, billingKinds} {
		hasOwn := false
		for _, s := range l.streams {
			if !slices.Contains(kinds, s.kind) || s.first > month {
				continue
			}
			line := s.months[month]
			line.Name = phrase.Capital(s.kind.Name())
			if s.account != "" {
				line.Name += ", account " + s.account
			}
			if s.entity != l.Entity {
				line.Name += " of " + s.entity
			}
			hasOwn = hasOwn || s.entity == l.Entity
			list = append(list, line)
		}
		if !hasOwn && kinds[0] == book.Invoices {
			list = append(list, Expected{Name: "Subscription or invoice export"})
		} else if !hasOwn {
			list = append(list, Expected{Name: phrase.Capital(kinds[0].Name())})
		}
	}
	return list
}
