package extract

import (
	"context"
	"encoding/xml"
	"io"
	"strconv"
	"strings"
)

// readNamedXLS reads the text that banks and accounting programs name ".xls" so that Excel opens it.
func (r *Reader) readNamedXLS(ctx context.Context, f file) (Document, error) {
	text, notices, err := decode(f)
	if err != nil {
		return Document{}, f.damaged()
	}
	head := strings.ToLower(strings.TrimSpace(text[:min(len(text), 2048)]))
	switch {
	case strings.HasPrefix(head, "mime-version:"): // a web page in one file
		doc, err := r.readEmail(ctx, f)
		doc.Format, doc.Outside = "xls", false
		return doc, err
	case !strings.HasPrefix(head, "<"):
		return readCSV(f)
	case strings.Contains(head, "<workbook") || strings.Contains(head, ":workbook "):
		return readXMLSpreadsheet(f, text, notices)
	}
	doc, err := readHTML(ctx, f)
	doc.Format = "xls"
	doc.findTables()
	return doc, err
}

// An xmlRow is a row of Excel 2003's XML format. Index, from 1, is given only after a gap.
type xmlRow struct {
	Index int `xml:"Index,attr"`
	Cells []struct {
		Index  int `xml:"Index,attr"`
		Across int `xml:"MergeAcross,attr"`
		Data   struct {
			Type string `xml:"Type,attr"`
			Text string `xml:",innerxml"`
		}
	} `xml:"Cell"`
}

func readXMLSpreadsheet(f file, text string, notices []string) (Document, error) {
	doc := Document{Format: "xls", Notices: notices}
	limited := &io.LimitedReader{R: strings.NewReader(text)}
	decoder := xml.NewDecoder(limited)
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for {
		limited.N = maxToken
		token, err := decoder.Token()
		if err != nil {
			return Document{}, err
		}
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "Workbook" {
			break
		}
		start, _ := token.(xml.StartElement)
		if start.Name.Local == "Worksheet" && len(doc.Sheets) < MaxPages {
			name := []rune((&node{attrs: start.Attr}).attr("Name"))
			doc.Sheets = append(doc.Sheets, Sheet{Name: string(name[:min(len(name), maxSheetName)])})
		} else if start.Name.Local == "Row" && len(doc.Sheets) > 0 {
			var row xmlRow
			if err := decoder.DecodeElement(&row, &start); err != nil {
				return Document{}, err
			}
			if err := row.addTo(f, &doc.Sheets[len(doc.Sheets)-1]); err != nil {
				return Document{}, err
			}
		}
	}
	for _, sheet := range doc.Sheets {
		doc.Parts = append(doc.Parts, sheet.parts()...)
	}
	return doc, nil
}

func (row xmlRow) addTo(f file, sheet *Sheet) error {
	index := max(sheet.Len(), row.Index-1)
	if index > MaxRows {
		return f.tooManyRows()
	}
	var cells []Cell
	next := 0
	for _, cell := range row.Cells {
		column := max(next, cell.Index-1)
		if column >= maxColumns {
			return f.damaged()
		}
		next = column + 1 + min(max(cell.Across, 0), maxColumns)
		cells = append(cells, make([]Cell, column-len(cells))...)
		cells = append(cells, xmlCell(cell.Data.Type, cell.Data.Text))
	}
	gap := index - sheet.Len()
	sheet.SetRow(index, cells)
	return f.fill(gap+len(cells), 0)
}

func xmlCell(kind, markup string) Cell {
	var text string
	for decoder := xml.NewDecoder(strings.NewReader(markup)); ; {
		decoder.Strict = false
		token, err := decoder.RawToken()
		if err != nil {
			break
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "Sup" {
			text += "^"
		} else if data, ok := token.(xml.CharData); ok {
			text += string(data)
		}
	}
	text = strings.TrimSpace(text)
	if value, ok := parseNumber(text); ok && kind == "Number" {
		return exactly(Number, plainNumber(value))
	}
	switch kind {
	case "DateTime":
		date, _, _ := strings.Cut(strings.Replace(text, "T", " ", 1), ".")
		return exactly(Date, strings.TrimSuffix(date, " 00:00:00"))
	case "Boolean":
		return exactly(Bool, strings.ToUpper(strconv.FormatBool(isTrue(text))))
	}
	return Cell{Text: text}
}
