package company

import (
	"context"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/tool"
)

// lineKind is that of a line that a model wrote into the profile.
const lineKind lineage.Kind = "profile"

type tracedLine struct {
	id    int64
	line  line
	label access.Label
}

func scanLine(row db.Row) (t tracedLine, err error) {
	err = row.Scan(&t.id, &t.line, &t.label)
	return t, db.IfNoRows(err, fault.ErrNotFound)
}

const selectLines = `SELECT id, digest, label FROM profile_lines`

// Trace has the lines that a model writes into the profile follow what they were made from, until a person changes them.
func (s *Store) Trace(graph *lineage.Graph) {
	s.graph = graph
	graph.Handle(lineKind, lineage.Handler{Describe: s.describeLine, Relabel: lineage.Table("profile_lines").Relabel, Erase: s.eraseLine})
}

func (s *Store) traced(ctx context.Context, q db.Querier) ([]tracedLine, error) {
	if s.graph == nil {
		return nil, nil
	}
	return db.All(ctx, q, scanLine, selectLines+` ORDER BY id`)
}

// trace records what lines were written from. Asking for them shares them with all who see the profile.
func (s *Store) trace(ctx context.Context, tx *db.Tx, c tool.Caller, written []line) error {
	if s.graph == nil {
		return nil
	}
	for _, l := range written {
		node := lineage.Node{Label: access.Label{Visibility: access.Team, LocalOnly: c.Label.LocalOnly}, Keep: true}
		if _, err := tx.Exec(ctx, `DELETE FROM profile_lines WHERE digest = $1`, l); err != nil {
			return err
		}
		var id int64
		if err := tx.QueryRow(ctx, `INSERT INTO profile_lines (digest, label) VALUES ($1, $2) RETURNING id`, l, node.Label).Scan(&id); err != nil {
			return err
		}
		node.Ref = lineKind.Ref(id)
		if _, err := s.graph.Add(ctx, tx, node, c.From...); err != nil {
			return err
		}
		label, err := s.graph.Share(ctx, tx, node.Ref, node.Label)
		if err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `UPDATE profile_lines SET label = $2 WHERE id = $1`, id, label); err != nil {
			return err
		}
	}
	return nil
}

// divide returns the lines of a profile that the clearance may see, and the others.
func (s *Store) divide(ctx context.Context, q db.Querier, c access.Clearance, p Profile) (seen, hidden Profile, err error) {
	traced, err := s.traced(ctx, q)
	traced = slices.DeleteFunc(traced, func(t tracedLine) bool { return c.Sees(t.label) })
	if err == nil && len(traced) == 0 {
		return p, Profile{}, nil
	}
	isHidden := func(l line) bool { return err != nil || among(traced, l) }
	return p.keeping(func(l line) bool { return !isHidden(l) }), p.keeping(isHidden), err
}

func among(traced []tracedLine, l line) bool {
	return slices.ContainsFunc(traced, func(t tracedLine) bool { return t.line == l })
}

// Written returns all that the file says as sources with the given title, for checking what is attributed to the profile.
// Each line that a model wrote is a source by itself, so that an answer which takes a figure from it follows it.
func (s *Store) Written(ctx context.Context, c access.Clearance, title string) ([]source.Source, error) {
	p, _ := s.Profile(c) // as in Stage
	traced, err := s.traced(ctx, s.db)
	own := p.keeping(func(l line) bool { return !among(traced, l) })
	sources := []source.Source{{Kind: source.Company, Title: title, Text: block("company_profile", own.Text())}}
	has := p.lines()
	for _, t := range traced {
		if slices.Contains(has, t.line) {
			text := block("company_profile", p.textOf(t.line)+"\n")
			sources = append(sources, source.Source{Kind: source.Company, Title: title, Text: text, From: []lineage.Ref{lineKind.Ref(t.id)}})
		}
	}
	return sources, err
}

// LinesInPrompt returns the lines of Prompt that a model wrote. Whatever is written from that prompt was given them.
func (s *Store) LinesInPrompt(ctx context.Context, c access.Clearance) ([]lineage.Ref, error) {
	traced, err := s.traced(ctx, s.db)
	if len(traced) == 0 {
		return nil, err
	}
	p, _ := s.Profile(forPrompt(c)) // as in Stage
	shown := p.lines()
	var refs []lineage.Ref
	for _, t := range traced {
		if slices.Contains(shown, t.line) {
			refs = append(refs, lineKind.Ref(t.id))
		}
	}
	return refs, err
}

func (s *Store) describeLine(ctx context.Context, c access.Clearance, ref lineage.Ref) (lineage.Record, error) {
	t, err := scanLine(s.db.QueryRow(ctx, selectLines+` WHERE id = $1`, ref.Number()))
	if err != nil {
		return lineage.Record{}, err
	}
	p, problem := s.whole() // while the file cannot be read, the last good profile is in use
	title := p.textOf(t.line)
	if title == "" {
		return lineage.Record{}, fault.ErrNotFound
	}
	if p.For(access.Clearance{Level: access.LevelTeam}).textOf(t.line) == "" {
		t.label = t.label.Join(access.Label{Visibility: access.Leadership})
	}
	mayErase := c.Level >= access.LevelLeadership && problem == nil
	return lineage.Record{Name: string(lineKind), Title: title, Link: "/app/company", Label: t.label, MayErase: mayErase}, nil
}

// eraseLine writes the file at once, since the same transaction may erase another line next.
func (s *Store) eraseLine(ctx context.Context, tx *db.Tx, ref lineage.Ref) error {
	t, err := scanLine(tx.QueryRow(ctx, `DELETE FROM profile_lines WHERE id = $1 RETURNING id, digest, label`, ref.Number()))
	if err != nil {
		return fault.UnlessGone(err)
	}
	if p, problem := s.whole(); problem == nil && p.textOf(t.line) == "" {
		return nil
	}
	text, err := s.edited(ctx, tx, func(p *Profile) error {
		*p = p.keeping(func(l line) bool { return l != t.line })
		return nil
	})
	if err != nil {
		return err
	}
	return config.WriteFile(s.path, text)
}
