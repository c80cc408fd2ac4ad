package eval

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/engine/figure"
)

func TestTheFirstFigureOfTheExpectedKindIsGraded(t *testing.T) {
	const question = "Was it $135,000 in October 2026?"
	for _, tt := range []struct {
		expected, answer, marked string
		want                     Grade
	}{
		{"$23,960", "In October 2026 it was **$23,960** [S12], up 23%.", "", Right},
		{"$23,960", "1. About $24k.", "", Right},
		{"$23,960", "It was 24,000, not $135,000.", "", Right},
		{"$23,960", "Not $135,000 but $23,960.", "", Right},
		{"$23,960", "Yes, $135,000.", "", WrongPassed},
		{"$23,960", "It was $20,000.", "", WrongPassed},
		{"$23,960", "It was €23,960.", "", WrongPassed},
		{"$23,960", "It was $19,400, down from $23,960.", "$19,400", WrongMarked},
		{"$23,960", "It was $19,400, and may reach $30,000.", "$30,000", WrongPassed},
		{"€3,672,000", "Turnover was €3.7 million.", "", Right},
		{"€3,672,000", "Turnover was €3,672.", "", WrongPassed},
		{"7.38%", "It grew by $7,720, or 7.4%.", "", Right},
		{"7.38%", "It grew by 7%.", "", WrongPassed},
		{"13", "Thirteen customers are active.", "", Right},
		{"12.77", "With $1.1M you have 12.8 months.", "", Right},
		{"16 January 2028", "Give notice by January 16, 2028.", "", Right},
		{"16 January 2028", "Give notice by 15 January 2028.", "", WrongPassed},
		{"$23,960", "The books do not say.", "", NoFigure},
	} {
		var report figure.Report
		at := strings.Index(tt.answer, tt.marked)
		if tt.marked != "" {
			report.Figures = []figure.Figure{{Start: at, End: at + len(tt.marked), Status: figure.Conflict}}
		}
		result := Result{Answer: tt.answer}
		result.grade(Scenario{Query: question, Expected: tt.expected}, report)
		if result.Grade != tt.want {
			t.Errorf("%q for %s is %s (%q), want %s", tt.answer, tt.expected, result.Grade, result.Given, tt.want)
		}
	}
}
