package ledger_test

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/store/number/book"
)

func TestMonthsMayBeHeadedWithSixDigits(t *testing.T) {
	const lines = "Revenue,120000,130000\nRent,9000,9100\nTotal expenses,9000,9100\nNet income,111000,120900\n"
	for _, top := range []string{
		"Account,202607,202608", "Acme Inc.\nProfit and Loss\n\nAccount,202607,202608", ",202607,202608",
		"Account,Actual 202607,Actual 202608", "Account,2026M07,2026M08", "Account,202607.0,202608.0", "Account,2026.07,2026.08",
	} {
		t.Run(top, func(t *testing.T) {
			values{"revenue 2026-07": "$120,000", "net_income 2026-08": "$120,900"}.check(t, of(file(t, "pl.csv", top+"\n"+lines)))
		})
	}
	amounts := file(t, "pl.csv", "Account,Jul 2026,Aug 2026\nRevenue,202607,202608\nNet income,5,6\n")
	values{"revenue 2026-07": "$202,607"}.check(t, of(amounts))
}

const longList = `Month,Account,Amount
2026-07,Revenue,120000
2026-07,Cost of sales,20000
2026-07,Gross profit,100000
2026-07,Rent,9000
2026-07,Wages,60000
2026-07,Total expenses,69000
2026-07,Net income,31000
2026-08,Revenue,130000
2026-08,Cost of sales,26000
2026-08,Gross profit,104000
2026-08,Rent,9000
2026-08,Travel,500
2026-08,Wages,61000
2026-08,Total expenses,70500
2026-08,Net income,33500
`

const listByType = `Period,Type,Account,Department,Amount (USD)
Jul 2026,Income,Subscriptions,,110000
Jul 2026,Expenses,Wages,Sales,25000
Jul 2026,Cost of Goods Sold,Hosting,,20000
Jul 2026,Expenses,Rent,,9000
Jul 2026,Income,Services,,10000
Jul 2026,Expenses,Wages,Product,35000
Aug 2026,Income,Subscriptions,,130000
Aug 2026,Cost of Goods Sold,Hosting,,26000
Aug 2026,Expenses,Wages,Product,61000
Aug 2026,Expenses,Rent,,9000
Aug 2026,Expenses,Travel,,500
`

func TestAListOfMonthsAccountsAndAmountsIsAStatement(t *testing.T) {
	lists := map[string]string{
		"plain":       longList,
		"six digits":  strings.ReplaceAll(longList, "2026-", "2026"),
		"months' end": strings.NewReplacer("Month,", "Date,", "2026-07", "7/31/2026", "2026-08", "8/31/2026").Replace(longList),
		"first days":  strings.NewReplacer("2026-07", "01/07/2026", "2026-08", "01/08/2026").Replace(longList),
		"with a year": strings.NewReplacer("Month,", "Year,Month,", "2026-07", "2026,July", "2026-08", "2026,August").Replace(longList),
		"with codes":  strings.NewReplacer("Month,Account", "Month,Account ID,Account Name", "07,", "07,4000,", "08,", "08,4000,").Replace(longList),
		"as serials":  strings.NewReplacer("2026-07", "46234", "2026-08", "46265").Replace(longList),
		"retyped":     strings.Replace(longList, "08,Revenue", "08,REVENUE.", 1),
		"by type":     listByType,
	}
	for name, list := range lists {
		t.Run(name, func(t *testing.T) {
			values{
				"revenue 2026-07": "$120,000", "gross_margin 2026-08": "80.0%", "operating_expenses 2026-08": "$70,500",
				"line_wages 2026-07": "$60,000", "line_travel 2026-08": "$500", "line_travel 2026-07": "",
			}.check(t, of(file(t, "export.csv", list)))
		})
	}
}

func TestRowsOfAListThatCannotBeReadAreNamed(t *testing.T) {
	for row, want := range map[string]string{"soon,Rent,9000": "lack a month", "2026-08,Rent,about 9000": "could not be read as amounts"} {
		f := file(t, "export.csv", strings.Replace(longList, "2026-08,Rent,9000", row, 1))
		if notes := strings.Join(f.Content.Notes, " "); !strings.Contains(notes, want) {
			t.Errorf("with %q the notes are %q", row, notes)
		}
	}
}

