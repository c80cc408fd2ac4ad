package figure_test

import (
	"testing"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/source"
)

func TestSubjectAndPeriodMustAgree(t *testing.T) {
	wantMarks(t, company(),
		"Hosting was $12,960 in October and $9,400 in September.",
		"Hosting was $9,400 (conflict) in October.",
		"Legal fees were $21,250 (conflict) in October [S1].",
		"In October, revenue was $88,450, marketing $21,250 and legal $8,400.",
		"Marketing and legal were $8,400 (conflict) and $21,250 (conflict) in October, respectively.",
		"Hosting was $12,960 in October, against $9,400 the month before.",
		"At $9,400 (conflict), hosting in October is our third cost.",
		"## October\n\n- Hosting: $9,400 (conflict)\n- Marketing: $21,250",
		"| | Sep 2026 | Oct 2026 |\n|---|---|---|\n| Hosting | 12,960 (conflict) | 9,400 (conflict) |\n| Legal | 2,600 | 8,400 |",
		"Hosting was $12,960 (conflict) in 2026.",
		"Revenue was more than $88,000 in October, and less than $80,000 (conflict) in September.",
		"Insurance was $21,250 (untraced).",
	)
}

func TestTheQuestionCountsWhereTheSentenceIsSilent(t *testing.T) {
	in := company()
	in.Said = []string{"What was hosting in October?"}
	wantMarks(t, in, "It was $12,960.", "It was $9,400 (conflict).", "It was $21,250 (conflict) [S1].", "In September it was $9,400.")
}

func TestScenarioAndEntityMustAgree(t *testing.T) {
	in := company()
	in.Sources = append(in.Sources, document(3, "Acme Corp.\n\nCash was $737.9 million at the end of the year."))
	wantMarks(t, in,
		"October revenue was $85,145 (conflict).",
		"October revenue was $88,450 against a budget of $85,145.",
		"The budget for October revenue was $88,450 (conflict).",
		"Revenue will be $97,850 in December.",
		"Acme's cash was $737.9 million.",
		"Our cash was $737.9 million (conflict) [S3].",
	)
}

func TestDirectionAndSignMustAgree(t *testing.T) {
	in := company()
	in.Sources = append(in.Sources, document(3, "Bookings fell 12% to $880,000."))
	wantMarks(t, in,
		"Hosting rose to $12,960 in October from $9,400.",
		"Hosting fell to $12,960 (conflict) in October from $9,400.",
		"Hosting fell from $9,400 to $12,960 (conflict).",
		"Hosting fell from $12,960 to $9,400 (conflict).",
		"Hosting fell to $12,960 (conflict) in October.",
		"October hosting was $12,960, above budget.",
		"October hosting was $12,960 (conflict), below budget.",
		"Hosting rose 38% in October, and was $2,640 above budget.",
		"October revenue came in at $88,450, 3.9% ahead of plan.",
		"October's hosting ($12,960) was 38% higher than September's ($9,400).",
		"Hosting fell 38% (conflict) in October.",
		"Hosting rose by $12,960 (conflict) in October.",
		"Legal fees more than tripled in October.",
		"Revenue doubled (conflict) in October.",
		"October's net loss was $26,751.",
		"October's net profit was $26,751 (conflict).",
		"Bookings were down 12%.",
		"Bookings grew by 12% (conflict).",
	)
}

func TestDatesAreFigures(t *testing.T) {
	in := company()
	in.Sources = append(in.Sources,
		document(3, "The lease starts on April 1, 2025. The term ends on March 31, 2027. Notice is 75 days."),
		calculation(t, 4, "notice = 2027-03-31 - 75"))
	wantMarks(t, in,
		"The term ends on 31 March 2027.",
		"The term ends on 31 March 2028 (conflict) [S3].",
		"The term ends on 1 April 2025 (conflict) [S3].",
		"The last day for notice is Friday 15 January 2027 [S4].",
		"The last day for notice is Monday 15 January 2027 (conflict) [S4].",
		"Cash runs out in December 2026.",
		"Cash runs out in November 2026 (untraced).",
	)
}

func TestAPersonsFigureYieldsToAFile(t *testing.T) {
	in := company()
	in.Said = []string{"October hosting was $11,000. We spend $3,100 on insurance. Was October revenue above $95,000?"}
	in.Sources = append(in.Sources, source.Source{ID: 3, Kind: source.Company, Title: figure.ProfileTitle, Text: "Marketing: 15,000 USD"})
	wantMarks(t, in,
		"Insurance costs $3,100.",
		"Hosting was $11,000 (conflict) in October.",
		"Marketing is $15,000 (conflict).",
		"The profile still says $15,000 for marketing.",
		"Yes, October revenue was $95,000 (conflict).",
		"Yes, October revenue was above $95,000 (conflict).",
		"No, October revenue was $88,450, below $95,000.",
	)
	in.Confirmed = []source.Fact{{Value: "4", Unit: "%", Subject: []string{"Churn"}}}
	if f := only(t, in, "Churn is 4%."); f.Status != figure.Stated {
		t.Errorf("a confirmed figure is %s", f.Status)
	}
}

func TestCashIsTheLastBalanceOfAStatement(t *testing.T) {
	balance := func(payee, day, value string) source.Fact {
		return source.Fact{Subject: []string{payee}, Column: "Balance", Period: day, Value: value}
	}
	head := source.Source{Origin: "document:1", Title: "bank.csv"}
	facts := []source.Fact{balance("Rent", "2026-10-01", "91340"), balance("Stripe", "2026-10-30", "78215")}
	in := figure.Input{Files: []*figure.File{figure.ReadFile(head, facts, nil)}, Said: []string{"We have $120,000 in cash."}}
	wantMarks(t, in,
		"Cash was $78,215 at the end of October.",
		"Cash was $91,340 on 1 October.",
		"Cash is $91,340 (conflict).",
		"Cash is $120,000 (conflict).")
}

func TestADraftIsReadLikeAnyText(t *testing.T) {
	wantMarks(t, company(), "```email\nTo: board@example.com\nSubject: October update: $98K (conflict) revenue\n\nHi all,\n\n"+
		"Revenue reached $88,450 in October, up 8.9% on September. Can we meet on 10 December for 30 minutes?\n```")
}

func TestANewerFileMakesAValueStale(t *testing.T) {
	newer := func(head source.Source, months []string, rows ...[]string) figure.Input {
		in := company()
		file, _ := sheet(head, source.Fact{Entity: "Orla Inc.", Currency: "USD"}, months, rows...)
		in.Files = append(in.Files, file)
		in.Sources = append(in.Sources, calculation(t, 3, "rise = 12960 - 9400"))
		return in
	}
	rows := [][]string{
		{"Total Income", "88450", "90100"}, {"5000 Hosting", "11460", "11900"}, {"Advertising & Marketing", "21250", "20000"},
		{"Legal & Professional Fees", "8400", "3000"},
	}
	for _, head := range []source.Source{{Origin: "document:1", Version: 2}, {Origin: "document:9", Version: 1}} {
		head.Title = "later.xlsx"
		wantMarks(t, newer(head, []string{"2026-10", "2026-11"}, rows...),
			"Hosting was $12,960 (stale) in October [S1].",
			"Hosting was $11,460 in October, restated from $12,960.",
			"Marketing was $21,250 in October [S1].",
			"Hosting was $9,400 in September [S1].",
			"Hosting rose by $3,560 (stale) [S3].",
		)
	}
}
