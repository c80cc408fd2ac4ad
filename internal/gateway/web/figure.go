package web

import (
	"net/http"
	"net/url"
	"strconv"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/web/prose"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// figurePage says what one figure of a text rests on. It usually opens in the panel beside the text.
type figurePage struct {
	figure.Figure
	text   prose.Text
	number int
	// own is the fact that has the figure's value, and instead the one that its sentence describes. Either may be nil.
	own, instead *factView
	// passage is the figure's source, for a report that holds no facts.
	passage *sourcePage
}

// FigurePages adds the page of each figure of a checked text, at path + "/figures/{figure}".
// The text's Page must be its own address, such as "/app/answers/12" for the path "/app/answers/{id}".
func (s *Site) FigurePages(path string, level access.Level, load func(*Visit) (prose.Text, error)) {
	s.Page(path+"/figures/{figure}", level, func(v *Visit) (View, error) {
		text, err := load(v)
		if err != nil {
			return View{}, err
		}
		number, err := strconv.Atoi(v.Request.PathValue("figure"))
		if err != nil || number < 0 || number >= len(text.Report.Figures) {
			return View{}, fault.NotFound("The text has no such figure.")
		}
		return s.figureView(v, text, number)
	})
}

func (s *Site) figureView(v *Visit, text prose.Text, number int) (view View, err error) {
	p := figurePage{Figure: text.Report.Figures[number], text: text, number: number}
	if p.Fact != nil && v.Query("input") != "" {
		return s.FactView(v, *p.Fact)
	}
	if p.Fact != nil {
		p.own, err = s.openFact(v, *p.Fact, p.Text, "")
	} else if p.Instead == nil {
		p.passage, err = s.visibleSource(v, p.Source, p.Text)
	}
	if err == nil && p.Instead != nil {
		described := *p.Instead
		described.Inputs = nil // the addresses of inputs are those of the figure's own fact
		p.instead, err = s.openFact(v, described, described.Value, "")
	}
	if err == nil && p.own != nil && p.instead != nil && p.instead.file.ID == 0 && p.instead.Source == p.own.Source {
		p.instead.source = nil // one calculation is shown once
	}
	return View{Title: p.Text, Body: p.render(), Layout: Narrow}, err
}

// reason leaves out what a viewer who cannot open the source should not learn of it.
func (p figurePage) reason() string {
	if p.own != nil && p.own.withheld || p.instead != nil && p.instead.withheld {
		return "It rests on something that you cannot open."
	}
	return prose.Reason(p.Figure)
}

func (p figurePage) tone() ui.Tone {
	switch {
	case p.Traced:
		return ui.Good
	case p.Status == figure.Conflict || p.Status == figure.Stale:
		return ui.Bad
	}
	return ui.Warn
}

// answerPages adds the figures of answers, and the pictures of the pages in which they stand.
func (s *Site) answerPages() {
	s.FigurePages("/app/answers/{id}", access.LevelNone, func(v *Visit) (prose.Text, error) {
		a, err := s.Engine.Answer(v.Ctx, v.Clearance, v.ID())
		return v.confirmable(a), err
	})
	s.resource("/app/documents/{id}/pages/{page}", s.pagePicture)
}

// confirmable returns an answer's text, with buttons to confirm for a viewer who may.
func (v *Visit) confirmable(a turn.Answer) prose.Text {
	text := CheckedText(a)
	if v.Clearance.Level >= access.LevelTeam {
		text.Confirmations = "/sessions/" + url.PathEscape(a.Turn.ConversationID) + "/messages/" + id(a.Turn.ID) + "/confirmations"
	}
	return text
}

func (s *Site) pagePicture(w http.ResponseWriter, v *Visit) error {
	version, _ := strconv.ParseInt(v.Query("version"), 10, 64) // what is no number names no version
	page, _ := strconv.Atoi(v.Request.PathValue("page"))
	d, err := s.Originals.Documents.Version(v.Ctx, v.Clearance, v.ID(), version)
	if err != nil {
		return err
	}
	if d.Format != "pdf" {
		return fault.NotFound("Only a PDF has pictures of its pages.")
	}
	png, err := s.Originals.PNG(v.Ctx, v.Clearance, d, page)
	if err == nil {
		w.Header().Set("Content-Type", "image/png")
		_, _ = w.Write(png) // the viewer has gone
	}
	return err
}
