package deadline

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A Unit is what a Length counts.
type Unit string

// The units. Weeks are kept as days, and quarters and years as months.
const (
	Days         Unit = "day"
	BusinessDays Unit = "business day"
	Months       Unit = "month"
)

// longest bounds a count, at about a hundred years of days.
const longest = 36_600

// A Length is a stretch of time as contracts give it. The zero value is none.
type Length struct {
	Count int
	Unit  Unit
}

func (l Length) String() string {
	if l.Count == 1 {
		return "1 " + string(l.Unit)
	}
	return fmt.Sprintf("%d %ss", l.Count, l.Unit)
}

var (
	lengthPattern = regexp.MustCompile(`(?i)(\d+|[a-z]+(?:[ -][a-z]+){0,3}?)\)?[ -]*(?:full |clear |consecutive |calendar )*` +
		`(business days?|working days?|days?|weeks?|months?|quarters?|years?)\b`)
	rhythms = map[string]Length{
		"weekly": {7, Days}, "monthly": {1, Months}, "quarterly": {3, Months},
		"yearly": {12, Months}, "annual": {12, Months}, "annually": {12, Months},
	}
	units = map[string]Length{
		"day": {1, Days}, "week": {7, Days}, "business day": {1, BusinessDays}, "working day": {1, BusinessDays},
		"month": {1, Months}, "quarter": {3, Months}, "year": {12, Months},
	}
)

// LengthsIn returns the stretches of time that a text names, such as "seventy-five (75) days" or "two years".
func LengthsIn(text string) []Length {
	var found []Length
	for _, match := range lengthPattern.FindAllStringSubmatch(text, -1) {
		unit := units[strings.TrimSuffix(strings.ToLower(match[2]), "s")]
		if count := countIn(match[1]); count > 0 && count <= longest {
			found = append(found, Length{count * unit.Count, unit.Unit})
		}
	}
	return found
}

// countIn returns the whole number with which the words end, or 0.
func countIn(words string) int {
	if count, err := strconv.Atoi(words); err == nil {
		return count
	}
	for _, amount := range quantity.Amounts(words) {
		if amount.End == len(words) {
			return int(amount.Value().IntPart())
		}
	}
	fields := strings.Fields(strings.ToLower(words))
	if slices.Contains([]string{"a", "an", "one", "each", "every"}, fields[len(fields)-1]) {
		return 1
	}
	return 0
}

var fraction = regexp.MustCompile(`\d[.,/]\d|^\s*-|(?i)\bhalf\b`)

// parseLength reads the one stretch of time that a field gives. An empty field gives none.
func parseLength(field, text string) (Length, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if rhythm, known := rhythms[text]; known || text == "" {
		return rhythm, nil
	}
	found := LengthsIn(text)
	if len(found) != 1 || fraction.MatchString(text) {
		return Length{}, fault.Invalid("The %s %q is not one length of time. Write it like 75 days, 10 business days or 12 months.", field, text)
	}
	return found[0], nil
}
