package watch

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A Value is one that a person has given in place of that of a file.
type Value struct {
	ID int64
	figure.Correction
	PersonID int64
	Label    access.Label
	Date     time.Time
}

func (v Value) ref() lineage.Ref { return valueKind.Ref(v.ID) }

// version names the one in which the value was corrected.
func (v Value) version() lineage.Ref {
	id, _ := documentID(v.Was)
	return lineage.Document.Ref(id).At(v.Was.Version)
}

// cell returns the value as the correction of a fact, which is its own or repeats that.
func (v Value) cell(was source.Fact) table.Correction {
	return table.Correction{Was: was, Now: v.Now.Value, By: v.Now.ConfirmedBy, At: v.Date, Ref: v.ref(), Label: v.Label}
}

// Change returns the value as a change.
func (v Value) Change() Change { return corrected(v.Was, v.cell(v.Was)).changes[0] }

// MayRemove reports whether a reader who sees the value may take it back.
func (v Value) MayRemove(c access.Clearance) bool {
	return c.Level >= access.LevelLeadership || c.PersonID == v.PersonID
}

// Values returns those that people have corrected in the files that the clearance may see, the oldest first.
func (s *Service) Values(ctx context.Context, c access.Clearance) ([]Value, error) {
	return values(ctx, s.DB, c.SQL("corrected_values"))
}

func values(ctx context.Context, q db.Querier, condition string) ([]Value, error) {
	return db.All(ctx, q, func(row db.Row) (v Value, err error) {
		err = row.Scan(&v.ID, db.JSON(&v.Correction), &v.PersonID, &v.Label, db.Time(&v.Date))
		return v, err
	}, `SELECT id, correction, person_id, label, made_at FROM corrected_values WHERE `+condition+` ORDER BY id`)
}

// relabelValues shows a document's corrected values to whoever sees the versions in which they were made.
func (s *Service) relabelValues(ctx context.Context, tx *db.Tx, id int64) error {
	all, err := values(ctx, tx, `TRUE`)
	if err != nil || len(all) == 0 {
		return err
	}
	versions, err := document.History(ctx, tx, id)
	for _, v := range all {
		i := slices.IndexFunc(versions, func(h document.Head) bool { return lineage.Document.Ref(id).At(h.Version) == v.version() })
		if i >= 0 && !v.Label.Covers(versions[i].Label) {
			err = errors.Join(err, s.relabel(ctx, tx, "corrected_values", v.ref(), versions[i].Label))
		}
	}
	return err
}

// FactAt returns the fact in a cell of a document's current version. The sheet may be left out if that leaves no doubt.
func (s *Service) FactAt(ctx context.Context, c access.Clearance, name, cell string) (source.Fact, error) {
	d, err := s.Documents.Get(ctx, c, name)
	if err != nil {
		return source.Fact{}, err
	}
	facts, err := s.Tables.Facts(ctx, c, d, mostCompared)
	if err != nil {
		return source.Fact{}, err
	}
	plain := func(place string) string {
		return strings.ToUpper(strings.NewReplacer(" ", "", "'", "", "$", "").Replace(place))
	}
	facts = slices.DeleteFunc(slices.Clone(facts), func(f source.Fact) bool {
		return plain(f.Place) != plain(cell) && !strings.HasSuffix(plain(f.Place), "!"+plain(cell))
	})
	if len(facts) != 1 {
		return source.Fact{}, fault.Invalid("%q does not name one figure of %s. Give its sheet and cell, such as Sheet1!C9.", cell, d.Name)
	}
	return facts[0], nil
}

// Correctable returns the fact of a file that a figure is, if it is one and was not computed.
func Correctable(f *source.Fact) (source.Fact, bool) {
	for f != nil && f.Origin == "" && len(f.Inputs) == 1 && f.Inputs[0].Value == f.Value {
		f = &f.Inputs[0]
	}
	if f == nil {
		return source.Fact{}, false
	}
	_, isDocument := documentID(*f)
	isOneCell := f.Place != "" && !strings.Contains(f.Place, ":")
	return *f, isDocument && f.Formula == "" && (f.Number == "" || isOneCell)
}

// cellBehind returns the fact of a file that the books have read a value from, and a new value in that fact's terms.
// The books have names of their own, and turn a cost that is printed as negative.
func (s *Service) cellBehind(
	ctx context.Context, c access.Clearance, d document.Document, read source.Fact, value string,
) (source.Fact, string, error) {
	facts, factsErr := s.Tables.Facts(ctx, c, d, mostCompared)
	cells, err := s.Cells(ctx, c)
	if err := errors.Join(factsErr, err); err != nil {
		return read, "", err
	}
	i := slices.IndexFunc(facts, func(f source.Fact) bool { return f.Place == read.Place })
	if i < 0 {
		return read, "", notInFile()
	}
	held := []string{facts[i].Value}
	for _, cell := range cells.In(d.Ref()) {
		if cell.Was.Place == read.Place {
			held = append(held, cell.Now)
		}
	}
	switch {
	case slices.Contains(held, read.Value):
		return facts[i], value, nil
	case slices.Contains(held, negated(read.Value)):
		return facts[i], negated(value), nil
	}
	return read, "", notInFile()
}

func negated(value string) string {
	number, _ := decimal.NewFromString(value) // the books hold only numbers
	return number.Neg().String()
}

func notInFile() error {
	return fault.Invalid("Only a figure that stands in a file can be corrected. " +
		"Correct what this one was worked out from, or type the month's value on the Numbers page.")
}

