package ledger_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/store/number/ledger"
)

func TestEveryIntervalAndCouponIsPricedByTheMonth(t *testing.T) {
	const header = "Customer,Status,Start,Amount,Interval,Interval count,Percent off\nBase,active,2026-09-01,1,month,1,\n"
	for terms, want := range map[string]string{
		"12,week,1,":      "$53",
		"12,day,1,":       "$366",
		"2400,year,2,":    "$101",
		"300,month,3,":    "$101",
		"200,month,1,50":  "$101",
		"200,month,1,100": "$1",
	} {
		values{"mrr 2026-10": want}.check(t, of(file(t, "subscriptions.csv", header+"A,active,2026-10-30,"+terms+"\n")))
	}
}

// The case is from Stripe's glossary of billing analytics.
func TestAChangeOfRateIsInNoStepOfTheBridge(t *testing.T) {
	rates := ledger.Entries{Rates: []ledger.Rate{
		{Currency: "EUR", Into: "USD", Rate: 1, Source: "ECB"},
		{Currency: "EUR", Into: "USD", Rate: 0.95, Source: "ECB", From: month("2026-10")},
	}}
	l := build(rates, file(t, "mrr.csv", `Customer,Month,MRR,Currency
Up,2026-09,500,USD
Down,2026-09,340,USD
Gone,2026-09,60,USD
Abroad,2026-09,100,EUR
Up,2026-10,550,USD
Down,2026-10,300,USD
Fresh,2026-10,100,USD
Abroad,2026-10,100,EUR
`))
	values{
		"mrr 2026-09": "$1,000", "mrr_new 2026-10": "$100", "mrr_expansion 2026-10": "$50",
		"mrr_contraction 2026-10": "-$40", "mrr_churn 2026-10": "-$60", "mrr 2026-10": "$1,045",
	}.check(t, l)
}

// So is this one.
func TestACohortThatLosesATenthEachMonth(t *testing.T) {
	var list strings.Builder
	list.WriteString("Customer,Month,MRR\n")
	for k := range 6 {
		for customer := range int(math.Round(100 * math.Pow(0.9, float64(k)))) {
			fmt.Fprintf(&list, "c%d,2026-%02d,10\n", customer, k+1)
		}
	}
	cohorts := of(file(t, "mrr.csv", list.String())).Cohorts.Rows
	if len(cohorts) != 1 || !slices.Equal(cohorts[0].Customers, []int{100, 90, 81, 73, 66, 59}) {
		t.Errorf("cohorts = %+v", cohorts)
	}
}

func TestRunwayAndTheBurnMultiple(t *testing.T) {
	const formula = "net_burn / max(0, 12 * (mrr - mrr[-1]))"
	entries := ledger.Entries{Definitions: []ledger.Definition{{Number: "multiple", Unit: ledger.Ratio, Formula: formula}}}
	l := build(entries,
		file(t, "mrr.csv", "Customer,Month,MRR\nA,2026-09,1000\nA,2026-10,2111.11\nA,2026-11,900\n"),
		file(t, "bank.csv", `Date,Description,Amount,Balance
2026-10-01,Payroll,-50000,590000
2026-10-31,Customers,10000,600000
2026-11-15,Payroll,-50000,550000
2026-11-30,Customers,10000,560000
`))
	values{
		"net_burn 2026-10": "$40,000", "runway_months 2026-10": "15 months", "multiple 2026-10": "3", "multiple 2026-11": "",
	}.check(t, l)
	if err := l.CheckFormula("other", formula); err != nil {
		t.Error(err)
	}
}
