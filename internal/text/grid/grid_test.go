package grid_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
)

func sheetOf(t testing.TB, csv string) extract.Sheet {
	t.Helper()
	doc, err := extract.New(extract.Options{}).Read(t.Context(), "sheet.csv", []byte(csv))
	if err != nil {
		t.Fatal(err)
	}
	return doc.Sheets[0]
}

func read(t testing.TB, csv string) []grid.Table {
	t.Helper()
	return new(grid.Book).Tables(sheetOf(t, csv))
}

// show writes a table as "a,b / 1,2 / 3,4", and returns its warnings too.
func show(t grid.Table) (text, warnings string) {
	var names []string
	warnings = t.Warning
	for _, c := range t.Columns {
		names, warnings = append(names, c.Name), warnings+c.Warning
	}
	text = strings.Join(names, ",")
	for row := range t.Rows {
		var values []string
		for _, v := range row.Values {
			values = append(values, strings.Replace(fmt.Sprint(v), "<nil>", "", 1))
		}
		text += " / " + strings.Join(values, ",")
	}
	return text, warnings
}

func TestUntidyFilesReadAsTheCleanOne(t *testing.T) {
	const want = "item,date,amount / Rent,2027-01-15,1200.5 / Refund,2027-02-01,-300 / Ads,2027-03-02,4000"
	const rows = "Rent,2027-01-15,1200.50\nRefund,2027-02-01,-300\nAds,2027-03-02,4000\n"
	tests := map[string]string{
		"clean":            "item,date,amount\n" + rows,
		"titles":           "Acme Ltd\nPrepared by:,Ann\nRows:,3\n\n Item ,DATE,Amount\n\n" + rows,
		"year in a title":  "Costs,2027,\nitem,date,amount\n" + rows,
		"total and a note": "item,date,amount\n" + rows + "\nTOTAL:,,4900.50\n\nSource: ledger\n",
		"unlabelled total": "item,date,amount\n" + rows + ",,4900.50\n",
		"total on top":     "item,date,amount\nTotal,,4900.50\n" + rows,
		"subtotals":        "item,date,amount\nRent,2027-01-15,1200.50\nRefund,2027-02-01,-300\nOffice total,,900.5\nAds,2027-03-02,4000\nTotal marketing,,4000\nGrand total,,4900.5\n",
		"units and a rule": "item,date,amount\n-,(day),USD\n" + strings.Replace(rows, "4000", "４０００", 1) + "---,---,---\n",
		"repeated header":  "item,date,amount\nRent,2027-01-15,1200.50\n\nitem,date,amount\nRefund,2027-02-01,-300\nAds,2027-03-02,4000\n",
		"accounting":       "item,date,amount\nRent,1/15/2027,\"$1,200.50\"\nRefund,2/1/2027,($300)\nAds,3/2/27,\"$ 4,000\"\n",
		"continental":      "Item;Date;Amount\r\nRent;15.01.2027;1.200,50 €\r\nRefund;01.02.2027;300-\r\nAds;02.03.2027;4.000 €\r\nSumme;;4.900,50 €\r\n",
		"spaces and names": "item;date;amount\nRent;15 Jan 2027;1\u202f200,50\nRefund;February 1, 2027;−300\nAds;2-Mar-27;4 000\n",
		"swiss, indented":  ";item;date;amount\n;Rent;15/01/2027;CHF 1'200.50\n;Refund;01/02/2027;-CHF 300.-\n;Ads;02/03/2027;4k\n",
	}
	for name, csv := range tests {
		if got, warnings := show(read(t, csv)[0]); got != want || warnings != "" {
			t.Errorf("%s: got %s; warnings %q", name, got, warnings)
		}
	}
}

