//go:build unix

// Command retrieval measures how well and how fast Cabinet finds passages. The
// data folder holds tatqa/, financebench/ and locomo/conv-*/ in the BEIR layout.
//
//	go run ./bench/retrieval [flags] DATA_FOLDER [tatqa] [financebench] [locomo] [locomo-chat] [locomo-typed] [speed]
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/text/search"
)

type options struct {
	data, postgres, model, vectors string
	modes                          []string
}

func main() {
	var o options
	flag.StringVar(&o.postgres, "postgres", "", "the URL of a PostgreSQL server on which to create a database, instead of SQLite")
	flag.StringVar(&o.model, "model", "", "a folder with the embedding model, instead of fetching it")
	flag.StringVar(&o.vectors, "vectors", "", "a file in which to keep the passages' vectors between runs")
	modes := flag.String("modes", "text,vector,fused", "the ways of searching to measure")
	flag.Parse()
	if flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: retrieval [flags] DATA_FOLDER [tatqa] [financebench] [locomo] [locomo-chat] [locomo-typed] [speed]")
		os.Exit(2)
	}
	o.data, o.modes = flag.Arg(0), strings.Split(*modes, ",")
	names := flag.Args()[1:]
	if len(names) == 0 {
		names = []string{"tatqa", "financebench", "locomo", "locomo-chat", "locomo-typed", "speed"}
	}
	for _, name := range names {
		if err := run(context.Background(), o, name); err != nil {
			fmt.Fprintln(os.Stderr, name+":", err)
			os.Exit(1)
		}
	}
}

func run(ctx context.Context, o options, name string) (err error) {
	folders, kind, load := []string{filepath.Join(o.data, name)}, search.Documents, upload
	switch name {
	case "speed":
		return speed(ctx, o)
	case "locomo", "locomo-chat", "locomo-typed":
		kind, load = search.Conversations, converse
		if name != "locomo" {
			load = chatting(name == "locomo-chat")
		}
		if folders, err = filepath.Glob(filepath.Join(o.data, "locomo", "conv-*")); err != nil || folders == nil {
			return fmt.Errorf("no conversations in %s", o.data)
		}
	}
	scores := make([]score, len(o.modes))
	for _, folder := range folders {
		set, err := readSet(folder)
		if err != nil {
			return err
		}
		err = withProduct(ctx, o, func(p *product) error {
			if err := load(ctx, p, set); err != nil {
				return err
			}
			return measure(ctx, p, set, kind, o.modes, scores)
		})
		if err != nil {
			return err
		}
	}
	for i, s := range scores {
		fmt.Printf("%-13s %-7s nDCG@10 %.3f  recall@10 %.3f  (%.0f questions)\n", name, o.modes[i], s.ndcg/s.n, s.recall/s.n, s.n)
	}
	return nil
}

func measure(ctx context.Context, p *product, set dataset, kind search.Kind, modes []string, scores []score) error {
	if err := p.awaitVectors(ctx); err != nil {
		return err
	}
	for i, mode := range modes {
		for _, q := range set.queries {
			found, err := p.search(ctx, q.Text, kind, mode)
			if err != nil {
				return err
			}
			scores[i].add(found, set.relevant[q.ID])
		}
	}
	return nil
}

// upload sends each line of the corpus as a text file, named by its id.
func upload(ctx context.Context, p *product, set dataset) error {
	for _, l := range set.corpus {
		if strings.TrimSpace(l.Text) == "" {
			continue
		}
		if err := p.upload(ctx, l.ID+".txt", l.Text); err != nil {
			return err
		}
	}
	return nil
}

// converse indexes the corpus as the messages of one conversation, with their speakers and without their dates.
func converse(ctx context.Context, p *product, set dataset) error {
	return p.DB.Write(ctx, func(tx *db.Tx) error {
		for _, l := range set.corpus {
			message := search.Item{Origin: "conversation:bench", Ref: l.ID, Location: l.Title, Text: l.Text, Label: access.Label{Visibility: access.Team}}
			if err := p.Index.AddMessage(ctx, tx, message); err != nil {
				return err
			}
		}
		return nil
	})
}
