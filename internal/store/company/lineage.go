package company

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
)

// lineKind is that of a line of the profile that a model wrote. Its id is a digest, so an edited line is another.
const lineKind lineage.Kind = "profile"

func refOfLine(line string) lineage.Ref {
	digest := sha256.Sum256([]byte(line))
	return lineage.Ref{Kind: lineKind, ID: hex.EncodeToString(digest[:8])}
}

// Trace has the lines that a model writes into the profile listed when what they drew on is deleted.
// The profile is a person's file, so only they change it.
func (s *Store) Trace(graph *lineage.Graph) {
	s.graph = graph
	graph.Handle(lineKind, lineage.Handler{Describe: s.describeLine})
}

func (s *Store) traceLines(ctx context.Context, tx *db.Tx, lines []string, from []lineage.Input) error {
	used := lineage.OnlyUsed(from)
	if s.graph == nil || len(used) == 0 {
		return nil
	}
	for _, line := range lines {
		node := lineage.Node{Ref: refOfLine(line), Label: access.Label{Visibility: access.Team}, Keep: true}
		if _, err := s.graph.Add(ctx, tx, node, used...); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) describeLine(_ context.Context, c access.Clearance, ref lineage.Ref) (lineage.Record, error) {
	p, _ := s.Profile(c) // while the file cannot be read, the last good profile is in use
	for line := range strings.SplitSeq(p.Text(), "\n") {
		if refOfLine(line) == ref {
			return lineage.Record{
				Name: string(lineKind), Title: line, Link: "/app/company",
				Label: access.Label{Visibility: access.Team},
			}, nil
		}
	}
	return lineage.Record{}, fault.ErrNotFound
}
