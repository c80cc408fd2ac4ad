// Package bank puts bank exports together: it finds which are of one account, counts each
// transaction once however they overlap, and tells burn from money raised and from own transfers.
// Exports that agree with each other give the same result in any order.
package bank

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/store/number/book"
)

// A Source is an export with its place in the order of arrival.
type Source struct {
	book.Export
	Arrival int
}

// An Entry is a transaction with the export that it is read from.
type Entry struct {
	book.Transaction
	Source *Source
	Class  Class
}

// An Account is the transactions of all the exports of one bank account.
type Account struct {
	Name    string // empty if no export says
	Sources []*Source
	Entries []Entry // oldest first
	// Amended says that a later export changed what an earlier one said.
	Amended bool
}

// Accounts groups the exports of one entity and currency by account, and merges those of each.
func Accounts(sources []*Source) []*Account {
	sources = slices.SortedFunc(slices.Values(sources), func(a, b *Source) int {
		return cmp.Or(
			cmp.Compare(a.First(), b.First()),
			cmp.Compare(b.Last(), a.Last()),
			cmp.Compare(len(b.Transactions), len(a.Transactions)),
			cmp.Compare(a.Transactions[0].Amount, b.Transactions[0].Amount),
		)
	})
	var accounts []*Account
	for _, s := range sources {
		var best *Account
		bestFit := unrelated
		for _, a := range accounts {
			if fit := a.fit(s); fit > bestFit {
				best, bestFit = a, fit
			}
		}
		if best == nil {
			best = &Account{}
			accounts = append(accounts, best)
		}
		best.Sources = append(best.Sources, s)
	}
	for _, a := range accounts {
		a.name()
		a.merge()
	}
	return accounts
}

// A fit is how sure it is that two exports are of one account.
type fit int

const (
	different fit = iota - 1
	unrelated
	sameLayout // and nothing speaks against it
	sameHint
	continuous // they share transactions, or one's balance leads into the other's
	sameNumber
)

func (a *Account) fit(s *Source) fit {
	best, contradicted := unrelated, false
	for _, other := range a.Sources {
		found := fitOf(other, s)
		best, contradicted = max(best, found), contradicted || found == different
	}
	if contradicted && best < continuous {
		return different
	}
	return best
}

var digits = regexp.MustCompile(`\d{4,}`)

// numberOf returns the last four digits of an account's number, or else its name.
func numberOf(account string) string {
	runs := digits.FindAllString(strings.ReplaceAll(account, " ", ""), -1)
	if len(runs) == 0 {
		return strings.ToLower(account)
	}
	last := runs[len(runs)-1]
	return last[len(last)-4:]
}

// fitOf compares an export with one that starts no earlier.
func fitOf(a, b *Source) fit {
	if a.Account != "" && b.Account != "" {
		if numberOf(a.Account) == numberOf(b.Account) {
			return sameNumber
		}
		return different
	}
	hintA, hintB := cmp.Or(numberOf(a.Account), a.Hint), cmp.Or(numberOf(b.Account), b.Hint)
	hintsDiffer := hintA != "" && hintB != "" && hintA != hintB
	o := overlapOf(a, b)
	switch {
	case o.sharedBalances > 0, leadsInto(a, b), leadsInto(b, a):
		return continuous
	case o.shared > 0 && o.shared*2 > o.inside && (!hintsDiffer || o.shared > 2):
		return continuous
	case hintsDiffer && (o.inside > 0 || hasBalances(a, b) || !digits.MatchString(hintA+hintB)),
		o.inside > 0 && o.shared == 0:
		return different
	case hintA != "" && hintA == hintB:
		return sameHint
	case o.inside > 0, a.Layout != b.Layout:
		return unrelated
	}
	return sameLayout
}

func hasBalances(a, b *Source) bool {
	return a.Transactions[0].HasBalance && b.Transactions[0].HasBalance
}

// leadsInto reports whether one export opens with the balance that another closes with.
func leadsInto(a, b *Source) bool {
	last, first := a.Transactions[len(a.Transactions)-1], b.Transactions[0]
	return hasBalances(a, b) && last.Day <= first.Day && last.Balance != 0 && last.Balance == first.Balance-first.Amount
}

