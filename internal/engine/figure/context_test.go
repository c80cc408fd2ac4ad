package figure_test

import (
	"testing"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// quarter gives three months of accounts.
func quarter() figure.Input {
	books, passage := sheet(source.Source{ID: 1, Origin: "document:1", Version: 1, Title: "books.xlsx"},
		source.Fact{Currency: "USD"}, []string{"2026-07", "2026-08", "2026-09"},
		[]string{"Revenue", "71340", "76910", "81200"},
		[]string{"Hosting", "8170", "8835", "9420"},
		[]string{"Gross profit", "55020", "60480", "62110"},
		[]string{"Net income", "-21730", "-18460", "-16341"},
		[]string{"Cash", "412600", "394140", "377799"})
	return figure.Input{Files: []*figure.File{books}, Sources: []source.Source{passage}}
}

func TestAFigureWithNoPeriodIsTheLatest(t *testing.T) {
	wantMarks(t, quarter(),
		"We have $377,799 in cash.",
		"We have $394,140 (conflict) in cash.",
		"Let's look at August.\n\nCash was $394,140.",
		"Cash peaked at $412,600.",
		"Hosting went $8,170, $8,835, $9,420.")
}

func TestFiguresAreWorkedOutFromTheRowsThatTheyName(t *testing.T) {
	wantMarks(t, quarter(),
		"Gross margin was 76.5% in September.",
		"Gross margin was 78.6% (untraced) in September.",
		"Hosting was 11.5% of revenue in August.",
		"Q3 revenue was $229,450.",
		"Q3 revenue was $158,110 (untraced).",
		"Revenue rose $4,290 (5.6%) to $81,200.",
		"Revenue fell $4,290 (conflict) in September.")
}

func TestWordsOfAnotherFigureDoNotNameThisOne(t *testing.T) {
	in := quarter()
	in.Said = []string{"Why is hosting so high?"}
	wantMarks(t, in,
		"Revenue was $81,200 in September. Back in July the bill was $8,170.",
		"The loss was $16,341 in September.")
}

func TestASignInATableIsADirection(t *testing.T) {
	const table = "| | Aug | Sep | Change |\n|---|---|---|---|\n| Revenue | $76,910 | $81,200 | "
	wantMarks(t, quarter(), table+"+$4,290 |", table+"-$4,290 (conflict) |", table+"5.3% (untraced) |")
}

func TestWorkingIsFollowedOverLines(t *testing.T) {
	in := quarter()
	in.Said = []string{"What were September's ratios?"}
	wantMarks(t, in,
		"Days = 365 * $9,420 / $81,200\nDays = 365 * 0.11601\nDays ≈ 42.34",
		"Days = 365 * $9,420 / $81,200\nDays ≈ 43.24 (conflict)",
		`\[ \text{Growth} = \left( \frac{81{,}200}{71{,}340} \right)^{\frac{1}{2}} - 1 \]`+"\n"+
			`\[ \text{Growth} \approx 0.0669 \]`,
		"Together they were $158,110 ($76,910 + $81,200).")
}

func TestANoticePeriodIsCheckedInACondition(t *testing.T) {
	in := figure.Input{Sources: []source.Source{document(1, "Either party may give sixty (60) days' notice.")}}
	wantMarks(t, in,
		"It renews unless someone gives 60 days' notice.",
		"It renews unless someone gives 30 (untraced) days' notice.")
}

func TestABaselineInProseIsNoAssumption(t *testing.T) {
	change := source.Fact{Subject: []string{"Hires"}, Value: "4", Assumed: true}
	cash := func(scenario, value string, inputs ...source.Fact) source.Fact {
		return source.Fact{Subject: []string{"Closing cash"}, Period: "2027-12", Place: "Model!N9", Currency: "USD",
			Scenario: scenario, Value: value, Inputs: inputs}
	}
	whatIf := source.Source{ID: 1, Kind: source.Calculation, Title: "More hires"}.WithFacts(
		cash("baseline", "609087"), cash("More hires", "84785", change), cash("variance", "-524302", change))
	in := figure.Input{Sources: []source.Source{whatIf}, Said: []string{"What if we hire more people?"}}
	wantMarks(t, in,
		"Cash would be $84,785 (assumed) in December 2027, against $609,087 in the baseline [S1].",
		"Cash falls from $609,087 to $84,785 (assumed) [S1].",
		"In the baseline it was $609,087 [S1].",
		"December's cash was $609,087 before, and would be $524,302 (assumed) lower [S1].",
		"We would end the year with $85K (assumed) instead of $609K [S1].",
		"Without the hires we would have $609,087 [S1].")
}

func TestACountForOneCurrencyIsNotTheWhole(t *testing.T) {
	counts := query(1, "SELECT currency, count(*) AS customers FROM subscriptions GROUP BY currency",
		[]string{"currency", "customers"}, []string{"usd", "183"}, []string{"eur", "13"})
	wantMarks(t, figure.Input{Sources: []source.Source{counts}},
		"We have 13 customers who pay in euros [S1].",
		"We have 183 USD customers [S1].",
		"Customers: +13 (conflict) [S1].")
}

func TestABaselineIsOfTheTimeThatAReaderTakesItFor(t *testing.T) {
	wantMarks(t, quarter(),
		"Hosting rose to $9,420 in September from $8,835.",
		"Hosting rose to $9,420 in September from $8,170 (conflict).",
		"Hosting was $9,420 in September, up from July's $8,170, and revenue was $81,200.")
}

func TestAQuestionsFigureIsNotLaunderedByAnEarlierNot(t *testing.T) {
	in := quarter()
	in.Said = []string{"Was September's revenue $90,000?"}
	wantMarks(t, in,
		"Revenue was $81,200, not $90,000.",
		"Not quite: revenue was $90,000 (untraced), and hosting was $9,420.")
}

func TestTheTimeBetweenTwoDatesIsWorkedOut(t *testing.T) {
	in := figure.Input{Sources: []source.Source{
		document(1, "The lease ends on 31 March 2028. The loan matures on 31 October 2027."),
	}}
	wantMarks(t, in,
		"The loan matures on 31 October 2027, five months before the lease ends on 31 March 2028.",
		"The loan matures on 31 October 2027, four (untraced) months before the lease ends on 31 March 2028.",
		"The loan matures on 31 October 2027, five (conflict) months after the lease ends on 31 March 2028.",
		"The loan matures on 31 October 2027, 152 days before the lease ends on 31 March 2028.")
}

func TestADateThatAnotherIsComparedWithIsChecked(t *testing.T) {
	wantMarks(t, company(),
		"The plan's cash runs out in December 2026.",
		"The plan's cash falls below $50,000 in November 2026.",
		"The plan's cash falls below $50,000 (conflict) in December 2026 (untraced).",
		"The plan's cash runs out in December 2026, two (untraced) months sooner than February 2027 (untraced).")
}

func TestAChangeBelongsToThePeriodInWhichItEnds(t *testing.T) {
	if f := only(t, quarter(), "Revenue rose 5.6% in September."); f.Fact.Period != "2026-09" {
		t.Errorf("its fact is %+v", f.Fact)
	}
}

func TestTheNameOfAReportNamesNoRow(t *testing.T) {
	wantMarks(t, quarter(),
		"Revenue was $81,200 in September. It is $81,200 in the profit and loss.",
		"The profit was $81,200 (conflict) in September.")
}
