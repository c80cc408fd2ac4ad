package workbook

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// An Anchor says how to find a cell again in another version of its workbook, by the words around it.
type Anchor struct {
	// Name is the text that names its row or, failing that, the nearest named row above.
	Name    string `json:"name,omitempty"`
	Section string `json:"section,omitempty"`
	// The name was the Nth, from 0, of so many on its sheet.
	Nth int `json:"nth,omitempty"`
	Of  int `json:"of,omitempty"`
	// Down and Across are the cell's distance from the name. For an Empty row, Down counts from the list's end.
	Down   int  `json:"down,omitempty"`
	Across int  `json:"across,omitempty"`
	Empty  bool `json:"empty,omitempty"`

	Heading  string `json:"heading,omitempty"`
	IsPeriod bool   `json:"is_period,omitempty"`
}

// eachCorner passes the corners of all that a canonical plan refers to through visit, and returns the plan with
// what visit made of them. strict is false where a corner only bounds what is reported.
func (p Plan) eachCorner(visit func(sheet string, c corner, strict bool) corner) Plan {
	move := func(text, sheet string, strict bool) string {
		return tokenize(text).withReferences(func(r reference) reference {
			on := cmp.Or(r.sheet, sheet)
			exact := strict || !r.isRange
			r.from, r.to = visit(on, r.from, exact), visit(on, r.to, exact)
			return r
		}).String()
	}
	p = p.clone()
	lenient := map[*string]bool{}
	for i := range p.Outputs {
		lenient[&p.Outputs[i]] = true
	}
	for i, change := range p.Changes {
		sheet, _ := splitTarget(change.Cell)
		if strings.HasPrefix(strings.TrimSpace(change.Value), "=") {
			p.Changes[i].Value = move(change.Value, sheet, true)
		}
		lenient[&p.Changes[i].Cell] = change.Row != nil
		p.Changes[i].Row = maps.Clone(change.Row)
		clear(p.Changes[i].Row)
		for key, value := range change.Row {
			if strings.HasPrefix(value, "=") {
				value = move(value, sheet, true)
			}
			p.Changes[i].Row[moveColumns(key, change.Cell, visit)] = value
		}
	}
	for _, text := range p.targets() {
		*text = move(*text, "", !lenient[text])
	}
	return p
}

// moveColumns passes a new row's key through visit, if it is letters, as columns of the list's last row.
func moveColumns(key, list string, visit func(string, corner, bool) corner) string {
	if !columnLetters.MatchString(key) {
		return key
	}
	ref := tokenize(list)[0].ref
	area := ref.area(0)
	var moved []string
	for letters := range strings.SplitSeq(key, ":") {
		c, _ := scanCorner(letters)
		if c.column < area.Left || c.column > area.Right {
			return key // a short heading
		}
		c.row = area.Bottom
		moved = append(moved, columnName(visit(ref.sheet, c, true).column))
	}
	return strings.Join(moved, ":")
}

func anchorKey(sheet string, c corner) string {
	return sheetPrefix(sheet) + corner{row: c.row, column: c.column}.String()
}

func (m *model) anchors(plan Plan) map[string]Anchor {
	all := map[string]Anchor{}
	finder := newNameFinder(m)
	plan.eachCorner(func(sheet string, c corner, _ bool) corner {
		if index := m.sheetNamed(sheet); index >= 0 && len(all) < MaxChanged {
			all[anchorKey(sheet, c)] = finder.anchorOf(Address{index, c.row, c.column})
		}
		return c
	})
	return all
}

// A nameFinder has the cells of each sheet by their text.
type nameFinder struct {
	*model
	bySheet map[int]map[string][]*cell
}

func newNameFinder(m *model) *nameFinder { return &nameFinder{m, map[int]map[string][]*cell{}} }

func (f *nameFinder) named(sheet int, name string) []*cell {
	key := func(text string) string { return strings.ToLower(strings.Trim(text, " :")) }
	if f.bySheet[sheet] == nil {
		f.bySheet[sheet] = map[string][]*cell{}
		for c := range f.cellsIn(f.used(sheet)) {
			if f.baseline.value(c.at).Kind == Text || f.format(c.at).Date {
				text := key(f.text(c.at))
				f.bySheet[sheet][text] = append(f.bySheet[sheet][text], c)
			}
		}
	}
	return f.bySheet[sheet][key(name)]
}

