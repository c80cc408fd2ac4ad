package workbook

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// The limits on a workbook that is recalculated.
const (
	MaxFormulas = 250_000
	MaxCells    = 1_000_000 // that hold anything
)

const trimAdvice = "Save a copy without its largest sheets, or paste their values in place of their formulas."

var errDamaged = errors.New("the workbook is damaged")

// readBook reads an XLSX file. Its errors are faults.
func readBook(data []byte) (*book, error) {
	b, err := parseBook(data)
	if _, meant := fault.Message(err); err != nil && !meant {
		return nil, fault.Invalid(
			"The workbook is damaged. Open it in a spreadsheet program, save it as .xlsx and upload that.",
		)
	}
	return b, err
}

func parseBook(data []byte) (*book, error) {
	p, err := openParts(data)
	if err != nil {
		return nil, err
	}
	b := &book{parts: p, shapes: map[string]*formula{}}
	b.readWorkbook()
	contents := make([][]byte, len(b.sheets))
	for i, s := range b.sheets {
		contents[i] = p.read(s.part)
	}
	if err := checkSize(contents); err != nil {
		return nil, err
	}
	b.readFormats()
	b.readSavedTime()
	texts := b.readSharedTexts()
	for i := range b.sheets {
		b.readSheet(i, contents[i], texts)
		b.readTables(i)
		contents[i] = nil
	}
	b.readPivots()
	if p.err == nil && len(b.sheets) == 0 {
		return nil, errDamaged
	}
	if p.err == nil {
		p.err = b.collectFormulas()
	}
	b.dropPlaceholders()
	return b, p.err
}

// checkSize counts tags, which takes a fraction of the time of reading them.
func checkSize(sheets [][]byte) error {
	formulas, cells := 0, 0
	for _, content := range sheets {
		formulas += countFormulas(content)
		cells += bytes.Count(content, []byte("</c>")) + bytes.Count(content, []byte(":c>"))
	}
	return checkCounts(formulas, int64(cells))
}

func checkCounts(formulas int, cells int64) error {
	switch {
	case formulas > MaxFormulas:
		return fault.TooLarge(
			"The workbook has more than the limit of 250,000 formulas that can be recalculated. %s",
			trimAdvice,
		)
	case cells > MaxCells:
		return fault.TooLarge(
			"The workbook has more than the limit of a million cells that can be recalculated. %s",
			trimAdvice,
		)
	}
	return nil
}

func (b *book) readWorkbook() {
	links := b.parts.links(b.parts.workbook)
	b.parts.walk(b.parts.read(b.parts.workbook), func(e *element) {
		switch e.name {
		case "workbookPr":
			b.from1904 = b.from1904 || e.flag("date1904")
		case "sheet":
			s := &sheet{name: e.attr("name"), hidden: strings.HasSuffix(strings.ToLower(e.attr("state")), "hidden")}
			for _, l := range links {
				if l.id == e.attr("id") && l.kind == "worksheet" {
					s.part = l.target
				}
			}
			b.sheets = append(b.sheets, s)
		case "definedName":
			formula := tokenize(strings.TrimPrefix(e.text, "="))
			b.names = append(b.names, definedName{e.attr("name"), e.number("localSheetId", -1), formula})
		case "calcPr":
			b.distrustsResults = e.flag("fullCalcOnLoad")
			b.iteration = iteration{on: e.flag("iterate"), passes: e.number("iterateCount", 100), change: 0.001}
			if change, err := strconv.ParseFloat(e.attr("iterateDelta"), 64); err == nil {
				b.iteration.change = change
			}
		}
	})
}

// walkLinked visits the XML of the parts of one kind that a part leads to.
func (b *book) walkLinked(from, kind string, visit func(*element)) {
	for _, name := range b.parts.linked(from, kind) {
		b.parts.walk(b.parts.read(name), visit)
	}
}

func (b *book) readSavedTime() {
	b.walkLinked("", "core-properties", func(e *element) {
		if e.name == "modified" {
			b.saved, _ = time.Parse(time.RFC3339, strings.TrimSpace(e.text)) // a file need not say
		}
	})
}

