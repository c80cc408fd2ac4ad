package captable

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/tool/round"
)

var (
	// amountHeadings are in the order of preference.
	amountHeadings = []*regexp.Regexp{
		words(`principal|purchase amount|invested|investment( amount)?( \(.*\))?$`), words(`amount`),
	}
	capHeading      = words(`\bcap\b`)
	discountHeading = words(`discount`)
	interestHeading = words(`interest|coupon`)
	dateHeading     = words(`date|issued|signed`)
	typeHeading     = words(`type|kind|instrument|security|form|terms`)
	statusHeading   = words(`status`)
	// notTerm tells a term of an instrument from what is worked out from it, and from a holder's stake.
	notTerm = words(`accru|price|shares|matur|conver(sion|ted) date|cancel|ownership|equity|voting|membership`)

	mfnWords       = words(`\bmfn\b|most.favou?red`)
	proRataWords   = words(`pro.?rata`)
	preMoneyWords  = words(`\bpre\b`)
	postMoneyWords = words(`\bpost\b`)
	noteWords      = words(`\b(notes?|loan|cla|debt)\b`)
	goneWords      = words(`^(converted|cancell?ed|repaid|void|terminated)`)
	yesWords       = words(`^(y|yes|true|x|1)$`)
)

// termColumn returns the column that has a term in a row, or else the first with its heading, or -1.
// A table may have one column for pre-money caps and another for post-money ones.
func (s section) termColumn(heading *regexp.Regexp, row []extract.Cell) int {
	columns := s.columns(heading, notTerm)
	for _, column := range columns {
		if number, _ := numberIn(cellAt(row, column)); number != 0 {
			return column
		}
	}
	return append(columns, -1)[0]
}

func (s section) listsInstruments() bool {
	terms := max(s.termColumn(capHeading, nil), s.termColumn(discountHeading, nil), s.termColumn(interestHeading, nil))
	return s.column(amountHeadings...) >= 0 && terms >= 0
}

// hasTerms reports whether a row says how its amount converts.
func (s section) hasTerms(row []extract.Cell) bool {
	for _, term := range []*regexp.Regexp{capHeading, discountHeading, interestHeading} {
		if number, _ := numberIn(cellAt(row, s.termColumn(term, row))); number != 0 {
			return true
		}
	}
	return s.says(mfnWords, row)
}

// says reports whether a row has some words, or a yes in the column that they head.
func (s section) says(pattern *regexp.Regexp, row []extract.Cell) bool {
	isWritten := slices.ContainsFunc(row, func(cell extract.Cell) bool { return pattern.MatchString(cell.Text) })
	return isWritten || yesWords.MatchString(cellAt(row, s.column(pattern)).Text)
}

func (t *capTable) addInstruments(s section) error {
	amountColumn, isMixed := s.column(amountHeadings...), s.listsHolders()
	dateIn := s.dateReader()
	for r, row := range s.rows {
		name, _ := s.nameOf(row, len(row))
		if name == "" || totalWords.MatchString(name) || noneWords.MatchString(cellAt(row, amountColumn).Text) ||
			isMixed && !s.hasTerms(row) {
			continue
		}
		if status := goneWords.FindString(cellAt(row, s.column(statusHeading)).Text); status != "" {
			t.note(name + "'s instrument is left out, since the file has it as " + strings.ToLower(status) + ".")
			continue
		}
		in := instrument{Instrument: round.Instrument{Name: name, Date: dateIn(row)}, place: s.place(r, amountColumn)}
		if err := s.readNumbers(&in.Instrument, r); err != nil {
			return err
		}
		if amount, is := quantity.ParseAmount(cellAt(row, amountColumn).Text); is {
			t.currency = cmp.Or(t.currency, amount.Currency)
		}
		t.readTerms(&in.Instrument, s, row)
		t.instruments = append(t.instruments, in)
	}
	return nil
}

// dateReader returns what reads a row's day of issue. A day that no other in the table settles is left out.
func (s section) dateReader() func(row []extract.Cell) time.Time {
	column := s.termColumn(dateHeading, nil)
	var order quantity.DateOrder
	for _, row := range s.rows {
		for _, cell := range row {
			date, _ := quantity.ParseDate(cell.Text)
			order |= date.Shows
		}
	}
	return func(row []extract.Cell) time.Time {
		date, is := quantity.ParseDate(cellAt(row, column).Text)
		if !is || date.Ambiguous(order) {
			return time.Time{}
		}
		return date.In(order).Time()
	}
}

func (s section) readNumbers(in *round.Instrument, r int) error {
	row := s.rows[r]
	for _, term := range []struct {
		column  int
		into    *float64
		isMoney bool
	}{
		{s.column(amountHeadings...), &in.Amount, true},
		{s.termColumn(capHeading, row), &in.Cap, true},
		{s.termColumn(discountHeading, row), &in.Discount, false},
		{s.termColumn(interestHeading, row), &in.Interest, false},
	} {
		cell := cellAt(row, term.column)
		number, isNumber := numberIn(cell)
		if term.isMoney {
			number, isNumber = s.sizeIn(row, term.column)
		}
		if !isNumber && !noneWords.MatchString(strings.TrimSpace(cell.Text)) {
			return fault.Invalid("%s holds %.40q, which is no number. Correct the file, or give that instrument yourself.",
				s.place(r, term.column), cell.Text)
		}
		*term.into = number
	}
	return nil
}

// readTerms reads what a row says in words, and mends how its rates are written.
func (t *capTable) readTerms(in *round.Instrument, s section, row []extract.Cell) {
	in.MFN, in.ProRata = s.says(mfnWords, row), s.says(proRataWords, row)
	if in.Discount > 1 {
		in.Discount /= 100
	}
	if in.Interest >= 1 {
		in.Interest /= 100
	}
	if in.Discount > 0.5 {
		// A SAFE's "Discount Rate" is the share of the price that is paid.
		in.Discount = math.Round((1-in.Discount)*1e9) / 1e9
		t.note(in.Name + "'s discount is over half, so it was read as the share of the price that it pays.")
	}
	kind := ""
	for _, column := range s.columns(typeHeading, notTerm) {
		kind += cellAt(row, column).Text + " "
	}
	if column := s.termColumn(capHeading, row); column >= 0 && !preMoneyWords.MatchString(kind) {
		kind += s.headings[column]
	}
	switch {
	case postMoneyWords.MatchString(kind):
		in.Basis = round.PostMoney
	case preMoneyWords.MatchString(kind):
		in.Basis = round.PreMoney
	case noteWords.MatchString(kind) || in.Interest > 0:
		in.Basis = round.AsRound
	default:
		in.Basis = round.PostMoney
		if in.Cap > 0 {
			t.note(in.Name + "'s cap was taken as post-money, since the file does not say.")
		}
	}
}