func TestLayouts(t *testing.T) {
	tests := map[string]struct{ csv, want, warning string }{
		"doubtful separator":  {"item;amount\nRent;1.200\nAds;50\n", "item,amount,amount_text / Rent,,1.200 / Ads,50,50", `B2 "1.200"): they are ambiguous`},
		"doubtful date":       {"day,n\n01/02/2027,5\n", "day,n,day_text / ,5,01/02/2027", "day or the month"},
		"dates as numbers":    {"Due date,Paid to date\n46037,50000\n", "due_date,paid_to_date,due_date_text / 46037,50000,46037", "day numbers"},
		"word among numbers":  {"item,n\nA,5\nB,TBD\nC,-\n", "item,n,n_text / A,5,5 / B,,TBD / C,,-", `B3 "TBD"`},
		"two currencies":      {"item,n\nA,$5\nB,€6\n", "item,n,n_text / A,5,$5 / B,6,€6", "mixes currencies"},
		"a supplier's name":   {"vendor,kind,n\nAWS,cloud,5\nTotal Energies,fuel,7\nIkea,desks,1\n", "vendor,kind,n / AWS,cloud,5 / Total Energies,fuel,7 / Ikea,desks,1", "Row 3"},
		"a repeated payment":  {"customer,month,n\nTotal Wine,2026-01,5\nTotal Wine,2026-02,5\n", "customer,month,n / Total Wine,2026-01,5 / Total Wine,2026-02,5", ""},
		"a payee with no ref": {"day,text,ref,n\n2026-01-05,Rent,R,5\n2026-01-06,TOTAL WINE,,7\n", "day,text,ref,n / 2026-01-05,Rent,R,5 / 2026-01-06,TOTAL WINE,,7", ""},
		"a wrong total":       {"item,n\nA,5\nB,6\nTotal,12\n", "item,n / A,5 / B,6", "do not add up"},
		"a chance sum":        {"item,n\nA,5\nB,6\nC,11\n", "item,n / A,5 / B,6 / C,11", ""},
		"codes and rates":     {"Zip,Margin %,Zip\n02134,12.5%,x\n10001,(3%),y\n", "zip,margin_pct,zip_2 / 02134,0.125,x / 10001,-0.03,y", ""},
		"no header":           {"Cash,900\nBurn,2000\n", "item,column_b / Cash,900 / Burn,2000", ""},
		"years":               {",2026,2027\nRent,2000,2000\n", "item,_2026,_2027 / Rent,2000,2000", ""},
		"one year":            {"Item,2026\nRent,50\n", "item,_2026 / Rent,50", ""},
		"one column":          {"Invoices\n\namount\n5\n6\n", "amount / 5 / 6", ""},
		"only words":          {"Staff list\nname,role\nAnn,CEO\nBo,\nCy,CTO\n", "name,role / Ann,CEO / Bo, / Cy,CTO", ""},
		"words and a number":  {"name,role,note\nAnn,CEO,x\nBo,CTO,y\nCy,CFO,z\nDi,COO,w\nEd,VP,5\n", "name,role,note / Ann,CEO,x / Bo,CTO,y / Cy,CFO,z / Di,COO,w / Ed,VP,5", ""},
	}
	for name, tt := range tests {
		got, warnings := show(read(t, tt.csv)[0])
		if got != tt.want || !strings.Contains(warnings, tt.warning) || (tt.warning == "" && warnings != "") {
			t.Errorf("%s: got %s; warnings %q", name, got, warnings)
		}
	}
}

func TestPeriodsAcrossTheColumns(t *testing.T) {
	const want = "item,period,n,scenario,preferred,value,total,cell,months" +
		" / Rent,2026-12,1,actual,1,5,,B%[1]d,1 / Rent,2027-01,2,forecast,1,6,,C%[1]d,1"
	for csv, row := range map[string]int{
		"Item,Dec-26 A,Jan-27 F,Total\nRent,5,6,11\n":                     2,
		",Actual,Forecast\nItem,2026-12-31,2027-01-31\nRent,5,6\n":        3,
		",12/1/2026,1/1/2027\n,Actual,Forecast\nRent,5,6\n":               3,
		",2026,2027\n,Dec,Jan\n,Actuals,Forecast\nRent,5,6\n":             4,
		"Item,December 2026 (actual),Jan (forecast),FY27\nRent,5,6,700\n": 2,
	} {
		tables := read(t, csv)
		if got, _ := show(tables[len(tables)-1]); got != fmt.Sprintf(want, row) {
			t.Errorf("%q: got %s", csv, got)
		}
	}
}

func TestActualBesideBudgetPrefersWhatHappened(t *testing.T) {
	got, warnings := show(read(t, ",Jan 2027,,Feb 2027,\n,Actual,Budget,Actual,Budget\nRent,5,6,,7\n")[1])
	want := "item,period,n,scenario,preferred,value,total,cell,months" +
		" / Rent,2027-01,1,actual,1,5,,B3,1 / Rent,2027-01,1,budget,0,6,,C3,1" +
		" / Rent,2027-02,2,actual,0,,,D3,1 / Rent,2027-02,2,budget,1,7,,E3,1"
	if got != want || !strings.Contains(warnings, "preferred = 1") {
		t.Errorf("got %s; warnings %q", got, warnings)
	}
}

