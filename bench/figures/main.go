// Command figures measures the calculator and the figure check on TAT-QA:
//
//	go run ./bench/figures DATA
//
// DATA holds arithmetic/cases.jsonl, and tatqa/ in the BEIR layout. docs/figures.md has the method.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/cabinet/cabinet/internal/tool/calc"
)

type sum struct {
	ID, Expression     string
	Answer, Multiplier float64
}

func main() {
	verbose := flag.Bool("v", false, "print each answer that is judged wrongly")
	seed := flag.Uint64("seed", 1, "seed for the alterations")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: figures [-v] [-seed N] DATA")
	}
	sums, err := readLines[sum](filepath.Join(flag.Arg(0), "arithmetic", "cases.jsonl"))
	if err != nil {
		log.Fatal(err)
	}
	arithmetic(sums)
	cases, err := loadCases(filepath.Join(flag.Arg(0), "tatqa"), sums)
	if err != nil {
		log.Fatal(err)
	}
	check(cases, *seed, *verbose)
}

func arithmetic(sums []sum) {
	passed := 0
	for _, s := range sums {
		result, err := calc.Evaluate(s.Expression)
		got := math.NaN()
		if err == nil {
			got, err = strconv.ParseFloat(result.Steps[0].Value, 64)
		}
		if math.Abs(got*s.Multiplier-s.Answer) <= 0.005+1e-9 { // the margin absorbs only this comparison's binary rounding
			passed++
		} else {
			fmt.Printf("%s = %v (%v), want %v\n", s.Expression, got, err, s.Answer)
		}
	}
	fmt.Printf("arithmetic: %d of %d\n\n", passed, len(sums))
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
		if err := lines.Decode(&v); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		all = append(all, v)
	}
}
