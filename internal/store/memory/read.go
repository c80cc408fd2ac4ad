package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/deadline"
)

func successor(c access.Clearance) string {
	return `COALESCE((SELECT MAX(n.id) FROM memories n WHERE n.supersedes = m.id AND ` + c.SQL("n") + `), 0)`
}

// quote selects a memory's quote if the clearance may read it.
func quote(c access.Clearance) string {
	return fmt.Sprintf(`CASE WHEN quote_shared OR (person_id = %d AND person_id <> 0)
		OR %s THEN quote ELSE '' END`,
		c.PersonID, conversation.SeenSQL(c, "m.conversation_id"))
}

// where returns the memories m that the clearance may see and that meet the condition, which may end in an order.
func where(ctx context.Context, q db.Querier, c access.Clearance, condition string, args ...any) ([]Memory, error) {
	return query(ctx, q, c, c.SQL("m")+` AND `+condition, args...)
}

// query is where, whoever may see them. The clearance only decides which count as superseded, and which have their quote.
func query(ctx context.Context, q db.Querier, c access.Clearance, condition string, args ...any) ([]Memory, error) {
	return db.All(ctx, q, func(row db.Row) (m Memory, err error) {
		err = row.Scan(&m.ID, &m.Kind, &m.Agent, &m.Domain, &m.Department, &m.Title, &m.Summary, &m.Rationale, &m.Outcome, &m.Tags,
			&m.Status, &m.Quote, &m.Assignee, &m.AssigneeID, db.Time(&m.Due), &m.Supersedes, &m.PersonID, &m.ConversationID, &m.TurnID,
			&m.Version, db.Time(&m.CreatedAt), db.Time(&m.UpdatedAt), &m.Label, &m.SupersededBy, &m.Marked,
			&m.QuoteShared, &m.Proposes, &m.Declined, db.Time(&m.RevivedAt), &m.revivedFor, &m.Author)
		return m, err
	}, `SELECT id, kind, agent, domain, department, title, summary, rationale, outcome, tags, status, `+quote(c)+`,
		assignee, assignee_id, due_at,
		supersedes, person_id, conversation_id, turn_id, version, created_at, updated_at, label, `+successor(c)+`,
		`+lineage.MarkedSQL(lineage.Memory, "m.id")+`,
		quote_shared, proposes, declined, revived_at, revived_for, `+people.NameSQL("m.person_id")+`
		FROM memories m WHERE `+condition, args...)
}

// current is where, without those that are superseded or were declined.
func current(ctx context.Context, q db.Querier, c access.Clearance, condition string, args ...any) ([]Memory, error) {
	return where(ctx, q, c, successor(c)+` = 0 AND NOT declined AND `+condition, args...)
}

func first(found []Memory, err error) (Memory, error) {
	if err != nil || len(found) == 0 {
		return Memory{}, cmp.Or(err, fault.NotFound("There is no such memory, or it is not shared with you."))
	}
	return found[0], nil
}

// Get returns one memory, superseded or not.
func (s *Store) Get(ctx context.Context, c access.Clearance, id int64) (Memory, error) {
	return first(s.read(ctx, c, `id = $1`, id))
}

// Note returns an agent's note by its key.
func (s *Store) Note(ctx context.Context, c access.Clearance, agent, key string) (Memory, error) {
	return first(current(ctx, s.db, c, `digest = $1 ORDER BY proposes, id DESC`, Memory{Kind: Note, Agent: agent, Title: Key(key)}.digest()))
}

// A Filter narrows a list. Its zero fields do not.
type Filter struct {
	Kind    Kind
	Status  string
	IDs     []int64
	Since   time.Time // created then or later
	History bool      // with the decisions that are superseded
	Limit   int
	Offset  int
}

