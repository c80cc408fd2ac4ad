package recognise

import (
	"math"
	"slices"

	"github.com/cabinet/cabinet/internal/store/number/book"
)

// This file does arithmetic on whole lines, a month at a time. No function changes its arguments.

func slotOf(f book.Figure) slot { return slot{f.Month, f.Scenario} }

func indexOf(figures []book.Figure, at slot) int {
	return slices.IndexFunc(figures, func(f book.Figure) bool { return slotOf(f) == at })
}

// combine adds a multiple of one line to another. An empty cell counts as zero.
func combine(to, other []book.Figure, times float64) []book.Figure {
	sum := slices.Clone(to)
	for _, f := range scaled(other, times) {
		if i := indexOf(sum, slotOf(f)); i >= 0 {
			sum[i].Amount += f.Amount
			sum[i].Places = slices.Concat(sum[i].Places, f.Places)
		} else {
			sum = append(sum, f)
		}
	}
	return sum
}

func scaled(figures []book.Figure, times float64) []book.Figure {
	result := slices.Clone(figures)
	for i := range result {
		result[i].Amount *= times
	}
	return result
}

func sumOf(figures []book.Figure) (sum float64) {
	for _, f := range figures {
		sum += f.Amount
	}
	return sum
}

// agree reports whether two lines share a month, and are within one unit in all that they share.
func agree(a, b []book.Figure) bool {
	shared := false
	for _, f := range a {
		if i := indexOf(b, slotOf(f)); i >= 0 {
			if math.Abs(b[i].Amount-f.Amount) > 1 {
				return false
			}
			shared = true
		}
	}
	return shared
}

// changesOf returns each month's balance less that of the month before.
func changesOf(balances []book.Figure) (changes []book.Figure) {
	for _, f := range balances {
		if i := indexOf(balances, slot{f.Month - 1, f.Scenario}); i >= 0 {
			f.Amount -= balances[i].Amount
			f.Places = slices.Concat(balances[i].Places, f.Places)
			changes = append(changes, f)
		}
	}
	return changes
}
