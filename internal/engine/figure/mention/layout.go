package mention

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/engine/figure/term"
)

// A span is a stretch of the text, in bytes.
type span struct{ from, to int }

// A reader goes through a text from the top, and keeps what stands above the line that it is at.
type reader struct {
	Text
	answer bool
	stems  map[string]term.Term
	marked string // the text with its markup
	lines  []span
	groups []span // sentences and rows
	blocks []span

	inHeading bool    // the line that is being read is one
	headings  []frame // outermost first, with lead-ins and the list items that others hang under
	previous  frame   // the last sentence of the paragraph so far
	caption   frame   // the last sentence or line of any paragraph
	lastLine  string  // the last that had words
	lastWords []term.Term
	scales    []int // that the text has stated so far, the latest only
	stated    []int // all that it states
}

// A frame is a heading, a lead-in or a sentence, as far as it bears on the numbers below it.
type frame struct {
	text     string
	depth    int // a frame lasts until the next one that is no deeper
	terms    []term.Term
	periods  []Period
	scenario string
	proposes bool
}

// The depths of frames. Those of Markdown's headings are 1 to 6, and a list item's is its indent more than itemDepth.
const (
	titleDepth  = 7
	leadInDepth = 8
	itemDepth   = 9
)

var (
	listMark  = regexp.MustCompile(`^\s*(?:>\s*)*(?:[-*+•]|\d{1,2}[.)])\s+`)
	numbering = regexp.MustCompile(`^\s*#+\s*(?:\d+(?:\.\d+)*\.?\s)?`)
	addressee = regexp.MustCompile(`(?i)^(?:to|cc|bcc|from|reply-to):.*@`)
	keyed     = regexp.MustCompile(`^\p{Lu}[^:.\n]{0,40}: `)
)

func newReader(text string, answer bool) *reader {
	r := &reader{answer: answer, marked: text, stems: map[string]term.Term{}}
	r.Plain = plain(text, answer)
	if answer {
		r.Citations = citationsIn(text)
	}
	r.Mentions = make([]Mention, 0, strings.Count(text, " |")) // a mention is large, and a table has many
	at := 0
	for line := range strings.Lines(text) {
		r.lines = append(r.lines, span{at, at + len(strings.TrimRight(line, "\r\n"))})
		at += len(line)
	}
	return r
}

func (r *reader) text(s span) string { return r.Plain[s.from:s.to] }

func (r *reader) isBlank(s span) bool { return strings.TrimSpace(r.text(s)) == "" }

func (r *reader) isRow(s span) bool {
	line := r.text(s)
	return strings.Contains(line, " |") || strings.HasPrefix(line, "|") ||
		strings.Contains(strings.TrimSpace(line), "\t")
}

// read cuts the text into blocks at its blank lines and at the edges of its tables.
func (r *reader) read() {
	for lines := r.lines; len(lines) > 0; {
		if r.isBlank(lines[0]) {
			lines = lines[1:]
			continue
		}
		n := 1
		for n < len(lines) && !r.isBlank(lines[n]) && r.isRow(lines[n]) == r.isRow(lines[0]) {
			n++
		}
		end := len(r.Plain)
		if next := slices.IndexFunc(lines[n:], func(s span) bool { return !r.isBlank(s) }); next >= 0 {
			end = lines[n+next].from // a citation on a line of its own belongs to this block
		}
		r.blocks = append(r.blocks, span{lines[0].from, end})
		r.readBlock(lines[:n])
		lines = lines[n:]
	}
	for i := range r.Mentions {
		if m := &r.Mentions[i]; m.Cell != nil && m.Scales == nil {
			m.Scales = r.stated // the units may stand under the table
		}
	}
}

func (r *reader) readBlock(lines []span) {
	r.previous = frame{}
	if r.isRow(lines[0]) {
		r.readTable(lines)
		r.leave(leadInDepth)
		return
	}
	for len(lines) > 0 {
		line, n := lines[0], 1
		for !r.answer && n < len(lines) && r.wraps(lines[n-1], lines[n]) {
			line.to = lines[n].to
			n++
		}
		r.readLine(line)
		lines = lines[n:]
	}
}

// wraps reports whether a line's sentence goes on in the next.
func (r *reader) wraps(line, next span) bool {
	const fullLine = 60
	text, following := strings.TrimSpace(r.text(line)), strings.TrimSpace(r.text(next))
	if text[0] == '#' || keyed.MatchString(following) || listMark.MatchString(following) {
		return false
	}
	first, _ := utf8.DecodeRuneInString(following)
	return len(text) >= fullLine || unicode.IsLower(first) && !strings.Contains(following, ": ")
}

