package number

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/store/table"
)

// This file has the company's own definitions, and runs those that are queries.

func (s *Store) definition(
	ctx context.Context,
	c access.Clearance,
	l *ledger.Ledger,
	p Proposal,
) (string, ledger.Definition, error) {
	d := ledger.Definition{
		Name:    p.Name,
		Meaning: p.Note,
		Formula: strings.TrimSpace(p.Formula),
		Query:   strings.TrimSpace(p.Query),
	}
	var idErr, unitErr error
	d.Number, idErr = idFor(p.Name)
	d.Unit, unitErr = parseUnit(p.Unit)
	switch n := l.Find(p.Name); {
	case idErr != nil:
		return "", d, idErr
	case n != nil && n.Group == ledger.BuiltIn:
		return "", d, fault.Conflict(
			"%s is built in. Give your own number another name, such as \"Adjusted %s\".",
			n.Name,
			p.Name,
		)
	case unitErr != nil:
		return "", d, unitErr
	case d.Meaning == "":
		return "", d, fault.Invalid("Say in plain words what the number means.")
	case (d.Formula == "") == (d.Query == ""):
		return "", d, fault.Invalid("Give either a formula or a query.")
	}
	d.Meaning = strings.TrimSuffix(d.Meaning, ".") + "."
	if d.Formula != "" {
		return d.Number, d, l.CheckFormula(d.Number, d.Formula)
	}
	err := s.bindQuery(ctx, c, l, &d)
	return d.Number, d, err
}

// bindQuery finds the one file of the books that a query reads, and tries it there.
func (s *Store) bindQuery(ctx context.Context, c access.Clearance, l *ledger.Ledger, d *ledger.Definition) error {
	result, err := s.Tables.Query(ctx, c, d.Query)
	if err != nil {
		return err
	}
	var read []*ledger.File
	if len(result.Sources) > 0 && result.Sources[0].Kind == source.Query {
		refs := slices.DeleteFunc(slices.Clone(result.Sources[0].From), func(ref lineage.Ref) bool { return ref.Kind != lineage.Document })
		refs = slices.Compact(refs)
		read = slices.DeleteFunc(
			slices.Clone(l.Files),
			func(f *ledger.File) bool { return len(refs) != 1 || f.Ref() != refs[0] },
		)
	}
	if len(read) == 0 {
		return fault.Invalid("A saved query must read one file, which is marked as the company's actuals or budget.")
	}
	f := read[0]
	if slices.Contains(f.Summary.Kinds, book.Bank) {
		return fault.Invalid(
			"Bank exports overlap, so a query of one would miscount. Use a formula with bank(\"words of the description\").",
		)
	}
	d.Document, d.Role, d.Table = f.ID, f.Role, strings.TrimSuffix(f.Name, path.Ext(f.Name))
	d.Like = book.Summary{Kinds: f.Summary.Kinds, Entity: f.Summary.Entity}
	answer, err := s.answer(ctx, *d, *f, nil)
	if err == nil && answer.Problem != "" {
		return fault.Invalid("%s", answer.Problem)
	}
	return err
}

// An answerRow is a row of book_answers.
type answerRow struct {
	entry, file int64
	answer      string
}

func (s *Store) answers(ctx context.Context) ([]answerRow, error) {
	return db.All(ctx, s.DB, func(row db.Row) (a answerRow, err error) {
		err = row.Scan(&a.entry, &a.file, &a.answer)
		return a, err
	}, `SELECT entry_id, version_id, answer FROM book_answers ORDER BY version_id, entry_id`)
}

func answersTo(e Entry, rows []answerRow) (answers []ledger.Answer) {
	for _, row := range rows {
		answer := ledger.Answer{Key: row.file}
		if row.entry == e.Entry && json.Unmarshal([]byte(row.answer), &answer) == nil {
			answers = append(answers, answer)
		}
	}
	return answers
}

