package extract

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

func readCSV(f file) (Document, error) {
	text, notices, err := decode(f)
	if err != nil {
		return Document{}, err
	}
	// Counting first refuses a huge file before it is held in memory.
	if strings.Count(text, "\n") > MaxRows+1 && rowsIn(text) > MaxRows+1 {
		return Document{}, f.tooManyRows()
	}
	sheet := Sheet{}
	if first, rest, _ := strings.Cut(text, "\n"); len(first) == 5 && strings.EqualFold(first[:4], "sep=") && first[4] != '"' {
		sheet.Separator, text = rune(first[4]), rest
	} else {
		sheet.Separator = separatorOf(text)
	}
	if sheet.Rows, err = records(f, text, sheet.Separator); err != nil {
		return Document{}, err
	}
	if columns := sheet.standardiseDates(); len(columns) > 0 {
		notices = append(notices, fmt.Sprintf("The dates in column %s stay as typed, since the day or the month could come first. Write them as YYYY-MM-DD, or save the file as XLSX.",
			strings.Join(columns[:min(len(columns), 10)], ", ")))
	}
	return Document{Format: "csv", Sheets: []Sheet{sheet}, Parts: sheet.parts(), Notices: notices}, nil
}

// rowsIn counts the lines that are not empty and do not end inside quotes.
func rowsIn(text string) (rows int) {
	quotes := 0
	for line := range strings.Lines(text) {
		if quotes += strings.Count(line, `"`); quotes%2 == 0 && line != "\n" {
			rows++
		}
	}
	return rows
}

func csvReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.ReuseRecord = separator, -1, true, true
	r.TrimLeadingSpace = separator != '\t'
	return r
}

// records keeps empty lines as empty rows, so that row numbers are those of a spreadsheet program.
func records(f file, text string, separator rune) ([][]Cell, error) {
	rows := make([][]Cell, 0, min(strings.Count(text, "\n"), MaxRows)+1)
	r := csvReader(text, separator)
	for start := 0; ; start = int(r.InputOffset()) {
		fields, err := r.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, err
		}
		raw := text[start:r.InputOffset()]
		line := strings.TrimLeft(raw, "\n")
		if len(rows)+len(raw)-len(line) > 3*MaxRows {
			return nil, f.tooManyRows()
		}
		rows = append(rows, make([][]Cell, len(raw)-len(line))...)
		if swallowsRows(line, fields, separator) {
			return nil, fault.Invalid("%s has a quotation mark in row %d that is never closed, so the rows after it cannot be told apart. Close or remove it.", f.name, len(rows)+1)
		}
		for len(fields) > 0 && strings.TrimSpace(fields[len(fields)-1]) == "" {
			fields = fields[:len(fields)-1]
		}
		row := make([]Cell, len(fields))
		for i, field := range fields {
			row[i].Text = strings.TrimSpace(field)
		}
		rows = append(rows, row)
	}
}

// swallowsRows reports whether a record runs over several lines only because of a stray quote.
func swallowsRows(raw string, fields []string, separator rune) bool {
	if !strings.Contains(strings.TrimRight(raw, "\n"), "\n") || len(fields) == 0 {
		return false
	}
	strict := csvReader(raw, separator)
	strict.LazyQuotes = false
	_, err := strict.Read()
	return errors.Is(err, csv.ErrQuote)
}

// separatorOf picks the separator that gives the most rows the same number of
// fields. A comma loses a tie, since it is also found inside numbers.
func separatorOf(text string) rune {
	sample := strings.TrimSpace(text[:min(len(text), 1<<16)])
	if oneColumnOfAmounts(sample) {
		return ';'
	}
	best, bestRows := ',', 0
	for _, separator := range "\t;|," {
		r := csvReader(sample, separator)
		widths, rows := map[int]int{}, 0
		for range 200 {
			fields, err := r.Read()
			if err != nil {
				break
			}
			if n := len(fields); n > 1 {
				widths[n]++
				rows = max(rows, widths[n])
			}
		}
		// One line in a long list of names may hold a semicolon or a bar.
		if rows > bestRows && (separator == ',' || rows > 1 || strings.Count(sample, "\n") < 2) {
			best, bestRows = separator, rows
		}
	}
	return best
}

var commaAmount = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[^\d,]{0,4}(\d{1,3}(\.\d{3})*,\d+|\d+,\d{1,2}|\d{1,3}(,\d{3})+(\.\d+)?)[^\d,]{0,4}$`)
})

// oneColumnOfAmounts reports whether a heading with no comma stands over lines whose commas are all inside one amount.
func oneColumnOfAmounts(text string) bool {
	heading, rest, _ := strings.Cut(text, "\n")
	for line := range strings.SplitSeq(rest, "\n") {
		if strings.Contains(line, ",") && !commaAmount().MatchString(line) {
			return false
		}
	}
	return !strings.Contains(heading, ",") && !strings.ContainsAny(text, "\t;|")
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }
