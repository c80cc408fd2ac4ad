package disclosure

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

// mostCarried is how many characters a run may carry: enough for "Form 1099" or "SOC 2 Type 2", and too few for a salary.
const mostCarried = 4

// hump is a part of a word that starts with a capital and has a vowel.
const hump = `(?:\p{Lu}+\p{Ll}*[aeiouy]\p{Ll}*|[AEIOU]\p{Ll}+)`

var (
	// A token is Latin letters and digits, a word of another script, another numeral, or a stretch of signs.
	tokenPattern = regexp.MustCompile(`[\p{Latin}0-9]+|[^\P{L}\p{Latin}]+|\pN|[^\pL\pN\s]+`)
	// wordShape has capitals where words have them, as in "churn", "EBITDA", "iPaaS", "RevOps" and "PostgreSQL".
	wordShape = regexp.MustCompile(`^(?:\p{Lu}{0,8}\p{Ll}*|\p{Lu}?(?:\p{Ll}?|\p{Ll}*[aeiou]\p{Ll}*|\p{Ll}y\p{Ll}*)` + hump + `*\p{Lu}{0,4}s?)$`)
	numbered  = regexp.MustCompile(`^(\pL*)(\d+)(\pL*)$`)
	// standard is the number of a standard, as in "ISO 27001".
	standard   = regexp.MustCompile(`\b\p{Lu}{2,} ?\d{5}\b`)
	consonants = regexp.MustCompile(`(?i)^[b-df-hj-np-tv-xz]+$`)
	year       = regexp.MustCompile(`^(?:19|20)\d\d$`)
	thousands  = regexp.MustCompile(`,000\b`)
)

// opaque returns the runs of a text that are neither words nor dates, that the open
// text does not have, and that are long enough to carry a figure or a name in some encoding.
func opaque(text, open string, ordinary Vocabulary) (found []string) {
	given, lowerOpen := VocabularyOf(open), strings.ToLower(open)
	rest := withoutCommonplaces(text)
	var start, end, carried, letters int // single letters count apart, since "S&P 500 P/E" has some of each
	var digits []string
	endRun := func() {
		if max(carried, letters) > mostCarried && !strings.Contains(lowerOpen, strings.ToLower(text[start:end])) {
			found = append(found, text[start:end])
		}
		carried, letters = 0, 0
	}
	for _, at := range tokenPattern.FindAllStringIndex(rest, -1) {
		token := rest[at[0]:at[1]]
		key := strings.ToLower(token)
		n := carries(token)
		// Any text has the short pieces of which a longer value can be spelled.
		if n > 1 && len(token) > 3 && (given[key] || ordinary[key]) {
			n = 0
		}
		if n == 0 {
			if wordPattern.MatchString(token) {
				endRun()
			}
			continue
		}
		if carried+letters == 0 {
			start = at[0]
		}
		end = at[1]
		if len(token) == 1 && !isDigit(token) {
			letters++
		} else {
			carried += n
		}
		if isDigit(token) {
			digits = append(digits, token)
		}
	}
	endRun()
	if len(found) == 0 && len(digits) > mostCarried && !strings.Contains(lowerOpen, strings.Join(digits, " ")) {
		return []string{strings.Join(digits, " ")} // words stand between them
	}
	return found
}

// withoutCommonplaces blanks out dates, standards and the zeros of round numbers, and leaves the rest in its place.
func withoutCommonplaces(text string) string {
	word := func(match string) string { return " an" + strings.Repeat(" ", len(match)-len(" an")) }
	for _, p := range quantity.Periods(text) {
		if p.End-p.Start >= len("2026") {
			text = text[:p.Start] + word(text[p.Start:p.End]) + text[p.End:]
		}
	}
	return thousands.ReplaceAllString(standard.ReplaceAllStringFunc(text, word), "    ")
}

// carries returns how many of a token's characters could stand for something. A word has none.
func carries(token string) int {
	const longestWord = 30
	length := utf8.RuneCountInString(token)
	parts := numbered.FindStringSubmatch(token)
	switch {
	case !wordPattern.MatchString(token):
		return max(0, length-2) // a quote and a bracket may meet
	case length == 1 && len(token) < 3, isDigit(token), len(token) == 2 && consonants.MatchString(token):
		return 1
	case year.MatchString(token):
		return 0
	case parts != nil && parts[2] != token && length <= mostCarried: // a short code, such as "409A"
		return min(2, len(parts[2]))
	case parts != nil && (parts[1] == "" || parts[3] == "") && wordShape.MatchString(parts[1]+parts[3]):
		digits, letters := max(1, len(strings.TrimRight(parts[2], "0"))), parts[1]+parts[3]
		if len(letters) <= 2 || consonants.MatchString(letters) || strings.Trim(letters, "abcdefABCDEF") == "" {
			return digits + len(letters)
		}
		return digits
	case token[0] >= utf8.RuneSelf && !strings.ContainsAny(token, "0123456789"), length <= longestWord && wordShape.MatchString(token):
		return 0
	}
	return length
}

var digitPattern = regexp.MustCompile(`(?i)^(?:\pN|zero|one|two|three|four|five|six|seven|eight|nine)$`)

func isDigit(token string) bool { return digitPattern.MatchString(token) }
