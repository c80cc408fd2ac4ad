package mention

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/engine/figure/term"
)

// A piece is a word, a mark of punctuation, a period or a number.
type piece struct {
	span
	word   string    // in lower case; empty for a period or a number
	term   term.Term // of a word that may name something
	period *Period
	number *Number
}

func (p piece) isWord() bool {
	first, _ := utf8.DecodeRuneInString(p.word)
	return p.word != "" && (unicode.IsLetter(first) || unicode.IsDigit(first))
}

// A phrase is a run of pieces.
type phrase []piece

// word returns the word or mark at a position, or nothing beyond either end.
func (p phrase) word(i int) string {
	if i < 0 || i >= len(p) {
		return ""
	}
	return p[i].word
}

func (p phrase) has(set term.Set) bool { return p.index(set) >= 0 }

func (p phrase) index(set term.Set) int {
	return slices.IndexFunc(p, func(one piece) bool { return set[one.word] })
}

func (p phrase) terms() []term.Term {
	terms := make([]term.Term, 0, p.countTerms())
	for i := range p {
		if p[i].term.Stem != "" {
			terms = append(terms, p[i].term)
		}
	}
	return term.Join(terms)
}

// firstNumber returns the number that a phrase starts with, or nil.
func (p phrase) firstNumber() *Number {
	if len(p) == 0 || p[0].number == nil || p[0].number.Value == 0 {
		return nil
	}
	return p[0].number
}

func (p phrase) countTerms() (n int) {
	for i := range p {
		if p[i].term.Stem != "" {
			n++
		}
	}
	return n
}

// wordAt returns a word as a piece. Stemming is slow, so each word is stemmed once in a text.
func (r *reader) wordAt(s span, word string) piece {
	t, known := r.stems[word]
	if !known {
		t = term.OfWord(word)
		r.stems[word] = t
	}
	return piece{span: s, word: word, term: t}
}

func (p phrase) periods() (periods []Period) {
	for _, one := range p {
		if one.period != nil {
			periods = append(periods, *one.period)
		}
	}
	return joined(periods)
}

// pieces cuts a stretch of the text up. A number that is part of a name counts as a word.
func (r *reader) pieces(s span) phrase {
	all := make(phrase, 0, (s.to-s.from)/5+1)
	at := s.from
	for _, t := range scan(r.text(s)) {
		all = r.appendWords(all, span{at, s.from + t.start})
		at = s.from + t.end
		all = append(all, piece{span: span{s.from + t.start, at}, period: t.period, number: t.number})
	}
	all = r.appendWords(all, span{at, s.to}).withoutEchoes()
	all.blankReportName()
	for i, p := range all {
		if p.number != nil && r.isName(all, i) {
			all[i] = r.wordAt(p.span, strings.ToLower(r.text(p.span)))
			if p.number.Bracketed && p.to-p.from == 1 {
				all[i] = piece{span: p.span, word: "^"} // a footnote's mark is no part of a name
			}
		} else if p.period != nil {
			r.Periods = append(r.Periods, *p.period)
		}
	}
	return all
}

// blankReportName keeps "in the profit and loss" from naming a profit or a loss.
func (p phrase) blankReportName() {
	for i := range p {
		isName := p.word(i) == "profit" && p.word(i+1) == "and" && p.word(i+2) == "loss"
		if isName && p.word(i-1) == "the" {
			for k := i; k <= i+2; k++ {
				p[k] = piece{span: p[k].span, word: "report"}
			}
		}
	}
}

// withoutEchoes drops the digits that a contract puts after a number in words: "thirty (30) days".
func (p phrase) withoutEchoes() phrase {
	for i := 0; i+3 < len(p); i++ {
		isEcho := p[i].number != nil && p[i].number.InWords && p.word(i+1) == "(" && p.word(i+3) == ")"
		if isEcho && p[i+2].number != nil && math.Abs(p[i+2].number.Value) == p[i].number.Value {
			p = slices.Delete(p, i+1, i+4)
		}
	}
	return p
}

func (r *reader) appendWords(all phrase, s span) phrase {
	inWord := func(c rune) bool {
		return unicode.IsLetter(c) || unicode.IsDigit(c) || c == '&' || c == '\'' || c == '’'
	}
	for at := s.from; at < s.to; {
		c, size := utf8.DecodeRuneInString(r.Plain[at:s.to])
		if inWord(c) {
			rest := r.Plain[at:s.to]
			size = len(rest) - len(strings.TrimLeftFunc(rest, inWord))
			if word := term.Word(rest[:size]); word != "" {
				all = append(all, r.wordAt(span{at, at + size}, word))
			}
		} else if !unicode.IsSpace(c) && (c != '-' || !r.joinsWords(at)) {
			all = append(all, piece{span: span{at, at + size}, word: r.Plain[at : at+size]})
		}
		at += size
	}
	return all
}

func (r *reader) byteAt(i int) byte {
	if i < 0 || i >= len(r.Plain) {
		return ' '
	}
	return r.Plain[i]
}

