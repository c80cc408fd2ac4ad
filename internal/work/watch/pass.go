package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/work/watch/revise"
)

// A pass works figures out again. It remembers what it has read, and so must not outlast one request or one set of changes.
type pass struct {
	*Service
	// recent are the documents that may have restated others, beside the latest spreadsheets.
	recent []int64
	// outdated are the versions that the changes may have overruled.
	outdated []document.Document
	// reported are the records that have a finding.
	reported map[lineage.Ref]bool
	// turns are the answers that were read ahead.
	turns   map[int64]conversation.Turn
	views   map[access.Clearance]*view
	readers map[access.Label]access.Clearance
}

// A view is what one clearance sees during a pass.
type view struct {
	*pass
	clearance   access.Clearance
	sources     map[string]source.Source
	versions    map[int64][]document.Document // of each document, the newest first
	libraries   map[int64]*library
	outcomes    map[string]outcome
	reruns      map[string]rerun
	differences map[[2]lineage.Ref]revise.Difference
	scenarios   map[int64][]rerunScenario // by their document

	spreadsheets []document.Document // the newest first; nil until they are needed
	cells        table.Corrections
	books        *ledger.Ledger
}

func (s *Service) newPass(ctx context.Context) (*pass, error) {
	p := &pass{Service: s, views: map[access.Clearance]*view{}, readers: map[access.Label]access.Clearance{}}
	// A file that has corrected a figure must stay in sight, or the old value would seem to hold again.
	lists, err := db.All(ctx, s.DB, func(row db.Row) (files []lineage.Ref, err error) {
		err = row.Scan(db.JSON(&files))
		return files, err
	}, `SELECT DISTINCT files FROM findings`)
	p.recent = collect.Distinct(nil, lineage.Document.Numbers(slices.Concat(lists...))...)
	return p, err
}

func (p *pass) viewOf(ctx context.Context, c access.Clearance) (*view, error) {
	if v := p.views[c]; v != nil {
		return v, nil
	}
	cells, err := p.Cells(ctx, c)
	if err != nil {
		return nil, err
	}
	p.views[c] = &view{
		pass: p, clearance: c, cells: cells,
		sources:     map[string]source.Source{},
		versions:    map[int64][]document.Document{},
		libraries:   map[int64]*library{},
		outcomes:    map[string]outcome{},
		reruns:      map[string]rerun{},
		differences: map[[2]lineage.Ref]revise.Difference{},
		scenarios:   map[int64][]rerunScenario{},
	}
	return p.views[c], nil
}

// viewFor returns the view of the best-informed reader of something.
func (p *pass) viewFor(ctx context.Context, label access.Label) (*view, error) {
	c, known := p.readers[label]
	if !known {
		var err error
		if c, err = p.readerOf(ctx, label); err != nil {
			return nil, err
		}
		p.readers[label] = c
	}
	return p.viewOf(ctx, c)
}

// findAll records what has become of every figure that the changes may touch.
func (s *Service) findAll(ctx context.Context, correction int64, changes []pending) error {
	p, err := s.newPass(ctx)
	if err != nil {
		return err
	}
	refs, err := p.candidates(ctx, changes)
	if err != nil {
		return err
	}
	holders, err := db.All(ctx, s.DB, db.Column[lineage.Ref], `SELECT DISTINCT holder FROM findings`)
	if err != nil {
		return err
	}
	p.reported = map[lineage.Ref]bool{}
	for _, ref := range holders {
		p.reported[ref] = true
	}
	var failures error
	var found []finding
	for i, ref := range refs {
		if i%recordsAtOnce == 0 {
			if err := p.readAhead(ctx, refs[i:min(i+recordsAtOnce, len(refs))]); err != nil {
				return err
			}
		}
		more, err := p.assess(ctx, ref)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			failures = errors.Join(failures, fmt.Errorf("work %s out again: %w", ref, err))
		}
		found = append(found, more...)
	}
	err = s.Lineage.Batches(ctx, len(found), func(tx *db.Tx, i int) error {
		found[i].correction = correction
		return s.keep(ctx, tx, found[i])
	})
	return errors.Join(failures, err)
}

// recordsAtOnce is how many records are read ahead together.
const recordsAtOnce = 100

// readAhead loads the answers among some records with one query, since a file can have thousands.
func (p *pass) readAhead(ctx context.Context, refs []lineage.Ref) error {
	turns, err := p.Conversations.LoadTurns(ctx, p.DB, lineage.Answer.Numbers(refs))
	p.turns = map[int64]conversation.Turn{}
	for _, t := range turns {
		p.turns[t.ID] = t
	}
	return err
}

