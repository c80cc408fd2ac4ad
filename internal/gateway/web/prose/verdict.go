package prose

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// listedItems bounds each list under a text.
const listedItems = 25

// FigureURL returns the page that a figure opens, or nothing if it has none.
func (t Text) FigureURL(number int) string {
	if t.Page != "" {
		return t.Page + "/figures/" + strconv.Itoa(number)
	}
	f := t.Report.Figures[number]
	if !slices.ContainsFunc(t.Sources, func(src source.Source) bool { return src.Ref() == f.Source }) {
		return ""
	}
	query := url.Values{"figure": {f.Text}}
	if f.Place != "" {
		query.Set("place", f.Place)
	}
	return SourceURL(f.Source) + "?" + query.Encode()
}

// confirming returns the call that confirms a target, or with the method DELETE takes that back.
func (t Text) confirming(method string, target figure.Target) ui.Call {
	kind, done := "figure", "Confirmed"
	if target.IsAssumption {
		kind = "assumption"
	}
	if method == "DELETE" {
		done = "Taken back"
	}
	return ui.Call{API: method + " " + t.Confirmations + "/" + kind + "/" + strconv.Itoa(target.Number), Done: done}
}

// An Item is a line under a text: a figure that is marked or confirmed, or an assumption.
type Item struct {
	Target    figure.Target
	Label     string
	URL       string
	Flag      string // the figure's status, while it is marked
	About     string
	Confirmed *figure.Confirmation
	Open      bool // a person may confirm it
}

func (t Text) figureItem(number int) Item {
	f := t.Report.Figures[number]
	item := Item{
		Target: figure.Target{Number: number}, Label: f.Text, URL: t.FigureURL(number),
		Confirmed: f.Confirmed, Open: f.Confirmable(),
	}
	if !f.Traced {
		item.Flag, item.About = string(f.Status), Reason(f)
	}
	return item
}

func (t Text) assumptionItem(number int) Item {
	a := t.Report.Assumptions[number]
	item := Item{Target: figure.Target{IsAssumption: true, Number: number}, Confirmed: a.Confirmed, Open: a.Confirmed == nil}
	item.Label = strings.TrimPrefix(ui.Words(a.Name)+" = "+phrase.Grouped(a.Value), " = ")
	if a.Source != "" {
		item.URL = SourceURL(a.Source)
	}
	var results []string
	for i, f := range t.Report.Figures {
		isResult := slices.Contains(f.RestsOn, number) && t.Report.TargetOf(i) != item.Target
		if isResult && !slices.Contains(results, f.Text) {
			results = append(results, f.Text)
		}
	}
	const named = 4
	if len(results) > named {
		results = append(results[:named], "others")
	}
	if len(results) > 0 {
		item.About = "Used for " + strings.Join(results, ", ")
	}
	return item
}

// Items returns what a person can confirm, or has, to settle one figure: the assumptions under it, or else the figure itself.
func (t Text) Items(number int) (items []Item) {
	f := t.Report.Figures[number]
	if !f.Confirmable() && f.Found == nil {
		return nil
	}
	if len(f.RestsOn) == 0 || f.Confirmed != nil || foundStatus(f) != figure.Assumed {
		item := t.figureItem(number)
		item.URL, item.Flag, item.About = "", "", ""
		if item.Open || item.Confirmed != nil {
			items = append(items, item)
		}
	}
	for _, i := range f.RestsOn {
		items = append(items, t.assumptionItem(i))
	}
	return items
}

// foundStatus returns the status that the check gave, before any confirmation.
func foundStatus(f figure.Figure) figure.Status {
	if f.Found != nil {
		return f.Found.Status
	}
	return f.Status
}

// outdated counts the figures that a newer source has overtaken.
func (t Text) outdated() (count int) {
	for _, f := range t.Report.Figures {
		if f.Status == figure.Stale {
			count++
		}
	}
	return count
}

// doubts lists the figures that the check marked, other than assumed ones. One that was corrected is listed once.
func (t Text) doubts() (items []Item) {
	listed := map[[2]string]bool{}
	for i, f := range t.Report.Figures {
		change := [2]string{f.Text, f.Now}
		isRepeat := f.Now != "" && listed[change]
		if status := foundStatus(f); !status.Traced() && status != figure.Assumed && !isRepeat {
			items, listed[change] = append(items, t.figureItem(i)), true
		}
	}
	return items
}

// assumptions lists the constants of calculations, then what the text itself supposes. What only follows from these is left out.
func (t Text) assumptions() (items []Item) {
	for i := range t.Report.Assumptions {
		items = append(items, t.assumptionItem(i))
	}
	for i, f := range t.Report.Figures {
		follows := len(f.RestsOn) > 0 || f.Fact != nil && len(f.Fact.Inputs) > 0
		if foundStatus(f) == figure.Assumed && (!follows || f.Confirmed != nil) {
			item := t.figureItem(i)
			item.Flag, item.About = "", t.Sentence(i)
			items = append(items, item)
		}
	}
	return items
}

// Reason says why a figure has its status, also for one that was stored before the check gave reasons.
func Reason(f figure.Figure) string {
	switch {
	case f.Reason != "":
		return f.Reason
	case f.Status == figure.Assumed:
		return "It was assumed in a calculation, and no source gives it."
	case f.Status == figure.Stated:
		return "It comes from what you said."
	case f.Traced:
		return "It was found in the source."
	}
	return "No source or calculation gives this figure."
}

var markup = strings.NewReplacer("*", "", "`", "", "\\", "", "#", "", "|", "·")

// Around returns the words of a figure's sentence before it and after it, without their Markdown.
func (t Text) Around(number int) (before, after string) {
	const reach = 120
	f := t.Report.Figures[number]
	if f.Start < 0 || f.Start > f.End || f.End > len(t.Markdown) {
		return "", ""
	}
	before, after = t.Markdown[:f.Start], t.Markdown[f.End:]
	for _, stop := range []string{"\n", ". ", "? "} {
		if at := strings.LastIndex(before, stop); at >= 0 {
			before = before[at+len(stop):]
		}
		if at := strings.Index(after, stop); at >= 0 {
			after = after[:at+len(strings.TrimSpace(stop))]
		}
	}
	before = strings.TrimLeft(markup.Replace(citation.ReplaceAllString(before, "")), " ·->![")
	after = strings.TrimRight(markup.Replace(citation.ReplaceAllString(after, "")), " ·")
	if strings.HasPrefix(after, "](chart:") {
		after = ""
	}
	if n := utf8.RuneCountInString(before); n > reach {
		before = "…" + string([]rune(before)[n-reach:])
	}
	after = untrusted.Excerpt(after, reach)
	return before, after
}

// Sentence returns a figure in its sentence.
func (t Text) Sentence(number int) string {
	before, after := t.Around(number)
	return before + t.Report.Figures[number].Text + after
}

// remarks are the report's notes that no item covers.
func (t Text) remarks() []string {
	return figure.Report{Unknown: t.Report.Unknown, NotReread: t.Report.NotReread}.Notes()
}
