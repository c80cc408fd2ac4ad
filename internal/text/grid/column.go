package grid

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A column is a column of a block while its cells are read.
type column struct {
	heading
	index, lastIndex int // in the sheet; they differ for labels that are set in by column
	field            string
	kind             Type
	use              use
	remarks          bool // it has no heading, and holds notes on the lines
	census           census
	tally            tally

	mark     quantity.Mark
	order    quantity.DateOrder
	scale    int           // the one that its heading or the caption gives
	percents bool          // its bare numbers are percentages too
	negative quantity.Side // the side whose amounts are read as negative
	// currencies and sides are the columns that give those of its amounts, or nil.
	currencies, sides *column

	merges    []extract.Range // that go down several lines
	mergedRow int             // one more than the row that merged is from
	merged    value
}

// A use is what a column says of the figures in its row, if it is not itself a figure or a label.
type use uint8

const (
	forItself use = iota
	forPeriods
	forCurrencies
	forSides
	forScenarios
	forEntities
	forIdentifiers
)

// A census counts what a column's cells look like.
type census struct {
	filled, numbers, dates int
	labels                 int // headings and totals, which are not counted as filled
	codes, years           int // among the numbers
	fractional, negatives  int
	unsided                int // the numbers other than zero that name no side
	sided                  [quantity.Credit + 1]int
	// These count the texts for as long as every one has been of their kind.
	periods, currencies, sides int
	numeric                    int             // the texts with digits that SQL would misread as a number
	opening, closing           quantity.Amount // its first and last typed numbers
	largest                    float64         // in size, as written, until one passes smallLimit
	hundred                    bool            // one of them is 100
	mark                       quantity.Mark
	order                      quantity.DateOrder
}

// smallLimit is more than a percentage usually is.
const smallLimit = 200

func (n *census) add(cell extract.Cell) {
	text := cell.Text
	if text == "" || !isExact(cell) && (isBlank(text) || isPending(text)) {
		return
	}
	amount, number := amountIn(cell)
	if !number && isTotalLabel(text) {
		n.labels++
		return
	}
	words := n.filled - n.numbers
	n.filled++
	if number {
		n.addNumber(cell, amount)
		return
	}
	if date, ok := quantity.ParseDate(text); ok {
		n.dates++
		n.order |= date.Shows
		return
	}
	if n.currencies == words && quantity.CurrencyOf(text) != "" {
		n.currencies++
	}
	if n.sides == words && quantity.SideOf(text) != 0 {
		n.sides++
	}
	if n.periods*2 >= words-2 {
		if _, ok := quantity.ParsePeriod(text); ok {
			n.periods++
		}
	}
	if looksNumeric(text) {
		n.numeric++
	}
}

func (n *census) addNumber(cell extract.Cell, amount quantity.Amount) {
	n.numbers++
	if !isExact(cell) {
		n.closing = amount
		if n.numbers == 1 {
			n.opening = amount
		}
	}
	if n.largest < smallLimit {
		size := math.Abs(amount.Float())
		if amount.Unit == quantity.Percent {
			size *= 100
		}
		n.largest = max(n.largest, size)
		n.hundred = n.hundred || size == 100
	}
	if amount.YearLike() {
		n.years++
	}
	if amount.Negative {
		n.negatives++
	}
	if amount.Side != 0 {
		n.sided[amount.Side]++
	} else if strings.ContainsAny(amount.Digits, "123456789") {
		n.unsided++
	}
	if amount.Shows != 0 || amount.Currency != "" {
		n.fractional++
	}
	if !isExact(cell) {
		n.mark |= amount.Shows
		if amount.CodeLike() {
			n.codes++
		}
	}
}

// looksNumeric reports whether a text that is no amount is mostly digits with a separator, as "1.234,50 Stk" is.
func looksNumeric(text string) bool {
	digits := 0
	for i := range len(text) {
		if isDigit(text[i]) {
			digits++
		}
	}
	return digits*2 >= len(text) && strings.ContainsAny(text, ".,") && !strings.Contains(text, ":")
}

