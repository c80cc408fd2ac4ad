package api

import (
	"context"
	"net/http"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A DepartmentPath names a department in a route.
type DepartmentPath struct {
	Slug string `path:"slug"`
}

// A GoalPath names a department's goal in a route.
type GoalPath struct {
	DepartmentPath
	IDPath
}

type newDepartment struct {
	Title   string `json:"title"`
	Mission string `json:"mission,omitempty"`
}

type departmentFields struct {
	company.DepartmentConfig
	Mission   *string  `json:"mission" doc:"Short for charter.mission."`
	Headcount *int     `json:"headcount"`
	BudgetUSD *float64 `json:"budget_usd"`
}

type departmentChanges struct {
	DepartmentPath
	Body someOf[departmentFields]
}

type goalFields struct {
	company.GoalDetails
	Visibility access.Visibility `json:"visibility" enum:"team,leadership"`
}

type newGoal struct {
	DepartmentPath
	Body someOf[goalFields]
}

type goalChanges struct {
	GoalPath
	Body someOf[goalFields]
}

type goalView struct {
	ID         int64  `json:"id"`
	Department string `json:"department_slug"`
	goalFields
	CreatedAt  string `json:"created_at"`
	UpdatedAt  string `json:"updated_at"`
	ReviewedAt string `json:"last_reviewed_at"`
}

type departmentView struct {
	Config    company.DepartmentConfig `json:"config"`
	Goals     []goalView               `json:"goals"`
	Headcount *int                     `json:"headcount"`
	BudgetUSD *float64                 `json:"budget_usd" doc:"Null for anyone but leadership."`
	Members   []int64                  `json:"member_person_ids"`
	UpdatedAt string                   `json:"updated_at"`
}

func viewGoal(g company.Goal) goalView {
	return goalView{g.ID, g.Department, goalFields{g.GoalDetails, g.Visibility}, Timestamp(g.CreatedAt), Timestamp(g.UpdatedAt), Timestamp(g.UpdatedAt)}
}

func viewDepartment(d company.Department) departmentView {
	return departmentView{d.Config, List(d.Goals, viewGoal), d.Headcount, d.BudgetUSD, d.Members, Timestamp(d.UpdatedAt)}
}

func editDepartment(d *company.Department, changes someOf[departmentFields]) error {
	f := departmentFields{DepartmentConfig: d.Config, Headcount: d.Headcount, BudgetUSD: d.BudgetUSD}
	f.Specialist = nil
	err := changes.onto(&f)
	if f.Mission != nil {
		f.Charter.Mission = *f.Mission
	}
	f.Specialist = d.Config.Specialist
	d.Config, d.Headcount, d.BudgetUSD = f.DepartmentConfig, f.Headcount, f.BudgetUSD
	return err
}

func editGoal(g *company.Goal, changes someOf[goalFields]) error {
	f := goalFields{g.GoalDetails, g.Visibility}
	err := changes.onto(&f)
	g.GoalDetails, g.Visibility = f.GoalDetails, f.Visibility
	return err
}

// Departments adds the routes of departments and their goals.
func Departments(s *Server, store *company.Store) {
	show := func(ctx context.Context, by people.Person, in *DepartmentPath) (departmentView, error) {
		d, err := store.Department(ctx, by.Clearance(), in.Slug)
		return viewDepartment(d), err
	}
	Route(s, "GET /departments", "List departments with their goals", func(ctx context.Context, by people.Person, _ *None) ([]departmentView, error) {
		all, err := store.Departments(ctx, by.Clearance())
		return List(all, viewDepartment), err
	})
	Route(s, "GET /departments/{slug}", "Show a department", show)
	Route(s, "POST /departments", "Add a department", func(ctx context.Context, by people.Person, in *struct{ Body newDepartment }) (departmentView, error) {
		slug, err := store.CreateDepartment(ctx, in.Body.Title, in.Body.Mission)
		if err != nil {
			return departmentView{}, as422(err)
		}
		return show(ctx, by, &DepartmentPath{slug})
	}, ForLeadership, Status(http.StatusCreated))
	Route(s, "PATCH /departments/{slug}", "Change a department", func(ctx context.Context, by people.Person, in *departmentChanges) (departmentView, error) {
		if err := store.UpdateDepartment(ctx, in.Slug, func(d *company.Department) error { return editDepartment(d, in.Body) }); err != nil {
			return departmentView{}, as422(err)
		}
		return show(ctx, by, &in.DepartmentPath)
	}, ForLeadership)
	Action(s, "DELETE /departments/{slug}", "Delete a department and its goals", func(ctx context.Context, _ people.Person, in *DepartmentPath) error {
		return store.DeleteDepartment(ctx, in.Slug)
	}, ForLeadership)

	Route(s, "POST /departments/{slug}/goals", "Give a department a goal", func(ctx context.Context, _ people.Person, in *newGoal) (goalView, error) {
		g := company.Goal{Department: in.Slug}
		err := editGoal(&g, in.Body)
		if err == nil {
			g, err = store.AddGoal(ctx, g)
		}
		return viewGoal(g), as422(err)
	}, ForLeadership, Status(http.StatusCreated))
	Route(s, "PATCH /departments/{slug}/goals/{id}", "Change a goal", func(ctx context.Context, by people.Person, in *goalChanges) (goalView, error) {
		g, err := store.UpdateGoal(ctx, by.Clearance(), in.Slug, in.ID, func(g *company.Goal) error { return editGoal(g, in.Body) })
		return viewGoal(g), as422(err)
	}, ForLeadership)
	Action(s, "DELETE /departments/{slug}/goals/{id}", "Delete a goal", func(ctx context.Context, by people.Person, in *GoalPath) error {
		return store.DeleteGoal(ctx, by.Clearance(), in.Slug, in.ID)
	}, ForLeadership)
}
