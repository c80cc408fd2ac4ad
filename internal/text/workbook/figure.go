package workbook

import (
	"math"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// figure gives a value the format of the cell that holds it, which may be nil.
func (m *model) figure(c *cell, at Address, v Value) Figure {
	f := Figure{Value: v}
	switch {
	case at == m.todayCell():
		f.Format.Date = true
	case c != nil && c.style >= 0 && c.style < len(m.formats):
		f.Format = m.formats[c.style]
	}
	if v.Kind == Number && f.Format.Date && v.Number >= 1 {
		f.Value.Kind, f.Value.Text = Date, m.dateText(v.Number)
	}
	return f
}

// figure returns a cell as it is to be shown: labelled, and without a value if it cannot be trusted.
func (s *state) figure(at Address) Figure {
	f := s.trusted(at)
	f.Cell = s.model.cellName(at)
	f.Label = s.model.label(at)
	return f
}

func (s *state) trusted(at Address) Figure {
	f := s.model.figure(s.cell(at), at, s.value(at))
	f.Problem = s.problem(at)
	if f.Problem == "" && f.Value.Kind == Error {
		f.Problem = "It gives the error " + f.Value.Text + "."
	}
	if f.Problem != "" {
		f.Value = Value{}
	}
	return f
}

// String writes the value for a reader: a percentage as one, and any other number
// to two decimals, or to four digits if it is small.
func (f Figure) String() string {
	const longest = 80
	switch {
	case f.Problem != "":
		return "unknown"
	case f.Value.Kind != Number:
		return untrusted.Line(f.Value.String(), longest)
	case f.Format.Percent:
		return rounded(f.Value.Number*100) + "%"
	}
	return rounded(f.Value.Number)
}

// Typed writes the value in full, as a Change would give it.
func (f Figure) Typed() string {
	if f.Value.Kind == Number && f.Format.Percent {
		return NumberValue(f.Value.Number*100).String() + "%"
	}
	return f.Value.String()
}

func rounded(number float64) string {
	decimals := 2
	if size := math.Abs(number); size < 10 && size > 1e-9 {
		decimals = 3 - int(math.Floor(math.Log10(size)))
	}
	text := strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(number, 'f', decimals, 64), "0"), ".")
	if text == "-0" {
		return "0"
	}
	return text
}

// Was returns the output's baseline as a figure.
func (o Output) Was() Figure {
	f := o.Figure
	f.Value, f.Problem = o.Baseline, ""
	return f
}

// Difference returns the scenario's number less the baseline's. Its Value is Empty unless both are numbers.
func (o Output) Difference() Figure {
	f := o.Figure
	f.Value, f.Problem = Value{}, ""
	if o.Value.Kind == Number && o.Baseline.Kind == Number {
		f.Value = NumberValue(o.Value.Number - o.Baseline.Number)
	}
	if o.Value.near(o.Baseline, 0, 1e-13) && o.Value.Kind == Number {
		f.Value = NumberValue(0)
	}
	return f
}
