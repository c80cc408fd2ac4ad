package workbook_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/workbook"
	"github.com/cabinet/cabinet/internal/text/workbook/workbooktest"
)

func open(t testing.TB, data []byte) *workbook.Session {
	t.Helper()
	s, err := workbook.Open(t.Context(), workbooktest.CacheDir(), data, time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func run(t testing.TB, s *workbook.Session, plan workbook.Plan) workbook.Result {
	t.Helper()
	result, err := s.Run(t.Context(), plan)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// set returns a plan that gives cells values, listed in pairs.
func set(outputs []string, pairs ...string) workbook.Plan {
	plan := workbook.Plan{Outputs: outputs}
	for pair := range slices.Chunk(pairs, 2) {
		plan.Changes = append(plan.Changes, workbook.Change{Cell: pair[0], Value: pair[1]})
	}
	return plan
}

func wantValues(t *testing.T, result workbook.Result, want ...string) {
	t.Helper()
	var got, problems []string
	for _, o := range result.Outputs {
		got, problems = append(got, o.String()), append(problems, o.Problem)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q; problems: %q", got, want, problems)
	}
}

func wantIn(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("no %q in:\n%s", phrase, text)
		}
	}
}

var cash = []string{"Closing cash"}

func hire(start string) workbook.Change {
	return workbook.Change{
		Cell: "Hiring plan",
		Row:  map[string]string{"role": "Analyst", "Start": start, "C": "$60,000"},
	}
}

var legalFees = workbook.Change{Cell: "Plan!B4", Row: map[string]string{"A": "Legal", "D:E": "500"}}

func TestChanges(t *testing.T) {
	s := open(t, workbooktest.File(workbooktest.Model))
	tests := map[string]struct {
		changes []workbook.Change
		want    string
	}{
		"none":                 {nil, "91000 83100 70410 59051"},
		"an input by its name": {[]workbook.Change{{Cell: "growth", Value: "0%"}}, "90000 80000 64000 48000"},
		"an unquoted sheet": {
			[]workbook.Change{{Cell: "hiring plan!b4", Value: "April 2027"}},
			"91000 83100 76410 65051",
		},
		"a formula over a range": {
			[]workbook.Change{{Cell: "Plan!D4:E4", Value: "=C4+1000"}},
			"91000 83100 69410 56051",
		},
		"an amount added": {[]workbook.Change{{Cell: "Plan!D2", Add: "-3,310"}}, "91000 83100 67100 52100"},
		"a cell cleared":  {[]workbook.Change{{Cell: "Plan!E4"}}, "91000 83100 70410 61051"},
		"rows in a list's room": {
			[]workbook.Change{hire("2027-03-01"), hire("1 Apr 2027")},
			"91000 83100 65410 44051",
		},
		"a row in a full list": {[]workbook.Change{legalFees}, "91000 83100 69910 58051"},
		"a row, and a cell below": {
			[]workbook.Change{legalFees, {Cell: "Plan!E6", Value: "=E2-E5-E4"}},
			"91000 83100 69910 56051",
		},
		"more rows than room": {slices.Repeat([]workbook.Change{hire("2027-04-01")}, 6), "91000 83100 70410 29051"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			result := run(t, s, workbook.Plan{Changes: tt.changes, Outputs: cash})
			wantValues(t, result, strings.Fields(tt.want)...)
			last := result.Outputs[3]
			if last.Cell != "Plan!E7" || last.Was().String() != "59051" ||
				last.Label.String() != "Closing cash, 2027-04" {
				t.Errorf("the last output is %+v", last)
			}
			wantIn(t, result.Notes[0], "the baseline is Cabinet's own recalculation")
		})
	}
}

func TestANewRowJoinsARunningTotal(t *testing.T) {
	s := open(
		t,
		workbooktest.File(
			"# S\nItem | Cost | So far\nRent | 1 | =B2\nPower | 2 | =C2+B3\nWater | 4 | =C3+B4\nTotal | =SUM(B2:B4) | =C4",
		),
	)
	row := workbook.Change{Cell: "S", Row: map[string]string{"Item": "Phone", "Cost": "8"}}
	wantValues(
		t,
		run(t, s, workbook.Plan{Changes: []workbook.Change{row, row}, Outputs: []string{"S!B5:C5"}}),
		"23",
		"23",
	)
}

