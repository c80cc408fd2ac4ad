package audit

import (
	"regexp"
	"strings"
)

var personal = regexp.MustCompile(`([\pL\d._%+-]+@[\pL\d-]+(?:\.[\pL\d-]+)+)` + // an address
	`|(\b\d(?:[ -]?\d){12,18}\b)` + // perhaps a card
	`|(\+\d(?:[ .()-]{0,2}\d){7,14}\b|(?:\(\d{3}\) ?|\b\d{3}[ .-])\d{3}[ .-]\d{4}\b|\b0\d{1,4}[ /]\d{3,4} ?\d{3,4}\b)`)

// Redact replaces email addresses, card numbers and phone numbers. Dates and sums of money stay.
func Redact(text string) string {
	if !strings.ContainsAny(text, "@0123456789") {
		return text
	}
	return personal.ReplaceAllStringFunc(text, func(match string) string {
		switch groups := personal.FindStringSubmatch(match); {
		case groups[1] != "":
			return "[email]"
		case groups[2] == "":
			return "[phone]"
		case passesLuhn(match):
			return "[card]"
		default:
			return match
		}
	})
}

func passesLuhn(number string) bool {
	sum, double := 0, false
	for i := len(number) - 1; i >= 0; i-- {
		digit := int(number[i]) - '0'
		if digit < 0 || digit > 9 {
			continue
		}
		if double {
			digit = digit*2%10 + digit/5
		}
		sum, double = sum+digit, !double
	}
	return sum%10 == 0
}

func redactValue(value any) any {
	switch v := value.(type) {
	case string:
		return Redact(v)
	case []any:
		clean := make([]any, len(v))
		for i, item := range v {
			clean[i] = redactValue(item)
		}
		return clean
	case map[string]any:
		clean := make(map[string]any, len(v))
		for key, item := range v {
			clean[key] = redactValue(item)
		}
		return clean
	default:
		return value
	}
}
