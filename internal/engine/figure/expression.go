package figure

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A symbol is a number or a sign in written arithmetic.
type symbol struct {
	sign       byte // one of + - * / ^ ( ) =, or 0 for a number, or ' ' for words that interrupt
	value      float64
	isPercent  bool
	claim      *claim // of a number that is a figure
	start, end int
}

// signs are the ways of writing each operator, the longer of two that start alike first.
var signs = []struct {
	written string
	means   string
}{
	{`\frac{`, "(("}, {"}{", ")/("}, {`\times`, "*"}, {`\cdot`, "*"}, {`\div`, "/"}, {`\approx`, "="},
	{"divided by ", "/"}, {"multiplied by ", "*"}, {"plus ", "+"}, {"minus ", "-"}, {"times ", "*"}, {"equals ", "="},
	{"x ", "*"}, {"less ", "-"}, {"&=", "="}, {`&\approx`, "="}, {"{", "(("},
	{"×", "*"}, {"÷", "/"}, {"−", "-"}, {"–", "-"}, {"≈", "="}, {"[", "("}, {"]", ")"}, {"}", "))"},
	{"+", "+"}, {"-", "-"}, {"*", "*"}, {"/", "/"}, {"^", "^"}, {"(", "("}, {")", ")"}, {"=", "="},
}

func symbolsOf(text string, claims []*claim) (symbols []symbol) {
	amounts, _ := quantity.Scan(text)
	at := 0
	for _, a := range amounts {
		if a.Start < at || a.Glued || a.Spelled ||
			a.YearLike() && !slices.ContainsFunc(claims, func(c *claim) bool { return c.Start == a.Start }) {
			continue
		}
		symbols = appendSigns(symbols, text, at, a.Start)
		s := symbol{value: a.Float(), isPercent: a.Unit == quantity.Percent, start: a.Start, end: a.End}
		if i, ok := slices.BinarySearchFunc(claims, a.Start, func(c *claim, start int) int {
			return c.Start - start
		}); ok {
			s.claim = claims[i]
		}
		if last := len(symbols) - 1; last >= 0 && s.value < 0 &&
			(symbols[last].sign == 0 || symbols[last].sign == ')') {
			symbols = append(symbols, symbol{sign: '+', start: a.Start, end: a.Start}) // "5 -3"
		}
		symbols, at = append(symbols, s), a.End
	}
	return appendSigns(symbols, text, at, len(text))
}

// appendSigns reads the text between two numbers. A few words after a number are its unit or its label.
func appendSigns(symbols []symbol, text string, from, to int) []symbol {
	words, followsNumber := 0, len(symbols) > 0
	for at := from; at < to; {
		rest := text[at:to]
		if label := labelInBrackets(rest); label > 0 {
			at += label
			continue
		}
		i := slices.IndexFunc(signs, func(s struct{ written, means string }) bool {
			return strings.HasPrefix(rest, s.written)
		})
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case i >= 0 && !startsList(text, at):
			size, followsNumber = len(signs[i].written), false
			for _, sign := range []byte(signs[i].means) {
				symbols = append(symbols, symbol{sign: sign, start: at, end: at + size})
			}
		case r != '\n' && (unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) || r == '~'):
		default:
			size = max(size, len(rest)-len(strings.TrimLeftFunc(rest, unicode.IsLetter)))
			isHedge := strings.HasPrefix(rest, "approx") || strings.HasPrefix(rest, "about")
			words++
			if !isHedge && (!followsNumber || words > 2 || !unicode.IsLetter(r)) {
				symbols, followsNumber = append(symbols, symbol{sign: ' '}), false
			}
		}
		at += size
	}
	return symbols
}

var equalsSign = regexp.MustCompile(`&?(?:=|≈|\\approx)`)

// joinSteps blanks what stands between two lines of one calculation, where the second
// has the same name before its "=" as the first, or none. The names are read in the text with its markup.
func joinSteps(plain, marked string) string {
	out := []byte(plain)
	at, end, name := 0, -1, "" // end is that of the last line, if that had an equals sign
	for line := range strings.Lines(marked) {
		sign := equalsSign.FindStringIndex(line)
		switch {
		case sign != nil:
			own := strings.Trim(line[:sign[0]], ` \[(*`)
			if end >= 0 && (own == "" || own == name) {
				copy(out[end:], strings.Repeat(" ", at+sign[0]-end))
			} else {
				name = own
			}
			end = at + len(strings.TrimRight(line, "\r\n"))
		case strings.TrimSpace(plain[at:at+len(line)]) != "":
			end = -1
		}
		at += len(line)
	}
	return string(out)
}

func startsList(text string, at int) bool {
	before := strings.TrimRight(text[max(0, at-20):at], " ")
	return (text[at] == '-' || text[at] == '*') && (before == "" || strings.HasSuffix(before, "\n"))
}

// labelInBrackets returns the length of "(net income)" at the start of a text, or 0.
func labelInBrackets(text string) int {
	inside, _, closed := strings.Cut(text[:min(len(text), 80)], ")")
	if !closed || len(inside) < 3 || inside[0] != '(' || !unicode.IsLetter(rune(inside[1])) ||
		strings.ContainsAny(inside[1:], "(=+/") {
		return 0
	}
	return len(inside) + 1
}

// An evaluation works through symbols, and keeps the value of every part.
type evaluation struct {
	symbols []symbol
	valueOf func(symbol) float64
	parts   []float64
	failed  bool
}

// evaluate returns the values of an expression's parts, the whole last. Without valueOf, numbers count as written.
func evaluate(symbols []symbol, valueOf func(symbol) float64) (parts []float64, ok bool) {
	if valueOf == nil {
		valueOf = func(s symbol) float64 { return s.value }
	}
	ev := &evaluation{symbols: symbols, valueOf: valueOf}
	whole := ev.sum()
	return append(ev.parts, whole), !ev.failed && len(ev.symbols) == 0
}

func (ev *evaluation) take(signs string) byte {
	if len(ev.symbols) == 0 || strings.IndexByte(signs, ev.symbols[0].sign) < 0 {
		return 0
	}
	sign := ev.symbols[0].sign
	ev.symbols = ev.symbols[1:]
	return sign
}

func (ev *evaluation) sum() float64 {
	v := ev.product()
	for sign := ev.take("+-"); sign != 0; sign = ev.take("+-") {
		if sign == '+' {
			v += ev.product()
		} else {
			v -= ev.product()
		}
		ev.parts = append(ev.parts, v)
	}
	return v
}

func (ev *evaluation) product() float64 {
	v := ev.power()
	for sign := ev.take("*/"); sign != 0; sign = ev.take("*/") {
		if sign == '*' {
			v *= ev.power()
		} else {
			v /= ev.power()
		}
		ev.parts = append(ev.parts, v)
	}
	return v
}

func (ev *evaluation) power() float64 {
	v := ev.operand()
	if ev.take("^") != 0 {
		v = math.Pow(v, ev.operand())
		ev.parts = append(ev.parts, v)
	}
	return v
}

func (ev *evaluation) operand() float64 {
	switch {
	case ev.take("-") != 0:
		return -ev.operand()
	case ev.take("(") != 0:
		v := ev.sum()
		ev.failed = ev.failed || ev.take(")") == 0
		return v
	case len(ev.symbols) == 0 || ev.symbols[0].sign != 0:
		ev.failed = true
		return 0
	}
	number := ev.symbols[0]
	ev.symbols = ev.symbols[1:]
	return ev.valueOf(number)
}
