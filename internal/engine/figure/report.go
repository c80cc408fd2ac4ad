package figure

import (
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// A Status says what stands behind a figure. The values are public.
type Status string

// The statuses. The first three count as traced.
const (
	Sourced    Status = "sourced"    // a fact of a current source, with which the sentence agrees
	Calculated Status = "calculated" // code computed it from traced inputs, or redid the text's own arithmetic
	Stated     Status = "stated"     // a person asserted or confirmed it, and no file disagrees
	Assumed    Status = "assumed"    // it is, or rests on, a constant that the model chose
	Stale      Status = "stale"      // a newer version of its source gives another value
	Conflict   Status = "conflict"   // the sentence describes another fact, or the sources disagree
	Untraced   Status = "untraced"   // nothing supports it
)

// Traced reports whether a reader can rely on a figure of this status.
func (s Status) Traced() bool { return s == Sourced || s == Calculated || s == Stated }

// A Report is the result of a check. It is stored with the answer.
type Report struct {
	Cited   []int64  `json:"cited,omitempty"`   // given sources, in the order first cited
	Unknown []string `json:"unknown,omitempty"` // cited ids, such as "S99", that were never given
	Figures []Figure `json:"figures,omitempty"`
	// Assumptions are the constants, found in no source, on which figures rest.
	Assumptions []Assumption `json:"assumptions,omitempty"`
	// Echoed are the sources that hold a marked figure's digits, too many of them to be chance.
	// They do not support it, but it may well have been taken from them.
	Echoed []int64 `json:"echoed,omitempty"`
	// NotReread says that the text should have had a second reading, and that failed.
	NotReread bool `json:"not_reread,omitempty"`
}

// A Figure is one amount, count or date that a text states.
type Figure struct {
	Text   string `json:"text"`  // as the text wrote it
	Start  int    `json:"start"` // in bytes
	End    int    `json:"end"`
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"` // why it has that status, in plain words
	Source string `json:"source,omitempty"` // such as "S12"; empty for a person's own words
	Place  string `json:"place,omitempty"`  // a cell, such as "Plan!C9", or a page
	// Traced and Assumed follow from Status. SetStatus keeps them in step.
	Traced  bool `json:"traced"`
	Assumed bool `json:"assumed,omitempty"`
	// Now is what a figure that was corrected after it was written would read today.
	Now string `json:"now,omitempty"`
	// Repair is set on a failed claim about the company or a source, which the model should mend.
	Repair bool `json:"repair,omitempty"`
	// Fact has the figure's value. That of a computed figure has its inputs, each a fact of its own.
	Fact *source.Fact `json:"fact,omitempty"`
	// Instead is the fact that the sentence describes, where that has another value.
	Instead *source.Fact `json:"instead,omitempty"`
	// RestsOn lists the report's assumptions under the figure, by their places from 0.
	RestsOn []int `json:"rests_on,omitempty"`
	// Confirmed is a person's word for the figure. Found is set wherever a confirmation has changed the status.
	Confirmed *Confirmation `json:"confirmed,omitempty"`
	Found     *Finding      `json:"found,omitempty"`
}

// SetStatus changes the status and its reason, and all that follows from them.
func (f *Figure) SetStatus(status Status, reason string) {
	f.Status, f.Reason = status, reason
	f.Traced = status.Traced()
	f.Assumed = status == Assumed
	f.Repair = status == Stale || status == Conflict || status == Untraced
}

// Locate sets Source and Place from the figure's fact, or else from the one that its sentence describes.
func (f *Figure) Locate() {
	bound := cmp.Or(f.Fact, f.Instead)
	if bound == nil {
		return
	}
	f.Source, f.Place = bound.Source, bound.Place
	if f.Place == "" && f.Instead != nil && f.Instead.Source != "" {
		f.Source, f.Place = f.Instead.Source, f.Instead.Place
	}
	// Arithmetic that the text shows has no source of its own, and leads to that of its first input.
	for ; f.Source == "" && len(bound.Inputs) > 0; bound = &bound.Inputs[0] {
		f.Source = bound.Inputs[0].Source
	}
}

// UnmarshalJSON also reads figures that were stored without a status.
func (f *Figure) UnmarshalJSON(data []byte) error {
	type fields Figure
	if err := json.Unmarshal(data, (*fields)(f)); err != nil {
		return err
	}
	switch {
	case f.Status != "":
	case f.Assumed:
		f.Status = Assumed
	case !f.Traced:
		f.Status = Untraced
	case f.Source == "":
		f.Status = Stated
	default:
		f.Status = Sourced
	}
	return nil
}

// An Assumption is a constant that the model typed into a calculation or a query.
type Assumption struct {
	Name   string `json:"name,omitempty"`
	Value  string `json:"value"`
	Source string `json:"source"`

	Confirmed *Confirmation `json:"confirmed,omitempty"`
}

// String words the assumption, such as "recruiting = 25000".
func (a Assumption) String() string {
	if a.Name == "" {
		return a.Value
	}
	return a.Name + " = " + a.Value
}

// Untraced counts the figures that are marked, assumptions included.
func (r Report) Untraced() int {
	n := 0
	for _, f := range r.Figures {
		if !f.Traced {
			n++
		}
	}
	return n
}

// Repairs returns the figures that the model should be asked to mend.
func (r Report) Repairs() []Figure {
	return slices.DeleteFunc(slices.Clone(r.Figures), func(f Figure) bool { return !f.Repair })
}

// Facts yields every fact that the report holds, with the inputs of computed ones, for reading or changing.
func (r Report) Facts() iter.Seq[*source.Fact] {
	return func(yield func(*source.Fact) bool) {
		for _, f := range r.Figures {
			if !walk(f.Fact, yield) || !walk(f.Instead, yield) {
				return
			}
		}
	}
}

func walk(fact *source.Fact, yield func(*source.Fact) bool) bool {
	if fact == nil {
		return true
	}
	if !yield(fact) {
		return false
	}
	for i := range fact.Inputs {
		if !walk(&fact.Inputs[i], yield) {
			return false
		}
	}
	return true
}

// Used returns the sources that the text cites, then those that its figures and their inputs are bound to.
func (r Report) Used() []int64 {
	used := slices.Clone(r.Cited)
	add := func(ref string) {
		id, ok := source.ParseRef(ref)
		if ok && !slices.Contains(used, id) {
			used = append(used, id)
		}
	}
	for _, f := range r.Figures {
		add(f.Source)
	}
	for fact := range r.Facts() {
		add(fact.Source)
	}
	return collect.Distinct(used, r.Echoed...)
}

// Mark returns the text for plain or Markdown display: with its figures marked, and closed by the report's notes.
func Mark(text string, r Report) string {
	return strings.Join(append([]string{MarkFigures(text, r.Figures)}, r.Notes()...), "\n\n")
}

// MarkFigures puts its status, in brackets, after each figure that is not traced.
func MarkFigures(text string, figures []Figure) string {
	var b strings.Builder
	done := 0
	for _, f := range figures {
		inPlace := done <= f.Start && f.Start <= f.End && f.End <= len(text) && text[f.Start:f.End] == f.Text
		if f.Traced || !inPlace {
			continue
		}
		b.WriteString(text[done:f.End] + " (" + string(f.Status) + ")")
		done = f.End
	}
	return b.String() + text[done:]
}

// Disagreements says what is wrong with each stale or conflicting figure.
func (r Report) Disagreements() (notes []string) {
	for _, f := range r.Figures {
		if f.Status == Stale || f.Status == Conflict {
			notes = collect.Distinct(notes, f.Text+": "+f.Reason)
		}
	}
	return notes
}

// Notes returns the sentences that belong under the text, if any: its disagreements,
// its assumptions, who confirmed what, and the citations that lead nowhere.
func (r Report) Notes() []string {
	notes := r.Disagreements()
	var assumed []string
	for _, a := range r.Assumptions {
		if a.Confirmed == nil {
			assumed = collect.Distinct(assumed, a.String())
		}
	}
	if len(assumed) > 0 {
		notes = append(notes, "Assumed in calculations, and found in no source: "+strings.Join(assumed, "; ")+".")
	}
	notes = append(notes, r.ConfirmationNotes()...)
	if len(r.Unknown) > 0 {
		notes = append(notes, "Cited, but not among the sources given: "+strings.Join(r.Unknown, ", ")+".")
	}
	if r.NotReread {
		notes = append(notes, "The second reading of these figures, by a model, could not be done.")
	}
	return notes
}
