package brief

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// A mark is the set of things that a job has seen. What is new counts as a change, and what has gone does not.
type mark map[string]bool

func readMark(texts ...string) mark {
	m := mark{}
	for _, text := range texts {
		for word := range strings.FieldsSeq(text) {
			m[word] = true
		}
	}
	return m
}

func digest(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return hex.EncodeToString(sum[:8])
}

func (i Item) key() string { return digest(i.Kind, i.ID, i.Stage) }

func (m mark) lacks(i Item) bool { return !i.Minor && !m[i.key()] }

// news reports whether the facts hold something that the mark does not.
func (m mark) news(f Facts) bool {
	return slices.ContainsFunc(f.Sections(), func(s Section) bool { return slices.ContainsFunc(s.Items, m.lacks) })
}

// markOf returns the stored form of a mark that holds the facts and some more words.
func markOf(f Facts, words ...string) string {
	for _, s := range f.Sections() {
		for _, i := range s.Items {
			if !i.Minor {
				words = append(words, i.key())
			}
		}
	}
	return strings.Join(words, " ")
}
