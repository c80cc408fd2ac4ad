package ledger

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/text/grid"
)

// A series is the statements that replace each other: those of one kind, entity and scenario.
type series struct {
	holder
	balances bool
	scenario book.Scenario
}

// A column is what one file says of one month of a series.
type column struct {
	file   *File
	kind   book.Kind
	last   book.Month // the latest that its file covers
	values map[string]Value
	whole  bool
}

type seriesMonth struct {
	series
	month book.Month
}

// readStatements takes each month from the file that covers the latest period, and then
// from the latest to arrive. What the others said of it is kept as its restatements.
func (b *builder) readStatements() {
	repeated := repeatedNames(b.Files)
	columns := map[seriesMonth][]*column{}
	var order []seriesMonth
	for _, f := range b.Files {
		for _, s := range f.Content.Statements {
			h := b.holderOf(f, s.Entity, s.Currency)
			add := func(id, what string, figures []book.Figure) {
				for _, v := range valuesOf(f, h, s.Kind, what, figures) {
					at := seriesMonth{series{h, s.Kind == book.BalanceSheet, v.Scenario}, v.Month}
					if columns[at] == nil {
						order = append(order, at)
					}
					columns[at] = addValue(columns[at], f, id, v)
				}
			}
			for _, id := range slices.Sorted(maps.Keys(s.Numbers)) {
				add(id, b.Get(id).Name, s.Numbers[id])
			}
			for _, line := range s.Lines {
				add(b.lineNumber(f, h, s.Kind, line, repeated).ID, line.Label(), line.Figures)
			}
		}
	}
	setLastMonths(columns)
	// Balance sheets come last, so that their cash replaces that of a report with a line of that name.
	slices.SortStableFunc(order, func(x, y seriesMonth) int {
		return cmp.Or(cmp.Compare(flag(x.balances), flag(y.balances)), cmp.Compare(x.month, y.month))
	})
	for _, at := range order {
		b.settle(at, columns[at])
	}
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

// valuesOf returns the figures that count under the file's role. A budget's actual months and a report's forecasts do not.
func valuesOf(f *File, h holder, kind book.Kind, what string, figures []book.Figure) (values []Value) {
	for _, figure := range figures {
		scenario := f.Role
		switch {
		case figure.Scenario == string(book.Budget):
			scenario = book.Budget
		case figure.Scenario == "":
		case (figure.Scenario == string(book.Actual)) != (f.Role == book.Actual):
			continue
		}
		v := h.value(figure.Month, scenario, kind)
		v.Amount = figure.Amount
		v.restsOn(f)
		v.markPartial(figure.Through, f)
		for _, place := range figure.Places {
			v.Cells = append(v.Cells, Cell{File: f, Place: place, What: what})
		}
		if len(v.Cells) == 1 {
			v.Cells[0].Amount = &figure.Amount
		}
		if figure.Scenario == string(book.Budget) { // it comes before a forecast of the same month
			values = slices.Insert(values, 0, v)
		} else {
			values = append(values, v)
		}
	}
	return values
}

// addValue adds a value to its file's column. Within a file, the first to give a number stands.
func addValue(columns []*column, f *File, id string, v Value) []*column {
	if len(columns) == 0 || columns[len(columns)-1].file != f {
		columns = append(columns, &column{file: f, kind: v.kind, values: map[string]Value{}, whole: !v.Partial})
	}
	own := columns[len(columns)-1]
	if _, given := own.values[id]; !given {
		own.values[id] = v
	}
	return columns
}

func setLastMonths(columns map[seriesMonth][]*column) {
	type key struct {
		series
		file *File
	}
	last := map[key]book.Month{}
	for at, all := range columns {
		for _, c := range all {
			last[key{at.series, c.file}] = max(last[key{at.series, c.file}], at.month)
		}
	}
	for at, all := range columns {
		for _, c := range all {
			c.last = last[key{at.series, c.file}]
		}
	}
}

// settle keeps the values of the file that wins a month. Built-in numbers that it lacks stay as another gave them,
// since a sheet of a few measures does not replace a whole statement.
func (b *builder) settle(at seriesMonth, columns []*column) {
	slices.SortStableFunc(columns, func(x, y *column) int {
		return cmp.Or(cmp.Compare(flag(x.whole), flag(y.whole)), cmp.Compare(x.last, y.last))
	})
	standing := map[string]Value{}
	for i, c := range columns {
		for _, n := range b.Numbers {
			old, had := standing[n.ID]
			now, has := c.values[n.ID]
			if has {
				standing[n.ID] = now
			} else if had && n.Group == Line && c.replaces(columns[i-1]) {
				delete(standing, n.ID)
				now, has = c.nothing(at), true
			}
			if had && has {
				b.restate(n, old, now, maxTime(old.Files[0], c.file))
			}
		}
		if i > 0 {
			b.restateMargin(columns[i-1], c)
		}
	}
	for id, v := range standing {
		n := b.Get(id)
		if v.isUnknown() {
			n.Missing = unknownAfterCorrection
			continue
		}
		if n.Group == BuiltIn {
			b.setPart(id, v)
			continue
		}
		v.Amount = n.round(v.Amount)
		if n.Unit != Money {
			v.Currency = ""
		}
		n.set(v)
	}
	winner := columns[len(columns)-1]
	if at.scenario == book.Actual {
		b.cover(winner.kind, at.entity, "", at.month, winner.file, !winner.whole)
	}
}

// replaces reports whether a column is a whole statement, so that a line which it lacks is gone.
func (c *column) replaces(earlier *column) bool {
	_, hadResult := earlier.values[book.NetIncome]
	_, hasResult := c.values[book.NetIncome]
	return hasResult || !hadResult && c.kind == earlier.kind && c.kind != book.ProfitAndLoss
}

// nothing is the value of a line that a column no longer has.
func (c *column) nothing(at seriesMonth) Value {
	v := at.value(at.month, at.scenario, c.kind)
	v.restsOn(c.file)
	return v
}

func (b *builder) restateMargin(earlier, later *column) {
	old, had := b.margin(earlier.values[book.GrossProfit], earlier.values[book.Revenue])
	now, has := b.margin(later.values[book.GrossProfit], later.values[book.Revenue])
	if had && has {
		b.restate(b.Get(book.GrossMargin), old, now, maxTime(earlier.file, later.file))
	}
}

var accountCode = regexp.MustCompile(`^(total_)?(for_)?(\d{3,}(_\d+)*_)?`)

// lineName returns a label as a part of an id, without its account's code.
func lineName(label string) string { return accountCode.ReplaceAllString(grid.Name(label), "$1") }

// repeatedNames returns the names that two lines of one statement have, as "Contractors" may in two sections.
func repeatedNames(files []*File) map[string]bool {
	repeated := map[string]bool{}
	for _, f := range files {
		for _, s := range f.Content.Statements {
			seen := map[string]bool{}
			for _, line := range s.Lines {
				name := lineName(line.Label())
				repeated[name] = repeated[name] || seen[name]
				seen[name] = true
			}
		}
	}
	return repeated
}

// lineNumber returns the number that a line's values go to. Lines of one name share it, whatever their file.
func (b *builder) lineNumber(f *File, h holder, kind book.Kind, line book.Line, repeated map[string]bool) *Number {
	id, name := lineName(line.Label()), line.Label()
	if repeated[id] {
		id = grid.Name(name)
		if len(line.Path) > 1 {
			parent := line.Path[len(line.Path)-2]
			id, name = lineName(parent)+"_"+id, parent+grid.PathSeparator+name
		}
	}
	prefix, of := "line_", "the profit and loss, or of the budget"
	if kind == book.BalanceSheet {
		prefix, of = "balance_", "the balance sheet"
	}
	if h.entity != b.Entity {
		id, name = id+"_"+grid.Name(h.entity), name+" ("+h.entity+")"
	}
	n := b.Get(prefix + id)
	if n == nil {
		n = b.add(Number{ID: prefix + id, Group: Line})
	} else if f.Role != book.Actual {
		return n // the accounts' wording comes first
	}
	n.Name, n.Path, n.class, n.total, n.Label = name, line.Path, line.Class, line.Total, f.Label
	n.Unit = cmp.Or(Unit(line.Unit), Money)
	n.Definition = "The line " + strings.Join(line.Path, grid.PathSeparator) + " of " + of + "."
	return n
}
