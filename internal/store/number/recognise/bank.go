package recognise

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/text/grid"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// What banks call their columns, the best name first.
const (
	bookedNames = "posting_date posted_date post_date date_posted posted posted_at booking_date buchungstag " +
		"buchungsdatum buchung booked_at settlement_date completed_date date_completed date transaction_date " +
		"trans_date tran_date txn_date datum fecha effective_date value_date"
	movedNames = "amount transaction_amount net_amount amount_cents betrag umsatz value montant importe bedrag " +
		"belopp net credit_debit_amount"
	moneyOutNames = "debit debits debit_amount amount_debit paid_out money_out withdrawal withdrawals " +
		"withdrawal_amount withdrawal_amt withdrawal_dr outflow spent out dr soll belastung lastschrift"
	moneyInNames = "credit credits credit_amount amount_credit paid_in money_in deposit deposits deposit_amount " +
		"deposit_amt deposit_cr inflow received in cr haben gutschrift"
	balanceNames = "balance running_balance running_bal closing_balance ending_balance account_balance " +
		"ledger_balance available_balance bal saldo saldo_nach_buchung kontostand solde"
	currencyNames    = "currency currency_code ccy währung waehrung"
	bankAccountNames = "account_number account_no source_account bank_account account_name account auftragskonto " +
		"iban_auftragskonto iban_kontoinhaber iban"
	directionNames = "type transaction_type details direction debit_credit credit_debit dr_cr cr_dr " +
		"credit_debit_indicator"
	// A list with one of these columns is a report from the accounts, or of billing.
	notBankNames = "split customer customer_id customer_name invoice_number invoice_id due_date account_code " +
		"journal journal_number employee reporting_category available_on"
)

var (
	ledgerReport = regexp.MustCompile(`(?i)ledger|trial balance|ag(e?ing|ed)|journal|transaction (list|detail)`)
	narrative    = regexp.MustCompile(`descri|payee|memo|narrati|counter_?party|reference|merchant|particulars|` +
		`details|remarks|^(partner_)?name$|payer|beneficiary|category|zweck|beschreibung|empfänger|auftraggeber|` +
		`zahlungspflichtige|name_zahlungsbeteiligter|libell|text$|^transaction$|^notes?$`)
	unsettled = regexp.MustCompile(`(?i)pending|fail|cancel|declin|revert|reject|void|schedul|vorgemerkt`)
	outward   = regexp.MustCompile(`(?i)^(debit|dbit|dr|d|withdrawal|out|outgoing|payment|af)$`)
	bankWords = regexp.MustCompile(`(?i)bank|statement|checking|savings|activity|transactions|konto|umsätze`)

	accountInTitle = regexp.MustCompile(`(?i)\b(?:account|acct|iban|konto)\D{0,20}([\d ]{4,})`)
	// These stand between the word "account" and a number that is not the account's.
	notAnAccount    = regexp.MustCompile(`(?i)balance|stand|statement|auszug|summary|activity|period|date|umsätze`)
	currencyInTitle = regexp.MustCompile(`\b(?i:currency|währung|bewertet in)\W+([A-Z]{3})\b`)
	accountInName   = regexp.MustCompile(`(?i)(?:^|\D)(\d{4})(?:\D|$)`)
	accountPurpose  = regexp.MustCompile(`(?i)checking|savings?|treasury|reserve|operating|payroll|money.?market`)
)

// bankColumns are those of a bank export.
type bankColumns struct {
	date, amount, out, in, balance, fee  int
	currency, account, status, direction int
	texts                                []int
}

