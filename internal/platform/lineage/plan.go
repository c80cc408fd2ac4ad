package lineage

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A Record is a derived record as a deletion's confirmation lists it.
type Record struct {
	Ref   Ref
	Name  string // what people call its kind, such as "decision"
	Title string
	Link  string // the path of its page
	Label access.Label
	// MayErase says that the reader may tick it.
	MayErase bool
}

// A Group is the records with one fate. Those that the reader may not see are only counted.
type Group struct {
	Records []Record
	Unseen  int
}

// Empty reports whether the group has no records, seen or unseen.
func (g Group) Empty() bool { return len(g.Records)+g.Unseen == 0 }

// A Plan says what deleting something would do.
type Plan struct {
	Erased Group // they used it, or were ticked, and go with it
	Kept   Group // they used it, and stay with a mark unless they are ticked
	Given  Group // it was only in their prompt; they stay as they are unless they are ticked

	ticked []Ref
}

// Words that tick a whole group, in place of a reference.
const (
	AllKept  = "kept"
	AllGiven = "given"
)

// Plan returns what would become of everything made from the subjects if they were
// deleted. Each tick is a reference from the plan's Kept or Given, or AllKept or AllGiven.
func (g *Graph) Plan(ctx context.Context, c access.Clearance, subjects []Ref, ticks []string) (Plan, error) {
	p := planner{graph: g, clearance: c, ctx: ctx, described: map[Ref]*Record{}}
	ticked := map[string]bool{}
	for _, tick := range ticks {
		ticked[tick] = true
	}
	var plan Plan
	// Ticking a record brings up what was made from it, which may be ticked in turn.
	for {
		erased, kept, given, err := g.fates(ctx, slices.Concat(subjects, plan.ticked))
		if err != nil {
			return Plan{}, err
		}
		chosen := slices.Concat(p.choose(kept, ticked, AllKept), p.choose(given, ticked, AllGiven))
		if len(chosen) > 0 {
			plan.ticked = append(plan.ticked, chosen...)
			continue
		}
		erased = slices.Concat(plan.ticked, erased)
		plan.Erased, plan.Kept, plan.Given = p.group(erased), p.group(kept), p.group(given)
		return plan, cmp.Or(p.err, checkTicks(ticks, erased))
	}
}

// fates sorts what was made from the subjects by what their deletion does to it.
func (g *Graph) fates(ctx context.Context, subjects []Ref) (erased, kept, given []Ref, err error) {
	if erased, err = g.reach(ctx, subjects, erasingEdges); err != nil {
		return nil, nil, nil, err
	}
	gone := slices.Concat(subjects, erased)
	if kept, err = g.outputs(ctx, gone, usedEdges); err != nil {
		return nil, nil, nil, err
	}
	if given, err = g.reach(ctx, gone, promptEdges); err != nil {
		return nil, nil, nil, err
	}
	earlier, err := g.Deleted(ctx, g.db, slices.Concat(erased, kept, given)...)
	without := func(refs, others []Ref) []Ref {
		set := setOf(others)
		return slices.DeleteFunc(refs, func(ref Ref) bool { return set[ref] })
	}
	return without(erased, earlier), without(kept, slices.Concat(gone, earlier)), without(given, slices.Concat(kept, earlier)), err
}

func checkTicks(ticks []string, erased []Ref) error {
	goes := setOf(erased)
	for _, tick := range ticks {
		ref, _ := ParseRef(tick)
		if tick != AllKept && tick != AllGiven && !goes[ref] {
			return fault.Invalid("%q is not among the records that you may erase with this. Nothing was deleted. "+
				"Ask for the list again, and name one from it, or %q or %q.", tick, AllKept, AllGiven)
		}
	}
	return nil
}

// A planner describes each record once, and keeps the first error.
type planner struct {
	graph     *Graph
	ctx       context.Context
	clearance access.Clearance
	described map[Ref]*Record // nil for one that is not listed
	err       error
}

func (p *planner) describe(ref Ref) *Record {
	record, known := p.described[ref]
	describe := p.graph.handlers[ref.Kind].Describe
	if known || describe == nil || p.err != nil {
		return record
	}
	found, err := describe(p.ctx, p.clearance, ref)
	if err == nil {
		found.Ref = ref
		record = &found
	} else if !errors.Is(err, fault.ErrNotFound) {
		p.err = err
	}
	p.described[ref] = record
	return record
}

// choose returns the ticked records that the reader may erase.
func (p *planner) choose(refs []Ref, ticked map[string]bool, all string) (chosen []Ref) {
	for _, ref := range refs {
		if !ticked[all] && !ticked[ref.String()] {
			continue
		}
		record := p.describe(ref)
		if record != nil && record.MayErase && p.clearance.Sees(record.Label) {
			chosen = append(chosen, ref)
		}
	}
	return chosen
}

func (p *planner) group(refs []Ref) (group Group) {
	for _, ref := range refs {
		switch record := p.describe(ref); {
		case record == nil:
		case p.clearance.Sees(record.Label):
			group.Records = append(group.Records, *record)
		default:
			group.Unseen++
		}
	}
	slices.SortFunc(group.Records, func(a, b Record) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Ref.Number(), b.Ref.Number()), cmp.Compare(a.Ref.ID, b.Ref.ID))
	})
	return group
}

// Ticked returns the records that the ticks choose, to pass to Delete with the subjects.
func (g *Graph) Ticked(ctx context.Context, c access.Clearance, subjects []Ref, ticks []string) ([]Ref, error) {
	if len(ticks) == 0 {
		return nil, nil
	}
	plan, err := g.Plan(ctx, c, subjects, ticks)
	return plan.ticked, err
}
