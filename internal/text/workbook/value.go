// Package workbook recalculates spreadsheets. It reads an XLSX file's formulas, has IronCalc work
// them out, and runs changes against them. A cell that cannot be trusted gets a problem in place of
// a value, and so does every cell that depends on it. The file itself is never altered.
//
// IronCalc and calamine, which reads the older formats, are Rust libraries compiled into engine.wasm
// from the source in engine/. They run in a helper process, under limits on time and memory.
package workbook

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// A Kind is the type of a value. The numbers are shared with engine/src/wire.rs.
type Kind uint8

// The kinds of value.
const (
	Empty Kind = iota
	Number
	Text
	Bool
	Error
	Date // only from ReadValues; elsewhere a date is a Number, as in a spreadsheet
)

// A Value is what a cell holds or gives.
type Value struct {
	Kind   Kind    `json:"kind,omitempty"`
	Number float64 `json:"number,omitempty"` // also 1 or 0 for a Bool
	Text   string  `json:"text,omitempty"`   // also an Error's name, such as "#DIV/0!", or a Date in ISO 8601
}

// NumberValue returns a number as a Value.
func NumberValue(n float64) Value { return Value{Kind: Number, Number: n} }

// The errors that IronCalc adds to Excel's. They say that it could not work something out.
var (
	notImplemented = Value{Kind: Error, Text: "#N/IMPL"}
	notUnderstood  = Value{Kind: Error, Text: "#ERROR!"}
	circular       = Value{Kind: Error, Text: "#CIRC!"}
)

// String writes a number with the 15 digits that a spreadsheet keeps, and no exponent.
func (v Value) String() string {
	switch v.Kind {
	case Number:
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v.Number, 'g', 15, 64), 64)
		return strconv.FormatFloat(rounded+0, 'f', -1, 64)
	case Bool:
		return strings.ToUpper(strconv.FormatBool(v.Number != 0))
	}
	return v.Text
}

// near reports whether two values are the same, numbers within an absolute plus a relative margin.
func (v Value) near(other Value, absolute, relative float64) bool {
	if v.Kind != Number || other.Kind != Number {
		return v == other
	}
	size := max(math.Abs(v.Number), math.Abs(other.Number))
	return math.Abs(v.Number-other.Number) <= absolute+relative*size
}

const secondsPerDay = 24 * 60 * 60

// dayZero is where a spreadsheet's count of days begins, for dates from March 1900 on.
func dayZero(from1904 bool) time.Time {
	if from1904 {
		return time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
}

func (b *book) serialOf(t time.Time) float64 {
	return float64(t.Unix()-dayZero(b.from1904).Unix()) / secondsPerDay
}

func (b *book) dateOf(serial float64) time.Time {
	return dayZero(b.from1904).AddDate(0, 0, int(serial))
}
