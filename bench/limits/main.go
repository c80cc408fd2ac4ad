//go:build linux

// Command limits gives the built binary an input at a tenth of each stated limit,
// one at the limit and one just past it, each on a new server with capped memory.
//
//	go run ./bench/limits [-only NAME] [-tenth] [-cap MIB] [-binary PATH]
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/cabinet/cabinet/test/rig"
)

// A limit is one stated limit, met with one kind of input.
type limit struct {
	name    string
	file    string // the upload's name, or empty for a chat request
	size    int
	make    func(size int) ([]byte, error)
	refusal string             // how a refusal names it
	rows    func(size int) int // of sales in the upload, if it is then summed by a query
	copies  int                // more uploads of it under other names, all at once; the query sums them too
}

func limits() []limit {
	same := func(rows int) int { return rows }
	return []limit{
		{name: "message", size: 32_000, make: message, refusal: "32000"},
		{name: "json", size: 2 << 20, make: body, refusal: "2 MiB"},
		{name: "file", file: "notes.txt", size: 50 << 20, make: text, refusal: "50 MiB"},
		{name: "unpacked", file: "report.docx", size: 500 << 20, make: docx, refusal: "500 MiB"},
		{name: "pages", file: "report.pdf", size: 3000, make: pdf, refusal: "3,000 pages"},
		{name: "rows-csv", file: "sales.csv", size: 1_000_000, make: csv, refusal: "million rows", rows: same},
		{name: "rows-xlsx", file: "sales.xlsx", size: 1_000_000, make: xlsx, refusal: "million rows", rows: same},
		{name: "wide-csv", file: "sales.csv", size: 50 << 20, make: wideCSV, refusal: "50 MiB", rows: wideRows},
		{name: "wide-xlsx", file: "sales.xlsx", size: 30_000_000, make: wideXLSX, refusal: "30 million cells", rows: denseRows},
		{name: "text-xlsx", file: "sales.xlsx", size: 150 << 20, make: wordyXLSX, refusal: "150 MiB of text", rows: wordyRows},
		{name: "several", file: "sales.csv", size: 1_000_000, make: csv, refusal: "million rows", rows: same, copies: 3},
	}
}

func main() {
	only := flag.String("only", "", "try only the limits whose names begin so")
	capMiB := flag.Uint64("cap", 1024, "the data limit of each process, in MiB")
	binary := flag.String("binary", "", "a binary to try, instead of building one")
	tenth := flag.Bool("tenth", false, "try only a tenth of each limit")
	flag.Parse()
	if err := run(*only, *binary, *capMiB<<20, *tenth); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(only, binary string, memory uint64, tenth bool) error {
	dir, err := os.MkdirTemp("", "cabinet-limits")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if binary == "" {
		if binary, err = rig.Build(dir); err != nil {
			return err
		}
	}
	fmt.Println("| limit | size | result | seconds | CPU seconds | server MiB | helper MiB |\n|---|--:|---|--:|--:|--:|--:|")
	var failures []error
	for _, l := range limits() {
		if !strings.HasPrefix(l.name, only) {
			continue
		}
		for _, size := range []int{l.size / 10, l.size, l.size + 1} {
			if tenth && size >= l.size {
				break
			}
			if err := try(binary, dir, memory, l, size); err != nil {
				failures = append(failures, fmt.Errorf("%s at %d: %w", l.name, size, err))
			}
		}
	}
	return errors.Join(failures...)
}
