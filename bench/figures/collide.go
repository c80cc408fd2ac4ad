package main

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/source"
)

var (
	givenAmount = regexp.MustCompile(`(\d[\d,]*(?:\.\d+)?)\)?[\s\x{a0}]*(%|thousand|million|billion|)`)
	declared    = regexp.MustCompile(`(?i)(?:in|\$|€|£|\() ?(thousand|million|billion|['’‘]?000\b|m\b)`)
	wholeCell   = regexp.MustCompile(`(?m)\| (\$? *[\d,.]+%?) *(?:\||$)`)
)

// worth returns an amount in full, and half the worth of its last digit.
func (a amount) worth() (value, margin float64) {
	scale := math.Pow(1000, float64(max(0, slices.Index(scales, a.unit))))
	shown, _ := strconv.ParseFloat(strconv.FormatFloat(a.value, 'f', a.places, 64), 64) // digits
	return shown * scale, math.Pow10(-a.places) * scale / 2
}

// amountsIn reads the passages' numbers without the checker's help: each with its own
// scale word or, lacking one, as it stands and in each scale that its passage declares.
func amountsIn(given []source.Source) []amount {
	var all []amount
	for _, s := range given {
		units := []string{""}
		for _, m := range declared.FindAllStringSubmatch(s.Text, -1) {
			switch unit := strings.ToLower(m[1]); {
			case unit == "m":
				units = append(units, "million")
			case strings.HasSuffix(unit, "000"):
				units = append(units, "thousand")
			default:
				units = append(units, unit)
			}
		}
		for _, m := range givenAmount.FindAllStringSubmatch(s.Text, -1) {
			for _, unit := range units {
				if a, ok := readAmount(m[1]+m[2], unit); ok {
					all = append(all, a)
				}
			}
		}
	}
	return all
}

// collides reports whether a figure is a right rounding of one of the amounts.
func collides(a amount, given []amount) bool {
	value, margin := a.worth()
	return slices.ContainsFunc(given, func(other amount) bool {
		theirs, _ := other.worth()
		return (a.unit == "%") == (other.unit == "%") && math.Abs(value-theirs) <= margin*(1+1e-9)
	})
}
