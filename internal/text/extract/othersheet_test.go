package extract_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/text/extract"
)

func TestOlderAndOpenSpreadsheetsAreRead(t *testing.T) {
	for _, format := range []string{"xls", "ods"} {
		// The content decides, whatever the name.
		for _, name := range []string{"bank." + format, "bank.xlsx"} {
			doc := read(t, name, must(os.ReadFile("testdata/bank."+format)))
			wantText(t, doc.Format, format)
			wantIn(t, doc.Text(), "2026-10-01 | Café Nord | -12.5", "Total | 1187.5", "# Pay (hidden sheet)")
			want := extract.Cell{Text: "1200", Kind: extract.Number, Value: "1200"}
			if got := doc.Sheets[0].Row(3, nil)[3]; got != want {
				t.Errorf("%s: D4 is %+v", format, got)
			}
		}
	}
}

func TestAnOlderSpreadsheetShowsItsFormats(t *testing.T) {
	doc := read(t, "styled.xls", must(os.ReadFile("testdata/styled.xls")))
	wantIn(t, doc.Text(), "Loan | 200.00 Cr | 50.0% | -£25.00 | 2,468", "3,702 | (hidden row)")
	sheet := doc.Sheets[0]
	row := sheet.Row(2, nil)
	if row[0].Indent == 0 || row[2].Kind != extract.Percent || row[4].Scale != 3 || len(sheet.HiddenColumns) != 1 {
		t.Errorf("row 3 is %+v, and the hidden columns are %v", row, sheet.HiddenColumns)
	}
}

func TestAnOpenSpreadsheetShowsItsFormats(t *testing.T) {
	cell := func(kind, value, shown string) string {
		return `<table:table-cell office:value-type="` + kind + `" office:value="` + value + `"><text:p>` + shown +
			`</text:p></table:table-cell>`
	}
	content := `<office:document-content><office:automatic-styles><style:style style:name="ce1">` +
		`<style:paragraph-properties fo:margin-left="0.353cm"/></style:style></office:automatic-styles>` +
		`<office:body><office:spreadsheet><table:table table:name="Books">` +
		`<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row><table:table-row>` +
		`<table:table-cell table:style-name="ce1" office:value-type="string"><text:p>Loan</text:p></table:table-cell>` +
		cell("float", "200", "200.00 Cr") + cell("percentage", "0.125", "12,5 %") + cell("currency", "-1200", "-1.200 €") +
		cell("float", "2468000", "2,468") + cell("float", "-7", "7") + `</table:table-row>` +
		`<table:table-row table:visibility="collapse">` + cell("float", "9", "9") + `</table:table-row>` +
		`</table:table></office:spreadsheet></office:body></office:document-content>`
	doc := read(t, "books.ods", zipped("mimetype", "application/vnd.oasis.opendocument.spreadsheet",
		"META-INF/manifest.xml", "<manifest:manifest/>", "content.xml", content))
	wantIn(t, doc.Text(), "Loan | 200.00 Cr | 12,5 % | -1.200 € | 2,468 | -7", "9 | (hidden row)")
	row := doc.Sheets[0].Row(2, nil)
	if row[0].Indent != 3 || row[2].Kind != extract.Percent || row[3].Scale != 0 || row[4].Scale != 3 {
		t.Errorf("row 3 is %+v", row)
	}
}

func TestADamagedOlderSpreadsheetIsCalledDamaged(t *testing.T) {
	data := must(os.ReadFile("testdata/bank.xls"))
	clear(data[512:2048])
	_, err := extract.New(options()).Read(t.Context(), "bank.xls", data)
	if err == nil || !strings.Contains(err.Error(), "bank.xls is damaged") {
		t.Errorf("got %v", err)
	}
}

// record writes one record of the binary workbook format: its type and its length, seven bits to a byte.
func record(kind int, fields ...any) string {
	var body []byte
	for _, field := range fields {
		switch f := field.(type) {
		case int:
			body = binary.LittleEndian.AppendUint32(body, uint32(f))
		case float64:
			body = binary.LittleEndian.AppendUint64(body, math.Float64bits(f))
		case string:
			body = binary.LittleEndian.AppendUint32(body, uint32(len(f)))
			for _, letter := range f {
				body = binary.LittleEndian.AppendUint16(body, uint16(letter))
			}
		}
	}
	return string(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(kind)), uint64(len(body)))) + string(body)
}

func TestABinaryWorkbookIsRead(t *testing.T) {
	const (
		row, number, text                  = 0, 5, 6
		sheet, endSheets, endBook          = 156, 144, 132
		dimension, beginCells, endCells    = 148, 145, 146
		calculation, linkKind, relsElement = 157, "http://schemas.openxmlformats.org/officeDocument/2006/relationships/", "Relationships"
	)
	links := func(kind, target string) string {
		return "<" + relsElement + `><Relationship Id="r1" Type="` + linkKind + kind + `" Target="` + target + `"/></` + relsElement + ">"
	}
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range map[string]string{
		"_rels/.rels":                links("officeDocument", "xl/workbook.bin"),
		"xl/_rels/workbook.bin.rels": links("worksheet", "worksheets/sheet1.bin"),
		"xl/workbook.bin":            record(sheet, 0, 1, "r1", "Costs") + record(endSheets) + record(calculation) + record(endBook),
		"xl/worksheets/sheet1.bin": record(dimension, 0, 0, 0, 1) + record(beginCells) + record(row, 0, 0, 0) +
			record(text, 0, 0, "Rent") + record(number, 1, 0, 950.5) + record(endCells),
	} {
		must(must(archive.Create(name)).Write([]byte(content)))
	}
	check(archive.Close())
	wantText(t, read(t, "costs.xlsb", data.Bytes()).Text(), "# Costs\nRent | 950.5")
}
