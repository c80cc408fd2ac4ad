package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/grid"
)

// How much the short listing says of one table. DESCRIBE gives the rest.
const (
	briefLabels   = 500 // bytes of one column's labels
	briefAllText  = 1200
	briefNumbers  = 16 // columns
	briefWarnings = 2
	briefWarning  = 400 // bytes
)

// brief says what a first query needs of a table: its columns, how its labels are spelt, and what other forms it has.
func (t table) brief(all []table) string {
	lines := []string{fmt.Sprintf("Table %s: %d rows from %s. %s", spell(t.name), t.Len, t.Place, t.proof())}
	if t.hidden {
		lines = append(lines, "The sheet is hidden.")
	}
	if t.Titles != "" {
		lines = append(lines, "Titles and notes: "+shorten(t.Titles, briefWarning/2))
	}
	room := briefAllText
	var unsampled []string
	for i, c := range t.Columns {
		switch {
		case c.Type == grid.Number || c.Index < 0 && strings.HasSuffix(c.Name, "_text"):
		case room <= 0 || c.Index < 0 && c.Name == "path":
			unsampled = append(unsampled, spell(c.Name))
		default:
			sample := shorten(t.samples[i], briefLabels)
			lines = append(lines, fmt.Sprintf("- %s %s: %s", spell(c.Name), c.Type, sample))
			room -= len(sample) + len(c.Name)
		}
	}
	if len(unsampled) > 0 {
		lines = append(lines, "- more text: "+shorten(strings.Join(unsampled, ", "), briefLabels))
	}
	lines = append(lines, numberList(t.Columns, briefNumbers)...)
	for _, view := range all {
		if view.Place == t.Place && view.isView() {
			lines = append(lines, view.briefView(t))
		}
	}
	warnings := t.warnings(nil)
	for _, warning := range warnings[:min(len(warnings), briefWarnings)] {
		lines = append(lines, shorten(warning, briefWarning))
	}
	if len(warnings) > briefWarnings {
		lines = append(lines, "More columns have warnings, which a query of them gives.")
	}
	return strings.Join(lines, "\n") + "\n"
}

// isView reports whether a table is another form of a block's own table.
func (t table) isView() bool { return t.long() || strings.HasSuffix(t.Suffix, "_totals") }

// briefView says how a view differs from its block's own table.
func (t table) briefView(own table) string {
	if !t.long() {
		labels := ""
		if i := slices.IndexFunc(t.samples, func(sample string) bool { return sample != "empty" }); i >= 0 {
			labels = ": " + shorten(t.samples[i], briefLabels)
		}
		return fmt.Sprintf("Table %s has its %d total rows, with the same columns%s", spell(t.name), t.Len, labels)
	}
	var added []string
	for i, c := range t.Columns {
		switch {
		case slices.ContainsFunc(own.Columns, func(o grid.Column) bool { return o.Name == c.Name }):
		case c.Type == grid.Text && c.Name != "cell" && t.samples[i] != "empty":
			added = append(added, fmt.Sprintf("%s (%s)", c.Name, ends(strings.Split(t.samples[i], "; "), 6)))
		default:
			added = append(added, c.Name)
		}
	}
	columns := shorten(strings.Join(added, ", "), briefLabels)
	return fmt.Sprintf("Table %s has the same text columns and %s", spell(t.name), columns)
}

// ends lists some names, or if there are more than most, the first and last of them.
func ends(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s, … %d more …, %s", strings.Join(names[:most-2], ", "), len(names)-most+1, names[len(names)-1])
}

// numberList names the columns of numbers, a line to each unit.
func numberList(columns []grid.Column, most int) []string {
	var units []string
	names := map[string][]string{}
	for _, c := range columns {
		if c.Type != grid.Number {
			continue
		}
		if names[c.Unit] == nil {
			units = append(units, c.Unit)
		}
		names[c.Unit] = append(names[c.Unit], spell(c.Name))
	}
	var lines []string
	for _, unit := range units {
		kind := "numbers"
		if unit != "" {
			kind += " (" + unit + ")"
		}
		lines = append(lines, "- "+kind+": "+ends(names[unit], most))
	}
	return lines
}

func (t table) proof() string {
	if t.Proven == 0 || len(t.Mismatches) > 0 {
		return ""
	}
	return fmt.Sprintf("Its own totals agree with its rows (%d checked).", t.Proven)
}

// detail says all that is known of a table.
func (t table) detail() string {
	lines := []string{fmt.Sprintf("Table %s: %d rows from %s. %s %s", spell(t.name), t.Len, t.Place, t.About, t.proof())}
	if t.hidden {
		lines = append(lines, "The sheet is hidden.")
	}
	if t.Titles != "" {
		lines = append(lines, "Titles and notes: "+t.Titles)
	}
	var written []string
	for i, c := range t.Columns {
		if c.Index < 0 && strings.HasSuffix(c.Name, "_text") {
			written = append(written, c.Name)
		} else if c.Type != grid.Number {
			lines = append(lines, fmt.Sprintf("- %s %s: %s", spell(c.Name), c.Type, t.samples[i]))
		}
	}
	lines = append(lines, numberList(t.Columns, grid.MaxColumns)...)
	if len(written) > 0 {
		lines = append(lines, "- cells as written: "+ends(written, briefNumbers))
	}
	return strings.Join(append(lines, t.warnings(nil)...), "\n") + "\n"
}

// maxWarnings bounds those about one table.
const maxWarnings = 6

// warnings returns what is in doubt about the table and about the columns read, or all of them for nil,
// and what was chosen in reading those.
func (t table) warnings(read []string) []string {
	var lines []string
	if t.Warning != "" {
		lines = append(lines, fmt.Sprintf("Warning on %s: %s", t.name, t.Warning))
	}
	left := 0
	for _, c := range t.Columns {
		text := strings.TrimSpace(c.Warning + " " + c.Note)
		switch {
		case text == "" || read != nil && !slices.Contains(read, c.Name):
		case len(lines) >= maxWarnings:
			left++
		case c.Warning == "":
			lines = append(lines, fmt.Sprintf("Note on %s.%s: %s", t.name, c.Name, text))
		default:
			lines = append(lines, fmt.Sprintf("Warning on %s.%s: %s", t.name, c.Name, text))
		}
	}
	if left > 0 {
		lines = append(lines, fmt.Sprintf("%d more columns of %s have warnings. Select one to see its own.", left, t.name))
	}
	return lines
}

// scales says which of the columns read are not in ones.
func (t table) scales(read []string) []string {
	scaled := slices.DeleteFunc(slices.Clone(t.Columns), func(c grid.Column) bool {
		return c.Scale == 0 || !slices.Contains(read, c.Name)
	})
	lines := numberList(scaled, briefNumbers)
	for i, line := range lines {
		lines[i] = t.name + " has " + strings.TrimPrefix(line, "- ") + "."
	}
	return lines
}
