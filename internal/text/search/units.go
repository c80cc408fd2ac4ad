package search

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

// unitsReach is how many passages of prose may stand between a statement of units and its table.
const unitsReach = 4

var statedUnits = sync.OnceValue(func() *regexp.Regexp {
	const units = `(?:\bin (?:[$€£] ?|[A-Z]{3} )?(?i:thousands|millions|billions)\b|\bIn (?i:thousands|millions|billions)\b|\bIN (?:THOUSANDS|MILLIONS|BILLIONS)\b|(?:\bin |[$€£] ?|[A-Z]{3} ?['’‘])['’‘]?000)`
	// In brackets, or in a short line or cell: not "sold in thousands of shops" in a paragraph.
	return regexp.MustCompile(`\(([^()\n]{0,50}` + units + `[^()\n]{0,90})\)|(?:^|\|)[# ]*([^|]{0,60}` + units + `[^|]{0,60}?) *(?:\||$)`)
})

// statedAbove is the last statement of units, such as "(in thousands)", in a page or under a heading.
type statedAbove struct {
	origin, location, units string
	prose                   int // passages without figures since
}

// carry repeats the statement under a later passage of figures in the
// same place, without which its reader would be wrong a thousand times over.
func (s *statedAbove) carry(p *Item) {
	switch own := unitsIn(p.Text); {
	case own != "", p.Origin != s.origin, p.Location != s.location:
		*s = statedAbove{origin: p.Origin, location: p.Location, units: own}
	case s.units == "" || s.prose > unitsReach:
	case hasFigures(p.Text):
		p.Text += "\n[Stated above: " + s.units + "]"
	default:
		s.prose++
	}
}

// unitsIn returns the last statement of units in a text.
func unitsIn(text string) (units string) {
	for line := range strings.Lines(text) {
		lower := strings.ToLower(line)
		if !strings.Contains(lower, "llions") && !strings.Contains(lower, "thousands") && strings.Count(line, "000") <= strings.Count(line, ",000") {
			continue // far quicker than the pattern
		}
		for _, m := range statedUnits().FindAllStringSubmatch(strings.TrimSpace(line), -1) {
			units = cmp.Or(m[1], m[2])
		}
	}
	return units
}

// hasFigures reports whether a text has a row of numbers: in cells or, as from a PDF, side by side.
func hasFigures(text string) bool {
	for line := range strings.Lines(text) {
		digits := 0
		for _, b := range []byte(line) {
			if b-'0' < 10 {
				digits++
			}
		}
		line = strings.TrimRight(line, ")% \n")
		if digits > 0 && isRow(line) || digits > 4 && line[len(line)-1]-'0' < 10 {
			return true
		}
	}
	return false
}
