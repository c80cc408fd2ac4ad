package recognise

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// absent stands for a column that a list does not have.
const absent = -1

// A list is a table with a record in each row.
type list struct {
	*reader
	grid.Table
	sheet extract.Sheet
	names []string // of the columns, without a zone or a currency
	days  map[string]book.Day
	// orders has the order of day and month, for each column in which no date proves it.
	orders map[int]quantity.DateOrder
	cells  []extract.Cell
}

func newList(r *reader, sheet extract.Sheet, table grid.Table) *list {
	l := &list{reader: r, Table: table, sheet: sheet, days: map[string]book.Day{}, orders: map[int]quantity.DateOrder{}}
	for _, column := range table.Columns {
		name := ""
		if column.Index >= 0 {
			name = columnName(column.Heading)
		}
		l.names = append(l.names, name)
	}
	return l
}

var wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// columnName gives "Start Date (UTC)" and "StartDate" the name start_date, and "Amount (USD)" the name amount.
func columnName(heading string) string {
	words := strings.Split(grid.Name(wordStart.ReplaceAllString(heading, "$1 $2")), "_")
	for len(words) > 1 {
		last := words[len(words)-1]
		if last != "utc" && (len(last) != 3 || quantity.CurrencyOf(last) == "") {
			break
		}
		words = words[:len(words)-1]
		if n := len(words); n > 1 && words[n-1] == "in" && !slices.Contains([]string{"paid", "money"}, words[n-2]) {
			words = words[:n-1] // "Saldo in CHF"
		}
	}
	return strings.Join(words, "_")
}

// find returns the column with the first of the names, which spaces separate, that the list has.
func (l *list) find(names string) int { return l.findOf("", names) }

// findOf is find among the columns of a type.
func (l *list) findOf(kind grid.Type, names string) int {
	for name := range strings.FieldsSeq(names) {
		for i, has := range l.names {
			if has == name && (kind == "" || l.Columns[i].Type == kind) {
				return i
			}
		}
	}
	return absent
}

// ofType returns the sheet's own columns of a type.
func (l *list) ofType(kind grid.Type) (found []int) {
	for i, column := range l.Columns {
		if column.Type == kind && column.Index >= 0 {
			found = append(found, i)
		}
	}
	return found
}

func (l *list) table(amounts int) book.Table {
	place := l.sheet.Place(extract.Range{})
	if l.sheet.Origin != nil { // a PDF's table may run over several pages
		place = l.sheet.Name + "!A1"
	}
	return book.Table{Prefix: strings.TrimSuffix(place, "A1"), Column: l.Columns[amounts].Index}
}

// marginRows is how far from its records a list's titles and closing lines are looked for.
const marginRows = 25

// margins returns the rows just above the list, and its last rows with those just below.
func (l *list) margins() (rows []int) {
	for r := max(0, l.Top-marginRows); r < l.Top; r++ {
		rows = append(rows, r)
	}
	for r := max(l.Top, l.Bottom-1); r < min(l.Bottom+marginRows, l.sheet.Len()); r++ {
		rows = append(rows, r)
	}
	return rows
}

// preamble returns the short lines above the list, the nearest last, back to any other list's records.
func (l *list) preamble() (lines []string) {
	const mostCells = 4
	for r := l.Top - 1; r >= max(0, l.Top-marginRows); r-- {
		var texts []string
		for _, cell := range l.sheet.Row(r, nil) {
			if cell.Text != "" {
				texts = append(texts, cell.Text)
			}
		}
		if len(texts) > 0 && parseDay(texts[0]) != 0 && len(texts) > 2 {
			break
		}
		if len(texts) <= mostCells {
			lines = slices.Insert(lines, 0, keep(strings.Join(texts, " ")))
		}
	}
	return lines
}

