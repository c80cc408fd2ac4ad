package extract

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/platform/fault"
	spreadsheet "github.com/cabinet/cabinet/internal/text/workbook"
)

const (
	maxMerges    = 1_000_000
	maxSheetName = 100 // characters, of which Excel allows 31; every passage repeats it
)

// A workbook streams its sheets' XML, because excelize gives a cell's type, format
// and formula only from a whole sheet in memory, and at a cost that grows with
// the sheet. Excelize formats the numbers.
type workbook struct {
	*office
	formulas
	formats      *numberFormats
	strings      pack
	stringAt     []address
	rows, merges int
}

func readWorkbook(o *office, main string, root *node, cacheDir string) Document {
	links := o.links(main)
	w := &workbook{office: o, formats: newNumberFormats(o.tree(links.first("styles")), isTrue(root.at("workbookPr").attr("date1904")))}
	defer w.formats.close()
	entries := slices.Collect(root.at("sheets").find("sheet"))
	if len(entries) > MaxPages {
		o.fail(fault.TooLarge("%s has %d sheets, more than the limit of 3,000. Split it into smaller files.", o.name, len(entries)))
		return Document{}
	}
	w.checkRows(entries, links)
	w.readStrings(links.first("sharedStrings"))
	doc := Document{Format: "xlsx"}
	var notes []Part
	for _, entry := range entries {
		link := links.from(entry, "id")
		if link.target == "" && !strings.Contains(entry.attr("state"), "Hidden") {
			o.fail(o.damaged())
		}
		if link.kind == "worksheet" {
			held := o.nodes
			sheet := Sheet{Name: fmt.Sprintf("%.*s", maxSheetName, entry.attr("name")), Hidden: cmp.Or(entry.attr("state"), "visible") != "visible"}
			w.readSheet(link.target, &sheet, len(doc.Sheets))
			doc.Sheets, notes = append(doc.Sheets, sheet), append(notes, w.notes(link.target, sheet))
			o.nodes = held
		}
	}
	if o.err != nil {
		return Document{}
	}
	w.strings, w.stringAt = pack{}, nil
	doc.Notices = w.calculate(doc.Sheets, isTrue(root.at("calcPr").attr("fullCalcOnLoad")), cacheDir)
	if o.gridsOnly || o.err != nil {
		return doc
	}
	for i, sheet := range doc.Sheets {
		doc.Parts = append(append(doc.Parts, sheet.parts()...), notes[i])
	}
	return doc
}

// checkRows refuses a huge workbook by a count of tags, which takes a fraction of the time of reading them.
func (w *workbook) checkRows(entries []*node, links links) {
	size := uint64(0)
	for _, entry := range entries {
		if sheet := w.entries[strings.ToLower(links.from(entry, "id").target)]; sheet != nil {
			size += sheet.UncompressedSize64
		}
	}
	if size < 20*MaxRows {
		return
	}
	var count rowCounter
	for _, entry := range entries {
		if r, err := w.open(links.from(entry, "id").target); err == nil {
			count.read(r)
			r.Close()
		}
	}
	if count.rows > MaxRows+len(entries) {
		w.fail(w.tooManyRows())
	} else if count.cells > maxCells {
		w.fail(w.tooManyCells())
	}
}

// readStrings reads the texts that cells refer to by number.
func (w *workbook) readStrings(name string) {
	size := 0
	w.stream(name, named("si"), func(_, n *node) {
		text := indented(n)
		// An entry counts for what it takes to hold, so that empty ones are bounded too.
		if size += max(len(text), maxCellText/maxCells); size > maxCellText {
			w.fail(w.tooMuchCellText())
		}
		w.stringAt = append(w.stringAt, w.strings.add(func(data []byte) []byte { return appendText(data, text, false) }))
	})
}

// readSheet holds one row of XML at a time, and likewise one of the merges, links and the rest that follow them.
func (w *workbook) readSheet(name string, sheet *Sheet, index int) {
	w.shared = map[string]sharedFormula{}
	w.rows-- // a row of headings is not counted
	r := -1
	var cells []Cell
	w.stream(name, func(path []*node) bool { return len(path) == 4 || path[len(path)-1].name == "row" }, func(_, n *node) {
		switch n.name {
		case "mergeCell":
			w.merge(sheet, n.attr("ref"))
		case "col":
			if isTrue(n.attr("hidden")) {
				sheet.hideColumns(n.number("min")-1, n.number("max"))
			}
		case "row":
			if r = cmp.Or(n.number("r"), r+2) - 1; r < 0 || r >= excelize.TotalRows {
				w.fail(w.damaged())
				return
			}
			if cells = w.row(n, cells[:0], index, r); len(cells) == 0 {
				return
			}
			text := 0
			if earlier := sheet.Row(r, nil); len(earlier) > len(cells) { // some programs write a row twice
				for _, c := range earlier[len(cells):] {
					cells, text = append(cells, c), text+len(c.Formula)
				}
			}
			if w.rows++; w.rows > MaxRows {
				w.fail(w.tooManyRows())
			}
			for _, c := range cells {
				text += c.size()
			}
			w.fail(w.fill(len(cells)+max(0, r-sheet.Len()), text))
			if w.err == nil {
				sheet.SetRow(r, cells)
			}
			if isTrue(n.attr("hidden")) && r == sheet.Len()-1 && !sheet.RowHidden(r) {
				sheet.HiddenRows = append(sheet.HiddenRows, r)
			}
		}
	})
}

