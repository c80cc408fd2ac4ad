package bank

import (
	"regexp"
	"slices"
	"strings"
)

// A Class says whether a transaction is part of burn.
type Class string

// The classes. The values are stored and public.
const (
	Operating Class = "operating"
	Financing Class = "financing" // money raised, borrowed or repaid
	Transfer  Class = "transfer"  // between the company's own accounts
)

// A Rule is a person's word on the transactions whose description holds a text.
type Rule struct {
	Text  string
	Class Class
}

// The least that a name alone can mark as an investment, and the step that such amounts come in. Both are cents.
const (
	leastInvestment = 5_000_00
	roundAmount     = 500_00
)

var (
	surelyRaised = regexp.MustCompile(`(?i)\b(safe (note|investment|financing|funding|proceeds|agreement|round)|` +
		`convertible|series [a-f]\b|(pre.?)?seed (round|funding|investment|financing)|bridge (round|note|financing)|` +
		`equity (financing|investment|funding|round)|capital (contribution|injection|increase|raise)|` +
		`share (subscription|capital|issue)|stock purchase|venture debt|line of credit|loan|drawdown|darlehen|` +
		`kapitalerhöhung|fundrais)`)
	likelyRaised = regexp.MustCompile(`(?i)\b(safe|invest(ment|or)s?|ventures?|angels?|capital|equity|financing|` +
		`funding|fund|seed|lp)\b`)
	earned = regexp.MustCompile(`(?i)\b(interest|dividends?|income|invoice|inv ?#?\d+|refund|fees?)\b`)
	repaid = regexp.MustCompile(`(?i)\b(loan|venture debt|line of credit|darlehen|principal (re)?payment)\b`)

	ownAccount = regexp.MustCompile(`(?i)\b(internal|own.account|inter.?account|book) (transfer|xfer)|` +
		`\b(transfer|xfer|tfr|trf)s? (to|from|between) (my |our |own |your |\w+ )?(sav(ings?)?|chk|checking|mma|` +
		`money market|treasury|reserve|brokerage|deposit|operating|payroll acc\w*|accounts)\b|\bsweep\b|umbuchung|` +
		`^(to|from) (savings|checking|treasury|reserve)\b`)
	moved = regexp.MustCompile(`(?i)transfer|xfer|\btfr\b|\btrf\b|savings|checking|treasury|thank you|autopay|übertrag`)
	// A processor's payouts are receipts from customers, though banks call them transfers.
	processor = regexp.MustCompile(`(?i)stripe|paypal|shopify|square|paddle|adyen|gocardless|braintree|payout`)
)

// Classify gives each entry its class. A person's rules come first, and of those the last.
func Classify(accounts []*Account, rules []Rule) {
	open := map[int64][]placed{} // the entries that may be one end of a transfer, by amount
	for _, a := range accounts {
		for i := range a.Entries {
			e := &a.Entries[i]
			ruled, byRule := ruleFor(e.Text, rules)
			e.Class = ruled
			if !byRule {
				e.Class = classOf(*e, a, accounts)
			}
			if !byRule && e.Class != Financing && len(accounts) > 1 && !processor.MatchString(e.Text) {
				open[e.Amount] = append(open[e.Amount], placed{a, e})
			}
		}
	}
	for amount, outs := range open {
		if amount < 0 {
			pair(outs, open[-amount])
		}
	}
}

type placed struct {
	account *Account
	*Entry
}

// pair marks what left one account and reached another within days, if either end speaks of a transfer.
func pair(outs, ins []placed) {
	const longest = 5 // days
	ins = slices.Clone(ins)
	for _, out := range outs {
		i := slices.IndexFunc(ins, func(in placed) bool {
			near := in.Day >= out.Day-1 && in.Day <= out.Day+longest
			return near && in.account != out.account && (moved.MatchString(in.Text) || moved.MatchString(out.Text))
		})
		if i >= 0 {
			out.Class, ins[i].Class = Transfer, Transfer
			ins = slices.Delete(ins, i, i+1)
		}
	}
}

func ruleFor(text string, rules []Rule) (Class, bool) {
	for _, rule := range slices.Backward(rules) {
		if strings.Contains(strings.ToLower(text), strings.ToLower(rule.Text)) {
			return rule.Class, true
		}
	}
	return "", false
}

func classOf(e Entry, own *Account, all []*Account) Class {
	isRound := e.Amount >= leastInvestment && e.Amount%roundAmount == 0
	switch {
	case !mayBeSpecial(e.Text) && !isRound:
		return Operating
	case e.Amount > 0 && (surelyRaised.MatchString(e.Text) || isRound && likelyRaised.MatchString(e.Text) || isSAFE(e)),
		e.Amount < 0 && repaid.MatchString(e.Text):
		if earned.MatchString(e.Text) {
			return Operating
		}
		return Financing
	case processor.MatchString(e.Text):
		return Operating
	case ownAccount.MatchString(e.Text), moved.MatchString(e.Text) && namesAnother(e.Text, own, all):
		return Transfer
	}
	return Operating
}

var endsInSAFE = regexp.MustCompile(`(?i)\bsafe\W*$|\b(post|pre).money\b`)

// isSAFE catches the wire from which a bank has taken its fee, so that it is no round amount.
func isSAFE(e Entry) bool { return e.Amount >= leastInvestment && endsInSAFE.MatchString(e.Text) }

// mayBeSpecial rules out most transactions without a pattern, which matters over years of them.
func mayBeSpecial(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(specialWords, func(word string) bool { return strings.Contains(text, word) })
}

var specialWords = strings.Fields("safe money convertible series seed bridge equity capital share stock debt credit " +
	"loan drawdown darlehen kapital fundrais principal transfer xfer tfr trf sweep umbuchung savings checking " +
	"treasury reserve übertrag")

func namesAnother(text string, own *Account, all []*Account) bool {
	return slices.ContainsFunc(all, func(a *Account) bool {
		return a != own && digits.MatchString(a.Name) && strings.Contains(text, a.Name)
	})
}
