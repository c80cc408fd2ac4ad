// Package workbooktest writes small XLSX files for tests, with exactly the formulas and saved results asked for.
package workbooktest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// CacheDir is where all tests keep compiled WebAssembly, so that it is compiled once on a machine.
func CacheDir() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	return filepath.Join(cache, "cabinet-tests", "compiled")
}

// A Book is a workbook to write.
type Book struct {
	// Cells has a line for each row, with " | " between cells, and "# Name" before each sheet.
	// A cell is a number, a percentage, a date as YYYY-MM-DD, a text, or "=formula" with perhaps
	// " → saved result". "{=formula}" is an array formula, and "<f …/>" a formula's XML.
	// A row or a sheet's name that starts with "~" is hidden.
	Cells string
	// Workbook is XML for after the list of sheets, such as <definedNames> or <calcPr>.
	Workbook string
	// Table is the XML of a table on the first sheet.
	Table string
	Saved string // the time of saving, in RFC 3339
}

// File returns a workbook that has only cells.
func File(cells string) []byte { return Book{Cells: cells}.File() }

const (
	mainSpace  = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	linkSpace  = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	typePrefix = "application/vnd.openxmlformats-officedocument.spreadsheetml."
	styles     = `<styleSheet ` + mainSpace + `><fonts count="1"><font/></fonts><fills count="2">` +
		`<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border/></borders><cellXfs count="3"><xf numFmtId="0"/>` +
		`<xf numFmtId="14" applyNumberFormat="1"/><xf numFmtId="10" applyNumberFormat="1"/></cellXfs></styleSheet>`
)

func link(id, kind, target string) string {
	return fmt.Sprintf(`<Relationship Id="%s" Type="%s" Target="%s"/>`, id, kind, target)
}

func links(all string) string {
	return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` + all + `</Relationships>`
}

// File returns the workbook's bytes.
func (b Book) File() []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	add := func(name, content string) {
		w, _ := archive.Create(name) // writing to memory cannot fail
		_, _ = w.Write([]byte(content))
	}
	var sheets, sheetLinks, types strings.Builder
	for i, text := range strings.Split("\n"+strings.TrimSpace(b.Cells), "\n# ")[1:] {
		name, rows, _ := strings.Cut(text, "\n")
		name, isHidden := strings.CutPrefix(name, "~")
		state := map[bool]string{true: "hidden", false: "visible"}[isHidden]
		part := fmt.Sprintf("worksheets/sheet%d.xml", i+1)
		add("xl/"+part, sheetXML(rows))
		fmt.Fprintf(&sheets, `<sheet name="%s" sheetId="%d" r:id="s%[2]d" state="%s"/>`,
			html.EscapeString(name), i+1, state)
		sheetLinks.WriteString(link(fmt.Sprint("s", i+1), linkSpace+"/worksheet", part))
		fmt.Fprintf(&types, `<Override PartName="/xl/%s" ContentType="%sworksheet+xml"/>`, part, typePrefix)
	}
	if b.Table != "" {
		add("xl/tables/table1.xml", b.Table)
		add("xl/worksheets/_rels/sheet1.xml.rels", links(link("t", linkSpace+"/table", "../tables/table1.xml")))
	}
	add(
		"xl/workbook.xml",
		`<workbook `+mainSpace+` xmlns:r="`+linkSpace+`"><sheets>`+sheets.String()+`</sheets>`+b.Workbook+`</workbook>`,
	)
	add("xl/_rels/workbook.xml.rels", links(sheetLinks.String()+link("styles", linkSpace+"/styles", "styles.xml")))
	add("xl/styles.xml", styles)
	add("docProps/core.xml", `<coreProperties><modified>`+b.Saved+`</modified></coreProperties>`)
	add("_rels/.rels", links(link("main", linkSpace+"/officeDocument", "xl/workbook.xml")+
		link(
			"core",
			"http://schemas.openxmlformats.org/package/2006/relationships/metadata/core-properties",
			"docProps/core.xml",
		)))
	add("[Content_Types].xml", `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">`+
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>`+
		`<Default Extension="xml" ContentType="application/xml"/>`+
		`<Override PartName="/xl/workbook.xml" ContentType="`+typePrefix+`sheet.main+xml"/>`+
		`<Override PartName="/xl/styles.xml" ContentType="`+typePrefix+`styles+xml"/>`+types.String()+`</Types>`)
	_ = archive.Close()
	return out.Bytes()
}

func sheetXML(rows string) string {
	var b strings.Builder
	for r, row := range strings.Split(rows, "\n") {
		row, hidden := strings.CutPrefix(row, "~")
		fmt.Fprintf(&b, `<row r="%d" hidden="%t">`, r+1, hidden)
		for c, text := range strings.Split(row, "|") {
			b.WriteString(cellXML(Column(c+1)+strconv.Itoa(r+1), strings.TrimSpace(text)))
		}
		b.WriteString("</row>")
	}
	return `<worksheet ` + mainSpace + `><sheetData>` + b.String() + `</sheetData></worksheet>`
}

// Column returns a column's letters, "A" for 1.
func Column(number int) string {
	if number <= 26 {
		return string(rune('A' + number - 1))
	}
	return Column((number-1)/26) + Column((number-1)%26+1)
}

func cellXML(at, text string) string {
	written, saved, _ := strings.Cut(text, " → ")
	formula := ""
	switch {
	case text == "":
		return ""
	case strings.HasPrefix(text, "<f"):
		formula = written
	case strings.HasPrefix(text, "{="):
		formula = `<f t="array" ref="` + at + `">` + html.EscapeString(written[2:len(written)-1]) + "</f>"
	case strings.HasPrefix(text, "="):
		formula = "<f>" + html.EscapeString(written[1:]) + "</f>"
	default:
		saved = text
	}
	if saved == "" {
		return fmt.Sprintf(`<c r="%s">%s</c>`, at, formula)
	}
	number, style, isNumber := numberOf(saved)
	switch {
	case isNumber:
		return fmt.Sprintf(`<c r="%s" s="%d">%s<v>%v</v></c>`, at, style, formula, number)
	case formula != "":
		return fmt.Sprintf(`<c r="%s" t="str">%s<v>%s</v></c>`, at, formula, html.EscapeString(saved))
	}
	return fmt.Sprintf(`<c r="%s" t="inlineStr"><is><t>%s</t></is></c>`, at, html.EscapeString(saved))
}

func numberOf(text string) (number float64, style int, is bool) {
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		const daysBefore1970 = 25569
		return float64(day.Unix()/86400 + daysBefore1970), 1, true
	}
	digits, percent := strings.CutSuffix(text, "%")
	number, err := strconv.ParseFloat(digits, 64)
	if percent {
		return number / 100, 2, err == nil
	}
	return number, 0, err == nil
}
