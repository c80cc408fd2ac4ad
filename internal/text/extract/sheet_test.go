package extract_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/htmlindex"
	"pgregory.net/rapid"

	"github.com/cabinet/cabinet/internal/text/extract"
)

// workbook packs the rows of one sheet as they stand in its XML, and its shared strings.
func workbook(rows string, shared ...string) []byte {
	return zipped(
		"xl/workbook.xml", `<workbook><sheets><sheet name="Plan" r:id="sheet.xml"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", rels("worksheet", "sheet.xml", "sharedStrings", "strings.xml"),
		"xl/strings.xml", "<sst><si><t>"+strings.Join(shared, "</t></si><si><t>")+"</t></si></sst>",
		"xl/sheet.xml", "<worksheet><sheetData>"+rows+"</sheetData></worksheet>")
}

func saved(book *excelize.File) []byte { return must(book.WriteToBuffer()).Bytes() }

func TestWorkbookCellsAreShownAndExact(t *testing.T) {
	cases := []struct {
		value  any
		format any
		text   string
		exact  extract.Cell
	}{
		{46205, 14, "2026-07-02", extract.Cell{Kind: extract.Date, Value: "2026-07-02"}},
		{46205, "mmm-yy", "2026-07-02", extract.Cell{Kind: extract.Date, Value: "2026-07-02"}},
		{46205.75, `[$-407]dd\.mm\.yyyy hh:mm`, "2026-07-02 18:00:00", extract.Cell{Kind: extract.Date, Value: "2026-07-02 18:00:00"}},
		{0.125, "0.0%", "12.5%", extract.Cell{Kind: extract.Percent, Value: "0.125"}},
		{-1234.5, `"$"#,##0_);("$"#,##0)`, "($1,235)", extract.Cell{Kind: extract.Number, Value: "-1234.5"}},
		{-40, "0;[Red]0", "-40", extract.Cell{Kind: extract.Number, Value: "-40"}},
		{7, ";;;", "7", extract.Cell{Kind: extract.Number, Value: "7"}},
		{30, `0 "days"`, "30 days", extract.Cell{Kind: extract.Number, Value: "30"}},
		{1.5, "[h]:mm", "36:00", extract.Cell{Kind: extract.Number, Value: "1.5"}},
		{0.30000000000000004, 0, "0.3", extract.Cell{Kind: extract.Number, Value: "0.3"}},
		{true, 0, "TRUE", extract.Cell{Kind: extract.Bool, Value: "TRUE"}},
		{"00123", 14, "00123", extract.Cell{}},
	}
	book := excelize.NewFile()
	for i, c := range cases {
		style, at := &excelize.Style{}, fmt.Sprint("A", i+1)
		if code, custom := c.format.(string); custom {
			style.CustomNumFmt = &code
		} else {
			style.NumFmt = c.format.(int)
		}
		check(book.SetCellValue("Sheet1", at, c.value))
		check(book.SetCellStyle("Sheet1", at, at, must(book.NewStyle(style))))
	}
	sheet := read(t, "a.xlsx", saved(book)).Sheets[0]
	for i, c := range cases {
		c.exact.Text = c.text
		if diff := cmp.Diff(c.exact, sheet.Row(i, nil)[0]); diff != "" {
			t.Errorf("%v as %v: %s", c.value, c.format, diff)
		}
	}
}

