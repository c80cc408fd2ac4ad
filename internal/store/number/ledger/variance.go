package ledger

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/text/grid"
)

// A Variance is an actual value beside its budget.
type Variance struct {
	// Number has the name and the unit. For a line it is the budget's.
	Number         *Number
	Actual, Budget Value
	// Accounts are the lines of the accounts that make up Actual, where they are not simply the budget's own.
	Accounts []*Number
}

// Amount returns actual less budget.
func (v Variance) Amount() float64 { return v.Number.round(v.Actual.Amount - v.Budget.Amount) }

// Share returns the variance as a percentage of the budget, if that means anything.
func (v Variance) Share() (float64, bool) {
	if v.Budget.Amount == 0 || v.Number.Unit == Percent {
		return 0, false
	}
	return 100 * v.Amount() / math.Abs(v.Budget.Amount), true
}

// Good reports whether the company did at least as well as it planned.
func (v Variance) Good() bool { return v.Amount() == 0 || v.Amount() > 0 != v.Number.IsCost() }

// Against returns a number's variance in a month. Two currencies are not compared.
func (n *Number) Against(month book.Month) (Variance, bool) {
	actual, hasActual := n.At(month, book.Actual)
	budget, hasBudget := n.At(month, book.Budget)
	return Variance{
			Number: n,
			Actual: actual,
			Budget: budget,
		}, hasActual && hasBudget &&
			actual.Currency == budget.Currency
}

// Variances returns a month's headline numbers against budget, and its lines of costs with the largest variance first.
func (l *Ledger) Variances(month book.Month) (headlines, lines []Variance) {
	for _, id := range []string{
		book.Revenue, book.CostOfSales, book.GrossProfit, book.GrossMargin, book.OperatingExpenses, book.NetIncome,
		book.NetBurn, book.Cash, book.MRR, book.Customers,
	} {
		if v, ok := l.Get(id).Against(month); ok {
			headlines = append(headlines, v)
		}
	}
	lines = l.lineVariances(month)
	slices.SortStableFunc(
		lines,
		func(a, b Variance) int { return cmp.Compare(math.Abs(b.Amount()), math.Abs(a.Amount())) },
	)
	return headlines, lines
}

// costLines returns the company's own lines of costs that have a value, without their totals.
func (l *Ledger) costLines(month book.Month, scenario book.Scenario) []*Number {
	return slices.DeleteFunc(slices.Clone(l.Numbers), func(n *Number) bool {
		v, has := n.At(month, scenario)
		return n.Group != Line || !n.IsCost() || n.total || !has || v.Entity != l.Entity
	})
}

// lineVariances gives each account to a line of the budget. What is left of either is compared as one line.
func (l *Ledger) lineVariances(month book.Month) (all []Variance) {
	planned, accounts := l.costLines(month, book.Budget), l.costLines(month, book.Actual)
	if len(planned) == 0 || len(accounts) == 0 {
		return nil
	}
	under := map[*Number][]*Number{}
	for _, account := range accounts {
		line := l.budgetLineOf(account, planned)
		under[line] = append(under[line], account)
	}
	var unmatched []*Number
	for _, line := range planned {
		if len(under[line]) == 0 {
			unmatched = append(unmatched, line)
			continue
		}
		v := Variance{Number: line, Actual: sumOf(under[line], month, book.Actual)}
		v.Budget, _ = line.At(month, book.Budget)
		if len(under[line]) > 1 || under[line][0] != line {
			v.Accounts = under[line]
		}
		all = append(all, v)
	}
	if len(unmatched)+len(under[nil]) > 0 {
		rest := &Number{Name: "Other costs", Unit: Money, Group: Line, class: book.Expense}
		if len(unmatched) > 0 {
			rest.Definition = "In the budget: " + strings.Join(namesOf(unmatched), ", ") + "."
		}
		for _, n := range slices.Concat(unmatched, under[nil]) {
			rest.Label = rest.Label.Join(n.Label)
		}
		v := Variance{rest, sumOf(under[nil], month, book.Actual), sumOf(unmatched, month, book.Budget), under[nil]}
		v.Actual.Currency = cmp.Or(v.Actual.Currency, v.Budget.Currency)
		v.Budget.Currency = cmp.Or(v.Budget.Currency, v.Actual.Currency)
		all = append(all, v)
	}
	return slices.DeleteFunc(all, func(v Variance) bool { return v.Actual.Currency != v.Budget.Currency })
}

