package workbook

import (
	"encoding/binary"
	"strconv"
	"strings"
)

type tokenKind uint8

const (
	symbolToken    tokenKind = iota // an operator, a bracket, a comma, or anything not understood
	spaceToken                      // which is an operator too, between two ranges
	numberToken                     // 12, 0.5 or 1E+3
	literalToken                    // a text in quotes, an error, TRUE or FALSE
	referenceToken                  // its text is the sheet's prefix, as written
	functionToken                   // its text is the name; "(" is the next token
	nameToken                       // a defined name, a table, or a variable of LET
	tableToken                      // a table with a selection, such as Staff[Salary]
	externalToken                   // anything in another file
)

// A token is a piece of a formula.
type token struct {
	kind tokenKind
	text string
	ref  reference // of a referenceToken; a nameToken may have its sheet
}

// tokens are a formula, without its "=".
type tokens []token

func isNameByte(b byte) bool {
	return b >= 0x80 || isDigit(b) || b|0x20 >= 'a' && b|0x20 <= 'z' || b == '_' || b == '.' || b == '\\' || b == '?'
}

// tokenize never fails: what it does not understand becomes symbols, and writing the tokens gives the text again.
func tokenize(text string) tokens {
	var all tokens
	for text != "" {
		next, length := scanToken(text)
		if next.kind != referenceToken {
			next.text = text[:length]
		}
		all = append(all, next)
		text = text[length:]
	}
	return all
}

func scanToken(text string) (token, int) {
	switch text[0] {
	case '"':
		return token{kind: literalToken}, quotedLength(text)
	case ' ', '\n', '\r', '\t':
		return token{kind: spaceToken}, len(text) - len(strings.TrimLeft(text, " \n\r\t"))
	case '#':
		if length := errorLength(text); length > 0 {
			return token{kind: literalToken}, length
		}
	}
	sheet, prefix := scanSheet(text)
	operand, length := scanOperand(text[prefix:])
	if strings.Contains(sheet, "[") {
		return token{kind: externalToken}, prefix + length
	}
	operand.text = text[:prefix]
	operand.ref.sheet = sheet
	return operand, max(1, prefix+length)
}

// scanSheet reads the prefix of a reference, such as Plan!, 'Cash flow'!, Jan:Dec! or [1]Plan!.
func scanSheet(text string) (name string, length int) {
	if text[0] == '\'' {
		length = quotedLength(text)
		if !strings.HasPrefix(text[length:], "!") {
			return "", 0
		}
		return strings.ReplaceAll(text[1:length-1], "''", "'"), length + 1
	}
	if text[0] == '[' {
		length = bracketLength(text)
	}
	length += nameLength(text[length:])
	if _, cell := scanCorners(text[:length]); cell == 0 && length > 0 && strings.HasPrefix(text[length:], ":") {
		length += 1 + nameLength(text[length+1:])
	}
	if length == 0 || !strings.HasPrefix(text[length:], "!") {
		return "", 0
	}
	return text[:length], length + 1
}

func scanOperand(text string) (token, int) {
	if ref, length := scanCorners(text); length > 0 {
		return token{kind: referenceToken, ref: ref}, length
	}
	if length := numberLength(text); length > 0 {
		return token{kind: numberToken}, length
	}
	if length := errorLength(text); length > 0 {
		return token{kind: literalToken}, length
	}
	length := nameLength(text)
	name, rest := text[:length], text[length:]
	switch {
	case strings.HasPrefix(rest, "["):
		return token{kind: tableToken}, length + bracketLength(rest)
	case length == 0:
		return token{kind: symbolToken}, 0
	case strings.HasPrefix(rest, "("):
		return token{kind: functionToken}, length
	case strings.EqualFold(name, "TRUE") || strings.EqualFold(name, "FALSE"):
		return token{kind: literalToken}, length
	}
	return token{kind: nameToken}, length
}

func nameLength(text string) int {
	length := 0
	for length < len(text) && isNameByte(text[length]) {
		length++
	}
	return length
}

func numberLength(text string) int {
	rest := strings.TrimLeft(text, "0123456789.")
	if len(rest) < len(text) && len(rest) > 1 && rest[0]|0x20 == 'e' {
		rest = strings.TrimLeft(strings.TrimLeft(rest[1:], "+-"), "0123456789")
	}
	return len(text) - len(rest)
}

var errorNames = strings.Fields("#REF! #N/A #DIV/0! #VALUE! #NAME? #NUM! #NULL! #SPILL! #CALC!")

func errorLength(text string) int {
	for _, name := range errorNames {
		if strings.HasPrefix(text, name) {
			return len(name)
		}
	}
	return 0
}

// quotedLength measures a text between two of its first character, which is doubled inside.
func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		if text[i] != text[0] {
			continue
		}
		if i+1 == len(text) || text[i+1] != text[0] {
			return i + 1
		}
		i++
	}
	return len(text)
}

// bracketLength measures nested square brackets, in which an apostrophe escapes the next character.
func bracketLength(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\'':
			i++
		case '[':
			depth++
		case ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func (ts tokens) String() string {
	var b strings.Builder
	for _, t := range ts {
		b.WriteString(t.text)
		if t.kind == referenceToken {
			b.WriteString(t.ref.local())
		}
	}
	return b.String()
}

// withReferences returns a copy in which change has had each reference.
func (ts tokens) withReferences(change func(reference) reference) tokens {
	changed := make(tokens, len(ts))
	for i, t := range ts {
		if t.kind == referenceToken {
			t.ref = change(t.ref)
		}
		changed[i] = t
	}
	return changed
}

func (ts tokens) moved(rows, columns int) tokens {
	return ts.withReferences(func(r reference) reference { return r.moved(rows, columns) })
}

// CopyFormula returns a formula as it reads when it is copied so many rows down and columns right.
func CopyFormula(formula string, rows, columns int) string {
	return tokenize(formula).moved(rows, columns).String()
}

// shape is equal for formulas of one sheet that are copies of one another.
func (ts tokens) shape(at Address) string {
	key := binary.AppendUvarint(nil, uint64(at.Sheet))
	for _, t := range ts {
		key = append(key, t.text...)
		if t.kind == referenceToken {
			key = append(key, 0)
			key = append(key, t.ref.moved(1-at.Row, 1-at.Column).local()...)
			key = append(key, 0)
		}
	}
	return string(key)
}

func (t token) is(symbol string) bool { return t.kind == symbolToken && t.text == symbol }

// function returns a function's name in capitals, without the prefixes that mark newer ones in a file.
func (t token) function() string {
	if t.kind != functionToken {
		return ""
	}
	return strings.TrimPrefix(strings.TrimPrefix(strings.ToUpper(t.text), "_XLFN."), "_XLWS.")
}

// call splits the function call that starts the tokens into its arguments. The length is 0 if it is not closed.
func (ts tokens) call() (arguments []tokens, length int) {
	depth, start := 0, 2
	for i := start; i < len(ts); i++ {
		switch t := ts[i]; {
		case t.is("(") || t.is("{"):
			depth++
		case depth == 0 && t.is(")"):
			if i > 2 {
				arguments = append(arguments, ts[start:i])
			}
			return arguments, i + 1
		case t.is(")") || t.is("}"):
			depth--
		case depth == 0 && t.is(","):
			arguments = append(arguments, ts[start:i])
			start = i + 1
		}
	}
	return nil, 0
}

// Constants returns the numbers that are written in a formula.
func Constants(formula string) []float64 {
	var numbers []float64
	for _, t := range tokenize(formula) {
		if number, err := strconv.ParseFloat(t.text, 64); err == nil && t.kind == numberToken {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
