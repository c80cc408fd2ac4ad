// Package calc is the calculate tool. It computes with fractions, so nothing is
// rounded until it is printed, except roots, logarithms and rates of return,
// which are good to 14 digits. It records which constants each step rests on.
package calc

import (
	"context"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/tool"
)

// Limits on one calculation.
const (
	maxBytes  = 8000
	maxItems  = 1200    // of a list
	maxBits   = 1 << 15 // of a numerator or denominator
	maxDepth  = 60
	maxEffort = 50_000_000 // see parser.spend
	maxOutput = 40_000
)

type args struct {
	Expression string `json:"expression"`
}

// Tool returns calculate.
func Tool() tool.Tool {
	const about = "Exact arithmetic; cite the result. One step a line: `burn = 85k*(1+4%)`, then `1.2M/burn`. " +
		"Name a source's figure in place of retyping it: `S12(\"Hosting\", \"Oct 2026\")`. " +
		"Lists such as [1, 2] and seq(1, 12) work item by item. Dates: `2027-03-01 + 3 months - 2 business days`. " +
		"Has sum avg min max round if cumsum pct_change(old, new) cagr(start, end, years) " +
		"months_between, and as in Excel networkdays eomonth npv irr xirr pmt pv fv nper."
	return tool.New("calculate", about, tool.Read, func(_ context.Context, c tool.Caller, a args) (tool.Result, error) {
		result, err := Evaluate(a.Expression, c.Fact)
		if err != nil {
			return tool.Result{}, err
		}
		return tool.Result{Sources: []source.Source{result.Source()}}, nil
	})
}

// A Result is a finished calculation.
type Result struct {
	Steps []source.Step
	Text  string // the steps, for reading
}

// Source returns the result as something to give to a model.
func (r Result) Source() source.Source {
	working := source.Working{Steps: r.Steps}
	return source.Source{Kind: source.Calculation, Title: "Calculation", Text: r.Text, Data: working.Encode()}
}

// Evaluate works through steps set apart by line breaks or semicolons. Its errors are faults.
// Without a lookup, the steps cannot name a source's figures.
func Evaluate(expression string, lookup Lookup) (Result, error) {
	if len(expression) > maxBytes {
		return Result{}, fault.TooLarge("The calculation is longer than %d characters. Split it, or use query_table.", maxBytes)
	}
	tokens, err := lex(expression)
	if err != nil {
		return Result{}, fault.Invalid("%v.", err)
	}
	p := &parser{text: expression, tokens: tokens, names: map[string]binding{}, lookup: lookup}
	var text strings.Builder
	for p.peek().kind != end {
		if p.accept(";") {
			continue
		}
		v, err := p.step()
		if err != nil {
			return Result{}, fault.Invalid("Step %d cannot be calculated: %v.", len(p.steps)+1, err)
		}
		text.WriteString(describe(p.current, v) + "\n")
		if text.Len() > maxOutput {
			return Result{}, fault.TooLarge("The results are longer than %d characters. Use shorter lists, or round them.", maxOutput)
		}
	}
	if len(p.steps) == 0 {
		return Result{}, fault.Invalid("There is nothing to calculate. Give an expression such as 1200000 / 85000.")
	}
	return Result{Steps: p.steps, Text: strings.TrimSpace(strings.Join(append(p.notes, text.String()), "\n"))}, nil
}

func describe(step source.Step, v value) string {
	parts := slices.Compact([]string{step.Formula, step.Value})
	if step.Name != "" {
		parts = slices.Insert(parts, 0, step.Name)
	}
	line := strings.Join(parts, " = ")
	if _, exact := v.format(); !exact {
		return line + " (rounded)"
	}
	if first := v.items[0]; first.date && !isList(v) {
		return line + " (a " + first.time().Weekday().String() + ")"
	}
	return line
}