func namesOf(numbers []*Number) []string {
	names := make([]string, len(numbers))
	for i, n := range numbers {
		names[i] = n.Name
	}
	return names
}

func sumOf(lines []*Number, month book.Month, scenario book.Scenario) Value {
	sum := Value{Month: month, Scenario: scenario, Formula: strings.Join(namesOf(lines), " + ")}
	for _, n := range lines {
		v, _ := n.At(month, scenario)
		if len(lines) == 1 {
			return v
		}
		sum.Amount, sum.Currency = n.round(sum.Amount+v.Amount), v.Currency
		sum.uses(n, v)
	}
	return sum
}

// budgetLineOf returns the line that an account belongs to, or nil: the one that a person mapped it to,
// its own, or the only one whose name is like its own or like that of a section around it.
func (l *Ledger) budgetLineOf(account *Number, planned []*Number) *Number {
	for _, m := range slices.Backward(l.mappings) {
		line := l.FindLine(m.Line, book.Budget)
		if slices.Contains(planned, line) && slices.ContainsFunc(m.Accounts, account.isUnder) {
			return line
		}
	}
	if slices.Contains(planned, account) {
		return account
	}
	for _, label := range slices.Backward(account.Path) {
		alike := slices.DeleteFunc(slices.Clone(planned), func(line *Number) bool {
			return !areAlike(wordsOf(lineName(label)), wordsOf(lineName(line.Path[len(line.Path)-1])))
		})
		if len(alike) == 1 {
			return alike[0]
		}
	}
	return nil
}

// isUnder reports whether a line has a name, or is in a section that has it.
func (n *Number) isUnder(name string) bool {
	wanted := strings.TrimPrefix(lineName(name), "total_")
	return name == n.ID || slices.ContainsFunc(n.Path, func(label string) bool { return lineName(label) == wanted })
}

// FindLine returns the line of costs that has an id or a label, and a value in a scenario, or nil.
func (l *Ledger) FindLine(name string, scenario book.Scenario) *Number {
	for _, n := range l.Numbers {
		isNamed := n.Group == Line &&
			(n.ID == name || n.ID == "line_"+lineName(name) || grid.Name(n.Name) == grid.Name(name))
		if isNamed && n.IsCost() && !n.total && len(n.In(scenario)) > 0 {
			return n
		}
	}
	return nil
}

// HasAccount reports whether the accounts have a line or a section of costs with a name.
func (l *Ledger) HasAccount(name string) bool {
	return slices.ContainsFunc(l.Numbers, func(n *Number) bool {
		return n.Group == Line && n.IsCost() && n.isUnder(name) && len(n.In(book.Actual)) > 0
	})
}

var (
	emptyWords = strings.Fields("and of the total expense cost other operating goods sold")
	sameWords  = map[string]string{
		"merchant": "payment", "processing": "payment", "wage": "payroll", "salarie": "payroll", "salary": "payroll",
		"personnel": "payroll", "staff": "payroll", "advertising": "marketing", "lease": "rent",
	}
)

func wordsOf(name string) (words []string) {
	for word := range strings.SplitSeq(name, "_") {
		word = strings.TrimSuffix(word, "s")
		if len(word) > 1 && !slices.Contains(emptyWords, word) {
			words = append(words, cmp.Or(sameWords[word], word))
		}
	}
	return words
}

// areAlike reports whether an account's name has all the words of a budget line's.
func areAlike(account, line []string) bool {
	return len(line) > 0 &&
		!slices.ContainsFunc(line, func(word string) bool { return !slices.Contains(account, word) })
}

// Aside returns what the line of other costs stands for in the budget. Any other number has none.
func (n *Number) Aside() string {
	if n.ID != "" {
		return ""
	}
	return n.Definition
}
