package search

import (
	"cmp"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
)

// A record is what ranking needs of a passage.
type record struct {
	id     int64
	boost  float32
	terms  terms
	vector vector // nil until embedded
}

// A row is a record as it is read, with where it belongs.
type row struct {
	record
	origin   string
	audience audience
}

// An audience decides which searches consider a passage.
type audience struct {
	label  access.Label
	domain string
}

// A group is the entries with one audience.
type group struct {
	members      bitset
	count, words int
}

// A thread is the entries of one origin, in order.
type thread struct {
	origin string
	slots  []slot
}

// An entry is a record on a shelf.
type entry struct {
	record
	length int // of its body
	thread *thread
	group  *group
}

// A shelf is the passages of one kind, in memory. Slots are never used again, so
// postings only grow, and an entry is dropped by leaving its group.
type shelf struct {
	kind Kind
	// A lean shelf keeps no terms or vectors. A search reads those of its shortlist.
	lean     bool
	entries  []entry
	sketches []sketch // by slot
	byID     map[int64]slot
	threads  map[string]*thread
	groups   map[audience]*group
	postings postings
}

func newShelf(of scope) *shelf {
	return &shelf{
		kind: of.kind, lean: of.kind == Conversations && of.origin == "",
		byID: map[int64]slot{}, threads: map[string]*thread{}, groups: map[audience]*group{}, postings: postings{of: map[term]uint32{}},
	}
}

// put adds a row, or takes its new vector and audience. A passage's words never change.
func (s *shelf) put(r row) {
	at, known := s.byID[r.id]
	if known {
		s.leave(at)
	} else {
		at = s.place(r)
	}
	g := s.groups[r.audience]
	if g == nil {
		g = &group{}
		s.groups[r.audience] = g
	}
	for len(g.members) <= int(at/64) {
		g.members = append(g.members, 0)
	}
	e := &s.entries[at]
	g.members.add(at)
	g.count, g.words = g.count+1, g.words+e.length
	e.record, e.group, s.sketches[at] = r.record, g, r.vector.sketch()
	if s.lean {
		e.terms, e.vector = nil, nil
	}
}

// place gives a new row its slot, its place in its thread and its postings.
func (s *shelf) place(r row) slot {
	at, t, fields := slot(len(s.entries)), s.threads[r.origin], r.terms.fields()
	if t == nil {
		t = &thread{origin: r.origin}
		s.threads[r.origin] = t
	}
	t.slots = slices.Insert(t.slots, s.position(t, r.id), at)
	s.entries, s.sketches = append(s.entries, entry{length: len(fields[bodyField]), thread: t}), append(s.sketches, sketch{})
	s.byID[r.id] = at
	for field, words := range fields {
		for _, word := range words {
			if word > maxLabel {
				s.postings.add(word, at, field)
			}
		}
	}
	return at
}

// position returns where an id is in a thread, or would go.
func (s *shelf) position(t *thread, id int64) int {
	i, _ := slices.BinarySearchFunc(t.slots, id, func(at slot, id int64) int { return cmp.Compare(s.entries[at].id, id) })
	return i
}

func (s *shelf) leave(at slot) {
	e := &s.entries[at]
	e.group.members.remove(at)
	e.group.count, e.group.words = e.group.count-1, e.group.words-e.length
}

func (s *shelf) drop(ids []int64) {
	touched := map[*thread]bool{}
	for _, id := range ids {
		if at, known := s.byID[id]; known {
			s.leave(at)
			touched[s.entries[at].thread], s.entries[at] = true, entry{}
			delete(s.byID, id)
		}
	}
	for t := range touched {
		if t.slots = slices.DeleteFunc(t.slots, func(at slot) bool { return s.entries[at].thread == nil }); len(t.slots) == 0 {
			delete(s.threads, t.origin)
		}
	}
}
