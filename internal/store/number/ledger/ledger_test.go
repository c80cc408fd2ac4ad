package ledger_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/number/bank"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	acme "github.com/cabinet/cabinet/internal/store/number/numbertest"
)

func report(t *testing.T, months ...acme.Month) ledger.File {
	return file(t, "report.csv", acme.ProfitAndLoss("Acme Inc.", months...))
}

func restated(l *ledger.Ledger, id string) (all []string) {
	for _, r := range l.Restatements {
		if r.ID == id {
			all = append(all, r.String())
		}
	}
	return all
}

func TestTheFileWithTheLatestPeriodWinsInAnyOrder(t *testing.T) {
	october, november := report(t, acme.September, acme.October), report(t, acme.OctoberRestated, acme.November)
	for _, l := range []*ledger.Ledger{of(october, november), of(november, october)} {
		values{"revenue 2025-09": "$50,000", "revenue 2025-10": "$52,000", "revenue 2025-11": "$58,000"}.check(t, l)
		want := []string{"Revenue for October 2025 was restated from $56,000 to $52,000."}
		if got := restated(l, book.Revenue); !slices.Equal(got, want) {
			t.Errorf("restatements = %q, want %q", got, want)
		}
		if got := restated(l, "line_rent_lease"); got != nil {
			t.Errorf("the rent did not change, but has %q", got)
		}
	}
}

func TestAMonthThatWasStillRunningIsCompletedAndNotRestated(t *testing.T) {
	early := report(t, acme.September, acme.OctoberRestated)
	early.Arrived = time.Date(2025, 10, 20, 0, 0, 0, 0, time.UTC)
	l := of(early)
	values{"revenue 2025-10": "$52,000*"}.check(t, l)
	if got := l.LatestMonth(); got != month("2025-09") {
		t.Errorf("the latest complete month is %s", got)
	}
	if l = of(early, report(t, acme.September, acme.October)); len(l.Restatements) > 0 {
		t.Errorf("restatements = %v", l.Restatements)
	}
}

func TestBurnLeavesOutMoneyRaisedAndCountsAnOverlapOnce(t *testing.T) {
	files := []ledger.File{file(t, "a.csv", acme.OctoberBank), file(t, "b.csv", acme.NovemberBank)}
	l := of(files...)
	values{
		"net_burn 2025-10": "$40,000", "cash 2025-10": "$660,000", "runway_months 2025-10": "16.5 months",
		"net_burn 2025-11": "$36,000", "runway_months 2025-11": "16.4 months",
	}.check(t, l)
	wantNote(t, l, "net_burn 2025-10", "$200,000 of money raised")

	rule := ledger.Rule{Text: "expo ltd", Class: bank.Transfer}
	values{"net_burn 2025-10": "$28,000"}.check(t, build(ledger.Entries{Rules: []ledger.Rule{rule}}, files...))
}

func TestAnAmendedBankExportRestatesItsMonth(t *testing.T) {
	amended := strings.NewReplacer(
		"-12000.00,ACH,673000",
		"-13000.00,ACH,672000",
		"730000",
		"729000",
		"660000",
		"659000",
	)
	l := of(file(t, "a.csv", acme.OctoberBank), file(t, "b.csv", amended.Replace(acme.OctoberBank)))
	values{"net_burn 2025-10": "$41,000", "cash 2025-10": "$659,000"}.check(t, l)
	if len(restated(l, book.NetBurn)) != 1 {
		t.Errorf("restatements = %v", l.Restatements)
	}
}

