package quantity

import (
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A Currency is an ISO code such as "EUR" or, where several currencies share
// the sign that was written, that sign: "$", "¥", "kr" or "Rs". It is empty if unknown.
type Currency string

// Agrees reports whether two currencies could be the same. An unknown one agrees with any.
func (c Currency) Agrees(other Currency) bool {
	if c == "" || other == "" || c == other {
		return true
	}
	shared := signs().shared
	return slices.Contains(shared[c], other) || slices.Contains(shared[other], c)
}

// Code returns the ISO code. A shared sign gives the currency that it means in
// English, as "$" gives USD, and otherwise nothing.
func (c Currency) Code() string {
	if len(signs().shared[c]) == 0 {
		return string(c)
	}
	return string(signs().english[string(c)])
}

// CurrencyOf returns the currency that a code, a sign or a name stands for, or nothing.
func CurrencyOf(text string) Currency {
	if text == "" || len(text) > maxSignBytes {
		return ""
	}
	table := signs()
	text = strings.TrimSuffix(text, ".")
	if found, ok := table.bySign[text]; ok {
		return found
	}
	return table.anyCase[strings.ToLower(text)]
}

const maxSignBytes = 16

// currencyNames are what people write besides the codes and signs of ISO 4217 and CLDR.
var currencyNames = map[Currency]string{
	"$":   "dollar dollars",
	"¥":   "￥",
	"Rs":  "rs rupee rupees ₨",
	"kr":  "kr kronor kroner",
	"EUR": "euro euros",
	"GBP": "pounds sterling",
	"JPY": "yen 円",
	"CNY": "yuan rmb renminbi 元",
	"CHF": "fr sfr",
	"KRW": "원",
	"CAD": "c$ cdn$",
	"AUD": "au$",
	"SGD": "s$",
	"USD": "us$",
	"PLN": "zł",
}

// Codes and signs that are also common words. The first are never taken for a currency, and the others only in capitals.
const (
	neverCurrency  = " all top le ar km db dr cr "
	capitalsNeeded = " try cup pen mad sos bob gel mop rub cop amd php ron bam nad lak sar ang std mro yer "
)

type signTable struct {
	bySign  map[string]Currency
	anyCase map[string]Currency     // by lower-case code or name
	shared  map[Currency][]Currency // the codes that a shared sign may stand for
	english map[string]Currency     // what a sign means in English
}

// signs gathers, for each currency in recent use, its code and its signs in English and in its own countries.
var signs = sync.OnceValue(func() signTable {
	table := signTable{
		bySign:  map[string]Currency{},
		anyCase: map[string]Currency{},
		shared:  map[Currency][]Currency{},
		english: map[string]Currency{},
	}
	users := map[string][]Currency{}
	english := message.NewPrinter(language.English)
	recent := time.Date(2010, 1, 1, 0, 0, 0, 0, time.UTC)
	for query := currency.Query(currency.Historical); query.Next(); {
		if end, ended := query.To(); ended && end.Before(recent) {
			continue
		}
		unit := query.Unit()
		code := Currency(unit.String())
		table.english[english.Sprint(currency.Symbol(unit))] = code
		local := message.NewPrinter(languageOf(query.Region()))
		for _, sign := range []string{
			string(code),
			english.Sprint(currency.Symbol(unit)),
			english.Sprint(currency.NarrowSymbol(unit)),
			local.Sprint(currency.Symbol(unit)),
		} {
			sign = strings.TrimRight(sign, ".\u200f")
			if !slices.Contains(users[sign], code) && !among(sign, neverCurrency) {
				users[sign] = append(users[sign], code)
			}
		}
	}
	for sign, codes := range users {
		table.add(sign, codes)
	}
	for code, names := range currencyNames {
		for name := range strings.FieldsSeq(names) {
			table.anyCase[name] = code
			delete(table.bySign, strings.ToUpper(name))
		}
	}
	delete(table.bySign, "￥")
	table.shared["Rs"] = append(table.shared["Rs"], "INR")
	return table
})

func (t signTable) add(sign string, codes []Currency) {
	letter, size := utf8.DecodeRuneInString(sign)
	switch {
	case size == len(sign) && isLetter(letter):
		// One letter could be anything.
	case len(codes) == 1:
		t.bySign[sign] = codes[0]
	case t.english[sign] != "" && sign != "$" && sign != "¥":
		t.bySign[sign] = t.english[sign] // "£" is sterling, though Gibraltar writes it too
	default:
		t.bySign[sign] = Currency(sign)
		t.shared[Currency(sign)] = codes
	}
	if sign == string(codes[0]) && !among(sign, capitalsNeeded) {
		t.anyCase[strings.ToLower(sign)] = codes[0]
	}
}

// languageOf returns the language that is most written in a region.
func languageOf(region language.Region) language.Tag {
	tag, _ := language.Compose(region) // a region alone always composes
	base, _ := tag.Base()
	tag, _ = language.Compose(base, region)
	return tag
}

// currency passes over a code, a sign or a name.
func (c *cursor) currency() Currency {
	afterWord := *c
	afterWord.word()
	afterSign := afterWord
	r, size := utf8.DecodeRuneInString(afterWord.rest())
	if isSign(r) {
		afterSign.at += size
	}
	for _, next := range []cursor{afterSign, afterWord} {
		if found := CurrencyOf(c.text[c.at:next.at]); found != "" {
			*c = next
			return found
		}
	}
	return ""
}

// isSign reports whether a character that is no letter could be, or end, a currency's sign.
func isSign(r rune) bool {
	return unicode.Is(unicode.Sc, r) || strings.ContainsRune("円元원", r)
}

// currencyEnding returns the currency that a text ends with, and where that starts.
func currencyEnding(text string) (found Currency, start int) {
	end := len(text)
	r, size := utf8.DecodeLastRuneInString(text)
	if isSign(r) || r == '.' {
		end -= size
	}
	start = len(strings.TrimRightFunc(text[:end], isLetter))
	found = CurrencyOf(text[start:])
	switch {
	case r == '.' && end-start > len("Rs") && !strings.EqualFold(text[start:end], "SFr"):
		return "", 0 // a sentence ends here
	case found == "" && isSign(r):
		return CurrencyOf(text[end:]), end
	}
	return found, start
}
