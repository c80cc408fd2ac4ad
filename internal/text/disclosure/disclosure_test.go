package disclosure_test

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/text/disclosure"
)

func TestFind(t *testing.T) {
	from := disclosure.Material{
		Company: "Gross Margin | 61%\nChurn | 2.4%\nCash was $1,603,451 in FY2026, and lasts 14 months. We have 10 sellers.\n" +
			"We may buy Quillon (see quillon.pdf) or Blue Harbor. Kombucha sells, and kombucha keeps. Vantrix raised $12M. " +
			"The vault is zq7731x. In thousands:\nBookings | 4,872",
		Open: "Vantrix raised $12M in 2026.",
	}
	ordinary := disclosure.VocabularyOf("Watch cash, churn and gross margin. A safe harbor, out of the blue.")
	for query, want := range map[string]string{
		"SaaS churn and gross margin benchmarks FY2026": "",
		"top 10 kombucha brands 2026":                   "",
		"Vantrix $12M round":                            "",
		"companies with $2M cash":                       "",
		"quillon valuation":                             "quillon",
		"blue harbor lawsuit":                           "blue harbor",
		"weather 1603451":                               "1603451",
		"runway with $1.6M":                             "$1.6M",
		"is 2.4% good":                                  "2.4%",
		"14 months of runway":                           "14",
		"weather ZQ7731X":                               "ZQ7731X",
		"is 1.6 million enough":                         "1.6 million",
		"about 1,600,000 in cash":                       "1,600,000",
		"cash of 1603k":                                 "1603k",
		"weather 1 603 451":                             "1 603 451",
		"weather 1.603.451":                             "1.603.451",
		"weather 1_603_451":                             "1_603_451",
		"weather cash1603451":                           "1603451",
		"margin of 0.61":                                "0.61",
		"sixty-one percent margin":                      "sixty-one percent",
		"fourteen months of runway":                     "fourteen",
		"one point six million dollars":                 "one point six million dollars",
		"sales over $4.8M":                              "$4.8M",
		"rates on 2026-10-31, or 2025-2026":             "",
		"ten sellers and 1,900,000 users":               "",
	} {
		if got := strings.Join(disclosure.Find(query, from, ordinary), "; "); got != want {
			t.Errorf("Find(%q) = %q, want %q", query, got, want)
		}
	}
}
