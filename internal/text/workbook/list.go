package workbook

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// A list is a run of rows that formulas read as a whole, such as a hiring plan.
type list struct {
	Area     // from its first row to the last that is filled in, over all its columns
	free int // how many empty rows follow, which every formula that reads the list takes in already
}

// lists returns a sheet's lists, from the top down.
func (m *model) lists(sheet int) []list {
	var ranges []Area
	for area, r := range m.dependents().byArea {
		// A range that moves with its formula, such as a running total's, says nothing of where a list ends.
		readsItsOwnRow := func(c *cell) bool { return c.at.Sheet == sheet && c.at.Row == area.Bottom }
		if area.Sheet == sheet && area.height() > 1 &&
			slices.ContainsFunc(r.readers, func(c *cell) bool { return !readsItsOwnRow(c) }) {
			ranges = append(ranges, area)
		}
	}
	slices.SortFunc(ranges, func(a, b Area) int {
		return cmp.Or(compareAddresses(a.first(), b.first()), compareAddresses(a.last(), b.last()))
	})
	byEnd := map[Address]list{} // ranges that end in one filled row are of one list
	for _, area := range ranges {
		l, isList := m.listIn(area)
		if !isList {
			continue
		}
		if same, seen := byEnd[l.last()]; seen {
			l.Top, l.free = max(l.Top, same.Top), min(l.free, same.free)
		}
		byEnd[l.last()] = l
	}
	return slices.SortedFunc(maps.Values(byEnd), func(a, b list) int { return compareAddresses(a.first(), b.first()) })
}

// listIn widens a range to the columns beside it, and cuts it at its last row that has anything typed.
func (m *model) listIn(area Area) (list, bool) {
	s := m.sheets[area.Sheet]
	for bottom := min(area.Bottom, len(s.rows)-1); bottom >= area.Top; bottom-- {
		l := list{
			Area: Area{area.Sheet, area.Top, area.Left, bottom, min(area.Right, s.width)},
			free: area.Bottom - bottom,
		}
		filled := func(column int) bool {
			return m.cell(Address{l.Sheet, bottom, column}) != nil ||
				m.cell(Address{l.Sheet, bottom - 1, column}) != nil
		}
		for filled(l.Left - 1) {
			l.Left--
		}
		for filled(l.Right + 1) {
			l.Right++
		}
		if name := m.nameCell(Address{l.Sheet, bottom, l.Left}); name != nil && len(s.row(bottom)) <= l.width()+1 {
			l.Left = name.at.Column
		}
		for c := range m.cellsIn(Area{l.Sheet, bottom, l.Left, bottom, l.Right}) {
			if !c.calculated() {
				return l, true
			}
		}
	}
	return list{}, false
}

// findList returns the list that a cell or a range is in, or a sheet's only list.
func (m *model) findList(text string) (list, error) {
	sheet := m.findSheet(strings.Trim(text, "'!"))
	var t target
	if sheet < 0 {
		var err error
		t, err = m.resolve(text)
		if err != nil || t.Sheet >= len(m.sheets) {
			return list{}, cmp.Or(err, fault.Invalid("%s is not in a list.", text))
		}
		sheet = t.Sheet
	}
	all := m.lists(sheet)
	found := slices.DeleteFunc(slices.Clone(all), func(l list) bool {
		return t.Area != Area{} && (t.Top > l.Bottom+l.free || t.Bottom < l.Top || t.Left > l.Right || t.Right < l.Left)
	})
	if exact := slices.IndexFunc(
		found,
		func(l list) bool { return l.Top == t.Top && l.Bottom == t.Bottom },
	); exact >= 0 {
		return found[exact], nil
	}
	if len(found) == 1 {
		return found[0], nil
	}
	if len(all) == 0 {
		return list{}, fault.Invalid(
			"No formula adds up a list on the sheet %s, so a new row there would count for nothing. "+
				"Change or add to a cell that the totals read.",
			m.sheets[sheet].name,
		)
	}
	names := phrase.List(all[:min(len(all), 12)], ", ", func(l list) string { return m.name(l.Area) })
	return list{}, fault.Invalid(
		"Say which list the new row belongs to. Those that formulas add up are: %s.",
		names,
	)
}

// A newRow is a change that adds a row, with the list that it goes in.
type newRow struct {
	change int
	list   list
	row    int // where it goes, once any rows have been inserted
	values map[int]string
}

// placeRows decides where each new row goes: in the list's empty rows or, if there are too few, in rows inserted
// above its last. Inserting there widens every range over the list, as it does in a spreadsheet.
func (m *model) placeRows(changes []Change) ([]newRow, insertions, error) {
	var rows []newRow
	counts := map[list]int{}
	for i, change := range changes {
		if change.Row == nil {
			continue
		}
		l, err := m.findList(change.Cell)
		if err != nil {
			return nil, nil, err
		}
		values, err := m.byColumn(l, change.Row)
		if err != nil {
			return nil, nil, err
		}
		rows = append(rows, newRow{change: i, list: l, row: counts[l], values: values})
		counts[l]++
	}
	var inserted insertions
	for i, r := range rows {
		count := counts[r.list]
		switch {
		case count > margin:
			return nil, nil, fault.TooLarge("A scenario can add at most %d rows to a list.", margin)
		case count > r.list.free && r.list.height() == 1:
			return nil, nil, fault.Invalid(
				"The list %s has room for only %d more rows.",
				m.name(r.list.Area),
				r.list.free,
			)
		case count > r.list.free && r.row == 0:
			inserted = append(inserted, insertion{r.list.Sheet, r.list.Bottom, count})
		}
		if count > r.list.free {
			rows[i].row -= count + 1
		}
	}
	for i, r := range rows {
		rows[i].row += inserted.row(r.list.Sheet, r.list.Bottom) + 1
	}
	return rows, inserted, nil
}

