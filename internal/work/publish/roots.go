package publish

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/lineage"
)

// roots are the records that a document's evidence is made from.
type roots struct {
	// behind has, for each source that the document uses, that source and all that it was read or computed from.
	behind map[int64][]lineage.Ref
	// labels has the present label of each of those, and of each version of a document that a fact names.
	labels  map[lineage.Ref]access.Label
	deleted []lineage.Ref
}

// rootsOf follows a document's sources back to the files and notes that they are from.
func (s *Service) rootsOf(ctx context.Context, doc Document) (r roots, err error) {
	r = roots{behind: map[int64][]lineage.Ref{}, labels: map[lineage.Ref]access.Label{}}
	inputs := map[lineage.Ref][]lineage.Input{}
	for _, id := range doc.Report.Used() {
		found := []lineage.Ref{lineage.Source.Ref(id)}
		for next := 0; next < len(found); next++ {
			ref := found[next]
			if _, known := inputs[ref]; !known && ref.Kind != lineage.Document {
				if inputs[ref], err = s.Lineage.Inputs(ctx, s.DB, ref); err != nil {
					return r, err
				}
			}
			for _, in := range inputs[ref] {
				// A result belongs to the conversation that it was made in, but holds nothing of it.
				if in.Used && in.Ref.Kind != lineage.Conversation && !slices.Contains(found, in.Ref) {
					found = append(found, in.Ref)
				}
			}
			r.labels[ref] = access.Label{}
		}
		r.behind[id] = found
	}
	for fact := range doc.Report.Facts() {
		if origin, named := lineage.ParseRef(fact.Origin); named && origin.Kind == lineage.Document {
			r.labels[origin.At(fact.Version)] = access.Label{}
		}
	}
	for ref := range r.labels {
		if r.labels[ref], err = s.Lineage.Label(ctx, s.DB, ref); err != nil {
			return r, err
		}
	}
	if len(r.labels) > 0 {
		r.deleted, err = s.Lineage.Deleted(ctx, s.DB, slices.Collect(maps.Keys(r.labels))...)
	}
	return r, err
}

// documents returns the versions of documents among the roots.
func (r roots) documents() (refs []lineage.Ref) {
	for ref := range r.labels {
		if ref.Kind == lineage.Document {
			refs = append(refs, ref)
		}
	}
	slices.SortFunc(refs, func(a, b lineage.Ref) int { return strings.Compare(a.String(), b.String()) })
	return refs
}

// takenBack reports whether a record has been deleted, or is more restricted than it was when it had the given labels.
func (r roots) takenBack(ref lineage.Ref, then map[lineage.Ref]access.Label) bool {
	now := r.labels[ref]
	was, known := then[ref]
	isNarrower := now.Audience() != was.Audience() && !now.Covers(was)
	return slices.Contains(r.deleted, ref) || !known || isNarrower || now.LocalOnly && !was.LocalOnly
}
