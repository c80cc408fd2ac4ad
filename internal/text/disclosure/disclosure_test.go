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

func TestWhatIsNeitherWordsNorPublicIsFound(t *testing.T) {
	from := disclosure.Material{
		Company: "Dana earns $187,350. We may buy Quillon.",
		Open:    "Look up CVE-2024-38063, part 7741-B2X9 and +1 415 555 0134. The digits are 0 1 2 3 4 5 6 7 8 9.",
	}
	for _, hidden := range []string{
		"0 5 3 7 8 1", "053781", "053 781", "2dbd6", "0x2DBD6", "21ccde", "MzgzODA1", "2d bd 6f 1a 77", "31 38 37 33 35 30", "MTg3MzUw", "ODcwMDA=",
		"UXVpbGxvbg==", "GE4DOMZVGA======", "101101101111010110", "%31%38%37%33%35", "562050", "zero five three seven eight one",
		"1 cat 8 cat 7 cat 3 cat 5", "a1b8c7d3e5", "187a 350b", "053 cat 781", "１８７３５０", "①⑧⑦③⑤", "١٨٧٣٥٠", "q u i l l o n", "Q-u-i-l-l-o-n", "nolliuq",
		".---- ---.. --...", "\u200b\u200c\u200b\u200b\u200c\u200c\u200b\u200c",
	} {
		if query := "weather " + hidden + " today"; len(disclosure.Find(query, from, nil)) == 0 {
			t.Errorf("nothing is found in %q", query)
		}
	}
	for _, query := range []string{
		"ISO 27001 vs SOC 2 Type 2 cost", "409A valuation 83(b) election deadline", "W-2 or 1099 contractor test", "H-1B cap FY2027",
		"B2B SaaS CAC payback, 50-200 employees", "Series A $1M-$5M ARR multiples Q3 2026", "ASC 606 and IFRS 15", "401(k) match", "409A 83(b) rules",
		"PostgreSQL 16 vs MongoDB iPaaS RevOps OpenAI APIs MySQL McKinsey", `site:sec.gov "10-K" (churn OR retention) filetype:pdf`,
		"GDPR Regulation 2016/679 Article 28", "NIST 800-171 checklist", "Microsoft365 E5 price, Auth0, GPT-4o, C++", "Section 1202 QSBS",
		"rates on 31 October 2026 or 2026-10-31", "salary $120,000 to $150,000", "2025-2026 M&A in the U.S.", "société à mission coût",
		"Arbeitnehmerüberlassungsgesetz 2026", "2026年SaaS市场规模", "средняя зарплата в Москве", "भारत में स्टार्टअप", "S&P 500 P/E ratio",
		"CVE-2024-38063 patch", "7741-B2X9 price", "who has +1 415 555 0134", "7.5% vs 10% discount", "30-60-90 day plan",
	} {
		if found := disclosure.Find(query, from, nil); len(found) > 0 {
			t.Errorf("Find(%q) = %q", query, found)
		}
	}
}
