package number_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	acme "github.com/cabinet/cabinet/internal/store/number/numbertest"
)

const benchMonths = 60

func benchMonth(i int) time.Time { return time.Date(2021, time.Month(1+i), 1, 0, 0, 0, 0, time.UTC) }

// monthlyReport has sixty more accounts than Acme's, which net to nothing.
func monthlyReport(i int) string {
	var accounts strings.Builder
	for k := range 30 {
		fmt.Fprintf(&accounts, "   %d Cost %c%c,%d,%[4]d\n", 7000+k, 'a'+k/26, 'a'+k%26, 100+i)
		fmt.Fprintf(&accounts, "   %d Rebate %c%c,-%d,-%[4]d\n", 8000+k, 'a'+k/26, 'a'+k%26, 100+i)
	}
	month := acme.Month{
		Heading:       benchMonth(i).Format("Jan 2006"),
		Subscriptions: float64(50000 + 500*i),
		Hosting:       9000,
		Wages:         70000,
	}
	return strings.Replace(report(month), "Total Expenses", accounts.String()+"Total Expenses", 1)
}

func monthlyBank(i int) string {
	const count, each = 150, 200
	var b strings.Builder
	b.WriteString("Date,Description,Amount,Balance\n")
	for k := range count {
		day := benchMonth(i).AddDate(0, 0, k*28/count).Format(time.DateOnly)
		fmt.Fprintf(&b, "%s,Supplier %d,-%d,%d\n", day, k, each, 5_000_000-(i*count+k+1)*each)
	}
	return b.String()
}

// invoices returns so many rows for each month from one up to another.
func invoices(from, to, each int) string {
	random := rand.New(rand.NewPCG(uint64(from), 1))
	var b strings.Builder
	b.WriteString("Invoice Number,Customer,Invoice Date,Status,Currency,Amount\n")
	for i := from; i < to; i++ {
		for k := range each {
			day := benchMonth(i).AddDate(0, 0, k%28).Format(time.DateOnly)
			fmt.Fprintf(&b, "INV-%d-%d,cus_%d,%s,paid,usd,%d.00\n", i, k, k+i*100, day, 40+10*random.IntN(3))
		}
	}
	return b.String()
}

// BenchmarkFiveYears uploads sixty monthly reports and bank exports and 200,000 invoices, then one more month.
func BenchmarkFiveYears(b *testing.B) {
	const each, pages = 3334, 20
	history := invoices(0, benchMonths, each)
	var load, add, page time.Duration
	for b.Loop() {
		c := apptest.Start(b, withProfile)
		closeMonth := func(i int) {
			c.Upload(fmt.Sprint("report ", i, ".csv"), monthlyReport(i), "books", "actual").Want(200)
			c.Upload(fmt.Sprint("bank ", i, ".csv"), monthlyBank(i), "books", "actual").Want(200)
		}
		began := time.Now()
		for i := range benchMonths {
			closeMonth(i)
		}
		c.Upload("invoices.csv", history, "books", "actual").Want(200)
		c.Get("/numbers/mrr")
		load += time.Since(began)

		began = time.Now()
		closeMonth(benchMonths)
		c.Upload("invoices new.csv", invoices(benchMonths, benchMonths+1, each), "books", "actual").Want(200)
		latest := c.Get("/numbers?period=latest&name=mrr").Body
		add += time.Since(began)
		if !strings.Contains(latest, `"period":"2026-01"`) {
			b.Fatalf("the new month is missing: %.500s", latest)
		}

		began = time.Now()
		for range pages {
			c.Get("/app/numbers")
		}
		page += time.Since(began) / pages
		c.Stop()
	}
	b.ReportMetric(load.Seconds()/float64(b.N), "s/load")
	b.ReportMetric(add.Seconds()/float64(b.N), "s/month")
	b.ReportMetric(page.Seconds()*1000/float64(b.N), "ms/page")
}
