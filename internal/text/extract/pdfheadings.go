package extract

import (
	"math"
	"slices"
	"strings"
)

// headingLines returns the lines above a table's first amounts that hold its headings: those from top up to body.
// The columns up to lastWords hold labels, dates or descriptions.
func headingLines(lines []textLine, floor, start int, columns []span, lastWords int) (top, body int) {
	body = start
	for body > max(floor, start-5) && lines[body].below(lines[body-1]) <= 4 {
		last := lines[body-1].phrases[len(lines[body-1].phrases)-1]
		if last.left >= columns[lastWords].right || last.right >= columns[lastWords+1].left+lines[body-1].size {
			break
		}
		body-- // the heading of a section, or the first line of an entry
	}
	top = body
	for i := body - 1; i >= max(floor, body-10); i-- {
		line, gap := lines[i], lines[i+1].below(lines[i])
		first := line.phrases[0]
		if len(line.phrases) == 1 && first.left < columns[0].right && first.right < columns[1].left+line.size {
			if top == body || gap > 1.3 || i+1 < top {
				break
			}
			continue // one line of the labels' own heading
		}
		if gap > 4 || !mayBeHeadings(line, gap, columns) {
			break
		}
		if top < body && !headsHeadings(line, lines[top], gap, columns) {
			break
		}
		top = i
	}
	if top == body {
		return start, start
	}
	return top, body
}

// mayBeHeadings is false of amounts, prose and a title that is centred on the whole table.
func mayBeHeadings(line textLine, gap float64, columns []span) bool {
	first, alone := line.phrases[0], len(line.phrases) == 1
	from, to := covered(columns, first.span)
	isProse := first.left < columns[0].right && to > 0 && (alone || len(first.words) > 8)
	isTitle := alone && isCentred(first, columns, 1.5*line.size) && (from < to || gap > 1.3)
	return !line.hasFigures() && !isProse && !isTitle
}

// headsHeadings reports whether a line belongs with the headings under it, and not with what comes before the table.
func headsHeadings(line, under textLine, gap float64, columns []span) bool {
	hasLabel := func(l textLine) bool { return l.phrases[0].left < columns[0].right }
	switch {
	case gap > 3.2, strings.Contains(line.text(), ": "):
		return false
	case !hasLabel(line):
		return true
	case hasLabel(under):
		return gap <= 1.5
	}
	return gap <= 2.4 || isCentred(line.phrases[len(line.phrases)-1], columns[1:], 2*line.size)
}

func isCentred(p phrase, over []span, within float64) bool {
	return math.Abs(p.centre()-over[0].union(over[len(over)-1]).centre()) < within
}

// lastWordColumn returns the last of the columns before the first that holds mostly amounts.
func lastWordColumn(lines []textLine, columns []span) int {
	for c := 1; c < len(columns); c++ {
		balance := 0
		for _, line := range lines {
			figures := count(line.phrases, func(p phrase) bool { return p.figure && columns[c].holds(p) })
			balance += 2*figures - count(line.phrases, columns[c].holds)
		}
		if balance >= 0 {
			return c - 1
		}
	}
	return 0
}

// underHeadings widens columns to their headings, which may be centred over amounts
// that are set flush right. A heading with nothing under it gets a column of its own.
func underHeadings(columns []span, headings textLine) []span {
	columns = slices.Clone(columns)
	isHeaded := func(column span) bool {
		return slices.ContainsFunc(headings.phrases, func(p phrase) bool { return p.overlaps(column) })
	}
	for _, p := range headings.phrases {
		if slices.ContainsFunc(columns, p.overlaps) {
			continue
		}
		next := count(columns, func(c span) bool { return c.left < p.left })
		nextIsFree := next < len(columns) && !isHeaded(columns[next]) &&
			count(headings.phrases, p.union(columns[next]).holds) == 1
		switch {
		case nextIsFree:
			columns[next] = columns[next].union(p.span)
		case next > 1 && !isHeaded(columns[next-1]):
			columns[next-1] = columns[next-1].union(p.span)
		case len(headings.phrases) > 1:
			columns = slices.Insert(columns, next, p.span)
		}
	}
	return columns
}

func (s span) holds(p phrase) bool { return s.overlaps(p.span) }

// A placedHeading is a phrase above a table, with the columns that it names.
type placedHeading struct {
	phrase
	first, last int
}

// A headingStack is a table's headings, from the lowest line up.
type headingStack struct {
	columns []span
	placed  []placedHeading
	rules   func() []area
}

// headingsOf gives each column one heading from the lines above it. A heading
// that spans columns goes before that of each: "Three months ended 2026".
func headingsOf(columns []span, lines []textLine, rules func() []area) []pdfCell {
	stack := headingStack{columns: slices.Clone(columns), rules: rules}
	for n, line := range slices.Backward(lines) {
		var phrases []phrase
		for _, p := range line.phrases {
			phrases = append(phrases, cutHeading(stack.columns, p, n == len(lines)-1)...)
		}
		stack.addLine(phrases, line.size)
	}
	headings := make([]pdfCell, len(columns))
	for _, h := range slices.Backward(stack.placed) {
		for c := h.first; c <= h.last; c++ {
			headings[c].add(h.text, h.area)
		}
	}
	// Some programs put a stray digit in the empty corner, with which the headings would pass for a row of data.
	if corner := headings[0].text; len(corner) == 1 && isDigit(corner[0]) {
		headings[0] = pdfCell{}
	}
	return headings
}

