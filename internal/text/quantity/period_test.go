package quantity_test

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

func TestParsePeriod(t *testing.T) {
	for text, want := range map[string]string{
		"Oct '21 - Sep 22": "2021-10..2022-09", "Jan - Dec 2020": "2020", "Jan - Mar 26": "2026-Q1",
		"October 2021 through September 2022": "2021-10..2022-09", "Nov - Feb 2027": "2026-11..2027-02",
		"Sep 30, 22": "2022-09-30", "30 Sept 2026": "2026-09-30", "31-Oct-26": "2026-10-31", "31OCT26": "2026-10-31",
		"Sep 22": "2022-09", "Jan-27": "2027-01", "Dec-30": "2030-12", "Okt. 2026": "2026-10", "2026-10": "2026-10", "10/2026": "2026-10",
		"2026年10月": "2026-10", "October": "Oct", "December 31,": "December 31",
		"Oct 1 - 15, 2026": "2026-10-01..2026-10-15", "1-31 October 2026": "2026-10", "October 1-31, 2026": "2026-10",
		"Oct 15 - Nov 14, 2026": "2026-10-15..2026-11-14", "01/10/2026 - 31/10/2026": "2026-10",
		"1-Apr-2026 to 31-Mar-2027": "2026-04..2027-03", "As of September 30, 2022": "2022-09-30",
		"2019E": "2019", "FY27": "FY2027", "FY 2026/27": "FY2027", "2018/19": "FY2019", "Fiscal 2019": "FY2019",
		"Q3": "Q3", "Q3'26": "2026-Q3", "3Q26": "2026-Q3", "2026-Q3": "2026-Q3", "Q1 FY27": "FY2027-Q1", "H1 2026": "2026-H1",
		"Three Months Ended March 31, 2026": "2026-Q1", "Year ended 30 June 2019": "2018-07..2019-06",
		"13 Weeks Ended January 28, 2023": "2022-10-30..2023-01-28", "month ended 31 October 2026": "2026-10",
		"Year to date": "Year to date", "YTD Oct 2026": "YTD Oct 2026", "TTM Sep 2026": "2025-10..2026-09",
		"Total": "", "2026.10": "", "1.2.10": "", "31/02/2027": "", "Q5": "", "Marketing": "", "1200": "",
	} {
		p, _ := quantity.ParsePeriod(text)
		if p.String() != want {
			t.Errorf("%q: got %q, want %q", text, p, want)
		}
	}
}

func TestPeriodsInASentence(t *testing.T) {
	for text, want := range map[string]string{
		"It rose from September to October 2026.":            "September=Sep; October 2026=2026-10",
		"We may pay $2000 or 2000 euros by March 31st, 2027": "March 31st, 2027=2027-03-31",
		"May I ask about May, or Oct-26?":                    "May=May; Oct-26=2026-10",
		"In October 19,400 was spent, 3 days ago":            "October=Oct",
		"the third quarter of fiscal 2026 and 2025":          "third quarter of fiscal 2026=FY2026-Q3; 2025=2025",
		"due Sep 22, at 2026-10-01T09:00 (1,2019.5)":         "Sep 22=Sep 22; 2026-10-01=2026-10-01",
	} {
		var got []string
		for _, p := range quantity.Periods(text) {
			got = append(got, p.Label+"="+p.String())
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func period(t *testing.T, text string) quantity.Period {
	t.Helper()
	p, ok := quantity.ParsePeriod(text)
	if !ok {
		t.Fatalf("%q is not a period", text)
	}
	return p
}

func TestComparePeriods(t *testing.T) {
	tests := []struct {
		said, figure string
		want         quantity.Relation
		describes    bool
	}{
		{"October", "Oct 2026", quantity.Same, true},
		{"October", "Sep 2026", quantity.Apart, false},
		{"Oct 2025", "Oct 2026", quantity.Apart, false},
		{"October", "31 Oct 2026", quantity.Contains, true},
		{"October", "Oct '21 - Sep 22", quantity.Within, false},
		{"31 Oct 2026", "Oct 2026", quantity.Within, true},
		{"2019", "Year ended 30 June 2019", quantity.Same, true},
		{"2018", "Year ended 30 June 2019", quantity.Apart, false},
		{"FY19", "2019", quantity.Same, true},
		{"FY19", "June 30, 2019", quantity.Unknown, true},
		{"2026", "Oct 2026", quantity.Contains, false},
		{"Q3", "Jul - Sep 2026", quantity.Same, true},
		{"Q3", "Q2 FY27", quantity.Apart, false},
		{"FY27", "Oct 2026", quantity.Unknown, false},
		{"Jan - Dec 2022", "Oct '21 - Sep 22", quantity.Overlaps, false},
		{"YTD", "YTD Oct 2026", quantity.Same, true},
	}
	for _, tt := range tests {
		said, figure := period(t, tt.said), period(t, tt.figure)
		if said.Compare(figure) != tt.want || said.Describes(figure) != tt.describes {
			t.Errorf("%s and %s: got %v and %v", tt.said, tt.figure, said.Compare(figure), said.Describes(figure))
		}
	}
}

func TestTheCallerCompletesAPeriod(t *testing.T) {
	for want, got := range map[string]string{
		"2027-02-01": period(t, "01/02/2027").In(quantity.DayFirst).String(),
		"2027-01-02": period(t, "01/02/2027").In(quantity.MonthFirst).String(),
		"2026-09-22": period(t, "Sep 22").Other().InYear(2026).String(),
		"2026-04-01": period(t, "Q1 FY27").InFiscalYear(3).From.String(),
		"2027-02-28": period(t, "February").InYear(2027).To.String(),
		"forecast":   string(period(t, "2019E").Scenario),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
