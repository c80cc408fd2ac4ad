package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
)

// transactions returns the rows of four months of one account. Many are alike, also on one day.
func transactions(random *rand.Rand, withBalances bool) (rows []string) {
	usual := []struct {
		text  string
		cents int
	}{{"Coffee", -450}, {"Coffee", -450}, {"Payroll", -900000}, {"Stripe transfer", 310025}, {"Wire in A. Angel SAFE", 5000000}, {"Transfer to savings", -100000}}
	balance := 100000000
	for day := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC); day.Month() < 5; day = day.AddDate(0, 0, random.IntN(3)) {
		t := usual[random.IntN(len(usual))]
		balance += t.cents
		row := fmt.Sprintf("%s,%s,%.2f", day.Format(time.DateOnly), t.text, float64(t.cents)/100)
		if withBalances {
			row += fmt.Sprintf(",%.2f", float64(balance)/100)
		}
		rows = append(rows, row)
	}
	return rows
}

// cut returns pieces that together hold all the rows. With balances a piece may start at any row. Without,
// two equal rows on either side of a cut could be one or two, so a piece has whole days, as a bank gives them.
func cut(random *rand.Rand, rows []string, atAnyRow bool) (pieces [][]string) {
	sameDay := func(i int) bool { return !atAnyRow && i > 0 && i < len(rows) && rows[i][:10] == rows[i-1][:10] }
	for end := 0; end < len(rows); {
		start := max(0, end-random.IntN(30))
		end = min(len(rows), end+8+random.IntN(50))
		if len(rows)-end < 8 {
			end = len(rows)
		}
		for sameDay(start) {
			start--
		}
		for sameDay(end) {
			end++
		}
		pieces = append(pieces, slices.Clone(rows[start:end]))
	}
	random.Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
	return pieces
}

func cashNumbers(l *ledger.Ledger) (all []string) {
	for _, id := range []string{book.Cash, book.NetBurn, book.MoneyRaised, book.Runway} {
		for _, v := range l.Get(id).Values {
			all = append(all, fmt.Sprint(id, " ", v.Month, " ", v.Amount, " ", v.Partial))
		}
	}
	return all
}

func TestOverlappingExportsInAnyOrderGiveTheSameNumbers(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 20))
		withBalances := seed%2 == 0
		heading := "Date,Description,Amount"
		if withBalances {
			heading += ",Balance"
		}
		export := func(name string, rows []string) ledger.File {
			if random.IntN(2) == 0 {
				slices.Reverse(rows)
			}
			return file(t, name, heading+"\n"+strings.Join(rows, "\n"))
		}
		rows := transactions(random, withBalances)
		var files []ledger.File
		for i, piece := range cut(random, rows, withBalances) {
			files = append(files, export(fmt.Sprintf("transactions (%d).csv", i), piece))
		}
		pieces, whole := of(files...), of(export("transactions.csv", rows))
		got, want := cashNumbers(pieces), cashNumbers(whole)
		if len(want) < 4 || !slices.Equal(got, want) || len(pieces.Restatements) > 0 {
			t.Fatalf(
				"seed %d: %d files give\n%q, and one gives\n%q; restated: %v",
				seed,
				len(files),
				got,
				want,
				pieces.Restatements,
			)
		}
	}
}
