package pptx

import (
	"errors"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/text/chart"
)

// A series is a column of a chart's workbook, and how it is drawn.
type series struct {
	name     string
	values   []*float64
	colour   chart.Colour
	forecast bool
	unseen   bool           // it only lifts other bars, or carries captions
	points   map[int]point  // those that look unlike the rest
	captions map[int]string // by position
}

type point struct {
	colour   chart.Colour
	forecast bool
}

func labelsOf(c *chart.Chart) (labels []string) {
	for _, label := range c.Labels {
		labels = append(labels, chart.Readable(label))
	}
	return labels
}

// mostCaptions is how many bars can carry their values across a slide.
const mostCaptions = 18

func seriesOf(c *chart.Chart) (all []series) {
	if c.Kind == chart.Waterfall {
		return append(waterfall(c), captionSeries(c))
	}
	for k, s := range c.Series {
		one := series{name: chart.Readable(s.Name), values: s.Values, colour: c.SeriesColour(k), forecast: s.Forecast}
		one.points, one.captions = map[int]point{}, map[int]string{}
		for i, value := range s.Values {
			if i >= c.FirstForecast() {
				one.points[i] = point{one.colour, true}
			}
			endsLine := c.Kind == chart.Line && c.Ends(k, i)
			topsBar := c.Kind == chart.Bar && len(c.Labels)*len(c.Series) <= mostCaptions
			if value != nil && (endsLine || topsBar) {
				one.captions[i] = c.Short(*value)
			}
		}
		all = append(all, one)
	}
	if c.Kind == chart.Line {
		all = splitForecasts(all, c.FirstForecast())
	}
	if c.Kind == chart.Stacked {
		all = append(all, captionSeries(c))
	}
	return all
}

// splitForecasts makes the forecast part of each line a series of its own, since not every program can dash
// half a line.
func splitForecasts(lines []series, first int) []series {
	all := lines
	for k, line := range lines {
		all[k].points = nil
		if line.forecast || first >= len(line.values) {
			continue
		}
		ahead := series{name: line.name + " (forecast)", colour: line.colour, forecast: true,
			captions: map[int]string{}}
		ahead.values = slices.Clone(line.values)
		clear(ahead.values[:max(first-1, 0)]) // it starts at the last actual value
		all[k].values = slices.Clone(line.values)
		clear(all[k].values[first:])
		for i, caption := range line.captions {
			if i >= first {
				ahead.captions[i] = caption
				delete(line.captions, i)
			}
		}
		all = append(all, ahead)
	}
	return all
}

// waterfall returns stacked bars on an unseen base, which every program can draw and edit.
// A change that crosses zero has a part above it and a part below.
func waterfall(c *chart.Chart) []series {
	column := func(name string) series {
		return series{name: name, values: make([]*float64, len(c.Labels)), points: map[int]point{},
			colour: c.SeriesColour(0)}
	}
	base, above, below := column("Base"), column("Above zero"), column("Below zero")
	base.unseen = true
	for _, s := range c.Spans() {
		low, high := min(s.From, s.To), max(s.From, s.To)
		base.values[s.Position] = new(max(low, 0) + min(high, 0))
		if high > 0 {
			above.values[s.Position] = new(high - max(low, 0))
			above.points[s.Position] = point{s.Colour, c.IsForecast(0, s.Position)}
		}
		if low < 0 {
			below.values[s.Position] = new(low - min(high, 0))
			below.points[s.Position] = point{s.Colour, c.IsForecast(0, s.Position)}
		}
	}
	return []series{base, above, below}
}

// captionSeries returns bars of no height that carry each stack's sum, or each change, on top of it.
func captionSeries(c *chart.Chart) series {
	s := series{name: "Captions", unseen: true, values: make([]*float64, len(c.Labels)), captions: map[int]string{}}
	for _, span := range c.Spans() {
		s.values[span.Position] = new(0.0)
		if len(c.Labels) <= mostCaptions {
			s.captions[span.Position] = c.Caption(span)
		}
	}
	return s
}

// workbook returns the file that PowerPoint opens to edit a chart's values.
func workbook(labels []string, all []series) ([]byte, error) {
	file := excelize.NewFile()
	var errs []error
	set := func(column, row int, value any) {
		cell, err := excelize.CoordinatesToCellName(column, row)
		errs = append(errs, err, file.SetCellValue("Sheet1", cell, value))
	}
	for i, label := range labels {
		set(1, i+2, label)
	}
	for k, s := range all {
		set(k+2, 1, s.name)
		for i, value := range s.values {
			if value != nil {
				set(k+2, i+2, *value)
			}
		}
	}
	data, err := file.WriteToBuffer()
	if err := errors.Join(append(errs, err, file.Close())...); err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}
