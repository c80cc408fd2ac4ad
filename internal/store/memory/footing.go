package memory

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
)

// A Footing is what has happened to the figures and the conditions that a memory rests on.
type Footing struct {
	// Reopened says that a decision waits for someone to reaffirm or supersede it.
	Reopened bool
	// Unconfirmed says that a condition was read from a person's words, and waits for them to confirm it.
	Unconfirmed bool
	// Remarks go wherever the memory is shown, to people and to models.
	Remarks []Remark
}

// A Remark is one sentence about a memory. Label and From are those of what it tells, if that is not the memory's own.
type Remark struct {
	About Subject
	Text  string
	Label access.Label
	From  []lineage.Ref
}

func (r Remark) String() string { return r.Text }

// A Subject says what a remark is about, where a page shows that in a way of its own. Most have none.
type Subject string

// The subjects.
const (
	AboutReopening Subject = "reopening"
	AboutCondition Subject = "condition"
)

// A FootingFunc fills in the Footing of each memory, with what the clearance may know.
type FootingFunc func(ctx context.Context, c access.Clearance, memories []Memory) error

// SetFooting says who works out footings. Call it before the store is used.
func (s *Store) SetFooting(fill FootingFunc) { s.footing = fill }

// read is where, with each memory's footing.
func (s *Store) read(ctx context.Context, c access.Clearance, condition string, args ...any) ([]Memory, error) {
	found, err := where(ctx, s.db, c, condition, args...)
	if err != nil || len(found) == 0 || s.footing == nil {
		return found, err
	}
	return found, s.footing(ctx, c, found)
}

// readCurrent is read, without those that are superseded or were declined.
func (s *Store) readCurrent(ctx context.Context, c access.Clearance, condition string, args ...any) ([]Memory, error) {
	return s.read(ctx, c, successor(c)+` = 0 AND NOT declined AND `+condition, args...)
}

// DecisionIDs returns the id of every decision, whoever may see it.
func (s *Store) DecisionIDs(ctx context.Context) ([]int64, error) {
	return db.All(ctx, s.db, db.Column[int64], `SELECT id FROM memories WHERE kind = 'decision' ORDER BY id`)
}

// Load returns a memory, without its footing, whoever may see it.
func (s *Store) Load(ctx context.Context, q db.Querier, id int64) (Memory, error) {
	return load(ctx, q, lineage.Memory.Ref(id))
}
