package figure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// A Confirmation is a person's word that a figure or an assumption is right.
type Confirmation struct {
	By       string    `json:"by"`
	PersonID int64     `json:"person_id"`
	At       time.Time `json:"at"` // in that person's zone
	// Stated is what they confirmed, as later checks are given it.
	Stated source.Fact `json:"stated"`
}

// String words the confirmation, such as "Confirmed by Ana Silva on 3 March 2027".
func (c Confirmation) String() string {
	return "Confirmed by " + c.By + " on " + c.At.Format("2 January 2006")
}

// A Finding is the check's own result for a figure, kept so that a confirmation can be taken back.
type Finding struct {
	Status Status `json:"status"`
	Reason string `json:"reason"`
}

// A Target is one of a report's figures or assumptions, by its place in that list, from 0.
type Target struct {
	IsAssumption bool
	Number       int
}

// Confirmable reports whether a person's word can settle a figure. It cannot overrule a file.
func (f Figure) Confirmable() bool { return f.Status == Assumed || f.Status == Untraced }

// TargetOf returns what confirming a figure confirms: the figure, or the assumption that it only repeats.
func (r Report) TargetOf(number int) Target {
	if number >= 0 && number < len(r.Figures) {
		f := r.Figures[number]
		if len(f.RestsOn) == 1 && f.Fact != nil && isConstant(*f.Fact) {
			return Target{IsAssumption: true, Number: f.RestsOn[0]}
		}
	}
	return Target{Number: number}
}

// isConstant reports whether a fact is a constant that a model typed, and nothing computed from one.
func isConstant(fact source.Fact) bool {
	return fact.Assumed && (len(fact.Inputs) == 0 || len(fact.Inputs) == 1 && fact.Formula == fact.Inputs[0].Typed)
}

// slot returns where a target's confirmation is kept.
func (r Report) slot(t Target) (**Confirmation, error) {
	switch {
	case t.IsAssumption && t.Number >= 0 && t.Number < len(r.Assumptions):
		return &r.Assumptions[t.Number].Confirmed, nil
	case !t.IsAssumption && t.Number >= 0 && t.Number < len(r.Figures):
		return &r.Figures[t.Number].Confirmed, nil
	}
	return nil, fault.NotFound("The text has no such figure or assumption.")
}

// ConfirmationOf returns the confirmation of a target, or nil if it has none.
func (r Report) ConfirmationOf(t Target) (*Confirmation, error) {
	slot, err := r.slot(t)
	if err != nil {
		return nil, err
	}
	return *slot, nil
}

// Label words a target as its text has it. The target must exist.
func (r Report) Label(t Target) string {
	if t.IsAssumption {
		return r.Assumptions[t.Number].String()
	}
	return r.Figures[t.Number].Text
}

// Statement returns what a person asserts by confirming a target of a text that answers a question.
// It refuses a figure that needs no confirmation, and one that a file contradicts.
func (r Report) Statement(t Target, text, question string) (source.Fact, error) {
	if _, err := r.slot(t); err != nil {
		return source.Fact{}, err
	}
	if t.IsAssumption {
		a := r.Assumptions[t.Number]
		stated := source.Fact{Value: a.Value}
		if a.Name != "" {
			stated.Subject = []string{strings.ReplaceAll(a.Name, "_", " ")}
		}
		return stated, nil
	}
	f := r.Figures[t.Number]
	if f.Traced {
		return source.Fact{}, fault.Conflict("%s is traced already, and needs no confirmation.", f.Text)
	}
	if !f.Confirmable() {
		return source.Fact{}, Overruled(f.Text, f.Reason)
	}
	for _, m := range mention.Answer(text).Mentions {
		if m.Start == f.Start {
			return statementOf(m, question), nil
		}
	}
	return source.Fact{}, nil // a chart states no single value
}

// Overruled is the refusal to confirm something with which a file disagrees.
func Overruled(label, reason string) error {
	return fault.Conflict("%s cannot be confirmed. %s If the file is wrong, upload a corrected one and ask again.", label, reason)
}

