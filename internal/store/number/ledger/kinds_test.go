package ledger_test

import (
	"strings"
	"testing"
)

// Each file is laid out as the program that it is named after exports it.
var kinds = map[string]struct {
	text string
	want values
}{
	"xero-months.csv": {`Profit and Loss
Acme Inc.
For the month ended 31 October 2026

Account,31 Oct 2026,30 Sep 2026,31 Aug 2026

Trading Income
Sales,"1,000.00",900.00,800.00
Other Revenue,50.00,0.00,0.00
Total Trading Income,"1,050.00",900.00,800.00

Cost of Sales
Purchases,200.00,180.00,160.00
Total Cost of Sales,200.00,180.00,160.00

Gross Profit,850.00,720.00,640.00

Other Income
Interest Income,5.00,5.00,5.00
Total Other Income,5.00,5.00,5.00

Operating Expenses
Rent,300.00,300.00,300.00
Wages and Salaries,900.00,900.00,900.00
Total Operating Expenses,"1,200.00","1,200.00","1,200.00"

Net Profit,(345.00),(475.00),(555.00)
`, values{
		"revenue 2026-10": "$1,050", "revenue 2026-08": "$800", "gross_margin 2026-09": "80.0%",
		"operating_expenses 2026-10": "$1,200", "net_income 2026-10": "-$345", "line_rent 2026-09": "$300",
	}},
	"xero-uk.csv": {`Profit and Loss
Acme Inc.
For the month ended 31 October 2026

Account,Oct 2026,Year to date
Turnover
Sales,1000,7000
Total Turnover,1000,7000
Gross Profit,1000,7000
Administrative Costs
Rent,300,3000
Total Administrative Costs,300,3000
Operating Profit,700,4000
Profit on Ordinary Activities Before Taxation,700,4000
Profit after Taxation,700,4000
`, values{"revenue 2026-10": "$1,000", "operating_expenses 2026-10": "$300", "net_income 2026-10": "$700"}},
	"xero-years.csv": {`Profit and Loss
Acme Inc.
For the year ended 31 December 2026

Account,31 Dec 2026,31 Dec 2025
Income
Sales,12000,9000
Total Income,12000,9000
Net Profit,12000,9000
`, values{"revenue 2026-12": ""}},
	"quickbooks-one-month.csv": {`Profit and Loss
"Acme, Inc."
"October 1-31, 2026"

Distribution account,Total
Income
Services,"$4,000.00"
Sales of Product Income,500.00
Total for Income,"$4,500.00"
Cost of Goods Sold
Materials,500.00
Total for Cost of Goods Sold,$500.00
Gross Profit,"$4,000.00"
Expenses
Rent,"1,000.00"
Total for Expenses,"$1,000.00"
Net Operating Income,"$3,000.00"
Other Expenses
Depreciation,100.00
Total for Other Expenses,$100.00
Net Other Income,-$100.00
Net Income,"$2,900.00"
`, values{"revenue 2026-10": "$4,500", "operating_expenses 2026-10": "$1,000", "net_income 2026-10": "$2,900"}},
	"quickbooks-partial.csv": {`Acme Inc.
Profit and Loss
"October 1 - November 12, 2026"

,Oct 2026,"Nov 1-12, 2026",Total
Income
   Sales,900,300,1200
Total Income,900,300,1200
Gross Profit,900,300,1200
Expenses
   Rent,100,100,200
Total Expenses,100,100,200
Net Income,800,200,1000
`, values{"revenue 2026-10": "$900", "revenue 2026-11": "$300*"}},
	"quickbooks-desktop.csv": {`,,,,Sep 26,Oct 26,TOTAL
,Ordinary Income/Expense
,,Income
,,,Consulting,700,800,1500
,,Total Income,,700,800,1500
,,Expense
,,,Rent,100,100,200
,,Total Expense,,100,100,200
,Net Ordinary Income,,,600,700,1300
Net Income,,,,600,700,1300
`, values{"revenue 2026-10": "$800", "operating_expenses 2026-09": "$100", "gross_profit 2026-10": "$800"}},
	"quickbooks-by-class.csv": {`Acme Inc.
Profit and Loss by Class
October 2026

,East,West,Total
Income
   Sales,600,400,1000
Total Income,600,400,1000
Expenses
   Rent,100,50,150
Total Expenses,100,50,150
Net Income,500,350,850
`, values{"revenue 2026-10": "$1,000", "net_income 2026-10": "$850"}},
	"quickbooks-against-budget.csv": {`Acme Inc.
Budget vs. Actuals: FY26 P&L
September - October 2026

,Sep 2026,,,Oct 2026,,
,Actual,Budget,over Budget,Actual,Budget,over Budget
Income
   Sales,900,1000,-100,1100,1050,50
Total Income,900,1000,-100,1100,1050,50
Expenses
   Rent,100,100,0,120,100,20
Total Expenses,100,100,0,120,100,20
Net Income,800,900,-100,980,950,30
`, values{"revenue 2026-10": "$1,100", "revenue 2026-10 budget": "$1,050", "net_income 2026-09 budget": "$900"}},
	"quickbooks-balances.csv": {`Acme Inc.
Balance Sheet
"As of October 31, 2026"

,Sep 2026,Oct 2026
ASSETS
   Current Assets
      Bank Accounts
         Checking,500000,640000
         Savings,100000,100000
      Total Bank Accounts,600000,740000
      Accounts Receivable,10000,12000
   Total Current Assets,610000,752000
TOTAL ASSETS,610000,752000
LIABILITIES AND EQUITY
   Equity
      SAFE Notes,1000000,1180000
      Net Income,-390000,-428000
   Total Equity,610000,752000
TOTAL LIABILITIES AND EQUITY,610000,752000
`, values{"cash 2026-10": "$740,000", "net_burn 2026-10": "$40,000", "runway_months 2026-10": "18.5 months", "net_income 2026-10": ""}},
	"model-in-thousands.csv": {`Operating plan ($ in thousands)
,Jan-27,Feb-27,Mar-27,Q1 2027
Revenue,100,110,120,330
COGS,(20),(22),(24),(66)
Gross profit,80,88,96,264
Gross margin,80%,80%,80%,80%
Salaries,(150),(150),(160),(460)
Total operating expenses,(150),(150),(160),(460)
Net income,(70),(62),(64),(196)
Equity raised,0,500,0,500
Ending cash,930,1368,1304,1304
`, values{
		"revenue 2027-03 budget": "$120,000", "operating_expenses 2027-01 budget": "$150,000",
		"net_burn 2027-02 budget": "$62,000", "gross_margin 2027-01 budget": "80.0%", "revenue 2027-03": "",
	}},
	"budget-down.csv": {"Month,Revenue,Operating expenses,Cash\n2027-01,100,300,1000\n2027-02,120,300,820\n",
		values{"revenue 2027-02 budget": "$120", "net_burn 2027-02 budget": "$180"}},
	"mercury.csv": {`Date (UTC),Description,Amount,Status,Source Account,Bank Description,Reference,Note
10-30-2026,Gusto,-50000.00,Sent,Mercury Checking xx1234,GUSTO; NET,,
10-27-2026,Figma,-900.00,Failed,Mercury Checking xx1234,FIGMA,,
10-22-2026,Stripe,20000.00,Sent,Mercury Checking xx1234,STRIPE; TRANSFER,,
10-15-2026,Mercury Savings xx5678,-30000.00,Sent,Mercury Checking xx1234,Transfer to another Mercury account,,
10-15-2026,Mercury Checking xx1234,30000.00,Sent,Mercury Savings xx5678,Transfer from another Mercury account,,
10-09-2026,Northlight Ventures II LP,1500000.00,Sent,Mercury Checking xx1234,Incoming wire,,
10-02-2026,Safe Harbor Freight,4210.50,Sent,Mercury Checking xx1234,ACH,,
`, values{"net_burn 2026-10": "$25,789.50", "money_raised 2026-10": "$1,500,000", "cash 2026-10": ""}},
	"two-columns.csv": {`Date,Transaction description,Paid out,Paid in,Balance
01/10/2026,Balance brought forward,,,"10,000.00"
02/10/2026,Rent,"1,000.00",,"9,000.00"
14/10/2026,Customer A,,400.00,"9,400.00"
20/10/2026,Loan drawdown,,"5,000.00","14,400.00"
21/10/2026,Transfer to savings,"2,000.00",,"12,400.00"
30/10/2026,Loan interest,50.00,,"12,350.00"
`, values{"net_burn 2026-10": "$650", "cash 2026-10": "$12,350", "runway_months 2026-10": "19 months"}},
	"german.csv": {"Buchungstag;Verwendungszweck;Betrag;Saldo\n02.10.2026;Miete;-1.000,00;9.000,00\n" +
		"16.10.2026;Kunde;250,50;9.250,50\n30.10.2026;Gehalt;-3.000,00;6.250,50\n",
		values{"net_burn 2026-10": "$3,749.50", "cash 2026-10": "$6,250.50"}},
	"with-summary.csv": {`Description,,Summary Amt.
Beginning balance as of 10/01/2026,,"5,000.00"
Total credits,,"700.00"
Total debits,,"-1,200.00"
Ending balance as of 10/31/2026,,"4,500.00"

Date,Description,Amount,Running Bal.
10/01/2026,Beginning balance as of 10/01/2026,,"5,000.00"
10/03/2026,Rent,"-1,000.00","4,000.00"
10/17/2026,Customer,"700.00","4,700.00"
10/29/2026,Software,"-200.00","4,500.00"
`, values{"net_burn 2026-10": "$500", "cash 2026-10": "$4,500"}},
	"half-a-month.csv": {
		"Date,Description,Amount,Balance\n11/02/2026,Rent,-100,900\n11/04/2026,Sale,50,950\n11/09/2026,Ads,-70,880\n",
		values{"net_burn 2026-11": "$120*", "cash 2026-11": "$880*", "runway_months 2026-11": ""},
	},
	"statement.ofx": {`OFXHEADER:100
<OFX><STMTRS><CURDEF>USD<BANKACCTFROM><ACCTID>99887766</BANKACCTFROM>
<STMTTRN><TRNTYPE>DEBIT<DTPOSTED>20261002<TRNAMT>-300.00<FITID>1<NAME>Rent</STMTTRN>
<STMTTRN><TRNTYPE>CREDIT<DTPOSTED>20261029<TRNAMT>100.00<FITID>2<NAME>Customer</STMTTRN>
<LEDGERBAL><BALAMT>1800.00<DTASOF>20261031</LEDGERBAL></STMTRS></OFX>`,
		values{"net_burn 2026-10": "$200", "cash 2026-10": "$1,800"}},
	"stripe-subscriptions.csv": {
		`id,Customer ID,Plan,Quantity,Currency,Interval,Amount,Status,Start Date (UTC),Trial End (UTC),Canceled At (UTC)
sub_1,cus_a,basic,2,usd,month,50.00,active,2026-08-03 10:00,,
sub_2,cus_b,yearly,1,usd,year,1200.00,past_due,2026-08-20 10:00,,
sub_3,cus_c,basic,1,usd,month,50.00,canceled,2026-08-21 10:00,,2026-10-10 09:00
sub_4,cus_d,basic,1,usd,month,50.00,trialing,2026-10-20 10:00,2026-11-03 10:00,
sub_5,cus_e,basic,1,usd,month,50.00,active,2026-09-25 10:00,2026-10-09 10:00,
sub_6,cus_f,basic,1,eur,month,40.00,active,2026-10-29 10:00,,
sub_7,cus_g,basic,1,usd,month,50.00,incomplete_expired,2026-09-01 10:00,,
`,
		values{
			"mrr 2026-09": "$250", "mrr 2026-10": "$250", "mrr_new 2026-10": "$50", "mrr_churn 2026-10": "-$50",
			"customers 2026-10": "4", "mrr_expansion 2026-10": "",
		},
	},
	"stripe-invoices.csv": {
		`id,Amount Due,Currency,Customer,Date (UTC),Period Start (UTC),Period End (UTC),Status,Subscription,Subtotal,Tax,Total
in_1,110.00,usd,cus_a,2026-08-15 10:00,2026-08-15 10:00,2026-08-15 10:00,paid,sub_a,100.00,10.00,110.00
in_2,110.00,usd,cus_a,2026-09-15 10:00,2026-08-15 10:00,2026-09-15 10:00,paid,sub_a,100.00,10.00,110.00
in_3,165.00,usd,cus_a,2026-10-15 10:00,2026-09-15 10:00,2026-10-15 10:00,paid,sub_a,150.00,15.00,165.00
in_4,900.00,usd,cus_b,2026-10-16 10:00,2026-10-16 10:00,2026-10-16 10:00,paid,,900.00,0.00,900.00
in_5,70.00,usd,cus_c,2026-10-17 10:00,2026-10-17 10:00,2026-10-17 10:00,void,sub_c,70.00,0.00,70.00
`,
		values{"mrr 2026-08": "$100", "mrr 2026-10": "$150", "mrr_expansion 2026-10": "$50", "customers 2026-10": "1"},
	},
	"invoices.csv": {`Invoice Number,Customer,Invoice Date,Service Start,Service End,Amount
1,Arden,2026-09-01,2026-09-01,2027-08-31,1200
2,Birch,2026-09-01,2026-09-01,2026-09-30,80
3,Birch,2026-10-01,2026-10-01,2026-10-31,60
`, values{"mrr 2026-09": "$180", "mrr 2026-10": "$160", "mrr_contraction 2026-10": "-$20", "mrr 2026-11": ""}},
	"sales-by-customer.csv": {`Acme Inc.
Sales by Customer Summary
August - October 2026

,Aug 2026,Sep 2026,Oct 2026,Total
Arden,100,,100,200
Birch,,50,,50
Total Logistics Co,20,20,30,70
TOTAL,120,70,130,320
`, values{"mrr 2026-10": "$130", "mrr_reactivation 2026-10": "$100", "mrr_churn 2026-10": "-$50", "revenue 2026-09": "$70"}},
	"xero-against-budget.csv": {`Budget Variance
Acme Inc.
For the month ended 31 October 2026

Account,Oct 2026,Oct 2026 Overall Budget,Variance
Total Trading Income,900,1000,-100
Net Profit,100,300,-200
`, values{"revenue 2026-10": "$900", "revenue 2026-10 budget": "$1,000"}},
	"zoho.csv": {`Profit and Loss
Account,Oct 2026
Operating Income
  Sales,900
  Shipping Charge,50
Total for Operating Income,950
Net Profit/Loss,950
`, values{"revenue 2026-10": "$950"}},
	"schedule-iii.csv": {
		"Particulars,Oct 2026\nRevenue from operations,900\nOther income,50\nTotal income,950\nProfit after tax,10\n",
		values{"revenue 2026-10": "$900"},
	},
	"Budget 2027.csv": {`,Jan,Feb
Revenue,10,12
MRR (new),3,2
MRR (start),7,10
MRR (end),10,12
Cash
  Beginning balance,100,90
  Ending balance,90,85
`, values{"mrr 2027-02 budget": "$12", "mrr_new 2027-01 budget": "$3", "cash 2027-02 budget": "$85"}},
	"model-with-units.csv": {`Period start,,2027-01-01,2027-02-01
Period end,,2027-01-31,2027-02-28
Revenue,$000,10,12
Customers,#,5,6
Cash c/f,$,900,850
`, values{"revenue 2027-02 budget": "$12,000", "customers 2027-02 budget": "6", "cash 2027-01 budget": "$900"}},
	"customers-over-measures.csv": {
		"Customer,Sep 2026,Oct 2026\nArden,10,15\nNA,5,5\nSum Up,1,2\nTotal MRR,16,22\nARR,192,264\nNet new MRR,16,6\n",
		values{"mrr 2026-10": "$22", "customers 2026-10": "3"},
	},
	"typed-twice.csv": {
		"Customer,Month,MRR\nCafé Inc.,46266,10\ncafe\u0301  inc,46296,15\n",
		values{"mrr_expansion 2026-10": "$5"},
	},
	"by-week.csv": {
		"Profit and Loss\n,\"Oct 1-17, 2026\",\"Oct 18-31, 2026\",Total\nTotal Income,4,5,9\nNet Income,1,1,2\n",
		values{"revenue 2026-10": "$9"},
	},
	"against-last-month.csv": {
		"Profit and Loss\nOctober 2026\n,This month,Last month\n1. Revenue,9,7\n2. Expenditure,5,4\n3. Profit / (loss),4,3\n",
		values{"revenue 2026-10": "$9", "operating_expenses 2026-10": "$5", "net_income 2026-10": "$4"},
	},
	"year-and-month.csv": {"Customer,Year,Month,MRR\nA,2026,9,10\nA,2026,10,15\n", values{"mrr_expansion 2026-10": "$5"}},
	"quickbooks-invoices.csv": {`Invoices and Received Payments
Date,Transaction Type,Num,Name,Amount
10/01/2026,Invoice,1001,Arden,100
10/30/2026,Payment,,Arden,100
`, values{"mrr 2026-10": "$100"}},
	"contracts.csv": {
		"Customer,Contract Start,Contract End,ARR,Status\nA,2025-07-01,2026-06-30,1200,Churned\nB,2026-10-30,2027-10-29,120,Active\n",
		values{"mrr 2026-06": "$100", "mrr_churn 2026-07": "-$100"},
	},
	"customers-us-dates.csv": {"Customer,Month,Amount\nA,8/1/2026,10\nA,9/1/2026,15\nB,9/1/2026,5\n",
		values{"mrr 2026-08": "$10", "mrr 2026-09": "$20"}},
}

