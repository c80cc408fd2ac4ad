package turn

import (
	"context"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/text/disclosure"
)

// supplied reports whether the text stands in the user's words, or in a source that no model had a hand in.
func (r *run) supplied(ctx context.Context, text string) bool {
	said, _ := r.e.conversations.Said(ctx, r.root.Conversation.ID, r.root.Turn.ID)
	if slices.ContainsFunc(said, func(words string) bool { return strings.Contains(words, text) }) {
		return true
	}
	r.mu.Lock()
	given := sourcesOf(r.Transcript)
	r.mu.Unlock()
	sources, _ := r.e.sources.List(ctx, r.Caller.Clearance, given)
	return slices.ContainsFunc(sources, func(src source.Source) bool {
		outside := src.Label.Tainted || src.Kind == source.Document || src.Kind == source.Knowledge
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
	open, err := r.e.sources.List(ctx, reader, given)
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

// material is tool.Caller's Material. What a model wrote counts as neither side's, since it had it from one of them.
func (r *run) material(ctx context.Context) (disclosure.Material, error) {
	open, err := r.e.conversations.Said(ctx, r.root.Conversation.ID, r.root.Turn.ID)
	if err != nil {
		return disclosure.Material{}, err
	}
	clearance := r.Caller.Clearance
	organisation, err := r.e.company.Organisation(ctx, clearance)
	if err != nil {
		return disclosure.Material{}, err
	}
	if profile, err := r.e.company.Profile(clearance); err == nil {
		open = append(open, profile.Name, profile.Industry) // these are public
	}
	company := []string{r.e.company.Prompt(clearance), organisation}
	entries := r.entriesBehind()
	for _, e := range entries {
		text := e.Message.Blocks[0].Text
		switch {
		case e.Kind == conversation.SummaryEntry:
			company = append(company, text)
		case e.Kind == conversation.ResultEntry && len(e.Sources) == 0 && !e.Label.Tainted:
			company = append(company, text)
		case e.Kind == conversation.InputEntry && r.root.Turn.Options.Machine && !e.Label.Tainted:
			company = append(company, e.Message.Blocks[len(e.Message.Blocks)-1].Text)
		}
	}
	sources, err := r.e.sources.List(ctx, clearance, sourcesOf(entries))
	for _, src := range sources {
		if src.Kind == source.Web || src.Kind == source.Knowledge || src.Kind == source.Document && src.Label.Tainted {
			open = append(open, src.Title, src.Text)
		} else {
			company = append(company, src.Text)
		}
	}
	return disclosure.Material{Company: strings.Join(company, "\n"), Open: strings.Join(open, "\n")}, err
}

// entriesBehind returns the run's transcript and, for a consultation, that of the turn which asked.
func (r *run) entriesBehind() []conversation.Entry {
	r.mu.Lock()
	entries := slices.Clone(r.Transcript)
	r.mu.Unlock()
	if r.root == r {
		return entries
	}
	return append(entries, r.root.entriesBehind()...)
}
