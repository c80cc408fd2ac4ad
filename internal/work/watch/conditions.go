package watch

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/publish/proof"
	"github.com/cabinet/cabinet/internal/work/watch/condition"
)

// mostConditions is how many one decision may have.
const mostConditions = 10

// A State says whether a condition holds. The values are public.
type State string

// The states.
const (
	Holding  State = "holding"
	Broken   State = "broken"
	Untested State = "untested" // its number has no complete actual month that the reader may see
)

// A Condition is a limit on a number, which belongs to a decision, to a goal, or only to the person who set it.
type Condition struct {
	ID int64
	condition.Condition
	DecisionID, GoalID int64
	PersonID           int64
	Words              string // "Runway stays above 15 months"
	Confirmed          bool

	// State and Standing are how it stands for the reader: "Runway was 19.2 months in October 2026."
	State    State
	Standing string
	// Owner is the decision's or the goal's own words, and MayChange whether the reader may change the condition.
	Owner     string
	MayChange bool

	turnID   int64
	tested   string
	reported bool
	breaches int64
	label    access.Label
}

// Path returns the address of the page on which the condition is edited.
func (c Condition) Path() string {
	if c.DecisionID != 0 {
		return decisionPath(c.DecisionID)
	}
	return "/app/conditions"
}

func conditions(ctx context.Context, q db.Querier, where string, args ...any) ([]Condition, error) {
	return db.All(ctx, q, func(row db.Row) (c Condition, err error) {
		err = row.Scan(&c.ID, &c.DecisionID, &c.GoalID, &c.PersonID, &c.turnID, db.JSON(&c.Condition), &c.Words, &c.Confirmed,
			&c.tested, &c.reported, &c.breaches)
		return c, err
	}, `SELECT id, COALESCE(decision_id, 0), COALESCE(goal_id, 0), person_id, turn_id, rule, words, confirmed,
		tested, reported, breaches FROM conditions WHERE `+where+` ORDER BY id`, args...)
}

func insertCondition(ctx context.Context, tx *db.Tx, c *Condition) error {
	return tx.QueryRow(ctx, `INSERT INTO conditions
		(decision_id, goal_id, person_id, turn_id, rule, words, confirmed, tested, reported, breaches)
		VALUES (NULLIF(CAST($1 AS BIGINT), 0), NULLIF(CAST($2 AS BIGINT), 0), $3, $4, $5, $6, $7, $8, FALSE, 0) RETURNING id`,
		c.DecisionID, c.GoalID, c.PersonID, c.turnID, db.JSON(c.Condition), c.Words, c.Confirmed, c.tested).Scan(&c.ID)
}

// Conditions returns those that the clearance may see, each as it stands today.
func (s *Service) Conditions(ctx context.Context, c access.Clearance) ([]Condition, error) {
	return s.seen(ctx, c, `TRUE`)
}

// ConditionsOf returns those of one decision.
func (s *Service) ConditionsOf(ctx context.Context, c access.Clearance, decisionID int64) ([]Condition, error) {
	return s.seen(ctx, c, `decision_id = $1`, decisionID)
}

func (s *Service) seen(ctx context.Context, c access.Clearance, where string, args ...any) ([]Condition, error) {
	all, err := conditions(ctx, s.DB, where, args...)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	books, err := s.Numbers.Books(ctx, c)
	if err != nil {
		return nil, err
	}
	var seen []Condition
	for _, cond := range all {
		err := s.addOwner(ctx, c, &cond)
		if fault.UnlessGone(err) != nil {
			return nil, err
		} else if err != nil {
			continue
		}
		now := readingOf(books, cond.Number)
		cond.State, cond.Standing = now.state(cond.Condition), now.words
		cond.label = cond.label.Join(now.label)
		seen = append(seen, cond)
	}
	return seen, nil
}

var errNoCondition = fault.NotFound("There is no such condition, or it is not shared with you.")

// addOwner fills in what a condition belongs to. It is not found if the clearance may not see that, or it no longer stands.
func (s *Service) addOwner(ctx context.Context, c access.Clearance, cond *Condition) error {
	switch {
	case cond.DecisionID != 0:
		m, err := s.Memory.Get(ctx, c, cond.DecisionID)
		if err == nil && (m.SupersededBy != 0 || m.Declined || !cond.Confirmed && !m.MayChange(c)) {
			return errNoCondition
		}
		cond.Owner, cond.MayChange, cond.label = untrusted.Line(m.Summary, longestTitle), m.MayChange(c), m.Label
		return err
	case cond.GoalID != 0:
		g, err := s.goal(ctx, c, cond.GoalID)
		cond.Owner, cond.MayChange = g.KeyResult, c.Level >= access.LevelLeadership
		return err
	case cond.PersonID != c.PersonID:
		return errNoCondition
	}
	cond.MayChange = true
	return nil
}