func (b *book) readSharedTexts() []string {
	var texts []string
	text := ""
	b.walkLinked(b.parts.workbook, "sharedStrings", func(e *element) {
		switch {
		case e.name == "t" && !e.under("rPh"): // which is a guide to pronunciation
			text += e.text
		case e.name == "si":
			texts = append(texts, Unescape(text))
			text = ""
		}
	})
	return texts
}

var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// Unescape reads the codes, such as _x000D_, in which a workbook keeps the characters that XML cannot hold.
func Unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(code string) string {
		character, _ := strconv.ParseUint(code[2:6], 16, 16)
		return string(rune(character))
	})
}

func (b *book) readTables(sheet int) {
	var columns []string
	b.walkLinked(b.sheets[sheet].part, "table", func(e *element) {
		area, _ := parseArea(sheet, e.attr("ref"))
		switch e.name {
		case "tableColumn":
			columns = append(columns, Unescape(e.attr("name")))
		case "filterColumn":
			area, _ = parseArea(sheet, e.parent.attr("ref"))
			b.sheets[sheet].filters = append(b.sheets[sheet].filters, area)
		case "table":
			headers, totals := e.number("headerRowCount", 1), e.number("totalsRowCount", 0)
			b.tables = append(b.tables, table{e.attr("displayName"), area, headers, totals, columns})
			columns = nil
		}
	})
}

// A cellXML is a cell's element with what is inside it.
type cellXML struct {
	*element
	at      Address
	formula *element
	stored  *element // its <v>
	inline  string
}

// walkSheet gives each cell to visitCell, and every element outside the cells to visitOther with the row that it is in.
func (p *parts) walkSheet(sheet int, data []byte, visitCell func(cellXML), visitOther func(e *element, row int)) {
	var c cellXML
	row, column := 0, 0 // the last ones seen, since a file may leave out places that follow in order
	p.walk(data, func(e *element) {
		switch {
		case e.name == "f" && e.under("c"):
			c.formula = e
		case e.name == "v" && e.under("c"):
			c.stored = e
		case e.name == "t" && (e.under("is") || e.under("r")):
			c.inline += e.text
		case e.name == "c" && e.under("row"):
			c.element = e
			c.at = Address{sheet, e.parent.number("r", row+1), column + 1}
			if area, ok := parseArea(sheet, e.attr("r")); ok {
				c.at = area.first()
			}
			if c.at.Row < 1 || c.at.Row > lastRow || c.at.Column > lastColumn {
				p.err = errDamaged
				return
			}
			column = c.at.Column
			visitCell(c)
			c = cellXML{}
		case e.name == "row" && e.under("sheetData"):
			row, column = e.number("r", row+1), 0
			visitOther(e, row)
		default:
			visitOther(e, row)
		}
	})
}

func (b *book) readSheet(index int, data []byte, texts []string) {
	s := b.sheets[index]
	shared := map[string]*formula{}
	b.parts.walkSheet(index, data, func(x cellXML) {
		c := &cell{at: x.at, style: x.number("s", 0), value: b.valueOf(x, texts)}
		if x.formula != nil {
			c.formula = b.readFormula(x, shared)
		}
		if c.formula != nil || c.value.Kind != Empty {
			b.put(c)
		}
	}, func(e *element, row int) {
		switch {
		case e.name == "row" && e.flag("hidden"):
			s.hiddenRows = append(s.hiddenRows, row)
		case e.name == "filterColumn" && e.parent != nil:
			area, _ := parseArea(index, e.parent.attr("ref"))
			s.filters = append(s.filters, area)
		}
	})
}

func (b *book) valueOf(x cellXML, texts []string) Value {
	kind := x.attr("t")
	if kind == "inlineStr" && x.inline != "" {
		return Value{Kind: Text, Text: Unescape(x.inline)}
	}
	if x.stored == nil {
		return Value{}
	}
	stored := strings.TrimSpace(x.stored.text)
	switch {
	case kind == "str":
		return Value{Kind: Text, Text: Unescape(x.stored.text)}
	case stored == "":
		return Value{}
	case kind == "e":
		return Value{Kind: Error, Text: stored}
	case kind == "b" && (stored == "1" || stored == "true"):
		return Value{Kind: Bool, Number: 1}
	case kind == "b":
		return Value{Kind: Bool}
	case kind == "s":
		index, err := strconv.Atoi(stored)
		if err != nil || index < 0 || index >= len(texts) {
			b.parts.err = errDamaged
			return Value{}
		}
		return Value{Kind: Text, Text: texts[index]}
	case kind == "d":
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} {
			if date, err := time.Parse(layout, stored); err == nil {
				return NumberValue(b.serialOf(date))
			}
		}
	}
	if number, err := strconv.ParseFloat(
		stored,
		64,
	); err == nil &&
		number-number == 0 { // which rules out NaN and infinity
		return NumberValue(number)
	}
	return Value{Kind: Text, Text: stored}
}

