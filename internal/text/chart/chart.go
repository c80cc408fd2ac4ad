// Package chart lays out line, bar, stacked, waterfall and cohort charts. One layout, a Drawing,
// serves the page as SVG, mail and Word as PNG, and the PDF as vectors, so they look alike.
package chart

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A Kind is a way of drawing.
type Kind string

// The kinds of chart.
const (
	Line      Kind = "line"
	Bar       Kind = "bar"       // the series side by side
	Stacked   Kind = "stacked"   // the series on top of each other
	Waterfall Kind = "waterfall" // one series: a balance, the changes to it, and the balance that they lead to
	Cohort    Kind = "cohort"    // a shaded grid, with a row for each series and a column for each label
)

const (
	maxSeries  = 6
	maxPoints  = 200
	maxCohorts = 60 // rows, and also columns
)

// A Chart is the Data of a source of kind Chart.
type Chart struct {
	Kind  Kind   `json:"kind"`
	Title string `json:"title"`
	Note  string `json:"note,omitempty"` // where the figures are from
	// Unit is a currency's code or sign, "%", or a word such as "months". With "%", 12.5 is 12.5%.
	Unit   string   `json:"unit,omitempty"`
	Labels []string `json:"labels"`
	Series []Series `json:"series"`
	// ForecastFrom is the first label whose values are forecast.
	ForecastFrom string `json:"forecast_from,omitempty"`
	// Totals are the positions of a waterfall's balances. By default they are the first and the last.
	Totals []int `json:"totals,omitempty"`
	// Lead is the colour of the first series, such as a company's own. Zero gives the usual blue.
	Lead Colour `json:"-"`
}

// A Series has a value, or nil, for each label.
type Series struct {
	Name   string     `json:"name"`
	Values []*float64 `json:"values"`
	// Forecast marks a whole series as a budget, a plan or a forecast.
	Forecast bool `json:"forecast,omitempty"`
	// Links has the path within the app that each value opens in the SVG, if any. It is never stored.
	Links []string `json:"-"`
}

// Decode reads what Encode wrote.
func Decode(data []byte) (Chart, error) {
	var c Chart
	if err := json.Unmarshal(data, &c); err != nil {
		return Chart{}, fmt.Errorf("read a chart: %w", err)
	}
	return c, c.Check()
}

// Encode returns the chart as a source's Data.
func (c Chart) Encode() json.RawMessage {
	data, _ := json.Marshal(c) // Check has ruled out numbers that do not encode
	return data
}

// Check returns a fault if the chart cannot be drawn. Such a chart is drawn as its title alone.
func (c Chart) Check() error {
	switch {
	case !slices.Contains([]Kind{Line, Bar, Stacked, Waterfall, Cohort}, c.Kind):
		return fault.Invalid("The kind of chart must be line, bar, stacked, waterfall or cohort.")
	case c.Kind == Cohort && (len(c.Series) > maxCohorts || len(c.Labels) > maxCohorts):
		return fault.Invalid("A cohort grid holds at most %d cohorts and as many periods. Group by quarter.",
			maxCohorts)
	case c.Kind == Waterfall && len(c.Series) != 1:
		return fault.Invalid("A waterfall needs a column of labels and one column of numbers.")
	case len(c.Series) == 0, len(c.Labels) == 0, len(c.Labels) > maxPoints,
		c.Kind != Cohort && len(c.Series) > maxSeries:
		return fault.Invalid("A chart needs 1 to %d rows, with a column of labels and 1 to %d columns of numbers.",
			maxPoints, maxSeries)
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

// Summary says in words what the chart shows, for those who cannot see it.
func (c Chart) Summary() string {
	if len(c.Labels) == 0 || len(c.Series) == 0 {
		return "An empty chart."
	}
	names := make([]string, len(c.Series))
	for i, s := range c.Series {
		names[i] = Readable(s.Name)
	}
	if c.Kind == Cohort {
		return fmt.Sprintf("A grid of cohorts, from %s to %s.", names[0], names[len(names)-1])
	}
	first, last := c.Labels[0], c.Labels[len(c.Labels)-1]
	summary := fmt.Sprintf("A %s chart of %s, from %s to %s.", c.Kind, strings.Join(names, " and "), first, last)
	if c.FirstForecast() < len(c.Labels) {
		summary += " It is a forecast from " + c.ForecastFrom + " on."
	}
	return summary
}

// FirstForecast returns the position of ForecastFrom, or the number of labels if there is none.
func (c Chart) FirstForecast() int {
	at := slices.Index(c.Labels, c.ForecastFrom)
	if at < 0 || c.ForecastFrom == "" {
		return len(c.Labels)
	}
	return at
}

// IsForecast reports whether a series' value at a position is other than actual.
func (c Chart) IsForecast(series, position int) bool {
	return c.Series[series].Forecast || position >= c.FirstForecast()
}

// IsTotal reports whether a waterfall's value is a balance, and not a change.
func (c Chart) IsTotal(position int) bool {
	if c.Totals == nil {
		return position == 0 || position == len(c.Labels)-1
	}
	return slices.Contains(c.Totals, position)
}