func (l *list) findBankColumns() (c bankColumns, ok bool) {
	c = bankColumns{
		date:      l.find(bookedNames),
		amount:    l.findOf(grid.Number, movedNames),
		out:       l.findOf(grid.Number, moneyOutNames),
		in:        l.findOf(grid.Number, moneyInNames),
		balance:   l.findOf(grid.Number, balanceNames),
		fee:       l.findOf(grid.Number, "fee"),
		currency:  l.find(currencyNames),
		account:   l.find(bankAccountNames),
		status:    l.find("status state info"),
		direction: l.findOf(grid.Text, directionNames),
	}
	dates, numbers := l.ofType(grid.Date), l.ofType(grid.Number)
	headless := !slices.ContainsFunc(l.names, func(name string) bool { return name != "" })
	if c.date == absent && len(dates) > 0 {
		c.date = dates[0]
	}
	if headless && len(numbers) > 0 && len(dates) == 1 && l.Columns[c.date].Index == 0 {
		c.amount = numbers[0]
		if len(numbers) > 1 {
			c.balance = numbers[len(numbers)-1]
		}
	}
	if c.out != absent && c.in != absent {
		c.amount = absent
	}
	if total := l.findOf(grid.Number, "total_amount"); min(total, c.fee, c.amount) != absent {
		c.amount, c.fee = total, absent
	}
	for _, i := range l.ofType(grid.Text) {
		if headless || narrative.MatchString(l.names[i]) {
			c.texts = append(c.texts, i)
		}
	}
	isReport := ledgerReport.MatchString(l.Caption.Report) || l.isOfInvoices() && c.balance == absent
	if c.date == absent || l.find(notBankNames) != absent || isReport {
		return c, false
	}
	if (!c.hasAmounts() || c.balance == absent) && l.isDaily(c.date) {
		l.proveColumns(&c)
	}
	if len(c.texts) == 0 && c.balance != absent && l.isDaily(c.date) {
		c.texts = l.ofType(grid.Text)
	}
	// An IBAN among the details of a transaction is the other party's.
	if c.account != absent && l.names[c.account] == "iban" && c.account > c.date {
		c.account = absent
	}
	return c, c.hasAmounts() && len(c.texts) > 0
}

func (c bankColumns) hasAmounts() bool {
	return c.amount != absent || c.out != absent && c.in != absent
}

// isDaily reports whether a list has several rows in a month, as a plan with a row for each month has not.
func (l *list) isDaily(dates int) bool {
	var last book.Day
	for row := range l.Rows {
		day := parseDay(l.written(row, dates))
		if day != 0 && last != 0 && day != last && day.Month() == last.Month() {
			return true
		}
		last = cmp.Or(day, last)
	}
	return false
}

// readBank reads a list of transactions, as one export for each account and currency in it.
func (l *list) readBank() bool {
	c, ok := l.findBankColumns()
	if !ok {
		return false
	}
	amounts := max(c.amount, c.out)
	type key struct{ account, currency string }
	found := map[key]*book.Export{}
	var exports []*book.Export
	signed := l.signedColumn(c.amount)
	hasNegatives, hasPositives := false, false
	var outwardRows []int32
	for row := range l.Rows {
		t, ok := l.transactionIn(row, c, signed)
		if !ok {
			continue
		}
		hasNegatives, hasPositives = hasNegatives || t.Amount < 0, hasPositives || t.Amount > 0
		if outward.MatchString(textIn(row, c.direction)) {
			outwardRows = append(outwardRows, t.Row)
		}
		k := key{textIn(row, c.account), l.currencyIn(row, c.currency, amounts)}
		if k.currency == "" && c.balance != absent {
			k.currency = l.currencyIn(row, absent, c.balance)
		}
		if found[k] == nil {
			found[k] = l.newExport(c, k.account, k.currency)
			exports = append(exports, found[k])
		}
		found[k].Transactions = append(found[k].Transactions, t)
	}
	// Without a balance, a list of dated amounts is as likely to be one of expenses.
	const mostAccounts = 20
	bothWays := hasNegatives && hasPositives || len(outwardRows) > 0 || c.amount == absent
	named := hasNegatives && bankWords.MatchString(l.Name+" "+l.Titles)
	if len(exports) == 0 || len(exports) > mostAccounts || c.balance == absent && !bothWays && !named {
		return false
	}
	for _, e := range exports {
		if !hasNegatives {
			negate(e.Transactions, outwardRows)
		}
		l.finishExport(e, c)
		if len(exports) == 1 {
			l.noteClosingBalance(e)
		}
		l.content.Exports = append(l.content.Exports, *e)
	}
	l.passOnWarnings(c.amount, c.out, c.in)
	return true
}

// signedColumn returns the companion in which a column's amounts have the sign that another column gives them.
func (l *list) signedColumn(amounts int) int {
	if amounts == absent {
		return absent
	}
	name := l.Columns[amounts].Name + "_signed"
	if i := slices.IndexFunc(l.Columns, func(c grid.Column) bool { return c.Name == name }); i >= 0 {
		return i
	}
	return amounts
}

