package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A number is an amount as a text wrote it. Its value has no sign, because prose
// carries that in words ("fell by") as often as in a minus: see sign.
type number struct {
	start, end int     // with its currency, scale and percent sign
	digits     string  // as written, with separators
	value      float64 // before scale
	step       float64 // the worth of the last written digit, before scale
	scale      float64 // 1e6 for "million"; 1 for none
	currency   string
	percent    bool
	multiple   bool // "3.5x"
	spelled    bool // "twelve"
	glued      bool // part of a word or a code: "Q3", "3rd"
}

// bare reports whether the number came without any sign of being an amount.
func (n number) bare() bool { return n.currency == "" && !n.percent && !n.multiple && n.scale == 1 }

// scan returns every number in a text, in order.
func scan(text string) []number {
	var found []number
	for i, last := 0, 0; i < len(text); {
		var n number
		switch {
		case isDigit(text, i) || (text[i] == '.' && isDigit(text, i+1) && (i == 0 || strings.IndexByte(" $(", text[i-1]) >= 0)):
			n = readDigits(text, i)
		case isLetter(text, i):
			var ok bool
			if n, ok = readSpelled(text, i); !ok {
				i = n.end
				continue
			}
		default:
			i++
			continue
		}
		n.readPrefix(text, last)
		n.readSuffix(text)
		if len(found) > 0 {
			shareUnits(text, &found[len(found)-1], &n)
		}
		found = append(found, n)
		i, last = n.end, n.end
	}
	return found
}

// readDigits reads 1,234.5, 1.234,5, 1'234 and 12,34,567.
func readDigits(text string, start int) number {
	end := start
	groups, marks := make([]string, 0, 4), make([]string, 0, 4)
	for {
		from := end
		for isDigit(text, end) {
			end++
		}
		groups = append(groups, text[from:end])
		r, size := utf8.DecodeRuneInString(text[end:])
		if !strings.ContainsRune(",.'’\u00a0\u202f\u2009", r) || !isDigit(text, end+size) || len(groups) > 8 {
			break
		}
		if r != ',' && r != '.' && (!isDigit(text, end+size+2) || isDigit(text, end+size+3) || end-from > 3) {
			break
		}
		marks = append(marks, text[end:end+size])
		end += size
	}
	n := number{start: start, end: end, scale: 1, step: 1}
	fraction := ""
	if k := len(marks); k > 0 {
		mark, tail := marks[k-1], groups[k]
		alone := !slices.Contains(marks[:k-1], mark)
		if alone && (mark == "." || (mark == "," && (k > 1 || len(tail) < 3 || groups[0] == "0"))) {
			fraction, groups = tail, groups[:k]
		}
	}
	if k := len(groups); k > 1 && (len(groups[k-1]) != 3 || len(groups[0]) > 3 || slices.ContainsFunc(groups[1:], func(g string) bool { return len(g) < 2 || len(g) > 3 })) {
		if marks[0] == "," { // a list
			groups, fraction, n.end = groups[:1], "", start+len(groups[0])
		} else { // a version, a clause or a date
			n.glued = true
		}
	}
	n.digits = text[start:n.end]
	n.value, _ = strconv.ParseFloat("0"+strings.Join(groups, "")+"."+fraction, 64) // too long a run is infinite, and matches nothing
	n.step = math.Pow10(-len(fraction))
	return n
}

// readSpelled reads "twelve" and "forty-five". Otherwise it returns the end of the word.
func readSpelled(text string, start int) (number, bool) {
	word := letters(text, start)
	n := number{start: start, end: start + len(word), digits: word, scale: 1, step: 1, spelled: true}
	if n.value = spelledValue(word); n.value == 0 {
		return n, false
	}
	if n.value >= 20 && strings.HasPrefix(text[n.end:], "-") {
		next := letters(text, n.end+1)
		if ones := spelledValue(next); ones > 0 && ones < 10 {
			n.value, n.end = n.value+ones, n.end+1+len(next)
		}
	}
	if strings.HasPrefix(text[n.end:], " hundred") {
		n.value, n.end = n.value*100, n.end+len(" hundred")
	}
	return n, true
}

var spellings = [...]string{"one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
	"thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
	"thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"}

func spelledValue(word string) float64 {
	if len(word) < 3 || len(word) > len("seventeen") || strings.IndexByte("otfsen", word[0]|0x20) < 0 {
		return 0
	}
	for i, s := range spellings {
		if len(s) == len(word) && s[0] == word[0]|0x20 && strings.EqualFold(s, word) {
			return float64(max(i+1, (i-17)*10))
		}
	}
	return 0
}

func currencyOf(sign string) string {
	switch sign {
	case "$", "USD", "CAD", "AUD", "SGD", "NZD", "HKD", "dollars":
		return "$"
	case "€", "EUR", "euros", "euro":
		return "€"
	case "£", "GBP":
		return "£"
	case "¥", "JPY", "CNY", "RMB":
		return "¥"
	case "₹", "INR":
		return "₹"
	case "CHF", "SEK", "NOK", "DKK", "PLN", "BRL", "ZAR":
		return sign
	}
	return ""
}

func scaleOf(word string) float64 {
	if word == "" || len(word) > len("milliarden") || strings.IndexByte("ktlmcb", word[0]|0x20) < 0 {
		return 0 // most words, without the cost of lowering them
	}
	switch strings.ToLower(word) {
	case "k", "tsd", "thousand", "thousands":
		return 1e3
	case "lakh", "lakhs":
		return 1e5
	case "m", "mm", "mn", "mio", "million", "millions", "millionen", "millones":
		return 1e6
	case "crore", "crores":
		return 1e7
	case "b", "bn", "mrd", "billion", "billions", "milliard", "milliards", "milliarden":
		return 1e9
	case "t", "tn", "trillion":
		return 1e12
	}
	return 0
}

