package workbook

import "slices"

// A pivot is a pivot table. Its cells hold what it showed when it was last refreshed, which Cabinet cannot do.
type pivot struct {
	area    Area
	sources []Area // what it sums up
}

// readPivots needs the sheets, the names and the tables, since a source may be any of them.
func (b *book) readPivots() {
	for index, s := range b.sheets {
		for _, part := range b.parts.linked(s.part, "pivotTable") {
			var p pivot
			b.parts.walk(b.parts.read(part), func(e *element) {
				if e.name == "location" {
					p.area, _ = parseArea(index, e.attr("ref"))
				}
			})
			b.walkLinked(part, "pivotCacheDefinition", func(e *element) {
				p.sources = append(p.sources, b.pivotSources(e, p.area.first())...)
			})
			b.pivots = append(b.pivots, p)
		}
	}
}

// pivotSources returns the cells that an element of a pivot's cache names as its source.
func (b *book) pivotSources(e *element, at Address) []Area {
	switch {
	case e.name == "cacheSource" && e.attr("type") == "external":
		return b.everySheet() // the data model, which any sheet may fill
	case !namesPivotSource(e):
		return nil
	case e.attr("name") == "":
		area, _ := parseArea(b.sheetNamed(e.attr("sheet")), e.attr("ref"))
		return []Area{area}
	}
	expanded, err := b.expand(tokenize(e.attr("name")), at, 0)
	if err != nil || len(expanded) != 1 || expanded[0].kind != referenceToken {
		return b.everySheet() // a name that is worked out, as with OFFSET
	}
	ref := expanded[0].ref
	return []Area{ref.area(b.sheetNamed(ref.sheet))}
}

func namesPivotSource(e *element) bool { return e.name == "worksheetSource" || e.name == "rangeSet" }

func (b *book) everySheet() []Area {
	var areas []Area
	for index := range b.sheets {
		areas = append(areas, Area{index, 1, 1, lastRow, lastColumn})
	}
	return areas
}

// sumsAny reports whether one of the cells is among the pivot's sources.
func (p pivot) sumsAny(cells map[Address]*flaw) bool {
	for at := range cells {
		if slices.ContainsFunc(p.sources, func(source Area) bool { return source.contains(at) }) {
			return true
		}
	}
	return false
}

// reachedPivots lists the cells of the pivot tables whose sources the changes reach, also by way of another one.
func (s *state) reachedPivots() []*flaw {
	if len(s.model.pivots) == 0 || len(s.edits) == 0 {
		return nil
	}
	var flaws []*flaw
	reached := map[Address]*flaw{}
	waiting := slices.Clone(s.model.pivots)
	for changed := s.changedCells(); len(changed) > 0; {
		for _, f := range changed {
			reached[f.at] = f
		}
		s.spread(changed, reached)
		changed = nil
		waiting = slices.DeleteFunc(waiting, func(p pivot) bool {
			isReached := p.sumsAny(reached)
			if isReached {
				changed = append(changed, s.outdatedCells(p)...)
			}
			return isReached
		})
		flaws = append(flaws, changed...)
	}
	return flaws
}

// outdatedCells lists a pivot's cells, except those that the scenario gives a value.
func (s *state) outdatedCells(p pivot) []*flaw {
	var flaws []*flaw
	for c := range s.model.cellsIn(p.area) {
		if s.edits[c.at] == nil {
			flaws = append(flaws, &flaw{c.at, "is part of a pivot table: it keeps its saved value, and the changes would reach it"})
		}
	}
	return flaws
}
