package ledger

import (
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/number/book"
)

// A Correction is a file as it reads with the values that people have given some of its cells.
type Correction struct {
	By      string // who made the latest
	At      time.Time
	Label   access.Label
	Content *book.Content
	// Unknown has the cells that rest on those values, and cannot be worked out again.
	Unknown map[string]bool
}

// Build works out the ledger, for a reader who may see all the books. See For.
// Its history is that of the files as they came, followed by what people's corrections have changed.
func Build(books Books) *Ledger {
	original := build(books)
	if !slices.ContainsFunc(books.Files, func(f File) bool { return f.Correction != nil }) {
		return original.Ledger
	}
	books.Files = slices.Clone(books.Files)
	for i := range books.Files {
		if f := &books.Files[i]; f.Correction != nil {
			f.Content, f.unknown, f.Label = f.Correction.Content, f.Correction.Unknown, f.Label.Join(f.Correction.Label)
		}
	}
	b := build(books)
	b.Restatements = original.Restatements
	for _, n := range b.Numbers {
		for i, now := range n.Values {
			old, had := original.Get(n.ID).At(now.Month, now.Scenario)
			if had && old.Amount != now.Amount {
				at := n.Values[i].markCorrected()
				b.restate(n, old, n.Values[i], at)
			}
		}
	}
	b.sortRestatements()
	return b.Ledger
}

// markCorrected says who has corrected the value's files, and returns when the last of them did.
func (v *Value) markCorrected() (at time.Time) {
	var names []string
	for _, f := range v.Files {
		if f.Correction == nil {
			continue
		}
		if !slices.Contains(names, f.Correction.By) {
			names = append(names, f.Correction.By)
		}
		if f.Correction.At.After(at) {
			at = f.Correction.At
		}
	}
	if len(names) > 0 {
		v.CorrectedBy = strings.Join(names, " and ")
		v.note(said("Corrected by %s. The file itself gives another value.", v.CorrectedBy))
	}
	return at
}

// isUnknown reports whether the value is read from a cell that a correction has made wrong.
func (v Value) isUnknown() bool {
	return slices.ContainsFunc(v.Cells, func(c Cell) bool { return c.File.unknown[c.Place] })
}

const unknownAfterCorrection = "A month is left out, since its file works it out from a value that has been corrected by hand. " +
	"Correct its cell too, type its value, or upload a corrected file."
