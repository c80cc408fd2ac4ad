package chart

import (
	"math"
	"slices"
	"strconv"
)

// Shade returns the ink of a cohort grid's cell, which is the stronger the higher the value.
// It stays light enough for the text on top of it.
func (c Chart) Shade() func(value float64) Ink {
	low, high := math.Inf(1), math.Inf(-1)
	for _, s := range c.Series {
		for _, v := range s.Values {
			if v != nil {
				low, high = min(low, *v), max(high, *v)
			}
		}
	}
	return func(value float64) Ink {
		share := 0.5
		if high > low {
			share = (value - low) / (high - low)
		}
		return Ink{c.SeriesColour(0), 0.06 + 0.44*share}
	}
}

// Aligned returns how a grid or a table writes the chart's values: percentages all with a decimal if one
// has it, so that they line up, and anything else as given.
func (c Chart) Aligned(otherwise func(float64) string) func(float64) string {
	fractional := func(s Series) bool {
		return slices.ContainsFunc(s.Values, func(v *float64) bool { return v != nil && *v != math.Round(*v) })
	}
	if c.Unit != "%" || !slices.ContainsFunc(c.Series, fractional) {
		return otherwise
	}
	return func(value float64) string {
		return c.withUnit(value, strconv.FormatFloat(math.Round(math.Abs(value)*10)/10, 'f', 1, 64))
	}
}

// grid draws the cohorts as rows. Columns that do not fit go on in another band below.
func (l *layout) grid() {
	var names, cells []string
	write := l.Aligned(l.Short)
	for _, s := range l.Series {
		names = append(names, Readable(s.Name))
		for _, v := range s.Values {
			if v != nil {
				cells = append(cells, write(*v))
			}
		}
	}
	nameWidth := min(widest(names, labelSize)+1, l.Width*0.3)
	room := l.Width - 2*Edge - nameWidth - 8
	needed := max(widest(cells, smallSize), min(widest(l.labels, smallSize), 56)) + 6
	bands := math.Ceil(float64(len(l.labels)) / max(1, math.Floor(room/needed)))
	perBand := int(math.Ceil(float64(len(l.labels)) / bands))
	for first := 0; first < len(l.labels); first += perBand {
		b := band{first: first, end: min(first+perBand, len(l.labels)), nameWidth: nameWidth}
		b.cellWidth = min(room/float64(perBand), 96)
		l.band(b, names)
	}
}

// A band is some neighbouring columns of a cohort grid.
type band struct {
	first, end           int
	nameWidth, cellWidth float64
}

func (b band) left(position int) float64 {
	return Edge + b.nameWidth + 8 + float64(position-b.first)*b.cellWidth
}

func (l *layout) band(b band, names []string) {
	tallest := 1
	for i := b.first; i < b.end; i++ {
		lines := wrap(l.labels[i], smallSize, b.cellWidth-2)
		tallest = max(tallest, len(lines))
		for n, line := range lines {
			l.write(Point{b.left(i) + b.cellWidth/2, l.Height + 22 + float64(n*labelStep)}, line, smallSize, 0.5, soft)
		}
	}
	l.Height += 14 + float64(tallest*labelStep)

	shade, write := l.Shade(), l.Aligned(l.Short)
	for k, s := range l.Series {
		lines := wrap(names[k], labelSize, b.nameWidth)
		height := 8 + float64(max(1, len(lines))*labelStep)
		empty := true
		for i := b.first; i < b.end; i++ {
			if s.Values[i] == nil {
				continue
			}
			empty = false
			box := l.valueBox(k, i, 0)
			box.Corner, box.Size = Point{b.left(i) + 0.75, l.Height}, Point{b.cellWidth - 1.5, height - 1.5}
			box.Ink = shade(*s.Values[i])
			l.fill(box, l.IsForecast(k, i))
			l.write(Point{b.left(i) + b.cellWidth/2, l.Height + height/2 + 3.5}, write(*s.Values[i]),
				smallSize, 0.5, plain)
		}
		if empty && b.first > 0 {
			continue
		}
		for n, line := range lines {
			l.write(Point{Edge, l.Height + 14.5 + float64(n*labelStep)}, line, labelSize, 0, plain)
		}
		l.Height += height
	}
}
