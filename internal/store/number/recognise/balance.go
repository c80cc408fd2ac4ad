package recognise

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/text/grid"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// This file reads what a bank's balances prove: which columns are which, and the balance after each transaction.

// proveColumns finds the amounts and the balance that no heading names, in any language:
// they are the columns in which each balance is the one before it plus the amount.
func (l *list) proveColumns(c *bankColumns) {
	const mostColumns, sampled = 12, 60
	numbers := l.ofType(grid.Number)
	if len(numbers) > mostColumns {
		return
	}
	var rows []grid.Row
	for row := range l.Rows {
		if textIn(row, c.date) != "" || l.written(row, c.date) != "" {
			rows = append(rows, grid.Row{Values: slices.Clone(row.Values)})
		}
		if len(rows) == sampled {
			break
		}
	}
	var ways [][2]int // the columns of money in and out; one that is signed has no column out
	switch {
	case c.amount != absent:
		ways = [][2]int{{c.amount, absent}}
	case c.in != absent && c.out != absent:
		ways = [][2]int{{c.in, c.out}}
	default:
		for _, out := range append([]int{absent}, numbers...) {
			for _, in := range numbers {
				ways = append(ways, [2]int{in, out})
			}
		}
	}
	for _, way := range ways {
		for _, balance := range numbers {
			if !leadsOn(rows, way[0], way[1], balance) {
				continue
			}
			c.amount, c.in, c.out, c.balance = absent, way[0], way[1], balance
			if c.out == absent {
				c.amount, c.in = c.in, absent
			}
			return
		}
	}
}

// leadsOn reports whether nearly every balance follows from its neighbour's, reading either down or up.
func leadsOn(rows []grid.Row, in, out, balance int) bool {
	const fewest = 4
	cents := func(row grid.Row, column int) int64 {
		amount, _ := numberIn(row, column)
		return book.Cents(amount)
	}
	moved := func(row grid.Row) int64 { return cents(row, in) - max(cents(row, out), -cents(row, out)) }
	down, up := 0, 0
	for i := 1; i < len(rows); i++ {
		step := cents(rows[i], balance) - cents(rows[i-1], balance)
		if step != 0 && step == moved(rows[i]) {
			down++
		}
		if step != 0 && -step == moved(rows[i-1]) {
			up++
		}
	}
	links := max(down, up)
	return links >= fewest && links >= len(rows)-1-len(rows)/10
}

// linksOf counts the transactions whose balance is the one before it plus its amount.
func linksOf(transactions []book.Transaction) (links int) {
	for i := 1; i < len(transactions); i++ {
		before, t := transactions[i-1], transactions[i]
		if before.HasBalance && t.HasBalance && before.Balance+t.Amount == t.Balance {
			links++
		}
	}
	return links
}

// noteBreaks tells of a day whose balance does not follow from the transactions since the last, as in a filtered export.
// It asks only that one of the day's balances does, since banks order a day's rows as they please.
func (l *list) noteBreaks(all []book.Transaction) {
	var sum int64
	var openings map[int64]bool // what the account may have held before the first transaction
	for start, end := 0, 0; start < len(all); start = end {
		for end < len(all) && all[end].Day == all[start].Day {
			sum += all[end].Amount
			end++
		}
		fitting := map[int64]bool{}
		for _, t := range all[start:end] {
			if t.HasBalance && (openings == nil || openings[t.Balance-sum]) {
				fitting[t.Balance-sum] = true
			}
		}
		switch {
		case !all[end-1].HasBalance:
		case len(fitting) > 0:
			openings = fitting
		default:
			l.note("The balance on %s does not follow from the transactions before it, so some may be missing. "+
				"Export them all, with no filter.", all[start].Day.Name())
			return
		}
	}
}

// fillBalances works out the missing ones, since some banks give a balance only for the end of a day.
func fillBalances(all []book.Transaction) {
	for i := len(all) - 2; i >= 0; i-- {
		if next := all[i+1]; !all[i].HasBalance && next.HasBalance {
			all[i].Balance, all[i].HasBalance = next.Balance-next.Amount, true
		}
	}
	for i := 1; i < len(all); i++ {
		if !all[i].HasBalance && all[i-1].HasBalance {
			all[i].Balance, all[i].HasBalance = all[i-1].Balance+all[i].Amount, true
		}
	}
}

// A closingBalance is one that a file gives apart from its transactions, as OFX does.
type closingBalance struct {
	account string
	day     book.Day
	cents   int64
	place   string
}

func (l *list) readBalances() bool {
	date, account, kind := l.find("date"), l.find("account"), l.find("kind")
	balance := l.findOf(grid.Number, "balance")
	if min(date, account, kind, balance) == absent {
		return false
	}
	table := l.table(balance)
	for row := range l.Rows {
		if amount, ok := l.amountIn(row, balance); ok && textIn(row, kind) == "Ledger" {
			place := table.Place(table.Column, int32(row.Index), int32(row.Index))
			l.balances = append(
				l.balances,
				closingBalance{textIn(row, account), l.dayIn(row, date), book.Cents(amount), place},
			)
		}
	}
	return true
}

// applyBalances works back from each closing balance, unless the account may have moved since its last transaction.
func (r *reader) applyBalances() {
	const longestGap = 7 // days
	for _, b := range r.balances {
		for i := range r.content.Exports {
			e := &r.content.Exports[i]
			last := &e.Transactions[len(e.Transactions)-1]
			if e.Account == b.account && !last.HasBalance && b.day >= last.Day && b.day <= last.Day+longestGap {
				last.Balance, last.HasBalance, e.BalancePlace = b.cents, true, b.place
				fillBalances(e.Transactions)
			}
		}
	}
}

var closingLabel = regexp.MustCompile(`(?i)^((closing|ending) balance|(neuer )?kontostand|(end|schluss)saldo)\b`)

// noteClosingBalance keeps a balance that stands with its date above or below the transactions. One of a later
// month is that of the day of the download, and may hold transactions that the export leaves out.
func (l *list) noteClosingBalance(e *book.Export) {
	for _, r := range l.margins() {
		cells := l.sheet.Row(r, nil)
		if len(cells) < 2 || !closingLabel.MatchString(cells[0].Text) {
			continue
		}
		var day book.Day
		for word := range strings.FieldsSeq(cells[0].Text + " " + cells[1].Text) {
			day = max(day, parseDay(strings.TrimRight(word, ":")))
		}
		for column, cell := range cells {
			amount, ok := quantity.ParseAmount(cell.Text)
			if !ok || amount.Doubtful || amount.Side == quantity.Debit || day.Month() != e.Last().Month() {
				continue
			}
			cents := book.Cents(amount.Float() * math.Pow10(l.Caption.Scale))
			l.balances = append(l.balances, closingBalance{e.Account, day, cents, e.Place(column, int32(r), int32(r))})
			break
		}
	}
}