func (s *headingStack) addLine(phrases []phrase, size float64) {
	var line []placedHeading
	free := 1 // the first column that no heading on this line has taken
	for i, p := range phrases {
		limit := len(s.columns) - 1
		if i+1 < len(phrases) {
			next, _ := covered(s.columns, phrases[i+1].span)
			limit = next - 1
		}
		first, last := s.columnsOf(phrases, i, free, limit, size)
		line, free = append(line, placedHeading{p, first, last}), last+1
	}
	for _, h := range slices.Backward(line) {
		s.placed = append(s.placed, h)
		widened := s.columns[h.first].union(h.span)
		if h.first == h.last && count(s.columns, widened.overlaps) == 1 {
			s.columns[h.first] = widened
		}
	}
}

// columnsOf returns the columns that a heading names,
// which lie between lowest and highest unless it stands over others.
func (s *headingStack) columnsOf(phrases []phrase, i, lowest, highest int, size float64) (first, last int) {
	p := phrases[i]
	if from, to, found := s.underlined(phrases, i); found {
		return from, to
	}
	first, last = covered(s.columns, p.span)
	if first == 0 {
		return 0, 0
	}
	var beneath []placedHeading // the nearest
	for _, h := range slices.Backward(s.placed) {
		if h.overlaps(p.span) && (len(beneath) == 0 || h.top-beneath[0].top < size/2) {
			beneath = append(beneath, h)
		}
	}
	isFirst := !slices.ContainsFunc(s.placed, func(h placedHeading) bool { return h.first <= first && first <= h.last })
	overAll := len(phrases) == 1 && isCentred(p, s.columns[1:], size)
	// Two columns that are both headed "£" need the same heading above them to mean anything.
	twins := len(beneath) == 1 && slices.ContainsFunc(s.placed, func(h placedHeading) bool {
		isNeighbour := h.first == last+1 && h.first <= highest || h.last == first-1 && h.last >= lowest
		return isNeighbour && h.text == beneath[0].text
	})
	stacked := len(beneath) == 1 && beneath[0].top-p.bottom < 0.8*size && p.offset(beneath[0].span) < size
	switch {
	case isFirst && first == last:
		return first, last
	case stacked && !overAll && !twins:
		return beneath[0].first, beneath[0].last // the upper line of one heading
	}
	return spannedBy(s.columns, p.span, min(lowest, first), max(highest, last), size)
}

// offset returns how far two spans are from sharing their left edge, their centre or their right edge.
func (s span) offset(t span) float64 {
	return min(math.Abs(s.left-t.left), math.Abs(s.centre()-t.centre()), math.Abs(s.right-t.right))
}

// underlined returns the columns over which a rule runs beneath an upper heading, and beneath no other on its line.
func (s *headingStack) underlined(phrases []phrase, i int) (first, last int, found bool) {
	if len(s.placed) == 0 {
		return 0, 0, false
	}
	p := phrases[i]
	height := p.bottom - p.top
	for _, rule := range s.rules() {
		holds := func(t span) bool { return rule.left < t.centre() && t.centre() < rule.right }
		beneath := rule.top > p.bottom-0.3*height && rule.top < p.bottom+0.7*height
		if !beneath || !holds(p.span) || rule.width() < p.width()+height {
			continue
		}
		first = slices.IndexFunc(s.columns, holds)
		alone := count(phrases, func(other phrase) bool { return holds(other.span) }) == 1
		return first, first + count(s.columns, holds) - 1, first > 0 && alone && p.offset(rule.span) < 1.5*height
	}
	return 0, 0, false
}

// cutHeading parts headings that are set so close that they read as one phrase.
func cutHeading(columns []span, p phrase, lowest bool) []phrase {
	first, last := covered(columns, p.span)
	for i := 1; i < len(p.words) && first < last; i++ {
		before, w := p.words[i-1], p.words[i]
		gap := (w.left - before.right) / w.size
		_, left := covered(columns, span{p.left, before.right})
		right, _ := covered(columns, span{w.left, p.right})
		aligned := math.Abs(w.left-columns[right].left) < 0.1*w.size ||
			math.Abs(before.right-columns[left].right) < 0.1*w.size
		if left < right && (gap > 0.4 && gap < 0.55 || lowest && aligned) {
			return append([]phrase{newPhrase(p.words[:i])}, cutHeading(columns, newPhrase(p.words[i:]), lowest)...)
		}
	}
	return []phrase{p}
}

// spannedBy returns the most columns, from lowest to highest, over which a heading is centred.
// One that is centred over none but is flush with a column holds as far as its neighbour.
func spannedBy(columns []span, heading span, lowest, highest int, size float64) (first, last int) {
	from, to := covered(columns, heading)
	first, last = from, to
	best := math.Inf(1)
	for i := lowest; i <= from; i++ {
		for j := to; j <= highest; j++ {
			offCentre := math.Abs(columns[i].union(columns[j]).centre()-heading.centre()) / size
			if j > i { // amounts that are set flush right leave the left of their first cell blank
				cells := span{2*columns[i].right - columns[i+1].right, columns[j].right}
				offCentre = min(offCentre, math.Abs(cells.centre()-heading.centre())/size)
			}
			score := offCentre - float64(j-i)
			if offCentre < 2.5 && score < best {
				first, last, best = i, j, score
			}
		}
	}
	switch {
	case !math.IsInf(best, 1):
	case math.Abs(heading.right-columns[to].right) < size/2:
		first = lowest
	case math.Abs(heading.left-columns[from].left) < size/2:
		last = highest
	}
	return first, last
}
