package table

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
)

var sqlToken = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|'(?:[^']|'')*'|"(?:[^"]|"")*"|` + "`[^`]*`" + `|\[[^\]]*\]|\d*\.\d+(?:[eE][-+]?\d+)?|\d+[eE][-+]\d+|[\pL\pN\pM_]+|[<>!=]+|\S`)

// A statement is a model's SQL cut into tokens. SQLite does the parsing: this
// only finds the names in it.
type statement struct {
	text   string
	tokens []string
	starts []int
}

func parse(sql string) statement {
	s := statement{text: sql}
	for _, span := range sqlToken.FindAllStringIndex(sql, -1) {
		if t := sql[span[0]:span[1]]; !strings.HasPrefix(t, "--") && !strings.HasPrefix(t, "/*") {
			s.tokens, s.starts = append(s.tokens, t), append(s.starts, span[0])
		}
	}
	for len(s.tokens) > 0 && s.tokens[len(s.tokens)-1] == ";" {
		s.tokens = s.tokens[:len(s.tokens)-1]
	}
	return s
}

// word returns a token in lower case, or nothing beyond either end.
func (s statement) word(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return strings.ToLower(s.tokens[i])
}

// names returns every token as the table or column that it might name.
func (s statement) names() []string {
	var names []string
	for _, t := range s.tokens {
		if name := nameOf(t); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func nameOf(token string) string {
	lower := strings.ToLower(token)
	for _, extension := range []string{`.csv"`, `.tsv"`, `.xlsx"`} {
		lower = strings.TrimSuffix(lower, extension)
	}
	return grid.Name(lower)
}

// asksForSchema recognises the ways in which models ask what tables there are.
func (s statement) asksForSchema() bool {
	if slices.Contains([]string{"", "show", "describe", "desc", "."}, s.word(0)) || (s.word(0) == "pragma" && strings.HasPrefix(s.word(1), "table_")) {
		return true
	}
	return slices.ContainsFunc(s.names(), func(name string) bool {
		return slices.Contains([]string{"sqlite_master", "sqlite_schema", "information_schema", "pragma_table_info"}, name)
	})
}

// check makes sure that the statement is one SELECT, which can be put in brackets and stays there.
func (s statement) check() error {
	if !slices.Contains([]string{"select", "with", "values"}, s.word(0)) || slices.Contains(s.tokens, ";") {
		return errReadOnly
	}
	depth := 0
	for _, t := range s.tokens {
		switch t {
		case "(":
			depth++
		case ")":
			depth--
		case "$", "@", ":", "#", "?":
			return fault.Invalid("SQLite takes no %s here. Write plain numbers, and CAST(x AS REAL) for a cast.", t)
		}
		if depth < 0 {
			break
		}
	}
	if depth != 0 {
		return fault.Invalid("The query's brackets do not match.")
	}
	return nil
}

// rewrite lets a heading in quotes stand for its column, and a table's name start
// with a digit. It swaps double quotes for backticks, since SQLite would take a
// misspelt name in double quotes for a string, and sum it to zero.
func (s statement) rewrite(tables []table) string {
	known := map[string]string{}
	for _, t := range tables {
		for _, c := range t.Columns {
			known[grid.Name(c.Heading)] = c.Name
		}
	}
	for _, t := range tables {
		for _, c := range t.Columns {
			known[grid.Name(c.Name)] = c.Name
		}
		known[t.name], known[t.alias] = t.name, t.alias
	}
	delete(known, "")
	lettered := byLetter(tables)
	var b strings.Builder
	done := 0
	for i, t := range s.tokens {
		b.WriteString(s.text[done:s.starts[i]])
		done = s.starts[i] + len(t)
		name, ok := known[nameOf(t)]
		switch quoted := len(t) > 1 && strings.ContainsAny(t[:1], "\"`["); {
		case ok && (quoted || (t[0] >= '0' && t[0] <= '9' && (!isConstant(t) || s.word(i-1) == "from"))):
			t = quote(name)
		case !ok && lettered[nameOf(t)] != "" && t[0] != '\'':
			t = quote(lettered[nameOf(t)])
		case quoted:
			t = quote(t[1 : len(t)-1])
		}
		b.WriteString(t)
	}
	return b.String()
}

// byLetter returns the columns' names by their letters in the sheet, as in column_b,
// which stay the same when a heading changes with the month. A letter that two tables use differently has none.
func byLetter(tables []table) map[string]string {
	names := map[string]string{}
	for _, t := range tables {
		for _, c := range t.Columns {
			if c.Index < 0 || c.Heading == "" {
				continue
			}
			letter := "column_" + strings.ToLower(extract.ColumnName(c.Index))
			if earlier, seen := names[letter]; seen && earlier != c.Name {
				c.Name = ""
			}
			names[letter] = c.Name
		}
	}
	return names
}

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// isConstant reports whether SQLite reads a token that begins with a digit as a number.
func isConstant(token string) bool {
	_, notWhole := strconv.ParseInt(token, 0, 64)
	_, notDecimal := strconv.ParseFloat(token, 64)
	return notWhole == nil || notDecimal == nil
}
