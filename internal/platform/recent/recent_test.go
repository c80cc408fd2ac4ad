package recent_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/recent"
)

func want(t *testing.T, c *recent.Cache[string, int], key string, value int) {
	t.Helper()
	if got, found := c.Get(key); got != value || found != (value != 0) {
		t.Errorf("Get(%q) = %d, %v, want %d", key, got, found, value)
	}
}

func TestTheLeastRecentlyUsedValueGoesFirst(t *testing.T) {
	var c recent.Cache[string, int]
	c.Put("a", 1, 4, 10)
	c.Put("b", 2, 4, 10)
	c.Put("b", 3, 4, 10)
	want(t, &c, "b", 3)
	want(t, &c, "a", 1)
	c.Put("c", 4, 4, 10)
	want(t, &c, "b", 0)
	c.Drop(func(key string) bool { return key == "a" })
	want(t, &c, "a", 0)
	want(t, &c, "c", 4)
}

func TestAValueGoesOnceItIsNoLongerUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := clockwork.NewFakeClock()
		c := recent.Cache[string, int]{Clock: clock, KeepFor: time.Minute}
		c.Put("used", 1, 1, 10)
		c.Put("unused", 2, 1, 10)
		clock.Advance(40 * time.Second)
		want(t, &c, "used", 1)
		clock.Advance(40 * time.Second)
		synctest.Wait()
		want(t, &c, "unused", 0)
		want(t, &c, "used", 1)
	})
}
