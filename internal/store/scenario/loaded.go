package scenario

import (
	"context"
	"crypto/sha256"
	"regexp"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/workbook"
)

const (
	// mostLoaded workbooks stay in their helpers, for keepLoaded after the last question. Two let versions be compared.
	mostLoaded = 2
	keepLoaded = 5 * time.Minute
)

// loadedWorkbooks are used by whoever holds the turn, so that memory does not grow with the number of askers.
type loadedWorkbooks struct {
	turn  chan struct{}
	books []loadedWorkbook // the last used comes last
	idle  clockwork.Timer
}

type loadedWorkbook struct {
	digest [sha256.Size]byte
	*workbook.Session
}

// use asks something of a workbook that the clearance may have, and loads it first if need be.
func use[T any](
	ctx context.Context, s *Store, c access.Clearance, d document.Document, ask func(*workbook.Session) (T, error),
) (answer T, err error) {
	if d.Format != "xlsx" {
		return answer, fault.Invalid("Only an .xlsx workbook can be recalculated, and %s is not one. "+
			"If it has formulas, save it as .xlsx and upload that.", d.Name)
	}
	data, err := s.Documents.Original(ctx, c, d)
	if err != nil {
		return answer, err
	}
	l := &s.loaded
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return answer, ctx.Err()
	}
	if l.idle != nil {
		l.idle.Stop()
	}
	defer func() { l.idle = s.Clock.AfterFunc(keepLoaded, s.Unload) }()

	book := loadedWorkbook{digest: sha256.Sum256(data)}
	if index := slices.IndexFunc(l.books, func(b loadedWorkbook) bool { return b.digest == book.digest }); index >= 0 {
		book = l.books[index]
		l.books = slices.Delete(l.books, index, index+1)
	} else {
		l.trim(mostLoaded - 1)
		book.Session, err = workbook.Open(ctx, s.CacheDir, data, d.Date)
		if err != nil {
			return answer, err
		}
	}
	answer, err = ask(book.Session)
	if !book.Closed() {
		l.books = append(l.books, book)
	}
	return answer, err
}

func (l *loadedWorkbooks) trim(count int) {
	for len(l.books) > count {
		l.books[0].Close()
		l.books = l.books[1:]
	}
}

// Unload ends the helpers that hold workbooks. The next question starts one again.
func (s *Store) Unload() {
	s.loaded.turn <- struct{}{}
	defer func() { <-s.loaded.turn }()
	s.loaded.trim(0)
}

// Look shows a workbook in words; see workbook.Session.Look.
func (s *Store) Look(
	ctx context.Context,
	c access.Clearance,
	d document.Document,
	cells string,
) (workbook.View, error) {
	return use(ctx, s, c, d, func(book *workbook.Session) (workbook.View, error) { return book.Look(ctx, cells) })
}

// Outline lists a workbook's inputs and its faults.
func (s *Store) Outline(ctx context.Context, c access.Clearance, d document.Document) (workbook.Outline, error) {
	return use(ctx, s, c, d, func(book *workbook.Session) (workbook.Outline, error) { return book.Outline(ctx) })
}

// Workbooks returns the XLSX documents that the clearance may have, the newest first.
func (s *Store) Workbooks(ctx context.Context, c access.Clearance) ([]document.Document, error) {
	all, err := s.Documents.OfFormat(ctx, c, "xlsx")
	all = slices.DeleteFunc(all, func(d document.Document) bool { return !c.Sees(d.HiddenLabel()) })
	slices.SortStableFunc(all, func(a, b document.Document) int { return b.Date.Compare(a.Date) })
	return all, err
}

var modelName = regexp.MustCompile(`(?i)model|forecast|projection|budget|plan`)

// Model returns the workbook that is likeliest to be the company's financial model. Among the newest
// that have formulas it prefers one that is named like a model, and then the one with the most.
func (s *Store) Model(ctx context.Context, c access.Clearance) (document.Document, error) {
	const newest, largest = 40, 10 << 20
	all, err := s.Workbooks(ctx, c)
	if err != nil {
		return document.Document{}, err
	}
	var best document.Document
	most := 0
	for _, d := range all[:min(len(all), newest)] {
		if d.Size > largest {
			continue
		}
		data, err := s.Documents.Original(ctx, c, d)
		if err != nil {
			return document.Document{}, err
		}
		count := workbook.CountFormulas(data)
		if count > 0 && modelName.MatchString(d.Name) {
			count += workbook.MaxFormulas
		}
		if count > most {
			best, most = d, count
		}
	}
	if most == 0 {
		return best, fault.NotFound(
			"No workbook with formulas is on file. Upload the financial model as an .xlsx file.",
		)
	}
	return best, nil
}
