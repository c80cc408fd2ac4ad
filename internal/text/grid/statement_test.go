package grid_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/text/grid"
)

// outline writes a table's lines in the sheet's order as "Section › label=amount", with "*" before a total.
// It takes the first amount of each line.
func outline(table grid.Table) string {
	var lines []string
	last := -1
	for fact := range table.Facts {
		if fact.Row == last || fact.Date != "" {
			continue
		}
		last = fact.Row
		line := strings.Join(fact.Subject, ">") + "=" + fact.Value.String()
		if fact.Total {
			line = "*" + line
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

// sums adds up a column of numbers by the texts of another, or altogether if there is no such column.
func sums(table grid.Table, of, by string) string {
	index := func(name string) int {
		return slices.IndexFunc(table.Columns, func(c grid.Column) bool { return c.Name == name })
	}
	if index(of) < 0 {
		text, _ := show(table)
		return "no such column in " + text
	}
	found := map[string]float64{}
	for row := range table.Rows {
		key := ""
		if index(by) >= 0 {
			key, _ = row.Values[index(by)].(string)
		}
		number, _ := row.Values[index(of)].(float64)
		found[key] += number
	}
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(found)) {
		parts = append(parts, fmt.Sprintf("%s:%.2f", key, found[key]))
	}
	return strings.Join(parts, " ")
}

func TestSectionsNest(t *testing.T) {
	const want = "Income>Consulting=500; Income>Licences=40; Income>Licences>Annual=300; *Income>Total Licences=340; " +
		"Income>Training=60; *Total Income=900; Expenses>Rent=600; *Total Expenses=600; *Net Income=300"
	for name, csv := range map[string]string{
		"by indentation": ",Jan - Dec 2026\nIncome\n   Consulting,500\n   Licences,40\n      Annual,300\n" +
			"   Total Licences,340\n   Training,60\nTotal Income,900\nExpenses\n   Rent,600\nTotal Expenses,600\nNet Income,300\n",
		"by total rows": "Acme Inc.\nProfit and Loss\nOctober 2026\n\nAccount,Total\nIncome,\nConsulting,500\nLicences,40\n" +
			"Annual,300\nTotal Licences,$340.00\nTraining,60\nTotal Income,$900.00\nExpenses,\nRent,600\n" +
			"Total Expenses,$600.00\nNet Income,$300.00\n\nAccrual Basis\n",
		"by column": ",,,Oct 26\nIncome\n,Consulting,,500\n,Licences,,40\n,,Annual,300\n,Total Licences,,340\n" +
			",Training,,60\nTotal Income,,,900\nExpenses\n,Rent,,600\nTotal Expenses,,,600\nNet Income,,,300\n",
		"with no header": "Acme Inc.\nIncome\n   Consulting,500\n   Licences,40\n      Annual,300\n" +
			"   Total Licences,340\n   Training,60\nTotal Income,900\nExpenses\n   Rent,600\nTotal Expenses,600\nNet Income,300\n",
	} {
		table := read(t, csv)[0]
		if got := outline(table); got != want || table.Warning != "" || table.Proven < 3 {
			t.Errorf("%s: got %s; %d proven; warning %q", name, got, table.Proven, table.Warning)
		}
		if got := sums(table, table.Columns[1].Name, "section"); got != "Expenses:600.00 Income:900.00" {
			t.Errorf("%s: sections sum to %s", name, got)
		}
	}
}

func TestStatements(t *testing.T) {
	tests := map[string]struct{ csv, want string }{
		"Xero": {
			"Profit and Loss\nAcme Ltd\nFor the month ended 31 October 2026\n\nAccount,Oct 2026\n\nTrading Income\nSales,90\n" +
				"Total Trading Income,90\n\nLess Cost of Sales\nPurchases,20\nTotal Cost of Sales,20\n\nGross Profit,70\n",
			"Trading Income>Sales=90; *Total Trading Income=90; Less Cost of Sales>Purchases=20; *Total Cost of Sales=20; *Gross Profit=70",
		},
		"net income within equity": {
			",\"Dec 31, 26\"\nEquity\nCapital,50\nRetained Earnings,20\nNet Income,30\nTotal Equity,100\n",
			"Equity>Capital=50; Equity>Retained Earnings=20; Equity>Net Income=30; *Total Equity=100",
		},
		"a total with no rows of its own": {
			",2026,2025\nLiabilities and equity\nLoans,5,4\nPayables,2,1\nTotal liabilities,7,5\nTotal equity,30,20\n" +
				"Total liabilities and equity,37,25\n",
			"Liabilities and equity>Loans=5; Liabilities and equity>Payables=2; *Liabilities and equity>Total liabilities=7; " +
				"Liabilities and equity>Total equity=30; *Total liabilities and equity=37",
		},
		"changes that need not add up": {
			",Reported % change,Currency\nEast,15,1\nWest,9,6\nTotal,10,2.5\n", "East=0.15; West=0.09; *Total=0.1",
		},
		"a cash flow": {
			",2026,2025\nOperating activities:\nNet income,50,40\nDepreciation,5,4\n" +
				"Net cash provided by operating activities,55,44\nInvesting activities:\nEquipment,(9),(8)\n",
			"Operating activities>Net income=50; Operating activities>Depreciation=5; " +
				"*Operating activities>Net cash provided by operating activities=55; Investing activities>Equipment=-9",
		},
		"a subtotal that does not say so": {
			",2026,2025\nReceivables,68,76\nLess: allowance,16,15\n\"Receivables, net\",52,61\n",
			"Receivables=68; Less: allowance=16; *Receivables, net=52",
		},
		"of which": {
			",2026,2025\nSales,70,60\nof which abroad,20,10\nOther,5,4\nTotal,75,64\n",
			"Sales=70; *of which abroad=20; Other=5; *Total=75",
		},
		"customers that happen to add up": {
			"Customer,Jan 2026,Feb 2026\nAda,49,50\nBo,49,50\nCy,98,100\n", "Ada=49; Bo=49; Cy=98",
		},
		"a compact pivot": {
			"Row Labels,Sum of Sales\nEast,350\n  Basic,100\n  Pro,250\nWest,70\n  Basic,70\nGrand Total,420\n",
			"*East=350; East>Basic=100; East>Pro=250; *West=70; West>Basic=70; *Grand Total=420",
		},
		"a pivot that lost its indentation": {
			"Row Labels,Sum of Sales\nEast,350\nBasic,100\nPro,250\nWest,70\nBasic,70\nGrand Total,420\n",
			"*East=350; East>Basic=100; East>Pro=250; *West=70; West>Basic=70; *Grand Total=420",
		},
		"an outline pivot": {
			"Region,Plan,Sum of Sales\nEast,,350\n,Basic,100\n,Pro,250\nWest,,70\n,Basic,70\nGrand Total,,420\n",
			"*East=350; East>Basic=100; East>Pro=250; *West=70; West>Basic=70; *Grand Total=420",
		},
		"a tabular pivot": {
			"Region,Plan,Sales\nEast,Basic,100\n,Pro,250\nEast Total,,350\nWest,Basic,70\nWest Total,,70\nGrand Total,,420\n",
			"East>Basic=100; East>Pro=250; *East Total=350; West>Basic=70; *West Total=70; *Grand Total=420",
		},
		"a pivot with columns": {
			"Sum of Sales,Column Labels\nRow Labels,Basic,Pro,Grand Total\nEast,100,250,350\nWest,70,,70\nGrand Total,170,250,420\n",
			"East=100; West=70; *Grand Total=170",
		},
		"Tally's groups": {
			"Trial Balance\n1-Apr-2026 to 31-Mar-2027\nParticulars,Closing Balance\n,Debit,Credit\nCurrent Assets,\"1,50,000.00\"\n" +
				"  Cash,\"50,000.00\"\n  Bank,\"1,00,000.00\"\nCapital,,\"1,50,000.00\"\nGrand Total,\"1,50,000.00\",\"1,50,000.00\"\n",
			"*Current Assets=150000; Current Assets>Cash=50000; Current Assets>Bank=100000; Capital=150000; *Grand Total=150000",
		},
	}
	for name, tt := range tests {
		table := read(t, tt.csv)[0]
		if got := outline(table); got != tt.want || table.Warning != "" {
			t.Errorf("%s: got %s; warning %q", name, got, table.Warning)
		}
	}
}

func TestExportsSumAsTheyShould(t *testing.T) {
	tests := map[string]struct{ csv, of, by, want, said string }{
		"QuickBooks Desktop's wrapper": {
			csv: ",,,Oct '25 - Sep 26\nOrdinary Income/Expense\n,Income\n,,Sales,90\n,Total Income,,90\n,Expense\n,,Rent,20\n" +
				",Total Expense,,20\nNet Ordinary Income,,,70\n",
			of: "oct_25_sep_26", by: "section", want: "Expense:20.00 Income:90.00",
		},
		"a ledger by account": {
			csv: "General Ledger\n,Date,Name,Amount,Balance\nChecking\n,Beginning Balance,,,100.00\n,10/13/2026,Ann,5.00,105.00\n" +
				",10/14/2026,Bo,7.00,112.00\nTotal for Checking,,,$12.00\nRent\n,10/15/2026,Cy,9.00,9.00\nTotal for Rent,,,$9.00\n",
			of: "amount", by: "section", want: "Checking:12.00 Rent:9.00",
		},
		"opening and closing balances": {
			csv: "Date,Text,Amount\n2026-10-01,Opening balance,1000\n2026-10-02,Rent,-400\n2026-10-03,Sale,50\n" +
				"2026-10-31,Closing Balance,650\n",
			of: "amount", want: ":-350.00",
		},
		"a bank's summary above its rows": {
			csv: "Description,,Summary Amt.\nBeginning balance as of 10/01/2026,,\"1,000.00\"\nTotal credits,,50.00\n" +
				"Total debits,,-400.00\nEnding balance as of 10/31/2026,,650.00\n\nDate,Description,Amount,Running Bal.\n" +
				"10/01/2026,Beginning balance as of 10/01/2026,,\"1,000.00\"\n10/14/2026,Rent,-400.00,600.00\n10/15/2026,Sale,50.00,650.00\n",
			of: "amount", want: ":-350.00",
		},
		"an account's details above the header": {
			csv: "Konto;DE02 1203\nKontostand;1.650,00 EUR\nTag;Empfänger;Betrag\n02.10.2026;Miete;-400,00\n03.10.2026;Kunde;1.050,00\n",
			of:  "betrag", want: ":650.00",
		},
		"check rows above the header": {
			csv: "Plan\nBalance check,0,0\nErrors,OK,OK\nMonth,1,2\nLine,Jan 2027,Feb 2027\nRent,5,6\nAds,7,8\n",
			of:  "feb_2027", want: ":14.00",
		},
		"a sum above the header": {csv: ",,12\nitem,team,amount\nRent,A,5\nAds,B,7\n", of: "amount", want: ":12.00"},
		"a panel under the total": {
			csv: "Holder,Shares,Price\nAda,5,1\nBo,7,1\nTotal,12\n\n,Raised,750\n,Valuation,3000\n", of: "price", want: ":2.00",
		},
		"no header": {
			csv: "03/16/2026,-410.25,*,,HOSTING\n03/17/2026,3000.00,*,,CLIENT\n03/19/2026,-1150.00,*,1042,LEASE\n",
			of:  "column_b", want: ":1439.75",
		},
		"no header, and a line of words": {csv: "Cash,900\nStatus,Good\nBurn,20\nTax,5\n", of: "column_b", want: ":925.00", said: "B2"},
		"DATEV": {
			csv: "EXTF;700;21;Buchungsstapel;12;20260401;;RE;1001;EUR\nUmsatz;Soll/Haben-Kennzeichen;WKZ;Konto;Text\n" +
				"410,25;H;EUR;1200;Hosting\n3000,00;S;EUR;1200;Kunde\n",
			of: "umsatz_signed", want: ":-2589.75", said: "For a net sum use umsatz_signed",
		},
		"a bank's DR and CR":   {csv: "Day,Sum\n2026-03-02,10.25 DR\n2026-03-05,\"3,000.00 CR\"\n", of: "sum", want: ":2989.75", said: "debits"},
		"only credits marked":  {csv: "Payee,Amount\nA,90.00\nB,20.00\nRefund,100.00 CR\n", of: "amount", want: ":10.00", said: "credits"},
		"Soll and Haben":       {csv: "Name;Betrag\nA;1.234,50 S\nB;10,00 H\n", of: "betrag", want: ":-1224.50", said: "debits"},
		"rupees":               {csv: "Party,Amount\nA,\"Rs. 1,25,000.00\"\nB,\"₹7,500.00\"\n", of: "amount", want: ":132500.00"},
		"kroner":               {csv: "Name;Amount\nA;1.234,50 kr.\nB;10,00 kr.\n", of: "amount", want: ":1244.50"},
		"yen":                  {csv: "Name;Amount\nA;1,234円\nB;10円\n", of: "amount", want: ":1244.00"},
		"francs with no cents": {csv: "Name;Betrag\nA;410.25\nB;3'000.–\n", of: "betrag", want: ":3410.25"},
		"a column of currencies": {
			csv: "id,Amount,Currency\nin_1,49.00,usd\nin_2,30.00,eur\n", of: "amount", by: "currency",
			want: "eur:30.00 usd:49.00", said: "several currencies (USD, EUR)",
		},
		"a percent sign on the first line only": {
			csv: ",Share\nFresh,60.5 %\nFrozen,39.5\nTotal,100.0 %\n", of: "share", want: ":1.00",
		},
		"a customer named Total": {
			csv: "Customer,Jan 2026,Feb 2026\nAda,5,6\nTotal Energies,70,80\nBo,1,2\n", of: "jan_2026", want: ":76.00", said: "Row 3",
		},
	}
	for name, tt := range tests {
		table := read(t, tt.csv)[0]
		_, said := show(table)
		for _, c := range table.Columns {
			said += c.Note
		}
		got := sums(table, tt.of, tt.by)
		if got != tt.want || !strings.Contains(said, tt.said) || tt.said == "" && said != "" {
			t.Errorf("%s: got %s, and was told %q", name, got, said)
		}
	}
}

func TestAMismatchIsNamedOnceAtItsOwnTotal(t *testing.T) {
	sheet := sheetOf(t, ",Oct 2026\nExpenses\n  Utilities\n    Power,20\n    Phone,10\n  Total Utilities,35\n  Rent,600\nTotal Expenses,635\n")
	want := []string{`The rows above "Total Utilities" do not add up to it: B6 is 35, and they sum to 30.`}
	if got := grid.Mismatches(sheet); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	rounded := sheetOf(t, "(in millions),2026\nEast,100.4\nWest,200.4\nNorth,50.4\nTotal,351.3\n")
	if got := grid.Mismatches(rounded); len(got) > 0 {
		t.Errorf("rounding is no mismatch, but got %q", got)
	}
}

func TestAReportForOnePeriodHasALongForm(t *testing.T) {
	for csv, want := range map[string]string{
		",Nov 2026,Total\nRent,5,5\n":                                       "2026-11",
		"Acme\nProfit and Loss\nNovember 2026\n,Total\nRent,5\n":            "2026-11",
		",Oct '25 - Sep 26\nRent,5\n":                                       "2026-09",
		"Balance Sheet\nAs at 30 November 2026\nAccount,30 Nov 2026\nA,5\n": "2026-11",
		"Line,FY27\nRent,5\n":                                               "2027",
	} {
		tables := read(t, csv)
		long := tables[len(tables)-1]
		for row := range long.Rows {
			if long.Suffix != "_long" || long.Len != 1 || row.Values[1] != want {
				t.Errorf("%q: %q has %v", csv, long.Suffix, row.Values)
			}
		}
	}
}

func TestABlockKeepsItsNameAsRowsAreAdded(t *testing.T) {
	for _, rows := range []int{1, 9} {
		tables := read(t, "team,budget\nA,1\nB,2\nC,3\n\nvendor,spend\n"+strings.Repeat("AWS,5\n", rows))
		if tables[0].Columns[0].Name != "team" || tables[1].Suffix != "_2" {
			t.Errorf("with %d rows, the main table has %v", rows, tables[0].Columns)
		}
	}
}
