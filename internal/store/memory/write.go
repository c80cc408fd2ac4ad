package memory

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/search"
)

// Topic is the event published, with a Notice and the memory's label, when a memory is stored, changed or deleted.
const Topic = "memories"

// A Notice says which memory an event is about, and which turn it came from.
type Notice struct {
	ID             int64  `json:"id"`
	ConversationID string `json:"session_id"`
	TurnID         int64  `json:"turn_id"`
}

// A Store keeps memories.
type Store struct {
	db      *db.DB
	clock   clockwork.Clock
	index   *search.Index
	sources *source.Store
	graph   *lineage.Graph
	bus     *event.Bus
	people  *people.Store
	outbox  *outbox.Store
	footing FootingFunc
}

// NewStore returns the store of memories.
func NewStore(
	d *db.DB, clock clockwork.Clock, index *search.Index, sources *source.Store, graph *lineage.Graph, bus *event.Bus,
	roster *people.Store, notices *outbox.Store,
) *Store {
	s := &Store{db: d, clock: clock, index: index, sources: sources, graph: graph, bus: bus, people: roster, outbox: notices}
	graph.Handle(lineage.Memory, lineage.Handler{Describe: s.describe, Relabel: s.relabel, Erase: s.erase})
	return s
}

// Save is SaveTx in a transaction of its own.
func (s *Store) Save(ctx context.Context, c access.Clearance, m Memory) (saved Memory, err error) {
	err = s.db.Write(ctx, func(tx *db.Tx) (err error) {
		saved, _, err = s.SaveTx(ctx, tx, c, m)
		return err
	})
	return saved, err
}

// SaveTx stores a memory with its Label, and with its dates if it has any, and
// reports whether it is new. What the clearance already knows is not stored again.
// An initiative or a note replaces the one of that name which has the same audience;
// one with another audience is left as it is, and superseded. What its author could not have changed is
// neither replaced nor, for others, superseded: the new one is then a proposal.
func (s *Store) SaveTx(ctx context.Context, tx *db.Tx, c access.Clearance, m Memory) (saved Memory, added bool, err error) {
	if err := m.tidy(); err != nil {
		return m, false, err
	}
	if err := tx.Lock(ctx, "memory digest:"+m.digest()); err != nil {
		return m, false, err
	}
	m.CreatedAt = cmp.Or(m.CreatedAt, s.clock.Now())
	m.UpdatedAt = cmp.Or(m.UpdatedAt, m.CreatedAt)
	author, err := s.author(ctx, m, c)
	if err != nil {
		return m, false, err
	}
	same, err := current(ctx, tx, c, `digest = $1 ORDER BY id DESC`, m.digest())
	switch {
	case err != nil:
		return m, false, err
	case len(same) == 0:
	case !m.named():
		return same[0], false, nil
	default:
		replaceable := func(old Memory) bool { return old.SameAudience(m.Label) && (old.MayChange(c) || old.MayChange(author)) }
		if i := slices.IndexFunc(same, replaceable); i >= 0 {
			old := same[i]
			m.ID, m.Version, m.CreatedAt, m.Supersedes = old.ID, old.Version, old.CreatedAt, old.Supersedes
			m.Proposes = old.Proposes
			m.Summary, m.Department = cmp.Or(m.Summary, old.Summary), cmp.Or(m.Department, old.Department)
			m.Label.Level = max(m.Label.Level, old.Label.Level)
			if err := s.link(ctx, tx, &m); err != nil {
				return m, false, err
			}
			if err := saveQuote(ctx, tx, m); err != nil {
				return m, false, err
			}
			return m, false, s.rewrite(ctx, tx, &m)
		}
		m.Supersedes = same[0].ID
	}
	if m.Supersedes != 0 {
		if old, err := first(where(ctx, tx, c, `id = $1`, m.Supersedes)); errors.Is(err, fault.ErrNotFound) || err == nil && old.Kind != m.Kind {
			m.Supersedes = 0
		} else if err != nil {
			return m, false, err
		}
	}
	if err := settleSuccession(ctx, tx, author, &m); err != nil {
		return m, false, err
	}
	m.Version = 1
	marks, args := db.In(nil, append(m.values(), m.Quote))
	if err := tx.QueryRow(ctx, `INSERT INTO memories (`+written+`, quote) VALUES `+marks+` RETURNING id`, args...).Scan(&m.ID); err != nil {
		return m, false, err
	}
	if err := s.link(ctx, tx, &m); err != nil {
		return m, false, err
	}
	if err := s.tellOfProposal(ctx, tx, m); err != nil {
		return m, false, err
	}
	return m, true, s.publish(ctx, tx, m)
}

