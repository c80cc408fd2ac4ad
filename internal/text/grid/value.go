package grid

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A value is a number, a text or, as the zero value, nothing. A number is in its column's scale.
type value struct {
	text     string
	number   float64
	numeric  bool
	exact    bool // a workbook stores it as a number
	ownScale bool // the cell said its own scale, so no label's holds for it
	decimals int
	currency quantity.Currency
	unit     quantity.Unit
	side     quantity.Side
}

func (v value) boxed() any {
	switch {
	case v.numeric:
		return v.number
	case v.text != "":
		return v.text
	}
	return nil
}

// A flaw is why a cell gave no value.
type flaw int

const (
	sound flaw = iota
	wrongType
	ambiguous
)

// value returns what a row has in the block's i-th column.
func (b *block) value(i, row int, cells []extract.Cell) (value, flaw) {
	return b.valueIn(&b.columns[i], row, cells)
}

func (b *block) valueIn(c *column, row int, cells []extract.Cell) (value, flaw) {
	at, _ := slices.BinarySearchFunc(c.merges, row, func(m extract.Range, row int) int { return m.Bottom - row })
	if at == len(c.merges) || c.merges[at].Top >= row {
		return b.readCell(c, c.cellIn(cells))
	}
	if top := c.merges[at].Top; c.mergedRow != top+1 {
		c.merged, _ = b.readCell(c, c.cellIn(b.row(top)))
		c.mergedRow = top + 1
	}
	return c.merged, sound
}

// cellIn returns the column's cell of a row.
func (c *column) cellIn(cells []extract.Cell) extract.Cell {
	for index := c.index; index < c.lastIndex; index++ {
		if cell := cellAt(cells, index); cell.Text != "" {
			return cell
		}
	}
	return cellAt(cells, c.lastIndex)
}

func (b *block) readCell(c *column, cell extract.Cell) (value, flaw) {
	switch {
	case cell.Text == "":
		return value{}, sound
	case c.kind == Number:
		return b.readNumber(c, cell)
	case c.kind == Date:
		return readDate(c, cell.Text)
	}
	return value{text: cell.Text}, sound
}

func (b *block) readNumber(c *column, cell extract.Cell) (value, flaw) {
	amount, ok := quantity.ParseAmount(cell.Text)
	v := value{numeric: true, currency: amount.Currency, unit: amount.Unit, side: amount.Side}
	switch {
	case isExact(cell):
		number, err := strconv.ParseFloat(cell.Value, 64)
		if err != nil {
			return value{}, wrongType
		}
		_, fraction, _ := strings.Cut(cell.Value, ".")
		v.number, v.decimals, v.exact, v.ownScale = number, len(fraction), true, cell.Scale > 0
		if cell.Kind == extract.Percent {
			v.unit = quantity.Percent
		}
	case !ok && (isBlank(cell.Text) || isTotalLabel(cell.Text)):
		return value{}, sound
	case !ok:
		return value{}, wrongType
	default:
		amount = amount.With(b.markFor(c, amount))
		if amount.Doubtful {
			return value{}, ambiguous
		}
		v.number, v.decimals, v.ownScale = amount.Float(), amount.Decimals(), amount.Scale > 0
		if c.percents && amount.Bare() {
			v.number, v.unit = amount.Value().Shift(-2).InexactFloat64(), quantity.Percent
		}
	}
	if v.ownScale {
		v.number /= math.Pow10(c.scale)
	}
	if v.side != 0 && v.number != 0 {
		v.number = math.Abs(v.number)
		if v.side == c.negative {
			v.number = -v.number
		}
	}
	return v, sound
}

// pointCurrencies are those whose countries write decimals with a point.
var pointCurrencies = []quantity.Currency{"$", "USD", "GBP", "¥", "JPY", "CNY", "KRW", "INR", "Rs"}

// markFor returns the decimal mark of an amount such as "1,234", or none if nothing settles it.
func (b *block) markFor(c *column, amount quantity.Amount) quantity.Mark {
	pointed := strings.Contains(amount.Digits, ".")
	switch {
	case !amount.Doubtful || b.mark != 0:
		return c.mark
	case slices.Contains(pointCurrencies, amount.Currency):
		return quantity.Point
	case amount.Unit != "" && pointed: // a rate is not in the thousands
		return quantity.Point
	case amount.Currency != "" && amount.Scale == 0 && pointed: // "1.200 €"
		return 0
	}
	return c.mark
}

func readDate(c *column, text string) (value, flaw) {
	date, ok := quantity.ParseDate(text)
	switch {
	case ok && date.Ambiguous(c.order):
		return value{}, ambiguous
	case ok && len(text) == len(time.DateOnly) && text[4] == '-':
		return value{text: text}, sound
	case ok:
		return value{text: date.In(c.order).String() + clockOf(date.Clock)}, sound
	case isTotalLabel(text) || balanceLabel.MatchString(text):
		return value{text: text}, sound
	case !isBlank(text):
		return value{}, wrongType
	}
	return value{}, sound
}

// clockOf writes a time of day as SQL reads it, and midnight not at all.
func clockOf(text string) string {
	if text == "" {
		return ""
	}
	for _, layout := range []string{"15:04:05", "15:04", "3:04 PM", "3:04:05 PM", "15:04:05Z"} {
		if t, err := time.Parse(layout, strings.ToUpper(text)); err == nil {
			return strings.TrimSuffix(t.Format(" 15:04:05"), " 00:00:00")
		}
	}
	return " " + text
}