// anchorOf takes a row of 0 for a whole column, and a column of 0 for a whole row.
func (f *nameFinder) anchorOf(at Address) Anchor {
	var a Anchor
	s := f.sheets[at.Sheet]
	h, _ := f.headerOver(Address{at.Sheet, cmp.Or(at.Row, len(s.rows)), at.Column})
	a.Heading, a.IsPeriod = h.byColumn[at.Column], h.periods
	for row := min(at.Row, len(s.rows)); row > 0; row-- {
		name := f.nameCell(Address{at.Sheet, row, cmp.Or(at.Column, lastColumn) + 1})
		if name == nil {
			continue
		}
		a.Name, a.Section = f.text(name.at), f.sectionOf(name.at)
		same := f.named(at.Sheet, a.Name)
		a.Nth, a.Of = slices.Index(same, name), len(same)
		a.Down, a.Across = at.Row-row, at.Column-name.at.Column
		if len(s.row(at.Row)) == 0 {
			a.Empty, a.Down = true, at.Row-f.endOfBlock(name.at)
		}
		break
	}
	return a
}

// endOfBlock returns the last of the filled rows that follow a cell's.
func (m *model) endOfBlock(at Address) int {
	for len(m.sheets[at.Sheet].row(at.Row+1)) > 0 {
		at.Row++
	}
	return at.Row
}

// follow returns a plan that was made for another version, with its cells where they are in this one.
func (m *model) follow(plan Plan, anchors map[string]Anchor) (Plan, error) {
	finder := newNameFinder(m)
	var failure error
	followed := plan.eachCorner(func(sheet string, c corner, strict bool) corner {
		a, anchored := anchors[anchorKey(sheet, c)]
		index := m.sheetNamed(sheet)
		if !anchored || index < 0 {
			return c // running the plan names a sheet that is gone
		}
		moved, lost := finder.locate(index, c, a)
		if lost != "" && (strict || c.column == 0) && failure == nil {
			failure = fault.Invalid(
				"The scenario refers to %s, but this version's sheet %s has %s. Make the scenario again.",
				anchorKey(sheet, c),
				sheet,
				lost,
			)
		}
		return moved
	})
	return followed, failure
}

// locate returns where an anchored corner is now. If it cannot tell, lost says what the sheet lacks.
func (f *nameFinder) locate(sheet int, c corner, a Anchor) (moved corner, lost string) {
	if a.Name != "" {
		same := f.named(sheet, a.Name)
		if len(same) == a.Of && a.Nth >= 0 && (a.Of == 1 || f.sectionOf(same[a.Nth].at) == a.Section) {
			same = same[a.Nth : a.Nth+1]
		} else if len(same) > 1 || a.Of > 1 {
			same = slices.DeleteFunc(
				slices.Clone(same),
				func(name *cell) bool { return f.sectionOf(name.at) != a.Section },
			)
		}
		if len(same) != 1 {
			return c, "no single row named “" + a.Name + "”"
		}
		c.row = same[0].at.Row + a.Down
		if a.Empty {
			c.row = f.endOfBlock(same[0].at) + a.Down
		}
		if c.column > 0 {
			c.column = max(1, same[0].at.Column+a.Across)
		}
	}
	if a.Heading == "" {
		return c, ""
	}
	best := 0
	distance := func(column int) int { return max(column-c.column, c.column-column) }
	for column := 1; column <= f.sheets[sheet].width; column++ {
		h, _ := f.headerOver(Address{sheet, cmp.Or(c.row, len(f.sheets[sheet].rows)), column})
		if sameWords(h.byColumn[column], a.Heading) && (best == 0 || distance(column) < distance(best)) {
			best = column
		}
	}
	if best == 0 {
		return c, "no column for “" + a.Heading + "”"
	}
	c.column = best
	return c, ""
}
