package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// personFields are what can be written of a person.
type personFields struct {
	Name         string          `json:"full_name"`
	Title        string          `json:"role" doc:"Their job."`
	Principal    bool            `json:"is_principal" doc:"The owner. It cannot be changed."`
	Leadership   bool            `json:"leadership" doc:"Sees financials and what is shared with leadership."`
	Kind         string          `json:"kind" enum:"team,contact"`
	Departments  []string        `json:"department_slugs"`
	Email        *string         `json:"email"`
	Aliases      []string        `json:"email_aliases"`
	Slack        *string         `json:"slack_user_id"`
	Telegram     *string         `json:"telegram_chat_id"`
	Discord      *string         `json:"discord_user_id"`
	GoogleChat   *string         `json:"google_chat_user_id"`
	Preferred    string          `json:"preferred_channel"`
	Zone         *string         `json:"timezone"`
	Hours        int             `json:"response_sla_hours" minimum:"1" maximum:"8760"`
	OnLeaveUntil *string         `json:"on_leave_until"`
	ClearLeave   bool            `json:"clear_on_leave,omitempty"`
	ReportsTo    *int64          `json:"reports_to_person_id"`
	Scopes       []string        `json:"authority_scope"`
	Availability []people.Window `json:"availability"`
	Archived     bool            `json:"archived"`
}

type personView struct {
	ID int64 `json:"id"`
	personFields
	CreatedAt string `json:"created_at"`
	UpdatedAt string `json:"updated_at"`
}

func (f *personFields) channels() map[string]**string {
	return map[string]**string{"slack": &f.Slack, "telegram": &f.Telegram, "discord": &f.Discord, "googlechat": &f.GoogleChat}
}

func viewPerson(p people.Person) personView {
	f := personFields{
		Name: p.Name, Title: p.Title, Principal: p.Role == access.RoleOwner, Leadership: p.Role.Level() == access.LevelLeadership, Kind: "team",
		Departments: append([]string{}, p.Departments...), Email: OrNull(p.Email), Aliases: append([]string{}, p.EmailAliases...),
		Preferred: cmp.Or(p.PreferredChannel, "any"), Zone: OrNull(p.Zone), Hours: p.ResponseHours, OnLeaveUntil: OrNull(p.OnLeaveUntil),
		ReportsTo: OrNull(p.ReportsTo), Scopes: append([]string{}, p.Scopes...), Availability: append([]people.Window{}, p.Availability...), Archived: p.Archived,
	}
	if p.Role == access.RoleContact {
		f.Kind = "contact"
	}
	for channel, id := range f.channels() {
		*id = OrNull(p.Channels[channel])
	}
	return personView{p.ID, f, Timestamp(p.CreatedAt), Timestamp(p.UpdatedAt)}
}

func editPerson(p *people.Person, changes someOf[personFields]) error {
	f := viewPerson(*p).personFields
	wasLeadership := f.Leadership
	if err := changes.onto(&f); err != nil {
		return err
	}
	switch {
	case f.Principal != (p.Role == access.RoleOwner):
		return fault.Conflict("The workspace has one owner, and that cannot change. Set leadership instead.")
	case f.Kind == "contact" && f.Leadership && !wasLeadership:
		return fault.Invalid("A contact cannot be leadership. Set kind to team as well.")
	case f.Kind == "contact":
		p.Role = access.RoleContact
	case !f.Leadership:
		p.Role = access.RoleTeam
	case !f.Principal:
		p.Role = access.RoleLeadership
	}
	if f.ClearLeave {
		f.OnLeaveUntil = nil
	}
	p.Name, p.Archived, p.Details = f.Name, f.Archived, people.Details{
		Title: f.Title, Email: zeroIfNil(f.Email), EmailAliases: f.Aliases, Channels: p.Channels, PreferredChannel: f.Preferred,
		Zone: zeroIfNil(f.Zone), Departments: f.Departments, ReportsTo: zeroIfNil(f.ReportsTo), ResponseHours: f.Hours,
		OnLeaveUntil: zeroIfNil(f.OnLeaveUntil), Scopes: f.Scopes, Availability: f.Availability, ZoneSettled: p.ZoneSettled,
	}
	if p.Channels == nil {
		p.Channels = map[string]string{}
	}
	for channel, id := range f.channels() {
		p.Channels[channel] = zeroIfNil(*id)
	}
	return nil
}

type peopleQuery struct {
	Archived bool `query:"include_archived"`
	Contacts bool `query:"include_contacts"`
}

type personChanges struct {
	IDPath
	Body someOf[personFields]
}

