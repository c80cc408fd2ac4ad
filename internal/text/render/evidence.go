package render

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/render/outline"
)

// meanings tell a recipient what each mark means.
var meanings = map[string]string{
	"untraced": "No source was found for this figure.",
	"assumed":  "This figure is, or rests on, an assumption.",
	"stale":    "A newer source gives another value.",
	"conflict": "This figure disagrees with a source.",
}

func (f Figure) marked() bool {
	return f.Status != "sourced" && f.Status != "calculated" && f.Status != "stated"
}

// mark returns the word that follows a marked figure. An unknown status counts as untraced.
func (f Figure) mark() string {
	if meanings[f.Status] == "" {
		return "untraced"
	}
	return f.Status
}

// anyID is a source's id within a figure or the check's own words, where it cannot be a product's name.
var anyID = regexp.MustCompile(`\bS\d+\b`)

// warning says what is wrong with a marked figure. A reason may quote the source, so it is withheld with that.
func (f Figure) warning() string {
	if f.Reason == "" || f.Evidence != nil && f.Evidence.Withheld {
		return meanings[f.mark()]
	}
	return sentence(anyID.ReplaceAllString(withoutIDs(f.Reason), "the source"))
}

// sentence gives words a capital and a full stop.
func sentence(words string) string {
	words = tidy(words)
	if words == "" {
		return ""
	}
	if !strings.Contains(strings.Fields(words)[0], ".") {
		words = phrase.Capital(words) // but not of a file's name
	}
	return strings.TrimSuffix(words, ".") + "."
}

func tidy(words string) string { return strings.Join(strings.Fields(withoutIDs(words)), " ") }

// describe puts evidence into sentences.
func describe(e *Evidence) outline.Evidence {
	switch {
	case e == nil:
		return outline.Evidence{}
	case e.Withheld:
		return outline.Evidence{Says: "The sender has withheld this evidence."}
	}
	address := followable.FindString(e.URL)
	source := outline.Source{File: cmp.Or(tidy(e.File), address), Place: tidy(e.Place),
		Date: tidy(e.Date), URL: address}
	out := outline.Evidence{Source: source}
	var says []string
	if c := e.Cell; c != nil {
		out.Row, out.Column, out.Value = tidy(c.Row), tidy(c.Column), tidy(c.Value)
		says = append(says, sentence(phrase.Join(" is ", phrase.Join(", ", out.Row, out.Column), out.Value)))
	}
	if e.Quote != "" {
		says = append(says, "“"+tidy(e.Quote)+"”")
	}
	if e.Calculation != "" || len(e.Inputs) > 0 {
		how := cmp.Or(strings.TrimSuffix(tidy(e.Calculation), "."), "Calculated from the values below")
		says = append(says, sentence(phrase.Join(", which gives ", how, e.Result)))
		out.Inputs = describeInputs(e.Inputs)
	}
	if a := e.Aggregate; a != nil {
		says = append(says, sentence(phrase.Join(", from ", phrase.Join(": ", a.What, a.Total),
			countOfRows(a.Count))))
		out.Rows = tableOf(a.Columns, a.Rows)
	}
	if e.StatedBy != "" {
		says = append(says, sentence("Stated by "+e.StatedBy))
	}
	out.Says = phrase.Join(" ", says...)
	return out
}

func countOfRows(count int) string {
	if count == 0 {
		return ""
	}
	return phrase.Count(count, "row")
}

// describeInputs lists a calculation's inputs, each followed by its own.
func describeInputs(inputs []Input) (lines []outline.Input) {
	for _, in := range inputs {
		from := describe(in.Evidence)
		says := phrase.Join(": ", in.Name, in.Value)
		if in.Assumed {
			says += " (assumed)"
		}
		says = sentence(says)
		path := strings.Split(from.Row, " › ") // a name leaves out the row's sections
		repeatsCell := from.Value != "" && strings.Contains(in.Name, path[len(path)-1]) && strings.Contains(in.Name, from.Column)
		if strings.HasPrefix(from.Says, strings.TrimSuffix(says, ".")+", from ") { // a total that goes on to count its rows
			says = from.Says
		} else if !repeatsCell {
			says = phrase.Join(" ", says, from.Says)
		}
		lines = append(lines, outline.Input{Depth: 1, Says: says, Source: from.Source})
		for _, line := range from.Inputs {
			line.Depth = min(line.Depth+1, outline.Deepest)
			lines = append(lines, line)
		}
	}
	return lines
}

func tableOf(columns []string, rows [][]string) *outline.Table {
	if len(columns) == 0 || len(rows) == 0 {
		return nil
	}
	t := &outline.Table{Right: make([]bool, len(columns))}
	for _, row := range append([][]string{columns}, rows...) {
		cells := make([][]outline.Span, len(columns))
		for i := range min(len(row), len(columns)) {
			cells[i] = outline.KeepNumbersWhole(outline.Text(tidy(row[i])))
		}
		t.Rows = append(t.Rows, cells)
	}
	t.AlignNumbers(nil)
	return t
}
