package grid_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
)

// A report writes a random statement, and remembers what it meant by each line of detail.
type report struct {
	random *rand.Rand
	indent func(level int) (before, after string) // around a label
	csv    strings.Builder
	names  int
	want   []string
}

func (r *report) line(level int, label, amount string) {
	before, after := r.indent(level)
	fmt.Fprintf(&r.csv, "%s%s%s,%s\n", before, label, after, amount)
}

// account writes one account, with or without others under it, and returns its total in cents.
func (r *report) account(path []string) (cents int) {
	r.names++
	level, name := len(path), fmt.Sprint("Account ", r.names)
	path = append(path[:level:level], name)
	nested := level == 0 || level < 3 && r.random.IntN(3) == 0
	own := ""
	if !nested || level > 0 && r.random.IntN(2) == 0 {
		cents = r.random.IntN(500_000) - 50_000
		own = fmt.Sprintf("%.2f", float64(cents)/100)
		r.want = append(r.want, strings.Join(path, ">")+"="+own)
	}
	r.line(level, name, own)
	if nested {
		for range 1 + r.random.IntN(3) {
			cents += r.account(path)
		}
		r.line(level, "Total "+name, fmt.Sprintf("%.2f", float64(cents)/100))
	}
	return cents
}

func TestAnyNestingIsReadBackInAnyLayout(t *testing.T) {
	layouts := map[string]func(level int) (string, string){
		"flat":      func(int) (string, string) { return "", "" },
		"indented":  func(level int) (string, string) { return strings.Repeat("   ", level), "" },
		"by column": func(level int) (string, string) { return strings.Repeat(",", level), strings.Repeat(",", 3-level) },
	}
	for name, indent := range layouts {
		for seed := range uint64(60) {
			r := report{random: rand.New(rand.NewPCG(seed, 1)), indent: indent}
			r.line(0, "", "Oct 2026")
			for range 3 {
				r.account(nil)
			}
			table := read(t, r.csv.String())[0]
			var got []string
			for fact := range table.Facts {
				if !fact.Total {
					got = append(got, strings.Join(fact.Subject, ">")+"="+fact.Value.StringFixed(2))
				}
			}
			if fmt.Sprint(got) != fmt.Sprint(r.want) || table.Warning != "" {
				t.Fatalf("%s:\n%s\ngot  %q\nwant %q\nwarning %q", name, r.csv.String(), got, r.want, table.Warning)
			}
		}
	}
}

func TestNoOrderOfLinesLosesOrRepeatsAFigure(t *testing.T) {
	labels := []string{"", "Rent", "Income", "Total Income", "Total", "Grand Total", "Net Income", "Total Rent",
		"Opening balance", "of which", "Closing cash", "Costs:", "Total Costs", "Row Labels"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		var sheet extract.Sheet
		sheet.SetRow(0, []extract.Cell{{}, {}, {Text: "Sep 2026"}, {Text: "Oct 2026"}})
		figures := 0
		for r := range 2 + random.IntN(14) {
			row := make([]extract.Cell, 4)
			row[random.IntN(5)/4] = extract.Cell{Text: labels[random.IntN(len(labels))], Indent: uint8(random.IntN(3))}
			if r == 0 || random.IntN(4) > 0 {
				row[2].Text, row[3].Text = fmt.Sprint(random.IntN(4)), fmt.Sprint(random.IntN(4))
				figures += 2
			}
			sheet.SetRow(r+1, row)
		}
		places := map[string]bool{}
		for fact := range grid.Facts(sheet) {
			places[fact.Place] = true
			figures--
		}
		if figures != 0 {
			t.Fatalf("%d figures are unaccounted for, beside %v", figures, places)
		}
	}
}
