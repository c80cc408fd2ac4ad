package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/engine/figure"
)

// A report is an excerpt of TAT-QA whose table has a column for each of several years.
type report struct {
	document
	text  string
	scale string // if the excerpt states exactly one
	years []string
	rows  []row
}

type row struct {
	label string
	cells []amount // one for each year
}

var (
	yearPattern  = regexp.MustCompile(`(?:\b|FY)((?:19|20)\d\d(?:/\d+)?)\b`)
	scalePattern = regexp.MustCompile(`(?i)\bin (thousand|million|billion)s\b`)
	footnote     = regexp.MustCompile(`\s*\(\d\)`)
)

// readTable takes the rows under the first row that gives each of its columns another year, until the next such row.
func (r *report) readTable() {
	var columns []int
	for line := range strings.Lines(r.text) {
		cells := strings.Split(strings.TrimRight(line, "\n"), " | ")
		years, at := yearsIn(cells)
		switch {
		case len(years) >= 2 && columns != nil:
			return
		case len(years) >= 2:
			if len(slices.Compact(slices.Sorted(slices.Values(years)))) < len(years) {
				return
			}
			r.years, columns = years, at
		case columns != nil && len(cells) > slices.Max(columns):
			r.addRow(cells, columns)
		}
	}
}

func yearsIn(cells []string) (years []string, columns []int) {
	for i, cell := range cells {
		_, isAmount := readAmount(cell)
		if found := yearPattern.FindAllStringSubmatch(cell, -1); i > 0 && len(found) == 1 && len(found[0][1]) == 4 &&
			!isAmount {
			years, columns = append(years, found[0][1]), append(columns, i)
		}
	}
	return years, columns
}

func (r *report) addRow(cells []string, columns []int) {
	one := row{label: strings.Trim(footnote.ReplaceAllString(cells[0], ""), " .:")}
	for _, i := range columns {
		if a, ok := readAmount(cells[i]); ok {
			one.cells = append(one.cells, a)
		}
	}
	if len(one.cells) == len(columns) && strings.ContainsFunc(one.label, unicode.IsLetter) {
		r.rows = append(r.rows, one)
	}
}

// asCSV returns an excerpt's table as a spreadsheet would save it.
func asCSV(text string) []byte {
	var file bytes.Buffer
	w := csv.NewWriter(&file)
	for line := range strings.Lines(text) {
		if strings.Contains(line, " | ") {
			_ = w.Write(strings.Split(strings.TrimRight(line, "\n"), " | ")) // a buffer does not fail
		}
	}
	w.Flush()
	return file.Bytes()
}

// reports reads each excerpt as a file of a format: "txt" has its prose and its table, and "csv" the table alone.
func (b *bench) reports(format string) ([]*report, error) {
	corpus, err := readLines[struct{ Text string }](filepath.Join(b.data, "tatqa", "corpus.jsonl"))
	if err != nil {
		return nil, err
	}
	all := make([]*report, len(corpus))
	for i, excerpt := range corpus {
		r := &report{text: excerpt.Text}
		data := []byte(r.text)
		if format == "csv" {
			data = asCSV(r.text)
		}
		if r.document, err = b.read(i+1, fmt.Sprintf("report-%d.%s", i+1, format), data); err != nil {
			return nil, err
		}
		for k, stated := range scalePattern.FindAllStringSubmatch(strings.ToLower(string(data)), -1) {
			if k == 0 {
				r.scale = stated[1]
			} else if stated[1] != r.scale {
				r.scale = ""
			}
		}
		r.readTable()
		all[i] = r
	}
	return all, nil
}

var kinds = []string{"right, traced", "wrong year, marked", "wrong row, marked", "altered, marked"}

// tables states cells of real tables in many wordings, rightly and wrongly.
func (b *bench) tables(format string) error {
	const cellsPerTable = 4
	reports, err := b.reports(format)
	if err != nil {
		return err
	}
	var cited, uncited [4]tally
	for i, r := range reports {
		if !b.takes(i) || len(r.rows) < 2 {
			continue
		}
		for range cellsPerTable {
			s := b.statement(r)
			in := figure.Input{Said: []string{s.fill(s.question)}}
			for _, other := range likeliest(reports, r, s.row.label) {
				give(&in, other.document)
			}
			for kind, a := range s.figures(b) {
				if a != (amount{}) {
					cited[kind].count(b.judges(in, s, kind, a, s.citation()))
					uncited[kind].count(b.judges(in, s, kind, a, ""))
				}
			}
		}
	}
	fmt.Printf("| TAT-QA as %s, %d wordings | cited | not cited |\n|---|---|---|\n", format, len(wordings))
	for kind, name := range kinds {
		fmt.Printf("| %s | %v | %v |\n", name, cited[kind], uncited[kind])
	}
	return nil
}

