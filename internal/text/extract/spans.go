package extract

import "slices"

// In the rows of a Word or HTML table, these stand for the places that a merged cell covers. No text holds them.
const (
	coveredFromLeft  = "\x00<"
	coveredFromAbove = "\x00^"
)

func hasText(cell string) bool {
	return cell != "" && cell != coveredFromLeft && cell != coveredFromAbove
}

// spanning returns the places that a cell takes in its row.
func spanning(text string, columns int) []string {
	return append([]string{text}, slices.Repeat([]string{coveredFromLeft}, min(max(columns-1, 0), 64))...)
}

// laidOutText is tableText for a table that was laid out for the eye, with merged cells, spacing
// columns, and cells for "$" and ")". It gives each amount one cell and each column one heading.
func laidOutText(rows [][]string) string {
	for _, row := range rows {
		for c := range row {
			if hasText(row[c]) {
				row[c] = oneLine(row[c])
			}
		}
		joinSigns(row)
	}
	rows = slices.DeleteFunc(rows, func(row []string) bool { return !slices.ContainsFunc(row, hasText) })
	foldColumns(rows)
	rows = joinHeadings(rows)
	for r, row := range rows {
		for c, cell := range row {
			if hasText(cell) {
				continue
			}
			row[c] = ""
			// A label holds for each row that it spans. An amount must count once.
			if r > 0 && cell == coveredFromAbove {
				if above := cellIn(rows[r-1], c); len(above) < 100 && !isFigure(above) {
					row[c] = above
				}
			}
		}
	}
	return tableText(rows)
}

func cellIn(row []string, column int) string {
	if column < len(row) {
		return row[column]
	}
	return ""
}

// joinSigns moves a currency sign, a closing bracket or a percent sign into its amount's cell.
func joinSigns(row []string) {
	for c := 1; c < len(row); c++ {
		before := c - 1
		for before > 0 && row[before] == coveredFromLeft {
			before--
		}
		switch {
		case isCurrencySign(row[before]) && isFigure(row[c]):
			row[before], row[c] = "", row[before]+row[c]
		case closesAmount(row[c]) && isFigure(row[before]):
			row[before], row[c] = row[before]+row[c], ""
		}
	}
}

// foldColumns drops empty columns, and makes one of neighbours that a cell spans and no row uses both of.
func foldColumns(rows [][]string) {
	var filledIn [][]int // by column, the rows that have text there
	var spanned []bool   // by column, whether a cell reaches into it from the left
	for r, row := range rows {
		for len(spanned) < len(row) {
			filledIn, spanned = append(filledIn, nil), append(spanned, false)
		}
		inFirstCell := true // which may be a title across the whole table
		for c, cell := range row {
			inFirstCell = inFirstCell && (c == 0 || cell == coveredFromLeft)
			spanned[c] = spanned[c] || cell == coveredFromLeft && !inFirstCell
			if hasText(cell) {
				filledIn[c] = append(filledIn[c], r)
			}
		}
	}
	target := make([]int, len(spanned)) // the column that each becomes
	lastFilled := slices.Repeat([]int{-1}, len(rows))
	width := 0
	for c := range target {
		clashes := slices.ContainsFunc(filledIn[c], func(r int) bool { return lastFilled[r] == width-1 })
		if len(filledIn[c]) > 0 && (width == 0 || clashes || !spanned[c]) {
			width++
		}
		target[c] = max(width-1, 0)
		for _, r := range filledIn[c] {
			lastFilled[r] = target[c]
		}
	}
	for r, row := range rows {
		folded := make([]string, target[len(row)-1]+1)
		for c, cell := range row {
			if hasText(cell) || c == 0 || target[c] != target[c-1] {
				folded[target[c]] = cell
			}
		}
		rows[r] = folded
	}
}

// joinHeadings puts a heading that spans columns before each of the headings under it: "Cost 2025", "Cost 2026".
func joinHeadings(rows [][]string) [][]string {
	for r := 0; r < min(len(rows)-1, 5); {
		upper, lower := rows[r], rows[r+1]
		if slices.ContainsFunc(upper, isFigure) || slices.ContainsFunc(lower, isFigure) {
			break
		}
		joined, spans, over := make([]string, max(len(upper), len(lower))), false, ""
		for c := range joined {
			if cellIn(upper, c) != coveredFromLeft {
				over = cellIn(upper, c)
			} else if hasText(over) && over != upper[0] && hasText(cellIn(lower, c)) {
				spans = true
			}
			if hasText(over) {
				joined[c] = over
			}
			if hasText(cellIn(lower, c)) {
				joined[c] = joinWords(joined[c], lower[c])
			}
		}
		if spans {
			rows = slices.Replace(rows, r, r+2, joined)
		} else {
			r++
		}
	}
	return rows
}