func TestWorkbookGivesEverySheet(t *testing.T) {
	book := excelize.NewFile()
	check(book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	check(book.SetSheetRow("Sheet1", "B2", &[]any{"Start", time.Date(2026, 7, 2, 0, 0, 0, 0, time.UTC), 40, 2}))
	check(book.SetCellValue("Sheet1", "B1", "Hiring"))
	check(book.MergeCell("Sheet1", "B1", "E1"))
	check(book.AddComment("Sheet1", excelize.Comment{Cell: "D2", Text: "A guess"}))
	must(book.NewSheet("Bob's sums"))
	check(book.SetSheetVisible("Bob's sums", false))
	check(book.SetCellFormula("Bob's sums", "A1", "SUM(Sheet1!D2:E2)"))
	check(book.SetCellFormula("Bob's sums", "B1", "A1/0"))
	check(book.SetCellFormula("Bob's sums", "C1", "NOSUCH(1)"))
	doc := read(t, "a.xlsx", saved(book))
	wantText(t, doc.Text(), "# Sheet1\nHiring\nStart | 2026-07-02 | 40 | 2\n\nNote on D2: A guess\n\n# Bob's sums (hidden sheet)\n42 | #DIV/0! | =NOSUCH(1)")
	wantText(t, places(doc), "Sheet1!B1:E2; Sheet1, notes; 'Bob''s sums'!A1:C1")
	wantText(t, fmt.Sprint(doc.Sheets[0].Merges), "[{0 1 0 4}]")
	wantIn(t, strings.Join(doc.Notices, ""), "could not be worked out: 'Bob''s sums'!C1.")
}

func TestFormulasKeepTheirSavedResults(t *testing.T) {
	sheet := read(t, "a.xlsx", workbook(`<row><c><f t="shared" si="0">LOG10(B1)+$C$1+Q1!D$1&amp;"A1"</f><v>5</v></c></row>`+
		`<row><c r="B2"><f t="shared" si="0"/><v>6</v></c></row>`)).Sheets[0]
	if got := sheet.Row(1, nil)[1]; got != (extract.Cell{Text: "6", Kind: extract.Number, Value: "6", Formula: `LOG10(C2)+$C$1+Q1!E$1&"A1"`}) {
		t.Errorf("got %+v", got)
	}
}

func TestPlaceholderZerosAreWorkedOut(t *testing.T) {
	book := excelize.NewFile()
	check(book.SetSheetRow("Sheet1", "A1", &[]any{40, 2, 0}))
	check(book.SetCellFormula("Sheet1", "C1", "A1+B1"))
	wantIn(t, read(t, "a.xlsx", saved(book)).Text(), "40 | 2 | 42")
}

func TestAFormulaThatTakesAllMemoryEndsOnlyItsHelper(t *testing.T) {
	book := excelize.NewFile()
	check(book.SetCellFormula("Sheet1", "A1", "6*7"))
	check(book.SetCellFormula("Sheet1", "B1", "SUM(MUNIT(30000))"))
	doc := read(t, "a.xlsx", saved(book))
	wantIn(t, doc.Text()+strings.Join(doc.Notices, ""), "42 | =SUM(MUNIT(30000))", "could not be worked out: Sheet1!B1.")
}

func TestRowsComeBackAsTheyWereSet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{"", "a", "é", strings.Repeat("x", 63), strings.Repeat("y", 64), strings.Repeat("z", 200_000)})
		cell := rapid.Custom(func(t *rapid.T) extract.Cell {
			return extract.Cell{Text: text.Draw(t, "text"), Kind: extract.Kind(rapid.IntRange(0, 3).Draw(t, "kind")), Value: text.Draw(t, "value"), Formula: text.Draw(t, "formula")}
		})
		var sheet extract.Sheet
		want := map[int][]extract.Cell{}
		for range 8 {
			r := rapid.IntRange(0, 9).Draw(t, "row")
			want[r] = rapid.SliceOfN(cell, 0, 3).Draw(t, "cells")
			sheet.SetRow(r, want[r])
		}
		for r := range 11 {
			if !slices.Equal(sheet.Row(r, nil), want[r]) {
				t.Fatalf("row %d differs", r)
			}
		}
	})
}

