// Command figures measures the calculator and the figure check on public data:
//
//	go run ./bench/figures DATA
//
// docs/performance.md says what DATA holds, and gives the method.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/source"
	stored "github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
	"github.com/cabinet/cabinet/internal/text/search"
	"github.com/cabinet/cabinet/internal/tool/calc"
)

// A bench is one run's settings.
type bench struct {
	data    string
	half    int
	verbose bool
	random  *rand.Rand
	reader  *extract.Reader
}

func main() {
	b := &bench{reader: extract.New(extract.Options{})}
	flag.BoolVar(&b.verbose, "v", false, "print each figure that is judged wrongly")
	flag.IntVar(&b.half, "half", 0, "measure on half 1 or half 2 of the tables and answers, and not on all")
	seed := flag.Uint64("seed", 1, "seed for the choice of cells and wordings")
	only := flag.String("only", "", "measure only arithmetic, tables, sheets, answers, invented or written")
	written := flag.String("written", "bench/figures/written", "the folder of written answers")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: figures [-v] [-half N] [-seed N] [-only NAME] [-written FOLDER] DATA")
	}
	b.data = flag.Arg(0)
	parts := []struct {
		name    string
		measure func() error
	}{
		{"arithmetic", b.arithmetic},
		{"tables", func() error { return b.tables("txt") }},
		{"sheets", func() error { return b.tables("csv") }},
		{"answers", b.answers},
		{"invented", b.invented},
		{"written", func() error { return b.written(*written) }},
	}
	for _, part := range parts {
		if *only != "" && *only != part.name {
			continue
		}
		b.random = rand.New(rand.NewPCG(*seed, 0))
		if err := part.measure(); err != nil {
			log.Fatal(err)
		}
		fmt.Println()
	}
}

// takes reports whether an item is in the half that is measured.
func (b *bench) takes(i int) bool { return b.half == 0 || i%2 == b.half-1 }

func (b *bench) note(format string, args ...any) {
	if b.verbose {
		fmt.Printf(format+"\n", args...)
	}
}

func (b *bench) arithmetic() error {
	sums, err := readLines[struct {
		Expression         string
		Answer, Multiplier float64
	}](filepath.Join(b.data, "arithmetic", "cases.jsonl"))
	var right tally
	for _, s := range sums {
		got := math.NaN()
		if result, err := calc.Evaluate(s.Expression, nil); err == nil {
			got, _ = strconv.ParseFloat(result.Steps[0].Value, 64)
		}
		// the margin absorbs this comparison's own rounding
		isRight := math.Abs(got*s.Multiplier-s.Answer) <= 0.005+1e-9
		right.count(isRight)
		if !isRight {
			b.note("%s = %v, want %v", s.Expression, got, s.Answer)
		}
	}
	fmt.Printf("Derivations that the calculator gets right: %v\n", right)
	return err
}

// A document is a file as the check gets it: whole, and as the passages that a model is given.
type document struct {
	file     *figure.File
	passages []source.Source
}

// read reads a file as an upload does. Its passages' ids start from a thousand times its number.
func (b *bench) read(number int, name string, data []byte) (document, error) {
	content, err := b.reader.Read(context.Background(), name, data)
	if err != nil {
		return document{}, fmt.Errorf("%s: %w", name, err)
	}
	head := source.Source{Kind: source.Document, Title: name, Origin: fmt.Sprint("document:", number), Version: 1}
	var d document
	var items []search.Item
	for _, part := range content.Parts {
		items = append(items, search.Item{Origin: head.Origin, Location: part.Location, Text: part.Alone()})
	}
	for i, item := range search.Split(items...) {
		passage := head
		passage.ID, passage.Location, passage.Text = int64(1000*number+i), item.Location, item.Text
		d.passages = append(d.passages, passage)
	}
	if !extract.IsSpreadsheet(content.Format) {
		d.file = figure.ReadFile(head, nil, content.Parts)
		return d, nil
	}
	var facts []source.Fact
	for _, sheet := range content.Sheets {
		for fact := range grid.Facts(sheet) {
			facts = append(facts, table.SourceFact(fact, stored.Document{ID: int64(number), Version: 1, Name: name}))
		}
	}
	d.file = figure.ReadFile(head, facts, nil)
	return d, nil
}

// give adds a document and all its passages to a check's input.
func give(in *figure.Input, d document) {
	in.Files, in.Sources = append(in.Files, d.file), append(in.Sources, d.passages...)
}

// figureAt returns the figure that covers a position of the text.
func figureAt(report figure.Report, at int) (figure.Figure, bool) {
	for _, f := range report.Figures {
		if f.Start <= at && at < f.End {
			return f, true
		}
	}
	return figure.Figure{}, false
}

type tally struct{ good, all int }

func (t *tally) count(good bool) {
	t.all++
	if good {
		t.good++
	}
}

func (t tally) String() string {
	return fmt.Sprintf("%.1f%% (%d of %d)", 100*float64(t.good)/float64(t.all), t.good, t.all)
}

func readLines[T any](path string) ([]T, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var all []T
	for lines := json.NewDecoder(f); ; {
		var v T
		err := lines.Decode(&v)
		if errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		all = append(all, v)
	}
}
