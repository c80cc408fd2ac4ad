package proof

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

var (
	// sentenceEnd matches the stop that ends a sentence, with any citation after it and the space before the next.
	sentenceEnd = regexp.MustCompile(`[.!?]["”’)*]*(?: ?\[S\d+(?:, ?S\d+)*\])*\s+|[。！？]`)
	// abbreviation matches a text that ends in a word whose stop ends no sentence.
	abbreviation = regexp.MustCompile(`(?:\b(?:Inc|Ltd|Corp|Co|No|Mr|Mrs|Ms|Dr|St|vs|approx|e\.g|i\.e|U\.S)|\b[A-Z])$`)
	citation     = regexp.MustCompile(` ?\[S\d+(?:, ?S\d+)*\]`)
)

// cuts returns where each sentence of a line ends.
func cuts(line string) (ends []int) {
	for _, stop := range sentenceEnd.FindAllStringIndex(line, -1) {
		const longestAbbreviation = 8
		if !abbreviation.MatchString(line[max(0, stop[0]-longestAbbreviation):stop[0]]) {
			ends = append(ends, stop[1])
		}
	}
	return append(ends, len(line))
}

// sentenceAround returns the bounds of the sentence, or the table's row, in which a stretch of a text stands.
func sentenceAround(text string, from, to int) (start, end int) {
	lineStart := strings.LastIndexByte(text[:from], '\n') + 1
	line, _, _ := strings.Cut(text[lineStart:], "\n")
	if strings.HasPrefix(strings.TrimSpace(line), "|") {
		return lineStart, lineStart + len(line)
	}
	start = lineStart
	for _, cut := range cuts(line) {
		if lineStart+cut <= from {
			start = lineStart + cut
		} else if lineStart+cut >= to {
			return start, lineStart + cut
		}
	}
	return min(start, from), max(to, lineStart+len(line))
}

// Sentence returns the sentence, or the table's row, in which a stretch of a text stands, without citations.
func Sentence(text string, from, to int) string {
	start, end := sentenceAround(text, from, to)
	return strings.TrimSpace(WithoutCitations(text[start:end]))
}

// SentenceAt is Sentence, but gives a table's row after its headings, since both say what a figure is.
func SentenceAt(text string, from, to int) string {
	start, end := sentenceAround(text, from, to)
	sentence := text[start:end]
	headings := ""
	for above := text[:start]; strings.HasPrefix(sentence, "|") && above != ""; {
		lineStart := strings.LastIndexByte(above[:len(above)-1], '\n') + 1
		if !strings.HasPrefix(above[lineStart:], "|") {
			break
		}
		headings, above = above[lineStart:], above[:lineStart]
	}
	return strings.TrimSpace(WithoutCitations(headings + sentence))
}

// WithoutCitations removes each "[S12]" from a text.
func WithoutCitations(text string) string { return citation.ReplaceAllString(text, "") }

var chartMarkup = regexp.MustCompile(`!\[([^\[\]]*)\]\(chart:S\d+\)`)

// Readable returns a sentence, a heading, or a table's row without its headings, as plain text. A chart goes by its title.
func Readable(sentence string) string {
	line := WithoutCitations(sentence[strings.LastIndex(sentence, "\n")+1:])
	line = strings.TrimPrefix(strings.TrimLeft(strings.Trim(line, "| "), "# "), "- ")
	return strings.NewReplacer(" | ", " · ", "**", "").Replace(chartMarkup.ReplaceAllString(line, "$1"))
}

// citationsOf returns where a text cites a source.
func citationsOf(text, ref string) (positions []int) {
	for _, group := range citation.FindAllStringIndex(text, -1) {
		refs := strings.FieldsFunc(text[group[0]:group[1]], func(r rune) bool { return strings.ContainsRune("[], ", r) })
		if slices.Contains(refs, ref) {
			positions = append(positions, group[0])
		}
	}
	return positions
}

func isRow(line string) bool { return strings.Contains(line, " | ") || strings.Contains(line, "\t") }

// sentencesOf splits a source's text. A table's row stays whole. Lines that were wrapped in mid-sentence are joined.
func sentencesOf(text string) (sentences []string) {
	var paragraphs []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		last := len(paragraphs) - 1
		continues := last >= 0 && line != "" && unicode.IsLower([]rune(line)[0]) && len(paragraphs[last]) > shortestWrappedLine
		if continues && !isRow(line) && !isRow(paragraphs[last]) {
			paragraphs[last] += " " + line
		} else {
			paragraphs = append(paragraphs, line)
		}
	}
	for _, paragraph := range paragraphs {
		if isRow(paragraph) {
			sentences = append(sentences, paragraph)
			continue
		}
		start := 0
		for _, end := range cuts(paragraph) {
			sentence := strings.TrimLeft(strings.TrimSpace(paragraph[start:end]), "#>-• ")
			sentences, start = append(sentences, strings.ReplaceAll(WithoutCitations(sentence), "**", "")), end
		}
	}
	return sentences
}

const shortestWrappedLine = 50

// sentenceWith returns the sentence of a source that gives a fact, or reports that the fact is in a table's row.
// Of several with its value it takes the one most like the fact's labels and the claim.
func sentenceWith(text string, fact source.Fact, claim string) (quote string, inTable bool) {
	labels, claimed := wordsOf(fact.Name()), wordsOf(claim)
	best := -1
	for _, sentence := range sentencesOf(text) {
		words := wordsOf(sentence)
		likeness := 2*shared(labels, words) + shared(claimed, words)
		if likeness > best && gives(sentence, fact) {
			quote, best = sentence, likeness
		}
	}
	if isRow(quote) {
		return "", true
	}
	return quote, false
}

// gives reports whether a sentence has a fact's value.
func gives(sentence string, fact source.Fact) bool {
	amounts, periods := quantity.Scan(sentence)
	value, err := strconv.ParseFloat(fact.Value, 64)
	if err != nil {
		return slices.ContainsFunc(periods, func(p quantity.Period) bool { return p.String() == fact.Value })
	}
	return slices.ContainsFunc(amounts, func(a quantity.Amount) bool {
		equals := func(factor float64) bool {
			return math.Abs(math.Abs(a.Float()*factor)-math.Abs(value)) <= 1e-9*math.Abs(value)
		}
		return equals(1) || equals(math.Pow10(fact.Scale)) || fact.Unit == "%" && equals(100)
	})
}

// sentenceLike returns the sentence of a source that a claim plainly rests on, or nothing if none has most of its words.
func sentenceLike(text, claim string) (quote string) {
	const fewest = 3
	claimed := wordsOf(WithoutCitations(claim))
	best := max(fewest, (len(claimed)+1)/2) - 1
	for _, sentence := range sentencesOf(text) {
		if n := shared(claimed, wordsOf(sentence)); n > best && !isRow(sentence) {
			quote, best = sentence, n
		}
	}
	return quote
}

var smallWords = strings.Fields("the and for was were are has have had that this with from our its not but will")

// wordsOf returns the beginnings of a text's words, each once, so that "renews" is like "renewal".
func wordsOf(text string) (words []string) {
	const shortest, stem = 3, 5
	apart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for _, word := range strings.FieldsFunc(strings.ToLower(text), apart) {
		letters := []rune(word)
		if len(letters) >= shortest && !slices.Contains(smallWords, word) {
			words = append(words, string(letters[:min(len(letters), stem)]))
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// shared counts the words that two sorted lists both have.
func shared(a, b []string) (n int) {
	for _, word := range a {
		if _, found := slices.BinarySearch(b, word); found {
			n++
		}
	}
	return n
}
