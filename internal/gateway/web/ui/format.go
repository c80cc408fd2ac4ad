package ui

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/text/phrase"
)

// Words turns an internal name such as "chat_turn" into "Chat turn".
func Words(name string) string {
	if !strings.ContainsAny(name, " _-") && name != "" && unicode.IsLower([]rune(name)[0]) {
		name = humps(name)
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '_' || r == '-' || r == ' ' })
	for i, word := range words {
		if slices.Contains([]string{"hr", "id", "url", "sql", "usd", "api", "mcp", "arr", "mrr", "pdf"}, word) {
			words[i] = strings.ToUpper(word)
		}
	}
	return phrase.Capital(strings.Join(words, " "))
}

// humps parts a name such as "dependsOn" at its capitals.
func humps(name string) string {
	var b strings.Builder
	for i, r := range name {
		if i > 1 && unicode.IsUpper(r) && unicode.IsLower(rune(name[i-1])) {
			b.WriteByte(' ')
			r = unicode.ToLower(r)
		}
		b.WriteRune(r)
	}
	return b.String()
}

// Dollars writes a cost, with enough places that a small one is not nothing.
func Dollars(usd float64) string {
	if usd > 0 && usd < 0.01 {
		return fmt.Sprintf("$%.4f", max(usd, 0.0001))
	}
	return "$" + phrase.Grouped(fmt.Sprintf("%.2f", usd))
}

// Percent writes a share of one.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// Bytes writes a file's size.
func Bytes(n int64) string {
	if n < 1e6 {
		return fmt.Sprintf("%d KB", max(1, (n+500)/1000))
	}
	return fmt.Sprintf("%.1f MB", float64(n)/1e6)
}

// Join sets the parts that are not empty apart with dots.
func Join(parts ...string) string { return phrase.Join(" · ", parts...) }

// Text writes an optional value for a field.
func Text[T any](value *T) string {
	if value == nil {
		return ""
	}
	return plain(*value)
}

// A Fact is a name with its value.
type Fact struct{ Name, Value string }

// FactsOf lays out decoded JSON for a reader, with nothing left out.
func FactsOf(value any) []Fact { return appendFacts(nil, "", value) }

func appendFacts(facts []Fact, name string, value any) []Fact {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			facts = appendFacts(facts, Join(name, Words(key)), value[key])
		}
	case []any:
		for i, item := range value {
			facts = appendFacts(facts, strings.TrimSpace(name+" "+strconv.Itoa(i+1)), item)
		}
	default:
		facts = append(facts, Fact{name, plain(value)})
	}
	return facts
}

func plain(value any) string {
	switch value := value.(type) {
	case nil:
		return "None"
	case bool:
		if value {
			return "Yes"
		}
		return "No"
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}
