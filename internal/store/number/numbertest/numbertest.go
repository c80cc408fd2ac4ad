// Package numbertest has an invented company's files, for tests of the books and of what reads them.
package numbertest

import (
	"fmt"
	"strings"
)

// Profile is Acme's. Its burn and runway are older than the books.
const Profile = `company:
  name: Acme Inc.
  financials:
    burn_rate_monthly: 30000
    runway_months: 25
`

// A Month is one column of a profit and loss.
type Month struct {
	Heading                                string
	Subscriptions, Hosting, Wages, Adverts float64
}

// The months of Acme's reports.
var (
	September       = Month{"Sep 2025", 50000, 10000, 70000, 5000}
	October         = Month{"Oct 2025", 56000, 11000, 70000, 12000}
	OctoberRestated = Month{"Oct 2025", 52000, 11000, 70000, 12000}
	November        = Month{"Nov 2025", 58000, 11500, 71000, 6000}
)

// ProfitAndLoss returns a report as QuickBooks lays it out, as CSV. Its rent is 4,000 a month.
func ProfitAndLoss(entity string, months ...Month) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%q\nProfit and Loss\n%s - %s\n\n", entity, months[0].Heading, months[len(months)-1].Heading)
	for _, m := range months {
		b.WriteString("," + m.Heading)
	}
	b.WriteString(",Total\n")
	line := func(label string, amount func(Month) float64) {
		total := 0.0
		b.WriteString(label)
		for _, m := range months {
			fmt.Fprintf(&b, ",%.2f", amount(m))
			total += amount(m)
		}
		fmt.Fprintf(&b, ",%.2f\n", total)
	}
	const rent = 4000
	b.WriteString("Income\n")
	line("   4000 Subscriptions", func(m Month) float64 { return m.Subscriptions })
	line("Total Income", func(m Month) float64 { return m.Subscriptions })
	b.WriteString("Cost of Goods Sold\n")
	line("   5000 Hosting", func(m Month) float64 { return m.Hosting })
	line("Total Cost of Goods Sold", func(m Month) float64 { return m.Hosting })
	line("Gross Profit", func(m Month) float64 { return m.Subscriptions - m.Hosting })
	b.WriteString("Expenses\n")
	line("   6000 Wages", func(m Month) float64 { return m.Wages })
	line("   6100 Rent & Lease", func(Month) float64 { return rent })
	line("   6200 Trade Shows", func(m Month) float64 { return m.Adverts })
	line("Total Expenses", func(m Month) float64 { return m.Wages + rent + m.Adverts })
	line("Net Income", func(m Month) float64 { return m.Subscriptions - m.Hosting - m.Wages - rent - m.Adverts })
	return b.String()
}

// Budget has October to December.
const Budget = `Acme Inc. budget (USD)

,Oct 2025,Nov 2025,Dec 2025
Closing MRR,56000,59000,62000
Revenue,55000,58000,61000
Hosting,10500,11000,11500
Gross profit,44500,47000,49500
Payroll,72000,72000,72000
Rent,4000,4000,4000
Marketing,6000,6000,6000
Total opex,82000,82000,82000
Net income,-37500,-35000,-32500
Closing cash,462500,427500,395000
`

// OctoberBank burns 40,000 and takes in a SAFE of 200,000. It closes at 660,000.
const OctoberBank = `Details,Posting Date,Description,Amount,Type,Balance
DEBIT,10/30/2025,GUSTO PAYROLL,-70000.00,ACH,660000.00
CREDIT,10/24/2025,STRIPE TRANSFER,57000.00,ACH,730000.00
DEBIT,10/19/2025,EXPO LTD,-12000.00,ACH,673000.00
CREDIT,10/14/2025,WIRE IN J. DOE SAFE,200000.00,WIRE,685000.00
DEBIT,10/07/2025,AMAZON WEB SERVICES,-11000.00,ACH,485000.00
DEBIT,10/01/2025,OFFICE RENT,-4000.00,ACH,496000.00
`

// NovemberBank repeats October's last two transactions, and burns 36,000. It closes at 624,000.
const NovemberBank = `Details,Posting Date,Description,Amount,Type,Balance
DEBIT,11/28/2025,GUSTO PAYROLL,-77000.00,ACH,624000.00
CREDIT,11/21/2025,STRIPE TRANSFER,56500.00,ACH,701000.00
DEBIT,11/13/2025,AMAZON WEB SERVICES,-11500.00,ACH,644500.00
DEBIT,11/03/2025,OFFICE RENT,-4000.00,ACH,656000.00
DEBIT,10/30/2025,GUSTO PAYROLL,-70000.00,ACH,660000.00
CREDIT,10/24/2025,STRIPE TRANSFER,57000.00,ACH,730000.00
`

// Customers has MRR of 50,000 in September and 56,000 in October.
const Customers = `customer,month,mrr
Arden,2025-09,30000
Birch,2025-09,15000
Cole,2025-09,5000
Arden,2025-10,34000
Birch,2025-10,14000
Dune,2025-10,8000
`

// Subsidiary is a balance sheet in pounds, as Xero lays it out.
const Subsidiary = `Balance Sheet
Acme UK Ltd
As at 31 October 2025
Amounts in GBP
,Account,31 Oct 2025
Assets
,Bank
,Barclays,40000
,Total Bank,40000
Total Assets,,40000
`
