package ledger_test

import (
	"strings"
	"testing"
)

// Each bank's export has the same October: it opens at 10,000, borrows 5,000, burns 1,249.50 and closes at 13,750.50.
func TestBanksOfManyCountriesGiveTheSameMonth(t *testing.T) {
	for name, tt := range map[string]struct{ sign, text string }{
		"a pending row, and the payer in a column of its own": {"€", `Auftragskonto;Buchungstag;Buchungstext;Beguenstigter/Zahlungspflichtiger;Betrag;Saldo nach Buchung;Waehrung;Info
DE02;31.10.26;KARTE;Hotel;-300,00;;EUR;Umsatz vorgemerkt
DE02;30.10.26;DAUERAUFTRAG;Gehalt;-500,00;13.750,50;EUR;Umsatz gebucht
DE02;20.10.26;GUTSCHRIFT;Alder Darlehen;5.000,00;14.250,50;EUR;Umsatz gebucht
DE02;14.10.26;GUTSCHRIFT;Kunde;250,50;9.250,50;EUR;Umsatz gebucht
DE02;02.10.26;DAUERAUFTRAG;Miete;-1.000,00;9.000,00;EUR;Umsatz gebucht`},
		"balances only above and below, and the other party's IBAN": {"€", `Letzter Kontostand;;10.000,00;EUR
Buchungstag;Verwendungszweck;IBAN;Soll;Haben;Währung
02.10.2026;Miete;DE11 1111;-1.000,00;;EUR
14.10.2026;Kunde;DE22 2222;;250,50;EUR
20.10.2026;Darlehen;DE33 3333;;5.000,00;EUR
30.10.2026;Gehalt;DE44 4444;-500,00;;EUR
Kontostand;31.10.2026;;13.750,50`},
		"Swiss": {"CHF ", `Datum;Avisierungstext;Gutschrift in CHF;Lastschrift in CHF;Saldo in CHF
02.10.2026;Miete;;-1'000.00;9'000.00
14.10.2026;Kunde;250.50;;9'250.50
20.10.2026;Darlehen;5'000.00;;14'250.50
30.10.2026;Lohn;;-500.00;13'750.50`},
		"Indian, with rules and a summary": {"INR ", `Currency :INR,,Account No :50200012345678
Tran Date,Transaction Remarks,DR,CR,BAL
****,****,****,****,****
02-10-2026,Rent,1000.00,,9000.00
14-10-2026,Customer,,250.50,9250.50
20-10-2026,Loan,,5000.00,14250.50
30-10-2026,Salary,500.00,,13750.50

****,****,****,****,****
Opening Balance,,Debits,Credits,Closing Bal
10000.00,,1500.00,5250.50,13750.50`},
		"headings that only the balances explain": {"€", `Päivä;Selite;Otto (EUR);Pano (EUR);Tilanne (EUR)
02.10.2026;Vuokra;1000,00;;9000,00
14.10.2026;Asiakas;;250,50;9250,50
20.10.2026;Alder loan;;5000,00;14250,50
29.10.2026;Palkka;200,00;;14050,50
30.10.2026;Palkka;300,00;;13750,50`},
		"fees beside the amounts": {"£", `Date completed (UTC),Description,Amount,Total amount,Fee,Balance,Currency
2026-10-02,Rent,-999.00,-1000.00,-1.00,9000.00,GBP
2026-10-14,Customer,250.50,250.50,0.00,9250.50,GBP
2026-10-20,Loan,5000.00,5000.00,0.00,14250.50,GBP
2026-10-30,Salary,-500.00,-500.00,0.00,13750.50,GBP`},
	} {
		t.Run(name, func(t *testing.T) {
			export := file(t, "export.csv", tt.text)
			values{"net_burn 2026-10": tt.sign + "1,249.50", "cash 2026-10": tt.sign + "13,750.50"}.check(t, of(export))
			if notes := export.Content.Notes; len(notes) > 0 {
				t.Errorf("notes = %q", notes)
			}
		})
	}
}

func TestABalanceInATitleIsNoAccountNumber(t *testing.T) {
	export := func(balance, rows string) string {
		return strings.Join([]string{"Account Balance:," + balance, "", "Date,Description,Amount,Balance", rows}, "\n")
	}
	l := of(
		file(t, "a.csv", export("9000.00", "2026-10-02,Rent,-500,9500\n2026-10-30,Pay,-500,9000")),
		file(t, "b.csv", export("8000.00", "2026-11-02,Rent,-500,8500\n2026-11-29,Pay,-500,8000")),
	)
	values{"cash 2026-11": "$8,000"}.check(t, l)
}

func TestAnExportThatLacksRowsSaysSo(t *testing.T) {
	export := file(t, "a.csv", "Date,Description,Amount,Balance\n2026-10-02,Rent,-500,9500\n2026-10-30,Pay,-500,7000\n")
	if notes := strings.Join(export.Content.Notes, " "); !strings.Contains(notes, "30 October 2026 does not follow") {
		t.Errorf("notes = %q", notes)
	}
}