// Prepare checks a condition against the numbers that a person may see, and words it.
func (s *Service) Prepare(ctx context.Context, c access.Clearance, rule condition.Condition) (Condition, error) {
	if err := rule.Check(); err != nil {
		return Condition{}, err
	}
	books, err := s.Numbers.Books(ctx, c)
	if err != nil {
		return Condition{}, err
	}
	n := books.Find(rule.Number)
	if n == nil {
		return Condition{}, fault.Invalid("There is no number called %q. Use one of the Numbers page, such as runway_months, "+
			"cash, net_burn, revenue or mrr.", untrusted.Line(rule.Number, longestTitle))
	}
	rule.Number = n.ID
	now := readingOf(books, n.ID)
	// What the books say today is no news, so only a later value can break it.
	return Condition{
		Condition: rule, PersonID: c.PersonID, Confirmed: true, tested: now.key,
		Words: n.Name + " " + rule.Op.Words() + " " + ledger.Format(rule.Value, n.Unit, books.Currency),
		State: now.state(rule), Standing: now.words, MayChange: true,
	}, nil
}

// PrepareAll is Prepare for all the conditions of a decision.
func (s *Service) PrepareAll(ctx context.Context, c access.Clearance, rules []condition.Condition) ([]Condition, error) {
	if len(rules) > mostConditions {
		return nil, fault.Invalid("A decision may have at most %d conditions.", mostConditions)
	}
	var prepared []Condition
	for _, rule := range rules {
		cond, err := s.Prepare(ctx, c, rule)
		if err != nil {
			return nil, err
		}
		prepared = append(prepared, cond)
	}
	return prepared, nil
}

// SetConditions gives a decision exactly these prepared conditions. One that it has already stays as it is.
func (s *Service) SetConditions(ctx context.Context, c access.Clearance, decisionID int64, prepared []Condition) error {
	if err := s.mayOwn(ctx, c, Condition{DecisionID: decisionID}); err != nil {
		return err
	}
	return s.writeConditions(ctx, func(tx *db.Tx) error {
		stored, err := conditions(ctx, tx, `decision_id = $1`, decisionID)
		if err != nil {
			return err
		}
		for _, old := range stored {
			if slices.ContainsFunc(prepared, func(cond Condition) bool { return cond.Condition == old.Condition }) {
				continue
			}
			if _, err := tx.Exec(ctx, `DELETE FROM conditions WHERE id = $1`, old.ID); err != nil {
				return err
			}
		}
		for _, cond := range prepared {
			cond.DecisionID = decisionID
			if err := put(ctx, tx, &cond); err != nil {
				return err
			}
		}
		return nil
	})
}

// put stores a confirmed condition, unless its owner has it. A goal has only one, which this replaces.
func put(ctx context.Context, tx *db.Tx, cond *Condition) error {
	others, err := conditions(ctx, tx, `COALESCE(decision_id, 0) = $1 AND COALESCE(goal_id, 0) = $2`, cond.DecisionID, cond.GoalID)
	if err != nil {
		return err
	}
	for _, other := range others {
		isOwn := cond.DecisionID != 0 || other.PersonID == cond.PersonID
		isSame := isOwn && other.Condition == cond.Condition
		switch {
		case isSame && other.Confirmed && cond.GoalID == 0:
			cond.ID = other.ID
			return nil
		case isSame || cond.GoalID != 0:
			if _, err := tx.Exec(ctx, `DELETE FROM conditions WHERE id = $1`, other.ID); err != nil {
				return err
			}
		}
	}
	if cond.DecisionID != 0 && len(others) > mostConditions {
		return fault.Invalid("A decision may have at most %d conditions. Remove one first.", mostConditions)
	}
	return insertCondition(ctx, tx, cond)
}

func (s *Service) writeConditions(ctx context.Context, write func(*db.Tx) error) error {
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		if err := tx.Lock(ctx, "conditions"); err != nil {
			return err
		}
		s.announce(tx, anyColleague)
		return write(tx)
	})
}

// mayOwn refuses a decision or a goal whose conditions the clearance may not change.
func (s *Service) mayOwn(ctx context.Context, c access.Clearance, cond Condition) error {
	if cond.DecisionID != 0 && cond.GoalID != 0 {
		return fault.Invalid("A condition belongs to a decision or to a goal, and not to both.")
	}
	if cond.DecisionID != 0 {
		m, err := s.Memory.Get(ctx, c, cond.DecisionID)
		if err == nil && (m.Kind != memory.Decision || m.SupersededBy != 0) {
			return fault.Invalid("Only a decision that still stands can have conditions.")
		}
	}
	cond.Confirmed = true
	if err := s.addOwner(ctx, c, &cond); err != nil {
		return err
	}
	if !cond.MayChange {
		return fault.Forbidden("Only leadership, or the person whose decision this is, may change its conditions.")
	}
	return nil
}

