package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/workbook"
)

// A Request is a plan as JSON gives it, from a program or a model. Its values may be numbers, texts or truth values.
type Request struct {
	Changes     []RequestedChange     `json:"changes,omitempty"`
	Outputs     []string              `json:"outputs,omitempty" doc:"Cells, ranges or row names. Default: cash, income, revenue."`
	Seek        *RequestedSeek        `json:"seek,omitempty"`
	Sensitivity *RequestedSensitivity `json:"sensitivity,omitempty"`
	Limit       *RequestedLimit       `json:"limit,omitempty" doc:"Finds the first period past it."`
}

// A RequestedChange is a workbook.Change.
type RequestedChange struct {
	Cell  string         `json:"cell"`
	Value Given          `json:"value,omitempty"`
	Add   Given          `json:"add,omitempty"`
	Row   map[string]any `json:"row,omitempty"`
}

// A RequestedSeek is a workbook.Seek.
type RequestedSeek struct {
	Input  string `json:"input"`
	Output string `json:"output"`
	Target Given  `json:"target"`
}

// A RequestedSensitivity is a workbook.Sensitivity.
type RequestedSensitivity struct {
	Inputs []RequestedValues `json:"inputs"`
	Output string            `json:"output"`
}

// RequestedValues are a workbook.Varied.
type RequestedValues struct {
	Cell   string  `json:"cell"`
	Values []Given `json:"values"`
}

// A RequestedLimit is a workbook.Limit.
type RequestedLimit struct {
	Line  string `json:"line"`
	Below Given  `json:"below,omitempty"`
	Above Given  `json:"above,omitempty"`
}

// Given is a JSON value that tells null, which clears a cell, from a field that was left out.
type Given = json.RawMessage

// Plan returns the request with each value as it would be typed.
func (r Request) Plan() (workbook.Plan, error) {
	var failure error
	typed := func(value any) string {
		if raw, isRaw := value.(Given); isRaw {
			value = nil
			_ = json.Unmarshal(raw, &value) // a field that was left out stays nil
		}
		switch v := value.(type) {
		case nil:
			return ""
		case float64:
			return strconv.FormatFloat(v, 'f', -1, 64)
		case string, bool:
			return fmt.Sprint(v)
		}
		failure = fault.Invalid(
			"A value must be a number or a text, and not a list or an object. Give one change for each cell.",
		)
		return ""
	}
	plan := workbook.Plan{Outputs: r.Outputs}
	for _, c := range r.Changes {
		change := workbook.Change{Cell: c.Cell, Value: typed(c.Value), Add: typed(c.Add)}
		for column, value := range c.Row {
			if change.Row == nil {
				change.Row = map[string]string{}
			}
			change.Row[strings.TrimSpace(column)] = typed(value)
		}
		if c.Value == nil && change.Add == "" && change.Row == nil {
			return plan, fault.Invalid(
				"The change to %s has no value, add or row. To clear the cell, give a value of null.",
				c.Cell,
			)
		}
		plan.Changes = append(plan.Changes, change)
	}
	if r.Seek != nil {
		plan.Seek = &workbook.Seek{Input: r.Seek.Input, Output: r.Seek.Output, Target: typed(r.Seek.Target)}
	}
	if r.Limit != nil {
		plan.Limit = &workbook.Limit{Line: r.Limit.Line, Below: typed(r.Limit.Below), Above: typed(r.Limit.Above)}
	}
	if r.Sensitivity != nil {
		plan.Sensitivity = &workbook.Sensitivity{Output: r.Sensitivity.Output}
		for _, input := range r.Sensitivity.Inputs {
			varied := workbook.Varied{Cell: input.Cell}
			for _, value := range input.Values {
				varied.Values = append(varied.Values, typed(value))
			}
			plan.Sensitivity.Inputs = append(plan.Sensitivity.Inputs, varied)
		}
	}
	return plan, failure
}

// RequestOf returns the request that gives a plan.
func RequestOf(plan workbook.Plan) Request {
	given := func(typed string) Given {
		if typed == "" {
			return nil
		}
		encoded, _ := json.Marshal(typed) // a text always encodes
		return encoded
	}
	r := Request{Outputs: plan.Outputs}
	for _, c := range plan.Changes {
		change := RequestedChange{Cell: c.Cell, Value: given(c.Value), Add: given(c.Add)}
		if c.Row != nil {
			change.Row = map[string]any{}
		} else if c.Value+c.Add == "" {
			change.Value = Given("null")
		}
		for column, value := range c.Row {
			change.Row[column] = value
		}
		r.Changes = append(r.Changes, change)
	}
	if plan.Seek != nil {
		r.Seek = &RequestedSeek{plan.Seek.Input, plan.Seek.Output, given(plan.Seek.Target)}
	}
	if plan.Limit != nil {
		r.Limit = &RequestedLimit{plan.Limit.Line, given(plan.Limit.Below), given(plan.Limit.Above)}
	}
	if plan.Sensitivity != nil {
		r.Sensitivity = &RequestedSensitivity{Output: plan.Sensitivity.Output}
		for _, input := range plan.Sensitivity.Inputs {
			values := RequestedValues{Cell: input.Cell}
			for _, value := range input.Values {
				values.Values = append(values.Values, given(cmp.Or(value, " ")))
			}
			r.Sensitivity.Inputs = append(r.Sensitivity.Inputs, values)
		}
	}
	return r
}
