package workbook

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// download returns the file with a state's edits made and marked, and its results saved in it.
// Whatever else the file holds is copied byte for byte.
func (s *state) download(outputs []Address) ([]byte, error) {
	p := s.model.parts.reopened()
	replaced := map[string][]byte{}
	marks := newMarker(p)
	changed := s.withDatePinned(outputs)
	for index, sheet := range s.model.sheets {
		if sheet.part != "" {
			replaced[partKey(sheet.part)] = s.writeSheet(p, index, changed, marks)
		}
	}
	if marks.part != "" {
		replaced[partKey(marks.part)] = marks.bytes()
	}
	replaced[partKey(p.workbook)] = askForRecalculation(p)
	p.dropCalculationChain(replaced)
	return p.repack(replaced)
}

// withDatePinned returns the edits, and with them the formulas that use TODAY with its date written in,
// if that date was changed or feeds an output. Otherwise the file would give other results tomorrow.
func (s *state) withDatePinned(outputs []Address) edits {
	today := s.model.todayCell()
	fed := map[Address]*flaw{}
	s.spread([]*flaw{{at: today}}, fed)
	changed := edits{}
	maps.Copy(changed, s.edits)
	delete(changed, today)
	if s.edits[today] == nil && !slices.ContainsFunc(outputs, func(at Address) bool { return fed[at] != nil }) {
		return changed
	}
	day := s.model.dateOf(s.value(today).Number)
	date := tokenize(fmt.Sprintf("DATE(%d,%d,%d)", day.Year(), day.Month(), day.Day()))
	for at := range fed {
		c := s.cell(at)
		if c.formula == nil {
			continue
		}
		pinned := &formula{origin: at, mode: c.formula.mode, block: c.formula.block}
		found := false
		for rest := c.formula.at(at); len(rest) > 0; {
			length, part := 1, rest[:1]
			if name := rest[0].function(); name == "TODAY" || name == "NOW" {
				_, length = rest.call()
				part, found = date, true
			}
			pinned.tokens = append(pinned.tokens, part...)
			rest = rest[max(1, length):]
		}
		if found {
			changed[at] = &cell{at: at, formula: pinned, style: c.style}
		}
	}
	return changed
}

func (s *state) writeSheet(p *parts, index int, changed edits, marks *marker) []byte {
	data := p.read(s.model.sheets[index].part)
	w := newSheetWriter(data)
	written := map[Address]bool{}
	p.walkSheet(index, data, func(x cellXML) {
		tag := x.with("r", x.at.local())
		switch c := s.model.cell(x.at); {
		case changed[x.at] != nil:
			style := x.number("s", 0)
			if c == nil && style == 0 {
				style = changed[x.at].style
			}
			w.setCell(x.at, s.editedXML(tag, changed[x.at], marks.mark(style)))
			written[x.at] = true
		case c != nil && c.formula != nil:
			// A shared formula is written out, since its first cell may be one that was changed.
			w.setCell(x.at, s.resultXML(tag, x.at, unshared(x.formula).around(escape(c.formula.at(x.at).String()))))
		case c.calculated():
			w.setCell(x.at, s.resultXML(tag, x.at, ""))
		default:
			w.setCell(x.at, tag.around(string(data[x.inner:x.closing])))
		}
	}, func(e *element, row int) { w.see(e, row) })
	for _, at := range slices.SortedFunc(maps.Keys(changed), compareAddresses) {
		if at.Sheet == index && !written[at] && w.sheetData != nil {
			tag := w.sheetData.child("c").with("r", at.local())
			w.setCell(at, s.editedXML(tag, changed[at], marks.mark(changed[at].style)))
		}
	}
	return w.bytes()
}

func (s *state) editedXML(tag *element, c *cell, style string) string {
	tag = tag.with("s", style).with("vm", "")
	if c.formula == nil || c.formula.mode != spill {
		tag = tag.with("cm", "")
	}
	switch {
	case c.formula != nil:
		f := tag.child("f")
		if c.formula.mode != intersect {
			f = f.with("t", "array").with("ref", c.fills().local())
		}
		return s.resultXML(tag, c.at, f.around(escape(c.formula.at(c.at).String())))
	case c.value.Kind == Text:
		return tag.with("t", "inlineStr").around(tag.child("is").around(tag.child("t").around(escape(c.value.Text))))
	}
	return valueXML(tag, "", c.value)
}

