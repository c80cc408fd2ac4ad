package workbook

import (
	"fmt"
	"slices"
	"strings"
)

// trace shows how a cell comes about, a few formulas deep, and what it feeds.
func (v *viewer) trace(at Address) {
	const depth, bytes = 4, viewBytes / 2
	if problem := v.baseline.problem(at); problem != "" {
		v.add("It cannot be trusted. %s", problem)
	}
	// Each formula is shown once, for the nearest cell that has it: earlier months are worked out alike.
	shown := map[*formula]bool{}
	seen := map[Address]bool{at: true}
	level := []Address{at}
	for step := 0; step < depth && len(level) > 0; step++ {
		var next []Address
		for _, here := range level {
			c := v.cell(here)
			if step > 0 && (shown[c.formula] || v.size > bytes) {
				continue
			}
			v.add("%s = %s, %s", v.described(here), v.show(here), v.origin(c))
			if c == nil || c.formula == nil {
				continue
			}
			shown[c.formula] = true
			for _, precedent := range v.showPrecedents(c) {
				if !seen[precedent.at] && precedent.formula != nil {
					seen[precedent.at] = true
					next = append(next, precedent.at)
				}
			}
		}
		level = next
	}
	v.showDependents(at)
}

func (v *viewer) origin(c *cell) string {
	switch {
	case c == nil:
		return "which nothing fills"
	case c.anchor != nil:
		return "filled by " + v.cellName(c.anchor.at)
	case c.formula == nil:
		return "typed in"
	case c.formula.dataTable:
		return "from a data table"
	}
	return fmt.Sprintf("from %.600s", v.content(c))
}

// showPrecedents lists what a formula reads, and returns the cells that it listed one by one.
func (v *viewer) showPrecedents(c *cell) (listed []*cell) {
	const most = 12 // cells of a range
	var done []Area
	for _, area := range c.readAreas() {
		if slices.Contains(done, area) {
			continue
		}
		done = append(done, area)
		cells := slices.Collect(v.cellsIn(area))
		switch {
		case len(cells) == 0 && area.size() == 1:
			v.add("  %s = %s", v.described(area.first()), v.show(area.first()))
		case len(cells) == 0:
			v.add("  %s is empty", v.name(area))
		case len(cells) > most:
			first, last := cells[0].at, cells[len(cells)-1].at
			v.add(
				"  %s: %d cells, from %s = %s to %s = %s",
				v.name(area),
				len(cells),
				v.described(first),
				v.show(first),
				v.described(last),
				v.show(last),
			)
		default:
			for _, precedent := range cells {
				typed := ""
				if !precedent.calculated() {
					typed = ", typed in"
				}
				v.add("  %s = %s%s", v.described(precedent.at), v.show(precedent.at), typed)
			}
			listed = append(listed, cells...)
		}
	}
	if c.formula.indirect {
		v.add("  It may read other cells too, by way of OFFSET, INDIRECT or the like.")
	}
	return listed
}

// showDependents lists the rows whose formulas read a cell, and counts the cells that depend on it in the end.
func (v *viewer) showDependents(at Address) {
	readers := slices.Clone(v.dependents().readers(at, nil))
	slices.SortFunc(readers, func(a, b *cell) int { return compareAddresses(a.at, b.at) })
	var rows []Area
	for _, c := range readers {
		if n := len(rows) - 1; n >= 0 && rows[n].Sheet == c.at.Sheet && rows[n].Top == c.at.Row {
			rows[n].Right = c.at.Column
			continue
		}
		rows = append(rows, areaOf(c.at))
	}
	if len(rows) == 0 {
		v.add("No formula refers to %s.", v.cellName(at))
		return
	}
	const most = 20
	var names []string
	for _, row := range rows[:min(len(rows), most)] {
		names = append(names, strings.TrimSpace(v.name(row)+" "+v.label(row.first()).Name))
	}
	if len(rows) > most {
		names = append(names, fmt.Sprintf("%d more rows", len(rows)-most))
	}
	fed := map[Address]*flaw{}
	v.baseline.spread([]*flaw{{at: at}}, fed)
	v.add("%s feeds: %s. In all, %d cells depend on it.", v.cellName(at), strings.Join(names, "; "), len(fed))
}
