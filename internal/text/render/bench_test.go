package render_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/render"
)

// longPack has 300 figures, each with evidence of its own, 15 tables and 6 charts.
func longPack(b *testing.B) render.Document {
	const prose = "The team reviewed the quarter with each owner, and agreed on what to change before the meeting. "
	text := "# Board pack\n\n"
	for section := range 15 {
		text += fmt.Sprintf("## Section %d\n\n", section+1)
		for i := range 4 {
			text += fmt.Sprintf("Revenue was {$%d,%03d|revenue}, up {%d.%d%%|growth} [S173]. ",
				100+section, i, section, i)
			text += strings.Repeat(prose, 7) + "\n\n"
		}
		text += "| | September | October |\n|---|---|---|\n"
		for row := range 6 {
			text += fmt.Sprintf("| Account %d | {$%d,100|cell} | {$%[2]d,200|cell} |\n", row, 10*section+row+1)
		}
		if section < 6 {
			text += fmt.Sprintf("\n![Chart](chart:S%d)\n", 201+section)
		}
		text += "\n"
	}
	d := document(text)
	d.Brand = sample(b, "pack").Brand
	pdf, err := render.Render(d, "pdf")
	if pages := bytes.Count(pdf.Data, []byte("/Type /Page\n")); err != nil || pages < 30 || len(d.Figures) != 300 {
		b.Fatalf("the pack has %d pages and %d figures: %v", pages, len(d.Figures), err)
	}
	return d
}

// The check reads the pack against the books, and then the pack is rendered.
func BenchmarkPackOf30PagesAnd300Figures(b *testing.B) {
	d := longPack(b)
	accounts := "Account | September | October\n"
	for i := range 150 {
		accounts += fmt.Sprintf("Account %d | %d,100 | %[2]d,200\n", i%10, i+1)
	}
	input := figure.Input{Text: d.Markdown, Sources: []source.Source{{ID: 173, Kind: source.Document, Text: accounts}}}
	for _, format := range render.Formats {
		b.Run(format, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if checked := figure.Check(input).Figures; len(checked) < len(d.Figures) {
					b.Fatalf("the check found %d figures", len(checked))
				}
				if _, err := render.Render(d, format); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
