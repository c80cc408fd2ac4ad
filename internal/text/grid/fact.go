package grid

import (
	"cmp"
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A Fact is the number or the date in one cell, with what the sheet says that it is.
// What the sheet does not say stays empty.
type Fact struct {
	// Value is in ones, whatever the sheet's scale. A percentage is a fraction: 12.5% is 0.125.
	Value decimal.Decimal
	Date  string // YYYY-MM-DD, for a fact that is a date and has no Value

	Unit     quantity.Unit
	Currency quantity.Currency
	Scale    int // 3 where the sheet prints it in thousands
	// Side is that of an amount marked as a debit or a credit. Its Value is signed as in its table.
	// Where another column gives the side, Value has no sign.
	Side quantity.Side

	// Subject is the line's sections, outermost first, and then its label or the texts of its record.
	// A line with none of these has its column's Measure. The facts of a line share the slice.
	Subject []string
	Heading string // its column's, as written
	Measure string // the heading without its period, scenario and unit

	Period   quantity.Period
	Scenario quantity.Scenario
	Entity   string

	Place       string // such as "Plan!C9"
	Row, Column int    // in the sheet, from 0
	Field       string // its column's name in the table

	Total  bool // its line is a total, a result or a balance, so a sum of its neighbours counts it twice
	Across bool // its column adds up others, as a last column headed "Total" does
	Hidden bool // its row, its column or its sheet is hidden
}

// Facts yields the facts of a sheet, a block and a row at a time.
func Facts(s extract.Sheet) iter.Seq[Fact] {
	return func(yield func(Fact) bool) {
		blocks, _ := newSheet(s).split()
		for _, b := range blocks {
			b.read()
			b.nameColumns(names{})
			for fact := range b.facts {
				if !yield(fact) {
					return
				}
			}
		}
	}
}

// labels are what a line, or the sections around it, say of all its figures.
type labels struct {
	subject  []string
	label    string // the line's own
	period   quantity.Period
	scenario quantity.Scenario
	entity   string
	units    units
	count    bool // it counts things, and is not money
	scaled   bool // the caption's scale holds for it
}

// facts yields the facts of a block that has been read.
func (b *block) facts(yield func(Fact) bool) {
	common := b.columnFacts()
	var cells []extract.Cell
	var last *section
	around := b.sectionLabels(nil)
	for _, l := range b.lines {
		if l.role == asHeading {
			continue
		}
		if l.section != last {
			last, around = l.section, b.sectionLabels(l.section)
		}
		cells = b.Row(l.row, cells)
		own := b.lineLabels(l, cells, around)
		for i := range b.columns {
			fact := common[i]
			if b.fill(&fact, &b.columns[i], l, cells, own) && !yield(fact) {
				return
			}
		}
	}
}

// columnFacts returns, for each column, a fact with what all of its cells have in common.
func (b *block) columnFacts() []Fact {
	facts := make([]Fact, len(b.columns))
	dated := b.periods > 0
	for i := range b.columns {
		c := &b.columns[i]
		facts[i] = Fact{
			Heading:  c.text,
			Measure:  c.measure,
			Period:   c.period,
			Scenario: c.scenario,
			Currency: b.currencyOf(c),
			Entity:   companyName.FindString(c.measure),
			Column:   c.index,
			Field:    c.field,
			Across:   isTotalLabel(c.measure) && i > b.labelColumns,
			Hidden:   b.Hidden || slices.Contains(b.HiddenColumns, c.index),
		}
		if dated && !c.period.Known() && facts[i].Across {
			facts[i].Period = b.wholePeriod()
		}
	}
	return facts
}

// wholePeriod returns the period that the dated columns make up, which a column of their totals has.
func (b *block) wholePeriod() quantity.Period {
	var from, to quantity.Day
	for i := range b.columns {
		p := b.columns[i].period
		if !p.Known() {
			continue
		}
		if !p.Dated() || p.Instant {
			return quantity.Period{}
		}
		if from.Year == 0 || p.From.Compare(from) < 0 {
			from = p.From
		}
		if p.To.Compare(to) > 0 {
			to = p.To
		}
	}
	whole := quantity.Between(from, to)
	whole.Label = whole.String()
	return whole
}

func (b *block) sectionLabels(s *section) labels {
	found := labels{scaled: true}
	for _, part := range s.path() {
		h := readHeading(part.name)
		if h.measure != "" || h.units.percent {
			found.subject = append(found.subject, part.name)
		}
		if h.period.Year != 0 {
			found.period = h.period
		}
		if h.measure == "" {
			found.scenario = cmp.Or(h.scenario, found.scenario)
		}
		found.units = labelUnits(part.name).or(found.units)
		found.scaled = found.scaled && (b.caption.Scale == 0 || b.caption.scales(part.name))
		found.count = isCount(part.name)
	}
	return found
}

var percentLabel = regexp.MustCompile(`(?i)(^|\D\s?)%|\bpercent(age)?\b`)

// labelUnits reads "Revenue ($m)" and "Churn %".
func labelUnits(label string) units {
	if len(label) > maxLabelBytes || !strings.ContainsAny(label, "(%$€£") && !containsFolded(label, "percent") {
		return units{}
	}
	u := titleUnits(label)
	u.percent = u.scale == 0 && u.currency == "" && percentLabel.MatchString(label)
	return u
}

// maxSubject bounds the texts of a record that name its facts.
const maxSubject = 12

// lineLabels adds what a line's own texts say to what its sections do.
func (b *block) lineLabels(l line, cells []extract.Cell, found labels) labels {
	var texts []string
	dated := false
	for i := range b.columns {
		c := &b.columns[i]
		if c.kind == Number && c.use != forPeriods {
			continue
		}
		v, _ := b.valueIn(c, l.row, cells)
		if c.kind == Number {
			v.text = c.cellIn(cells).Text
		}
		var period quantity.Period
		if c.use == forPeriods {
			period = c.periodOf(v.text)
		}
		switch {
		case v.text == "" || c.use == forCurrencies || c.use == forSides:
		case c.kind == Date && !period.Known() && isDigit(v.text[0]):
		case c.use == forScenarios:
			found.scenario = cmp.Or(quantity.ScenarioOf(v.text), quantity.Scenario(strings.ToLower(v.text)))
		case c.use == forEntities:
			found.entity = v.text
		case period.Known():
			if !dated {
				found.period = completed(period, c.lead()).InYear(found.period.Year)
				dated = true
			}
		case isBlank(v.text) && (i > 0 || !strings.ContainsFunc(v.text, unicode.IsLetter)): // NA is a region
		case b.statement && len(texts) > 0 && isUnitOfLine(v.text):
			found.units = unitsIn(v.text).or(found.units)
		case b.statement && len(texts) > 0 && b.holdsRemarks(i):
		case len(texts) < maxSubject:
			texts = append(texts, strings.TrimRight(quantity.CutFootnote(clip(v.text)), ": "))
		}
	}
	found.subject = subjectOf(l, found.subject, texts)
	if len(texts) == 0 || !b.oneLabel && !b.statement {
		return found
	}
	found.label = texts[0]
	found.units = labelUnits(found.label).or(found.units)
	found.count = isCount(found.label) || found.count && !moneyWords.MatchString(found.label)
	found.scaled = found.scaled && b.caption.scales(found.label)
	if inLabel := quantity.Periods(found.label); len(inLabel) == 1 && inLabel[0].Year != 0 && !dated {
		found.period = inLabel[0]
	}
	return found
}

// holdsRemarks reports whether the i-th column's texts are no part of a line's name.
func (b *block) holdsRemarks(i int) bool {
	afterFigures := b.labelColumns > 0 && i >= b.labelColumns
	return afterFigures || b.columns[i].remarks || remarkHeading.MatchString(b.columns[i].text)
}

// periodOf reads a cell of a column of periods.
func (c *column) periodOf(text string) quantity.Period {
	if date, ok := quantity.ParseDate(text); ok && !date.Ambiguous(c.order) {
		day := quantity.DayPeriod(date.In(c.order))
		day.Label = text
		return day
	}
	p, _ := quantity.ParsePeriod(quantity.CutFootnote(text))
	if p.Doubt == quantity.DayOrMonth {
		return quantity.Period{}
	}
	return p
}

// lead returns the column's heading if its cells complete it, as years do "Year ending June 30,".
func (c *column) lead() []string {
	if c.kind == Date || c.text == "" {
		return nil
	}
	return []string{strings.Trim(c.text, ": ")}
}

// subjectOf joins a line's sections and its texts. A line that is named after its section stands in its place.
func subjectOf(l line, sections, texts []string) []string {
	if len(texts) == 0 && l.role == asTotal {
		texts = []string{"Total"}
	}
	if n := len(sections); n > 0 && len(texts) > 0 {
		namedTotal := l.role == asTotal && totalOf(texts[0]) == sectionKey(sections[n-1])
		if l.opens && texts[0] == sections[n-1] || namedTotal {
			sections = sections[:n-1]
		}
	}
	return slices.Concat(sections, texts)
}

// fill completes a column's fact for a line, and reports whether the cell has one.
func (b *block) fill(fact *Fact, c *column, l line, cells []extract.Cell, own labels) bool {
	v, ok := b.factValue(c, cells)
	if !ok {
		return false
	}
	fact.Subject = own.subject
	if len(fact.Subject) == 0 && c.measure != "" {
		fact.Subject = []string{c.measure}
	}
	fact.Row, fact.Place = l.row, b.cellName(l.row, c.index)
	fact.Total = l.role == asTotal
	fact.Hidden = fact.Hidden || b.RowHidden(l.row)
	fact.Entity = cmp.Or(own.entity, fact.Entity, b.caption.Entity)
	fact.Scenario = cmp.Or(fact.Scenario, own.scenario, own.period.Scenario, b.caption.Scenario)
	if !v.numeric {
		fact.Date, fact.Currency = v.text, ""
		return true
	}
	switch {
	case fact.Period.Known():
		fact.Period = fact.Period.InYear(own.period.Year)
	case own.period.Known():
		fact.Period = own.period
	case b.periods == 0 && !c.earlier:
		fact.Period = b.caption.Period
	}
	b.measure(fact, c, v, cells, own)
	return true
}

// factValue returns a cell's number or date. In a list of labels and values, one column may hold both.
func (b *block) factValue(c *column, cells []extract.Cell) (value, bool) {
	cell := c.cellIn(cells)
	switch {
	case cell.Text == "" || c.use != forItself && c.kind != Date:
		return value{}, false
	case c.kind == Number, c.kind == Text && c.index != b.columns[0].index && c.census.codes == 0:
		if v, _ := b.readNumber(c, cell); v.numeric {
			return v, true
		}
	}
	date, ok := quantity.ParseDate(cell.Text)
	if !ok || date.Ambiguous(c.order) || date.CodeLike && c.kind != Date {
		return value{}, false
	}
	return value{text: date.In(c.order).String()}, true
}

// measure sets a fact's value, unit, currency and scale. The cell's own come first, then its line's, then its column's.
func (b *block) measure(fact *Fact, c *column, v value, cells []extract.Cell, own labels) {
	fact.Value, fact.Unit, fact.Side = decimal.NewFromFloat(v.number), v.unit, v.side
	if c.sides != nil {
		fact.Side = quantity.SideOf(c.sides.cellIn(cells).Text)
	}
	if fact.Unit == "" && v.currency == "" && (c.units.percent || own.units.percent) {
		fact.Unit = quantity.Percent
		// A workbook keeps a rate as a fraction, even where it is not shown as a percentage.
		if !v.exact && b.Separator == 0 || math.Abs(v.number) > 1 {
			fact.Value = fact.Value.Shift(-2)
		}
	}
	if fact.Unit != "" {
		fact.Currency = ""
		return
	}

	shared := fact.Currency
	switch {
	case c.currencies != nil:
		shared = quantity.CurrencyOf(c.currencies.cellIn(cells).Text)
	case own.count && v.currency == "":
		shared = ""
	case shared == "":
		shared = own.units.currency
	}
	fact.Currency = exactest(v.currency, shared)

	switch {
	case v.ownScale:
		fact.Scale = c.scale
	case own.units.scale != 0:
		fact.Scale = own.units.scale
	case own.scaled || c.units.scale != 0 && (!rateWords.MatchString(own.label) || isRateCost(own.label)):
		fact.Scale = c.scale
	}
	fact.Value = fact.Value.Shift(int32(fact.Scale))
}
