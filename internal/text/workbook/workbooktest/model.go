package workbooktest

import (
	"fmt"
	"strings"
)

// Model is a startup's plan for four months, saved without results. With no change its closing cash
// is 91,000, 83,100, 70,410 and 59,051.
const Model = `
# Inputs
Opening cash | 100000
Opening MRR | 10000
Growth | 10%
Least cash | 60000
# Hiring plan
Role | Start | Salary | Monthly
Founder | 2026-01-01 | 120000 | =C2/12
Engineer | 2026-01-01 | 96000 | =C3/12
Designer | 2027-03-01 | 72000 | =C4/12
# Plan
 | 2027-01-01 | 2027-02-01 | 2027-03-01 | 2027-04-01
Revenue | =Inputs!B2*(1+Inputs!$B$3) | =B2*(1+Inputs!$B$3) | =C2*(1+Inputs!$B$3) | =D2*(1+Inputs!$B$3)
Payroll | ` + payrollTo + `B1) | ` + payrollTo + `C1) | ` + payrollTo + `D1) | ` + payrollTo + `E1)
Rent | 2000 | 2000 | 2000 | 2000
Costs | =SUM(B3:B4) | =SUM(C3:C4) | =SUM(D3:D4) | =SUM(E3:E4)
Net income | =B2-B5 | =C2-C5 | =D2-D5 | =E2-E5
Closing cash | =Inputs!B1+B6 | =B7+C6 | =C7+D6 | =D7+E6`

const payrollTo = `=SUMIFS('Hiring plan'!$D$2:$D$9,'Hiring plan'!$B$2:$B$9,"<="&`

// Generated returns a model of 60 months with at least so many formulas: product lines of six rows each,
// which feed one line of closing cash in row 2 of the sheet Plan. Inputs!B2 is the growth of all.
func Generated(formulas int) []byte {
	const months, rowsPerLine, firstRow = 60, 6, 3
	lines := (formulas + months*rowsPerLine - 1) / (months * rowsPerLine)
	var b strings.Builder
	b.WriteString("# Inputs\nOpening cash | 2000000\nGrowth | 3%\nChurn | 1%\nPrice | 90\n# Plan\n")
	// In a formula, @ stands for its own column and < for the one before.
	row := func(name, first, later string) {
		b.WriteString(name)
		for month := range months {
			text := later
			if month == 0 {
				text = first
			}
			b.WriteString(" | " + strings.NewReplacer("@", Column(month+2), "<", Column(month+1)).Replace(text))
		}
		b.WriteString("\n")
	}
	row("Month", "2027-01-01", "=EDATE(<1,1)")
	margins := fmt.Sprintf(`SUMIF($A$%d:$A$%d,"Margin",@%[1]d:@%[2]d)`, firstRow, firstRow+lines*rowsPerLine)
	row("Closing cash", "=Inputs!$B$1+"+margins, "=<2+"+margins)
	for line := range lines {
		r := firstRow + line*rowsPerLine
		same := func(name, formula string) { row(name, formula, formula) }
		row("Customers", fmt.Sprint("=", 100+line), fmt.Sprintf("=SUM(<%d:<%d)", r, r+2))
		same("New", fmt.Sprintf("=ROUND(@%d*Inputs!$B$2,0)", r))
		same("Lost", fmt.Sprintf("=-@%d*Inputs!$B$3", r))
		same("Revenue", fmt.Sprintf("=@%d*Inputs!$B$4", r))
		same("Cost", fmt.Sprintf("=IF(@%d>200,0.6,0.8)*@%d+MAX(500,@%d*40)", r, r+3, r+1))
		same("Margin", fmt.Sprintf("=@%d-@%d", r+3, r+4))
	}
	return File(b.String())
}