// Add stores a prepared condition, for a decision, a goal or neither, and returns it with its id.
func (s *Service) Add(ctx context.Context, c access.Clearance, cond Condition) (Condition, error) {
	return s.replace(ctx, c, cond, 0)
}

func (s *Service) replace(ctx context.Context, c access.Clearance, cond Condition, replacedID int64) (Condition, error) {
	if err := s.mayOwn(ctx, c, cond); err != nil {
		return cond, err
	}
	err := s.writeConditions(ctx, func(tx *db.Tx) error {
		if _, err := tx.Exec(ctx, `DELETE FROM conditions WHERE id = $1`, replacedID); err != nil {
			return err
		}
		return put(ctx, tx, &cond)
	})
	if err == nil && cond.GoalID != 0 {
		err = s.grade(ctx, cond)
	}
	return cond, err
}

func (s *Service) changeable(ctx context.Context, c access.Clearance, id int64) (Condition, error) {
	found, err := s.seen(ctx, c, `id = $1`, id)
	if err != nil || len(found) == 0 {
		return Condition{}, cmp.Or(err, errNoCondition)
	}
	return found[0], s.mayOwn(ctx, c, found[0])
}

// Change replaces a condition with another, which has a new id, and so also confirms it.
func (s *Service) Change(ctx context.Context, c access.Clearance, id int64, rule condition.Condition) (Condition, error) {
	old, err := s.changeable(ctx, c, id)
	if err != nil {
		return old, err
	}
	cond, err := s.Prepare(ctx, c, rule)
	if err != nil || old.Confirmed && cond.Condition == old.Condition {
		return old, err
	}
	cond.DecisionID, cond.GoalID = old.DecisionID, old.GoalID
	return s.replace(ctx, c, cond, id)
}

// Remove drops a condition. A goal keeps the grade that it had.
func (s *Service) Remove(ctx context.Context, c access.Clearance, id int64) error {
	if _, err := s.changeable(ctx, c, id); err != nil {
		return err
	}
	return s.writeConditions(ctx, func(tx *db.Tx) error {
		_, err := tx.Exec(ctx, `DELETE FROM conditions WHERE id = $1`, id)
		return err
	})
}

// Confirm puts in force the conditions that were read from a decision's words.
func (s *Service) Confirm(ctx context.Context, c access.Clearance, decisionID int64) error {
	stored, err := s.ConditionsOf(ctx, c, decisionID)
	if err != nil {
		return err
	}
	rules := make([]condition.Condition, len(stored))
	for i, cond := range stored {
		rules[i] = cond.Condition
	}
	prepared, err := s.PrepareAll(ctx, c, rules)
	if err != nil {
		return err
	}
	return s.SetConditions(ctx, c, decisionID, prepared)
}

// Propose gives a new decision the conditions that its author approved in the same turn,
// and those that their words state, which wait to be confirmed.
func (s *Service) Propose(ctx context.Context, tx *db.Tx, m memory.Memory, said string) error {
	if err := tx.Lock(ctx, "conditions"); err != nil {
		return err
	}
	approved, err := conditions(ctx, tx, `turn_id = $1 AND turn_id <> 0 AND decision_id IS NULL`, m.TurnID)
	if err != nil {
		return err
	}
	rules := conditionsIn(m, said)
	if len(rules) == 0 {
		return nil
	}
	// Only the built-in numbers are read from words, and anybody's books name those.
	books, err := s.Numbers.Books(ctx, access.Clearance{})
	if err != nil {
		return err
	}
	for _, rule := range rules[:min(len(rules), mostConditions)] {
		n := books.Get(rule.Number)
		i := slices.IndexFunc(approved, func(cond Condition) bool { return cond.Number == rule.Number })
		switch {
		case i >= 0:
			_, err = tx.Exec(ctx, `UPDATE conditions SET decision_id = $2 WHERE id = $1`, approved[i].ID, m.ID)
		case n != nil:
			words := n.Name + " " + rule.Op.Words() + " " + ledger.Format(rule.Value, n.Unit, books.Currency)
			err = insertCondition(ctx, tx, &Condition{Condition: rule, DecisionID: m.ID, PersonID: m.PersonID, Words: words})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// conditionsIn reads a decision's conditions from the sentence in which its author stated it.
func conditionsIn(m memory.Memory, said string) []condition.Condition {
	sentence := m.Quote
	if start := strings.Index(said, m.Quote); start >= 0 {
		sentence = proof.Sentence(said, start, start+len(strings.TrimRight(m.Quote, ".! ")))
	}
	if rules := condition.In(sentence); len(rules) > 0 {
		return rules
	}
	// A model wrote the summary, so it counts only where the person's message says the same.
	own := condition.In(said)
	return slices.DeleteFunc(condition.In(m.Text()), func(rule condition.Condition) bool { return !slices.Contains(own, rule) })
}
