// Package recent keeps in memory the values that were used last.
package recent

import (
	"slices"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
)

// A Cache holds a few values, and is safe for concurrent use. The zero value is empty.
type Cache[K comparable, V any] struct {
	// With a Clock, a value also goes once it has not been used for KeepFor.
	Clock   clockwork.Clock
	KeepFor time.Duration

	mu      sync.Mutex
	entries []*entry[K, V] // the last used comes last
}

type entry[K comparable, V any] struct {
	key    K
	value  V
	size   int
	expiry clockwork.Timer
}

// Get returns a key's value, and counts that as a use.
func (c *Cache[K, V]) Get(key K) (value V, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.entries, func(e *entry[K, V]) bool { return e.key == key })
	if i < 0 {
		return value, false
	}
	e := c.entries[i]
	c.entries = append(slices.Delete(c.entries, i, i+1), e)
	if e.expiry != nil {
		e.expiry.Reset(c.KeepFor)
	}
	return e.value, true
}

// Put stores a key's value, and then drops the least recently used until the sizes add up to at most capacity.
func (c *Cache[K, V]) Put(key K, value V, size, capacity int) {
	c.Drop(func(other K) bool { return other == key })
	added := &entry[K, V]{key: key, value: value, size: size}
	c.mu.Lock()
	if c.Clock != nil {
		added.expiry = c.Clock.AfterFunc(c.KeepFor, func() { c.drop(func(e *entry[K, V]) bool { return e == added }) })
	}
	c.entries = append(c.entries, added)
	c.mu.Unlock()
	total := 0
	c.drop(func(e *entry[K, V]) bool {
		total += e.size
		return total > capacity
	})
}

// Drop removes the values whose keys match.
func (c *Cache[K, V]) Drop(matches func(K) bool) {
	c.drop(func(e *entry[K, V]) bool { return matches(e.key) })
}

// drop asks of each entry, from the last used on, whether it is to go.
func (c *Cache[K, V]) drop(goes func(*entry[K, V]) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, e := range slices.Backward(c.entries) {
		if !goes(e) {
			continue
		}
		c.entries = slices.Delete(c.entries, i, i+1)
		if e.expiry != nil {
			e.expiry.Stop()
		}
	}
}
