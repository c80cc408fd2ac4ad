package table

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/tool"
)

// How much one listing reads and says. Files beyond that are only named.
const (
	listBytes = 8 << 20
	listText  = 8000
	maxLabels = 40
)

const (
	noFiles = "There are no spreadsheets that this conversation may see. Ask for a CSV or XLSX file to be uploaded."
	usage   = "This is SQLite. Dates are YYYY-MM-DD text, rowid is the sheet's row, and constants divide as integers " +
		"unless one has a point. Lines such as Total Income and Net Income are only in NAME_totals. NAME_long has a row " +
		"for each line and period, with a total's amount in total and any other in value, so no sum counts twice. " +
		"Prefer it: it keeps its columns from month to month. For a running balance use sum(x) OVER (ORDER BY n). " +
		"Send DESCRIBE and a name for more about a table or a file."
)

// describe says all about the tables that a statement names. Otherwise it lists briefly
// those of the files that it names, or else of all.
func (s *Store) describe(ctx context.Context, c access.Clearance, all []file, st statement) (tool.Result, error) {
	if len(all) == 0 {
		return tool.Result{Text: noFiles}, nil
	}
	wanted := named(all, st.names())
	if len(wanted) == 0 {
		wanted = slices.DeleteFunc(slices.Clone(all), func(f file) bool { return f.former })
	}
	out := tool.Result{Text: usage}
	list := listing{names: st.names()}
	var read int64
	for _, f := range wanted {
		// A report may have dozens of tables, and most questions need none of them.
		if len(wanted) > 1 && (read+f.Size > listBytes || list.written > listText || !extract.IsSpreadsheet(f.Format)) {
			list.left = append(list.left, f.stem)
			continue
		}
		read += f.Size
		text := ""
		err := s.withTables(ctx, c, f, stems(all), func(tables []table) error {
			text = list.add(&f, tables)
			return nil
		})
		if refusal, meant := fault.Message(err); meant && len(wanted) > 1 { // the other files can still be listed
			text = refusal
		} else if err != nil {
			return tool.Result{}, err
		}
		out.Sources = append(out.Sources, f.source("tables", text))
	}
	if len(list.left) > 0 {
		out.Text += "\nNot listed: " + shorten(strings.Join(list.left, ", "), listText/4)
	}
	return out, nil
}

// A listing is what one request for the schema has been told so far.
type listing struct {
	names   []string // in the request
	written int
	left    []string // the files that there was no room for
}

// add describes a file's tables, and narrows the file's label to theirs, since a hidden sheet may have its own.
func (l *listing) add(f *file, tables []table) string {
	// A file's name asks for all its sheets, though it also stands for one of them.
	asked := mentioned(tables, slices.DeleteFunc(slices.Clone(l.names), func(name string) bool { return name == f.stem }))
	own := slices.DeleteFunc(slices.Clone(tables), table.isView)
	shown, detailed := own, false
	if len(asked) > 0 {
		shown, detailed = asked, true
	} else if len(own) == 1 && slices.Contains(l.names, f.stem) {
		shown, detailed = tables, true
	}
	var texts, left []string
	for _, t := range shown {
		f.Label = f.Label.Join(t.file.Label)
		if l.written > listText {
			left = append(left, t.name)
			continue
		}
		text := t.brief(tables)
		if detailed {
			text = t.detail()
		}
		texts = append(texts, text)
		l.written += len(text)
	}
	if len(left) > 0 {
		texts = append(texts, "More tables: "+shorten(strings.Join(left, ", "), listText/4))
	}
	return cmp.Or(strings.TrimSpace(strings.Join(texts, "\n")), "It has no tables.")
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
			t.name = name
			if slices.Contains(names, name) && !slices.ContainsFunc(found, func(other table) bool { return other.name == name }) {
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
		Text: text, Date: f.Date, Label: f.Label,
	}
}

// labels gathers a column's first few texts, and the range of its dates.
type labels struct {
	first           []string
	least, greatest string
	last            string
}

func (l *labels) add(text string) {
	l.last = text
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
	case len(l.first) > maxLabels && c.Index < 0 && c.Name == "period":
		return l.first[0] + "; " + l.first[1] + "; and on to " + l.last
	case len(l.first) > maxLabels || (c.Index < 0 && c.Name == "cell"):
		return strings.Join(l.first[:min(3, len(l.first))], "; ") + "; and others"
	}
	return strings.Join(l.first, "; ")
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
		columns := phrase.List(t.Columns, ", ", func(c grid.Column) string { return spell(c.Name) })
		list += "; " + spell(t.name) + "(" + columns + ")"
	}
	return list
}

// outline finishes the list, with the files' names if it has no tables.
func outline(all []file, list string) string {
	if len(all) == 0 {
		return noFiles
	}
	if list == "" {
		names := phrase.List(all, "; ", func(f file) string { return f.stem })
		return "A table's name is or begins with that of its file: " + shorten(names, outlineBytes) + ". Send SHOW TABLES for them."
	}
	return "There are: " + shorten(strings.TrimPrefix(list, "; "), outlineBytes) + ". Send SHOW TABLES for more."
}