// myriadOf returns the Chinese, Japanese or Korean scale that a text begins with, or 0.
func myriadOf(text string) float64 {
	switch r, _ := utf8.DecodeRuneInString(text); r {
	case '万', '萬', '만':
		return 1e4
	case '億', '亿', '억':
		return 1e8
	}
	return 0
}

// readPrefix takes in a currency and a minus, looking no further back than floor.
func (n *number) readPrefix(text string, floor int) {
	before := text[floor:n.start]
	head := strings.TrimRight(before, " \u00a0(-−")
	_, size := utf8.DecodeLastRuneInString(head)
	for _, sign := range []string{head[len(head)-size:], head[max(0, len(head)-3):]} {
		if n.currency = currencyOf(sign); n.currency != "" && len(before)-len(head) <= 4 {
			n.start = floor + len(head) - len(sign)
			if strings.Contains(before[len(head):], "(") && strings.HasPrefix(text[n.end:], ")") {
				n.end++
			}
			break
		}
		n.currency = ""
	}
	r, size := utf8.DecodeLastRuneInString(text[:n.start])
	if n.currency == "" && (r == '_' || (r < 0x2000 && unicode.IsLetter(r))) {
		n.glued = n.glued || r != '_' || isLetter(text, n.start-2)
	}
	if at := n.start - size; (r == '-' || r == '−') && at >= floor && (at == 0 || strings.IndexByte(" (|*", text[at-1]) >= 0) {
		n.start = at
	}
}

// readSuffix takes in a scale, a percent sign or a currency.
func (n *number) readSuffix(text string) {
	at := n.end
	if strings.HasPrefix(text[at:], ")") && (strings.HasPrefix(text[at+1:], "%") || len(letters(text, at+2)) > 6 && scaleOf(letters(text, at+2)) > 0) {
		at++ // "(4.2)%", "(4.2) million"
		if strings.HasSuffix(text[:n.start], "(") {
			n.start--
		}
	}
	gap := spaceAt(text, at)
	if wide := len(text[at:]) - len(strings.TrimLeft(text[at:], " \u00a0\r\n")); wide <= 4 && among(letters(text, at+wide), " thousand million billion ") {
		gap = max(gap, wide) // a line may break before the scale
	}
	word := letters(text, at+gap)
	lower, end := strings.ToLower(word), at+gap+len(word)
	switch rest := text[at+gap:]; {
	case strings.HasPrefix(rest, "%"):
		n.percent, n.end = true, end+1
	case strings.HasPrefix(rest, "per cent"):
		n.percent, n.end = true, at+gap+len("per cent")
	case strings.HasPrefix(rest, "percentage point"):
		n.percent = true
	case among(lower, " percent pct pp ppt "):
		n.percent, n.end = true, end
	case lower == "bps" || lower == "bp" || strings.HasPrefix(rest, "basis point"):
		n.percent, n.value, n.step = true, n.value/100, n.step/100
		if lower != "basis" {
			n.end = end
		}
	case word == "" && myriadOf(rest) > 0:
		_, size := utf8.DecodeRuneInString(rest)
		n.scale, n.end = myriadOf(rest), end+size
	case gap == 0 && lower == "x" && !isDigit(text, end):
		n.multiple, n.end = true, end
	case gap == 0 && strings.HasPrefix(rest, "×"):
		n.multiple, n.end = true, end+len("×")
	case scaleOf(word) > 0 && !isDigit(text, end) && (len(word) > 1 || n.currency != "" || (gap == 0 && among(word, " k K m M B "))):
		n.scale, n.end = scaleOf(word), end
	case gap == 0 && word != "" && currencyOf(word) == "" && !among(lower, " mo mos yr yrs "):
		n.glued = n.glued || n.currency == ""
	}
	if n.currency != "" || n.percent {
		return
	}
	at = n.end + spaceAt(text, n.end)
	_, size := utf8.DecodeRuneInString(text[at:])
	for _, sign := range []string{text[at : at+size], letters(text, at)} {
		next := at + len(sign)
		if c := currencyOf(sign); c != "" && !isDigit(text, next+spaceAt(text, next)) && scaleOf(letters(text, next)) == 0 { // "2019 €m" is a heading
			n.currency, n.end = c, next
			return
		}
	}
}

// shareUnits gives both ends of a range, such as "$4-5M" or "10 to 15%", the same units.
func shareUnits(text string, low, high *number) {
	if high.start < low.end || low.glued || high.glued || low.value >= high.value {
		return
	}
	link := text[low.end:high.start]
	isRange := link == "-" || link == "–" || link == " – " || link == " to " || (link == " and " && wordBefore(text, low.start) == "between")
	if isRange && low.scale == 1 && !low.percent && !isYear(*low) {
		low.scale, low.percent, low.multiple = high.scale, high.percent && low.currency == "", high.multiple
	}
}

func isDigit(text string, i int) bool { return i >= 0 && i < len(text) && text[i]-'0' < 10 }

func isLetter(text string, i int) bool { return i >= 0 && i < len(text) && (text[i]|0x20)-'a' < 26 }

func letters(text string, start int) string {
	end := start
	for isLetter(text, end) {
		end++
	}
	if end == start {
		return ""
	}
	return text[start:end]
}

// spaceAt returns the length of the space at i, or 0.
func spaceAt(text string, i int) int {
	if r, size := utf8.DecodeRuneInString(text[min(i, len(text)):]); r == ' ' || r == '\u00a0' || r == '\u202f' {
		return size
	}
	return 0
}
