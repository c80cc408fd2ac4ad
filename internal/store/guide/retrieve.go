package guide

import (
	"context"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/search"
	"github.com/cabinet/cabinet/internal/tool"
)

// Passages returns what an agent of the given domains is handed with a question:
// the best passages of the company's documents, then of the library. A question
// such as "How did we do?" shares no words with its answer, so the openings of
// documents come too. It never waits for the embedder to load.
func (s *Store) Passages(ctx context.Context, c access.Clearance, query string, domains []string) ([]source.Source, error) {
	return s.layers(ctx, c,
		search.Query{Text: query, Domains: domains, K: 5, Openings: 3, Mode: search.Quick},
		search.Query{Text: query, Domains: domains, K: 3, Mode: search.Words})
}

func (s *Store) layers(ctx context.Context, c access.Clearance, company, library search.Query) ([]source.Source, error) {
	if err := s.Seed(ctx); err != nil {
		return nil, err
	}
	company.Kinds, library.Kinds = []search.Kind{search.Documents}, []search.Kind{search.Library}
	var sources []source.Source
	for _, q := range []search.Query{company, library} {
		hits, err := s.index.Search(ctx, c, q)
		if err != nil {
			return nil, err
		}
		for _, h := range hits {
			// Outside content restricts what the turn may do, so it must have matched.
			if h.Score > 0 || !h.Label.Tainted {
				sources = append(sources, h.Source())
			}
		}
	}
	return sources, nil
}

type searchArgs struct {
	Query string `json:"query" doc:"A question, or words likely to appear in the passage."`
}

// Tool returns search_knowledge.
func (s *Store) Tool() tool.Tool {
	const about = "Search the company's documents and the library of guides. Returns passages to cite."
	return tool.New("search_knowledge", about, tool.Read, func(ctx context.Context, c tool.Caller, args searchArgs) (tool.Result, error) {
		if strings.TrimSpace(args.Query) == "" {
			return tool.Result{}, fault.Invalid("the query is empty; say what to look for")
		}
		sources, err := s.layers(ctx, c.Clearance,
			search.Query{Text: args.Query, Domains: c.Domains, K: 8},
			search.Query{Text: args.Query, Domains: c.Domains, K: 3})
		if len(sources) == 0 {
			return tool.Result{Text: "No passage matches. Try other words, or read a document by name."}, err
		}
		return tool.Result{Sources: sources}, nil
	}).For(tool.Staff)
}
