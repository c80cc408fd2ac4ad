package fault_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

var spent = fault.Notice{
	Code: "budget_spent", Cause: "The budget is spent.", Remedy: "Raise {setting}.", Setting: "budget.dailyUsd", Terminal: "Use `cabinet config set`.",
}

func TestANoticeIsWordedForEachSurface(t *testing.T) {
	err := fmt.Errorf("ask the model: %w", spent.Fault(fault.ErrLimited))
	text, meant := fault.Message(err)
	if text != "The budget is spent. Raise budget.dailyUsd. Use `cabinet config set`." || !meant || !errors.Is(err, fault.ErrLimited) {
		t.Errorf("the terminal gets %q", text)
	}
	if got := fault.NoticeOf(err).Words("the daily budget"); got != "The budget is spent. Raise the daily budget." {
		t.Errorf("a page gets %q", got)
	}
	if got := fault.NoticeOf(errors.New("password=hunter2")); strings.Contains(got.Error(), "hunter2") {
		t.Errorf("an internal error shows as %q", got)
	}
}

func TestANoticeIsStoredWholeAndOlderTextIsItsCause(t *testing.T) {
	stored, err := spent.Value()
	if err != nil {
		t.Fatal(err)
	}
	for value, want := range map[any]fault.Notice{stored: spent, "": {}, "{not JSON": {Cause: "{not JSON"}} {
		var got fault.Notice
		if err := got.Scan(value); err != nil || got != want {
			t.Errorf("%q reads as %#v (%v)", value, got, err)
		}
	}
	var older struct{ Error fault.Notice }
	if err := json.Unmarshal([]byte(`{"Error":"It failed."}`), &older); err != nil || older.Error.Cause != "It failed." {
		t.Errorf("a string reads as %#v (%v)", older.Error, err)
	}
}
