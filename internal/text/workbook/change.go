package workbook

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// The limits on one scenario.
const (
	MaxChanged = 10_000  // cells
	MaxOutputs = 250_000 // cells
	maxTyped   = 8192    // characters of a formula, as in Excel
)

// A draft is a scenario's edits as they are gathered.
type draft struct {
	*model
	edits   edits
	applied []applied
	notes   []string
}

type applied struct {
	area   Area
	change int
	before string
}

func (d *draft) current(at Address) *cell { return (&state{model: d.model, edits: d.edits}).cell(at) }

// apply makes a change that is not a new row.
func (d *draft) apply(index int, change Change) error {
	t, err := d.resolve(change.Cell)
	if err != nil {
		return err
	}
	if change.Value != "" && change.Add != "" {
		return fault.Invalid("The change to %s both sets a value and adds to it. Give one of the two.", change.Cell)
	}
	cells, err := d.addresses(t, MaxChanged-len(d.edits))
	if err != nil {
		return err
	}
	first, last := cells[0], cells[len(cells)-1]
	area := Area{first.Sheet, first.Row, first.Column, last.Row, last.Column}
	d.applied = append(d.applied, applied{area, index, d.content(d.current(first))})
	d.noteEffects(cells, change)
	for _, at := range cells {
		if change.Add != "" {
			err = d.add(at, change.Add)
		} else {
			err = d.set(at, first, change.Value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// noteEffects warns of a change that probably does not do what was meant.
func (d *draft) noteEffects(cells []Address, change Change) {
	old := d.cell(cells[0])
	name := d.cellName(cells[0])
	if old != nil && old.formula != nil && change.Add == "" && !strings.HasPrefix(change.Value, "=") {
		d.notes = append(d.notes, name+" held a formula, which the new value replaces.")
	}
	number, err := strconv.ParseFloat(change.Value, 64)
	if err == nil && old != nil && d.format(old.at).Percent && math.Abs(number) > 1 && math.Abs(old.value.Number) < 1 {
		d.notes = append(
			d.notes,
			fmt.Sprintf(
				"%s is a percentage, so %s means %g%%. Write %[2]s%% if that was meant.",
				name,
				change.Value,
				number*100,
			),
		)
	}
}

// set types a value into a cell. A formula is read as written for the cell origin.
func (d *draft) set(at, origin Address, typed string) error {
	if err := d.checkEditable(at); err != nil {
		return err
	}
	if utf8.RuneCountInString(typed) > maxTyped {
		return fault.Invalid("The value for %s is longer than a spreadsheet's formula may be.", d.cellName(at))
	}
	edited := &cell{at: at, style: d.styleFor(at)}
	typed = strings.TrimSpace(typed)
	var err error
	if strings.HasPrefix(typed, "=") && at != d.todayCell() {
		edited.formula, err = d.typedFormula(tokenize(typed[1:]).moved(at.Row-origin.Row, at.Column-origin.Column), at)
	} else {
		edited.value, err = d.typedValue(typed, at)
	}
	d.edits[at] = edited
	return err
}

// add adds an amount to a cell's number, or to the end of its formula.
func (d *draft) add(at Address, typed string) error {
	amount, err := parseNumber(typed)
	if err != nil {
		return err
	}
	old := d.current(at)
	switch {
	case at == d.todayCell():
		return d.set(at, at, NumberValue(d.today.Number+amount).String())
	case old == nil:
		return d.set(at, at, NumberValue(amount).String())
	case old.formula == nil && old.value.Kind != Number && old.value.Kind != Empty:
		return fault.Invalid("%s holds %.40q, to which nothing can be added.", d.cellName(at), old.value.String())
	case old.formula == nil:
		return d.set(at, at, NumberValue(old.value.Number+amount).String())
	}
	if err := d.checkEditable(at); err != nil {
		return err
	}
	formula := old.formula.at(at)
	if parts, _ := formula.split("&=<>"); len(parts) > 1 {
		formula = bracketed(formula)
	}
	term := strings.Replace("+"+NumberValue(amount).String(), "+-", "-", 1)
	added := *old.formula
	added.tokens, added.origin, added.translation = append(formula, tokenize(term)...), at, nil
	d.engine.translate(&added)
	if !added.live() {
		return fault.Invalid(
			"Nothing can be added to %s, whose formula Cabinet does not work out. Give it a value.",
			d.cellName(at),
		)
	}
	d.edits[at] = &cell{at: at, style: old.style, formula: &added}
	return nil
}

func (d *draft) checkEditable(at Address) error {
	row, column := d.reach()
	switch old := d.cell(at); {
	case at.Row > row || at.Column > column:
		return fault.Invalid(
			"%s is far outside the part of the workbook that is used. Choose a cell nearer to it.",
			d.cellName(at),
		)
	case at.Sheet < len(d.sheets) && d.sheets[at.Sheet].part == "":
		return fault.Invalid("%s is a chart, and has no cells.", d.sheets[at.Sheet].name)
	case old != nil && (old.anchor != nil || old.fills().size() > 1):
		return fault.Invalid(
			"%s is part of an array formula or a data table, and cannot be changed alone. Change what feeds it.",
			d.cellName(at),
		)
	}
	return nil
}

// styleFor returns a cell's own style or, for an empty one, that of the cell above.
func (d *draft) styleFor(at Address) int {
	for _, place := range []Address{at, {at.Sheet, at.Row - 1, at.Column}} {
		if c := d.current(place); c != nil {
			return c.style
		}
	}
	return 0
}

// typedFormula refuses a formula that the engine cannot work out, or that would reach outside the workbook once
// downloaded.
func (d *draft) typedFormula(ts tokens, at Address) (*formula, error) {
	for i, t := range ts {
		namesOneSheet := t.kind == referenceToken && t.ref.sheet != "" && !strings.Contains(t.ref.sheet, ":")
		switch name := t.function(); {
		case namesOneSheet && d.sheetNamed(t.ref.sheet) < 0:
			return nil, fault.Invalid(
				"The formula for %s refers to the sheet %q, which the workbook does not have.",
				d.cellName(at),
				t.ref.sheet,
			)
		case name == "HYPERLINK" || name == "LET" || name == "LAMBDA":
			return nil, fault.Invalid(
				"A scenario's formula cannot use %s. Write the one for %s without it.",
				name,
				d.cellName(at),
			)
		case slices.Contains(newerFunctions, name):
			ts[i].text = "_xlfn." + name
		}
	}
	f := d.formulaOf(ts, at)
	d.engine.translate(f)
	switch {
	case f.kept != "":
		return nil, fault.Invalid(
			"The formula for %s refers to another file, which Cabinet cannot read. Type its value.",
			d.cellName(at),
		)
	case f.unsupported != "":
		return nil, fault.Invalid(
			"The change to %s %s. Check it, or write it another way.",
			d.cellName(at),
			f.unsupported,
		)
	}
	return f, nil
}

// newerFunctions are those that a file must write with a prefix, among the ones that models use.
var newerFunctions = strings.Fields(
	`CEILING.MATH CONCAT DAYS FLOOR.MATH FORECAST.LINEAR IFNA IFS MAXIFS MINIFS NORM.DIST
	NORM.INV PERCENTILE.INC RANK.EQ RRI SEQUENCE STDEV.P STDEV.S SWITCH TEXTJOIN UNIQUE XLOOKUP XMATCH XOR`,
)

// typedValue reads a value as a spreadsheet would if it were typed into the cell.
func (d *draft) typedValue(typed string, at Address) (Value, error) {
	style := d.styleFor(at)
	wantsDate := at == d.todayCell() || style < len(d.formats) && style >= 0 && d.formats[style].Date
	holdsNumber := at == d.todayCell() || d.baseline.value(at).Kind == Number ||
		d.cell(at) == nil && d.baseline.value(Address{at.Sheet, at.Row - 1, at.Column}).Kind == Number &&
			len(d.dependents().readers(at, nil)) > 0
	date, isDate := quantity.ParseDate(typed)
	period, isPeriod := quantity.ParsePeriod(typed)
	number, notNumber := parseNumber(typed)
	switch {
	case typed == "" && at != d.todayCell():
		return Value{}, nil
	case strings.HasPrefix(typed, "'") && at != d.todayCell():
		return Value{Kind: Text, Text: typed[1:]}, nil
	case strings.EqualFold(typed, "TRUE"):
		return Value{Kind: Bool, Number: 1}, nil
	case strings.EqualFold(typed, "FALSE"):
		return Value{Kind: Bool}, nil
	case isDate && date.Doubtful:
		return Value{}, fault.Invalid("%q could have its day or its month first. Write it as YYYY-MM-DD.", typed)
	case isDate:
		return NumberValue(d.serialOf(date.In(date.Shows).Time())), nil
	case notNumber == nil:
		return NumberValue(number), nil
	case wantsDate && isPeriod && period.Grain == quantity.Monthly && period.Dated():
		return NumberValue(d.serialOf(period.From.Time())), nil
	case holdsNumber:
		return Value{}, fault.Invalid("%s takes a number or a date, and %.40q is neither. "+
			"Write it as 170000, 5%% or 2027-03-01, or start a text with an apostrophe.", d.cellName(at), typed)
	}
	return Value{Kind: Text, Text: typed}, nil
}

func parseNumber(typed string) (float64, error) {
	typed = strings.TrimSpace(typed)
	if number, err := strconv.ParseFloat(typed, 64); err == nil && !math.IsInf(number, 0) && !math.IsNaN(number) {
		return number, nil
	}
	amount, is := quantity.ParseAmount(typed)
	if !is || amount.Malformed {
		return 0, fault.Invalid("%.40q is not a number. Write it as 170000, -18500 or 5%%.", typed)
	}
	return amount.Float(), nil
}

// content writes what a cell holds: its formula, or else its value.
func (m *model) content(c *cell) string {
	switch {
	case c == nil:
		return ""
	case c.formula != nil:
		return "=" + strings.NewReplacer("_xlfn.", "", "_xlws.", "", "_xlpm.", "").Replace(c.formula.at(c.at).String())
	}
	return m.figure(c, c.at, c.value).String()
}
