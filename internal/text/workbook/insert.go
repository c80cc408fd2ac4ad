package workbook

import (
	"regexp"
	"slices"
	"strings"
)

// An insertion is so many empty rows put above a row.
type insertion struct{ sheet, above, count int }

// insertions all count rows as the workbook had them before any was made.
type insertions []insertion

// row returns where a row is after the insertions.
func (all insertions) row(sheet, row int) int {
	moved := row
	for _, i := range all {
		if i.sheet == sheet && i.above <= row {
			moved += i.count
		}
	}
	return min(moved, lastRow)
}

func (all insertions) address(at Address) Address {
	at.Row = all.row(at.Sheet, at.Row)
	return at
}

// formula adjusts the references of a formula that stands on a sheet, or on none if that is -1.
func (all insertions) formula(b *book, sheet int, ts tokens) tokens {
	return ts.withReferences(func(r reference) reference {
		on := sheet
		if r.sheet != "" {
			on = b.sheetNamed(r.sheet)
		}
		r.from.row, r.to.row = all.row(on, r.from.row), all.row(on, r.to.row)
		return r
	})
}

// typed adjusts what was typed for a cell of a sheet, if it is a formula.
func (all insertions) typed(b *book, sheet int, text string) string {
	if len(all) == 0 || !strings.HasPrefix(strings.TrimSpace(text), "=") {
		return text
	}
	return all.formula(b, sheet, tokenize(text)).String()
}

// target adjusts a canonical target.
func (all insertions) target(b *book, text string) string {
	return all.formula(b, -1, tokenize(text)).String()
}

var chartPart = regexp.MustCompile(`/charts/chart(ex)?\d*\.xml$`)

// insertRows returns the file with the rows inserted, and everything that refers to cells adjusted.
func (b *book) insertRows(all insertions) ([]byte, error) {
	p := b.parts.reopened()
	replaced := map[string][]byte{}
	adjust := func(name string, sheet int) {
		data := p.read(name)
		var patches []patch
		p.walk(data, func(e *element) { patches = append(patches, all.patch(b, sheet, e)...) })
		replaced[partKey(name)] = applyPatches(data, patches)
	}
	for index, s := range b.sheets {
		if s.part == "" {
			continue
		}
		replaced[partKey(s.part)] = b.insertInSheet(p, index, all)
		for _, name := range slices.Concat(p.linked(s.part, "table"), p.linked(s.part, "comments")) {
			adjust(name, index)
		}
		for _, name := range p.linked(s.part, "pivotTable") {
			adjust(name, index)
			for _, cache := range p.linked(name, "pivotCacheDefinition") {
				adjust(cache, -1)
			}
		}
	}
	adjust(p.workbook, -1)
	for name := range p.byName {
		if chartPart.MatchString(name) {
			adjust(name, -1)
		}
	}
	p.dropCalculationChain(replaced)
	return p.repack(replaced)
}

func (b *book) insertInSheet(p *parts, index int, all insertions) []byte {
	data := p.read(b.sheets[index].part)
	w := newSheetWriter(data)
	p.walkSheet(index, data, func(x cellXML) {
		at := all.address(x.at)
		content := string(data[x.inner:x.closing])
		if c := b.cell(x.at); c != nil && c.formula != nil {
			f := unshared(x.formula)
			for _, name := range []string{"ref", "r1", "r2"} {
				f = f.with(name, all.formula(b, index, tokenize(f.attr(name))).String())
			}
			content = f.around(
				escape(all.formula(b, index, c.formula.at(x.at)).String()),
			) + string(
				data[x.formula.end:x.closing],
			)
		}
		w.setCell(at, x.with("r", at.local()).around(content))
		for _, i := range all {
			if i.sheet != index || i.above != x.at.Row+1 {
				continue
			}
			// The new rows look like the one above them.
			for n := range i.count {
				blank := Address{index, at.Row + 1 + n, at.Column}
				w.setCell(
					blank,
					(&element{prefix: x.prefix, name: "c"}).with("r", blank.local()).with("s", x.attr("s")).around(""),
				)
			}
		}
	}, func(e *element, row int) {
		if !w.see(e, all.row(index, row)) {
			w.patches = append(w.patches, all.patch(b, index, e)...)
		}
	})
	return w.bytes()
}

// patch adjusts an element outside the cells that refers to some: a merge, a rule, a name, a chart's series or a table.
func (all insertions) patch(b *book, sheet int, e *element) []patch {
	if namesPivotSource(e) {
		sheet = b.sheetNamed(e.attr("sheet"))
	}
	var patches []patch
	adjusted := e
	for _, name := range []string{"ref", "sqref"} {
		if moved := all.formula(b, sheet, tokenize(e.attr(name))).String(); moved != e.attr(name) {
			adjusted = adjusted.with(name, moved)
		}
	}
	if adjusted != e {
		patches = append(patches, patch{e.start, e.inner, adjusted.startTag(e.inner == e.end)})
	}
	if slices.Contains(
		[]string{"f", "formula", "formula1", "formula2", "sqref", "definedName", "calculatedColumnFormula"},
		e.name,
	) {
		if moved := all.formula(b, sheet, tokenize(e.text)).String(); moved != e.text {
			patches = append(patches, patch{e.inner, e.closing, escape(moved)})
		}
	}
	return patches
}