// An overlap is what two exports have on the days that both cover.
type overlap struct {
	shared, sharedBalances int
	// inside is the most transactions that either has on days which the other must have whole.
	inside int
}

func overlapOf(a, b *Source) (o overlap) {
	from, to := max(a.First(), b.First()), min(a.Last(), b.Last())
	if from > to {
		return o
	}
	type key struct {
		day             book.Day
		amount, balance int64
	}
	amounts, balances := map[key]int{}, map[key]bool{}
	insideA, insideB := 0, 0
	for _, t := range between(a.Transactions, from, to) {
		amounts[key{t.Day, t.Amount, 0}]++
		balances[key{t.Day, t.Amount, t.Balance}] = t.HasBalance
		if b.hasWhole(t.Day) {
			insideA++
		}
	}
	for _, t := range between(b.Transactions, from, to) {
		if k := (key{t.Day, t.Amount, 0}); amounts[k] > 0 {
			amounts[k]--
			o.shared++
		}
		if t.HasBalance && balances[key{t.Day, t.Amount, t.Balance}] {
			o.sharedBalances++
		}
		if a.hasWhole(t.Day) {
			insideB++
		}
	}
	o.inside = max(insideA, insideB)
	return o
}

// between returns the transactions from one day to another, both included.
func between(all []book.Transaction, from, to book.Day) []book.Transaction {
	at := func(day book.Day) int {
		i, _ := slices.BinarySearchFunc(
			all,
			day,
			func(t book.Transaction, day book.Day) int { return cmp.Compare(t.Day, day) },
		)
		return i
	}
	return all[at(from):at(to+1)]
}

// hasWhole reports whether the export has all of a day. Its first and last may be cut short.
func (s *Source) hasWhole(day book.Day) bool { return day > s.First() && day < s.Last() }

func (a *Account) name() {
	for _, s := range a.Sources {
		a.Name = cmp.Or(a.Name, numberOf(s.Account), s.Hint)
	}
}

// merge counts each transaction as often as the export that has it most often. Where a later
// export disagrees with an earlier one, the later one stands for all the days that it covers.
func (a *Account) merge() {
	type key struct {
		day             book.Day
		amount, balance int64
		text            string
	}
	counted := map[key]int{}
	for _, s := range a.Sources {
		amending := slices.DeleteFunc(slices.Clone(a.Sources), func(later *Source) bool { return !amends(later, s) })
		own := map[key]int{}
		for _, t := range s.Transactions {
			if slices.ContainsFunc(
				amending,
				func(later *Source) bool { return t.Day >= later.First() && t.Day <= later.Last() },
			) {
				a.Amended = true
				continue
			}
			k := key{t.Day, t.Amount, t.Balance, strings.ToLower(t.Text)}
			own[k]++
			if own[k] > counted[k] {
				counted[k]++
				a.Entries = append(a.Entries, Entry{Transaction: t, Source: s})
			}
		}
	}
	slices.SortStableFunc(a.Entries, func(x, y Entry) int { return cmp.Compare(x.Day, y.Day) })
}

// amends reports whether a later export says something else than an earlier one of the days that both cover.
func amends(later, earlier *Source) bool {
	from, to := max(later.First(), earlier.First()), min(later.Last(), earlier.Last())
	if later.Arrival <= earlier.Arrival || from > to {
		return false
	}
	if later.Layout != earlier.Layout { // their descriptions cannot be compared
		return from < to || overlapOf(earlier, later).shared > 0
	}
	type key struct {
		day             book.Day
		amount, balance int64
		text            string
	}
	now := map[key]int{}
	for _, t := range between(later.Transactions, from, to) {
		now[key{t.Day, t.Amount, t.Balance, strings.ToLower(t.Text)}]++
	}
	missing, missingInside := 0, false
	for _, t := range between(earlier.Transactions, from, to) {
		k := key{t.Day, t.Amount, t.Balance, strings.ToLower(t.Text)}
		now[k]--
		if now[k] < 0 {
			missing++
			missingInside = missingInside || later.hasWhole(t.Day)
		}
	}
	sameRows := later.Transactions[0].Amount == earlier.Transactions[0].Amount && later.First() == earlier.First() &&
		later.Last() == earlier.Last() && from < to && len(later.Transactions) == len(earlier.Transactions)
	return missingInside || missing > 0 && sameRows
}
