package memory

import (
	"cmp"
	"context"
	"fmt"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// Pending reports whether the memory is a proposal that nobody has accepted or declined.
func (m Memory) Pending() bool { return m.Proposes != 0 && !m.Declined }

// author returns the present clearance of whoever said the memory or, if that was nobody, the given one.
func (s *Store) author(ctx context.Context, m Memory, otherwise access.Clearance) (access.Clearance, error) {
	if m.PersonID == 0 {
		return otherwise, nil
	}
	person, err := s.people.Get(ctx, m.PersonID)
	return access.Clearance{Level: person.Clearance().Level, PersonID: m.PersonID}, fault.UnlessGone(err)
}

// settleSuccession makes a shared memory a proposal if it would supersede one that by may not
// change. A private one supersedes anything, since it does so only for its own person.
func settleSuccession(ctx context.Context, tx *db.Tx, by access.Clearance, m *Memory) error {
	if m.Supersedes == 0 || m.Label.Visibility == access.Private {
		return nil
	}
	old, err := load(ctx, tx, Memory{ID: m.Supersedes}.Ref())
	if err != nil {
		return err
	}
	m.Proposes, m.Declined = 0, false
	if !old.MayChange(by) {
		m.Proposes, m.Supersedes = old.ID, 0
	}
	return nil
}

// tellOfProposal asks the author of the memory that a new proposal would replace. Leadership finds it in the list.
func (s *Store) tellOfProposal(ctx context.Context, tx *db.Tx, m Memory) error {
	if !m.Pending() || m.Label.Visibility == access.Private {
		return nil
	}
	old, err := load(ctx, tx, Memory{ID: m.Proposes}.Ref())
	if err != nil {
		return err
	}
	proposal, err := load(ctx, tx, m.Ref())
	if err != nil {
		return err
	}
	asked, err := s.author(ctx, old, access.Clearance{})
	if err != nil {
		return err
	}
	if !asked.Sees(m.Label) || !asked.Sees(old.Label) {
		owner, err := s.people.OwnerTx(ctx, tx)
		if err != nil {
			return err
		}
		asked = owner.Clearance()
	}
	// It quotes neither, so that deleting one leaves nothing of it here.
	text := fmt.Sprintf("%s proposes to replace %s with %s. The earlier one stands until you accept that, on the page Decisions.",
		cmp.Or(proposal.Author, "A colleague"), old.number(), m.number())
	return s.outbox.Notify(ctx, tx, asked.PersonID, fmt.Sprintf("proposal:%d:%d", m.ID, old.ID), fault.Notice{Cause: text})
}

// MayAnswer reports whether the clearance may accept or decline a proposal to replace this memory.
func (m Memory) MayAnswer(c access.Clearance) bool { return c.PersonID != 0 && m.MayChange(c) }

// Answer accepts or declines a proposal. An accepted one supersedes what it proposed to replace
// or, if that has been replaced meanwhile, what took its place.
func (s *Store) Answer(ctx context.Context, c access.Clearance, id int64, accept bool) (m Memory, err error) {
	err = s.db.WriteLocked(ctx, Memory{ID: id}.Origin(), func(tx *db.Tx) error {
		if m, err = first(where(ctx, tx, c, `id = $1`, id)); err != nil {
			return err
		}
		if !m.Pending() {
			return fault.Conflict("%s is no open proposal.", m.number())
		}
		old, err := standingFor(ctx, tx, c, m)
		if err != nil {
			return err
		}
		if !old.MayAnswer(c) {
			return fault.Forbidden("Only the person whose %s it would replace, or leadership, may answer this proposal.", m.Kind)
		}
		verdict := "declined"
		m.Declined = !accept
		if accept {
			verdict = "accepted"
			m.Supersedes, m.Proposes = old.ID, 0
		}
		m.UpdatedAt = s.clock.Now()
		if err := s.rewrite(ctx, tx, &m); err != nil || m.PersonID == 0 {
			return err
		}
		return s.outbox.Notify(ctx, tx, m.PersonID, "", fault.Say("%s, your proposal, was %s.", m.number(), verdict))
	})
	return m, err
}

// standingFor returns the latest shared successor of what a proposal would replace, or that itself.
func standingFor(ctx context.Context, tx *db.Tx, c access.Clearance, proposal Memory) (Memory, error) {
	old, err := first(where(ctx, tx, c, `id = $1`, proposal.Proposes))
	for err == nil && old.SupersededBy != 0 {
		var next Memory
		next, err = first(where(ctx, tx, c, `id = $1`, old.SupersededBy))
		if !next.Label.Covers(proposal.Label) {
			break
		}
		old = next
	}
	return old, err
}

// closeGap mends the succession around a memory that is about to be deleted.
func (s *Store) closeGap(ctx context.Context, tx *db.Tx, gone Memory) error {
	if _, err := tx.Exec(ctx, `UPDATE memories SET proposes = $2 WHERE proposes = $1`, gone.ID, gone.Supersedes); err != nil {
		return err
	}
	heirs, err := query(ctx, tx, access.Clearance{}, `supersedes = $1`, gone.ID)
	if err != nil {
		return err
	}
	for _, heir := range heirs {
		if err := s.inherit(ctx, tx, heir, gone); err != nil {
			return err
		}
	}
	if len(heirs) > 0 || gone.Supersedes == 0 {
		return nil
	}
	// Only those who saw the deleted memory may learn that there was one.
	_, err = tx.Exec(ctx, `UPDATE memories SET revived_at = $2, revived_for = $3 WHERE id = $1`,
		gone.Supersedes, s.clock.Now(), gone.Label.Audience())
	return err
}

// inherit makes a memory supersede what its deleted predecessor did.
func (s *Store) inherit(ctx context.Context, tx *db.Tx, heir, gone Memory) error {
	heir.Supersedes = gone.Supersedes
	if gone.Label.Visibility == access.Private { // it needed no right to supersede, so it passes on none
		author, err := s.author(ctx, heir, access.Clearance{})
		if err != nil {
			return err
		}
		if err := settleSuccession(ctx, tx, author, &heir); err != nil {
			return err
		}
	}
	_, err := tx.Exec(ctx, `UPDATE memories SET supersedes = $2, proposes = $3 WHERE id = $1`, heir.ID, heir.Supersedes, heir.Proposes)
	if err != nil {
		return err
	}
	return s.tellOfProposal(ctx, tx, heir)
}
