package render_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/text/render"
)

// The samples are about Tessel, an invented company. In them, {$5|name} is a figure with the evidence of that name.

const (
	books  = "Tessel Inc._Profit and Loss.xlsx"
	budget = "Tessel Model.xlsx"
	// secret is in evidence that is withheld.
	secret = "KESTREL"
)

func fromBooks(row, column, value, cell string) *render.Evidence {
	return &render.Evidence{File: books, Date: "10 November 2026", Place: "sheet Profit and Loss, cell " + cell,
		Cell: &render.Cell{Row: row, Column: column, Value: value}}
}

var (
	revenue = fromBooks("Total Income", "October 2026", "$146,350", "C9")
	loss    = fromBooks("Net Income", "October 2026", "−$136,751", "C33")
	clause  = render.Evidence{File: "NW Amendment 1 signed.docx", Date: "15 June 2026",
		Quote: `In Section 3, "ninety (90) days" is replaced by "seventy-five (75) days".`}

	figures = map[string]render.Figure{
		"revenue": {Status: "sourced", Evidence: revenue},
		"loss":    {Status: "sourced", Evidence: loss},
		"notice":  {Status: "sourced", Evidence: &clause},
		"stated":  {Status: "stated", Evidence: &render.Evidence{StatedBy: "Maya Chen"}},
		"growth": {Status: "calculated", Evidence: &render.Evidence{
			Calculation: "October's revenue divided by September's, less one", Result: "3.14%",
			Inputs: []render.Input{
				{Name: "Total Income, October 2026", Value: "$146,350", Evidence: revenue},
				{Name: "Total Income, September 2026", Value: "$141,900",
					Evidence: fromBooks("Total Income", "September 2026", "$141,900", "B9")},
			}}},
		"runway": {Status: "calculated", Evidence: &render.Evidence{
			Calculation: "Cash divided by the month's loss", Result: "16.6 months",
			Inputs: []render.Input{
				{Name: "Cash", Value: "$2,270,762", Evidence: &render.Evidence{File: budget}},
				{Name: "Net Income, October 2026", Value: "−$136,751", Evidence: loss},
			}}},
		"customers": {Status: "calculated", Evidence: &render.Evidence{File: "subscriptions.csv",
			Aggregate: &render.Aggregate{
				What: "Count of active subscriptions", Total: "212", Count: 212,
				Columns: []string{"Interval", "Customers"}, Rows: [][]string{{"Monthly", "170"}, {"Yearly", "42"}}}}},
		"withheld": {Status: "sourced", Evidence: &render.Evidence{Withheld: true, File: secret, Quote: secret}},
		"untraced": {Status: "untraced"},
		"assumed":  {Status: "assumed", Reason: "It rests on an assumed date for the round"},
		"stale":    {Status: "stale", Reason: "The newer books [S173] give 81.2%."},
		"conflict": {Status: "conflict", Reason: "S173 has $19,400 for September. October's is $23,960.",
			Evidence: fromBooks("Cost of Goods Sold › Hosting", "October 2026", "$23,960", "C11")},
	}

	months = []string{"2026-10", "2026-11", "2026-12", "2027-01", "2027-02", "2027-03",
		"2027-04", "2027-05", "2027-06", "2027-07", "2027-08", "2027-09"}
	plan = map[string][]float64{
		"Revenue": {145145, 151419, 157662, 163873, 170054, 176204, 182323, 190161, 199710,
			209212, 218666, 228072},
		"Gross profit": {121196, 126435, 131647, 136834, 141995, 147130, 152239, 158784, 166758,
			174692, 182586, 190440},
		"Payroll": {192658, 192658, 192658, 192658, 203841, 203841, 203841, 203841, 203841,
			203841, 203841, 203841},
		"Marketing": {25560, 26126, 27255, 28379, 29497, 30609, 31716, 32818, 34229, 35947, 37658, 39359},
		"Hosting":   {20320, 21198, 22072, 22942, 23807, 24668, 25525, 26622, 27959, 29289, 30613, 31930},
		"Net income": {-126722, -122480, -118821, -115171, -148162, -119650,
			-116063, -115222, -109064, -103239, -97424, -91621},
		"Closing cash": {2270761, 2143262, 2019446, 1899305, 1746198, 1621628,
			1500670, 1379176, 1262472, 1151632, 1046644, 947496},
	}
)

func dollars(value float64) string {
	return strings.Replace("$"+humanize.Commaf(value), "$-", "-$", 1)
}

func twelveMonths() string {
	table := "| Budget |"
	for _, month := range months {
		table += " " + chart.Readable(month) + " |"
	}
	table += "\n|" + strings.Repeat("---|", 13)
	for _, name := range []string{"Revenue", "Gross profit", "Payroll", "Net income", "Closing cash"} {
		table += "\n| " + name + " |"
		for _, value := range plan[name] {
			table += " {" + dollars(value) + "|plan} |"
		}
	}
	return table
}

func series(name string, values ...float64) chart.Series {
	s := chart.Series{Name: name}
	for _, value := range values {
		s.Values = append(s.Values, &value)
	}
	return s
}

