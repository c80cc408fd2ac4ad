package api

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/guide"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/search"
)

type searchQuery struct {
	Q    string `query:"q" maxLength:"32000" doc:"A question, or some words."`
	K    int    `query:"k" default:"10" minimum:"1" maximum:"100"`
	In   string `query:"in" doc:"documents, library, memory or conversations, or several with commas. By default all."`
	Mode string `query:"mode" default:"fused" enum:"fused,text,vector" doc:"Match by words and meaning, or by one alone."`
}

type searchResult struct {
	ID       int64       `json:"id"`
	Kind     search.Kind `json:"kind"`
	Title    string      `json:"title"`
	Location string      `json:"location"`
	Text     string      `json:"text"`
	Score    float64     `json:"score" doc:"Compares only within one search."`
	Origin   string      `json:"origin" doc:"What the passage is from, such as document:12."`
	Ref      string      `json:"ref,omitempty" doc:"Which part of that, such as a message."`
	Date     *string     `json:"date"`
}

type searchResults struct {
	Results []searchResult `json:"results"`
}

// Search adds GET /search, and the index's part of the health report.
func Search(s *Server, index *search.Index, guides *guide.Store) {
	Route(s, "GET /search", "Find passages, best first", func(ctx context.Context, by people.Person, in *searchQuery) (searchResults, error) {
		kinds, err := parseKinds(in.In)
		if err == nil && slices.Contains(kinds, search.Library) {
			err = guides.Seed(ctx)
		}
		if err != nil {
			return searchResults{}, err
		}
		hits, err := index.Search(ctx, by.Clearance(), search.Query{Text: in.Q, K: in.K, Kinds: kinds, Mode: search.Mode(in.Mode)})
		return searchResults{List(hits, func(h search.Hit) searchResult {
			return searchResult{h.ID, h.Kind, h.Title, h.Location, h.Text, h.Score, h.Origin, h.Ref, timeOrNull(h.Date)}
		})}, err
	})
	s.AddHealth(func(ctx context.Context, by people.Person, fields map[string]any) error {
		seedErr := guides.Seed(ctx)
		chunks, countErr := index.Count(ctx, by.Clearance(), search.Library)
		status, err := index.Status(ctx)
		fields["builtin_knowledge_chunks"], fields["pending_embeddings"], fields["embedder"] = chunks, status.Pending, status
		return errors.Join(seedErr, countErr, err)
	})
}

func parseKinds(list string) (kinds []search.Kind, err error) {
	for name := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(list, ",", " "))) {
		switch kind := search.Kind(name); {
		case name == "all":
			kinds = append(kinds, search.Kinds()...)
		case slices.Contains(search.Kinds(), kind):
			kinds = append(kinds, kind)
		default:
			return nil, as422(fault.Invalid("in must be documents, library, memory, conversations or all."))
		}
	}
	if kinds == nil {
		return search.Kinds(), nil
	}
	return kinds, nil
}
