package figure

import (
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
)

// mostBeside bounds how many figures are tried in pairs, since among many some pair gives any short number.
const mostBeside = 6

// neighbours returns the sets of figures from which a claim may have been worked out, nearest first:
// those of its sentence or row, of its column or list, and those just before it.
func neighbours(c *claim, claims []*claim) (sets [][]*claim) {
	var group, column, earlier, later []*claim
	for _, other := range claims {
		isUsable := other.status.Traced() || other.status == Assumed || other.status == Stale
		if other == c || other.Kind != mention.Amount || other.isDropped || !isUsable {
			continue
		}
		switch {
		case other.Group == c.Group:
			group = append(group, other)
		case c.Cell != nil && other.Block == c.Block && other.Cell.Column == c.Cell.Column:
			column = append(column, other)
		case c.Cell == nil && other.Start < c.Start:
			earlier = slices.DeleteFunc(earlier, func(seen *claim) bool { return seen.fact == other.fact && seen.fact != nil })
			earlier = append(earlier[max(0, len(earlier)+1-mostBeside):], other)
		case c.Cell == nil && other.Group == c.Group+1 && other.Block == c.Block && len(later) < mostBeside/2:
			later = append(later, other) // "The ratio is 1.7. That is $10 over $6."
		}
	}
	sets = [][]*claim{group[:min(len(group), 2*mostBeside)], column}
	if c.Digits >= 3 || len(earlier)+len(group) <= 3 {
		sets = append(sets, slices.Concat(earlier, group[:min(len(group), mostBeside)]), later)
	}
	if c.Digits >= 3 && c.Cell == nil {
		results := lastBefore(c, claims, func(other *claim) bool { return other.isResult })
		sets = append(sets, results, listBelow(c, claims))
		sets = append(sets, columnsAbove(c, claims)...)
	}
	if c.Totalled && c.Cell == nil {
		sets = append(sets, lastBefore(c, claims, func(other *claim) bool {
			return other.Unit == c.Unit && sharesWord(c.Own, other.Own)
		}))
	}
	return sets
}

// lastBefore returns the last few traced amounts before a claim that pass a test.
func lastBefore(c *claim, claims []*claim, isWanted func(*claim) bool) (found []*claim) {
	for _, other := range claims {
		if other.Start < c.Start && other.status.Traced() && other.Kind == mention.Amount && isWanted(other) {
			found = append(found, other)
		}
	}
	return found[max(0, len(found)-mostBeside):]
}

// listBelow returns the traced amounts of the list that follows a claim's paragraph, which may be its parts.
func listBelow(c *claim, claims []*claim) (parts []*claim) {
	for _, other := range claims {
		isAlike := other.Kind == mention.Amount && other.Currency == c.Currency && other.Cell == nil
		if c.Digits >= 4 && other.Block == c.Block+1 && isAlike && other.status.Traced() && len(parts) < mostBeside {
			parts = append(parts, other)
		}
	}
	return parts
}

// columnsAbove returns the traced figures of each column of the table that a claim's paragraph follows.
func columnsAbove(c *claim, claims []*claim) (columns [][]*claim) {
	for _, other := range claims {
		if other.Cell == nil || other.Block != c.Block-1 || !other.status.Traced() || other.Kind != mention.Amount ||
			other.Cell.Total {
			continue
		}
		for len(columns) <= other.Cell.Column {
			columns = append(columns, nil)
		}
		columns[other.Cell.Column] = append(columns[other.Cell.Column], other)
	}
	return columns
}
