package watch

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A Value is one that a person has given in place of that of a file.
type Value struct {
	ID int64
	figure.Correction
	PersonID int64
	Label    access.Label
	Date     time.Time

	fallout // only valuesWithTotals fills it in
}

func (v Value) ref() lineage.Ref { return valueKind.Ref(v.ID) }

func (v Value) cause() cause {
	return cause{"corrected by " + v.Now.ConfirmedBy, []lineage.Ref{v.ref()}, v.Label}
}

// Change returns the value as a change.
func (v Value) Change() Change { return replaced(v.Was, v.Now, v.cause()).changes[0] }

// MayRemove reports whether a reader who sees the value may take it back.
func (v Value) MayRemove(c access.Clearance) bool {
	return c.Level >= access.LevelLeadership || c.PersonID == v.PersonID
}

func causeOfValue(values []Value, now source.Fact) cause {
	gives := func(c figure.Correction) bool {
		return c.Now.Value == now.Value && c.Now.Name() == now.Name() && c.Now.Period == now.Period
	}
	for _, v := range slices.Backward(values) {
		if slices.ContainsFunc(v.corrections(), gives) {
			return v.cause()
		}
	}
	return cause{}
}

// corrections returns the person's own, and those of the totals.
func (v Value) corrections() []figure.Correction {
	return append([]figure.Correction{v.Correction}, v.totals...)
}

func correctionsOf(values []Value) (corrections []figure.Correction) {
	for _, v := range values {
		corrections = append(corrections, v.corrections()...)
	}
	return corrections
}

// Values returns those that people have corrected in the files that the clearance may see, the oldest first.
func (s *Service) Values(ctx context.Context, c access.Clearance) ([]Value, error) {
	return db.All(ctx, s.DB, func(row db.Row) (v Value, err error) {
		err = row.Scan(&v.ID, db.JSON(&v.Correction), &v.PersonID, &v.Label, db.Time(&v.Date))
		return v, err
	}, `SELECT id, correction, person_id, label, made_at FROM corrected_values WHERE `+c.SQL("corrected_values")+` ORDER BY id`)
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
	return *f, isDocument && f.Formula == "" && f.Number == ""
}

// check returns the value that a person's words give a fact, if they may correct that.
func (s *Service) check(ctx context.Context, by people.Person, fact *source.Fact, typed string) (Value, error) {
	was, ok := Correctable(fact)
	if !ok {
		return Value{}, fault.Invalid("Only a figure that stands in a file can be corrected. " +
			"Correct what this one was worked out from, or type the month's value on the Numbers page.")
	}
	id, _ := documentID(was)
	d, err := s.Documents.Version(ctx, by.Clearance(), id, was.Version)
	if err != nil {
		return Value{}, err
	}
	if by.Clearance().Level < access.LevelLeadership && d.Label.OwnerID != by.ID {
		return Value{}, fault.Forbidden("Only leadership, or whoever uploaded %s, can correct it.", d.Name)
	}
	was.Source, was.Typed = "", ""
	value, err := valueFor(was, typed)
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
	id, _ := documentID(v.Was)
	version := lineage.Document.Ref(id).At(v.Was.Version)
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
		s.record(ctx, tx, by, v.Label, "Corrected a value in a file", map[string]any{"document_id": id, "place": v.Was.Place})
		return s.note(ctx, tx, version.String(), v.Label)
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
	documentID, _ := documentID(v.Was)
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		s.record(ctx, tx, by, v.Label, "Took back a corrected value", map[string]any{"document_id": documentID})
		if err := s.note(ctx, tx, lineage.Document.Ref(documentID).At(v.Was.Version).String(), v.Label); err != nil {
			return err
		}
		return rowsOf("corrected_values").Erase(ctx, tx, v.ref())
	})
}

func (s *Service) record(ctx context.Context, tx *db.Tx, by people.Person, label access.Label, what string, details map[string]any) {
	s.Audit.RecordTx(ctx, tx, audit.Event{Type: "correction", Actor: by.Name, Summary: what, Details: details, Label: label})
	s.announce(tx, label)
}

// Evidence gives the figure check the values that people have corrected in its files.
func (s *Service) Evidence(ctx context.Context, c access.Clearance, in *figure.Input) error {
	values, err := s.valuesWithTotals(ctx, c)
	in.Corrections = correctionsOf(slices.DeleteFunc(values, func(v Value) bool {
		isItsFile := func(src source.Source) bool { return src.Origin == v.Was.Origin }
		return !slices.ContainsFunc(in.Sources, isItsFile)
	}))
	return err
}

// Brief tells the model of the values that people have lately corrected, which its files still give wrongly.
func (s *Service) Brief(ctx context.Context, situation *turn.Situation) (turn.Briefing, error) {
	const most, mostTotals = 10, 12
	if situation.Turn.Options.NoPassages {
		return turn.Briefing{}, nil
	}
	values, err := s.valuesWithTotals(ctx, situation.Caller.Clearance)
	var briefing turn.Briefing
	for _, v := range values[max(0, len(values)-most):] {
		var text strings.Builder
		fmt.Fprintf(&text, "%s corrected %s. %s. Use the new value, which the file and the books leave out.",
			v.Now.ConfirmedBy, v.Was.Document, v.Change())
		facts := []source.Fact{v.Now}
		for _, total := range v.totals[:min(len(v.totals), mostTotals)] {
			fmt.Fprintf(&text, "\nThat changes %s.", replaced(total.Was, total.Now, v.cause()).changes[0])
			facts = append(facts, total.Now)
		}
		src := source.Source{Kind: source.Company, Title: "Correction", Text: text.String(), Date: v.Date, Label: v.Label}
		// As a copy of the file, it is hidden and erased with that.
		src.Origin, src.Version = v.Was.Origin, v.Was.Version
		briefing.Sources = append(briefing.Sources, src.WithFacts(facts...))
	}
	return briefing, err
}
