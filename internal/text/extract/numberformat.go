package extract

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

// Formats beyond these, which are four times what Excel allows, show their numbers plainly.
const (
	maxFormats     = 1000
	maxFormatBytes = 1000
)

// numberFormats shows a workbook's numbers as its styles do, by way of one cell of a scratch workbook.
type numberFormats struct {
	byID     map[int]*numberFormat
	styles   []*numberFormat
	indents  []uint8 // of each style
	from1904 bool
	scratch  *excelize.File
}

type numberFormat struct {
	id      int
	code    string // empty for a built-in format
	kind    Kind
	scale   uint8
	scratch int // its style in the scratch workbook, once it has one
}

func newNumberFormats(styles *node, from1904 bool) *numberFormats {
	formats := &numberFormats{byID: map[int]*numberFormat{}, from1904: from1904}
	for n := range styles.at("numFmts").find("numFmt") {
		formats.addFormat(n.number("numFmtId"), n.attr("formatCode"))
	}
	for xf := range styles.at("cellXfs").find("xf") {
		alignment := xf.at("alignment")
		formats.addStyle(xf.number("numFmtId"), alignment.number("indent"), alignment.attr("horizontal") == "right")
	}
	return formats
}

// addFormat keeps one of the workbook's own formats, which styles name by its id.
func (f *numberFormats) addFormat(id int, code string) {
	format := &numberFormat{kind: kindOfFormat(code)}
	if len(code) <= maxFormatBytes && len(f.byID) < maxFormats {
		format.code, format.scale = code, scaleOfFormat(code)
	}
	f.byID[id] = format
}

// addStyle keeps the next style. It counts a level of indentation as three spaces, which is about how wide it is drawn.
func (f *numberFormats) addStyle(formatID, indent int, fromRight bool) {
	if f.byID[formatID] == nil {
		f.byID[formatID] = &numberFormat{id: formatID, kind: kindOfBuiltIn(formatID)}
	}
	if fromRight {
		indent = 0
	}
	f.styles = append(f.styles, f.byID[formatID])
	f.indents = append(f.indents, uint8(3*min(max(indent, 0), maxIndent/3)))
}

func (f *numberFormats) indent(style int) uint8 {
	if style < 0 || style >= len(f.indents) {
		return 0
	}
	return f.indents[style]
}

// scaleOfFormat counts the commas after a format's last digit, each of which divides by a thousand.
func scaleOfFormat(code string) uint8 {
	positive, _, _ := strings.Cut(formatLiterals.ReplaceAllString(code, ""), ";")
	after := positive[strings.LastIndexAny(positive, "0#?")+1:]
	return uint8(3 * min(len(after)-len(strings.TrimLeft(after, ",")), 4))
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

var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|general`)

// kindOfFormat counts times of day and durations as numbers, which are shown as such.
func kindOfFormat(code string) Kind {
	timed := strings.Contains(strings.ToLower(code), "[h") || strings.Contains(strings.ToLower(code), "[m]") || strings.Contains(strings.ToLower(code), "[mm]")
	bare := formatLiterals.ReplaceAllString(strings.ToLower(code), "")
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
	cell.Scale = format.scale
	// A format that hides a number, or shows its sign only by colour, would mislead.
	if shown := oneLine(f.show(value, format)); shown != "" && (value >= 0 || showsSign(shown)) {
		cell.Text = shown
	}
	return cell
}

// showsSign reports whether a number is shown with a minus, in brackets, or as a debit or a credit.
func showsSign(shown string) bool {
	if strings.ContainsAny(shown, "-−(▲△") {
		return true
	}
	amount, _ := quantity.ParseAmount(shown)
	return amount.Side != 0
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
