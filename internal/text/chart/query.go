package chart

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

var (
	plannedName = regexp.MustCompile(`(?i)(^|[ _(])(budget(ed)?|plan(ned)?|forecast|projected|target)($|[ _)])`)
	// tierName is a product's plan, such as "Pro plan", which is no budget.
	tierName = regexp.MustCompile(`(?i)(free|starter|basic|pro|team|business|enterprise|annual|monthly)[ _]plan`)
)

// New makes a chart of a query's result, whose first column is the labels. A cohort grid takes
// three columns instead: the cohort, the period and the value. Its errors are faults.
func New(kind Kind, title string, columns []string, rows [][]string) (Chart, error) {
	c := Chart{Kind: cmp.Or(kind, Line), Title: cmp.Or(untrusted.Line(title, 120), "Chart")}
	read := c.readColumns
	if kind == Cohort {
		read = c.readCohorts
	}
	if err := read(columns, rows); err != nil {
		return Chart{}, err
	}
	if err := c.Check(); err != nil {
		return Chart{}, err
	}
	if kind == Waterfall {
		if err := c.findTotals(); err != nil {
			return Chart{}, err
		}
	}
	return c, nil
}

// Draws reports whether the chart's labels and values are those of a query's result.
func (c Chart) Draws(columns []string, rows [][]string) bool {
	again, err := New(c.Kind, c.Title, columns, rows)
	sameValue := func(a, b *float64) bool { return a == b || a != nil && b != nil && *a == *b }
	sameSeries := func(a, b Series) bool { return a.Name == b.Name && slices.EqualFunc(a.Values, b.Values, sameValue) }
	return err == nil && slices.Equal(c.Labels, again.Labels) && slices.EqualFunc(c.Series, again.Series, sameSeries)
}

// readValue gives nil for an empty cell.
func readValue(column, text string) (*float64, error) {
	if text == "" {
		return nil, nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil, fault.Invalid("The column %q is not numbers. Select the labels first, and after them only numbers.",
			column)
	}
	return &value, nil
}

func (c *Chart) readColumns(columns []string, rows [][]string) error {
	for _, row := range rows {
		c.Labels = append(c.Labels, row[0])
	}
	for i := 1; i < len(columns); i++ {
		s := Series{Name: columns[i]}
		s.Forecast = plannedName.MatchString(s.Name) && !tierName.MatchString(s.Name)
		for _, row := range rows {
			value, err := readValue(s.Name, row[i])
			if err != nil {
				return err
			}
			s.Values = append(s.Values, value)
		}
		c.Series = append(c.Series, s)
	}
	return nil
}

func (c *Chart) readCohorts(columns []string, rows [][]string) error {
	if len(columns) != 3 {
		return fault.Invalid("A cohort grid needs three columns: the cohort, the period and the value.")
	}
	for _, row := range rows {
		if !slices.Contains(c.Labels, row[1]) {
			c.Labels = append(c.Labels, row[1])
		}
	}
	// Periods that are counted, or written as 2026-10, have an order whatever that of the rows.
	if !slices.ContainsFunc(c.Labels, func(label string) bool { return !countOrMonth.MatchString(label) }) {
		slices.SortFunc(c.Labels, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	}
	for _, row := range rows {
		value, err := readValue(columns[2], row[2])
		if err != nil {
			return err
		}
		at := slices.IndexFunc(c.Series, func(s Series) bool { return s.Name == row[0] })
		if at < 0 {
			at = len(c.Series)
			c.Series = append(c.Series, Series{Name: row[0], Values: make([]*float64, len(c.Labels))})
		}
		cell := &c.Series[at].Values[slices.Index(c.Labels, row[1])]
		if *cell != nil {
			return fault.Invalid("The cohort %q has two values for %q. Group by cohort and period.", row[0], row[1])
		}
		*cell = value
	}
	return nil
}

var countOrMonth = regexp.MustCompile(`^\d+(-\d\d)?$`)

// findTotals takes each value that equals the running balance for a subtotal. It refuses
// a waterfall that does not add up, since its last bar would float free of the others.
func (c *Chart) findTotals() error {
	var balance, value float64
	for i, v := range c.Series[0].Values {
		value = 0
		if v != nil {
			value = *v
		}
		last := i == len(c.Labels)-1
		followsChange := !slices.Contains(c.Totals, i-1)
		matches := math.Abs(value-balance) <= 0.0005*math.Abs(balance)+1e-6
		switch {
		case i == 0, matches && (last || followsChange):
			c.Totals = append(c.Totals, i)
			balance = value
		case last:
			return fault.Invalid("The waterfall does not add up: its rows lead to %.2f, but the last is %.2f. "+
				"Give the opening balance, each change with its sign, and the closing balance.", balance, value)
		default:
			balance += value
		}
	}
	return nil
}
