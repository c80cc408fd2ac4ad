package effect_test

import (
	"errors"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/effect"
)

// hold stores a call of the owner's that waits for an hour.
func hold(t *testing.T, c *apptest.Cabinet, callID string) effect.Effect {
	t.Helper()
	eff := effect.Effect{
		CallID: callID, ConversationID: "s", TurnID: 1, PersonID: c.Owner.ID, Tool: "shell", Input: []byte("{}"),
		Reason: "It asks.", Status: effect.Held, ExpiresAt: c.Clock.Now().Add(time.Hour), Label: access.PrivateTo(c.Owner.ID),
	}
	if err := c.App.DB.Write(t.Context(), func(tx *db.Tx) error { return c.App.Ledger.Add(t.Context(), tx, &eff) }); err != nil {
		t.Fatal(err)
	}
	return eff
}

func start(t *testing.T) *apptest.Cabinet {
	c := apptest.Scripted(t, apptest.Options{}, llmtest.Text("Hello."))
	c.Ask("s", "Hello?")
	return c
}

func TestAHeldCallIsDecidedOnceAndOnlyInTime(t *testing.T) {
	c := start(t)
	decide := func(eff effect.Effect) bool {
		decided, err := db.Result(t.Context(), c.App.DB, func(tx *db.Tx) (bool, error) {
			return c.App.Ledger.Decide(t.Context(), tx, eff.ID, c.Owner.ID, effect.Rejected)
		})
		if err != nil {
			t.Fatal(err)
		}
		return decided
	}
	prompt, late := hold(t, c, "prompt"), hold(t, c, "late")
	if first, second := decide(prompt), decide(prompt); !first || second {
		t.Errorf("the first decision counted: %t; the second: %t", first, second)
	}
	c.Clock.Advance(time.Hour)
	if decide(late) {
		t.Error("a call was decided after its time")
	}
}

func TestACallIsHiddenFromThoseWhoMayNotSeeItsPrompt(t *testing.T) {
	c := start(t)
	eff := hold(t, c, "call")
	if _, err := c.App.Ledger.Get(t.Context(), c.Owner.Clearance(), eff.ID); err != nil {
		t.Errorf("its own person gets %v", err)
	}
	colleague := access.Clearance{Level: access.LevelLeadership, PersonID: c.Owner.ID + 1}
	if _, err := c.App.Ledger.Get(t.Context(), colleague, eff.ID); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("a colleague gets %v", err)
	}
}

func TestAStandingApprovalCoversOneScopeUntilItsHolderRevokesIt(t *testing.T) {
	c, ctx := start(t), t.Context()
	ledger, grant := c.App.Ledger, effect.Grant{PersonID: c.Owner.ID, Agent: "executive", Tool: "shell", Scope: "git log"}
	if err := c.App.DB.Write(ctx, func(tx *db.Tx) error { return ledger.Allow(ctx, tx, grant) }); err != nil {
		t.Fatal(err)
	}
	want := func(scope string, allowed bool) {
		t.Helper()
		grant.Scope = scope
		if got, err := ledger.Allows(ctx, grant); got != allowed || err != nil {
			t.Errorf("%q is allowed: %t, %v", scope, got, err)
		}
	}
	want("git log", true)
	want("git push", false)
	stored, err := ledger.Grants(ctx, c.Owner.ID)
	if err != nil || len(stored) != 1 {
		t.Fatalf("got %v, %v", stored, err)
	}
	if err := ledger.Revoke(ctx, c.Owner.ID+1, stored[0].ID); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("a colleague revoked it: %v", err)
	}
	if err := ledger.Revoke(ctx, c.Owner.ID, stored[0].ID); err != nil {
		t.Fatal(err)
	}
	want("git log", false)
}
