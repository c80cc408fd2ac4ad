package extract

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// Words are strewn on a coarse grid, so that many of them happen to line up.
func TestLayoutLosesNoWordOfAnyPage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	forms := []string{"%d,000", "(%d,000)", "$%d.50", "Word%dx", "word%dx", "Head%dx:", "2026", "$", "%", "—"}
	for range 300 {
		var layout pdfLayout
		for number := 1; number <= 3; number++ {
			page := pdfPage{number: number, boxOf: func(area) Box { return Box{} }, rules: func() []area { return nil }}
			for line := range random.IntN(20) {
				for x := 0.0; x < 500; x += 50 * float64(1+random.IntN(4)) {
					text := forms[random.IntN(len(forms))]
					if strings.Contains(text, "%d") {
						text = fmt.Sprintf(text, 100+len(page.words))
					}
					page.words = append(page.words, word{
						span:     span{x, x + float64(10+random.IntN(1+random.IntN(120)))},
						baseline: float64(14*line + 4*random.IntN(2)*random.IntN(2)),
						size:     10, text: text, order: len(page.words), gap: ' ',
					})
				}
			}
			text := layout.add(page)
			for _, w := range page.words {
				if !strings.Contains(text, w.text) {
					t.Fatalf("no %q in:\n%s", w.text, text)
				}
			}
		}
		for i, found := range layout.tables {
			found.sheet(i + 1).parts()
		}
	}
}
