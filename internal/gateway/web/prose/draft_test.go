package prose

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/engine/figure"
)

func TestADraftKeepsItsMarksWhereverItGoes(t *testing.T) {
	const markdown = "```email\nTo: ann@b.example\nSubject: Revenue of $91,500\n\nDear Ann,\n\nCash is $812,400 [S7].\n```"
	text := Text{Markdown: markdown, Report: figure.Check(figure.Input{Text: markdown})}
	page := text.Render().HTML
	clip, err := text.Clip()
	if err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(page, `<span class="flag">untraced</span>`); n != 2 {
		t.Errorf("the page has %d marks: %s", n, page)
	}
	for _, want := range []string{
		`data-copy="Dear Ann,` + "\n\nCash is $812,400 (untraced).", "2 marked figures",
		"subject=Revenue%20of%20%2491%2C500%20%28untraced%29", "%24812%2C400%20%28untraced%29",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s: %s", want, page)
		}
	}
	for where, got := range map[string]string{"the clipboard": clip.Text, "a channel": figure.Mark(markdown, text.Report)} {
		if !strings.Contains(got, "Revenue of $91,500 (untraced)") || !strings.Contains(got, "$812,400 (untraced)") {
			t.Errorf("%s gets %s", where, got)
		}
	}
}
