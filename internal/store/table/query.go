package table

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
	"github.com/cabinet/cabinet/internal/tool"
)

// Query answers one statement. For a SELECT, the first source is its result and
// the others say which cells of each file it read. A request for the schema gives
// only sources of kind Document.
func (s *Store) Query(ctx context.Context, c access.Clearance, sql string) (tool.Result, error) {
	return s.QueryOn(ctx, c, sql, nil)
}

// QueryOn is Query with other files under the names of some documents, which are given by their ids.
// It asks an old question of the file that has since replaced the one that was read.
func (s *Store) QueryOn(
	ctx context.Context, c access.Clearance, sql string, instead map[int64]document.Document,
) (tool.Result, error) {
	if len(sql) > maxSQL {
		return tool.Result{}, fault.TooLarge("The query is longer than %d characters. Split it.", maxSQL)
	}
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return tool.Result{}, ctx.Err()
	}
	all, err := s.files(ctx, c)
	if err != nil {
		return tool.Result{}, err
	}
	for i, f := range all {
		if other, replaced := instead[f.ID]; replaced {
			all[i].Document = other
		}
	}
	st := parse(sql)
	if st.asksForSchema() {
		return s.describe(ctx, c, all, st)
	}
	if err := st.check(); err != nil {
		return tool.Result{}, err
	}
	return s.answer(ctx, c, all, st)
}

// answer runs a SELECT in a database of its own. That is a temporary file and not
// memory, so tables and sorts take no more than SQLite's small cache.
func (s *Store) answer(ctx context.Context, c access.Clearance, all []file, st statement) (tool.Result, error) {
	names, taken := st.names(), stems(all)
	nearby := named(all, names)
	var size int64
	for _, f := range nearby {
		size += f.Size
		if size > maxFiles {
			return tool.Result{}, fault.TooLarge("The query names more than the limit of 200 MiB of files. Query them a few at a time, and add up the results with calculate.")
		}
	}
	path, err := s.cache.newFile()
	if err != nil {
		return tool.Result{}, err
	}
	defer os.Remove(path)
	conn, release, err := connect(ctx, path)
	if err != nil {
		return tool.Result{}, fmt.Errorf("open a database for a query: %w", err)
	}
	defer release()
	var tables []table
	list, tainted := "", false
	for _, f := range nearby {
		err := s.withTables(ctx, c, f, taken, func(found []table) error {
			list, tainted = appendOutline(list, found), tainted || f.Label.Tainted
			found = slices.DeleteFunc(mentioned(found, names), func(t table) bool {
				return slices.ContainsFunc(tables, func(other table) bool { return other.name == t.name })
			})
			tables = append(tables, found...)
			return load(ctx, conn, found)
		})
		if err != nil {
			return tool.Result{}, err
		}
	}
	sql := st.rewrite(tables)
	if err := parse(sql).refuseTextSums(tables); err != nil {
		return tool.Result{Tainted: tainted}, err
	}
	got, err := s.execute(ctx, request{path, sql})
	if errors.Is(err, fault.ErrInvalid) && strings.Contains(err.Error(), "no such ") {
		return tool.Result{Tainted: tainted}, fault.Invalid("%v %s", err, outline(all, list))
	}
	if err != nil {
		return tool.Result{}, err
	}
	tables = slices.DeleteFunc(tables, func(t table) bool { return got.Read[t.name] == nil })
	return tool.Result{Sources: got.sources(st, tables)}, nil
}

func (r result) sources(st statement, tables []table) []source.Source {
	out := []source.Source{{Kind: source.Query, Title: "Query"}}
	work := source.Working{SQL: strings.TrimSpace(st.text), Columns: r.Columns, Rows: r.Rows}
	var files, places, notes []string
	for _, t := range tables {
		read := r.Read[t.name]
		cells := t.cells(read)
		about := fmt.Sprintf("The table %s is %s. %s", t.name, t.Place, t.Titles)
		out = append(out, t.file.source(cells, strings.TrimSpace(about)))
		places, notes = append(places, cells), append(notes, t.warnings(read)...)
		notes = append(notes, t.scales(read)...)
		work.Units += " " + t.Titles
		for _, c := range t.Columns {
			if slices.Contains(read, c.Name) {
				work.Units += " " + c.Heading
			}
		}
		if about := strings.TrimSpace(t.About); about != "" && !t.long() {
			notes = append(notes, t.name+": "+about)
		}
		files = collect.Distinct(files, t.file.Name)
		out[0].From = append(out[0].From, t.file.Ref())
		out[0].Label = out[0].Label.Join(t.file.Label.Marks())
		if corrected := t.file.corrections; len(corrected) > 0 && !slices.Contains(notes, corrected.note()) {
			notes = append(notes, corrected.note())
			out[0].From = append(out[0].From, corrected.Refs()...)
			out[0].Label = out[0].Label.Join(corrected.Label())
		}
		if t.file.Date.After(out[0].Date) {
			out[0].Date = t.file.Date
		}
	}
	if len(tables) > 0 {
		out[0].Title, out[0].Location = "Query of "+strings.Join(files, ", "), strings.Join(places, ", ")
	}
	if r.Cut {
		notes = append(notes, fmt.Sprintf("Only the first %d rows are shown. Filter or aggregate to see the rest.", len(r.Rows)))
	} else if len(r.Rows) == 0 {
		notes = append(notes, "No row matches. DESCRIBE and the table's name shows how its labels are spelt.")
	}
	lines := []string{strings.Join(r.Columns, " | ")}
	for _, row := range r.Rows {
		shown := slices.Clone(row)
		for i := range shown {
			if shown[i] == "" {
				shown[i] = "NULL"
			}
		}
		lines = append(lines, strings.Join(shown, " | "))
	}
	work.Units, work.Cut = strings.TrimSpace(work.Units), r.Cut
	out[0].Text, out[0].Data = strings.TrimSpace(strings.Join(lines, "\n")+"\n\n"+strings.Join(notes, "\n")), work.Encode()
	return out
}

// cells narrows the table's place to the columns that were read.
func (t table) cells(read []string) string {
	left, right := grid.MaxColumns, -1
	for _, c := range t.Columns {
		if slices.Contains(read, c.Name) && c.Index >= 0 {
			left, right = min(left, c.Index), max(right, c.Index)
		}
	}
	if right < 0 || t.Len == 0 || t.long() {
		return t.Place
	}
	sheetName := t.Place[:strings.LastIndex(t.Place, "!")+1]
	return sheetName + extract.Sheet{}.Place(extract.Range{Top: t.Top, Bottom: t.Bottom, Left: left, Right: right})
}
