package mention

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

var durations = map[string]string{
	"minute": "minute", "minutes": "minute", "min": "minute", "mins": "minute", "hour": "hour", "hours": "hour",
	"day": "day", "days": "day", "week": "week", "weeks": "week", "month": "month", "months": "month",
	"quarters": "quarter", "year": "year", "years": "year",
}

var rates = map[string]string{
	"day": "day", "daily": "day", "week": "week", "weekly": "week", "month": "month", "mo": "month", "monthly": "month",
	"quarter": "quarter", "quarterly": "quarter",
	"year": "year", "yr": "year", "annum": "year", "annually": "year", "annual": "year", "yearly": "year",
}

var (
	hundredths     = term.SetOf(`cent cents pence`)
	perWords       = term.SetOf(`a per each every /`)
	durationKinds  = term.SetOf(`business working calendar more full consecutive`)
	notAfterRate   = term.SetOf(`earlier ago before later report reports meeting recurring filing results review`)
	adjectivalRate = term.SetOf(`monthly annual yearly weekly annually`)
)

// readUnits reads "days" and "a month" after a number, and "monthly" before it.
func (m *Mention) readUnits(c clause) {
	rest := c.sentence[c.at+1:]
	if m.Unit == "" && m.Currency == "" && hundredths[rest.word(0)] {
		m.Value, m.Step = m.Value/100, m.Step/100
		return
	}
	if m.Unit == "" && m.Currency == "" && m.Step < 1 && rest.word(0) == "times" {
		m.Unit = "x"
	}
	k := 0
	for durationKinds[rest.word(k)] {
		k++
	}
	if m.Unit == "" && m.Currency == "" {
		m.Unit = durations[rest.word(k)]
	}
	if m.Unit == "" && m.Currency == "" {
		for i := 0; i < min(3, len(rest)) && m.Counts == "" && rest[i:i+1].countTerms() > 0; i++ {
			if word := rest.word(i); isPlural(word) || m.Value == 1 {
				m.Counts = word
			}
		}
	}
	trail := c.trail()
	for i := range min(len(trail), 4) {
		word := trail.word(i)
		isRate := perWords[trail.word(i-1)] || i == 0 && adjectivalRate[word]
		if m.Per == "" && isRate && !notAfterRate[trail.word(i+1)] {
			m.Per = rates[word]
		}
	}
	lead := c.lead()
	mayBeRate := m.Per == "" && (m.Currency != "" || m.Unit == "%")
	if at := lead.index(adjectivalRate); mayBeRate && at >= 0 && !notAfterRate[lead.word(at+1)] {
		m.Per = rates[lead.word(at)]
	}
}

const currencySign = `(?:[A-Z]{0,3}[$€£¥₹]|\b(?:[A-Z]{3}|RM|Rs\.?))`

var (
	scaleWord = regexp.MustCompile(`(?i)(?:\b(?:in|of|dollars|usd|eur|gbp)|[$€£¥₹(,|]|^)` +
		`\s*(?:[a-z]{0,3}[$€£¥₹]? ?)??(thousands?|millions?|billions?|lakhs?|crores?)\b`)
	scaleLetter = regexp.MustCompile(currencySign + ` ?['’‘]?(000s?|[kKmM]|mn|MM|[bB]n)\b(?:[^,.\d]|$)` +
		`|['’‘(](000)['’]?s?\b(?:[^,.\d]|$)`)
)

// scalesIn returns the powers of ten that a text states for other numbers, as "(in thousands)" and "£m" do.
func scalesIn(text string) (scales []int) {
	add := func(word string) {
		scale := quantity.ScaleOf(word)
		if strings.HasPrefix(word, "000") {
			scale = 3
		}
		if scale > 0 && !slices.Contains(scales, scale) {
			scales = append(scales, scale)
		}
	}
	// Only the neighbourhood of a clue is searched, which is far quicker than the patterns.
	near := func(i int) string { return text[max(0, i-16):min(len(text), i+10)] }
	for i := 0; i < len(text); i++ {
		rest := text[i:]
		switch b := text[i] | 0x20; {
		case b == 'l' && hasFoldedPrefix(rest, "llion"), b == 'u' && hasFoldedPrefix(rest, "usand"),
			b == 'l' && hasFoldedPrefix(rest, "lakh"), b == 'c' && hasFoldedPrefix(rest, "crore"):
			if m := scaleWord.FindStringSubmatch(near(i)); m != nil && !followsNumber(text, i) {
				add(m[1])
			}
		case isScaleLetter(text, i):
			if m := scaleLetter.FindStringSubmatch(text[max(0, i-8):min(len(text), i+6)]); m != nil {
				add(m[1] + m[2])
			}
		}
	}
	return scales
}

func hasFoldedPrefix(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// followsNumber reports whether the word at a position comes right after a number, and so is that number's own scale.
func followsNumber(text string, i int) bool {
	for i > 0 && isWordByte(text[i-1]) && !isDigit(text[i-1]) {
		i--
	}
	before := strings.TrimRight(text[:i], " \n)")
	if before == "" || !isDigit(before[len(before)-1]) {
		return false
	}
	return quantity.YearOf(before[strings.LastIndexAny(before, " \n|")+1:]) == 0
}

// isScaleLetter reports whether "000", "m" or "bn" may start at a position as a word of its own.
func isScaleLetter(text string, i int) bool {
	if i == 0 || isDigit(text[i-1]) || text[i-1] == ',' || text[i-1] == '.' || text[i-1] >= 'a' && text[i-1] <= 'z' {
		return false
	}
	if strings.HasPrefix(text[i:], "000") {
		return true
	}
	end := i
	for end < len(text) && end < i+3 && isWordByte(text[end]) {
		end++
	}
	return end-i <= 2 && quantity.ScaleOf(text[i:end]) > 0
}

var currencyWord = regexp.MustCompile(`[A-Z]{0,3}[$€£¥₹]|\b[A-Z]{3}\b`)

// currencyIn returns the one currency that a heading names.
func currencyIn(text string) (currency quantity.Currency) {
	if !strings.ContainsAny(text, "$€£¥₹") && !hasCapitals(text) {
		return ""
	}
	isShouted := strings.ToUpper(text) == text && len(strings.Fields(text)) > 2 // "ALL OTHER COSTS" is not in lek
	for _, word := range currencyWord.FindAllString(text, -1) {
		found := quantity.CurrencyOf(word)
		if found == "" || isShouted && isWordByte(word[len(word)-1]) {
			continue
		}
		if !currency.Agrees(found) {
			return ""
		}
		currency = found
	}
	return currency
}

func hasCapitals(text string) bool {
	run := 0
	for i := 0; i < len(text) && run < 3; i++ {
		run++
		if text[i] < 'A' || text[i] > 'Z' {
			run = 0
		}
	}
	return run == 3
}
