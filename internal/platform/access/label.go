package access

// A Label says who may read something, and how it must be handled. What is made
// from several things takes the Join of their labels.
type Label struct {
	// Visibility is empty in a label that has no audience yet and only carries marks.
	Visibility Visibility `json:"visibility,omitempty"`
	// OwnerID is the person who put it there, or 0 for nobody.
	OwnerID int64 `json:"owner_id,omitempty"`
	// Level is the least that any reader needs, the owner too. See At.
	Level Level `json:"level,omitempty"`

	// Tainted marks outside content, such as a web page, and whatever it may have shaped.
	Tainted bool `json:"tainted,omitempty"`
	// LocalOnly marks what may reach only models on the company's own machines.
	LocalOnly bool `json:"local_only,omitempty"`
}

// Outside is the label of outside content that has no audience yet.
func Outside() Label { return Label{Tainted: true} }

// PrivateTo returns the label of what only one person may see.
func PrivateTo(personID int64) Label { return Label{Visibility: Private, OwnerID: personID} }

// At returns the label for what a model wrote for this audience with a clearance
// of the given level. It may repeat anything of that level, so a demotion hides it.
func (l Label) At(level Level) Label {
	l.Level = max(l.Level, level)
	if level >= LevelLeadership && (l.Visibility == Team || l.Visibility == Leadership) {
		l.Visibility, l.OwnerID = Leadership, 0
	}
	return l
}

// Audience returns the label without its marks.
func (l Label) Audience() Label {
	return Label{Visibility: l.Visibility, OwnerID: l.OwnerID, Level: l.Level}
}

// Marks returns the label without its audience: only Tainted and LocalOnly.
func (l Label) Marks() Label { return Label{Tainted: l.Tainted, LocalOnly: l.LocalOnly} }

// Join returns the label of something made from both: only those may read it who
// may read both, and it has the marks of either. A label without an audience adds only its marks.
func (l Label) Join(other Label) Label {
	joined := l.joinAudience(other)
	joined.Tainted = l.Tainted || other.Tainted
	joined.LocalOnly = l.LocalOnly || other.LocalOnly
	return joined
}

func (l Label) joinAudience(other Label) Label {
	switch {
	case other.Visibility == "":
		return l
	case l.Visibility == "":
		return other
	case other.Covers(l):
		return l
	}
	needs := func(personID int64) Level { return max(l.needs(personID), other.needs(personID)) }
	switch {
	case l.Visibility == Private:
		return Label{Visibility: Private, OwnerID: l.OwnerID, Level: needs(l.OwnerID)}
	case other.Visibility == Private:
		return Label{Visibility: Private, OwnerID: other.OwnerID, Level: needs(other.OwnerID)}
	case needs(other.OwnerID) < needs(anybody):
		return Label{Visibility: Leadership, OwnerID: other.OwnerID, Level: needs(other.OwnerID)}
	default:
		return Label{Visibility: Leadership, OwnerID: l.OwnerID, Level: needs(l.OwnerID)}
	}
}

// Covers reports whether everyone in the other label's audience is in this one's.
func (l Label) Covers(other Label) bool {
	for _, personID := range []int64{anybody, l.OwnerID, other.OwnerID} {
		if l.needs(personID) > other.needs(personID) {
			return false
		}
	}
	return true
}

// anybody stands for a reader who owns nothing, as a room does.
const anybody = 0

// needs returns the least level at which a person is in the audience.
func (l Label) needs(personID int64) Level {
	own := personID != anybody && personID == l.OwnerID
	switch {
	case l.Visibility == Team, l.Visibility == Leadership && own:
		return max(l.Level, LevelTeam)
	case l.Visibility == Leadership:
		return max(l.Level, LevelLeadership)
	case own:
		return l.Level
	default:
		return levelNobody
	}
}