// typeColumns gives each column the type of most of its cells, and its conventions.
func (b *block) typeColumns() {
	var cells []extract.Cell
	for _, l := range b.lines {
		cells = b.Row(l.row, cells)
		for i := range b.columns {
			c := &b.columns[i]
			if c.index >= len(cells) {
				break
			}
			if l.role != asHeading {
				c.census.add(cells[c.index])
			} else if cells[c.index].Text != "" {
				c.census.labels++
			}
		}
	}
	hasDates := false
	for i := range b.columns {
		c := &b.columns[i]
		c.kind = c.census.kind(i == 0)
		c.use = c.findUse(i == 0)
		hasDates = hasDates || c.kind == Date
		if c.kind == Number && c.period.Known() {
			b.periods++
		}
	}
	for i := range b.columns {
		b.setConventions(&b.columns[i], hasDates)
	}
}

func (n *census) kind(first bool) Type {
	coded := n.codes > 0 && n.fractional == 0
	switch {
	case n.filled == 0 && (first || n.labels > 0):
		return Text
	case first && n.years == n.numbers && n.numbers < n.filled: // "2020, 2021, Thereafter"
		if n.dates*2 > n.filled {
			return Date
		}
		return Text
	case !coded && n.numbers*2 >= n.filled:
		return Number
	case n.dates*2 > n.filled:
		return Date
	}
	return Text
}

var (
	yearName = regexp.MustCompile(`(^|_)(years?|fy|fiscal|jahr|period)($|_)`)
	// The day on which a job or a contract starts or ends is not the period of the figures beside it.
	termName = regexp.MustCompile(`(^|_)(start|ends?($|_)|due|hire|cancel|renew|expir|matur|birth|trial|current_period)`)
	spanName = regexp.MustCompile(`^(period|week|month|quarter|year)_`)
)

func (c *column) findUse(first bool) use {
	n, name := c.census, Name(c.text)
	switch {
	case n.filled == 0:
		return forItself
	case c.kind == Date && termName.MatchString(name) && !spanName.MatchString(name):
		return forItself
	case c.kind == Date:
		return forPeriods
	case c.kind == Number && n.years == n.numbers && !c.period.Known() && (first || yearName.MatchString(name)):
		return forPeriods
	case c.kind == Number && n.fractional == 0 && identifierName.MatchString(name) && !c.period.Known():
		return forIdentifiers
	case c.kind == Number:
		return forItself
	case (n.periods+n.years+n.dates)*2 > n.filled:
		return forPeriods
	case n.currencies == n.filled:
		return forCurrencies
	case n.sides == n.filled:
		return forSides
	case name == "scenario" || name == "version":
		return forScenarios
	case name == "entity" || name == "legal_entity" || name == "subsidiary":
		return forEntities
	}
	return forItself
}

// setConventions settles how a column's cells are read.
func (b *block) setConventions(c *column, hasDates bool) {
	c.order = c.census.order
	c.mark = cmp.Or(c.census.mark, b.mark)
	// With no other sign, a file that needs no semicolons is taken to write decimals with a point.
	if c.mark == 0 && b.Separator != ';' {
		c.mark = quantity.Point
	}
	if c.kind != Number || c.use != forItself {
		return
	}
	c.percents = b.signsPercentOnce(c)
	c.scale = c.units.scale
	if c.scale == 0 && !c.percents && !c.units.percent && b.caption.scales(c.measure) {
		c.scale = b.caption.Scale
	}

	// A bank's debit is money out. In a ledger's balances it is the debits that are positive.
	// Where only the exceptions are marked, they are the negative ones.
	debits, credits := c.census.sided[quantity.Debit], c.census.sided[quantity.Credit]
	switch {
	case debits+credits == 0:
	case c.census.unsided > 0 && debits == 0:
		c.negative = quantity.Credit
	case c.census.unsided > 0 && credits == 0:
		c.negative = quantity.Debit
	case !hasDates && (containsFolded(c.text, "balance") || containsFolded(c.text, "saldo") || b.caption.Report != ""):
		c.negative = quantity.Credit
	default:
		c.negative = quantity.Debit
	}
}

