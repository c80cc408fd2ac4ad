package grid

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// PathSeparator stands between the sections of a path.
const PathSeparator = " › "

// A field is a column of a table, with the way to fill it.
type field struct {
	Column
	fill func(l line, cells []extract.Cell) any
}

// tables returns the block's own table, that of its totals, and its long form.
func (b *block) tables(book *Book) []Table {
	taken := names{}
	fields := b.ownFields(taken)
	fields = append(fields, b.layoutFields(taken)...)
	base := Table{Titles: b.around(), Caption: b.caption, Place: b.place(), Warning: b.warning(fields)}
	long, size := b.unpivot(base, fields)
	fields = append(fields, b.companionFields(fields, taken)...)

	main := b.withRows(base, fields, false)
	main.Facts, main.Proven, main.Mismatches = b.facts, b.proven, b.mismatches
	var views []Table
	if totals := b.withRows(base, fields, true); totals.Len > 0 {
		totals.Suffix, totals.About = "_totals", "The sheet's own totals, results and balances."
		main.About = "Total rows are left out, so that sums count nothing twice; add _totals to the table's name for them."
		views = append(views, totals)
	}
	main.About = join(main.About, b.percentRows())
	switch {
	case long.Rows == nil:
	case book.long+size > maxLong:
		main.About = join(main.About, "It is too large to have a _long form, so name the periods' columns.")
	default:
		main.About = join(main.About, "Add _long to the name for one row to each line and period.")
		long.About = join(long.About, b.percentRows())
		views = append(views, long)
		book.long += size
	}
	return append([]Table{main}, views...)
}

// nameColumns gives the block's columns their names in SQL.
func (b *block) nameColumns(taken names) {
	for i := range b.columns {
		b.columns[i].field = taken.claim(b.columns[i].name())
	}
}

// ownFields returns a field for each of the block's columns, in order.
func (b *block) ownFields(taken names) []field {
	b.nameColumns(taken)
	var fields []field
	for i := range b.columns {
		c := &b.columns[i]
		f := field{b.described(c), func(l line, cells []extract.Cell) any {
			v, _ := b.valueIn(c, l.row, cells)
			return v.boxed()
		}}
		if c.currencies != nil && b.currencyOf(c) == "" {
			f.Warning = join(f.Warning, fmt.Sprintf("Its amounts are in several currencies (%s), so filter or group by %s.",
				listed(c.currencies.tally.currencies), c.currencies.field))
		}
		fields = append(fields, f)
	}
	return fields
}

// layoutFields returns those that say where a line stands: its sections, and whether it is hidden.
func (b *block) layoutFields(taken names) []field {
	var fields []field
	add := func(name string, kind Type, fill func(line) any) {
		column := Column{Name: taken.claim(name), Type: kind, Index: -1}
		fields = append(fields, field{column, func(l line, _ []extract.Cell) any { return fill(l) }})
	}
	if b.sectioned {
		// Most lines are in the same section as the last.
		var last *section
		var texts [3]any
		for i, name := range []string{"section", "subsection", "path"} {
			add(name, Text, func(l line) any {
				if l.section != last {
					last, texts = l.section, l.section.texts()
				}
				return texts[i]
			})
		}
	}
	if b.hiddenLines() > 0 {
		add("hidden", Number, func(l line) any { return flag(b.RowHidden(l.row)) })
	}
	return fields
}

// texts returns the outermost section, the one within it and the whole path, each nil if there is none.
func (s *section) texts() (texts [3]any) {
	var names []string
	path := s.path()
	for _, part := range path {
		names = append(names, part.name)
	}
	if len(names) == 0 {
		return texts
	}
	texts[2] = strings.Join(names, PathSeparator)
	if len(path) > 1 && path[0].wraps && !path[0].totalled && strings.Contains(names[0], "/") {
		names = names[1:]
	}
	texts[0] = names[0]
	if len(names) > 1 {
		texts[1] = names[1]
	}
	return texts
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

func (b *block) hiddenLines() (n int) {
	for k := 0; k < len(b.lines) && len(b.HiddenRows) > 0; k++ {
		if b.lines[k].role != asHeading && b.RowHidden(b.lines[k].row) {
			n++
		}
	}
	return n
}

// companionFields returns those that go with a column of the sheet: its amounts with the sign that another
// column gives them, and its cells as written where some were not read. It tells of them in the column's own field.
func (b *block) companionFields(own []field, taken names) []field {
	var fields []field
	for i := range b.columns {
		c := &b.columns[i]
		_, mixed := c.tally.currency()
		if c.kind != Text && (mixed || c.tally.words.count+c.tally.doubtful.count > 0 || c.serialWarning() != "") {
			column := Column{Name: taken.claim(c.field + "_text"), Type: Text, Index: -1}
			if examples := slices.Concat(c.tally.words.examples, c.tally.doubtful.examples); len(examples) > 0 {
				column.NotNumber, _, _ = strings.Cut(examples[0], " ")
			}
			own[i].HasTextTwin = true
			own[i].Warning += " The column " + column.Name + " has the cells as written."
			fields = append(fields, field{column, func(_ line, cells []extract.Cell) any { return c.cellIn(cells).Text }})
		}
		if c.sides == nil {
			continue
		}
		column := own[i].Column
		column.Name, column.Heading = taken.claim(c.field+"_signed"), ""
		own[i].Warning = join(own[i].Warning, fmt.Sprintf("Its amounts have no sign: %s says which are debits. "+
			"For a net sum use %s, in which debits are negative.", c.sides.field, column.Name))
		fields = append(fields, field{column, func(l line, cells []extract.Cell) any {
			v, _ := b.valueIn(c, l.row, cells)
			if quantity.SideOf(c.sides.cellIn(cells).Text) == quantity.Debit {
				v.number = -v.number
			}
			return v.boxed()
		}})
	}
	return fields
}

// warning returns what is in doubt about the block as a whole.
func (b *block) warning(fields []field) string {
	warnings := slices.Concat(b.mismatches, b.doubts)
	if b.cut {
		warnings = append(warnings, fmt.Sprintf("Only the first %d columns are read.", MaxColumns))
	}
	if n := b.hiddenLines(); n > 0 {
		first := slices.IndexFunc(b.lines, func(l line) bool { return l.role != asHeading && b.RowHidden(l.row) })
		warnings = append(warnings, fmt.Sprintf("Row %d is hidden in the sheet (%d hidden in all), but is counted here. "+
			"Filter on %s = 0 for only the rows that show.", b.lines[first].row+1, n, fields[len(fields)-1].Name))
	}
	return join(warnings...)
}

// withRows gives a table the total lines, or the others.
func (b *block) withRows(t Table, fields []field, totals bool) Table {
	wanted := func(l line) bool { return l.role != asHeading && (l.role == asTotal) == totals }
	for _, f := range fields {
		t.Columns = append(t.Columns, f.Column)
	}
	for _, l := range b.lines {
		if !wanted(l) {
			continue
		}
		if t.Len == 0 {
			t.Top = l.row
		}
		t.Len++
		t.Bottom = l.row
	}
	t.Rows = func(yield func(Row) bool) {
		var cells []extract.Cell
		values := make([]any, len(fields))
		for _, l := range b.lines {
			if !wanted(l) {
				continue
			}
			cells = b.Row(l.row, cells)
			for i := range fields {
				values[i] = fields[i].fill(l, cells)
			}
			if !yield(Row{l.row, values}) {
				return
			}
		}
	}
	return t
}
