package api

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A Section describes one part of the running product.
type Section struct {
	ID, Title, Sub string
	Flow           []string // the steps of its diagram, if it has one
	// Write returns Markdown about the part as it is now, as far as the person may know.
	Write func(context.Context, people.Person) (string, error)
}

// FindSection returns the section with the given id.
func FindSection(sections []Section, id string) (Section, error) {
	at := slices.IndexFunc(sections, func(s Section) bool { return s.ID == id })
	if at < 0 {
		return Section{}, fault.NotFound("There is no such section.")
	}
	return sections[at], nil
}

type sectionSummary struct {
	ID           string `json:"id"`
	Title        string `json:"title"`
	Sub          string `json:"sub"`
	WantsMermaid bool   `json:"wants_mermaid"`
	DiagramKind  string `json:"diagram_kind"`
	GeneratedAt  string `json:"generated_at"`
	Fresh        bool   `json:"fresh" doc:"Always true: a section is written when it is asked for."`
}

type sectionList struct {
	Sections []sectionSummary `json:"sections"`
}

type sectionText struct {
	SectionID   string  `json:"section_id"`
	Title       string  `json:"title"`
	Markdown    string  `json:"markdown"`
	Mermaid     *string `json:"mermaid"`
	GeneratedAt string  `json:"generated_at"`
}

// Architecture adds the routes on which the product describes itself.
func Architecture(s *Server, sections []Section) {
	Route(s, "GET /architecture/sections", "List the sections in which Cabinet describes itself", func(context.Context, people.Person, *None) (sectionList, error) {
		return sectionList{List(sections, func(c Section) sectionSummary {
			return sectionSummary{c.ID, c.Title, c.Sub, len(c.Flow) > 0, "flowchart", Timestamp(s.Clock.Now()), true}
		})}, nil
	}, ForLeadership)
	show := func(ctx context.Context, by people.Person, in *KeyPath) (sectionText, error) {
		c, err := FindSection(sections, in.ID)
		if err != nil {
			return sectionText{}, err
		}
		text, err := c.Write(ctx, by)
		return sectionText{c.ID, c.Title, text, OrNull(mermaid(c.Flow)), Timestamp(s.Clock.Now())}, err
	}
	Route(s, "GET /architecture/sections/{id}", "Describe one part as it is running", show, ForLeadership)
	Route(s, "POST /architecture/sections/{id}", "Describe one part afresh, as GET does", show, ForLeadership)
}

func mermaid(flow []string) string {
	if len(flow) == 0 {
		return ""
	}
	nodes := make([]string, len(flow))
	for i, step := range flow {
		nodes[i] = fmt.Sprintf("n%d[%q]", i, step)
	}
	return "flowchart LR\n  " + strings.Join(nodes, " --> ")
}
