package web

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// listedInputs bounds how many inputs of one fact are listed.
const listedInputs = 60

// A factView is a fact with as much of its evidence as the viewer may see.
type factView struct {
	source.Fact
	withheld bool
	file     document.Document // without an ID unless the fact stands in one
	source   *sourcePage       // the passage, calculation or query, if any
	original templ.Component   // the sheet or the page, if there is one
	inputs   []factInput
	more     int // inputs that are not listed
}

// A factInput is a line that leads on to a fact of its own.
type factInput struct {
	source.Fact
	url      string // empty if there is nothing more to show
	withheld bool
}

// FactView returns the page of a fact, which a link with data-source opens in the panel: its labels, its cell or
// page in the original, and its inputs. Each input links to the same address with "input" added, and is shown by this too.
func (s *Site) FactView(v *Visit, fact source.Fact) (View, error) {
	trail, back := v.Query("input"), ""
	for step := range strings.FieldsFuncSeq(trail, func(r rune) bool { return r == '.' }) {
		parent, err := s.locate(v, fact, "")
		if err != nil {
			return View{}, err
		}
		inputs, err := s.inputsOf(v, parent)
		if err != nil {
			return View{}, err
		}
		at, err := strconv.Atoi(step)
		if err != nil || at < 0 || at >= len(inputs) {
			return View{}, fault.NotFound("The figure has no such input.")
		}
		fact = inputs[at]
	}
	if trail != "" {
		back = inputURL(v, trail[:max(0, strings.LastIndex(trail, "."))])
	}
	view, err := s.openFact(v, fact, fact.Value, trail)
	if err != nil {
		return View{}, err
	}
	if view.withheld {
		return View{}, fault.NotFound("This comes from something that is deleted, or not shared with you.")
	}
	return View{Title: view.title(), Body: view.page(back), Layout: Narrow}, nil
}

// inputURL returns the present address with a trail of inputs, such as "2.0" for the first input of the third.
func inputURL(v *Visit, trail string) string {
	query := v.Request.URL.Query()
	query.Del("input")
	if trail != "" {
		query.Set("input", trail)
	}
	return (&url.URL{Path: v.Request.URL.Path, RawQuery: query.Encode()}).String()
}

// locate finds a fact's source and file. The written value is what to point out in the source.
func (s *Site) locate(v *Visit, fact source.Fact, written string) (view *factView, err error) {
	view = &factView{Fact: fact}
	view.source, err = s.visibleSource(v, fact.Source, written)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(fact.Origin, "document:") {
		view.withheld = fact.Source != "" && view.source == nil
		return view, nil
	}
	view.file, err = s.Originals.File(v.Ctx, v.Clearance, fact)
	if errors.Is(err, fault.ErrNotFound) && view.source != nil && view.source.Kind == source.Document {
		// A document that became a version of another has a new origin, which only its sources know.
		fact.Origin, fact.Version = view.source.Origin, view.source.Version
		view.file, err = s.Originals.File(v.Ctx, v.Clearance, fact)
	}
	if errors.Is(err, fault.ErrNotFound) {
		view.file, view.withheld = document.Document{}, view.source == nil || view.source.Deleted
		return view, nil
	}
	return view, err
}

// inputsOf returns a fact's inputs. Those of a query's result are the cells that add up to it, or else the blocks that were read.
func (s *Site) inputsOf(v *Visit, view *factView) ([]source.Fact, error) {
	if view.withheld {
		return nil, nil
	}
	isQueried := view.source != nil && view.source.Kind == source.Query && view.Origin == "" && !view.Assumed
	hasCells := slices.ContainsFunc(view.Inputs, func(in source.Fact) bool { return in.Typed == "" && in.Origin != "" })
	if !isQueried || hasCells {
		return view.Inputs, nil
	}
	blocks, cells, err := s.Originals.Read(v.Ctx, v.Clearance, view.source.Source, view.Fact)
	if len(cells) > 0 {
		blocks = nil
	}
	return slices.Concat(view.Inputs, cells, blocks), err
}

