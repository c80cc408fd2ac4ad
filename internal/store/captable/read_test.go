package captable

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/text/extract"
)

func TestCapTablesAsPeopleKeepThemReadAlike(t *testing.T) {
	const (
		want    = "Ann 6000000; Bob 300000; Pool 700000 pool; Xenia 200000 at 4000000 post, 0.2 off"
		holders = "Name,Shares\nAnn,6000000\nBob,300000\nPool,700000\n\n"
		safes   = "\nInvestor,Amount,Valuation cap,Discount\nXenia,200000,4000000,20%\n"
	)
	for name, text := range map[string]string{
		"a holder with none yet": "Name,Class,Shares\nAnn,Common,6000000\nCy,Options,\nBob,Options,300000\nPool,,700000\n" + safes,
		"names last":             "Ownership,Shares,Stakeholder\n86%,6000000,Ann\n4%,300000,Bob\n10%,700000,Pool\n" + safes,
		"plain":                  holders + safes,
		"German": "Name;Shares\nAnn;6.000.000\nBob;300.000\nPool;700.000\n\n" +
			"Investor;Amount;Cap;Discount\nXenia;200.000 €;4.000.000 €;20 %\n",
		"a column for each class": "Name,Common shares,Preferred shares,Options,Total invested\n" +
			"Ann,5000000,1000000,,500\nBob,,,300000,\nPool,,,700000,\n" + safes,
		"shares and options": "Name,Shares,Options,Amount paid,Ownership interest\n" +
			"Ann,6000000,-,600,86%\nBob,100000,200000,10,4%\nPool,,700000,,10%\n" + safes,
		"with ids": "Stakeholder ID,Name,Common (CS),Outstanding Shares,Fully Diluted Shares,Fully Diluted Ownership\n" +
			"a1f,Ann,6000000,6000000,6000000,86%\nb2e,Bob,,,300000,4%\n,Pool,,,700000,10%\n" +
			",Fully diluted shares,6000000,,7000000,\n,Fully diluted ownership,86%,,100%,\n" + safes,
		"side by side": "Name,Shares,,Investor,Amount,Cap,Discount\nAnn,6000000,,Xenia,200000,4000000,20%\n" +
			"Bob,300000\nPool,700000\n",
		"one table": "Name,Shares,Investment,Cap,Discount\nAnn,6000000,600,,\nBob,300000,,,\nPool,700000,,,\n" +
			"Xenia,368421,200000,4000000,20%\nTotal,7368421,200600,,\n",
		"as converted":  strings.TrimSpace(holders) + "\nSAFE holders (as converted),368421\nTotal,7368421\n" + safes,
		"scaled":        holders + "Investor,Amount ($000),Cap ($M),Discount\nXenia,200,4,20\n",
		"two caps":      holders + "Investor,Investment date,Amount,Pre-money cap,Post-money cap,Discount\nXenia,2026-01-20,200000,,4000000,20%\n",
		"one converted": holders + "Investor,Amount,Cap,Discount,Status\nOld,50000,1000000,,Converted\nXenia,200000,4000000,20%,Outstanding\n",
	} {
		table := readCSV(t, text)
		var got []string
		for _, h := range table.holders {
			got = append(got, fmt.Sprintf("%s %.0f%s", h.Name, h.Shares, map[bool]string{true: " pool"}[h.Pool]))
		}
		for _, in := range table.instruments {
			got = append(got, fmt.Sprintf("%s %.0f at %.0f %s, %v off", in.Name, in.Amount, in.Cap, in.Basis, in.Discount))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: got %s", name, strings.Join(got, "; "))
		}
	}
}

func TestANoteBearsInterestFromItsIssue(t *testing.T) {
	table := readCSV(t, "Holder,Principal,Accrued interest,Interest rate,Maturity date,Issue date\n"+
		"Birch,500000,1200,5%,30/06/2028,02/06/2026\n")
	if note := table.instruments[0]; note.Interest != 0.05 || note.Date.Format("2006-01-02") != "2026-06-02" {
		t.Errorf("got %+v", note)
	}
}

func readCSV(t *testing.T, text string) capTable {
	t.Helper()
	doc, err := extract.New(extract.Options{}).Read(t.Context(), "cap.csv", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	table, err := read(doc.Sheets, true)
	if err != nil {
		t.Errorf("%v in\n%s", err, text)
	}
	return table
}