func TestMistakesAreRefusedWithTheirRemedy(t *testing.T) {
	s := open(t, workbooktest.File(workbooktest.Model))
	for want, change := range map[string]workbook.Change{
		"Its sheets are: Inputs":    {Cell: "Input!B1", Value: "1"},
		"does not say which sheet":  {Cell: "B1", Value: "1"},
		"takes a number or a date":  {Cell: "Inputs!B1", Value: "about ninety"},
		"day or its month first":    {Cell: "Hiring plan!B4", Value: "1/3/2027"},
		"uses FORECASTER":           {Cell: "Plan!B2", Value: "=FORECASTER(1)"},
		"cannot read":               {Cell: "Plan!B2", Value: "=Plan!A1|Plan!A2"},
		"cannot use HYPERLINK":      {Cell: "Plan!B2", Value: `=HYPERLINK("https://example.com")`},
		"refers to the sheet":       {Cell: "Plan!B2", Value: "=Sales!A1"},
		"or a heading: Role, Start": {Cell: "Hiring plan", Row: map[string]string{"Pay": "1"}},
		"would count for nothing":   {Cell: "Inputs", Row: map[string]string{"A": "Tax"}},
		"far outside":               {Cell: "Plan!A900000", Value: "1"},
	} {
		_, err := s.Run(t.Context(), workbook.Plan{Changes: []workbook.Change{change}, Outputs: cash})
		if !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", change, err, want)
		}
	}
	wantValues(t, run(t, s, set([]string{"Plan!E7"})), "59051")
}

func TestLikelySlipsAreNoted(t *testing.T) {
	s := open(t, workbooktest.File(workbooktest.Model))
	result := run(t, s, set(nil, "Inputs!B3", "5", "Inputs!B4", "1", "Plan!C3", "9"))
	wantIn(t, strings.Join(result.Notes, "\n"), "5 means 500%", "No formula reads Inputs!B4", "Plan!C3 held a formula")
	if got := fmt.Sprint(result.Plan.Outputs); got != "[Plan!7:7 Plan!6:6 Plan!2:2]" {
		t.Errorf("the main lines are %s", got)
	}
}

func TestSeekSensitivityAndLimit(t *testing.T) {
	s := open(t, workbooktest.File(workbooktest.Model))
	// Revenue must grow from 10,000 to 26,000 in four months.
	result := run(
		t,
		s,
		workbook.Plan{
			Seek:    &workbook.Seek{Input: "Growth", Output: "Plan!E6", Target: "0"},
			Outputs: []string{"Plan!E2"},
		},
	)
	wantValues(t, result, "26000")
	wantIn(t, result.Changes[0].After, "26.98%")
	_, err := s.Run(
		t.Context(),
		workbook.Plan{Seek: &workbook.Seek{Input: "Least cash", Output: "Plan!E6", Target: "0"}},
	)
	wantIn(t, fmt.Sprint(err), "No value of Inputs!B4 was found")

	result = run(t, s, workbook.Plan{
		Changes: []workbook.Change{{Cell: "Plan!B4", Add: "20000"}},
		Limit:   &workbook.Limit{Line: "Closing cash", Below: "Least cash"},
		Sensitivity: &workbook.Sensitivity{Output: "Plan!B7", Inputs: []workbook.Varied{
			{Cell: "Growth", Values: []string{"0%", "20%"}}, {Cell: "Inputs!B1", Values: []string{"0", "50000"}},
		}},
	})
	var trials []string
	for _, trial := range result.Trials {
		trials = append(trials, fmt.Sprint(trial.Inputs, trial.Output))
	}
	wantIn(t, strings.Join(trials, "; "), "[0% 0] -30000; [0% 50000] 20000; [20% 0] -28000; [20% 50000] 22000")
	if c := result.Crossings; !c[0].Crosses || c[0].Label.Period != "2027-04" || !c[1].Crosses ||
		c[1].Label.Period != "2027-03" {
		t.Errorf("the crossings are %+v", c)
	}
}

func TestLookingAtAWorkbook(t *testing.T) {
	s := open(t, workbooktest.File(workbooktest.Model+`
# Slips
 | FY27 | FY28 | FY29 | FY30 | FY31
Units | 1 | 2 | 3 | 4 | 0
Sales | =B2*9 | =C2*9 | 30 | =E2*9 | =F2*9
Fees | 5 | 5 | 5 | 5 | 5
Total | =SUM(B2:B3) | =SUM(C2:C3) | =SUM(D2:D3) | =SUM(E2:E3) | =SUM(F2:F3)
Each | | | | | =F5/F2`))
	look := func(cells string) string {
		view, err := s.Look(t.Context(), cells)
		if err != nil {
			t.Fatal(err)
		}
		return view.Text
	}
	wantIn(t, look(""),
		"3: A Growth | B 10%",
		"1: B=2027-01 C=2027-02 D=2027-03 E=2027-04",
		"7: A Closing cash | B =Inputs!B1+B6 → 91000 | C:E =B7+C6 → 83100 … 59051",
		"## Hiring plan\nLists that take new rows: A2:D4",
		"Slips!D3 (Sales, FY2029) has the number 30 typed over the formula of the cells around it, =D2*9.",
		"adds up Slips!B2:B3, which stops short of Slips!B4 (Fees, FY2027)",
		"Slips!F6 (Each, FY2031) gives the error #DIV/0!.")
	if count := strings.Count(look(""), "Check: "); count != 3 {
		t.Errorf("%d findings in:\n%s", count, look(""))
	}
	wantIn(
		t,
		look("Plan!D7"),
		"from =C7+D6",
		"Plan!D6 (Net income, 2027-03) = -12690",
		"Plan!D4 (Rent, 2027-03) = 2000, typed in",
		"feeds: Plan!E7 Closing cash",
	)
	wantIn(t, look("Closing cash"), "83100, 70410, 59051")
}