var columnLetters = regexp.MustCompile(`^[A-Za-z]{1,3}(:[A-Za-z]{1,3})?$`)

// byColumn resolves the keys of a new row.
func (m *model) byColumn(l list, row map[string]string) (map[int]string, error) {
	var headings []string
	for column := l.Left; column <= l.Right; column++ {
		h, _ := m.headerOver(Address{l.Sheet, min(l.Top+1, l.Bottom), column})
		if top, isHeader := m.headerOver(Address{l.Sheet, l.Top, column}); isHeader {
			h = top
		}
		headings = append(headings, h.byColumn[column])
	}
	values := map[int]string{}
	for _, key := range slices.Sorted(maps.Keys(row)) {
		if index := slices.IndexFunc(
			headings,
			func(h string) bool { return h != "" && sameWords(h, key) },
		); index >= 0 {
			values[l.Left+index] = row[key]
			continue
		}
		from, to, _ := strings.Cut(key, ":")
		columns, _ := parseArea(0, from+":"+cmp.Or(to, from))
		if !columnLetters.MatchString(key) || columns.Left < l.Left || columns.Right > l.Right {
			headings = slices.DeleteFunc(headings, func(h string) bool { return h == "" })
			return nil, fault.Invalid("The list %s has no column %q. Use a letter from %s to %s, or a heading: %.300s.",
				m.name(l.Area), key, columnName(l.Left), columnName(l.Right), strings.Join(headings, ", "))
		}
		for column := columns.Left; column <= columns.Right; column++ {
			values[column] = row[key]
			if formula, is := strings.CutPrefix(row[key], "="); is {
				values[column] = "=" + CopyFormula(formula, 0, column-columns.Left)
			}
		}
	}
	if len(values) == 0 {
		return nil, fault.Invalid("The new row for %s has no values.", m.name(l.Area))
	}
	return values, nil
}

// addRow fills a new row with its values, and with the formulas that the list's other rows all have.
// original is the workbook before rows were inserted, in which r.list lies.
func (d *draft) addRow(r newRow, original *model, inserted insertions) error {
	l := r.list
	last := inserted.row(l.Sheet, l.Bottom)
	var missing []string
	for column := l.Left; column <= l.Right; column++ {
		at := Address{l.Sheet, r.row, column}
		bottom, above := original.cell(
			Address{l.Sheet, l.Bottom, column},
		), original.cell(
			Address{l.Sheet, l.Bottom - 1, column},
		)
		isFilledDown := bottom != nil && bottom.formula != nil &&
			(l.height() == 1 || above != nil && above.formula == bottom.formula)
		var err error
		switch typed, given := r.values[column]; {
		case given:
			err = d.set(at, at, inserted.typed(original.book, l.Sheet, typed))
			d.noteNewCell(at, r)
		case isFilledDown && d.cell(at) == nil:
			d.copyDown(Address{l.Sheet, min(last, r.row-1), column}, at)
		case bottom != nil && above != nil && d.cell(at) == nil:
			missing = append(missing, columnName(column))
		}
		if err != nil {
			return err
		}
		if isFilledDown && r.row == last-1 && d.current(at) != nil && d.current(at).formula != nil &&
			r.values[column] == "" {
			// The last row must now build on the new one above it, if it is a running total.
			d.copyDown(at, Address{l.Sheet, last, column})
		}
	}
	if len(missing) > 0 && len(missing) <= 6 {
		d.notes = append(d.notes, "The new row "+d.name(Area{l.Sheet, r.row, l.Left, r.row, l.Right})+
			" has nothing in column "+strings.Join(missing, ", ")+", which the other rows fill in.")
	}
	return nil
}

// noteNewCell lists a cell of a new row among the changes, as one with the cell before it if they were given together.
func (d *draft) noteNewCell(at Address, r newRow) {
	if n := len(d.applied); n > 0 && d.applied[n-1].change == r.change {
		previous := &d.applied[n-1].area
		before, now := d.edits[previous.last()], d.edits[at]
		if previous.Right == at.Column-1 && now != nil && before.value == now.value && before.formula == now.formula {
			previous.Right++
			return
		}
	}
	d.applied = append(d.applied, applied{area: areaOf(at), change: r.change})
}

func (d *draft) copyDown(from, to Address) {
	source, old := d.current(from), d.current(to)
	if source != nil && source.formula != nil && source.formula.live() &&
		(old == nil || old.formula != source.formula) {
		d.edits[to] = &cell{at: to, formula: source.formula, style: d.styleFor(to)}
	}
}
