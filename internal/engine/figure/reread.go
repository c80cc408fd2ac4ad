package figure

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// sentenceReach bounds, in bytes, what a second reader is shown on each side of a figure.
const sentenceReach = 300

// An Objection is a second reader's finding that a sentence does not describe its figure's fact.
type Objection struct {
	Figure int    `json:"figure" doc:"The number of the item."`
	Reason string `json:"reason" doc:"One plain sentence: what the text says, and what the fact is."`
}

// SideBySide lists each traced figure's sentence beside its fact's labels, for a second reader.
// It is empty if there is nothing to read.
func (r Report) SideBySide(text string) string {
	var b strings.Builder
	for i, f := range r.Figures {
		if f.Traced && f.Fact != nil {
			fmt.Fprintf(&b, "%d. Text: %s\n   Fact: %s\n", i+1, f.Surroundings(text, sentenceReach), labelsOf(*f.Fact))
		}
	}
	return b.String()
}

// Lower marks the figures that a second reader objects to. It never raises a status.
func (r *Report) Lower(objections []Objection) {
	for _, o := range objections {
		if o.Figure >= 1 && o.Figure <= len(r.Figures) && r.Figures[o.Figure-1].Traced {
			reason := cmp.Or(untrusted.Line(o.Reason, 300), "The sentence does not describe the figure's source.")
			r.Figures[o.Figure-1].SetStatus(Conflict, reason)
		}
	}
}

// Surroundings returns the figure in «», with the words of its line up to reach bytes on each side,
// after its table's headings if it is in one.
func (f Figure) Surroundings(text string, reach int) string {
	above := strings.Split(text[:f.Start], "\n")
	before := above[len(above)-1]
	after, _, _ := strings.Cut(text[f.End:], "\n")
	headings := ""
	for i := len(above) - 2; i >= 0 && strings.HasPrefix(above[i], "|"); i-- {
		headings = above[i] + " ⏎ "
	}
	if len(before) > reach {
		before = before[len(before)-reach:]
		before = before[strings.Index(before, " ")+1:]
	}
	if len(after) > reach {
		after = after[:reach]
		after = after[:cmp.Or(strings.LastIndex(after, " ")+1, reach)]
	}
	return strings.ToValidUTF8(headings+before+"«"+f.Text+"»"+after, "")
}

func labelsOf(fact source.Fact) string {
	var inputs []string
	for _, input := range fact.Inputs[:min(len(fact.Inputs), 6)] {
		inputs = append(inputs, strings.TrimSpace(input.Name()+" "+input.Period+" "+input.Value))
	}
	var parts []string
	for _, label := range [][2]string{
		{"value", fact.Value}, {"currency", fact.Currency}, {"unit", fact.Unit}, {"per", fact.Per},
		{"subject", fact.Name()}, {"column", fact.Column}, {"period", fact.Period}, {"scenario", fact.Scenario},
		{"entity", fact.Entity}, {"formula", fact.Formula}, {"from", strings.Join(inputs, ", ")},
	} {
		if label[1] != "" {
			parts = append(parts, label[0]+": "+untrusted.Line(label[1], 400))
		}
	}
	return strings.Join(parts, "; ")
}

// Small words that English uses all the time, and those of other languages that it does not use.
var (
	englishWords = regexp.MustCompile(`(?i)\b(?:the|and|of|is|are|were|for|with|from|that|this|our|your|has|have|at|by|it)\b`)
	foreignWords = regexp.MustCompile(`(?:^|\s)(?i:der|das|und|ist|im|bei|von|wir|betrug|le|les|des|du|est|et|une|nous|` +
		`el|los|las|del|fue|en|es|una|de|em|foi|os|il|di|della|sono|het|een|van|och|att|og|var|na|jest|je|ve|bir|yang|dan)\s`)
	foreignLetters = regexp.MustCompile(`(?:^|\s)\p{Ll}*[^\P{Ll}a-z]|\p{Lo}+`)
)

// InEnglish reports whether the check's own comparison of words can be relied on for a text.
// A text with no sign of either kind, such as a bare table, counts as English.
func InEnglish(text string) bool {
	count := func(words *regexp.Regexp) int { return len(words.FindAllStringIndex(text, -1)) }
	return count(foreignWords)+count(foreignLetters) <= count(englishWords)
}
