// Package people keeps the roster: who belongs to the company, in what role,
// how each channel knows them, and the tokens that they sign in with.
package people

import (
	"cmp"
	"maps"
	"net/mail"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// Email is the channel whose ids are email addresses.
const Email = "email"

// A Person is the owner, a colleague or an outside contact.
type Person struct {
	ID       int64
	Name     string
	Role     access.Role
	Handle   string // the key under "users" in the settings, if they are listed there
	Archived bool
	Details
	CreatedAt, UpdatedAt time.Time
	// ActedBy is the owner's name if this request is really theirs, made as this person. It is not stored.
	ActedBy string
	// ThroughModel says that a hosted model gets what is read for them, as when another assistant asks. It is not stored.
	ThroughModel bool
}

// Details is all that is known of a person beyond their name and standing.
type Details struct {
	Title            string            `json:"title,omitempty"` // their job
	Email            string            `json:"email,omitempty"`
	EmailAliases     []string          `json:"email_aliases,omitempty"`
	Channels         map[string]string `json:"channels,omitempty"`          // channel name to their id there
	PreferredChannel string            `json:"preferred_channel,omitempty"` // empty for any
	Zone             string            `json:"zone,omitempty"`              // IANA; empty for the workspace's
	ZoneSettled      bool              `json:"zone_settled,omitempty"`      // a browser of theirs has told its zone
	Departments      []string          `json:"departments,omitempty"`       // slugs
	ReportsTo        int64             `json:"reports_to,omitempty"`
	ResponseHours    int               `json:"response_hours,omitempty"`
	OnLeaveUntil     string            `json:"on_leave_until,omitempty"` // YYYY-MM-DD
	Scopes           []string          `json:"scopes,omitempty"`         // what they may sign off
	Availability     []Window          `json:"availability,omitempty"`
}

// A Window is a weekly stretch of time in which a person can be reached.
type Window struct {
	Weekdays []int  `json:"weekdays"` // 0 is Monday
	Start    string `json:"start_local"`
	End      string `json:"end_local"`
	Zone     string `json:"timezone" required:"false"`
}

// Clearance returns what the person may see. An archived person sees nothing.
func (p Person) Clearance() access.Clearance {
	if p.Archived {
		return access.Clearance{}
	}
	c := access.Clearance{Level: p.Role.Level(), PersonID: p.ID}
	if p.ThroughModel {
		c.Reader = access.HostedModel
	}
	return c
}

// Address returns the person's id on a channel, or "" if they have none.
func (p Person) Address(channel string) string {
	if channel == Email {
		return p.Email
	}
	return p.Channels[channel]
}

// VisibleTo reports whether the person appears on the roster for a reader.
// Colleagues see one another; contacts are for leadership.
func (p Person) VisibleTo(c access.Clearance) bool {
	if p.Role == access.RoleContact {
		return c.Level >= access.LevelLeadership || c.PersonID == p.ID
	}
	return c.Level >= access.LevelTeam
}

// Scopes returns the kinds of sign-off that a person can be given.
func Scopes() []string {
	return []string{"spend_lt_2k", "spend_lt_10k", "spend_gt_10k", "hiring_signoff", "vendor_onboarding",
		"customer_credit", "legal_sign", "board_comms", "meeting_scheduling", "wildcard"}
}

// CheckZone refuses a name that is neither empty nor an IANA time zone.
func CheckZone(name string) error {
	if _, err := time.LoadLocation(name); err != nil || name == "Local" {
		return fault.Invalid("The time zone is not known. Use a region and city, such as Europe/Berlin or America/New_York.")
	}
	return nil
}

type identity struct{ channel, id string }

func newIdentity(channel, id string) identity {
	channel, id = strings.ToLower(strings.TrimSpace(channel)), strings.TrimSpace(id)
	if channel == Email {
		id = strings.ToLower(id)
	} else if channel == "googlechat" && id != "" { // people copy the id with its prefix or without
		id = "users/" + strings.TrimPrefix(id, "users/")
	}
	return identity{channel, id}
}

func (p Person) identities() []identity {
	var all []identity
	for _, address := range append([]string{p.Email}, p.EmailAliases...) {
		if i := newIdentity(Email, address); i.id != "" && !slices.Contains(all, i) {
			all = append(all, i)
		}
	}
	for _, channel := range slices.Sorted(maps.Keys(p.Channels)) {
		all = append(all, identity{channel, p.Channels[channel]})
	}
	return all
}

// link gives the person an id on a channel. A second address becomes an alias.
func (p *Person) link(i identity) {
	switch {
	case i.id == "" || slices.Contains(p.identities(), i):
	case i.channel != Email:
		if p.Channels == nil {
			p.Channels = map[string]string{}
		}
		p.Channels[i.channel] = i.id
	case p.Email == "":
		p.Email = i.id
	default:
		p.EmailAliases = append(p.EmailAliases, i.id)
	}
}

func (p *Person) unlink(i identity) {
	same := func(id string) bool { return newIdentity(i.channel, id) == i }
	if i.channel != Email {
		if same(p.Channels[i.channel]) {
			delete(p.Channels, i.channel)
		}
		return
	}
	if same(p.Email) {
		p.Email = ""
	}
	p.EmailAliases = slices.DeleteFunc(p.EmailAliases, same)
}

// tidy puts the person into stored form and checks them. Errors repeat no input.
func (p *Person) tidy() error {
	p.Name, p.Title = strings.Join(strings.Fields(p.Name), " "), strings.Join(strings.Fields(p.Title), " ")
	p.Role, p.ResponseHours = cmp.Or(p.Role, access.RoleTeam), cmp.Or(p.ResponseHours, 24)
	if p.PreferredChannel = strings.ToLower(p.PreferredChannel); p.PreferredChannel == "any" {
		p.PreferredChannel = ""
	}
	channels := p.Channels
	p.Channels = nil
	for channel, id := range channels {
		p.link(newIdentity(channel, id))
	}
	if err := p.tidyAddresses(); err != nil {
		return err
	}
	_, badDate := time.Parse(time.DateOnly, p.OnLeaveUntil)
	switch {
	case p.Name == "" || utf8.RuneCountInString(p.Name) > 200 || utf8.RuneCountInString(p.Title) > 200:
		return fault.Invalid("A person needs a name, and name and role may have at most 200 characters each.")
	case p.Role.Level() == access.LevelNone && p.Role != access.RoleContact:
		return fault.Invalid("A person is the owner, leadership, team or a contact.")
	case !slices.Contains([]string{"", Email, "slack", "telegram", "discord", "googlechat", "web"}, p.PreferredChannel):
		return fault.Invalid("The preferred channel must be email, slack, telegram, discord, googlechat, web or any.")
	case p.ResponseHours < 1 || p.ResponseHours > 8760:
		return fault.Invalid("The response time must be between 1 and 8760 hours.")
	case p.OnLeaveUntil != "" && badDate != nil:
		return fault.Invalid("The end of a leave must be a date such as 2027-03-31.")
	case slices.ContainsFunc(p.Scopes, func(s string) bool { return !slices.Contains(Scopes(), s) }):
		return fault.Invalid("An authority scope must be one of %s.", strings.Join(Scopes(), ", "))
	}
	for i := range p.Availability {
		if err := p.Availability[i].tidy(); err != nil {
			return err
		}
	}
	return CheckZone(p.Zone)
}

func (p *Person) tidyAddresses() error {
	if len(p.EmailAliases) > 10 {
		return fault.Invalid("A person can have at most 10 further email addresses.")
	}
	addresses := append([]string{p.Email}, p.EmailAliases...)
	for i, address := range addresses {
		if addresses[i] = strings.TrimSpace(address); addresses[i] == "" {
			continue
		}
		parsed, err := mail.ParseAddress(address)
		if err != nil {
			return fault.Invalid("An email address must look like name@example.com.")
		}
		addresses[i] = parsed.Address
	}
	p.Email, p.EmailAliases = addresses[0], slices.DeleteFunc(addresses[1:], func(a string) bool { return a == "" })
	return nil
}

func (w *Window) tidy() error {
	w.Zone = cmp.Or(w.Zone, "UTC")
	_, badStart := time.Parse("15:04", w.Start)
	_, badEnd := time.Parse("15:04", w.End)
	if badStart != nil || badEnd != nil || slices.ContainsFunc(w.Weekdays, func(day int) bool { return day < 0 || day > 6 }) {
		return fault.Invalid("Availability needs weekdays from 0 (Monday) to 6, and times such as 09:00.")
	}
	return CheckZone(w.Zone)
}
