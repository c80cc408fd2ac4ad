package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

type searchHit struct{ Kind, Title, Text string }

func searchHits(c apptest.Client, in, query string) []searchHit {
	c.T.Helper()
	var reply struct{ Results []searchHit }
	c.Get("/search?in=" + in + "&q=" + url.QueryEscape(query)).Into(&reply)
	return reply.Results
}

func TestSearchRouteHonoursKindsAndClearance(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		c.Upload("plan.txt", "The zeppelin extends our runway.")
		_, colleague := c.Join("Tom", access.RoleTeam, people.Details{})
		if hits := searchHits(c.Client, "", "zeppelin"); !slices.Equal(hits, []searchHit{{"documents", "plan.txt", "The zeppelin extends our runway."}}) {
			t.Errorf("found %v", hits)
		}
		if hits := searchHits(colleague, "all", "zeppelin"); len(hits) != 0 {
			t.Errorf("the team found %v", hits)
		}
		if hits := searchHits(c.Client, "library", "zeppelin runway"); len(hits) == 0 || hits[0].Kind != "library" {
			t.Errorf("found %v", hits)
		}
		c.Do(http.MethodGet, "/search?q=a&in=files", nil).Want(http.StatusUnprocessableEntity)
		c.Do(http.MethodGet, "/search?q=a&k=101", nil).Want(http.StatusUnprocessableEntity)
		if health := c.Get("/health").Object(); health["pending_embeddings"] != 0.0 || health["builtin_knowledge_chunks"].(float64) < 100 {
			t.Errorf("health = %v", health)
		}
	})
}

func TestEverySpecialistGetsTheHeadlineOfTheOneDocument(t *testing.T) {
	const question = "How did the quarter go, and should we hire?"
	c := apptest.Start(t, apptest.Options{Script: func(r llmtest.Request) llmtest.Reply {
		if r.HasTool("consult_specialist") && len(r.Results()) == 0 {
			return llmtest.Call("search_knowledge", llmtest.Args{"query": "store openings"})
		}
		return llmtest.Text("Well.")
	}})
	c.Upload("release.txt", "Acme announces net sales of $3.2 billion.\n\n"+strings.Repeat("In the quarter we did hire for new stores, quarter by quarter.\n\n", 400))
	for _, domains := range [][]string{nil, {"hr", "legal"}, {"board", "finance", "strategy"}} {
		sources, err := c.App.Guides.Passages(t.Context(), c.Owner.Clearance(), question, domains)
		if text := fmt.Sprint(sources); err != nil || !strings.Contains(text, "$3.2 billion") || !strings.Contains(text, "guide:builtin:") {
			t.Errorf("%v got %.200s (%v)", domains, text, err)
		}
	}
	c.Upload("lease.txt", "The zeppelin hangar lease.", "domain", "legal")
	if sources, _ := c.App.Guides.Passages(t.Context(), c.Owner.Clearance(), "zeppelin", []string{"sales"}); strings.Contains(fmt.Sprint(sources), "hangar") {
		t.Error("a legal document reached sales")
	}
	c.Ask("s", question)
	if first := c.Turns()[0]; !strings.Contains(first.UserText(), "$3.2 billion") || !first.HasTool("search_knowledge") {
		t.Errorf("the prompt lacks the headline or the tool: %.300s", first.UserText())
	}
}

