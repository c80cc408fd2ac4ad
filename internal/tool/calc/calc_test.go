package calc_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/tool/calc"
)

func TestResults(t *testing.T) {
	tests := map[string]string{
		"0.1 + 0.2":                  "0.3",
		"1/3*3":                      "1",
		"2/3":                        "0.666666666667",
		"1/3000000000000":            "0.000000000000333333333333",
		"9223372036854775807 + 1":    "9223372036854775808",
		"2^100":                      "1267650600228229401496703205376",
		"-2^2 + 2**-1 + 2^3^2":       "508.5",
		"010 + 1_000 + 1e3 + .5":     "2010.5",
		"($1,200,000.50 − 200k) ÷ 2": "500000.25",
		"=15% of 1.2 million":        "180000",
		"[(1+2)/3] * 4":              "4",
		"Burn = 85k*(1+4%) # rises\r\n884k/burn;":               "10",
		"sum(100,200,300) + avg(1,2)":                           "601.5",
		"median(9, 1, 4, 2)":                                    "3",
		"round([2.5, -2.5, 1.005], [0, 0, 2])":                  "[3, -3, 1.01]",
		"round(1250, -2) + floor(-1.5) + ceil(1.2) + mod(7, 4)": "1303",
		"m = seq(1, 4)\n100 - cumsum(10 + if(m >= 3, 5, 0))":    "[90, 80, 65, 50]",
		"pct_change(-200, -100)":                                "0.5",
		"cagr(100, 133.1, 3)":                                   "0.1",
		"2027-03-01 - 2026-12-25":                               "66",
		`date("2028-02-28") + 2`:                                "2028-03-01",
		"add_months(date(2027, 1, 31), 1)":                      "2027-02-28",
		"months_between(2027-01-31, 2027-04-30)":                "3",
		"weekday(2027-01-15)":                                   "Friday",
		"workday(2027-01-18, -2)":                               "2027-01-14",
		"workday(2027-01-15, 1, [2027-01-18])":                  "2027-01-19",
		"networkdays(2027-01-01, 2027-01-31, 2027-01-18)":       "20",
		"next_weekday(2027-01-15, friday)":                      "2027-01-22",
		"2027-05-31 - 3 months + 1 year + 2 weeks":              "2028-03-13",
		"2027-03-31 - 75 days - 5 business days":                "2027-01-08",
		"pmt(0, 10, 500)":                                       "-50",
		// The examples in Excel's help for each function.
		"round(npv(10%, -10000, 3000, 4200, 6800), 2)":               "1188.44",
		"round(irr([-70000, 12000, 15000, 18000, 21000, 26000]), 3)": "0.087",
		"round(pmt(8%/12, 10, 10000), 2)":                            "-1037.03",
		"round(fv(6%/12, 10, -200, -500, 1), 2)":                     "2581.4",
		"round(pv(8%/12, 240, 500), 2)":                              "-59777.15",
		"round(nper(1%, -100, -1000, 10000), 4)":                     "60.0821",
		"round(xirr([-10000, 2750, 4250, 3250, 2750], [2008-01-01, 2008-03-01, 2008-10-30, 2009-02-15, 2009-04-01]), 4)": "0.3734",
	}
	for expression, want := range tests {
		result, err := calc.Evaluate(expression, nil)
		if err != nil || result.Steps[len(result.Steps)-1].Value != want {
			t.Errorf("%s = %q, %v; want %s", expression, result.Text, err, want)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	tests := map[string]string{
		"":                           "nothing to calculate",
		"1/(2-2)":                    "divides by zero",
		"200 + 10%":                  "ambiguous",
		"sum(1,200, 300)":            "one number or several",
		"1,5 * 2":                    "decimal point",
		"cash / 2":                   `"cash" has no value`,
		"wacc(1)":                    "npv(rate, flows)",
		"pmt(1)":                     "write pmt(rate",
		"(1 + 2":                     `")" is missing`,
		"9^9^9^9":                    "too many digits",
		"sqrt(-1)":                   "no real result",
		"seq(1, 99999)":              "at most",
		"[1, 2] + [1, 2, 3]":         "same length",
		"2027-02-30 + 1":             "not a date",
		"2027-02-01 * 2":             "add_months",
		"workday(2027-01-15, 1, 3)":  "list holidays as dates",
		`S1("Rent`:                   "closing quote",
		"irr(1, 2)":                  "no rate of return",
		"irr(-100, 230, -132)":       "more than one",
		"1.00371^seq(1, 1200)*1*1*1": "too much work",
		strings.Repeat("(", 500):     "too deeply",
	}
	for expression, want := range tests {
		_, err := calc.Evaluate(expression, nil)
		if message, _ := fault.Message(err); !strings.Contains(message, want) {
			t.Errorf("%.30s: error = %v, want %q", expression, err, want)
		}
	}
}

func TestToolRecordsWhatEachStepRestsOn(t *testing.T) {
	result, err := calc.Tool().Run(t.Context(), tool.Caller{}, json.RawMessage(`{"expression":"rise = 4%; other = 7; burn = 85k*(1+rise); 1M/burn"}`))
	if err != nil {
		t.Fatal(err)
	}
	src := result.Sources[0]
	burn := src.Working().Steps[2]
	if !slices.Equal(burn.Inputs, []string{"85000", "1"}) || !slices.Equal(burn.Uses, []int{0}) {
		t.Errorf("burn = %+v", burn)
	}
	if want := "rise = 4% = 0.04\nother = 7\nburn = 85k*(1+rise) = 88400\n1M/burn = 11.31221719457 (rounded)"; src.Text != want {
		t.Errorf("text = %q", src.Text)
	}
}

func TestAnInputCanBeNamed(t *testing.T) {
	lookup := func(ref, words string) (source.Fact, error) {
		if ref+" "+words != "S12 Hosting Oct 2026" {
			return source.Fact{}, fault.Invalid("S12 has no such figure.")
		}
		return source.Fact{Value: "23960", Place: "P&L!C9"}, nil
	}
	result, err := calc.Evaluate(`S12("Hosting", "Oct 2026") * 12`, lookup)
	if err != nil {
		t.Fatal(err)
	}
	if step := result.Steps[0]; step.Value != "287520" || step.Named[0].Place != "P&L!C9" {
		t.Errorf("step = %+v", step)
	}
	_, err = calc.Evaluate(`S12("Rent")`, lookup)
	if message, _ := fault.Message(err); !strings.Contains(message, "no such figure") {
		t.Errorf("error = %v", err)
	}
}

func FuzzEvaluate(f *testing.F) {
	for _, seed := range []string{"a = $1,200.5k*(1+4%); round(a/[3, 7]^2, 2)", "add_months(2027-01-31, seq(1, 3)) - date(2027, 1, 1)", "npv(1%, irr(-1, 2), pmt(1, 2, 3))"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		result, err := calc.Evaluate(expression, nil)
		if _, isFault := fault.Message(err); !isFault && len(result.Steps) == 0 {
			t.Fatalf("neither a result nor a fault: %v", err)
		}
	})
}
