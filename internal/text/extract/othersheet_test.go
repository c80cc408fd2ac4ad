package extract_test

import (
	"encoding/binary"
	"math"
	"os"
	"slices"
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

func TestASpreadsheetOfExcel95ShowsItsFormats(t *testing.T) {
	doc := read(t, "excel95.xls", must(os.ReadFile("testdata/excel95.xls")))
	wantIn(t, doc.Text(), "Loan | 200.00 Cr | 50.0%", "Bank | 25.00 Dr | 12.5%")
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
		case uint16:
			body = binary.LittleEndian.AppendUint16(body, f)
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

// binaryWorkbook packs one sheet, called Costs, whose cells lie within two rows and four columns.
func binaryWorkbook(styles, columns, cells string) []byte {
	const (
		sheet, endSheets, calculation, endBook = 156, 144, 157, 132
		dimension, beginCells, endCells        = 148, 145, 146
	)
	link := func(id, kind, target string) string {
		return `<Relationship Id="` + id + `" Target="` + target +
			`" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/` + kind + `"/>`
	}
	parts := []string{
		"_rels/.rels", "<Relationships>" + link("r1", "officeDocument", "xl/workbook.bin") + "</Relationships>",
		"xl/_rels/workbook.bin.rels",
		"<Relationships>" + link("r1", "worksheet", "worksheets/sheet1.bin") + link("r2", "styles", "styles.bin") + "</Relationships>",
		"xl/workbook.bin", record(sheet, 0, 1, "r1", "Costs") + record(endSheets) + record(calculation) + record(endBook),
		"xl/worksheets/sheet1.bin", record(dimension, 0, 1, 0, 3) + columns + record(beginCells) + cells + record(endCells),
	}
	if styles != "" {
		parts = append(parts, "xl/styles.bin", styles)
	}
	return zipped(parts...)
}

const binaryRow, binaryNumber, binaryText = 0, 5, 6

func TestABinaryWorkbookIsRead(t *testing.T) {
	cells := record(binaryRow, 0, 0, 0) + record(binaryText, 0, 0, "Rent") + record(binaryNumber, 1, 0, 950.5)
	wantText(t, read(t, "costs.xlsb", binaryWorkbook("", "", cells)).Text(), "# Costs\nRent | 950.5")
}

func TestABinaryWorkbookShowsItsFormats(t *testing.T) {
	const beginFormats, format, beginInherited, beginStyles, style, columns = 615, 44, 626, 617, 47, 60
	const percent, credit, hiddenRow = 9, 164, 0x10 << 24
	styled := func(formatID, indent int) string { return record(style, formatID<<16, 0, indent<<24, 0) }
	styles := record(beginFormats, 1) + record(format, uint16(credit), `0.00" Cr"`) +
		record(beginInherited, 1) + styled(percent, 0) +
		record(beginStyles, 4) + styled(0, 0) + styled(0, 1) + styled(credit, 0) + styled(percent, 0)
	cells := record(binaryRow, 0, 0, 0) + record(binaryText, 0, 1, "Loan") + record(binaryNumber, 1, 2, 200.0) +
		record(binaryNumber, 2, 3, 0.5) + record(binaryNumber, 3, 0, 7.0) +
		record(binaryRow, 1, 0, hiddenRow) + record(binaryNumber, 0, 0, 9.0)
	doc := read(t, "costs.xlsb", binaryWorkbook(styles, record(columns, 3, 3, 0, 0, uint16(1)), cells))
	wantIn(t, doc.Text(), "Loan | 200.00 Cr | 50% | 7", "9 | (hidden row)")
	sheet := doc.Sheets[0]
	row := sheet.Row(0, nil)
	if row[0].Indent != 3 || row[2].Kind != extract.Percent || !slices.Equal(sheet.HiddenColumns, []int{3}) {
		t.Errorf("row 1 is %+v, and the hidden columns are %v", row, sheet.HiddenColumns)
	}
}
