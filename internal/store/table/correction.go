package table

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A Correction is a cell that is read otherwise than its file has it: a person has given it
// another value, or the file works it out from such a cell.
type Correction struct {
	Was source.Fact
	// Now is in the terms of Was.Value. It is empty if the cell cannot be worked out again.
	Now string
	// Entry is what to type into a workbook for it. Only a cell that a person gave has one.
	Entry string

	By    string
	At    time.Time
	Ref   lineage.Ref // of the person's word
	Label access.Label
}

// Corrections are those of any number of files, the oldest first.
type Corrections []Correction

// In returns those of one version.
func (all Corrections) In(version lineage.Ref) (own Corrections) {
	origin := version.At(0).String()
	for _, c := range all {
		if c.Was.Origin == origin && c.Was.Version == version.Version {
			own = append(own, c)
		}
	}
	return own
}

// Key is the same for two lists only if they give the same cells the same values, for the same readers.
func (all Corrections) Key() string {
	if len(all) == 0 {
		return ""
	}
	digest := sha256.New()
	for _, c := range all {
		fmt.Fprintln(digest, c.Ref, c.Was.Origin, c.Was.Version, c.Was.Place, c.Now, c.Label)
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// Label returns who may know of them all.
func (all Corrections) Label() (label access.Label) {
	for _, c := range all {
		label = label.Join(c.Label)
	}
	return label
}

// Refs names the people's words behind them.
func (all Corrections) Refs() (refs []lineage.Ref) {
	for _, c := range all {
		if !slices.Contains(refs, c.Ref) {
			refs = append(refs, c.Ref)
		}
	}
	return refs
}

// Apply writes the corrections of one version into its sheets. A cell that cannot be worked out again is emptied.
func (all Corrections) Apply(sheets []extract.Sheet) {
	for _, c := range all {
		column, row, err := excelize.CellNameToCoordinates(c.Was.Place[strings.LastIndex(c.Was.Place, "!")+1:])
		if err != nil {
			continue // it stands in running text
		}
		at := extract.Range{Top: row - 1, Bottom: row - 1, Left: column - 1, Right: column - 1}
		for i := range sheets {
			cells := sheets[i].Row(at.Top, nil)
			if at.Left < len(cells) && sheets[i].Place(at) == c.Was.Place {
				cells[at.Left] = c.rewrite(cells[at.Left])
				sheets[i].SetRow(at.Top, cells)
			}
		}
	}
}

// rewrite gives a cell its new value as a workbook stores one, so that the file's decimal mark does not matter.
func (c Correction) rewrite(cell extract.Cell) extract.Cell {
	now, err := decimal.NewFromString(c.Now)
	if err != nil { // a date, or nothing
		return extract.Cell{Text: c.Now}
	}
	shown, _ := quantity.ParseAmount(cell.Text)
	stored, err := strconv.ParseFloat(cell.Value, 64)
	if err != nil {
		stored, cell.Scale = shown.Float(), uint8(shown.Scale)
	}
	shift := Shift(c.Was, stored)
	cell.Kind, cell.Value = extract.Number, now.Shift(shift).String()
	cell.Text = string(shown.Currency) + cell.Value + string(shown.Unit)
	if c.Was.Unit == "%" && shift != 0 {
		cell.Kind, cell.Text = extract.Percent, c.Now+"%"
	}
	return cell
}

// Shift returns the power of ten that turns a fact's value into the number that its cell stores.
// That is -3 in a table of thousands, unless the cell stores all of it and only shows thousands.
func Shift(f source.Fact, stored float64) int32 {
	value, _ := strconv.ParseFloat(f.Value, 64)
	switch {
	case value != 0 && math.Abs(stored/value-1) < 1e-9:
		return 0
	case f.Unit == "%":
		return -2
	}
	return int32(-f.Scale)
}

// note tells a reader of a query's result which of the cells are not as the file has them.
func (all Corrections) note() string {
	const most = 8
	var cells []string
	for _, c := range all[:min(len(all), most)] {
		cells = append(cells, c.Was.Place+" is "+cmp.Or(c.Now, "unknown, and NULL"))
	}
	if len(all) > most {
		cells = append(cells, "and more")
	}
	return fmt.Sprintf("%s is read as corrected by %s: %s.", all[0].Was.Document, all[len(all)-1].By, strings.Join(cells, "; "))
}
