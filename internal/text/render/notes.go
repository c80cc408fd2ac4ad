package render

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/text/render/outline"
)

// A notebook numbers evidence and notes in reading order. What is said twice keeps its first number.
type notebook struct {
	out      *outline.Outline
	evidence map[string]*outline.Evidence
	numbers  map[string]int
}

func newNotebook(out *outline.Outline) notebook {
	return notebook{out: out, evidence: map[string]*outline.Evidence{}, numbers: map[string]int{}}
}

func (n notebook) record(e outline.Evidence) *outline.Evidence {
	key, _ := json.Marshal(e) // it holds only text and whole numbers
	if n.evidence[string(key)] == nil {
		e.ID = len(n.out.Evidence) + 1
		n.evidence[string(key)] = &e
		n.out.Evidence = append(n.out.Evidence, &e)
	}
	return n.evidence[string(key)]
}

// A noteGroup gathers the evidence of one sentence, row or chart.
type noteGroup struct {
	evidence []*outline.Evidence
	cited    []outline.Evidence
	files    []string // that its figures are from; "" for a calculation
	marked   bool
}

func (g *noteGroup) add(e *outline.Evidence) {
	g.evidence = collect.Distinct(g.evidence, e)
}

// close makes a note of a group, leads its figures there, and empties it. It returns the note's number to
// print, if any.
func (n notebook) close(g *noteGroup, texts ...[]outline.Span) []outline.Span {
	defer func() { *g = noteGroup{} }()
	for _, e := range g.cited {
		repeatsAFigure := slices.Contains(g.files, e.Source.File) || e.Source.File == "" && len(g.files) > 0
		if !repeatsAFigure && e.Says+e.Source.String() != "" {
			g.add(n.record(e))
		}
	}
	if len(g.evidence) == 0 {
		return nil
	}
	var key strings.Builder
	for _, e := range g.evidence {
		key.WriteString(strconv.Itoa(e.ID) + " ")
	}
	if n.numbers[key.String()] == 0 {
		n.numbers[key.String()] = len(n.out.Notes) + 1
		n.out.Notes = append(n.out.Notes, outline.Note{Number: n.numbers[key.String()], Evidence: g.evidence})
	}
	number := n.numbers[key.String()]
	for _, spans := range texts {
		for i := range spans {
			if spans[i].Evidence != nil {
				spans[i].Note = number
			}
		}
	}
	return []outline.Span{{Role: outline.Reference, Text: strconv.Itoa(number), Note: number}}
}

// annotate turns pieces into spans, marks the figures that failed, and gathers the evidence.
func (r *reader) annotate(pieces []piece, group *noteGroup) (spans []outline.Span) {
	for i, p := range pieces {
		span := outline.Span{Style: p.style, Text: p.text}
		if p.extent != nil {
			p.extent.placed = true
			span.Evidence = r.gather(p.extent, group)
			span.Marked = p.extent.figure != nil && p.extent.figure.marked()
		}
		if span.Text != "" {
			spans = append(spans, span)
		}
		if span.Marked && (i+1 == len(pieces) || pieces[i+1].extent != p.extent) {
			span.Style, span.Role, span.Text = outline.Style{}, outline.Mark, span.Evidence.Mark
			spans = append(spans, span)
		}
	}
	return spans
}

// gather adds what stands behind an extent to a group. It returns a figure's evidence.
func (r *reader) gather(e *extent, group *noteGroup) *outline.Evidence {
	for _, id := range e.cites {
		if cited, known := r.Citations[id]; known {
			group.cited = append(group.cited, describe(&cited))
		}
	}
	f := e.figure
	if f == nil || f.Evidence == nil && !f.marked() {
		return nil
	}
	evidence := describe(f.Evidence)
	evidence.Figure = r.wording(*f)
	if f.marked() {
		evidence.Mark, evidence.Warning = " ("+f.mark()+")", f.warning()
		group.marked = true
	}
	if f.Evidence != nil {
		group.files = append(group.files, evidence.Source.File)
	}
	recorded := r.notes.record(evidence)
	group.add(recorded)
	return recorded
}

