package web

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/prose"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/chart"
)

type sourcePage struct {
	source.Source
	visit   *Visit
	figure  string // the one that the viewer is checking, if any
	working source.Working
	marks   prose.Highlighter
	chart   string
	// assumed are the constants that the answer's check found in no source.
	assumed []figure.Assumption
}

func (s *Site) source(v *Visit) (View, error) {
	number, _ := source.ParseRef(v.Request.PathValue("id"))
	src, err := s.e.Sources.Get(v.Ctx, v.Clearance, number)
	if err != nil {
		return View{}, err
	}
	p := sourcePage{Source: src, visit: v, figure: v.Query("figure"), working: src.Working()}
	if p.Title = prose.Title(src); src.Kind == source.Memory {
		p.Text = strings.Replace(p.Text, src.Title, p.Title, 1)
	} else if rest, ok := strings.CutPrefix(src.Text, "The table "); ok && src.Kind == source.Document { // as a query describes the sheet that it read
		name, about, _ := strings.Cut(rest, " ")
		p.Text = "The table " + plain.Names(name) + " " + about
	}
	p.marks = prose.Highlight(p.figure, src.Text)
	if c, err := chart.Decode(src.Data); src.Kind == source.Chart && err == nil {
		p.chart = prose.Plot(c)
	}
	turnID, _ := strconv.ParseInt(v.Query("turn"), 10, 64)
	if t, err := s.e.Conversations.GetTurn(v.Ctx, v.Clearance, turnID); err == nil {
		answers, err := s.e.Answers(v.Ctx, v.Clearance, t)
		if err != nil {
			return View{}, err
		}
		p.assumed = assumptions(answers[0].Report, src.Ref())
	}
	return View{Title: p.Title, Body: p.render(), Layout: Narrow}, nil
}

func assumptions(r figure.Report, ref string) []figure.Assumption {
	found := slices.DeleteFunc(slices.Clone(r.Assumptions), func(a figure.Assumption) bool { return a.Source != ref })
	for _, f := range r.Figures {
		if f.Assumed && f.Source == ref && len(found) == 0 {
			found = append(found, figure.Assumption{Value: f.Text})
		}
	}
	return found
}

func (p sourcePage) kind() string {
	switch p.Kind {
	case source.Knowledge:
		return "Guide from the library"
	case source.Company:
		return "From the company’s own records"
	case source.Query:
		return "Figures from a spreadsheet"
	case source.Calculation:
		return "Worked out by Cabinet"
	case source.Web:
		return "Web page"
	case source.External:
		return "From a file or another service"
	}
	return ui.Words(string(p.Kind))
}

func (p sourcePage) date() string {
	if p.Date.IsZero() {
		return ""
	}
	return p.Date.In(p.visit.Now.Location()).Format("2 January 2006")
}

// readable shortens a computed number to what a person can take in.
func readable(value string) string {
	if whole, decimals, ok := strings.Cut(value, "."); ok && len(decimals) > 4 && strings.Trim(whole, "-0") != "" {
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			value = strconv.FormatFloat(number, 'f', 4, 64)
		}
	}
	if len(value) == 4 {
		return value // it may be a year
	}
	return ui.Grouped(value)
}

// recordsIn reads the lines of "name: value" in which a model is given the company's records.
func recordsIn(text string) (facts []ui.Fact) {
	for line := range strings.Lines(text) {
		switch name, value, named := strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "- ")), ": "); {
		case named:
			facts = append(facts, ui.Fact{Name: ui.Words(name), Value: readable(plain.Names(value))})
		case name != "" && name[0] != '<':
			facts = append(facts, ui.Fact{Value: plain.Names(name)})
		}
	}
	return facts
}
