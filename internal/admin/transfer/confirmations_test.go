package transfer

import (
	"slices"
	"testing"

	"github.com/cabinet/cabinet/internal/store/conversation"
)

func TestAnExportedAnswerSaysWhoConfirmedItsFigures(t *testing.T) {
	const check = `{"figures":[{"text":"$7,310","status":"stated","confirmed":{"by":"Ana","at":"2027-03-03T09:00:00Z"}}]}`
	turn := conversation.Turn{Input: "And catering?", Answer: "$7,310", Outcome: conversation.Outcome{Check: []byte(check)}}
	got := exchange{Turn: turn}.records()[1].Confirmations
	if !slices.Equal(got, []string{"Confirmed by Ana on 3 March 2027: $7,310."}) {
		t.Errorf("the record has %q", got)
	}
}
