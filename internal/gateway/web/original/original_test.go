package original

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/extract"
)

func sheetOf(lines ...string) extract.Sheet {
	sheet := extract.Sheet{Name: "Q3 plan"}
	for i, line := range lines {
		var cells []extract.Cell
		for text := range strings.SplitSeq(line, "|") {
			cells = append(cells, extract.Cell{Text: text})
		}
		sheet.SetRow(i, cells)
	}
	return sheet
}

func TestAnExcerptKeepsTheHeadingsOfARowFarBelowThem(t *testing.T) {
	lines := []string{"Tallyfern Ltd", "In thousands", "", "Line|Sep 2026|Oct 2026"}
	for i := range 60 {
		lines = append(lines, fmt.Sprintf("Cost %c%c|%d|%d", 'A'+i/26, 'a'+i%26, 100+i, 200+i))
	}
	sheet := sheetOf(lines...)
	sheet.HiddenRows = []int{43}
	name, lit, ok := parsePlace("'Q3 plan'!C45")
	if !ok || name != sheet.Name {
		t.Fatalf("the place is read as %q, %v", name, ok)
	}
	e := excerptOf(sheet, lit)
	var got []string
	for _, r := range e.rows {
		got = append(got, fmt.Sprint(r.number))
		for _, c := range r.cells {
			if c.lit || c.heading {
				got = append(got, "["+c.text+"]")
			}
		}
	}
	const want = "4 [Oct 2026] 42 43 45 [240] 46 47 48"
	if strings.Join(got, " ") != want || strings.Join(e.titles, "/") != "Tallyfern Ltd/In thousands" {
		t.Errorf("the excerpt is %q under %q, want %q", got, e.titles, want)
	}
}

func TestASecondTableHasItsOwnHeadings(t *testing.T) {
	sheet := sheetOf("Line|Sep 2026|Oct 2026", "Rent|10|11", "Fees|20|21", "", "", "Team|Heads|Cost", "Sales|3|30", "Product|5|50")
	e := excerptOf(sheet, extract.Range{Top: 7, Bottom: 7, Left: 2, Right: 2})
	if head := e.rows[0]; !head.isHeading || head.cells[2].text != "Cost" || len(e.titles) > 0 {
		t.Errorf("the excerpt is %+v", e)
	}
}

func TestANumberIsLookedForAsThePagePrintsIt(t *testing.T) {
	const page = "Revenue rose 12.5% to $4.2 million by 31 March 2027.\nCosts | (1,250) | 980"
	for want, fact := range map[string]source.Fact{
		"4.2 million":   {Value: "4200000"},
		"1,250":         {Value: "-1250000", Scale: 3},
		"12.5":          {Value: "12.5", Unit: "%"},
		"31 March 2027": {Value: "2027-03-31"},
	} {
		if got := asPrinted(fact, page); !strings.Contains(got, want) {
			t.Errorf("%s is printed as %q, want %q", fact.Value, got, want)
		}
	}
}

func TestTheCellsOfASumAreNamedOnlyIfTheyAddUp(t *testing.T) {
	var facts []source.Fact
	for i, line := range []string{"Ardent 2026-09-03 1200", "Birch 2026-10-04 3400", "Ardent 2026-10-09 560", "Ardent 2026-10-20 7800"} {
		parts := strings.Fields(line)
		facts = append(facts, source.Fact{Subject: parts[:1], Period: parts[1], Value: parts[2], Place: fmt.Sprint("C", i+2)})
	}
	for _, tt := range []struct{ sql, value, period, want string }{
		{"SELECT sum(amount) FROM t", "12960", "", "C2 C3 C4 C5"},
		{"SELECT sum(amount) FROM t WHERE name = 'Ardent' AND day LIKE '2026-10%'", "8360", "", "C4 C5"},
		{"SELECT sum(amount) FROM t WHERE name <> 'Birch'", "9560", "", "C2 C4 C5"},
		{"SELECT month, avg(amount) FROM t GROUP BY 1", "3920", "2026-10", "C3 C4 C5"},
		{"SELECT sum(amount) FROM t WHERE amount > 1000", "12400", "", ""},
	} {
		var places []string
		for _, cell := range addends(within(facts, "A2:C5"), source.Fact{Value: tt.value, Period: tt.period}, tt.sql) {
			places = append(places, cell.Place)
		}
		if got := strings.Join(places, " "); got != tt.want {
			t.Errorf("%s took %q, want %q", tt.sql, got, tt.want)
		}
	}
}
