// Package chart draws line and bar charts from one layout: as SVG that is safe to
// put inside a page, and as PNG for documents.
package chart

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// A Kind is a way of drawing.
type Kind string

// The kinds of chart.
const (
	Line Kind = "line"
	Bar  Kind = "bar"
)

const (
	maxSeries = 6
	maxPoints = 200
)

// A Chart is the Data of a source of kind Chart.
type Chart struct {
	Kind   Kind     `json:"kind"`
	Title  string   `json:"title"`
	Note   string   `json:"note,omitempty"` // where the figures are from
	Labels []string `json:"labels"`
	Series []Series `json:"series"`
}

// A Series has a value, or nil, for each label.
type Series struct {
	Name   string     `json:"name"`
	Values []*float64 `json:"values"`
}

// New makes a chart of a query's result, whose first column is the labels. Its errors are faults.
func New(kind Kind, title string, columns []string, rows [][]string) (Chart, error) {
	c := Chart{Kind: cmp.Or(kind, Line), Title: cmp.Or(untrusted.Line(title, 120), "Chart")}
	for _, row := range rows {
		c.Labels = append(c.Labels, row[0])
	}
	for i := 1; i < len(columns); i++ {
		s := Series{Name: columns[i], Values: make([]*float64, len(rows))}
		for r, row := range rows {
			if row[i] == "" {
				continue
			}
			v, err := strconv.ParseFloat(row[i], 64)
			if err != nil {
				return Chart{}, fault.Invalid("The column %q is not numbers. Select the labels first, and after them only numbers.", s.Name)
			}
			s.Values[r] = &v
		}
		c.Series = append(c.Series, s)
	}
	return c, c.check()
}

// Decode reads what Encode wrote.
func Decode(data []byte) (Chart, error) {
	var c Chart
	if err := json.Unmarshal(data, &c); err != nil {
		return Chart{}, fmt.Errorf("read a chart: %w", err)
	}
	return c, c.check()
}

func (c Chart) check() error {
	if c.Kind != Line && c.Kind != Bar {
		return fault.Invalid("The kind of chart must be line or bar.")
	}
	if len(c.Series) == 0 || len(c.Series) > maxSeries || len(c.Labels) == 0 || len(c.Labels) > maxPoints {
		return fault.Invalid("A chart needs 1 to %d rows, with a column of labels and 1 to %d columns of numbers.", maxPoints, maxSeries)
	}
	for _, s := range c.Series {
		drawable := len(s.Values) == len(c.Labels)
		for _, v := range s.Values {
			drawable = drawable && (v == nil || math.Abs(*v) < 1e18)
		}
		if !drawable {
			return fault.Invalid("The column %q has numbers that cannot be drawn.", s.Name)
		}
	}
	return nil
}

// Encode returns the chart as a source's Data.
func (c Chart) Encode() json.RawMessage {
	data, _ := json.Marshal(c) // check has ruled out numbers that do not encode
	return data
}

// Summary says in words what the chart shows, for those who cannot see it.
func (c Chart) Summary() string {
	names := make([]string, len(c.Series))
	for i, s := range c.Series {
		names[i] = s.Name
	}
	return fmt.Sprintf("A %s chart of %s, from %s to %s.", c.Kind, strings.Join(names, " and "), c.Labels[0], c.Labels[len(c.Labels)-1])
}
