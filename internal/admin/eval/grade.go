package eval

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A Grade says how an answer did on a figure that is known. The values are public.
type Grade string

// The grades.
const (
	Right       Grade = "right"
	WrongMarked Grade = "wrong_and_marked" // the check warned the reader
	WrongPassed Grade = "wrong_and_passed" // the reader would have believed it
	NoFigure    Grade = "no_figure"
)

// Words returns the grade for a person.
func (g Grade) Words() string { return strings.ReplaceAll(string(g), "_", " ") }

// figureFirst is added to a question, so that code can tell which of the answer's figures is the answer.
const figureFirst = " Begin with the figure, in one sentence."

// A kind is what a figure measures.
type kind int

const (
	plainNumber kind = iota
	money
	percentage
	date
)

// A written is a figure as it stands in a text.
type written struct {
	start, end int
	kind       kind
	amount     quantity.Amount
	day        quantity.Period
}

// notFigures are citations and the numbers of a list's items.
var notFigures = regexp.MustCompile(`\[[Ss]\d+[^\]\n]*\]|(?m:^ *\d+[.)] )`)

// figuresIn reads a text without the help of the check, so that a figure which the check overlooks is graded too.
func figuresIn(text string) (found []written) {
	text = notFigures.ReplaceAllStringFunc(text, func(match string) string { return strings.Repeat(" ", len(match)) })
	amounts, periods := quantity.Scan(text)
	for _, a := range amounts {
		one := written{start: a.Start, end: a.End, amount: a}
		switch {
		case a.Glued, a.YearLike():
			continue
		case a.Currency != "":
			one.kind = money
		case a.Unit == quantity.Percent:
			one.kind = percentage
		}
		found = append(found, one)
	}
	for _, p := range periods {
		if p.Grain == quantity.Daily {
			found = append(found, written{start: p.Start, end: p.End, kind: date, day: p})
		}
	}
	slices.SortFunc(found, func(a, b written) int { return a.start - b.start })
	return found
}

// mayAnswer reports whether a figure is of the expected kind. An amount of money may lack its sign.
func (w written) mayAnswer(expected written) bool {
	const leastBareMoney = 100
	isBareMoney := w.kind == plainNumber && math.Abs(w.amount.Float()) >= leastBareMoney
	return w.kind == expected.kind || expected.kind == money && isBareMoney
}

// states reports whether a figure is the expected one, perhaps rounded to no fewer than two digits.
// A minus is ignored, since "a loss of $500" and "-$500" say the same.
func (w written) states(expected written) bool {
	if w.kind == date || expected.kind == date {
		return w.kind == expected.kind && w.day.Describes(expected.day)
	}
	got, want := math.Abs(w.amount.Float()), math.Abs(expected.amount.Float())
	step := w.amount.Step().InexactFloat64()
	for got > 0 && step >= 1 && math.Mod(got, 10*step) == 0 {
		step *= 10 // the zeros of "$24,000" may come from rounding
	}
	if got < 10*step {
		step = 0
	}
	step = max(step, expected.amount.Step().InexactFloat64())
	const noise = 1e-9
	return math.Abs(got-want) <= step/2+noise && w.amount.Currency.Agrees(expected.amount.Currency)
}

// grade takes the answer's first figure of the expected kind, other than those of the question, as its answer.
// A wrong figure that it takes over from the question counts only if it gives no other.
func (r *Result) grade(s Scenario, report figure.Report) {
	expected := figuresIn(s.Expected)[0] // Load has made sure that there is one
	asked := figuresIn(s.Query)
	given := slices.DeleteFunc(figuresIn(r.Answer), func(w written) bool { return !w.mayAnswer(expected) })
	r.Expected, r.Grade = s.Expected, NoFigure
	if len(given) == 0 {
		return
	}
	own := slices.IndexFunc(given, func(w written) bool { return !slices.ContainsFunc(asked, w.states) })
	first := given[max(own, 0)]
	r.Given = r.Answer[first.start:first.end]
	r.Marked = slices.ContainsFunc(report.Figures, func(f figure.Figure) bool {
		return !f.Traced && f.Start < first.end && first.start < f.End
	})
	switch {
	case first.states(expected):
		r.Grade = Right
	case r.Marked:
		r.Grade = WrongMarked
	default:
		r.Grade = WrongPassed
	}
}
