// Package redline compares two versions of a text, and merges two sets of changes to one.
package redline

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// A Change says what became of a piece of text. The values are public.
type Change string

// The changes.
const (
	Same    Change = "same"
	Removed Change = "removed"
	Added   Change = "added"
)

// A Piece is a stretch of text that is in both versions, or in one only.
type Piece struct {
	Change Change `json:"change" enum:"same,removed,added"`
	Text   string `json:"text"`
}

// A hunk replaces the tokens from start to end of the old version.
type hunk struct {
	start, end int
	with       []string
}

var word = regexp.MustCompile(`\s+|\S+`)

// Compare returns both versions as one run of pieces. Changed lines are compared word by word, so a number is never split.
func Compare(old, new string) []Piece {
	var pieces []Piece
	add := func(change Change, tokens []string) {
		text := strings.Join(tokens, "")
		if last := len(pieces) - 1; last >= 0 && pieces[last].Change == change {
			pieces[last].Text += text
		} else if text != "" {
			pieces = append(pieces, Piece{change, text})
		}
	}
	lines, nextLine := linesOf(old), 0
	for _, changed := range hunks(lines, linesOf(new)) {
		add(Same, lines[nextLine:changed.start])
		words, nextWord := wordsOf(lines[changed.start:changed.end]), 0
		for _, h := range hunks(words, wordsOf(changed.with)) {
			add(Same, words[nextWord:h.start])
			add(Removed, words[h.start:h.end])
			add(Added, h.with)
			nextWord = h.end
		}
		add(Same, words[nextWord:])
		nextLine = changed.end
	}
	add(Same, lines[nextLine:])
	return pieces
}

// Merge applies to the base both the changes that led to kept and those that led to other. Where both
// changed the same lines, kept's stand. It also returns how many of other's changes were dropped for that.
func Merge(base, kept, other string) (merged string, dropped int) {
	lines := linesOf(base)
	standing := lineByLine(hunks(lines, linesOf(kept)))
	all := slices.Clone(standing)
	for _, h := range lineByLine(hunks(lines, linesOf(other))) {
		rival := slices.IndexFunc(standing, h.overlaps)
		switch {
		case rival < 0:
			all = append(all, h)
		case !slices.Equal(standing[rival].with, h.with):
			dropped++
		}
	}
	slices.SortStableFunc(all, func(a, b hunk) int { return a.start + a.end - b.start - b.end })
	var out []string
	next := 0
	for _, h := range all {
		out = append(out, lines[next:h.start]...)
		out = append(out, h.with...)
		next = h.end
	}
	out = append(out, lines[next:]...)
	return strings.TrimSuffix(strings.Join(out, ""), "\n"), dropped
}

// overlaps reports whether two hunks touch the same line, or add the same lines in one place.
func (h hunk) overlaps(other hunk) bool {
	isRepeat := h.start == other.start && h.end == other.end && slices.Equal(h.with, other.with)
	return isRepeat || h.start < other.end && other.start < h.end
}

// lineByLine splits each hunk that keeps its number of lines, so that the rows of a table are merged one by one.
func lineByLine(all []hunk) (split []hunk) {
	for _, h := range all {
		if len(h.with) != h.end-h.start {
			split = append(split, h)
			continue
		}
		for i := range h.with {
			split = append(split, hunk{h.start + i, h.start + i + 1, h.with[i : i+1]})
		}
	}
	return split
}

func linesOf(text string) []string {
	if text == "" {
		return nil
	}
	return slices.Collect(strings.Lines(text + "\n"))
}

func wordsOf(lines []string) []string { return word.FindAllString(strings.Join(lines, ""), -1) }

// hunks returns the replacements that turn one list of tokens into another, in order.
func hunks(old, new []string) (found []hunk) {
	// The library compares characters, so each distinct token is given one. They begin above the surrogates.
	const firstCode = 0xE000
	codes := map[string]rune{}
	encode := func(tokens []string) []rune {
		encoded := make([]rune, len(tokens))
		for i, token := range tokens {
			if codes[token] == 0 {
				codes[token] = firstCode + rune(len(codes))
			}
			encoded[i] = codes[token]
		}
		return encoded
	}
	inOld, inNew, open := 0, 0, false
	for _, d := range diffmatchpatch.New().DiffMainRunes(encode(old), encode(new), false) {
		n := utf8.RuneCountInString(d.Text)
		if d.Type == diffmatchpatch.DiffEqual {
			inOld, inNew, open = inOld+n, inNew+n, false
			continue
		}
		if !open {
			found, open = append(found, hunk{start: inOld, end: inOld}), true
		}
		h := &found[len(found)-1]
		if d.Type == diffmatchpatch.DiffDelete {
			inOld += n
			h.end = inOld
		} else {
			h.with = append(h.with, new[inNew:inNew+n]...)
			inNew += n
		}
	}
	return found
}
