// Package source records what a model was given to reason from: passages,
// calculations, query results and web pages. Each has an id that an answer can
// cite, and keeps its text as it was when given.
package source

import (
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/lineage"
)

// A Kind says where a source came from. The values are public.
type Kind string

// The kinds of source.
const (
	Document     Kind = "document"
	Knowledge    Kind = "knowledge" // a guide from the library
	Company      Kind = "company"   // the profile
	Memory       Kind = "memory"
	Conversation Kind = "conversation"
	Calculation  Kind = "calculation"
	Query        Kind = "query"
	Chart        Kind = "chart"
	Books        Kind = "books" // the company's numbers
	Web          Kind = "web"
	External     Kind = "external" // a file, a command's output or an MCP result
)

// A Source is one thing that a model was given.
type Source struct {
	ID   int64
	Kind Kind
	// Origin names the stored thing that this is a copy of, such as "document:12".
	// A result that is a copy of nothing belongs to the conversation that it was made in.
	Origin  string
	Version int64 // of the origin, when it has versions
	// From lists what a result was computed from: the document versions that a query read, or the sources of
	// a calculation's inputs. It is for Record, and is not read back.
	From     []lineage.Ref
	Title    string
	Location string // such as "page 3" or "Plan!B4:F9"
	URL      string
	Text     string
	Data     json.RawMessage // by kind: a calculation's steps, a query's rows, a chart
	Date     time.Time
	// Label is the origin's. A tool may leave out the audience, which is then the conversation's.
	Label      access.Label
	Superseded bool
	Deleted    bool
}

// Ref returns the id as models and clients write it, such as "S12".
func (s Source) Ref() string { return "S" + strconv.FormatInt(s.ID, 10) }

// ParseRef reads an id written by Ref.
func ParseRef(ref string) (int64, bool) {
	id, err := strconv.ParseInt(strings.TrimPrefix(strings.ToUpper(ref), "S"), 10, 64)
	return id, err == nil && id > 0
}

var sourceTag = regexp.MustCompile(`(?i)<(\s*/?\s*(?:source|retrieved_context|past_decisions)\b)`)

// Prompt renders the source for a model, in a wrapper that its text cannot close.
func (s Source) Prompt() string {
	var b strings.Builder
	fmt.Fprintf(&b, `<source id="%s" kind="%s"`, s.Ref(), s.Kind)
	attribute := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&b, ` %s="%s"`, name, html.EscapeString(value))
		}
	}
	attribute("title", s.Title)
	attribute("location", s.Location)
	attribute("url", s.URL)
	if !s.Date.IsZero() {
		attribute("date", s.Date.UTC().Format(time.DateOnly))
	}
	b.WriteString(">\n" + sourceTag.ReplaceAllString(s.Text, "&lt;$1") + "\n</source>")
	return b.String()
}

var wrapper = regexp.MustCompile(`(?s)<source id="S(\d+)"[^>]*>\n(.*?)\n</source>`)

// A Shown is a source as Prompt rendered it.
type Shown struct {
	ID      int64
	Text    string
	Wrapped string // with its tags
}

// ShownIn finds the sources in a part of a prompt.
func ShownIn(prompt string) (found []Shown) {
	for _, match := range wrapper.FindAllStringSubmatch(prompt, -1) {
		id, _ := ParseRef(match[1])
		found = append(found, Shown{ID: id, Text: match[2], Wrapped: match[0]})
	}
	return found
}
