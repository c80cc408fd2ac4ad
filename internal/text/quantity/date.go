package quantity

import (
	"strconv"
	"strings"
	"sync"
)

// A DateOrder is a set of the orders in which dates are written.
type DateOrder uint8

// The orders.
const (
	DayFirst DateOrder = 1 << iota
	MonthFirst
)

// monthNames has each month's English names, and then those of other languages that books are often kept in.
var monthNames = [...][2]string{
	{"jan january", "januar jän jänner janv janvier ene enero januari gennaio janeiro"},
	{"feb february", "februar févr février febrero februari febbraio fev fevereiro"},
	{"mar march", "mär märz mrz mars marzo maart mrt março"},
	{"apr april", "avr avril abr abril aprile"},
	{"may", "mai mayo mei maj maggio maio"},
	{"jun june", "juni juin junio giugno junho"},
	{"jul july", "juli juil juillet julio luglio julho"},
	{"aug august", "août ago agosto augustus augusti"},
	{"sep sept september", "septembre septiembre settembre setembro"},
	{"oct october", "okt oktober octobre octubre ottobre outubro"},
	{"nov november", "novembre noviembre novembro"},
	{"dec december", "dez dezember déc décembre dic diciembre dicembre dezembro"},
}

type monthName struct {
	number  int
	english bool
}

var months = sync.OnceValue(func() map[string]monthName {
	byName := map[string]monthName{}
	for i, lists := range monthNames {
		for language, names := range lists {
			for name := range strings.FieldsSeq(names) {
				byName[name] = monthName{number: i + 1, english: language == 0}
			}
		}
	}
	return byName
})

func monthOf(word string) monthName {
	if len(word) < 3 || len(word) > len("septiembre") {
		return monthName{}
	}
	return months()[strings.ToLower(word)]
}

// YearOf returns the year that four digits could be, or 0.
func YearOf(text string) int {
	if len(text) != 4 || !isDigit(text[0]) {
		return 0
	}
	year := whole(text)
	if year < 1900 || year > 2100 {
		return 0
	}
	return year
}

// shortYear reads a year of two digits or four, or gives 0.
func shortYear(digits string) int {
	if len(digits) != 2 {
		return YearOf(digits)
	}
	if year := whole(digits); year >= 69 {
		return 1900 + year
	}
	return 2000 + whole(digits)
}

func whole(digits string) int {
	n, _ := strconv.Atoi(digits) // anything else counts as zero
	return n
}

func (d Day) exists() bool {
	return d.Month >= 1 && d.Month <= 12 && d.Day >= 1 && (d.Day <= 28 || d.Day <= lastDay(d.Year, d.Month).Day)
}

// A Date is a cell that holds a day, with perhaps a word before it and a time after it.
type Date struct {
	Lead  string // a word such as its weekday, with the space after it
	Clock string // the time of day, as typed
	// Shows is the order of day and month that it proves, if any.
	Shows DateOrder
	// Doubtful marks a date whose day and month could be the other way round.
	Doubtful bool
	// CodeLike marks such as "20-11-45" and "1.2.10", which are also a sort code and a version.
	CodeLike bool

	day Day // with the month first, if it is doubtful
}

// ParseDate reads a text that holds one day with its year.
func ParseDate(text string) (Date, bool) {
	if isISODay(text) {
		day := Day{YearOf(text[:4]), whole(text[5:7]), whole(text[8:])}
		return Date{day: day}, day.Year > 0 && day.exists()
	}
	if len(text) < 6 || len(text) > 48 || !strings.ContainsAny(text, "0123456789") {
		return Date{}, false
	}
	var d Date
	c := cursor{text: text}
	lead := c
	if word := lead.word(); len(word) >= 3 && len(word) <= len("wednesday") && monthOf(word).number == 0 {
		lead.accept(",")
		if !lead.accept(" ") {
			return Date{}, false
		}
		c, d.Lead = lead, text[:lead.at]
	}
	r := reader{cursor: c, style: style{heading: true, codes: true}}
	p, ok := r.calendar()
	if !ok || p.Grain != Daily || p.Year == 0 {
		return Date{}, false
	}
	if !r.done() {
		r.skip(" T,", 2)
		d.Clock = r.rest()
		if hour := r.digits(); hour == "" || len(hour) > 2 || !r.accept(":") || !r.atDigit() {
			return Date{}, false
		}
	}
	d.day, d.Shows, d.Doubtful, d.CodeLike = p.To, r.shows, r.doubt == DayOrMonth, r.codeLike
	return d, true
}

