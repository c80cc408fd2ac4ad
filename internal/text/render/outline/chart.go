package outline

import "github.com/cabinet/cabinet/internal/text/chart"

// ChartTable returns a chart's values as a table: a row for each label or, in a cohort grid, for each cohort.
func ChartTable(c *chart.Chart) *Table {
	rows := [][][]Span{{Text(c.UnitCaption())}}
	for _, s := range c.Series {
		rows[0] = append(rows[0], Text(chart.Readable(s.Name)))
	}
	write := c.Aligned(c.Exact)
	for i, label := range c.Labels {
		row := [][]Span{Text(chartLabel(c, i, label))}
		for _, s := range c.Series {
			var cell []Span
			if value := s.Values[i]; value != nil {
				cell = Text(write(*value))
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	if c.Kind == chart.Cohort {
		rows = transpose(rows)
	}
	t := &Table{Rows: rows, Right: make([]bool, len(rows[0]))}
	for column := 1; column < len(t.Right); column++ {
		t.Right[column] = true
	}
	return t
}

// chartLabel returns a label for a table, where no dashed line can tell that its values are forecast.
func chartLabel(c *chart.Chart, position int, label string) string {
	if position >= c.FirstForecast() {
		return chart.Readable(label) + " (forecast)"
	}
	return chart.Readable(label)
}

func transpose(rows [][][]Span) [][][]Span {
	turned := make([][][]Span, len(rows[0]))
	for _, row := range rows {
		for column, cell := range row {
			turned[column] = append(turned[column], cell)
		}
	}
	return turned
}
