package chart_test

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/chart"
)

func TestTextStaysTextAndBothFormsDraw(t *testing.T) {
	const markup = `"><b>R&D` + "\x00"
	for _, kind := range []chart.Kind{chart.Line, chart.Bar, chart.Stacked} {
		made, err := chart.New(kind, markup, []string{"month", markup},
			[][]string{{markup, "900000"}, {"Feb", ""}, {"Mar", "-120000"}})
		if err != nil {
			t.Fatal(err)
		}
		c, err := chart.Decode(made.Encode())
		if err != nil {
			t.Fatal(err)
		}
		svg := c.SVG()
		if err := xml.Unmarshal([]byte(svg), new(struct{})); err != nil || strings.Contains(svg, "<b>") ||
			strings.Contains(svg, "style") {
			t.Errorf("the SVG is unsafe or broken (%v): %s", err, svg)
		}
		narrow := c.NarrowSVG()
		if xml.Unmarshal([]byte(narrow), new(struct{})) != nil || strings.Contains(narrow, "<b>") ||
			!strings.Contains(narrow, ">Mar<") {
			t.Errorf("the narrow SVG is unsafe or broken: %s", narrow)
		}
		if !strings.Contains(svg, ">1M<") || !strings.Contains(svg, ">−200k<") {
			t.Errorf("the axis does not span the values: %s", svg)
		}
		data, err := c.PNG()
		if size, _ := png.DecodeConfig(bytes.NewReader(data)); err != nil || size.Width != 2*chart.Width {
			t.Errorf("PNG: %+v, %v", size, err)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for want, rows := range map[string][][]string{"not numbers": {{"Jan", "high"}},
		"cannot be drawn": {{"Jan", "+Inf"}}, "needs 1 to": nil} {
		_, err := chart.New("", "", []string{"month", "cash"}, rows)
		if message, _ := fault.Message(err); !strings.Contains(message, want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}

func mustNew(t *testing.T, kind chart.Kind, columns []string, rows ...[]string) chart.Chart {
	t.Helper()
	c, err := chart.New(kind, "Title", columns, rows)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func wordsOf(d chart.Drawing) string {
	var words []string
	for _, text := range d.Texts {
		words = append(words, text.Words)
	}
	return strings.Join(words, " ")
}

func TestNoNameIsCutOrLeftOut(t *testing.T) {
	var rows [][]string
	for i := range 30 {
		rows = append(rows, []string{fmt.Sprintf("Northwind Logistics International, depot %c", 'A'+i), "1200"})
	}
	for _, kind := range []chart.Kind{chart.Bar, chart.Stacked} {
		for _, width := range []float64{340, chart.Width} {
			words := wordsOf(mustNew(t, kind, []string{"customer", "mrr"}, rows...).Draw(width))
			for _, row := range rows {
				if !strings.Contains(words, row[0]) {
					t.Fatalf("a %s chart %g wide lacks %q", kind, width, row[0])
				}
			}
		}
	}
}

func TestAWaterfallFindsItsBalancesAndMustAddUp(t *testing.T) {
	columns := []string{"step", "amount"}
	rows := [][]string{{"Revenue", "100"}, {"Cost", "-30"}, {"Gross", "70"}, {"Grant", "5"}, {"Net", "75"}}
	c := mustNew(t, chart.Waterfall, columns, rows...)
	c.Unit = "USD"
	cost := c.Spans()[1]
	if !slices.Equal(c.Totals, []int{0, 2, 4}) || cost.From != 100 || cost.To != 70 || cost.Colour != chart.Fall {
		t.Errorf("totals %v, cost %+v", c.Totals, cost)
	}
	if words := wordsOf(c.Draw(chart.Width)); !strings.Contains(words, "$100 −$30 $70 +$5 $75") {
		t.Errorf("the captions are %s", words)
	}
	if !c.Draws(columns, rows) {
		t.Error("the chart disowns its own rows")
	}
	rows[1][1] = "30"
	_, err := chart.New(chart.Waterfall, "", columns, rows)
	if message, _ := fault.Message(err); !strings.Contains(message, "does not add up") || c.Draws(columns, rows) {
		t.Errorf("a cost without its sign: %v", err)
	}
}

func TestAWaterfallSaysWhenItsAxisLeavesOutZero(t *testing.T) {
	c := mustNew(t, chart.Waterfall, []string{"step", "mrr"},
		[]string{"Opening", "140000"}, []string{"New", "4000"}, []string{"Closing", "144000"})
	if words := wordsOf(c.Draw(chart.Width)); !strings.Contains(words, "not at zero") {
		t.Errorf("no warning among %s", words)
	}
}

func TestCohortsBecomeRows(t *testing.T) {
	c := mustNew(t, chart.Cohort, []string{"cohort", "month", "kept"},
		[]string{"2026-01", "10", "80"}, []string{"2026-01", "2", "95.5"}, []string{"2026-02", "2", "90"})
	c.Unit = "%"
	if words := wordsOf(c.Draw(chart.Width)); words != "Title 2 10 95.5% 80.0% Jan 2026 90.0% Feb 2026" {
		t.Errorf("the grid reads %q", words)
	}
}

func TestForecastIsToldFromActual(t *testing.T) {
	rows := [][]string{{"2026-09", "5", "6"}, {"2026-10", "6", "7"}, {"2026-11", "7", "8"}}
	for _, kind := range []chart.Kind{chart.Line, chart.Bar, chart.Stacked} {
		c := mustNew(t, kind, []string{"month", "pro_plan", "budget"}, rows...)
		c.ForecastFrom = "2026-11"
		if c.IsForecast(0, 1) || !c.IsForecast(0, 2) || !c.IsForecast(1, 0) {
			t.Errorf("%s: the wrong values count as forecast", kind)
		}
		if svg := c.SVG(); !strings.Contains(svg, "stroke-dasharray") || !strings.Contains(svg, ">Forecast<") {
			t.Errorf("%s: the forecast is not shown as such", kind)
		}
	}
}

func TestAValueLinksOnlyWithinTheApp(t *testing.T) {
	c := mustNew(t, chart.Bar, []string{"month", "cash"}, []string{"Jan", "1"}, []string{"Feb", "2"})
	c.Series[0].Links = []string{"/app/numbers?a=1&b=2", "https://example.com"}
	svg := c.SVG()
	if !strings.Contains(svg, `href="/app/numbers?a=1&amp;b=2"`) || strings.Count(svg, "href") != 1 {
		t.Errorf("the links are wrong in %s", svg)
	}
	if strings.Contains(string(c.Encode()), "/app") {
		t.Error("a link is stored")
	}
}
