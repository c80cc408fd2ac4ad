package workbook

import "slices"

import "iter"

// A tile is a block of a sheet, so many rows high and columns wide.
type tile struct{ sheet, row, column int }

const (
	tileRows    = 32
	tileColumns = 8
)

func tileOf(at Address) tile { return tile{at.Sheet, at.Row / tileRows, at.Column / tileColumns} }

// A graph finds the formulas that read a cell.
type graph struct {
	byCell map[Address][]*cell
	byArea map[Area]*readRange
	// byTile lists the ranges that overlap each tile of the part of a sheet that is used.
	byTile map[tile][]*readRange
	// overhanging are the ranges that reach beyond that part, where a change may yet fill a cell.
	overhanging []*readRange
	book        *book
}

type readRange struct {
	Area
	readers []*cell
}

func newGraph(b *book, formulaCells []*cell) *graph {
	g := &graph{book: b, byCell: map[Address][]*cell{}, byArea: map[Area]*readRange{}, byTile: map[tile][]*readRange{}}
	for _, c := range formulaCells {
		for _, area := range c.readAreas() {
			if area.size() == 1 {
				g.byCell[area.first()] = append(g.byCell[area.first()], c)
				continue
			}
			r := g.rangeOf(area)
			r.readers = append(r.readers, c)
		}
	}
	return g
}

func (g *graph) rangeOf(area Area) *readRange {
	if r := g.byArea[area]; r != nil {
		return r
	}
	r := &readRange{Area: area}
	g.byArea[area] = r
	used := g.book.used(area.Sheet)
	if !used.contains(area.last()) {
		g.overhanging = append(g.overhanging, r)
	}
	first := tileOf(area.first())
	last := tileOf(Address{area.Sheet, min(area.Bottom, used.Bottom), min(area.Right, used.Right)})
	for row := first.row; row <= last.row; row++ {
		for column := first.column; column <= last.column; column++ {
			key := tile{area.Sheet, row, column}
			g.byTile[key] = append(g.byTile[key], r)
		}
	}
	return r
}

// rangesOver yields the ranges that hold a cell and that some formula reads.
func (g *graph) rangesOver(at Address) iter.Seq[*readRange] {
	candidates := g.overhanging
	if at.Sheet < len(g.book.sheets) && g.book.used(at.Sheet).contains(at) {
		candidates = g.byTile[tileOf(at)]
	}
	return func(yield func(*readRange) bool) {
		for _, r := range candidates {
			if r.contains(at) && !yield(r) {
				return
			}
		}
	}
}

// readers returns the formulas that read a cell, except through the ranges in seen. It adds the ranges
// that it meets to seen, so that a walk passes through each once. seen may be nil.
func (g *graph) readers(at Address, seen map[*readRange]bool) []*cell {
	all := g.byCell[at]
	all = slices.Clip(all)
	for r := range g.rangesOver(at) {
		if seen[r] {
			continue
		}
		if seen != nil {
			seen[r] = true
		}
		all = append(all, r.readers...)
	}
	return all
}
