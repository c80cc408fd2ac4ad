package web

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/prose"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

type sourcePage struct {
	source.Source
	visit   *Visit
	figure  string // the one that the viewer is checking, if any
	place   string // that figure's cell or page, if the check knows it
	working source.Working
	marks   prose.Highlighter
	chart   string
	// original is the sheet or the page at that place, if there is one.
	original templ.Component
	// taken are the figures that the answer, from which the viewer came, takes from this source.
	taken []ui.Link
	// assumed are the constants that the answer's check found in no source.
	assumed []figure.Assumption
}

func (s *Site) source(v *Visit) (View, error) {
	number, _ := source.ParseRef(v.Request.PathValue("id"))
	src, err := s.Sources.Get(v.Ctx, v.Clearance, number)
	if err != nil {
		return View{}, err
	}
	p := sourcePageOf(v, src, v.Query("figure"))
	p.place = v.Query("place")
	if err := p.loadOriginal(s); err != nil {
		return View{}, err
	}
	turnID, _ := strconv.ParseInt(v.Query("turn"), 10, 64)
	answer, err := s.Engine.Answer(v.Ctx, v.Clearance, turnID)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return View{}, err
	}
	p.relateTo(CheckedText(answer))
	return View{Title: p.Title, Body: p.render(), Layout: Narrow}, nil
}

// sourcePageOf prepares a source for reading, with a figure pointed out in it.
func sourcePageOf(v *Visit, src source.Source, figure string) *sourcePage {
	p := &sourcePage{Source: src, visit: v, figure: figure, working: src.Working()}
	p.Title = prose.Title(src)
	p.marks = prose.Highlight(figure, src.Text)
	if src.Kind == source.Memory {
		p.Text = strings.Replace(p.Text, src.Title, p.Title, 1)
	}
	// This is how a query describes the sheet that it read.
	if rest, ok := strings.CutPrefix(src.Text, "The table "); ok && src.Kind == source.Document {
		name, about, _ := strings.Cut(rest, " ")
		p.Text = "The table " + plain.Names(name) + " " + about
	}
	if c, err := chart.Decode(src.Data); src.Kind == source.Chart && err == nil {
		p.chart = prose.Plot(c)
	}
	return p
}

// visibleSource returns a source such as "S12", or nil if there is none that the viewer may see.
func (s *Site) visibleSource(v *Visit, ref, figure string) (*sourcePage, error) {
	number, ok := source.ParseRef(ref)
	if !ok {
		return nil, nil
	}
	found, err := s.Sources.List(v.Ctx, v.Clearance, []int64{number})
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return sourcePageOf(v, found[0], figure), nil
}

func (p *sourcePage) loadOriginal(s *Site) error {
	if p.place == "" || p.Kind != source.Document || p.Deleted {
		return nil
	}
	fact := source.Fact{Origin: p.Origin, Version: p.Version, Place: p.place}
	if amount, ok := quantity.ParseAmount(p.figure); ok {
		fact.Value = amount.Value().String()
	}
	d, err := s.Originals.File(p.visit.Ctx, p.visit.Clearance, fact)
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	if err == nil {
		p.original, err = s.Originals.Show(p.visit.Ctx, p.visit.Clearance, d, fact)
	}
	return err
}

// relateTo notes what a text takes from the source, and what the source only assumes.
func (p *sourcePage) relateTo(text prose.Text) {
	for i, f := range text.Report.Figures {
		isListed := slices.ContainsFunc(p.taken, func(link ui.Link) bool { return link.Label == f.Text })
		if f.Source == p.Ref() && !isListed {
			p.taken = append(p.taken, ui.Link{Label: f.Text, URL: text.FigureURL(i)})
		}
	}
	for _, a := range text.Report.Assumptions {
		if a.Source == p.Ref() && a.Confirmed == nil {
			p.assumed = append(p.assumed, a)
		}
	}
}

// documentURL opens the source's document at the figure that is being checked, or else at the source.
func (p sourcePage) documentURL() string {
	src := p.Source
	src.Location = cmp.Or(p.place, src.Location)
	return documentURL(src, strings.Trim(p.figure, "$€£¥%"))
}

func (p sourcePage) kind() string {
	switch p.Kind {
	case source.Knowledge:
		return "Guide from the library"
	case source.Company:
		return "From the company’s own records"
	case source.Books:
		return "From the company’s books"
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
	return phrase.Grouped(value)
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
