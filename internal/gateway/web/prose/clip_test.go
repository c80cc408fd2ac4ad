package prose

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/chart"
)

func TestAClippingReadsAsFormattedTextOutsideTheApp(t *testing.T) {
	drawn, err := chart.New("bar", "Cash", []string{"month", "cash"}, [][]string{{"Jan", "5"}, {"Feb", "4"}})
	if err != nil {
		t.Fatal(err)
	}
	markdown := "## Cash\n\nWe hold **$5** [S51], perhaps $9 <b>.\n\n1. Cut\n   - [travel](https://a.example)\n2. Raise\n\n" +
		"| | Jan |\n|---|--:|\n| Cash | 5 |\n\n![Cash](chart:S54)\n\n```email\nTo: a@b.example\n\nDear Ann,\n\nHello\n```"
	guess := strings.Index(markdown, "$9")
	clip, err := Text{
		Markdown: markdown,
		Report:   figure.Report{Figures: []figure.Figure{{Text: "$9", Start: guess, End: guess + 2, Status: figure.Untraced}}},
		Sources: []source.Source{
			{ID: 51, Title: "plan.pdf", Location: "page 3"}, {ID: 54, Kind: source.Chart, Title: "Cash", Data: drawn.Encode()},
		},
	}.Clip()
	want := "Cash\n\nWe hold $5 [1], perhaps $9 (untraced) <b>.\n\n1. Cut\n  • travel (https://a.example)\n2. Raise\n\n" +
		"\tJan\nCash\t5\n\n" + drawn.Summary() + "\n\nTo: a@b.example\n\nDear Ann,\n\nHello\n\nSources\n[1] plan.pdf, page 3\n[2] Cash"
	if err != nil || clip.Text != want {
		t.Errorf("the plain text is\n%s\nwant\n%s\n(%v)", clip.Text, want, err)
	}
	for _, part := range []string{"<strong>$5</strong> [1]", "&lt;b&gt;", `<td align="right" style=`, `src="data:image/png;`, "Ann,<br><br>Hello"} {
		if !strings.Contains(clip.HTML, part) {
			t.Errorf("the HTML lacks %s", part)
		}
	}
	for _, part := range []string{"class=", "/app/", "<svg", "<button", "[S51]"} {
		if strings.Contains(clip.HTML, part) {
			t.Errorf("the HTML holds %s", part)
		}
	}
}
