package conversation_test

import (
	"errors"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/owner"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

var (
	ada = access.Clearance{Level: access.LevelLeadership, PersonID: 1}
	ben = access.Clearance{Level: access.LevelLeadership, PersonID: 2}
)

// A rig is the store of a product in which Ada has a conversation that no job is working on.
type rig struct {
	*conversation.Store
	t    *testing.T
	db   *db.DB
	chat conversation.Conversation
}

func each(t *testing.T, test func(r rig)) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		r := rig{Store: c.App.Conversations, t: t, db: c.App.DB}
		r.write(func(tx *db.Tx) (err error) {
			r.chat, err = r.Open(t.Context(), tx, conversation.Main(ada.PersonID, "executive"))
			return err
		})
		test(r)
	})
}

func (r rig) write(fn func(*db.Tx) error) {
	r.t.Helper()
	if err := r.db.Write(r.t.Context(), fn); err != nil {
		r.t.Fatal(err)
	}
}

func (r rig) add(t conversation.Turn) conversation.Turn {
	t.ConversationID, t.PersonID = r.chat.ID, ada.PersonID
	r.write(func(tx *db.Tx) (err error) {
		t, err = r.AddTurn(r.t.Context(), tx, t)
		return err
	})
	return t
}

func (r rig) activate() (next conversation.Turn) {
	r.write(func(tx *db.Tx) (err error) {
		next, err = r.Activate(r.t.Context(), tx, r.chat.ID)
		return err
	})
	return next
}

func TestWhoeverClaimsATurnShutsOutTheEarlierHolder(t *testing.T) {
	each(t, func(r rig) {
		ctx := r.t.Context()
		first := r.add(conversation.Turn{Input: "one"})
		r.activate()
		var leases []conversation.Lease
		for range 2 {
			r.write(func(tx *db.Tx) error {
				c, _, err := r.Claim(ctx, tx, r.chat.ID, first.ID)
				leases = append(leases, conversation.Lease{ConversationID: c.ID, TurnID: first.ID, Fence: c.Fence})
				return err
			})
		}
		if _, err := r.Check(ctx, r.db, leases[0]); !errors.Is(err, conversation.ErrFenced) {
			r.t.Errorf("the earlier lease gives %v", err)
		}
		if _, err := r.Check(ctx, r.db, leases[1]); err != nil {
			r.t.Errorf("the later lease gives %v", err)
		}
	})
}

func TestTurnsBecomeActiveInOrderAndAPauseHoldsBackOnlyUnattendedOnes(t *testing.T) {
	each(t, func(r rig) {
		job := r.add(conversation.Turn{Input: "job", Unattended: true})
		question := r.add(conversation.Turn{Input: "question"})
		if next := r.activate(); next.ID != job.ID {
			r.t.Errorf("turn %d is first, want %d", next.ID, job.ID)
		}
		r.write(func(tx *db.Tx) error { return r.FinishTurn(r.t.Context(), tx, &job) })
		r.write(func(tx *db.Tx) error { return r.FinishTurn(r.t.Context(), tx, &question) })

		r.add(conversation.Turn{Input: "later job", Unattended: true})
		question = r.add(conversation.Turn{Input: "later question"})
		r.write(func(tx *db.Tx) error {
			_, err := r.Pause(r.t.Context(), tx, ada.PersonID)
			return err
		})
		if next := r.activate(); next.ID != question.ID {
			r.t.Errorf("in a pause turn %d is first, want %d", next.ID, question.ID)
		}
	})
}

func TestAChatAndItsTurnsAreHiddenFromEveryoneElse(t *testing.T) {
	each(t, func(r rig) {
		ctx := r.t.Context()
		turn := r.add(conversation.Turn{Input: "My salary?", Owner: owner.Owner{Kind: owner.Alert, Number: 7}})
		_, chatErr := r.Get(ctx, ben, r.chat.ID)
		_, turnErr := r.GetTurn(ctx, ben, turn.ID)
		if !errors.Is(chatErr, fault.ErrNotFound) || !errors.Is(turnErr, fault.ErrNotFound) {
			r.t.Errorf("a colleague gets %v and %v", chatErr, turnErr)
		}
		if own, err := r.GetTurn(ctx, ada, turn.ID); err != nil || own.Input != turn.Input || own.Owner != turn.Owner {
			r.t.Errorf("its person gets %+v (%v)", own, err)
		}
	})
}

func TestAResetLeadsTheAddressToANewConversationAndKeepsTheOld(t *testing.T) {
	each(t, func(r rig) {
		ctx := r.t.Context()
		var fresh conversation.Conversation
		r.write(func(tx *db.Tx) (err error) {
			if err := r.Reset(ctx, tx, r.chat); err != nil {
				return err
			}
			fresh, err = r.Open(ctx, tx, conversation.Main(ada.PersonID, "executive"))
			return err
		})
		old, err := r.Get(ctx, ada, r.chat.ID)
		if err != nil || old.ArchivedAt.IsZero() || fresh.ID == old.ID {
			r.t.Errorf("the address leads to %s, and the old conversation is %+v (%v)", fresh.ID, old, err)
		}
	})
}
