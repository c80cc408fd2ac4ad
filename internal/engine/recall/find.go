package recall

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/text/search"
)

// Find returns a person's own conversations that hold some words. Those with the words in their title come first,
// then those with all of them as typed, and then the best matches of the index, which knows a word's other forms.
func (a *Archive) Find(ctx context.Context, c access.Clearance, typed string) ([]conversation.Match, error) {
	const titlesSearched, mostWords = 5000, 12
	words := strings.Fields(typed)
	words = words[:min(len(words), mostWords)]
	latest, err := a.Conversations.List(ctx, c, titlesSearched, 0)
	if err != nil {
		return nil, err
	}
	var found []conversation.Match
	for _, one := range latest {
		if conversation.HoldsAll(one.Title, words) {
			found = append(found, conversation.Match{Conversation: one})
		}
	}
	exchanges, err := a.exchangesWith(ctx, c, typed, words)
	if err != nil {
		return nil, err
	}
	for _, m := range exchanges {
		if i := slices.IndexFunc(found, func(other conversation.Match) bool { return other.ID == m.ID }); i >= 0 {
			if found[i].TurnID == 0 {
				found[i].TurnID, found[i].Excerpt = m.TurnID, m.Excerpt
			}
			continue
		}
		m.Conversation, err = a.Conversations.Get(ctx, c, m.ID)
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return nil, err
		}
		if err == nil && m.PersonID == c.PersonID {
			found = append(found, m)
		}
	}
	return found, nil
}

// exchangesWith returns matches of whose conversations only the ids are known.
func (a *Archive) exchangesWith(ctx context.Context, c access.Clearance, typed string, words []string) ([]conversation.Match, error) {
	found, err := a.Conversations.Containing(ctx, c, words, search.MaxResults)
	if err != nil {
		return nil, err
	}
	hits, err := a.Search.Search(ctx, c, search.Query{
		Text: typed, Kinds: []search.Kind{search.Conversations}, K: search.MaxResults, Mode: search.Words,
	})
	for _, h := range hits {
		m := conversation.Match{Excerpt: conversation.ExcerptAround(h.Text, words)}
		m.ID = strings.TrimPrefix(h.Origin, conversation.Origin(""))
		number, _, _ := strings.Cut(h.Ref, ":")
		m.TurnID, _ = strconv.ParseInt(number, 10, 64) // without one, the conversation opens at its end
		found = append(found, m)
	}
	return found, err
}
