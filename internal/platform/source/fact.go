package source

import (
	"encoding/json"
	"strings"
)

// A Fact is a value with the labels that say what it is, and the place where it stands.
// A label that its file does not give stays empty.
type Fact struct {
	// Value is an exact decimal in ones, such as "-1234.5", or a date, such as "2027-03-31".
	// A percentage is in points: 12.5% is "12.5", with the unit "%".
	Value    string `json:"value"`
	Currency string `json:"currency,omitempty"` // an ISO code, or the sign where that is all that is known
	Unit     string `json:"unit,omitempty"`     // "%", "x", or a length of time such as "day" or "month"
	Per      string `json:"per,omitempty"`      // "month" for an amount a month, and likewise "year"
	Scale    int    `json:"scale,omitempty"`    // 3 where the file prints the value in thousands

	Subject  []string `json:"subject,omitempty"`  // the row's path, outermost first
	Column   string   `json:"column,omitempty"`   // the column's heading, where it says more than the period
	Total    bool     `json:"total,omitempty"`    // the row adds up others
	Period   string   `json:"period,omitempty"`   // such as "2026-10", "Q3 FY27" or "2026-10-31"
	Scenario string   `json:"scenario,omitempty"` // "actual", "budget", "forecast" or a name
	Entity   string   `json:"entity,omitempty"`

	Source   string `json:"source,omitempty"`   // such as "S12"; the check fills it in
	Document string `json:"document,omitempty"` // the file's name
	Origin   string `json:"origin,omitempty"`   // such as "document:12"
	Version  int64  `json:"version,omitempty"`
	Place    string `json:"place,omitempty"` // such as "Plan!C9" or "page 3"

	// Rows is how many rows of its file it was worked out from, if those are not given as its Inputs.
	Rows int `json:"rows,omitempty"`

	// Number is the id of the books' number that it is a value of, and Partial says that the books had only some of its month.
	Number  string `json:"number,omitempty"`
	Partial bool   `json:"partial,omitempty"`

	// Formula and Inputs belong to a computed fact. An input may be computed in turn.
	Formula string `json:"formula,omitempty"`
	Inputs  []Fact `json:"inputs,omitempty"`
	// Typed is how a formula wrote this input: a constant such as "146350", or a name such as "S12!C9".
	Typed string `json:"typed,omitempty"`
	// Assumed marks a constant that a model chose. Whatever is computed from it is assumed too.
	Assumed bool `json:"assumed,omitempty"`
	// ConfirmedBy names the person on whose word it rests, if it is a figure that was confirmed.
	ConfirmedBy string `json:"confirmed_by,omitempty"`
	// Corrects is the fact of a file in whose place that person gave it, if they did.
	Corrects *Fact `json:"corrects,omitempty"`
}

// BeforeRestatement is the Column of a fact that knowingly gives a value as it was.
const BeforeRestatement = "before it was restated"

// Name words the fact's subject for a person, such as "Expenses › Payroll".
func (f Fact) Name() string { return strings.Join(f.Subject, " › ") }

// WithFacts returns the source carrying the facts, beside whatever else its Data holds.
// The figure check then reads the facts in place of the text, which is left for the model.
func (s Source) WithFacts(facts ...Fact) Source { return s.with("facts", facts) }

// with returns the source with one more field in its Data.
func (s Source) with(name string, value any) Source {
	var fields map[string]json.RawMessage
	if json.Unmarshal(s.Data, &fields) != nil || fields == nil {
		fields = map[string]json.RawMessage{}
	}
	fields[name], _ = json.Marshal(value) // strings, numbers and slices always encode
	s.Data, _ = json.Marshal(fields)
	return s
}

// Facts returns the facts that the source carries, if any.
func (s Source) Facts() []Fact {
	var data struct{ Facts []Fact }
	if json.Unmarshal(s.Data, &data) != nil {
		return nil
	}
	return data.Facts
}
