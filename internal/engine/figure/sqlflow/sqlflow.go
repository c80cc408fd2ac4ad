// Package sqlflow works out what can reach each column of a SELECT's result: which columns
// of the tables, and which constants. It reads the statement's shape and nothing more, and
// where two things share a name it takes both, so it may name too much but never too little.
package sqlflow

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var token = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|'(?:[^']|'')*'|"(?:[^"]|"")*"|` + "`[^`]*`" +
	`|\[[^\]]*\]|\d*\.\d+(?:[eE][-+]?\d+)?|\d+[eE][-+]\d+|[\pL\pN\pM_]+|[<>!=]+|\|\||\S`)

// A span is a run of tokens, without the one at its end.
type span struct{ from, to int }

// A Statement is one parsed SELECT.
type Statement struct {
	tokens      []string          // in lower case, except for strings
	closing     map[int]int       // for each opening bracket, the one that closes it
	definitions map[string][]span // the expressions that each alias stands for
	results     map[string][]span // likewise for the aliases of the result, which no expression can use
	outer       [][]span          // the select lists that give the result; a UNION has several
	listed      []bool            // for each token, whether it is in a select list
}

// Parse reads a statement that SQLite has accepted.
func Parse(sql string) *Statement {
	s := &Statement{closing: map[int]int{}, definitions: map[string][]span{}, results: map[string][]span{}}
	var open []int
	for _, t := range token.FindAllString(sql, -1) {
		switch {
		case strings.HasPrefix(t, "--"), strings.HasPrefix(t, "/*"), t == ";":
			continue
		case t == "(":
			open = append(open, len(s.tokens))
		case t == ")" && len(open) > 0:
			s.closing[open[len(open)-1]] = len(s.tokens)
			open = open[:len(open)-1]
		case t[0] != '\'':
			t = strings.ToLower(t)
		}
		s.tokens = append(s.tokens, t)
	}
	s.listed = make([]bool, len(s.tokens))
	s.outer = s.readScope(span{0, len(s.tokens)}, nil, s.results)
	return s
}

func (s *Statement) word(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.tokens[i]
}

// skip returns the position after a token, or after the whole bracket that it opens.
func (s *Statement) skip(i int) int { return max(i, s.closing[i]) + 1 }

// readScope records the aliases of a query and of those nested in it, and returns its select lists.
// The names are those that a WITH clause gives to its columns, if any.
func (s *Statement) readScope(scope span, names []string, aliases map[string][]span) (lists [][]span) {
	for i := scope.from; i < scope.to; i = s.skip(i) {
		switch s.word(i) {
		case "select":
			lists = append(lists, s.items(span{i + 1, scope.to}))
		case "values":
			for row := i + 1; s.closing[row] > 0; row = s.skip(row) + 1 {
				lists = append(lists, s.items(span{row + 1, s.closing[row]}))
			}
		case "(":
			s.readScope(span{i + 1, s.closing[i]}, s.columnNames(i), s.definitions)
		}
	}
	for _, list := range lists {
		for k, item := range list {
			name, expression := s.split(item)
			list[k] = expression
			if k >= len(names) {
				names = append(names, name)
			}
			aliases[names[k]] = append(aliases[names[k]], expression)
			position := "column" + strconv.Itoa(k+1) // SQLite's name for a column of VALUES
			aliases[position] = append(aliases[position], expression)
		}
	}
	return lists
}

// columnNames returns a and b for the bracket that follows "name(a, b) AS".
func (s *Statement) columnNames(body int) (names []string) {
	if s.word(body-1) == "materialized" {
		body--
	}
	if s.word(body-1) != "as" || s.word(body-2) != ")" {
		return nil
	}
	for i := body - 3; i >= 0 && s.word(i) != "("; i-- {
		if s.word(i) != "," {
			names = append(names, unquote(s.word(i)))
		}
	}
	slices.Reverse(names)
	return names
}

var endsList = []string{"from", "where", "group", "order", "limit", "union", "except", "intersect", "having"}

// items cuts a select list at its commas.
func (s *Statement) items(list span) (items []span) {
	start, i := list.from, list.from
	for ; i < list.to && !slices.Contains(endsList, s.word(i)); i = s.skip(i) {
		if s.word(i) == "," {
			items = append(items, span{start, i})
			start = i + 1
		}
	}
	for k := list.from; k < i; k++ {
		s.listed[k] = true
	}
	return append(items, span{start, i})
}

// split takes the alias off an item. An item without one is named by its last word.
func (s *Statement) split(item span) (name string, expression span) {
	last, before := s.word(item.to-1), s.word(item.to-2)
	switch {
	case item.to-item.from < 2:
	case before == "as":
		item.to -= 2
	case isName(last) && last != "end" && before != "distinct" && !isOperator(before):
		item.to--
	}
	return unquote(last), item
}

func isOperator(t string) bool {
	return strings.Trim(t, "+-*/%|.<>=!") == "" || t == "and" || t == "or" || t == "is" || t == "not"
}

func isName(t string) bool {
	_, isNumber := numberOf(t)
	return t != "" && t[0] != '\'' && !isNumber && !isOperator(t) && !strings.Contains("(),", t)
}

func unquote(t string) string { return strings.ToLower(strings.Trim(t, "\"`[]'")) }

func numberOf(t string) (float64, bool) {
	if t == "" || !strings.ContainsAny(t[:1], "0123456789.") {
		return 0, false
	}
	if strings.HasPrefix(t, "0x") {
		n, err := strconv.ParseInt(t, 0, 64)
		return float64(n), err == nil
	}
	n, err := strconv.ParseFloat(strings.ReplaceAll(t, "_", ""), 64)
	return n, err == nil
}
