package onboard

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
)

// A Result is what onboarding saves: a draft, as the owner has edited it.
type Result struct {
	Profile     json.RawMessage `json:"profile"` // the fields to set; the rest are left alone
	People      []Person        `json:"people,omitempty"`
	Departments []Department    `json:"departments,omitempty"`
	Goals       []Goal          `json:"goals,omitempty"`
	OwnerEmail  string          `json:"owner_email,omitempty"`
}

// A Person is a colleague in a draft.
type Person struct {
	Name      string `json:"full_name"`
	Title     string `json:"role" required:"false"`
	Principal bool   `json:"is_principal" required:"false" doc:"True for exactly one: the person being interviewed."`
	// Leadership is nil to leave a known person as they are and make a new one team.
	Leadership *bool  `json:"leadership,omitempty" doc:"May see financials and confidential files. True only if the user said so."`
	Email      string `json:"email,omitempty"`
	ID         int64  `json:"person_id,omitempty" doc:"Only for someone who is on record already."`
}

// Leads reports whether the draft makes the person leadership, or leaves them so.
func (p Person) Leads() bool { return p.Leadership != nil && *p.Leadership }

// A Department is a department in a draft.
type Department struct {
	Title     string `json:"title"`
	Mission   string `json:"mission" required:"false"`
	Head      string `json:"head_person_name" required:"false" doc:"The full_name of a listed person, or empty."`
	Authority string `json:"authority_level" required:"false" doc:"Empty, unless the user chose propose_only, escalate or auto_execute."`
	Slug      string `json:"slug,omitempty" doc:"Only for a department that is on record already."`
}

// A Goal is a department's goal in a draft.
type Goal struct {
	Title      string `json:"title"`
	Target     string `json:"target" required:"false"`
	Owner      string `json:"owner_name" required:"false"`
	Department string `json:"department_title" required:"false"`
	ID         int64  `json:"goal_id,omitempty" doc:"Only for a goal that is on record already."`
}

// defaultDepartment takes the goals that name no other.
const defaultDepartment = "Strategy"

func sameName(a, b string) bool {
	return strings.EqualFold(strings.Join(strings.Fields(a), " "), strings.Join(strings.Fields(b), " "))
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return sameName(other, name) })
}

// find returns the first item that passes a test.
func find[T any](items []T, test func(T) bool) (item T, found bool) {
	if i := slices.IndexFunc(items, test); i >= 0 {
		return items[i], true
	}
	return item, false
}

func (r Result) names() (names []string) {
	for _, p := range r.People {
		names = append(names, p.Name)
	}
	return names
}

func (r Result) titles() (titles []string) {
	for _, d := range r.Departments {
		titles = append(titles, d.Title)
	}
	return titles
}

func (r Result) check() error {
	var p company.Profile
	if _, err := p.Merge(r.Profile); err != nil {
		return err
	}
	principals := 0
	for _, person := range r.People {
		if person.Principal {
			principals++
		}
	}
	switch {
	case p.Name == "":
		return fault.Invalid("The profile needs the company's name.")
	case principals != 1:
		return fault.Invalid("Exactly one person must have is_principal: the owner of this workspace.")
	case len(r.People) > 500 || len(r.Departments) > 100 || len(r.Goals) > 200:
		return fault.Invalid("A draft may have at most 500 people, 100 departments and 200 goals.")
	}
	return nil
}

// followEdits brings the heads, owners and departments that the result refers to by name into line with
// the names that were corrected or removed since the draft was shown.
func (r *Result) followEdits(shown Result) error {
	person := nameFollower(shown.names(), r.names())
	department := nameFollower(shown.titles(), r.titles())
	for i := range r.Departments {
		r.Departments[i].Head = person(r.Departments[i].Head)
	}
	for i, g := range r.Goals {
		r.Goals[i].Owner = person(g.Owner)
		r.Goals[i].Department = department(g.Department)
		if g.Department != "" && r.Goals[i].Department == "" {
			return fault.Invalid("A goal belongs to a department that was removed. Give it another, or remove it too.")
		}
	}
	return nil
}

// nameFollower returns a function that gives what a name of the earlier list has become in the later one:
// itself, its correction, or nothing if it was removed. Where that is not clear, it gives the name back.
func nameFollower(earlier, later []string) func(string) string {
	anyNew := slices.ContainsFunc(later, func(name string) bool { return !hasName(earlier, name) })
	return func(name string) string {
		i := slices.IndexFunc(earlier, func(other string) bool { return sameName(other, name) })
		switch {
		case i < 0 || hasName(later, name):
			return name
		case !anyNew:
			return ""
		case len(later) == len(earlier) && !hasName(earlier, later[i]):
			return later[i]
		}
		return name
	}
}
