package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// Notices returns what a reader should know about whether a memory stands, and for whom.
func (s *Store) Notices(ctx context.Context, c access.Clearance, m Memory) ([]Remark, error) {
	notices := slices.Clone(m.Remarks)
	say := func(format string, args ...any) {
		notices = append(notices, Remark{Text: fmt.Sprintf(format, args...)})
	}
	proposed := Memory{Kind: m.Kind, ID: m.Proposes}.number()
	switch {
	case m.Declined:
		say("This was a proposal, and it was declined.")
	case m.Pending():
		say("This is a proposal. %s stands until its author or leadership accepts it.", proposed)
	case !m.RevivedAt.IsZero() && m.SupersededBy == 0 && c.Sees(m.revivedFor):
		say("This %s is current again: the one that replaced it was deleted on %s.",
			m.Kind, m.RevivedAt.Format(time.DateOnly))
	}
	if m.SupersededBy != 0 {
		return notices, nil
	}
	outdated, err := s.stillSeen(ctx, c, m)
	return append(notices, outdated...), err
}

// stillSeen names the memory's predecessors that still stand for people who cannot see what replaced them.
func (s *Store) stillSeen(ctx context.Context, c access.Clearance, m Memory) (notices []Remark, err error) {
	const furthest = 20
	for range furthest {
		if m.Supersedes == 0 {
			break
		}
		old, err := s.Get(ctx, c, m.Supersedes)
		if errors.Is(err, fault.ErrNotFound) {
			break
		} else if err != nil {
			return nil, err
		}
		who, err := s.leftWith(ctx, old)
		if err != nil {
			return nil, err
		}
		if who != "" {
			text := fmt.Sprintf("%s still sees %s as current, until %s is shared with them.", who, old.number(), m.number())
			notices = append(notices, Remark{Text: text})
		}
		m = old
	}
	return notices, nil
}

// leftWith names those who see a superseded memory and none of its successors, if there are any.
func (s *Store) leftWith(ctx context.Context, old Memory) (string, error) {
	stands := func(level access.Level) (bool, error) {
		found, err := current(ctx, s.db, access.Clearance{Level: level}, `id = $1`, old.ID)
		return len(found) > 0, err
	}
	team, teamErr := stands(access.LevelTeam)
	leadership, err := stands(access.LevelLeadership)
	who := ""
	switch {
	case team && leadership:
		who = "Everyone else"
	case team:
		who = "The team outside leadership"
	case leadership:
		who = "The rest of leadership"
	}
	return who, errors.Join(teamErr, err)
}

// IfDeleted says which earlier memory becomes current when this one is deleted, if any does.
func (s *Store) IfDeleted(ctx context.Context, c access.Clearance, m Memory) (string, error) {
	if m.Supersedes == 0 || m.SupersededBy != 0 {
		return "", nil
	}
	revived, err := db.Column[bool](s.db.QueryRow(ctx, `
		SELECT EXISTS (SELECT 1 FROM memories m WHERE id = $1 AND `+c.SQL("m")+`)
		AND NOT EXISTS (SELECT 1 FROM memories n WHERE supersedes = $1 AND id <> $2 AND `+c.SQL("n")+`)`, m.Supersedes, m.ID))
	if err != nil || !revived {
		return "", err
	}
	return fmt.Sprintf("Without this one, %s becomes current again.", Memory{Kind: m.Kind, ID: m.Supersedes}.number()), nil
}
