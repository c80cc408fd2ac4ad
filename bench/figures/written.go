package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
)

var (
	choice   = regexp.MustCompile(`\{[^{}|\n]+(?:\|[^{}|\n]+)+\}`)
	proposal = regexp.MustCompile(`«[^»]*»`)
	either   = regexp.MustCompile(choice.String() + "|" + proposal.String())
)

// A draft is one reading of an answer with choices.
type draft struct {
	text      string
	wrong     [2]int   // where the wrong choice stands
	proposals [][2]int // where figures stand that need no source
}

// draftOf takes the first of each choice, but option number pick of choice number at.
func draftOf(answer string, at, pick int) draft {
	var d draft
	end, number := 0, 0
	for _, span := range either.FindAllStringIndex(answer, -1) {
		d.text += answer[end:span[0]]
		end = span[1]
		found, from := answer[span[0]:span[1]], len(d.text)
		options := strings.Split(strings.Trim(found, "{}«»"), "|")
		switch {
		case len(options) == 1:
			d.text += options[0]
			d.proposals = append(d.proposals, [2]int{from, len(d.text)})
			continue
		case number == at:
			d.text += options[pick]
			d.wrong = [2]int{from, len(d.text)}
		default:
			d.text += options[0]
		}
		number++
	}
	d.text += answer[end:]
	return d
}

func overlaps(f figure.Figure, span [2]int) bool { return f.Start < span[1] && span[0] < f.End }

type writtenScores struct{ marked, repaired, caught tally }

// written checks long answers in many wordings, each right, and then with one slip at a time.
//
// The folder has answers in NAME.txt, and the files that they are about in the folder NAME. The first line of
// NAME.txt names the reader's company, if any. An answer starts with "== " and its question.
// {a|b|c} reads a in the right answer, and b or c in a wrong one. «A figure» only proposes.
func (b *bench) written(folder string) error {
	names, err := filepath.Glob(filepath.Join(folder, "*.txt"))
	if err != nil || len(names) == 0 {
		return fmt.Errorf("%s has no answers; name their folder with -written", folder)
	}
	var scores writtenScores
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		in, err := b.filesIn(strings.TrimSuffix(name, ".txt"))
		if err != nil {
			return err
		}
		entries := strings.Split(string(text), "\n== ")
		in.Company = entries[0]
		for _, entry := range entries[1:] {
			question, answer, _ := strings.Cut(entry, "\n")
			in.Said = []string{question}
			b.scoreRight(in, answer, &scores)
			b.scoreWrong(in, answer, &scores)
		}
	}
	fmt.Printf("Right figures that are marked: %v\nRight answers that would be sent back: %v\n"+
		"Slips that are marked: %v\n", scores.marked, scores.repaired, scores.caught)
	return nil
}

func (b *bench) scoreRight(in figure.Input, answer string, scores *writtenScores) {
	right := draftOf(answer, -1, 0)
	in.Text = right.text
	isSentBack := false
	for _, f := range figure.Check(in).Figures {
		proposes := slices.ContainsFunc(right.proposals, func(span [2]int) bool { return overlaps(f, span) })
		if !proposes {
			scores.marked.count(!f.Traced)
		}
		if f.Repair || !f.Traced && !proposes {
			b.note("marked %q -> %s %s", around(in.Text, f), f.Status, f.Reason)
		}
		isSentBack = isSentBack || f.Repair
	}
	scores.repaired.count(isSentBack)
}

func (b *bench) scoreWrong(in figure.Input, answer string, scores *writtenScores) {
	in.Text = draftOf(answer, -1, 0).text
	marksIfRight := marks(figure.Check(in).Figures)
	for at, found := range choice.FindAllString(answer, -1) {
		right, _, _ := strings.Cut(found, "|")
		for pick := 1; pick <= strings.Count(found, "|"); pick++ {
			d := draftOf(answer, at, pick)
			in.Text = d.text
			all := figure.Check(in).Figures
			inside := slices.DeleteFunc(slices.Clone(all), func(f figure.Figure) bool { return !overlaps(f, d.wrong) })
			// A slip in words alone, such as "down from" for "up from", may be marked on the figure beside it.
			isInWords := !slices.ContainsFunc(inside, func(f figure.Figure) bool {
				return !strings.Contains(right, f.Text)
			})
			isCaught := marks(inside) > 0 || isInWords && marks(all) > marksIfRight
			scores.caught.count(isCaught)
			if !isCaught {
				slip := figure.Figure{Start: d.wrong[0], End: d.wrong[1], Text: d.text[d.wrong[0]:d.wrong[1]]}
				b.note("missed %q -> %s", around(d.text, slip), reasons(inside))
			}
		}
	}
}

func marks(figures []figure.Figure) (n int) {
	for _, f := range figures {
		if !f.Traced {
			n++
		}
	}
	return n
}

func reasons(figures []figure.Figure) string {
	var all []string
	for _, f := range figures {
		all = append(all, f.Reason)
	}
	return strings.Join(all, " ")
}

// filesIn gives all the files of a folder.
func (b *bench) filesIn(folder string) (figure.Input, error) {
	var in figure.Input
	files, err := os.ReadDir(folder)
	if err != nil {
		return in, err
	}
	for i, file := range files {
		data, err := os.ReadFile(filepath.Join(folder, file.Name()))
		if err != nil {
			return in, err
		}
		d, err := b.read(i+1, file.Name(), data)
		if err != nil {
			return in, err
		}
		give(&in, d)
	}
	return in, nil
}