func TestStackedBlocksAreSeparateTables(t *testing.T) {
	got := map[string]string{}
	for _, table := range read(t, "Assumptions\nCash,900\nGrowth,5%\n\nStaff\nname,role,salary\nAnn,CEO,100\nBo,CTO,90\n") {
		got[table.Suffix], _ = show(table)
	}
	want := map[string]string{"": "name,role,salary / Ann,CEO,100 / Bo,CTO,90", "_2": "item,column_b / Cash,900 / Growth,0.05"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPercentagesAreNamedByColumnOrByRow(t *testing.T) {
	table := read(t, "item,value,share\nRevenue,165000,80%\nMargin,22%,20%\n")[0]
	if table.Columns[1].Unit != "" || table.Columns[2].Unit != "percentages as fractions" || !strings.HasSuffix(table.About, `as fractions: "Margin".`) {
		t.Errorf("got %+v and %q", table.Columns, table.About)
	}
}

func TestAClosingTotalCoversALongList(t *testing.T) {
	tables := read(t, "item,n\n"+strings.Repeat("Rent,3\n", 1200)+",3600\n")
	if len(tables) != 2 || tables[0].Len != 1200 || tables[1].Top != 1201 {
		t.Errorf("got %d tables, the first with %d rows", len(tables), tables[0].Len)
	}
}

func TestALabelMergedDownIsGivenToEachRow(t *testing.T) {
	sheet := extract.Sheet{Merges: []extract.Range{{Top: 3, Bottom: 4}, {Top: 1, Bottom: 2}}}
	for r, row := range [][2]string{{"team", "n"}, {"Sales", "1"}, {"", "2"}, {"Legal", "4"}, {"", "8"}} {
		sheet.SetRow(r, []extract.Cell{{Text: row[0]}, {Text: row[1]}})
	}
	if got, _ := show(new(grid.Book).Tables(sheet)[0]); got != "team,n / Sales,1 / Sales,2 / Legal,4 / Legal,8" {
		t.Errorf("got %s", got)
	}
}

func TestWhatIsTooLargeToDeriveIsLeftOutAndSaid(t *testing.T) {
	var blocks strings.Builder
	for i := range 500 {
		fmt.Fprintf(&blocks, "item,cost %d\nRent,5\n\n", i)
	}
	if tables := read(t, blocks.String()); len(tables) != 200 || !strings.Contains(tables[0].Warning, "200 largest of the sheet's 500 blocks") {
		t.Errorf("got %d tables and %q", len(tables), tables[0].Warning)
	}
	line := strings.Repeat("x", 20_000) + strings.Repeat(",5", 200) + "\n"
	if tables := read(t, "Item"+strings.Repeat(",Jan 2027", 200)+"\n"+strings.Repeat(line, 20)); len(tables) != 1 || !strings.Contains(tables[0].About, "too large to have a _long form") {
		t.Errorf("got %d tables and %q", len(tables), tables[0].About)
	}
}

func FuzzTables(f *testing.F) {
	f.Add("Plan\n|Actual|Forecast\nItem|Jan-27|2/1/2027\nCosts\nRent|(1.200,5 €)|TBD\nTotal|1|2\n\na|b\n1 Jan 2027|4%")
	f.Add("($000)\n|2026|2025\nIncome\n  Fees|1|2\n    Late|3 CR|4\n  Total Fees|4|6\nTotal Income|4|6\nNet Income|4|6")
	f.Add("Row Labels|Sum of n\nEast|3\nA|1\nB|2\nWest|4\nA|4\nGrand Total|7")
	f.Fuzz(func(t *testing.T, text string) {
		var sheet extract.Sheet
		for line := range strings.SplitSeq(text, "\n") {
			var row []extract.Cell
			for cell := range strings.SplitSeq(line, "|") {
				label := strings.TrimLeft(cell, " ")
				row = append(row, extract.Cell{Text: label, Indent: uint8(len(cell) - len(label))})
			}
			sheet.SetRow(sheet.Len(), row)
		}
		for fact := range grid.Facts(sheet) {
			if sheet.Row(fact.Row, nil)[fact.Column].Text == "" {
				t.Fatalf("%s is empty, but has a fact", fact.Place)
			}
		}
		for _, table := range new(grid.Book).Tables(sheet) {
			names := map[string]bool{"": true}
			for _, c := range table.Columns {
				if names[c.Name] {
					t.Fatalf("the name %q is empty or used twice", c.Name)
				}
				names[c.Name] = true
			}
			count := 0
			for row := range table.Rows {
				count++
				if len(row.Values) != len(table.Columns) {
					t.Fatalf("%d values for %d columns", len(row.Values), len(table.Columns))
				}
			}
			if count != table.Len {
				t.Fatalf("%d rows, not %d", count, table.Len)
			}
		}
	})
}
