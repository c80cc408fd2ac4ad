package revise_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
	"github.com/cabinet/cabinet/internal/work/watch/revise"
)

const statement = `Account,Sep 2026,Oct 2026,Total
Income,,,
  Grants,0,0,0
  Sales,900,1000,1900
  Services,100,250,350
Total Income,1000,1250,2250
Expenses,,,
  Rent,310,320,630
  Wages,440,470,910
Total Expenses,750,790,1540
Net Income,250,460,710
`

const againstBudget = `Account,Oct 2026 Actual,Oct 2026 Budget,Oct 2026 Variance
Rent,320,300,20
Wages,470,500,-30
Total,790,800,-10
`

const mixedSigns = `Account,Oct 2026
Sales,1000
Rent,320
Interest earned,15
Net income,695
`

func TestTotals(t *testing.T) {
	tests := map[string]struct{ sheet, cell, value, want string }{
		"a cost":             {statement, "C8", "330", "D8=640 C10=800 D10=1550 C11=450 D11=700"},
		"a leading nought":   {statement, "B3", "50", "D3=50 B6=1050 D6=2300 B11=300 D11=760"},
		"a total itself":     {statement, "C6", "1300", "D6=2300 C11=510 D11=760"},
		"beside a budget":    {againstBudget, "B2", "330", "D2=? B4=800 D4=?"},
		"an unexplained sum": {strings.Replace(mixedSigns, "695", "640", 1), "B3", "330", "B5=?"},
		"mixed signs":        {mixedSigns, "B3", "330", "B5=685"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			var facts []source.Fact
			err := extract.New(extract.Options{}).UseSheets(t.Context(), "books.csv", []byte(tt.sheet), func(sheets []extract.Sheet) error {
				for f := range grid.Facts(sheets[0]) {
					fact := table.SourceFact(f, document.Document{})
					fact.Place = fact.Place[strings.LastIndex(fact.Place, "!")+1:]
					facts = append(facts, fact)
				}
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, c := range revise.Totals(facts, map[string]string{tt.cell: tt.value}) {
				got = append(got, c.Was.Place+"="+cmp.Or(c.Now, "?"))
			}
			if strings.Join(got, " ") != tt.want {
				t.Errorf("Totals() = %v, want %s", got, tt.want)
			}
		})
	}
}
