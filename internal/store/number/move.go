package number

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
)

// Leading are the numbers that a founder looks at first.
var Leading = []string{book.Cash, book.Runway, book.Revenue, book.NetBurn}

// A Move is where a number stands in its latest complete month.
type Move struct {
	Number *ledger.Number
	Value  ledger.Value
	// Change words how it has moved: "up 3.1% from September, 0.8% over budget".
	Change string
	// Source has the same for a model to cite.
	Source source.Source
}

// Moves returns the leading numbers, MRR, and whatever else is shared with a reader who sees no files.
func Moves(l *ledger.Ledger) (moves []Move) {
	for _, n := range l.Numbers {
		v, known := n.Latest()
		if n.ID == book.Runway {
			v, known = l.Headline(n.ID)
		}
		isLeading := n.ID == book.MRR || slices.Contains(Leading, n.ID)
		if !known || !isLeading && (!n.Shared || len(l.Files) > 0) {
			continue
		}
		r := &report{title: fmt.Sprintf("The books: %s, %s", n.Name, v.Month.Name()), plain: true}
		r.month(n, v.Month, true)
		if sources := r.sources(); len(sources) > 0 {
			moves = append(moves, Move{n, v, Change(n, v), sources[0]})
		}
	}
	return moves
}

// Change words how an actual value stands against the month before and against its budget.
func Change(n *ledger.Number, v ledger.Value) string {
	var parts []string
	gap := func(other ledger.Value) string {
		difference := math.Abs(v.Amount - other.Amount)
		switch {
		case n.Unit == ledger.Money && other.Amount > 0 && v.Amount > 0:
			return fmt.Sprintf("%.1f%%", 100*difference/other.Amount)
		case n.Unit == ledger.Percent:
			return fmt.Sprintf("%.1f points", difference)
		}
		return ledger.Format(difference, n.Unit, v.Currency)
	}
	if earlier, ok := n.At(v.Month-1, book.Actual); ok && !earlier.Partial && !v.Partial {
		name := earlier.Month.Time().Month().String()
		parts = append(
			parts,
			compared(
				v.Amount-earlier.Amount,
				"up "+gap(earlier)+" from ",
				"down "+gap(earlier)+" from ",
				"as in ",
			)+name,
		)
	}
	if variance, ok := n.Against(v.Month); ok && !v.Partial {
		size := gap(variance.Budget)
		parts = append(parts, compared(variance.Amount(), size+" over", size+" under", "on")+" budget")
	}
	return strings.Join(parts, ", ")
}

func compared(difference float64, above, below, same string) string {
	switch {
	case difference > 0:
		return above
	case difference < 0:
		return below
	}
	return same
}
