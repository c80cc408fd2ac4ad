package extract_test

import (
	"bytes"
	"fmt"
	"image/png"
	"strings"
	"testing"

	"codeberg.org/go-pdf/fpdf"

	"github.com/cabinet/cabinet/internal/text/extract"
)

// drawRow draws cells at a height, in millimetres. A cell starts at its edge or, if that is negative, ends there.
func drawRow(doc *fpdf.Fpdf, y float64, edges []float64, row string) {
	for i, cell := range strings.Split(row, "|") {
		x := edges[i]
		if x < 0 {
			x = -x - doc.GetStringWidth(cell)
		}
		doc.Text(x, y, cell)
	}
}

func drawRows(doc *fpdf.Fpdf, y float64, edges []float64, rows ...string) {
	for i, row := range rows {
		drawRow(doc, y+5*float64(i), edges, row)
	}
}

// sheetText writes every sheet under its place.
func sheetText(doc extract.Document) string {
	var lines []string
	for _, sheet := range doc.Sheets {
		lines = append(lines, sheet.Place(extract.Range{}))
		for r := range sheet.Len() {
			var cells []string
			for _, cell := range sheet.Row(r, nil) {
				cells = append(cells, cell.Text)
			}
			lines = append(lines, strings.Join(cells, "|"))
		}
	}
	return strings.Join(lines, "\n")
}

var bankEdges = []float64{20, 40, -130, -160, -190}

// bankStatement repeats its headings on the second page, and not on the third.
func bankStatement() []byte {
	const headings = "Date|Details|Paid out|Paid in|Balance"
	return pdf(3, func(doc *fpdf.Fpdf, page int) {
		doc.Text(20, 15, "Harbour Bank")
		drawRows(doc, 40, bankEdges, map[int][]string{
			1: {headings, "2 Mar|Rent|900.00||100.00", "|Flat 4", "5 Mar|Card payment", "|Corner shop|40.00||60.00"},
			2: {headings, "9 Mar|Globex||500.00|560.00", "12 Mar|Fee|40.00||520.00"},
			3: {"20 Mar|Initech||80.00|600.00"},
		}[page]...)
		doc.Text(100, 285, fmt.Sprint("Page ", page))
	})
}

func TestPDFTableKeepsEmptyCellsAndGoesOnOverPages(t *testing.T) {
	doc := read(t, "bank.pdf", bankStatement())
	wantText(t, sheetText(doc), `page 1, Table1!A1
Harbour Bank
Date|Details|Paid out|Paid in|Balance
2 Mar|Rent Flat 4|900.00||100.00
5 Mar|Card payment Corner shop|40.00||60.00
9 Mar|Globex||500.00|560.00
12 Mar|Fee|40.00||520.00
20 Mar|Initech||80.00|600.00`)
	wantText(t, doc.Parts[2].Text,
		"Harbour Bank\nDate | Details | Paid out | Paid in | Balance\n20 Mar | Initech |  | 80.00 | 600.00\n\nPage 3")
	wantText(t, doc.Sheets[0].Place(extract.Range{Top: 6, Bottom: 6, Left: 3, Right: 3}), "page 3, Table1!D7")
}

func TestPDFStatementIsReadByPosition(t *testing.T) {
	statement := func(doc *fpdf.Fpdf, _ int) {
		// The columns are drawn from right to left, and the title and the marks last.
		drawRows(doc, 46, []float64{-190}, "2025", "", "1,200", "", "(800)", "400")
		drawRows(doc, 46, []float64{-160}, "2026", "", "48,000", "", "(950)", "47,050")
		drawRows(doc, 56, []float64{138, 168}, "$|$")
		drawRows(doc, 51, []float64{20}, "Income:", "Revenue........................", "Selling, general and", "  administrative", "Profit")
		doc.Text(154, 40, "Year ended")
		doc.Line(138, 41.5, 190, 41.5)
		doc.Text(20, 30, "Results (in thousands)")
		doc.SetFontSize(7)
		doc.Text(160, 54.6, "1")
		doc.SetFontSize(11)
	}
	const want = "Results (in thousands)\n | Year ended 2026 | Year ended 2025\nIncome: |\nRevenue | $48,000^1 | $1,200\n" +
		"Selling, general and administrative | (950) | (800)\nProfit | 47,050 | 400"
	wantText(t, read(t, "upright.pdf", pdf(1, statement)).Text(), want)
	wantText(t, read(t, "sideways.pdf", pdf(1, func(doc *fpdf.Fpdf, page int) {
		doc.TransformBegin()
		doc.TransformRotate(90, 105, 105)
		statement(doc, page)
		doc.TransformEnd()
	})).Text(), want)
}

