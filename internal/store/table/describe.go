package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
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
		var tables []table
		err := s.withTables(ctx, c, f, stems(all), func(found []table) error {
			tables = found
			return nil
		})
		if refusal, meant := fault.Message(err); meant && len(wanted) > 1 { // the other files can still be listed
			out.Sources = append(out.Sources, f.source("tables", refusal))
			continue
		} else if err != nil {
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
	fmt.Fprintf(&b, "Table %s: %d rows from %s. %s\n", spell(t.name), t.Len, t.Place, strings.TrimSpace(t.About))
	if t.hidden {
		b.WriteString("The sheet is hidden.\n")
	}
	if t.Titles != "" && !t.long() && !strings.HasSuffix(t.Suffix, "_totals") {
		b.WriteString("Titles and notes: " + t.Titles + "\n")
	}
	var numbers []string
	for i, c := range t.Columns {
		if c.Type != grid.Number {
			fmt.Fprintf(&b, "- %s %s: %s\n", spell(c.Name), c.Type, t.samples[i])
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

// labels gathers a column's first few texts, and the range of its dates.
type labels struct {
	first           []string
	least, greatest string
}

func (l *labels) add(text string) {
	if len(text) >= len(time.DateOnly) && text[4] == '-' && text[0] <= '9' {
		l.least, l.greatest = min(cmp.Or(l.least, text), text), max(l.greatest, text)
	}
	if len(l.first) <= maxLabels && text != "" && !slices.Contains(l.first, text) {
		l.first = append(l.first, text)
	}
}

// sample shows a column's labels, so that a filter can be spelt right the first time.
func (l *labels) sample(c grid.Column) string {
	for i, label := range l.first {
		l.first[i] = shorten(label, 50)
	}
	switch {
	case len(l.first) == 0:
		return "empty"
	case c.Type == grid.Date && l.least != "":
		return l.least + " to " + l.greatest
	case len(l.first) > maxLabels || (c.Index < 0 && c.Name == "cell"):
		return strings.Join(l.first[:min(3, len(l.first))], "; ") + "; and others"
	}
	return strings.Join(l.first, "; ")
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

// outlineBytes is the most that is said of the tables and columns, for mending a query that named others.
const outlineBytes = 3000

// appendOutline adds tables to such a list.
func appendOutline(list string, tables []table) string {
	for _, t := range tables {
		if len(list) > outlineBytes {
			break
		}
		var columns []string
		for _, c := range t.Columns {
			columns = append(columns, spell(c.Name))
		}
		list += "; " + spell(t.name) + "(" + strings.Join(columns, ", ") + ")"
	}
	return list
}

// outline finishes the list, with the files' names if it has no tables.
func outline(all []file, list string) string {
	if len(all) == 0 {
		return noFiles
	}
	if list == "" {
		var names []string
		for _, f := range all {
			names = append(names, f.stem)
		}
		return "A table's name is or begins with that of its file: " + shorten(strings.Join(names, "; "), outlineBytes) + ". Send SHOW TABLES for them."
	}
	return "There are: " + shorten(strings.TrimPrefix(list, "; "), outlineBytes) + ". Send SHOW TABLES for more."
}
