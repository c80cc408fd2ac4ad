package transfer

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
)

// roster takes the people. The first principal becomes the owner, and any further one leadership.
func (f *firm) roster() {
	rows, principal := f.d.rows("people"), ""
	scopes, windows, emails := f.d.groups("person_authority_scope", "person_id"), f.d.groups("person_availability", "person_id"), f.d.groups("person_emails", "person_id")
	var added []row
	for _, r := range rows {
		p := personOf(r, scopes[r["id"]], windows[r["id"]], emails[r["id"]])
		if principal == "" && r.number("is_principal") != 0 && !p.Archived {
			principal, p = r["id"], succeed(f.owner, p)
		}
		there, err := f.People.ByEmail(f.ctx, p.Email)
		id, moved := f.once("people", "person "+r["id"]+" ("+p.Name+")", digest("person", r["id"], r["created_at"]), func(tx *db.Tx) (int64, error) {
			if err == nil && p.ID == 0 && !p.Archived {
				return there.ID, errKnown
			}
			saved, err := f.People.Save(f.ctx, tx, p)
			return saved.ID, err
		})
		if principal == r["id"] {
			id = f.owner.ID
		}
		if stored, err := f.People.Get(f.ctx, id); err == nil {
			f.people[r["id"]] = stored
		}
		if moved {
			added = append(added, r)
		}
	}
	for _, r := range added {
		if boss, ok := f.people[r["reports_to_person_id"]]; ok {
			if _, err := f.People.Update(f.ctx, f.people[r["id"]].ID, func(p *people.Person) error { p.ReportsTo = boss.ID; return nil }); err != nil {
				f.settle("", "to whom person "+r["id"]+" reports", err)
			}
		}
	}
	f.findOwner()
}

func personOf(r row, scopes, windows, emails []row) people.Person {
	p := people.Person{Name: r["full_name"], Role: access.RoleTeam, Archived: r.number("archived") != 0, CreatedAt: r.time("created_at"), Details: people.Details{
		Title: r["role"], Email: r["email"], PreferredChannel: r["preferred_channel"],
		ResponseHours: int(r.number("response_sla_hours")), OnLeaveUntil: r["on_leave_until"][:min(len(r["on_leave_until"]), len("2006-01-02"))],
		Channels: map[string]string{"slack": r["slack_user_id"], "telegram": r["telegram_chat_id"], "discord": r["discord_user_id"]},
	}}
	maps.DeleteFunc(p.Channels, func(_, id string) bool { return id == "" })
	for _, slug := range r.list("department_slugs_json") {
		p.Departments = append(p.Departments, company.Slug(slug))
	}
	if r["kind"] == "contact" {
		p.Role = access.RoleContact
	} else if r.number("is_principal") != 0 {
		p.Role = access.RoleLeadership
	}
	for _, scope := range scopes {
		p.Scopes = append(p.Scopes, scope["scope_token"])
	}
	for _, w := range windows {
		window := people.Window{Start: w["start_local"], End: w["end_local"], Zone: w["timezone"], Weekdays: []int{}}
		_ = json.Unmarshal([]byte(w["weekdays_json"]), &window.Weekdays) // anything but a list is none
		p.Availability = append(p.Availability, window)
	}
	for _, e := range emails {
		if !strings.EqualFold(e["email"], p.Email) {
			p.EmailAliases = append(p.EmailAliases, e["email"])
		}
	}
	return p
}

// succeed returns the owner as the old one, still reachable in every way that they are here.
func succeed(owner, old people.Person) people.Person {
	old.ID, old.Role, old.Handle, old.Zone = owner.ID, owner.Role, owner.Handle, owner.Zone
	old.Email, old.PreferredChannel = cmp.Or(old.Email, owner.Email), cmp.Or(owner.PreferredChannel, old.PreferredChannel)
	maps.Copy(old.Channels, owner.Channels)
	for _, address := range append([]string{owner.Email}, owner.EmailAliases...) {
		if address != "" && !strings.EqualFold(address, old.Email) && !slices.Contains(old.EmailAliases, address) {
			old.EmailAliases = append(old.EmailAliases, address)
		}
	}
	return old
}

func (f *firm) departments() {
	for _, r := range f.d.rows("departments") {
		f.once("departments", "department "+r["slug"], digest("department", r["slug"]), func(tx *db.Tx) (int64, error) {
			// Made from the old slug, it keeps that, and so its members and goals.
			_, err := f.Company.MergeDepartment(f.ctx, tx, r["slug"], func(d *company.Department) error {
				if !d.UpdatedAt.IsZero() {
					return errKept
				}
				f.fill(d, r)
				return nil
			})
			return 0, err
		})
	}
	for _, r := range slices.Concat(f.d.rows("department_goals"), f.d.rows("department_okrs")) {
		goal := company.Goal{Department: company.Slug(r["department_slug"]), GoalDetails: company.GoalDetails{
			PeriodType: cmp.Or(r["period_type"], "quarter"), Period: cmp.Or(r["period_value"], r["quarter"]), KeyResult: r["key_result"],
			Target: r["target"], Current: r["current"], Status: r["status"], OwnerID: f.personID(r["owner_person_id"]),
		}}
		f.once("goals", "goal "+r["id"], digest("goal", goal.Department, goal.Period, goal.KeyResult), func(tx *db.Tx) (int64, error) {
			added, err := f.Company.AddGoalTx(f.ctx, tx, goal)
			return added.ID, err
		})
	}
}

func (f *firm) personID(old string) *int64 {
	if p, ok := f.people[old]; ok {
		return &p.ID
	}
	return nil
}

func (f *firm) fill(d *company.Department, r row) {
	c := &d.Config
	c.Title, c.Authority, c.HeadID, c.Specialist = r["title"], r["authority_level"], f.personID(r["head_person_id"]), r.optional("specialist_key")
	c.Charter = company.Charter{Mission: r["charter_mission"], Scope: r.list("charter_scope_json"), OutOfScope: r.list("charter_out_of_scope_json")}
	c.SlackChannel, c.DiscordChannel, c.TelegramChat = r.optional("slack_channel_id"), r.optional("discord_channel_id"), r.optional("telegram_chat_id")
	c.Watched = r.list("watched_entities_json")
	_ = json.Unmarshal([]byte(r["cadences_json"]), &c.Cadences) // anything but an object is none
	if r["headcount"] != "" {
		d.Headcount = new(int(r.number("headcount")))
	}
	if budget, err := strconv.ParseFloat(r["budget_usd"], 64); err == nil {
		d.BudgetUSD = &budget
	}
}
