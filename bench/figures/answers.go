package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
)

// result finds the number that written arithmetic comes to.
var result = regexp.MustCompile(`(?:=|≈|\\approx) *-?\\?\$?(\d[\d,]*(?:\.\d+)?)` +
	`(?: ?(?:\\?%|thousand|million|billion))?[.,]? *(?:\n|$| [a-zA-Z(=\\])`)

// answers checks what a real model wrote about real filings, and then the same with one result changed.
func (b *bench) answers() error {
	all, err := readLines[struct {
		ID, Question, Answer, Label string
		Pages                       []string
	}](filepath.Join(b.data, "answers", "answers.jsonl"))
	if err != nil {
		return err
	}
	var marked, caught tally
	for i, a := range all {
		if !b.takes(i) || a.Label != "Correct Answer" {
			continue
		}
		in := figure.Input{Text: a.Answer, Said: []string{a.Question}}
		for k, page := range a.Pages {
			d, err := b.read(k+1, fmt.Sprintf("page-%d.txt", k+1), []byte(page))
			if err != nil {
				return err
			}
			give(&in, d)
		}
		report := figure.Check(in)
		for _, f := range report.Figures {
			marked.count(!f.Traced)
			if !f.Traced {
				b.note("%s: %q -> %s %s", a.ID, around(a.Answer, f), f.Status, f.Reason)
			}
		}
		for _, at := range result.FindAllStringSubmatchIndex(a.Answer, -1) {
			b.changeResult(in, at[2], at[3], &caught)
		}
	}
	fmt.Printf("Figures in correct answers that are marked: %v\nChanged results that are caught: %v\n", marked, caught)
	return nil
}

func around(text string, f figure.Figure) string {
	return text[max(0, f.Start-90):f.Start] + "«" + f.Text + "»" + text[f.End:min(len(text), f.End+40)]
}

func (b *bench) changeResult(in figure.Input, from, to int, caught *tally) {
	const tries = 4
	answer := in.Text
	right, ok := readAmount(strings.TrimRight(answer[from:to], ","))
	for i := 0; ok && i < tries; i++ {
		wrong := right.nudged(b.random)
		if i%2 == 1 {
			wrong = right.swapped(b.random)
		}
		if wrong.String() == right.String() {
			continue
		}
		in.Text = answer[:from] + wrong.String() + answer[to:]
		f, found := figureAt(figure.Check(in), from)
		caught.count(found && !f.Traced)
		if !found || f.Traced {
			b.note("missed %s for %s: %q -> %s", wrong, right, in.Text[max(0, from-90):from+len(wrong.String())],
				f.Reason)
		}
	}
}
