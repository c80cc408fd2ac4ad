package calc

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	errZero     = errors.New("it divides by zero")
	errHuge     = errors.New("a number in it has too many digits")
	errNoResult = errors.New("it has no real result")
	errLongList = fmt.Errorf("a list may have at most %d items", maxItems)
)

// An item is a number, or a date as its days since 1970.
type item struct {
	n       *big.Rat
	date    bool
	weekday bool // n is a time.Weekday, and is printed by name
	rough   bool // went through floating point
}

// A value is a list of at least one item.
type value struct {
	items   []item
	percent bool // written with a percent sign
}

func scalar(i item) value { return value{items: []item{i}} }

func whole(n int64) *big.Rat { return big.NewRat(n, 1) }

func flatten(values []value) []item {
	var items []item
	for _, v := range values {
		items = append(items, v.items...)
	}
	return items
}

func anyRough(items []item) bool {
	return slices.ContainsFunc(items, func(i item) bool { return i.rough })
}

func (i item) bits() int { return max(i.n.Num().BitLen(), i.n.Denom().BitLen()) }

func (i item) float() float64 {
	f, _ := i.n.Float64()
	return f
}

// count returns the item as a whole number of ordinary size.
func (i item) count() (int, error) {
	if i.date || !i.n.IsInt() || i.bits() > 22 {
		return 0, errors.New("a whole number of ordinary size is needed; round it first")
	}
	return int(i.n.Num().Int64()), nil
}

const secondsADay = 24 * 60 * 60

func dateOf(t time.Time) item { return item{n: whole(t.Unix() / secondsADay), date: true} }

func (i item) time() time.Time { return time.Unix(i.n.Num().Int64()*secondsADay, 0).UTC() }

// approximate keeps the digits of a floating-point result that can be trusted.
func approximate(f float64) (item, error) {
	if math.IsInf(f, 0) {
		return item{}, errHuge
	}
	n, ok := new(big.Rat).SetString(strconv.FormatFloat(f, 'e', 13, 64))
	if !ok {
		return item{}, errNoResult
	}
	return item{n: n, rough: true}, nil
}

// format prints every digit of a number that ends within 40 decimals, and at least 12 of any other.
func (i item) format() (text string, exact bool) {
	if i.date {
		return i.time().Format(time.DateOnly), true
	}
	if i.weekday {
		return time.Weekday(i.n.Num().Int64()).String(), true
	}
	places, ends := i.n.FloatPrec()
	if ends && places <= 40 {
		return i.n.FloatString(places), !i.rough
	}
	zeros := max(0, i.n.Denom().BitLen()-i.n.Num().BitLen()) * 3 / 10
	return strings.TrimSuffix(strings.TrimRight(i.n.FloatString(12+zeros), "0"), "."), false
}

func (v value) format() (text string, exact bool) {
	if len(v.items) == 1 {
		return v.items[0].format()
	}
	texts, exact := make([]string, len(v.items)), true
	for k, i := range v.items {
		text, whole := i.format()
		texts[k], exact = text, exact && whole
	}
	return "[" + strings.Join(texts, ", ") + "]", exact
}

func apply(op string, a, b item) (item, error) {
	out := item{n: new(big.Rat), rough: a.rough || b.rough}
	switch op {
	case "+":
		out.n.Add(a.n, b.n)
	case "-":
		out.n.Sub(a.n, b.n)
	case "*":
		out.n.Mul(a.n, b.n)
	case "/":
		if b.n.Sign() == 0 {
			return out, errZero
		}
		out.n.Quo(a.n, b.n)
	case "^":
		if !a.date && !b.date {
			return power(a, b)
		}
	default:
		order := a.n.Cmp(b.n)
		if (order == 0 && op != "!=" && strings.HasSuffix(op, "=")) || (order < 0 && op[0] == '<') || (order > 0 && op[0] == '>') || (order != 0 && op == "!=") {
			out.n.SetInt64(1)
		}
		return out, nil
	}
	out.date = (op == "+" && a.date != b.date) || (op == "-" && a.date && !b.date)
	if out.date && (!out.n.IsInt() || out.bits() > 19) {
		return out, errors.New("a date moves by a whole number of days, within a thousand years")
	}
	if (a.date || b.date) && !out.date && (op != "-" || !a.date) {
		return out, errors.New("dates can be subtracted or moved by days; for months use add_months")
	}
	return out, nil
}

func power(base, exponent item) (item, error) {
	if base.n.Sign() == 0 && exponent.n.Sign() < 0 {
		return item{}, errZero
	}
	n, err := exponent.count()
	size := max(n, -n)
	if err != nil || size*base.bits() > maxBits {
		return approximate(math.Pow(base.float(), exponent.float()))
	}
	times := big.NewInt(int64(size))
	out := new(big.Rat).SetFrac(new(big.Int).Exp(base.n.Num(), times, nil), new(big.Int).Exp(base.n.Denom(), times, nil))
	if n < 0 {
		out.Inv(out)
	}
	return item{n: out, rough: base.rough}, nil
}

// A formula chains operations and keeps the first error.
type formula struct{ err error }

func (f *formula) do(a item, op string, b item) item {
	if f.err != nil {
		return a
	}
	out, err := apply(op, a, b)
	if err == nil && out.bits() > maxBits {
		err = errHuge
	}
	f.err = err
	if err != nil {
		return a
	}
	return out
}

func constant(n int) item { return item{n: whole(int64(n))} }
