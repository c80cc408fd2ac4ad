package sqlflow

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Column says where the values of one column of the result come from.
type Column struct {
	Reads     []string // the names that it reads, other than aliases and SQL's own words
	Constants []string // the numbers that it computes with, as plain decimals
	Texts     []string // the strings that it may print
	Filters   []string // the strings that choose its rows by equality or LIKE, in it or in a WHERE
	Computes  bool     // it does arithmetic
	Adds      bool     // it sums or averages rows
	Counts    bool     // it counts rows
}

// Column describes the result's column that has this position and name.
func (s *Statement) Column(position int, name string) Column {
	var c Column
	followed := map[string]bool{}
	for _, list := range s.outer {
		if position < len(list) && !slices.ContainsFunc(list, s.isStar) {
			s.follow(&c, list[position], followed)
		} else {
			for _, expression := range s.results[strings.ToLower(name)] {
				s.follow(&c, expression, followed)
			}
			s.followName(&c, strings.ToLower(name), followed)
			s.followUnnamed(&c, name, followed)
		}
	}
	for i, t := range s.tokens {
		if !s.listed[i] && t[0] == '\'' && s.chooses(i) {
			add(&c.Filters, text(t))
		}
	}
	return c
}

// Mentions reports whether any name in the statement holds one of the parts.
func (s *Statement) Mentions(parts ...string) bool {
	return slices.ContainsFunc(s.tokens, func(t string) bool {
		return isName(t) && slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(t, part) })
	})
}

func (s *Statement) isStar(item span) bool { return s.word(item.to-1) == "*" }

// followUnnamed follows a column that has no alias, which SQLite names by the text of its expression.
func (s *Statement) followUnnamed(c *Column, name string, followed map[string]bool) {
	named := Parse(name)
	if len(named.tokens) == 0 || len(named.tokens) == 1 && isName(named.tokens[0]) {
		return
	}
	for i := range s.tokens {
		end := i + len(named.tokens)
		if end <= len(s.tokens) && slices.Equal(s.tokens[i:end], named.tokens) {
			s.follow(c, span{i, end}, followed)
		}
	}
}

func (s *Statement) followName(c *Column, name string, followed map[string]bool) {
	if followed[name] {
		if slices.ContainsFunc(s.definitions[name], func(e span) bool { return s.reads(e, name) }) {
			add(&c.Reads, name) // as in "round(cash) AS cash"
		}
		return
	}
	followed[name] = true
	if len(s.definitions[name]) == 0 {
		add(&c.Reads, name)
	}
	for _, expression := range s.definitions[name] {
		s.follow(c, expression, followed)
	}
}

func (s *Statement) reads(expression span, name string) bool {
	return slices.ContainsFunc(s.tokens[expression.from:expression.to], func(t string) bool {
		return unquote(t) == name
	})
}

var keywords = strings.Fields(`select distinct from where case when then else end and or not is null in like
	between as over partition by order asc desc rows range preceding following unbounded current row real
	integer text filter limit`)

func (s *Statement) follow(c *Column, expression span, followed map[string]bool) {
	for i := expression.from; i < expression.to; i++ {
		t := s.tokens[i]
		n, isNumber := numberOf(t)
		switch {
		case isNumber && !s.steers(i):
			add(&c.Constants, strconv.FormatFloat(n, 'f', -1, 64))
		case t[0] == '\'' && s.chooses(i):
			add(&c.Filters, text(t))
		case t[0] == '\'' && !s.steers(i):
			c.addText(text(t))
		case len(t) == 1 && strings.Contains("+-*/%", t):
			c.Computes = c.Computes || s.word(i-1) != "(" && i > expression.from
		case s.word(i+1) == "(":
			c.Adds = c.Adds || t == "sum" || t == "total" || t == "avg"
			c.Counts = c.Counts || t == "count"
		case isName(t) && s.word(i+1) != "." && !slices.Contains(keywords, t):
			s.followName(c, unquote(t), followed)
		}
	}
}

var (
	digitsInText = regexp.MustCompile(`\d[\d,]*(\.\d+)?`)
	dateOrFormat = regexp.MustCompile(`^(\d{4}-\d\d|-\d\d$|[-+]\d+ (day|month|year))|%[,.\d]*[dfsYm]`)
)

// addText records a string that can be printed. Digits in it are constants like any other.
func (c *Column) addText(printed string) {
	add(&c.Texts, printed)
	if dateOrFormat.MatchString(printed) {
		return
	}
	for _, digits := range digitsInText.FindAllString(printed, -1) {
		add(&c.Constants, strings.ReplaceAll(digits, ",", ""))
	}
}

// call returns the word before the bracket that holds a token, and how many commas come before the token in it.
func (s *Statement) call(i int) (name string, argument int) {
	depth := 0
	for i--; i >= 0; i-- {
		switch t := s.tokens[i]; {
		case t == ")":
			depth++
		case t == "(" && depth > 0:
			depth--
		case t == "(":
			return s.word(i - 1), argument
		case t == "," && depth == 0:
			argument++
		}
	}
	return "", 0
}

// chooses reports whether a string picks the rows that have it.
func (s *Statement) chooses(i int) bool {
	before := s.word(i - 1)
	if before == "=" || before == "==" || before == "when" {
		return true
	}
	if before == "like" {
		return s.word(i-2) != "not"
	}
	name, argument := s.call(i)
	return name == "in" && s.word(i-2*argument-3) != "not"
}

// steers reports whether a constant only picks rows or says how to round, and so cannot reach the result.
func (s *Statement) steers(i int) bool {
	before, after := s.word(i-1), s.word(i+1)
	name, argument := s.call(i)
	switch {
	case strings.ContainsAny(before, "<>=") && before[0] != '\'':
		return true
	case slices.Contains([]string{"limit", "offset", "by", "between", "like", "when"}, before):
		return true
	case before == "and" && s.word(i-3) == "between", after == "preceding", after == "following":
		return true
	case name == "lag" || name == "lead":
		return argument == 1
	}
	return name == "in" || argument > 0 && slices.Contains([]string{"round", "substr", "date", "nullif"}, name)
}

func text(token string) string { return strings.ReplaceAll(strings.Trim(token, "'"), "''", "'") }

func add(list *[]string, item string) {
	if !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}