func TestReviewDecidesWhatIsRetrieved(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		const path, item = "/knowledge/builtin/finance/airships.md", "/review/items/builtin:finance:airships.md"
		draft := apptest.Object{"domain": "finance", "filename": "airships.md", "content": "# Airships\nLease the zeppelin."}
		_, colleague := c.Join("Tom", access.RoleTeam, people.Details{})
		colleague.Do(http.MethodPost, "/knowledge/builtin", draft).Want(http.StatusForbidden)
		c.Do(http.MethodPost, "/knowledge/builtin", draft).Want(http.StatusOK)
		c.Do(http.MethodPost, "/builtin", draft).Want(http.StatusConflict)
		c.Do(http.MethodPost, "/builtin", apptest.Object{"domain": "finance", "filename": "../a.md", "content": "x"}).Want(http.StatusBadRequest)
		if files := colleague.Get("/knowledge/builtin").Object()["files"].([]any); len(files) <= 40 {
			t.Errorf("%d guides", len(files))
		}
		retrieved := func(want string) {
			t.Helper()
			if hits := fmt.Sprint(searchHits(colleague, "library", "zeppelin")); !strings.HasSuffix(hits, want) {
				t.Errorf("found %s, want it to end with %s", hits, want)
			}
		}
		note := c.Do(http.MethodPost, item+"/annotations", apptest.Object{"correction": "Buy it."}).Want(http.StatusOK).Object()
		retrieved("Buy it.}]")
		c.Do(http.MethodPatch, item, apptest.Object{"status": "rejected"}).Want(http.StatusOK)
		c.Do(http.MethodPut, path, apptest.Object{"content": "Sell the zeppelin."}).Want(http.StatusOK)
		retrieved("[]")
		c.Do(http.MethodPatch, item, apptest.Object{"status": "pending"}).Want(http.StatusOK)
		annotation := "/review/annotations/" + note["annotation_id"].(string)
		c.Do(http.MethodPatch, annotation, apptest.Object{"is_active": false}).Want(http.StatusOK)
		retrieved("Sell the zeppelin.}]")
		c.Do(http.MethodDelete, annotation, nil).Want(http.StatusOK)
		c.Do(http.MethodDelete, annotation, nil).Want(http.StatusNotFound)

		c.Do(http.MethodPost, "/knowledge/external", apptest.Object{"domain": "hr", "filename": "essay.md", "content": "Words.", "title": "An essay"}).Want(http.StatusOK)
		outside := c.Get("/knowledge/external").Object()["sources"].([]any)[0].(apptest.Object)
		if peek := c.Get("/knowledge/external/" + outside["id"].(string) + "/peek"); outside["title"] != "An essay" || !strings.Contains(peek.Body, "Words.") {
			t.Errorf("%v: %s", outside, peek.Body)
		}
		c.Do(http.MethodPost, "/review/bulk-approve", apptest.Object{}).Want(http.StatusBadRequest)
		c.Do(http.MethodPost, "/review/bulk-approve", apptest.Object{"domain": "hr"}).Want(http.StatusOK)
		if pending := c.Get("/review/items?status=pending").List(); len(pending) != 1 || c.Get("/review/stats").Object()["pending"] != 1.0 {
			t.Errorf("pending: %v", pending)
		}
		c.Do(http.MethodDelete, path, nil).Want(http.StatusOK)
		c.Do(http.MethodGet, path, nil).Want(http.StatusNotFound)
		retrieved("[]")
	})
}

// embeddingsServer speaks OpenAI's protocol, answering out of order, and Ollama's.
func embeddingsServer(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var in struct {
			Model string
			Input []string
		}
		if json.NewDecoder(r.Body).Decode(&in) != nil || in.Model != "small" || len(in.Input) > 100 || slices.Contains(in.Input, "") {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		var plain, indexed []any
		for i, text := range in.Input {
			vector := []int{strings.Count(text, "zeppelin") + strings.Count(text, "airship"), strings.Count(text, "rent")}
			plain, indexed = append(plain, vector), append([]any{apptest.Object{"index": i, "embedding": vector}}, indexed...)
		}
		switch {
		case r.URL.Path == "/api/embed":
			_ = json.NewEncoder(w).Encode(apptest.Object{"embeddings": plain})
		case r.URL.Path == "/v1/embeddings" && r.Header.Get("Authorization") == "Bearer key":
			_ = json.NewEncoder(w).Encode(apptest.Object{"data": indexed, "usage": apptest.Object{"prompt_tokens": 1000}})
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAProvidersEmbeddingsFindByMeaning(t *testing.T) {
	for name, tt := range map[string]struct {
		provider, key, state string
		budget               float64
		hits                 int
	}{
		"openai":       {"openai", "key", "ready", 20, 1},
		"ollama":       {"ollama", "", "ready", 20, 1},
		"a wrong key":  {"openai", "old", "unavailable", 20, 0},
		"spent budget": {"openai", "key", "unavailable", 0.0000001, 0},
	} {
		t.Run(name, func(t *testing.T) {
			account := "providers." + tt.provider
			c := apptest.Start(t, apptest.Options{Settings: map[string]any{
				"knowledge.embedder": tt.provider + "/small", account + ".baseUrl": embeddingsServer(t) + "/v1", account + ".apiKey": tt.key,
				"budget.dailyUsd": tt.budget,
			}})
			c.Upload("fleet.txt", "We own one zeppelin.")
			c.Upload("office.txt", "The rent is due.")
			apptest.Until(t, "the embedder to be "+tt.state, func() bool {
				return c.Get("/health").Object()["embedder"].(apptest.Object)["state"] == tt.state
			})
			if hits := searchHits(c.Client, "documents", "airship"); len(hits) != tt.hits || tt.hits > 0 && hits[0].Title != "fleet.txt" {
				t.Errorf("by meaning: %v", hits)
			}
			if hits := searchHits(c.Client, "documents", "due"); len(hits) != 1 {
				t.Errorf("by words: %v", hits)
			}
		})
	}
}
