package extract

import (
	"slices"
	"strings"
)

// rowsOf makes one row of the lines of a label or a description that is wrapped.
func rowsOf(columns []span, lines []textLine) (rows [][]pdfCell) {
	rowGap := 0.0 // the least between two rows of amounts
	for i := 1; i < len(lines); i++ {
		if gap := lines[i].below(lines[i-1]); lines[i-1].hasFigures() && lines[i].hasFigures() && (rowGap == 0 || gap < rowGap) {
			rowGap = gap
		}
	}
	for i, line := range lines {
		cells := cellsAt(columns, line)
		if i == 0 || opensNextRow(lines, i) || !goesOn(rows[len(rows)-1], cells, lines[i-1], line, rowGap, columns) {
			rows = append(rows, cells)
			continue
		}
		for c, cell := range cells {
			rows[len(rows)-1][c].add(cell.text, cell.area)
		}
	}
	return rows
}

// opensNextRow reports whether a line without amounts is set off from the one above, and closer to the one below.
func opensNextRow(lines []textLine, i int) bool {
	return i+1 < len(lines) && !lines[i].hasFigures() && lines[i].below(lines[i-1]) > 1.35 &&
		lines[i].below(lines[i-1]) > 1.15*lines[i+1].below(lines[i])
}

// goesOn reports whether a line's cells are more of the row above.
func goesOn(row, next []pdfCell, above, line textLine, rowGap float64, columns []span) bool {
	gap := (line.baseline - above.baseline) / min(line.size, above.size)
	isFilled := func(c pdfCell) bool { return c.text != "" }
	hasFigure := func(cells []pdfCell) bool {
		return slices.ContainsFunc(cells[1:], func(c pdfCell) bool { return looksLikeAmount(c.text) })
	}
	label, nextLabel := row[0], next[0]
	switch {
	case gap > 1.7, hasFigure(row) && hasFigure(next):
		return false
	case gap < 0.8, gap < 0.88*rowGap: // the lines of one cell are closer than rows
		return true
	case nextLabel.text == "":
		return !hasFigure(next) || !strings.HasSuffix(label.text, ":")
	case label.text == "":
		return !hasFigure(row)
	case strings.HasSuffix(label.text, ":"):
		return false
	case hasFigure(row) || count(row, isFilled) > 1:
		return startsLower(nextLabel.text) && !hasFigure(next) && !strings.HasSuffix(nextLabel.text, ":")
	}
	// Only a label came before. It wraps if it stops inside a sentence, or if it fills its column.
	last := label.text[strings.LastIndexByte(label.text, ' ')+1:]
	unfinished := strings.HasSuffix(last, ",") || strings.HasSuffix(last, softHyphen) ||
		slices.Contains([]string{"and", "of", "to", "for", "from", "in", "on", "by", "the", "net", "&", "before"}, last)
	room := columns[1].left - above.phrases[0].right
	fills := len(above.phrases[0].words) >= 3 && room < line.phrases[0].words[0].width()+2*line.size
	return startsLower(nextLabel.text) || unfinished || fills
}
