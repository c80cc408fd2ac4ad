package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/workbook/workbooktest"
)

func (f fixture) put(u document.Upload) document.Receipt {
	f.t.Helper()
	receipt, err := f.documents.Put(f.t.Context(), owner, u)
	if err != nil {
		f.t.Fatal(err)
	}
	return receipt
}

func TestLastMonthsQueryWorksOnThisMonthsFile(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		f := setUp(t, d)
		const sql = `SELECT period, sum(value) FROM books_oct_long WHERE section = 'Costs' GROUP BY 1`
		f.upload("Books Oct.csv", ",Sep 2026,Oct 2026\nCosts\nRent,5,6\nAds,1,1\nTotal Costs,6,7\n", "")
		if got := f.rows(sql); got != "2026-09,6 / 2026-10,7" {
			t.Errorf("October gives %s", got)
		}
		// November's has another name, another format, one month and a second sheet.
		november := workbooktest.File("# Notes\nPrepared by Ann\n# Report\nLine | Nov 2026\nCosts\nRent | 8\nAds | 2\nTotal Costs | 10")
		f.put(document.Upload{Name: "Books Nov.xlsx", Data: november, Replaces: "Books Oct.csv"})
		if got := f.rows(sql); got != "2026-11,10" {
			t.Errorf("November gives %s", got)
		}
		if got := f.told(owner, "SHOW TABLES"); strings.Contains(got, "books_oct") || !strings.Contains(got, "books_nov_report_long") {
			t.Errorf("the listing:\n%s", got)
		}
	})
}

func TestATotalThatDoesNotAddUpIsNamedToTheUploaderAndTheModel(t *testing.T) {
	f := setUp(t, dbtest.SQLite(t))
	const want = `"Total Costs" do not add up to it: B5 is 9, and they sum to 6`
	receipt := f.put(document.Upload{Name: "books.csv", Data: []byte(",Oct 2026\nCosts\nRent,5\nAds,1\nTotal Costs,9\n")})
	if len(receipt.Notices) != 1 || !strings.Contains(receipt.Notices[0], want) {
		t.Errorf("notices = %q", receipt.Notices)
	}
	if got := f.told(owner, "SELECT sum(value) FROM books_long"); !strings.Contains(got, want) {
		t.Errorf("told %q", got)
	}
	if notices := f.put(document.Upload{Name: "costs.csv", Data: []byte(costs)}).Notices; len(notices) > 0 {
		t.Errorf("a sound file has the notices %q", notices)
	}
}

func TestTextIsNotSummed(t *testing.T) {
	f := setUp(t, dbtest.SQLite(t))
	f.upload("stock.csv", "item;amount;n\nNails;1.234,50 Stk;1\nBolts;10,00 Stk;2\n", "")
	for sql, refused := range map[string]bool{
		`SELECT sum(amount) FROM stock`:                                  true,
		`SELECT avg(s."Amount") FROM stock s`:                            true,
		`SELECT sum(column_b) FROM stock`:                                true,
		`SELECT sum(column_c) FROM stock`:                                false,
		`SELECT n * amount FROM stock`:                                   true,
		`SELECT sum(CASE WHEN n > 1 THEN amount ELSE 0 END) FROM stock`:  true,
		`SELECT sum(CAST(amount AS REAL)) FROM stock`:                    true,
		`SELECT sum(a) FROM (SELECT amount AS a FROM stock)`:             true,
		`SELECT *, amount FROM stock`:                                    false,
		`SELECT sum(item = 'Nails'), count(amount) FROM stock`:           false,
		`SELECT sum(iif(item IN ('Nails'), n, 0)) FROM stock`:            false,
		`SELECT sum(amount) FROM (SELECT n * 2 AS amount FROM stock)`:    false,
		`SELECT sum(CAST(replace(amount, '.', '') AS REAL)) FROM stock`:  false,
		`SELECT item, sum(n) FROM stock GROUP BY item ORDER BY (amount)`: false,
	} {
		got := f.told(owner, sql)
		if strings.Contains(got, "cells such as B2 are not numbers") != refused || strings.Contains(got, "SQLite refused") {
			t.Errorf("%s: told %q", sql, got)
		}
	}
}