func (b *book) readFormula(x cellXML, shared map[string]*formula) *formula {
	f := x.formula
	text := strings.TrimPrefix(f.text, "=")
	block, hasBlock := parseArea(x.at.Sheet, f.attr("ref"))
	if !hasBlock || block.first() != x.at {
		block = areaOf(x.at)
	}
	switch kind := f.attr("t"); {
	case kind == "dataTable":
		return &formula{origin: x.at, block: block, dataTable: true}
	case kind == "shared" && text == "" && shared[f.attr("si")] == nil:
		return &formula{origin: x.at} // which translate refuses
	case kind == "shared" && text == "":
		return shared[f.attr("si")]
	case text == "":
		return nil // Excel marks the other cells of an array so
	case kind == "shared":
		shared[f.attr("si")] = b.formulaOf(tokenize(text), x.at)
		return shared[f.attr("si")]
	case kind == "array" && x.attr("cm") != "":
		return &formula{tokens: tokenize(text), origin: x.at, block: block, mode: spill}
	case kind == "array":
		return &formula{tokens: tokenize(text), origin: x.at, block: block, mode: fixedArray}
	}
	return b.formulaOf(tokenize(text), x.at)
}

// collectFormulas lists the cells that have formulas, and ties the other cells of each block to its first.
func (b *book) collectFormulas() error {
	var cells int64
	for index := range b.sheets {
		for c := range b.cellsIn(b.used(index)) {
			cells += c.fills().size()
			if c.formula != nil {
				b.formulaCells = append(b.formulaCells, c)
			}
		}
	}
	if err := checkCounts(len(b.formulaCells), cells); err != nil {
		return err
	}
	for _, anchor := range b.formulaCells {
		for at := range anchor.fills().addresses {
			if at == anchor.at {
				continue
			}
			if b.cell(at) == nil {
				b.put(&cell{at: at, style: anchor.style})
			}
			b.cell(at).anchor = anchor
			b.cell(at).formula = nil
		}
	}
	b.formulaCells = slices.DeleteFunc(b.formulaCells, func(c *cell) bool { return c.formula == nil })
	return nil
}

// dropPlaceholders forgets the zeros that some programs write in place of results. It takes them
// for placeholders if no formula has any other result, or if the file asks to be recalculated.
func (b *book) dropPlaceholders() {
	isZero := func(v Value) bool { return v.Kind != Error && v.Number == 0 && (v.Text == "" || v.Text == "0") }
	hasResult := func(c *cell) bool { return c.value.Kind != Empty && !isZero(c.value) }
	if !b.distrustsResults && slices.ContainsFunc(b.formulaCells, hasResult) {
		return
	}
	for _, anchor := range b.formulaCells {
		if isZero(anchor.value) {
			for c := range b.cellsIn(anchor.fills()) {
				c.value = Value{}
			}
		}
	}
}

// CountFormulas returns about how many formulas an XLSX file has, without reading them.
func CountFormulas(data []byte) int {
	p, err := openParts(data)
	if err != nil {
		return 0
	}
	count := 0
	for _, name := range p.linked(p.workbook, "worksheet") {
		if file := p.byName[partKey(name)]; file != nil && file.UncompressedSize64 < maxXML/5 {
			count += countFormulas(p.read(name))
		}
	}
	return count
}

func countFormulas(sheet []byte) (count int) {
	for _, tag := range []string{"<f>", "<f ", "<x:f>", "<x:f "} {
		count += bytes.Count(sheet, []byte(tag))
	}
	return count
}
