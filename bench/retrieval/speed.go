//go:build unix

package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/text/search"
)

const speedPassages = 100_000

// speed times TAT-QA's questions against FinanceBench's passages repeated, and then
// the questions of a conversation of LoCoMo against its messages repeated.
func speed(ctx context.Context, o options) error {
	if err := speedOf(ctx, o, search.Documents, "financebench", "tatqa"); err != nil {
		return err
	}
	folders, err := fs.Glob(os.DirFS(o.data), "locomo/conv-*")
	if err != nil || folders == nil {
		return fmt.Errorf("no conversations in %s", o.data)
	}
	return speedOf(ctx, o, search.Conversations, folders[0], folders[0])
}

func speedOf(ctx context.Context, o options, kind search.Kind, texts, asked string) error {
	set, err := readSet(filepath.Join(o.data, texts))
	if err != nil {
		return err
	}
	questions, err := readLines(filepath.Join(o.data, asked, "queries.jsonl"))
	if err != nil {
		return err
	}
	var passages []search.Item
	for _, l := range set.corpus {
		passages = append(passages, search.Split(search.Item{Kind: kind, Title: l.Title, Text: l.Text, Label: access.Label{Visibility: access.Team}})...)
	}
	return withProduct(ctx, o, func(p *product) error {
		if p.vectors != nil {
			p.vectors.random.Store(true)
		}
		for n := 0; n < speedPassages; n += 500 {
			origin := make([]search.Item, 500)
			for i := range origin {
				origin[i] = passages[(n+i)%len(passages)]
				origin[i].Origin = fmt.Sprint("bench:", n)
			}
			if err := p.DB.Write(ctx, func(tx *db.Tx) error { return p.Index.Add(ctx, tx, origin) }); err != nil {
				return err
			}
		}
		if err := p.awaitVectors(ctx); err != nil {
			return err
		}
		empty := heap()
		if err := timeSearches(ctx, p, kind, "first", "text", questions[:1]); err != nil {
			return err
		}
		fmt.Printf("%d %-13s memory  %d MiB\n", speedPassages, kind, (heap()-empty)>>20)
		for _, mode := range o.modes {
			if err := timeSearches(ctx, p, kind, mode, mode, questions); err != nil {
				return err
			}
		}
		return nil
	})
}

// timeSearches asks about a hundred of the questions, over HTTP.
func timeSearches(ctx context.Context, p *product, kind search.Kind, name, mode string, questions []line) error {
	var times, work []time.Duration
	for i := 0; i < len(questions); i += max(1, len(questions)/100) {
		start, before := time.Now(), processorTime()
		if _, err := p.search(ctx, questions[i].Text, kind, mode); err != nil {
			return err
		}
		times = append(times, time.Since(start).Round(time.Millisecond/10))
		work = append(work, (processorTime() - before).Round(time.Millisecond/10))
	}
	slices.Sort(times)
	slices.Sort(work)
	fmt.Printf("%d %-13s %-7s median %v  p95 %v  median processor time %v\n",
		speedPassages, kind, name, times[len(times)/2], times[len(times)*95/100], work[len(work)/2])
	return nil
}

// heap returns the bytes in use.
func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// processorTime is what this process has used. Other programs on the machine do not inflate it.
func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
