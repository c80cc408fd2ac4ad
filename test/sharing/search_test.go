package sharing_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

// A searchService is a fake SearXNG that records its queries.
type searchService struct {
	mu      sync.Mutex
	queries []string
}

func startSearch(t *testing.T, settings map[string]any) *searchService {
	s := new(searchService)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.queries = append(s.queries, r.FormValue("q"))
		fmt.Fprint(w, `{"results": [{"title": "Rivals", "url": "https://news.example/a", "content": "Vantrix raised $12M."}]}`)
	}))
	t.Cleanup(server.Close)
	settings["search.provider"], settings["search.searxng.baseUrl"] = "searxng", server.URL
	return s
}

func (s *searchService) got(query string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.queries, query)
}

func TestASearchThatWouldCarryOutCompanyMaterialAsks(t *testing.T) {
	settings := map[string]any{}
	service := startSearch(t, settings)
	c := apptest.Start(t, apptest.Options{Settings: settings})
	c.Upload("board.md", "# Board notes\n\nChurn is 2.4%. Cash is $1,603,451 in 2026. We may buy Quillon, and Vantrix too.").Want(200)
	for query, asks := range map[string]bool{
		"SaaS churn benchmarks 2026": false,
		"Vantrix $12M round":         false, // a result said so
		"ISO 27001 and SOC 2 costs":  false,
		"409A 83(b) rules B2B SaaS":  false,
		"Halden pricing":             false, // the user said so
		"Quillon valuation":          true,
		"weather 1603451":            true,
		"startups with $1.6M cash":   true,
		"is 2.4% churn good":         true,
		"weather 18777b":             true, // in hex
		"weather 1 5 4 3 0 6 1":      true,
	} {
		c.SetScript(llmtest.Sequence(
			llmtest.Call("search_web", llmtest.Args{"query": "rivals"}),
			llmtest.Call("search_web", llmtest.Args{"query": query}),
			llmtest.Text("Done."),
		))
		held := c.Ask("", "Read the board notes, and research Halden.").Of("approval")
		if (len(held) == 1) != asks || service.got(query) == asks {
			t.Errorf("%q: held %v, sent %v", query, held, service.got(query))
		}
	}
}
