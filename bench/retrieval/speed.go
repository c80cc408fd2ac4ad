//go:build unix

package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/text/search"
)

const speedPassages = 100_000

// speed times TAT-QA's questions, over HTTP, against FinanceBench's passages repeated.
func speed(ctx context.Context, o options) error {
	filings, err := readSet(filepath.Join(o.data, "financebench"))
	if err != nil {
		return err
	}
	questions, err := readLines(filepath.Join(o.data, "tatqa", "queries.jsonl"))
	if err != nil {
		return err
	}
	var passages []search.Item
	for _, l := range filings.corpus {
		passages = append(passages, search.Split(search.Item{Kind: search.Documents, Title: l.Title, Text: l.Text, Label: access.Label{Visibility: access.Team}})...)
	}
	return withProduct(ctx, o, func(p *product) error {
		if p.vectors != nil {
			p.vectors.random.Store(true)
		}
		for n := 0; n < speedPassages; n += 500 {
			document := make([]search.Item, 500)
			for i := range document {
				document[i] = passages[(n+i)%len(passages)]
				document[i].Origin = fmt.Sprint("bench:", n)
			}
			if err := p.DB.Write(ctx, func(tx *db.Tx) error { return p.Index.Add(ctx, tx, document) }); err != nil {
				return err
			}
		}
		if err := p.awaitVectors(ctx); err != nil {
			return err
		}
		for _, mode := range o.modes {
			var times, work []time.Duration
			for i := 0; i < len(questions); i += 16 {
				start, before := time.Now(), processorTime()
				if _, err := p.search(ctx, questions[i].Text, search.Documents, mode); err != nil {
					return err
				}
				times = append(times, time.Since(start).Round(time.Millisecond/10))
				work = append(work, (processorTime() - before).Round(time.Millisecond/10))
			}
			first := times[0]
			slices.Sort(times)
			slices.Sort(work)
			fmt.Printf("%d passages %-7s median %v  p95 %v  first %v  median processor time %v\n",
				speedPassages, mode, times[len(times)/2], times[len(times)*95/100], first, work[len(work)/2])
		}
		return nil
	})
}

// processorTime is what this process has used. Other programs on the machine do not inflate it.
func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
