package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/engine/figure"
)

// An amount is a figure to write into an answer.
type amount struct {
	currency string
	value    float64
	places   int
	unit     string
}

var scales = []string{"", "thousand", "million", "billion"}

func (a amount) String() string {
	digits := strconv.FormatFloat(a.value, 'f', a.places, 64)
	whole, _, _ := strings.Cut(digits, ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return strings.Replace(strings.TrimSpace(a.currency+digits+" "+a.unit), " %", "%", 1)
}

// shortened writes 4,236 thousand as 4.2 million.
func (a amount) shortened() amount {
	for i := slices.Index(scales, a.unit); i >= 0 && i < 3 && a.value >= 1000; i++ {
		a.value, a.unit, a.places = a.value/1000, scales[i+1], 1
	}
	a.places = min(a.places, 1)
	if a.value < 1 {
		a.places = 2
	}
	return a
}

func nudged(a amount, random *rand.Rand) amount {
	a.value *= 1 + (0.02+0.08*random.Float64())*float64(2*random.IntN(2)-1)
	return a
}

func swapped(a amount, random *rand.Rand) amount {
	digits := []byte(strconv.FormatFloat(a.value, 'f', a.places, 64))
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
	a.value, _ = strconv.ParseFloat(string(digits), 64) // still digits
	return a
}

// rescaled takes the next scale word up or down, and moves the point where there is none.
func rescaled(a amount, random *rand.Rand) amount {
	if i := slices.Index(scales, a.unit); i > 0 {
		a.unit = scales[1+(i+random.IntN(2))%3]
	} else {
		a.value *= math.Pow10(1 + 2*random.IntN(2))
	}
	return a
}

type tally struct{ good, all int }

func (t *tally) count(good bool) {
	if t.all++; good {
		t.good++
	}
}

func (t *tally) String() string {
	return fmt.Sprintf("%.1f%% of %d", 100*float64(t.good)/float64(t.all), t.all)
}

func check(cases []question, seed uint64, verbose bool) {
	alterations := []func(amount, *rand.Rand) amount{nudged, swapped, rescaled}
	fmt.Println("| answer | figure | right, traced | altered, marked | by 2 to 10% | swapped digits | scale | altered, equal to a given number | the others, marked |\n|---|---|---|---|---|---|---|---|---|")
	var spent time.Duration
	checks := 0
	for _, style := range []string{"cites its source", "no citation", "the figure alone", "alone, question withheld"} {
		for _, form := range []string{"as in the source", "rounded"} {
			random := rand.New(rand.NewPCG(seed, 0))
			var right, altered, equal, others tally
			kinds := make([]tally, len(alterations))
			for _, c := range cases {
				judge := func(a amount, want bool, tallies ...*tally) {
					answer, at := write(c, style, a)
					said := []string{c.text}
					if style == "alone, question withheld" {
						said = nil
					}
					began := time.Now()
					report := figure.Check(answer, c.given, said)
					spent, checks = spent+time.Since(began), checks+1
					// A figure that is not even noticed counts against both rates.
					good := slices.ContainsFunc(report.Figures, func(f figure.Figure) bool { return f.Start >= at && f.Traced == want })
					for _, t := range tallies {
						t.count(good)
					}
					if !good && verbose {
						fmt.Printf("%s, %s: want traced %v, right is %v in %s: %s %+v\n", style, form, want, c.right, c.cite.Ref(), answer, report.Figures)
					}
				}
				base := c.right
				if form == "rounded" {
					base = base.shortened()
				}
				judge(base, true, &right)
				for k, alter := range alterations {
					if wrong := alter(base, random); wrong.String() != base.String() {
						tallies, same := []*tally{&altered, &kinds[k]}, collides(wrong, c.held)
						if equal.count(same); !same {
							tallies = append(tallies, &others)
						}
						judge(wrong, false, tallies...)
					}
				}
			}
			fmt.Printf("| %s | %s | %v | %v | %v | %v | %v | %v | %v |\n", style, form, &right, &altered, &kinds[0], &kinds[1], &kinds[2], &equal, &others)
		}
	}
	fmt.Printf("\nAny cell of the passages, alone and beside the question: %v traced\n", beside(cases, seed))
	fmt.Printf("\n%v a check\n", (spent / time.Duration(checks)).Round(10*time.Microsecond))
}

// write returns an answer, and where its figure starts.
func write(c question, style string, a amount) (string, int) {
	lead := "It was "
	if !strings.Contains(style, "alone") {
		lead = "As to " + strings.TrimRight(c.text, "? ") + ", it was "
	}
	if style == "cites its source" {
		return fmt.Sprintf("%s%v [%s].", lead, a, c.cite.Ref()), len(lead)
	}
	return fmt.Sprintf("%s%v.", lead, a), len(lead)
}

// beside measures the tracing of right figures that the question does not ask for.
func beside(cases []question, seed uint64) *tally {
	var traced tally
	random := rand.New(rand.NewPCG(seed, 0))
	for _, c := range cases {
		for _, s := range c.given {
			cells := wholeCell.FindAllStringSubmatch(s.Text, -1)
			if len(cells) == 0 || random.IntN(3) > 0 {
				continue
			}
			if a, ok := readAmount(cells[random.IntN(len(cells))][1], ""); ok {
				report := figure.Check("It was "+a.String()+".", c.given, []string{c.text})
				traced.count(len(report.Figures) == 1 && report.Figures[0].Traced)
			}
		}
	}
	return &traced
}
