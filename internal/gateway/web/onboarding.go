package web

import (
	"slices"
	"strconv"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/onboard"
)

func interviewURL(id string) string { return "/app/setup/company/" + id }

// commitCall saves a draft. Beside the form's fields it sends only which record each row is, so what is not shown is not saved.
func commitCall(in onboard.Interview) ui.Call {
	var persons, departments, goals []ui.Values
	for _, p := range in.People {
		persons = append(persons, ui.Values{"person_id": p.ID, "is_principal": p.Principal})
	}
	for _, d := range in.Departments {
		departments = append(departments, ui.Values{"slug": d.Slug})
	}
	for _, g := range in.Goals {
		goals = append(goals, ui.Values{"goal_id": g.ID})
	}
	return ui.Call{API: "POST /onboard/interview/commit", Shape: "draft", Then: "/app/setup/documents", Body: ui.Values{
		"session_id": in.SessionID, "people": persons, "departments": departments, "goals": goals,
	}}
}

func formCall() ui.Call {
	return ui.Call{
		API: "POST /onboard/save", Edits: true, Then: "/app/setup/documents",
		Body: ui.Values{"people": []ui.Values{{"is_principal": true}}},
	}
}

func founderInputs(owner people.Person) []ui.Input {
	if owner.Name == people.UnnamedOwner {
		owner.Name = ""
	}
	return []ui.Input{
		{Name: nth("people", 0, "full_name"), Label: "Your name", Value: owner.Name},
		{Name: nth("people", 0, "role"), Label: "Your job", Value: owner.Title, Placeholder: "Founder and chief executive"},
	}
}

func draftPersonInputs(i int, p onboard.Person) []ui.Input {
	name := ui.Input{Name: nth("people", i, "full_name"), Label: "Name", Value: p.Name, Required: true}
	job := ui.Input{Name: nth("people", i, "role"), Label: "Job", Value: p.Title}
	email := ui.Input{Name: nth("people", i, "email"), Label: "Email", Type: "email", Value: p.Email}
	if p.Principal {
		name.Label, job.Label, email.Label = "Your name", "Your job", "Your email address (optional)"
		return []ui.Input{name, job, email}
	}
	return []ui.Input{name, job, email, {
		Name: nth("people", i, "leadership"), Label: "Belongs to leadership", Type: "checkbox", Checked: p.Leads(), Wide: true,
	}}
}

func draftDepartmentInputs(in onboard.Interview, i int) []ui.Input {
	d := in.Departments[i]
	inputs := []ui.Input{
		{Name: nth("departments", i, "title"), Label: "Department", Value: d.Title, Required: true},
		personMenu(in, ui.Input{Name: nth("departments", i, "head_person_name"), Label: "Its head"}, d.Head),
		{Name: nth("departments", i, "mission"), Label: "Its mission", Value: d.Mission, Wide: true},
	}
	if d.Authority == "" || d.Authority == "propose_only" && d.Slug == "" {
		return inputs
	}
	return append(inputs, ui.Input{
		Name: nth("departments", i, "authority_level"), Label: "Its authority, for the record", Value: d.Authority,
		Options: ui.Options("propose_only", "Proposes", "escalate", "Asks first", "auto_execute", "Acts by itself"),
	})
}

func draftGoalInputs(in onboard.Interview, i int) []ui.Input {
	g := in.Goals[i]
	var titles []string
	for _, d := range in.Departments {
		titles = append(titles, d.Title)
	}
	department := ui.Input{Name: nth("goals", i, "department_title"), Label: "Its department", Required: true, RowsOf: "departments"}
	return []ui.Input{
		{Name: nth("goals", i, "title"), Label: "Goal", Value: g.Title, Required: true, Wide: true},
		{Name: nth("goals", i, "target"), Label: "Target", Value: g.Target, Wide: true},
		personMenu(in, ui.Input{Name: nth("goals", i, "owner_name"), Label: "Its owner"}, g.Owner),
		rowMenu(department, "Choose…", titles, g.Department),
	}
}

func personMenu(in onboard.Interview, menu ui.Input, chosen string) ui.Input {
	var names []string
	for _, p := range in.People {
		names = append(names, p.Name)
	}
	menu.RowsOf = "people"
	return rowMenu(menu, "Nobody", names, chosen)
}

// rowMenu gives a menu the rows of a list as its choices.
func rowMenu(menu ui.Input, none string, rows []string, chosen string) ui.Input {
	menu.Options = ui.Options("", none)
	for i, name := range rows {
		menu.Options = append(menu.Options, ui.Option{Value: strconv.Itoa(i), Label: name})
	}
	if i := slices.Index(rows, chosen); i >= 0 {
		menu.Value = strconv.Itoa(i)
	}
	return menu
}

func nth(list string, i int, field string) string { return list + "." + strconv.Itoa(i) + "." + field }
