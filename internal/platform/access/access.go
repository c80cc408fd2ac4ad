// Package access says who may see what. Everything stored carries a Label,
// every read takes a Clearance, and the two meet in SQL.
package access

import "strings"

// A Role is a person's standing in the company.
type Role string

// The roles, from most to least trusted. The empty Role is a stranger.
const (
	RoleOwner      Role = "owner"
	RoleLeadership Role = "leadership"
	RoleTeam       Role = "team"
	RoleContact    Role = "contact"
)

// Level returns how much of the company's material the role may see.
func (r Role) Level() Level {
	switch r {
	case RoleOwner, RoleLeadership:
		return LevelLeadership
	case RoleTeam:
		return LevelTeam
	default:
		return LevelNone
	}
}

// A Level ranks clearances. The numbers are stored.
type Level int

// The levels, lowest first.
const (
	LevelNone Level = iota
	LevelTeam
	LevelLeadership
	// levelNobody is above every clearance. Only joining two people's private labels gives it.
	levelNobody
)

// A Visibility names the audience of something stored.
type Visibility string

// The visibilities, widest first.
const (
	Team       Visibility = "team"
	Leadership Visibility = "leadership"
	Private    Visibility = "private"
)

// ParseVisibility reads a visibility in any letter case.
func ParseVisibility(s string) (Visibility, bool) {
	v := Visibility(strings.ToLower(strings.TrimSpace(s)))
	return v, v == Team || v == Leadership || v == Private
}

// A Clearance is what a reader, or everyone in a room, may see. PersonID is 0
// for a room, which therefore sees nothing private. The zero value sees nothing.
type Clearance struct {
	Level    Level `json:"level"`
	PersonID int64 `json:"person_id,omitempty"`
	// Reader says who gets what is read. It holds for one request or turn, and is never stored.
	Reader Reader `json:"-"`
}

// A Reader is whoever gets what is read with a clearance.
type Reader int

// The readers.
const (
	Person      Reader = iota
	HostedModel        // sees nothing that is local only
	LocalModel         // may have been given what is local only, so what it asks for is local only too
)

// For returns the clearance for reading on behalf of a model whose prompt has the label.
func (c Clearance) For(prompt Label) Clearance {
	c.Reader = HostedModel
	if prompt.LocalOnly {
		c.Reader = LocalModel
	}
	return c
}

// ForPerson returns the clearance for reading what no model will get.
func (c Clearance) ForPerson() Clearance {
	c.Reader = Person
	return c
}

// Sees reports whether the clearance is in the label's audience. It agrees with SQL.
func (c Clearance) Sees(l Label) bool {
	return c.Level >= l.needs(c.PersonID) && (c.Reader != HostedModel || !l.LocalOnly)
}