// openFact gathers all that is shown of a fact, which the trail of inputs leads to.
func (s *Site) openFact(v *Visit, fact source.Fact, written, trail string) (*factView, error) {
	view, err := s.locate(v, fact, written)
	if err != nil || view.withheld {
		return view, err
	}
	if view.file.ID != 0 {
		view.original, err = s.Originals.Show(v.Ctx, v.Clearance, view.file, fact)
		if err != nil {
			return nil, err
		}
	}
	inputs, err := s.inputsOf(v, view)
	if err != nil {
		return nil, err
	}
	view.more = max(0, len(inputs)-listedInputs)
	for i, input := range inputs[:len(inputs)-view.more] {
		found, err := s.locate(v, input, "")
		if err != nil {
			return nil, err
		}
		line := factInput{Fact: input, withheld: found.withheld}
		if !found.withheld && (found.file.ID != 0 || found.source != nil || len(input.Inputs) > 0) {
			line.url = inputURL(v, strings.TrimPrefix(trail+"."+strconv.Itoa(i), "."))
		}
		view.inputs = append(view.inputs, line)
	}
	return view, nil
}

func (f *factView) title() string { return factTitle(f.Fact) }

// formula returns how the fact was computed. A query's own text is shown with its rows.
func (f *factView) formula() string {
	if len(f.Inputs) == 0 || f.source != nil && f.source.Kind == source.Query {
		return ""
	}
	return plain.Formula(f.Formula)
}

func (f *factView) documentURL() string {
	src := source.Source{Origin: f.file.Origin(), Version: f.file.Version, Location: f.Place}
	if f.source != nil && f.source.Kind == source.Document {
		src.Text, src.Location = f.source.Text, cmp.Or(f.Place, f.source.Location)
		return documentURL(src, strings.Trim(f.source.figure, "$€£¥%"))
	}
	return documentURL(src, "")
}

// factTitle names what a fact is about.
func factTitle(f source.Fact) string {
	name := strings.Trim(f.Name(), " ,.;")
	switch {
	case name == "" && f.Value == "":
		return "The cells that were read"
	case name == "":
		return cmp.Or(plain.Names(f.Column), "A constant")
	case f.Origin == "":
		return ui.Words(name) // a model named it
	}
	return untrusted.Excerpt(name, 120)
}

// factLabels words a fact's other labels, such as "October 2026 · Budget".
func factLabels(f source.Fact) string {
	period := f.Period
	p, ok := quantity.ParsePeriod(period)
	if ok && p.Dated() && p.Grain == quantity.Monthly {
		period = p.To.Time().Format("January 2006")
	} else if ok && p.Dated() && p.Grain == quantity.Daily {
		period = p.To.Time().Format("2 January 2006")
	}
	column := ""
	_, isPeriod := quantity.ParsePeriod(f.Column)
	if f.Origin != "" && f.Name() != "" && f.Column != f.Name() && !isPeriod {
		column = f.Column
	}
	return ui.Join(column, period, ui.Words(f.Scenario))
}

// factPlace says where a fact comes from.
func factPlace(f source.Fact) string {
	switch {
	case f.ConfirmedBy != "":
		return "Confirmed by " + f.ConfirmedBy
	case f.Assumed:
		return "Assumed"
	case f.Document != "":
		return strings.TrimSuffix(f.Document+", "+f.Place, ", ")
	case f.Formula != "":
		return "Calculated"
	case f.Source == "":
		return "Stated in the conversation"
	}
	return ""
}

// factValue words a fact's value with its currency or unit.
func factValue(f source.Fact) string {
	digits, isNegative := strings.CutPrefix(f.Value, "-")
	text := readable(digits)
	mayBeYear := f.Currency == "" && (strings.HasPrefix(digits, "19") || strings.HasPrefix(digits, "20"))
	if !mayBeYear {
		text = phrase.Grouped(text)
	}
	text = phrase.Measure(text, f.Currency, f.Unit)
	if isNegative {
		text = "−" + text
	}
	if f.Per != "" {
		text += " a " + f.Per
	}
	return text
}
