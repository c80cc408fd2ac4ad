// Package proof builds the evidence that a recipient gets with a checked text: for each figure,
// the one cell, sentence or calculation behind it, in plain words. It copies nothing else from a source.
package proof

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/render"
)

// Material is a checked text with all that may be shown of what it rests on.
type Material struct {
	Text   string
	Report figure.Report
	// Sources are those whose evidence may be shown. That of any other is withheld.
	Sources map[int64]Source
	// Files are the versions of documents whose cells may be shown.
	Files      map[lineage.Ref]File
	Disclosure deliverable.Disclosure
	// StatedBy names the person whose word a stated figure is.
	StatedBy func(figure.Figure) string
	// Count returns how many rows a query's total covers, or 0 if that is unknown.
	Count func(source.Fact) int
	// Rows returns those rows, if they can still be had.
	Rows func(source.Fact) (columns []string, rows [][]string)
}

// A Source is a source with the documents that it was read or computed from.
type Source struct {
	source.Source
	Files []File
}

// A File is one version of a document.
type File struct {
	Name string
	Date string // as it is to be read
}

// A Proof is the evidence of a whole text.
type Proof struct {
	Figures   []render.Figure
	Citations map[string]render.Evidence
	Charts    map[string]chart.Chart
	// Pieces lists each piece of evidence once, in reading order, for the sender to look over.
	Pieces []Piece
}

// A Piece is one thing that a recipient could be shown.
type Piece struct {
	// Key names it in a Disclosure. It is the same in every version that has the same evidence.
	Key      string          `json:"key"`
	Evidence render.Evidence `json:"evidence"`
	Figures  []string        `json:"figures,omitempty" doc:"Those that it stands behind, as the text writes them."`
	Withheld bool            `json:"withheld"`
	// HasRows says that it is a total whose rows can be included, and WithRows that they are.
	HasRows  bool `json:"has_rows,omitempty"`
	WithRows bool `json:"with_rows,omitempty"`
}

// reasons say why a figure is marked. The check's own may quote a row that the text does not use.
var reasons = map[figure.Status]string{
	figure.Assumed:  "It is an assumption, or rests on one.",
	figure.Stale:    "A newer version of its source gives another value.",
	figure.Conflict: "It does not agree with the company's records.",
	figure.Untraced: "No source was found for it.",
}

// booksName stands for the files of the books, where a value is from several.
const booksName = "The company's books"

type builder struct {
	Material
	pieces []Piece
	at     map[string]int // each piece's position, by its key

	// The figure whose evidence is being built, and its sentence.
	figure, claim string
}

// Build returns the evidence of a text.
func Build(m Material) Proof {
	b := &builder{Material: m, at: map[string]int{}}
	p := Proof{Citations: map[string]render.Evidence{}, Charts: map[string]chart.Chart{}}
	for _, f := range m.Report.Figures {
		b.figure, b.claim = f.Text, SentenceAt(m.Text, f.Start, f.End)
		reason := reasons[f.Status]
		if f.Now != "" {
			reason = "It has since been corrected to " + f.Now + "."
		}
		p.Figures = append(p.Figures, render.Figure{
			Start: f.Start, End: f.End, Status: string(f.Status), Reason: reason, Evidence: b.ofFigure(f),
		})
	}
	b.figure = ""
	for _, id := range m.Report.Cited {
		src, mayShow := m.Sources[id]
		switch {
		case !mayShow:
		case src.Kind == source.Chart:
			if drawn, err := chart.Decode(src.Data); err == nil {
				b.figure = "The chart “" + drawn.Title + "”"
				p.Charts[src.Ref()], p.Citations[src.Ref()] = drawn, *b.disclose(b.origin(src, src.Location), nil)
				b.figure = ""
			}
		case src.Kind != source.Calculation: // its figures have the working
			if evidence, needed := b.ofCitation(src); needed {
				p.Citations[src.Ref()] = *b.disclose(evidence, nil)
			}
		}
	}
	p.Pieces = b.pieces
	return p
}

