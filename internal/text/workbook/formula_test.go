package workbook_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/workbook"
	"github.com/cabinet/cabinet/internal/text/workbook/workbooktest"
)

const staff = `
# D
Name | Start | Pay | Dept | Tier | Mix | Flow
Ann | 2026-01-28 | 100 | Eng | 0 | 1 | -1000
Bob | 2026-03-30 | 250.5 | Sales | 10 | | 300
Cy | 2026-05-28 | 300 | Eng | 10 | x | 400
Di | 2026-07-30 | 0.1 | eng | 20 | 7 | 500
Ed | 2026-09-28 | -50 | Ops | 30 | | 200
# Jan
6
# Feb
7
# Z`

// Each formula is one that IronCalc, left to itself, works out otherwise than Excel, or not at all.
func TestFormulasGiveWhatExcelGives(t *testing.T) {
	tests := []struct{ formula, want string }{
		{"=D!C:C", "Pay"}, // the cell in its own row
		{"=Pay*2", "200"},
		{"=SUM(Pay)*Twice", "240.24"},
		{"=SUM(Growing)", "600.6"},
		{"=SUM(Jan:Feb!A1)", "13"},
		{"=Staff[[#This Row],[Pay]]", "-50"},
		{`=SUMIFS(Staff[Pay],Staff[Dept],"eng")`, "400.1"},
		{`=0.1+0.2&"x"`, "0.3x"},
		{"=-(INDEX(Pay,1)*2)^2", "40000"},
		{"=SUMPRODUCT((YEAR(D!B2:B9)=2026)*D!C2:C9)", "600.6"},
		{"=SUMPRODUCT(--ISNUMBER(D!F2:F6))", "2"},
		{`=SUMPRODUCT(--ISNUMBER(SEARCH("n",D!D2:D6)))`, "3"},
		{"=SUMPRODUCT(ROUND(D!C2:C6,0))", "601"},
		{"=SUMPRODUCT(1/COUNTIF(D!D2:D6,D!D2:D6))", "3"},
		{`=SUMPRODUCT(D!C:C,--(D!D:D="Eng"))`, "400.1"},
		{`=SUM(SUMIFS(D!C2:C6,D!D2:D6,{"Eng","Ops"}))`, "350.1"},
		{`{=AVERAGE(IF(D!D2:D6="Sales",D!C2:C6))}`, "250.5"},
		{`{=COUNT(IF(D!D2:D6="Eng",D!C2:C6))}`, "3"},
		{"{=NPV(0.1,D!G3:G6*2)}", "2231.131753"},
		{"{=PRODUCT(1+D!E2:E4)}", "121"},
		{`=LOOKUP(2,1/(D!D2:D6="Eng"),D!C2:C6)`, "0.1"},
		{"=LOOKUP(9.99E+307,D!F2:F9)", "7"},
		{"=MATCH(25,D!E:E,1)", "5"},
		{"=VLOOKUP(10,D!E2:G16,3)", "400"},
		{"=SUM(D!C2:INDEX(D!C2:C6,3))", "650.5"},
		{"=SUM(OFFSET(D!C2,,,2,))", "350.5"},
		{"=IF(ISBLANK(OFFSET(D!F2,1,0)),1,2)", "1"},
		{`=SUMIF(D!D2:D6,"Eng",D!C2)`, "400.1"},
		{"=EDATE(D!H1,12)", "366"},
		{"=_xlfn.LET(_xlpm.x,D!C2:C6,SUM(--ISNUMBER(_xlpm.x)))", "5"},
		{`=_xlfn.XLOOKUP("Cy",D!A2:A6,D!C2:C6)*2`, "600"},
		{"=Double(4)", "8"},
	}
	cells := staff
	for _, tt := range tests {
		cells += "\n" + tt.formula
	}
	book := workbooktest.Book{
		Cells: cells,
		Workbook: `<definedNames><definedName name="Pay">D!$C$2:$C$6</definedName><definedName name="Rate">0.2</definedName>` +
			`<definedName name="Twice">Rate+Rate</definedName><definedName name="Double">_xlfn.LAMBDA(_xlpm.a,_xlpm.a*2)</definedName>` +
			`<definedName name="Growing">OFFSET(D!$C$2,0,0,COUNT(D!$C:$C),1)</definedName></definedNames>`,
		Table: `<table displayName="Staff" ref="A1:D6"><tableColumns><tableColumn name="Name"/><tableColumn name="Start"/>` +
			`<tableColumn name="Pay"/><tableColumn name="Dept"/></tableColumns></table>`,
	}
	result := run(t, open(t, book.File()), workbook.Plan{Outputs: []string{fmt.Sprint("Z!A1:A", len(tests))}})
	for i, tt := range tests {
		got := result.Outputs[i]
		number, err := strconv.ParseFloat(tt.want, 64)
		if got.Value.String() != tt.want &&
			(err != nil || got.Problem != "" || math.Abs(got.Value.Number-number) > 1e-6) {
			t.Errorf("%s = %v %s, want %s", tt.formula, got.Value, got.Problem, tt.want)
		}
	}
}

