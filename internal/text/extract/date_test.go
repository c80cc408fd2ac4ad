package extract_test

import (
	"strings"
	"testing"
)

func TestAColumnOfDatesIsStandardisedWhenItHasOneReading(t *testing.T) {
	tests := []struct {
		typed, want string // cells, set apart by semicolons; no want means as typed
		notice      bool
	}{
		{typed: "01/02/2027;25/02/2027;TBD", want: "2027-02-01;2027-02-25;TBD"},
		{typed: "1/2/27;2/25/27 9:30 AM", want: "2027-01-02;2027-02-25 9:30 AM"},
		{typed: "01.02.2027;2027/3/4", want: "2027-02-01;2027-03-04"},
		{typed: "3 March 2027;Mar 4, 2027;05-Mar-27", want: "2027-03-03;2027-03-04;2027-03-05"},
		{typed: "Paid 25/02/2027;2027-03-01T09:00:00Z", want: "Paid 2027-02-25;2027-03-01T09:00:00Z"},
		{typed: "01/02/2027;03/04/2027;2027-05-06", notice: true},
		{typed: "25/02/2027;02/25/2027;01/02/2027", notice: true},
		{typed: "20-11-45;30-10-12"},
		{typed: "1.2.10;1.3.11"},
		{typed: "12/12/2027;A-100;B-200"},
		{typed: "31/02/2027;30/02/2027"},
	}
	for _, tt := range tests {
		doc := read(t, "a.tsv", "When\tSum\n"+strings.ReplaceAll(tt.typed, ";", "\t1\n")+"\t1\n")
		if tt.want == "" {
			tt.want = tt.typed
		}
		wantText(t, doc.Text(), "When | Sum\n"+strings.ReplaceAll(tt.want, ";", " | 1\n")+" | 1")
		if said := strings.Contains(strings.Join(doc.Notices, " "), "column A"); said != tt.notice {
			t.Errorf("%s: notices = %q", tt.typed, doc.Notices)
		}
	}
}

func TestOneColumnOfDatesSettlesAnother(t *testing.T) {
	doc := read(t, "a.csv", "Issued,Due\n01/02/2027,25/02/2027\n")
	wantText(t, doc.Text(), "Issued | Due\n2027-02-01 | 2027-02-25")
}