func TestAListKeepsItsBudgetApartFromItsActuals(t *testing.T) {
	for _, list := range []string{
		"Month,Account,Actual,Budget\n2026-07,Revenue,120,110\n2026-07,Net income,20,15\n",
		"Month,Scenario,Account,Amount\n2026-07,Actual,Revenue,120\n2026-07,Budget,Revenue,110\n" +
			"2026-07,Actual,Net income,20\n2026-07,Budget,Net income,15\n",
	} {
		f := file(t, "export.csv", list)
		f.Role = book.Actual
		values{"revenue 2026-07": "$120", "revenue 2026-07 budget": "$110"}.check(t, of(f))
	}
}

func TestAListIsNotAddedUpAcrossCurrenciesEntitiesOrItsOwnTotals(t *testing.T) {
	for _, list := range []string{
		"Month,Account,Currency,Amount\n2026-07,Revenue,USD,120\n2026-07,Revenue,EUR,110\n2026-07,Net income,USD,20\n",
		"Month,Entity,Account,Amount\n2026-07,Acme Inc.,Revenue,120\n2026-07,Acme UK Ltd,Revenue,110\n2026-07,Acme Inc.,Net income,20\n",
		"Month,Region,Account,Amount\n2026-07,East,Revenue,70\n2026-07,All,Revenue,120\n2026-07,West,Revenue,50\n",
	} {
		values{"revenue 2026-07": "$120"}.check(t, of(file(t, "export.csv", list)))
	}
}

func TestOtherListsAreNoStatement(t *testing.T) {
	for _, list := range []string{
		"Date,Account,Amount\n2026-07-03,Revenue,120\n2026-07-19,Revenue,110\n2026-07-21,Rent,20\n",
		"When,What,Sum\nJul 2026,Revenue,120\nJul 2026,Net income,20\nAug 2026,Travel,5\nAug 2026,Revenue,130\n",
		"Month,Customer,Item,Amount\n2026-07,Arden,Sales,120\n2026-08,Arden,Sales,130\n",
	} {
		if f := file(t, "export.csv", list); len(f.Content.Statements) > 0 {
			t.Errorf("%q gives %+v", list, f.Content.Statements)
		}
	}
}

func TestAFileOfQuartersSaysWhyItFillsNothing(t *testing.T) {
	for _, text := range []string{
		"Profit and Loss\nAccount,Q1 2026,Q2 2026\nRevenue,300,330\nNet income,30,33\n",
		"Account,Q1 2026,Q2 2026\nRevenue,300,330\nNet income,30,33\n",
		"Account,Q1,Q2,Q3,Q4\nRevenue,300,330,340,350\nNet income,30,33,34,35\n",
		"Account,Jan - Mar 2026,Apr - Jun 2026,Total\nRevenue,300,330,630\nNet income,30,33,63\n",
		"Account,31 Mar 2026,30 Jun 2026\nRevenue,300,330\nNet income,30,33\n",
		"Account,FY2025,FY2026\nRevenue,300,330\nNet income,30,33\n",
		"Quarter,Account,Amount\nQ1 2026,Revenue,300\nQ1 2026,Net income,30\nQ2 2026,Revenue,330\n",
		"Date,Account,Amount\n2026-03-31,Revenue,300\n2026-03-31,Net income,30\n2026-06-30,Revenue,330\n",
		"Date,Revenue,Net income\n2026-03-31,300,30\n2026-06-30,330,33\n",
		"Period,Revenue,Net income\nQ1 2026,300,30\nQ2 2026,330,33\n",
	} {
		f := file(t, "export.csv", text)
		notes := strings.Join(f.Content.Notes, " ")
		if !of(f).Empty() || !strings.Contains(notes, "for each month") {
			t.Errorf("%q fills a number, or has the notes %q", text, notes)
		}
	}
}