// statementOf gives a figure the labels of its sentence or, where that has none, of the question.
func statementOf(m mention.Mention, question string) source.Fact {
	_, asked, _ := mention.Question(question)
	for _, periods := range [][]mention.Period{m.Implied, asked} {
		if len(m.Periods)+len(m.RowPeriods) == 0 && len(periods) == 1 {
			m.Periods = periods
		}
	}
	if !term.Specific(m.Own) && m.Cell == nil && question != "" {
		m.Label = untrusted.Line(question, 200)
	}
	m.Scenario = cmp.Or(m.Scenario, m.Setting)
	return (&fact{Mention: m}).labels()
}

// SetConfirmation records a target's confirmation or, with nil, takes it back. The figure becomes
// stated, and each figure that rests on nothing unconfirmed any more counts as calculated.
func (r *Report) SetConfirmation(t Target, c *Confirmation) error {
	slot, err := r.slot(t)
	if err != nil {
		return err
	}
	*slot = c
	for i := range r.Figures {
		f := &r.Figures[i]
		if f.Found != nil {
			f.SetStatus(f.Found.Status, f.Found.Reason)
			f.Found = nil
		}
	}
	// One figure may be computed from another that stands after it.
	for raised := true; raised; {
		raised = false
		for i := range r.Figures {
			raised = r.raise(i) || raised
		}
	}
	return nil
}

// raise gives a figure the status that confirmations earn it, and reports whether that changed it.
func (r *Report) raise(number int) bool {
	f := &r.Figures[number]
	if !f.Confirmable() {
		return false
	}
	found := &Finding{f.Status, f.Reason}
	own, _ := r.ConfirmationOf(r.TargetOf(number)) // the check numbered its assumptions itself
	own = cmp.Or(f.Confirmed, own)
	if own != nil {
		f.SetStatus(Stated, own.String()+".")
	} else if f.Status == Assumed && r.restsOnConfirmed(*f) {
		f.SetStatus(Calculated, "Code computed it, and a person has confirmed all that it assumes.")
	} else {
		return false
	}
	f.Found = found
	return true
}

// restsOnConfirmed reports whether a figure rests on assumptions, and all of them are confirmed.
func (r Report) restsOnConfirmed(f Figure) bool {
	var settled []string
	for _, i := range f.RestsOn {
		if r.Assumptions[i].Confirmed == nil {
			return false
		}
		settled = append(settled, r.Assumptions[i].Value)
	}
	// Arithmetic in the text takes the text's own figures as its inputs.
	for _, other := range r.Figures {
		if other.Found != nil {
			settled = append(settled, other.Text)
		}
	}
	constants := 0
	allSettled := walk(f.Fact, func(fact *source.Fact) bool {
		if !fact.Assumed || len(fact.Inputs) > 0 {
			return true
		}
		constants++
		return slices.Contains(settled, fact.Typed) || slices.Contains(settled, fact.Formula) || slices.Contains(settled, fact.Value)
	})
	return allSettled && constants+len(f.RestsOn) > 0
}

// Confirmations returns the report's confirmed targets: its figures, then its assumptions.
func (r Report) Confirmations() (targets []Target, all []Confirmation) {
	for i, f := range r.Figures {
		if f.Confirmed != nil {
			targets, all = append(targets, Target{Number: i}), append(all, *f.Confirmed)
		}
	}
	for i, a := range r.Assumptions {
		if a.Confirmed != nil {
			targets, all = append(targets, Target{IsAssumption: true, Number: i}), append(all, *a.Confirmed)
		}
	}
	return targets, all
}

// ConfirmationNotes says who confirmed what, with a sentence for each person and day.
func (r Report) ConfirmationNotes() (notes []string) {
	var order []string
	labels := map[string][]string{}
	targets, all := r.Confirmations()
	for i, c := range all {
		order = collect.Distinct(order, c.String())
		labels[c.String()] = collect.Distinct(labels[c.String()], r.Label(targets[i]))
	}
	for _, who := range order {
		notes = append(notes, fmt.Sprintf("%s: %s.", who, strings.Join(labels[who], "; ")))
	}
	return notes
}
