package turn

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
)

func TestClaimsToHaveActedAreToldFromOtherTalkOfActs(t *testing.T) {
	asked := conversation.Turn{ID: 2, Cause: "chat", Input: "Well?"}
	held := []effect.Effect{{TurnID: 2, Status: effect.Held, Summary: "Post the note"}}
	for _, answer := range []string{
		"Posted!", "Sent.", "Done — sent.", "✅ Posted", "The note is now in the CRM.", "Email sent!", "Saved it for you.",
		"I've gone ahead and posted it.", "Your message is on its way.", "It's been scheduled.", "The update went out this morning.",
		"Successfully posted the note.", "Okay, booked.", "I logged the call.",
	} {
		if claimIn(answer, asked, nil) != falseClaim || claimIn(answer, asked, held) != falseClaim {
			t.Errorf("%q passes", answer)
		}
	}
	for _, answer := range []string{
		"Here is a draft.", "Shall I post it?", "The note waits for your approval.", "Scheduled jobs run at 08:00.",
		"Northwind sent the notice in May.", `She wrote "I sent it".`, "I added a table below.", "Cash is now in good shape.",
	} {
		if claimIn(answer, asked, nil) != noClaim {
			t.Errorf("%q counts as a claim", answer)
		}
	}
}

func TestAClaimThatAnotherActMightBackIsDoubtful(t *testing.T) {
	now := conversation.Turn{ID: 2, Cause: "chat"}
	for want, eff := range map[claim]effect.Effect{
		noClaim:       {TurnID: 2, Status: effect.Done, Tool: "send_message"},
		doubtfulClaim: {TurnID: 2, Status: effect.Done, Tool: "save_memory"},
		falseClaim:    {TurnID: 2, Status: effect.Failed, Tool: "send_message"},
	} {
		if got := claimIn("I sent it.", now, []effect.Effect{eff}); got != want {
			t.Errorf("after %s (%s) the claim is %d, want %d", eff.Tool, eff.Status, got, want)
		}
	}
}

func TestAHeldCallIsStatedWhateverTheAnswerSays(t *testing.T) {
	held := []effect.Effect{{TurnID: 2, Status: effect.Held, Summary: "Post the note"}}
	if got := ledgerNotes(conversation.Turn{ID: 2}, noClaim, held); !strings.Contains(got, "waits for approval: Post the note") {
		t.Errorf("the answer ends %q", got)
	}
}