func (b *builder) ofFigure(f figure.Figure) *render.Evidence {
	isOwnWord := f.Fact == nil || f.Fact.Source == "" && f.Fact.Origin == "" && len(f.Fact.Inputs) == 0
	switch {
	case f.Status == figure.Stated && isOwnWord:
		return b.disclose(render.Evidence{StatedBy: b.StatedBy(f)}, nil)
	case f.Status == figure.Conflict, f.Status == figure.Untraced:
		return nil // any fact that it has is one that it was mistaken for
	case f.Fact != nil && f.Fact.Assumed && len(f.Fact.Inputs) == 0:
		return nil
	case f.Fact != nil:
		return b.ofFact(inUnitsOf(f.Text, *f.Fact))
	case f.Traced:
		return withheld() // its source has been deleted
	}
	return nil
}

func withheld() *render.Evidence { return &render.Evidence{Withheld: true} }

// ofFact returns a fact's evidence as the recipient gets it.
func (b *builder) ofFact(fact source.Fact) *render.Evidence {
	src, mayShow := b.sourceOf(fact)
	if !mayShow {
		return withheld()
	}
	evidence := b.origin(src, fact.Place)
	isQuery := src.Kind == source.Query && fact.Formula != "" && fact.Formula == src.Working().SQL
	switch {
	case isQuery && Aggregates(fact.Formula):
		evidence.Aggregate = &render.Aggregate{What: totalName(fact), Total: Written(fact), Count: b.Count(fact)}
		return b.disclose(evidence, func() ([]string, [][]string) { return b.Rows(fact) })
	case isCopy(fact):
		return b.ofFact(fact.Inputs[0])
	case len(fact.Inputs) > mostInputs:
		evidence.Aggregate = &render.Aggregate{What: nameOf(fact), Total: Written(fact), Count: len(fact.Inputs)}
		return b.disclose(evidence, func() ([]string, [][]string) { return b.inputRows(fact) })
	case len(fact.Inputs) == 0 && fact.Rows > 1:
		evidence.Aggregate = &render.Aggregate{What: nameOf(fact), Total: Written(fact), Count: fact.Rows}
	case len(fact.Inputs) > 0:
		return b.ofCalculation(evidence, fact, isQuery)
	case src.ID == 0 && evidence.File == "":
		evidence.StatedBy = b.StatedBy(figure.Figure{Fact: &fact})
	default:
		b.addValue(&evidence, src, fact)
	}
	return b.disclose(evidence, nil)
}

// sourceOf returns where a fact is from, which is nothing for a person's words, and whether that may be shown.
func (b *builder) sourceOf(fact source.Fact) (src Source, mayShow bool) {
	mayShow = true
	if id, named := source.ParseRef(fact.Source); named {
		src, mayShow = b.Sources[id]
	}
	if origin, known := lineage.ParseRef(fact.Origin); known && origin.Kind == lineage.Document {
		file, shown := b.Files[origin.At(fact.Version)]
		src.Files, mayShow = []File{file}, mayShow && shown
	}
	return src, mayShow
}

// origin begins a piece of evidence with the name and the date of what it is from.
func (b *builder) origin(src Source, place string) render.Evidence {
	evidence := render.Evidence{Place: placeName(place)}
	switch {
	case src.Kind == source.Calculation:
		return render.Evidence{} // each input names its own
	case src.Kind == source.Books && len(src.Files) != 1:
		return render.Evidence{File: booksName}
	case src.Kind == source.Company:
		evidence.File = "The company's profile"
	case src.Kind == source.Memory:
		evidence.File, evidence.Date = "The company's notes and decisions", phrase.Day(src.Date)
	case src.Kind == source.Conversation:
		evidence.File, evidence.Date = "The company's working notes", phrase.Day(src.Date)
	case len(src.Files) == 1:
		evidence.File, evidence.Date = src.Files[0].Name, src.Files[0].Date
	case len(src.Files) > 1:
		names := phrase.List(src.Files, ", ", func(file File) string { return file.Name })
		return render.Evidence{File: names}
	case src.Kind == source.Web:
		evidence.File, evidence.URL, evidence.Date = cmp.Or(src.Title, src.URL), src.URL, phrase.Day(src.Date)
	case src.Kind == source.External:
		evidence.File = "The company's own systems" // its title may be a command or a path
	case src.ID != 0:
		evidence.File = src.Title
	}
	return evidence
}

