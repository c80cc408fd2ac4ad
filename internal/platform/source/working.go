package source

import "encoding/json"

// Working is the Data of a Calculation or a Query: what was computed, kept apart
// from what the model typed, since only the first can vouch for a figure.
// Numbers are plain decimals, such as "-1234.5".
type Working struct {
	Steps []Step `json:"steps,omitempty"`

	SQL     string     `json:"sql,omitempty"`
	Columns []string   `json:"columns,omitempty"`
	Rows    [][]string `json:"rows,omitempty"`
	Cut     bool       `json:"cut,omitempty"`   // the query gave more rows than these
	Units   string     `json:"units,omitempty"` // what the sheets say of their units, such as "in thousands"
}

// A Step is one line of a calculation.
type Step struct {
	Name    string `json:"name,omitempty"`
	Formula string `json:"formula"`
	Value   string `json:"value"` // a number, a date, or a list of them in square brackets

	Inputs []string `json:"inputs,omitempty"` // the numbers and dates typed into it
	Uses   []int    `json:"uses,omitempty"`   // the earlier steps that it names, counted from 0
	Named  []Fact   `json:"named,omitempty"`  // the facts of other sources that it names
}

// Encode returns the working as a source's Data.
func (w Working) Encode() json.RawMessage {
	data, _ := json.Marshal(w) // strings and slices always encode
	return data
}

// WithWorking returns a Chart that keeps the query which it was drawn from.
func (s Source) WithWorking(w Working) Source { return s.with("working", w) }

// Working returns the working of a Calculation, a Query or a Chart, and is empty for other kinds.
func (s Source) Working() Working {
	var drawn struct{ Working Working }
	if s.Kind == Chart && json.Unmarshal(s.Data, &drawn) == nil {
		return drawn.Working
	}
	var w Working
	if (s.Kind != Calculation && s.Kind != Query) || json.Unmarshal(s.Data, &w) != nil {
		return Working{}
	}
	return w
}
