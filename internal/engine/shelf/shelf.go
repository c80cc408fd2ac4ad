// Package shelf fetches what the figure check needs beside the sources that a model was given:
// the whole files behind them, their current versions, and what stood behind a recalled answer or note.
package shelf

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/recent"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/text/extract"
)

// Limits on what is read for one check. Past them, a file is known only by the passages given.
const (
	mostFiles   = 24
	mostFacts   = 20_000  // of one spreadsheet
	largestFile = 2 << 20 // bytes of a spreadsheet
	mostPages   = 60      // of any other document
	mostReruns  = 6
	// Spreadsheets that the model was not given are read if they are small and among the latest.
	mostUnseen    = 8
	largestUnseen = 256 << 10
)

// A Shelf reads for the check. Its fields are set once, before it is used.
type Shelf struct {
	Documents     *document.Store
	Tables        *table.Store
	Memories      *memory.Store
	Conversations *conversation.Store
	Sources       *source.Store

	kept recent.Cache[version, *figure.File]
}

// Complete adds to a check's input all that the clearance may see and the check can use.
func (s *Shelf) Complete(ctx context.Context, c access.Clearance, in *figure.Input) error {
	var marks access.Label
	for _, src := range in.Sources {
		marks = marks.Join(src.Label.Marks())
	}
	// A reason quotes these files to the model, so none may have a mark that its prompt lacks.
	mayQuote := func(label access.Label) bool { return marks.Join(label.Marks()) == marks }
	wanted, err := s.wanted(ctx, c, in.Sources)
	if err != nil {
		return err
	}
	for _, d := range wanted {
		if len(in.Files) == mostFiles || !mayQuote(d.Label) {
			continue
		}
		file, err := s.File(ctx, c, d)
		if err != nil {
			return err
		}
		if file != nil {
			in.Files = append(in.Files, file)
		}
	}
	s.rerun(ctx, c, in, mayQuote)
	return s.recall(ctx, c, in)
}

// wanted returns the versions behind the sources, the current version of each, and the latest small spreadsheets.
func (s *Shelf) wanted(
	ctx context.Context, c access.Clearance, given []source.Source,
) (wanted []document.Document, err error) {
	add := func(d document.Document) {
		if !slices.ContainsFunc(wanted, func(other document.Document) bool { return other.Ref() == d.Ref() }) {
			wanted = append(wanted, d)
		}
	}
	versions := map[string][]document.Document{}
	for _, src := range given {
		number, isDocument := strings.CutPrefix(src.Origin, "document:")
		if !isDocument {
			continue
		}
		if _, known := versions[src.Origin]; !known {
			id, _ := strconv.ParseInt(number, 10, 64)
			if versions[src.Origin], err = s.Documents.Versions(ctx, c, id); err != nil {
				return nil, err
			}
		}
		for _, d := range versions[src.Origin] {
			if d.Version >= src.Version {
				add(d)
			}
		}
	}
	const looked = 50
	latest, _, err := s.Documents.Latest(ctx, c, looked, 0)
	latest = slices.DeleteFunc(latest, func(d document.Document) bool {
		return !extract.IsSpreadsheet(d.Format) || d.Size > largestUnseen
	})
	for _, d := range latest[:min(len(latest), mostUnseen)] {
		add(d)
	}
	return wanted, err
}

// File reads a version whole, or returns nil if it is too large or can no longer be read.
func (s *Shelf) File(ctx context.Context, c access.Clearance, d document.Document) (*figure.File, error) {
	isSheet := extract.IsSpreadsheet(d.Format)
	if isSheet && d.Size > largestFile || !isSheet && d.Pages > mostPages {
		return nil, nil
	}
	key := version{d.ID, d.Version, d.Label, c.Level}
	if file, ok := s.kept.Get(key); ok {
		return file, nil
	}
	var facts []source.Fact
	var parts []extract.Part
	var err error
	if isSheet {
		facts, err = s.Tables.Facts(ctx, c, d, mostFacts)
	} else {
		parts, err = s.Documents.Parts(ctx, c, d, false, 1, d.Pages)
	}
	if _, isFault := fault.Message(err); isFault || errors.Is(err, fault.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var file *figure.File
	if len(facts) < mostFacts {
		head := source.Source{Origin: d.Origin(), Version: d.Version, Title: d.Name, Date: d.Date, Label: d.Label}
		file = figure.ReadFile(head, facts, parts)
	}
	s.keep(key, file)
	return file, nil
}

// rerun runs the superseded queries again, the latest first. One that fails is left out, and so stays stale.
func (s *Shelf) rerun(ctx context.Context, c access.Clearance, in *figure.Input, mayQuote func(access.Label) bool) {
	in.Reruns = map[int64]source.Source{}
	tries := 0
	for _, src := range slices.Backward(in.Sources) {
		if src.Kind != source.Query || !src.Superseded || tries == mostReruns {
			continue
		}
		tries++
		result, err := s.Tables.Query(ctx, c, src.Working().SQL)
		if err == nil && len(result.Sources) > 0 && mayQuote(result.Sources[0].Label) {
			in.Reruns[src.ID] = result.Sources[0]
		}
	}
}