func TestEachKindOfFileFillsItsNumbers(t *testing.T) {
	for name, kind := range kinds {
		t.Run(name, func(t *testing.T) { kind.want.check(t, of(file(t, name, kind.text))) })
	}
}

func TestOtherTablesAreNotTakenForBooks(t *testing.T) {
	for name, text := range map[string]string{
		"expenses.csv": "Date,Description,Amount\n2026-10-02,Taxi,20\n2026-10-20,Lunch,35\n",
		"ledger.csv":   "Date,Transaction Type,Name,Memo,Split,Amount,Balance\n2026-10-02,Bill,A,x,Rent,-20,80\n2026-10-20,Bill,B,y,Ads,-30,50\n",
		"people.csv":   "Name,Start,Salary\nAda,2025-01-01,100000\nBo,2026-02-01,90000\n",
		"traffic.csv":  ",Jan 2026,Feb 2026\nVisits,100,120\nSignups,5,9\n",
		"pipeline.csv": "Company,Stage,Close date,Amount\nArden,Demo,2026-11-20,5000\nBirch,Won,2026-10-02,900\n",
	} {
		if summary := file(t, name, text).Content.Summary(); len(summary.Kinds) > 0 {
			t.Errorf("%s was taken for: %s", name, summary)
		}
	}
}

func TestQuartersAreNotTakenForMonths(t *testing.T) {
	plan := file(t, "plan.csv", ",Nov 2026,Dec 2026,Q4 2026,Q1 2027\nRevenue,10,12,30,45\nNet income,1,2,4,9\n")
	values{"revenue 2026-12 budget": "$12", "revenue 2027-03 budget": ""}.check(t, of(plan))
	if notes := strings.Join(plan.Content.Notes, " "); !strings.Contains(notes, `quarters, from "Q1 2027" on, are not in the books`) {
		t.Errorf("notes = %q", notes)
	}
}