// List returns memories, the newest first.
func (s *Store) List(ctx context.Context, c access.Clearance, f Filter) ([]Memory, error) {
	conditions, args := []string{successor(c) + ` = 0 AND NOT declined`}, []any{}
	if f.History {
		conditions[0] = `(kind = 'decision' OR ` + conditions[0] + `)`
	}
	add := func(given bool, test string, value any) {
		if given {
			args = append(args, value)
			conditions = append(conditions, test+` $`+strconv.Itoa(len(args)))
		}
	}
	add(f.Kind != "", `kind =`, f.Kind)
	add(f.Status != "", `status =`, f.Status)
	add(!f.Since.IsZero(), `created_at >=`, f.Since)
	if f.IDs != nil {
		var in string
		in, args = db.In(args, f.IDs)
		conditions = append(conditions, `id IN `+in)
	}
	args = append(args, cmp.Or(f.Limit, 1<<30))
	return s.read(ctx, c, strings.Join(conditions, " AND ")+` ORDER BY created_at DESC, id DESC LIMIT $`+strconv.Itoa(len(args))+` OFFSET `+strconv.Itoa(f.Offset), args...)
}

// Due returns the open commitments that are due on the given day, in its own zone, or earlier. The earliest is first.
func (s *Store) Due(ctx context.Context, c access.Clearance, day time.Time) ([]Memory, error) {
	return current(ctx, s.db, c, `kind = 'commitment' AND proposes = 0 AND status = 'open' AND due_at > 0 AND due_at <= $1 ORDER BY due_at, id`, deadline.DayOf(day))
}

// UpForReview returns the decisions without an outcome whose review date is the given day or earlier.
func (s *Store) UpForReview(ctx context.Context, c access.Clearance, day time.Time) ([]Memory, error) {
	return s.readCurrent(ctx, c, `kind = 'decision' AND proposes = 0 AND outcome = '' AND due_at > 0 AND due_at <= $1 ORDER BY due_at, id`, deadline.DayOf(day))
}

// Decided returns the decisions made since a time that still stand, the newest first.
func (s *Store) Decided(ctx context.Context, c access.Clearance, since time.Time) ([]Memory, error) {
	return s.readCurrent(ctx, c, `kind = 'decision' AND proposes = 0 AND created_at >= $1 ORDER BY created_at DESC, id DESC`, since)
}

// Quiet returns the active initiatives of which nothing has been said since a time, the quietest first.
func (s *Store) Quiet(ctx context.Context, c access.Clearance, since time.Time) ([]Memory, error) {
	return current(ctx, s.db, c, `kind = 'initiative' AND status = 'active' AND updated_at < $1 ORDER BY updated_at, id`, since)
}

// OfTurns returns what the turns led to be remembered, in the order in which it was stored.
func (s *Store) OfTurns(ctx context.Context, c access.Clearance, turnIDs ...int64) ([]Memory, error) {
	in, args := db.In(nil, turnIDs)
	return s.read(ctx, c, `turn_id <> 0 AND turn_id IN `+in+` ORDER BY id`, args...)
}

// Standing returns at most so many of the latest decisions, active initiatives and open commitments.
func (s *Store) Standing(ctx context.Context, c access.Clearance, decisions, initiatives, commitments int) ([]Memory, error) {
	part := func(name, condition, limit string) string {
		return `SELECT id FROM (SELECT id FROM memories m WHERE ` + condition + ` AND NOT ` + access.TaintedSQL("m") + ` AND ` + c.SQL("m") + ` AND ` +
			successor(c) + ` = 0 AND NOT declined ORDER BY created_at DESC, id DESC LIMIT ` + limit + `) ` + name
	}
	found, err := s.read(ctx, c, `id IN (`+part("d", `kind = 'decision'`, "$1")+` UNION ALL `+
		part("i", `kind = 'initiative' AND status = 'active'`, "$2")+` UNION ALL `+
		part("c", `kind = 'commitment' AND status = 'open'`, "$3")+`)`, decisions, initiatives, commitments)
	slices.SortFunc(found, func(a, b Memory) int { return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID)) })
	return found, err
}

// Count returns how many memories of a kind the clearance may see.
func (s *Store) Count(ctx context.Context, c access.Clearance, kind Kind) (n int, err error) {
	err = s.db.QueryRow(ctx, `SELECT COUNT(*) FROM memories m WHERE kind = $1 AND `+c.SQL("m"), kind).Scan(&n)
	return n, err
}