func TestAResultSaysHowItsAmountsWereRead(t *testing.T) {
	f := setUp(t, dbtest.SQLite(t))
	f.upload("sales.csv", "Line,Amount ($000),Balance\nSubs,1250,5.00 DR\nOther,10,2.00 CR\n", "")
	for sql, want := range map[string]string{
		`SELECT sum(amount_000) FROM sales`: "numbers ($ thousands): amount_000",
		`SELECT sum(balance) FROM sales`:    "credits (CR, H) are negative",
	} {
		if got := f.query(sql).Text; !strings.Contains(got, want) {
			t.Errorf("%s: told %q", sql, got)
		}
	}
}

func TestTheListingStaysShortAndDescribeGivesTheRest(t *testing.T) {
	f := setUp(t, dbtest.SQLite(t))
	header := "Line"
	for month := range 60 {
		header += fmt.Sprintf(",%d-%02d", 2027+month/12, 1+month%12)
	}
	rows := "\nRent" + strings.Repeat(",5", 60) + "\nAds" + strings.Repeat(",6", 60) + "\nCovenant met" + strings.Repeat(",yes", 60)
	f.upload("plan.csv", header+rows, "")
	if got := f.told(owner, "SHOW TABLES"); len(got) > 2000 || !strings.Contains(got, "Rent; Ads") || !strings.Contains(got, "2031-12") {
		t.Errorf("the listing has %d bytes:\n%s", len(got), got)
	}
	if got := f.told(owner, "DESCRIBE plan"); !strings.Contains(got, "jun_2029") {
		t.Errorf("the description:\n%s", got)
	}
}

func TestTheFactsOfAVersion(t *testing.T) {
	f := setUp(t, dbtest.SQLite(t))
	first := f.put(document.Upload{Name: "books.csv", Data: []byte("Acme Ltd\nIn GBP\n,Oct 2026\nCosts\nRent,5\nMargin,12.5%\n")})
	second := f.put(document.Upload{Name: "books.csv", Data: []byte(",Oct 2026\nRent,6\n")})
	facts := func(c access.Clearance, d document.Document, limit int) string {
		t.Helper()
		found, err := f.Facts(t.Context(), c, d, limit)
		if err != nil {
			t.Fatal(err)
		}
		var lines []string
		for _, fact := range found {
			lines = append(lines, fmt.Sprint(fact.Name(), " ", fact.Value, fact.Unit, fact.Currency, " ", fact.Period, " ", fact.Place))
		}
		return strings.Join(lines, "; ")
	}
	for _, tt := range []struct{ got, want string }{
		{facts(owner, first.Document, 1), "Costs › Rent 5GBP 2026-10 B5"},
		{facts(owner, first.Document, 9), "Costs › Rent 5GBP 2026-10 B5; Costs › Margin 12.5% 2026-10 B6"},
		{facts(owner, second.Document, 9), "Rent 6 2026-10 B2"},
		{facts(member, first.Document, 9), ""},
	} {
		if tt.got != tt.want {
			t.Errorf("got %q, want %q", tt.got, tt.want)
		}
	}
}

func TestHeadingsOfSixDigitsAreMonthsAndAmountsAreNot(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		f := setUp(t, d)
		f.upload("costs.csv", "Account,202609,202610\nRent,5,6\nAds,1,1\n", "")
		if got := f.rows(`SELECT period, sum(value) FROM costs_long GROUP BY 1`); got != "2026-09,6 / 2026-10,7" {
			t.Errorf("the months give %s", got)
		}
		f.upload("bills.csv", "Rent,2010.10\nAds,40.50\nTravel,9.40\n", "")
		if got := f.rows(`SELECT sum(column_b) FROM bills`); got != "2060" {
			t.Errorf("the amounts give %s", got)
		}
	})
}
