package main

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/tool/calc"
)

// A question has one right figure, and the sources that a model would have been given.
type question struct {
	text  string
	right amount
	given []source.Source
	cite  source.Source
	held  []amount // all that the passages hold
}

type passage struct {
	ID    string `json:"_id"`
	Text  string
	words map[string]bool
}

type query struct {
	ID       string `json:"_id"`
	Text     string
	Metadata struct {
		Answer any
		Scale  string
	}
}

// loadCases takes every question whose answer is one number copied from its
// passage, and every one whose derivation is among the sums.
func loadCases(dir string, sums []sum) ([]question, error) {
	corpus, corpusErr := readLines[passage](filepath.Join(dir, "corpus.jsonl"))
	queries, queriesErr := readLines[query](filepath.Join(dir, "queries.jsonl"))
	qrels, err := os.ReadFile(filepath.Join(dir, "qrels.tsv"))
	if err := cmp.Or(corpusErr, queriesErr, err); err != nil {
		return nil, err
	}
	relevant := map[string][]string{}
	for line := range strings.Lines(string(qrels)) {
		if fields := strings.Fields(line); len(fields) == 3 {
			relevant[fields[0]] = append(relevant[fields[0]], fields[1])
		}
	}
	spread := map[string]float64{}
	for i := range corpus {
		corpus[i].words = words(corpus[i].Text)
		for word := range corpus[i].words {
			spread[word]++
		}
	}
	var cases []question
	for _, q := range queries {
		c := question{text: q.Text}
		worked := slices.IndexFunc(sums, func(s sum) bool { return s.ID == q.ID })
		var ok bool
		if spans, _ := q.Metadata.Answer.([]any); len(spans) == 1 {
			text, _ := spans[0].(string)
			c.right, ok = readAmount(text, q.Metadata.Scale)
		} else if worked >= 0 {
			c.right, ok = readAmount(strconv.FormatFloat(sums[worked].Answer, 'f', -1, 64), q.Metadata.Scale)
		}
		if !ok {
			continue
		}
		c.given, c.cite = passagesFor(q.Text, relevant[q.ID], corpus, spread)
		c.held = amountsIn(c.given)
		if worked >= 0 {
			result, err := calc.Evaluate(sums[worked].Expression)
			if err != nil {
				return nil, err
			}
			c.cite = source.Source{ID: 5000, Kind: source.Calculation, Text: result.Text, Data: source.Working{Steps: result.Steps}.Encode()}
			c.given = append(c.given, c.cite)
		}
		cases = append(cases, c)
	}
	return cases, nil
}

// passagesFor returns the right passage among the nine others that share most rare words with the question.
func passagesFor(text string, relevant []string, corpus []passage, spread map[string]float64) (given []source.Source, right source.Source) {
	order, scores := make([]int, len(corpus)), make([]int, len(corpus))
	asked := words(text)
	for i, p := range corpus {
		order[i] = i
		for word := range asked {
			if p.words[word] {
				scores[i] += int(1000 * math.Log(float64(len(corpus))/spread[word]))
			}
		}
		if p.ID == relevant[0] {
			scores[i], right = math.MaxInt32, source.Source{ID: int64(i + 1)}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return scores[b] - scores[a] })
	for _, i := range slices.Sorted(slices.Values(order[:10])) {
		given = append(given, source.Source{ID: int64(i + 1), Kind: source.Document, Text: corpus[i].Text})
	}
	return given, right
}

func words(text string) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		set[word] = true
	}
	return set
}

var amountPattern = regexp.MustCompile(`^([$€£]?)\s*[-(]?([\d,]+\.?\d*)\)?\s*(%|thousand|million|billion|)$`)

// readAmount reads TAT-QA's answer. Years, zeros and bare counts up to ten are not figures.
func readAmount(text, scale string) (amount, bool) {
	m := amountPattern.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return amount{}, false
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(m[2], ",", ""), 64)
	_, fraction, _ := strings.Cut(m[2], ".")
	a := amount{currency: m[1], value: value, places: len(fraction), unit: cmp.Or(m[3], strings.Replace(scale, "percent", "%", 1))}
	if a.unit == "%" {
		a.currency = ""
	}
	bare := a.currency == "" && a.unit == "" && a.places == 0
	return a, err == nil && value > 0 && (!bare || (value > 10 && (len(m[2]) != 4 || value < 1900 || value > 2100)))
}
