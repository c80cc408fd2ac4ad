// Package disclosure finds the figures and names in a short text, such as a search
// query, that its writer can have had only from a company's own material.
//
// It knows an amount in words, rounded, cut short, in another scale or with other separators.
// What is encoded cannot be compared, so it also finds whatever is neither words nor public.
package disclosure

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

// Material is what the writer had to go by.
type Material struct {
	// Company is what must not leave: documents, the profile, results worked out from them.
	Company string
	// Open is what may: the user's own words, and outside content.
	Open string
}

// A Vocabulary is the ordinary words, and pairs of words, of some public text. They are nobody's name.
type Vocabulary map[string]bool

// VocabularyOf returns the vocabulary of a text.
func VocabularyOf(text string) Vocabulary {
	known := Vocabulary{}
	previous := ""
	for _, word := range wordPattern.FindAllString(strings.ToLower(text), -1) {
		known[word] = true
		known[previous+" "+word] = true
		previous = word
	}
	return known
}

var wordPattern = regexp.MustCompile(`[\pL\pN]+`)

// Find returns the parts of the text that it has only from the company's material or,
// if there are none, those that could hide some. They are as the text writes them.
func Find(text string, from Material, ordinary Vocabulary) []string {
	found := append(figures(text, from), names(text, from, ordinary)...)
	for _, name := range names(reversed(text), from, ordinary) {
		found = append(found, reversed(name))
	}
	if len(found) == 0 {
		found = opaque(text, from.Open, ordinary)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func reversed(text string) string {
	letters := []rune(text)
	slices.Reverse(letters)
	return string(letters)
}

func figures(text string, from Material) (found []string) {
	amounts := slices.Concat(quantity.Amounts(text), grouped(text), scattered(text))
	if len(amounts) == 0 {
		return nil
	}
	company, open := quantity.Amounts(from.Company), quantity.Amounts(from.Open)
	for _, a := range amounts {
		if a.YearLike() || a.Spelled && a.Bare() && a.Float() <= 10 || a.Glued && len(a.Digits) <= len("2026") {
			continue
		}
		stated := func(in string) func(quantity.Amount) bool {
			return func(b quantity.Amount) bool {
				// "Top 10" and "14 months" both have a small number. Only the word after it tells them apart.
				return repeats(a, b) && (!small(a) || wordAfter(text, a) == wordAfter(in, b))
			}
		}
		isPartOfIt := func(earlier string) bool { return strings.Contains(earlier, text[a.Start:a.End]) }
		if slices.ContainsFunc(company, stated(from.Company)) && !slices.ContainsFunc(open, stated(from.Open)) &&
			!slices.ContainsFunc(found, isPartOfIt) {
			found = append(found, text[a.Start:a.End])
		}
	}
	return found
}

var digitGroups = regexp.MustCompile(`\d+(?:[ _'’.,/-]\d+)+`)

// grouped reads digits that any separator parts, such as "1_603_451", as one number.
func grouped(text string) (amounts []quantity.Amount) {
	const fewestDigits = 5
	for _, at := range digitGroups.FindAllStringIndex(text, -1) {
		written := text[at[0]:at[1]]
		a, ok := quantity.ParseAmount(digitsOf(written))
		if _, isDate := quantity.ParsePeriod(written); ok && !isDate && len(a.Digits) >= fewestDigits {
			a.Start, a.End = at[0], at[1]
			amounts = append(amounts, a)
		}
	}
	return amounts
}

// scattered reads all of a text's digits as one number, forwards and backwards, whatever stands between them.
func scattered(text string) (amounts []quantity.Amount) {
	const fewestSignificant = 4
	start, end := strings.IndexAny(text, "0123456789"), strings.LastIndexAny(text, "0123456789")+1
	for _, digits := range []string{digitsOf(text), reversed(digitsOf(text))} {
		a, ok := quantity.ParseAmount(strings.TrimLeft(digits, "0"))
		if ok && start >= 0 && len(digits) > fewestSignificant && len(significant(a)) >= fewestSignificant {
			a.Start, a.End = start, end
			amounts = append(amounts, a)
		}
	}
	return amounts
}

func small(a quantity.Amount) bool { return a.Bare() && a.Decimals() == 0 && a.Float() <= 100 }

func wordAfter(text string, a quantity.Amount) string {
	return strings.ToLower(wordPattern.FindString(text[a.End:min(len(text), a.End+40)]))
}

// repeats reports whether a gives b away: it has b's digits or value, or is b rounded either way to two digits or more.
func repeats(a, b quantity.Amount) bool {
	value, other := a.Value().Abs(), b.Value().Abs()
	digits := significant(a)
	if len(digits) < 2 || small(a) {
		return value.Equal(other)
	}
	// The zeros of "1,600,000" stand for digits that were dropped.
	written := digitsOf(a.Digits)
	step := a.Step().Shift(int32(len(written) - len(strings.TrimRight(written, "0"))))
	if a.Decimals() > 0 {
		step = a.Step()
	}
	isNear := func(to decimal.Decimal) bool { return value.Sub(to).Abs().LessThan(step) }
	// A statement may be in thousands, and say so only in its heading.
	mayBeThousands := b.Scale == 0 && b.Unit == "" && !small(b) && !b.YearLike()
	return digits == significant(b) || !b.YearLike() && isNear(other) || mayBeThousands && isNear(other.Shift(3))
}

// significant returns an amount's digits without separators, and without the zeros at either end.
func significant(a quantity.Amount) string { return strings.Trim(digitsOf(a.Digits), "0") }

func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

// names finds words that the company's material only ever writes with a capital, codes, and
// pairs of ordinary words that it capitalises, such as "Blue Harbor".
func names(text string, from Material, ordinary Vocabulary) (found []string) {
	open := VocabularyOf(from.Open)
	proper := properWords(from.Company)
	words := wordPattern.FindAllString(text, -1)
	secret := func(phrase string) bool {
		key := strings.ToLower(phrase)
		return proper[key] && !open[key] && !ordinary[key] && !ordinary[strings.TrimSuffix(key, "s")] && !ordinary[key+"s"]
	}
	for i, word := range words {
		switch {
		case secret(word):
			found = append(found, word)
		case i > 0 && !secret(words[i-1]) && secret(words[i-1]+" "+word):
			found = append(found, words[i-1]+" "+word)
		}
	}
	return found
}

// properWords maps each word of a text, and each pair that a space joins, to whether it is always written as a name.
func properWords(text string) map[string]bool {
	proper := map[string]bool{}
	note := func(phrase string, asName bool) {
		key := strings.ToLower(phrase)
		always, seen := proper[key]
		proper[key] = asName && (always || !seen)
	}
	previous, previousEnd := "", -1
	for _, at := range wordPattern.FindAllStringIndex(text, -1) {
		word := text[at[0]:at[1]]
		if !inAddress(text, at[0], at[1]) {
			note(word, (capitalised(word) && len(word) > 2 || isCode(word)) && !period.MatchString(word))
		}
		if at[0] == previousEnd+1 && previous != "" && text[previousEnd] == ' ' {
			note(previous+" "+word, capitalised(previous) && capitalised(word))
		}
		previous, previousEnd = word, at[1]
	}
	return proper
}

// inAddress reports whether a word is part of a file name or an address, where names lose their capitals.
func inAddress(text string, start, end int) bool {
	joined := func(mark, beyond int) bool {
		inside := beyond >= 0 && beyond < len(text)
		return inside && strings.ContainsRune("._@/-", rune(text[mark])) && text[beyond] > ' '
	}
	word := text[start:end]
	return !capitalised(word) && !isCode(word) && (joined(start-1, start-2) || joined(end, end+1))
}

func capitalised(word string) bool { return strings.IndexFunc(word, unicode.IsUpper) == 0 }

var period = regexp.MustCompile(`(?i)^(?:fy|cy|[qh][1-4])\d+$`)

// isCode reports whether a word mixes letters and digits, as an account number or a key does.
func isCode(word string) bool {
	const shortest = 6
	mixed := strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, unicode.IsLetter)
	return mixed && len(word) >= shortest
}
