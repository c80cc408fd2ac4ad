package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/store/number/bank"
	"github.com/cabinet/cabinet/internal/store/number/book"
)

// An accountMonth is one bank account's month.
type accountMonth struct {
	bank.Month
	holder
	account *bank.Account
}

func maxTime(a, b *File) time.Time {
	if a.Arrived.After(b.Arrived) {
		return a.Arrived
	}
	return b.Arrived
}

// readBank fills in cash, net burn and money raised from the bank exports.
func (b *builder) readBank() {
	sources := map[holder][]*bank.Source{}
	var holders []holder
	for _, f := range b.Files {
		for _, e := range f.Content.Exports {
			if f.Role != book.Actual {
				continue
			}
			h := b.holderOf(f, e.Entity, e.Currency)
			if sources[h] == nil {
				holders = append(holders, h)
			}
			sources[h] = append(sources[h], &bank.Source{Export: e, Arrival: f.arrival})
		}
	}
	for _, h := range holders {
		all := b.accountMonths(h, sources[h])
		b.transactions = append(b.transactions, all...)
		for _, m := range all {
			b.cover(book.Bank, h.entity, m.account.Name, m.Month.Month, b.fileOf(m.Closing), m.Partial())
		}
		for id, values := range b.bankValues(h, all) {
			for _, v := range values {
				b.addBankValue(id, v)
			}
		}
		if slices.ContainsFunc(all, func(m *accountMonth) bool { return m.account.Amended }) {
			b.restateBank(h, sources[h])
		}
	}
	slices.SortFunc(b.differences, func(x, y Difference) int { return cmp.Compare(x.Month, y.Month) })
}

func (b *builder) fileOf(e bank.Entry) *File { return b.Files[e.Source.Arrival] }

func (b *builder) accountMonths(h holder, sources []*bank.Source) (all []*accountMonth) {
	rules := make([]bank.Rule, len(b.Rules))
	for i, rule := range b.Rules {
		rules[i] = bank.Rule{Text: rule.Text, Class: rule.Class}
	}
	accounts := bank.Accounts(sources)
	bank.Classify(accounts, rules)
	for _, a := range accounts {
		for _, m := range a.Months(len(accounts) > 1) {
			all = append(all, &accountMonth{m, h, a})
		}
	}
	return all
}

// addBankValue keeps a value of the bank's, unless a balance sheet gives it. That has every account, so it stands.
func (b *builder) addBankValue(id string, v Value) {
	stated, isStated := b.part(id, v.holder(), v.Month, book.Actual)
	switch {
	case !isStated || stated.Partial && !v.Partial:
		b.setPart(id, v)
	case stated.kind != book.BalanceSheet && !v.Partial:
		b.setPart(id, v)
	case stated.kind == book.BalanceSheet && !stated.Partial && !v.Partial:
		b.tieOutCash(stated, v)
	}
}

// bankValues adds up the accounts, for each month that any of them covers.
func (b *builder) bankValues(h holder, all []*accountMonth) map[string][]Value {
	byMonth := map[book.Month][]*accountMonth{}
	var accounts []*bank.Account
	for _, m := range all {
		byMonth[m.Month.Month] = append(byMonth[m.Month.Month], m)
		accounts = collect.Distinct(accounts, m.account)
	}
	values := map[string][]Value{}
	lastSeen := map[*bank.Account]*accountMonth{}
	for _, month := range slices.Sorted(maps.Keys(byMonth)) {
		common := h.value(month, book.Actual, book.Bank)
		for _, m := range byMonth[month] {
			lastSeen[m.account] = m
			b.noteCoverage(&common, m)
		}
		for _, a := range accounts {
			b.noteAbsence(&common, a, lastSeen[a], byMonth[month])
		}
		burn, raised := b.flows(common, byMonth[month])
		values[book.NetBurn] = append(values[book.NetBurn], burn)
		if len(raised.Cells) > 0 {
			values[book.MoneyRaised] = append(values[book.MoneyRaised], raised)
		}
		if cash, ok := b.closingCash(common, accounts, lastSeen); ok {
			values[book.Cash] = append(values[book.Cash], cash)
		}
	}
	return values
}

