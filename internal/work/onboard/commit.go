package onboard

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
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
}

// A Department is a department in a draft.
type Department struct {
	Title     string `json:"title"`
	Mission   string `json:"mission" required:"false"`
	Head      string `json:"head_person_name" required:"false" doc:"The full_name of a listed person, or empty."`
	Authority string `json:"authority_level" required:"false" doc:"Empty, unless the user chose propose_only, escalate or auto_execute."`
}

// A Goal is a department's goal in a draft.
type Goal struct {
	Title      string `json:"title"`
	Target     string `json:"target" required:"false"`
	Owner      string `json:"owner_name" required:"false"`
	Department string `json:"department_title" required:"false"`
}

// Commit saves an interview's result. If it is refused, nothing is written and the draft stays.
func (s *Service) Commit(ctx context.Context, by people.Person, id string, r Result) (company.Profile, error) {
	if err := mayOnboard(by); err != nil {
		return company.Profile{}, err
	}
	at, state, err := s.open(ctx, by, id)
	if err != nil {
		return company.Profile{}, err
	}
	if err := r.check(); err != nil {
		return company.Profile{}, err
	}
	state.Deck = ""
	return s.store(ctx, at, state, &r)
}

// Save writes a result that came from no session, such as the demo company.
func (s *Service) Save(ctx context.Context, r Result) error {
	if err := r.check(); err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		_, err := s.write(ctx, tx, r)
		return err
	})
}

func sameName(a, b string) bool {
	return strings.EqualFold(strings.Join(strings.Fields(a), " "), strings.Join(strings.Fields(b), " "))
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

// write adds to and updates the company, and removes nothing.
func (s *Service) write(ctx context.Context, tx *db.Tx, r Result) (company.Profile, error) {
	staff, err := s.writePeople(ctx, tx, r)
	if err != nil {
		return company.Profile{}, err
	}
	named := func(name string) *int64 {
		if i := slices.IndexFunc(staff, func(p people.Person) bool { return sameName(p.Name, name) }); i >= 0 {
			return &staff[i].ID
		}
		return nil
	}
	for _, draft := range r.Departments {
		head := named(draft.Head)
		if head == nil && strings.TrimSpace(draft.Head) != "" {
			return company.Profile{}, fault.Invalid("A department's head must be one of the people. Add them, or leave the head empty.")
		}
		if _, err := s.Company.MergeDepartment(ctx, tx, draft.Title, func(d *company.Department) error {
			c := &d.Config
			c.Charter.Mission, c.HeadID, c.Authority = cmp.Or(draft.Mission, c.Charter.Mission), cmp.Or(head, c.HeadID), cmp.Or(draft.Authority, c.Authority)
			return nil
		}); err != nil {
			return company.Profile{}, err
		}
	}
	for _, draft := range r.Goals {
		slug, err := s.Company.MergeDepartment(ctx, tx, cmp.Or(draft.Department, "Strategy"), func(*company.Department) error { return nil })
		if err == nil {
			_, err = s.Company.AddGoalTx(ctx, tx, company.Goal{Department: slug,
				GoalDetails: company.GoalDetails{KeyResult: draft.Title, Target: draft.Target, OwnerID: named(draft.Owner)}})
		}
		if err != nil {
			return company.Profile{}, err
		}
	}
	return s.Company.UpdateProfileTx(ctx, tx, func(p *company.Profile) error {
		_, err := p.Merge(r.Profile)
		return err
	})
}

// writePeople returns the staff as it is afterwards. A contact is never matched
// by name, since anyone can call themselves anything in a chat.
func (s *Service) writePeople(ctx context.Context, tx *db.Tx, r Result) ([]people.Person, error) {
	staff, err := s.People.Staff(ctx, tx)
	if err != nil {
		return nil, err
	}
	for _, draft := range r.People {
		i := slices.IndexFunc(staff, func(p people.Person) bool {
			switch {
			case draft.Principal || p.Role == access.RoleOwner:
				return draft.Principal && p.Role == access.RoleOwner
			case draft.Email != "" && p.Email != "":
				return strings.EqualFold(p.Email, draft.Email)
			}
			return sameName(p.Name, draft.Name)
		})
		if i < 0 {
			i, staff = len(staff), append(staff, people.Person{})
		}
		p := staff[i]
		p.Name, p.Title, p.Email = draft.Name, cmp.Or(draft.Title, p.Title), cmp.Or(draft.Email, p.Email)
		switch {
		case draft.Principal:
			p.Email = cmp.Or(r.OwnerEmail, p.Email)
		case draft.Leadership == nil:
		case *draft.Leadership:
			p.Role = access.RoleLeadership
		default:
			p.Role = access.RoleTeam
		}
		if staff[i], err = s.People.Save(ctx, tx, p); err != nil {
			if cause, ok := fault.Message(err); ok { // a conflict here would read as "already saved"
				err = fault.Invalid("%s", cause)
			}
			return nil, err
		}
	}
	return staff, nil
}
