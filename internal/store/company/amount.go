package company

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// An Amount is a number found in a person's words, such as "$1.2M" or "1,2 Mio".
type Amount struct {
	Value    float64
	Currency string // ISO code; empty if none was written
	Scaled   bool   // written with k, million or the like
	// Unclear marks digits that can be read in two ways, or in none. "1,250M" is
	// a thousand times more in Boston than in Berlin.
	Unclear    bool
	Start, End int // in the text
}

const currencyPattern = `(?:US|CA|AU|NZ|C|A|R)\$|[$€£¥₹]|(?:usd|eur|gbp|chf|cad|aud|nzd|jpy|inr|sek|nok|dkk|pln|brl|euros?|dollars?|pounds)`

var amountPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:(` + currencyPattern + `) ?|\b|\B\.)` +
		`(\d{1,3}(?:[ \x{a0}\x{202f}'’_]\d{3})+(?:[.,]\d+)?\b|\d+(?:[.,]\d+)*|\.\d+)` +
		`(?:[ \x{a0}]?(k|thousand|grand|tsd|tausend|lakhs?|crores?|mm|mn|mio|mill?|millions?|millionen|m|bn|billions?|mrd|milliarden?|b)\b\.?)?` +
		`(?:[ \x{a0}]?([$€£¥₹]\B|(?:` + currencyPattern + `)\b))?`)
})

// FindAmounts returns every number in the text, in order.
func FindAmounts(text string) []Amount {
	var found []Amount
	for _, at := range amountPattern().FindAllStringSubmatchIndex(text, -1) {
		group := func(i int) string { return text[max(at[2*i], 0):max(at[2*i+1], 0)] }
		a := Amount{Start: at[0], End: at[1], Scaled: group(3) != "", Currency: currencyCode(cmp.Or(group(1), group(4)))}
		digits := group(2)
		if text[a.Start] == '.' && digits[0] != '.' {
			digits = "." + digits
		}
		power := scalePower(group(3))
		plain, sure := plainDigits(digits, power)
		value, err := strconv.ParseFloat(plain+"e"+strconv.Itoa(power), 64)
		a.Value, a.Unclear = value, !sure || err != nil
		found = append(found, a)
	}
	return found
}

func scalePower(word string) int {
	switch word = strings.TrimSuffix(strings.ToLower(word), "s"); word {
	case "":
		return 0
	case "k", "thousand", "grand", "tsd", "tausend":
		return 3
	case "lakh":
		return 5
	case "crore":
		return 7
	case "b", "bn", "billion", "mrd", "milliarde", "milliarden":
		return 9
	default:
		return 6
	}
}

func currencyCode(sign string) string {
	sign = strings.ToUpper(sign)
	for _, names := range []string{"USD $ US$ DOLLAR DOLLARS", "EUR € EURO EUROS", "GBP £ POUNDS", "JPY ¥", "INR ₹", "CAD C$ CA$", "AUD A$ AU$", "NZD NZ$", "BRL R$"} {
		if strings.Contains(names+" ", " "+sign+" ") {
			return names[:3]
		}
	}
	return sign
}

var groupedPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[1-9]\d{0,2}(?:[.,]\d{2,3})*[.,]\d{3}$`)
})

// plainDigits rewrites digits with any country's separators for strconv, and
// reports whether there is only one way to read them.
func plainDigits(digits string, power int) (string, bool) {
	digits = strings.NewReplacer(" ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "", "_", "").Replace(digits)
	last := strings.LastIndexAny(digits, ".,")
	if last < 0 {
		return digits, true
	}
	join := strings.NewReplacer(".", "", ",", "").Replace
	whole, fraction := digits[:last], digits[last+1:]
	switch grouped := groupedPattern().MatchString(digits); {
	case strings.Contains(whole, digits[last:last+1]): // 1,200,000
		return join(digits), grouped
	case strings.ContainsAny(whole, ".,"): // 1.200,50
		return join(whole) + "." + fraction, groupedPattern().MatchString(whole)
	case !grouped: // 1,2
		return whole + "." + fraction, true
	case power == 0: // 40,000 or 40.000: money has no third decimal
		return join(digits), true
	case power == 3: // 1,250k is usual and 1.250k is not
		return join(digits), digits[last] == ','
	default: // 1.250M is usual and 1,250M is not
		return whole + "." + fraction, digits[last] == '.'
	}
}

// Period returns the months that words such as "a month" or "p.a." stand for, or 0 if they name no period.
func Period(words string) float64 {
	match := periodPattern().FindStringSubmatch(words)
	for i, months := range []float64{1, 12, 3, 12.0 / 52} {
		if match != nil && match[i+1] != "" {
			return months
		}
	}
	return 0
}

var periodPattern = sync.OnceValue(func() *regexp.Regexp {
	const per = `(?:\b(?:a|per|each|every|last|this|im|pro) |/ ?)`
	return regexp.MustCompile(`(?i)(` + per + `(?:month|mo|mth|m|monat)\b|\b(?:monthly|monatlich|mrr|pcm|pm)\b)` +
		`|(` + per + `(?:year|yr|y|annum|jahr)\b|\b(?:yearly|annual\w*|arr|p\.?a)\b|jährlich)` +
		`|(` + per + `(?:quarter|qtr|quartal)\b|\bquarterly\b)|(` + per + `(?:week|wk|woche)\b|\bweekly\b)`)
})

// FormatAmount writes a number with commas between the thousands.
func FormatAmount(value float64) string {
	whole, fraction, found := strings.Cut(strconv.FormatFloat(value, 'f', -1, 64), ".")
	for i := len(whole) - 3; i > 0 && whole[i-1] != '-'; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	if found {
		return whole + "." + fraction
	}
	return whole
}
