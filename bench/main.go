//go:build linux

// Command bench measures the built binary against an instant model on loopback,
// and prints the table in docs/performance.md.
//
//	go run ./bench [-rest 10m] [-only default,extraction,foreground,large] [-rows turn]
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cabinet/cabinet/test/rig"
)

// A column is one set-up in which everything is measured.
type column struct {
	name, title string
	settings    map[string]any
	seed        func(*product) error
}

// A row is one measurement. The rows run in order, on one workspace.
type row struct {
	title, target string
	measure       func(*product) (string, error)
}

func main() {
	rest := flag.Duration("rest", 10*time.Minute, "how long after reading a PDF the idle memory is measured; 0 leaves that out")
	only := flag.String("only", "default,extraction,foreground,large", "the columns to measure")
	rows := flag.String("rows", "", "measure only the rows whose titles match this expression")
	binary := flag.String("binary", "", "the program to measure, instead of building it")
	flag.Parse()
	if err := run(*binary, strings.Split(*only, ","), *rows, *rest); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(binary string, only []string, pattern string, rest time.Duration) error {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "cabinet-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if binary == "" {
		if binary, err = rig.Build(dir); err != nil {
			return err
		}
	}
	if err := uncache(binary); err != nil {
		return err
	}
	foreground := map[string]any{"memory.extract": false, "knowledge.embedder": "off"}
	columns := slices.DeleteFunc([]column{
		{"default", "default settings", nil, nil},
		{"extraction", "no embedding", map[string]any{"knowledge.embedder": "off"}, nil},
		{"foreground", "nor extraction", foreground, nil},
		{"large", "the same, with much data", foreground, seedLarge},
	}, func(c column) bool { return !slices.Contains(only, c.name) })
	rows := slices.DeleteFunc([]row{
		{"start to ready", "50 ms", startToReady},
		{"idle memory", "25 MiB of heap", idleMemory},
		{"added by one turn, median", "15 ms with its background jobs", oneTurn},
		{"the same with 2,000 messages", "25 ms", longConversation},
		{"turns a second, 50 conversations", "250", throughput},
		{"1,000 open streams", "no error, 250 MiB", openStreams},
	}, func(r row) bool { return !wanted.MatchString(r.title) })
	table := [][]string{{"", "target"}, {"---", "---"}}
	for _, r := range rows {
		table = append(table, []string{r.title, r.target})
	}
	for _, c := range columns {
		table[0], table[1] = append(table[0], c.title), append(table[1], "---")
		err := withProduct(binary, dir, c.settings, func(p *product) error {
			if c.seed != nil {
				if err := c.seed(p); err != nil {
					return err
				}
			}
			for i, r := range rows {
				cell, err := r.measure(p)
				if err != nil {
					return fmt.Errorf("%s: %w", r.title, err)
				}
				fmt.Fprintf(os.Stderr, "%s, %s: %s\n", c.name, r.title, cell)
				table[i+2] = append(table[i+2], cell)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	for _, cells := range table {
		fmt.Println("|", strings.Join(cells, " | "), "|")
	}
	if rest == 0 {
		return nil
	}
	return withProduct(binary, dir, nil, func(p *product) error { return afterReading(p, rest) })
}

// uncache has the program read from disk, as an installed one is. The linker leaves
// it in the kernel's cache in 2 MiB pieces, each of which counts as resident once touched.
func uncache(binary string) error {
	file, err := os.Open(binary)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED), file.Close())
}
