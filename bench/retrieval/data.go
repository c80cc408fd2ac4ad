//go:build unix

package main

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type line struct {
	ID          string `json:"_id"`
	Title, Text string
}

type dataset struct {
	corpus, queries []line
	relevant        map[string][]string // by query
}

func readSet(folder string) (set dataset, err error) {
	if set.corpus, err = readLines(filepath.Join(folder, "corpus.jsonl")); err != nil {
		return set, err
	}
	if set.queries, err = readLines(filepath.Join(folder, "queries.jsonl")); err != nil {
		return set, err
	}
	judgements, err := os.ReadFile(filepath.Join(folder, "qrels.tsv"))
	set.relevant = map[string][]string{}
	for row := range strings.Lines(string(judgements)) {
		if cells := strings.Fields(row); len(cells) == 3 && cells[2] != "0" {
			set.relevant[cells[0]] = append(set.relevant[cells[0]], plainID(cells[1]))
		}
	}
	for i := range set.corpus {
		set.corpus[i].ID = plainID(set.corpus[i].ID)
	}
	return set, err
}

// plainID makes an id fit for a file name.
func plainID(id string) string { return strings.ReplaceAll(id, "#", "_") }

func readLines(path string) (lines []line, err error) {
	if _, err := os.Stat(path); err != nil {
		path += ".gz"
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var text io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if text, err = gzip.NewReader(file); err != nil {
			return nil, err
		}
	}
	for decoder := json.NewDecoder(text); decoder.More(); {
		var l line
		if err := decoder.Decode(&l); err != nil {
			return nil, err
		}
		lines = append(lines, l)
	}
	return lines, nil
}

// A score sums the measures of n questions.
type score struct{ ndcg, recall, n float64 }

// add scores ten results. A second passage of the same file takes up a place and earns nothing.
func (s *score) add(found, relevant []string) {
	gain := func(rank int) float64 { return 1 / math.Log2(float64(rank+2)) }
	var ideal float64
	for rank := range min(10, len(relevant)) {
		ideal += gain(rank)
	}
	for rank, id := range found {
		if slices.Contains(relevant, id) && !slices.Contains(found[:rank], id) {
			s.ndcg += gain(rank) / ideal
			s.recall += 1 / float64(len(relevant))
		}
	}
	s.n++
}