func TestTwoAccountsAreAddedAndTheirTransfersAreNotBurn(t *testing.T) {
	const head = "Date,Description,Amount,Balance\n"
	l := of(
		file(
			t,
			"export (1).csv",
			head+"2025-10-02,Rent,-100,900\n2025-10-16,Wages,-300,600\n2025-10-30,Transfer 88,-200,400\n",
		),
		file(
			t,
			"export (2).csv",
			head+"2025-10-20,Interest,5,5005\n2025-11-02,Deposit 88,200,5205\n2025-11-28,Interest,5,5210\n",
		),
		file(t, "export (3).csv", head+"2025-11-03,Rent,-100,300\n2025-11-17,Sale,50,350\n2025-11-29,Wages,-300,50\n"),
	)
	values{
		"net_burn 2025-10": "$395",
		"cash 2025-10":     "$5,405",
		"net_burn 2025-11": "$345",
		"cash 2025-11":     "$5,260",
	}.check(
		t,
		l,
	)
}

func TestAMissingBankMonthHasNoValue(t *testing.T) {
	const december = "Details,Posting Date,Description,Amount,Type,Balance\n" +
		"DEBIT,12/30/2025,GUSTO PAYROLL,-77000.00,ACH,543000.00\nDEBIT,12/01/2025,OFFICE RENT,-4000.00,ACH,620000.00\n"
	l := of(file(t, "a.csv", acme.OctoberBank), file(t, "c.csv", december))
	values{
		"net_burn 2025-11":      "",
		"cash 2025-11":          "",
		"cash 2025-12":          "$543,000",
		"runway_months 2025-12": "6.7 months",
	}.check(
		t,
		l,
	)
}

func TestAnotherEntityOrCurrencyNeedsARate(t *testing.T) {
	files := []ledger.File{
		file(t, "uk.csv", acme.Subsidiary), file(t, "bank.csv", acme.OctoberBank), report(t, acme.October),
		file(t, "labs.csv", acme.ProfitAndLoss("Acme Labs LLC", acme.October)),
	}
	l := of(files...)
	values{"cash 2025-10": "$660,000", "revenue 2025-10": "$56,000"}.check(t, l)
	wantNote(t, l, "cash 2025-10", "Leaves out Acme UK Ltd (GBP)")
	wantNote(t, l, "revenue 2025-10", "Leaves out Acme Labs LLC")

	l = build(ledger.Entries{Rates: []ledger.Rate{
		{Currency: "GBP", Into: "USD", Rate: 1.25, Source: "ECB"},
		{Currency: "USD", Into: "USD", Entity: "Acme Labs LLC", Rate: 1, Source: "Same currency"},
	}}, files...)
	values{"cash 2025-10": "$710,000", "revenue 2025-10": "$112,000"}.check(t, l)
	wantNote(t, l, "cash 2025-10", "1.25 (ECB)")
}

func TestAMonthThatAnEntityHasNotReachedSaysSo(t *testing.T) {
	l := build(ledger.Entries{Rates: []ledger.Rate{{Currency: "GBP", Into: "USD", Rate: 1.25, Source: "ECB"}}},
		file(t, "uk.csv", acme.Subsidiary), file(t, "bank.csv", acme.OctoberBank), file(t, "next.csv", acme.NovemberBank))
	values{"cash 2025-10": "$710,000", "cash 2025-11": "$624,000"}.check(t, l)
	wantNote(t, l, "cash 2025-11", "Leaves out Acme UK Ltd (GBP), whose books end with October 2025.")
	wantNote(t, l, "runway_months 2025-11", "Leaves out Acme UK Ltd (GBP), whose books end with October 2025.")
}

func TestVariancesMatchAccountsToTheBudgetsLines(t *testing.T) {
	files := []ledger.File{report(t, acme.October), file(t, "budget.csv", acme.Budget)}
	lines := func(entries ledger.Entries) (all []string) {
		_, variances := build(entries, files...).Variances(month("2025-10"))
		for _, v := range variances {
			all = append(all, fmt.Sprint(v.Number.Name, " ", v.Amount()))
		}
		return all
	}
	want := []string{"Other costs 6000", "Payroll -2000", "5000 Hosting 500", "Rent 0"}
	if got := lines(ledger.Entries{}); !slices.Equal(got, want) {
		t.Errorf("variances = %q, want %q", got, want)
	}
	want[0] = "Marketing 6000"
	if got := lines(
		ledger.Entries{Mappings: []ledger.Mapping{{Line: "Marketing", Accounts: []string{"Trade Shows"}}}},
	); !slices.Equal(
		got,
		want,
	) {
		t.Errorf("with a mapping, variances = %q, want %q", got, want)
	}
}

