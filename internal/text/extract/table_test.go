package extract_test

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/text/extract"
)

func TestHTMLStatementGivesEachAmountOneCell(t *testing.T) {
	doc := read(t, "filing.html", `<p>Results (in millions)<table>
<tr><td><td><td colspan=7>Year ended
<tr><td><td><td colspan=3>2026<td><td colspan=3>2025
<tr><td>Sales<td><td>$<td>1,500<span style="vertical-align: super">2</span><td><td><td>$<td>1,200<td>
<tr><td>Costs | fees<td><td colspan=2>(950<td>)<td><td><td>(800<td>)</table>`)
	wantText(t, sheetText(doc),
		"Table1!A1\nResults (in millions)\n|Year ended 2026|Year ended 2025\nSales|$1,500^2|$1,200\nCosts ¦ fees|(950)|(800)")
}

func TestWordTableIsASheet(t *testing.T) {
	cell := func(properties, content string) string {
		return "<w:tc><w:tcPr>" + properties + "</w:tcPr><w:p>" + content + "</w:p></w:tc>"
	}
	mark := `<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>1</w:t></w:r>`
	doc := read(t, "quote.docx", word(styled("Heading1", "Fees")+"<w:tbl>"+
		"<w:tr>"+cell("", run("Group"))+cell("", run("Item"))+cell("", run("Fee"))+"</w:tr>"+
		"<w:tr>"+cell(`<w:vMerge w:val="restart"/>`, run("Cloud"))+cell("", run("Seats"))+cell("", run("$48,000")+mark+mark)+"</w:tr>"+
		"<w:tr>"+cell("<w:vMerge/>", "")+cell("", run("Support"))+cell("", run("$900"))+"</w:tr></w:tbl>"))
	wantText(t, sheetText(doc), "Table1!A1\nFees\nGroup|Item|Fee\nCloud|Seats|$48,000^11\nCloud|Support|$900")
}

func TestSuperscriptInACellIsNoDigit(t *testing.T) {
	doc := read(t, "a.xlsx", workbook(`<row><c t="inlineStr"><is><r><t>480</t></r>`+
		`<r><rPr><vertAlign val="superscript"/></rPr><t>1</t></r></is></c></row>`))
	wantIn(t, doc.Text(), "480^1")
}

func TestWordCountsNoClauseForASectionBreak(t *testing.T) {
	const numbered = `<w:numPr><w:numId w:val="1"/></w:numPr>`
	doc := read(t, "a.docx", word(
		"<w:p><w:pPr>"+numbered+"<w:sectPr/></w:pPr></w:p><w:p><w:pPr>"+numbered+"</w:pPr>"+run("Service")+"</w:p>"+styled("Sub", "Access"),
		"styles", "styles.xml", `<w:styles><w:style w:styleId="Sub"><w:pPr>`+numbered+`</w:pPr></w:style></w:styles>`,
		"numbering", "numbering.xml", `<w:numbering><w:abstractNum w:abstractNumId="0">`+
			`<w:lvl w:ilvl="0"><w:start w:val="1"/><w:lvlText w:val="%1."/></w:lvl>`+
			`<w:lvl w:ilvl="1"><w:start w:val="1"/><w:pStyle w:val="Sub"/><w:lvlText w:val="%1.%2"/></w:lvl>`+
			`</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>`))
	wantText(t, doc.Text(), "1. Service\n\n1.1 Access")
}

func TestTablesInPlainText(t *testing.T) {
	for name, text := range map[string]string{
		"notes.md":  "# Plan\n\n| Item | Cost |\n|---|--:|\n| Rent | 900 |\n\nThe end.",
		"notes.txt": "Plan\nItem\tCost\nRent\t900\n",
	} {
		wantText(t, sheetText(read(t, name, text)), "Table1!A1\nPlan\nItem|Cost\nRent|900")
	}
	wantText(t, sheetText(read(t, "server.log", "10:00 | start\n10:01 | stop")), "")
}

func TestStatementPastedOneCellToALine(t *testing.T) {
	for name, c := range map[string]struct{ pasted, want string }{
		"years, signs and sections": {
			"Balance sheet/June 30,/2026/ /2025/Assets:/Cash/ $/1,671 $/2,148/Stock, net of/provisions/(20/)/—/Debtors/5/6/1,656/2,154/See notes./60",
			"Balance sheet\nJune 30,\n | 2026 | 2025\nAssets: |\nCash | $1,671 | $2,148\nStock, net of provisions | (20) | —\n" +
				"Debtors | 5 | 6\n | 1,656 | 2,154\nSee notes.\n60",
		},
		"an empty cell is not guessed": {
			"Actual/Budget/Sales/9/8/Grants/2/Rent/3/3/Profit/8/5",
			" | Actual | Budget\nSales | 9 | 8\nGrants (column not known: 2) |\nRent | 3 | 3\nProfit | 8 | 5",
		},
		"payments": {
			"Date/Payee/Amount/Balance/2 Mar/Rent/-9/91/3 Mar/Tea/-1/90/4 Mar/Sale/5/95",
			"Date | Payee | Amount | Balance\n2 Mar | Rent | -9 | 91\n3 Mar | Tea | -1 | 90\n4 Mar | Sale | 5 | 95",
		},
		"one period":                 {"Rent/900/Tea/30/Total/930", "Rent | 900\nTea | 30\nTotal | 930"},
		"more headings than amounts": {"Details/Paid out/Paid in/Balance/Rent/9/91/Tea/1/90/Sale/5/95", ""},
		"figures above their labels": {"Highlights/$4.2M/Revenue/120/Customers/35/Staff", ""},
	} {
		text := strings.ReplaceAll(c.pasted, "/", "\n")
		if c.want == "" {
			c.want = text
		}
		if got := extract.Tabulate(text); got != c.want {
			t.Errorf("%s: got:\n%s\nwant:\n%s", name, got, c.want)
		}
	}
	wantText(t, sheetText(read(t, "pasted.txt", "Rent\n900\nTea\n30\nTotal\n930\n")), "Table1!A1\nRent|900\nTea|30\nTotal|930")
}
