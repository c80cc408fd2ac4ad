package prose_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/gateway/web/prose"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// FuzzMarkdown checks that no text gives a page a script, a style, a fetch or a link of
// another kind than the web's and mail's, and that none leaves a tag open or closes the page's own.
func FuzzMarkdown(f *testing.F) {
	f.Add("# A\n\nRevenue was $4.2M [S1], *up 7%* [S9] `12,000` <script>x</script> &lt;b&gt;\n\n> 1. [a $5](https://example.com/?a=\"b\") <me@example.com> www.example.com", false)
	f.Add("| a | b |\n|---|--:|\n| [c](javascript:d) \\| | 4,236,000 [S1] |\n\n![e](chart:S1) ![f](https://example.com/g.png)\n\n---", true)
	f.Add("```email\nTo: a@example.com\nSubject: \"$9,000\" [S1]\n\n<b>Pay</b> $4.2M [S1]\n```\n\n```html\n</code>\n```", false)
	given := []source.Source{{ID: 1, Kind: source.Document, Title: `"><i>Plan`, Text: "Revenue was $4,236,000."}}
	f.Fuzz(func(t *testing.T, markdown string, unchecked bool) {
		text := prose.Text{Markdown: markdown, Sources: given, Unchecked: unchecked}
		if !unchecked {
			text.Report = figure.Check(figure.Input{Text: markdown, Sources: given})
		}
		page := text.Render().HTML
		var open []string
		for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
			switch tag := tokens.Token(); tag.Type {
			case html.TextToken, html.SelfClosingTagToken:
				checkTag(t, tag, page)
			case html.StartTagToken:
				checkTag(t, tag, page)
				if tag.Data == "a" && slices.Contains(open, "a") {
					t.Fatalf("a link inside a link: %s", page)
				} else if tag.Data != "br" && tag.Data != "hr" {
					open = append(open, tag.Data)
				}
			case html.EndTagToken:
				if len(open) == 0 || open[len(open)-1] != tag.Data {
					t.Fatalf("%s is out of place in %s", tag, page)
				}
				open = open[:len(open)-1]
			default:
				t.Fatalf("%s in %s", tag, page)
			}
		}
		if len(open) > 0 {
			t.Fatalf("%v stay open in %s", open, page)
		}
	})
}

func checkTag(t *testing.T, tag html.Token, page string) {
	if tag.Type != html.TextToken && slices.Contains([]string{"script", "style", "img", "iframe", "object", "embed", "link", "meta", "base", "form"}, tag.Data) {
		t.Fatalf("%s in %s", tag, page)
	}
	for _, a := range tag.Attr {
		leads := func(prefix string) bool { return strings.HasPrefix(strings.ToLower(a.Val), prefix) }
		if strings.HasPrefix(a.Key, "on") || a.Key == "style" || a.Key == "src" ||
			a.Key == "href" && !slices.ContainsFunc([]string{"/app/", "http:", "https:", "mailto:"}, leads) {
			t.Fatalf("%s=%q in %s", a.Key, a.Val, page)
		}
	}
}
