package pptx

import (
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/render/outline"
	"github.com/cabinet/cabinet/internal/text/render/typeset"
)

// exhibitSlide starts the slide of a table or a chart. The paragraph just before it gives its message, if that
// is short.
func (p *planner) exhibitSlide() *slide {
	var lead []outline.Block
	if last := len(p.pending) - 1; last >= 0 && p.pending[last].Depth == 0 {
		_, rest := cutSentence(p.pending[last])
		if p.textHeight(rest, asideSize) <= mostAside && p.textHeight(p.pending[last:], asideSize) <= 2*mostAside {
			lead, p.pending = p.pending[last:], p.pending[:last]
		}
	}
	p.addText(p.pending)
	p.pending = nil
	s, text := p.newSlide(lead, true)
	s.text = text
	return s
}

// chartSlide starts a chart's slide. The chart's own title serves if the text gives no message.
func (p *planner) chartSlide(b outline.Block) *slide {
	s := p.exhibitSlide()
	s.chart = &b
	heading := outline.Plain(p.heading)
	isStatement := len(p.slides)-1 == p.first && len(strings.Fields(heading)) >= 6
	if strings.HasPrefix(outline.Plain(s.title), heading) && s.cites == nil && !isStatement {
		s.section, s.cites = phrase.Join("  ›  ", s.section, heading), p.heading
		s.title = outline.Text(b.Chart.Title)
	}
	return s
}

func (p *planner) addChart(b outline.Block) {
	if b.Chart.Kind == chart.Cohort {
		p.addTable(outline.ChartTable(b.Chart), &b)
		return
	}
	p.chartSlide(b)
}

// addTable sets a table, or a cohort grid, on as many slides as its columns and rows take.
func (p *planner) addTable(t *outline.Table, grid *outline.Block) {
	var s *slide
	if grid != nil {
		s = p.chartSlide(*grid)
	} else {
		s = p.exhibitSlide()
	}
	// One slide is best, if need be with the two parts of a wide table one above the other.
	for _, size := range []float64{18, 16, 14, 12} {
		s.tables = p.setter.Fit(t, textWidth, size)
		if grid != nil {
			s.shades = shadesOf(grid.Chart, 0, 0)
		}
		mostParts := 2
		if grid != nil || size > 14 {
			mostParts = 1
		}
		if len(s.tables) <= mostParts && p.usedHeight(s) <= bodyHeight {
			return
		}
	}
	s.tables = nil
	opening, firstColumn := *s, 0
	for _, part := range p.setter.Fit(t, textWidth, 12, 11) {
		for next := 1; next == 1 || next < len(part.Rows); {
			if s.tables != nil {
				s = &slide{section: opening.section, chart: grid}
				s.title = append(slices.Clone(opening.title), outline.Span{Text: continued})
				p.slides = append(p.slides, s)
			}
			count := p.fillTable(s, part, next)
			if grid != nil {
				s.shades = shadesOf(grid.Chart, next-1, firstColumn)
			}
			next += max(count, 1)
		}
		firstColumn += len(part.Widths) - 1
	}
}

// fillTable gives a slide the header and as many rows from the first on as fit, and returns how many.
func (p *planner) fillTable(s *slide, part typeset.Part, first int) int {
	rows := &outline.Table{Rows: slices.Clone(part.Rows[:1]), Right: part.Right, BoldLabels: part.BoldLabels}
	s.tables = []typeset.Part{{Table: rows, Widths: part.Widths, Size: part.Size}}
	used := p.usedHeight(s)
	for number := first; number < len(part.Rows); number++ {
		used += rowHeight(p.setter, part, number)
		if used > bodyHeight && number > first {
			break
		}
		rows.Rows = append(rows.Rows, part.Rows[number])
	}
	return len(rows.Rows) - 1
}

// shadesOf gives the colours of the part of a cohort grid that starts at a cohort and a period.
func shadesOf(c *chart.Chart, firstCohort, firstPeriod int) func(row, column int) chart.Colour {
	shade := c.Shade()
	return func(row, column int) chart.Colour {
		value := c.Series[firstCohort+row-1].Values[firstPeriod+column-1]
		if value == nil {
			return chart.White
		}
		return shade(*value).OnWhite()
	}
}

// usedHeight returns the height of a table's slide down to the table's end.
func (p *planner) usedHeight(s *slide) float64 {
	height := p.textHeight(s.text, asideSize)
	for _, part := range s.tables {
		height += tableHeight(p.setter, part) + 2*gap
	}
	if s.chart != nil {
		height += captionHeight
	}
	return height
}
