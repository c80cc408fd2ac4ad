package mrr_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/mrr"
)

const january = book.Month(2026 * 12)

// history has each customer pay the amounts of a row, from January on.
func history(customers ...[]float64) mrr.History {
	var spans []mrr.Span
	for i, paid := range customers {
		for k, amount := range paid {
			month := january + book.Month(k)
			spans = append(spans, mrr.Span{Customer: int32(i), From: month, To: month, Monthly: amount})
		}
	}
	return mrr.Of(spans, january, january+book.Month(len(customers[0])-1))
}

func many(count int, paid ...float64) [][]float64 { return slices.Repeat([][]float64{paid}, count) }

func TestYearlyPricesCountATwelfth(t *testing.T) {
	if got := history(slices.Concat(many(100, 100), many(50, 600.0/12))...).Bridges[0].Closing; got != 12500 {
		t.Errorf("MRR = %v, want 12500", got)
	}
}

func TestTheBridgeSortsEachCustomersChange(t *testing.T) {
	got := history([]float64{10, 10, 0}, []float64{50, 50, 25}, []float64{0, 0, 100}, []float64{5, 5, 55}, []float64{7, 0, 8}).Bridges[2]
	got.SinceLastMonth = mrr.Retention{}
	want := mrr.Bridge{
		Month:        january + 2,
		Opening:      65,
		New:          100,
		Expansion:    50,
		Reactivation: 8,
		Contraction:  -25,
		Churn:        -10,
		Closing:      188,
		Customers:    4,
	}
	if got != want {
		t.Errorf("bridge = %+v, want %+v", got, want)
	}
}

func TestRetentionFollowsOnlyTheCustomersOfTheStart(t *testing.T) {
	got := history([]float64{50000, 44000}, []float64{8000, 0}, []float64{42000, 50000}, []float64{0, 9000}).Bridges[1].SinceLastMonth
	if want := (mrr.Retention{Start: 100000, Now: 94000, Kept: 86000}); got != want {
		t.Errorf("retention = %+v, want %+v", got, want)
	}
	returns, passes := make([]float64, 13), make([]float64, 13)
	returns[0], returns[12], passes[5] = 100, 100, 50
	if got, want := history(returns, passes).Bridges[12].SinceLastYear, (mrr.Retention{Start: 100, Now: 100, Kept: 100}); got != want {
		t.Errorf("over a year, retention = %+v, want %+v", got, want)
	}
}

func TestACohortCountsOnlyTheRiseOfThoseWhoMoveUp(t *testing.T) {
	got := history(slices.Concat(many(85, 10, 10), many(10, 10, 0), many(5, 10, 25))...).Cohorts
	if len(got) != 1 || !slices.Equal(got[0].Amounts, []float64{1000, 975}) ||
		!slices.Equal(got[0].Customers, []int{100, 90}) {
		t.Errorf("cohorts = %+v", got)
	}
}

func TestTheStepsAndTheCohortsAddUpToClosingMRR(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var spans []mrr.Span
	for range 2000 {
		from := january + book.Month(random.IntN(24))
		spans = append(
			spans,
			mrr.Span{
				Customer: random.Int32N(500),
				From:     from,
				To:       from + book.Month(random.IntN(9)),
				Monthly:  float64(random.IntN(900)-50) / 12,
			},
		)
	}
	h := mrr.Of(spans, january, january+23)
	for _, b := range h.Bridges {
		inCohorts := 0.0
		for _, c := range h.Cohorts {
			if c.Month <= b.Month {
				inCohorts += c.Amounts[b.Month-c.Month]
			}
		}
		steps := b.Opening + b.New + b.Expansion + b.Reactivation + b.Contraction + b.Churn
		if b.Closing <= 0 || math.Abs(steps-b.Closing) > 0.001 || math.Abs(inCohorts-b.Closing) > 0.001 {
			t.Errorf("%s closes at %v, but its steps give %v and its cohorts %v", b.Month, b.Closing, steps, inCohorts)
		}
	}
}
