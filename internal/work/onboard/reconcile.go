package onboard

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A reconciler makes a model's draft show exactly what saving it would lead to. Each row that is on record gets
// its id and its present values, and every head, owner and department that a row names gets a row of its own.
type reconciler struct {
	known records
	draft Result
	notes []string
	// renamed gives the name in the draft of each colleague on record.
	renamed map[int64]string
}

func reconcile(known records, proposed Result) (draft Result, notes []string) {
	r := reconciler{known: known, renamed: map[int64]string{}}
	for _, p := range proposed.People {
		r.addPerson(p)
	}
	for _, d := range proposed.Departments {
		r.addDepartment(d)
	}
	for _, g := range proposed.Goals {
		r.addGoal(g)
	}
	if slices.ContainsFunc(r.draft.People, func(p Person) bool { return p.Leadership == nil }) {
		r.note("Who is leadership? Mark them before saving: only they will see financials and confidential files.")
	}
	return r.draft, r.notes
}

func (r *reconciler) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (r *reconciler) addPerson(p Person) {
	stored, found := r.known.colleague(p)
	if _, listed := r.renamed[stored.ID]; found && listed {
		return
	}
	if stored.Archived {
		r.note("%s is archived, and so is left out. You can restore them under Company, People.", stored.Name)
		return
	}
	p.ID = stored.ID
	if p.Principal {
		p.Leadership = new(true)
	}
	if found {
		was := draftOfPerson(stored)
		p.Name, p.Title, p.Email = cmp.Or(p.Name, was.Name), cmp.Or(p.Title, was.Title), cmp.Or(p.Email, was.Email)
		// A model writes false for whoever was not mentioned, so only the owner's own hand takes access away.
		if was.Leads() && p.Leadership != nil && !p.Leads() {
			r.note("%s belongs to leadership, and stays in it unless you take them out yourself.", p.Name)
		}
		p.Leadership = new(p.Leads() || was.Leads())
		if !sameName(p.Name, was.Name) && was.Name != people.UnnamedOwner {
			r.note("%s will be renamed %s.", was.Name, p.Name)
		}
		r.renamed[stored.ID] = p.Name
	}
	r.draft.People = append(r.draft.People, p)
}

// personCalled returns the name of the row that a name means, adding one for a colleague on record, or nothing.
func (r *reconciler) personCalled(name string) string {
	if p, listed := find(r.draft.People, func(p Person) bool { return sameName(p.Name, name) }); listed {
		return p.Name
	}
	stored, found := r.known.named(name)
	if !found || stored.Archived {
		return ""
	}
	r.addPerson(draftOfPerson(stored))
	return r.renamed[stored.ID]
}

// addDepartment returns the title of the department's row.
func (r *reconciler) addDepartment(d Department) string {
	stored, found := r.known.department(d)
	if listed, twice := find(r.draft.Departments, func(other Department) bool {
		return found && other.Slug == stored.Config.Slug || company.Slug(other.Title) == company.Slug(d.Title)
	}); twice {
		return listed.Title
	}
	if !slices.Contains(company.Authorities(), d.Authority) {
		d.Authority = ""
	}
	was := r.known.draftOfDepartment(stored)
	if found && d.Slug != was.Slug { // it was recognised by its title, which is no request to rename it
		d.Title = was.Title
	}
	if found && d.Title != was.Title {
		r.note("The department %s will be renamed %s.", was.Title, d.Title)
	}
	d.Slug, d.Mission, d.Authority = was.Slug, cmp.Or(d.Mission, was.Mission), cmp.Or(d.Authority, was.Authority)
	proposedHead := d.Head
	d.Head = r.personCalled(proposedHead)
	if d.Head == "" {
		d.Head = r.personCalled(was.Head)
	}
	if d.Head == "" && proposedHead != "" {
		r.note("%s has no head, because %s is not among the people.", d.Title, proposedHead)
	}
	r.draft.Departments = append(r.draft.Departments, d)
	return d.Title
}

func (r *reconciler) addGoal(g Goal) {
	var was Goal
	if stored, found := r.known.goal(g); found {
		was = r.known.draftOfGoal(stored)
	}
	g.ID, g.Target = was.ID, cmp.Or(g.Target, was.Target)
	g.Owner = r.personCalled(cmp.Or(g.Owner, was.Owner))
	g.Department = r.addDepartment(Department{Title: cmp.Or(g.Department, was.Department, defaultDepartment)})
	r.draft.Goals = append(r.draft.Goals, g)
}
