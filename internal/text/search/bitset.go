package search

import (
	"iter"
	"math/bits"
)

// A slot is the place of an entry on its shelf.
type slot = uint32

// A bitset is a set of slots.
type bitset []uint64

func newBitset(slots int) bitset { return make(bitset, (slots+63)/64) }

func (b bitset) add(at slot)      { b[at/64] |= 1 << (at % 64) }
func (b bitset) remove(at slot)   { b[at/64] &^= 1 << (at % 64) }
func (b bitset) has(at slot) bool { return b[at/64]&(1<<(at%64)) != 0 }

func (b bitset) all() iter.Seq[slot] {
	return func(yield func(slot) bool) {
		for i, word := range b {
			for ; word != 0; word &= word - 1 {
				if !yield(slot(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// shared returns how many slots are in all three sets. The second and third are at least as long as the first.
func shared(a, b, c bitset) (n int) {
	for i, word := range a {
		n += bits.OnesCount64(word & b[i] & c[i])
	}
	return n
}
