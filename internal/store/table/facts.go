package table

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// keepFacts is how many facts stay in memory, of all files together.
const keepFacts = 100_000

// Facts returns the first facts of a version's tables, at most limit of them. Those of hidden
// sheets are left out, and no correction is applied. They are kept for a while and shared between callers, who must not change them.
func (s *Store) Facts(ctx context.Context, c access.Clearance, d document.Document, limit int) ([]source.Fact, error) {
	if !c.Sees(d.Label) {
		return nil, nil
	}
	key := version{document: d.ID, number: d.Version}
	if kept, ok := s.facts.Get(key); ok && (kept.whole || len(kept.facts) >= limit) {
		return slices.Clip(kept.facts[:min(limit, len(kept.facts))]), nil
	}
	var facts []source.Fact
	err := s.UseSheets(ctx, c, d, func(sheets []extract.Sheet) error {
		for _, sheet := range sheets {
			if sheet.Hidden || len(facts) == limit {
				continue
			}
			for fact := range grid.Facts(sheet) {
				facts = append(facts, SourceFact(fact, d))
				if len(facts) == limit {
					break
				}
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	facts = slices.Clip(facts)
	s.facts.Put(key, keptFacts{facts: facts, whole: len(facts) < limit}, len(facts), keepFacts)
	return facts, nil
}

// UseSheets reads a version's original and calls use with its sheets, or with the tables of a PDF or another
// document. Through grid.Facts, that gives any number of facts a row at a time.
func (s *Store) UseSheets(
	ctx context.Context, c access.Clearance, d document.Document, use func([]extract.Sheet) error,
) error {
	data, err := s.documents.WithHidden(ctx, c, d)
	if err != nil {
		return fmt.Errorf("load a file's tables: %w", err)
	}
	return s.reader.UseSheets(ctx, d.Name, data, func(sheets []extract.Sheet) error {
		if !c.Sees(d.HiddenLabel()) {
			sheets = slices.DeleteFunc(sheets, func(sheet extract.Sheet) bool { return sheet.Hidden })
		}
		return use(sheets)
	})
}

// SourceFact returns a fact of a version as sources carry it. It holds on to none of the sheet's memory.
func SourceFact(f grid.Fact, d document.Document) source.Fact {
	out := source.Fact{
		Value:    f.Date,
		Currency: string(f.Currency),
		Unit:     string(f.Unit),
		Scale:    f.Scale,
		Column:   strings.Clone(f.Measure),
		Total:    f.Total,
		Period:   periodText(f.Period),
		Scenario: strings.Clone(string(f.Scenario)),
		Entity:   strings.Clone(f.Entity),
		Document: d.Name,
		Origin:   d.Origin(),
		Version:  d.Version,
		Place:    f.Place,
	}
	for _, part := range f.Subject {
		out.Subject = append(out.Subject, strings.Clone(part))
	}
	switch {
	case f.Date != "":
	case f.Unit == quantity.Percent || f.Unit == quantity.Points:
		out.Value, out.Unit = f.Value.Shift(2).String(), string(quantity.Percent)
	default:
		out.Value = f.Value.String()
	}
	return out
}

// periodText words a period so that a person and the scanner both read it. A range is clearest as its file has it.
func periodText(p quantity.Period) string {
	text := p.String()
	written, _ := quantity.ParsePeriod(p.Label)
	if strings.Contains(text, "..") && written.String() == text {
		return strings.Clone(p.Label)
	}
	return strings.Replace(strings.Clone(text), "..", " - ", 1)
}

// keptFacts are those of one version. They are kept since every answer of a conversation is checked against them.
type keptFacts struct {
	facts []source.Fact
	whole bool // the version has no more
}