func TestPDFStatementsWithTheSameHeadingsStayApart(t *testing.T) {
	titles := []string{"", "Cash flows", "Cash flows (continued)", "Balance sheet"}
	doc := read(t, "report.pdf", pdf(3, func(doc *fpdf.Fpdf, page int) {
		doc.Text(20, 30, titles[page])
		drawRows(doc, 50, []float64{20, -160, -190}, "|2026|2025", "Cash|5|6", "Debt|7|8")
	}))
	if len(doc.Sheets) != 2 || doc.Sheets[0].Len() != 6 {
		t.Errorf("got:\n%s", sheetText(doc))
	}
}

func TestPDFColumnsOfProseReadInOrder(t *testing.T) {
	left := []string{"Sales rose in each of our three regions,", "and most of all in the north, where we",
		"opened two stores in the spring of", "last year and a third in the autumn."}
	right := []string{"Costs rose more slowly than sales did,", "since the new leases were signed at",
		"rents that are well below those that", "we had assumed in the budget."}
	doc := read(t, "letter.pdf", pdf(1, func(doc *fpdf.Fpdf, _ int) {
		for i := range left { // a line of each in turn
			drawRow(doc, 40+5*float64(i), []float64{20, 110}, left[i]+"|"+right[i])
		}
		drawRows(doc, 80, []float64{20, -160, -190}, "Region|2026|2025", "North|5|6", "South|7|8")
	}))
	wantText(t, doc.Text(), strings.Join(append(left, right...), "\n")+"\nRegion | 2026 | 2025\nNorth | 5 | 6\nSouth | 7 | 8")
}

func TestPDFTableOfWords(t *testing.T) {
	doc := read(t, "owners.pdf", pdf(1, func(doc *fpdf.Fpdf, _ int) {
		drawRows(doc, 40, []float64{20, 80, 140}, "Risk|Owner|Status", "Churn|Ann Lee|Open", "Hiring||Closed", "Fraud|Bo Chen|Open")
	}))
	wantText(t, doc.Text(), "Risk | Owner | Status\nChurn | Ann Lee | Open\nHiring |  | Closed\nFraud | Bo Chen | Open")
}

func TestPictureLightsACellOrAText(t *testing.T) {
	reader := extract.New(options())
	for _, c := range []struct {
		wanted extract.Wanted
		x, y   float32 // a point inside the only box, in millimetres
	}{
		{extract.Wanted{Place: "page 3, Table1!D7"}, 157, 39},
		{extract.Wanted{Place: "page 1", Text: "£60.00"}, 186, 59},
		{extract.Wanted{Place: "page 2", Text: "mar", Near: "Fee"}, 28, 49},
	} {
		picture := must(reader.Picture(t.Context(), "bank.pdf", bankStatement(), c.wanted))
		if len(picture.Boxes) != 1 || must(png.DecodeConfig(bytes.NewReader(picture.PNG))).Height != picture.Height {
			t.Fatalf("%+v: boxes %v, height %d", c.wanted, picture.Boxes, picture.Height)
		}
		b, x, y := picture.Boxes[0], c.x/210, c.y/297
		if b.Left > x || b.Right < x || b.Top > y || b.Bottom < y || b.Right-b.Left > 0.08 || b.Bottom-b.Top > 0.02 {
			t.Errorf("%+v: box %+v is not about %.2f, %.2f", c.wanted, b, x, y)
		}
	}
	_, err := reader.Picture(t.Context(), "bank.pdf", bankStatement(), extract.Wanted{Place: "page 4"})
	wantIn(t, fmt.Sprint(err), "has no page 4")
}

func TestPDFDescriptionStaysWithAmountsThatAreCentredOnIt(t *testing.T) {
	doc := read(t, "bank.pdf", pdf(1, func(doc *fpdf.Fpdf, _ int) {
		for y, row := range map[float64]string{
			40: "Date|Details|Paid out|Paid in|Balance",
			47: "|Card payment to", 51.5: "2 Mar|a corner shop|2000||100", 56: "|Ref 7",
			63: "|Transfer from", 67.5: "5 Mar|Globex||60|160", 72: "|Ref 8",
		} {
			drawRow(doc, y, bankEdges, row)
		}
	}))
	wantText(t, doc.Text(), "Date | Details | Paid out | Paid in | Balance\n"+
		"2 Mar | Card payment to a corner shop Ref 7 | 2000 |  | 100\n5 Mar | Transfer from Globex Ref 8 |  | 60 | 160")
}

func TestPDFAmountThatLooksLikeAYearIsNoHeading(t *testing.T) {
	doc := read(t, "costs.pdf", pdf(1, func(doc *fpdf.Fpdf, _ int) {
		drawRows(doc, 40, []float64{20, -160}, "Item|2026", "Rent|2000", "Tea|30", "Total|2030")
	}))
	wantText(t, doc.Text(), "Item | 2026\nRent | 2000\nTea | 30\nTotal | 2030")
}
