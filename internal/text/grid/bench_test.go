package grid_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/text/grid"
)

// BenchmarkExport reads 100,000 rows of a billing export that ends in a total.
func BenchmarkExport(b *testing.B) {
	var csv strings.Builder
	csv.WriteString("Date,Customer,Plan,Amount,Currency\n")
	for i := range 100_000 {
		fmt.Fprintf(&csv, "2026-%02d-%02d,Customer %d,Team monthly,%d.50,usd\n", 1+i%12, 1+i%28, i%5000, i%900)
	}
	csv.WriteString("Total,,,1\n")
	sheet := sheetOf(b, csv.String())
	b.Run("rows", func(b *testing.B) {
		for b.Loop() {
			for range new(grid.Book).Tables(sheet)[0].Rows {
			}
		}
	})
	b.Run("facts", func(b *testing.B) {
		for b.Loop() {
			for range grid.Facts(sheet) {
			}
		}
	})
}
