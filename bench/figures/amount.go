package main

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An amount is a figure to write into an answer. The benchmark reads and writes them by itself,
// so that it does not share the product's mistakes.
type amount struct {
	currency string
	value    float64
	places   int
	unit     string // "%" or a scale
}

var (
	cellPattern = regexp.MustCompile(`^([$€£]?)\s*([-(]?)\s*[$€£]?` +
		`(\d{1,3}(?:,\d{3})*|\d+)(\.\d+)?\s*\)?\s*(%?)\)?$`)
	scales = []string{"", "thousand", "million", "billion"}
)

func readAmount(text string) (amount, bool) {
	m := cellPattern.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return amount{}, false
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(m[3], ",", "")+m[4], 64)
	if m[2] != "" {
		value = -value
	}
	isYear := len(m[3]) == 4 && m[4] == "" && math.Abs(value-2000) < 100
	return amount{m[1], value, max(0, len(m[4])-1), m[5]}, err == nil && value != 0 && !isYear
}

func (a amount) String() string {
	digits := strconv.FormatFloat(math.Abs(a.value), 'f', a.places, 64)
	whole, _, _ := strings.Cut(digits, ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	text := strings.Replace(strings.TrimSpace(a.currency+digits+" "+a.unit), " %", "%", 1)
	if a.value < 0 {
		return "-" + text
	}
	return text
}

// shortened writes 4,236 thousand as 4.2 million.
func (a amount) shortened() amount {
	for i := slices.Index(scales, a.unit); i >= 0 && i < 3 && math.Abs(a.value) >= 1000; i++ {
		a.value, a.unit, a.places = a.value/1000, scales[i+1], 1
	}
	return a
}

// altered returns the amount with a slip: off by 2 to 10%, with two digits swapped, or in another scale.
func (a amount) altered(random *rand.Rand) amount {
	scale := slices.Index(scales, a.unit)
	switch random.IntN(3) {
	case 0:
		return a.nudged(random)
	case 1:
		return a.swapped(random)
	default:
		if scale > 0 {
			a.unit = scales[1+(scale+random.IntN(2))%3]
		} else {
			a.value *= 10
		}
		return a
	}
}

func (a amount) nudged(random *rand.Rand) amount {
	a.value *= 1 + (0.02+0.08*random.Float64())*float64(2*random.IntN(2)-1)
	return a
}

func (a amount) swapped(random *rand.Rand) amount {
	digits := []byte(strconv.FormatFloat(math.Abs(a.value), 'f', a.places, 64))
	for _, i := range random.Perm(len(digits) - 1) {
		j := i + 1
		if digits[j] == '.' {
			j++
		}
		if digits[i] != '.' && digits[i] != digits[j] && (i > 0 || digits[j] != '0') {
			digits[i], digits[j] = digits[j], digits[i]
			break
		}
	}
	size, _ := strconv.ParseFloat(string(digits), 64) // still digits
	a.value = math.Copysign(size, a.value)
	return a
}
