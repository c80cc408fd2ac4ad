// Package event tells watchers what is happening. Delivery is best effort: a
// slow subscriber loses events, so the database is always the truth.
package event

import (
	"encoding/json"
	"sync"

	"github.com/cabinet/cabinet/internal/platform/access"
)

// backlog is how many events a subscriber may fall behind before it loses one.
const backlog = 256

// An Event is one notice. Whoever passes it on to a person checks Label first.
type Event struct {
	Topic string          `json:"topic"`
	Label access.Label    `json:"label"`
	Data  json.RawMessage `json:"data"`
}

// A Bus carries events to subscribers. The zero value is ready to use.
type Bus struct {
	mu    sync.RWMutex
	subs  map[string]map[*Subscription]struct{}
	relay func(*Event)
}

// Publish sends data, as JSON, to the topic's subscribers on every replica.
func (b *Bus) Publish(topic string, label access.Label, data any) {
	encoded, err := json.Marshal(data)
	if err != nil {
		return
	}
	e := &Event{Topic: topic, Label: label, Data: encoded}
	b.Deliver(e)
	b.mu.RLock()
	relay := b.relay
	b.mu.RUnlock()
	if relay != nil {
		relay(e)
	}
}

// Deliver hands an event to the subscribers in this process alone.
func (b *Bus) Deliver(e *Event) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	for sub := range b.subs[e.Topic] {
		select {
		case sub.events <- e:
		default:
		}
	}
}

// A Subscription receives the events of some topics until it is closed.
type Subscription struct {
	bus    *Bus
	topics []string
	events chan *Event
}

// Subscribe starts listening to the topics.
func (b *Bus) Subscribe(topics ...string) *Subscription {
	sub := &Subscription{bus: b, topics: topics, events: make(chan *Event, backlog)}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.subs == nil {
		b.subs = map[string]map[*Subscription]struct{}{}
	}
	for _, topic := range topics {
		if b.subs[topic] == nil {
			b.subs[topic] = map[*Subscription]struct{}{}
		}
		b.subs[topic][sub] = struct{}{}
	}
	return sub
}

// Events returns the channel that events arrive on. It is never closed.
func (s *Subscription) Events() <-chan *Event { return s.events }

// Close stops the subscription.
func (s *Subscription) Close() {
	s.bus.mu.Lock()
	defer s.bus.mu.Unlock()
	for _, topic := range s.topics {
		delete(s.bus.subs[topic], s)
		if len(s.bus.subs[topic]) == 0 {
			delete(s.bus.subs, topic)
		}
	}
}
