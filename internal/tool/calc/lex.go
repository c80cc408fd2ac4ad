package calc

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

type tokenKind int

const (
	end tokenKind = iota
	literal
	name
	quoted // words in quotes; the token's text leaves the quotes out
	symbol
)

type token struct {
	kind     tokenKind
	text     string
	value    value // of a literal
	from, to int
}

// These only find where a literal ends. Its value is read by the scanner.
var (
	datePattern   = regexp.MustCompile(`^["']?([12]\d{3}-[01]\d-[0-3]\d)\b["']?`)
	groupedDigits = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+\b`)
	numberPattern = regexp.MustCompile(`^(\d[\d_]*\.?\d*|\.\d+)(?:[eE]([-+]?\d{1,3})\b)?` +
		`(?i:(k|mm|m|bn|b)\b| ?(thousand|million|billion)\b)?`)
)

func lex(text string) ([]token, error) {
	var tokens []token
	var listing []bool // for each open bracket, whether commas set items apart in it
	for at := 0; at < len(text); {
		rest := text[at:]
		r, size := utf8.DecodeRuneInString(rest)
		t := token{kind: symbol, from: at, to: at + size, text: string(r)}
		switch {
		case r == '\n' && len(listing) == 0:
			t.text = ";"
		case unicode.IsSpace(r), unicode.Is(unicode.Sc, r):
			at += size
			continue
		case r == '#':
			comment, _, _ := strings.Cut(rest, "\n")
			at += len(comment)
			continue
		case (r == '"' || r == '\'') && !datePattern.MatchString(rest):
			words, _, closed := strings.Cut(rest[1:], string(r))
			if !closed {
				return nil, errors.New("a closing quote is missing")
			}
			t.kind, t.text, t.to = quoted, words, at+len(words)+2
		case r == '.' || r == '"' || r == '\'' || (r >= '0' && r <= '9'):
			inList := false
			for _, open := range listing {
				inList = inList || open
			}
			var err error
			if t, err = lexLiteral(text, at, inList); err != nil {
				return nil, err
			}
		case r == '_' || unicode.IsLetter(r):
			word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, func(r rune) bool {
				return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
			}))]
			t.kind, t.text, t.to = name, word, at+len(word)
		case r == '(' || r == '[':
			listing = append(listing, r == '[' || (len(tokens) > 0 && tokens[len(tokens)-1].kind == name))
		case r == ')' || r == ']':
			listing = listing[:max(0, len(listing)-1)]
		default:
			for _, spelling := range [][2]string{{"**", "^"}, {"×", "*"}, {"÷", "/"}, {"−", "-"}, {"–", "-"},
				{"<=", "<="}, {">=", ">="}, {"==", "=="}, {"!=", "!="}} {
				if strings.HasPrefix(rest, spelling[0]) {
					t.text, t.to = spelling[1], at+len(spelling[0])
				}
			}
		}
		tokens, at = append(tokens, t), t.to
	}
	return append(tokens, token{kind: end, text: "the end", from: len(text), to: len(text)}), nil
}

func lexLiteral(text string, at int, inList bool) (token, error) {
	rest := text[at:]
	if m := datePattern.FindStringSubmatch(rest); m != nil {
		day, err := time.Parse(time.DateOnly, m[1])
		if err != nil {
			return token{}, fmt.Errorf("%s is not a date; for a subtraction, put spaces around the minus", m[1])
		}
		return token{kind: literal, text: m[0], value: scalar(dateOf(day)), from: at, to: at + len(m[0])}, nil
	}
	commas := 0
	if grouped := groupedDigits.FindString(rest); grouped != "" {
		// Among arguments, 100,200 is two numbers unless something else suggests one.
		if !inList {
			commas = strings.Count(grouped, ",")
		} else if strings.Contains(grouped, ",0") || strings.Contains(text, ", ") || strings.HasSuffix(text[:at], "$") {
			return token{}, fmt.Errorf("%s could be one number or several; write numbers without thousands separators, and a space after each comma", grouped)
		}
	}
	m := numberPattern.FindStringSubmatch(strings.Replace(rest, ",", "", commas))
	if m == nil {
		return token{}, fmt.Errorf("%q is not a number; write 1234.5, or a date as 2027-03-01",
			string([]rune(rest)[:min(12, utf8.RuneCountInString(rest))]))
	}
	amount, ok := quantity.ParseAmount(strings.TrimSuffix(strings.ReplaceAll(m[1], "_", ""), "."))
	if !ok {
		return token{}, fmt.Errorf("%q is not a number, or has too many digits", m[0])
	}
	exponent, _ := strconv.Atoi(m[2]) // none is zero
	n := amount.With(quantity.Point).Value().Shift(int32(exponent + quantity.ScaleOf(m[3]+m[4]))).Rat()
	to := at + len(m[0]) + commas
	return token{kind: literal, text: text[at:to], value: scalar(item{n: n}), from: at, to: to}, nil
}
