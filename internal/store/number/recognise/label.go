package recognise

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/text/grid"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// Lines that are not built-in numbers, but help to work them out.
const (
	operatingResult = "operating_result"
	netCashFlow     = "net_cash_flow"
)

// operatingIncome is revenue where it closes a section of that name, as in Zoho Books. Elsewhere it is a profit.
const operatingIncome = "total_operating_income"

// labels gives the keys by which each number is known, the best first. See keyOf.
var labels = map[string][]string{
	book.Revenue: {
		"total_revenue_from_operations", "revenue_from_operations", "total_net_revenue", "net_revenue", "net_sales",
		"total_net_sales", "total_revenue", "total_operating_revenue", "total_trading_income", "total_turnover",
		"total_income", "total_sales", operatingIncome, "revenue", "turnover", "sales", "income", "trading_income",
		"umsatzerlöse",
	},
	book.CostOfSales: {
		"total_cost_of_goods_sold", "total_cost_of_sales", "total_cogs", "total_cost_of_revenue", "total_direct_costs",
		"total_cost_of_services", "cost_of_goods_sold", "cost_of_sales", "cogs", "cost_of_revenue", "direct_costs",
	},
	book.GrossProfit: {"gross_profit", "total_gross_profit", "gross_margin", "gross_income", "rohertrag"},
	book.OperatingExpenses: {
		"total_operating_expenses", "total_opex", "total_operating_costs", "total_expenses", "total_overheads",
		"total_administrative_costs", "total_administrative_expenses", "operating_expenses", "opex",
		"operating_costs", "expenses", "overheads", "total_costs", "gesamtkosten",
	},
	operatingResult: {
		"net_operating_income", "net_ordinary_income", "operating_income", "operating_profit", "operating_result",
		"operating_loss", "ebit", "ebitda", "betriebsergebnis",
	},
	book.NetIncome: {
		"net_income", "net_profit", "net_earnings", "net_loss", "profit_after_taxation", "profit_after_tax",
		"profit_for_the_period", "profit_for_the_year", "net_result", "nett_profit", "net_surplus",
		"profit_for_the_financial_year", "jahresüberschuss", "vorläufiges_ergebnis", "profit",
	},
	book.Cash: {
		"total_bank_accounts", "total_bank", "total_checking_savings", "total_cash_and_cash_equivalents",
		"total_cash_and_cash_equivalent", "total_cash_at_bank_and_in_hand", "total_cash_and_bank", "closing_cash",
		"cash_balance", "cash_and_cash_equivalents",
		"cash_and_equivalents", "cash_at_bank_and_in_hand", "cash_at_bank", "cash_in_bank", "cash_on_hand",
		"total_cash", "closing_bank_balance", "bank_balance", "cash",
	},
	book.NetBurn:         {"net_burn", "net_cash_burn", "monthly_net_burn", "cash_burn", "monthly_burn", "burn", "burn_rate"},
	netCashFlow:          {"net_cash_flow", "net_cashflow", "net_change_in_cash", "net_cash_movement", "change_in_cash"},
	book.MRR:             {"closing_mrr", "total_mrr", "mrr", "monthly_recurring_revenue"},
	book.ARR:             {"closing_arr", "total_arr", "arr", "annual_recurring_revenue"},
	book.MRRNew:          {"new_mrr", "new_business_mrr", "mrr_new"},
	book.MRRExpansion:    {"expansion_mrr", "mrr_expansion", "upsell_mrr"},
	book.MRRReactivation: {"reactivation_mrr", "reactivated_mrr"},
	book.MRRContraction:  {"contraction_mrr", "mrr_contraction", "downgrade_mrr"},
	book.MRRChurn:        {"churned_mrr", "churn_mrr", "mrr_churn", "lost_mrr"},
	book.Customers: {
		"closing_customers", "total_customers", "paying_customers", "active_customers",
		"number_of_customers", "customer_count", "customers",
	},
}

