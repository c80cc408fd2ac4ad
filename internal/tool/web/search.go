package web

import (
	"cmp"
	"context"
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/fetch"
	"github.com/cabinet/cabinet/internal/text/disclosure"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/tool"
)

const (
	defaultCount   = 5
	maxCount       = 10
	maxQuery       = 400 // characters and words: Brave's limits
	maxQueryWords  = 50
	maxSnippet     = 1000
	maxAnswerBytes = 4 << 20
	searchAttempts = 3
)

// A searcher is one search service's dialect.
type searcher interface {
	request(query string, count int) (address string, header http.Header)
	hits(body []byte) ([]hit, error)
	// remedy says what the owner can do about a refusal.
	remedy(status int) string
}

type hit struct{ title, url, snippet string }

type searchArgs struct {
	Query string `json:"query"`
	Count int    `json:"count,omitempty" doc:"Default 5, at most 10."`
}

func (w *Web) searcher() (searcher, error) {
	switch s := w.settings().Search; {
	case s.Provider == "brave" && s.Brave.APIKey != "":
		return brave{s.Brave.BaseURL, s.Brave.APIKey}, nil
	case s.Provider == "searxng" && s.SearXNG.BaseURL != "":
		return searxng{s.SearXNG.BaseURL}, nil
	}
	return nil, fault.Unavailable(`Web search is not set up. The owner can set search.provider to "brave" with search.brave.apiKey, or to "searxng" with search.searxng.baseUrl.`)
}

// planSearch asks before a query takes the company's figures or names out, since outside content may have prompted it.
func (w *Web) planSearch(_ context.Context, c tool.Caller, args searchArgs) (tool.Plan, error) {
	plan := tool.Plan{Effect: tool.Read, Summary: "Search the web for " + untrusted.Line(args.Query, maxQuery), Outbound: true}
	if _, err := w.searcher(); err != nil || !c.Label.Tainted || c.Material == nil {
		return plan, err
	}
	material, err := c.Material()
	if err != nil {
		return plan, err
	}
	if found := disclosure.Find(args.Query, material, w.Ordinary()); len(found) > 0 {
		plan.Effect = tool.Send
		plan.Ask = "The query holds what may come from the company's own material: " + strings.Join(found, ", ") + "."
	}
	return plan, nil
}

func (w *Web) search(ctx context.Context, _ tool.Caller, args searchArgs) (tool.Result, error) {
	words := strings.Fields(args.Query)
	if len(words) == 0 {
		return tool.Result{}, fault.Invalid("The query is empty.")
	}
	service, err := w.searcher()
	if err != nil {
		return tool.Result{}, err
	}
	count := min(cmp.Or(max(args.Count, 0), defaultCount), maxCount)
	body, err := w.ask(ctx, service, untrusted.Cut(strings.Join(words[:min(len(words), maxQueryWords)], " "), maxQuery), count)
	if err != nil {
		return tool.Result{}, err
	}
	hits, err := service.hits(body)
	if err != nil {
		return tool.Result{}, fault.Unavailable("The search service gave no usable answer. Try again later, or check the search settings.")
	}
	result := tool.Result{Tainted: true}
	for _, h := range hits {
		if _, err := fetch.Parse(h.url); err == nil && len(result.Sources) < count {
			// The address is in the text too, where it is not escaped and can be copied exactly.
			result.Sources = append(result.Sources, webSource(h.title, h.url, h.url+"\n"+untrusted.Cut(h.snippet, maxSnippet)))
		}
	}
	if len(result.Sources) == 0 {
		return tool.Result{Text: "The search found nothing. Try other or fewer words."}, nil
	}
	return result, nil
}

// ask waits out a limit of one request a second, which the searches of one reply can pass.
func (w *Web) ask(ctx context.Context, service searcher, query string, count int) ([]byte, error) {
	address, header := service.request(query, count)
	for attempt := 1; ; attempt++ {
		status, body, err := w.get(ctx, address, header)
		switch {
		case err != nil:
			return nil, fault.Unavailable("The search service could not be reached. Try again later, or check the search settings.")
		case status == http.StatusOK:
			return body, nil
		case status != http.StatusTooManyRequests || attempt == searchAttempts:
			return nil, fault.Unavailable("The search service answered HTTP %d. %s", status, service.remedy(status))
		}
		select {
		case <-w.clock.After(time.Duration(attempt) * time.Second):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (w *Web) get(ctx context.Context, address string, header http.Header) (status int, body []byte, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, nil, err
	}
	req.Header = header
	resp, err := w.services.Do(req)
	if err != nil {
		return 0, nil, err
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(io.LimitReader(resp.Body, maxAnswerBytes))
	return resp.StatusCode, body, err
}

type brave struct{ base, key string }

func (b brave) request(query string, count int) (string, http.Header) {
	values := url.Values{"q": {query}, "count": {strconv.Itoa(count)}, "text_decorations": {"false"}}
	return strings.TrimRight(b.base, "/") + "/res/v1/web/search?" + values.Encode(),
		http.Header{"Accept": {"application/json"}, "X-Subscription-Token": {b.key}}
}

func (brave) hits(body []byte) (hits []hit, err error) {
	var answer struct {
		Web struct {
			Results []struct{ Title, URL, Description string }
		}
	}
	err = json.Unmarshal(body, &answer)
	for _, r := range answer.Web.Results {
		hits = append(hits, hit{html.UnescapeString(r.Title), r.URL, html.UnescapeString(r.Description)})
	}
	return hits, err
}

func (brave) remedy(status int) string {
	if status == http.StatusTooManyRequests || status >= http.StatusInternalServerError {
		return "It is busy, or the key's quota is spent. Try again later."
	}
	return "Check search.brave.apiKey."
}

type searxng struct{ base string }

func (s searxng) request(query string, _ int) (string, http.Header) {
	values := url.Values{"q": {query}, "format": {"json"}}
	return strings.TrimRight(s.base, "/") + "/search?" + values.Encode(), http.Header{"Accept": {"application/json"}}
}

func (searxng) hits(body []byte) (hits []hit, err error) {
	var answer struct {
		Results []struct{ Title, URL, Content string }
		Failed  []any `json:"unresponsive_engines"`
	}
	err = json.Unmarshal(body, &answer)
	if len(answer.Results) == 0 && len(answer.Failed) > 0 { // which is not the same as finding nothing
		return nil, fault.ErrUnavailable
	}
	for _, r := range answer.Results {
		hits = append(hits, hit{r.Title, r.URL, r.Content})
	}
	return hits, err
}

func (searxng) remedy(status int) string {
	switch status {
	case http.StatusForbidden:
		return "Add json to search.formats in SearXNG's settings.yml."
	case http.StatusTooManyRequests:
		return "Switch off SearXNG's limiter, which allows programs four searches an hour."
	default:
		return "Check search.searxng.baseUrl."
	}
}
