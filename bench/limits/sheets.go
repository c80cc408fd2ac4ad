//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
)

// Every spreadsheet here has a column of these, named Amount.
func amountOf(row int) int { return 1 + row%1000 }

// sale returns a row of a ledger.
func sale(row int) (date, customer, region string) {
	return fmt.Sprintf("2026-%02d-%02d", 1+row%12, 1+row%28), fmt.Sprint("Customer ", row%5000), []string{"North", "South", "West"}[row%3]
}

func csv(rows int) ([]byte, error) {
	data := []byte("Order,Date,Customer,Region,Amount\n")
	for row := range rows {
		date, customer, region := sale(row)
		data = fmt.Appendf(data, "%d,%s,%s,%s,%d\n", row+1, date, customer, region, amountOf(row))
	}
	return data, nil
}

const (
	words  = `<c t="inlineStr"><is><t>%s</t></is></c>`
	number = `<c><v>%d</v></c>`
)

// workbook returns a file with one sheet, and one shared string.
func workbook(shared string, rows func(io.Writer)) ([]byte, error) {
	return office(map[string]string{
		"xl/workbook.xml": `<workbook xmlns:r="r"><sheets><sheet name="Sales" r:id="1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="1" Type="x/worksheet" Target="sheet.xml"/>` +
			`<Relationship Id="2" Type="x/sharedStrings" Target="strings.xml"/></Relationships>`,
		"xl/strings.xml": "<sst><si><t>" + shared + "</t></si></sst>",
	}, "xl/sheet.xml", func(w io.Writer) {
		fmt.Fprint(w, "<worksheet><sheetData>")
		rows(w)
		fmt.Fprint(w, "</sheetData></worksheet>")
	})
}

func xlsx(rows int) ([]byte, error) {
	return workbook("", func(w io.Writer) {
		fmt.Fprintf(w, "<row>"+strings.Repeat(words, 5)+"</row>", "Order", "Date", "Customer", "Region", "Amount")
		for row := range rows {
			date, customer, region := sale(row)
			fmt.Fprintf(w, "<row>"+number+words+words+words+number+"</row>", row+1, date, customer, region, amountOf(row))
		}
	})
}

const wideColumns = 100

func wideRows(size int) int { return (size - 20*wideColumns) / (9*(wideColumns-1) + 5) }

// wideCSV returns size bytes of figures that seldom repeat, which is the most that the search index can be given.
func wideCSV(size int) ([]byte, error) {
	data := []byte("Amount")
	for c := 1; c < wideColumns; c++ {
		data = fmt.Appendf(data, ",Cost centre %d", c)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for row := range wideRows(size) {
		data = fmt.Appendf(data, "\n%d", amountOf(row))
		for range wideColumns - 1 {
			data = fmt.Appendf(data, ",%d.%02d", 10_000+random.IntN(90_000), random.IntN(100))
		}
	}
	return append(data, bytes.Repeat([]byte("\n"), size-len(data))...), nil
}

func denseRows(cells int) int { return cells/wideColumns - 1 }

// wideXLSX returns so many cells, as short as they can be to stay within what a file may unpack to.
func wideXLSX(cells int) ([]byte, error) {
	return workbook("", func(w io.Writer) {
		fmt.Fprintf(w, "<row>"+words, "Amount")
		for c := 1; c < wideColumns; c++ {
			fmt.Fprintf(w, words, fmt.Sprint("Score ", c))
		}
		random := rand.New(rand.NewPCG(1, 2))
		for row := range denseRows(cells) {
			fmt.Fprintf(w, "</row><row>"+number, amountOf(row))
			for range wideColumns - 1 {
				fmt.Fprintf(w, number, random.IntN(10))
			}
		}
		fmt.Fprint(w, "</row><row>", strings.Repeat(fmt.Sprintf(number, 0), cells%wideColumns), "</row>")
	})
}

const noteBytes = 400

func wordyRows(size int) int { return (size - 100) / (noteBytes + 4) }

// wordyXLSX returns a small file whose cells show size bytes of text, since every row refers to the same note.
func wordyXLSX(size int) ([]byte, error) {
	note := strings.ReplaceAll(string(prose(noteBytes-1)), "\n", " ") + "."
	return workbook(note, func(w io.Writer) {
		fmt.Fprintf(w, "<row>"+words+words+"</row>", "Amount", "Note")
		size -= len("AmountNote")
		for row := range wordyRows(size + len("AmountNote")) {
			fmt.Fprintf(w, "<row>"+number+`<c t="s"><v>0</v></c></row>`, amountOf(row))
			size -= len(fmt.Sprint(amountOf(row))) + noteBytes
		}
		for ; size > 0; size -= noteBytes {
			fmt.Fprintf(w, "<row><c/>"+words+"</row>", strings.Repeat("x", min(size, noteBytes)))
		}
	})
}
