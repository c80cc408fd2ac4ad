package table

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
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
		if size += f.Size; size > maxFiles {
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
			list, tainted = appendOutline(list, found), tainted || f.Tainted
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
	got, err := s.execute(ctx, request{path, st.rewrite(tables)})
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
	work := source.Working{SQL: strings.TrimSpace(st.text), Columns: r.Columns, Rows: r.Rows, Inputs: st.constants()}
	var files, places, notes []string
	origin := ""
	for _, t := range tables {
		read := r.Read[t.name]
		cells := t.cells(read)
		about := fmt.Sprintf("The table %s is %s. %s", t.name, t.Place, t.Titles)
		out = append(out, t.file.source(cells, strings.TrimSpace(about)))
		places, notes = append(places, cells), append(notes, t.warnings(read)...)
		work.Units += " " + t.Titles
		for _, c := range t.Columns {
			if slices.Contains(read, c.Name) {
				work.Units += " " + c.Heading
			}
		}
		if about := strings.TrimSpace(t.About); about != "" && !t.long() {
			notes = append(notes, t.name+": "+about)
		}
		if !slices.Contains(files, t.file.Name) {
			files, origin = append(files, t.file.Name), origin+originPart(t.file.Document)
		}
		if out[0].Tainted = out[0].Tainted || t.file.Tainted; t.file.Date.After(out[0].Date) {
			out[0].Date = t.file.Date
		}
	}
	if len(tables) > 0 {
		out[0].Title, out[0].Location, out[0].Origin = "Query of "+strings.Join(files, ", "), strings.Join(places, ", "), originPrefix+origin
	}
	if r.Cut {
		notes = append(notes, fmt.Sprintf("Only the first %d rows are shown. Filter or aggregate to see the rest.", len(r.Rows)))
	} else if len(r.Rows) == 0 {
		notes = append(notes, "No row matches. Send SHOW TABLES to see how labels are spelt.")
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

// A result has its conversation's label, since its SQL came from there, and may
// derive from several files. So its origin lists them: "query:12=team;15=private;".
const originPrefix = "query:"

func originPart(d document.Document) string { return fmt.Sprintf("%d=%s;", d.ID, d.Label.Visibility) }

// Follow returns the listener through which a file's fate reaches the results and
// charts made from it: a new version supersedes them, and they are blanked when
// it is deleted or restricted.
func Follow(sources *source.Store) document.Listener {
	return func(ctx context.Context, tx *db.Tx, change document.Change) error {
		d := change.Document
		if change.Kind == document.Stored && d.Version == 1 {
			return nil
		}
		origins, err := db.All(ctx, tx, db.Column[string], `SELECT DISTINCT origin FROM sources WHERE (origin LIKE $1 OR origin LIKE $2) AND NOT deleted`,
			fmt.Sprintf("%s%d=%%", originPrefix, d.ID), fmt.Sprintf("%s%%;%d=%%", originPrefix, d.ID))
		if err != nil {
			return fmt.Errorf("find a document's queries: %w", err)
		}
		for _, origin := range origins {
			was := func(v access.Visibility) bool {
				return strings.Contains(";"+strings.TrimPrefix(origin, originPrefix), fmt.Sprintf(";%d=%s;", d.ID, v))
			}
			restricted := d.Label.Visibility != access.Team && !was(d.Label.Visibility) && !was(access.Private)
			switch {
			case change.Kind == document.Deleted, change.Kind == document.Relabelled && restricted:
				err = sources.Delete(ctx, tx, origin)
			case change.Kind == document.Stored:
				err = sources.Supersede(ctx, tx, origin, d.Version)
			}
			if err != nil {
				return fmt.Errorf("update a document's queries: %w", err)
			}
		}
		return nil
	}
}