// runQueries runs each saved query on the files of its kind that it has not been run on as they now read. Private files are left out.
func (s *Store) runQueries(ctx context.Context) error {
	entries, err := s.entries(ctx)
	entries = slices.DeleteFunc(
		entries,
		func(e Entry) bool { return e.Kind != Definition || decoded[ledger.Definition](e).Query == "" },
	)
	if err != nil || len(entries) == 0 {
		return err
	}
	leadership := access.Clearance{Level: access.LevelLeadership}
	files, filesErr := s.files(ctx, leadership)
	corrections, correctionsErr := s.Tables.Corrections(ctx, leadership)
	rows, err := s.answers(ctx)
	if err := errors.Join(filesErr, correctionsErr, err); err != nil {
		return err
	}
	for _, e := range entries {
		d := decoded[ledger.Definition](e)
		done := answersTo(e, rows)
		for _, f := range files {
			cells := corrections.In(f.Ref())
			isDone := slices.ContainsFunc(done, func(a ledger.Answer) bool { return a.Key == f.Key && a.Corrections == cells.Key() })
			if !isDone && (f.ID == d.Document || f.Role == d.Role && f.Summary.Continues(d.Like)) {
				err = errors.Join(err, s.runQuery(ctx, e.Entry, d, f, cells))
			}
		}
	}
	return err
}

func (s *Store) runQuery(ctx context.Context, entry int64, d ledger.Definition, f ledger.File, cells table.Corrections) error {
	answer, err := s.answer(ctx, d, f, cells)
	if err != nil {
		return err
	}
	answer.Corrections = cells.Key()
	// Of files of no known kind, only those that it works on are its own.
	if len(d.Like.Kinds) == 0 && f.ID != d.Document {
		answer.Problem = ""
	}
	_, err = s.DB.Exec(ctx, `INSERT INTO book_answers (entry_id, version_id, answer)
		SELECT e.id, v.id, $3 FROM book_entries e, document_versions v WHERE e.id = $1 AND v.id = $2
		ON CONFLICT (entry_id, version_id) DO UPDATE SET answer = excluded.answer`, entry, f.Key, db.JSON(answer))
	return err
}

// answer runs a query on one version, as if that were the only file and had the name that the query knows.
func (s *Store) answer(ctx context.Context, d ledger.Definition, f ledger.File, cells table.Corrections) (ledger.Answer, error) {
	c := readerOf(f.Label)
	version, err := s.Documents.Version(ctx, c, f.ID, f.Version)
	if err != nil {
		return ledger.Answer{}, err
	}
	version.Name = d.Table + path.Ext(version.Name)
	if err := os.MkdirAll(s.Scratch, 0o700); err != nil {
		return ledger.Answer{}, fmt.Errorf("make the folder for saved queries: %w", err)
	}
	folder, err := os.MkdirTemp(s.Scratch, "query")
	if err != nil {
		return ledger.Answer{}, fmt.Errorf("make a folder for a saved query: %w", err)
	}
	tables := table.NewStore(oneFile{s.Documents, version}, s.Reader, s.Clock, folder)
	tables.Corrections = func(context.Context, access.Clearance) (table.Corrections, error) { return cells, nil }
	result, err := tables.Query(ctx, c, d.Query)
	if message, isFault := fault.Message(err); err != nil && isFault {
		return ledger.Answer{Problem: message}, tables.Clear()
	} else if err != nil {
		return ledger.Answer{}, errors.Join(err, tables.Clear())
	}
	return answerOf(result.Sources[0]), tables.Clear()
}

func answerOf(result source.Source) ledger.Answer {
	work := result.Working()
	answer := ledger.Answer{Amounts: map[book.Month]float64{}, Place: result.Location}
	wrong := ledger.Answer{
		Problem: "The query must give two columns, a month and a number, with one row for each month.",
	}
	if len(work.Columns) != 2 || work.Cut {
		return wrong
	}
	for _, row := range work.Rows {
		if row[0] == "" || row[1] == "" {
			continue
		}
		month, isMonth := book.ParseMonth(row[0])
		amount, err := strconv.ParseFloat(row[1], 64)
		if _, repeated := answer.Amounts[month]; !isMonth || err != nil || repeated || !isAmount(&amount) {
			return wrong
		}
		answer.Amounts[month] = amount
	}
	return answer
}

// oneFile is the documents as a saved query sees them.
type oneFile struct {
	*document.Store
	only document.Document
}

func (o oneFile) List(context.Context, access.Clearance) ([]document.Document, error) {
	return []document.Document{o.only}, nil
}

func (oneFile) FormerNames(context.Context, access.Clearance) ([]document.FormerName, error) {
	return nil, nil
}
