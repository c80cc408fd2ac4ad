package extract

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/xuri/excelize/v2"
)

// Formats beyond these, which are four times what Excel allows, show their numbers plainly.
const (
	maxFormats     = 1000
	maxFormatBytes = 1000
)

// numberFormats shows a workbook's numbers as its styles do, by way of one cell of a scratch workbook.
type numberFormats struct {
	styles   []*numberFormat
	from1904 bool
	scratch  *excelize.File
}

type numberFormat struct {
	id      int
	code    string // empty for a built-in format
	kind    Kind
	scratch int // its style in the scratch workbook, once it has one
}

func newNumberFormats(styles *node, from1904 bool) *numberFormats {
	formats := &numberFormats{from1904: from1904}
	byID := map[int]*numberFormat{}
	for n := range styles.at("numFmts").find("numFmt") {
		format := &numberFormat{kind: kindOfFormat(n.attr("formatCode"))}
		if len(n.attr("formatCode")) <= maxFormatBytes && len(byID) < maxFormats {
			format.code = n.attr("formatCode")
		}
		byID[n.number("numFmtId")] = format
	}
	for xf := range styles.at("cellXfs").find("xf") {
		id := xf.number("numFmtId")
		if byID[id] == nil {
			byID[id] = &numberFormat{id: id, kind: kindOfBuiltIn(id)}
		}
		formats.styles = append(formats.styles, byID[id])
	}
	return formats
}

func kindOfBuiltIn(id int) Kind {
	switch {
	case id == 9 || id == 10:
		return Percent
	case id >= 14 && id <= 17, id == 22, id >= 27 && id <= 31, id == 36, id >= 50 && id <= 58:
		return Date
	}
	return Number
}

var formatLiterals = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|general`) })

// kindOfFormat counts times of day and durations as numbers, which are shown as such.
func kindOfFormat(code string) Kind {
	timed := strings.Contains(strings.ToLower(code), "[h") || strings.Contains(strings.ToLower(code), "[m]") || strings.Contains(strings.ToLower(code), "[mm]")
	bare := formatLiterals().ReplaceAllString(strings.ToLower(code), "")
	switch {
	case strings.Contains(bare, "%"):
		return Percent
	case strings.ContainsAny(bare, "0#?") && !strings.Contains(bare, "s.0"):
		return Number
	case strings.ContainsAny(bare, "yd"), strings.Contains(bare, "m") && !strings.ContainsAny(bare, "hs") && !timed:
		return Date
	}
	return Number
}

func (f *numberFormats) cell(stored string, style int) Cell {
	value, ok := parseNumber(stored)
	if !ok {
		return Cell{Text: strings.TrimSpace(stored)}
	}
	cell := exactly(Number, plainNumber(value))
	if style < 0 || style >= len(f.styles) {
		return cell
	}
	format := f.styles[style]
	switch format.kind {
	case Date:
		if date, ok := dateText(value, f.from1904); ok {
			return exactly(Date, date)
		}
		return cell
	case Percent:
		cell.Kind = Percent
	}
	if format.id == 0 && (format.code == "" || strings.EqualFold(format.code, "General")) {
		return cell
	}
	// A format that hides a number, or shows its sign only by colour, would mislead.
	if shown := oneLine(f.show(value, format)); shown != "" && (value >= 0 || strings.ContainsAny(shown, "-−(▲△")) {
		cell.Text = shown
	}
	return cell
}

func (f *numberFormats) show(value float64, format *numberFormat) string {
	if f.scratch == nil {
		f.scratch = excelize.NewFile()
	}
	if format.scratch == 0 {
		style := &excelize.Style{NumFmt: format.id}
		if format.code != "" {
			style.CustomNumFmt = &format.code
		}
		if format.scratch, _ = f.scratch.NewStyle(style); format.scratch == 0 {
			format.id, format.code = 0, ""
			return ""
		}
	}
	if f.scratch.SetCellFloat("Sheet1", "A1", value, -1, 64) != nil || f.scratch.SetCellStyle("Sheet1", "A1", "A1", format.scratch) != nil {
		return ""
	}
	shown, _ := f.scratch.GetCellValue("Sheet1", "A1")
	return shown
}

func (f *numberFormats) close() {
	if f.scratch != nil {
		f.scratch.Close()
	}
}

func parseNumber(text string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return value, err == nil && !math.IsInf(value, 0) && !math.IsNaN(value)
}

// plainNumber keeps the 15 digits that a spreadsheet does, so that 0.1+0.2 is 0.3.
func plainNumber(value float64) string {
	if value != math.Trunc(value) {
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64)
	}
	return strconv.FormatFloat(value+0, 'f', -1, 64)
}

func dateText(serial float64, from1904 bool) (string, bool) {
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case serial < 0 || serial >= 2_958_466 || serial < 1 && !from1904:
		return "", false
	case from1904:
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	case serial < 61:
		serial++ // spreadsheets count a 29 February 1900
	}
	date := time.Unix(epoch.Unix()+int64(math.Round(serial*86400)), 0).UTC()
	return strings.TrimSuffix(date.Format(time.DateTime), " 00:00:00"), true
}