func TestTieOutNamesBothSources(t *testing.T) {
	own := strings.NewReplacer("Acme UK Ltd", "Acme Inc.", "Amounts in GBP\n", "", "40000", "650000").
		Replace(acme.Subsidiary)
	low := acme.Month{Heading: "Oct 2025", Subscriptions: 40000, Hosting: 1, Wages: 1, Adverts: 1}
	l := of(
		file(t, "bank.csv", acme.OctoberBank),
		file(t, "balances.csv", own),
		file(t, "mrr.csv", acme.Customers),
		report(t, acme.September, low),
	)
	var got []string
	for _, d := range l.Differences(ledger.Written{book.Runway: 25, book.NetBurn: 40100}) {
		got = append(got, d.String())
	}
	want := []string{
		"Cash, October 2025: $650,000 in the balance sheet, but $660,000 in the bank.",
		"Recurring revenue, October 2025: $56,000 in billing, but $40,000 in the profit and loss.",
		"Runway, October 2025: 16.3 months in the books, but 25 months in the company profile.",
	}
	if !slices.Equal(got, want) {
		t.Errorf("differences = %q, want %q", got, want)
	}
}

func TestTwoSnapshotsShowWhatOneCannot(t *testing.T) {
	const head = "Customer,Status,Start date,Canceled at,Interval,Amount\n"
	first := file(t, "a.csv", head+"A,active,2025-08-30,,month,100\nB,canceled,2025-08-02,2025-09-29,month,40\n")
	l := of(first)
	if missing := l.Get(book.MRRExpansion).Missing; !strings.Contains(missing, "One snapshot") {
		t.Errorf("expansion says %q", missing)
	}
	l = of(first, file(t, "b.csv", head+"A,active,2025-08-30,,month,130\nC,active,2025-10-30,,month,10\n"))
	values{
		"mrr 2025-09":           "$100",
		"mrr 2025-10":           "$140",
		"mrr_expansion 2025-10": "$30",
		"mrr_new 2025-10":       "$10",
	}.check(
		t,
		l,
	)
}

func TestAnInvoiceCountsOnceAndItsLatestStateStands(t *testing.T) {
	const head = "Invoice Number,Customer,Invoice Date,Status,Amount\n"
	l := of(
		file(t, "a.csv", head+"1,A,2025-08-01,paid,100\n2,A,2025-09-01,paid,100\n3,B,2025-09-01,open,50\n"),
		file(t, "b.csv", head+"2,A,2025-09-01,paid,100\n3,B,2025-09-01,void,50\n4,A,2025-10-01,paid,120\n"),
	)
	values{"mrr 2025-08": "$100", "mrr 2025-09": "$100", "mrr 2025-10": "$120"}.check(t, l)
	if got, want := restated(
		l,
		book.MRR,
	), []string{
		"MRR for September 2025 was restated from $150 to $100.",
	}; !slices.Equal(
		got,
		want,
	) {
		t.Errorf("restatements = %q, want %q", got, want)
	}
}