func textIn(row grid.Row, column int) string {
	if column == absent {
		return ""
	}
	switch value := row.Values[column].(type) {
	case string:
		return strings.TrimSpace(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return ""
}

func numberIn(row grid.Row, column int) (float64, bool) {
	if column == absent {
		return 0, false
	}
	number, ok := row.Values[column].(float64)
	return number, ok
}

// amountIn is numberIn for money, which the titles may give in thousands.
func (l *list) amountIn(row grid.Row, column int) (float64, bool) {
	amount, ok := numberIn(row, column)
	if ok && strings.HasSuffix(l.names[column], "cents") {
		return amount / 100, true
	}
	return amount * math.Pow10(l.Caption.Scale), ok
}

// written returns a cell as the sheet has it.
func (l *list) written(row grid.Row, column int) string {
	l.cells = l.sheet.Row(row.Index, l.cells)
	if index := l.Columns[column].Index; index >= 0 && index < len(l.cells) {
		return l.cells[index].Text
	}
	return ""
}

// currencyIn returns a row's currency: its own column's, its amount's sign, or the list's.
func (l *list) currencyIn(row grid.Row, currencies, amounts int) string {
	if found := quantity.CurrencyOf(textIn(row, currencies)); found != "" {
		return string(found)
	}
	column := l.Columns[amounts]
	if column.Warning != "" { // its cells may name several
		if amount, ok := quantity.ParseAmount(l.written(row, amounts)); ok && amount.Currency != "" {
			return string(amount.Currency)
		}
	}
	unit, _, _ := strings.Cut(column.Unit, " ")
	return string(cmp.Or(quantity.CurrencyOf(unit), l.Caption.Currency))
}

// dayIn returns a row's date, or the first day of its month, or 0.
func (l *list) dayIn(row grid.Row, column int) book.Day {
	text := textIn(row, column)
	switch {
	case column == absent:
		return 0
	case text == "" && l.Columns[column].Type == grid.Date && l.Columns[column].Warning != "":
		return l.doubtfulDay(row, column)
	case l.Columns[column].Type == grid.Date:
		text = text[:min(len(text), len(time.DateOnly))]
	case l.Columns[column].Type == grid.Number && serialDay.MatchString(text):
		return fromSerial(text)
	}
	day, known := l.days[text]
	if !known {
		day = parseDay(text)
		l.days[text] = day
	}
	return day
}

var (
	unixSeconds = regexp.MustCompile(`^1\d{9}$`)
	// A serialDay is a date that a spreadsheet saved without its format, from 2009 to 2064.
	serialDay  = regexp.MustCompile(`^[45]\d{4}(\.\d+)?$`)
	packedDate = regexp.MustCompile(`^20\d\d[01]\d([0-3]\d)?$`)
)

func fromSerial(text string) book.Day {
	const daysTo1970 = 25569
	serial, _ := strconv.Atoi(text[:5]) // serialDay allows only digits
	return book.Day(serial - daysTo1970)
}

func parseDay(text string) book.Day {
	var day time.Time
	date, isDate := quantity.ParseDate(text)
	month, isMonth := book.ParseMonth(text)
	switch {
	case isDate && !date.Doubtful:
		day = date.In(0).Time()
	case isMonth:
		day = month.Time()
	case unixSeconds.MatchString(text):
		seconds, _ := strconv.ParseInt(text, 10, 64) // the pattern allows only digits
		day = time.Unix(seconds, 0).UTC()
	case packedDate.MatchString(text):
		day, _ = time.Parse("20060102", (text + "01")[:8]) // a failure gives year 1
	}
	if !plausibleYear(day.Year()) {
		return 0
	}
	return book.DayOf(day)
}

func plausibleYear(year int) bool { return year >= 1990 && year < 2100 }

// doubtfulDay reads a date such as 03/04/2026 in a column where none shows which part is the month.
func (l *list) doubtfulDay(row grid.Row, column int) book.Day {
	date, ok := quantity.ParseDate(l.written(row, column))
	if !ok || !plausibleYear(date.In(0).Year) {
		return 0
	}
	if l.orders[column] == 0 {
		l.orders[column] = l.likelyOrder(column)
	}
	return book.DayOf(date.In(l.orders[column]).Time())
}

// likelyOrder chooses between the two readings of a column. A list that has only first days is of months.
// Any other lies within twelve days of one month, or else it would have a day past the twelfth.
func (l *list) likelyOrder(column int) quantity.DateOrder {
	months := map[quantity.DateOrder]map[int]bool{quantity.DayFirst: {}, quantity.MonthFirst: {}}
	var cells []extract.Cell
	for r := l.Top; r <= l.Bottom; r++ {
		cells = l.sheet.Row(r, cells)
		if l.Columns[column].Index >= len(cells) {
			continue
		}
		if date, ok := quantity.ParseDate(cells[l.Columns[column].Index].Text); ok {
			months[quantity.DayFirst][date.In(quantity.DayFirst).Month] = true
			months[quantity.MonthFirst][date.In(quantity.MonthFirst).Month] = true
		}
	}
	fewer, more := quantity.DayFirst, quantity.MonthFirst
	if len(months[more]) < len(months[fewer]) || len(months[more]) == len(months[fewer]) && l.MonthFirst {
		fewer, more = more, fewer
	}
	order := fewer
	onlyFirsts := len(months[fewer]) == 1 && months[fewer][1] && len(months[more]) > 1
	if onlyFirsts && l.find(customerNames) != absent {
		order = more
	}
	example := map[quantity.DateOrder]string{quantity.DayFirst: "3 April", quantity.MonthFirst: "4 March"}[order]
	l.note("No date under %q shows which part is the month, so 03/04 is read as %s. If that is wrong, "+
		"export dates as YYYY-MM-DD.", keep(l.Columns[column].Heading), example)
	return order
}

// passOnWarnings tells of the cells of some columns that could not be read.
func (l *list) passOnWarnings(columns ...int) {
	for _, column := range columns {
		if column != absent && l.Columns[column].NotNumber == "" && l.Columns[column].HasTextTwin {
			l.note("Some cells under %q could not be read as amounts, and their rows are left out.",
				keep(l.Columns[column].Heading))
		}
	}
}

var dateInName = regexp.MustCompile(`(?:^|\D)(20\d\d)[-_.]?([01]\d)[-_.]?([0-3]\d)(?:\D|$)`)

// exportDay returns the latest day that the file's name gives, if it is soon after the list's last.
func (l *list) exportDay(last book.Day) book.Day {
	const soon = 45 // days
	var found book.Day
	for _, match := range dateInName.FindAllStringSubmatch(strings.ReplaceAll(l.Name, "_", "__"), -1) {
		if day := parseDay(strings.Join(match[1:], "")); day >= last && day <= last+soon {
			found = max(found, day)
		}
	}
	return found
}

// endOf returns the last month that a list of dated records covers, and its last day if that is before the
// month's end. A quiet stretch at the end, no longer than those before it, does not make a month partial.
func (l *list) endOf(days []book.Day) (last book.Month, through book.Day) {
	const alwaysQuiet, looked = 4, 93 // days
	slices.Sort(days)
	days = slices.Compact(days)
	end := days[len(days)-1]
	quiet := book.Day(alwaysQuiet)
	for i := len(days) - 1; i > 0 && days[i] > end-looked; i-- {
		quiet = max(quiet, days[i]-days[i-1])
	}
	last = end.Month()
	if exported := l.exportDay(end); exported != 0 {
		last = max(last, (exported+1).Month()-1)
		end, quiet = exported, 0
	}
	if end+quiet < last.Last() && len(days) > 1 {
		return last, end
	}
	return last, 0
}
