// Package deadline works out a contract's dates from its terms: when the term
// ends, by when notice must arrive, and by when it must therefore be sent.
// Days are midnights in UTC, whatever the reader's zone.
package deadline

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// Terms are what a contract says of one deadline, as a person or a model wrote them down.
type Terms struct {
	Ends     string `json:"ends,omitempty" doc:"The term's last day or the day of payment, such as 2027-03-31"`
	Starts   string `json:"starts,omitempty" doc:"With term, if no end is given"`
	Term     string `json:"term,omitempty" doc:"Such as 24 months"`
	Notice   string `json:"notice,omitempty" doc:"How long before the end, such as 75 days"`
	Delivery string `json:"delivery,omitempty" doc:"Until a notice counts as given, such as 2 business days"`
	Renews   string `json:"renews,omitempty" doc:"If it renews or recurs by itself, such as 12 months"`
	Holidays string `json:"holidays,omitempty" doc:"Whose holidays are no business days, such as us"`
}

// AmendedBy returns the terms with those that an amendment gives in their place.
func (t Terms) AmendedBy(a Terms) Terms {
	if a.Ends != "" {
		t.Starts, t.Term = "", ""
	}
	if a.Starts != "" || a.Term != "" {
		t.Ends = ""
	}
	return Terms{
		Ends:     cmp.Or(a.Ends, t.Ends),
		Starts:   cmp.Or(a.Starts, t.Starts),
		Term:     cmp.Or(a.Term, t.Term),
		Notice:   cmp.Or(a.Notice, t.Notice),
		Delivery: cmp.Or(a.Delivery, t.Delivery),
		Renews:   cmp.Or(a.Renews, t.Renews),
		Holidays: cmp.Or(a.Holidays, t.Holidays),
	}
}

// A Plan is terms that have been read.
type Plan struct {
	Term, Notice, Delivery, Renews Length

	ends     time.Time // of the first term
	country  string
	calendar calendar
}

// Dates are those of one term.
type Dates struct {
	Ends   time.Time
	Due    time.Time // the last day on which notice may arrive
	SendBy time.Time // Due, less the time that delivery takes
}

// Read checks the terms. Its faults name the field and say how to write it.
func (t Terms) Read() (Plan, error) {
	p := Plan{country: strings.ToUpper(strings.TrimSpace(t.Holidays))}
	var starts time.Time
	var failures [7]error
	p.ends, failures[0] = parseDay("end", t.Ends)
	starts, failures[1] = parseDay("start", t.Starts)
	p.Term, failures[2] = parseLength("term", t.Term)
	p.Notice, failures[3] = parseLength("notice", t.Notice)
	p.Delivery, failures[4] = parseLength("delivery", t.Delivery)
	p.Renews, failures[5] = parseLength("renewal", t.Renews)
	p.calendar, failures[6] = calendarOf(t.Holidays)
	if err := cmp.Or(failures[:]...); err != nil {
		return p, err
	}
	if starts.IsZero() || p.Term.Count == 0 {
		if p.ends.IsZero() {
			return p, fault.Invalid("No date follows from these terms. Give the day on which it ends, or its start and its term.")
		}
		return p, nil
	}
	// A year that begins on 1 April has its last day on 31 March. Many contracts name the anniversary itself.
	anniversary := p.calendar.move(starts, p.Term, 1)
	lastDay := anniversary.AddDate(0, 0, -1)
	if p.ends.IsZero() {
		p.ends = lastDay
	}
	if !p.ends.Equal(lastDay) && !p.ends.Equal(anniversary) {
		return p, fault.Invalid("A term of %s from %s ends on %s, not on %s. Read the clause again, or give only the end.",
			p.Term, phrase.Day(starts), phrase.Day(lastDay), phrase.Day(p.ends))
	}
	return p, nil
}

func parseDay(field, text string) (time.Time, error) {
	if strings.TrimSpace(text) == "" {
		return time.Time{}, nil
	}
	period, ok := quantity.ParsePeriod(text)
	if !ok || period.From != period.To || period.To.Year == 0 || period.Doubt != 0 {
		return time.Time{}, fault.Invalid("The %s %q is not a date that can be read in only one way. Write it like 2027-03-31.", field, text)
	}
	return period.To.Time(), nil
}

// On returns the dates of the term that runs on a day. One that does not renew keeps those of its only term.
func (p Plan) On(today time.Time) Dates {
	ends := p.ends
	// Counting from the day after keeps a term that ends with a month at the ends of months.
	from, shift := p.ends, 0
	if p.ends.AddDate(0, 0, 1).Day() == 1 {
		from, shift = p.ends.AddDate(0, 0, 1), -1
	}
	for renewals := 1; p.Renews.Count > 0 && ends.Before(today); renewals++ {
		ends = p.calendar.move(from, p.Renews, renewals).AddDate(0, 0, shift)
	}
	d := Dates{Ends: ends, Due: p.calendar.move(ends, p.Notice, -1)}
	d.SendBy = d.Due
	if p.Delivery.Unit == BusinessDays {
		d.SendBy = p.calendar.onOrBefore(d.Due)
	}
	d.SendBy = p.calendar.move(d.SendBy, p.Delivery, -1)
	return d
}

// Explain says in words how the dates follow from the terms.
func (p Plan) Explain(d Dates) string {
	sentences := []string{"It is due on " + phrase.Day(d.Due) + "."}
	if p.Notice.Count > 0 {
		sentences[0] = fmt.Sprintf("Notice is due on %s, %s before the end on %s.", phrase.Day(d.Due), p.Notice, phrase.Day(d.Ends))
	}
	if p.Delivery.Count > 0 {
		sentences = append(sentences, fmt.Sprintf("Delivery takes %s, so send it by %s.", p.Delivery, phrase.Day(d.SendBy)))
	}
	if p.Renews.Count > 0 {
		sentences = append(sentences, fmt.Sprintf("It comes round again after %s.", p.Renews))
	}
	switch {
	case p.Notice.Unit != BusinessDays && p.Delivery.Unit != BusinessDays:
	case p.country == "":
		sentences = append(sentences, "Business days leave out weekends, but no holidays.")
	default:
		sentences = append(sentences, "Business days leave out weekends and the national holidays of "+p.country+".")
	}
	return strings.Join(sentences, " ")
}

// DayOf returns the day that it is at a time, in that time's zone.
func DayOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}
