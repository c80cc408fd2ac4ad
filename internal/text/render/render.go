// Package render turns a Markdown document, with its tables and charts, into a
// file to pass on. Raw HTML stays text, and no picture is ever fetched.
package render

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/chart"
)

// A Document is what is rendered.
type Document struct {
	Title    string // for the file's properties and the foot of each page
	Markdown string
	// Charts are those that the text shows as ![title](chart:S12), by their "S12".
	Charts map[string]chart.Chart
}

// Colours as RGB.
const (
	inkColour    = 0x1f2430
	accentColour = 0x1d3557
	mutedColour  = 0x667085
	ruleColour   = 0xd0d5dd
	shadeColour  = 0xeef2f7
)

// The page is A4. Lengths are in points.
const (
	pageWidth, pageHeight = 595.3, 841.9
	margin                = 60.0
	textWidth             = pageWidth - 2*margin
	chartHeight           = textWidth * chart.Height / chart.Width
	indent                = 18.0
	bodySize              = 10.5
	cellPadding           = 5.0
)

func headingSize(level int) float64 { return []float64{22, 15, 12, 11}[min(level, 4)-1] }

// Markdown returns the text with each chart's picture inside it, so that the file stands alone.
func Markdown(d Document) ([]byte, error) {
	text, pictures := d.Markdown, ""
	for _, ref := range slices.Sorted(maps.Keys(d.Charts)) {
		link := "](chart:" + ref + ")"
		if !strings.Contains(text, link) {
			continue
		}
		kind, picture := "svg+xml", []byte(d.Charts[ref].SVG()) // set in the reader's own fonts
		if d.Charts[ref].FitsPNG() {
			var err error
			if picture, err = d.Charts[ref].PNG(); err != nil {
				return nil, err
			}
			kind = "png"
		}
		text = strings.ReplaceAll(text, link, "][chart-"+ref+"]")
		pictures += fmt.Sprintf("\n[chart-%s]: data:image/%s;base64,%s\n", ref, kind, base64.StdEncoding.EncodeToString(picture))
	}
	return []byte(text + pictures), nil
}