// resultXML saves no result for a cell that cannot be trusted, so that a spreadsheet program works it out.
func (s *state) resultXML(tag *element, at Address, formula string) string {
	if s.doubts[at] != nil {
		return valueXML(tag, formula, Value{})
	}
	return valueXML(tag, formula, s.value(at))
}

func valueXML(tag *element, formula string, v Value) string {
	stored := tag.child("v")
	switch v.Kind {
	case Number:
		return tag.with("t", "").around(formula + stored.around(strconv.FormatFloat(v.Number, 'g', -1, 64)))
	case Bool:
		return tag.with("t", "b").around(formula + stored.around(strconv.Itoa(int(v.Number))))
	case Text:
		return tag.with("t", "str").around(formula + stored.around(escape(v.Text)))
	case Error:
		return tag.with("t", "e").around(formula + stored.around(escape(v.Text)))
	}
	return tag.with("t", "").around(formula)
}

// askForRecalculation returns the workbook's main part with the setting that makes Excel work everything out on
// opening.
func askForRecalculation(p *parts) []byte {
	data := p.read(p.workbook)
	var setting patch
	p.walk(data, func(e *element) {
		switch e.name {
		case "sheets", "functionGroups", "externalReferences", "definedNames": // the setting's place is after these
			setting = patch{e.end, e.end, e.child("calcPr").with("fullCalcOnLoad", "1").around("")}
		case "calcPr":
			setting = patch{e.start, e.end, e.with("fullCalcOnLoad", "1").around("")}
		}
	})
	return applyPatches(data, []patch{setting})
}

// A marker makes copies of cells' styles that have a yellow fill.
type marker struct {
	part            string
	data            []byte
	fills, styleSet *element
	fillCount       int
	styles          []*element
	marked          map[int]int // the copy of each style
	added           strings.Builder
}

func newMarker(p *parts) *marker {
	m := &marker{marked: map[int]int{}}
	for _, name := range p.linked(p.workbook, "styles") {
		m.part, m.data = name, p.read(name)
	}
	p.walk(m.data, func(e *element) {
		switch {
		case e.name == "fills":
			m.fills = e
		case e.name == "cellXfs":
			m.styleSet = e
		case e.under("fills"):
			m.fillCount++
		case e.under("cellXfs"):
			m.styles = append(m.styles, e)
		}
	})
	if m.fills == nil || m.styleSet == nil {
		return &marker{} // a file without styles stays so
	}
	return m
}

// mark returns the number of a style's marked copy.
func (m *marker) mark(style int) string {
	if style < 0 || style >= len(m.styles) {
		return ""
	}
	if m.marked[style] == 0 {
		m.marked[style] = len(m.styles) + len(m.marked)
		original := m.styles[style]
		copied := original.with("fillId", strconv.Itoa(max(m.fillCount, reservedFills))).with("applyFill", "1")
		m.added.WriteString(copied.around(string(m.data[original.inner:original.closing])))
	}
	return strconv.Itoa(m.marked[style])
}

// reservedFills is how many fills Excel takes for its own, whatever a file says that they are.
const reservedFills = 2

func (m *marker) bytes() []byte {
	yellow := m.fills.child("fill").around(m.fills.child("patternFill").with("patternType", "solid").around(
		m.fills.child("fgColor").with("rgb", "FFFFF2A8").around("")))
	newFills := 1 + max(0, reservedFills-m.fillCount)
	extend := func(list *element, count int, more string) patch {
		content := string(m.data[list.inner:list.closing]) + more
		return patch{list.start, list.end, list.with("count", strconv.Itoa(count)).around(content)}
	}
	return applyPatches(m.data, []patch{
		extend(m.fills, m.fillCount+newFills, strings.Repeat(yellow, newFills)),
		extend(m.styleSet, len(m.styles)+len(m.marked), m.added.String()),
	})
}
