package deadline_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/deadline"
)

func TestDates(t *testing.T) {
	tests := map[string]struct {
		terms deadline.Terms
		today string
		want  string // the end, the day due and the day to send by
	}{
		"days of notice": {
			deadline.Terms{Ends: "2027-03-31", Notice: "75 days"}, "2026-12-01", "2027-03-31 2027-01-15 2027-01-15",
		},
		"as a contract words it": {
			deadline.Terms{Starts: "April 1, 2025", Term: "twenty-four (24) months", Notice: "Seventy-five days", Delivery: "two (2) Business Days"},
			"2026-12-01", "2027-03-31 2027-01-15 2027-01-13",
		},
		"delivery over a weekend and a holiday": {
			deadline.Terms{Ends: "2027-01-19", Delivery: "2 business days", Holidays: "US"}, "2026-12-01", "2027-01-19 2027-01-19 2027-01-14",
		},
		"due on a Sunday": {
			deadline.Terms{Ends: "2027-01-31", Delivery: "1 working day"}, "2026-12-01", "2027-01-31 2027-01-31 2027-01-28",
		},
		"business days of notice": {
			deadline.Terms{Ends: "2027-01-05", Notice: "5 business days", Holidays: "uk"}, "2026-12-01", "2027-01-05 2026-12-24 2026-12-24",
		},
		"months back into a shorter month": {
			deadline.Terms{Ends: "31 May 2027", Notice: "three months"}, "2026-12-01", "2027-05-31 2027-02-28 2027-02-28",
		},
		"still the first term on its last day": {
			deadline.Terms{Ends: "2027-02-28", Renews: "one year"}, "2027-02-28", "2027-02-28 2027-02-28 2027-02-28",
		},
		"renewed into a leap year": {
			deadline.Terms{Ends: "2027-02-28", Renews: "annually", Notice: "a week"}, "2027-03-01", "2028-02-29 2028-02-22 2028-02-22",
		},
		"a monthly payment does not drift": {
			deadline.Terms{Ends: "2027-01-30", Renews: "monthly"}, "2027-03-02", "2027-03-30 2027-03-30 2027-03-30",
		},
		"without renewal it stays in the past": {
			deadline.Terms{Ends: "2027-01-30"}, "2028-01-01", "2027-01-30 2027-01-30 2027-01-30",
		},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			plan, err := tt.terms.Read()
			if err != nil {
				t.Fatal(err)
			}
			today, _ := time.Parse(time.DateOnly, tt.today)
			d := plan.On(today)
			got := d.Ends.Format(time.DateOnly) + " " + d.Due.Format(time.DateOnly) + " " + d.SendBy.Format(time.DateOnly)
			if got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestTermsThatGiveNoSureDateAreRefusedWithTheCause(t *testing.T) {
	for terms, want := range map[deadline.Terms]string{
		{Notice: "30 days"}:                                           "No date follows",
		{Ends: "03/04/2027"}:                                          "only one way",
		{Ends: "March 2027"}:                                          "only one way",
		{Ends: "2027-02-30"}:                                          "only one way",
		{Ends: "2027-03-31", Notice: "soon"}:                          "not one length",
		{Ends: "2027-03-31", Notice: "1.5 months"}:                    "not one length",
		{Ends: "2027-03-31", Notice: "30 days or 2 months"}:           "not one length",
		{Ends: "2027-03-31", Holidays: "Atlantis"}:                    "not known",
		{Ends: "2027-06-30", Starts: "2025-04-01", Term: "24 months"}: "ends on 31 March 2027",
	} {
		if _, err := terms.Read(); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %q", terms, err, want)
		}
	}
}

func TestLengthsAreFoundInAClause(t *testing.T) {
	const clause = "It renews for twenty-one years on one hundred eighty days' notice, or ninety (90) calendar days, within a 12-month period."
	if got := fmt.Sprint(deadline.LengthsIn(clause)); got != "[252 months 180 days 90 days 12 months]" {
		t.Errorf("found %s", got)
	}
}
