package number

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/charts"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/text/chart"
)

// chartOf returns the chart of a number, the bridge or the cohorts as a source, or none if there is nothing to draw.
// It carries the facts that it shows, so that a correction can tell whether it is still right.
func chartOf(l *ledger.Ledger, name string, first, last book.Month) []source.Source {
	const fewestForALine = 4 // months
	r := &report{}
	var partial []string
	shown := func(id string, at ledger.Value) string {
		n := l.Get(id)
		if v, ok := n.At(at.Month, at.Scenario); ok {
			r.mayQuote(n.Label)
			r.figure(n, v)
			if v.Partial && !slices.Contains(partial, v.Month.Short()) {
				partial = append(partial, v.Month.Short())
			}
		}
		return ""
	}
	upTo := func(n *ledger.Number) book.Month {
		latest, _ := n.Latest()
		return cmp.Or(last, latest.Month, l.LatestMonth())
	}
	var drawn chart.Chart
	switch strings.ReplaceAll(strings.ToLower(name), " ", "_") {
	case "bridge", "mrr_bridge":
		drawn = charts.Bridge(l, upTo(l.Get(book.MRR)), shown)
	case "cohorts":
		r.restsOn(ledger.Value{Files: l.Cohorts.Files, Label: l.Cohorts.Label})
		drawn = charts.Cohorts(l.Cohorts, upTo(l.Get(book.MRR)), shown)
	default:
		n, err := Named(l, name)
		if err != nil {
			return nil
		}
		// One month makes no trend, so it is shown with the year that leads up to it.
		if first == last {
			first = upTo(n) - 11
		}
		drawn = charts.Trend(n, first, upTo(n), shown)
		if len(drawn.Labels) < fewestForALine {
			drawn.Kind = chart.Bar
		}
	}
	if drawn.Check() != nil {
		return nil
	}
	drawn.Note = "Source: the company's books"
	if len(partial) > 0 {
		drawn.Note += ", which have only part of " + strings.Join(partial, " and ")
	}
	src := source.Source{
		Kind: source.Chart, Title: drawn.Title, Text: drawn.Summary(), Data: drawn.Encode(), From: r.from, Label: r.label,
	}
	return []source.Source{src.WithFacts(r.facts...)}
}