var markup = strings.NewReplacer("*", "", `\`, "", "`", "")

// wording returns a figure as the text has it.
func (r *reader) wording(f Figure) string {
	if f.Start < 0 || f.Start >= f.End || f.End > len(r.Markdown) {
		return "A figure"
	}
	return oneLine(anyID.ReplaceAllString(markup.Replace(r.Markdown[f.Start:f.End]), ""))
}

var (
	fullStop     = regexp.MustCompile(`([.!?]["”’)]*)\s+|([。！？])`)
	abbreviation = regexp.MustCompile(`(?i)(?:\b(?:vs|inc|ltd|co|corp|no|approx|est|mr|mrs|ms|dr|st|incl|excl)|\.\pL)$`)
)

// sentenceEnds returns the offset after each full stop but the last.
func sentenceEnds(words string) (ends []int) {
	for _, at := range fullStop.FindAllStringSubmatchIndex(words, -1) {
		next, _ := utf8.DecodeRuneInString(words[at[1]:])
		if at[1] < len(words) && !unicode.IsLower(next) && !abbreviation.MatchString(words[max(0, at[0]-8):at[0]]) {
			ends = append(ends, max(at[3], at[5]))
		}
	}
	return ends
}

// sentences turns a paragraph into spans. Each sentence has one note, after its full stop,
// where the number cannot be taken for a digit or a power.
func (r *reader) sentences(pieces []piece) (spans []outline.Span) {
	pieces = trimPieces(pieces)
	if wordsOf(pieces) == "" && len(r.charts) > 0 {
		return nil
	}
	var sentence []piece
	finish := func() {
		var group noteGroup
		done := r.annotate(sentence, &group)
		done = append(done, r.notes.close(&group, done)...)
		if len(done) > 0 {
			done[len(done)-1].Ends = true
		}
		spans = append(spans, done...)
		sentence = nil
	}
	ends, offset := sentenceEnds(wordsOf(pieces)), 0
	for _, p := range pieces {
		// A citation has no text, so one that follows a full stop stays with the sentence before.
		for p.text != "" && len(ends) > 0 && ends[0] < offset+len(p.text) {
			length := ends[0] - offset
			ends = ends[1:]
			if length < 0 || length > 0 && p.extent != nil { // the stop lies within a figure, as in "Oct. 2026"
				continue
			}
			if length > 0 {
				sentence = append(sentence, piece{style: p.style, text: p.text[:length]})
				p.text = p.text[length:]
				offset += length
			}
			finish()
		}
		sentence = append(sentence, p)
		offset += len(p.text)
	}
	finish()
	return outline.KeepNumbersWhole(spans)
}

func trimPieces(pieces []piece) []piece {
	for i := range pieces {
		pieces[i].text = strings.TrimLeft(pieces[i].text, " \n")
		if pieces[i].text != "" {
			break
		}
	}
	for i := len(pieces) - 1; i >= 0; i-- {
		pieces[i].text = strings.TrimRight(pieces[i].text, " \r\n")
		if pieces[i].text != "" {
			break
		}
	}
	return pieces
}

// remarks returns the sentences that close the text. A failed figure that could not be marked
// where it stands, as within an address, is named here, so that none goes out unmarked.
func (r *reader) remarks() (remarks []string) {
	placed := map[*Figure]bool{}
	for _, e := range r.extents {
		placed[e.figure] = e.placed
	}
	for i, f := range r.Figures {
		if f.marked() && !placed[&r.Figures[i]] {
			remarks = append(remarks, fmt.Sprintf("%s (%s): %s", r.wording(f), f.mark(), f.warning()))
		}
	}
	for _, remark := range r.Remarks {
		remarks = append(remarks, withoutIDs(remark))
	}
	return remarks
}
