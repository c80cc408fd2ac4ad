package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/tool"
)

const (
	maxMatches     = 5
	maxDescription = 1500
	maxSchema      = 6000
	maxNames       = 3000 // characters for each server
)

type findArgs struct {
	Query string `json:"query,omitempty" doc:"What you want to do. Leave out to list all."`
}

type listing struct {
	server string
	tools  []*sdk.Tool
	err    error
}

// listAll asks the servers at once, so that one which fails does not hide the rest.
func (c *Client) listAll(ctx context.Context) []listing {
	names := c.names()
	listings := make([]listing, len(names))
	var wg sync.WaitGroup
	for i, name := range names {
		wg.Go(func() {
			s, err := c.server(name)
			if listings[i] = (listing{server: name, err: err}); err == nil {
				listings[i].tools, listings[i].err = s.tools(ctx)
			}
		})
	}
	wg.Wait()
	return listings
}

// A server writes its own descriptions, so they are outside content too.
func (c *Client) find(ctx context.Context, _ tool.Caller, args findArgs) (tool.Result, error) {
	listings := c.listAll(ctx)
	var problems strings.Builder
	for _, l := range listings {
		if l.err != nil {
			message, _ := fault.Message(l.err)
			problems.WriteString(message + "\n")
		}
	}
	found := cmp.Or(best(listings, words(args.Query)), overview(listings))
	if found == "" {
		return tool.Result{Text: problems.String() + "No tools are available."}, nil
	}
	return tool.Result{Text: problems.String() + untrusted.Wrap(untrusted.Tool, found), Tainted: true}, nil
}

func overview(listings []listing) string {
	var b strings.Builder
	for _, l := range listings {
		names := make([]string, len(l.tools))
		for i, t := range l.tools {
			names[i] = t.Name
		}
		if len(names) > 0 {
			fmt.Fprintf(&b, "server %s has %d tools; search for one to see its input: %s\n", l.server, len(names), untrusted.Cut(strings.Join(names, ", "), maxNames))
		}
	}
	return b.String()
}

func best(listings []listing, query []string) string {
	type match struct {
		server string
		tool   *sdk.Tool
		score  int
	}
	var matches []match
	for _, l := range listings {
		for _, t := range l.tools {
			score := 3*hits(query, l.server+" "+t.Name) + hits(query, t.Description)
			if len(query) > 0 && slices.Equal(query, words(t.Name)) {
				score += 100
			}
			if score > 0 {
				matches = append(matches, match{l.server, t, score})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return b.score - a.score })
	var b strings.Builder
	for _, m := range matches[:min(len(matches), maxMatches)] {
		schema, _ := json.Marshal(m.tool.InputSchema) // it was decoded from JSON
		fmt.Fprintf(&b, "server: %s\ntool: %s\n%s\narguments: %s\n\n", m.server, untrusted.Cut(m.tool.Name, 128),
			untrusted.Cut(m.tool.Description, maxDescription), untrusted.Cut(string(schema), maxSchema))
	}
	return strings.TrimSpace(b.String())
}

func hits(query []string, text string) (n int) {
	text = strings.ToLower(text)
	for _, word := range query {
		if len(word) > 2 && strings.Contains(text, strings.TrimSuffix(word, "s")) {
			n++
		}
	}
	return n
}

// words splits prose, snake_case and camelCase alike, in lower case.
func words(text string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
