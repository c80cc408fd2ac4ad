package onboard

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
)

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
	if err := r.followEdits(Result{People: state.Turn.People, Departments: state.Turn.Departments}); err != nil {
		return company.Profile{}, err
	}
	c, err := s.prepare(ctx, r, state.OnRecord)
	if err != nil {
		return company.Profile{}, err
	}
	state.Deck, state.OnRecord = "", Result{}
	return s.store(ctx, at, state, c)
}

// Save writes a result that came from no session, such as the demo company or the form on the web.
func (s *Service) Save(ctx context.Context, r Result) (p company.Profile, err error) {
	if err := r.check(); err != nil {
		return p, err
	}
	c, err := s.prepare(ctx, r, Result{})
	if err != nil {
		return p, err
	}
	err = s.DB.Write(ctx, func(tx *db.Tx) error {
		p, err = c.write(ctx, tx)
		return err
	})
	return p, err
}

// A commit is a result about to be written. It adds and updates, and removes nothing.
type commit struct {
	*Service
	result Result
	// before is what was on record when the draft was made. Only what differs from it is written,
	// so that a draft which was left for days undoes nothing that has changed meanwhile.
	before Result
	known  records
	slugs  map[string]string // of the departments that were written, by the slug of their title
}

func (s *Service) prepare(ctx context.Context, r, before Result) (*commit, error) {
	known, err := s.readRecords(ctx)
	return &commit{Service: s, result: r, before: before, known: known, slugs: map[string]string{}}, err
}

func (c *commit) write(ctx context.Context, tx *db.Tx) (p company.Profile, err error) {
	c.known.colleagues, err = c.People.Colleagues(ctx, tx)
	if err != nil {
		return p, err
	}
	for _, draft := range c.result.People {
		if err := c.writePerson(ctx, tx, draft); err != nil {
			return p, err
		}
	}
	for _, draft := range c.result.Departments {
		if err := c.writeDepartment(ctx, tx, draft); err != nil {
			return p, err
		}
	}
	for _, draft := range c.result.Goals {
		if err := c.writeGoal(ctx, tx, draft); err != nil {
			return p, err
		}
	}
	return c.Company.UpdateProfileTx(ctx, tx, leadership.For(access.Label{}), func(p *company.Profile) error {
		_, err := p.Merge(changedFields(c.before.Profile, c.result.Profile))
		return err
	})
}

// revise gives a stored field the draft's value, unless the draft left it as it was.
func revise(field *string, before, drafted string) {
	if drafted != before {
		*field = drafted
	}
}

func (c *commit) writePerson(ctx context.Context, tx *db.Tx, draft Person) error {
	p, _ := c.known.colleague(draft)
	if p.Archived {
		return nil // only restoring them on the roster gives access back
	}
	before, _ := find(c.before.People, func(was Person) bool { return was.ID == draft.ID && was.ID == p.ID })
	revise(&p.Name, before.Name, draft.Name)
	revise(&p.Title, before.Title, draft.Title)
	revise(&p.Email, before.Email, draft.Email)
	switch {
	case draft.Principal:
		p.Email = cmp.Or(c.result.OwnerEmail, p.Email)
	case draft.Leadership == nil, before.ID != 0 && draft.Leads() == before.Leads():
	case draft.Leads():
		p.Role = access.RoleLeadership
	default:
		p.Role = access.RoleTeam
	}
	saved, err := c.People.Save(ctx, tx, p)
	if cause, refused := fault.Message(err); refused { // a conflict here would read as "already saved"
		return fault.Invalid("%s", cause)
	}
	others := slices.DeleteFunc(c.known.colleagues, func(other people.Person) bool { return other.ID == saved.ID })
	c.known.colleagues = append(others, saved)
	return err
}

// revisePerson is revise for a field that holds a person whom the draft names. It reports whether the name is known.
func (c *commit) revisePerson(field **int64, before, drafted string) bool {
	p, found := c.known.named(drafted)
	switch {
	case drafted == before || p.Archived:
	case found:
		*field = &p.ID
	case strings.TrimSpace(drafted) == "":
		*field = nil
	default:
		return false
	}
	return true
}

func (c *commit) writeDepartment(ctx context.Context, tx *db.Tx, draft Department) (err error) {
	stored, found := c.known.department(draft)
	slug := stored.Config.Slug
	before, _ := find(c.before.Departments, func(was Department) bool { return was.Slug == draft.Slug && was.Slug == slug })
	edit := func(d *company.Department) error {
		if found && draft.Slug == slug {
			revise(&d.Config.Title, before.Title, draft.Title)
		}
		revise(&d.Config.Charter.Mission, before.Mission, draft.Mission)
		revise(&d.Config.Authority, before.Authority, cmp.Or(draft.Authority, before.Authority))
		if !c.revisePerson(&d.Config.HeadID, before.Head, draft.Head) {
			return fault.Invalid("A department's head must be one of the people. Add them, or leave the head empty.")
		}
		return nil
	}
	if found {
		err = c.Company.UpdateDepartmentTx(ctx, tx, slug, edit)
	} else {
		slug, err = c.Company.MergeDepartment(ctx, tx, draft.Title, edit)
	}
	c.slugs[company.Slug(draft.Title)] = slug
	return err
}

func (c *commit) writeGoal(ctx context.Context, tx *db.Tx, draft Goal) error {
	stored, found := c.known.goal(draft)
	before, _ := find(c.before.Goals, func(was Goal) bool { return was.ID == draft.ID && was.ID == stored.ID })
	edit := func(g *company.Goal) error {
		revise(&g.KeyResult, before.Title, draft.Title)
		revise(&g.Target, before.Target, draft.Target)
		c.revisePerson(&g.OwnerID, before.Owner, draft.Owner) // a goal does without an owner who is not known
		if found && draft.Department == before.Department {
			return nil
		}
		title := cmp.Or(draft.Department, defaultDepartment)
		if _, written := c.slugs[company.Slug(title)]; !written {
			if err := c.writeDepartment(ctx, tx, Department{Title: title}); err != nil {
				return err
			}
		}
		g.Department = c.slugs[company.Slug(title)]
		return nil
	}
	if found {
		_, err := c.Company.UpdateGoalTx(ctx, tx, leadership, stored.Department, stored.ID, edit)
		return err
	}
	if err := edit(&stored); err != nil {
		return err
	}
	_, err := c.Company.AddGoalTx(ctx, tx, stored)
	return err
}

// changedFields returns a JSON object without the fields that have the same value in an earlier one.
func changedFields(earlier, later json.RawMessage) json.RawMessage {
	var before, after map[string]any
	if json.Unmarshal(earlier, &before) != nil || json.Unmarshal(later, &after) != nil {
		return later
	}
	dropUnchanged(before, after)
	changes, _ := json.Marshal(after) // it came from JSON
	return changes
}

func dropUnchanged(before, after map[string]any) {
	for name, value := range after {
		was, wasObject := before[name].(map[string]any)
		if object, isObject := value.(map[string]any); isObject && wasObject {
			dropUnchanged(was, object)
		} else if old, had := before[name]; had && reflect.DeepEqual(old, value) {
			delete(after, name)
		}
	}
}
