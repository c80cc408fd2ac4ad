package ui

import (
	"encoding/xml"
	"strings"
	"testing"
)

func TestABeginningIsWellFormedAndCutsNoChartOrRow(t *testing.T) {
	const row, chart = "<tr><td>one &amp; two</td><td>3</td></tr>", `<svg><text>a b</text><rect/></svg>`
	page := "<div><p>" + strings.Repeat("wörd ", 600) + "</p><table>" + strings.Repeat(row, 40) + "</table><p>" + chart + "</p></div>"
	for most := glimpse; most < len(page); most += 7 {
		part := string(beginning([]byte(page), most))
		if err := xml.Unmarshal([]byte(part), new(struct{})); err != nil || len(part) < most-glimpse/2 || len(part) > most+20 {
			t.Fatalf("the first %d bytes are %d: %v", most, len(part), err)
		}
		if strings.Count(part, "<tr>") != strings.Count(part, row) || strings.Contains(part, "<svg>") != strings.Contains(part, chart) {
			t.Fatalf("the first %d bytes end in %s", most, part[len(part)-80:])
		}
	}
}