// saveQuote is apart from rewrite, because whoever edits a memory may not have been given its quote.
func saveQuote(ctx context.Context, tx *db.Tx, m Memory) error {
	_, err := tx.Exec(ctx, `UPDATE memories SET quote = $2 WHERE id = $1`, m.ID, m.Quote)
	return err
}

// SameAudience reports whether the memory is read by the same people as something with the label.
func (m Memory) SameAudience(l access.Label) bool {
	return m.Label.Visibility == l.Visibility && (l.Visibility != access.Private || m.Label.OwnerID == l.OwnerID)
}

const written = `kind, digest, agent, domain, department, title, summary, rationale, outcome, tags, status, quote_shared, assignee, assignee_id,
	due_at, supersedes, person_id, conversation_id, turn_id, version, created_at, updated_at, label, proposes, declined`

func (m Memory) values() []any {
	return []any{
		m.Kind, m.digest(), m.Agent, m.Domain, m.Department, m.Title, m.Summary, m.Rationale, m.Outcome, m.Tags, m.Status, m.QuoteShared,
		m.Assignee, m.AssigneeID, m.Due, m.Supersedes, m.PersonID, m.ConversationID, m.TurnID, m.Version,
		m.CreatedAt, m.UpdatedAt, m.Label, m.Proposes, m.Declined,
	}
}

// rewrite stores the next version of a memory.
func (s *Store) rewrite(ctx context.Context, tx *db.Tx, m *Memory) error {
	m.Version++
	marks, args := db.In([]any{m.ID}, m.values())
	if _, err := tx.Exec(ctx, `UPDATE memories SET (`+written+`) = `+marks+` WHERE id = $1`, args...); err != nil {
		return err
	}
	if err := s.index.Remove(ctx, tx, m.Origin()); err != nil {
		return err
	}
	return s.publish(ctx, tx, *m)
}

// publish makes a memory searchable, and tells those who watch.
func (s *Store) publish(ctx context.Context, tx *db.Tx, m Memory) error {
	s.announce(tx, m)
	return s.index.Add(ctx, tx, search.Split(search.Item{
		Kind: search.Memory, Origin: m.Origin(), Ref: string(m.Kind), Version: m.Version, Title: m.Name(), Location: m.Agent,
		Text: m.Text(), Context: m.Tags, Label: m.Label, Date: m.CreatedAt,
	}))
}

func (s *Store) announce(tx *db.Tx, m Memory) {
	tx.AfterCommit(func() { s.bus.Publish(Topic, m.Label, Notice{m.ID, m.ConversationID, m.TurnID}) })
}

// own locks and returns a memory that the clearance may change.
func (s *Store) own(ctx context.Context, tx *db.Tx, c access.Clearance, id int64) (Memory, error) {
	if err := tx.Lock(ctx, Memory{ID: id}.Origin()); err != nil {
		return Memory{}, err
	}
	return changeable(ctx, tx, c, id)
}

// changeable returns a memory that the clearance may change.
func changeable(ctx context.Context, q db.Querier, c access.Clearance, id int64) (Memory, error) {
	m, err := first(where(ctx, q, c, `id = $1`, id))
	if err == nil && !m.MayChange(c) {
		err = fault.Forbidden("Only the person whose %s this is, or leadership, may change it.", m.Kind)
	}
	return m, err
}

