package captable

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/tool/round"
)

var (
	// wholeHeadings stand over all of a holder's shares. The first is preferred.
	wholeHeadings = []*regexp.Regexp{words(`fully.?diluted|\bfd\b`), words(`^total\b`)}
	classHeading  = words(`\b(common|ordinary|preferred|preference|seed|series|options|rsus?|warrants)\b`)
	awardHeading  = words(`\b(options|rsus?|warrants)\b`)
	sharesHeading = words(`\b(shares|outstanding|quantity|units)\b`)
	notShares     = words(`%|percent|ownership|price|class$|type|vest|value|date`)
	// These head a column of money, or of shares that nobody holds.
	notHeld = words(notShares.String() + `|amount|cash|paid|raised|capital$|[$€£]|authori[sz]ed|exercised|cancel|cert`)

	poolWords = words(`available|unissued|unallocated|ungranted|unassigned|remaining|reserved|` +
		`^(stock |share |employee )?(option )?pool$|^esop( pool)?$`)
	convertingWords = words(`\b(safes?|convertibles?)\b.*\b(holders|investors|notes|converted)\b|^safes?$`)
)

// shareColumns returns the column that has all of each holder's shares, or else one for each class of shares.
func (s section) shareColumns() []int {
	find := func(pattern *regexp.Regexp) []int {
		return slices.DeleteFunc(s.columns(pattern, notHeld), func(column int) bool {
			return column == 0 || len(s.rows) > 0 && !s.hasNumbers(column)
		})
	}
	for _, pattern := range wholeHeadings {
		if whole := find(pattern); len(whole) > 0 {
			return whole[:1]
		}
	}
	classes := find(classHeading)
	plain := slices.DeleteFunc(find(sharesHeading), func(column int) bool { return slices.Contains(classes, column) })
	if len(plain) == 0 {
		return classes
	}
	// A plain column of shares sums up the classes of stock, but not the options.
	awards := slices.DeleteFunc(classes, func(column int) bool { return !awardHeading.MatchString(s.headings[column]) })
	return slices.Sorted(slices.Values(append(awards, plain[0])))
}

func (s section) hasNumbers(column int) bool {
	return slices.ContainsFunc(s.rows, func(row []extract.Cell) bool {
		_, isNumber := numberIn(cellAt(row, column))
		return isNumber
	})
}

// listsHolders reports whether some row has shares and is no instrument. One table may list both.
func (s section) listsHolders() bool {
	columns := s.shareColumns()
	if len(columns) == 0 || !s.listsInstruments() {
		return len(columns) > 0
	}
	return slices.ContainsFunc(s.rows, func(row []extract.Cell) bool {
		name, _ := s.nameOf(row, columns[0])
		shares, _ := s.sizeIn(row, columns[0])
		_, invested := s.sizeIn(row, s.column(amountHeadings...))
		return shares > 0 && !invested && name != "" && !totalWords.MatchString(name)
	})
}

// sharesIn adds up a row's shares.
func (s section) sharesIn(r int, columns []int) (sum float64, err error) {
	for _, column := range columns {
		cell := cellAt(s.rows[r], column)
		shares, isNumber := s.sizeIn(s.rows[r], column)
		if !isNumber && !noneWords.MatchString(strings.TrimSpace(cell.Text)) {
			return 0, fault.Invalid("%s holds %.40q, which is no number of shares. Give the holders yourself.",
				s.place(r, column), cell.Text)
		}
		if isNumber && !strings.Contains(cell.Text, "%") {
			sum += shares
		}
	}
	return sum, nil
}

// addHolders checks the sum against the table's own total, if it has one.
func (t *capTable) addHolders(s section) error {
	columns := s.shareColumns()
	var headings []string
	for _, column := range columns {
		headings = append(headings, fmt.Sprintf("%.40q", s.headings[column]))
	}
	under := strings.Join(headings, " plus ")
	if len(columns) > 1 || len(s.columns(wholeHeadings[0], notHeld)) > 1 {
		t.note("The shares are those under " + under + ".")
	}
	isMixed := s.listsInstruments()
	sum, total := 0.0, 0.0
	for r, row := range s.rows {
		shares, err := s.sharesIn(r, columns)
		if err != nil {
			return err
		}
		name, description := s.nameOf(row, columns[0])
		switch {
		case shares == 0:
		case name == "" || totalWords.MatchString(name):
			total = max(total, shares)
		case total == sum && total > 0 && (shares != math.Trunc(shares) || notShares.MatchString(name)):
			// Something else follows the table, such as a price.
		case isMixed && s.hasTerms(row), len(t.instruments) > 0 && convertingWords.MatchString(name):
			t.note("The shares of " + name + " are left out, since they are worked out from the terms.")
			sum += shares
		default:
			isPool := poolWords.MatchString(name) || poolWords.MatchString(description)
			cells := extract.Range{Top: s.first + r, Bottom: s.first + r, Left: columns[0], Right: columns[len(columns)-1]}
			t.holders = append(t.holders, holder{round.Holder{Name: name, Shares: shares, Pool: isPool}, s.sheet.Place(cells)})
			sum += shares
		}
	}
	if total > 0 && math.Abs(sum-total) > 0.5*float64(len(t.holders)) {
		return fault.Invalid("The holders under %s add up to %.0f shares, but the table's own total is %.0f. "+
			"Read the file, and give the holders yourself.", under, sum, total)
	}
	return nil
}
