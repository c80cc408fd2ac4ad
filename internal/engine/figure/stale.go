package figure

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// newerVersion returns the latest version of a body's document, if that is not the body's own.
func (e *evidence) newerVersion(b *body) (newer *body) {
	if b.Origin == "" || b.Kind != source.Document {
		return nil
	}
	for _, file := range e.Files {
		other := file.body
		if other.Origin == b.Origin && other.Version > b.Version && (newer == nil || other.Version > newer.Version) {
			newer = other
		}
	}
	return newer
}

func (e *evidence) isOutdated(b *body) bool { return b.Superseded || e.newerVersion(b) != nil }

// overruling returns the files that win over a body where both give a figure, the strongest first:
// its later versions, and books of the same kind and entity that reach further or came later.
func (e *evidence) overruling(b *body) []*body {
	winners, known := e.winners[b]
	if known || b.Kind != source.Document {
		return winners
	}
	for _, file := range e.Files {
		other := file.body
		isLaterVersion := other.Origin == b.Origin && other.Version > b.Version
		if isLaterVersion || other.Origin != b.Origin && compareBooks(other, b) > 0 && areSameBooks(other, b) {
			winners = append(winners, other)
		}
	}
	slices.SortStableFunc(winners, func(x, y *body) int { return compareBooks(y, x) })
	e.winners[b] = winners
	return winners
}

// compareBooks orders files by the latest period that they cover, and then by their arrival.
func compareBooks(a, b *body) int {
	if a.Origin == b.Origin {
		return cmp.Compare(a.Version, b.Version)
	}
	return cmp.Or(orderPeriods(a.latest(), b.latest()), a.Date.Compare(b.Date))
}

func (b *body) latest() (latest mention.Period) {
	for _, p := range b.periods {
		if p.Dated() && (!latest.Known() || orderPeriods(p, latest) > 0) {
			latest = p
		}
	}
	return latest
}

// areSameBooks reports whether two spreadsheets are of one entity and scenario, and have most of their rows in common.
func areSameBooks(a, b *body) bool {
	if len(a.facts) == 0 || len(b.facts) == 0 || a.facts[0].carried == nil || b.facts[0].carried == nil {
		return false
	}
	if a.facts[0].entity != b.facts[0].entity || a.facts[0].Scenario != b.facts[0].Scenario {
		return false
	}
	rows := func(b *body) map[string]bool {
		labels := map[string]bool{}
		for _, f := range b.facts {
			if len(f.Periods) > 0 {
				labels[f.Label] = true
			}
		}
		return labels
	}
	ours, theirs, shared := rows(a), rows(b), 0
	for label := range ours {
		shared += count(theirs[label])
	}
	// Without an entity to go by, two departments' sheets could look alike, so they must agree on some figure too.
	isAlike := shared >= 2 && 3*shared >= 2*max(len(ours), len(theirs))
	return isAlike && (a.facts[0].entity != "" ||
		slices.ContainsFunc(a.facts[:min(len(a.facts), 200)], func(f *fact) bool {
			g := counterpart(f, b)
			return g != nil && f.Value != 0 && sameValue(f, g)
		}))
}

// counterpart returns the fact with the same labels in another file, one with the same value if there is a choice.
func counterpart(f *fact, other *body) (found *fact) {
	p, isDated := f.period()
	for _, g := range other.facts {
		if g.Kind != f.Kind || g.Unit != f.Unit || g.Role != f.Role || g.isCell() != f.isCell() ||
			!slices.Equal(g.Own, f.Own) {
			continue
		}
		q, alsoDated := g.period()
		isSameTime := isDated == alsoDated && (!isDated || p.Grain == q.Grain && p.Describes(q))
		if !isSameTime || g.Scenario != f.Scenario || !slices.Equal(g.Near, f.Near) || !g.Currency.Agrees(f.Currency) {
			continue
		}
		if found == nil || sameValue(f, g) {
			found = g
		}
	}
	return found
}

// successorOf returns the fact that has replaced one, with another value, or nil.
func (e *evidence) successorOf(f *fact) *fact {
	latest := f
	for _, winner := range e.overruling(f.body) {
		if g := counterpart(f, winner); g != nil {
			latest = g
			break
		}
	}
	latest = cmp.Or(e.correctionOf(latest), latest)
	if latest == f || sameValue(f, latest) && f.Value*latest.Value >= 0 {
		return nil
	}
	return latest
}

// staleness returns the verdict on a fact if a newer source has replaced it or anything that it rests on.
func (e *evidence) staleness(f *fact) (verdict, bool) {
	if v, isStale := e.restatement(f); isStale {
		return v, true
	}
	for _, root := range f.roots() {
		if root.body == nil {
			continue
		}
		reason := ""
		successor := e.successorOf(root)
		switch {
		case successor != nil && root == f || successor != nil && f.isCopy:
			reason = fmt.Sprintf("This is an old value. %s now gives %s.", successor.where(), successor.written())
		case successor != nil:
			reason = fmt.Sprintf("This rests on an old value of %s. %s now gives %s.",
				root.full(), successor.where(), successor.written())
		case e.wasWithdrawn(root):
			reason = fmt.Sprintf("This comes from an earlier version of %s, and the current one does not have it.",
				root.where())
		default:
			continue
		}
		return verdict{status: Stale, reason: reason, fact: f, instead: successor}, true
	}
	return verdict{}, false
}

// wasWithdrawn reports whether a fact is gone from its document. A period that the new version does
// not cover is not gone.
func (e *evidence) wasWithdrawn(f *fact) bool {
	newer := e.newerVersion(f.body)
	if newer == nil {
		return f.body.Superseded && f.body.Kind != source.Query && f.body.Kind != source.Books
	}
	if p, isDated := f.period(); isDated && bestPeriod([]mention.Period{p}, newer.periods, 0) < agrees {
		return false
	}
	return !slices.ContainsFunc(newer.facts, func(g *fact) bool {
		return sameValue(f, g) && (sharesWord(f.Own, g.Own) || slices.Equal(f.Own, g.Own))
	})
}