// signsPercentOnce recognises a column of percentages that has the sign on its first line, as reports print them.
// It then closes with the sign too, or stands beside a column that opens with its currency's.
func (b *block) signsPercentOnce(c *column) bool {
	n := c.census
	if n.opening.Unit != quantity.Percent || n.largest >= smallLimit {
		return false
	}
	return c.units.percent || n.hundred && n.closing.Unit == quantity.Percent ||
		b.Separator == 0 && slices.ContainsFunc(b.columns, func(c column) bool { return c.census.opening.Currency != "" })
}

// scales reports whether the caption's scale holds for the figures under a heading or beside a label.
func (c Caption) scales(text string) bool {
	switch {
	case c.Scale == 0, rateWords.MatchString(text) && !containsFolded(text, "shares") && !isRateCost(text):
		return false
	case !isCount(text):
		return true
	case containsFolded(text, "shares"):
		exceptions := strings.ReplaceAll(strings.ToLower(c.exceptions), "per share", "")
		return !strings.Contains(strings.ReplaceAll(exceptions, "per-share", ""), "share")
	}
	return c.Currency == "" && c.exceptions == "" && !lengthWords.MatchString(text)
}

var (
	lengthWords = regexp.MustCompile(`(?i)\b(in |\()(days|months|years)\b|^(number of )?(employees|stores|headcount)`)
	// These name an amount by way of a rate: "Tax at the statutory rate", "Interest rate swaps", "5% notes".
	rateCost = regexp.MustCompile(`(?i)\b(at|of|in|from|on)\b.*\brates?\b|\brates? \w+|\d ?%|\bpurchase price\b`)
)

func isRateCost(text string) bool {
	return rateCost.MatchString(text) && !containsFolded(text, " per ")
}

var ratioName = regexp.MustCompile(`^(kurs|(exchange|fx|tax|vat)_rate|ratio|score|probability)$`)

// isMoney reports whether a column of numbers could hold money.
func (c *column) isMoney() bool {
	return c.kind == Number && c.use == forItself && !c.units.percent && !isCount(c.measure) &&
		!ratioName.MatchString(Name(c.measure))
}

// linkColumns gives each column of money the nearest column of currencies, and each
// column of sides to the nearest column of amounts if those have no sign of their own.
func (b *block) linkColumns() {
	for i := range b.columns {
		c := &b.columns[i]
		if c.isMoney() && c.units.currency == "" && (c.census.fractional > 0 || c.text != "" && c.census.numbers > 0) {
			c.currencies = b.nearest(i, 1, func(other *column) bool { return other.use == forCurrencies })
		}
		if c.use != forSides {
			continue
		}
		amounts := b.nearest(i, -1, func(other *column) bool { return other.isMoney() && other.census.fractional > 0 })
		if amounts == nil {
			amounts = b.nearest(i, -1, (*column).isMoney)
		}
		// One letter is as likely a size or a grade, unless the heading speaks of sides.
		sure := sideHeading.MatchString(c.text) || c.tally.bytes > c.census.filled
		if amounts != nil && sure && amounts.census.negatives == 0 && amounts.negative == 0 && !c.tally.oneSide() {
			amounts.sides = c
		}
	}
}

var sideHeading = regexp.MustCompile(`(?i)\b(d|dr|s|c|cr) ?/ ?(c|cr|k|h|d|dr)\b|debit|credit|soll|haben|\bsign\b`)

// nearest returns the closest column that passes a test, and of two the one in a direction.
func (b *block) nearest(from, direction int, test func(*column) bool) *column {
	for distance := 1; distance < len(b.columns); distance++ {
		for _, i := range []int{from + direction*distance, from - direction*distance} {
			if i >= 0 && i < len(b.columns) && test(&b.columns[i]) {
				return &b.columns[i]
			}
		}
	}
	return nil
}
