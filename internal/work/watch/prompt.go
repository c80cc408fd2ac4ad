package watch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/table"
)

// Evidence gives the figure check the values that people have corrected in its files.
func (s *Service) Evidence(ctx context.Context, c access.Clearance, in *figure.Input) error {
	cells, err := s.Cells(ctx, c)
	in.Corrections = correctionsOf(slices.DeleteFunc(cells, func(cell table.Correction) bool {
		return !slices.ContainsFunc(in.Sources, func(src source.Source) bool { return src.Origin == cell.Was.Origin })
	}))
	return err
}

// Brief tells the model of the values that people have lately corrected, which the files' passages still give wrongly.
func (s *Service) Brief(ctx context.Context, situation *turn.Situation) (turn.Briefing, error) {
	const most, mostTotals = 10, 12
	if situation.Turn.Options.NoPassages {
		return turn.Briefing{}, nil
	}
	c := situation.Caller.Clearance
	values, err := s.Values(ctx, c)
	if err != nil || len(values) == 0 {
		return turn.Briefing{}, err
	}
	cells, err := s.Cells(ctx, c)
	var briefing turn.Briefing
	for _, v := range values[max(0, len(values)-most):] {
		var text strings.Builder
		fmt.Fprintf(&text, "%s corrected %s. %s. Queries and the books have the new value, and the file's passages the wrong one.",
			v.Now.ConfirmedBy, v.Was.Document, v.Change())
		src := source.Source{Kind: source.Company, Title: "Correction", Date: v.Date, Label: v.Label}
		facts := []source.Fact{v.Now}
		for _, total := range cells.In(v.version()) {
			if total.Ref == v.ref() && total.Was.Place != v.Was.Place && total.Now != "" && len(facts) <= mostTotals {
				now := corrected(total.Was, total)
				fmt.Fprintf(&text, "\nThat changes %s.", now.changes[0])
				facts, src.Label = append(facts, now.fact), src.Label.Join(total.Label)
			}
		}
		// As a copy of the file, it is hidden and erased with that.
		src.Origin, src.Version, src.Text = v.Was.Origin, v.Was.Version, text.String()
		briefing.Sources = append(briefing.Sources, src.WithFacts(facts...))
	}
	return briefing, err
}
