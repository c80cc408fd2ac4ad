package proof

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/source"
)

var (
	aggregating = regexp.MustCompile(`(?i)\b(?:sum|total|avg|count|min|max)\s*\(`)
	// selective matches an aggregate that takes only some of its group's rows, or rows beyond them.
	selective   = regexp.MustCompile(`(?i)\b(?:case|filter|iif|over|select)\b`)
	selectParts = regexp.MustCompile(`(?is)^(.*?)\bselect\b(.*?)\bfrom\b(.*?)(?:\b(?:group\s+by|having|order\s+by|limit)\b|;|$)`)
	compound    = regexp.MustCompile(`(?i)\b(?:union|intersect|except|distinct)\b`)
)

// Aggregates reports whether a query adds up, averages or counts rows.
func Aggregates(sql string) bool { return aggregating.MatchString(sql) }

// A Total is one value of a query's result that was computed over rows. It gives the queries that count and list those.
type Total struct {
	work   source.Working
	row    []string
	before string   // any WITH clause
	items  []string // what is selected
	from   string   // the tables and the conditions
	rest   string   // the grouping and the order
}

// TotalOf finds a fact in the result of a query. It reports false if the rows behind it cannot be told for certain.
func TotalOf(work source.Working, fact source.Fact) (Total, bool) {
	outer := outerOnly(work.SQL)
	at := selectParts.FindStringSubmatchIndex(outer)
	column := slices.Index(work.Columns, fact.Column)
	if at == nil || column < 0 || compound.MatchString(outer) {
		return Total{}, false
	}
	t := Total{work: work, before: work.SQL[:at[3]], from: work.SQL[at[6]:at[7]], rest: work.SQL[at[7]:]}
	start := at[4]
	for item := range strings.SplitSeq(outer[at[4]:at[5]], ",") {
		t.items, start = append(t.items, work.SQL[start:start+len(item)]), start+len(item)+len(",")
	}
	if len(t.items) != len(work.Columns) || !Aggregates(t.items[column]) || selective.MatchString(t.items[column]) {
		return Total{}, false
	}
	rows := slices.DeleteFunc(slices.Clone(work.Rows), func(row []string) bool { return !isValueOf(row[column], fact) })
	if len(rows) != 1 {
		return Total{}, false
	}
	t.row = rows[0]
	return t, true
}

func isValueOf(cell string, fact source.Fact) bool {
	got, cellErr := strconv.ParseFloat(cell, 64)
	want, factErr := strconv.ParseFloat(fact.Value, 64)
	if cellErr != nil || factErr != nil {
		return cell == fact.Value
	}
	return math.Abs(got*math.Pow10(fact.Scale)-want) <= 1e-9*math.Abs(want)
}

// outerOnly blanks whatever a query has inside brackets or quotes, and keeps every position.
func outerOnly(sql string) string {
	outer := []byte(sql)
	depth, quote := 0, byte(0)
	for i, c := range outer {
		wasInside := depth > 0 || quote != 0
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case c == '\'' || c == '"':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
		if wasInside {
			outer[i] = ' '
		}
	}
	return string(outer)
}

// CountSQL returns the query with one more column, which counts each group's rows.
func (t Total) CountSQL() string {
	return t.before + "SELECT" + strings.Join(t.items, ",") + ", COUNT(*) FROM" + t.from + t.rest
}

// CountIn reads the total's count from the result of CountSQL. It is 0 if the total is no longer what it was.
func (t Total) CountIn(result source.Working) int {
	for _, row := range result.Rows {
		if len(row) == len(t.row)+1 && slices.Equal(row[:len(t.row)], t.row) {
			count, _ := strconv.Atoi(row[len(t.row)]) // SQLite's counts are integers
			return count
		}
	}
	return 0
}

// RowsSQL returns the query for the total's rows, and how many of its first columns only serve to choose them.
func (t Total) RowsSQL() (sql string, extra int) {
	var items []string
	conditions := []string{"TRUE"}
	for i, item := range t.items {
		if Aggregates(item) {
			continue
		}
		name, value := strings.ReplaceAll(t.work.Columns[i], `"`, `""`), strings.ReplaceAll(t.row[i], "'", "''")
		items = append(items, item)
		conditions = append(conditions, fmt.Sprintf(`COALESCE(CAST("%s" AS TEXT), '') = '%s'`, name, value))
	}
	selected, chosen := strings.Join(append(items, " *"), ","), strings.Join(conditions, " AND ")
	return fmt.Sprintf("%sSELECT * FROM (SELECT%s FROM%s\n) WHERE %s", t.before, selected, t.from, chosen), len(items)
}
