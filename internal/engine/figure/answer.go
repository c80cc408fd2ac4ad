package figure

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cabinet/cabinet/internal/platform/source"
)

var (
	citeGroup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[[Ss]\d+\b[^\[\]\n]{0,120}\]|\(chart:S\d+\)`) })
	citeID    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[Ss]\d{1,18}\b`) })
	// Code with a named language, code spans that are more than an amount, link targets and addresses.
	notProse = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?s)```[a-z]*.*?```|`[^`\n]+`|\\]\\([^)\\s]*\\)|https?://[^\\s)>]+|\\[[Ss^]\\d+\\b[^\\[\\]\n]{0,120}\\]")
	})
)

type citation struct {
	id int64
	at int
}

// citations finds [S12], [S12, S13] and embedded charts.
func citations(answer string) []citation {
	if !strings.Contains(answer, "[") {
		return nil
	}
	var found []citation
	for _, span := range citeGroup().FindAllStringIndex(answer, -1) {
		for _, ref := range citeID().FindAllString(answer[span[0]:span[1]], -1) {
			if id, ok := source.ParseRef(ref); ok {
				found = append(found, citation{id, span[0]})
			}
		}
	}
	return found
}

// figures returns the numbers of an answer that state a quantity.
func figures(answer string) []number {
	found := slices.DeleteFunc(spaced(answer, scan(answer)), func(n number) bool { return isLabel(answer, n) || isSmallCount(answer, n) })
	if len(found) == 0 {
		return nil
	}
	skipped := slices.DeleteFunc(notProse().FindAllStringIndex(answer, -1), func(span []int) bool {
		return showsFigures(answer[span[0]:span[1]])
	})
	return slices.DeleteFunc(found, func(n number) bool {
		for len(skipped) > 0 && skipped[0][1] <= n.start {
			skipped = skipped[1:]
		}
		return len(skipped) > 0 && skipped[0][0] <= n.start
	})
}

// spaced makes one number of "19 195,20 €", unless its first group is a label, as in "on May 19 195 joined".
func spaced(answer string, numbers []number) []number {
	var whole []number
	for i, n := range numbers {
		if len(whole) > 0 && n.start < whole[len(whole)-1].end {
			continue
		}
		if joined, ok := joinGroups(answer, numbers[i:]); ok && !isLabel(answer, n) {
			n = joined
		}
		whole = append(whole, n)
	}
	return whole
}

// showsFigures tells a table or an amount set as code from a program.
func showsFigures(span string) bool {
	if body, fenced := strings.CutPrefix(span, "```"); fenced {
		language, _, _ := strings.Cut(body, "\n")
		return among(strings.TrimSpace(language), " text txt plain plaintext markdown md csv ") || strings.TrimSpace(language) == ""
	}
	if span[0] != '`' {
		return false
	}
	numbers := scan(span)
	return len(numbers) > 0 && numbers[0].start == 1
}

// A claim is a figure with what its sentence says about it.
type claim struct {
	number
	cites        []int64 // of the sentence, or failing that of the paragraph
	hedged       bool    // "about", "~"
	supposed     bool    // "would", "perhaps"
	sign         sign
	counts       bool    // of people or things, which a heading "in thousands" may not be about
	margin       float64 // how far rounding may have moved it, before scale
	lead, spread float64 // its leading digits, and the margin around them
	clause       string  // the part of the sentence between the figures on either side, and its row's label
}

// reach bounds, in bytes, how far from a figure its sentence and citations are sought.
const reach = 600

func claimAt(answer string, numbers []number, i int, cites []citation) claim {
	n := numbers[i]
	from, to := sentenceAround(answer, n)
	left, right := from, to
	if i > 0 {
		left = max(from, numbers[i-1].end)
	}
	if i+1 < len(numbers) {
		right = min(to, numbers[i+1].start)
	}
	c := claim{number: n, sign: signOf(answer, n), clause: answer[left:n.start] + " " + answer[n.end:right]}
	c.counts = n.currency == "" && among(wordAfter(answer, n.end), units)
	before := strings.TrimRight(answer[:n.start], " *")
	c.hedged = strings.HasSuffix(before, "~") || strings.HasSuffix(before, "≈") ||
		among(wordBefore(answer, n.start), " about around roughly approximately nearly almost some over under than circa ")
	c.supposed = overlap(keywords(answer[left:n.start]), supposing())
	c.allow(c.precision() / 2)
	if left > from && strings.Contains(answer[from:n.start], "|") {
		c.clause += " " + rowLabel(answer[from:left])
	}
	first, _ := slices.BinarySearchFunc(cites, from, func(c citation, at int) int { return c.at - at })
	for _, cite := range cites[first:] {
		// A citation often follows the full stop, or closes the paragraph.
		if cite.at > to+2 && (len(c.cites) > 0 || cite.at > to+reach || strings.Contains(answer[to:cite.at], "\n\n")) {
			break
		}
		c.cites = append(c.cites, cite.id)
		to = max(to, cite.at+len("[S1000]"))
	}
	return c
}

// sentenceAround returns the bounds of the sentence or table row that holds a number.
func sentenceAround(text string, n number) (from, to int) {
	ends := func(i int) bool {
		return text[i] == '\n' || (strings.IndexByte(".!?", text[i]) >= 0 && i+1 < len(text) && text[i+1] == ' ')
	}
	for from = n.start; from > 0 && from > n.start-reach && !ends(from-1); {
		from--
	}
	for to = n.end; to < len(text) && to < n.end+reach && !ends(to); {
		to++
	}
	return from, to
}
