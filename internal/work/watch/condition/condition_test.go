package condition

import (
	"fmt"
	"testing"
)

func TestConditionsAreReadFromADecisionsWords(t *testing.T) {
	tests := map[string]string{
		"Hire as long as runway stays above 15 months.":                         "[{runway_months > 15}]",
		"We'll keep the office unless cash falls under $1.2M":                   "[{cash >= 1.2e+06}]",
		"Go ahead, provided net burn doesn't exceed 90k and MRR is over 50,000": "[{net_burn <= 90000} {mrr > 50000}]",
		"Stop the ads if gross margin drops below 70%.":                         "[{gross_margin >= 70}]",
		"Hire two people while we have at least two years of runway":            "[{runway_months >= 24}]",
		"Freeze hiring until cash reaches $2M":                                  "[{cash < 2e+06}]",
		"Hire as long as revenue growth stays above 10%":                        "[]",
		"Revenue was above $140,000, so we hire.":                               "[]",
		"Move if the landlord agrees":                                           "[]",
	}
	for text, want := range tests {
		if got := fmt.Sprint(In(text)); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestTheLimitItselfMeetsOnlyAnInclusiveCondition(t *testing.T) {
	tenth := 0.1
	for op, want := range map[Op]bool{Below: false, Above: false, AtMost: true, AtLeast: true} {
		if got := (Condition{Op: op, Value: 0.3}).Holds(tenth + 0.2); got != want {
			t.Errorf("0.3 %s 0.3 is %v", op, got)
		}
	}
}