// isISODay recognises the form that most dates of a long export have, which spares them the grammar.
func isISODay(text string) bool {
	return len(text) == len("2006-01-02") && text[4] == '-' && text[7] == '-' && isDigit(text[5]) && isDigit(text[9])
}

// Ambiguous reports whether the date has two readings among dates that have shown these orders.
func (d Date) Ambiguous(order DateOrder) bool {
	return d.Doubtful && order != DayFirst && order != MonthFirst
}

// In returns the day, among dates that have shown these orders.
func (d Date) In(order DateOrder) Day {
	if d.Doubtful && order == DayFirst {
		return Day{d.day.Year, d.day.Day, d.day.Month}
	}
	return d.day
}

// calendar reads a day or a month.
func (r *reader) calendar() (Period, bool) {
	for _, read := range []func(*reader) (Period, bool){
		(*reader).yearFirst, (*reader).inDigits, (*reader).dayFirst, (*reader).monthFirst,
	} {
		next := *r
		if p, ok := read(&next); ok {
			*r = next
			return p, true
		}
	}
	return Period{}, false
}

func dayIfReal(year, month, day int) (Period, bool) {
	d := Day{year, month, day}
	return DayPeriod(d), d.exists()
}

// yearFirst reads "2026-10-31", "2026/10", "2026-Oct" and "2026年10月31日".
func (r *reader) yearFirst() (Period, bool) {
	year := YearOf(r.digits())
	from := r.at
	if year == 0 || !r.accept("-/. 年M") {
		return Period{}, false
	}
	mark := r.text[from:r.at]
	digits := r.digits()
	month := whole(digits)
	if digits == "" && (r.heading || mark != " ") {
		month = monthOf(r.word()).number
	}
	if month < 1 || month > 12 || len(digits) > 2 || mark == " " && digits != "" {
		return Period{}, false
	}
	next := *r
	if next.accept(mark+"月") && next.atDigit() {
		day := next.digits()
		next.accept("日")
		*r = next
		if len(day) > 2 {
			return Period{}, false
		}
		return dayIfReal(year, month, whole(day))
	}
	r.accept("月")
	// "2026.10" is an amount, and "2011/12" a fiscal year.
	amountLike := mark == "." || len(digits) == 1 && mark != "年" && !r.heading
	return MonthPeriod(year, month), !amountLike && (mark != "/" || month != (year+1)%100)
}

// inDigits reads "31/10/2026", "10/31/26" and "10/2026".
func (r *reader) inDigits() (Period, bool) {
	first := r.digits()
	if first == "" || len(first) > 2 || !r.accept("-/.") {
		return Period{}, false
	}
	mark := r.text[r.at-1 : r.at]
	if mark == "." && r.heading {
		r.accept(" ")
	}
	second := r.digits()
	if year := YearOf(second); year > 0 {
		month := whole(first)
		return MonthPeriod(year, month), month >= 1 && month <= 12 && (mark == "/" || r.heading && len(first) == 2)
	}
	if second == "" || len(second) > 2 || !r.accept(mark) {
		return Period{}, false
	}
	if mark == "." && r.heading {
		r.accept(" ")
	}
	third := r.digits()
	year := shortYear(third)
	r.codeLike = len(third) == 2 && mark != "/" && (mark != "." || len(first+second) < 4)
	if year == 0 || r.codeLike && !r.codes {
		return Period{}, false
	}
	day, month := whole(first), whole(second)
	switch {
	case day == month:
	case month > 12:
		day, month = month, day
		r.shows |= MonthFirst
	case day > 12 || mark == ".":
		r.shows |= DayFirst
	default:
		r.doubt = DayOrMonth
		if !r.dayLeads {
			day, month = month, day
		}
	}
	return dayIfReal(year, month, day)
}