var (
	statementTitle = regexp.MustCompile(`(?i)profit (and|&|or) loss|p ?& ?l|income statement|of operations`)
	planTitle      = regexp.MustCompile(`(?i)budget|forecast|\bplan\b|model|projection`)
	counted        = regexp.MustCompile(`(^|_)(headcount|ftes?|employees|heads|seats|users|customers|count|months)$|` +
		`^number_of|^runway`)
	// raisedBalance names a balance that grows only as money is raised or borrowed.
	raisedBalance = regexp.MustCompile(`(^|_)(safes?|convertible|(common|preferred|capital)_stock|paid_in|apic|` +
		`share_(capital|premium)|series_[a-f]|seed|loans?|notes?_payable|debt|line_of_credit|contributions?|` +
		`advanced?_subscriptions?|share_application|borrowings?)(_|$)`)
	// raisedFlow names a model's line of money raised or borrowed.
	raisedFlow = regexp.MustCompile(`^(total_|new_|net_)?(cash_(flow_)?from_)?(equity_|debt_|loan_|safe_)?` +
		`(financing|funding|fundrais(e|ing)|investment|raised?|proceeds|series_[a-f]|seed_round|money_raised)` +
		`(_activities|_received|_round|_proceeds|_raised)?$`)

	labelAside = regexp.MustCompile(`\([^)]*\)`)
	// An aside with one of these words makes its line another measure: "MRR (new)" is not MRR.
	tellingAside = regexp.MustCompile(`(?i)\b(new|churn\w*|expansion|contraction|cumulative|ytd|prior|last year|growth)\b`)
	labelNumber  = regexp.MustCompile(`^(\d{1,2}|[IVX]{1,4})[.)] `)
	labelLead    = regexp.MustCompile(`^(less|plus|add)_`)
	labelEnding  = regexp.MustCompile(`^(.*(income|profit|earnings))_(or_)?loss$`)
	labelPlurals = strings.NewReplacer("revenues", "revenue", "expenses", "expenses", "expense", "expenses",
		"expenditures", "expenses", "expenditure", "expenses")
)

// keyOf returns the form in which labels are compared: "Total for Revenues (net)" gives total_revenue.
func keyOf(label string) string {
	label = labelNumber.ReplaceAllString(label, "")
	if key := balanceKey(label); key != "" {
		return key
	}
	if !tellingAside.MatchString(label) {
		label = labelAside.ReplaceAllString(label, " ")
	}
	key := grid.Name(strings.ReplaceAll(label, "&", " and "))
	key = labelPlurals.Replace(labelLead.ReplaceAllString(key, ""))
	if rest, found := strings.CutPrefix(key, "total_for_"); found {
		key = "total_" + rest
	}
	if rest, found := strings.CutSuffix(key, "_total"); found {
		key = "total_" + rest
	}
	return labelEnding.ReplaceAllString(key, "$1")
}

var (
	openingWords = regexp.MustCompile(`(^|_)(opening|beginning|start(ing)?|bo[pm]|b_f|brought_forward)(_|$)`)
	closingWords = regexp.MustCompile(`(^|_)(closing|end(ing)?|eo[pm]|c_f|carried_forward)(_|$)`)
	idleWords    = strings.Fields("total balance at of the month period in bank and equivalents flow bridge")
)

// balanceKey returns closing_cash for "Cash (end of month)", opening_mrr for "MRR b/f", and
// so on. It returns nothing for a label that is not one end of a balance that is carried on.
func balanceKey(label string) string {
	name, end := grid.Name(label), "closing_"
	rest := closingWords.ReplaceAllString(name, "_")
	if rest == name {
		rest, end = openingWords.ReplaceAllString(name, "_"), "opening_"
	}
	words := slices.DeleteFunc(strings.Split(rest, "_"), func(word string) bool {
		return word == "" || slices.Contains(idleWords, word) || quantity.CurrencyOf(word) != "" && len(word) == 3
	})
	words = slices.Compact(words)
	if rest == name || len(words) != 1 || !slices.Contains([]string{"cash", "mrr", "arr", "customers"}, words[0]) {
		return ""
	}
	return end + words[0]
}

// measureWords are all that the lines which sum up a table of customers are made of.
var measureWords = strings.Fields("total net gross new lost churn churned expansion contraction reactivation " +
	"upgrades downgrades upsell opening closing beginning ending starting end start of month monthly annual " +
	"recurring revenue mrr arr arpu arpa acv nrr grr retention rate growth mom yoy customer customers logos " +
	"active paying count number average avg per change check and")

// isMeasure reports whether a line's key names a measure such as "Net new MRR", and so no customer.
func isMeasure(key string) bool {
	return !slices.ContainsFunc(strings.Split(key, "_"), func(word string) bool {
		return !slices.Contains(measureWords, word)
	}) && key != "customer"
}