// check returns the value that a person's words give a fact, if they may correct that.
func (s *Service) check(ctx context.Context, by people.Person, fact *source.Fact, typed string) (Value, error) {
	was, ok := Correctable(fact)
	if !ok {
		return Value{}, notInFile()
	}
	id, _ := documentID(was)
	d, err := s.Documents.Version(ctx, by.Clearance(), id, was.Version)
	if err != nil {
		return Value{}, err
	}
	if by.Clearance().Level < access.LevelLeadership && d.Label.OwnerID != by.ID {
		return Value{}, fault.Forbidden("Only leadership, or whoever uploaded %s, can correct it.", d.Name)
	}
	if err := s.Numbers.MayCorrect(ctx, by.Clearance(), id); err != nil {
		return Value{}, err
	}
	was.Source, was.Typed = "", ""
	value, err := valueFor(was, typed)
	if err == nil && was.Number != "" {
		was, value, err = s.cellBehind(ctx, by.Clearance(), d, was, value)
	}
	if err != nil {
		return Value{}, err
	}
	now := statedBy(by.Name, was, value)
	return Value{Correction: figure.Correction{Was: was, Now: now}, PersonID: by.ID, Label: d.LabelAt(was.Place)}, nil
}

// valueFor reads what a person typed in place of a fact's value.
func valueFor(was source.Fact, typed string) (string, error) {
	if _, err := strconv.ParseFloat(was.Value, 64); err != nil {
		day, ok := quantity.ParsePeriod(typed)
		if !ok || !day.Dated() || day.Doubt != 0 {
			return "", fault.Invalid("%q is not a date that can be read one way. Write it as YYYY-MM-DD.", typed)
		}
		return day.String(), nil
	}
	amounts := quantity.TypedAmounts(typed)
	switch {
	case len(amounts) != 1:
		return "", fault.Invalid("%q is not one number. Write it as 134350 or $134,350.", typed)
	case !amounts[0].Currency.Agrees(quantity.Currency(was.Currency)):
		return "", fault.Invalid("That figure is in %s. Give the right one in the same currency.", was.Currency)
	case amounts[0].Unit == quantity.Percent && was.Unit == "%":
		return amounts[0].Value().Shift(2).String(), nil
	}
	return amounts[0].Value().String(), nil
}

// Correct records a person's word that a fact of a file should have another value, and has all that used it looked at.
func (s *Service) Correct(ctx context.Context, by people.Person, fact *source.Fact, typed string) (Value, error) {
	v, err := s.check(ctx, by, fact, typed)
	if err != nil {
		return v, err
	}
	if v.Now.Value == v.Was.Value {
		return v, fault.Invalid("That is the value that the file gives. To undo a correction, remove it on the Corrections page.")
	}
	reached, err := s.reachOf(ctx, leaderAs(by.ID), v)
	if err != nil {
		return v, err
	}
	version := v.version()
	v.Date = s.Clock.Now()
	err = s.DB.Write(ctx, func(tx *db.Tx) error {
		err := tx.QueryRow(ctx, `INSERT INTO corrected_values (correction, person_id, label, made_at)
			VALUES ($1, $2, $3, $4) RETURNING id`, db.JSON(v.Correction), v.PersonID, v.Label, v.Date).Scan(&v.ID)
		if err != nil {
			return err
		}
		if err := s.link(ctx, tx, "corrected_values", lineage.Node{Ref: v.ref(), Label: v.Label}, []lineage.Ref{version}); err != nil {
			return err
		}
		s.record(ctx, tx, by, v.Label, "Corrected a value in a file", map[string]any{"document_id": version.Number(), "place": v.Was.Place})
		return s.noteAll(ctx, tx, reached)
	})
	return v, err
}

// Uncorrect takes back a person's value. What it had marked as old is right again.
func (s *Service) Uncorrect(ctx context.Context, by people.Person, id int64) error {
	values, err := s.Values(ctx, by.Clearance())
	if err != nil {
		return err
	}
	i := slices.IndexFunc(values, func(v Value) bool { return v.ID == id })
	switch {
	case i < 0:
		return fault.NotFound("There is no such corrected value, or it is not shared with you.")
	case !values[i].MayRemove(by.Clearance()):
		return fault.Forbidden("Only leadership, or whoever corrected this value, can take that back.")
	}
	v := values[i]
	if err := s.Numbers.MayCorrect(ctx, by.Clearance(), v.version().Number()); err != nil {
		return err
	}
	reached, err := s.reachOf(ctx, leaderAs(by.ID), v)
	if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		s.record(ctx, tx, by, v.Label, "Took back a corrected value", map[string]any{"document_id": v.version().Number()})
		if err := s.noteAll(ctx, tx, reached); err != nil {
			return err
		}
		return lineage.Table("corrected_values").Erase(ctx, tx, v.ref())
	})
}

func (s *Service) noteAll(ctx context.Context, tx *db.Tx, versions []document.Document) (err error) {
	s.cells.Clear()
	for _, d := range versions {
		err = errors.Join(err, s.note(ctx, tx, d.Ref().String(), d.Label))
	}
	return err
}

func (s *Service) record(ctx context.Context, tx *db.Tx, by people.Person, label access.Label, what string, details map[string]any) {
	s.Audit.RecordTx(ctx, tx, audit.Event{Type: "correction", Actor: by.Name, Summary: what, Details: details, Label: label})
	s.announce(tx, label)
}
