package proof

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// Written returns a fact's value as a reader would write it, such as "$120,000" or "31 March 2027".
func Written(fact source.Fact) string {
	value, err := strconv.ParseFloat(fact.Value, 64)
	if err != nil {
		return periodName(fact.Value)
	}
	return phrase.Measure(phrase.Amount(value), string(quantity.CurrencyOf(fact.Currency)), fact.Unit)
}

var quarterCode = regexp.MustCompile(`^(\d{4})-([QH]\d)$`)

// periodName words a period that is written as "2026-10", "2026-10-31" or "2026-Q3". Any other stays as it is.
func periodName(period string) string {
	for _, separator := range []string{"..", "/", " to "} {
		if from, to, isRange := strings.Cut(period, separator); isRange && len(from) >= len("2026-10") {
			return periodName(from) + " to " + periodName(to)
		}
	}
	return quarterCode.ReplaceAllString(phrase.Period(period), "$2 $1")
}

var (
	cellAddress   = regexp.MustCompile(`^(?:(.*), )?'?([^!]*?)'?!([A-Z]+\d+)(:[A-Z]+\d+)?$`)
	bareCell      = regexp.MustCompile(`^[A-Z]{1,3}\d+$`)
	bareRange     = regexp.MustCompile(`^[A-Z]{1,3}\d+:[A-Z]{1,3}\d+`)
	numberedTable = regexp.MustCompile(`^Table\d+$`)
)

// placeName words a place in a file. A range of cells means nothing to a reader who lacks the file, so only its sheet is named.
func placeName(place string) string {
	found := cellAddress.FindStringSubmatch(place)
	switch {
	case bareCell.MatchString(place):
		return "cell " + place
	case bareRange.MatchString(place), strings.Count(place, "!") > 1, found == nil && strings.Contains(place, "!"):
		return ""
	case found == nil:
		return place
	}
	page, sheet, cell, isRange := found[1], found[2], found[3], found[4] != ""
	switch {
	case numberedTable.MatchString(sheet):
		return page
	case isRange:
		return "sheet " + sheet
	}
	return fmt.Sprintf("sheet %s, cell %s", sheet, cell)
}

// rowName returns a fact's row heading. A record has all its texts as its subject, of which only
// those that the claim names are given, or else the first.
func rowName(fact source.Fact, claim string) string {
	const longestPath = 3
	isRecord := fact.Column != "" && len(fact.Subject) > 1
	if !isRecord {
		return strings.Join(fact.Subject[max(0, len(fact.Subject)-longestPath):], " › ")
	}
	claimed := wordsOf(claim)
	named := slices.DeleteFunc(slices.Clone(fact.Subject), func(text string) bool {
		words := wordsOf(text)
		return len(words) == 0 || 2*shared(words, claimed) < len(words)
	})
	return cmp.Or(strings.Join(named, " › "), fact.Subject[0])
}

func columnName(fact source.Fact) string {
	column, period, scenario := plainName(fact.Column), periodName(fact.Period), fact.Scenario
	if said, ok := quantity.ParsePeriod(fact.Column); ok && period != "" && said.Known() {
		column = ""
	}
	if scenario == string(quantity.Actual) || strings.Contains(strings.ToLower(column), scenario) {
		scenario = ""
	}
	return phrase.Join(", ", column, period, scenario)
}

// nameOf names a computed or an assumed fact.
func nameOf(fact source.Fact) string {
	var last string
	if len(fact.Subject) > 0 {
		last = fact.Subject[len(fact.Subject)-1]
	}
	if last == "" && fact.Column == "" {
		return ""
	}
	fact.Column = plainName(fact.Column)
	return phrase.Join(", ", plainName(last), columnName(fact))
}

var aggregateCall = regexp.MustCompile(`(?i)^(sum|total|avg|count|min|max)\((?:distinct )?([^()]*)\)$`)

var aggregateNames = map[string]string{
	"sum": "total", "total": "total", "avg": "average", "count": "count of", "min": "lowest", "max": "highest",
}

// totalName names the total of a query by its own column and row. Its conditions may name rows that it leaves out.
func totalName(fact source.Fact) string {
	name := fact.Column
	if call := aggregateCall.FindStringSubmatch(name); call != nil {
		name = aggregateNames[strings.ToLower(call[1])] + " " + strings.ReplaceAll(call[2], "*", "rows")
	}
	return phrase.Capital(phrase.Join(", ", cmp.Or(plainName(name), "total"), fact.Name(), periodName(fact.Period)))
}

// plainName turns a name such as "net_burn" into words. It returns nothing for one that is an expression.
func plainName(name string) string {
	if functionCall.MatchString(name) {
		return ""
	}
	return strings.TrimSpace(strings.ReplaceAll(name, "_", " "))
}

var functionCall = regexp.MustCompile(`\w\(|[*=]`)

// OwnDate returns the date that a document gives itself in its opening lines, or nothing.
func OwnDate(opening string) string {
	const looked, longestTitle = 8, 120
	lines := strings.FieldsFunc(opening, func(r rune) bool { return r == '\n' })
	for _, line := range lines[:min(len(lines), looked)] {
		line = strings.Trim(line, "| ")
		if isRow(line) {
			break
		}
		periods := quantity.Periods(line)
		isHeading := len(line) <= longestTitle && !strings.HasSuffix(line, ".")
		if len(periods) == 0 || !isHeading && !datedWords.MatchString(line[:periods[0].Start]) {
			continue
		}
		when := periods[0]
		if isHeading {
			when = periods[len(periods)-1]
		}
		switch {
		case when.To.Year == 0:
		case when.Grain == quantity.Monthly:
			return when.To.Time().Format("January 2006")
		default:
			return phrase.Day(when.To.Time())
		}
	}
	return ""
}

var datedWords = regexp.MustCompile(`(?i)\b(?:dated?|as of|as at|effective|made on|signed)\b`)
