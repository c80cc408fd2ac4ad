package grid

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// maxNamed is how many rows or currencies a warning names.
const maxNamed = 8

// A tally is what reading a column's cells has shown of it.
type tally struct {
	words, doubtful unread
	currencies      []quantity.Currency
	sides           [quantity.Credit + 1]bool
	notNumber       string   // the first of its texts that is none
	bytes           int      // of its text
	percents        []string // the labels of its first rows with a percentage
	plain           bool     // it has a number that is no percentage
	decimals        int      // the most that any of those has
	serials, others int      // its numbers that could count days as a spreadsheet does, and the rest
	inDetails       bool     // a line that is no total has a number other than zero here
}

func (t *tally) oneSide() bool { return !t.sides[quantity.Debit] || !t.sides[quantity.Credit] }

func (t *tally) addCurrency(currency quantity.Currency) {
	if currency != "" && len(t.currencies) < maxNamed && !slices.Contains(t.currencies, currency) {
		t.currencies = append(t.currencies, currency)
	}
}

// currency returns the one currency that the column's cells name, and whether they name several.
func (t *tally) currency() (one quantity.Currency, mixed bool) {
	for _, currency := range t.currencies {
		if !currency.Agrees(one) {
			return "", true
		}
		if len(currency) > len(one) {
			one = currency
		}
	}
	return one, false
}

// note adds a row to the columns' tallies. It fills in the row's amounts, with NaN
// for none and for a percentage, and counts its other values.
func (b *block) note(row int, label string, cells []extract.Cell, amounts []float64) (words int) {
	for i := range b.columns {
		c := &b.columns[i]
		amounts[i] = math.NaN()
		if c.index >= len(cells) && len(c.merges) == 0 {
			continue
		}
		t := &c.tally
		v, why := b.value(i, row, cells)
		switch {
		case why == wrongType:
			t.words.add(row, c.index, cells)
		case why == ambiguous:
			t.doubtful.add(row, c.index, cells)
		case v.text != "":
			words++
			t.addText(v.text, c.use)
			if t.notNumber == "" && c.kind == Text && strings.Trim(v.text, "0123456789") != "" && !isNumber(c.cellIn(cells)) {
				t.notNumber = fmt.Sprint(extract.ColumnName(c.index), row+1)
			}
		case v.unit == quantity.Percent:
			if len(t.percents) <= maxNamed {
				t.percents = append(t.percents, fmt.Sprintf("%.40q", cmp.Or(label, fmt.Sprint("row ", row+1))))
			}
		case v.numeric:
			amounts[i] = v.number
			t.addNumber(v)
		}
	}
	return words
}

func (t *tally) addText(text string, use use) {
	t.bytes += len(text)
	switch use {
	case forCurrencies:
		t.addCurrency(quantity.CurrencyOf(text))
	case forSides:
		t.sides[quantity.SideOf(text)] = true
	}
}

func (t *tally) addNumber(v value) {
	t.addCurrency(v.currency)
	t.plain = t.plain || v.number != 0
	t.decimals = max(t.decimals, v.decimals)
	if v.number > 20_000 && v.number < 80_000 && v.currency == "" { // 1954 to 2119
		t.serials++
	} else {
		t.others++
	}
}

// An unread gathers the cells that were left empty for one reason.
type unread struct {
	count    int
	examples []string
}

func (u *unread) add(row, column int, cells []extract.Cell) {
	u.count++
	if u.count <= 3 {
		example := fmt.Sprintf("%s%d %.40q", extract.ColumnName(column), row+1, cells[column].Text)
		u.examples = append(u.examples, example)
	}
}

func (u *unread) warning(reason string) string {
	if u.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d cell(s) are NULL and in no sum (%s): %s", u.count, strings.Join(u.examples, ", "), reason)
}

