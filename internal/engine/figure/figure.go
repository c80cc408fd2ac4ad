// Package figure checks an answer against what its model was given, with no
// model call: each citation must name a given source, and each figure must stand
// in a source or in the user's own words, allowing for rounding and scale. It
// shows where a number comes from, not that the sentence around it is true.
package figure

import (
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/source"
)

// A Report is the result of a check. It is stored with the answer.
type Report struct {
	Cited   []int64  `json:"cited,omitempty"`   // given sources, in the order first cited
	Unknown []string `json:"unknown,omitempty"` // cited ids, such as "S99", that were never given
	Figures []Figure `json:"figures,omitempty"`
	// Assumptions are the constants, found in no source, on which traced figures rest.
	Assumptions []Assumption `json:"assumptions,omitempty"`
}

// A Figure is one number in an answer.
type Figure struct {
	Text   string `json:"text"`  // as the answer wrote it
	Start  int    `json:"start"` // in bytes
	End    int    `json:"end"`
	Traced bool   `json:"traced"`
	Source string `json:"source,omitempty"` // such as "S12"; empty for the user's own words
	// Assumed marks an untraced figure that the model typed into the calculation or query named by Source.
	Assumed bool `json:"assumed,omitempty"`
}

// An Assumption is a constant that the model typed into a calculation or a query.
type Assumption struct {
	Name   string `json:"name,omitempty"`
	Value  string `json:"value"`
	Source string `json:"source"`
}

// Untraced counts the figures that lead nowhere, assumptions included.
func (r Report) Untraced() int {
	n := 0
	for _, f := range r.Figures {
		if !f.Traced {
			n++
		}
	}
	return n
}

// Check traces an answer to the sources given to its model and to what the user
// said, latest first. Guides and earlier conversations count only where the answer
// cites them: their numbers are examples or a model's words, and would match by chance.
func Check(answer string, given []source.Source, said []string) Report {
	var r Report
	cites := citations(answer)
	for _, c := range cites {
		known := slices.ContainsFunc(given, func(s source.Source) bool { return s.ID == c.id })
		if ref := (source.Source{ID: c.id}).Ref(); !known && !slices.Contains(r.Unknown, ref) {
			r.Unknown = append(r.Unknown, ref)
		} else if known && !slices.Contains(r.Cited, c.id) {
			r.Cited = append(r.Cited, c.id)
		}
	}
	cites = slices.DeleteFunc(cites, func(c citation) bool { return !slices.Contains(r.Cited, c.id) })
	numbers := figures(answer)
	if len(numbers) == 0 {
		return r
	}
	known := gather(given, said, r.Cited)
	known.figures = len(numbers)
	claims, matches := make([]claim, len(numbers)), make([][]*fact, len(numbers))
	for i := range numbers {
		claims[i] = claimAt(answer, numbers, i, cites)
		matches[i] = known.matches(&claims[i])
	}
	if len(claims) == 1 && len(said) > 0 { // "It was $4M" is about what was asked
		claims[0].clause += " " + said[0][:min(len(said[0]), reach)]
	}
	for i, n := range numbers {
		f := Figure{Text: answer[n.start:n.end], Start: n.start, End: n.end}
		if best := known.trace(claims[i], matches[i]); best != nil {
			f.Traced, f.Assumed, f.Source = !best.assumed, best.assumed, best.from.ref
			for _, a := range best.rests {
				if f.Traced && !slices.Contains(r.Assumptions, a) {
					r.Assumptions = append(r.Assumptions, a)
				}
			}
		}
		r.Figures = append(r.Figures, f)
	}
	return r
}

// Mark returns the answer for plain text or Markdown: "(untraced)" or "(assumed)"
// follows each figure that is, and closing lines name the assumptions behind
// calculated figures and the citations that lead nowhere.
func Mark(answer string, r Report) string {
	var b strings.Builder
	done := 0
	for _, f := range r.Figures {
		if f.Traced || f.Start < done || f.End < f.Start || f.End > len(answer) || answer[f.Start:f.End] != f.Text {
			continue
		}
		b.WriteString(answer[done:f.End])
		done = f.End
		if f.Assumed {
			b.WriteString(" (assumed)")
		} else {
			b.WriteString(" (untraced)")
		}
	}
	b.WriteString(answer[done:])
	if notes := r.Notes(); len(notes) > 0 {
		b.WriteString("\n\n" + strings.Join(notes, "\n\n"))
	}
	return b.String()
}

// Notes returns the sentences that belong under the answer, if any.
func (r Report) Notes() []string {
	var notes, assumed []string
	for _, a := range r.Assumptions {
		text := a.Value
		if a.Name != "" {
			text = a.Name + " = " + text
		}
		if !slices.Contains(assumed, text) {
			assumed = append(assumed, text)
		}
	}
	if len(assumed) > 0 {
		notes = append(notes, "Assumed in calculations, and found in no source: "+strings.Join(assumed, "; ")+".")
	}
	if len(r.Unknown) > 0 {
		notes = append(notes, "Cited, but not among the sources given: "+strings.Join(r.Unknown, ", ")+".")
	}
	return notes
}
