package onboard

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
)

// leadership is the clearance with which onboarding reads what it is about to change.
var leadership = access.Clearance{Level: access.LevelLeadership}

// records are what Cabinet already knows of the company.
type records struct {
	profile     company.Profile
	colleagues  []people.Person // the archived too
	departments []company.Department
}

func (s *Service) readRecords(ctx context.Context) (known records, err error) {
	known.profile, _ = s.Company.Profile(leadership.For(access.Label{})) // a broken file is reported when it is written
	known.colleagues, err = s.People.List(ctx, leadership, people.Filter{Archived: true})
	if err != nil {
		return known, err
	}
	known.departments, err = s.Company.Departments(ctx, leadership)
	return known, err
}

// colleague finds whom a draft's person means, and prefers someone who is not archived.
// A contact is never matched, since anyone can call themselves anything in a chat.
func (known records) colleague(draft Person) (people.Person, bool) {
	byID := func(p people.Person) bool { return p.ID == draft.ID }
	byAddress := func(p people.Person) bool { return draft.Email != "" && strings.EqualFold(p.Email, draft.Email) }
	byName := func(p people.Person) bool {
		return sameName(p.Name, draft.Name) && (draft.Email == "" || p.Email == "")
	}
	for _, archived := range []bool{false, true} {
		for _, matches := range []func(people.Person) bool{byID, byAddress, byName} {
			p, found := find(known.colleagues, func(p people.Person) bool {
				if draft.Principal || p.Role == access.RoleOwner {
					return draft.Principal && p.Role == access.RoleOwner
				}
				return p.Archived == archived && matches(p)
			})
			if found {
				return p, true
			}
		}
	}
	return people.Person{}, false
}

// named finds a colleague by name alone, the owner too.
func (known records) named(name string) (people.Person, bool) {
	p, found := find(known.colleagues, func(p people.Person) bool { return !p.Archived && sameName(p.Name, name) })
	if found {
		return p, true
	}
	return known.colleague(Person{Name: name})
}

// department finds a department by its slug, by its title, or by the title under which it was made.
func (known records) department(draft Department) (company.Department, bool) {
	slug := company.Slug(draft.Title)
	for _, matches := range []func(company.Department) bool{
		func(d company.Department) bool { return d.Config.Slug == draft.Slug },
		func(d company.Department) bool { return company.Slug(d.Config.Title) == slug },
		func(d company.Department) bool { return d.Config.Slug == slug },
	} {
		if d, found := find(known.departments, matches); found {
			return d, true
		}
	}
	return company.Department{}, false
}

func (known records) goals() (all []company.Goal) {
	for _, d := range known.departments {
		all = append(all, d.Goals...)
	}
	return all
}

// goal finds a goal by its id or its words. Of several with the same words, that of the named department comes first.
func (known records) goal(draft Goal) (company.Goal, bool) {
	all := known.goals()
	if g, found := find(all, func(g company.Goal) bool { return g.ID == draft.ID }); found {
		return g, true
	}
	own, _ := known.department(Department{Title: draft.Department})
	return find(slices.Concat(own.Goals, all), func(g company.Goal) bool {
		return sameName(strings.TrimSuffix(g.KeyResult, "."), strings.TrimSuffix(draft.Title, "."))
	})
}

// nameOf returns the name of a colleague who is not archived, or nothing.
func (known records) nameOf(id *int64) string {
	p, _ := find(known.colleagues, func(p people.Person) bool { return id != nil && p.ID == *id && !p.Archived })
	return p.Name
}

func draftOfPerson(p people.Person) Person {
	return Person{
		ID: p.ID, Name: p.Name, Title: p.Title, Email: p.Email, Principal: p.Role == access.RoleOwner,
		Leadership: new(p.Role.Level() == access.LevelLeadership),
	}
}

func (known records) draftOfDepartment(d company.Department) Department {
	c := d.Config
	return Department{Slug: c.Slug, Title: c.Title, Mission: c.Charter.Mission, Head: known.nameOf(c.HeadID), Authority: c.Authority}
}

func (known records) draftOfGoal(g company.Goal) Goal {
	d, _ := known.department(Department{Slug: g.Department})
	return Goal{ID: g.ID, Title: g.KeyResult, Target: g.Target, Owner: known.nameOf(g.OwnerID), Department: d.Config.Title}
}

// asDraft returns the records in the form of a draft, without the archived people.
func (known records) asDraft() (r Result) {
	r.Profile, _ = json.Marshal(known.profile) // it came from YAML
	for _, p := range known.colleagues {
		if !p.Archived {
			r.People = append(r.People, draftOfPerson(p))
		}
	}
	for _, d := range known.departments {
		r.Departments = append(r.Departments, known.draftOfDepartment(d))
	}
	for _, g := range known.goals() {
		r.Goals = append(r.Goals, known.draftOfGoal(g))
	}
	return r
}