// candidates returns the records that may hold a figure which the changes touch.
func (p *pass) candidates(ctx context.Context, changes []pending) ([]lineage.Ref, error) {
	for _, change := range changes {
		if change.version.Kind == lineage.Document {
			p.recent = collect.Distinct(p.recent, change.version.Number())
		}
	}
	var origins []lineage.Ref
	for _, change := range changes {
		if change.version.Kind != lineage.Document {
			continue
		}
		more, err := p.outdatedBy(ctx, change)
		if err != nil {
			return nil, err
		}
		origins = collect.Distinct(origins, more...)
	}
	if slices.ContainsFunc(changes, func(change pending) bool { return change.version.Kind == "" }) {
		for _, kind := range []source.Kind{source.Books, source.Chart} {
			readings, err := p.Sources.OfKind(ctx, kind)
			if err != nil {
				return nil, err
			}
			origins = append(origins, readings...)
		}
		workbooks, err := p.Scenarios.Supplied(ctx)
		if err != nil {
			return nil, err
		}
		origins = append(origins, workbooks...)
	}
	if len(origins) == 0 {
		return nil, nil
	}
	refs, err := p.Lineage.Users(ctx, origins...)
	if err != nil {
		return nil, err
	}
	// A decision that a person typed has no edges, and may still quote a figure.
	decisions, err := p.Memory.DecisionIDs(ctx)
	refs = append(refs, lineage.Memory.Refs(decisions)...)
	slices.SortFunc(refs, func(a, b lineage.Ref) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
	return slices.Compact(refs), err
}

// outdatedBy returns the versions whose figures a change to a document may have altered.
func (p *pass) outdatedBy(ctx context.Context, change pending) ([]lineage.Ref, error) {
	v, err := p.viewFor(ctx, change.label)
	if err != nil {
		return nil, err
	}
	overruled, err := v.overruledBy(ctx, change.version)
	var refs []lineage.Ref
	for _, d := range overruled {
		refs = append(refs, d.Ref())
		if !slices.ContainsFunc(p.outdated, func(other document.Document) bool { return other.Ref() == d.Ref() }) {
			p.outdated = append(p.outdated, d)
		}
	}
	return refs, err
}

// assess returns a finding for each text of a record that has an old figure, or had one.
func (p *pass) assess(ctx context.Context, ref lineage.Ref) ([]finding, error) {
	holders, err := p.holders(ctx, ref)
	if err != nil {
		return nil, fault.UnlessGone(err)
	}
	var found []finding
	for _, h := range holders {
		if h.view == nil || len(h.figures) == 0 && !strings.Contains(h.text, "](chart:") {
			continue
		}
		f, err := h.view.reassess(ctx, h)
		if err != nil {
			return found, err
		}
		if len(f.figures) == 0 && !p.reported[f.holder] {
			continue
		} else if len(f.figures) == 0 {
			earlier, err := latestFinding(ctx, p.DB, `TRUE`, f.holder, f.version)
			if err != nil {
				return found, err
			} else if len(earlier.figures) == 0 {
				continue
			}
		}
		found = append(found, f)
	}
	return found, nil
}

// reassess compares each figure of a text with what it would be now.
func (v *view) reassess(ctx context.Context, h holder) (finding, error) {
	found := finding{holder: h.ref, version: h.version, label: anyColleague, files: []lineage.Ref{}}
	text := revise.Text{Words: h.text}
	for _, f := range h.figures {
		isChart := f.End <= len(h.text) && f.End > 0 && strings.HasPrefix(h.text[f.End:], "](chart:")
		if f.Fact == nil || f.Status == figure.Untraced || isChart {
			continue
		}
		now, err := v.recompute(ctx, *f.Fact)
		if err != nil {
			return found, err
		}
		if now.stands(*f.Fact) || text.KnowsItIsOld(f) {
			continue
		}
		old := OldFigure{Text: f.Text, Start: f.Start, End: f.End, Problem: now.problem, Changes: now.changes, fact: now.fact}
		if now.problem == "" {
			old.Now = text.Reword(f, now.fact.Value)
		}
		if old.Now == f.Text {
			continue // it rounds to the same
		}
		// A text that was written after the change was marked then, and is no news.
		old.wasMarked = f.Status == figure.Stale && (f.Instead == nil && now.problem != "" ||
			f.Instead != nil && slices.ContainsFunc(now.changes, func(c Change) bool { return c.New == f.Instead.Value }))
		found.add(old, now)
	}
	err := v.reassessCharts(ctx, h.text, &found)
	return found, err
}
