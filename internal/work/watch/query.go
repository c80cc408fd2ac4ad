package watch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/work/watch/revise"
)

// mostCompared is how many facts of two files are compared to see whether a query needs running again.
const mostCompared = 20_000

// A rerun is what a query gives on the files that have replaced those that it read.
type rerun struct {
	result source.Source
	label  access.Label // of all that it read
	failed bool
}

// A replacement is a file that has taken the place of one that a query read.
type replacement struct {
	document.Document
	// otherPeriods says that it is known to cover other periods than the file that was read.
	otherPeriods bool
}

// inQuery returns what has become of a value that a query computed.
func (v *view) inQuery(ctx context.Context, query source.Source, f source.Fact) (outcome, error) {
	o, inputs, err := v.inputsOf(ctx, f)
	if err != nil {
		return o, err
	}
	edges, err := v.Lineage.Inputs(ctx, v.DB, lineage.Source.Ref(query.ID))
	if err != nil {
		return o, err
	}
	instead := map[int64]document.Document{}
	var by cause
	var former []lineage.Ref
	otherPeriods := false
	for _, edge := range edges {
		if edge.Ref.Kind == valueKind && by.name == "" && !slices.Contains(v.cells.Refs(), edge.Ref) {
			by.name = "a correction was taken back"
		}
		if edge.Ref.Kind != lineage.Document {
			continue
		}
		now, err := v.replacementOf(ctx, edge.Ref, f.Period)
		if err != nil || now.ID == 0 {
			return outcome{fact: f}, err
		}
		instead[edge.Ref.Number()] = now.Document
		if now.Ref() != edge.Ref {
			by = cause{now.Name, append(by.refs, now.Ref()), by.label.Join(now.Label)}
			former = append(former, edge.Ref)
			otherPeriods = otherPeriods || now.otherPeriods
		}
		if cells := v.cells.In(now.Ref()); len(cells) > 0 {
			by = cause{"corrected by " + cells[len(cells)-1].By, collect.Distinct(by.refs, cells.Refs()...), by.label.Join(cells.Label())}
		}
	}
	typed := slices.DeleteFunc(inputs, func(in revise.Input) bool { return in.Typed == "" || in.Now == in.Value })
	if by.name == "" && len(typed) == 0 && o.problem == "" {
		return outcome{fact: f}, nil
	}
	sql, isRetyped := revise.SQL(f.Formula, typed)
	again, err := v.rerun(ctx, sql, instead)
	if err != nil {
		return o, err
	}
	value, isFound := revise.Result(f, query.Working(), again.result.Working())
	problem := ""
	switch {
	case again.failed || !isRetyped || !isFound:
		problem = "its file has changed, and its query no longer gives it"
	case value == f.Value:
		return outcome{fact: f}, nil
	case otherPeriods && f.Period == "":
		problem = "its file has changed, and now covers other periods"
	}
	now := o.fact
	now.Value, now.Source = value, ""
	by.label = by.label.Join(again.label)
	own := replaced(f, now, by)
	if problem != "" {
		own = lost(f, problem, by)
	}
	own.former = former
	if len(o.changes) > 0 {
		own.changes = nil // the cells that it was computed from say better what changed
	}
	o.problem = ""
	own.include(o)
	return own, nil
}

// replacementOf returns the version on which to run a query that read one. That is the
// same version unless a later file restates the period, and none if the reader may not see it.
func (v *view) replacementOf(ctx context.Context, read lineage.Ref, period string) (replacement, error) {
	l, err := v.libraryOf(ctx, read.Number())
	if err != nil {
		return replacement{}, err
	}
	versions := v.versions[read.Number()]
	i := slices.IndexFunc(versions, func(d document.Document) bool { return d.Version == read.Version })
	if i < 0 {
		return replacement{}, nil
	}
	old := versions[i]
	_, isOldRead := l.read[read]
	_, isLatestRead := l.read[versions[0].Ref()]
	if !isOldRead || !isLatestRead {
		return replacement{Document: versions[0]}, nil
	}
	for _, winner := range l.Overruling(old.Origin(), old.Version) {
		later := l.documentOf(winner.Origin, winner.Version)
		difference, err := v.compare(ctx, old, later)
		switch {
		case err != nil:
			return replacement{}, err
		case difference.Drops(period) || difference.Apart():
			continue
		case difference.Any():
			return replacement{later, !difference.SamePeriods()}, nil
		case period != "" || difference.SamePeriods():
			return replacement{Document: old}, nil
		}
	}
	return replacement{Document: old}, nil
}

func (v *view) compare(ctx context.Context, old, later document.Document) (revise.Difference, error) {
	key := [2]lineage.Ref{old.Ref(), later.Ref()}
	if known, ok := v.differences[key]; ok {
		return known, nil
	}
	before, beforeErr := v.Tables.Facts(ctx, v.clearance, old, mostCompared)
	after, err := v.Tables.Facts(ctx, v.clearance, later, mostCompared)
	if err := errors.Join(beforeErr, err); err != nil {
		return revise.Difference{}, err
	}
	v.differences[key] = revise.Compare(before, after)
	return v.differences[key], nil
}

func (v *view) rerun(ctx context.Context, sql string, instead map[int64]document.Document) (rerun, error) {
	var key strings.Builder
	key.WriteString(sql)
	for _, id := range slices.Sorted(maps.Keys(instead)) {
		key.WriteString("\n" + instead[id].Ref().String())
	}
	if known, ok := v.reruns[key.String()]; ok {
		return known, nil
	}
	result, err := v.Tables.QueryOn(ctx, v.clearance, sql, instead)
	if _, isFault := fault.Message(err); err != nil && !isFault || ctx.Err() != nil {
		return rerun{}, cmp.Or(ctx.Err(), err)
	}
	again := rerun{failed: err != nil || len(result.Sources) == 0}
	for i, src := range result.Sources {
		if i == 0 {
			again.result = src
		}
		again.label = again.label.Join(src.Label)
	}
	v.reruns[key.String()] = again
	return again, nil
}
