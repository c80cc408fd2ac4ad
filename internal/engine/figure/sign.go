package figure

import (
	"slices"
	"strings"
	"unicode"
)

// A sign is what a text says of an amount's direction: 1, -1, or 0 for nothing.
// The two are kept apart because a loss can rise and a profit can fall. An amount
// with neither matches both, since one text writes a cost as (500) and the next as 500.
type sign struct {
	result int // a profit or a loss
	change int // a rise or a fall
}

const (
	profits  = " profit profits surplus earnings ebitda ebit income positive "
	losses   = " loss losses deficit negative minus "
	balances = " cash flow balance margin " // above zero, unless their sentence says otherwise
	outflows = " used use burn burned burnt spent spend paid pay outflow lost lose short shortfall overdrawn "
	rises    = " rose rise rises risen grew grow grows grown growth increase increased increases up "
	falls    = " fell fall falls fallen shrank declined decline declines decrease decreased decreases dropped drop drops down "
	hedges   = " about around roughly approximately nearly almost just only some another "
	// Words that may stand between an amount and its name, as in "profit for the year came to".
	links = " of is was were be will would a an the at to for in came reached stood totalled totaled year quarter month this last q h fy " + hedges + months
)

// contradicts reports whether a figure has a fact's digits and the opposite sign.
func (c *claim) contradicts(f *fact) bool {
	if c.sign == (sign{}) {
		return false
	}
	var theirs sign
	if !f.from.computed {
		theirs = signOf(f.from.text, f.number)
	} else if f.minus {
		theirs = minusSign(c.percent)
	}
	return c.sign.result*theirs.result < 0 || c.sign.change*theirs.change < 0
}

// minusSign is what a minus says. Only in a percentage is it surely a fall: -500 may be a cost that rose.
func minusSign(percent bool) sign {
	if percent {
		return sign{-1, -1}
	}
	return sign{result: -1}
}

func signOf(text string, n number) sign {
	from, to := sentenceAround(text, n)
	before, after := text[from:n.start], text[n.end:to]
	label, _, inRow := strings.Cut(strings.TrimLeft(before, "| "), "|")
	// In prose, "($4M)" and "(12%)" are asides.
	bracketed := strings.HasSuffix(before, "(") && strings.HasPrefix(after, ")") && (inRow || n.bare())
	if bracketed || hasMinus(text, n) {
		return minusSign(n.percent)
	}
	words := wordsOf(sinceLastAmount(before))
	s := sign{change: changeBefore(words)}
	if strings.HasSuffix(before, "+") && !isDigit(before, len(before)-2) {
		s.change = 1
	}
	if inRow {
		s.result = resultOf(wordsOf(unbracketed(label)))
		return s
	}
	if next := wordAfter(after, 0); s.change == 0 && among(next, " increase rise growth decrease decline drop fall ") {
		s.change = direction(next, rises, falls)
	}
	if s.change == 0 {
		s.result = resultInProse(words, wordsOf(after[:strings.IndexAny(after+",", ",;:()0123456789")]))
	}
	return s
}

// sinceLastAmount drops the words that belong to an earlier figure: in "rose 5% to $2M", only "to" is about $2M.
func sinceLastAmount(before string) string {
	numbers := scan(before)
	for _, number := range slices.Backward(numbers) {
		if !isLabel(before, number) {
			return before[number.end:]
		}
	}
	return before
}

// hasMinus reports whether a number is written as -5, $-5, –5, $(5) or (5)%.
func hasMinus(text string, n number) bool {
	if n.spelled {
		return false
	}
	head, _, _ := strings.Cut(text[n.start:n.end], n.digits)
	if rest, dashed := strings.CutSuffix(text[:n.start], "–"); dashed && (rest == "" || strings.ContainsAny(rest[len(rest)-1:], " |(*")) {
		return true
	}
	return strings.ContainsAny(head, "-−(") && !strings.Contains(head, "- ")
}

// changeBefore reads "rose 5%" and "a fall of 5%". What follows "rose to" is a level, not a change.
func changeBefore(words []string) int {
	for _, word := range slices.Backward(words) {
		if !among(word, " by of "+hedges) {
			return direction(word, rises, falls)
		}
	}
	return 0
}

// resultInProse reads "a $5M loss", "a loss of $5M" and "profit fell to $5M".
func resultInProse(before, after []string) int {
	if len(after) > 1 && among(after[0], " net operating ") {
		after = after[1:]
	}
	if len(after) > 0 && among(after[0], " profit surplus loss deficit ") {
		return direction(after[0], profits, losses)
	}
	i := len(before) - 1
	for i >= 0 && (among(before[i], links) || among(before[i], rises+falls) && i+1 < len(before) && before[i+1] == "to") {
		i--
	}
	if i < 0 {
		return 0
	}
	if among(before[i], losses) {
		return -1
	}
	for _, word := range append(before[max(0, i-4):i:i], after[:min(len(after), 3)]...) {
		if among(word, losses+outflows) {
			return 0 // "we used cash of", "negative EBITDA of"
		}
	}
	return direction(before[i], profits+balances, "")
}

// resultOf reads a row's label, which must name a profit or a loss and not both.
func resultOf(words []string) int {
	found := 0
	for i, word := range words {
		way := direction(word, profits, losses)
		if word == "income" && (i == 0 || !among(words[i-1], " net operating ")) {
			continue // "Income tax" is a cost
		}
		if way*found < 0 {
			return 0
		} else if way != 0 {
			found = way
		}
	}
	return found
}

func direction(word, up, down string) int {
	switch {
	case among(word, up):
		return 1
	case among(word, down):
		return -1
	}
	return 0
}

// unbracketed leaves "Net income" of "Net income (loss)", which is what an amount without brackets is.
func unbracketed(label string) string {
	head, rest, _ := strings.Cut(label, "(")
	_, tail, _ := strings.Cut(rest, ")")
	return head + " " + tail
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
}
