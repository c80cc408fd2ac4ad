package apart_test

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/apart"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

var job = &apart.Job[string, string]{Name: "test", Memory: 64 << 20, Work: work}

// orders holds those that only some systems can carry out.
var orders = map[string]func(){}

func work(_ context.Context, order string, send func(string)) error {
	send("begun" + os.Getenv("SECRET_KEY"))
	switch order {
	case "refuse":
		return fault.TooLarge("Split it.")
	case "grow":
		for held := [][]byte{}; ; {
			held = append(held, make([]byte, 1<<20)) //nolint:staticcheck // it is only there to be held
		}
	case "hang":
		<-make(chan int)
	}
	if do := orders[order]; do != nil {
		do()
	}
	return nil
}

func TestMain(m *testing.M) {
	job.Serve()
	os.Exit(m.Run())
}

func TestHowAHelperEnds(t *testing.T) {
	t.Setenv("SECRET_KEY", " with the key")
	for order, want := range map[string]error{
		"finish": nil, "refuse": fault.ErrTooLarge, "grow": apart.ErrDied, "hang": context.Canceled,
	} {
		ctx, cancel := context.WithCancel(t.Context())
		var got string
		err := job.Stream(ctx, order, func(sent string) {
			got = sent
			if order == "hang" {
				cancel()
			}
		})
		cancel()
		if got != "begun" || !errors.Is(err, want) {
			t.Errorf("%s: got %q and %v, want %v", order, got, err, want)
		}
	}
}
