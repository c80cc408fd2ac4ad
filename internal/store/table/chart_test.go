package table_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/tool"
)

func TestTheChartToolDrawsEachKindWithItsUnitAndForecast(t *testing.T) {
	f := setUp(t, dbtest.SQLite(t))
	f.upload("cash.csv", "step,amount\nOpening,900\nSales,150\nCosts,-250\nClosing,800\n", "")
	draw := func(arguments string) (string, error) {
		result, err := f.ChartTool().Run(t.Context(), tool.Caller{Clearance: owner}, json.RawMessage(arguments))
		if err != nil {
			return "", err
		}
		c, err := chart.Decode(result.Sources[len(result.Sources)-1].Data)
		return c.SVG(), err
	}
	const all = `"title":"Cash","sql":"SELECT step, amount FROM cash"`
	for arguments, want := range map[string]string{
		`"kind":"waterfall","unit":"USD",` + all:                                                  ">−$250<",
		`"kind":"stacked","forecast_from":"Costs",` + all:                                         ">Forecast<",
		`"kind":"cohort","unit":"%","title":"Kept","sql":"SELECT step, 1, amount / 10 FROM cash"`: ">90%<",
	} {
		svg, err := draw("{" + arguments + "}")
		if err != nil || !strings.Contains(svg, want) || !strings.Contains(svg, ">Source: cash.csv<") {
			t.Errorf("%s: want %s in %s (%v)", arguments, want, svg, err)
		}
	}
	_, err := draw(`{"forecast_from":"May",` + all + "}")
	if message, _ := fault.Message(err); !strings.Contains(message, "one of the labels") {
		t.Errorf("a forecast from no label gave %v", err)
	}
}