// dayNumber reads "3" and "3rd".
func (r *reader) dayNumber() (day int, ordinal bool) {
	digits := r.digits()
	if len(digits) > 2 {
		return 0, false
	}
	return whole(digits), r.phrase("st", "nd", "rd", "th", "er")
}

// month reads the name of a month, with the point of one that is cut short.
func (r *reader) month() (name monthName, word string) {
	word = r.word()
	name = monthOf(word)
	next := r.cursor
	if len(word) <= len("sept") && next.accept(".") {
		next.accept(" ")
		if next.atDigit() {
			r.accept(".")
		}
	}
	return name, word
}

// dayFirst reads "30 Sept 2026", "2-Mar-27", "31OCT26" and "1st of March".
func (r *reader) dayFirst() (Period, bool) {
	day, _ := r.dayNumber()
	if day == 0 {
		return Period{}, false
	}
	r.skip(spaces+"-/.", 2)
	if r.phrase("of", "de") {
		r.space()
	}
	name, word := r.month()
	if name.number == 0 {
		return Period{}, false
	}
	year := r.yearAfter(r.heading)
	if year == 0 && !r.heading && !standsAlone(name, word) {
		return Period{}, false
	}
	return dayIfReal(year, name.number, day)
}

// yearAfter reads the year that follows a day or a month. Two digits after a mere space count only if loose.
func (r *reader) yearAfter(loose bool) int {
	next := r.cursor
	if next.then("of", "de") {
		loose = false
	}
	from := next.at
	next.skip(spaces+",-/'’‘\n", 4)
	gap := r.text[from:next.at]
	digits := next.digits()
	marked := gap == "" || gap == "-" || gap == "/" || strings.ContainsAny(gap, "'’‘")
	year := shortYear(digits)
	if year == 0 || len(digits) == 2 && !marked && !loose || goesOn(next) {
		return 0
	}
	r.cursor = next
	return year
}

// goesOn reports whether the digits just read are only the start of an amount or a time.
func goesOn(c cursor) bool {
	return c.accept("%") || c.accept(".,:") && c.atDigit()
}

// monthFirst reads "October 2026", "Oct-26", "Sep 30, 22", "March 31" and "October".
func (r *reader) monthFirst() (Period, bool) {
	name, word := r.month()
	if name.number == 0 {
		return Period{}, false
	}
	alone := r.heading || standsAlone(name, word)
	next := *r
	hyphened := next.accept("-/")
	next.space()
	from := next.at
	day, ordinal := next.dayNumber()
	twoDigits := next.at-from == 2
	if (Day{0, name.number, day}).exists() {
		withYear := next
		year := withYear.yearAfter(r.heading)
		switch {
		case year > 0 && (hyphened || !strings.HasPrefix(next.rest(), "-")):
			*r = withYear
			return dayIfReal(year, name.number, day)
		case goesOn(next.cursor):
		case !ordinal && twoDigits && (hyphened || from == r.at) && r.shortYears:
			r.doubt = DayOrYear
		case !ordinal && twoDigits && (hyphened || from == r.at) && !r.heading:
		case !ordinal && twoDigits && r.shortYears && day < 30:
			r.doubt = DayOrYear
		case alone:
			*r = next
			if twoDigits && !ordinal {
				r.doubt = DayOrYear
			}
			return dayIfReal(0, name.number, day)
		}
	}
	year := r.yearAfter(r.heading || r.doubt == DayOrYear)
	return MonthPeriod(year, name.number), year > 0 || alone && r.notAVerb(word)
}

// standsAlone reports whether a word in running text is a month even with no year: "mar" and "may" are not.
func standsAlone(name monthName, word string) bool {
	return name.english && (word[0] < 'a' || len(word) > 3 && !among(word, " march august sept "))
}

// notAVerb tells the month from the "May" that opens a question.
func (r *reader) notAVerb(word string) bool {
	next := r.cursor
	return !strings.EqualFold(word, "may") || !next.then("i", "we", "be", "not", "have", "you", "also")
}