func (r *reader) readLine(line span) {
	text := r.text(line)
	if addressee.MatchString(text) {
		return
	}
	r.noteScales(text)
	depth := 0
	if mark := numbering.FindString(text); mark != "" {
		depth = strings.Count(mark, "#")
		line.from += len(mark)
	} else if mark := listMark.FindString(text); mark != "" {
		depth = itemDepth + len(mark) - len(strings.TrimLeft(mark, " \t"))
		line.from += len(mark)
	}
	if depth > 0 {
		r.leave(depth)
		r.previous = frame{}
	} else if len(r.headings) > 0 && r.headings[len(r.headings)-1].depth >= itemDepth {
		r.leave(leadInDepth) // the list is over
	}
	before := len(r.Mentions)
	r.inHeading = depth > 0 && depth < titleDepth
	for _, sentence := range r.sentences(line) {
		r.readSentence(sentence)
	}
	r.inHeading = false
	text = strings.TrimSpace(r.text(line))
	switch {
	case depth > 0:
	case strings.HasSuffix(text, ":"):
		depth = leadInDepth
	case isTitle(text) && len(r.Mentions) == before, isBold(r.marked[line.from:line.to]):
		depth = titleDepth
	default:
		return
	}
	r.leave(depth)
	r.caption.depth = depth
	r.headings = append(r.headings, r.caption)
}

func isBold(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "**") && strings.HasSuffix(line, "**") && strings.Count(line, "**") == 2
}

func isTitle(line string) bool {
	const longest = 10
	return line != "" && len(strings.Fields(line)) <= longest && !strings.ContainsAny(line[len(line)-1:], ".,;!?")
}

// leave drops the frames that a new one of this depth ends.
func (r *reader) leave(depth int) {
	r.headings = slices.DeleteFunc(r.headings, func(f frame) bool { return f.depth >= depth })
}

func (r *reader) noteScales(text string) {
	scales := scalesIn(text)
	if len(scales) == 0 {
		return
	}
	r.scales = scales
	for _, scale := range scales {
		if !slices.Contains(r.stated, scale) {
			r.stated = append(r.stated, scale)
		}
	}
}

var abbreviations = term.SetOf(`inc ltd co corp llc plc no nos vs approx est mr ms mrs dr st
	jan feb mar apr jun jul aug sep sept oct nov dec excl incl avg`)

// sentences cuts a line at its full stops.
func (r *reader) sentences(line span) (found []span) {
	const longest = 2000 // text without stops is cut anyway, so that the work stays linear
	start := line.from
	for i := line.from; i < line.to-1; i++ {
		spaced := r.Plain[i+1] == ' ' || r.Plain[i+1] == '\n'
		if spaced && (r.endsSentence(i) || i-start > longest) {
			end := i + 1
			for end < line.to && r.Plain[end] == ' ' {
				end++ // past a citation that follows the stop
			}
			found = append(found, span{start, end})
			start = end
		}
	}
	return append(found, span{start, line.to})
}

func (r *reader) endsSentence(i int) bool {
	if r.Plain[i] != '.' {
		return r.Plain[i] == '?' || r.Plain[i] == '!'
	}
	start := i
	for start > 0 && isWordByte(r.Plain[start-1]) {
		start--
	}
	word := r.Plain[start:i]
	isInitial := len(word) == 1 && !isDigit(word[0])
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(r.Plain[i+1:min(len(r.Plain), i+20)], " \n"))
	return !isInitial && !unicode.IsLower(next) && (word == "No" || !abbreviations[strings.ToLower(word)])
}

// inherit gives a mention what stands above it.
func (r *reader) inherit(m *Mention, nearer ...frame) {
	m.Group, m.Block = len(r.groups)-1, len(r.blocks)-1
	if len(r.headings) > 0 {
		nearest := r.headings[len(r.headings)-1]
		m.Heading = nearest.terms
		if r.answer && !term.Specific(m.Own) {
			m.Passage += " " + nearest.text
		}
	}
	frames := slices.Clone(nearer)
	for _, f := range slices.Backward(r.headings) {
		frames = append(frames, f)
	}
	for _, f := range frames {
		if len(f.terms) > 0 {
			m.Above = append(m.Above, f.terms)
		}
		if len(m.Implied) == 0 {
			m.Implied = f.periods
		}
		m.Setting = cmp.Or(m.Setting, f.scenario)
	}
}

// proposing reports whether a heading or a lead-in above makes its list one of proposals.
func (r *reader) proposing() bool {
	return slices.ContainsFunc(r.headings, func(f frame) bool { return f.proposes })
}
