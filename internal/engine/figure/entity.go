package figure

import (
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/term"
)

var (
	legalForms = term.Of("inc ltd llc corp corporation plc gmbh limited co")
	ourselves  = term.SetOf("our we we've we're")
)

// nameTerms returns the terms of a company's name, without its legal form.
func nameTerms(name string) []term.Term {
	return slices.DeleteFunc(term.Of(name), func(t term.Term) bool {
		return slices.ContainsFunc(legalForms, t.Matches)
	})
}

// otherEntity returns whose a fact is, if the claim is about somebody else.
func (e *evidence) otherEntity(c *claim, f *fact) string {
	if about := f.body.about; about != "" && e.Company != "" {
		ours, theirs := nameTerms(e.Company), nameTerms(about)
		isOurs := sharesWord(c.Own, ours) || c.says(ourselves) && !sharesWord(c.context, theirs)
		if isOurs && !sharesWord(c.Own, theirs) && !sharesWord(ours, theirs) && !e.mentionsCompany(f.body) {
			return about
		}
	}
	if f.entity == "" {
		return ""
	}
	if e.namesOtherForm(c, f) {
		return f.entity
	}
	theirs := nameTerms(f.entity)
	for _, other := range e.entities() {
		isNamed := !slices.ContainsFunc(other, func(t term.Term) bool {
			return !slices.ContainsFunc(theirs, t.Matches) && !slices.ContainsFunc(c.tiers[0], t.Matches)
		})
		isApart := slices.ContainsFunc(other, func(t term.Term) bool {
			return !slices.ContainsFunc(theirs, t.Matches) &&
				!slices.ContainsFunc(slices.Concat(f.Own, f.Near), t.Matches)
		})
		if isNamed && isApart && !sharesWord(c.tiers[0], without(theirs, other)) {
			return f.entity
		}
	}
	// A subsidiary's figure is not the company's own, unless something says that it is meant.
	extra := without(theirs, nameTerms(e.Company))
	isSubsidiary := len(extra) > 0 && len(extra) < len(theirs)
	if isSubsidiary && strings.Contains(c.phrase, strings.ToLower(strings.TrimSuffix(e.Company, "."))) &&
		!sharesWord(c.tiers[0], extra) {
		return f.entity
	}
	return ""
}

var subsidiaryForms = term.Of("ltd llc plc gmbh")

// namesOtherForm reports whether a claim calls another entity than a fact's by its legal form, as in "the GmbH".
func (e *evidence) namesOtherForm(c *claim, f *fact) bool {
	if !sharesWord(c.Own, subsidiaryForms) {
		return false
	}
	forms := without(without(c.Own, without(c.Own, subsidiaryForms)), slices.Concat(term.Of(f.entity), f.Own, f.Near))
	return slices.ContainsFunc(e.bodies, func(b *body) bool {
		return len(b.facts) > 0 && sharesWord(forms, term.Of(b.facts[0].entity))
	})
}

// isOfAnother reports whether a fact is of another entity than the reader's company, and nothing around a claim
// names that entity.
func (e *evidence) isOfAnother(c *claim, f *fact) bool {
	if f.entity == "" || e.Company == "" || f.entity == e.Company {
		return false
	}
	extra := without(term.Of(f.entity), term.Of(e.Company))
	isNamed := sharesWord(extra, c.tiers[0]) || sharesWord(extra, c.context)
	return len(extra) > 0 && !isNamed && slices.ContainsFunc(e.bodies, func(b *body) bool {
		return len(b.facts) > 0 && b.facts[0].entity == e.Company
	})
}

// isForeign reports whether a body is another company's report, and a claim gives no sign of being about that company.
func (e *evidence) isForeign(c *claim, b *body) bool {
	if b.about == "" || e.Company == "" {
		return false
	}
	theirs := nameTerms(b.about)
	isCited := slices.ContainsFunc(c.Cites, func(id int64) bool {
		return e.byID[id] != nil && e.byID[id].Origin == b.Origin
	})
	return !isCited && !sharesWord(theirs, slices.Concat(c.Own, c.context, nameTerms(e.Company)))
}

func without(terms, others []term.Term) []term.Term {
	return slices.DeleteFunc(slices.Clone(terms), func(t term.Term) bool {
		return slices.ContainsFunc(others, t.Matches)
	})
}

func (e *evidence) mentionsCompany(b *body) bool {
	name, _, _ := strings.Cut(e.Company, " ")
	return strings.Contains(b.Text, name)
}

// entities returns the terms of each entity that a file's facts belong to.
func (e *evidence) entities() [][]term.Term {
	if e.entityTerms == nil {
		var names []string
		for _, b := range e.bodies {
			if len(b.facts) > 0 && b.facts[0].entity != "" && !slices.Contains(names, b.facts[0].entity) {
				names = append(names, b.facts[0].entity)
				e.entityTerms = append(e.entityTerms, nameTerms(b.facts[0].entity))
			}
		}
	}
	return e.entityTerms
}
