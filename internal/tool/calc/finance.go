package calc

import (
	"errors"
	"math"
	"math/big"
	"slices"
)

// change divides by the size of the old amount, so that a smaller loss is a rise.
func change(x []item) (item, error) {
	var f formula
	result := f.do(f.do(x[1], "-", x[0]), "/", item{n: new(big.Rat).Abs(x[0].n)})
	return result, f.err
}

func growthRate(x []item) (item, error) {
	if x[0].n.Sign() <= 0 || x[1].n.Sign() < 0 || x[2].n.Sign() <= 0 {
		return item{}, errors.New("cagr(start, end, years) needs positive amounts and years")
	}
	var f formula
	result := f.do(f.do(f.do(x[1], "/", x[0]), "^", f.do(constant(1), "/", x[2])), "-", constant(1))
	return result, f.err
}

// annuity returns the factors of present*growth + payment*accrual + future = 0,
// from arguments that start with the rate and the periods.
func annuity(f *formula, x []item) (growth, accrual item) {
	rate, one := x[0], constant(1)
	if rate.n.Sign() == 0 {
		return one, x[1]
	}
	growth = f.do(f.do(one, "+", rate), "^", x[1])
	accrual = f.do(f.do(growth, "-", one), "/", rate)
	if optional(x, 4).n.Sign() != 0 {
		accrual = f.do(accrual, "*", f.do(one, "+", rate))
	}
	return growth, accrual
}

func payment(x []item) (item, error) {
	var f formula
	growth, accrual := annuity(&f, x)
	result := f.do(constant(0), "-", f.do(f.do(f.do(x[2], "*", growth), "+", optional(x, 3)), "/", accrual))
	return result, f.err
}

func presentValue(x []item) (item, error) {
	var f formula
	growth, accrual := annuity(&f, x)
	result := f.do(constant(0), "-", f.do(f.do(f.do(x[2], "*", accrual), "+", optional(x, 3)), "/", growth))
	return result, f.err
}

func futureValue(x []item) (item, error) {
	var f formula
	growth, accrual := annuity(&f, x)
	result := f.do(constant(0), "-", f.do(f.do(x[2], "*", accrual), "+", f.do(optional(x, 3), "*", growth)))
	return result, f.err
}

func periods(x []item) (item, error) {
	rate, paid, present, future := x[0].float(), x[1].float(), x[2].float(), optional(x, 3).float()
	if rate == 0 {
		return approximate(-(present + future) / paid)
	}
	return approximate(math.Log((paid-future*rate)/(paid+present*rate)) / math.Log1p(rate))
}

func netPresentValue(args []value) (value, error) {
	if len(args[0].items) > 1 {
		return value{}, errors.New("npv takes one rate")
	}
	var f formula
	growth, sum := f.do(constant(1), "+", args[0].items[0]), constant(0)
	for _, flow := range slices.Backward(flatten(args[1:])) {
		sum = f.do(f.do(sum, "+", flow), "/", growth)
	}
	return scalar(sum), f.err
}

func returnRate(args []value) (value, error) {
	if len(args) == 2 && len(args[0].items) > 1 && len(args[1].items) == 1 && math.Abs(args[1].items[0].float()) < 1 {
		args = args[:1] // Excel's first guess, which is no flow
	}
	return solveRate(flatten(args), func(i int) float64 { return float64(i) })
}

func datedReturnRate(args []value) (value, error) {
	flows, dates := args[0].items, args[1].items
	if len(flows) != len(dates) || slices.ContainsFunc(dates, func(i item) bool { return !i.date }) {
		return value{}, errors.New("xirr needs a date for each flow")
	}
	return solveRate(flows, func(i int) float64 { return (dates[i].float() - dates[0].float()) / 365 })
}

// solveRate finds the rate at which the flows are worth nothing. It looks at the
// whole range first, because flows that change sign twice can have two.
func solveRate(flows []item, when func(int) float64) (value, error) {
	amounts, times := make([]float64, len(flows)), make([]float64, len(flows))
	for i, flow := range flows {
		amounts[i], times[i] = flow.float(), when(i)
	}
	span := slices.Max(times)
	gains := func(logGrowth float64) bool {
		sum := 0.0
		for i, amount := range amounts {
			sum += amount * math.Exp(min(0, logGrowth)*span-logGrowth*times[i]) // scaled so as not to overflow
		}
		return sum > 0
	}
	const step = 0.02
	var rates []float64
	for i := -230; i < 350; i++ { // from -99% to about 100,000%
		low, high := float64(i)*step, float64(i+1)*step
		side := gains(low)
		if gains(high) == side {
			continue
		}
		for range 60 {
			if middle := (low + high) / 2; gains(middle) == side {
				low = middle
			} else {
				high = middle
			}
		}
		if rates = append(rates, math.Round(math.Expm1(low)*1e14)/1e14); len(rates) > 1 {
			return value{}, errors.New("these flows have more than one rate of return; use npv instead")
		}
	}
	if len(rates) == 0 {
		return value{}, errors.New("these flows have no rate of return; outlays must be negative and returns positive")
	}
	rate, err := approximate(rates[0])
	return scalar(rate), err
}
