package search_test

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/text/search"
)

func TestATableKeepsItsUnitsWhenItIsCutFromThem(t *testing.T) {
	prose := "\n\n" + strings.Repeat("The board reviews these balances every quarter. ", 40) + "\n\n"
	rows := "Line | 2026\n" + strings.Repeat("Trade receivables from customers | 7,111\n", 90)
	for text, want := range map[string]string{
		"Assets were as follows (dollars in thousands, except per share):" + prose + rows:    "dollars in thousands, except per share",
		"## Balance sheet, in $ millions" + prose + strings.ReplaceAll(rows, " |", " 6,480"): "in $ millions",
		"Acme plan\n£'000\n" + rows:                                                             "£'000",
		"Sales (in millions)\n\nCosts (In Thousands)" + prose + rows:                            "In Thousands",
		"Sales (in thousands)\n\nGood.\n\n## Staff" + prose + rows:                              "",
		"Sales (in thousands)" + strings.Repeat(prose, 6) + rows:                                "",
		strings.TrimSpace(prose) + " We sell in thousands of shops, for $1,000." + prose + rows: "",
	} {
		first, rest, _ := strings.Cut(text, "every quarter. ") // a long text comes in parts
		passages := search.Split(doc("a", text))
		if rest != "" && !strings.Contains(text, "##") {
			passages = search.Split(doc("a", first), doc("a", rest))
		}
		_, carried, _ := strings.Cut(passages[len(passages)-1].Text, "[Stated above: ")
		if !strings.Contains(carried, want) || (want == "") != (carried == "") {
			t.Errorf("%.50q carried %q, want %q", text, carried, want)
		}
	}
}
