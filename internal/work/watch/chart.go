package watch

import (
	"context"
	"regexp"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

var embeddedChart = regexp.MustCompile(`!\[([^\[\]\n]*)\]\(chart:(S\d+)\)`)

const chartIsOld = "the chart shows figures that have changed, and must be drawn again"

// reassessCharts adds to a finding the charts of a text in which a point has changed. Each stands on its title.
func (v *view) reassessCharts(ctx context.Context, text string, found *finding) error {
	if !strings.Contains(text, "](chart:") {
		return nil
	}
	for _, at := range embeddedChart.FindAllStringSubmatchIndex(text, -1) {
		chart, err := v.source(ctx, text[at[4]:at[5]])
		if err != nil {
			return err
		}
		all, err := v.inChart(ctx, chart)
		if err != nil {
			return err
		}
		if len(all.changes) > 0 {
			old := OldFigure{Text: text[at[2]:at[3]], Start: at[2], End: at[3], Problem: chartIsOld, Changes: all.changes}
			old.Chart = true
			found.add(old, all)
		}
	}
	return nil
}

// inChart returns the changes to a chart's points.
func (v *view) inChart(ctx context.Context, chart source.Source) (all outcome, err error) {
	for _, point := range pointsOf(chart) {
		var now outcome
		if point.Number != "" {
			now, err = v.recompute(ctx, point)
		} else {
			now, err = v.inQuery(ctx, chart, point)
		}
		if err != nil {
			return all, err
		}
		if !now.stands(point) {
			all.include(now)
		}
	}
	return all, nil
}

// pointsOf returns a chart's values, as facts of the books or as results of its query.
// A chart that has neither is one point that cannot be found again.
func pointsOf(chart source.Source) []source.Fact {
	work := chart.Working()
	switch facts := chart.Facts(); {
	case chart.Kind != source.Chart:
		return nil
	case work.SQL == "" && len(facts) > 0:
		return facts
	case work.SQL == "":
		return []source.Fact{{Subject: []string{chart.Title}}}
	}
	var points []source.Fact
	for _, row := range work.Rows {
		label := source.Fact{Subject: row[:1], Formula: work.SQL}
		if period, ok := quantity.ParsePeriod(row[0]); ok {
			label.Subject, label.Period = nil, period.String()
		}
		for i, cell := range row {
			if amount, ok := quantity.ParseAmount(cell); ok && i > 0 {
				point := label
				point.Column, point.Value = work.Columns[i], amount.Value().String()
				points = append(points, point)
			}
		}
	}
	return points
}
