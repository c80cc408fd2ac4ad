package figure

import (
	"fmt"

	"github.com/cabinet/cabinet/internal/platform/source"
)

// restatement returns the verdict on a fact if the company's books have since changed it, or anything that it rests on.
func (e *evidence) restatement(f *fact) (verdict, bool) {
	if e.Books == nil {
		return verdict{}, false
	}
	old, now := e.restated(f, false, map[*fact]bool{})
	if now == nil {
		return verdict{}, false
	}
	reason := fmt.Sprintf("This is an old value. The books now give %s.", now.written())
	if old != f && (f.computed == nil || !f.isCopy) {
		reason = fmt.Sprintf("This rests on an old value of %s. The books now give %s.", old.carried.Name(), now.written())
		now = nil
	}
	return verdict{status: Stale, reason: reason, fact: f, instead: now}, true
}

func (e *evidence) isRestated(f *fact) bool {
	_, restated := e.restatement(f)
	return restated
}

// restated finds a fact of the books that has changed, among one and its inputs, and what has replaced it.
func (e *evidence) restated(f *fact, inBooks bool, seen map[*fact]bool) (old, now *fact) {
	if f == nil || seen[f] {
		return nil, nil
	}
	seen[f] = true
	inBooks = inBooks || f.body != nil && f.body.Kind == source.Books
	if inBooks && f.carried != nil {
		if current, known := e.Books(*f.carried); known {
			now, ok := labelReader{}.factOf(&current)
			if !ok || current.Value == f.carried.Value {
				return nil, nil
			}
			now.body = &body{Source: source.Source{Kind: source.Books, Title: "The books"}}
			return f, now
		}
	}
	for i := 0; f.computed != nil && i < len(f.inputs) && now == nil; i++ {
		old, now = e.restated(f.inputs[i].fact, inBooks, seen)
	}
	return old, now
}

// factsBeside returns the facts of a fact's table. The books give one number's months in several sources.
func (e *evidence) factsBeside(f *fact) (facts []*fact) {
	if f.body.Kind != source.Books {
		return f.table.facts
	}
	for _, b := range e.bodies {
		if b.Kind == source.Books && (b == f.body || !b.Superseded) {
			facts = append(facts, b.facts...)
		}
	}
	return facts
}