func (l *list) transactionIn(row grid.Row, c bankColumns, signed int) (book.Transaction, bool) {
	t := book.Transaction{Day: l.dayIn(row, c.date), Row: int32(row.Index)}
	amount, ok := l.amountIn(row, signed)
	column := c.amount
	if c.amount == absent {
		out, hasOut := l.amountIn(row, c.out)
		in, hasIn := l.amountIn(row, c.in)
		amount, ok, column = in-math.Abs(out), hasOut || hasIn, c.in
		if out != 0 {
			column = c.out
		}
	}
	if !ok || t.Day == 0 || unsettled.MatchString(textIn(row, c.status)) {
		return t, false
	}
	if fee, _ := l.amountIn(row, c.fee); fee != 0 && l.names[column] == "amount" {
		amount -= math.Abs(fee)
	}
	balance, hasBalance := l.amountIn(row, c.balance)
	t.Amount, t.Balance, t.HasBalance = book.Cents(amount), book.Cents(balance), hasBalance
	t.Column = int16(l.Columns[column].Index)
	var texts []string
	for _, i := range c.texts {
		text := textIn(row, i)
		if len(text) > 1 && quantity.SideOf(text) == 0 && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	t.Text = keep(strings.Join(texts, " "))
	return t, true
}

// negate makes the transactions of some rows, which are in order, money out.
func negate(transactions []book.Transaction, rows []int32) {
	for i, t := range transactions {
		if _, found := slices.BinarySearch(rows, t.Row); found {
			transactions[i].Amount = -t.Amount
		}
	}
}

func (l *list) newExport(c bankColumns, account, currency string) *book.Export {
	e := &book.Export{
		Table:    l.table(max(c.amount, c.out)),
		Entity:   keep(l.Caption.Entity),
		Currency: currency,
		Account:  keep(account),
		Hint:     accountHint(l.Name + " " + l.sheet.Name),
		Layout:   strings.Trim(strings.Join(l.names, ","), ","),
	}
	if strings.Contains(strings.ToLower(e.Entity), "bank") {
		e.Entity = ""
	}
	for _, title := range l.preamble() {
		match := accountInTitle.FindStringSubmatch(title)
		if match != nil && e.Account == "" && !notAnAccount.MatchString(match[0]) {
			e.Account = strings.ReplaceAll(match[1], " ", "")
		}
		if match := currencyInTitle.FindStringSubmatch(title); match != nil {
			e.Currency = cmp.Or(e.Currency, string(quantity.CurrencyOf(match[1])))
		}
	}
	if c.balance != absent {
		e.BalanceColumn = l.Columns[c.balance].Index
	}
	return e
}

// accountHint returns what a name such as "Chase4417_Activity.csv" or "savings.csv" says of the account.
func accountHint(name string) string {
	if purpose := accountPurpose.FindString(name); purpose != "" {
		return strings.ToLower(purpose)
	}
	for _, match := range accountInName.FindAllStringSubmatch(name, -1) {
		if quantity.YearOf(match[1]) < 2000 || quantity.YearOf(match[1]) > 2060 {
			return match[1]
		}
	}
	return ""
}

// finishExport puts the transactions oldest first, and settles their balances and the days that they cover.
func (l *list) finishExport(e *book.Export, c bankColumns) {
	all := e.Transactions
	reversed := slices.Clone(all)
	slices.Reverse(reversed)
	newestFirst := all[0].Day > all[len(all)-1].Day
	if all[0].Day == all[len(all)-1].Day {
		newestFirst = linksOf(reversed) > linksOf(all)
	}
	if newestFirst {
		all = reversed
	}
	slices.SortStableFunc(all, func(a, b book.Transaction) int { return cmp.Compare(a.Day, b.Day) })
	e.Transactions = all
	isGuess := c.balance != absent && l.names[c.balance] == ""
	if isGuess && linksOf(all)*2 < len(all) {
		for i := range all {
			all[i].Balance, all[i].HasBalance = 0, false
		}
	}
	l.noteBreaks(all)
	fillBalances(all)
	if p := l.Caption.Period; p.Dated() && p.Grain != quantity.Daily {
		from, to := book.DayOf(p.From.Time()), book.DayOf(p.To.Time())
		if from <= e.First() && to >= e.Last() && p.Grain != quantity.Yearly {
			e.From, e.To = from, to
		}
	}
	if exported := l.exportDay(e.Last()); e.To == 0 && exported != 0 {
		e.To = min(exported, e.Last().Month().Last())
	}
}