// described returns the column with its unit and warnings, once every row has been noted.
func (b *block) described(c *column) Column {
	out := Column{Name: c.field, Type: c.kind, Heading: c.text, Index: c.index}
	n, t := c.census, &c.tally
	letter := extract.ColumnName(c.index)
	switch c.kind {
	case Text:
		out.NotNumber = t.notNumber
		if n.codes == 0 && c.use == forItself && n.filled > 0 && (n.numbers+n.numeric)*4 >= n.filled {
			out.Warning = fmt.Sprintf("Column %s mixes numbers with words and is kept as text, so do not sum it.", letter)
		}
	case Date:
		out.Warning = join(t.words.warning("they are not dates."), t.doubtful.warning("they are ambiguous, since "+
			"the day or the month could come first. Ask which, or have the dates written as YYYY-MM-DD."))
	case Number:
		out.Unit, out.Scale = b.unitOf(c), c.scale
		out.Warning = join(c.serialWarning(), t.words.warning("they are not numbers."), t.doubtful.warning("they are "+
			"ambiguous, since the separator could mark thousands or decimals. Ask which, or have the file saved as XLSX."),
			c.currencyWarning())
	}
	switch c.negative {
	case quantity.Debit:
		out.Note = "Amounts marked as debits (DR, S) are negative."
	case quantity.Credit:
		out.Note = "Amounts marked as credits (CR, H) are negative."
	}
	if slices.Contains(b.HiddenColumns, c.index) {
		out.Note = join(out.Note, "The column is hidden in the sheet.")
	}
	return out
}

func (b *block) unitOf(c *column) string {
	if len(c.tally.percents) > 0 && !c.tally.plain {
		return "percentages as fractions"
	}
	if _, mixed := c.tally.currency(); mixed {
		return listed(c.tally.currencies)
	}
	return join(string(b.currencyOf(c)), scaleName(c.scale))
}

// currencyOf returns the currency that holds for a whole column, if any does.
func (b *block) currencyOf(c *column) quantity.Currency {
	shown, mixed := c.tally.currency()
	stated := c.units.currency
	if c.currencies != nil {
		stated, mixed = c.currencies.tally.currency()
	} else if stated == "" && c.isMoney() {
		stated = b.caption.Currency
	}
	if mixed {
		return ""
	}
	return exactest(shown, stated)
}

// exactest returns the first currency that is known, or a later one that says more of it, as "CAD" does of "$".
func exactest(currencies ...quantity.Currency) (found quantity.Currency) {
	for _, currency := range currencies {
		if found == "" || found.Agrees(currency) && currency != "" && currency.Code() == string(currency) {
			found = currency
		}
	}
	return found
}

func listed(currencies []quantity.Currency) string {
	return phrase.List(currencies, ", ", func(c quantity.Currency) string { return string(c) })
}

func (c *column) currencyWarning() string {
	letter := extract.ColumnName(c.index)
	if _, mixed := c.tally.currency(); mixed {
		return fmt.Sprintf("Column %s mixes currencies (%s), so its sum means nothing.", letter, listed(c.tally.currencies))
	}
	return ""
}

func (c *column) serialWarning() string {
	name := "_" + Name(c.text)
	dated := name == "_datum" || strings.HasSuffix(name, "_date") && !strings.HasSuffix(name, "_to_date")
	if !dated || c.tally.serials == 0 || c.tally.others > 0 {
		return ""
	}
	return fmt.Sprintf("Column %s seems to hold dates as a spreadsheet's day numbers. Read one as date(x + 2415018.5).",
		extract.ColumnName(c.index))
}

// percentRows names the rows that have percentages in columns of other numbers, if any do.
func (b *block) percentRows() string {
	var rows []string
	for i := range b.columns {
		t := &b.columns[i].tally
		for _, label := range t.percents {
			if t.plain && len(rows) <= maxNamed && !slices.Contains(rows, label) {
				rows = append(rows, label)
			}
		}
	}
	if len(rows) == 0 {
		return ""
	}
	if len(rows) > maxNamed {
		rows[maxNamed] = "others"
	}
	return "These rows hold percentages, as fractions: " + strings.Join(rows, ", ") + "."
}
