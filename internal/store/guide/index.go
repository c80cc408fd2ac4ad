package guide

import (
	"cmp"
	"context"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/text/search"
)

// Origin returns the origin of the guide's passages and sources.
func (k Key) Origin() string { return "guide:" + k.ID() }

// Title returns the credited title, the first heading, or the file's name.
func (g Guide) Title() string {
	first, _, _ := strings.Cut(strings.TrimLeft(g.Content, "\ufeff \r\n"), "\n")
	heading, found := strings.CutPrefix(first, "# ")
	if !found || len(heading) > 200 {
		heading = ""
	}
	return cmp.Or(g.Credit.Title, strings.TrimSpace(heading), g.Filename)
}

// Split returns the guide's passages, without its corrections.
func (g Guide) Split() []search.Item {
	return search.Split(search.Item{
		Kind: search.Library, Origin: g.Origin(), Version: g.version, Title: g.Title(), Domain: g.Domain,
		Text:  strings.TrimPrefix(g.Content, "\ufeff"),
		Boost: map[Priority]float64{Low: -0.3, High: 0.3}[g.Priority],
		// An outside text could carry instructions, until a person has read it.
		Label: team().Join(access.Label{Tainted: g.Type == External && g.Status != Approved}),
	})
}

func (s *Store) reindex(ctx context.Context, tx *db.Tx, g *Guide) error {
	g.Passages = 0
	if err := s.index.Remove(ctx, tx, g.Origin()); err != nil || g.deleted || g.Status == Rejected {
		return err
	}
	all, err := corrections(ctx, tx, g.ID())
	if err != nil {
		return err
	}
	var remarks strings.Builder
	for _, c := range all {
		if c.Active {
			remarks.WriteString("\n\nCorrection from the company's reviewer, which overrides this guide: " + c.Text)
		}
	}
	passages := g.Split()
	for i := range passages {
		passages[i].Text += remarks.String()
	}
	g.Passages = len(passages)
	return s.index.Add(ctx, tx, passages)
}
