package extract

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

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
	if err := sheet.readRecords(f, text); err != nil {
		return Document{}, err
	}
	if columns := sheet.standardiseDates(); len(columns) > 0 {
		notices = append(notices, fmt.Sprintf("The dates in column %s stay as typed, since the day or the month could come first. Write them as YYYY-MM-DD, or save the file as XLSX.",
			strings.Join(columns[:min(len(columns), 10)], ", ")))
	}
	doc := Document{Format: "csv", Sheets: []Sheet{sheet}, Notices: notices}
	if !f.gridsOnly {
		doc.Parts = sheet.parts()
	}
	return doc, nil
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

func csvReader(text io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(text)
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.ReuseRecord = separator, -1, true, true
	r.TrimLeadingSpace = separator != '\t'
	return r
}

// A fieldGuard ends a record with a vast number of separators, since the parser spends 40 bytes on each field.
type fieldGuard struct {
	io.Reader
	separator []byte
	seen      int // since the record began
}

var errEndlessRecord = errors.New("too many separators in one record")

func (g *fieldGuard) Read(p []byte) (int, error) {
	if g.seen > 32*maxColumns {
		return 0, errEndlessRecord
	}
	n, err := g.Reader.Read(p)
	g.seen += bytes.Count(p[:n], g.separator)
	return n, err
}

// readRecords keeps empty lines as empty rows, so that row numbers are those of a spreadsheet program.
func (s *Sheet) readRecords(f file, text string) error {
	guard := &fieldGuard{Reader: strings.NewReader(text), separator: []byte(string(s.Separator))}
	r := csvReader(guard, s.Separator)
	var row []Cell
	for start := 0; ; start, guard.seen = int(r.InputOffset()), 0 {
		fields, err := r.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		endless := errors.Is(err, errEndlessRecord)
		if err != nil && !endless {
			return err
		}
		raw := text[start:r.InputOffset()]
		line := strings.TrimLeft(raw, "\n")
		index := s.Len() + len(raw) - len(line)
		if index > 3*MaxRows {
			return f.tooManyRows()
		}
		if swallowsRows(line, s.Separator) {
			return fault.Invalid("%s has a quotation mark in row %d that is never closed, so the rows after it cannot be told apart. Close or remove it.", f.name, index+1)
		}
		for len(fields) > 0 && strings.TrimSpace(fields[len(fields)-1]) == "" {
			fields = fields[:len(fields)-1]
		}
		if endless || len(fields) > maxColumns {
			return fault.TooLarge("%s has more than the limit of 16,384 columns in row %d. Check that its rows end in line breaks, or split it.", f.name, index+1)
		}
		if err := f.fill(len(fields), len(line)); err != nil {
			return err
		}
		row = row[:0]
		for _, field := range fields {
			row = append(row, Cell{Text: strings.TrimSpace(field)})
		}
		if first := slices.IndexFunc(row, func(c Cell) bool { return c.Text != "" }); first >= 0 {
			row[first].Indent = indentOf(fields[first])
			if first == 0 && line[0] == ' ' {
				row[0].Indent = indentOf(line) // the parser drops spaces that are not in quotes
			}
		}
		s.SetRow(index, row)
	}
}

// swallowsRows reports whether a record runs over several lines only because of a stray quote.
func swallowsRows(raw string, separator rune) bool {
	if !strings.Contains(strings.TrimRight(raw, "\n"), "\n") {
		return false
	}
	strict := csvReader(strings.NewReader(raw), separator)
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
		rows, hasHeader := rowsAlike(sample, separator)
		// One line in a long list of names may hold a semicolon or a bar.
		if rows <= bestRows || separator != ',' && rows == 1 && strings.Count(sample, "\n") >= 2 {
			continue
		}
		best, bestRows = separator, rows
		if hasHeader && separator == ';' {
			bestRows *= 2 // decimal commas are also in the balances above and below a bank's rows
		}
	}
	return best
}

// rowsAlike counts the rows that have the most usual number of fields.
// hasHeader says that the first of them has no comma.
func rowsAlike(sample string, separator rune) (rows int, hasHeader bool) {
	r := csvReader(strings.NewReader(sample), separator)
	widths, headed := map[int]int{}, map[int]bool{}
	for range 200 {
		fields, err := r.Read()
		if err != nil {
			break
		}
		n := len(fields)
		if n < 2 {
			continue
		}
		if widths[n] == 0 {
			headed[n] = !slices.ContainsFunc(fields, func(field string) bool { return strings.Contains(field, ",") })
		}
		widths[n]++
		if widths[n] > rows {
			rows, hasHeader = widths[n], headed[n]
		}
	}
	return rows, hasHeader
}

var commaAmount = regexp.MustCompile(`^[^\d,]{0,4}(\d{1,3}(\.\d{3})*,\d+|\d+,\d{1,2}|\d{1,3}(,\d{3})+(\.\d+)?)[^\d,]{0,4}$`)

// oneColumnOfAmounts reports whether a heading with no comma stands over lines whose commas are all inside one amount.
func oneColumnOfAmounts(text string) bool {
	heading, rest, _ := strings.Cut(text, "\n")
	for line := range strings.SplitSeq(rest, "\n") {
		if strings.Contains(line, ",") && !commaAmount.MatchString(line) {
			return false
		}
	}
	return !strings.Contains(heading, ",") && !strings.ContainsAny(text, "\t;|")
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }
