package bank

import (
	"cmp"
	"slices"

	"github.com/cabinet/cabinet/internal/store/number/book"
)

// A Month is one account's month, as far as the exports cover it.
type Month struct {
	Month   book.Month
	Entries []Entry
	// Closing is the entry whose balance the month ends with. It may be of an earlier month.
	Closing Entry
	// From and To are the first and last days covered, where those are not the month's own.
	From, To book.Day
	// Gap says that transactions are missing within the month.
	Gap bool
}

// Partial reports whether some of the month is not covered.
func (m Month) Partial() bool { return m.From != 0 || m.To != 0 || m.Gap }

// Months returns the months that the account's exports cover, in order. An export seldom says which days it is
// for. So a month counts as whole if its quiet days at either end are no more than the account has had before.
// An account beside others may be so quiet that a few transactions say nothing of that.
func (a *Account) Months(besideOthers bool) (months []Month) {
	const alwaysQuiet, few = 4, 3
	stretches := a.stretches()
	quiet := book.Day(alwaysQuiet)
	for _, entries := range stretches {
		for i := 1; i < len(entries); i++ {
			quiet = max(quiet, entries[i].Day-entries[i-1].Day)
		}
	}
	if besideOthers && len(a.Entries) <= few {
		quiet = 31
	}
	for _, entries := range stretches {
		for _, m := range a.monthsOf(entries, quiet) {
			if n := len(months); n > 0 && months[n-1].Month == m.Month {
				m.Entries = slices.Concat(months[n-1].Entries, m.Entries)
				m.From, m.Gap = months[n-1].From, true
				months = months[:n-1]
			}
			months = append(months, m)
		}
	}
	return months
}

// stretches cuts the entries wherever transactions are missing between two exports.
func (a *Account) stretches() (all [][]Entry) {
	start := 0
	for i := 1; i <= len(a.Entries); i++ {
		if i == len(a.Entries) || a.isHoleBefore(i) {
			all, start = append(all, a.Entries[start:i]), i
		}
	}
	return all
}

func (a *Account) isHoleBefore(i int) bool {
	const longestQuiet = 14 // days, where no balance can tell
	before, after := a.Entries[i-1], a.Entries[i]
	if before.Source == after.Source || before.Day == after.Day {
		return false
	}
	if slices.ContainsFunc(
		a.Sources,
		func(s *Source) bool { return s.First() <= before.Day && s.Last() >= after.Day },
	) {
		return false
	}
	if before.HasBalance && after.HasBalance {
		closing := closingOf(a.Entries[:i]).Balance
		return !slices.ContainsFunc(
			a.Entries[i:],
			func(e Entry) bool { return e.Day == after.Day && e.Balance-e.Amount == closing },
		)
	}
	return after.Day-before.Day > longestQuiet
}

func (a *Account) monthsOf(entries []Entry, quiet book.Day) (months []Month) {
	first, last := entries[0], entries[len(entries)-1]
	from, to := first.Day-quiet, last.Day+quiet
	for _, s := range a.Sources {
		if s.From != 0 && s.First() == first.Day {
			from = s.From
		}
		if s.To != 0 && s.Last() == last.Day {
			to = s.To
		}
	}
	if first.HasBalance && first.Balance == first.Amount { // the account was empty until then
		from = 0
	}
	if closing := closingOf(entries); closing.HasBalance && closing.Balance == 0 {
		to = max(to, last.Day.Month().Last())
	}
	end := 0
	for month := first.Day.Month(); month <= last.Day.Month(); month++ {
		start := end
		for end < len(entries) && entries[end].Day <= month.Last() {
			end++
		}
		m := Month{Month: month, Entries: entries[start:end], Closing: closingOf(entries[:end])}
		if from > month.First() {
			m.From = first.Day
		}
		if to < month.Last() {
			m.To = last.Day
		}
		months = append(months, m)
	}
	return months
}

// closingOf returns the last of some entries. Of one day's, that is the one whose balance no other starts from.
func closingOf(entries []Entry) Entry {
	last := entries[len(entries)-1]
	start, _ := slices.BinarySearchFunc(
		entries,
		last.Day,
		func(e Entry, day book.Day) int { return cmp.Compare(e.Day, day) },
	)
	left := map[int64]int{}
	for _, e := range entries[start:] {
		left[e.Balance]++
		left[e.Balance-e.Amount]--
	}
	for _, e := range slices.Backward(entries[start:]) {
		if left[e.Balance] > 0 {
			return e
		}
	}
	return last
}