func (r *reader) joinsWords(i int) bool {
	return isWordByte(r.byteAt(i-1)) && isWordByte(r.byteAt(i+1))
}

// naming are the words after which a number tells one thing from another.
var naming = term.SetOf(`section sections clause article page pages p pp note notes item step phase stage tier
	level option version v part chapter appendix exhibit schedule figure table slide row line column no #
	amendment form rule topic scope series tranche week day month year iso soc asc asu ifrs ias § ticket invoice
	order decision room suite`)

var linking = term.SetOf(`was were is are be been to of at from by about around than with and has had have = :`)

// isName reports whether a number is a part of a name, a reference, a time of day or a code.
func (r *reader) isName(all phrase, i int) bool {
	p, n := all[i], all[i].number
	if n.Currency != "" || n.Unit == "%" {
		return false
	}
	before, after, next := r.byteAt(p.from-1), r.byteAt(p.to), all.word(i+1)
	text := r.text(p.span)
	switch {
	case isWordByte(before), strings.IndexByte("-:./!_", before) >= 0 && r.gluesOn(p.from-1, n):
		return true // COVID-19, 10:30, v2.1
	case isWordByte(after) && n.Unit == "", after == ':' && isDigit(r.byteAt(p.to+1)):
		return true // 21st, 10:30
	case after == '.' && isDigit(r.byteAt(p.to+1)), after == '(' && next == "(" && len(all.word(i+2)) == 1:
		return true // 1.2.3, 401(k)
	case after == '-' && n.Unit == "" && (len(next) == 1 || isCode(r.Plain[p.from:])):
		return true // 10-K, 415-555-0134
	case next == "am" || next == "pm":
		return true
	case n.Scale > 0 && (next == "report" || next == "filing"):
		return true // the 10K report
	case n.Scale > 0:
		isShort := len(text) == 2 && !isPlural(next) && next != "of" && next != "in"
		return isShort && (!linking[all.word(i-1)] || after == '\'') // 3M, the company
	case n.Unit != "" || n.InWords || strings.Contains(text, ","):
		return false
	case n.Bracketed && len(text) == 1 && i > 1 && !linking[all.word(i-2)] && all[i-2].number == nil:
		return true // a footnote's mark
	case i == 0 || !all[i-1].isWord() && !naming[all.word(i-1)]:
		return false
	}
	if isPlural(next) && !verbs[next] {
		return false // "this month 340 customers joined"
	}
	if previous := all.word(i - 1); naming[previous] {
		return !determiners[all.word(i-2)]
	}
	capital := r.byteAt(all[i-1].from)
	startsClause := i == 1 || !all[i-2].isWord()
	goesOn := i+1 < len(all) && all[i+1].isWord() && next != "in" && next != "and"
	return capital >= 'A' && capital <= 'Z' && n.Step == 1 && n.Digits <= 4 && !n.Bracketed &&
		(!startsClause || goesOn) && !linking[all.word(i-1)] && all[i-1:i].countTerms() > 0 // Customer 17
}

// gluesOn reports whether the mark before a number ties it to a word or to other digits.
func (r *reader) gluesOn(mark int, n *Number) bool {
	before := r.byteAt(mark - 1)
	switch r.Plain[mark] {
	case '/':
		return isWordByte(before) && !isDigit(before)
	case '-':
		start := strings.LastIndexAny(r.Plain[max(0, mark-20):mark], " \n(") + 1 + max(0, mark-20)
		return isWordByte(before) && (!isDigit(before) && n.Unit == "" || isCode(r.Plain[start:]))
	case ':':
		return isDigit(before)
	}
	return isWordByte(before)
}

// isCode reports whether a text begins with digits that hyphens join in three groups or more.
func isCode(text string) bool {
	run := text[:len(text)-len(strings.TrimLeft(text, "0123456789-"))]
	return strings.Count(run, "-") >= 2
}

var (
	determiners = term.SetOf(`this that last next each every a per the`)
	verbs       = term.SetOf(`was is has does pays owes says shows gives holds runs ends starts covers adds
		earns as plus versus vs`)
	plurals = term.SetOf(`people staff men women children`)
)

func isPlural(word string) bool {
	return plurals[word] || len(word) > 3 && strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss")
}

// withNumbers returns a label with its small whole numbers as words, since they tell "Engineer 1" from "Engineer 2".
// A long number at its start is an account's, and is left out.
func (p phrase) withNumbers(text string) phrase {
	var out phrase
	for i, one := range p {
		written := text[one.from:one.to]
		isDigits := strings.Trim(written, "0123456789") == ""
		isAccount := isDigits && len(written) >= 4 && i+1 < len(p) &&
			(i == 0 || totals[p.word(i-1)] || p.word(i-1) == "›")
		switch {
		case isAccount, one.word == "^":
		case one.number != nil && isDigits:
			out = append(out, piece{span: one.span, word: written, term: term.Term{Stem: written}})
		default:
			out = append(out, one)
		}
	}
	return out
}
