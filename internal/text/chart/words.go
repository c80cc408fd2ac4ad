package chart

import (
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"

	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// longestLabel is where a label has become a paragraph, and is cut.
const longestLabel = 160

var currencySigns = map[string]string{"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}

// Sign returns the currency sign that goes before each value, if there is one.
func (c Chart) Sign() string {
	if r, size := utf8.DecodeRuneInString(c.Unit); size == len(c.Unit) && unicode.Is(unicode.Sc, r) {
		return c.Unit
	}
	return currencySigns[strings.ToUpper(c.Unit)]
}

// UnitCaption returns the words that name a unit which the values do not carry themselves.
func (c Chart) UnitCaption() string {
	if c.Unit == "" || c.Unit == "%" || c.Sign() != "" {
		return ""
	}
	return "In " + untrusted.Line(c.Unit, 40)
}

func (c Chart) withUnit(value float64, digits string) string {
	text := c.Sign() + digits
	if c.Unit == "%" {
		text += "%"
	}
	if value < 0 {
		return "−" + text
	}
	return text
}

// Exact writes a value in full, such as "$1,250,400".
func (c Chart) Exact(value float64) string {
	size := math.Abs(value)
	if size >= 1 {
		return c.withUnit(value, humanize.Commaf(math.Round(size*100)/100))
	}
	return c.withUnit(value, significant(size, 3))
}

// Short writes a value to three digits, such as "$1.25M".
func (c Chart) Short(value float64) string {
	size, suffix := math.Abs(value), ""
	for _, next := range []string{"k", "M", "B", "T"} {
		if size >= 999.5 {
			size /= 1000
			suffix = next
		}
	}
	return c.withUnit(value, significant(size, 3)+suffix)
}

func significant(value float64, digits int) string {
	if value == 0 {
		return "0"
	}
	places := digits - 1 - int(math.Floor(math.Log10(value)))
	return decimal.NewFromFloat(value).Round(int32(places)).String()
}

var initialisms = []string{"arr", "mrr", "nrr", "grr", "cac", "ltv", "cogs", "ebitda", "usd", "eur", "gbp"}

// Readable turns a label or a column's name into words: "2026-10" into "Oct 2026", "new_mrr" into "New MRR".
func Readable(name string) string {
	if month, err := time.Parse("2006-01", name); err == nil {
		return month.Format("Jan 2006")
	}
	if day, err := time.Parse(time.DateOnly, name); err == nil {
		return day.Format("2 Jan 2006")
	}
	name = untrusted.Line(name, longestLabel)
	words := strings.Fields(strings.ReplaceAll(name, "_", " "))
	if len(words) == 0 || name != strings.ToLower(name) { // capitals show that a person wrote it
		return strings.Join(words, " ")
	}
	for i, word := range words {
		if slices.Contains(initialisms, word) {
			words[i] = strings.ToUpper(word)
		}
	}
	return phrase.Capital(strings.Join(words, " "))
}

// inSequence reports whether the labels are periods or counts, so that a reader can infer one that is left out.
func (c Chart) inSequence() bool {
	return !slices.ContainsFunc(c.Labels, func(label string) bool {
		_, isPeriod := quantity.ParsePeriod(label)
		return !isPeriod && !countOrMonth.MatchString(label)
	})
}

// textWidth is a generous estimate, since the page sets a chart in the reader's own font.
func textWidth(text string, size float64) float64 {
	ems := 0.0
	for _, r := range text {
		switch {
		case strings.ContainsRune(" .,:;'|!()iljtfrI", r):
			ems += 0.34
		case r >= 0x2e80 || strings.ContainsRune("mwMW%", r):
			ems++
		case unicode.IsUpper(r):
			ems += 0.72
		default:
			ems += 0.61
		}
	}
	return ems * size
}

func widest(texts []string, size float64) (width float64) {
	for _, text := range texts {
		width = max(width, textWidth(text, size))
	}
	return width
}

// wrap breaks a text into lines at its spaces. A word that is wider than a line is broken too.
func wrap(text string, size, width float64) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		last := len(lines) - 1
		if last >= 0 && textWidth(lines[last]+" "+word, size) <= width {
			lines[last] += " " + word
			continue
		}
		line := ""
		for _, r := range word {
			if line != "" && textWidth(line+string(r), size) > width {
				lines = append(lines, line)
				line = ""
			}
			line += string(r)
		}
		lines = append(lines, line)
	}
	return lines
}
