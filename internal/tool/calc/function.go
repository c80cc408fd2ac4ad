package calc

import (
	"errors"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"
	"sync"
)

// A function works either on each item of its arguments or on all of them at once.
type function struct {
	usage       string
	least, most int // arguments; most is 0 for any number
	dates       bool
	note        string // a convention that the reader should know
	each        func([]item) (item, error)
	all         func([]value) (value, error)
}

var functions = sync.OnceValue(func() map[string]function {
	fixed := func(usage string, each func([]item) (item, error)) function {
		n := strings.Count(usage, ",") + 1
		return function{usage: usage, least: n - strings.Count(usage, "?"), most: n, each: each, dates: strings.Contains(usage, "date")}
	}
	floating := func(f func(float64) float64) function {
		return fixed("x", func(x []item) (item, error) { return approximate(f(x[0].float())) })
	}
	summary := func(dates bool, f func([]item) (item, error)) function {
		return function{usage: "values", least: 1, dates: dates, all: func(args []value) (value, error) {
			result, err := f(flatten(args))
			return scalar(result), err
		}}
	}
	noted := func(f function, note string) function {
		f.note = note
		return f
	}
	const signs = "Money paid out is negative, and the rate is for one period."
	all := map[string]function{
		"sum":    summary(false, total),
		"avg":    summary(false, mean),
		"median": summary(false, median),
		"count":  summary(true, func(x []item) (item, error) { return constant(len(x)), nil }),
		"min":    summary(true, func(x []item) (item, error) { return slices.MinFunc(x, compare), nil }),
		"max":    summary(true, func(x []item) (item, error) { return slices.MaxFunc(x, compare), nil }),
		"cumsum": {usage: "values", least: 1, all: runningTotal},
		"seq":    {usage: "first, last", least: 2, most: 2, all: sequence},
		"if":     {usage: "test, then, otherwise", least: 3, most: 3, dates: true, each: choose},

		"abs":   fixed("x", func(x []item) (item, error) { return item{n: new(big.Rat).Abs(x[0].n)}, nil }),
		"floor": fixed("x", func(x []item) (item, error) { return item{n: floor(x[0].n)}, nil }),
		"ceil":  fixed("x", ceiling),
		"round": fixed("x, places?", round),
		"mod":   fixed("x, divisor", remainder),
		"pow":   fixed("x, exponent", func(x []item) (item, error) { return power(x[0], x[1]) }),
		"sqrt":  floating(math.Sqrt), "ln": floating(math.Log), "log10": floating(math.Log10), "exp": floating(math.Exp),

		"pct_change": noted(fixed("old, new", change), "pct_change gives a fraction of the old amount."),
		"cagr":       noted(fixed("start, end, years", growthRate), "cagr gives a fraction."),
		"pmt":        noted(fixed("rate, periods, present, future?, in_advance?", payment), signs),
		"pv":         noted(fixed("rate, periods, payment, future?, in_advance?", presentValue), signs),
		"fv":         noted(fixed("rate, periods, payment, present?, in_advance?", futureValue), signs),
		"nper":       noted(fixed("rate, payment, present, future?", periods), signs),
		"npv": {usage: "rate, flows", least: 2, all: netPresentValue,
			note: "npv discounts the first flow by one period, as Excel does. Add an outlay made today outside it."},
		"irr":  {usage: "flows", least: 1, all: returnRate, note: "irr gives a fraction for one period."},
		"xirr": {usage: "[flows], [dates]", least: 2, most: 2, dates: true, all: datedReturnRate, note: "xirr gives a fraction for one year."},

		"date":           {usage: "year, month, day", least: 1, most: 3, dates: true, each: makeDate},
		"add_months":     fixed("date, months", addMonths),
		"eomonth":        fixed("date, months", endOfMonth),
		"months_between": noted(fixed("first_date, last_date", monthsBetween), "months_between counts whole months."),
		"days_between":   fixed("first_date, last_date", func(x []item) (item, error) { return apply("-", x[1], x[0]) }),
		"weekday":        fixed("date", weekdayOf),
		"next_weekday":   noted(fixed("date, weekday", nextWeekday), "next_weekday gives the first such day after the date."),
		"workday":        {usage: "date, days, [holidays]?", least: 2, most: 3, dates: true, all: workday, note: weekends},
		"networkdays": {usage: "first_date, last_date, [holidays]?", least: 2, most: 3, dates: true, all: networkDays,
			note: "networkdays counts both ends. " + weekends},
	}
	all["average"], all["mean"], all["edate"], all["ceiling"] = all["avg"], all["avg"], all["add_months"], all["ceil"]
	all["add_business_days"], all["business_days"] = all["workday"], all["networkdays"]
	return all
})

func functionList() string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(functions())) {
		list = append(list, name+"("+functions()[name].usage+")")
	}
	return strings.Join(list, ", ")
}

func compare(a, b item) int { return a.n.Cmp(b.n) }

func total(x []item) (item, error) {
	var f formula
	sum := constant(0)
	for _, i := range x {
		sum = f.do(sum, "+", i)
	}
	return sum, f.err
}

func mean(x []item) (item, error) {
	sum, err := total(x)
	f := formula{err}
	sum = f.do(sum, "/", constant(len(x)))
	return sum, f.err
}

func median(x []item) (item, error) {
	slices.SortFunc(x, compare)
	return mean(x[(len(x)-1)/2 : len(x)/2+1])
}

func runningTotal(args []value) (value, error) {
	var f formula
	items := flatten(args)
	for i := 1; i < len(items); i++ {
		items[i] = f.do(items[i-1], "+", items[i])
	}
	return value{items: items}, f.err
}

func sequence(args []value) (value, error) {
	first, err := args[0].items[0].count()
	last, lastErr := args[1].items[0].count()
	if err != nil || lastErr != nil || last < first {
		return value{}, errors.New("seq counts up from one whole number to another")
	}
	if last-first >= maxItems {
		return value{}, errLongList
	}
	var v value
	for n := first; n <= last; n++ {
		v.items = append(v.items, constant(n))
	}
	return v, nil
}

func choose(x []item) (item, error) {
	if x[0].n.Sign() != 0 {
		return x[1], nil
	}
	return x[2], nil
}

func floor(n *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(n.Num(), n.Denom())) }

func ceiling(x []item) (item, error) {
	n := floor(new(big.Rat).Neg(x[0].n))
	return item{n: n.Neg(n)}, nil
}

// round takes halves away from zero, as spreadsheets do.
func round(x []item) (item, error) {
	places := optional(x, 1)
	if n, err := places.count(); err != nil || max(n, -n) > 40 {
		return item{}, errors.New("round takes a whole number of places, at most 40")
	}
	var f formula
	shift := f.do(constant(10), "^", places)
	n, _ := new(big.Rat).SetString(f.do(x[0], "*", shift).n.FloatString(0)) // digits always parse
	rounded := f.do(item{n: n}, "/", shift)
	return rounded, f.err
}

func remainder(x []item) (item, error) {
	var f formula
	rest := f.do(x[0], "-", f.do(item{n: floor(f.do(x[0], "/", x[1]).n)}, "*", x[1]))
	return rest, f.err
}

// optional returns an argument, or zero if it was left out.
func optional(x []item, i int) item {
	if i < len(x) {
		return x[i]
	}
	return constant(0)
}
