package chart_test

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/chart"
)

func TestTextStaysTextAndBothFormsDraw(t *testing.T) {
	const markup = `"><b>R&D</b>` + "\x00"
	for _, kind := range []chart.Kind{chart.Line, chart.Bar} {
		made, err := chart.New(kind, markup, []string{"month", markup}, [][]string{{markup, "900000"}, {"Feb", ""}, {"Mar", "-120000"}})
		if err != nil {
			t.Fatal(err)
		}
		c, err := chart.Decode(made.Encode())
		if err != nil {
			t.Fatal(err)
		}
		svg := c.SVG()
		if err := xml.Unmarshal([]byte(svg), new(struct{})); err != nil || strings.Contains(svg, "<b>") || strings.Contains(svg, "style") {
			t.Errorf("the SVG is unsafe or broken (%v): %s", err, svg)
		}
		if narrow := c.NarrowSVG(); xml.Unmarshal([]byte(narrow), new(struct{})) != nil || strings.Contains(narrow, "<b>") || !strings.Contains(narrow, ">Mar<") {
			t.Errorf("the narrow SVG is unsafe or broken: %s", narrow)
		}
		if !strings.Contains(svg, ">1M<") || !strings.Contains(svg, ">-200k<") {
			t.Errorf("the axis does not span the values: %s", svg)
		}
		data, err := c.PNG()
		if size, _ := png.DecodeConfig(bytes.NewReader(data)); err != nil || size.Width != 2*chart.Width {
			t.Errorf("PNG: %+v, %v", size, err)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for want, rows := range map[string][][]string{"not numbers": {{"Jan", "high"}}, "cannot be drawn": {{"Jan", "+Inf"}}, "needs 1 to": nil} {
		_, err := chart.New("", "", []string{"month", "cash"}, rows)
		if message, _ := fault.Message(err); !strings.Contains(message, want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}