// likeliest returns a report and the four others that have most of a label's words, as a search would find them.
func likeliest(all []*report, own *report, label string) []*report {
	scores := map[*report]int{own: math.MaxInt32}
	for _, r := range all {
		for word := range strings.FieldsSeq(label) {
			if r != own && len(word) > 3 && strings.Contains(r.text, word) {
				scores[r] += len(word)
			}
		}
	}
	return slices.SortedStableFunc(slices.Values(all), func(x, y *report) int { return scores[y] - scores[x] })[:5]
}

// A statement is one cell in one wording.
type statement struct {
	*report
	wording
	row         row
	year, other int
	form        int // 0 as printed, 1 with the table's scale, 2 rounded too
}

func (b *bench) statement(r *report) statement {
	s := statement{report: r, wording: wordings[b.random.IntN(len(wordings))], row: r.rows[b.random.IntN(len(r.rows))]}
	order := b.random.Perm(len(r.years))
	s.year, s.other = order[0], order[1]
	if r.scale != "" {
		s.form = b.random.IntN(3)
	}
	return s
}

func (s statement) written(a amount) amount {
	if s.form == 0 || a.unit == "%" || s.row.cells[s.year].unit == "%" ||
		strings.Contains(strings.ToLower(s.text), "per share") && a.places == 2 {
		return a
	}
	a.unit = s.scale
	if s.form == 2 {
		return a.shortened()
	}
	return a
}

// figures returns a figure of each kind. A wrong one that is also right for the label, in any section, is left empty.
func (s statement) figures(b *bench) []amount {
	right := s.written(s.row.cells[s.year])
	otherRow := s.rows[b.random.IntN(len(s.rows))]
	all := []amount{right, s.written(s.row.cells[s.other]), s.written(otherRow.cells[s.year]), right.altered(b.random)}
	for _, r := range s.rows {
		truth := s.written(r.cells[s.year])
		for kind := 1; kind < len(all) && strings.EqualFold(r.label, s.row.label); kind++ {
			if strings.Trim(all[kind].String(), "-$€£") == strings.Trim(truth.String(), "-$€£") {
				all[kind] = amount{}
			}
		}
	}
	return all
}

// citation names the passage that has the row.
func (s statement) citation() string {
	for _, passage := range s.passages {
		if strings.Contains(passage.Text, " | ") &&
			strings.Contains(footnote.ReplaceAllString(passage.Text, ""), s.row.label) {
			return " [" + passage.Ref() + "]"
		}
	}
	return " [" + s.passages[len(s.passages)-1].Ref() + "]"
}

func (s statement) fill(text string) string {
	label := s.row.label
	if len(label) > 1 && unicode.IsLower(rune(label[1])) {
		label = strings.ToLower(label[:1]) + label[1:]
	}
	return strings.NewReplacer("{Row}", s.row.label, "{row}", label, "{year}", s.years[s.year],
		"{other}", s.years[s.other], "{y}", s.written(s.row.cells[s.other]).String()).Replace(text)
}

// judges reports whether the check is right about one figure. One that it does not notice counts against it.
func (b *bench) judges(in figure.Input, s statement, kind int, a amount, citation string) bool {
	before, after, _ := strings.Cut(strings.ReplaceAll(s.fill(s.answer), "{cite}", citation), "{x}")
	in.Text = before + a.String() + after
	f, found := figureAt(figure.Check(in), len(before)+strings.IndexFunc(a.String(), unicode.IsDigit))
	isRight := found && f.Traced == (kind == 0)
	if !isRight {
		b.note("%s | %s | %q %q -> %s %s", kinds[kind], s.passages[0].Title, in.Said[0], in.Text, f.Status, f.Reason)
	}
	return isRight
}
