package recognise

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/store/number/book"
)

// A statement is a table with months across, while its lines are given their meanings.
type statement struct {
	rows []row
	// at has the row of each number that a line gives.
	at      map[string]int
	numbers map[string][]book.Figure
}

func newStatement(rows []row) *statement {
	s := &statement{rows: rows, at: map[string]int{}, numbers: map[string][]book.Figure{}}
	for id := range labels {
		if i := s.find(id); i != absent {
			s.at[id], s.numbers[id] = i, rows[i].Figures
		}
	}
	return s
}

// isStatement tells a statement from a table of customers, which may end in a total of revenue.
func isStatement(rows []row) bool {
	return len(rows) <= maxLines && newStatement(rows).hasAny(book.GrossProfit, book.OperatingExpenses, book.NetIncome)
}

func (s *statement) hasAny(ids ...string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return s.numbers[id] != nil })
}

var (
	otherSection = regexp.MustCompile(`^(other_|non_operating|deferred)`)
	costSection  = regexp.MustCompile(`expenses|costs?(_|$)|opex|overheads|cogs|headcount`)
)

// find returns the row that gives a number: a total before a detail, then the
// outermost, and then the one with the best name. "Sales" under Expenses is not revenue.
func (s *statement) find(id string) int {
	best, bestRank := absent, []int{}
	for i, r := range s.rows {
		name := slices.Index(labels[id], r.key)
		if name < 0 || r.Unit == "%" || id == book.GrossProfit && isFractions(r.Figures) {
			continue
		}
		if r.key == operatingIncome && (i == 0 || !slices.Contains(keysOf(s.rows[i-1].Path), "operating_income")) {
			continue
		}
		misplaced := slices.ContainsFunc(r.Path[:len(r.Path)-1], func(section string) bool {
			key := keyOf(section)
			isCost := costSection.MatchString(key) && !strings.Contains(key, "income")
			return id != book.NetIncome && otherSection.MatchString(key) || id == book.Revenue && isCost
		})
		rank := []int{1, len(r.Path), name}
		if strings.HasPrefix(r.key, "total_") || strings.HasPrefix(r.key, "net_") {
			rank[0] = 0
		}
		if strings.HasSuffix(r.key, "revenue_from_operations") { // India's Total income has other income in it
			rank = []int{-1, name}
		}
		if id == book.Cash || id == book.MRR || id == book.Customers {
			rank = []int{name}
		}
		if !misplaced && (best == absent || slices.Compare(rank, bestRank) < 0) {
			best, bestRank = i, rank
		}
	}
	return best
}

func isFractions(figures []book.Figure) bool {
	return !slices.ContainsFunc(figures, func(f book.Figure) bool { return math.Abs(f.Amount) > 1 })
}

func (l *list) readStatement(rows []row) {
	s := newStatement(rows)
	kind := book.ProfitAndLoss
	if l.Caption.Balances || s.isBalanceSheet() {
		kind = book.BalanceSheet
		s.readBalances()
	} else {
		s.readResults()
		s.readCashFlow()
		s.readRecurring()
		isReport := statementTitle.MatchString(l.Caption.Report) || s.standsBesideBudget()
		if s.isPlan() || !isReport && planTitle.MatchString(l.about()) {
			kind = book.Model
		}
	}
	delete(s.numbers, operatingResult)
	delete(s.numbers, netCashFlow)
	// A cash flow statement begins with net income, and a list of costs ends with their total.
	onlyOne := len(s.numbers) == 1 && kind == book.ProfitAndLoss && !statementTitle.MatchString(l.Caption.Report)
	if len(s.numbers) == 0 && kind != book.BalanceSheet || onlyOne && !s.hasAny(book.Revenue, book.MRR, book.Cash) {
		return
	}
	found := book.Statement{Kind: kind, Entity: keep(l.Caption.Entity), Numbers: s.numbers}
	found.Currency = string(l.Caption.Currency)
	for _, r := range s.rows {
		found.Lines = append(found.Lines, r.Line)
		found.Currency = cmp.Or(found.Currency, r.currency)
	}
	for _, mismatch := range l.Mismatches {
		l.note("%s", mismatch)
	}
	dropEmptyMonths(&found)
	if first, _ := found.Months(); first != 0 {
		l.content.Statements = append(l.content.Statements, found)
	}
}

func (l *list) about() string {
	return strings.ReplaceAll(l.Name, "_", " ") + " " + l.sheet.Name + " " + l.Titles
}

func (s *statement) isBalanceSheet() bool {
	has := func(key string) bool {
		return slices.ContainsFunc(s.rows, func(r row) bool { return strings.HasPrefix(r.key, key) })
	}
	return has("total_assets") && !s.hasAny(book.Revenue) && (has("total_liabilities") || has("net_assets"))
}

// isPlan reports whether the file calls some of its figures a budget or a forecast, and none of them actual.
func (s *statement) isPlan() bool {
	planned, actual := false, false
	for _, r := range s.rows {
		for _, f := range r.Figures {
			actual = actual || f.Scenario == string(book.Actual) || f.Scenario == ""
			planned = planned || f.Scenario != "" && f.Scenario != string(book.Actual)
		}
	}
	return planned && !actual
}

// standsBesideBudget reports whether a month has both a column headed Budget and a plain one, which is the actual.
func (s *statement) standsBesideBudget() bool {
	figures := s.rows[0].Figures
	return slices.ContainsFunc(figures, func(f book.Figure) bool {
		return f.Scenario == "" && indexOf(figures, slot{f.Month, string(book.Budget)}) >= 0
	})
}

var (
	bankSection = regexp.MustCompile(
		`^(bank|bank_accounts|checking_savings|cash_at_bank_and_in_hand|cash_and_cash_equivalents?)$`,
	)
	bankLine    = regexp.MustCompile(`(^|_)(checking|savings|bank|cash|money_market)(_|$)`)
	owedSection = regexp.MustCompile(`liabilit|equity|capital|creditors`)
)

// readBalances keeps cash, and marks the lines of money raised. Net income in a balance sheet is the year's so far.
func (s *statement) readBalances() {
	cash := s.numbers[book.Cash]
	var inSection, named []book.Figure
	for i, r := range s.rows {
		sections := keysOf(r.Path[:len(r.Path)-1])
		owed := slices.ContainsFunc(sections, owedSection.MatchString)
		switch {
		case r.Total:
		case owed && raisedBalance.MatchString(strings.Join(keysOf(r.Path), "_")) && !strings.Contains(r.key, "interest"):
			s.rows[i].Class = book.Financing
		case !owed && slices.ContainsFunc(sections, bankSection.MatchString):
			inSection = combine(inSection, r.Figures, 1)
		case !owed && bankLine.MatchString(r.key):
			named = combine(named, r.Figures, 1)
		}
	}
	isWhole := cash != nil &&
		(s.rows[s.at[book.Cash]].Total || inSection == nil && s.rows[s.at[book.Cash]].key != "cash")
	if !isWhole && inSection != nil {
		cash = inSection
	} else if !isWhole && named != nil {
		cash = named
	}
	clear(s.numbers)
	if cash != nil {
		s.numbers[book.Cash] = cash
	}
}

func keysOf(path []string) []string {
	keys := make([]string, len(path))
	for i, label := range path {
		keys[i] = keyOf(label)
	}
	return keys
}

// readResults settles the numbers of a profit and loss, and which of them each line is a part of.
func (s *statement) readResults() {
	n := s.numbers
	s.classify(book.Revenue, book.Income, absent)
	afterRevenue := s.rowOf(book.Revenue)
	s.classify(book.CostOfSales, book.DirectCost, afterRevenue)
	gross := s.rowOf(book.GrossProfit)
	if n[book.CostOfSales] == nil && afterRevenue != absent && gross > afterRevenue {
		s.setClass(afterRevenue+1, gross, book.DirectCost)
		n[book.CostOfSales] = combine(n[book.Revenue], n[book.GrossProfit], -1)
	}
	afterGross := max(afterRevenue, s.rowOf(book.CostOfSales), s.rowOf(book.GrossProfit))
	s.classify(book.OperatingExpenses, book.Expense, afterGross)
	result := s.rowOf(operatingResult)
	if n[book.OperatingExpenses] == nil && n[book.GrossProfit] != nil && result > afterGross {
		s.setClass(afterGross+1, result, book.Expense)
		n[book.OperatingExpenses] = combine(n[book.GrossProfit], n[operatingResult], -1)
	}
	for id, class := range map[string]book.Class{book.CostOfSales: book.DirectCost, book.OperatingExpenses: book.Expense} {
		if sumOf(n[id]) < 0 {
			n[id] = scaled(n[id], -1)
			s.negateClass(class)
		}
	}
	if n[book.Revenue] == nil {
		return
	}
	// In a statement of one step, the total of expenses includes the cost of sales.
	afterAll := combine(n[book.Revenue], n[book.OperatingExpenses], -1)
	if sumOf(n[book.CostOfSales]) != 0 && (agree(afterAll, n[operatingResult]) || agree(afterAll, n[book.NetIncome])) {
		n[book.OperatingExpenses] = combine(n[book.OperatingExpenses], n[book.CostOfSales], -1)
	}
	if n[book.GrossProfit] == nil && n[book.CostOfSales] != nil {
		n[book.GrossProfit] = combine(n[book.Revenue], n[book.CostOfSales], -1)
	}
	// Accounting programs print no gross profit for a company that has no cost of sales.
	isReport := s.rowOf(book.Revenue) != absent && s.rows[s.at[book.Revenue]].key == "total_income"
	if n[book.GrossProfit] == nil && n[book.NetIncome] != nil && isReport {
		n[book.GrossProfit] = n[book.Revenue]
	}
	isLoss := s.rowOf(book.NetIncome) != absent && s.rows[s.at[book.NetIncome]].key == "net_loss"
	if isLoss && sumOf(n[book.NetIncome]) > 0 && sumOf(afterAll) < sumOf(n[book.CostOfSales]) {
		n[book.NetIncome] = scaled(n[book.NetIncome], -1)
	}
}

func (s *statement) rowOf(id string) int {
	if i, found := s.at[id]; found {
		return i
	}
	return absent
}

// classify gives a class to the lines that make up a number: those of a section with its name, or else those
// between a row and its own. Where the section has no total, the number is the sum of its lines.
func (s *statement) classify(id string, class book.Class, after int) {
	var sum []book.Figure
	inSection := false
	for i, r := range s.rows {
		sections := keysOf(r.Path[:len(r.Path)-1])
		isNamed := func(key string) bool {
			return slices.Contains(labels[id], key) || slices.Contains(labels[id], "total_"+key)
		}
		at := slices.IndexFunc(sections, isNamed)
		if at < 0 || r.Class != "" || r.Unit != "" ||
			id == book.Revenue && at > 0 && !strings.Contains(sections[0], "income") {
			continue
		}
		if i == s.rowOf(id) && !r.Total { // one account of several, with the section's own name
			delete(s.at, id)
		}
		if _, isResult := s.numberAt(i); !isResult {
			s.rows[i].Class, inSection = class, true
		}
		if !r.Total {
			sum = combine(sum, r.Figures, 1)
		}
	}
	switch own := s.rowOf(id); {
	case own == absent && sum != nil:
		s.numbers[id] = sum
	case own != absent && !inSection && after != absent:
		s.setClass(after+1, own, class)
	}
}

func (s *statement) numberAt(row int) (string, bool) {
	for id, i := range s.at {
		if i == row {
			return id, true
		}
	}
	return "", false
}

// setClass gives a class to the lines of money from one row up to another.
func (s *statement) setClass(from, to int, class book.Class) {
	for i := from; i < to; i++ {
		if _, isResult := s.numberAt(i); !isResult && s.rows[i].Class == "" && s.rows[i].Unit == "" {
			s.rows[i].Class = class
		}
	}
}

func (s *statement) negateClass(class book.Class) {
	for i, r := range s.rows {
		if r.Class == class {
			s.rows[i].Figures = scaled(r.Figures, -1)
		}
	}
}

// readCashFlow works out a model's burn: the fall in its cash, leaving out the money that it raises.
func (s *statement) readCashFlow() {
	n := s.numbers
	var raised []book.Figure
	if i := slices.IndexFunc(
		s.rows,
		func(r row) bool { return r.Class == "" && raisedFlow.MatchString(r.key) },
	); i >= 0 {
		raised = s.rows[i].Figures
	}
	change := changesOf(n[book.Cash])
	switch {
	case n[book.NetBurn] != nil && agree(change, n[book.NetBurn]),
		sumOf(n[book.NetBurn]) < 0 && sumOf(n[book.NetIncome]) < 0:
		n[book.NetBurn] = scaled(n[book.NetBurn], -1) // it is written as a flow, with money out negative
	case n[book.NetBurn] != nil:
	case n[netCashFlow] != nil && raised != nil && !agree(change, n[netCashFlow]) && change != nil:
		n[book.NetBurn] = scaled(n[netCashFlow], -1) // the money raised comes in below it
	case n[netCashFlow] != nil:
		n[book.NetBurn] = combine(scaled(n[netCashFlow], -1), raised, 1)
	case change != nil:
		known := func(f book.Figure) bool { return f.Month >= change[0].Month }
		n[book.NetBurn] = slices.DeleteFunc(
			combine(scaled(change, -1), raised, 1),
			func(f book.Figure) bool { return !known(f) },
		)
	}
}

func (s *statement) readRecurring() {
	n := s.numbers
	if n[book.MRR] == nil && n[book.ARR] != nil {
		n[book.MRR] = scaled(n[book.ARR], 1.0/12)
	}
	delete(n, book.ARR)
	for _, id := range []string{book.MRRContraction, book.MRRChurn} {
		if sumOf(n[id]) > 0 {
			n[id] = scaled(n[id], -1)
		}
	}
}

// dropEmptyMonths leaves out the months in which every line is zero, as those still to come are in a year's report.
func dropEmptyMonths(s *book.Statement) {
	used := map[slot]bool{}
	for _, line := range s.Lines {
		for _, f := range line.Figures {
			used[slotOf(f)] = used[slotOf(f)] || f.Amount != 0
		}
	}
	inUse := func(figures []book.Figure) []book.Figure {
		return slices.DeleteFunc(slices.Clone(figures), func(f book.Figure) bool { return !used[slotOf(f)] })
	}
	for i := range s.Lines {
		s.Lines[i].Figures = inUse(s.Lines[i].Figures)
	}
	for id, figures := range s.Numbers {
		s.Numbers[id] = inUse(figures)
	}
}