// startsLate is the note of a month whose first days are missing, which spoils its burn and not its closing cash.
const startsLate = "A partial month: the bank export starts after its first days."

func (b *builder) noteCoverage(v *Value, m *accountMonth) {
	if m.From != 0 {
		v.Partial = true
		v.note(said(startsLate))
	}
	if m.Gap {
		v.Partial = true
		v.note(said("A partial month: transactions are missing between two bank exports."))
	}
	if m.Closing.Day < m.Month.Month.Last() {
		newest := slices.MaxFunc(m.account.Sources, func(x, y *bank.Source) int { return x.Arrival - y.Arrival })
		v.markPartial(m.To, b.Files[newest.Arrival])
	}
}

func accountName(a *bank.Account) string {
	if a.Name == "" {
		return "one bank account"
	}
	return "the account " + a.Name
}

// noteAbsence tells of an account that has no export for a month. If it is a busy one, the month is partial.
func (b *builder) noteAbsence(v *Value, a *bank.Account, last *accountMonth, present []*accountMonth) {
	const closedAfter = 3 // months
	first := a.Entries[0]
	note := Note{Label: b.fileOf(first).Label, Plain: "One bank account has no export for this month."}
	switch {
	case last == nil && first.HasBalance && first.Balance != first.Amount:
		note.Text = fmt.Sprintf("Leaves out %s, whose exports start on %s.", accountName(a), first.Day.Name())
	case last == nil, last.Month.Month == v.Month, last.Closing.HasBalance && last.Closing.Balance == 0:
	default:
		note.Text = fmt.Sprintf("There is no export of %s after %s.", accountName(a), last.Closing.Day.Name())
		others := 0
		for _, m := range present {
			others += len(m.Entries)
		}
		v.Partial = v.Partial || len(last.Entries)*2 > others && v.Month-last.Month.Month <= closedAfter
	}
	v.note(note)
}

var leftOutAs = map[bank.Class]string{
	bank.Financing: "money raised or borrowed",
	bank.Transfer:  "a transfer between own accounts",
}

func (b *builder) cellOf(e bank.Entry) Cell {
	amount := float64(e.Amount) / 100
	place := e.Source.Place(int(e.Column), e.Row, e.Row)
	return Cell{File: b.fileOf(e), Place: place, What: e.Day.String() + " " + e.Text, Amount: &amount}
}

// flows returns a month's net burn and the money raised in it.
func (b *builder) flows(common Value, months []*accountMonth) (burn, raised Value) {
	burn, raised = common, common
	burn.Formula = "money out less money in, leaving out money raised, loans and own transfers"
	sums := map[bank.Class]int64{}
	var paidOut, largestReceipt int64
	for _, m := range months {
		burn.restsOn(b.fileOf(m.Closing))
		for _, e := range m.Entries {
			sums[e.Class] += e.Amount
			cell := b.cellOf(e)
			if e.Class == bank.Financing {
				raised.Cells = append(raised.Cells, cell)
				raised.restsOn(cell.File)
			}
			if e.Class == bank.Operating {
				paidOut, largestReceipt = paidOut+max(0, -e.Amount), max(largestReceipt, e.Amount)
			}
			cell.LeftOut = leftOutAs[e.Class]
			burn.Cells = append(burn.Cells, cell)
			burn.restsOn(cell.File)
		}
	}
	for _, rule := range b.Rules {
		burn.join(rule.Label.Marks())
	}
	burn.Amount, raised.Amount = float64(-sums[bank.Operating])/100, float64(sums[bank.Financing])/100
	tell := func(of string, cents int64, format string) {
		burn.note(saidOf(of, float64(max(cents, -cents))/100, common.Currency, format))
	}
	if sum := sums[bank.Financing]; sum > 0 {
		tell("Money raised", sum, "Leaves out %s of money raised or borrowed.")
	} else if sum < 0 {
		tell("Loans repaid", sum, "Leaves out %s of loans repaid.")
	}
	if sum := sums[bank.Transfer]; sum != 0 {
		tell("Transfers", sum, "Leaves out %s of transfers whose other end is not in this month's exports.")
	}
	const thousand = 1000_00
	if largestReceipt > paidOut && largestReceipt >= 50*thousand && largestReceipt%thousand == 0 {
		tell("Largest receipt", largestReceipt, "Counts one receipt of %s as income. If it was money raised, say so.")
	}
	return burn, raised
}

