package workbook

import (
	"regexp"
	"strings"
)

// A Format is what a cell's number format says that its number is.
type Format struct {
	Date     bool   `json:"date,omitempty"`
	Percent  bool   `json:"percent,omitempty"`
	Currency string `json:"currency,omitempty"` // the sign or code, as the format writes it
}

func (b *book) readFormats() {
	codes := map[int]string{
		5:  "$0",
		6:  "$0",
		7:  "$0",
		8:  "$0",
		9:  "0%",
		10: "0%",
		14: "d",
		15: "d",
		16: "d",
		17: "y",
		22: "d",
	}
	b.walkLinked(b.parts.workbook, "styles", func(e *element) {
		switch {
		case e.under("numFmts"):
			codes[e.number("numFmtId", -1)] = e.attr("formatCode")
		case e.under("cellXfs"):
			b.formats = append(b.formats, formatOf(codes[e.number("numFmtId", 0)]))
		}
	})
}

var (
	formatLiteral  = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|general`)
	formatCurrency = regexp.MustCompile(`\[\$([^\]-]*)[^\]]*\]|(\p{Sc})`)
)

func formatOf(code string) Format {
	if code == "" {
		return Format{}
	}
	bare := formatLiteral.ReplaceAllString(strings.ToLower(code), "")
	f := Format{
		Percent: strings.Contains(bare, "%"),
		Date: !strings.ContainsAny(bare, "0#?") &&
			(strings.ContainsAny(bare, "yd") || strings.Contains(bare, "mmm")),
	}
	if found := formatCurrency.FindStringSubmatch(code); found != nil && !f.Date {
		f.Currency = found[1] + found[2]
	}
	return f
}

func (b *book) format(at Address) Format {
	c := b.cell(at)
	if c == nil || c.style < 0 || c.style >= len(b.formats) {
		return Format{}
	}
	return b.formats[c.style]
}
