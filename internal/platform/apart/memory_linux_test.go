package apart_test

import (
	"context"
	"errors"
	"syscall"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/apart"
)

func init() { //nolint:gochecknoinits // the order exists only on Linux
	orders["hang at the limit"] = func() {
		for {
			_, err := syscall.Mmap(-1, 0, 1<<20, syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
			if err != nil {
				<-context.Background().Done()
			}
		}
	}
}

func TestAHelperThatHangsAtItsLimitIsEnded(t *testing.T) {
	if _, err := job.Run(t.Context(), "hang at the limit"); !errors.Is(err, apart.ErrDied) {
		t.Errorf("got %v", err)
	}
}
