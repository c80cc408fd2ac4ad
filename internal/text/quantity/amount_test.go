package quantity_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

func describe(a quantity.Amount) string {
	words := []string{a.Value().String(), string(a.Currency), string(a.Unit)}
	for _, flag := range []struct {
		name string
		set  bool
	}{
		{"doubtful", a.Doubtful}, {"debit", a.Side == quantity.Debit}, {"credit", a.Side == quantity.Credit},
		{"glued", a.Glued}, {"bracketed", a.Bracketed},
	} {
		if flag.set {
			words = append(words, flag.name)
		}
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func TestParseAmount(t *testing.T) {
	for text, want := range map[string]string{
		"1200.50": "1200.5", "-$1,200.50": "-1200.5 $", "($300)": "-300 $", "$ (300)": "-300 $", "300-": "-300",
		"1.200,50 €": "1200.5 EUR", "1 200,50": "1200.5", "４０００": "4000", ".5": "0.5", "1.2E+3": "1200",
		"3'000.–": "3000", "-CHF 300.-": "-300 CHF", "Fr. 1'150.--": "1150 CHF", "300,-": "300",
		"₹1,02,50,000.50": "10250000.5 INR", "Rs. 7,500.00": "7500 Rs", "Rs.500": "500 Rs", "2 crore": "20000000",
		"1.234,50 kr.": "1234.5 kr", "10円": "10 JPY", "12,50 zł": "12.5 PLN", "1 200 Kč": "1200 CZK",
		"R$ 1.200,00": "1200 BRL", "RM 12.50": "12.5 MYR", "KES 500": "500 KES", "₦500": "500 NGN",
		"R 1 200,00": "1200 ZAR", "US$5": "5 USD", "$5 CAD": "5 CAD", "C$5": "5 CAD", "£5": "5 GBP", "￥5": "5 ¥",
		"410.25 DR": "410.25 debit", "3,000.00Cr": "3000 credit", "1.234,50 S": "1234.5 debit", "10,00 H": "10 credit",
		"12.5%": "0.125 %", "(3)%": "-0.03 %", "25 bps": "0.0025 points", "3.5x": "3.5 x",
		"4k": "4000", "$1.2bn": "1200000000 $", "5 M€": "5000000 EUR", "1,2 Mio. €": "1200000 EUR",
		"480^1": "480", "$48,000.00¹": "48000 $", "480 [footnote 1]": "480", "(12)*": "-12",
		"40.000": "40 doubtful", "1,234": "1234 doubtful", "0.125": "0.125",
		"": "", "R-1": "", "RM-204": "", "12B": "", "10 S": "", "1.2.3": "", "12E3": "", "2026-10": "", "(5": "",
		"Q3": "", "TOP 10": "", "5 KM": "", "Dr 5": "", "$5 EUR": "", "1,23,4": "",
	} {
		got := ""
		if a, ok := quantity.ParseAmount(text); ok {
			got = describe(a)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestScanFindsAmounts(t *testing.T) {
	for text, want := range map[string]string{
		"Burn was $1.2M, or 12.5% more.":               "$1.2M=1200000 $; 12.5%=0.125 %",
		"a loss of $(4.2) million and (3)%":            "$(4.2) million=-4200000 $; (3)%=-0.03 %",
		"Hosting ($19,400.00) fell by -€5k":            "$19,400.00=19400 $ bracketed; -€5k=-5000 EUR",
		"$4-5M, or 10 to 15%":                          "$4=4000000 $; 5M=5000000 $; 10=0.1 %; 15%=0.15 %",
		"40 000 € and 1 250,50 but 480 395":            "40 000 €=40000 EUR; 1 250,50=1250.5; 480=480; 395=395",
		"Rs. 1,25,000 or ₹5 Cr, CHF 3'000.– net":       "Rs. 1,25,000=125000 Rs; ₹5 Cr=50000000 INR; CHF 3'000.–=3000 CHF",
		"forty-five days and half a million dollars":   "forty-five=45; half a million dollars=500000 $",
		"one hundred and twenty thousand five hundred": "one hundred and twenty thousand five hundred=120500",
		"two and a half million, a dozen, ten percent": "two and a half million=2500000; a dozen=12; ten percent=0.1 %",
		"On 30 Sept 2026 we had 12, in Q3 14":          "12=12; 14=14",
		"B2B is 3x, up 2 percentage points":            "2B=2000000000 glued; 3x=3 x; 2 percentage points=0.02 points",
		"Revenue 5 $ 6 in 2019 €m":                     "5=5; $ 6=6 $; 2019=2019",
		"for three months ended March 31, 2026: 7":     "7=7",
	} {
		amounts, _ := quantity.Scan(text)
		var got []string
		for _, a := range amounts {
			got = append(got, text[a.Start:a.End]+"="+describe(a))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestTheCallerSettlesADoubtfulSeparator(t *testing.T) {
	a, _ := quantity.ParseAmount("40.000")
	got := fmt.Sprint(a.With(quantity.Comma).Value(), a.With(quantity.Comma).Step(), a.With(quantity.Point).Step())
	if got != "40000 1 0.001" {
		t.Errorf("got %s", got)
	}
}

func TestCurrenciesAgree(t *testing.T) {
	for pair, want := range map[string]bool{
		"$ USD": true, "$ CAD": true, "kr DKK": true, "Rs INR": true, "¥ CNY": true, "€ eur": true,
		"$ EUR": false, "USD CAD": false, "£ $": false,
	} {
		first, second, _ := strings.Cut(pair, " ")
		if got := quantity.CurrencyOf(first).Agrees(quantity.CurrencyOf(second)); got != want {
			t.Errorf("%s: got %v", pair, got)
		}
	}
	if got := quantity.CurrencyOf("$").Code() + quantity.CurrencyOf("kr").Code(); got != "USD" {
		t.Errorf("codes = %q", got)
	}
}

func FuzzScan(f *testing.F) {
	for _, seed := range []string{"(1.200,5 €)", "-$1,200.50 to 3M", "Oct '21 - Sep 22", "Q1 FY27", "two point five"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		amounts, periods := quantity.Scan(text)
		end := 0
		for _, a := range amounts {
			if a.Start < end || a.End <= a.Start || a.End > len(text) {
				t.Fatalf("an amount lies at %d to %d, after one that ends at %d", a.Start, a.End, end)
			}
			end = a.End
		}
		for _, p := range append(periods, quantity.HeadingPeriods(text)...) {
			if text[p.Start:p.End] != p.Label || p.String() == "" || !p.Other().Known() {
				t.Fatalf("read %+v", p)
			}
		}
		if a, ok := quantity.ParseAmount(text); ok && math.IsInf(a.Float(), 0) {
			t.Fatalf("%q is infinite", text)
		}
		if d, ok := quantity.ParseDate(text); ok && quantity.DayOf(d.In(d.Shows).Time()) != d.In(d.Shows) {
			t.Fatalf("%q is read as a day that does not exist", text)
		}
	})
}
