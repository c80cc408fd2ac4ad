package table

import (
	"context"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/tool"
)

type queryArgs struct {
	SQL string `json:"sql"`
}

// QueryTool returns query_table.
func (s *Store) QueryTool() tool.Tool {
	const about = "Run one SQLite SELECT over the uploaded spreadsheets and documents' tables; cite the result. Send SHOW TABLES first for columns and labels. " +
		"A table is named after its file, and its sheet if there are several: costs, plan_hiring. Total rows are in NAME_totals. " +
		"Periods across the columns become rows in NAME_long. Pass on any warning."
	return tool.New("query_table", about, tool.Read, func(ctx context.Context, c tool.Caller, a queryArgs) (tool.Result, error) {
		return s.Query(ctx, c.Clearance, a.SQL)
	})
}

type chartArgs struct {
	SQL          string `json:"sql"`
	Title        string `json:"title"`
	Kind         string `json:"kind,omitempty" enum:"line,bar,stacked,waterfall,cohort"`
	Unit         string `json:"unit,omitempty" doc:"USD, months, or % (select 85, not 0.85)."`
	ForecastFrom string `json:"forecast_from,omitempty" doc:"The first label that is not actual."`
}

// ChartTool returns chart.
func (s *Store) ChartTool() tool.Tool {
	const about = "Draw a query_table SELECT: the first column gives the labels, each other a series. " +
		"waterfall: rows of opening balance, signed changes, closing balance. cohort: columns of cohort, period, value. " +
		"Show it in the answer as ![title](chart:S12), with the chart's id."
	return tool.New("chart", about, tool.Read, func(ctx context.Context, c tool.Caller, a chartArgs) (tool.Result, error) {
		out, err := s.Query(ctx, c.Clearance, a.SQL)
		if err != nil || len(out.Sources) == 0 || out.Sources[0].Kind != source.Query {
			return out, err
		}
		drawn, work := out.Sources[0], out.Sources[0].Working()
		if work.Cut {
			return tool.Result{}, fault.Invalid("The result has too many rows to draw. Group it, for instance by month.")
		}
		picture, err := chart.New(chart.Kind(a.Kind), a.Title, work.Columns, work.Rows)
		if err != nil {
			return tool.Result{}, err
		}
		if a.ForecastFrom != "" && !slices.Contains(picture.Labels, a.ForecastFrom) {
			return tool.Result{}, fault.Invalid("forecast_from must be one of the labels, such as %q.", picture.Labels[0])
		}
		picture.Unit, picture.ForecastFrom = a.Unit, a.ForecastFrom
		picture.Note = "Source: " + strings.TrimPrefix(drawn.Title, "Query of ")
		if len(drawn.From) == 0 {
			picture.Note = "Drawn from typed figures, not from a spreadsheet"
		}
		drawn.Kind, drawn.Title, drawn.Text, drawn.Data = source.Chart, picture.Title, picture.Summary(), picture.Encode()
		out.Sources = append(out.Sources, drawn.WithWorking(work))
		return out, nil
	})
}
