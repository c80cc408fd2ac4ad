package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/sync/feed"
)

// mostTriaged bounds the files of one run that are triaged, since each costs a model call.
const mostTriaged = 50

// A run is one reading of one source.
type run struct {
	*Service
	src     source
	feed    feed.Source
	keeper  people.Person
	label   access.Label
	isFirst bool

	records map[string]*record // by the file's id
	missing *missing
	outcome Outcome
}

func (s *Service) run(ctx context.Context, src source, isFirst bool) (Outcome, error) {
	keeper, err := s.keeper(ctx, src)
	if err != nil {
		return Outcome{}, err
	}
	r := &run{Service: s, src: src, keeper: keeper, label: src.label(keeper), isFirst: isFirst}
	r.records, err = s.recordsOf(ctx, src.name)
	if err != nil {
		return Outcome{}, err
	}
	// A restriction must take hold even if the source cannot be reached.
	if err := r.followLabel(ctx); err != nil {
		return Outcome{}, err
	}
	readErr := r.readAll(ctx)
	booksErr := r.keepBooks(ctx)
	for _, rec := range r.records {
		if rec.document != 0 && !rec.gone {
			r.outcome.Files++
		}
	}
	return r.outcome, cmp.Or(readErr, booksErr)
}

func (r *run) followLabel(ctx context.Context) error {
	for _, rec := range r.records {
		if rec.document == 0 || rec.label == r.label {
			continue
		}
		was := rec.label
		rec.label = r.label
		err := r.DB.Write(ctx, func(tx *db.Tx) error {
			if err := r.Documents.FollowLabel(ctx, tx, rec.document, was, r.label); err != nil {
				return err
			}
			return rec.save(ctx, tx, r.src.name)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) readAll(ctx context.Context) error {
	open, err := r.opener(r.src)
	if err != nil {
		return err
	}
	r.feed, err = open(r.setupOf(r.src, r.Memo(r.src.name)))
	if err != nil {
		return err
	}
	listing, err := r.feed.List(ctx)
	if err != nil {
		return err
	}
	r.outcome.Notes = listing.Notes
	for _, folder := range listing.Unlisted {
		r.outcome.skip(folder.Path+"/", folder.Skipped)
	}
	r.missing = missingFrom(listing, r.records)
	if len(listing.Files) == 0 && len(r.missing.present()) > 0 {
		return fault.Unavailable("It listed no files at all, so none was marked as gone. " +
			"Check that it is still connected and shared. If it is meant to be empty, remove the source.")
	}
	// The oldest goes first, since of two files for one month the books take the later to arrive.
	slices.SortStableFunc(listing.Files, func(a, b feed.File) int { return a.Modified.Compare(b.Modified) })
	for _, f := range listing.Files {
		if err := r.take(ctx, f); err != nil {
			return err
		}
	}
	if untriaged := r.outcome.Added + r.outcome.Changed - mostTriaged; untriaged > 0 && !r.isFirst {
		note := fmt.Sprintf("So many files arrived at once that %d were stored without a look for alerts.", untriaged)
		r.outcome.Notes = append(r.outcome.Notes, note)
	}
	return r.markGone(ctx)
}

// take brings one listed file up to date. It reads only one that is new or has changed.
func (r *run) take(ctx context.Context, f feed.File) error {
	if f.Skipped != "" {
		r.outcome.skip(f.Path, f.Skipped)
		return nil
	}
	rec := r.records[f.ID]
	if rec == nil || rec.gone || rec.stamp != f.Stamp || rec.path != f.Path {
		err := r.read(ctx, f)
		skip, isSkip := errors.AsType[feed.Skip](err)
		if isSkip {
			return r.leaveOut(ctx, f, skip)
		}
		if err != nil {
			return err
		}
		rec = r.records[f.ID]
	}
	switch {
	case rec.skipped != "":
		r.outcome.skip(f.Path, rec.skipped)
	case rec.document == 0:
		r.outcome.skip(f.Path, "Its document was deleted in Cabinet, or joined to another. It comes back if the file changes.")
	}
	return nil
}

// leaveOut notes why a file cannot be stored. Its document, if it has one, stays as it was.
func (r *run) leaveOut(ctx context.Context, f feed.File, skip feed.Skip) error {
	r.outcome.skip(f.Path, skip.Reason)
	if skip.Again {
		return nil
	}
	rec := cmp.Or(r.records[f.ID], &record{id: f.ID, label: r.label})
	rec.path, rec.stamp, rec.skipped, rec.gone = f.Path, f.Stamp, skip.Reason, false
	return r.save(ctx, rec)
}

func (r *run) save(ctx context.Context, rec *record) error {
	r.records[rec.id] = rec
	return r.DB.Write(ctx, func(tx *db.Tx) error { return rec.save(ctx, tx, r.src.name) })
}

func (r *run) read(ctx context.Context, f feed.File) error {
	data, err := r.contentOf(ctx, f)
	if err != nil {
		return err
	}
	digest := feed.Digest(data)
	was := r.records[f.ID]
	if was == nil {
		was = r.missing.renamedTo(f, digest)
	}
	rec := *cmp.Or(was, &record{label: r.label})
	isSame := rec.digest == digest
	needsNothing := isSame && (rec.document == 0 || rec.path == f.Path && !rec.gone && rec.skipped == "")
	if !needsNothing && (rec.path != f.Path || rec.document == 0 || rec.name == "") {
		if err := r.name(ctx, &rec, f.Path, data); err != nil {
			return err
		}
	}
	rec.id, rec.trace, rec.path, rec.stamp, rec.digest = f.ID, f.Trace, f.Path, f.Stamp, digest
	rec.gone, rec.skipped = false, ""
	if needsNothing {
		err = r.save(ctx, &rec)
	} else {
		err = r.store(ctx, f, &rec, data)
	}
	if err == nil && was != nil && was.id != f.ID {
		r.missing.found(was)
		delete(r.records, was.id)
	}
	return err
}

// contentOf uses the stored copy of a file that has only moved, since a second export would differ in its bytes.
func (r *run) contentOf(ctx context.Context, f feed.File) ([]byte, error) {
	rec := r.records[f.ID]
	if rec != nil && rec.stamp == f.Stamp && rec.skipped == "" {
		d, err := r.Documents.ByID(ctx, r.keeper.Clearance(), rec.document)
		if err == nil && d.Version == rec.version {
			return r.Documents.WithHidden(ctx, r.keeper.Clearance(), d)
		}
	}
	r.outcome.Read++
	return r.feed.Read(ctx, f)
}

// store makes the file its document's current version, and saves the record with it.
func (r *run) store(ctx context.Context, f feed.File, rec *record, data []byte) error {
	if r.isFirst || f.Made || r.outcome.Added+r.outcome.Changed >= mostTriaged {
		ctx = r.Quietly(ctx)
	}
	before := *rec
	err := r.Documents.Mirror(ctx, document.Mirrored{
		ID:    rec.document,
		Name:  rec.name,
		Data:  data,
		Label: r.label.Join(access.Label{Tainted: f.Outside}),
		Stored: func(tx *db.Tx, d document.Document) error {
			rec.document, rec.version, rec.label = d.ID, d.Version, r.label
			return rec.save(ctx, tx, r.src.name)
		},
	})
	if reason, isFault := fault.Message(err); isFault {
		return feed.Skip{Reason: reason, Again: !errors.Is(err, fault.ErrInvalid) && !errors.Is(err, fault.ErrTooLarge)}
	}
	if err != nil {
		return err
	}
	earlier := r.records[rec.id]
	r.records[rec.id] = rec
	switch {
	case before.version == 0 || before.document != rec.document || earlier != nil && earlier.gone:
		r.outcome.Added++
	case before.version != rec.version:
		r.outcome.Changed++
	default:
		r.outcome.Renamed++
	}
	return nil
}

func (r *run) markGone(ctx context.Context) error {
	for _, rec := range r.missing.present() {
		rec.gone = true
		err := r.DB.Write(ctx, func(tx *db.Tx) error {
			if err := r.Documents.MarkGone(ctx, tx, rec.document, rec.version); err != nil {
				return err
			}
			return rec.save(ctx, tx, r.src.name)
		})
		if err != nil {
			return err
		}
		r.outcome.Gone++
	}
	return nil
}
