package proof

import (
	"testing"

	"github.com/cabinet/cabinet/internal/platform/source"
)

func TestAFormulaIsPutIntoWordsOrLeftOut(t *testing.T) {
	names := map[string]string{"S12!C9": "cash", "131003.75": "net burn", "5": "five"}
	for formula, want := range map[string]string{
		"round(S12!C9 / 131003.75, 1)": "Cash divided by net burn",
		"S12!C9 * 12 - 5":              "Cash times 12 minus five",
		"S12!C9 + S13!D4":              unworded,
		"S12!C9 + 99999":               unworded,
	} {
		if got := inWords(formula, names); got != want {
			t.Errorf("inWords(%q) = %q", formula, got)
		}
	}
}

func TestOnlyTheSentenceWithTheFigureIsQuoted(t *testing.T) {
	const passage = "Halden Inc. pays a fee of $48,750 a year, which is due in advance and\nis not refunded. Dana earns $48,750.\nRent | 900"
	fee := source.Fact{Value: "48750", Subject: []string{"fee"}}
	want := "Halden Inc. pays a fee of $48,750 a year, which is due in advance and is not refunded."
	if quote, _ := sentenceWith(passage, fee, "The fee is $48,750."); quote != want {
		t.Errorf("quote = %q", quote)
	}
	if quote, inTable := sentenceWith(passage, source.Fact{Value: "900"}, ""); quote != "" || !inTable {
		t.Errorf("a row is quoted as %q", quote)
	}
	if quote := sentenceLike(passage, "Our office moves in the spring."); quote != "" {
		t.Errorf("an unrelated claim is given %q", quote)
	}
}

func TestATotalsRowsAreThoseOfItsGroup(t *testing.T) {
	work := source.Working{
		SQL:     "SELECT substr(day, 1, 7) AS month, sum(amount) AS paid, sum(CASE WHEN late THEN amount END) AS late FROM bills WHERE note <> 'a, from b' GROUP BY 1",
		Columns: []string{"month", "paid", "late"},
		Rows:    [][]string{{"2026-09", "10", "1"}, {"2026-10", "25.5", "2"}},
	}
	total, ok := TotalOf(work, source.Fact{Column: "paid", Value: "25.5"})
	const want = "SELECT * FROM (SELECT substr(day, 1, 7) AS month, * FROM bills WHERE note <> 'a, from b' \n) " +
		`WHERE TRUE AND COALESCE(CAST("month" AS TEXT), '') = '2026-10'`
	if sql, extra := total.RowsSQL(); !ok || sql != want || extra != 1 {
		t.Errorf("RowsSQL() = %q, %d", sql, extra)
	}
	if _, ok := TotalOf(work, source.Fact{Column: "late", Value: "2"}); ok {
		t.Error("a total over some of its group's rows is given all of them")
	}
}

func TestAGrowthRateIsGivenAsAPercentage(t *testing.T) {
	inputs := []source.Fact{{Value: "146350", Currency: "USD"}, {Value: "141900", Currency: "USD"}}
	for _, value := range []string{"3.136", "0.03136"} {
		computed := source.Fact{Value: value, Currency: "USD", Formula: "(a - b) / b", Inputs: inputs}
		if got := Written(inUnitsOf("3.1%", computed)); got != "3.14%" {
			t.Errorf("%s is written %s", value, got)
		}
	}
}

func TestOwnDate(t *testing.T) {
	for opening, want := range map[string]string{
		"Tessel Inc.\nBalance Sheet\nAs of October 31, 2026\nCash | 5":       "31 October 2026",
		"This agreement is dated 3 March 2025 and ends on 2 March 2028.":     "3 March 2025",
		"Line | Sep 2026 | Oct 2026":                                         "",
		"We hope to close the round by 30 June 2027, if the market lets us.": "",
	} {
		if got := OwnDate(opening); got != want {
			t.Errorf("OwnDate(%q) = %q", opening, got)
		}
	}
}
