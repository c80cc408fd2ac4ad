package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/grid"
	"github.com/cabinet/cabinet/internal/tool"
)

// How much one listing reads and says. Files beyond that are only named.
const (
	listBytes = 8 << 20
	listText  = 20_000
	maxLabels = 40
)

const (
	noFiles = "There are no spreadsheets that this conversation may see. Ask for a CSV or XLSX file to be uploaded."
	usage   = "This is SQLite. Dates are YYYY-MM-DD text, rowid is the sheet's row, and constants divide as integers unless one has a point. " +
		"For a running balance use sum(x) OVER (ORDER BY n)."
)

// describe lists the tables of the files that a statement names, or else of all.
func (s *Store) describe(ctx context.Context, c access.Clearance, all []file, st statement) (tool.Result, error) {
	if len(all) == 0 {
		return tool.Result{Text: noFiles}, nil
	}
	names := st.names()
	wanted := named(all, names)
	if len(wanted) == 0 {
		wanted = all
	}
	out := tool.Result{Text: usage}
	var unread []string
	var read int64
	written := 0
	for _, f := range wanted {
		if read += f.Size; len(wanted) > 1 && (read > listBytes || written > listText) {
			unread, read = append(unread, f.stem), read-f.Size
			continue
		}
		tables, err := s.tables(ctx, c, all, []file{f})
		if err != nil {
			return tool.Result{}, err
		}
		if asked := mentioned(tables, names); len(asked) > 0 && !slices.Contains(names, f.stem) {
			tables = asked
		}
		var b strings.Builder
		for _, t := range tables {
			if written+b.Len() > listText {
				unread = append(unread, t.name)
			} else {
				b.WriteString(t.describe() + "\n")
			}
		}
		written += b.Len()
		out.Sources = append(out.Sources, f.source("tables", cmp.Or(strings.TrimSpace(b.String()), "It has no tables.")))
	}
	if len(unread) > 0 {
		out.Text += "\nFor these, send DESCRIBE and the name: " + shorten(strings.Join(unread, ", "), listText/4)
	}
	return out, nil
}

// named returns the files that may hold a table with one of the names.
func named(all []file, names []string) []file {
	return slices.DeleteFunc(slices.Clone(all), func(f file) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return name == f.stem || strings.HasPrefix(name, f.stem+"_") })
	})
}

// mentioned returns the tables that have one of the names, each under the name used.
func mentioned(tables []table, names []string) []table {
	var found []table
	for _, t := range tables {
		for _, name := range []string{t.name, t.alias} {
			if t.name = name; slices.Contains(names, name) && !slices.ContainsFunc(found, func(other table) bool { return other.name == name }) {
				found = append(found, t)
			}
		}
	}
	return found
}

// source returns something said of a file as a source, so that what happens to the file reaches it.
func (f file) source(location, text string) source.Source {
	return source.Source{
		Kind: source.Document, Origin: f.Origin(), Version: f.Version, Title: f.Name, Location: location,
		Text: text, Date: f.Date, Tainted: f.Tainted, Label: f.Label,
	}
}

func (t table) describe() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Table %s: %d rows from %s. %s\n", spell(t.name), len(t.Rows), t.Place, strings.TrimSpace(t.About))
	if t.hidden {
		b.WriteString("The sheet is hidden.\n")
	}
	if t.Titles != "" && !strings.HasSuffix(t.Suffix, "_long") && !strings.HasSuffix(t.Suffix, "_totals") {
		b.WriteString("Titles and notes: " + t.Titles + "\n")
	}
	var numbers []string
	for i, c := range t.Columns {
		if c.Type != grid.Number {
			fmt.Fprintf(&b, "- %s %s: %s\n", spell(c.Name), c.Type, t.sample(i))
		} else if c.Unit != "" {
			numbers = append(numbers, spell(c.Name)+" ("+c.Unit+")")
		} else {
			numbers = append(numbers, spell(c.Name))
		}
	}
	if len(numbers) > 0 {
		b.WriteString("- numbers: " + strings.Join(numbers, ", ") + "\n")
	}
	return b.String() + strings.Join(t.warnings(nil), "\n")
}

// sample shows a column's labels, so that a filter can be spelt right the first time.
func (t table) sample(column int) string {
	var labels []string
	var least, greatest string
	for _, row := range t.Rows {
		text, ok := row.Values[column].(string)
		if !ok {
			continue
		}
		least, greatest = min(cmp.Or(least, text), text), max(greatest, text)
		if len(labels) <= maxLabels && text != "" && !slices.Contains(labels, text) {
			labels = append(labels, text)
		}
	}
	for i, label := range labels {
		labels[i] = shorten(label, 50)
	}
	switch c := t.Columns[column]; {
	case len(labels) == 0:
		return "empty"
	case c.Type == grid.Date:
		return least + " to " + greatest
	case len(labels) > maxLabels || (c.Index < 0 && c.Name == "cell"):
		return strings.Join(labels[:min(3, len(labels))], "; ") + "; and others"
	}
	return strings.Join(labels, "; ")
}

// warnings returns what is in doubt about the table and about the columns read, or all of them for nil.
func (t table) warnings(read []string) []string {
	var lines []string
	if t.Warning != "" {
		lines = append(lines, fmt.Sprintf("Warning on %s: %s", t.name, t.Warning))
	}
	for _, c := range t.Columns {
		if c.Warning != "" && (read == nil || slices.Contains(read, c.Name)) && len(lines) < 12 {
			lines = append(lines, fmt.Sprintf("Warning on %s.%s: %s", t.name, c.Name, c.Warning))
		}
	}
	return lines
}

// spell quotes a name that SQL would not take bare.
func spell(name string) string {
	const reserved = " add all and as between by case check commit default distinct drop else exists from group having in index into is join limit " +
		"not null on or order primary references select set table then to transaction union unique update using values when where "
	if strings.Contains(reserved, " "+name+" ") || (name[0] >= '0' && name[0] <= '9') {
		return `"` + name + `"`
	}
	return name
}

// outline names the tables and columns, for mending a query that named others.
func outline(all []file, tables []table) string {
	if len(all) == 0 {
		return noFiles
	}
	var names []string
	for _, t := range tables {
		var columns []string
		for _, c := range t.Columns {
			columns = append(columns, spell(c.Name))
		}
		names = append(names, spell(t.name)+"("+strings.Join(columns, ", ")+")")
	}
	if len(names) == 0 {
		for _, f := range all {
			names = append(names, f.stem)
		}
	}
	return "There are: " + shorten(strings.Join(names, "; "), 3000) + ". Send SHOW TABLES for more."
}