func TestOwnNumbersAreWorkedOutForEveryMonth(t *testing.T) {
	entries := ledger.Entries{
		Definitions: []ledger.Definition{
			{Number: "burn_multiple", Unit: ledger.Ratio, Formula: "net_burn / (12 * (mrr - mrr[-1]))"},
			{Number: "cloud_share", Unit: ledger.Percent, Formula: `bank("amazon") / revenue`},
			{Number: "per_head", Unit: ledger.Money, Formula: "round(revenue / headcount, 0)"},
		},
		Typed: []ledger.Typed{
			{
				Number:   "headcount",
				Name:     "Headcount",
				Unit:     ledger.Count,
				Month:    month("2025-10"),
				Scenario: book.Actual,
				Amount:   7,
			},
		},
	}
	l := build(
		entries,
		file(t, "a.csv", acme.OctoberBank),
		file(t, "b.csv", acme.NovemberBank),
		file(t, "mrr.csv", acme.Customers),
		report(t, acme.October, acme.November),
	)
	values{
		"burn_multiple 2025-10": "0.56",
		"burn_multiple 2025-11": "",
		"cloud_share 2025-11":   "19.8%",
		"per_head 2025-10":      "$8,000",
	}.check(t, l)
	for _, formula := range []string{"profits / 2", "1 + 2", "revenue /"} {
		if l.CheckFormula("x", formula) == nil {
			t.Errorf("%q was accepted", formula)
		}
	}
}

func TestATypedValueStandsUntilALaterFile(t *testing.T) {
	f := report(t, acme.October)
	typed := ledger.Typed{
		Number:   book.Revenue,
		Month:    month("2025-10"),
		Scenario: book.Actual,
		Amount:   50000,
		Currency: "USD",
	}
	typed.At = f.Arrived.Add(time.Hour)
	entries := ledger.Entries{Typed: []ledger.Typed{typed}}
	values{"revenue 2025-10": "$50,000"}.check(t, build(entries, f))

	later := report(t, acme.OctoberRestated, acme.November)
	later.Arrived = typed.At.Add(time.Hour)
	values{"revenue 2025-10": "$52,000"}.check(t, build(entries, f, later))
}

func TestAReaderSeesOnlyValuesWhoseFilesTheySee(t *testing.T) {
	open := report(t, acme.September, acme.October)
	open.Label.Visibility = access.Team
	local := file(t, "mrr.csv", acme.Customers)
	local.Label.LocalOnly = true
	l := build(
		ledger.Entries{Shared: []string{book.Runway, book.MRR}},
		open,
		report(t, acme.OctoberRestated, acme.November),
		file(t, "bank.csv", acme.OctoberBank),
		local,
	)

	team := access.Clearance{Level: access.LevelTeam, PersonID: 9}
	view := l.For(team)
	values{
		"revenue 2025-09":       "$50,000",
		"revenue 2025-10":       "",
		"cash 2025-10":          "",
		"runway_months 2025-10": "16.5 months",
	}.check(
		t,
		view,
	)
	if _, v, _ := valueAt(
		view,
		"runway_months 2025-10",
	); len(v.AllCells())+len(v.Files)+len(v.Notes) > 0 ||
		len(view.Restatements) > 0 {
		t.Errorf("the team learns of sources: %+v, %v", v, view.Restatements)
	}
	values{"mrr 2025-10": "$56,000"}.check(t, view)
	values{"mrr 2025-10": ""}.check(t, l.For(team.For(access.Label{})))
	if !l.For(access.Clearance{}).Empty() {
		t.Error("a stranger sees numbers")
	}
}

func TestPeriodsCountInTheFiscalYear(t *testing.T) {
	l := ledger.Build(
		ledger.Books{Files: []ledger.File{report(t, acme.October)}, Currency: "USD", FiscalStart: time.April},
	)
	for period, want := range map[string]string{
		"October": "October 2025", "Q3 2025": "Jul 2025 to Sep 2025", "FY2026": "Apr 2025 to Mar 2026",
		"Q1 FY26": "Apr 2025 to Jun 2025", "2025-01..2025-03": "Jan 2025 to Mar 2025", "December": "December 2024",
	} {
		if first, last, ok := l.MonthsIn(period); !ok || book.Span(first, last) != want {
			t.Errorf("%s is %s, want %s", period, book.Span(first, last), want)
		}
	}
}