func TestARerunFollowsRowsAndColumnsThatMoved(t *testing.T) {
	plan := workbook.Plan{Outputs: []string{"Plan!7:7"}, Changes: []workbook.Change{
		{Cell: "Plan!D4", Value: "=C4+Inputs!B4/60"},
		{Cell: "Hiring plan!B5", Value: "2027-04-01"}, {Cell: "Hiring plan!D5", Value: "100"},
	}}
	earlier := run(t, open(t, workbooktest.File(workbooktest.Model)), plan)
	wantValues(t, earlier, "91000", "83100", "69410", "57951")

	next := `# Inputs
Note | New this month
Least cash | 60000
# Hiring plan
Role | Start | Salary | Monthly
Founder | 2026-01-01 | 120000 | 1
Designer | 2027-03-01 | 72000 | 1
Intern | 2027-03-01 | 12000 | 1
Writer | 2027-03-01 | 12000 | 1
# Plan
 | 2027-02-01 | 2027-03-01 | 2027-04-01
Rent | 2500 | 2500 | 2500
Closing cash | =-B2 | =B3-C2 | =C3-D2-SUM('Hiring plan'!D2:D9)`
	later, err := open(t, workbooktest.File(next)).Rerun(t.Context(), earlier)
	if err != nil {
		t.Fatal(err)
	}
	wantValues(t, later, "-2500", "-6000", "-8604")
	wantIn(t, fmt.Sprint(later.Plan.Changes), "Plan!C2 =B2+Inputs!B2/60", "'Hiring plan'!D6 100")

	_, err = open(t, workbooktest.File(strings.Replace(next, "Rent", "Office", 1))).Rerun(t.Context(), earlier)
	wantIn(t, fmt.Sprint(err), "no single row named “Rent”")
}

func TestTheDownloadIsTheSameWorkbookWithTheChangesMarked(t *testing.T) {
	book := workbooktest.Book{
		Cells:    workbooktest.Model + "\n" + `Shared | <f t="shared" ref="B8:C8" si="0">B7*2</f> | <f t="shared" si="0"/> | =YEAR(TODAY())`,
		Workbook: `<definedNames><definedName name="Cash">Plan!$B$7:$E$7</definedName></definedNames>`,
	}
	s := open(t, book.File())
	plan := workbook.Plan{Outputs: []string{"Cash", "Plan!B8:D8"}, Changes: []workbook.Change{
		hire("2027-03-01"), legalFees, {Cell: "Plan!B8", Value: "1"}, {Cell: "Inputs!A9", Value: "'=1+1 <b>"},
	}}
	want := []string{"91000", "83100", "64910", "48051", "1", "166200", "2026"}
	wantValues(t, run(t, s, plan), want...)
	data, err := s.Download(t.Context(), plan)
	if err != nil {
		t.Fatal(err)
	}

	again := run(t, open(t, data), workbook.Plan{Outputs: []string{"Cash", "Plan!B9:D9"}})
	wantValues(t, again, want...)
	if len(again.Notes) > 0 {
		t.Errorf("the download's results were not all saved and live: %q", again.Notes)
	}
	file, err := excelize.OpenReader(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	describe := func(sheet, cell string) string {
		formula, _ := file.GetCellFormula(sheet, cell)
		shown, _ := file.GetCellValue(sheet, cell)
		number, _ := file.GetCellStyle(sheet, cell)
		style, _ := file.GetStyle(number)
		return fmt.Sprint(formula, "|", shown, "|", style.Fill.Pattern)
	}
	for _, tt := range [][3]string{
		{"Hiring plan", "B5", "|03-01-27|1"},
		{"Hiring plan", "D5", "C5/12|5000|1"},
		{"Plan", "D6", "SUM(D3:D5)|31500|0"},
		{"Plan", "C9", "C8*2|166200|0"},
		{"Inputs", "B3", "|10.00%|0"},
		{"Inputs", "A9", "|=1+1 <b>|1"},
	} {
		if got := describe(tt[0], tt[1]); got != tt[2] {
			t.Errorf("%s!%s is %s, want %s", tt[0], tt[1], got, tt[2])
		}
	}
}
