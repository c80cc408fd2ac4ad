package mcp

import (
	"cmp"
	"context"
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
	maxOthers      = 30 // matches that are at least named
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
			listings[i] = listing{server: name, err: err}
			if err == nil {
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
	found := cmp.Or(best(rank(listings, args.Query)), overview(listings))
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

// best describes the first matches, and names those that come next.
func best(matches []match) string {
	shown := matches[:min(len(matches), maxMatches)]
	if len(shown) > 0 && shown[0].exact {
		shown = slices.DeleteFunc(slices.Clone(shown), func(m match) bool { return !m.exact })
	}
	var b strings.Builder
	for _, m := range shown {
		limit := maxSchema
		if m.exact {
			limit = maxResult
		}
		schema, whole := describeSchema(m.tool.InputSchema, limit)
		fmt.Fprintf(&b, "server: %s\ntool: %s\n%s\narguments: %s\n", m.server, untrusted.Cut(m.tool.Name, 128),
			untrusted.Cut(m.tool.Description, maxDescription), schema)
		if !whole && !m.exact {
			b.WriteString("The deepest arguments are left out. Search for this tool's name to see them.\n")
		}
		b.WriteString("\n")
	}
	var others []string
	for _, m := range matches[len(shown):min(len(matches), maxOthers)] {
		others = append(others, untrusted.Cut(m.tool.Name, 128))
	}
	if len(others) > 0 {
		b.WriteString("Other matches; search for one by name to see its arguments: " + strings.Join(others, ", "))
	}
	return strings.TrimSpace(b.String())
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
