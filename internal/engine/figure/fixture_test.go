package figure_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/tool/calc"
)

func document(id int64, text string) source.Source {
	return source.Source{ID: id, Kind: source.Document, Title: "report.pdf", Text: text}
}

func calculation(t *testing.T, id int64, expression string) source.Source {
	t.Helper()
	result, err := calc.Evaluate(expression, nil)
	if err != nil {
		t.Fatal(err)
	}
	src := result.Source()
	src.ID = id
	return src
}

// query returns a result of the books. Its first row names the columns.
func query(id int64, sql string, rows ...[]string) source.Source {
	work := source.Working{SQL: sql, Columns: rows[0], Rows: rows[1:]}
	return source.Source{ID: id, Kind: source.Query, Title: "Query of books.xlsx", Data: work.Encode()}
}

// sheet returns a spreadsheet, and a passage that shows all of it. Each row is a label and a value for each month.
func sheet(head source.Source, like source.Fact, months []string, rows ...[]string) (*figure.File, source.Source) {
	var facts []source.Fact
	lines := []string{" | " + strings.Join(months, " | ")}
	for r, row := range rows {
		lines = append(lines, strings.Join(row, " | "))
		for c, value := range row[1:] {
			fact := like
			fact.Subject, fact.Period, fact.Value = row[:1], months[c], value
			fact.Place = fmt.Sprintf("Sheet!%c%d", 'B'+c, r+2)
			facts = append(facts, fact)
		}
	}
	passage := head
	passage.Kind, passage.Text, head.ID = source.Document, strings.Join(lines, "\n"), 0
	return figure.ReadFile(head, facts, nil), passage
}

// company gives a small company's accounts as S1, and its budget as S2.
func company() figure.Input {
	books, booksPassage := sheet(source.Source{ID: 1, Origin: "document:1", Version: 1, Title: "books.xlsx"},
		source.Fact{Entity: "Orla Inc.", Currency: "USD"}, []string{"2026-09", "2026-10"},
		[]string{"Total Income", "81200", "88450"},
		[]string{"5000 Hosting", "9400", "12960"},
		[]string{"Advertising & Marketing", "17300", "21250"},
		[]string{"Legal & Professional Fees", "2600", "8400"},
		[]string{"Net Income", "-16341", "-26751"})
	budget, budgetPassage := sheet(source.Source{ID: 2, Origin: "document:2", Version: 1, Title: "budget.xlsx"},
		source.Fact{Entity: "Orla Inc.", Scenario: "budget"}, []string{"2026-10", "2026-11", "2026-12"},
		[]string{"Revenue", "85145", "91300", "97850"},
		[]string{"Hosting", "10320", "10900", "11480"},
		[]string{"Closing cash", "61200", "23900", "-14100"})
	return figure.Input{Files: []*figure.File{books, budget}, Sources: []source.Source{booksPassage, budgetPassage}, Company: "Orla Inc."}
}

var mark = regexp.MustCompile(` \((assumed|stale|conflict|untraced)\)`)

// wantMarks checks each text without its marks, and expects exactly those marks back.
func wantMarks(t *testing.T, in figure.Input, marked ...string) {
	t.Helper()
	for _, want := range marked {
		in.Text = mark.ReplaceAllString(want, "")
		report := figure.Check(in)
		got := figure.Mark(in.Text, report)
		if len(report.Figures) == 0 || got != want && !strings.HasPrefix(got, want+"\n\n") {
			t.Errorf("got, with %d figures:\n%s\nwant:\n%s", len(report.Figures), got, want)
		}
	}
}

// only returns the one figure of a text.
func only(t *testing.T, in figure.Input, text string) figure.Figure {
	t.Helper()
	in.Text = text
	figures := figure.Check(in).Figures
	if len(figures) != 1 {
		t.Fatalf("%q has %d figures: %+v", text, len(figures), figures)
	}
	return figures[0]
}
