package conversation

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// A Match is a conversation that a search found.
type Match struct {
	Conversation
	TurnID  int64  // the exchange that holds the words, or 0 if only the title does
	Excerpt string // of that exchange, round the words
}

// Containing returns up to limit of the reader's own conversations in which one exchange holds every word, the latest
// first. The words may be parts of words, in any letter case, in the question, the answer or an attachment's name.
func (s *Store) Containing(ctx context.Context, c access.Clearance, words []string, limit int) ([]Match, error) {
	var query strings.Builder
	query.WriteString(`SELECT ` + turnColumns + ` FROM turns JOIN conversations ON conversations.id = conversation_id
		WHERE conversations.person_id = $1 AND kind = 'chat' AND ` + c.SQL("conversations"))
	args := []any{c.PersonID}
	for _, word := range words {
		args = append(args, likePattern(word))
		fmt.Fprintf(&query, ` AND (LOWER(input) LIKE $%[1]d OR LOWER(answer) LIKE $%[1]d
			OR LOWER(options) LIKE '%%"files":[' || $%[1]d)`, len(args))
	}
	rows, err := s.db.Query(ctx, query.String()+` ORDER BY turns.id DESC`, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var found []Match
	for len(found) < limit && rows.Next() {
		t, err := scanTurn(rows)
		if err != nil {
			return nil, err
		}
		text := t.shownTo(c).searchable()
		listed := slices.ContainsFunc(found, func(m Match) bool { return m.ID == t.ConversationID })
		if !listed && HoldsAll(text, words) {
			found = append(found, Match{Conversation{ID: t.ConversationID}, t.ID, ExcerptAround(text, words)})
		}
	}
	return found, rows.Err()
}

// likePattern narrows the turns that have to be read. SQLite lowers only ASCII letters, so others match anything.
func likePattern(word string) string {
	return "%" + strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return '%'
		}
		return unicode.ToLower(r)
	}, word) + "%"
}

func (t Turn) searchable() string {
	parts := slices.Clone(t.Options.Files)
	if !t.Options.Machine {
		parts = append(parts, t.Input)
	}
	return phrase.Join(" · ", append(parts, t.Answer)...)
}

// HoldsAll reports whether a text has each of the words, in any letter case.
func HoldsAll(text string, words []string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, strings.ToLower(word)) })
}

// markup matches citations, pictures, and the signs of Markdown that mean nothing in an excerpt.
var markup = regexp.MustCompile(` ?\[S\d+[^\]]*\]|!\[[^\]]*\]\([^)]*\)|[*#|` + "`" + `]+|:?-{2,}:?`)

// ExcerptAround returns a line of the text that shows the longest of the words, or else its beginning.
func ExcerptAround(text string, words []string) string {
	const lead, length = 5, 22 // in words
	const longest = 160        // in characters
	all := strings.Fields(markup.ReplaceAllString(text, ""))
	at, matched := 0, 0
	for _, word := range words {
		i := slices.IndexFunc(all, func(candidate string) bool { return HoldsAll(candidate, []string{word}) })
		if i >= 0 && len(word) > matched {
			at, matched = i, len(word)
		}
	}
	start := max(at-lead, 0)
	end := min(start+length, len(all))
	excerpt := []rune(strings.Join(all[start:end], " "))
	if end < len(all) || len(excerpt) > longest {
		excerpt = append(excerpt[:min(len(excerpt), longest)], '…')
	}
	if start > 0 {
		return "…" + string(excerpt)
	}
	return string(excerpt)
}
