// Package ledger turns the company's books into its numbers, month after month. It is
// pure: the same files and entries always give the same ledger, so nothing that it works
// out is stored, and a file that is deleted takes its values with it.
package ledger

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/text/grid"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// A File is one version of a document that is marked as the company's books.
type File struct {
	Key         int64 // the version's own id, which stays when it joins another document
	ID, Version int64 // of the document
	Name        string
	Label       access.Label
	Arrived     time.Time
	Role        book.Scenario
	// Entity and Currency are a person's word, and replace what the file says.
	Entity, Currency string
	Content          *book.Content
	Summary          book.Summary
	Correction       *Correction // nil if nobody has corrected a cell

	arrival int
	unknown map[string]bool
}

// Ref names the version in the lineage graph.
func (f *File) Ref() lineage.Ref { return lineage.Document.Ref(f.ID).At(f.Version) }

// Link returns the address of the version's page.
func (f *File) Link() string { return fmt.Sprintf("/app/documents/%d?version=%d", f.ID, f.Version) }

// A Unit is what a number measures. The values are public.
type Unit string

// The units. A percentage is in points: 12.5% is 12.5.
const (
	Money   Unit = "currency"
	Percent Unit = "%"
	Months  Unit = "months"
	Count   Unit = "count"
	Ratio   Unit = "ratio"
)

// A Group says where a number comes from. The values are public.
type Group string

// The groups.
const (
	BuiltIn Group = "built_in"
	Own     Group = "own"  // defined or typed by a person
	Line    Group = "line" // of a statement
)

// A Number is one measure of the company, with its values.
type Number struct {
	ID, Name   string
	Unit       Unit
	Group      Group
	Definition string // in plain words
	// Missing says what the files cannot show of it, and what would.
	Missing string
	// Path is a line's sections and its label.
	Path []string
	// Values has at most one for each month and scenario, in the order of their months.
	Values []Value
	// Parts has each entity's and currency's own values, where there are several.
	Parts []Value
	// Shared says that the team sees its values without their sources.
	Shared bool
	// Label is that of its name and its definition. It is empty for a built-in number.
	Label access.Label

	class book.Class
	total bool
}

// A Value is a number in one month.
type Value struct {
	Month    book.Month
	Scenario book.Scenario
	Amount   float64
	Currency string // an ISO code, or empty if it is not money
	Entity   string
	Partial  bool // the files cover only some of the month
	Notes    []Note

	// Cells are what it is read or added up from. A value that is worked out from others has a Formula and Inputs.
	Cells   []Cell
	Formula string
	Inputs  []Input
	TypedBy string // the person who typed it, if one did
	// CorrectedBy names those whose corrections make it differ from what its files give.
	CorrectedBy string

	// Files are all that it rests on, and Label is the join of theirs, without taint.
	Files []*File
	Label access.Label

	kind book.Kind
}

// A Note says what a value leaves out, or how it came about. It may quote a file, whose label it then has.
type Note struct {
	Text  string
	Label access.Label
	// Plain replaces Text for a reader whom the label does not allow.
	Plain string
	// Omits says that the value leaves out an entity or a currency.
	Omits bool
	// Of names the one amount of money that Text gives, if it gives one.
	Of       string
	Amount   float64
	Currency string
}

// A Cell is a place in a file.
type Cell struct {
	File  *File
	Place string
	What  string
	// Amount is nil for a range of cells.
	Amount *float64
	// LeftOut says why the cell is not counted.
	LeftOut string
}

// An Input is a value that another is worked out from.
type Input struct {
	ID, Name string
	Unit     Unit
	Value
}

// A Restatement is a change to a month that was complete.
type Restatement struct {
	ID, Name string // the number's
	Unit     Unit
	Path     []string
	Old, New Value
	At       time.Time // when the new value arrived
}

// Label returns who may know of the restatement.
func (r Restatement) Label() access.Label { return r.Old.Label.Join(r.New.Label) }

// A Ledger is the company's numbers, as one reader may see them. Nothing in it may be changed.
type Ledger struct {
	Currency     string
	Entity       string // whose numbers the headlines are
	Numbers      []*Number
	Restatements []Restatement // oldest first
	Files        []*File       // in the order of their arrival
	Cohorts      Cohorts
	// LeftOut names the entities and currencies that no rate brings into the headlines.
	LeftOut []Omission
	// Version changes whenever anything in the ledger may have.
	Version string

	byID        map[string]*Number
	differences []Difference
	streams     []*stream
	mappings    []Mapping
	fiscalStart time.Month
}

// At returns the number's value in a month.
func (n *Number) At(month book.Month, scenario book.Scenario) (Value, bool) {
	if n == nil {
		return Value{}, false
	}
	i, found := n.search(month, scenario)
	if !found {
		return Value{}, false
	}
	return n.Values[i], true
}

func (n *Number) search(month book.Month, scenario book.Scenario) (int, bool) {
	return slices.BinarySearchFunc(n.Values, Value{Month: month, Scenario: scenario}, inOrder)
}

func inOrder(a, b Value) int {
	return cmp.Or(cmp.Compare(a.Month, b.Month), cmp.Compare(a.Scenario, b.Scenario))
}

// set adds a value, or replaces that of its month and scenario.
func (n *Number) set(v Value) {
	if i, found := n.search(v.Month, v.Scenario); found {
		n.Values[i] = v
	} else {
		n.Values = slices.Insert(n.Values, i, v)
	}
}

