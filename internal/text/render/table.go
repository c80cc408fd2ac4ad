package render

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	gfm "github.com/yuin/goldmark/extension/ast"

	"github.com/cabinet/cabinet/internal/text/chart"
)

// A table has its header as its first row.
type table struct {
	rows   [][][]span
	right  []bool    // the columns that are aligned right
	widths []float64 // they add up to textWidth
	size   float64   // of its type
}

var numeric = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+−(~]*\p{Sc}?[-−]?\d[\d.,]* ?(?:[%xKkMB]|bn|pts?)?\)?(?: \(\w+\))?$`)
})

func (p *parser) table(n *gfm.Table) *table {
	t := &table{right: make([]bool, len(n.Alignments)), size: 9}
	if len(t.right) > 6 {
		t.size = 7.5
	}
	for row := range eachChild(n) {
		var cells [][]span
		for cell := range eachChild(row) {
			cells = append(cells, p.spans(cell))
		}
		t.rows = append(t.rows, append(cells, make([][]span, len(t.right))...)[:len(t.right)])
	}
	for column, alignment := range n.Alignments {
		numbers := 0
		for _, row := range t.rows[1:] {
			if numeric().MatchString(strings.TrimSpace(citation().ReplaceAllString(plain(row[column]), ""))) {
				numbers++
			}
		}
		t.right[column] = alignment == gfm.AlignRight || alignment == gfm.AlignNone && column > 0 && 2*numbers >= len(t.rows)
	}
	t.share()
	return t
}

// tabulate sets out a chart that cannot be drawn as a table of its figures, and says why.
func tabulate(c chart.Chart) []block {
	t := &table{rows: [][][]span{{nil}}, right: []bool{false}, size: 9}
	for _, label := range c.Labels {
		t.rows = append(t.rows, [][]span{{{text: label}}})
	}
	for _, s := range c.Series {
		t.rows[0], t.right = append(t.rows[0], []span{{text: s.Name}}), append(t.right, true)
		for i, value := range s.Values {
			var cell []span
			if value != nil {
				cell = []span{{text: strconv.FormatFloat(*value, 'f', -1, 64)}}
			}
			t.rows[i+1] = append(t.rows[i+1], cell)
		}
	}
	t.share()
	const why = "This chart is shown as a table because the font for pictures lacks some of its characters. The web page and the Markdown file draw it."
	return []block{{spans: []span{{style{bold: true}, c.Title}}}, {table: t}, {spans: []span{{style{muted: true}, strings.TrimSpace(c.Note + " " + why)}}}}
}

// share gives each column room for its longest word, and the rest by how much text it holds.
func (t *table) share() {
	const longestWord, longestCell = 16, 60
	letter := t.size * 0.62
	least, most := make([]float64, len(t.right)), make([]float64, len(t.right))
	var needed, wanted float64
	for column := range t.right {
		word, cell := 1, 1
		for _, row := range t.rows {
			text := plain(row[column])
			cell = max(cell, min(utf8.RuneCountInString(text), longestCell))
			for w := range strings.FieldsSeq(text) {
				word = max(word, min(utf8.RuneCountInString(w), longestWord))
			}
		}
		least[column], most[column] = float64(word)*letter+2*cellPadding, float64(cell)
		needed, wanted = needed+least[column], wanted+most[column]
	}
	for column := range t.right {
		t.widths = append(t.widths, least[column]*min(1, textWidth/needed)+max(0, textWidth-needed)*most[column]/wanted)
	}
}