// addValue adds the one cell or sentence in which a fact stands.
func (b *builder) addValue(evidence *render.Evidence, src Source, fact source.Fact) {
	isCell := src.Kind == source.Query || strings.Contains(fact.Place, "!") || len(src.Facts()) > 0 || src.ID == 0
	if !isCell {
		evidence.Quote, isCell = sentenceWith(src.Text, fact, b.claim)
	}
	if src.Kind == source.Conversation {
		evidence.Quote = "" // a chat was not written to be quoted
	}
	if isCell {
		evidence.Cell = &render.Cell{Row: rowName(fact, b.claim), Column: columnName(fact), Value: Written(fact)}
	}
}

// ofCitation returns the evidence of a source's first citation that has no figure of its own, if there is one.
func (b *builder) ofCitation(src Source) (evidence render.Evidence, needed bool) {
	for _, at := range citationsOf(b.Text, src.Ref()) {
		start, end := sentenceAround(b.Text, at, at)
		hasFigure := slices.ContainsFunc(b.Report.Figures, func(f figure.Figure) bool {
			return start <= f.Start && f.End <= end && f.Traced
		})
		if hasFigure {
			continue
		}
		evidence = b.origin(src, src.Location)
		if src.Kind == source.Document || src.Kind == source.Web {
			evidence.Quote = sentenceLike(src.Text, b.Text[start:end])
		}
		return evidence, true
	}
	return evidence, false
}

// disclose lists a piece for the sender, and returns what the recipient gets of it. Rows is for a total only.
func (b *builder) disclose(evidence render.Evidence, rows func() ([]string, [][]string)) *render.Evidence {
	key := keyOf(evidence)
	at, listed := b.at[key]
	if !listed {
		piece := Piece{Key: key, Evidence: evidence}
		piece.Withheld = b.Disclosure.WithholdAll || slices.Contains(b.Disclosure.Withheld, key)
		piece.HasRows = rows != nil && evidence.Aggregate.Count > 0
		piece.WithRows = piece.HasRows && slices.Contains(b.Disclosure.WithRows, key)
		if piece.WithRows {
			evidence.Aggregate.Columns, evidence.Aggregate.Rows = rows()
		}
		at = len(b.pieces)
		b.pieces, b.at[key] = append(b.pieces, piece), at
	}
	piece := &b.pieces[at]
	if b.figure != "" && !slices.Contains(piece.Figures, b.figure) {
		piece.Figures = append(piece.Figures, b.figure)
	}
	if piece.Withheld {
		return withheld()
	}
	return new(piece.Evidence)
}

// keyOf leaves out what can change while the evidence stays the same: a file's name and date, a count, and
// what is shown of a calculation's inputs. Otherwise such a change would bring back what was withheld.
func keyOf(e render.Evidence) string {
	identity := []any{e.Quote, e.Result, e.StatedBy, e.URL}
	switch {
	case e.Cell != nil:
		identity = append(identity, e.Cell.Column, e.Cell.Value, e.Place)
	case e.Aggregate != nil:
		identity = append(identity, e.Aggregate.Total, e.Aggregate.What)
	case e.Quote == "" && e.Result == "":
		identity = append(identity, e.File, e.Place)
	}
	data, _ := json.Marshal(identity) // strings always encode
	return fmt.Sprintf("%.8x", sha256.Sum256(data))
}