func TestWhatCannotBeTrustedHasAProblemAndNoValue(t *testing.T) {
	tests := map[string]struct{ first, problem string }{
		"another result was saved":   {"=2+2 → 5", "was saved as 5 but works out as 4"},
		"an unknown function":        {"=STOCKPRICE(1) → 5", "uses STOCKPRICE"},
		"chance":                     {"=RAND() → 0.5", "uses RAND"},
		"a name that is not defined": {"=Missing*2 → 5", "uses the name Missing"},
		"two ranges' intersection":   {"=SUM(C1:C2 C2:D2) → 5", "cannot read"},
		"a circle":                   {"=B1+1 → 5", "circular reference"},
		"an error that is hidden":    {"=IFERROR(MAX(Z1:Z2)+ROUND(1),5) → 5", "cannot work out"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			s := open(
				t,
				workbooktest.File(
					"# S\n"+tt.first+" | =IFERROR(A1*0,0) → 0 | =COUNT(INDIRECT(\"A\"&1))*0+1 → 1 | =6*7 → 42",
				),
			)
			outputs := run(t, s, workbook.Plan{Outputs: []string{"S!A1:D1"}}).Outputs
			for _, o := range outputs[:2] {
				if !strings.Contains(o.Problem, tt.problem) || o.Value.Kind != workbook.Empty ||
					o.Baseline.Kind != workbook.Empty {
					t.Errorf("got %+v", o)
				}
			}
			if outputs[3].Value.Number != 42 || outputs[3].Problem != "" {
				t.Errorf("a cell that depends on nothing is %+v", outputs[3])
			}
		})
	}
}

func TestDoubtFollowsOffset(t *testing.T) {
	s := open(t, workbooktest.File("# S\n=STOCKPRICE(1) → 5 | 8 | 0 | =OFFSET(B1,0,C1)*2 → 16 | =D1+1 → 17"))
	wantValues(t, run(t, s, workbook.Plan{Outputs: []string{"S!E1"}}), "17")
	result := run(t, s, set([]string{"S!E1"}, "S!C1", "-1"))
	wantIn(t, result.Outputs[0].Problem, "It depends on S!D1, which reads a cell that cannot be trusted")
	// A value in place of the formula removes the doubt.
	wantValues(t, run(t, s, set([]string{"S!E1"}, "S!C1", "-1", "S!A1", "6")), "13")
}

func TestDataTablesAndLinksKeepTheirValuesUntilAChangeReachesThem(t *testing.T) {
	s := open(t, workbooktest.File(`# S
Price | 10 | Units | 5 | Other | 1
 | =B1*D1 → 50
8 | <f t="dataTable" ref="B3:B4" dt2D="0" dtr="0" r1="B1"/> → 40
12 | 60
=SUM(B3:B4)+F1 → 101 | =[1]Rates!A1*D1 → 7.5 | =[1]Rates!A1 → 1.5 | =C5*F1 → 1.5`))
	outputs := []string{"S!A5:D5"}
	result := run(t, s, set(outputs, "S!F1", "2"))
	wantValues(t, result, "102", "7.5", "1.5", "3")
	wantIn(t, strings.Join(result.Notes, " "), "keep their saved values")

	result = run(t, s, set(outputs, "S!D1", "6"))
	wantValues(t, result, "unknown", "unknown", "1.5", "1.5")
	wantIn(t, result.Outputs[0].Problem, "S!B3, which is a data table")
	wantIn(t, result.Outputs[1].Problem, "a link to another file")
	if result.Outputs[0].Baseline.Number != 101 {
		t.Errorf("the baseline is %v", result.Outputs[0].Baseline)
	}
}

