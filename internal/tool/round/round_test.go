package round_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/tool/round"
)

// figures lists the price, each instrument's shares, the new shares and the total.
func figures(
	t *testing.T,
	holders []round.Holder,
	instruments []round.Instrument,
	terms round.Terms,
) ([]float64, round.Outcome) {
	t.Helper()
	o, err := round.Convert(holders, instruments, terms)
	if err != nil {
		t.Fatal(err)
	}
	all := []float64{o.Price}
	for _, c := range o.Conversions {
		all = append(all, c.Shares)
	}
	return append(all, o.NewShares, o.Total), o
}

func want(t *testing.T, name string, got []float64, tolerance float64, expected ...float64) {
	t.Helper()
	for i := range expected {
		if math.Abs(got[i]-expected[i]) > tolerance*expected[i] {
			t.Errorf("%s: got %f, want %f", name, got, expected)
			return
		}
	}
}

// The cases are those of Appendix II of Y Combinator's Post-Money Safe User Guide.
func TestYCombinatorsExamplesMatchToTheShare(t *testing.T) {
	holders := []round.Holder{{Shares: 9_250_000}, {Shares: 300_000}, {Shares: 350_000}, {Shares: 100_000, Pool: true}}
	post := round.Instrument{Amount: 200_000, Cap: 4e6, Basis: round.PostMoney}
	pre := round.Instrument{Amount: 200_000, Cap: 3.8e6, Basis: round.PreMoney}
	y := round.Instrument{Amount: 800_000, Cap: 8e6, Basis: round.PostMoney, ProRata: true}
	tests := map[string]struct {
		x                        round.Instrument
		preMoney, newMoney, pool float64
		yAt                      string
		want                     []float64
	}{
		"A": {post, 15e6, 5e6, 1_695_000, "cap", []float64{1.1144, 588_235, 1_176_470, 4_486_719, 17_946_424}},
		"B": {
			post,
			8.8e6,
			2.2e6,
			1_573_000,
			"round price",
			[]float64{0.6577, 590_334, 1_216_360, 3_344_990, 16_724_684},
		},
		"C": {pre, 15e6, 5e6, 1_700_000, "cap", []float64{1.1115, 615_763, 1_179_529, 4_498_426, 17_993_718}},
		"D": {
			pre,
			8.8e6,
			2.2e6,
			1_575_000,
			"round price",
			[]float64{0.6566, 609_198, 1_218_397, 3_350_594, 16_753_189},
		},
	}
	for name, tt := range tests {
		terms := round.Terms{PreMoney: tt.preMoney, NewMoney: tt.newMoney, PoolIncrease: tt.pool}
		got, o := figures(t, holders, []round.Instrument{tt.x, y}, terms)
		want(t, name, got, 0, tt.want...)
		if o.Conversions[1].At != tt.yAt || name == "A" && o.Conversions[1].ProRataShares != 448_671 {
			t.Errorf("%s: Y converts as %+v", name, o.Conversions[1])
		}
	}
	_, o := figures(
		t,
		holders,
		[]round.Instrument{post, y},
		round.Terms{PreMoney: 15e6, NewMoney: 5e6, PoolTarget: 0.1, Exact: true},
	)
	want(t, "a pool of exactly 10%", []float64{o.PoolIncrease, o.Price}, 1e-6, 1_694_570, 1.114473)
}

// The case is from the README of 1984 Ventures' cap-table library.
func TestAPoolTargetWithAnMFN(t *testing.T) {
	holders := []round.Holder{{Shares: 9_000_000}, {Shares: 250_000}, {Shares: 750_000, Pool: true}}
	instruments := []round.Instrument{
		{Amount: 125_000, Cap: 125_000 / 0.07}, {Amount: 375_000, MFN: true},
		{Name: "Seed", Amount: 750_000, Cap: 10e6}, {Amount: 475_000, Cap: 10e6}, {Amount: 500_000, Cap: 13e6},
	}
	got, o := figures(t, holders, instruments, round.Terms{PreMoney: 25e6, NewMoney: 4e6, PoolTarget: 0.1})
	want(
		t,
		"shares",
		append(got, o.PoolIncrease),
		1e-4,
		1.71056,
		956_884,
		512_610,
		1_025_220,
		649_306,
		525_756,
		2_338_415,
		16_953_545,
		945_354,
	)
	if o.Conversions[1].TermsOf != "Seed" {
		t.Errorf("the MFN converts as %+v", o.Conversions[1])
	}
}

func TestNotes(t *testing.T) {
	issued := time.Date(2026, 1, 13, 0, 0, 0, 0, time.UTC)
	_, o := figures(
		t,
		[]round.Holder{{Shares: 1e6}},
		[]round.Instrument{{Amount: 500_000, Interest: 0.05, Date: issued}},
		round.Terms{PreMoney: 8e6, Closing: issued.AddDate(1, 0, 0)},
	)
	want(t, "interest", []float64{o.Conversions[0].Converts}, 1e-12, 525_000)

	// FundersClub's examples, at $5 a share.
	note := []round.Instrument{{Amount: 25_000, Cap: 5e6, Basis: round.AsRound, Discount: 0.2}}
	for preMoney, shares := range map[float64]float64{10e6: 10_000, 6e6: 6250} {
		got, _ := figures(
			t,
			[]round.Holder{{Shares: preMoney / 5}},
			note,
			round.Terms{PreMoney: preMoney, Method: round.Excluded},
		)
		want(t, "cap against discount", got, 0, 5, shares)
	}

	// Cooley's three methods.
	for method, expected := range map[round.Method][]float64{
		round.Excluded:   {8.00, 178_571, 250_000, 1_428_571},
		round.Percentage: {6.57, 217_391, 304_348, 1_521_739},
		round.Dollars:    {7.57, 188_679, 264_151, 1_452_830},
	} {
		got, _ := figures(t, []round.Holder{{Shares: 1e6}}, []round.Instrument{{Amount: 1e6, Discount: 0.3}},
			round.Terms{PreMoney: 8e6, NewMoney: 2e6, Method: method, Exact: true})
		got[0] = math.Round(got[0]*100) / 100
		want(t, string(method), got, 0, expected...)
	}
}

func TestImpossibleTermsAreRefused(t *testing.T) {
	for name, in := range map[string]round.Instrument{
		"more than the company": {Amount: 5e6, Cap: 4e6, Basis: round.PostMoney},
		"more than its value":   {Amount: 9e6, Discount: 0.2},
		"interest with no date": {Amount: 1e5, Interest: 0.05},
		"a discount in points":  {Amount: 1e5, Discount: 20},
	} {
		_, err := round.Convert(
			[]round.Holder{{Shares: 1e6}},
			[]round.Instrument{in},
			round.Terms{PreMoney: 8e6, NewMoney: 2e6},
		)
		if !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
