package access

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A table keeps a Label in one BIGINT column named label. Pass the Label as an
// argument to store it, and scan into its address to read it.
//
// The layout is stored, so it never changes:
//
//	owner << 8 | visibility << 4 | level << 2 | local only << 1 | tainted
const (
	taintedBit      = 1
	localOnlyBit    = 2
	levelShift      = 2
	visibilityShift = 4
	ownerShift      = 8

	twoBits        = 3
	visibilityBits = twoBits << visibilityShift
	audienceBits   = visibilityBits | twoBits<<levelShift
)

// storedVisibilities lists the visibilities by their stored number.
var storedVisibilities = []Visibility{"", Team, Leadership, Private}

func (l Label) pack() int64 {
	packed := l.OwnerID<<ownerShift | int64(l.Level)<<levelShift
	packed |= int64(slices.Index(storedVisibilities, l.Visibility)) << visibilityShift
	if l.Tainted {
		packed |= taintedBit
	}
	if l.LocalOnly {
		packed |= localOnlyBit
	}
	return packed
}

// Value implements driver.Valuer.
func (l Label) Value() (driver.Value, error) {
	if !slices.Contains(storedVisibilities, l.Visibility) {
		return nil, fmt.Errorf("%q is not a visibility", l.Visibility)
	}
	return l.pack(), nil
}

// Scan implements sql.Scanner. NULL gives the zero Label.
func (l *Label) Scan(src any) error {
	var column sql.NullInt64
	if err := column.Scan(src); err != nil {
		return err
	}
	packed := column.Int64
	*l = Label{
		Visibility: storedVisibilities[packed>>visibilityShift&twoBits],
		OwnerID:    packed >> ownerShift,
		Level:      Level(packed >> levelShift & twoBits),
		Tainted:    packed&taintedBit != 0,
		LocalOnly:  packed&localOnlyBit != 0,
	}
	return nil
}

// SQL returns the condition that the clearance sees a row of the table with the
// given name or alias. It has no parameters, so it fits any query.
func (c Clearance) SQL(table string) string {
	if c.Reader == HostedModel {
		return "(" + c.ForPerson().SQL(table) + " AND NOT " + LocalOnlySQL(table) + ")"
	}
	// seen lists the audiences that the clearance is in, as their owner or as anybody.
	seen := func(ownerID int64) string {
		audiences := []string{"-1"} // matches nothing, so that the list is never empty
		for _, visibility := range storedVisibilities[1:] {
			for level := range c.Level + 1 {
				label := Label{Visibility: visibility, OwnerID: ownerID, Level: level}
				if c.Sees(label) {
					audiences = append(audiences, strconv.FormatInt(label.pack()&audienceBits, 10))
				}
			}
		}
		return fmt.Sprintf("(%s.label & %d) IN (%s)", table, audienceBits, strings.Join(audiences, ", "))
	}
	if c.PersonID == anybody {
		return "(" + seen(anybody) + ")"
	}
	return fmt.Sprintf("(%s OR (%s = %d AND %s))", seen(anybody), OwnerSQL(table), c.PersonID, seen(c.PersonID))
}

// OwnerSQL returns the OwnerID of a table's label, as an expression.
func OwnerSQL(table string) string { return fmt.Sprintf("(%s.label >> %d)", table, ownerShift) }

// LevelSQL returns the Level of a table's label, as an expression.
func LevelSQL(table string) string {
	return fmt.Sprintf("((%s.label >> %d) & %d)", table, levelShift, twoBits)
}

// TaintedSQL returns the condition that a table's label is Tainted.
func TaintedSQL(table string) string { return fmt.Sprintf("((%s.label & %d) <> 0)", table, taintedBit) }

// LocalOnlySQL returns the condition that a table's label is LocalOnly.
func LocalOnlySQL(table string) string {
	return fmt.Sprintf("((%s.label & %d) <> 0)", table, localOnlyBit)
}

// SQL returns the condition that a table's label has this visibility.
func (v Visibility) SQL(table string) string {
	return fmt.Sprintf("((%s.label & %d) = %d)", table, visibilityBits, Label{Visibility: v}.pack())
}
