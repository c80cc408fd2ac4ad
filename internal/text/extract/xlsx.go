package extract

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// maxCells bounds a workbook's grids, with the gaps in their rows, at about what a 50 MiB CSV file can hold.
const maxCells = 30_000_000

// A workbook streams its sheets' XML, because excelize gives a cell's type, format
// and formula only from a whole sheet in memory, and at a cost that grows with
// the sheet. Excelize formats the numbers and works out formulas.
type workbook struct {
	*office
	formats     *numberFormats
	strings     []string
	rows, cells int
	formulas    []formulaCell
	shared      map[string]sharedFormula // of the sheet being read
}

func readWorkbook(o *office, main string, root *node) Document {
	links := o.links(main)
	w := &workbook{office: o, formats: newNumberFormats(o.tree(links.first("styles")), isTrue(root.at("workbookPr").attr("date1904")))}
	defer w.formats.close()
	entries := slices.Collect(root.at("sheets").find("sheet"))
	w.checkRows(entries, links)
	o.stream(links.first("sharedStrings"), named("si"), func(_, n *node) { w.strings = append(w.strings, richText(n)) })
	doc := Document{Format: "xlsx"}
	var notes []Part
	for _, entry := range entries {
		link := links.from(entry, "id")
		if link.target == "" && !strings.Contains(entry.attr("state"), "Hidden") {
			o.fail(o.damaged())
		}
		if link.kind == "worksheet" {
			held := o.nodes
			sheet := Sheet{Name: entry.attr("name"), Hidden: cmp.Or(entry.attr("state"), "visible") != "visible"}
			w.readSheet(link.target, &sheet, len(doc.Sheets))
			doc.Sheets, notes = append(doc.Sheets, sheet), append(notes, w.notes(link.target, sheet))
			o.nodes = held
		}
	}
	if o.err != nil {
		return Document{}
	}
	doc.Notices = w.calculate(doc.Sheets)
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
	}
}

func (w *workbook) readSheet(name string, sheet *Sheet, index int) {
	w.shared = map[string]sharedFormula{}
	w.rows-- // a row of headings is not counted
	r := -1
	rest := w.stream(name, named("row"), func(_, row *node) {
		if r = cmp.Or(row.number("r"), r+2) - 1; r < 0 || r >= excelize.TotalRows {
			w.fail(w.damaged())
			return
		}
		var cells []Cell
		c := -1
		for _, n := range row.children {
			if c++; n.attr("r") != "" {
				c, _ = position(n.attr("r"))
			}
			if c < 0 {
				w.fail(w.damaged())
				return
			}
			if cell := w.cell(n, index, r, c); cell != (Cell{}) {
				cells = append(cells, make([]Cell, max(0, c+1-len(cells)))...)
				cells[c] = cell
			}
		}
		if len(cells) == 0 {
			return
		}
		if w.rows++; w.rows > MaxRows {
			w.fail(w.tooManyRows())
		}
		if w.cells += len(cells) + max(0, r-len(sheet.Rows)); w.cells > maxCells {
			w.fail(fault.TooLarge("%s spans more than the limit of 30 million cells. Split it, or delete stray cells far from the data.", w.name))
		}
		sheet.Rows = append(sheet.Rows, make([][]Cell, max(0, r+1-len(sheet.Rows)))...)
		sheet.Rows[r] = append(cells, sheet.Rows[r][min(len(cells), len(sheet.Rows[r])):]...)
	})
	for merge := range rest.at("mergeCells").find("mergeCell") {
		from, to, _ := strings.Cut(merge.attr("ref"), ":")
		var m Range
		m.Left, m.Top = position(from)
		if m.Right, m.Bottom = position(to); m.Left >= 0 && m.Right >= m.Left && m.Bottom >= m.Top {
			sheet.Merges = append(sheet.Merges, m)
		}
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

func (w *workbook) cell(n *node, sheet, r, c int) Cell {
	kind, stored, style := n.attr("t"), n.at("v").content(), n.number("s")
	var cell Cell
	switch kind {
	case "s":
		if i, err := strconv.Atoi(strings.TrimSpace(stored)); err == nil && i >= 0 && i < len(w.strings) {
			cell.Text = w.strings[i]
		} else if stored != "" {
			w.fail(w.damaged())
		}
	case "inlineStr":
		cell.Text = richText(n.at("is"))
	case "str":
		cell.Text = strings.TrimSpace(unescape(stored))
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
		cell = w.formats.cell(stored, style)
	}
	if f := n.at("f"); f != nil {
		if cell.Exact == nil {
			cell.Exact = &Exact{Value: cell.Text}
		}
		cell.Exact.Formula = w.formula(f, r, c)
		saved := stored != "" || cell.Text != "" || kind == "str" && n.at("v") != nil
		w.formulas = append(w.formulas, formulaCell{sheet: sheet, row: r, column: c, style: style, saved: saved, zero: stored == "0"})
	}
	return cell
}

func exactly(kind Kind, value string) Cell {
	return Cell{Text: value, Exact: &Exact{Kind: kind, Value: value}}
}

// richText leaves out the phonetic guides of Japanese text.
func richText(n *node) string {
	texts := []string{n.at("t").content()}
	for run := range n.find("r") {
		texts = append(texts, run.at("t").content())
	}
	return strings.TrimSpace(unescape(strings.Join(texts, "")))
}

var escaped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`) })

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped().ReplaceAllStringFunc(text, func(code string) string {
		r, _ := strconv.ParseUint(code[2:6], 16, 16)
		return string(rune(r))
	})
}

// notes returns what people have attached to a sheet's cells.
func (w *workbook) notes(name string, sheet Sheet) Part {
	var lines []string
	for note := range w.tree(w.links(name).first("comments")).find("comment") {
		lines = append(lines, "Note on "+note.attr("ref")+": "+oneLine(richText(note.at("text"))))
	}
	return Part{Location: sheet.Name + ", notes", Text: strings.Join(lines, "\n")}
}

// A rowCounter counts the rows that have a cell with a value.
type rowCounter struct{ rows int }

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
		if bytes.Contains(rows.Bytes(), []byte("<v>")) || bytes.Contains(rows.Bytes(), []byte("<is>")) {
			c.rows++
		}
	}
}