// Update is UpdateTx in a transaction of its own.
func (s *Store) Update(ctx context.Context, c access.Clearance, id int64, edit func(*Memory) error) (Memory, error) {
	return db.Result(ctx, s.db, func(tx *db.Tx) (Memory, error) {
		return s.UpdateTx(ctx, tx, c, id, edit)
	})
}

// UpdateTx edits a memory. To share it or take it back, edit sets Label.Visibility.
func (s *Store) UpdateTx(ctx context.Context, tx *db.Tx, c access.Clearance, id int64, edit func(*Memory) error) (Memory, error) {
	old, err := s.own(ctx, tx, c, id)
	if err != nil {
		return Memory{}, err
	}
	m := old
	if err := edit(&m); err != nil {
		return Memory{}, err
	}
	if err := errors.Join(m.tidy(), settleLabel(c, old, &m)); err != nil {
		return Memory{}, err
	}
	if m.Supersedes != old.Supersedes && m.Supersedes != 0 {
		if earlier, err := first(where(ctx, tx, c, `id = $1`, m.Supersedes)); err != nil {
			return Memory{}, err
		} else if earlier.Kind != m.Kind || earlier.ID >= m.ID {
			return Memory{}, fault.Invalid("A %[1]s can supersede only an earlier %[1]s.", m.Kind)
		}
	}
	if m.QuoteShared && !old.QuoteShared && (c.PersonID == 0 || c.PersonID != m.PersonID) {
		return Memory{}, fault.Forbidden("Only the person who said them may share the words that this %s was taken from.", m.Kind)
	}
	if m.Supersedes != old.Supersedes || m.Label.Visibility != old.Label.Visibility && old.Label.Visibility == access.Private {
		if err := settleSuccession(ctx, tx, c, &m); err != nil {
			return Memory{}, err
		}
	}
	if m.Label != old.Label {
		if m.Label, err = s.graph.Share(ctx, tx, m.Ref(), m.Label); err != nil {
			return Memory{}, err
		}
	}
	m.UpdatedAt = s.clock.Now()
	if err := s.rewrite(ctx, tx, &m); err != nil {
		return Memory{}, err
	}
	if m.Proposes != old.Proposes {
		if err := s.tellOfProposal(ctx, tx, m); err != nil {
			return Memory{}, err
		}
	}
	if m.Text() != old.Text() {
		if err := s.sources.Supersede(ctx, tx, m.Origin(), m.Version); err != nil {
			return Memory{}, err
		}
	}
	return m, nil
}

// settleLabel settles the label of a memory whose visibility was edited.
func settleLabel(c access.Clearance, old Memory, m *Memory) error {
	wanted := m.Label.Visibility
	m.Label = old.Label
	switch {
	case wanted == old.Label.Visibility:
		return nil
	case c.PersonID == 0 || c.PersonID != old.Label.OwnerID && (c.Level < access.LevelLeadership || wanted == access.Private):
		return fault.Forbidden("Only the person whose %s this is may change who sees it, and not from a shared room.", m.Kind)
	case wanted == access.Private:
		m.Label = access.PrivateTo(c.PersonID).At(c.Level).Join(old.Label.Marks())
	default:
		m.Label.Visibility, m.Label.Level = wanted, access.LevelNone
	}
	return nil
}

// Share changes who may see a memory.
func (s *Store) Share(ctx context.Context, c access.Clearance, id int64, with access.Visibility) (Memory, error) {
	return s.Update(ctx, c, id, func(m *Memory) error { m.Label.Visibility = with; return nil })
}

// ShareTurn shares what was remembered privately from one of the person's turns, advice aside.
func (s *Store) ShareTurn(ctx context.Context, tx *db.Tx, c access.Clearance, turnID int64, with access.Visibility) error {
	found, err := where(ctx, tx, c, `turn_id = $1 AND kind <> 'advice' AND `+access.Private.SQL("m"), turnID)
	for _, m := range found {
		if _, err := s.UpdateTx(ctx, tx, c, m.ID, func(m *Memory) error { m.Label.Visibility = with; return nil }); err != nil {
			return err
		}
	}
	return err
}
