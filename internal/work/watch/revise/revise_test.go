package revise

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/tool/calc"
)

func TestANewValueIsWrittenAsTheOldOneWas(t *testing.T) {
	tests := []struct{ before, figure, was, now, want string }{
		{"was ", "$146,350", "146350", "134350", "$134,350"},
		{"was ", "$146K", "146350", "134350", "$134K"},
		{"was ", "$146K", "146350", "146100", "$146K"},
		{"was ", "$0.15 million", "146350", "134350", "$0.13 million"},
		{"was about ", "$150,000", "146350", "147900", "$150,000"},
		{"was about ", "$150,000", "146350", "134350", "$130,000"},
		{"was ", "$140,000", "140000", "140300", "$140,300"},
		{"was more than ", "$140,000", "146350", "141000", "$140,000"},
		{"was more than ", "$140,000", "146350", "134350", "$130,000"},
		{"beat the plan by ", "$6,350", "6350", "-5650", "−$5,650"},
		{"beat the plan by ", "$6,350", "6350", "-6350", "−$6,350"},
		{"was ", "-$6,350", "-6350", "200", "$200"},
		{"grew ", "4.5%", "0.04536", "0.0811", "8.1%"},
		{"grew ", "4.5%", "4.536", "4.51", "4.5%"},
		{"lasts ", "14 months", "14.8", "14.2", "14 months"},
		{"lasts ", "14 months", "14.8", "12.9", "12 months"},
		{"was ", "$0", "0", "1200", "$1,200"},
		{"ends on ", "31 March 2027", "2027-03-31", "2027-06-30", "30 June 2027"},
		{"ends in ", "March 2027", "2027-03-31", "2027-03-15", "March 2027"},
	}
	for _, tt := range tests {
		text := Text{Words: "Revenue " + tt.before + tt.figure + "."}
		start := strings.Index(text.Words, tt.figure)
		f := figure.Figure{Text: tt.figure, Start: start, End: start + len(tt.figure), Fact: &source.Fact{Value: tt.was}}
		if got := text.Reword(f, tt.now); got != tt.want {
			t.Errorf("%s With %s it reads %s, want %s", text.Words, tt.now, got, tt.want)
		}
	}
}

func input(typed, was, now string) Input {
	return Input{Fact: source.Fact{Typed: typed, Value: was}, Now: now}
}

func TestWrittenArithmeticIsRedone(t *testing.T) {
	revenue, plan := input("$146K", "146350", "134350"), input("$140,000", "140000", "140000")
	tests := []struct{ formula, was, unit, want string }{
		{"$146K − $140,000", "6350", "", "-5650"},
		{"$146K − $140,000", "6000", "", "-5650"},
		{"($146K − $140,000) / $140,000", "4.53571428571429", "%", "-4.03571428571"},
		{"$146K (revenue) minus $140,000 planned", "6350", "", "-5650"},
		{"$146K + $140,000", "6350", "", ""}, // the formula is not what gave the figure
	}
	for _, tt := range tests {
		got, ok := Arithmetic(source.Fact{Formula: tt.formula, Value: tt.was, Unit: tt.unit}, []Input{revenue, plan})
		if ok != (tt.want != "") || ok && got != tt.want {
			t.Errorf("%s gives %s (%v), want %s", tt.formula, got, ok, tt.want)
		}
	}
}

func TestACalculationIsRedoneThroughAllItsSteps(t *testing.T) {
	named := func(string, string) (source.Fact, error) { return source.Fact{Value: "140000"}, nil }
	tests := []struct {
		expression, result string
		changed            Input
		want               string
	}{
		{"r = 146,350\nr - S3(\"plan\")", "6350", input("146350", "146350", "134350"), "-5650"},
		{"r = 146.35k\nr * [1, 2]", "292700", input("146350", "146350", "134350"), "268700"},
		{"146.35 * 12", "1756.2", input("146.35", "146350", "134350"), "1612.2"},
		{"1000 * 1.07", "1070", input("1.07", "0.07", "0.05"), "1050"},
		{"1000 * 7%", "70", input("0.07", "0.07", "0.05"), "50"},
		{"S3(\"plan\") / 2", "70000", input(`S3("plan")`, "140000", "100000"), "50000"},
		{"2027-03-31 - 75 days", "2027-01-15", input("2027-03-31", "2027-03-31", "2027-04-01"), "2027-01-16"},
		{"1000 / 500", "2", input("500", "500", "0"), ""},
		{"1000 / 500", "2", input("250", "250", "100"), ""},
	}
	for _, tt := range tests {
		worked, err := calc.Evaluate(tt.expression, named)
		if err != nil {
			t.Fatal(err)
		}
		tt.changed.Step = worked.Steps[0].Formula
		result := source.Fact{Formula: worked.Steps[len(worked.Steps)-1].Formula, Value: tt.result}
		got, ok := Calculation(result, worked.Steps, []Input{tt.changed})
		if ok != (tt.want != "") || ok && got != tt.want {
			t.Errorf("%q gives %s (%v), want %s", tt.expression, got, ok, tt.want)
		}
	}
}

func TestAResultIsFoundByItsRow(t *testing.T) {
	columns := []string{"month", "total"}
	before := source.Working{Columns: columns, Rows: [][]string{{"2026-09", "50"}, {"2026-10", "50"}}}
	after := source.Working{Columns: columns, Rows: [][]string{{"2026-10", "40"}, {"2026-11", "50"}}}
	if got, ok := Result(source.Fact{Column: "total", Period: "2026-10", Value: "50"}, before, after); !ok || got != "40" {
		t.Errorf("October is %s (%v), want 40", got, ok)
	}
	if got, ok := Result(source.Fact{Column: "total", Period: "2026-09", Value: "50"}, before, after); ok {
		t.Errorf("September is gone, but reads %s", got)
	}
}
