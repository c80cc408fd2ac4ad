package number

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// This file has the books read the cells that people have corrected. What is stored of a file stays as the file has it.

// withCorrections reads again each file that has a corrected cell, unless it was last read with the same.
func (s *Store) withCorrections(ctx context.Context, files []ledger.File, all table.Corrections) error {
	inUse := map[string]*book.Content{}
	for i, f := range files {
		cells := all.In(f.Ref())
		if len(cells) == 0 {
			continue
		}
		latest := slices.MaxFunc(cells, func(a, b table.Correction) int { return a.At.Compare(b.At) })
		correction := &ledger.Correction{By: latest.By, At: latest.At, Label: cells.Label(), Unknown: map[string]bool{}}
		var known table.Corrections
		for _, cell := range cells {
			if cell.Now == "" {
				correction.Unknown[cell.Was.Place] = true
			} else {
				known = append(known, cell)
			}
		}
		key := known.Key()
		if s.corrected[key] == nil {
			content, err := s.readCorrected(ctx, f, known)
			if err != nil && !errors.Is(err, fault.ErrNotFound) { // unless it has just been deleted
				return err
			}
			s.corrected[key] = &content
		}
		correction.Content, inUse[key] = s.corrected[key], s.corrected[key]
		files[i].Correction = correction
	}
	s.corrected = inUse
	return nil
}

func (s *Store) readCorrected(ctx context.Context, f ledger.File, cells table.Corrections) (book.Content, error) {
	c := readerOf(f.Label)
	d, err := s.Documents.Version(ctx, c, f.ID, f.Version)
	if err != nil {
		return book.Content{}, err
	}
	return s.read(ctx, c, d, cells...)
}

// SameBooks returns the ids of the versions in the books that cover a period and have
// the role, kind and entity of a document. There are none if the document is not books.
func (s *Store) SameBooks(ctx context.Context, c access.Clearance, id int64, period string) (versionIDs []int64, err error) {
	files, err := s.files(ctx, c)
	p, _ := quantity.ParsePeriod(period)
	for _, f := range files {
		covers := p.Dated() && book.MonthOf(p.From.Time()) <= f.Summary.Last && book.MonthOf(p.To.Time()) >= f.Summary.First
		continues := func(own ledger.File) bool {
			isSameEntity := book.SameEntity(cmp.Or(own.Entity, own.Summary.Entity), cmp.Or(f.Entity, f.Summary.Entity))
			return own.ID == id && own.Role == f.Role && isSameEntity && f.Summary.Continues(own.Summary)
		}
		if (covers || !p.Dated() && f.ID == id) && slices.ContainsFunc(files, continues) {
			versionIDs = append(versionIDs, f.Key)
		}
	}
	return versionIDs, err
}

// MayCorrect refuses anyone who may not change a document's values because it is books.
func (s *Store) MayCorrect(ctx context.Context, c access.Clearance, id int64) error {
	_, marked, err := lastMarked(ctx, s.DB, id, math.MaxInt64)
	if err != nil || !marked {
		return err
	}
	return MayKeep(c)
}
