package main

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/search"
)

// timeUploads measures, on SQLite, from the start of an upload until a search finds its last page.
func timeUploads(ctx context.Context, reader *extract.Reader, scratch string) error {
	d, err := db.OpenSQLite(ctx, filepath.Join(scratch, "bench.db"))
	if err != nil {
		return err
	}
	defer d.Close()
	clock, owner := clockwork.NewRealClock(), access.Clearance{Level: access.LevelLeadership, PersonID: 1}
	index := search.New(d, clock)
	graph := lineage.New(d, slog.Default())
	store := document.NewStore(d, clock, reader, index, source.NewStore(d, graph), graph)
	for _, pages := range []int{10, 100, 1000} {
		data, err := report(pages)
		if err != nil {
			return err
		}
		var times []time.Duration
		for range 5 {
			start := time.Now()
			receipt, err := store.Put(ctx, owner, document.Upload{Name: "report.pdf", Data: data})
			if err != nil {
				return err
			}
			hits, err := index.Search(ctx, owner, search.Query{Text: "zeppelin", K: 1})
			if err != nil {
				return err
			}
			if len(hits) == 0 || hits[0].Location != fmt.Sprint("page ", pages) {
				return fmt.Errorf("the last of %d pages was not found", pages)
			}
			times = append(times, time.Since(start))
			if err := store.Delete(ctx, owner, receipt.ID); err != nil {
				return err
			}
		}
		slices.Sort(times)
		fmt.Printf("%4d pages searchable in %5d ms (median of 5, %d to %d)\n", pages, times[2].Milliseconds(), times[0].Milliseconds(), times[4].Milliseconds())
	}
	return nil
}

// report returns a PDF of full pages, about 600 words and a logo each, with one rare word on the last.
func report(pages int) ([]byte, error) {
	words := strings.Fields("revenue margin customer contract renewal the of and to in forecast quarter growth cost hiring supplier risk cash board price")
	random := rand.New(rand.NewPCG(1, 2))
	doc := fpdf.New("P", "mm", "A4", "")
	doc.SetFont("Helvetica", "", 10)
	logo := image.NewGray(image.Rect(0, 0, 600, 150))
	for i := range logo.Pix {
		logo.Pix[i] = uint8(i % 600 / 40 % 2 * 255)
	}
	var picture bytes.Buffer
	if err := png.Encode(&picture, logo); err != nil {
		return nil, err
	}
	doc.RegisterImageOptionsReader("logo", fpdf.ImageOptions{ImageType: "PNG"}, &picture)
	for range pages {
		doc.AddPage()
		doc.ImageOptions("logo", 150, 3, 40, 10, false, fpdf.ImageOptions{}, 0, "")
		for line := range 50 {
			text := []string{fmt.Sprint(random.IntN(100_000))}
			for range 11 {
				text = append(text, words[random.IntN(len(words))])
			}
			doc.Text(20, float64(20+5*line), strings.Join(text, " ")+".")
		}
	}
	doc.Text(20, 280, "The zeppelin is leased.")
	var out bytes.Buffer
	err := doc.Output(&out)
	return out.Bytes(), err
}