func TestCircularModelsSettleOrAreNamed(t *testing.T) {
	// Interest is earned on the average of opening and closing cash, so closing = opening × 1.05 ÷ 0.95.
	s := open(t, workbooktest.Book{Workbook: `<calcPr iterate="1"/>`, Cells: `# S
Opening | 950 | =B3 → 1050
Interest | =AVERAGE(B1,B3)*B4 → 100 | =AVERAGE(C1,C3)*B4 → 110.5263
Closing | =B1+B2 → 1050 | =C1+C2 → 1160.5263
Rate | 10%
Share | =B1/(B1+B5*100)`}.File())
	wantValues(t, run(t, s, set([]string{"S!B3:C3", "S!B5"}, "S!B1", "1900")), "2100", "2321.05", "0.9523")
	result := run(t, s, set([]string{"S!C3"}, "S!B4", "300%"))
	wantIn(t, result.Outputs[0].Problem, "a circular reference that does not settle")
	wantValues(t, run(t, s, set([]string{"S!B3"})), "1050")
}

func TestTodayIsTheDayThatTheFileWasSaved(t *testing.T) {
	// In UTC it was already the next day.
	s := open(t, workbooktest.Book{Saved: "2026-11-01T02:00:00Z", Cells: "# S\n=EDATE(TODAY(),1) → 2026-11-30"}.File())
	wantValues(t, run(t, s, set([]string{"S!A1"})), "2026-11-30")
	wantValues(t, run(t, s, set([]string{"S!A1"}, "today()", "2027-01-15")), "2027-02-15")
}

func TestAWorkbookPastTheLimitIsRefusedUnread(t *testing.T) {
	row := strings.Repeat("=1|", 999) + "=1\n"
	_, err := workbook.Open(
		t.Context(),
		workbooktest.CacheDir(),
		workbooktest.File("# S\n"+strings.Repeat(row, 251)),
		time.Time{},
	)
	wantIn(t, fmt.Sprint(err), "limit of 250,000 formulas")
}

func TestNoTypedFormulaBreaksTheSession(t *testing.T) {
	s := open(t, workbooktest.File(workbooktest.Model))
	pieces := strings.Fields(`B2 $C$3:D4 A:A 2:2 Inputs!B1 'Hiring#plan'!C2:C4 1 0 2.5% "a" TRUE #REF! {1,2} ( ) ) ) , , + - & : = @ #
		SUM( IF( IFERROR( INDEX( OFFSET( MATCH( VLOOKUP( LOOKUP( SUMIF( SUMPRODUCT( AVERAGE( NPV( YEAR( ROW( INDIRECT( TODAY(`)
	random := rand.New(rand.NewPCG(1, 2))
	accepted := 0
	for range 3000 {
		formula := ""
		for range 1 + random.IntN(7) {
			formula += strings.Replace(pieces[random.IntN(len(pieces))], "#plan", " plan", 1)
		}
		formula += strings.Repeat(")", max(0, strings.Count(formula, "(")-strings.Count(formula, ")")))
		if copied := workbook.CopyFormula(formula, 0, 0); copied != formula && !strings.Contains(formula, "0") {
			t.Errorf("%s is written back as %s", formula, copied)
		}
		_, err := s.Run(t.Context(), set([]string{"Plan!F9"}, "Plan!F9", "="+formula))
		if err == nil {
			accepted++
		} else if !errors.Is(err, fault.ErrInvalid) {
			t.Fatalf("=%s: %v", formula, err)
		}
	}
	if accepted < 300 {
		t.Errorf("only %d formulas were tried in the engine", accepted)
	}
}

func TestTenYearsOfMonthlyCirclesSettle(t *testing.T) {
	closing, interest := "Closing | 1000", "Interest |"
	for month := range 120 {
		before, this := workbooktest.Column(month+2), workbooktest.Column(month+3)
		closing += fmt.Sprintf(" | =%s1+%s2", before, this)
		interest += fmt.Sprintf(" | =AVERAGE(%s1:%s1)*0.01", before, this)
	}
	s := open(t, workbooktest.Book{Workbook: `<calcPr iterate="1"/>`, Cells: "# S\n" + closing + "\n" + interest}.File())
	want := fmt.Sprint(math.Round(2000*math.Pow(1.005/0.995, 120)*100) / 100)
	wantValues(t, run(t, s, set([]string{"S!DR1"}, "S!B1", "2000")), want)
}