func TestLongTablesCarryTheirOwnHeader(t *testing.T) {
	text := ""
	for _, year := range []string{"2025", "2026"} {
		text += "Costs " + year + " in thousands\nItem,Jan,Feb\n" + strings.Repeat("Line of "+year+",10,20\n", 100) + "\n"
	}
	doc := read(t, "costs.csv", text)
	for _, part := range doc.Parts {
		year := map[bool]string{true: "2025", false: "2026"}[strings.Contains(part.Text, "of 2025")]
		if !strings.HasPrefix(part.Alone(), "Costs "+year+" in thousands\nItem | Jan | Feb\nLine of "+year) {
			t.Errorf("%s begins %.70q", part.Location, part.Alone())
		}
	}
	if last := doc.Parts[len(doc.Parts)-1].Location; len(doc.Parts) < 4 || !strings.HasSuffix(last, ":C205") || strings.Count(doc.Text(), "Jan") != 2 {
		t.Errorf("parts: %s", places(doc))
	}
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	for _, c := range [][2]string{
		{"item,cost\nRent,\"1,200\"\n", "item | cost\nRent | 1,200"},
		{"\uFEFFitem;cost\r\nRent;1200,50\r\n;\r\nTea;3,20\r\n", "item | cost\nRent | 1200,50\nTea | 3,20"},
		{"item\tcost\rRent, HQ\t1,200\r", "item | cost\nRent, HQ | 1,200"},
		{"sep=|\nitem|cost\nRent|1\n", "item | cost\nRent | 1"},
		{"Costs, 2026\n\nitem;cost\nRent, HQ;1,5\nTea, green;2,5\n", "Costs, 2026\nitem | cost\nRent, HQ | 1,5\nTea, green | 2,5"},
		{"item, note\nRent, \"a; b\"\n27\" screen,\"two\nlines\"\n", "item | note\nRent | a; b\n27\" screen | two lines"},
		{"name,tags\nAnn,a;b;c\nBob,d;e;f\n", "name | tags\nAnn | a;b;c\nBob | d;e;f"},
		{"amount\n1,5\n2,25\n", "amount\n1,5\n2,25"},
		{"Readings\n2025,2026\n1,2\n3,4\n", "Readings\n2025 | 2026\n1 | 2\n3 | 4"},
		{"Readings\n1,2,3\n4,5,6\n", "Readings\n1 | 2 | 3\n4 | 5 | 6"},
		{"item,cost\nCafé\x00,1\n", "item | cost\nCafé | 1"},
		{"1,2\n3,4\n", "1 | 2\n3 | 4"},
	} {
		wantText(t, read(t, "a.csv", c[0]).Text(), c[1])
	}
}

func TestOtherEncodings(t *testing.T) {
	for _, c := range [][2]string{
		{"windows-1252", "Name,Ort\nMüller,Köln\nSørensen,Århus"},
		{"windows-1252", "item,cost\nCafé,€3\nRent,£1200"},
		{"windows-1251", "Статья,Сумма\nАренда,100\nЗарплата,200"},
		{"windows-1250", "Částka,Název protiúčtu,Zpráva pro příjemce\n120,Jiří Dvořák,Nájemné za březen\n500,Škoda,Příchozí platba"},
		{"shift_jis", "摘要,お支払金額,お預り金額\n振込 カ）ヤマダ,1200,0\n電気料金の支払い,8000,0"},
		{"gb18030", "项目,金额\n支付三月份的房租,100\n员工的工资,200"},
		{"utf-16le", "\uFEFFitem,cost\nCafé,3"},
		{"utf-16be", "\uFEFFitem,cost\nCafé,3"},
	} {
		doc := read(t, "a.csv", must(must(htmlindex.Get(c[0])).NewEncoder().String(c[1])))
		wantText(t, doc.Text(), strings.ReplaceAll(strings.TrimPrefix(c[1], "\uFEFF"), ",", " | "))
		if guessed := !strings.HasPrefix(c[0], "utf"); guessed != strings.Contains(strings.Join(doc.Notices, ""), c[0]) {
			t.Errorf("%s: notices %q", c[0], doc.Notices)
		}
	}
}
