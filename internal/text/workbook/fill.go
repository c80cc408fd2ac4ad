package workbook

import (
	"context"
	"maps"
	"slices"
	"time"
)

// A Filled cell is a formula's that was saved without its result.
type Filled struct {
	At      Address
	Sheet   string // its name
	Style   int    // the index of its format in the file's styles
	Value   Value
	Formula string // without "="; only where there is a Cause
	Cause   string // why it has no Value: what is wrong with it, or with a cell that it depends on
}

// Fill works out the formulas of an XLSX file that have no saved result, or a placeholder zero.
// The results that were saved stand. today is used if the file does not say when it was saved.
func Fill(ctx context.Context, cacheDir string, data []byte, today time.Time) ([]Filled, error) {
	answer, err := askOnce(ctx, question{CacheDir: cacheDir, Fill: &file{Data: data, Today: today}})
	return answer.Filled, err
}

func fill(cacheDir string, from file) ([]Filled, error) {
	b, err := readBook(from.Data)
	if err != nil {
		return nil, err
	}
	var unsaved []*cell
	for _, anchor := range b.formulaCells {
		if anchor.value.Kind == Empty {
			unsaved = append(unsaved, anchor)
			continue
		}
		for c := range b.cellsIn(anchor.fills()) {
			c.formula, c.anchor = nil, nil
		}
	}
	b.formulaCells = unsaved
	m, err := loadModel(cacheDir, b, from.Today)
	if err != nil {
		return nil, err
	}
	defer m.close()
	places := maps.Clone(m.baseline.results)
	for at := range m.baseline.doubts {
		places[at] = Value{}
	}
	var filled []Filled
	for _, at := range slices.SortedFunc(maps.Keys(places), compareAddresses) {
		f := Filled{At: at, Sheet: b.sheets[at.Sheet].name, Value: places[at]}
		if doubt := m.baseline.doubts[at]; doubt != nil {
			f.Cause = b.cellName(doubt.at) + " " + doubt.reason + "."
		}
		if c := b.cell(at); c != nil {
			f.Style = c.style
			if f.Cause != "" && c.formula != nil {
				f.Formula = c.formula.at(at).String()
			}
		}
		filled = append(filled, f)
	}
	return filled, nil
}
