package workbook

import (
	"encoding/xml"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// with returns the element with an attribute set, or without it if the value is empty.
func (e *element) with(name, value string) *element {
	changed := *e
	changed.attrs = slices.Clone(e.attrs)
	attr := xml.Attr{Name: xml.Name{Local: name}, Value: value}
	switch index := slices.IndexFunc(e.attrs, func(a xml.Attr) bool { return a.Name == attr.Name }); {
	case index < 0 && value != "":
		changed.attrs = append(changed.attrs, attr)
	case index >= 0 && value != "":
		changed.attrs[index] = attr
	case index >= 0:
		changed.attrs = slices.Delete(changed.attrs, index, index+1)
	}
	return &changed
}

func (e *element) startTag(selfClosing bool) string {
	var b strings.Builder
	b.WriteString("<" + e.prefix + e.name)
	for _, a := range e.attrs {
		b.WriteByte(' ')
		if a.Name.Space != "" {
			b.WriteString(a.Name.Space + ":")
		}
		b.WriteString(a.Name.Local + `="` + escape(a.Value) + `"`)
	}
	if selfClosing {
		b.WriteByte('/')
	}
	return b.String() + ">"
}

// around writes the element with other content, which is XML.
func (e *element) around(content string) string {
	if content == "" {
		return e.startTag(true)
	}
	return e.startTag(false) + content + "</" + e.prefix + e.name + ">"
}

// child returns a new element in the same namespace.
func (e *element) child(name string) *element { return &element{prefix: e.prefix, name: name} }

func escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder never fails
	return b.String()
}

// unshared returns a formula's element for writing the formula out in full.
func unshared(f *element) *element {
	if f.attr("t") != "shared" {
		return f
	}
	return f.with("t", "").with("si", "").with("ref", "")
}

// A sheetWriter writes a sheet's rows and cells afresh, and keeps the rest of its XML as it is.
type sheetWriter struct {
	data      []byte
	sheetData *element
	rows      map[int]*element
	cells     map[int]map[int]string // XML, by row and column
	patches   []patch
}

func newSheetWriter(data []byte) *sheetWriter {
	return &sheetWriter{data: data, rows: map[int]*element{}, cells: map[int]map[int]string{}}
}

// see takes an element that is not a cell, and reports whether it is one that the writer deals with.
func (w *sheetWriter) see(e *element, row int) bool {
	switch {
	case e.name == "sheetData":
		w.sheetData = e
	case e.name == "row" && e.under("sheetData"):
		w.rows[row] = e
	case e.name == "dimension":
		w.patches = append(w.patches, patch{e.start, e.end, ""}) // it is optional, and may be wrong now
	default:
		return e.under("c") || e.under("is") || e.under("r")
	}
	return true
}

func (w *sheetWriter) setCell(at Address, content string) {
	if w.cells[at.Row] == nil {
		w.cells[at.Row] = map[int]string{}
	}
	w.cells[at.Row][at.Column] = content
}

func (w *sheetWriter) bytes() []byte {
	if w.sheetData == nil {
		return w.data
	}
	for number := range w.cells {
		if w.rows[number] == nil {
			w.rows[number] = w.sheetData.child("row")
		}
	}
	var rows strings.Builder
	for _, number := range slices.Sorted(maps.Keys(w.rows)) {
		var cells strings.Builder
		for _, column := range slices.Sorted(maps.Keys(w.cells[number])) {
			cells.WriteString(w.cells[number][column])
		}
		rows.WriteString(w.rows[number].with("r", strconv.Itoa(number)).with("spans", "").around(cells.String()))
	}
	return applyPatches(
		w.data,
		append(w.patches, patch{w.sheetData.start, w.sheetData.end, w.sheetData.around(rows.String())}),
	)
}

// reopened returns the parts for another reading, which has the limit on their size to itself.
func (p *parts) reopened() *parts {
	return &parts{archive: p.archive, byName: p.byName, workbook: p.workbook}
}

// dropCalculationChain removes the list of cells that have formulas. Excel makes it again,
// but calls a file damaged if the list is wrong.
func (p *parts) dropCalculationChain(replaced map[string][]byte) {
	for _, chain := range p.linked(p.workbook, "calcChain") {
		replaced[partKey(chain)] = nil
		for _, name := range []string{"[Content_Types].xml", linksPart(p.workbook)} {
			data := p.read(name)
			var patches []patch
			p.walk(data, func(e *element) {
				if strings.HasSuffix(e.attr("Type"), "/calcChain") ||
					strings.HasSuffix(e.attr("ContentType"), ".calcChain+xml") {
					patches = append(patches, patch{e.start, e.end, ""})
				}
			})
			replaced[partKey(name)] = applyPatches(data, patches)
		}
	}
}