// hideColumns notes a run of hidden columns, from first up to end. Runs come in order.
func (s *Sheet) hideColumns(first, end int) {
	first = max(first, 0)
	if n := len(s.HiddenColumns); n > 0 {
		first = max(first, s.HiddenColumns[n-1]+1)
	}
	for c := first; c < min(end, maxColumns); c++ {
		s.HiddenColumns = append(s.HiddenColumns, c)
	}
}

func (c Cell) size() int { return max(len(c.Text), len(c.Value)) }

func (w *workbook) row(row *node, cells []Cell, sheet, r int) []Cell {
	c, first := -1, true
	for _, n := range row.children {
		c++
		if n.attr("r") != "" {
			c, _ = position(n.attr("r"))
		}
		if c < 0 || c >= maxColumns {
			w.fail(w.damaged())
			return nil
		}
		cell := w.cell(n)
		if n.at("f") != nil {
			cell, first = w.formulaCell(n, cell, formulaPlace{sheet, r, c}, first), false
		}
		if cell != (Cell{}) {
			cells = append(cells, make([]Cell, max(0, c+1-len(cells)))...)
			cells[c] = cell
		}
	}
	return cells
}

func (w *workbook) merge(sheet *Sheet, ref string) {
	if w.merges++; w.merges > maxMerges {
		w.fail(fault.TooLarge("%s has more than the limit of a million merged ranges. Unmerge its cells, or split it.", w.name))
	}
	from, to, _ := strings.Cut(ref, ":")
	var m Range
	m.Left, m.Top = position(from)
	if m.Right, m.Bottom = position(to); m.Left >= 0 && m.Right >= m.Left && m.Bottom >= m.Top {
		sheet.Merges = append(sheet.Merges, m)
	}
}

// position returns the indexes of a cell such as "B4", or -1.
func position(ref string) (column, row int) {
	column, row, err := excelize.CellNameToCoordinates(ref)
	if err != nil {
		return -1, -1
	}
	return column - 1, row - 1
}

func (w *workbook) cell(n *node) Cell {
	kind, stored, style := n.attr("t"), n.at("v").content(), n.number("s")
	var cell Cell
	switch kind {
	case "s":
		if i, err := strconv.Atoi(strings.TrimSpace(stored)); err == nil && i >= 0 && i < len(w.stringAt) {
			cell.Text, _, _ = cutText(w.strings.from(w.stringAt[i]))
		} else if stored != "" {
			w.fail(w.damaged())
		}
	case "inlineStr":
		cell.Text = indented(n.at("is"))
	case "str":
		cell.Text = strings.TrimSpace(spreadsheet.Unescape(stored))
	case "b":
		if stored != "" {
			cell = exactly(Bool, strings.ToUpper(strconv.FormatBool(isTrue(stored))))
		}
	case "e":
		cell = exactly(Error, stored)
	case "d":
		date, _, _ := strings.Cut(strings.TrimSuffix(strings.Replace(stored, "T", " ", 1), "Z"), ".")
		cell = exactly(Date, strings.TrimSuffix(date, " 00:00:00"))
	default:
		return w.formats.cell(stored, style)
	}
	if cell.Kind == Plain && cell.Text != "" {
		cell.Indent = indentOf(cell.Text) + w.formats.indent(style)
		cell.Text = strings.TrimSpace(cell.Text)
	}
	return cell
}

// indented is richText with the spaces that some programs put before a label to nest it.
func indented(n *node) string {
	text := richText(n)
	if text == "" {
		return ""
	}
	start := cmp.Or(n.at("t").content(), n.at("r").at("t").content())
	return strings.Repeat(" ", int(indentOf(start))) + text
}

func exactly(kind Kind, value string) Cell {
	return Cell{Text: value, Kind: kind, Value: value}
}

// richText leaves out the phonetic guides of Japanese text.
func richText(n *node) string {
	if len(n.shown()) == 1 && n.at("t") != nil {
		return strings.TrimSpace(spreadsheet.Unescape(n.at("t").text))
	}
	texts := []string{n.at("t").content()}
	for run := range n.find("r") {
		text := run.at("t").content()
		if run.at("rPr", "vertAlign").attr("val") == "superscript" {
			text = raised(texts[len(texts)-1], text)
		}
		texts = append(texts, text)
	}
	return strings.TrimSpace(spreadsheet.Unescape(strings.Join(texts, "")))
}

// notes returns what people have attached to a sheet's cells.
func (w *workbook) notes(name string, sheet Sheet) Part {
	var lines []string
	for note := range w.tree(w.links(name).first("comments")).find("comment") {
		lines = append(lines, "Note on "+note.attr("ref")+": "+oneLine(richText(note.at("text"))))
		w.count(lines[len(lines)-1])
	}
	return Part{Location: sheet.Name + ", notes", Text: strings.Join(lines, "\n")}
}

// A rowCounter counts the rows that have a cell with a value, and those cells.
type rowCounter struct{ rows, cells int }

func (c *rowCounter) read(r io.Reader) {
	rows := bufio.NewScanner(r)
	rows.Buffer(make([]byte, 1<<16), 1<<24)
	rows.Split(func(data []byte, _ bool) (int, []byte, error) {
		if row, _, found := bytes.Cut(data, []byte("</row>")); found {
			return len(row) + len("</row>"), row, nil
		}
		return 0, nil, nil
	})
	for rows.Scan() && c.rows <= 2*MaxRows {
		if cells := bytes.Count(rows.Bytes(), []byte("<v>")) + bytes.Count(rows.Bytes(), []byte("<is>")); cells > 0 {
			c.rows, c.cells = c.rows+1, c.cells+cells
		}
	}
}
