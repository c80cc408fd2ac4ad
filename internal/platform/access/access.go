// Package access says who may see what. Everything stored carries a Label,
// every read takes a Clearance, and the two meet in SQL.
package access

import (
	"fmt"
	"strings"
)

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
)

// A Visibility names the audience of something stored.
type Visibility string

// The visibilities, widest first.
const (
	Team       Visibility = "team"
	Leadership Visibility = "leadership"
	Private    Visibility = "private"
	// Sealed is private to one person for as long as they are leadership. Nobody chooses it: see Label.At.
	Sealed Visibility = "sealed"
)

// Shown returns the visibility as people know it.
func (v Visibility) Shown() Visibility {
	if v == Sealed {
		return Private
	}
	return v
}

// ParseVisibility reads a visibility in any letter case.
func ParseVisibility(s string) (Visibility, bool) {
	v := Visibility(strings.ToLower(strings.TrimSpace(s)))
	return v, v == Team || v == Leadership || v == Private
}

// A Label is stored beside every row, in the columns visibility and owner_id.
// OwnerID is the person who put the row there, or 0 for nobody.
type Label struct {
	Visibility Visibility `json:"visibility"`
	OwnerID    int64      `json:"owner_id,omitempty"`
}

// PrivateTo returns the label of what only one person may see.
func PrivateTo(personID int64) Label { return Label{Visibility: Private, OwnerID: personID} }

// At returns the label for what a model wrote for this audience with a clearance
// of the given level. It may repeat anything of that level, so a demotion hides it.
func (l Label) At(level Level) Label {
	switch {
	case level < LevelLeadership:
		return l
	case l.Visibility == Private || l.Visibility == Sealed:
		return Label{Visibility: Sealed, OwnerID: l.OwnerID}
	default:
		return Label{Visibility: Leadership}
	}
}

// A Clearance is what a reader, or everyone in a room, may see. PersonID is 0
// for a room, which therefore sees nothing private. The zero value sees nothing.
type Clearance struct {
	Level    Level `json:"level"`
	PersonID int64 `json:"person_id,omitempty"`
}

// Sees reports whether the clearance covers the label. It agrees with SQL.
func (c Clearance) Sees(l Label) bool {
	own := c.PersonID != 0 && l.OwnerID == c.PersonID
	switch l.Visibility {
	case Team:
		return c.Level >= LevelTeam
	case Leadership:
		return c.Level >= LevelLeadership || own && c.Level >= LevelTeam
	case Sealed:
		return own && c.Level >= LevelLeadership
	default:
		return own
	}
}

// SQL returns a condition on the visibility and owner_id columns of the table
// with the given name or alias. It has no parameters, so it fits any query.
func (c Clearance) SQL(table string) string {
	shared, own := "FALSE", "FALSE"
	switch c.Level {
	case LevelLeadership:
		shared = table + ".visibility IN ('team', 'leadership')"
	case LevelTeam:
		shared = table + ".visibility = 'team'"
	}
	if c.PersonID != 0 {
		own = fmt.Sprintf("%s.owner_id = %d", table, c.PersonID)
		switch c.Level {
		case LevelNone:
			own += " AND " + table + ".visibility = 'private'"
		case LevelTeam:
			own += " AND " + table + ".visibility <> 'sealed'"
		}
	}
	return "(" + shared + " OR (" + own + "))"
}
