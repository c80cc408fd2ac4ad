package table

import (
	"slices"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/grid"
)

// refuseTextSums refuses arithmetic on a column of text. SQLite would take the digits that each
// cell starts with, so that "1.234,50 Stk" counted as 1.234, and say nothing.
func (s statement) refuseTextSums(tables []table) error {
	texts := s.textColumns(tables)
	var calls []string // what each open bracket belongs to
	for i, token := range s.tokens {
		switch token {
		case "(":
			calls = append(calls, s.word(i-1))
		case ")":
			calls = calls[:max(0, len(calls)-1)]
		}
		c, isText := texts[nameOf(token)]
		if !isText || token[0] == '\'' || s.word(i+1) == "(" || s.word(i+1) == "." {
			continue
		}
		if s.computesWith(i, calls) {
			return fault.Invalid("The column %s is text, because cells such as %s are not numbers, so a sum of it "+
				"would be wrong. Select its rows to see them, and convert them with replace() and CAST, "+
				"or ask for a file with plain numbers there.", c.Name, c.NotNumber)
		}
	}
	return nil
}

// textColumns returns the columns that cannot be summed, by every name that the statement has for them.
func (s statement) textColumns(tables []table) map[string]grid.Column {
	texts := map[string]grid.Column{}
	for _, t := range tables {
		for _, c := range t.Columns {
			if c.NotNumber != "" {
				texts[grid.Name(c.Name)] = c
			}
		}
	}
	for _, t := range tables {
		for _, c := range t.Columns {
			if c.Type == grid.Number {
				delete(texts, grid.Name(c.Name)) // it may be this one that is meant
			}
		}
	}
	for i := range s.tokens {
		if s.word(i) != "as" || i+1 == len(s.tokens) || isNumericType(s.word(i+1)) {
			continue
		}
		alias := nameOf(s.tokens[i+1])
		c, isText := texts[nameOf(s.word(i-1))]
		if isText && slices.Contains([]string{"select", ",", "."}, s.word(i-2)) {
			texts[alias] = c
		} else {
			delete(texts, alias)
		}
	}
	return texts
}

func isNumericType(word string) bool {
	return slices.Contains([]string{"real", "integer", "int", "numeric", "decimal", "float", "double"}, word)
}

// computesWith reports whether the name at a token is used as a number, inside some calls.
func (s statement) computesWith(i int, calls []string) bool {
	before, after := s.word(i-1), s.word(i+1)
	if before == "." {
		before = s.word(i - 3)
	}
	operators := []string{"+", "-", "*", "/"}
	if slices.Contains(operators, before) || slices.Contains(operators, after) {
		return true
	}
	if after == "as" {
		return isNumericType(s.word(i + 2))
	}
	isValue := slices.Contains([]string{"(", ",", "distinct", "then", "else"}, before) &&
		slices.Contains([]string{")", ",", "when", "else", "end"}, after)
	// These pass their argument on as it is.
	passing := []string{"", "(", "coalesce", "ifnull", "iif", "nullif"}
	for _, call := range slices.Backward(calls) {
		if !slices.Contains(passing, call) {
			return isValue && slices.Contains([]string{"sum", "total", "avg", "abs", "round"}, call)
		}
	}
	return false
}
