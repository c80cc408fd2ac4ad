// Package phrase puts words and numbers together for a reader.
package phrase

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Join puts the separator between those parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// Paragraphs is Join with blank lines.
func Paragraphs(parts ...string) string { return Join("\n\n", parts...) }

// Capital begins the text with a capital letter.
func Capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// Grouped puts separators between the thousands of a plain decimal, and leaves other text alone.
func Grouped(decimal string) string {
	digits := strings.TrimPrefix(decimal, "-")
	whole, _, _ := strings.Cut(digits, ".")
	if strings.Trim(digits, "0123456789.") != "" || strings.Count(digits, ".") > 1 {
		return decimal
	}
	for at := len(whole) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	if strings.HasPrefix(decimal, "-") {
		return "-" + digits
	}
	return digits
}