type callerView struct {
	PersonID   int64 `json:"person_id"`
	Principal  bool  `json:"is_principal"`
	Leadership bool  `json:"leadership"`
}

type peopleRoutes struct{ *Server }

// People adds the routes of the roster and its tokens.
func People(s *Server) {
	r := peopleRoutes{s}
	Route(s, "GET /people", "List people", r.list)
	Route(s, "GET /people/me", "Say who the caller is", func(_ context.Context, by people.Person, _ *None) (callerView, error) {
		return callerView{by.ID, by.Role == access.RoleOwner, by.Role.Level() == access.LevelLeadership}, nil
	}, ForAnyone)
	Route(s, "GET /people/{id}", "Show a person", func(ctx context.Context, by people.Person, in *IDPath) (personView, error) {
		p, err := s.People.Get(ctx, in.ID)
		if err == nil && !p.VisibleTo(by.Clearance()) {
			err = fault.NotFound("There is no such person on the roster.")
		}
		return viewPerson(p), err
	})
	Route(s, "POST /people", "Add a person", r.create, ForOwner, Status(http.StatusCreated))
	Route(s, "PATCH /people/{id}", "Change a person", r.change)
	Action(s, "POST /people/{id}/archive", "Archive a person, which ends their access", func(ctx context.Context, by people.Person, in *IDPath) error {
		return r.note(ctx, by, "Archived", in.ID, s.People.Archive(ctx, in.ID))
	}, ForOwner)
	// Spelled out, the pattern would overlap /people/{id}/tokens, which the router refuses.
	Route(s, "GET /people/{by}/{token}", "List who may sign off a kind of thing: /people/by-scope/legal_sign", r.byScope)
	r.tokenRoutes()
}

func (r peopleRoutes) note(ctx context.Context, by people.Person, act string, id int64, err error) error {
	if err == nil {
		r.Audit.Record(ctx, audit.Event{
			Type: "roster_changed", Actor: by.Name, Summary: fmt.Sprintf("%s person %d", act, id),
			Details: map[string]any{"change": act, "person_id": id},
		})
	}
	return as422(err)
}

func (r peopleRoutes) list(ctx context.Context, by people.Person, in *peopleQuery) ([]personView, error) {
	if err := r.People.Sync(ctx); err != nil {
		return nil, err
	}
	all, err := r.People.List(ctx, by.Clearance(), people.Filter{Archived: in.Archived, Contacts: in.Contacts})
	return List(all, viewPerson), err
}

type scopePath struct {
	By    string `path:"by" example:"by-scope" doc:"Always by-scope."`
	Scope string `path:"token"`
}

func (r peopleRoutes) byScope(ctx context.Context, by people.Person, in *scopePath) ([]personView, error) {
	if in.By != "by-scope" {
		return nil, fault.NotFound("Not Found")
	}
	if !slices.Contains(people.Scopes(), in.Scope) {
		return nil, fault.Invalid("The scope must be one of %v.", people.Scopes())
	}
	all, err := r.list(ctx, by, &peopleQuery{})
	return slices.DeleteFunc(all, func(p personView) bool {
		return !slices.Contains(p.Scopes, in.Scope) && !slices.Contains(p.Scopes, "wildcard")
	}), err
}

func (r peopleRoutes) create(ctx context.Context, by people.Person, in *struct{ Body someOf[personFields] }) (personView, error) {
	var given personFields
	var p people.Person
	err := in.Body.onto(&given)
	switch {
	case err != nil:
	case given.Principal && given.Name != "" && by.Name == people.UnnamedOwner: // the owner is introducing themselves
		p, err = r.People.Update(ctx, by.ID, func(p *people.Person) error { return editPerson(p, in.Body) })
	default:
		if err = editPerson(&p, in.Body); err == nil {
			p, err = r.People.Create(ctx, p)
		}
	}
	return viewPerson(p), r.note(ctx, by, "Added", p.ID, err)
}

func (r peopleRoutes) change(ctx context.Context, by people.Person, in *personChanges) (personView, error) {
	ownHabits := in.ID == by.ID && in.Body.only("timezone", "preferred_channel", "availability", "on_leave_until", "clear_on_leave")
	if by.Role != access.RoleOwner && !ownHabits {
		return personView{}, fault.Forbidden("Only the owner may change the roster. You may set your own time zone, preferred channel, availability and leave.")
	}
	p, err := r.People.Update(ctx, in.ID, func(p *people.Person) error { return editPerson(p, in.Body) })
	return viewPerson(p), r.note(ctx, by, "Changed", in.ID, err)
}
