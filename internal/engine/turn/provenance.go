package turn

import (
	"context"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

// supplied reports whether the text stands in the user's words, or in a source that no model had a hand in.
func (r *run) supplied(ctx context.Context, text string) bool {
	said, _ := r.e.Conversations.Said(ctx, r.root.Conversation.ID, r.root.Turn.ID)
	if slices.ContainsFunc(said, func(words string) bool { return strings.Contains(words, text) }) {
		return true
	}
	r.mu.Lock()
	given := sourcesOf(r.Transcript)
	r.mu.Unlock()
	sources, _ := r.e.Sources.List(ctx, r.Caller.Clearance, given)
	return slices.ContainsFunc(sources, func(src source.Source) bool {
		outside := src.Tainted || src.Kind == source.Document || src.Kind == source.Knowledge
		return outside && (src.URL == text || strings.Contains(src.Text, text))
	})
}

// withheld is tool.Caller's Withheld. A summary may stand for anything.
func (r *run) withheld(ctx context.Context, reader access.Clearance) bool {
	r.mu.Lock()
	entries := slices.Clone(r.Transcript)
	r.mu.Unlock()
	as := r.Caller
	as.Clearance = reader
	closed := func(e conversation.Entry) bool {
		if e.Kind != conversation.ResultEntry {
			return e.ID == r.Conversation.SummaryID
		}
		t, known := r.Tools[e.Message.Blocks[0].Name]
		return !known || t.Offered != nil && !t.Offered(as)
	}
	given := sourcesOf(entries)
	open, err := r.e.Sources.List(ctx, reader, given)
	return err != nil || len(open) < len(given) || slices.ContainsFunc(entries, closed)
}

// sourcesOf returns the entries' sources, each once, oldest first.
func sourcesOf(entries []conversation.Entry) []int64 {
	var list []int64
	seen := map[int64]bool{}
	for _, e := range entries {
		for _, id := range e.Sources {
			if !seen[id] {
				seen[id], list = true, append(list, id)
			}
		}
	}
	return list
}