// Latest returns the number's value in its latest complete actual month.
func (n *Number) Latest() (Value, bool) {
	if n == nil {
		return Value{}, false
	}
	for _, v := range slices.Backward(n.Values) {
		if v.Scenario == book.Actual && !v.Partial {
			return v, true
		}
	}
	return Value{}, false
}

// In returns the number's values in one scenario.
func (n *Number) In(scenario book.Scenario) []Value {
	if n == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(n.Values), func(v Value) bool { return v.Scenario != scenario })
}

// Get returns the number with an id, or nil. A nil Number has no values.
func (l *Ledger) Get(id string) *Number { return l.byID[id] }

// Find returns the number that an id or a name stands for, such as "runway" or "Rent & Lease", or nil.
func (l *Ledger) Find(name string) *Number {
	key := grid.Name(name)
	for _, id := range []string{key, otherNames[key], "line_" + lineName(name), "balance_" + lineName(name)} {
		if n := l.byID[id]; n != nil {
			return n
		}
	}
	for _, n := range l.Numbers {
		if grid.Name(n.Name) == key {
			return n
		}
	}
	return nil
}

// Like returns the numbers with a value whose names hold a text.
func (l *Ledger) Like(text string) []*Number {
	key := grid.Name(text)
	return slices.DeleteFunc(slices.Clone(l.Numbers), func(n *Number) bool {
		return len(n.Values) == 0 || !strings.Contains(grid.Name(strings.Join(n.Path, " ")+" "+n.Name), key)
	})
}

// Empty reports whether no number has a value.
func (l *Ledger) Empty() bool {
	return !slices.ContainsFunc(l.Numbers, func(n *Number) bool { return len(n.Values) > 0 })
}

// LatestMonth returns the latest complete month of the accounts or the bank, or else of billing, or 0.
func (l *Ledger) LatestMonth() (latest book.Month) {
	for _, id := range []string{book.Revenue, book.Cash, book.NetBurn} {
		v, _ := l.Get(id).Latest()
		latest = max(latest, v.Month)
	}
	v, _ := l.Get(book.MRR).Latest()
	return cmp.Or(latest, v.Month)
}

// Stale reports whether more than a month has passed since the end of the latest complete one.
func (l *Ledger) Stale(now time.Time) bool {
	latest := l.LatestMonth()
	return latest != 0 && book.MonthOf(now) > latest+1
}

// Refs names the versions that the value rests on.
func (v Value) Refs() []lineage.Ref {
	refs := make([]lineage.Ref, len(v.Files))
	for i, f := range v.Files {
		refs[i] = f.Ref()
	}
	return refs
}

// Source says in one line where the value is from.
func (v Value) Source() string {
	if v.CorrectedBy != "" {
		return v.origin() + ", corrected by " + v.CorrectedBy
	}
	return v.origin()
}

func (v Value) origin() string {
	const most = 3
	var names []string
	for _, f := range v.Files {
		names = collect.Distinct(names, f.Name)
	}
	switch {
	case len(v.Cells) == 1 && len(v.Inputs) == 0:
		return v.Cells[0].File.Name + ", " + v.Cells[0].Place
	case v.TypedBy != "":
		return "Typed by " + v.TypedBy
	case len(names) > most:
		return fmt.Sprintf("%s and %d more files", strings.Join(names[len(names)-most:], ", "), len(names)-most)
	case len(names) == 0:
		return cmp.Or(v.Formula, "Shared without its sources")
	}
	return strings.Join(names, ", ")
}

// Note joins the value's notes.
func (v Value) Note() string {
	return phrase.List(v.Notes, " ", func(note Note) string { return note.Text })
}

// restsOn adds files to those that the value is from.
func (v *Value) restsOn(files ...*File) {
	for _, f := range files {
		if !slices.Contains(v.Files, f) {
			v.Files = append(slices.Clip(v.Files), f)
			v.join(f.Label)
		}
	}
}

func (v *Value) join(label access.Label) {
	label.Tainted = false
	v.Label = v.Label.Join(label)
}

// uses makes another value an input of this one.
func (v *Value) uses(n *Number, input Value) {
	v.Inputs = append(v.Inputs, Input{ID: n.ID, Name: n.Name, Unit: n.Unit, Value: input})
	v.restsOn(input.Files...)
	v.join(input.Label)
	v.Partial = v.Partial || input.Partial
	v.Entity = cmp.Or(v.Entity, input.Entity)
}

func (v *Value) note(notes ...Note) {
	for _, note := range notes {
		if note.Text != "" && !slices.Contains(v.Notes, note) {
			v.Notes = append(slices.Clip(v.Notes), note)
		}
	}
}

// said returns a note that quotes no file.
func said(format string, args ...any) Note { return Note{Text: fmt.Sprintf(format, args...)} }

// saidOf returns a note that gives an amount of money, where its format has %s.
func saidOf(of string, amount float64, currency, format string) Note {
	amount = math.Round(amount*100) / 100
	return Note{Text: fmt.Sprintf(format, Format(amount, Money, currency)), Of: of, Amount: amount, Currency: currency}
}

func labelOf(files ...*File) (label access.Label) {
	for _, f := range files {
		label = label.Join(f.Label)
	}
	return label
}

// AllCells returns the value's cells and those of its inputs, each once.
func (v Value) AllCells() []Cell {
	cells := slices.Clone(v.Cells)
	type place struct {
		file *File
		name string
	}
	seen := map[place]bool{}
	for _, in := range v.Inputs {
		for _, cell := range in.AllCells() {
			if at := (place{cell.File, cell.Place}); !seen[at] {
				seen[at] = true
				cells = append(cells, cell)
			}
		}
	}
	return cells
}