func charts() map[string]chart.Chart {
	budgeted := series("budget", 192658, 25560, 6300, 9000, 8400, 14000)
	budgeted.Forecast = true
	cohorts := chart.Chart{Kind: chart.Cohort, Title: "Revenue kept, by month since sign-up", Unit: "%"}
	for i := range 8 {
		cohorts.Labels = append(cohorts.Labels, fmt.Sprint("Month ", i))
		cohort := chart.Series{Name: fmt.Sprintf("2026-%02d", i+3), Values: make([]*float64, 8)}
		for month := range 8 - i {
			cohort.Values[month] = new(100 - float64(month*(12+i%3*4))/10)
		}
		cohorts.Series = append(cohorts.Series, cohort)
	}
	const note = "Source: " + budget
	return map[string]chart.Chart{
		"S201": {Kind: chart.Line, Title: "Closing cash", Unit: "USD", Labels: months, ForecastFrom: "2027-01",
			Note:   "Source: Query of " + budget + ", Model!B3:M27",
			Series: []chart.Series{series("cash", plan["Closing cash"]...)}},
		"S202": {Kind: chart.Bar, Title: "October's expenses against budget", Unit: "USD", Note: "Source: " + books,
			Labels: []string{"Payroll, with taxes and benefits", "Advertising and marketing",
				"Software and subscriptions",
				"Rent and lease", "Commissions", "Legal, professional, travel, office and general"},
			Series: []chart.Series{series("actual", 182491, 31250, 6480, 9000, 7700, 26500), budgeted}},
		"S203": {Kind: chart.Waterfall, Title: "Monthly recurring revenue in October, as budgeted",
			Unit: "USD", Note: note,
			Labels: []string{"Opening MRR", "New", "Expansion", "Churn", "Closing MRR"},
			Series: []chart.Series{series("mrr", 142000, 7000, 1420, -2130, 148290)}},
		"S204": {Kind: chart.Stacked, Title: "Costs by kind", Unit: "USD", Labels: months,
			ForecastFrom: "2027-01", Note: note,
			Series: []chart.Series{series("payroll", plan["Payroll"]...), series("marketing", plan["Marketing"]...),
				series("hosting", plan["Hosting"]...)}},
		"S205": cohorts,
		"S206": {Kind: chart.Waterfall, Title: "From revenue to net income, October", Unit: "USD",
			Totals: []int{0, 2, 5},
			Labels: []string{"Revenue", "Cost of goods", "Gross profit", "Expenses", "Interest", "Net income"},
			Series: []chart.Series{series("amount", 146350, -27570, 118780, -263421, 7890, -136751)}},
	}
}

func logo(t testing.TB) []byte {
	picture := image.NewNRGBA(image.Rect(0, 0, 200, 200))
	for x := range 200 {
		for y := range 200 {
			if x%70 < 60 && y%70 < 60 && (y < 70 || x/70 == 1) {
				picture.Set(x, y, color.NRGBA{15, 118, 110, 255})
			}
		}
	}
	var out bytes.Buffer
	if err := png.Encode(&out, picture); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

var figureInText = regexp.MustCompile(`\{([^|{}]+)\|(\w+)\}`)

// document reads a text with its figures written as in the samples.
func document(text string) render.Document {
	d := render.Document{Charts: charts(), Citations: map[string]render.Evidence{
		"S173": {File: books, Date: "10 November 2026"}, "S174": clause, "S201": {File: budget, Place: "sheet Model"},
	}}
	var markdown strings.Builder
	done := 0
	for _, at := range figureInText.FindAllStringSubmatchIndex(text, -1) {
		markdown.WriteString(text[done:at[0]])
		value, name := text[at[2]:at[3]], text[at[4]:at[5]]
		f, column := figures[name], 0
		if name == "cell" || name == "plan" { // of the table's row
			line := text[strings.LastIndex(text[:at[0]], "\n")+1 : at[0]]
			row := strings.Trim(strings.Split(line, "|")[1], " *")
			column = strings.Count(line, "{")
			cell := fmt.Sprintf("%c%d", 'B'+column, len(row))
			f = render.Figure{Status: "sourced",
				Evidence: fromBooks(row, []string{"Sep 2026", "Oct 2026"}[column%2], value, cell)}
		}
		if name == "plan" {
			e := f.Evidence
			e.File, e.Date, e.Cell.Column = budget, "", chart.Readable(months[column])
			e.Place = strings.Replace(e.Place, "Profit and Loss", "Model", 1)
		}
		f.Start, f.End = markdown.Len(), markdown.Len()+len(value)
		d.Figures = append(d.Figures, f)
		markdown.WriteString(value)
		done = at[1]
	}
	d.Markdown = markdown.String() + text[done:]
	return d
}

// sample returns the "update", which is short, or the "pack", which is long.
func sample(t testing.TB, name string) render.Document {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name+".md"))
	if err != nil {
		t.Fatal(err)
	}
	d := document(strings.Replace(string(text), "TWELVE MONTHS", twelveMonths(), 1))
	d.Date = time.Date(2026, time.November, 12, 0, 0, 0, 0, time.UTC)
	d.Brand = render.Brand{Company: "Tessel Inc.", Colour: "#0f766e", Logo: logo(t), Paper: "Letter"}
	d.Subtitle = "For our investors"
	if name == "pack" {
		d.Subtitle, d.Brand.Paper = "For the board of directors", "A4"
	}
	return d
}