// closingCash adds up the accounts' last balances. There is none if an account's exports have no balance.
func (b *builder) closingCash(
	common Value,
	accounts []*bank.Account,
	lastSeen map[*bank.Account]*accountMonth,
) (Value, bool) {
	cash := common
	if len(cash.Notes) == 1 && cash.Notes[0].Text == startsLate {
		cash.Notes, cash.Partial = nil, false
	}
	var cents int64
	for _, a := range accounts {
		m := lastSeen[a]
		if m == nil {
			continue
		}
		e := m.Closing
		if !e.HasBalance {
			cash.note(Note{
				Text:  fmt.Sprintf("Leaves out %s, whose export has no balances.", accountName(a)),
				Label: b.fileOf(e).Label, Plain: "Leaves out one bank account.",
			})
			continue
		}
		cents += e.Balance
		amount := float64(e.Balance) / 100
		place := cmp.Or(e.Source.BalancePlace, e.Source.Place(e.Source.BalanceColumn, e.Row, e.Row))
		cash.Cells = append(
			cash.Cells,
			Cell{File: b.fileOf(e), Place: place, What: "Balance on " + e.Day.String(), Amount: &amount},
		)
		cash.restsOn(b.fileOf(e))
	}
	cash.Amount = float64(cents) / 100
	return cash, len(cash.Cells) > 0
}

// restateBank records what each export that amends an earlier one did to the months that were complete.
func (b *builder) restateBank(h holder, sources []*bank.Source) {
	var before map[string][]Value
	for i, s := range sources {
		if i+1 < len(sources) && sources[i+1].Arrival == s.Arrival {
			continue
		}
		months := b.accountMonths(h, sources[:i+1])
		after := b.bankValues(h, months)
		amended := slices.ContainsFunc(months, func(m *accountMonth) bool {
			return m.account.Amended && slices.Contains(m.account.Sources, s)
		})
		for _, id := range []string{book.Cash, book.NetBurn} {
			for _, old := range before[id] {
				at := slices.IndexFunc(after[id], func(v Value) bool { return v.Month == old.Month })
				if amended && at >= 0 {
					b.restate(b.Get(id), old, after[id][at], b.Files[s.Arrival].Arrived)
				}
			}
		}
		before = after
	}
}

// burnFromBalances fills in the months that no bank export covers: opening less closing cash, plus the money raised.
func (b *builder) burnFromBalances() {
	for _, closing := range b.parts[book.Cash] {
		h, month := closing.holder(), closing.Month
		opening, opens := b.part(book.Cash, h, month-1, closing.Scenario)
		known, isKnown := b.part(book.NetBurn, h, month, closing.Scenario)
		if !opens || opening.Partial || isKnown && !known.Partial || closing.kind != book.BalanceSheet ||
			opening.kind != closing.kind {
			continue
		}
		v := h.value(month, closing.Scenario, book.BalanceSheet)
		v.Formula, v.Amount = "opening cash - closing cash + money raised", opening.Amount-closing.Amount
		v.uses(b.Get(book.Cash), opening)
		v.uses(b.Get(book.Cash), closing)
		raised := 0.0
		for _, n := range b.Numbers {
			before, _ := n.At(month-1, v.Scenario)
			after, _ := n.At(month, v.Scenario)
			if n.class != book.Financing || before.Amount == after.Amount ||
				before.holder() != h && after.holder() != h {
				continue
			}
			raised += after.Amount - before.Amount
			for _, balance := range []Value{before, after} {
				if balance.Month != 0 {
					v.uses(n, balance)
				}
			}
		}
		v.Amount += raised
		v.note(closing.Notes...)
		v.note(said("Worked out from two balance sheets."))
		if raised != 0 {
			v.note(saidOf("Money raised", raised, h.currency, "Leaves out a change of %s in money raised or borrowed."))
		}
		b.setPart(book.NetBurn, v)
	}
}
