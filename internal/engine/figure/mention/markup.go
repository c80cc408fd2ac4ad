package mention

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// A Citation is a source's id in a text: [S12], or an embedded chart.
type Citation struct {
	ID         int64
	Start, End int  // of the brackets, or of a chart's title
	Chart      bool // it is ![title](chart:S12)
}

var (
	citation = regexp.MustCompile(`\[[Ss]\d+\b[^\[\]\n]{0,120}\]`)
	chart    = regexp.MustCompile(`!\[([^\[\]\n]*)\]\(chart:(S\d+)\)`)
	sourceID = regexp.MustCompile(`\b[Ss]\d{1,18}\b`)
	linkLike = regexp.MustCompile(`\]\([^)\s]*\)|\[\^\d+\]|\[footnote \d+\]`)
	address  = regexp.MustCompile(`https?://[^\s)>]+`)
	codeSpan = regexp.MustCompile("`[^`\n]+`")
	fence    = regexp.MustCompile("(?s)```([^\n`]*)\n.*?(?:```|$)")
	latex    = regexp.MustCompile(`\\text\w*\{[^{}]*\}|\\(?:left|right|quad|[\[\](),;!\\])`)
)

// programs are the languages of fenced code whose numbers are no figures.
var programs = term.SetOf(`sql python py go js javascript ts typescript json json5 yaml yml toml sh bash shell console
	html css xml diff r java c cpp rust ruby php excel mermaid ini`)

func citationsIn(text string) (found []Citation) {
	if !strings.Contains(text, "[") {
		return nil
	}
	for _, at := range citation.FindAllStringIndex(text, -1) {
		for _, ref := range sourceID.FindAllString(text[at[0]:at[1]], -1) {
			if id, ok := source.ParseRef(ref); ok {
				found = append(found, Citation{ID: id, Start: at[0], End: at[1]})
			}
		}
	}
	for _, at := range chart.FindAllStringSubmatchIndex(text, -1) {
		if id, ok := source.ParseRef(text[at[4]:at[5]]); ok {
			found = append(found, Citation{ID: id, Start: at[2], End: at[3], Chart: true})
		}
	}
	slices.SortStableFunc(found, func(a, b Citation) int { return a.Start - b.Start })
	return found
}

// plain returns the text with spaces in place of all that is not prose.
func plain(text string, isAnswer bool) string {
	out := []byte(strings.ReplaceAll(text, "{,}", "\u202f")) // LaTeX's comma, as a narrow space of as many bytes
	blank := func(from, to int) {
		for i := from; i < to; i++ {
			if out[i] != '\n' {
				out[i] = ' '
			}
		}
	}
	blankAll := func(clue string, pattern *regexp.Regexp, keep func(found string) bool) {
		if !strings.Contains(text, clue) {
			return // far quicker than the pattern
		}
		for _, at := range pattern.FindAllIndex(out, -1) {
			if keep == nil || !keep(text[at[0]:at[1]]) {
				blank(at[0], at[1])
			}
		}
	}
	if isAnswer {
		blankAll("```", fence, isFencedProse)
		blankAll("`", codeSpan, isAmountAsCode)
	}
	blankAll("[", citation, nil)
	blankAll("]", linkLike, nil)
	blankAll("://", address, nil)
	blankAll(`\`, latex, nil)
	for i := range out {
		if isMarkup(text, i) {
			out[i] = ' '
		}
	}
	return string(out)
}

func isFencedProse(block string) bool {
	language, _, _ := strings.Cut(block[len("```"):], "\n")
	return !programs[strings.ToLower(strings.TrimSpace(language))]
}

func isAmountAsCode(span string) bool {
	tokens := scan(span[1:])
	return len(tokens) > 0 && tokens[0].start == 0
}

// isMarkup reports whether a byte is emphasis or an escape. A star between two operands multiplies.
func isMarkup(text string, i int) bool {
	at := func(k int) byte {
		if k < 0 || k >= len(text) {
			return '\n'
		}
		return text[k]
	}
	before, after := at(i-1), at(i+1)
	switch text[i] {
	case '`':
		return true
	case '\\':
		return after == '$' || after == '%'
	case '_':
		return !isWordByte(before) || !isWordByte(after)
	case '*':
		spaced := (before == ' ' || before == '\n') && after == ' '
		tight := (isDigit(before) || before == ')') && (isDigit(after) || after == '(' || after == '$')
		return !spaced && !tight
	}
	return false
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func isWordByte(b byte) bool { return isDigit(b) || b|0x20 >= 'a' && b|0x20 <= 'z' }

// attachCitations gives each mention the citations that follow it in its sentence, or else
// the others of its sentence, the next in its paragraph, or those under or above its table or list.
func (r *reader) attachCitations() {
	between := func(from, to int) (ids []int64) {
		first, _ := slices.BinarySearchFunc(r.Citations, from, func(c Citation, at int) int { return c.Start - at })
		for _, c := range r.Citations[first:] {
			if c.Start >= to {
				break
			}
			if !c.Chart && !slices.Contains(ids, c.ID) {
				ids = append(ids, c.ID)
			}
		}
		return ids
	}
	for i := range r.Mentions {
		m := &r.Mentions[i]
		group, block := r.groups[m.Group], r.blocks[m.Block]
		reaches := []span{{m.End, group.to}, group, {m.End, block.to}, block}
		if m.Cell != nil || listMark.MatchString(r.Plain[block.from:block.to]) {
			reaches = append(reaches, span{block.to, r.blockEnd(m.Block + 1)},
				span{r.blockStart(m.Block - 1), block.from})
		}
		for _, reach := range reaches {
			if len(m.Cites) == 0 {
				m.Cites = between(reach.from, reach.to)
			}
		}
	}
}

func (r *reader) blockStart(i int) int { return r.blocks[max(i, 0)].from }

func (r *reader) blockEnd(i int) int { return r.blocks[min(i, len(r.blocks)-1)].to }
