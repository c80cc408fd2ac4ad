package quantity

// A Relation is how one period lies to another.
type Relation uint8

// The relations.
const (
	Unknown  Relation = iota // too little is known of one of them
	Same                     // as far as both are known: "October" is the same as "Oct 2026"
	Within                   // the first is a part of the second
	Contains                 // the second is a part of the first
	Overlaps
	Apart
)

// Compare returns how a period lies to another. A year is the same as any twelve months
// that end in it, and as the fiscal year of its number, since reports name them so.
func (p Period) Compare(other Period) Relation {
	if !p.Known() || !other.Known() {
		return Unknown
	}
	if relation, ok := compareNames(p, other); ok {
		return relation
	}
	p, other = p.nearTo(other), other.nearTo(p)
	switch {
	case p.To.Month == 0 || other.To.Month == 0:
		if p.Year != 0 && other.Year != 0 && max(p.Year-other.Year, other.Year-p.Year) > 1 {
			return Apart
		}
		return Unknown
	case p.From.Month == 0 || other.From.Month == 0:
		if p.To.Compare(other.To) == 0 && p.ToDate == other.ToDate {
			return Same
		}
		return Unknown
	}
	starts, ends := p.From.Compare(other.From), p.To.Compare(other.To)
	switch {
	case starts == 0 && ends == 0:
		return Same
	case p.To.Compare(other.From) < 0 || other.To.Compare(p.From) < 0:
		return Apart
	case starts >= 0 && ends <= 0:
		return Within
	case starts <= 0 && ends >= 0:
		return Contains
	}
	return Overlaps
}

// compareNames compares two periods of one length where at least one is known by a name and not by its days.
func compareNames(p, other Period) (Relation, bool) {
	otherYear := p.Year != 0 && other.Year != 0 && p.Year != other.Year
	switch {
	case p.ToDate && other.ToDate && (p.To.Month == 0 || other.To.Month == 0):
	case p.Grain != other.Grain:
		return Unknown, false
	case p.Grain == Yearly && (p.namedOnly() || other.namedOnly()):
	case p.Number != 0 && other.Number != 0:
		if p.Number != other.Number && p.Fiscal == other.Fiscal {
			return Apart, true
		}
		if p.Fiscal != other.Fiscal && p.Dated() && other.Dated() {
			return Unknown, false
		}
		if p.Number != other.Number {
			return Apart, true
		}
	default:
		return Unknown, false
	}
	if otherYear {
		return Apart, true
	}
	return Same, true
}

// namedOnly reports whether a year was given by its number alone, as in "2019" and "FY19".
func (p Period) namedOnly() bool { return p.Grain == Yearly && (p.style.named || !p.Dated()) }

// nearTo gives a period without a year the one that brings it nearest to another period.
func (p Period) nearTo(other Period) Period {
	const anyYear = 2000
	if p.Year != 0 {
		return p
	}
	if other.Year == 0 {
		return p.InYear(anyYear)
	}
	placed := p.InYear(other.Year)
	if other.Dated() && placed.Dated() && placed.From.Compare(other.To) > 0 && other.From.Year < other.Year {
		return p.InYear(other.Year - 1)
	}
	return placed
}

// Describes reports whether a text that names this period could mean a figure of another. It could if they
// are the same, or if one is a day that closes the other: "cash in October" is cash on 31 October.
// A balance also goes by the year that it is dated in. An unknown period describes nothing.
func (p Period) Describes(figure Period) bool {
	relation := p.Compare(figure)
	switch {
	case relation == Same:
		return true
	case p.Doubt != 0 && p.Other().Compare(figure) == Same, figure.Doubt != 0 && p.Compare(figure.Other()) == Same:
		return true
	case figure.Grain == Daily && p.namedOnly():
		return p.Year == figure.Year
	case figure.Grain == Daily && relation == Contains:
		return p.Grain == Monthly || p.nearTo(figure).To == figure.nearTo(p).To
	case p.Grain == Daily && figure.namedOnly():
		return p.Year == figure.Year
	case p.Grain == Daily && relation == Within:
		return p.nearTo(figure).To == figure.nearTo(p).To
	}
	return false
}
