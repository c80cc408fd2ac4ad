package extract

import (
	"maps"
	"math"
	"slices"
	"unicode"
	"unicode/utf8"
)

// readingOrder cuts a page where its prose is set in columns, and returns the pieces in the order of reading.
func readingOrder(lines []textLine, depth int) [][]textLine {
	if depth > 6 {
		return [][]textLine{lines}
	}
	for _, x := range possibleGutters(lines) {
		for start := 0; start < len(lines); start++ {
			end := start
			for end < len(lines) && !crosses(lines[end], x) {
				end++
			}
			crossing := end
			end = start + withoutTitles(lines[start:end], x, end < len(lines))
			left, right := cutAt(lines[start:end], x)
			if areColumns(left, right) {
				var pieces [][]textLine
				for _, piece := range [][]textLine{lines[:start], left, right, lines[end:]} {
					pieces = append(pieces, readingOrder(piece, depth+1)...)
				}
				return pieces
			}
			start = crossing
		}
	}
	return [][]textLine{lines}
}

// possibleGutters returns the places just before those at which several lines of words begin.
func possibleGutters(lines []textLine) (gutters []float64) {
	starts := map[float64]int{}
	for _, line := range lines {
		for _, p := range line.phrases {
			if !p.figure {
				starts[math.Floor(p.left/2)*2-2]++
			}
		}
	}
	for _, x := range slices.Sorted(maps.Keys(starts)) {
		if starts[x] >= 3 {
			gutters = append(gutters, x)
		}
	}
	return gutters
}

// crosses is also true of a table's row that has cells on both sides, but nothing near the gutter.
func crosses(line textLine, x float64) bool {
	for i, p := range line.phrases {
		if p.right <= x {
			continue
		}
		isCell := looksLikeAmount(p.text) || i+1 < len(line.phrases)
		standsOff := p.left-x > 2.5*line.size || p.figure
		leftIsProse := i > 0 && line.phrases[i-1].width() > 9*line.size && x-line.phrases[i-1].right < 6*line.size
		return p.left < x || i > 0 && isCell && standsOff && !leftIsProse
	}
	return false
}

// withoutTitles returns how many lines are left without the last few, if those
// are set off on the left and so are the titles of what follows across the page.
func withoutTitles(lines []textLine, x float64, followed bool) int {
	end := len(lines)
	for i := end - 1; followed && i > 0 && i >= len(lines)-4; i-- {
		if lines[i].phrases[0].left > x {
			break
		}
		if lines[i].below(lines[i-1]) > 1.6 && lines[i].size > 1.05*lines[i-1].size || lines[i].below(lines[i-1]) > 2.5 {
			end = i
		}
	}
	return end
}

func cutAt(lines []textLine, x float64) (left, right []textLine) {
	for _, line := range lines {
		at := 0
		for at < len(line.phrases) && line.phrases[at].left < x {
			at++
		}
		if at > 0 {
			left = append(left, textLine{line.phrases[:at], line.baseline, line.size})
		}
		if at < len(line.phrases) {
			right = append(right, textLine{line.phrases[at:], line.baseline, line.size})
		}
	}
	return left, right
}

// areColumns reports whether there is prose of about one width on both sides, or prose beside a whole table.
func areColumns(left, right []textLine) bool {
	leftWidth := proseWidth(left, func(l textLine) phrase { return l.phrases[len(l.phrases)-1] })
	rightWidth := proseWidth(right, func(l textLine) phrase { return l.phrases[0] })
	if leftWidth > 0 && rightWidth > 0 {
		return max(leftWidth, rightWidth) < 1.6*min(leftWidth, rightWidth)
	}
	prose, other := left, right
	if leftWidth == 0 {
		prose, other = right, left
	}
	labelled := count(other, func(l textLine) bool {
		return l.hasFigures() && unicode.IsLetter(firstRune(l.phrases[0].text))
	})
	single := count(prose, func(l textLine) bool { return len(l.phrases) == 1 })
	return leftWidth+rightWidth > 0 && labelled >= 3 && single*10 >= len(prose)*9 && single > labelled
}

// proseWidth returns the width of running text, whose lines are full and often begin inside a sentence, or else 0.
func proseWidth(lines []textLine, besideGutter func(textLine) phrase) (width float64) {
	var long []phrase
	for _, line := range lines {
		if p := besideGutter(line); p.width() > 9*line.size && !line.hasFigures() {
			long = append(long, p)
			width = max(width, p.width())
		}
	}
	full := slices.DeleteFunc(long, func(p phrase) bool { return p.width() < 0.75*width })
	running := count(full, func(p phrase) bool {
		first := firstRune(p.text)
		return unicode.IsLetter(first) && !unicode.IsUpper(first)
	})
	if len(full) < 3 || len(full)*3 < len(lines) || running*3 < len(full) {
		return 0
	}
	return width
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func count[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}
