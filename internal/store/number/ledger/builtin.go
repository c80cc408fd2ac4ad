package ledger

import "github.com/cabinet/cabinet/internal/store/number/book"

// What to upload when a number has no value.
const (
	needsStatement = "It needs a profit and loss with a column for each month."
	needsCash      = "It needs a balance sheet, or a bank export with balances."
	needsBank      = "It needs a bank export, or the balance sheets of two months in a row."
	needsBilling   = "It needs a subscription or invoice export, or revenue by customer and month."
	needsYear      = "It needs thirteen months of billing by customer."
)

// builtIn lists the numbers that every company has, in the order in which they are shown.
var builtIn = []Number{
	{
		ID:         book.Cash,
		Name:       "Cash",
		Unit:       Money,
		Missing:    needsCash,
		Definition: "The money in the bank at the month's end: the balance sheet's, or else the bank exports' closing balances.",
	},
	{
		ID:         book.Runway,
		Name:       "Runway",
		Unit:       Months,
		Missing:    "It needs cash and net burn, and there is none while cash is not falling.",
		Definition: "Cash divided by the average net burn of the last three complete months, or of as many as there are.",
	},
	{ID: book.Revenue, Name: "Revenue", Unit: Money, Missing: needsStatement,
		Definition: "Total income from trading in the profit and loss, without interest and other income."},
	{
		ID:         book.NetBurn,
		Name:       "Net burn",
		Unit:       Money,
		Missing:    needsBank,
		Definition: "The fall in cash over the month, leaving out money raised, loans and transfers between own accounts.",
	},
	{ID: book.CostOfSales, Name: "Cost of sales", Unit: Money, Missing: needsStatement,
		Definition: "The direct costs that stand between revenue and gross profit."},
	{ID: book.GrossProfit, Name: "Gross profit", Unit: Money, Missing: needsStatement,
		Definition: "Revenue less the cost of sales."},
	{ID: book.GrossMargin, Name: "Gross margin", Unit: Percent, Missing: needsStatement,
		Definition: "Gross profit as a share of revenue."},
	{ID: book.OperatingExpenses, Name: "Operating expenses", Unit: Money, Missing: needsStatement,
		Definition: "The total of expenses in the profit and loss, without the cost of sales."},
	{ID: book.NetIncome, Name: "Net income", Unit: Money, Missing: needsStatement,
		Definition: "The last line of the profit and loss. A loss is negative."},
	{ID: book.MoneyRaised, Name: "Money raised", Unit: Money, Missing: "No bank export shows any.",
		Definition: "Investments and loans that reached the bank, less loans repaid. Net burn leaves them out."},
	{
		ID:         book.MRR,
		Name:       "MRR",
		Unit:       Money,
		Missing:    needsBilling,
		Definition: "Recurring revenue a month at the month's end, without tax, trials and one-off charges. A yearly price counts a twelfth.",
	},
	{ID: book.ARR, Name: "ARR", Unit: Money, Missing: needsBilling, Definition: "Twelve times MRR."},
	{ID: book.Customers, Name: "Customers", Unit: Count, Missing: needsBilling,
		Definition: "The customers who pay anything recurring at the month's end."},
	{ID: book.MRRNew, Name: "New MRR", Unit: Money, Missing: needsBilling,
		Definition: "The MRR of customers who had never paid before."},
	{ID: book.MRRExpansion, Name: "Expansion MRR", Unit: Money, Missing: needsBilling,
		Definition: "The rise in the MRR of customers who pay more than last month."},
	{ID: book.MRRReactivation, Name: "Reactivation MRR", Unit: Money, Missing: needsBilling,
		Definition: "The MRR of customers who had left and came back."},
	{ID: book.MRRContraction, Name: "Contraction MRR", Unit: Money, Missing: needsBilling,
		Definition: "The fall in the MRR of customers who pay less than last month, and still pay. It is negative."},
	{ID: book.MRRChurn, Name: "Churned MRR", Unit: Money, Missing: needsBilling,
		Definition: "Last month's MRR of customers who now pay nothing. It is negative."},
	{ID: book.NetRetention, Name: "Net retention", Unit: Percent, Missing: needsYear,
		Definition: "What the customers of twelve months ago pay now, as a share of what they paid then."},
	{ID: book.GrossRetention, Name: "Gross retention", Unit: Percent, Missing: needsYear,
		Definition: "Net retention with no customer counted above what they paid twelve months ago."},
	{ID: book.MonthlyNetRetention, Name: "Monthly net retention", Unit: Percent, Missing: needsBilling,
		Definition: "What last month's customers pay now, as a share of what they paid then."},
	{ID: book.MonthlyGrossRetention, Name: "Monthly gross retention", Unit: Percent, Missing: needsBilling,
		Definition: "Monthly net retention with no customer counted above what they paid last month."},
}

// otherNames are what people also call the built-in numbers.
var otherNames = map[string]string{
	"runway": book.Runway, "burn": book.NetBurn, "burn_rate": book.NetBurn, "monthly_burn": book.NetBurn,
	"sales": book.Revenue, "turnover": book.Revenue, "opex": book.OperatingExpenses, "expenses": book.OperatingExpenses,
	"cogs": book.CostOfSales, "cost_of_goods_sold": book.CostOfSales, "margin": book.GrossMargin,
	"profit": book.NetIncome, "net_profit": book.NetIncome, "net_loss": book.NetIncome, "cash_balance": book.Cash,
	"churn": book.MRRChurn, "expansion": book.MRRExpansion, "contraction": book.MRRContraction,
	"nrr": book.NetRetention, "ndr": book.NetRetention, "net_revenue_retention": book.NetRetention,
	"grr": book.GrossRetention, "gross_revenue_retention": book.GrossRetention,
}

// Movements are the steps of the MRR bridge, in order.
var Movements = []string{book.MRRNew, book.MRRExpansion, book.MRRReactivation, book.MRRContraction, book.MRRChurn}

// IsCost reports whether less of the number is better.
func (n *Number) IsCost() bool {
	isCostLine := n.class == book.DirectCost || n.class == book.Expense
	return isCostLine || n.ID == book.CostOfSales || n.ID == book.OperatingExpenses || n.ID == book.NetBurn
}

// IsFlow reports whether the number's months add up to a quarter's or a year's. A balance's do not.
func (n *Number) IsFlow() bool {
	switch n.ID {
	case book.Cash, book.MRR, book.ARR:
		return false
	}
	return n.Unit == Money && (n.Group == BuiltIn || n.class != "" && n.class != book.Financing)
}
