package revise

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A Consequence is what becomes of one of a sheet's figures when others are given new values.
type Consequence struct {
	Was source.Fact
	// Now is empty for a figure that may rest on the new values in a way that the sheet does not show.
	Now string
}

// Totals returns what new values, which are given by their places, do to a file's other facts. A total is
// worked out again if the cells before it add up to it. A ratio, and a total that they do not explain, has no new value.
func Totals(facts []source.Fact, values map[string]string) []Consequence {
	var cells []*cell
	rows, columns := map[string][]*cell{}, map[string][]*cell{}
	for _, f := range facts {
		was, err := decimal.NewFromString(f.Value)
		at := cellPlace.FindStringSubmatch(f.Place)
		if err != nil || at == nil {
			continue
		}
		c := &cell{fact: f, was: was}
		if now, err := decimal.NewFromString(values[f.Place]); err == nil {
			c.shift, c.isGiven = now.Sub(was), true
		}
		row, column := at[1]+at[3], at[1]+at[2]
		cells, rows[row], columns[column] = append(cells, c), append(rows[row], c), append(columns[column], c)
	}
	for _, row := range rows {
		carryAcross(row)
	}
	for _, column := range columns {
		carry(column, func(c *cell) bool { return c.fact.Total })
	}
	for _, row := range rows {
		doubtComparisons(row)
	}
	var all []Consequence
	for _, c := range cells {
		switch {
		case c.isGiven:
		case c.isDoubtful:
			all = append(all, Consequence{Was: c.fact})
		case !c.shift.IsZero():
			all = append(all, Consequence{Was: c.fact, Now: c.was.Add(c.shift).String()})
		}
	}
	return all
}

// cellPlace parts "Plan!C9" into its sheet, its column and its row.
var cellPlace = regexp.MustCompile(`^(.*?)([A-Z]{1,3})(\d+)$`)

// A cell is a figure, with how far it moves.
type cell struct {
	fact       source.Fact
	was, shift decimal.Decimal
	isGiven    bool // a person gave its new value
	isDoubtful bool
}

func (c *cell) moves() bool { return c.isDoubtful || !c.shift.IsZero() }

// compares reports whether the figure sets others against each other, and so is in no sum.
func (c *cell) compares() bool {
	return c.fact.Unit == "%" || c.fact.Unit == "x" || c.fact.Scenario == string(quantity.Variance)
}

// carryAcross moves a row's totals: a column that is called one, or whose period holds that of a cell which moves.
func carryAcross(row []*cell) {
	i := slices.IndexFunc(row, (*cell).moves)
	if i < 0 {
		return
	}
	moved := row[i].fact
	period, isDated := quantity.ParsePeriod(moved.Period)
	alike := slices.DeleteFunc(slices.Clone(row), func(c *cell) bool { return c.fact.Scenario != moved.Scenario })
	carry(alike, func(c *cell) bool {
		own, ok := quantity.ParsePeriod(c.fact.Period)
		isLonger := isDated && ok && c.fact.Period != moved.Period && own.Compare(period) != quantity.Apart
		return isLonger || strings.Contains(strings.ToLower(c.fact.Column), "total")
	})
}

// doubtComparisons gives up on the variances and ratios that stand beside a cell which moves, for the same period.
func doubtComparisons(row []*cell) {
	for _, moved := range row {
		if !moved.moves() || moved.compares() {
			continue
		}
		for _, c := range row {
			if c.compares() && (c.fact.Period == "" || c.fact.Period == moved.fact.Period) {
				c.isDoubtful = true
			}
		}
	}
}

// carry moves each total of a line of cells by as much as its terms move. A total then takes the place of its terms.
func carry(line []*cell, isTotal func(*cell) bool) {
	var terms []*cell
	hasMoved, followsTotal := false, false
	for _, c := range line {
		if c.compares() {
			// A margin stands below the result that it is worked out from. Any other rate may be an input.
			c.isDoubtful = c.isDoubtful || hasMoved && (followsTotal || c.fact.Total)
			continue
		}
		followsTotal = isTotal(c)
		if followsTotal {
			terms = c.replace(terms)
		}
		terms = append(terms, c)
		hasMoved = hasMoved || c.moves()
	}
}

// replace moves a total with the last of the terms, and returns those that it does not add up.
func (c *cell) replace(terms []*cell) []*cell {
	signs := c.signsAmong(terms)
	first := len(terms) - len(signs)
	if len(signs) == 0 {
		c.isDoubtful = c.isDoubtful || !c.isGiven && slices.ContainsFunc(terms, (*cell).moves)
		return terms
	}
	if c.isGiven || !slices.ContainsFunc(terms[first:], (*cell).moves) {
		return terms[:first]
	}
	c.shift = decimal.Zero
	for i, term := range terms[first:] {
		c.shift = c.shift.Add(term.shift.Mul(decimal.NewFromInt(signs[i])))
		c.isDoubtful = c.isDoubtful || term.isDoubtful
	}
	return terms[:first]
}

// signsAmong finds the last terms that give a total: their sum, the first less the others, or their sum
// taken from nothing. It returns the sign of each, or none.
func (c *cell) signsAmong(terms []*cell) []int64 {
	const reach = 500
	rest := decimal.Zero
	for first := len(terms) - 1; first >= max(0, len(terms)-reach); first-- {
		head := terms[first].was
		sum := head.Add(rest)
		// A nought at the head of a section changes no sum, and still belongs to it.
		hasMore := first > 0 && terms[first-1].was.IsZero() && sameSection(terms[first-1], terms[first])
		switch count := len(terms) - first; {
		case hasMore:
		case c.isNear(sum, count):
			return slices.Repeat([]int64{1}, count)
		case c.isNear(head.Sub(rest), count):
			return append([]int64{1}, slices.Repeat([]int64{-1}, count-1)...)
		case c.isNear(sum.Neg(), count):
			return slices.Repeat([]int64{-1}, count)
		}
		rest = sum
	}
	return c.mixedSigns(terms)
}

// mixedSigns explains a result of three terms, such as gross profit plus other income less expenses.
func (c *cell) mixedSigns(terms []*cell) []int64 {
	const count = 3
	if len(terms) < count {
		return nil
	}
	last := terms[len(terms)-count:]
	difference := last[1].was.Sub(last[2].was)
	switch {
	case difference.IsZero(): // nothing tells which of the two is added
	case c.isNear(last[0].was.Add(difference), count):
		return []int64{1, 1, -1}
	case c.isNear(last[0].was.Sub(difference), count):
		return []int64{1, -1, 1}
	}
	return nil
}

// isNear allows for terms that were rounded for print, by half a digit each.
func (c *cell) isNear(sum decimal.Decimal, terms int) bool {
	digit := decimal.New(1, min(c.was.Exponent(), 0)).Shift(int32(c.fact.Scale))
	rounding := digit.Mul(decimal.NewFromFloat(float64(terms) / 2))
	return sum.Sub(c.was).Abs().LessThanOrEqual(decimal.Min(rounding, c.was.Abs().Shift(-3)))
}

func sameSection(a, b *cell) bool {
	section := func(c *cell) []string { return c.fact.Subject[:max(0, len(c.fact.Subject)-1)] }
	return !a.fact.Total && slices.Equal(section(a), section(b))
}
